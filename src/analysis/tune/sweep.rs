//! `KNOB=LOW..HIGH[:STEP]`: the values to try in one knob.

use crate::analysis::chart::{round_step, tidy};
use crate::content::{Content, Knob, Setting, normal_name, parse_number, split_setting};
use crate::diagnostic::{Error, Result, SpanError};
use crate::language::{Value, Word};
use crate::limits;

#[derive(Debug, Clone)]
pub struct Sweep {
    pub knob: Knob,
    /// Whether the content leaves the field out.
    pub is_unwritten: bool,
    low: f64,
    high: f64,
    step: Option<f64>,
    is_whole: bool,
}

/// Evenly spaced values from the low end, and last the high end.
#[derive(Clone, Copy)]
pub struct Steps<'a> {
    sweep: &'a Sweep,
    step: f64,
}

/// Up to here, a float holds every whole number with digits to spare.
const GREATEST: f64 = 1e12;
impl Sweep {
    pub fn parse(content: &Content, text: &str) -> Result<Self> {
        let (name, [low, high], step) = split(text).map_err(|error| error.in_line("--vary", 1, text))?;
        let find = |content: &Content| content.knobs().into_iter().find(|it| it.name == normal_name(name));
        let written = find(content);
        let is_unwritten = written.is_none();
        let knob = match written {
            Some(knob) => Some(knob),
            None => find(&*content.with_settings(&[Setting::new(name, low)])?),
        };
        let knob =
            knob.ok_or_else(|| Word::whole(text).error("this is no knob").in_line("--vary", 1, text))?;
        let is_whole = knob.is_whole
            && [Some(low), Some(high), step].iter().flatten().all(|it| matches!(it, Value::Int(_)));
        let float = |it: Value| it.as_float().unwrap_or_default();
        Ok(Self { knob, is_unwritten, low: float(low), high: float(high), step: step.map(float), is_whole })
    }

    /// By the step that is given or, with none, by a round one that makes at most about `count`.
    pub fn steps(&self, count: usize) -> Steps<'_> {
        let round = round_step(((self.high - self.low) / count as f64).max(f64::MIN_POSITIVE));
        Steps { sweep: self, step: self.step.unwrap_or(if self.is_whole { round.max(1.0) } else { round }) }
    }

    /// Each value for a table.
    pub fn settings(&self) -> Result<Vec<Setting>> {
        let steps = self.steps(if self.is_whole && self.high - self.low <= 20.0 { 20 } else { 10 });
        if steps.last() >= limits::SWEEP_VALUES as u64 {
            return Err(Error::hinted(
                format!("--vary is limited to {} values", limits::SWEEP_VALUES),
                "give it a larger step",
            ));
        }
        Ok((0..=steps.last()).map(|position| steps.setting(position)).collect())
    }
}

impl Steps<'_> {
    /// The position of the high end.
    pub fn last(self) -> u64 {
        tidy((self.sweep.high - self.sweep.low) / self.step).ceil() as u64
    }

    pub fn setting(self, position: u64) -> Setting {
        let Sweep { knob, low, high, is_whole, .. } = self.sweep;
        let value = low + self.step * position as f64;
        let value = if value.abs() < self.step * 1e-9 { 0.0 } else { tidy(value).min(*high) };
        Setting {
            knob: knob.name.clone(),
            value: if *is_whole { Value::Int(value.round() as i64) } else { value.into() },
        }
    }
}

fn split(text: &str) -> Result<(&str, [Value; 2], Option<Value>), SpanError> {
    let (knob, numbers) = split_setting(text, "LOW..HIGH")?;
    let (range, step) = numbers.split_once(':');
    let dots =
        range.text.find("..").ok_or_else(|| range.error("expected `LOW..HIGH`, or `LOW..HIGH:STEP`"))?;
    let number = |word: Word| {
        let number = parse_number(word)?;
        number
            .as_float()
            .filter(|it| it.abs() <= GREATEST)
            .map(|_| number)
            .ok_or_else(|| word.error(format!("a range is limited to ±{GREATEST:e}")))
    };
    let (low, high) = (number(range.split_at(dots).0)?, number(range.split_at(dots + 2).1)?);
    if low.as_float() > high.as_float() {
        return Err(range.error(format!("the low end, {low}, is above the high end, {high}")));
    }
    let step = step
        .map(|word| {
            Some(number(word)?)
                .filter(|it| it.as_float() > Some(0.0))
                .ok_or_else(|| word.error("a step is above 0"))
        })
        .transpose()?;
    Ok((knob.text, [low, high], step))
}
