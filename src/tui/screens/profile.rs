//! Profile: one profile's points, level, vitals, attributes, training, traits and boons.

use crate::content::{Attribute, AutoLevel, Id, Path, Profile, Training, Trait};
use crate::engine::Boon;
use crate::language::{Field, Kind, Value};
use crate::tui::App;
use crate::tui::item::{Item, Listing};
use crate::tui::scene::Row;
use crate::tui::style::{Tone, bar};

const BAR: usize = 10;

impl App {
    pub(super) fn list_profile(&self, profile: Id<Profile>, listing: &mut Listing) {
        use Field::*;
        let content = self.session.content();
        let own = |fields: &'static [Field]| fields.iter().map(|&field| Item::Own(field, 0));
        let boons = self.view().state.lists.boons_of(profile).len() as u32;
        listing
            .section(&["Points"], |it| it.listed(own(&[Unspent, Earned, Downtime, Revision])))
            .section(&["Level"], |it| it.listed(own(&[Level, Xp, LevelMod])))
            .section(&["Boons"], |it| it.numbered(0..boons, |n| Item::Boon(n as usize)))
            .section(&["Vitals"], |it| it.listed(own(&[Hp, Energy, Unconscious, Dead])))
            .section(&["Attributes"], |it| {
                it.numbered(0..content.count(Kind::Attribute), |n| Item::Own(AttrValue, n))
            })
            .section(&["Training", "score"], |it| {
                it.numbered(0..content.count(Kind::Training), |n| Item::Own(Score, n))
            })
            .section(&["Traits"], |it| {
                it.numbered(0..content.count(Kind::Trait), |n| Item::Own(HasTrait, n))
            });
    }

    pub(super) fn profile_row(&self, path: Path) -> Row {
        let (view, content) = (self.view(), self.session.content());
        let stored = Item::Own(path.field, path.item).editable(self.profile, view).unwrap_or(path);
        let (value, sibling) = (view.value(path), |field| view.value(path.with(field)));
        let gauge = |whole: Value| {
            format!(
                "{} of {whole}",
                bar(value.as_float().zip(whole.as_float()).map_or(0.0, |(a, b)| a / b), BAR)
            )
        };
        let (name, detail) = match path.field {
            Field::Xp if content.has_levels => {
                let is_banked = value.compare(sibling(Field::Tnl)).is_some_and(|it| it.is_ge())
                    && content.levels.auto_level != AutoLevel::Repeat;
                (
                    "xp",
                    if is_banked {
                        Tone::Good.on("▲ a level is banked")
                    } else {
                        Tone::Accent.on(gauge(sibling(Field::Tnl)))
                    },
                )
            }
            Field::Hp => ("hp", Tone::Accent.on(gauge(sibling(Field::MaxHp)))),
            Field::Energy => ("energy", Tone::Accent.on(gauge(sibling(Field::MaxEnergy)))),
            Field::AttrValue => {
                let attribute = path.item::<Attribute>();
                let follows =
                    content[attribute].follows.map(|leader| format!("follows {}", content.title(leader)));
                let boosted = (value != sibling(Field::AttrRaw))
                    .then(|| Tone::Good.on(format!("raw {}, with boons", sibling(Field::AttrRaw))));
                (
                    content.title(attribute),
                    boosted.unwrap_or_else(|| Tone::Faint.on(follows.unwrap_or_default())),
                )
            }
            Field::Score => {
                let points = view.get(stored).max(0) as usize;
                (
                    content.title(path.item::<Training>()),
                    Tone::Faint.on(if points > 0 {
                        crate::text::count(points, "point")
                    } else {
                        "untrained".into()
                    }),
                )
            }
            Field::HasTrait => {
                let id = path.item::<Trait>();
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
            field => (field.name(), Tone::Faint.on("")),
        };
        let detail = if view.in_bounds(stored) {
            detail
        } else {
            Tone::Bad.on(format!("✗ must be {}", view.display_bounds(stored)))
        };
        self.cells([Tone::Plain.on(name), super::world::shown(value), detail], &[path, stored])
    }

    pub(super) fn boon_row(&self, boon: &Boon) -> Row {
        let (_, target) = self.session.content().display_target(boon.target);
        let left = super::world::duration(self.view().time_left(boon));
        let amount = if boon.amount < 0 { Tone::Bad } else { Tone::Good }.on(format!("{:+}", boon.amount));
        self.cells(
            [Tone::Plain.on(boon.name.as_str()), amount, Tone::Plain.on(format!("{left} left · {target}"))],
            &[boon.target.boosted(boon.profile)],
        )
    }
}
