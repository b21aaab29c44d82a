//! Attempts: 3d6 against a score, once for each profile and revision.

use crate::content::rules::LOWEST_TARGET;
use crate::content::{Cells, Challenge, Dice, Id, Profile, RuleId, Tested};
use crate::engine::outcome::{StepResult, fit};
use crate::engine::step::Step;
use crate::engine::{Chance, Declarer, Event, Fault, Mark, Note, Observer, Range, Rng, ValueSource, View};
use crate::language::{Derived, Reason, Stored, Symbol};
use crate::text::rounded;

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
    /// `None` for a profile with no score in what the challenge tests.
    pub fn attempt_target(
        &self,
        profile: Id<Profile>,
        id: Id<Challenge>,
    ) -> StepResult<Option<AttemptTarget>> {
        let (content, challenge) = (self.content, &self.content[id]);
        let (base, modifiers) = match challenge.tested {
            Tested::Attribute(attribute) => (Some(self.attribute_value(profile, attribute)?), &[][..]),
            Tested::Training(training) => {
                (self.training_score(profile, training)?, &content[training].modifiers[..])
            }
        };
        let Some(base) = base else { return Ok(None) };
        let mut modifier = challenge.modifier;
        for &(owned, amount) in
            modifiers.iter().filter(|(owned, _)| self.flag(profile.of(*owned, Stored::HasTrait)))
        {
            self.observer.note(|| {
                Note::plain(format!("trait {} {amount:+}", content.name(owned))).at(content.place(owned))
            });
            modifier += amount;
        }
        Ok(Some(AttemptTarget { score: fit(i128::from(base) + i128::from(modifier))?, modifier }))
    }

    pub(in crate::engine) fn explain_target(
        &self,
        profile: Id<Profile>,
        id: Id<Challenge>,
        is_possible: bool,
    ) {
        // With no score, or with an error, the calculation has already added the explanation.
        let Ok(Some(target @ AttemptTarget { score, modifier })) = self.attempt_target(profile, id) else {
            return;
        };
        let own = self.content[id].modifier;
        let sum =
            format!("score {} + challenge {own} + traits {} = {score}", score - modifier, modifier - own);
        self.observer.note(|| {
            Note::check(is_possible, format!("{sum}, and {LOWEST_TARGET} is the least"))
                .at(self.content.place(id))
        });
        if is_possible {
            self.observer.note(|| {
                Note::new(
                    Mark::Odds,
                    format!("{}% to succeed on 3d6 against {score}", rounded(target.chance(), 1)),
                )
            });
        }
    }
}

impl<O: Observer> Step<'_, O> {
    pub(in crate::engine) fn roll_attempt(
        &mut self,
        profile: Id<Profile>,
        id: Id<Challenge>,
    ) -> StepResult<()> {
        let untrained = || Fault::new(Reason::TrainingRequired, "there is no score to roll against");
        let target = self.view().quiet().attempt_target(profile, id)?.ok_or_else(untrained)?;
        let faces @ [a, b, c] =
            self.roll(profile, Dice::Attempts, |dice| [(); 3].map(|()| 1 + dice.below(6) as i64));
        let (roll, score) = (a + b + c, target.score);
        let success = target.succeeds(roll);
        self.observer.note(|| Note::check(success, format!("rolled {a}+{b}+{c} = {roll} against {score}")));
        for (field, cell) in [
            (Stored::AttemptScore, score),
            (Stored::AttemptModifier, target.modifier),
            (Stored::AttemptFaces, Cells::from_symbol(Some(Symbol::new(&format!("{a} {b} {c}"))))),
            (Stored::AttemptRoll, roll),
            (Stored::AttemptSuccess, success.into()),
            (Stored::AttemptRevision, self.get(id.at(Stored::ChallengeRevision))),
        ] {
            self.put(profile.of(id, field), cell);
        }
        let content = self.content;
        self.observer.reward(|| Event::Attempted {
            actor: content.public_id(profile),
            challenge: content.public_id(id),
            score,
            faces,
            success,
        });
        if success {
            self.run_rule(RuleId::Win(profile, id))?;
        }
        Ok(())
    }
}

impl Declarer<'_> {
    pub(in crate::engine) fn roll_attempt(&mut self, profile: Id<Profile>, id: Id<Challenge>) {
        let (field, revision) = (|field| profile.of(id, field), id.at(Stored::ChallengeRevision));
        let mut inputs = Vec::new();
        self.content.inputs(profile.of(id, Derived::AttemptTarget).into(), &mut inputs);
        self.part().sets(field(Stored::AttemptRevision), ValueSource::Cell(revision));
        self.part()
            .reads(inputs.clone())
            .sets(field(Stored::AttemptScore), ValueSource::ANY)
            .sets(field(Stored::AttemptModifier), ValueSource::ANY);
        self.part().rolls().sets(field(Stored::AttemptRoll), ValueSource::Within(Range::between(3.0, 18.0)));
        // The faces also tell that there was an attempt, which is all that a search keeps of them.
        let outcome = self.part().reads(inputs).calls(RuleId::Win(profile, id));
        outcome
            .sets(field(Stored::AttemptSuccess), ValueSource::Within(Range::between(0.0, 1.0)))
            .sets(field(Stored::AttemptFaces), ValueSource::ANY);
        outcome.chance = Chance::Attempt;
    }
}
