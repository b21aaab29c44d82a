//! Attribute values, vitals and training scores.

use crate::content::{Attribute, BoonTarget, Capacity, Id, Profile, Training};
use crate::engine::outcome::{StepResult, fit};
use crate::engine::{Note, Observer, View};
use crate::language::{Stored, Vital};

/// An untrained score starts from no more of the attribute than this.
const UNTRAINED_CEILING: i64 = 20;

impl<O: Observer> View<'_, O> {
    pub fn attribute_value(&self, profile: Id<Profile>, attribute: Id<Attribute>) -> StepResult<i64> {
        let raw = self.wide(profile.of(attribute, Stored::AttrRaw));
        let boost = self.boost(profile, BoonTarget::Attribute(attribute));
        self.observer.note(|| {
            Note::plain(format!(
                "{} = raw {raw} + boons {boost} = {}",
                self.content.name(attribute),
                raw + boost
            ))
        });
        fit(raw + boost)
    }

    pub fn capacity(&self, profile: Id<Profile>, vital: Vital) -> StepResult<i64> {
        let (base, source) = match self.content[profile].capacity(vital) {
            Capacity::Authored(own) => (own, "the profile's own"),
            Capacity::Attribute(attribute) => {
                (self.get(profile.of(attribute, Stored::AttrRaw)), self.content.name(attribute))
            }
            Capacity::None => (0, "no attribute's"),
        };
        let boost = self.boost(profile, BoonTarget::Vital(vital));
        let capacity = fit(i128::from(base) + boost)?;
        self.observer
            .note(|| Note::plain(format!("capacity = {source} {base} + boons {boost} = {capacity}")));
        Ok(capacity)
    }

    pub fn remaining(&self, profile: Id<Profile>, vital: Vital) -> StepResult<i64> {
        let (capacity, lost) = (self.capacity(profile, vital)?, self.get(profile.at(vital.loss())));
        let left = fit(i128::from(capacity) - i128::from(lost))?;
        self.observer.note(|| {
            Note::plain(format!("{vital} = capacity {capacity} − {} {lost} = {left}", vital.loss().name()))
        });
        Ok(left)
    }

    /// `None` for a profile with no points in a training that has no default.
    pub fn training_score(&self, profile: Id<Profile>, id: Id<Training>) -> StepResult<Option<i64>> {
        let training = &self.content[id];
        let tell =
            |text: &dyn Fn() -> String| self.observer.note(|| Note::plain(text()).at(self.content.place(id)));
        let attribute = self.attribute_value(profile, training.attribute)?;
        let name = self.content.name(training.attribute);
        match (self.get(profile.of(id, Stored::Points)), training.default_penalty) {
            (..=0, None) => {
                tell(&|| "no points and no default_penalty, so there is no score".into());
                Ok(None)
            }
            (..=0, Some(penalty)) => {
                let score = fit(i128::from(attribute.min(UNTRAINED_CEILING)) + i128::from(penalty))?;
                tell(&|| {
                    format!(
                        "score = min({name} {attribute}, {UNTRAINED_CEILING}) + default_penalty {penalty} = {score}"
                    )
                });
                Ok(Some(score))
            }
            (points, _) => {
                let bonus = if points < 4 { points / 2 } else { 1 + points / 4 };
                let score = fit(i128::from(attribute) - i128::from(training.difficulty) + i128::from(bonus))?;
                let difficulty = training.difficulty;
                tell(&|| {
                    format!(
                        "score = {name} {attribute} − difficulty {difficulty} + {bonus} for {points} points = {score}"
                    )
                });
                Ok(Some(score))
            }
        }
    }
}
