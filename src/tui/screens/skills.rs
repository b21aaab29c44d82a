//! Skills: a profile's tree, which folds.

use crate::content::{BoonTarget, Id, Profile, Skill};
use crate::language::{Field, round_down};
use crate::tui::App;
use crate::tui::item::{Item, Listing};
use crate::tui::scene::Row;
use crate::tui::style::{Tone, bar};

impl App {
    pub(super) fn list_skills(&self, profile: Id<Profile>, listing: &mut Listing) {
        let content = self.session.content();
        // Siblings keep the content's order, and those that content does not list follow by name.
        let place = |skill: Id<Skill>| {
            (content.entry(skill).map_or(u32::MAX, |_| skill.number()), content.name(skill))
        };
        let mut skills = self.view().known_skills(profile);
        if skills.last().is_some_and(|&last| content.entry(last).is_none()) {
            skills.sort_by_cached_key(|&skill| {
                content.lineage(content.name(skill)).iter().map(|&it| place(it)).collect::<Vec<_>>()
            });
        }
        if !self.folded.is_empty() && self.pane().filter.is_empty() {
            skills.retain(|&skill| !ancestors(content.name(skill)).any(|path| self.folded.contains(path)));
        }
        listing.section(&["Skill", "raw", "progress", "chance"], |it| {
            it.listed(skills.into_iter().map(Item::Skill))
        });
    }

    pub(super) fn level_and_cap(&self, profile: Id<Profile>) -> String {
        let [level, cap] =
            [Field::Level, Field::Cap].map(|field| self.view().value(profile.at(field)).short());
        if self.session.content().has_skills {
            format!("level {level} · cap {cap}")
        } else {
            format!("level {level}")
        }
    }

    fn has_children(&self, profile: Id<Profile>, skill: Id<Skill>) -> bool {
        let content = self.session.content();
        let is_child =
            |other: &Id<Skill>| ancestors(content.name(*other)).any(|path| path == content.name(skill));
        // A learnable skill's first child comes straight after it.
        let next = content
            .entry(skill)
            .map(|_| Id::new(skill.number() + 1))
            .filter(|&next| content.entry(next).is_some());
        let mut unlisted = self
            .view()
            .state
            .cells
            .items(Field::SkillRaw, profile.number())
            .skip(content.ids::<Skill>().len());
        next.iter().any(is_child) || unlisted.any(|path| is_child(&path.item()))
    }

    pub(super) fn skill_row(&self, profile: Id<Profile>, skill: Id<Skill>) -> Row {
        let (view, path) = (self.view(), self.session.content().name(skill));
        let raw = view.raw(profile, skill).unwrap_or(0.0);
        let fold = match (self.has_children(profile, skill), self.folded.contains(path)) {
            (false, _) => ' ',
            (true, false) => '▾',
            (true, true) => '▸',
        };
        let name =
            format!("{:1$}{fold} {2}", "", ancestors(path).count(), path.rsplit('.').next().unwrap_or(path));
        let boost = view.boost(profile, BoonTarget::Skill(skill));
        let remark = match view.value(profile.of(skill, Field::SkillValue)) {
            value if self.session.content()[profile].npc => {
                Tone::Faint.on(format!("reads {}", value.short()))
            }
            _ if boost != 0 => if boost > 0 { Tone::Good } else { Tone::Bad }.on(format!("{boost:+} boon")),
            _ if view.cap(profile) - raw < 0.005 => Tone::Accent.on("cap"),
            _ => Tone::Faint.on(""),
        };
        let cells = [
            Tone::Plain.on(name),
            // Rounded down, so that 2.999 does not read as the level that it has not reached.
            Tone::Plain.on(if raw < 1e3 {
                format!("{:.2}", round_down(raw * 100.0) / 100.0)
            } else {
                format!("{raw:.1e}")
            }),
            Tone::Accent.on(bar(raw - round_down(raw), 8)),
            Tone::Faint.on(format!("{:.1}%", view.chance(raw))),
            remark,
        ];
        self.cells(cells, &[Field::SkillRaw, Field::SkillValue].map(|field| profile.of(skill, field)))
    }

    /// Folding a leaf, or a node that is folded, goes to its parent.
    pub(in crate::tui) fn fold(&mut self, folding: bool) {
        let (Some(Item::Skill(skill)), Some(profile)) = (self.pane().item, self.profile) else { return };
        let content = self.session.content().clone();
        let path = content.name(skill);
        if !folding {
            self.folded.remove(path);
        } else if !(self.has_children(profile, skill) && self.folded.insert(path))
            && let Some(parent) = ancestors(path).last()
        {
            self.pane_mut().item = Some(Item::Skill(content.skill(parent)));
        }
    }
}

/// From the root down.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('.').map(|(at, _)| &path[..at])
}
