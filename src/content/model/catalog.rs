//! Every name in a world, and the index that stands for it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use strum::EnumCount;

use super::id::Named;
use crate::content::{Board, Deed, Id, Job, Objective, Skill, Slot};
use crate::diagnostic::{Site, Source};
use crate::language::{Kind, Symbol, normal_form};
use crate::text::suggest;

/// A span of bytes in a content file, or in one of the game's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: u32,
    pub start: u32,
    pub end: u32,
    /// For a record that `sources` mapped, the number of the part of the mapping; otherwise 0.
    pub via: u32,
}

impl Place {
    pub fn new(file: u32, start: usize, end: usize) -> Self {
        Self { file, start: start as u32, end: end as u32, via: 0 }
    }

    pub fn site(self, sources: &[Arc<Source>]) -> Site {
        sources[self.file as usize].site(self.start as usize..self.end as usize)
    }
}

/// What every named thing has.
#[derive(Debug, Clone)]
pub struct Entry {
    pub id: &'static str,
    pub symbol: Symbol,
    /// The oldest id, which a rename leaves alone.
    pub key: Symbol,
    pub title: Option<String>,
    pub text: Option<String>,
    /// The heading under which screens fold it.
    pub group: Option<Symbol>,
    pub place: Option<Place>,
    /// The number of its dice, once it has drawn any.
    pub stream: std::sync::OnceLock<u32>,
}
impl Entry {
    pub fn new(id: &str, place: Option<Place>) -> Self {
        let symbol = Symbol::new(&normal_form(id));
        Self {
            id: symbol.as_str(),
            symbol,
            key: symbol,
            title: None,
            text: None,
            group: None,
            place,
            stream: Default::default(),
        }
    }
}

#[derive(Debug, Default)]
struct Names {
    entries: Vec<Entry>,
    /// The number of each entry's `key`. They are read for each write of a replay, so they stand close together.
    keys: Vec<u32>,
    /// Holds earlier ids too.
    index: FxHashMap<&'static str, u32>,
    earlier: Vec<(&'static str, u32)>,
}

/// Marks the number of a skill that is not learnable: the rest of it is its path's symbol.
const UNLISTED: u32 = 1 << 31;

/// What decides how `do` may name an action.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ActionKind {
    pub is_helper: bool,
    pub is_per_profile: bool,
}

/// All that is needed to resolve a name, and to display one.
#[derive(Debug, Default)]
pub struct Catalog {
    names: [Names; Kind::COUNT],
    pub variables: super::variable::Variables,
    pub action_kinds: Vec<ActionKind>,
    pub deed_params: Vec<Vec<Symbol>>,
    pub deeds_by_symbol: FxHashMap<Symbol, Id<Deed>>,
    /// Slots are numbered through the whole world, board after board.
    pub board_slots: Vec<Range<u32>>,
    pub slot_boards: Vec<Id<Board>>,
    /// Objectives are numbered through the whole world, job after job.
    pub job_objectives: Vec<Range<u32>>,
    pub objective_jobs: Vec<Id<Job>>,
    /// Those that `meet` meets.
    pub played_objectives: BTreeSet<Id<Objective>>,
    pub has_skills: bool,
    pub has_levels: bool,
}

impl Catalog {
    /// Adds an entry that no name leads to yet.
    pub fn push(&mut self, kind: Kind, entry: Entry) -> u32 {
        let Names { entries, keys, .. } = &mut self.names[kind as usize];
        keys.push(entry.key.number());
        entries.push(entry);
        entries.len() as u32 - 1
    }

    /// Makes `name` lead to an entry. If it is taken, gives the entry that has it.
    pub fn bind(&mut self, kind: Kind, name: &'static str, number: u32) -> Result<(), u32> {
        let Names { entries, index, earlier, .. } = &mut self.names[kind as usize];
        earlier.extend(entries.get(number as usize).filter(|entry| entry.id != name).map(|_| (name, number)));
        let before = index.len();
        let holder = *index.entry(name).or_insert(number);
        if index.len() > before { Ok(()) } else { Err(holder) }
    }

    /// Whether a command compiles to the same under both.
    pub fn has_same_names(&self, other: &Self) -> bool {
        let same = |(ours, theirs): (&Names, &Names)| {
            let [ours, theirs] =
                [ours, theirs].map(|it| (it.entries.iter().map(|entry| entry.symbol), &it.earlier));
            ours.0.eq(theirs.0) && ours.1 == theirs.1
        };
        self.names.iter().zip(&other.names).all(same)
            && (&self.variables, &self.deed_params, &self.board_slots)
                == (&other.variables, &other.deed_params, &other.board_slots)
            && self.job_objectives == other.job_objectives
            && self.played_objectives == other.played_objectives
            && self.action_kinds == other.action_kinds
            && (self.has_skills, self.has_levels) == (other.has_skills, other.has_levels)
    }

    /// Finds an entry by its id or an earlier one.
    pub fn find(&self, kind: Kind, name: &str) -> Option<u32> {
        let index = &self.names[kind as usize].index;
        index.get(name).or_else(|| index.get(&*normal_form(name))).copied()
    }

    pub fn id<T: Named>(&self, name: &str) -> Option<Id<T>> {
        self.find(T::KIND, name).map(Id::new)
    }

    pub fn entries(&self, kind: Kind) -> &[Entry] {
        &self.names[kind as usize].entries
    }

    pub fn count(&self, kind: Kind) -> u32 {
        self.entries(kind).len() as u32
    }

    pub fn ids<T: Named>(&self) -> impl ExactSizeIterator<Item = Id<T>> + Clone + use<T> {
        (0..self.count(T::KIND)).map(Id::new)
    }

    /// `None` only for a skill that is not learnable.
    pub fn entry<T: Named>(&self, id: Id<T>) -> Option<&Entry> {
        self.entries(T::KIND).get(id.index())
    }

    pub fn display(&self, kind: Kind, number: u32) -> &'static str {
        match self.entries(kind).get(number as usize) {
            Some(entry) => entry.id,
            None => Symbol::from_number(number & !UNLISTED).map_or("", Symbol::as_str),
        }
    }

    pub fn name<T: Named>(&self, id: Id<T>) -> &'static str {
        self.display(T::KIND, id.number())
    }

    /// The title, or else the id.
    pub fn title<T: Named>(&self, id: Id<T>) -> &str {
        self.entry(id).and_then(|entry| entry.title.as_deref()).unwrap_or_else(|| self.name(id))
    }

    pub fn place<T: Named>(&self, id: Id<T>) -> Option<Place> {
        self.entry(id)?.place
    }

    /// A number for an entry that holds through renames and reloads within this process.
    #[inline]
    pub fn lasting_number(&self, kind: Kind, number: u32) -> u32 {
        self.names[kind as usize].keys.get(number as usize).copied().unwrap_or(number & !UNLISTED)
    }

    pub fn suggest(&self, kind: Kind, name: &str) -> Option<String> {
        suggest(name, self.entries(kind).iter().map(|entry| entry.id))
    }

    /// Any well-formed path names a skill, learnable or not.
    pub fn skill(&self, path: &str) -> Id<Skill> {
        self.id(path).unwrap_or_else(|| Id::new(UNLISTED | Symbol::new(&normal_form(path)).number()))
    }

    /// The number of the dice with this name.
    pub fn stream(&self, name: &str) -> u32 {
        UNLISTED | Symbol::new(name).number()
    }

    /// The skill's ancestors from the root down, and then the skill.
    pub fn lineage(&self, path: &str) -> super::op::Lineage {
        let ends = path.match_indices('.').map(|(at, _)| at).chain([path.len()]);
        ends.map(|end| self.skill(&path[..end])).collect()
    }

    pub fn deed(&self, name: Symbol) -> Option<Id<Deed>> {
        self.deeds_by_symbol.get(&name).copied()
    }

    pub fn deed_symbol(&self, deed: Id<Deed>) -> Symbol {
        self.entries(Kind::Deed)[deed.index()].symbol
    }

    pub fn slots(&self, board: Id<Board>) -> impl ExactSizeIterator<Item = Id<Slot>> + use<> {
        self.board_slots[board.index()].clone().map(Id::new)
    }

    pub fn slot_numbers(&self, board: Id<Board>) -> Range<u32> {
        self.board_slots[board.index()].clone()
    }

    pub fn slot(&self, board: Id<Board>, position: i64) -> Option<Id<Slot>> {
        self.board_slots[board.index()].clone().nth(position.try_into().ok()?).map(Id::new)
    }

    pub fn objectives(&self, job: Id<Job>) -> impl ExactSizeIterator<Item = Id<Objective>> + Clone + use<> {
        self.job_objectives[job.index()].clone().map(Id::new)
    }

    pub fn objective(&self, job: Id<Job>, name: &str) -> Option<Id<Objective>> {
        self.objectives(job).find(|&objective| self.name(objective) == normal_form(name))
    }

    pub fn job_of(&self, objective: Id<Objective>) -> Id<Job> {
        self.objective_jobs[objective.index()]
    }

    /// The slot's board, and its position there.
    pub fn board_of(&self, slot: Id<Slot>) -> (Id<Board>, u32) {
        let board = self.slot_boards[slot.index()];
        (board, slot.number() - self.board_slots[board.index()].start)
    }
}
