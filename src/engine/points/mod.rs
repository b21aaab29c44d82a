//! Points: the scores that they buy, and the challenges that test those.

mod challenges;

mod scores;

use super::{Event, Observer, Outcome, Progress, Published, View};
use crate::content::RuleId;
use crate::language::Stored;

impl<O: Observer> View<'_, O> {
    /// The `rpg.progress` event for an award or a purchase that ended so.
    pub fn publication(&self, rule: RuleId, outcome: Outcome) -> Option<Event> {
        let (profile, subject) = match rule {
            RuleId::Award(profile, milestone) => {
                (profile, Published::Award(self.content.public_id(milestone)))
            }
            RuleId::Buy(offer) => {
                (self.content[offer].profile, Published::Purchase(self.content.public_id(offer)))
            }
            _ => return None,
        };
        Some(Event::Progress(Progress {
            version: 1,
            actor: self.content.public_id(profile),
            subject,
            status: outcome.status,
            reason: outcome.reason,
            points: outcome.points,
            unspent_points: self.get(profile.at(Stored::Unspent)),
            earned_points: self.get(profile.at(Stored::Earned)),
            development_revision: self.get(profile.at(Stored::Revision)),
        }))
    }
}
