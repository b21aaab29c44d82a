//! Works out each derived value, and the range that it can have while its inputs move.

use super::outcome::StepResult;
use super::{Observer, Outcome, Range, Ranges, View};
use crate::content::{Board, DerivedValue, Id, Perk, Profile, RuleId};
use crate::language::expression::Arithmetic;
use crate::language::{Stored, Value, WorkState};

impl<O: Observer> View<'_, O> {
    #[inline(never)]
    pub(super) fn derive(&self, value: DerivedValue) -> StepResult<Value> {
        use DerivedValue as Of;
        let last = self.session_values.and_then(|session| session.last);
        let reason = |outcome: Outcome| outcome.reason.map(|reason| reason.id());
        Ok(match value {
            Of::Step => self.session_values.map_or(0, |session| session.step).into(),
            Of::LastStatus => last.map(|last| Value::Text(last.status.into())).into(),
            Of::LastReason => last.and_then(reason).into(),
            Of::LastPoints => last.map(|last| last.points).into(),
            Of::Remaining(profile, vital) => self.remaining(profile, vital)?.into(),
            Of::Capacity(profile, vital) => self.capacity(profile, vital)?.into(),
            Of::Named(id) => self.work_out("", &self.content[id], None.into())?,
            Of::OfProfile(profile, id) => self.value_with_perks(profile, id)?,
            Of::Tnl(profile) if self.content.has_levels => {
                self.tnl(profile, self.get(profile.at(Stored::Level)))?.into()
            }
            Of::Cap(profile) if self.content.has_skills => self.cap(profile)?.into(),
            Of::Tnl(_) | Of::Cap(_) => Value::Null,
            Of::Attribute(profile, attribute) => self.attribute_value(profile, attribute)?.into(),
            Of::TrainingScore(profile, training) => self.training_score(profile, training)?.into(),
            Of::SkillRawLevel(profile, skill) => self.raw_level(profile, skill)?.into(),
            Of::SkillValue(profile, skill) => self.skill_value(profile, skill)?.into(),
            Of::SkillLevel(profile, skill) => self.skill_level(profile, skill)?.into(),
            Of::SkillProgress(profile, skill) => self.skill_progress(profile, skill).into(),
            Of::SkillChance(profile, skill) => {
                self.raw(profile, skill).map(|raw| self.chance(profile, raw)).transpose()?.into()
            }
            Of::SkillKnown(profile, skill) => self.raw(profile, skill).is_some().into(),
            Of::AttemptTarget(profile, challenge) => {
                self.attempt_target(profile, challenge)?.map(|it| it.score).into()
            }
            Of::Status(rule) => Value::Text(self.assess(rule)?.status.into()),
            Of::Reason(rule) => reason(self.assess(rule)?).into(),
            Of::Price(rule) => self.price(rule)?.unwrap_or(0).into(),
            Of::NextRank(profile, perk) => self.rank(profile, perk).saturating_add(1).into(),
            Of::Spent(profile, group) => self.spent(profile, group)?,
            Of::OnOffer(job) => self.on_offer(job)?.into(),
            Of::Posted(board) => self.count_slots(board, |state| state != WorkState::Empty).into(),
            Of::PostsDone(board) => self.count_slots(board, |state| state == WorkState::Done).into(),
        })
    }

    /// The points that an offer or a perk's next rank takes now; `None` if there is nothing left to buy.
    pub fn price(&self, id: RuleId) -> StepResult<Option<i64>> {
        let (rule, me) = self.content.rule(id);
        match self.refusal(rule.reuse_guards(), me)? {
            None => rule.points.price().map_or(Ok(0), |price| self.quantity(price, me)).map(Some),
            Some(_) => Ok(None),
        }
    }

    fn count_slots(&self, board: Id<Board>, counts: fn(WorkState) -> bool) -> i64 {
        self.content.slots(board).filter(|slot| counts(self.work_state(slot.at(Stored::PostState)))).count()
            as i64
    }
}

impl DerivedValue {
    /// Only asked when an input may change. [`Range::ANY`] is always right; anything tighter makes more proofs.
    pub(super) fn range(self, ranges: &impl Ranges) -> Range {
        let content = ranges.view().content;
        let has_no_boons =
            |profile: Id<Profile>| ranges.stored(profile.at(Stored::Boons)) == Range::exactly(0.0);
        let is_plain = |profile| has_no_boons(profile) && !content[profile].npc;
        let rank = |profile: Id<Profile>, perk: Id<Perk>| ranges.stored(profile.of(perk, Stored::PerkRank));
        let raw = |profile: Id<Profile>, skill| ranges.stored(profile.of(skill, Stored::SkillRaw));
        match self {
            Self::Attribute(profile, attribute) if has_no_boons(profile) => {
                ranges.stored(profile.of(attribute, Stored::AttrRaw))
            }
            Self::SkillValue(profile, skill) if is_plain(profile) => raw(profile, skill),
            Self::SkillLevel(profile, skill) if is_plain(profile) => raw(profile, skill).rounded_down(),
            Self::Named(id) => ranges.expression(&content[id], None),
            Self::OfProfile(profile, id) => content
                .shares(id)
                .iter()
                .filter(|share| rank(profile, share.perk).high > 0.0)
                .fold(ranges.expression(&content[id], Some(profile)), |sum, share| {
                    sum.calculate(
                        Arithmetic::Add,
                        ranges.expression(&share.amount, Some(profile)).join(Range::exactly(0.0)),
                    )
                }),
            Self::NextRank(profile, perk) => {
                rank(profile, perk).calculate(Arithmetic::Add, Range::exactly(1.0))
            }
            Self::Spent(profile, group) => {
                content[group].perks.iter().fold(Range::exactly(0.0), |sum, &perk| {
                    let (ranks, recorded) =
                        (rank(profile, perk), ranges.stored(profile.of(perk, Stored::PaidPoints)));
                    let today = ranges
                        .node(
                            &content[perk].points.root,
                            Some(profile),
                            Range::between(1.0, ranks.high.max(1.0)),
                        )
                        .calculate(Arithmetic::Multiply, Range::between(0.0, ranks.high.max(0.0)));
                    // A price that never changes is the same then as today.
                    let is_fixed = content[perk].points.place.is_none()
                        && ranges.view().has_paid_todays_price(profile, perk);
                    let paid = if is_fixed { today } else { today.calculate(Arithmetic::Add, recorded) };
                    sum.calculate(Arithmetic::Add, paid.join(Range::exactly(0.0)))
                })
            }
            Self::SkillRawLevel(profile, skill) => raw(profile, skill).rounded_down(),
            Self::OnOffer(job) => {
                Range::truth(ranges.obstacle(&content[job].take.guards, None).is_none(), true)
            }
            Self::Posted(board) | Self::PostsDone(board) => {
                Range::between(0.0, content.slots(board).len() as f64)
            }
            Self::Step
            | Self::LastStatus
            | Self::LastReason
            | Self::LastPoints
            | Self::Remaining(..)
            | Self::Capacity(..)
            | Self::Tnl(_)
            | Self::Cap(_)
            | Self::Attribute(..)
            | Self::TrainingScore(..)
            | Self::SkillValue(..)
            | Self::SkillLevel(..)
            | Self::SkillProgress(..)
            | Self::SkillChance(..)
            | Self::SkillKnown(..)
            | Self::AttemptTarget(..)
            | Self::Status(_)
            | Self::Reason(_)
            | Self::Price(_) => Range::ANY,
        }
    }
}
