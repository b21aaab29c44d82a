//! Plays one run.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Plan;
use super::script_line::{ScriptLine, Task};
use crate::content::{Board, CompiledCommand, Expr, Id, Invariant, Op};
use crate::diagnostic::Result;
use crate::engine::{Detail, Ending, Engine, Fault, Move, Observer, PlayDice, Played, Trace};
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
    steps: u64,
    day: usize,
    pub run: Run,
    pub script: Option<Vec<(CompiledCommand, String)>>,
}

impl<'a> Player<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self { plan, steps: 0, day: 0, run: Run::default(), script: None }
    }

    pub fn play_counting(&mut self, engine: &mut Engine, number: usize) -> Result<(), String> {
        let trace = RefCell::new(Trace::new(Detail::Draws));
        self.play(engine, number, &trace).map(|()| self.run.draws = trace.into_inner().draws)
    }

    pub fn play<O: Observer>(
        &mut self,
        engine: &mut Engine,
        number: usize,
        observer: O,
    ) -> Result<(), String> {
        let (plan, seed) = (self.plan, self.plan.seed_of(number));
        self.day = 1;
        match &plan.start {
            None => engine.restart(seed).map_err(|error| error.brief())?,
            Some(state) => {
                engine.restore(state);
                self.make(engine, Move::Reseed(seed), false, observer)?;
            }
        }
        self.run.samples.reserve_exact(plan.days * plan.tracks.len());
        loop {
            self.check_goal(engine)?;
            plan.day.iter().try_for_each(|script_line| self.script_line(engine, script_line, observer))?;
            for track in &plan.tracks {
                self.run.samples.push(match self.evaluate(engine, track)? {
                    Value::Bool(flag) => u8::from(flag).into(),
                    value => value.as_float().unwrap_or(f64::NAN),
                });
            }
            if self.day == plan.days || plan.tracks.is_empty() && self.run.days_to_goal.is_some() {
                return Ok(());
            }
            engine.progress.check().map_err(|_| "stopped")?;
            self.day += 1;
            self.make(engine, Move::MORNING, false, observer)?;
        }
    }

    fn script_line<O: Observer>(
        &mut self,
        engine: &mut Engine,
        script_line: &ScriptLine,
        observer: O,
    ) -> Result<(), String> {
        match &script_line.task {
            Task::Game(op) => {
                self.step(engine, op, || script_line.text.clone(), script_line.tolerant, observer)
            }
            Task::Expect(holds) if script_line.tolerant || self.evaluate(engine, holds)?.is_true() => Ok(()),
            Task::Expect(_) => {
                Err(format!("on day {} of the run, `{}` is false", self.day, script_line.text))
            }
            Task::Play(times) => {
                let times =
                    engine.view().amount(times, None).map_err(|fault| self.describe(&fault))?.nearly_whole();
                let times = times
                    .filter(|&n| (0..=limits::STEPS as i64).contains(&n))
                    .ok_or_else(|| format!("`{}` has no usable count", script_line.text))?;
                self.play_moves(engine, times, script_line.tolerant, observer)
            }
        }
    }

    #[inline(never)]
    fn play_moves<O: Observer>(
        &mut self,
        engine: &mut Engine,
        times: i64,
        tolerant: bool,
        observer: O,
    ) -> Result<(), String> {
        let (mut dice, end) = (PlayDice::new(engine.view(), self.steps), self.steps + times as u64);
        while self.steps < end {
            let most = if self.script.is_some() { 1 } else { end - self.steps };
            let goal = self.plan.until.as_ref().filter(|_| self.run.days_to_goal.is_none());
            let Played { steps: steps @ 1.., last } =
                engine.play(most, goal, &mut dice, observer).map_err(|fault| self.describe(&fault))?
            else {
                break;
            };
            self.steps += steps;
            if let Some((chosen, ending)) = last {
                self.after_step(engine, ending, || chosen.command(engine.content()), tolerant)?;
            }
        }
        Ok(())
    }

    fn make<O: Observer>(
        &mut self,
        engine: &mut Engine,
        chosen: Move,
        tolerant: bool,
        observer: O,
    ) -> Result<(), String> {
        let content = &self.plan.content;
        self.step(engine, &chosen.op(), || chosen.display(content), tolerant, observer)
    }

    fn step<O: Observer>(
        &mut self,
        engine: &mut Engine,
        op: &Op,
        text: impl Fn() -> String,
        tolerant: bool,
        observer: O,
    ) -> Result<(), String> {
        let ending = engine.run(op, observer);
        self.steps += 1;
        self.after_step(engine, ending, || CompiledCommand { op: op.clone(), text: text() }, tolerant)
    }

    #[inline(always)]
    fn after_step(
        &mut self,
        engine: &Engine,
        ending: Ending,
        command: impl FnOnce() -> CompiledCommand,
        tolerant: bool,
    ) -> Result<(), String> {
        if self.script.is_some() || ending.is_failure() {
            self.record(engine, ending, command(), tolerant)?;
        }
        self.check_goal(engine)
    }

    #[cold]
    fn record(
        &mut self,
        engine: &Engine,
        ending: Ending,
        command: CompiledCommand,
        tolerant: bool,
    ) -> Result<(), String> {
        let failure = (ending.is_failure() && !tolerant).then(|| {
            format!("on day {} of the run, `{}` {}", self.day, command.text, self.failure(engine, &ending))
        });
        if let Some(script) = &mut self.script {
            let line = ending.script_line(&command.text);
            script.push((command, line));
        }
        failure.map_or(Ok(()), Err)
    }

    #[cold]
    fn failure(&self, engine: &Engine, ending: &Ending) -> String {
        let content = &self.plan.content;
        let broken = content.ids::<Invariant>().find(|id| {
            engine.written().any(|path| path == id.at(Stored::Broken))
                && engine.view().flag(id.at(Stored::Broken))
        });
        broken.map_or_else(
            || format!("ends in {}", ending.describe(content)),
            |id| format!("breaks the invariant `{}`", content.name(id)),
        )
    }

    #[inline(always)]
    fn check_goal(&mut self, engine: &Engine) -> Result<(), String> {
        if let Some(goal) = &self.plan.until
            && self.run.days_to_goal.is_none()
            && self.evaluate(engine, goal)?.is_true()
        {
            self.run.days_to_goal = Some(self.day);
        }
        Ok(())
    }

    #[inline]
    fn evaluate(&self, engine: &Engine, expr: &Expr) -> Result<Value, String> {
        engine.view().evaluate(expr).map_err(|fault| self.describe(&fault))
    }

    fn describe(&self, fault: &Fault) -> String {
        format!("on day {} of the run, {}", self.day, fault.describe(&self.plan.content))
    }
}
