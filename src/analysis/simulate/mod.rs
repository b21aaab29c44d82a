//! Plays one day's script over many days and seeds, and sums up what the tracked values do.
//!
//! A run's seed depends only on its number, and sums are made in the order of the runs, so the answer is
//! the same on any number of cores.

mod forecast;
mod player;
mod script_line;

pub use forecast::{Curve, Examples, Forecast, Goal, Spread};
pub use script_line::ScriptLine;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use self::player::{Player, Run};
use crate::content::{CompiledCommand, Content, Expr, ExprType};
use crate::diagnostic::{Error, Result, SpanError};
use crate::engine::{Engine, ProgressHandle, Silent, State, UnsavedRng};
use crate::language::Word;
use crate::limits;

use rayon::prelude::*;

/// An expression that can be charted: a number, or true and false as 1 and 0.
pub fn track(content: &Content, text: &str) -> Result<Expr, SpanError> {
    let expr = content.resolver().expression(Word::whole(text))?;
    if expr.ty == ExprType::Text {
        return Err(Word::whole(text)
            .error("text cannot be charted")
            .hint("compare it, as in `… == 'done'`".to_owned()));
    }
    Ok(expr)
}

pub struct Plan {
    pub content: Arc<Content>,
    pub day: Vec<ScriptLine>,
    /// A primed state; with none, each run is a new world.
    pub start: Option<State>,
    /// What the runs' seeds are made from.
    pub seed: u64,
    pub runs: usize,
    pub days: usize,
    pub tracks: Vec<Expr>,
    pub until: Option<Expr>,
    pub counts_draws: bool,
}

/// A run in which a step failed, or an `expect` did not hold.
#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub run: usize,
    pub message: String,
}

impl Plan {
    pub fn seed_of(&self, run: usize) -> u64 {
        // Short enough to type, and to survive any JSON reader.
        UnsavedRng::new("run", self.seed, run as u64).seed() >> 16
    }

    /// The outer error is a plan that cannot be run; the inner, the first run that failed.
    pub fn forecast(&self, progress: &ProgressHandle) -> Result<Result<Forecast, Failure>> {
        let samples =
            [self.days, self.tracks.len().max(1)].into_iter().try_fold(self.runs.max(1), usize::checked_mul);
        if self.runs == 0
            || self.days == 0
            || samples.is_none_or(|it| it as u64 > limits::SAMPLES)
            || self.runs > limits::RUNS
        {
            let limits = format!(
                "1 to {} runs, at least 1 day, and at most {} runs × days × tracks",
                limits::RUNS,
                limits::SAMPLES
            );
            return Err(Error::new(format!("a simulation is limited to {limits}")));
        }
        let (done, first_failure) = (AtomicU64::new(0), AtomicU64::new(u64::MAX));
        let one = |engine: &mut Engine, run: usize| {
            if run as u64 > first_failure.load(Ordering::Relaxed)
                || progress.report(done.fetch_add(1, Ordering::Relaxed), self.runs as u64).is_err()
            {
                return Ok(Run::default());
            }
            let mut player = Player::new(self);
            let played = if self.counts_draws {
                player.play_counting(engine, run)
            } else {
                player.play(engine, run, Silent)
            };
            played.map(|()| player.run).map_err(|message| {
                first_failure.fetch_min(run as u64, Ordering::Relaxed);
                Failure { run, message }
            })
        };
        let runs: Vec<_> = (0..self.runs).into_par_iter().map_init(|| self.engine(progress), one).collect();
        progress.check()?;
        Ok(runs.into_iter().collect::<Result<Vec<_>, _>>().map(|runs| self.sum_up(&runs)))
    }

    /// One run as commands, each with its line for a script. From a state they start with its `reseed`; a
    /// new world needs [`Self::seed_of`].
    pub fn script_of(&self, run: usize, progress: &ProgressHandle) -> Vec<(CompiledCommand, String)> {
        let engine = &mut self.engine(progress);
        let mut player = Player::new(self);
        player.script = Some(Vec::new());
        // A run that fails ends with the step that fails.
        let _ = player.play(engine, run, Silent);
        player.script.unwrap_or_default()
    }

    fn engine(&self, progress: &ProgressHandle) -> Engine {
        let mut engine = Engine::blank(self.content.clone());
        engine.progress = progress.silenced();
        engine.stop_announcing_jobs();
        engine
    }
}
