//! Awarding a milestone, once to each profile that has a receipt.

use crate::content::{Id, Milestone, Profile, Publish};
use crate::engine::outcome::CommandResult;
use crate::engine::step::Step;
use crate::engine::{Fault, Note, Observer, Outcome, View};
use crate::language::{Field, Reason, Status};
use crate::text::quote;

impl<O: Observer> View<'_, O> {
    /// How an award would end; `Ready` if it would be made.
    pub fn assess_award(&self, profile: Id<Profile>, id: Id<Milestone>) -> CommandResult {
        let (content, milestone) = (self.content, &self.content[id]);
        if !content[profile].has_receipt(id) {
            let message =
                format!("{} has no receipt for {}", quote(content.name(profile)), quote(content.name(id)));
            return Err(Fault::new(Reason::NoReceipt, message).at(content.place(id)));
        }
        let claimed = self.flag(profile.of(id, Field::Claimed));
        self.observer
            .note(|| Note::check(!claimed, if claimed { "claimed already" } else { "not claimed yet" }));
        if claimed {
            return Ok(Outcome::REUSED);
        }
        let unmet = self.unmet(&milestone.requires, Some(profile))?;
        Ok(unmet
            .map_or(Outcome { points: milestone.points, ..Outcome::plain(Status::Ready) }, Outcome::blocked))
    }
}

impl<O: Observer> Step<'_, O> {
    pub(in crate::engine) fn award(
        &mut self,
        profile: Id<Profile>,
        id: Id<Milestone>,
        publish: Publish,
    ) -> CommandResult {
        let mut outcome = self.view().assess_award(profile, id)?;
        if outcome.status == Status::Ready {
            outcome.status = Status::Resolved;
            let earned = self.add(profile.at(Field::Earned), outcome.points)?;
            if !self.view().in_bounds(profile.at(Field::Earned)) {
                let bounds = self.view().display_bounds(profile.at(Field::Earned));
                return Err(Fault::new(
                    Reason::Bound,
                    format!("earned would be {earned}, but it is {bounds}"),
                ));
            }
            self.add(profile.at(Field::Unspent), outcome.points)?;
            self.put(profile.of(id, Field::Claimed), true);
            self.put(profile.of(id, Field::Gained), outcome.points);
            self.apply(id, &self.content[id].apply, Some(profile))?;
        }
        if publish == Publish::Yes {
            self.observer
                .reward(|| self.view().publication(profile, "award", self.content.name(id), outcome));
        }
        Ok(outcome)
    }
}
