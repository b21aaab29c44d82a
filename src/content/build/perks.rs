//! Checks and builds perks.

use super::hooks::in_any_case;
use super::{Builder, section};
use crate::content::format::records::{self, File};
use crate::content::format::shape::{At, Given};
use crate::content::model::perks::{PerkCostDefinition, PerkDefinition, PerkShare};
use crate::content::rules::perks::PerkPlan;
use crate::content::{
    Catalog, Content, Context, Entry, ExprType, Id, Links, Perk, PerkCost, ProfileValue, Resolver, Subjects,
    rules,
};
use crate::language::{Derived, Kind, Stored, Word};
use crate::text::quote;

/// Names each cost of each perk, so that a save can say how much of it was paid. The name is made of oldest ids.
pub fn declare_costs(files: &[File], catalog: &mut Catalog) {
    for (number, perk) in section(files, |file| &file.perks).enumerate() {
        for (path, _) in perk.costs.pairs() {
            // A path that does not resolve is reported when the perk is built.
            let resolver = Resolver::new(catalog, Context::Profile).without_suggestions();
            let target = in_any_case(true, Word::whole(path), |text| resolver.settable(text));
            let name = target.map_or_else(|_| path.value.clone(), |target| catalog.lasting_name(target));
            let entry =
                Entry::new(&format!("{} {name}", catalog.entries(Kind::Perk)[number].key), Some(path.place));
            _ = catalog.bind(Kind::PerkCost, entry.id, catalog.count(Kind::PerkCost));
            catalog.push(Kind::PerkCost, entry);
        }
    }
}

impl Builder<'_> {
    pub(super) fn perks(&mut self, content: &mut Content) {
        content.perk_groups.resize_with(self.catalog.count(Kind::PerkGroup) as usize, Default::default);
        content.perk_shares.resize_with(content.profile_values.len(), Vec::new);
        let (written, players) = (self.all(|file| &file.perks), self.players());
        let links = self.links(written.clone().map(|perk| (&perk.after, &perk.after_need, &perk.excludes)));
        for ((id, perk), links) in self.catalog.ids().zip(written).zip(links) {
            let definition = self.perk(id, perk, links, &players, &mut content.perk_costs);
            definition.group.into_iter().for_each(|group| content.perk_groups[group.index()].perks.push(id));
            content.perks.push(definition);
            self.shares(id, perk, &mut content.perk_shares);
        }
        for id in self.catalog.ids::<Perk>() {
            content[id]
                .links
                .after
                .clone()
                .into_iter()
                .for_each(|earlier| content.perks[earlier.index()].dependents.push(id));
        }
    }

    fn perk(
        &mut self,
        id: Id<Perk>,
        perk: &At<records::Perk>,
        links: Links<Perk>,
        players: &Subjects,
        all_costs: &mut Vec<PerkCostDefinition>,
    ) -> PerkDefinition {
        let (subjects, _) = self.subjects(&perk.r#for, true, players);
        let (buying, ranks) =
            (Context::RankAt(id.mine(Derived::PerkNextRank.into())), perk.ranks.int().unwrap_or(1));
        let first_cost = all_costs.len() as u32;
        let any_rank = self.terms(id, [&perk.costs, &Given::Absent], Context::AnyRank).costs;
        all_costs.extend(
            any_rank
                .into_iter()
                .map(|(cost, _)| PerkCostDefinition { target: cost.target, amount: cost.amount }),
        );
        let costs: Vec<Id<PerkCost>> = (first_cost..all_costs.len() as u32).map(Id::new).collect();
        let mut terms = self.terms(id, [&perk.costs, &Given::Absent], buying);
        terms
            .costs
            .iter_mut()
            .zip(&costs)
            .for_each(|((cost, _), id)| cost.receipt = Some(id.mine(Stored::PaidCost)));
        let authored = rules::Authored {
            requires: self.gates(&perk.requires, buying),
            apply: self.hook(id, &perk.apply, held(id)),
        };
        let points = self.quantity(&perk.points, 1, buying);
        PerkDefinition {
            learn: rules::perks::learn(PerkPlan {
                id,
                ranks,
                subjects: &subjects,
                links: &links,
                points,
                terms,
                authored,
            }),
            group: self.given_id(&perk.group),
            points: self.quantity(&perk.points, 1, Context::AnyRank).to_expr(),
            dependents: Vec::new(),
            ranks,
            subjects,
            links,
            costs,
        }
    }

    fn shares(&mut self, perk: Id<Perk>, written: &records::Perk, all: &mut [Vec<PerkShare>]) {
        for (name, amount) in written.adds.pairs() {
            let (value, amount) = (
                self.id::<ProfileValue>(name),
                self.expression(&amount.value.0, held(perk), Resolver::number),
            );
            let Some((value, amount)) = value.zip(amount) else { continue };
            if ExprType::from(self.catalog.variables.profile_values[value.index()].ty) != ExprType::Number {
                self.problems.add(
                    name.place,
                    format!("the value {} is no number, so nothing can be added to it", quote(name)),
                );
            }
            all[value.index()].push(PerkShare { perk, amount });
        }
    }
}

/// Where `rank` is the one that the profile has.
fn held(perk: Id<Perk>) -> Context {
    Context::RankAt(perk.mine(Stored::PerkRank.into()))
}
