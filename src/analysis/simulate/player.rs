//! Plays one run.

use super::Plan;
use super::chore::{Chore, Task};
use crate::content::{Board, Id, Op};
use crate::diagnostic::Result;
use crate::engine::{Detail, Engine, Move, Moves, Observer, Trace};
use crate::language::Value;
use crate::limits;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

#[derive(Default)]
pub struct Run {
    /// Day by day, a sample for each track; NaN for null.
    pub samples: Vec<f64>,
    pub days_to_goal: Option<usize>,
    pub draws: FxHashMap<(Id<Board>, usize), u64>,
}

/// One run in progress.
pub struct Player<'a> {
    plan: &'a Plan,
    moves: &'a Moves,
    engine: &'a mut Engine,
    steps: u64,
    day: usize,
    pub run: Run,
    pub script: Option<Vec<String>>,
}

impl<'a> Player<'a> {
    pub fn new(plan: &'a Plan, moves: &'a Moves, engine: &'a mut Engine) -> Self {
        Self { plan, moves, engine, steps: 0, day: 0, run: Run::default(), script: None }
    }

    pub fn play_counting(&mut self, number: usize) -> Result<(), String> {
        let trace = RefCell::new(Trace::new(Detail::Draws));
        self.play(number, &trace).map(|()| self.run.draws = trace.into_inner().draws)
    }

    pub fn play<O: Observer>(&mut self, number: usize, observer: O) -> Result<(), String> {
        let (plan, seed) = (self.plan, self.plan.seed_of(number));
        self.day = 1;
        match &plan.start {
            None => self.engine.restart(seed).map_err(|error| error.brief())?,
            Some(state) => {
                self.engine.restore(state);
                self.make(Move::Reseed(seed), false, observer)?;
            }
        }
        self.run.samples.reserve_exact(plan.days * plan.tracks.len());
        loop {
            self.check_goal();
            plan.day.iter().try_for_each(|chore| self.chore(chore, observer))?;
            for track in &plan.tracks {
                self.run.samples.push(match self.engine.view().evaluate(track) {
                    Ok(Value::Bool(flag)) => u8::from(flag).into(),
                    value => value.ok().and_then(Value::as_float).unwrap_or(f64::NAN),
                });
            }
            if self.day == plan.days || plan.tracks.is_empty() && self.run.days_to_goal.is_some() {
                return Ok(());
            }
            self.engine.pulse.check().map_err(|_| "stopped")?;
            self.day += 1;
            self.make(Move::Morning, false, observer)?;
        }
    }

    fn chore<O: Observer>(&mut self, chore: &Chore, observer: O) -> Result<(), String> {
        match &chore.task {
            Task::Game(op) => self.step(op, || chore.text.clone(), chore.tolerant, observer),
            Task::Expect(holds) if chore.tolerant || self.engine.view().holds(holds) => Ok(()),
            Task::Expect(_) => Err(format!("on day {} of the run, `{}` is false", self.day, chore.text)),
            Task::Play(times) => {
                let times = self.engine.view().amount(times, None).ok().and_then(Value::as_int);
                let times = times
                    .filter(|&n| (0..=limits::STEPS as i64).contains(&n))
                    .ok_or_else(|| format!("`{}` has no usable count", chore.text))?;
                let mut dice = Moves::dice(self.engine.view(), self.steps);
                for _ in 0..times {
                    let Some(chosen) = self.moves.choose(self.engine.view(), &mut dice) else { break };
                    self.make(chosen, chore.tolerant, observer)?;
                }
                Ok(())
            }
        }
    }

    fn make<O: Observer>(&mut self, chosen: Move, tolerant: bool, observer: O) -> Result<(), String> {
        let content = &self.plan.content;
        self.step(&chosen.op(content), || chosen.spell(content), tolerant, observer)
    }

    #[inline]
    fn step<O: Observer>(
        &mut self,
        op: &Op,
        text: impl Fn() -> String,
        tolerant: bool,
        observer: O,
    ) -> Result<(), String> {
        let ending = self.engine.run(op, observer);
        self.steps += 1;
        let failed = ending.fault.is_some();
        if let Some(script) = &mut self.script {
            script.push(if failed { format!("try {}", text()) } else { text() });
        }
        if failed && !tolerant {
            return Err(format!(
                "on day {} of the run, `{}` ends in {}",
                self.day,
                text(),
                ending.describe(&self.plan.content)
            ));
        }
        self.check_goal();
        Ok(())
    }

    #[inline]
    fn check_goal(&mut self) {
        if self.run.days_to_goal.is_none()
            && self.plan.until.as_ref().is_some_and(|goal| self.engine.view().holds(goal))
        {
            self.run.days_to_goal = Some(self.day);
        }
    }
}
