//! Profile: one profile's points, level, vitals, attributes, training, traits and boons.

use super::cells::{carried, duration, explain_field, explain_path, profile_title, shown};
use super::folds::{Fold, Folds};
use super::variables::VariableRow;
use crate::content::{AnyPath, Attribute, AutoLevel, Content, Id, Path, Training, Trait};
use crate::diagnostic::Result;
use crate::engine::{Boon, Note};
use crate::game::Command;
use crate::language::{Derived, Field, Holder, Kind, Stored, Value, Vital};
use crate::text::count;
use crate::tui::draw::columns::{Column, left, right, title};
use crate::tui::draw::scene::Row;
use crate::tui::draw::style::{Tone, bar};
use crate::tui::keys::map::KeyAction;
use crate::tui::listing::Listing;
use crate::tui::request::{Destination, Request};
use crate::tui::screen::{Details, RowValue, Screen, ScreenContext, Selection};

const BAR: usize = 10;

#[derive(Default)]
pub struct ProfileScreen {
    folds: Folds,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Fold(Fold),
    Variable(VariableRow),
    Counter(Stored),
    Vital(Vital),
    Attribute(Id<Attribute>),
    Training(Id<Training>),
    Trait(Id<Trait>),
    Boon(usize),
}

impl Item {
    /// The value that the row shows, and the stored one behind it. A boon has only the first.
    fn paths(self, cx: &ScreenContext) -> Option<(AnyPath, Option<Path>)> {
        let profile = cx.profile?;
        let (shown, stored) = match self {
            Self::Counter(field) => (profile.at(field).into(), profile.at(field)),
            Self::Vital(Vital::Hp) => (profile.at(Derived::Hp).into(), profile.at(Stored::Injury)),
            Self::Vital(Vital::Energy) => (profile.at(Derived::Energy).into(), profile.at(Stored::Fatigue)),
            Self::Attribute(id) => {
                (profile.of(id, Derived::AttrValue).into(), profile.of(id, Stored::AttrRaw))
            }
            Self::Training(id) => (profile.of(id, Derived::Score).into(), profile.of(id, Stored::Points)),
            Self::Trait(id) => (profile.of(id, Stored::HasTrait).into(), profile.of(id, Stored::HasTrait)),
            Self::Fold(_) | Self::Variable(_) => return None,
            Self::Boon(index) => return Some((boon(cx, index)?.target.boosted(profile), None)),
        };
        Some((shown, Some(stored)))
    }
}

fn boon<'a>(cx: &'a ScreenContext, index: usize) -> Option<&'a Boon> {
    cx.view().state.lists.boons_of(cx.profile?).get(index)
}

impl Screen for ProfileScreen {
    type Item = Item;

    const COLUMNS: &[Column] = &[title(12, 28), right(6).up_to(9), left(16, 999)];
    const SHOWS_A_PROFILE: bool = true;

    fn subtitle(&self, cx: &ScreenContext) -> Option<String> {
        Some(profile_title(cx)? + if cx.content()[cx.profile?].npc { " (NPC)" } else { "" })
    }

    fn list(&self, cx: &ScreenContext, is_filtered: bool, listing: &mut Listing<Item>) {
        use crate::language::Stored::{
            Dead, Downtime, Earned, Level, LevelMod, Revision, Unconscious, Unspent, Xp,
        };
        let (content, Some(profile)) = (cx.content(), cx.profile) else { return };
        let boons = cx.view().state.lists.boons_of(profile).len() as u32;
        let variables = |field: Field| {
            self.folds.rows(
                content,
                VariableRow::all(content, field, Item::Variable),
                Item::Fold,
                is_filtered,
            )
        };
        let counters = |fields: &[Stored]| {
            fields
                .iter()
                .copied()
                .filter(|&field| cx.shows(profile.at(field)))
                .map(Item::Counter)
                .collect::<Vec<_>>()
        };
        let vitals =
            [Vital::Hp, Vital::Energy].into_iter().filter(|vital| cx.shows(profile.at(vital.loss())));
        listing
            .section(&["Variables"], |it| it.listed(variables(Stored::ProfileVar.into())))
            .section(&["Points"], |it| it.listed(counters(&[Unspent, Earned, Downtime, Revision])))
            .section(&["Level"], |it| it.listed(counters(&[Level, Xp, LevelMod])))
            .section(&["Values"], |it| it.listed(variables(Derived::ProfileValue.into())))
            .section(&["Boons"], |it| it.numbered(0..boons, |n| Item::Boon(n as usize)))
            .section(&["Vitals"], |it| {
                it.listed(vitals.map(Item::Vital)).listed(counters(&[Unconscious, Dead]))
            })
            .section(&["Attributes"], |it| {
                it.numbered(0..content.count(Kind::Attribute), |n| Item::Attribute(Id::new(n)))
            })
            .section(&["Training", "score"], |it| {
                it.numbered(0..content.count(Kind::Training), |n| Item::Training(Id::new(n)))
            })
            .section(&["Traits"], |it| {
                it.numbered(0..content.count(Kind::Trait), |n| Item::Trait(Id::new(n)))
            });
    }

    fn has_tab(&self, content: &Content) -> bool {
        !content.profiles.is_empty()
    }

    fn empty_text(&self, _: &ScreenContext) -> &'static str {
        "The content gives a profile nothing to show."
    }

    fn row(&self, cx: &mut ScreenContext, item: Item) -> Option<Row> {
        match item {
            Item::Fold(fold) => return self.folds.row(cx, fold),
            Item::Variable(row) => return row.row(cx),
            _ => {}
        }
        let (view, content, profile, (path, stored)) =
            (cx.view(), cx.content(), cx.profile?, item.paths(cx)?);
        let value = view.read(path);
        let number = value.as_ref().ok().and_then(|value| value.as_float());
        let limit = |field: Derived| view.read(profile.at(field)).ok().and_then(Value::as_float);
        let gauge = |field| {
            let share = number.zip(limit(field)).map_or(0.0, |(part, whole)| part / whole);
            Tone::Accent.on(format!("{} of {}", bar(share, BAR), view.describe(profile.at(field))))
        };
        let (name, detail) = match item {
            Item::Counter(Stored::Xp)
                if content.has_levels && view.read(profile.at(Derived::Tnl)) == Ok(Value::Null) =>
            {
                ("xp", Tone::Faint.on("the top level"))
            }
            Item::Counter(Stored::Xp) if content.has_levels => {
                let is_banked = number.zip(limit(Derived::Tnl)).is_some_and(|(xp, tnl)| xp >= tnl)
                    && content.levels.auto_level != AutoLevel::Repeat;
                ("xp", if is_banked { Tone::Good.on("▲ a level is banked") } else { gauge(Derived::Tnl) })
            }
            Item::Fold(_) | Item::Variable(_) => return None,
            Item::Counter(field) => (field.name(), Tone::Faint.on("")),
            Item::Vital(Vital::Hp) => ("hp", gauge(Derived::MaxHp)),
            Item::Vital(Vital::Energy) => ("energy", gauge(Derived::MaxEnergy)),
            Item::Attribute(id) => {
                let raw = view.stored(stored?);
                let follows = content[id].follows.map(|leader| format!("follows {}", content.title(leader)));
                let is_boosted = value.as_ref().is_ok_and(|value| *value != raw);
                (
                    content.title(id),
                    if is_boosted {
                        Tone::Good.on(format!("raw {raw}, with boons"))
                    } else {
                        Tone::Faint.on(follows.unwrap_or_default())
                    },
                )
            }
            Item::Training(id) => {
                let points = view.get(stored?).max(0) as usize;
                (
                    content.title(id),
                    Tone::Faint.on(if points > 0 { count(points, "point") } else { "untrained".into() }),
                )
            }
            Item::Trait(id) => {
                let modifiers = content[id]
                    .modifiers
                    .iter()
                    .map(|&(training, by)| format!("{} {by:+}", content.name(training)));
                let facts: Vec<_> = content[id]
                    .limitation
                    .then(|| "limitation".into())
                    .into_iter()
                    .chain(modifiers)
                    .collect();
                (content.title(id), Tone::Faint.on(facts.join(", ")))
            }
            Item::Boon(index) => {
                let boon = boon(cx, index)?;
                let amount =
                    if boon.amount < 0 { Tone::Unmet } else { Tone::Good }.on(format!("{:+}", boon.amount));
                let detail = format!(
                    "{} left · {}",
                    duration(view.time_left(boon)),
                    content.display_target(boon.target).1
                );
                return cx.row([Tone::Plain.on(&boon.name), amount, Tone::Plain.on(detail)], &[path]);
            }
        };
        let stored = stored?;
        let detail = if view.in_bounds(stored) {
            detail
        } else {
            Tone::Bad.on(format!("✗ must be {}", view.display_bounds(stored)))
        };
        cx.row([Tone::Plain.on(name), shown(value), detail], &[path, stored.into()])
    }

    fn details(&self, cx: &ScreenContext, item: Item) -> Option<Details> {
        if let Item::Variable(row) = item {
            return Some(row.details(cx));
        }
        let ((path, stored), who) = (item.paths(cx)?, cx.content().public_id(cx.profile?));
        Some(match item {
            Item::Boon(index) => Details { value: Some(RowValue::Path(path)), ..Details::default() }.runs(
                cx,
                "dispel",
                Command::Dispel(who, &boon(cx, index)?.name),
            ),
            Item::Counter(Stored::Xp) => {
                Details::of_value(cx, path, stored?).runs(cx, "advance", Command::Advance(who))
            }
            _ => Details::of_value(cx, path, stored?),
        })
    }

    fn explain(&self, cx: &mut ScreenContext, item: Item) -> Vec<Note> {
        if let Item::Variable(row) = item {
            return row.explain(cx);
        }
        match item.paths(cx) {
            Some((path, Some(_))) => explain_field(cx, path),
            Some((boosted, None)) => explain_path(cx, boosted),
            None if matches!(item, Item::Fold(_)) => Fold::explain(),
            None => Vec::new(),
        }
    }

    fn key(
        &mut self,
        cx: &ScreenContext,
        key: KeyAction,
        _: usize,
        selection: &mut Selection<Item>,
    ) -> Option<Vec<Request>> {
        let fold = match selection.item? {
            Item::Fold(fold) => fold,
            Item::Variable(row) => Fold::of(cx.content(), row.entity())?,
            _ => return None,
        };
        self.folds.key(key, fold, selection, Item::Fold)
    }

    fn carry_over(item: Item, old: &Content, new: &Content) -> Option<Item> {
        match item {
            Item::Variable(row) => row.carry_over(old, new).map(Item::Variable),
            Item::Attribute(id) => carried(id, old, new).map(Item::Attribute),
            Item::Training(id) => carried(id, old, new).map(Item::Training),
            Item::Trait(id) => carried(id, old, new).map(Item::Trait),
            Item::Fold(_) | Item::Counter(_) | Item::Vital(_) | Item::Boon(_) => Some(item),
        }
    }

    fn reveal(
        &mut self,
        cx: &ScreenContext,
        to: &Destination,
        selection: &mut Selection<Item>,
    ) -> Result<bool> {
        let &Destination::Value(path) = to else { return Ok(false) };
        let vital = [Vital::Hp, Vital::Energy].into_iter().find(|vital| vital.loss() == path.field);
        let counter = (path.holder() == Holder::Profile).then_some(Item::Counter(path.field));
        let of_list =
            path.id().map(Item::Attribute).or(path.id().map(Item::Training)).or(path.id().map(Item::Trait));
        Ok(selection.choose(vital.map(Item::Vital).or(counter).or(of_list).or_else(|| {
            VariableRow::of(cx.content(), path)
                .filter(|_| path.holder() == Holder::ProfileVar)
                .inspect(|row| self.folds.open_for(cx.content(), row.entity()))
                .map(Item::Variable)
        })))
    }
}
