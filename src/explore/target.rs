//! What a search can look for, and the proofs by analysis that it can never be met.

use super::walker::{Defect, Observations};
use crate::content::{Entity, Expr, Id, Invariant, Offer, Path, Profile, RuleId, WriteKind};
use crate::dependencies::Bounds;
use crate::dependencies::{Model, RuleNumber, Starter};
use crate::engine::{Move, Ranges, View, may_fault};
use crate::language::Stored;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Entity(Entity),
    Break(Id<Invariant>),
    /// An error in this rule.
    Fail(RuleNumber),
    Goal,
}

impl Target {
    pub fn entity(self) -> Option<Entity> {
        if let Self::Entity(entity) = self { Some(entity) } else { None }
    }
}

/// The most offers that are tested for whether a target can be reached without them.
const OFFERS: usize = 48;

/// A target, with the model and the goal that give it meaning.
#[derive(Clone, Copy)]
pub struct TargetContext<'a, 'c> {
    pub target: Target,
    pub model: &'a Model<'c>,
    pub goal: Option<&'a Expr>,
}

impl<'a> TargetContext<'a, '_> {
    /// The rules, the expression and the further values that decide it.
    pub fn subject(self) -> (Vec<RuleNumber>, Option<&'a Expr>, Vec<Path>) {
        match self.target {
            Target::Entity(entity) => (self.model.rules_for(entity), None, Vec::new()),
            Target::Break(id) => (Vec::new(), Some(&self.model.content[id].holds), Vec::new()),
            Target::Fail(rule) => {
                let declared = &self.model.rules[rule].declared;
                let risky = declared.parts.iter().filter(|part| part.may_fail);
                let decisive = risky.flat_map(|part| {
                    part.inputs(self.model.content, declared.me)
                        .into_iter()
                        .chain(part.writes.iter().map(|it| it.path))
                });
                (vec![rule], None, decisive.filter(|path| path.item != u32::MAX).collect())
            }
            Target::Goal => (Vec::new(), self.goal, Vec::new()),
        }
    }

    pub fn is_met(self, seen: &Observations) -> bool {
        match self.target {
            Target::Entity(entity) => seen.reached.contains(&entity),
            Target::Break(id) => seen.defects.contains_key(&Defect::Invariant(id)),
            Target::Fail(rule) => seen.defects.keys().any(
                |defect| matches!(defect, Defect::Error(it, _) if Starter::Player(*it) == self.model.rules[rule].starter),
            ),
            Target::Goal => seen.goal_script.is_some(),
        }
    }

    /// Whether the bounds rule it out and, for the goal, why.
    pub fn refuted_by(self, bounds: &Bounds) -> Option<String> {
        match self.target {
            Target::Entity(entity) => bounds.rules_out(entity).then(String::new),
            Target::Break(id) => {
                let holds = &self.model.content[id].holds;
                (!bounds.expression(holds, None).may_fail() && !may_fault(self.model.content, &holds.root))
                    .then(String::new)
            }
            Target::Fail(rule) => (!bounds.fires(rule)).then(String::new),
            Target::Goal => self
                .goal
                .filter(|goal| !bounds.expression(goal, None).may_hold())
                .map(|goal| bounds.why_never(goal, None)),
        }
    }

    /// Like [`Self::refuted_by`], and it also adds up the prices of the offers that it cannot do without.
    pub fn refuted_with_prices(self, bounds: &Bounds, moves: &[Move]) -> Option<String> {
        let content = self.model.content;
        if let Some(proof) = self.refuted_by(bounds) {
            return Some(proof);
        }
        let mut bills = indexmap::IndexMap::<Id<Profile>, (f64, Vec<&str>)>::new();
        let offers = moves
            .iter()
            .filter_map(|it| if let Move::Rule(RuleId::Buy(offer)) = it { Some(*offer) } else { None });
        let offers: Vec<_> = offers
            .filter(|&it| self.model.find(RuleId::Buy(it)).is_some_and(|rule| bounds.fires(rule)))
            .take(OFFERS)
            .collect();
        self.find_needed(bounds.view(), &offers, &mut |offer, price| {
            let (sum, names) = bills.entry(content[offer].profile).or_default();
            *sum += price;
            names.push(content.name(offer));
        });
        bills.into_iter().find_map(|(profile, (sum, names))| {
            let unspent = profile.at(Stored::Unspent);
            let is_refilled = self.model.writers(unspent).any(|it| it.write.kind == WriteKind::Set);
            let most = bounds.stored(unspent).high;
            (sum > most && !is_refilled).then(|| {
                format!(
                    "it takes {}, which cost at least {sum}, but {} has at most {most} points to spend",
                    names.join(" and "),
                    content.name(profile)
                )
            })
        })
    }

    /// Gives `found` each offer without which the target is ruled out, and its lowest price. Few are needed,
    /// so they are banned a half at a time.
    fn find_needed(self, view: View, offers: &[Id<Offer>], found: &mut impl FnMut(Id<Offer>, f64)) {
        if offers.is_empty() {
            return;
        }
        let banned: Vec<_> = offers.iter().filter_map(|&offer| self.model.find(RuleId::Buy(offer))).collect();
        let without = Bounds::from(self.model, view, &banned);
        match (self.refuted_by(&without), offers) {
            (None, _) => {}
            (Some(_), &[offer]) => found(offer, without.lowest_price(RuleId::Buy(offer))),
            (Some(_), _) => {
                offers.chunks(offers.len().div_ceil(2)).for_each(|half| self.find_needed(view, half, found))
            }
        }
    }
}
