//! Perks: what a profile has paid for them, what they add to its values, and giving them back.
//!
//! `learn` records what it takes. A rank that was `set` or imported has no record, and counts at today's price.

use indexmap::IndexSet;

use crate::content::{Amount, Cells, Expr, Id, Links, Perk, PerkGroup, Profile, ProfileValue, WriteKind};
use crate::engine::evaluate::{Bindings, calculate};
use crate::engine::outcome::CommandResult;
use crate::engine::step::Step;
use crate::engine::{Declarer, Event, Fault, Note, Observer, Outcome, StepResult, ValueSource, View};
use crate::language::expression::Arithmetic;
use crate::language::{Reason, Stored, Value};
use crate::text::quote;

impl<O: Observer> View<'_, O> {
    #[inline]
    pub fn rank(&self, profile: Id<Profile>, perk: Id<Perk>) -> i64 {
        self.get(profile.of(perk, Stored::PerkRank))
    }

    /// The recorded sum, and today's price of the ranks that have no record. Those are the lowest ones, since a `set` drops all records.
    fn paid(&self, profile: Id<Profile>, perk: Id<Perk>, recorded: Value, price: &Expr) -> StepResult<Value> {
        let unrecorded =
            self.rank(profile, perk).saturating_sub(self.get(profile.of(perk, Stored::PaidRanks)));
        (1..=unrecorded.min(self.content[perk].ranks)).try_fold(recorded, |sum, rank| {
            match self.evaluate_with(price, Bindings { me: Some(profile), input: rank.into() })? {
                Value::Null => Err(Fault::new(
                    Reason::BadValue,
                    format!("{} gives null at rank {rank}", quote(&price.text)),
                )
                .at(price.place)),
                amount => calculate(sum, Arithmetic::Add, amount),
            }
        })
    }

    fn points_paid(&self, profile: Id<Profile>, perk: Id<Perk>) -> StepResult<Value> {
        self.paid(
            profile,
            perk,
            self.get(profile.of(perk, Stored::PaidPoints)).into(),
            &self.content[perk].points,
        )
    }

    /// Whether what is recorded is what the same ranks would cost now.
    pub(in crate::engine) fn has_paid_todays_price(&self, profile: Id<Profile>, perk: Id<Perk>) -> bool {
        let [rank, ranks, points] = [Stored::PerkRank, Stored::PaidRanks, Stored::PaidPoints]
            .map(|field| self.get(profile.of(perk, field)));
        (0..=rank).contains(&ranks)
            && self
                .evaluate(&self.content[perk].points)
                .ok()
                .and_then(|price| price.as_int()?.checked_mul(ranks))
                == Some(points)
    }

    pub(in crate::engine) fn spent(&self, profile: Id<Profile>, group: Id<PerkGroup>) -> StepResult<Value> {
        self.content[group].perks.iter().filter(|&&perk| self.rank(profile, perk) > 0).try_fold(
            0.into(),
            |sum, &perk| {
                let paid = self.points_paid(profile, perk)?;
                self.observer.note(|| {
                    Note::plain(format!("+ {paid} for {}", self.describe_rank(profile, perk)))
                        .at(self.content.place(perk))
                });
                calculate(sum, Arithmetic::Add, paid)
            },
        )
    }

    /// The value's own expression, and the share of each perk that the profile has.
    pub(in crate::engine) fn value_with_perks(
        &self,
        profile: Id<Profile>,
        id: Id<ProfileValue>,
    ) -> StepResult<Value> {
        let own = self.work_out("", &self.content[id], Some(profile).into())?;
        self.content.shares(id).iter().filter(|share| self.rank(profile, share.perk) > 0).try_fold(
            own,
            |sum, share| {
                let amount = self.evaluate_with(&share.amount, Some(profile).into())?;
                self.observer.note(|| {
                    let from = self.describe_rank(profile, share.perk);
                    Note::plain(format!("+ {} from {from}: {}", amount.short(), share.amount.text))
                        .at(share.amount.place)
                });
                calculate(sum, Arithmetic::Add, amount)
            },
        )
    }

    fn describe_rank(&self, profile: Id<Profile>, perk: Id<Perk>) -> String {
        format!("{} at rank {}", self.content.display_entity(perk.into()), self.rank(profile, perk))
    }

    /// The named perks that the profile has, and then each one whose `after` fails without them.
    fn lost_in_respec(&self, profile: Id<Profile>, group: Option<Id<PerkGroup>>) -> IndexSet<Id<Perk>> {
        let content = self.content;
        let mut lost: IndexSet<_> =
            content.perks_in(group).into_iter().filter(|&perk| self.rank(profile, perk) > 0).collect();
        let mut next = 0;
        while let Some(&gone) = lost.get_index(next) {
            for &perk in content[gone].dependents.iter().filter(|&&perk| self.rank(profile, perk) > 0) {
                let Links { after, after_need, .. } = &content[perk].links;
                if after.iter().filter(|&&it| self.rank(profile, it) > 0 && !lost.contains(&it)).count()
                    < *after_need
                {
                    lost.insert(perk);
                }
            }
            next += 1;
        }
        lost
    }
}

impl<O: Observer> Step<'_, O> {
    /// All prices are worked out before the first rank is taken away.
    pub(in crate::engine) fn respec(
        &mut self,
        profile: Id<Profile>,
        group: Option<Id<PerkGroup>>,
    ) -> CommandResult {
        let (content, view) = (self.content, self.view());
        let (lost, mut points, mut refunds) =
            (view.lost_in_respec(profile, group), Value::Int(0), Vec::new());
        for &perk in &lost {
            points = calculate(points, Arithmetic::Add, view.points_paid(profile, perk)?)?;
            for &cost in &content[perk].costs {
                let recorded = Value::Float(
                    Cells::to_float(view.get(profile.of(cost, Stored::PaidCost))).unwrap_or(0.0),
                );
                let recorded = recorded.as_int().map_or(recorded, Value::Int);
                refunds.push((
                    content[cost].target.resolve(Some(profile))?,
                    view.paid(profile, perk, recorded, &content[cost].amount)?,
                ));
            }
        }
        let points = self.whole(&Amount::Fixed(points), 0, "a refund")?;
        self.spend(content.perks.len())?;
        for &perk in &lost {
            self.put(profile.of(perk, Stored::PerkRank), 0);
            self.drop_records(profile, perk);
            self.report_rank(profile, perk);
        }
        self.refund_points(profile, points)?;
        refunds.into_iter().try_for_each(|(path, amount)| self.add_to(path, amount).map(drop))?;
        Ok(if lost.is_empty() { Outcome::REUSED } else { Outcome { points, ..Outcome::RESOLVED } })
    }

    /// The points for a rank that was `set` may never have been earned. They count as earned now.
    fn refund_points(&mut self, profile: Id<Profile>, points: i64) -> StepResult<()> {
        let [unspent, earned, spent] =
            [Stored::Unspent, Stored::Earned, Stored::SpentOtherwise].map(|field| profile.at(field));
        let unearned = self.add(unspent, points)?.saturating_sub(self.get(earned)).clamp(0, points);
        self.add(earned, unearned)?;
        self.add(spent, unearned - points)?;
        if unearned > 0 { self.view().require_in_bounds(earned) } else { Ok(()) }
    }

    pub(in crate::engine) fn drop_records(&mut self, profile: Id<Profile>, perk: Id<Perk>) {
        self.content.payment_records(profile, perk).for_each(|path| self.put(path, 0));
    }

    pub(in crate::engine) fn report_rank(&self, profile: Id<Profile>, perk: Id<Perk>) {
        self.observer.reward(|| Event::Ranked {
            actor: self.content.public_id(profile),
            perk: self.content.public_id(perk),
            rank: self.view().rank(profile, perk),
        });
    }
}

impl Declarer<'_> {
    pub(in crate::engine) fn respec(&mut self, profile: Id<Profile>) {
        let content = self.content;
        let part = self.part().may_fail();
        let mut inputs = Vec::new();
        for perk in content.ids::<Perk>() {
            content.expression_inputs(&content[perk].points, Some(profile), &mut inputs);
            for path in content.payment_records(profile, perk).chain([profile.of(perk, Stored::PerkRank)]) {
                part.reads([path]).sets(path, ValueSource::exactly(0));
            }
        }
        part.reads([Stored::Unspent, Stored::Earned].map(|field| profile.at(field)))
            .adds(profile.at(Stored::Unspent), ValueSource::AT_LEAST_ZERO)
            .adds(profile.at(Stored::Earned), ValueSource::AT_LEAST_ZERO)
            .sets(profile.at(Stored::SpentOtherwise), ValueSource::ANY);
        content
            .perk_costs
            .iter()
            .for_each(|cost| content.expression_inputs(&cost.amount, Some(profile), &mut inputs));
        let conditions = part.reads(inputs).reads.clone();
        self.under(1.0, conditions, |this| {
            content
                .perk_costs
                .iter()
                .filter_map(|cost| cost.target.of(Some(profile)))
                .for_each(|path| _ = this.store(path, WriteKind::Add, ValueSource::ANY))
        });
    }
}
