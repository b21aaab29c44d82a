//! Builds the profiles with their starting values, and the skill and level rules that shape them.

use super::{Builder, single};
use crate::content::format::records;
use crate::content::format::scalars::ExprText;
use crate::content::format::shape::{At, Given};
use crate::content::{
    Attribute, AttributeDefinition, AutoLevel, Capacity, Content, Context, Expr, Id, LevelRules, Profile,
    ProfileDefinition, Resolver, Skill, SkillRules, Training, Trait,
};
use crate::language::{Stored, Vital};
use crate::limits;

impl Builder<'_> {
    pub(super) fn profiles(&mut self, content: &mut Content) {
        content.skills = self.skill_rules().unwrap_or_default();
        content.levels = self.level_rules().unwrap_or_default();
        let capacities = [Vital::Hp, Vital::Energy].map(|vital| self.capacity(vital));
        let defaults: Vec<_> = self.all(|file| &file.attributes).map(|it| it.default.int()).collect();
        content.profiles = self.each(
            |file| &file.profiles,
            |builder, id, written| {
                builder.counters(id, written);
                builder.scores(id, written, &content.attributes, &defaults);
                builder.skill_tree(id, written, &content.skills);
                for owned in builder.distinct_ids::<Trait>(&written.traits) {
                    builder.starts(id.of(owned, Stored::HasTrait), true);
                }
                let slots = written.training.pairs().iter().filter_map(|(name, points)| {
                    let training: Id<Training> = builder.id(name)?;
                    builder.starts(id.of(training, Stored::Points), points.0);
                    Some(training)
                });
                let authored = [written.max_hp.int(), written.max_energy.int()];
                ProfileDefinition {
                    npc: written.npc.cloned().unwrap_or(false),
                    capacities: [0, 1]
                        .map(|vital| authored[vital].map_or(capacities[vital], Capacity::Authored)),
                    slots: slots.collect(),
                    milestones: Vec::new(),
                    offers: Vec::new(),
                }
            },
        );
    }

    fn skill_rules(&mut self) -> Option<SkillRules> {
        let skills = single(self.files, "skills", |file| &file.skills, &mut self.problems)?;
        self.one_of_two(skills.place, ("improve_chance", &skills.improve_chance), ("chance", &skills.chance));
        self.one_of_two(skills.place, ("cap_factor", &skills.cap_factor), ("cap", &skills.cap));
        let curve = skills.improve_chance.get();
        Some(SkillRules {
            floor: curve.map_or(0.0, |it| it.floor.float()),
            ceiling: curve.map_or(0.0, |it| it.ceiling.float()),
            chance: self.formula(&skills.chance, Context::Chance),
            cap: self.formula(&skills.cap, Context::Level),
            default_gain: skills.default_gain.float(),
            cap_factor: skills.cap_factor.float(),
            npc_multiplier: skills.npc_multiplier.float(),
            place: Some(curve.map_or(skills.place, |it| it.place)),
        })
    }

    fn level_rules(&mut self) -> Option<LevelRules> {
        let levels = single(self.files, "levels", |file| &file.levels, &mut self.problems)?;
        self.one_of_two(levels.place, ("base_tnl", &levels.base_tnl), ("tnl", &levels.tnl));
        if levels.base_tnl.is_absent() != levels.tnl_rate.is_absent() {
            self.problems.add(levels.place, "`base_tnl` and `tnl_rate` go together");
        }
        Some(LevelRules {
            tnl: self.formula(&levels.tnl, Context::Level),
            base_tnl: levels.base_tnl.float(),
            tnl_rate: levels.tnl_rate.float(),
            auto_level: levels.auto_level.chosen().unwrap_or(AutoLevel::Repeat),
            overlevel_threshold: levels.overlevel_threshold.float(),
            overlevel_punish: levels.overlevel_punish.float(),
            underlevel_threshold: levels.underlevel_threshold.float(),
            underlevel_bonus: levels.underlevel_bonus.float(),
            early_tnl: Default::default(),
            place: levels.base_tnl.get().map(|it| it.place),
        })
    }

    pub(super) fn formula(&mut self, written: &Given<ExprText>, context: Context) -> Option<Expr> {
        self.expression(&written.get()?.value.0, context, Resolver::number)
    }

    fn capacity(&mut self, vital: Vital) -> Capacity {
        let attributes = self.catalog.ids().zip(self.all(|file| &file.attributes));
        let mut claims =
            attributes.filter_map(|(id, it)| Some((id, it.capacity.get().filter(|it| it.0 == vital)?.place)));
        let Some((attribute, first)) = claims.next() else { return Capacity::None };
        for (_, again) in claims {
            self.problems.clash(
                again,
                first,
                format!("only one attribute can be the capacity for `{vital}`"),
            );
        }
        Capacity::Attribute(attribute)
    }

    fn counters(&mut self, id: Id<Profile>, written: &records::Profile) {
        let (earned, unspent) = (written.earned.int().unwrap_or(0), written.unspent.int().unwrap_or(0));
        if let Some(at) = written.unspent.get().filter(|_| unspent > earned) {
            let message = format!("`unspent` is {unspent}, which is more than `earned`, {earned}");
            self.problems.add_hinted(at.place, message, "a starting bank sets both".to_owned());
        }
        self.starts(id.at(Stored::Earned), earned);
        self.starts(id.at(Stored::Unspent), unspent);
        self.starts(id.at(Stored::SpentOtherwise), earned - unspent);
        self.starts(id.at(Stored::Downtime), written.downtime.cloned());
        self.starts(id.at(Stored::Injury), written.injury.int());
        self.starts(id.at(Stored::Fatigue), written.fatigue.int());
        self.starts(id.at(Stored::Level), written.level.int().unwrap_or(1));
        self.starts(id.at(Stored::Xp), written.xp.int());
    }

    /// An attribute takes the first score found along its chain of `follows`: the profile's own, or a default.
    fn scores(
        &mut self,
        id: Id<Profile>,
        written: &records::Profile,
        attributes: &[AttributeDefinition],
        defaults: &[Option<i64>],
    ) {
        let mut scores = defaults.to_vec();
        for (name, score) in written.attributes.pairs() {
            if let Some(attribute) = self.id::<Attribute>(name) {
                scores[attribute.index()] = Some(score.0);
            }
        }
        for attribute in self.catalog.ids::<Attribute>() {
            let chain = std::iter::successors(Some(attribute), |it| attributes[it.index()].follows);
            let score = chain.take(limits::CHAIN + 1).find_map(|it| scores[it.index()]);
            self.starts(id.of(attribute, Stored::AttrRaw), score);
        }
    }

    fn skill_tree(&mut self, id: Id<Profile>, written: &At<records::Profile>, rules: &SkillRules) {
        let level = written.level.int().unwrap_or(1);
        let base = if written.npc.cloned() == Some(true) { level as f64 * rules.npc_multiplier } else { 1.0 };
        for skill in self.catalog.ids::<Skill>() {
            self.starts(id.of(skill, Stored::SkillRaw), base);
        }
        if let Some(skills) = written
            .skills
            .get()
            .filter(|it| !it.0.is_empty() && !self.catalog.has_skills && self.unreadable.is_empty())
        {
            self.problems
                .add(skills.place, "a profile's `skills` need the `skills` section, which the content lacks");
        }
        for (path, value) in written.skills.pairs() {
            let Some(skill) = self.id::<Skill>(path) else { continue };
            for node in self.catalog.lineage(path).iter().map(|&node| id.of(node, Stored::SkillRaw)) {
                if self.start.get(node) == 0 {
                    self.starts(node, 1.0);
                }
            }
            self.starts(id.of(skill, Stored::SkillRaw), value.0);
        }
    }
}
