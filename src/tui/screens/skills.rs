//! Skills: a profile's tree, which folds.

use rustc_hash::FxHashSet;

use super::cells::{explain_path, profile_title, shown};
use crate::content::{BoonTarget, Content, Id, Path, Profile, Skill};
use crate::diagnostic::Result;
use crate::engine::Note;
use crate::game::Command;
use crate::language::{Derived, Stored, Value, round_down};
use crate::tui::draw::columns::{Column, left, right};
use crate::tui::draw::scene::Row;
use crate::tui::draw::style::{Tone, bar};
use crate::tui::keys::map::KeyAction;
use crate::tui::listing::Listing;
use crate::tui::request::{Destination, Request};
use crate::tui::screen::{Details, Screen, ScreenContext, Selection};

#[derive(Default)]
pub struct SkillsScreen {
    /// The paths of the skills whose children are hidden.
    folded: FxHashSet<&'static str>,
}

impl Screen for SkillsScreen {
    type Item = Id<Skill>;

    const COLUMNS: &[Column] = &[left(15, 30), right(6), left(8, 8), right(6), left(4, 999)];
    const SHOWS_A_PROFILE: bool = true;

    fn subtitle(&self, cx: &ScreenContext) -> Option<String> {
        let (view, profile) = (cx.view(), cx.profile?);
        let cap =
            cx.content().has_skills.then(|| format!(" · cap {}", view.describe(profile.at(Derived::Cap))));
        Some(format!(
            "{} · level {}{}",
            profile_title(cx)?,
            view.describe(profile.at(Stored::Level)),
            cap.unwrap_or_default()
        ))
    }

    fn list(&self, cx: &ScreenContext, is_filtered: bool, listing: &mut Listing<Id<Skill>>) {
        let (content, Some(profile)) = (cx.content(), cx.profile) else { return };
        // Siblings keep the content's order, and those that content does not list follow by name.
        let place = |skill: Id<Skill>| {
            (content.entry(skill).map_or(u32::MAX, |_| skill.number()), content.name(skill))
        };
        let mut skills = cx.view().known_skills(profile);
        if skills.last().is_some_and(|&last| content.entry(last).is_none()) {
            skills.sort_by_cached_key(|&skill| {
                content.lineage(content.name(skill)).iter().map(|&it| place(it)).collect::<Vec<_>>()
            });
        }
        if !self.folded.is_empty() && !is_filtered {
            skills.retain(|&skill| !ancestors(content.name(skill)).any(|path| self.folded.contains(path)));
        }
        listing.section(&["Skill", "raw", "progress", "chance"], |it| it.listed(skills));
    }

    fn empty_text(&self, cx: &ScreenContext) -> &'static str {
        match cx.content().has_skills {
            true => "This profile has no skills. `:add-skill` or `:use` creates one.",
            false => {
                "There are no skills. The content's `skills` section, with its `learnable` tree, fills this screen."
            }
        }
    }

    fn row(&self, cx: &mut ScreenContext, skill: Id<Skill>) -> Option<Row> {
        let (view, profile, path) = (cx.view(), cx.profile?, cx.content().name(skill));
        let fold = match (has_children(cx, profile, skill), self.folded.contains(path)) {
            (false, _) => ' ',
            (true, false) => '▾',
            (true, true) => '▸',
        };
        let name =
            Tone::Plain.on(format!("{:1$}{fold} {2}", "", ancestors(path).count(), path.rsplit('.').next()?));
        let raw = match view.read(profile.of(skill, Stored::SkillRaw)) {
            Ok(Value::Float(raw)) => raw,
            other => return cx.row([name, shown(other)], &[]),
        };
        let remark = match view.boost(profile, BoonTarget::Skill(skill)) {
            _ if cx.content()[profile].npc => {
                Tone::Faint.on(format!("reads {}", view.describe(profile.of(skill, Derived::SkillValue))))
            }
            0 if view.cap(profile).is_ok_and(|cap| cap - raw < 0.005) => Tone::Accent.on("cap"),
            0 => Tone::Faint.on(""),
            boost => if boost > 0 { Tone::Good } else { Tone::Bad }.on(format!("{boost:+} boon")),
        };
        let cells = [
            name,
            // Rounded down, so that 2.999 does not read as the level that it has not reached.
            Tone::Plain.on(if raw < 1e3 {
                format!("{:.2}", round_down(raw * 100.0) / 100.0)
            } else {
                format!("{raw:.1e}")
            }),
            Tone::Accent.on(bar(raw - round_down(raw), 8)),
            view.chance(profile, raw)
                .map_or_else(|fault| shown(Err(fault)), |chance| Tone::Faint.on(format!("{chance:.1}%"))),
            remark,
        ];
        cx.row(
            cells,
            &[profile.of(skill, Stored::SkillRaw).into(), profile.of(skill, Derived::SkillValue).into()],
        )
    }

    fn details(&self, cx: &ScreenContext, skill: Id<Skill>) -> Option<Details> {
        let (content, raw) = (cx.content(), cx.profile?.of(skill, Stored::SkillRaw));
        let (details, command) = (
            Details::of_value(cx, raw, raw),
            Command::Use(content.public_id(cx.profile?), content.name(skill), None),
        );
        Some(if content.has_skills { details.runs(cx, "use", command) } else { details })
    }

    fn explain(&self, cx: &mut ScreenContext, skill: Id<Skill>) -> Vec<Note> {
        cx.profile.map(|profile| explain_path(cx, profile.of(skill, Stored::SkillRaw))).unwrap_or_default()
    }

    fn carry_over(skill: Id<Skill>, old: &Content, new: &Content) -> Option<Id<Skill>> {
        Some(new.skill(old.name(skill)))
    }

    fn search_words(&self, cx: &ScreenContext, skill: Id<Skill>) -> String {
        cx.content().name(skill).into()
    }

    /// Folding a leaf, or a node that is folded, goes to its parent.
    fn key(
        &mut self,
        cx: &ScreenContext,
        key: KeyAction,
        _: usize,
        selection: &mut Selection<Id<Skill>>,
    ) -> Option<Vec<Request>> {
        if !matches!(key, KeyAction::Left | KeyAction::Right) {
            return None;
        }
        if let Some((skill, profile)) = selection.item.zip(cx.profile) {
            let path = cx.content().name(skill);
            if key == KeyAction::Right {
                self.folded.remove(path);
            } else if !(has_children(cx, profile, skill) && self.folded.insert(path)) {
                selection.choose(ancestors(path).last().map(|parent| cx.content().skill(parent)));
            }
        }
        Some(Vec::new())
    }

    fn reveal(
        &mut self,
        _: &ScreenContext,
        to: &Destination,
        selection: &mut Selection<Id<Skill>>,
    ) -> Result<bool> {
        let Destination::Value(path) = to else { return Ok(false) };
        Ok(selection.choose(path.id().inspect(|_| self.folded.clear())))
    }
}

fn has_children(cx: &ScreenContext, profile: Id<Profile>, skill: Id<Skill>) -> bool {
    let content = cx.content();
    let is_child = |other: Id<Skill>| ancestors(content.name(other)).any(|path| path == content.name(skill));
    // A learnable skill's first child comes straight after it.
    let next = content
        .entry(skill)
        .map(|_| Id::new(skill.number() + 1))
        .filter(|&next| content.entry(next).is_some());
    let unlisted =
        cx.view().state.cells.items(Stored::SkillRaw, profile.number()).skip(content.ids::<Skill>().len());
    next.into_iter().chain(unlisted.filter_map(Path::id)).any(is_child)
}

/// From the root down.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('.').map(|(at, _)| &path[..at])
}
