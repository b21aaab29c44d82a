//! A profile's tree of skills: reading, adding and removing nodes.

use crate::content::{BoonTarget, Cells, Id, Path, Profile, Skill};
use crate::engine::outcome::{CommandResult, StepResult, finite, fit};
use crate::engine::step::Step;
use crate::engine::{Fault, Note, Observer, Outcome, View};
use crate::language::{Field, Value, round_down};
use crate::text::rounded;

impl<O: Observer> View<'_, O> {
    #[inline(always)]
    pub fn raw(&self, profile: Id<Profile>, skill: Id<Skill>) -> Option<f64> {
        Cells::to_float(self.get(profile.of(skill, Field::SkillRaw)))
    }

    /// The nodes that the profile has: the learnable ones in their order, then the others in no fixed order.
    pub fn known_skills(&self, profile: Id<Profile>) -> Vec<Id<Skill>> {
        self.state
            .cells
            .items(Field::SkillRaw, profile.number())
            .filter(|&path| self.flag(path))
            .map(Path::item)
            .collect()
    }

    /// Any derived field of a skill.
    pub(in crate::engine) fn skill_reading(&self, path: Path) -> StepResult<Value> {
        let (profile, skill) = (path.owner(), path.item());
        let raw = self.raw(profile, skill);
        let floor = |x: f64| Value::Float(x).floor().ok_or_else(Fault::overflow);
        Ok(match path.field {
            Field::SkillKnown => raw.is_some().into(),
            Field::SkillRawLevel => raw.map(floor).transpose()?.into(),
            Field::SkillProgress => raw
                .map(|raw| ((round_down(raw * 100.0) - round_down(raw) * 100.0) as i64).clamp(0, 99))
                .into(),
            Field::SkillChance => raw.map(|raw| self.chance(raw)).into(),
            field => {
                let Some(base) =
                    (if self.content[profile].npc { Some(self.npc_skill(profile)) } else { raw })
                else {
                    return Ok(Value::Null);
                };
                let boost = self.boost(profile, BoonTarget::Skill(skill));
                let (base, sum) = match field {
                    Field::SkillLevel => (floor(base)?.into(), fit(i128::from(floor(base)?) + boost)?.into()),
                    _ => (Value::Float(base), Value::Float(finite(base + boost as f64)?)),
                };
                let source = if self.content[profile].npc { "base" } else { "raw" };
                self.observer.note(|| {
                    Note::plain(format!(
                        "{} = {source} {} + boons {boost} = {}",
                        field.name(),
                        base.short(),
                        sum.short()
                    ))
                });
                sum
            }
        })
    }

    fn npc_skill(&self, profile: Id<Profile>) -> f64 {
        let [level, modifier] = [Field::Level, Field::LevelMod].map(|field| self.wide(profile.at(field)));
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
        self.put(profile.of(skill, Field::SkillRaw), Cells::from_float(raw));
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
            self.put(profile.of(skill, Field::SkillRaw), 0);
        }
        Ok(if removed.is_empty() { Outcome::REUSED } else { Outcome::RESOLVED })
    }
}
