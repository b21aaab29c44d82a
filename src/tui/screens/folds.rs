//! Entries that fold under the heading of their `group`.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::content::{Content, Entity};
use crate::engine::{Mark, Note};
use crate::language::{Kind, Symbol};
use crate::text::count;
use crate::tui::draw::scene::Row;
use crate::tui::draw::style::{Piece, Tone};
use crate::tui::keys::map::KeyAction;
use crate::tui::request::Request;
use crate::tui::screen::{ScreenContext, Selection};

/// With the kind of its members, since variables and actions may have groups of one name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fold {
    pub kind: Kind,
    pub name: Symbol,
}

impl Fold {
    pub fn of(content: &Content, entity: Entity) -> Option<Self> {
        Some(Self {
            kind: entity.kind,
            name: content.entries(entity.kind).get(entity.number as usize)?.group?,
        })
    }

    pub fn explain() -> Vec<Note> {
        vec![Note::new(Mark::Aside, "Enter opens and closes the group")]
    }
}

/// The groups that are closed.
#[derive(Default)]
pub struct Folds(FxHashSet<Fold>);

impl Folds {
    /// The rows of `members`, under their headings. Those in no group come first, and a filter looks into closed groups too.
    pub fn rows<Item>(
        &self,
        content: &Content,
        members: impl IntoIterator<Item = (Entity, Item)>,
        heading: fn(Fold) -> Item,
        is_filtered: bool,
    ) -> Vec<Item> {
        let mut groups = IndexMap::<_, Vec<_>>::from([(None, Vec::new())]);
        members
            .into_iter()
            .for_each(|(entity, item)| groups.entry(Fold::of(content, entity)).or_default().push(item));
        let rows = |(fold, members): (Option<Fold>, Vec<_>)| {
            let is_open = is_filtered || fold.is_none_or(|fold| !self.0.contains(&fold));
            fold.map(heading).into_iter().chain(members.into_iter().filter(move |_| is_open))
        };
        groups.into_iter().flat_map(rows).collect()
    }

    /// Takes the keys that open and close a group, on its heading or on a member, and selects the heading.
    pub fn key<Item: PartialEq>(
        &mut self,
        key: KeyAction,
        fold: Fold,
        selection: &mut Selection<Item>,
        heading: fn(Fold) -> Item,
    ) -> Option<Vec<Request>> {
        let is_on_heading = selection.item == Some(heading(fold));
        match key {
            KeyAction::Right | KeyAction::Fire if is_on_heading && self.0.remove(&fold) => {}
            KeyAction::Left => _ = self.0.insert(fold),
            KeyAction::Fire if is_on_heading => _ = self.0.insert(fold),
            _ => return None,
        }
        selection.choose(Some(heading(fold)));
        Some(Vec::new())
    }

    pub fn open_for(&mut self, content: &Content, member: Entity) {
        Fold::of(content, member).map(|fold| self.0.remove(&fold));
    }

    pub fn heading(&self, fold: Fold) -> Piece {
        Tone::Accent.on(format!("{} {}", if self.0.contains(&fold) { '▸' } else { '▾' }, fold.name))
    }

    /// The heading, with how many entries it holds.
    pub fn row(&self, cx: &ScreenContext, fold: Fold) -> Option<Row> {
        let size =
            cx.content().entries(fold.kind).iter().filter(|entry| entry.group == Some(fold.name)).count();
        let noun = if matches!(fold.kind, Kind::Var | Kind::ProfileVar) {
            "variable".into()
        } else {
            fold.kind.to_string()
        };
        cx.row([self.heading(fold), Piece::default(), Tone::Faint.on(count(size, &noun))], &[])
    }
}
