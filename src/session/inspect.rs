//! Why and when: the details of any step, made on demand by replaying it.

use std::sync::Arc;

use super::report::revisit;
use super::{Answer, Compiled, Reply, Report, Session, StepId, Visit};
use crate::content::{Expr, Op, Path};
use crate::engine::{Cause, Change, Ending, Engine, Mark, Note, Silent, Stopped, View};
use crate::explore::Route;
use crate::language::{Derived, Holder};

/// Reports that are kept for the screen to draw again.
const KEPT_REPORTS: usize = 1024;

impl Session {
    pub fn report(&mut self, step: StepId) -> Result<Arc<Report>, Stopped> {
        if let Some(known) = self.reports.get(&step) {
            return Ok(known.clone());
        }
        let spare_head = self.spare_head.get_or_insert_with(|| self.replay.head());
        let report = Arc::new(revisit(&mut self.replay, &self.timeline, spare_head, step)?);
        self.keep_report(report.clone());
        Ok(report)
    }

    /// Runs a step again without moving the cursor. `before` sees its game command, if it has one, in the
    /// state that it starts from. The engine's log is then that step's.
    pub fn rerun(
        &mut self,
        step: StepId,
        before: impl FnOnce(&Op, View),
    ) -> Result<(Ending, &Engine), Stopped> {
        let spare_head = self.spare_head.get_or_insert_with(|| self.replay.head());
        self.replay.travel(&self.timeline, spare_head, self.timeline.parent(step))?;
        let is_skipped = self.replay.inputs.skips.contains(&step);
        if let Compiled::Game(op) = self.replay.compiled(&self.timeline, self.timeline.line(step))
            && !is_skipped
        {
            before(op, spare_head.engine.view());
        }
        Ok((self.replay.advance(&self.timeline, spare_head, step, Silent)?, &spare_head.engine))
    }

    pub(super) fn keep_report(&mut self, report: Arc<Report>) {
        if self.reports.len() >= KEPT_REPORTS {
            self.reports.retain(|step, _| step.index().abs_diff(report.step.index()) < KEPT_REPORTS / 4);
        }
        self.reports.insert(report.step, report);
    }

    /// `step` and `last` stand for the current step, and are explained by it.
    pub fn why(&mut self, expr: &Expr) -> Result<Vec<Note>, Stopped> {
        match expr.as_path() {
            Some(path) if path.field == Derived::Step.into() || path.field.holder() == Holder::Last => {
                self.explain_step(self.cursor())
            }
            _ => Ok(self.view().why(expr)),
        }
    }

    /// What a step did and why, and what it did before the latest reload if that differs.
    pub fn explain_step(&mut self, step: StepId) -> Result<Vec<Note>, Stopped> {
        let report = self.report(step)?;
        let mut notes = vec![Note::new(Mark::Heading, self.describe(step))];
        notes.extend(self.timeline.note(step).map(|note| Note::new(Mark::Aside, format!("# {note}"))));
        let mut summary = report.notes(self.content());
        if let Some(before) = self.notes_before(step)? {
            let is_among = |note: &Note, others: &[Note]| others.iter().any(|other| other.text == note.text);
            for (heading, ours, theirs) in [("before", &before, &summary), ("now", &summary, &before)] {
                notes.push(Note::new(Mark::Heading, heading));
                notes.extend(
                    ours.iter().filter(|note| !is_among(note, theirs)).map(|note| note.clone().deeper(1)),
                );
            }
            summary.retain(|note| is_among(note, &before));
            notes.extend((!summary.is_empty()).then(|| Note::new(Mark::Heading, "either way")));
        }
        notes.extend(summary.into_iter().map(|note| note.deeper(1)));
        if !report.trace.notes.is_empty() {
            notes.push(Note::new(Mark::Heading, "how"));
            notes.extend(report.trace.notes.iter().map(|note| note.clone().deeper(1)));
        }
        Ok(notes)
    }

    pub fn preview(&mut self, op: &Op) -> Vec<Note> {
        self.head.engine.preview_notes(op)
    }

    pub fn route(&self, goal: &Expr) -> Answer {
        Ok(match crate::explore::route(self.engine(), goal, &self.engine().progress)? {
            Route::Found(commands) => Reply::Route(commands),
            Route::Missing(why, causes) => Reply::Failed(why, causes),
        })
    }

    /// How the command would end if the rules would not let it happen, whatever the dice.
    pub fn refusal_of(&mut self, op: &Op) -> Option<String> {
        self.head.engine.preview(op)?.refusal()
    }

    /// The game command of a step, unless it names something that is gone.
    pub fn op_of(&mut self, step: StepId) -> Option<&Op> {
        if let Compiled::Game(op) = self.replay.compiled(&self.timeline, self.timeline.line(step)) {
            Some(op)
        } else {
            None
        }
    }

    /// The steps of the whole branch, ahead of the cursor too, at which the value changed.
    pub fn history(&mut self, expr: Expr) -> Answer {
        let (mut visits, mut previous) = (Vec::new(), None);
        self.scan(0..self.timeline.branch().len(), |view, step, _| {
            let to = view.evaluate(&expr).unwrap_or_else(|fault| fault.placeholder());
            visits.extend(previous.replace(to).filter(|&from| from != to).map(|from| Visit {
                step,
                from,
                to,
            }));
            true
        })?;
        let mut inputs = Vec::new();
        self.content().expression_inputs(&expr, None, &mut inputs);
        Ok(Reply::History(expr, visits, inputs))
    }

    /// The chain of hooks by which a step wrote any of `inputs`.
    pub fn cause(&mut self, step: StepId, inputs: &[Path]) -> Result<Cause, Stopped> {
        // With no hook and no evidence there is no chain, and the step need not be run again to learn that.
        let content = self.content();
        if content.hook_lines().next().is_none() && content.deeds.iter().all(|deed| deed.evidence.is_empty())
        {
            return Ok(Cause::new());
        }
        Ok(self.report(step)?.cause(inputs))
    }

    /// How a pinned step's state differs from what its history leads to.
    pub fn drift(&mut self, step: StepId) -> Result<Vec<Change>, Stopped> {
        let mut changes = self.report(step)?.trace.drift.clone();
        changes.retain(|change| change.at.is_some());
        Ok(changes)
    }

    /// How the state after one step differs from the state after another.
    pub fn diff(&mut self, from: StepId, to: StepId) -> Result<Vec<Change>, Stopped> {
        let (before, content) = (self.state_at(from)?.clone(), self.content().clone());
        let mut changes = before.changes_to(self.state_at(to)?, &content);
        changes.retain(Change::is_shown);
        Ok(changes)
    }
}
