//! Written jobs: their gates, taking them, and the game's own play.

use super::Work;
use crate::content::{Id, Job};
use crate::engine::evaluate::Hurdles;
use crate::engine::outcome::{CommandResult, StepResult};
use crate::engine::step::Step;
use crate::engine::{Note, Observer, Outcome, View};
use crate::language::{Field, Reason, WorkState};

impl<O: Observer> View<'_, O> {
    /// Why the job cannot be taken, whatever its state.
    pub fn job_gates(&self, id: Id<Job>) -> StepResult<Option<Reason>> {
        let job = &self.content[id];
        let mut hurdles = Hurdles::new(self);
        if let Some(minrep) = job.minrep {
            let rep = self.get(job.scope.at(Field::Rep));
            hurdles.check(rep >= minrep, Reason::LowRep, || {
                format!("minrep {minrep}: {}.rep is {rep}", job.scope)
            });
        }
        if job.minstage > 0 {
            let stage = self.get(Field::Stage.into());
            hurdles.check(stage >= job.minstage, Reason::EarlyStage, || {
                format!("minstage {}: stage is {stage}", job.minstage)
            });
        }
        hurdles.require(&job.requires, None)?;
        Ok(hurdles.failed)
    }

    pub fn on_offer(&self, id: Id<Job>) -> StepResult<bool> {
        let state = self.state_of(Work::Job(id));
        let untaken = state == WorkState::Offered;
        self.observer.note(|| {
            Note::check(
                untaken,
                if untaken { "not taken yet".into() } else { format!("taken: it is {state}") },
            )
        });
        Ok(untaken && self.job_gates(id)?.is_none())
    }
}

impl<O: Observer> Step<'_, O> {
    pub(in crate::engine) fn take(&mut self, id: Id<Job>) -> CommandResult {
        let work = Work::Job(id);
        if self.view().state_of(work) != WorkState::Offered {
            return Ok(Outcome::REUSED);
        }
        if let Some(reason) = self.view().job_gates(id)? {
            return Ok(Outcome::blocked(reason));
        }
        self.put(work.state(), WorkState::Active as i64);
        // Deeds from before it was taken will never be counted, so their evidence is not ahead of anything.
        self.take_evidence(work)?;
        self.put(work.ahead(), 0);
        Ok(Outcome::RESOLVED)
    }

    pub(in crate::engine) fn when_active(
        &mut self,
        id: Id<Job>,
        act: impl FnOnce(&mut Self) -> StepResult<()>,
    ) -> CommandResult {
        match self.view().state_of(Work::Job(id)) {
            WorkState::Active => act(self).map(|()| Outcome::RESOLVED),
            WorkState::Ready | WorkState::Done => Ok(Outcome::REUSED),
            WorkState::Offered | WorkState::Empty => Ok(Outcome::blocked(Reason::NotActive)),
        }
    }

    /// Moves an active job to what `combine` makes of its `have` and `n`.
    pub(in crate::engine) fn move_job(
        &mut self,
        id: Id<Job>,
        n: i64,
        combine: fn(i128, i128) -> i128,
    ) -> CommandResult {
        let work = Work::Job(id);
        self.when_active(id, |step| step.move_to(work, combine(step.view().wide(work.have()), n.into())))
    }

    pub(in crate::engine) fn complete(&mut self, id: Id<Job>) -> CommandResult {
        let readied = self.when_active(id, |step| step.make_ready(Work::Job(id)))?;
        if readied.reason.is_some() { Ok(readied) } else { self.hand_in(Work::Job(id)) }
    }
}
