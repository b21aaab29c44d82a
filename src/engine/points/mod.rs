//! Points: milestones give them, offers spend them, and challenges test what was bought.

mod challenges;
mod milestones;
mod offers;
mod scores;

use super::{Event, Observer, Outcome, Progress, View};
use crate::content::{Id, Profile};
use crate::language::Field;

impl<O: Observer> View<'_, O> {
    fn publication(
        &self,
        profile: Id<Profile>,
        kind: &'static str,
        id: &'static str,
        outcome: Outcome,
    ) -> Event {
        Event::Progress(Progress {
            version: 1,
            actor: self.content.name(profile),
            kind,
            id,
            status: outcome.status,
            reason: outcome.reason,
            points: outcome.points,
            unspent_points: self.get(profile.at(Field::Unspent)),
            earned_points: self.get(profile.at(Field::Earned)),
            development_revision: self.get(profile.at(Field::Revision)),
        })
    }
}
