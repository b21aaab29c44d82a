//! Ranked perks, and what they add to values.

use std::ops::Index;

use super::definitions::sections;
use crate::content::{
    Content, Expr, Id, Links, Path, PathRef, Perk, PerkCost, PerkGroup, Profile, ProfileValue, Rule, Subjects,
};
use crate::language::Stored;

#[derive(Debug)]
pub struct PerkDefinition {
    pub ranks: i64,
    pub subjects: Subjects,
    pub group: Option<Id<PerkGroup>>,
    pub links: Links<Perk>,
    /// Those that have it in their `after`.
    pub dependents: Vec<Id<Perk>>,
    /// The points for any rank, which is the expression's input.
    pub points: Expr,
    pub costs: Vec<Id<PerkCost>>,
    pub learn: Rule,
}

#[derive(Debug, Default)]
pub struct PerkGroupDefinition {
    pub perks: Vec<Id<Perk>>,
}

#[derive(Debug)]
pub struct PerkCostDefinition {
    pub target: PathRef,
    /// For any rank, which is the expression's input.
    pub amount: Expr,
}

/// What one perk adds to a value, for a profile that has a rank of it.
#[derive(Debug)]
pub struct PerkShare {
    pub perk: Id<Perk>,
    pub amount: Expr,
}

sections! {
    Perk PerkDefinition perks,
    PerkGroup PerkGroupDefinition perk_groups,
    PerkCost PerkCostDefinition perk_costs,
}

impl Content {
    pub fn shares(&self, value: Id<ProfileValue>) -> &[PerkShare] {
        &self.perk_shares[value.index()]
    }

    /// Where a state keeps what the profile paid for the perk.
    pub fn payment_records(&self, profile: Id<Profile>, perk: Id<Perk>) -> impl Iterator<Item = Path> {
        let costs = self[perk].costs.iter().map(move |&cost| profile.of(cost, Stored::PaidCost));
        [Stored::PaidRanks, Stored::PaidPoints].map(|field| profile.of(perk, field)).into_iter().chain(costs)
    }

    /// The perks that a `respec` names.
    pub fn perks_in(&self, group: Option<Id<PerkGroup>>) -> Vec<Id<Perk>> {
        group.map_or_else(|| self.ids().collect(), |group| self[group].perks.clone())
    }
}
