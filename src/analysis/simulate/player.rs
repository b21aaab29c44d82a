//! Plays one run.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Plan;
use super::script_line::{ScriptLine, Task};
use crate::content::{Board, CompiledCommand, Expr, Id, Invariant, Op};
use crate::diagnostic::Result;
use crate::engine::{Detail, Ending, Engine, Fault, Move, Moves, Observer, Trace};
use crate::language::{Stored, Value};
use crate::limits;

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
    pub script: Option<Vec<(CompiledCommand, String)>>,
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
            self.check_goal()?;
            plan.day.iter().try_for_each(|script_line| self.script_line(script_line, observer))?;
            for track in &plan.tracks {
                self.run.samples.push(match self.evaluate(track)? {
                    Value::Bool(flag) => u8::from(flag).into(),
                    value => value.as_float().unwrap_or(f64::NAN),
                });
            }
            if self.day == plan.days || plan.tracks.is_empty() && self.run.days_to_goal.is_some() {
                return Ok(());
            }
            self.engine.progress.check().map_err(|_| "stopped")?;
            self.day += 1;
            self.make(Move::MORNING, false, observer)?;
        }
    }

    fn script_line<O: Observer>(&mut self, script_line: &ScriptLine, observer: O) -> Result<(), String> {
        match &script_line.task {
            Task::Game(op) => self.step(op, || script_line.text.clone(), script_line.tolerant, observer),
            Task::Expect(holds) if script_line.tolerant || self.evaluate(holds)?.is_true() => Ok(()),
            Task::Expect(_) => {
                Err(format!("on day {} of the run, `{}` is false", self.day, script_line.text))
            }
            Task::Play(times) => {
                let times = self
                    .engine
                    .view()
                    .amount(times, None)
                    .map_err(|fault| self.describe(&fault))?
                    .nearly_whole();
                let times = times
                    .filter(|&n| (0..=limits::STEPS as i64).contains(&n))
                    .ok_or_else(|| format!("`{}` has no usable count", script_line.text))?;
                let mut dice = Moves::dice(self.engine.view(), self.steps);
                for _ in 0..times {
                    let Some(chosen) = self
                        .moves
                        .choose(self.engine.view(), &mut dice)
                        .map_err(|fault| self.describe(&fault))?
                    else {
                        break;
                    };
                    self.make(chosen, script_line.tolerant, observer)?;
                }
                Ok(())
            }
        }
    }

    fn make<O: Observer>(&mut self, chosen: Move, tolerant: bool, observer: O) -> Result<(), String> {
        let content = &self.plan.content;
        self.step(&chosen.op(), || chosen.display(content), tolerant, observer)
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
        if let Some(script) = &mut self.script {
            script.push((CompiledCommand { op: op.clone(), text: text() }, ending.script_line(&text())));
        }
        if ending.is_failure() && !tolerant {
            return Err(format!("on day {} of the run, `{}` {}", self.day, text(), self.failure(&ending)));
        }
        self.check_goal()
    }

    #[cold]
    fn failure(&self, ending: &Ending) -> String {
        let content = &self.plan.content;
        let broken = content.ids::<Invariant>().find(|id| {
            self.engine.written().any(|path| path == id.at(Stored::Broken))
                && self.engine.view().flag(id.at(Stored::Broken))
        });
        broken.map_or_else(
            || format!("ends in {}", ending.describe(content)),
            |id| format!("breaks the invariant `{}`", content.name(id)),
        )
    }

    #[inline]
    fn check_goal(&mut self) -> Result<(), String> {
        if let Some(goal) = &self.plan.until
            && self.run.days_to_goal.is_none()
            && self.evaluate(goal)?.is_true()
        {
            self.run.days_to_goal = Some(self.day);
        }
        Ok(())
    }

    #[inline]
    fn evaluate(&self, expr: &Expr) -> Result<Value, String> {
        self.engine.view().evaluate(expr).map_err(|fault| self.describe(&fault))
    }

    fn describe(&self, fault: &Fault) -> String {
        format!("on day {} of the run, {}", self.day, fault.describe(&self.plan.content))
    }
}
