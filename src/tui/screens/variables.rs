//! Rows of variables and named values, folded by group. The World and Profile screens share them.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::cells::{carried_path, explain_field, shown};
use crate::content::{AnyPath, Content, Entry, Path};
use crate::engine::{Mark, Note};
use crate::language::{Field, Symbol};
use crate::text::count;
use crate::tui::draw::scene::Row;
use crate::tui::draw::style::{Tone, bar};
use crate::tui::keys::map::KeyAction;
use crate::tui::screen::{Details, RowValue, ScreenContext};

#[derive(Clone, Copy, PartialEq)]
pub enum VariableRow {
    /// With the field of its members, since variables and values may have groups of one name.
    Group(Field, Symbol),
    /// The owner of a profile's path is left at 0: it stands for the chosen profile.
    Member(AnyPath),
}

/// The groups that are closed.
#[derive(Default)]
pub struct Folds(FxHashSet<(Field, Symbol)>);

fn members(content: &Content, field: Field) -> impl Iterator<Item = AnyPath> {
    let (owner, item) = field.holder().keys();
    let numbers = 0..item.or(owner).map_or(0, |kind| content.count(kind));
    numbers.map(move |number| {
        if item.is_some() {
            Path { field, owner: 0, item: number }
        } else {
            Path { field, owner: number, item: 0 }
        }
    })
}

fn group_of(content: &Content, path: AnyPath) -> Option<Symbol> {
    content.variable(path)?.group
}

fn entry(content: &Content, path: AnyPath) -> Option<&Entry> {
    match path.holder().keys() {
        (_, Some(kind)) => content.entries(kind).get(path.item as usize),
        (kind, None) => content.entries(kind?).get(path.owner as usize),
    }
}

impl Folds {
    /// Those in no group come first. A filter looks into closed groups too.
    pub fn rows(&self, content: &Content, field: impl Into<Field>, is_filtered: bool) -> Vec<VariableRow> {
        let field = field.into();
        let mut groups = IndexMap::<_, Vec<_>>::from([(None, Vec::new())]);
        members(content, field).for_each(|path| {
            groups.entry(group_of(content, path)).or_default().push(VariableRow::Member(path))
        });
        let rows = |(group, members): (Option<Symbol>, Vec<_>)| {
            let is_open = is_filtered || group.is_none_or(|name| !self.0.contains(&(field, name)));
            group
                .map(|name| VariableRow::Group(field, name))
                .into_iter()
                .chain(members.into_iter().filter(move |_| is_open))
        };
        groups.into_iter().flat_map(rows).collect()
    }

    /// Takes the keys that open and close a group, and gives the row to select then.
    pub fn key(&mut self, content: &Content, key: KeyAction, row: VariableRow) -> Option<VariableRow> {
        let group = match (row, key) {
            (VariableRow::Group(field, name), _) => (field, name),
            (VariableRow::Member(path), KeyAction::Left) => (path.field, group_of(content, path)?),
            (VariableRow::Member(_), _) => return None,
        };
        match key {
            KeyAction::Right | KeyAction::Fire if self.0.remove(&group) => {}
            KeyAction::Left | KeyAction::Fire => _ = self.0.insert(group),
            _ => return None,
        }
        Some(VariableRow::Group(group.0, group.1))
    }

    /// The row of a variable, with its group opened.
    pub fn reveal(&mut self, content: &Content, path: Path) -> Option<VariableRow> {
        let owner = if path.holder().keys().1.is_some() { 0 } else { path.owner };
        content.variable(path)?.group.map(|name| self.0.remove(&(path.field.into(), name)));
        Some(VariableRow::Member(Path { owner, ..path }.into()))
    }

    pub fn row(&self, cx: &mut ScreenContext, row: VariableRow) -> Option<Row> {
        let (content, view) = (cx.content(), cx.view());
        if let VariableRow::Group(field, name) = row {
            let glyph = if self.0.contains(&(field, name)) { '▸' } else { '▾' };
            let size = members(content, field).filter(|&path| group_of(content, path) == Some(name)).count();
            let noun = if field.stored().is_some() { "variable" } else { "value" };
            return cx.row(
                [
                    Tone::Accent.on(format!("{glyph} {name}")),
                    Tone::Plain.on(""),
                    Tone::Faint.on(count(size, noun)),
                ],
                &[],
            );
        }
        let path = row.path(cx)?;
        let (variable, entry, value) = (content.variable(path)?, entry(content, path)?, view.read(path));
        let number = |value: Option<crate::language::Value>| value?.as_float();
        let detail = match (
            path.stored(),
            number(variable.min),
            number(variable.max),
            number(value.as_ref().ok().copied()),
        ) {
            (Some(stored), ..) if !view.in_bounds(stored) => {
                Tone::Bad.on(format!("✗ must be {}", variable.display_bounds()))
            }
            (_, Some(min), Some(max), Some(now)) if min < max => {
                Tone::Accent.on(format!("{} of {max}", bar((now - min) / (max - min), 10)))
            }
            _ => Tone::Faint.on(content.display_path(path)),
        };
        let indent = if variable.group.is_some() { "  " } else { "" };
        cx.row(
            [
                Tone::Plain.on(format!("{indent}{}", entry.title.as_deref().unwrap_or(entry.id))),
                shown(value),
                detail,
            ],
            &[path],
        )
    }
}

impl VariableRow {
    fn path(self, cx: &ScreenContext) -> Option<AnyPath> {
        let Self::Member(path) = self else { return None };
        if path.holder().keys().1.is_some() {
            cx.profile.map(|it| Path { owner: it.number(), ..path })
        } else {
            Some(path)
        }
    }

    pub fn details(self, cx: &ScreenContext) -> Details {
        match self.path(cx) {
            Some(path) if let Some(stored) = path.stored() => Details::of_value(cx, path, stored),
            path => Details { value: path.map(RowValue::Path), ..Details::default() },
        }
    }

    pub fn explain(self, cx: &ScreenContext) -> Vec<Note> {
        let Some(path) = self.path(cx) else {
            return vec![Note::new(Mark::Aside, "Enter opens and closes the group")];
        };
        let text = entry(cx.content(), path)
            .and_then(|it| it.text.as_ref())
            .map(|text| Note::new(Mark::Aside, text));
        text.into_iter().chain(explain_field(cx, path)).collect()
    }

    pub fn search_words(self, cx: &ScreenContext) -> String {
        let words = |path| {
            format!(
                "{} {}",
                cx.content().display_path(path),
                group_of(cx.content(), path).map_or("", Symbol::as_str)
            )
        };
        self.path(cx).map(words).unwrap_or_default()
    }

    pub fn carry_over(self, old: &Content, new: &Content) -> Option<Self> {
        if let Self::Member(path) = self {
            carried_path(path, old, new).map(Self::Member)
        } else {
            Some(self)
        }
    }
}
