//! Asks one question of content with other numbers in it, always on the same seeds.

mod ranking;
mod sweep;
mod target;

pub use self::ranking::{Effect, KnobEffect, Ranking, Trial, nudged, rank};
pub use self::sweep::Sweep;
pub use self::target::{Point, Solution, solve};
use super::simulate::{Plan, Sample};
use crate::diagnostic::{Error, Result};
use crate::engine::ProgressHandle;

/// A run that fails is an error.
fn answer(plan: &Plan, progress: &ProgressHandle) -> Result<Sample> {
    plan.forecast(&progress.silenced())??.into_answer().ok_or_else(|| Error::new("there is nothing to track"))
}
