//! One moment of one world.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;
use serde_json::value::RawValue;

use crate::content::{BoonTarget, Cells, Content, Id, Path, Profile};
use crate::language::Kind;

/// Cells, and the two lists that do not fit in cells. Those are shared until one is changed.
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    pub cells: Cells,
    pub lists: Lists,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Lists {
    /// Grouped by profile, each group in the order given.
    pub boons: Arc<Vec<Boon>>,
    /// What a save held and this content has no place for, by its keys in the save.
    pub extras: Arc<BTreeMap<Vec<String>, Extra>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Boon {
    pub profile: Id<Profile>,
    pub target: BoonTarget,
    pub amount: i64,
    /// Not a symbol, since a game may make up any number of names.
    pub name: Arc<str>,
    /// The time at which it is gone.
    pub until: i64,
    /// Fields that a save gave it and we do not know.
    pub unknown: Option<Arc<serde_json::Map<String, serde_json::Value>>>,
}

/// A piece of a save, kept verbatim.
#[derive(Debug, Clone)]
pub struct Extra {
    pub json: Box<RawValue>,
    pub cause: UnknownData,
}

/// Why a piece of a save has no place.
#[derive(Debug, Clone, PartialEq)]
pub enum UnknownData {
    UnknownId(Kind, String),
    /// It is under an earlier id, and the save has the current one too.
    Superseded(Kind, &'static str),
    UnknownField,
    /// The value is not of the path's type.
    Misfit(Path),
}

impl PartialEq for Extra {
    fn eq(&self, other: &Self) -> bool {
        self.json.get() == other.json.get()
    }
}

impl State {
    /// A new world before its boards are rolled.
    pub fn new(content: &Content) -> Self {
        Self { cells: content.start.clone(), lists: Lists::default() }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.cells.copy_from(&other.cells);
        self.lists.clone_from(&other.lists);
    }

    #[inline]
    pub fn seed(&self) -> u64 {
        self.cells.get(crate::language::Stored::Seed.into()) as u64
    }
}

impl Lists {
    /// The paths for which a save held something of the wrong type, with what it held.
    pub fn unreadable(&self) -> impl Iterator<Item = (Path, &str)> {
        self.extras.values().filter_map(|extra| {
            if let UnknownData::Misfit(path) = extra.cause { Some((path, extra.json.get())) } else { None }
        })
    }

    #[inline]
    pub fn boons_of(&self, profile: Id<Profile>) -> &[Boon] {
        let start = self.boons.partition_point(|boon| boon.profile < profile);
        &self.boons[start..self.boons.partition_point(|boon| boon.profile <= profile)]
    }

    /// Stands for a profile's boons in a cell, so that a change to them is a write like any other.
    pub fn fingerprint(&self, content: &Content, profile: Id<Profile>) -> i64 {
        let mut hasher = FxHasher::default();
        for boon in self.boons_of(profile) {
            let boosted = boon.target.boosted(profile);
            let item = boosted.field.holder().keys().1.map(|kind| content.lasting_number(kind, boosted.item));
            (boosted.field, item, boon.amount, &boon.name, boon.until).hash(&mut hasher);
        }
        hasher.finish() as i64
    }
}
