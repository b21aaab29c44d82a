//! A timeline as it is stored: the commands, and the marks on them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::reader::Key;
use super::{Snapshot, Unknown};
use crate::language::Value;
use crate::limits;

/// 0 is the start; step `n` is at index `n - 1` of `steps`.
pub type StepNumber = u32;

#[derive(Debug, Default, Serialize)]
pub struct History<'a> {
    /// The seed of the new world at step 0.
    pub seed: u64,
    pub cursor: StepNumber,
    /// The end of the branch that redo follows.
    pub tip: StepNumber,
    pub steps: Vec<StepRecord<'a>>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub labels: IndexMap<String, StepNumber>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<StepNumber>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub watches: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub breaks: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pins: Option<BTreeMap<StepNumber, Snapshot>>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A step is its command alone, unless there is more to say.
#[derive(Debug)]
pub struct StepRecord<'a> {
    pub command: Cow<'a, str>,
    pub unusual: Option<Box<Unusual>>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Unusual {
    /// Given when it is not the step before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<StepNumber>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The state that a `load` read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load: Option<Snapshot>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Serialize for StepRecord<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Full<'a> {
            command: &'a str,
            #[serde(flatten)]
            unusual: &'a Unusual,
        }
        match &self.unusual {
            Some(unusual) => Full { command: &self.command, unusual }.serialize(serializer),
            None => self.command.serialize(serializer),
        }
    }
}

/// An object whose known fields are taken out one by one. Derived readers cannot keep the rest verbatim.
struct Fields<'a>(IndexMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    fn parse(json: &'a str) -> Result<Self, String> {
        serde_json::from_str(json).map(Self).map_err(|_| "it is not an object".into())
    }

    fn take<T: Deserialize<'a>>(&mut self, name: &str) -> Result<Option<T>, String> {
        let parse =
            |raw: &'a RawValue| serde_json::from_str(raw.get()).map_err(|fault| format!("`{name}`: {fault}"));
        self.0.shift_remove(name).map(parse).transpose()
    }

    fn number<T: TryFrom<i128>>(&mut self, name: &str) -> Result<Option<T>, String> {
        Ok(match self.take::<Whole>(name)? {
            Some(Whole(n)) => Some(n.try_into().map_err(|_| format!("`{name}` is out of range"))?),
            None => None,
        })
    }

    fn rest(self) -> Unknown {
        self.0.into_iter().map(|(name, raw)| (name, raw.to_owned())).collect()
    }
}

/// A whole number, which a tool may have rewritten as `5.0`.
#[derive(Deserialize)]
#[serde(try_from = "serde_json::Number")]
struct Whole(i128);

impl TryFrom<serde_json::Number> for Whole {
    type Error = &'static str;

    fn try_from(number: serde_json::Number) -> Result<Self, Self::Error> {
        let whole = number.as_i128().or_else(|| Value::Float(number.as_f64()?).as_int().map(i128::from));
        whole.map(Self).ok_or("not a whole number")
    }
}

impl Whole {
    /// One that is out of range is caught as a step that does not exist.
    fn step(self) -> StepNumber {
        self.0.try_into().unwrap_or(StepNumber::MAX)
    }
}

impl<'a> History<'a> {
    /// Reads a history whose steps may continue earlier ones; [`Self::check`] says if it is whole.
    pub fn parse(json: &'a str) -> Result<Self, String> {
        let mut fields = Fields::parse(json)?;
        let steps: Vec<&RawValue> = fields.take("steps")?.unwrap_or_default();
        if steps.len() > limits::STEPS {
            return Err(format!("it has more than {} steps", limits::STEPS));
        }
        let step = |(index, raw): (usize, &&'a RawValue)| {
            StepRecord::parse(raw.get()).map_err(|why| format!("step {}: {why}", index + 1))
        };
        let cursor = fields.number("cursor")?.unwrap_or(steps.len() as StepNumber);
        let labels: IndexMap<String, Whole> = fields.take("labels")?.unwrap_or_default();
        Ok(Self {
            seed: fields.number("seed")?.ok_or("it has no `seed`")?,
            cursor,
            tip: fields.number("tip")?.unwrap_or(cursor),
            steps: steps.iter().enumerate().map(step).collect::<Result<_, _>>()?,
            labels: labels.into_iter().map(|(name, step)| (name, step.step())).collect(),
            skipped: fields.take::<Vec<Whole>>("skipped")?.into_iter().flatten().map(Whole::step).collect(),
            watches: fields.take("watches")?.unwrap_or_default(),
            breaks: fields.take("breaks")?.unwrap_or_default(),
            pins: fields.take("pins")?,
            unknown: fields.rest(),
        })
    }

    /// Makes sure that every step number refers to a step that exists, and every parent to an earlier one.
    pub fn check(&self) -> Result<(), String> {
        let pinned = self.pins.iter().flat_map(BTreeMap::keys);
        let mut mentioned = [&self.cursor, &self.tip]
            .into_iter()
            .chain(self.labels.values())
            .chain(&self.skipped)
            .chain(pinned);
        if let Some(missing) = mentioned.find(|&&step| step as usize > self.steps.len()) {
            return Err(format!("it refers to step {missing}, but has only {}", self.steps.len()));
        }
        let parent = |step: &StepRecord| step.unusual.as_ref()?.parent;
        match (1..)
            .zip(&self.steps)
            .find(|(number, step)| parent(step).is_some_and(|parent| parent >= *number))
        {
            Some((number, _)) => Err(format!("step {number} has a parent that is not an earlier step")),
            None => Ok(()),
        }
    }
}

impl<'a> StepRecord<'a> {
    fn parse(json: &'a str) -> Result<Self, String> {
        if let Ok(Key(command)) = serde_json::from_str(json) {
            return Ok(Self { command, unusual: None });
        }
        let mut fields = Fields::parse(json)?;
        let Key(command) = fields.take("command")?.ok_or("it has no `command`")?;
        let (parent, note, load) = (fields.number("parent")?, fields.take("note")?, fields.take("load")?);
        Ok(Self { command, unusual: Some(Unusual { parent, note, load, unknown: fields.rest() }.into()) })
    }
}
