//! What a search can be aimed at, and the proofs by analysis that it can never be met.

use super::bounds::Bounds;
use super::model::Model;
use super::rule::{Key, Way};
use super::walker::{Defect, Observations};
use crate::content::{Entity, Expr, Id, Invariant, Path, Profile};
use crate::engine::{Move, View};
use crate::language::Field;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Entity(Entity),
    Break(Id<Invariant>),
    /// An error in the hook of this rule.
    Fail(usize),
    Goal,
}

/// The most offers that are tested, one by one, for whether an aim can do without them.
const OFFERS: usize = 48;

/// An aim within its world.
#[derive(Clone, Copy)]
pub struct TargetContext<'a, 'c> {
    pub target: Target,
    pub model: &'a Model<'c>,
    pub goal: Option<&'a Expr>,
}

impl<'a> TargetContext<'a, '_> {
    /// The rules, the expression and the further values that decide it.
    pub fn subject(self) -> (Vec<usize>, Option<&'a Expr>, Vec<Path>) {
        match self.target {
            Target::Entity(entity) => (self.model.rules_for(entity), None, Vec::new()),
            Target::Break(id) => (Vec::new(), Some(&self.model.content[id].holds), Vec::new()),
            Target::Fail(rule) => (vec![rule], None, self.model.rules[rule].risks.clone()),
            Target::Goal => (Vec::new(), self.goal, Vec::new()),
        }
    }

    pub fn is_met(self, seen: &Observations) -> bool {
        match self.target {
            Target::Entity(entity) => seen.reached.contains(&entity),
            Target::Break(id) => seen.defects.contains_key(&Defect::Invariant(id)),
            Target::Fail(rule) => seen.defects.keys().any(
                |defect| matches!(defect, Defect::Error(it, _) if Key::Move(*it) == self.model.rules[rule].key),
            ),
            Target::Goal => seen.goal_reached,
        }
    }

    /// Why the bounds rule it out, if they do.
    pub fn refuted_by(self, bounds: &Bounds) -> Option<String> {
        match self.target {
            Target::Entity(entity) => bounds.rules_out(entity),
            Target::Break(id) => {
                (!bounds.expression(&self.model.content[id].holds).may_fail()).then(String::new)
            }
            Target::Fail(rule) => (!bounds.can_fire(self.model.rules[rule].key)).then(String::new),
            Target::Goal => self
                .goal
                .filter(|goal| !bounds.expression(goal).may_hold())
                .map(|goal| bounds.why_never(goal, None)),
        }
    }

    /// Like [`Self::refuted_by`], and it also adds up the prices of the offers that it cannot do without.
    pub fn refuted_from(self, view: View, moves: &[Move]) -> Option<String> {
        let (content, bounds) = (self.model.content, Bounds::from(self.model, view, None));
        if let Some(proof) = self.refuted_by(&bounds) {
            return Some(proof);
        }
        let mut bills = indexmap::IndexMap::<Id<Profile>, (f64, Vec<&str>)>::new();
        let offers =
            moves.iter().filter_map(|it| if let Move::Buy(offer) = it { Some(*offer) } else { None });
        for offer in offers.filter(|&it| bounds.can_fire(Key::Move(Move::Buy(it)))).take(OFFERS) {
            let without = Bounds::from(self.model, view, Some(Key::Move(Move::Buy(offer))));
            if let Some(price) = self.refuted_by(&without).and(without.lowest_price(offer)) {
                let (sum, names) = bills.entry(content[offer].profile).or_default();
                *sum += price;
                names.push(content.name(offer));
            }
        }
        bills.into_iter().find_map(|(profile, (sum, names))| {
            let unspent = profile.at(Field::Unspent);
            let is_refilled = self
                .model
                .rules
                .iter()
                .flat_map(|rule| &rule.effects)
                .any(|it| it.path == unspent && it.way == Way::Set);
            let most = bounds.range(unspent).high;
            (sum > most && !is_refilled).then(|| {
                format!(
                    "it takes {}, which cost at least {sum}, but {} has at most {most} points to spend",
                    names.join(" and "),
                    content.name(profile)
                )
            })
        })
    }
}
