//! Which knobs move an answer: each is tried a tenth lower and a tenth higher.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::answer;
use crate::analysis::chart::tidy;
use crate::analysis::simulate::{Estimate, Plan};
use crate::content::{Knob, Setting};
use crate::diagnostic::{Error, Result};
use crate::engine::ProgressHandle;
use crate::language::Value;
use crate::limits;
use crate::text::rounded;

pub struct Ranking {
    /// The answer as the content stands. `None` if it is null in every run.
    pub median: Option<Estimate>,
    /// Those that matter come first, by their greatest effect.
    pub knobs: Vec<KnobEffect>,
}

pub struct KnobEffect {
    pub knob: Knob,
    /// The lower value, then the higher.
    pub trials: [Trial; 2],
}

pub struct Trial {
    pub value: Value,
    pub effect: Effect,
}

pub enum Effect {
    /// The mean change of the answer.
    Measured(Estimate),
    /// Most runs no longer reach the goal.
    Never,
    /// The content does not load with this value, as with a weight below 0.
    NotAllowed,
    Fails(String),
}

impl KnobEffect {
    /// The greatest effect that is not noise, or 0.
    pub fn size(&self) -> f64 {
        let clear = |trial: &Trial| match trial.effect {
            Effect::Measured(change) if change.is_clear() => change.value.abs(),
            Effect::Measured(_) | Effect::Never | Effect::NotAllowed | Effect::Fails(_) => 0.0,
        };
        self.trials.iter().map(clear).fold(0.0, f64::max)
    }

    pub fn matters(&self) -> bool {
        self.size() > 0.0
            || self.trials.iter().any(|it| matches!(it.effect, Effect::Never | Effect::Fails(_)))
    }
}

/// The knob's value, moved by so many tenths of it. A whole number moves by at least 1 for each, and 0 by 0.1.
pub fn nudged(knob: &Knob, tenths: i64) -> Value {
    let now = knob.value.as_float().unwrap_or_default();
    match knob.value.as_int().filter(|_| knob.is_whole) {
        Some(whole) => {
            whole.saturating_add(((now.abs() / 10.0).round().max(1.0) as i64).saturating_mul(tenths)).into()
        }
        None => tidy(now + tenths as f64 * if now == 0.0 { 0.1 } else { now.abs() / 10.0 }).into(),
    }
}

pub fn rank(plan: &Plan, knobs: Vec<Knob>, progress: &ProgressHandle) -> Result<Ranking> {
    if knobs.len() > limits::RANKED_KNOBS {
        let message =
            format!("there are {} knobs, and a ranking is limited to {}", knobs.len(), limits::RANKED_KNOBS);
        return Err(Error::hinted(message, "choose some with `tune --knobs TEXT`"));
    }
    let (base, done, total) = (answer(plan, progress)?, AtomicU64::new(0), knobs.len() as u64);
    let try_both = |knob: Knob| {
        progress.report(done.fetch_add(1, Ordering::Relaxed), total)?;
        let trial = |tenths| {
            let value = nudged(&knob, tenths);
            let effect = match plan
                .with_settings(&[Setting::new(&knob.name, value)])
                .map(|it| answer(&it, progress))
            {
                Ok(Ok(sample)) if sample.is_mostly_never() && !base.is_mostly_never() => Effect::Never,
                Ok(Ok(sample)) => Effect::Measured(sample.change_from(&base)),
                Ok(Err(failure)) => Effect::Fails(failure.brief()),
                Err(_) => Effect::NotAllowed,
            };
            Trial { value, effect }
        };
        Ok(KnobEffect { trials: [-1, 1].map(trial), knob })
    };
    let mut knobs = knobs.into_par_iter().map(try_both).collect::<Result<Vec<_>>>()?;
    progress.check()?;
    knobs.sort_by(|a, b| b.size().total_cmp(&a.size()).then(b.matters().cmp(&a.matters())));
    Ok(Ranking { median: base.median(), knobs })
}

impl Effect {
    /// Without its noise.
    pub fn brief(&self) -> String {
        match self {
            Self::Measured(change) => format!(
                "{}{}",
                if change.value > 0.0 { "+" } else { "" },
                rounded(change.value, if change.value.abs() < 10.0 { 2 } else { 0 })
            ),
            Self::Never => "never".into(),
            Self::NotAllowed => "not allowed".into(),
            Self::Fails(_) => "fails".into(),
        }
    }
}

impl std::fmt::Display for Effect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.brief())?;
        if let Self::Measured(change) = self { write!(f, " ± {}", rounded(change.noise, 2)) } else { Ok(()) }
    }
}
