//! What a row stands for, and the lists of rows that screens are made of.

use std::sync::Arc;

use crate::content::{
    Action, Board, Challenge, Content, Id, Job, Milestone, Named, Offer, Path, Profile, Skill, Slot,
};
use crate::engine::{Move, View, Work};
use crate::language::{Access, Field, Kind, WorkState};
use crate::session::StepId;

/// Items that concern a profile mean the chosen one, so the selection stays put when that changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Item {
    /// The names of the columns below it. It cannot be selected.
    Heading(&'static [&'static str]),
    Value(Path),
    /// A field of the profile, with the number of its attribute, training or trait.
    Own(Field, u32),
    Boon(usize),
    Milestone(Id<Milestone>),
    Offer(Id<Offer>),
    Challenge(Id<Challenge>),
    Skill(Id<Skill>),
    Job(Id<Job>),
    Board(Id<Board>),
    Post(Id<Slot>),
    Action(Id<Action>),
    Watch(usize),
    Break(usize),
    Step(StepId),
    Problem(usize),
    Track(usize),
    /// The worst, the median or the best run.
    Run(usize),
    Template(Id<Board>, usize),
    Save(usize),
}

impl Item {
    /// The value that the row is about: what `why`, `when` and a watch ask after.
    pub fn path(self, profile: Option<Id<Profile>>, view: View) -> Option<Path> {
        Some(match self {
            Self::Value(path) => path,
            Self::Own(field, item) => Path { field, owner: profile?.number(), item },
            Self::Boon(index) => view.state.lists.boons_of(profile?).get(index)?.target.boosted(profile?),
            Self::Milestone(id) => profile?.of(id, Field::Claimed),
            Self::Offer(id) => id.at(Field::OfferStatus),
            Self::Challenge(id) => id.at(Field::Completed),
            Self::Skill(id) => profile?.of(id, Field::SkillRaw),
            Self::Job(id) if view.state_of(Work::Job(id)) == WorkState::Active => id.at(Field::JobHave),
            Self::Job(id) => id.at(Field::JobState),
            Self::Board(id) => id.at(Field::Total),
            Self::Post(id) => id.at(Field::PostHave),
            _ => return None,
        })
    }

    /// The stored value behind the row.
    pub fn editable(self, profile: Option<Id<Profile>>, view: View) -> Option<Path> {
        let path = self.path(profile, view).filter(|_| !matches!(self, Self::Boon(_)))?;
        let stored = path.with(match path.field {
            Field::Hp => Field::Injury,
            Field::Energy => Field::Fatigue,
            Field::AttrValue => Field::AttrRaw,
            Field::Score => Field::Points,
            Field::OfferStatus => Field::Unlocked,
            field => field,
        });
        (stored.field.access() == Access::Set).then_some(stored)
    }

    /// The game command that Enter fires.
    pub fn command(self, profile: Option<Id<Profile>>, view: View) -> Option<String> {
        let content = view.content;
        let who = || profile.map(|profile| content.name(profile));
        Some(match self {
            Self::Own(Field::Xp, _) => format!("advance {}", who()?),
            Self::Boon(index) => {
                format!("dispel {} {}", who()?, view.state.lists.boons_of(profile?).get(index)?.name)
            }
            Self::Milestone(id) => format!("award {} {}", who()?, content.name(id)),
            Self::Offer(id) => Move::Buy(id).display(content),
            Self::Challenge(id) => Move::Attempt(profile?, id).display(content),
            Self::Skill(id) if content.has_skills => format!("use {} {}", who()?, content.name(id)),
            Self::Job(id) => match view.state_of(Work::Job(id)) {
                WorkState::Offered => Move::Take(id).display(content),
                WorkState::Active if content[id].need == 0 => format!("complete {}", content.name(id)),
                _ => Move::HandIn(Work::Job(id)).display(content),
            },
            Self::Post(id) => Move::HandIn(Work::Post(id)).display(content),
            Self::Board(_) => "roll-boards".into(),
            Self::Action(id) => Move::Do(id).display(content),
            _ => {
                let path = self.editable(profile, view)?;
                let crate::language::Value::Bool(flag) = view.value(path) else { return None };
                format!("set {} {}", content.display_path(path), !flag)
            }
        })
    }

    /// The same thing under new content, if it is still there.
    pub fn carried(self, old: &Content, new: &Content) -> Option<Self> {
        fn id<T: Named>(it: Id<T>, old: &Content, new: &Content) -> Option<Id<T>> {
            new.id(old.name(it))
        }
        let number = |kind: Option<Kind>, number| {
            kind.map_or(Some(0), |kind| new.find(kind, old.display(kind, number)))
        };
        Some(match self {
            Self::Value(path) => {
                Self::Value(Path { owner: number(path.field.holder().keys().0, path.owner)?, ..path })
            }
            Self::Own(field, item) => Self::Own(field, number(field.holder().keys().1, item)?),
            Self::Milestone(it) => Self::Milestone(id(it, old, new)?),
            Self::Offer(it) => Self::Offer(id(it, old, new)?),
            Self::Challenge(it) => Self::Challenge(id(it, old, new)?),
            Self::Skill(it) => Self::Skill(new.skill(old.name(it))),
            Self::Job(it) => Self::Job(id(it, old, new)?),
            Self::Board(it) => Self::Board(id(it, old, new)?),
            Self::Action(it) => Self::Action(id(it, old, new)?),
            Self::Template(board, index) => Self::Template(id(board, old, new)?, index),
            Self::Post(slot) => {
                let (board, position) = old.board_of(slot);
                Self::Post(new.slot(id(board, old, new)?, position.into())?)
            }
            other => other,
        })
    }
}

/// A screen's rows. A long section is a count and a function, so only visible rows are ever made.
#[derive(Clone, Default)]
pub struct Listing {
    runs: Vec<Run>,
    len: usize,
}

#[derive(Clone)]
enum Run {
    One(Item),
    Numbered(std::ops::Range<u32>, fn(u32) -> Item),
    Listed(Arc<[Item]>),
}

impl Run {
    fn len(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Numbered(numbers, _) => numbers.len(),
            Self::Listed(items) => items.len(),
        }
    }

    fn get(&self, index: usize) -> Item {
        match self {
            Self::One(item) => *item,
            Self::Numbered(numbers, item) => item(numbers.start + index as u32),
            Self::Listed(items) => items[index],
        }
    }
}

impl Listing {
    fn push(&mut self, run: Run) -> &mut Self {
        self.len += run.len();
        self.runs.push(run);
        self
    }

    pub fn one(&mut self, item: Item) -> &mut Self {
        self.push(Run::One(item))
    }

    pub fn numbered(&mut self, numbers: std::ops::Range<u32>, item: fn(u32) -> Item) -> &mut Self {
        self.push(Run::Numbered(numbers, item))
    }

    pub fn listed(&mut self, items: impl IntoIterator<Item = Item>) -> &mut Self {
        self.push(Run::Listed(items.into_iter().collect()))
    }

    /// Adds the rows that `fill` makes under a heading, or nothing if it makes none.
    pub fn section(
        &mut self,
        heading: &'static [&'static str],
        fill: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        let (runs, len) = (self.runs.len(), self.len);
        if fill(self.one(Item::Heading(heading))).len == len + 1 {
            self.runs.truncate(runs);
            self.len = len;
        }
        self
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The items from `start` on.
    pub fn from(&self, mut start: usize) -> impl Iterator<Item = Item> {
        self.runs.iter().flat_map(move |run| {
            let skipped = start.min(run.len());
            start -= skipped;
            (skipped..run.len()).map(|index| run.get(index))
        })
    }

    pub fn get(&self, index: usize) -> Option<Item> {
        self.from(index).next()
    }

    /// The nearest row to `index` that can be selected, looking first the way that `step` points.
    pub fn selectable(&self, index: usize, step: isize) -> Option<usize> {
        let index = index.min(self.len.checked_sub(1)?);
        let mut nearby = [0, step, -step].into_iter().filter_map(|by| index.checked_add_signed(by));
        nearby.find(|&at| self.get(at).is_some_and(|item| !matches!(item, Item::Heading(_))))
    }
}
