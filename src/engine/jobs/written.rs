//! Written jobs: whether they are on offer, and the commands by which a game moves them itself.

use crate::content::{Id, Job, Work, WriteKind};
use crate::engine::outcome::{CommandResult, StepResult};
use crate::engine::step::Step;
use crate::engine::{Declarer, Footprint, Note, Observer, Outcome, RuleKey, ValueSource, View};
use crate::language::{Stored, WorkState};

impl<O: Observer> View<'_, O> {
    pub fn on_offer(&self, id: Id<Job>) -> StepResult<bool> {
        self.observer.note(|| match self.state_of(Work::Job(id)) {
            WorkState::Offered => Note::check(true, "not taken yet"),
            state => Note::check(false, format!("taken: it is {state}")),
        });
        Ok(self.refusal(&self.content[id].take.guards, None)?.is_none())
    }
}

impl<O: Observer> Step<'_, O> {
    /// Deeds from before the job was taken will never be counted, so their evidence does not add to `ahead`.
    pub(in crate::engine) fn count_earlier_evidence(&mut self, id: Id<Job>) -> StepResult<()> {
        self.take_evidence(Work::Job(id))?;
        self.put(id.at(Stored::JobAhead), 0);
        Ok(())
    }

    /// Moves an active job to what `combine` makes of its `have` and `n`.
    pub(in crate::engine) fn move_job(
        &mut self,
        id: Id<Job>,
        n: i64,
        combine: fn(i128, i128) -> i128,
    ) -> CommandResult {
        if let Some(refusal) = self.view().refusal(&self.content[id].ready.guards, None)? {
            return Ok(refusal.into());
        }
        self.move_to(Work::Job(id), combine(self.view().wide(id.at(Stored::JobHave)), n.into()))?;
        Ok(Outcome::RESOLVED)
    }
}

impl<'c> Declarer<'c> {
    pub(in crate::engine) fn count_earlier_evidence(&mut self, id: Id<Job>) {
        self.part().calls(RuleKey::Evidence(Work::Job(id)));
        self.part().sets(id.at(Stored::JobAhead), ValueSource::exactly(0));
    }

    pub(in crate::engine) fn move_job(
        &mut self,
        id: Id<Job>,
        kind: WriteKind,
        amount: impl FnOnce(&mut Footprint<'c>) -> ValueSource<'c>,
    ) {
        self.under(1.0, Self::guard_reads(&self.content[id].ready.guards), |this| {
            let part = this.part();
            let source = amount(part);
            part.write(id.at(Stored::JobHave), kind, source).calls(RuleKey::Met(Work::Job(id)));
        });
    }
}
