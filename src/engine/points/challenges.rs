//! Attempts: 3d6 against a score, once for each profile and revision.

use crate::content::{Cells, Challenge, Dice, Id, Profile, Test, Trait};
use crate::engine::outcome::{CommandResult, StepResult, fit};
use crate::engine::step::Step;
use crate::engine::{Event, Mark, Note, Observer, Outcome, Rng, View};
use crate::language::{Field, Reason, Status, Symbol};
use crate::text::rounded;

const LOWEST_SCORE: i64 = 3;

/// What an attempt would roll against.
#[derive(Debug, Clone, Copy)]
pub struct AttemptTarget {
    pub score: i64,
    modifier: i64,
}

impl AttemptTarget {
    fn succeeds(self, total: i64) -> bool {
        total <= 4 || total <= self.score.min(16)
    }

    /// In percent.
    pub fn chance(self) -> f64 {
        let totals = (0..216).map(|n| 3 + n % 6 + n / 6 % 6 + n / 36);
        totals.filter(|&total| self.succeeds(total)).count() as f64 / 2.16
    }
}

impl<O: Observer> View<'_, O> {
    /// The target of an attempt, or how it would end without a roll.
    pub fn assess_attempt(
        &self,
        profile: Id<Profile>,
        id: Id<Challenge>,
    ) -> StepResult<Result<AttemptTarget, Outcome>> {
        let (content, challenge) = (self.content, &self.content[id]);
        if self.flag(id.at(Field::Completed)) {
            self.observer.note(|| Note::plain("completed already"));
            return Ok(Err(Outcome::plain(Status::Complete)));
        }
        let revision = self.get(id.at(Field::ChallengeRevision));
        if self.flag(profile.of(id, Field::AttemptFaces))
            && self.get(profile.of(id, Field::AttemptRevision)) == revision
        {
            self.observer.note(|| {
                Note::check(false, format!("tried already at revision {revision}; it must be reopened"))
            });
            return Ok(Err(Outcome::REUSED));
        }
        let (base, training) = match challenge.test {
            Test::Attribute(attribute) => (Some(self.attribute_value(profile, attribute)?), None),
            Test::Training(training) => (self.training_score(profile, training)?, Some(training)),
        };
        let Some(base) = base else { return Ok(Err(Outcome::blocked(Reason::TrainingRequired))) };
        let mut modifier = challenge.modifier;
        for owned in
            self.state.cells.items(Field::HasTrait, profile.number()).map(|path| path.item::<Trait>())
        {
            for &(_, amount) in content[owned].modifiers.iter().filter(|(it, _)| Some(*it) == training) {
                self.observer.note(|| {
                    Note::plain(format!("trait {} {amount:+}", content.name(owned))).at(content.place(owned))
                });
                modifier += amount;
            }
        }
        let target = AttemptTarget { score: fit(i128::from(base) + i128::from(modifier))?, modifier };
        let possible = target.score >= LOWEST_SCORE;
        self.observer.note(|| {
            let (own, traits) = (challenge.modifier, modifier - challenge.modifier);
            let sum = format!("score {base} + challenge {own} + traits {traits} = {}", target.score);
            Note::check(possible, format!("{sum}, and {LOWEST_SCORE} is the least")).at(content.place(id))
        });
        if !possible {
            return Ok(Err(Outcome::blocked(Reason::TooDifficult)));
        }
        self.observer.note(|| {
            Note::new(
                Mark::Odds,
                format!("{}% to succeed on 3d6 against {}", rounded(target.chance(), 1), target.score),
            )
        });
        Ok(Ok(target))
    }
}

impl<O: Observer> Step<'_, O> {
    pub(in crate::engine) fn attempt(&mut self, profile: Id<Profile>, id: Id<Challenge>) -> CommandResult {
        let target = match self.view().assess_attempt(profile, id)? {
            Ok(target) => target,
            Err(outcome) => return Ok(outcome),
        };
        let faces @ [a, b, c] =
            self.roll(profile, Dice::Attempts, |dice| [(); 3].map(|()| 1 + dice.below(6) as i64));
        let (roll, score) = (a + b + c, target.score);
        let success = target.succeeds(roll);
        self.observer.note(|| Note::check(success, format!("rolled {a}+{b}+{c} = {roll} against {score}")));
        for (field, cell) in [
            (Field::AttemptScore, score),
            (Field::AttemptModifier, target.modifier),
            (Field::AttemptFaces, Cells::from_symbol(Some(Symbol::new(&format!("{a} {b} {c}"))))),
            (Field::AttemptRoll, roll),
            (Field::AttemptSuccess, success.into()),
            (Field::AttemptRevision, self.get(id.at(Field::ChallengeRevision))),
        ] {
            self.put(profile.of(id, field), cell);
        }
        let content = self.content;
        self.observer.reward(|| Event::Attempted {
            actor: content.name(profile),
            challenge: content.name(id),
            score,
            faces,
            success,
        });
        if success {
            self.put(id.at(Field::Completed), true);
            self.apply(id, &content[id].apply, Some(profile))?;
        }
        Ok(Outcome::RESOLVED)
    }
}
