//! A profile's tree of skills: reading, adding and removing nodes.

use crate::content::{Amount, BoonTarget, Cells, Id, Path, Profile, Skill};
use crate::engine::outcome::{CommandResult, StepResult, finite, fit};
use crate::engine::step::Step;
use crate::engine::{Declarer, Fault, Footprint, Note, Observer, Outcome, ValueSource, View};
use crate::language::{Stored, Value, round_down};
use crate::text::rounded;

fn level_of(raw: f64) -> StepResult<i64> {
    Value::Float(raw).floor().ok_or_else(Fault::overflow)
}

impl<O: Observer> View<'_, O> {
    #[inline(always)]
    pub fn raw(&self, profile: Id<Profile>, skill: Id<Skill>) -> Option<f64> {
        Cells::to_float(self.get(profile.of(skill, Stored::SkillRaw)))
    }

    /// The nodes that the profile has: the learnable ones in their order, then the others in no fixed order.
    pub fn known_skills(&self, profile: Id<Profile>) -> Vec<Id<Skill>> {
        self.state.cells.held(profile, Stored::SkillRaw).collect()
    }

    pub(in crate::engine) fn raw_level(
        &self,
        profile: Id<Profile>,
        skill: Id<Skill>,
    ) -> StepResult<Option<i64>> {
        self.raw(profile, skill).map(level_of).transpose()
    }

    /// The fraction of `raw`, from 0 to 99.
    pub(in crate::engine) fn skill_progress(&self, profile: Id<Profile>, skill: Id<Skill>) -> Option<i64> {
        self.raw(profile, skill)
            .map(|raw| ((round_down(raw * 100.0) - round_down(raw) * 100.0) as i64).clamp(0, 99))
    }

    pub(in crate::engine) fn skill_value(
        &self,
        profile: Id<Profile>,
        skill: Id<Skill>,
    ) -> StepResult<Option<Value>> {
        self.with_boons(profile, skill, "value", |base, boost| {
            Ok([base, finite(base + boost as f64)?].map(Value::Float))
        })
    }

    pub(in crate::engine) fn skill_level(
        &self,
        profile: Id<Profile>,
        skill: Id<Skill>,
    ) -> StepResult<Option<Value>> {
        self.with_boons(profile, skill, "level", |base, boost| {
            let level = level_of(base)?;
            Ok([level, fit(i128::from(level) + boost)?].map(Value::Int))
        })
    }

    /// `add` gives the base as it counts, and the sum.
    fn with_boons(
        &self,
        profile: Id<Profile>,
        skill: Id<Skill>,
        name: &str,
        add: fn(f64, i128) -> StepResult<[Value; 2]>,
    ) -> StepResult<Option<Value>> {
        let (source, base) = if self.content[profile].npc {
            ("base", Some(self.npc_skill(profile)))
        } else {
            ("raw", self.raw(profile, skill))
        };
        let Some(base) = base else { return Ok(None) };
        let boost = self.boost(profile, BoonTarget::Skill(skill));
        let [base, sum] = add(base, boost)?;
        self.observer.note(|| {
            Note::plain(format!("{name} = {source} {} + boons {boost} = {}", base.short(), sum.short()))
        });
        Ok(Some(sum))
    }

    fn npc_skill(&self, profile: Id<Profile>) -> f64 {
        let [level, modifier] = [Stored::Level, Stored::LevelMod].map(|field| self.wide(profile.at(field)));
        let rules = &self.content.skills;
        let base = (level + modifier) as f64 * rules.npc_multiplier;
        self.observer.note(|| {
            let sum =
                format!("(level {level} + level_mod {modifier}) × npc_multiplier {}", rules.npc_multiplier);
            Note::plain(format!("an NPC's base = {sum} = {}", rounded(base, 3))).at(rules.place)
        });
        base
    }
}

impl<O: Observer> Step<'_, O> {
    #[inline(always)]
    pub(super) fn put_raw(&mut self, profile: Id<Profile>, skill: Id<Skill>, raw: f64) {
        self.put(profile.of(skill, Stored::SkillRaw), Cells::from_float(raw));
    }

    /// Creates the skill at `value` and its missing ancestors at 1.0. It never overwrites.
    pub(in crate::engine) fn add_skill(
        &mut self,
        profile: Id<Profile>,
        lineage: &[Id<Skill>],
        value: f64,
    ) -> Outcome {
        let Some((&skill, ancestors)) =
            lineage.split_last().filter(|(it, _)| self.view().raw(profile, **it).is_none())
        else {
            return Outcome::REUSED;
        };
        for &ancestor in ancestors {
            if self.view().raw(profile, ancestor).is_none() {
                self.put_raw(profile, ancestor, 1.0);
            }
        }
        self.put_raw(profile, skill, value);
        Outcome::RESOLVED
    }

    /// Removes `root` and all below it or, with no root, the whole tree.
    pub(in crate::engine) fn remove_skills(
        &mut self,
        profile: Id<Profile>,
        root: Option<Id<Skill>>,
    ) -> CommandResult {
        let content = self.content;
        let below = |skill, root| {
            content
                .name(skill)
                .strip_prefix(root)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let mut removed = self.view().known_skills(profile);
        self.spend(removed.len())?;
        removed.retain(|&skill| root.is_none_or(|root| below(skill, content.name(root))));
        removed.sort_by_key(|&skill| content.name(skill));
        for &skill in &removed {
            self.put(profile.of(skill, Stored::SkillRaw), 0);
        }
        Ok(if removed.is_empty() { Outcome::REUSED } else { Outcome::RESOLVED })
    }
}

impl<'c> Declarer<'c> {
    pub(in crate::engine) fn add_skill(
        &mut self,
        profile: Id<Profile>,
        lineage: &[Id<Skill>],
        value: Option<&'c Amount>,
    ) -> &mut Footprint<'c> {
        let nodes = lineage.iter().map(|&skill| profile.of(skill, Stored::SkillRaw));
        let part = self.part().fraction(value).reads(nodes.clone());
        nodes.fold(part, |part, node| part.sets(node, ValueSource::AT_LEAST_ZERO))
    }

    pub(in crate::engine) fn remove_skills(&mut self, profile: Id<Profile>) {
        self.part().sets(Path::all_skills(profile), ValueSource::ANY);
    }
}
