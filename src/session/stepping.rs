//! Making new steps.

use std::sync::Arc;

use super::report::report;
use super::timeline::LineId;
use super::{Answer, Reply, Report, Session, StepId};
use crate::content::{CompiledCommand, Expr};
use crate::dependencies::{Model, Pursuit};
use crate::diagnostic::Error;
use crate::engine::{Detail, Ending, PlayDice, Silent, Stopped};
use crate::limits;
use crate::storage::save::{Snapshot, Unusual};

/// Where the timeline stood, so that stopped work can be taken out again.
#[derive(Clone, Copy)]
struct Bookmark {
    newest: StepId,
    tip: StepId,
    cursor: StepId,
}

impl Session {
    /// Adds a step at the cursor and runs it. If it is stopped, there is no step.
    pub(super) fn step(&mut self, line: LineId, note: Option<&str>, load: Option<Snapshot>) -> Answer {
        self.make_room(1)?;
        let before = self.bookmark();
        let unusual = (note.is_some() || load.is_some()).then(|| Unusual {
            note: note.map(String::from),
            load,
            ..Unusual::default()
        });
        let step = self.timeline.push(self.cursor(), line, unusual);
        let reply = self.run_new_step(step).inspect_err(|_| self.go_back_to(before))?;
        self.edited();
        Ok(reply)
    }

    fn run_new_step(&mut self, step: StepId) -> Answer {
        let Some(detail) = self.detail else {
            let ending = self.run_silently(step)?;
            return Ok(if ending.is_failure() {
                Reply::Step(self.failure_report(step, ending)?)
            } else {
                Reply::Ran(ending.outcome)
            });
        };
        let report = Arc::new(report(&mut self.replay, &self.timeline, &mut self.head, step, detail)?);
        report.trace.check_rewards()?;
        self.session_values.last = Some(report.ending.outcome);
        if detail == Detail::Reasons {
            self.keep_report(report.clone());
        }
        Ok(Reply::Step(report))
    }

    /// An error says all there is to say; which invariant broke takes a second, observed run.
    fn failure_report(&mut self, step: StepId, ending: Ending) -> Result<Arc<Report>, Stopped> {
        if ending.broke { self.report(step) } else { Ok(Report::bare(step, ending).into()) }
    }

    /// Adds a command that does not compile as a step, which works once content has what it names.
    pub fn step_uncompiled(&mut self, command: &str, note: Option<&str>) -> Answer {
        let line = self.timeline.intern(command);
        self.step(line, note, None)
    }

    fn run_silently(&mut self, step: StepId) -> Result<Ending, Stopped> {
        let ending = self.replay.advance(&self.timeline, &mut self.head, step, Silent)?;
        self.session_values.last = Some(ending.outcome);
        Ok(ending)
    }

    /// Makes up to `times` moves, ending early when none is open, or would help toward the goal, or one fails or breaks an invariant.
    pub fn play(&mut self, times: usize, toward: Option<&Expr>) -> Answer {
        self.make_room(times)?;
        let (before, content) = (self.bookmark(), self.content().clone());
        let mut dice = PlayDice::new(self.view(), self.timeline.depth(self.cursor()) as u64);
        let model = toward.map(|_| Model::new(&content, self.view()));
        let mut pursuit = model.as_ref().map(Pursuit::new).zip(toward);
        let (mut steps, mut failed) = (Vec::new(), None);
        while steps.len() < times && failed.is_none() {
            let chosen = match &mut pursuit {
                Some((pursuit, goal)) => pursuit.next_move(self.view(), goal, &mut dice),
                None => self.head.engine.draw_move(&mut dice),
            };
            let chosen = chosen.map_err(|fault| Error::from(fault.diagnostic(&content)));
            let Some(chosen) = chosen.inspect_err(|_| self.go_back_to(before))? else { break };
            let line = self.timeline.intern(&chosen.display(&content));
            let step = self.timeline.push(self.cursor(), line, None);
            let ending =
                self.progress.report(steps.len() as u64, times as u64).and_then(|()| self.run_silently(step));
            let failure = ending.and_then(|ending| {
                ending.is_failure().then(|| self.failure_report(step, ending)).transpose()
            });
            failed = failure.inspect_err(|_| self.go_back_to(before))?;
            steps.push(step);
        }
        if !steps.is_empty() {
            self.edited();
        }
        Ok(Reply::Played(steps, failed))
    }

    /// Runs game commands as one piece of work: if it is stopped, none of them stays.
    pub fn run_all(&mut self, commands: Vec<CompiledCommand>) -> Result<(), Error> {
        let (before, detail, total) = (self.bookmark(), self.detail.take(), commands.len() as u64);
        let result = (0..).zip(commands).try_for_each(|(done, command)| {
            self.progress.report(done, total)?;
            self.run_compiled(command, None).map(drop)
        });
        self.detail = detail;
        result.map_err(Error::from).inspect_err(|_| self.go_back_to(before))
    }

    fn make_room(&self, steps: usize) -> Result<(), Error> {
        if self.timeline.newest().index().saturating_add(steps) > limits::STEPS {
            return Err(Error::new(format!("a timeline is limited to {} steps", limits::STEPS)));
        }
        Ok(())
    }

    fn bookmark(&self) -> Bookmark {
        Bookmark { newest: self.timeline.newest(), tip: self.timeline.tip(), cursor: self.cursor() }
    }

    fn go_back_to(&mut self, bookmark: Bookmark) {
        self.return_to(bookmark.cursor);
        self.spare_head = None;
        self.reports.clear();
        self.timeline.retract(bookmark.newest, bookmark.tip);
        self.replay.retract(bookmark.newest);
        self.moved();
    }
}
