//! Looks across all `apply` hooks: whose they are, and which of them write a given value.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::content::{
    Action, Board, Catalog, Challenge, Content, HookLine, Id, Job, Milestone, Named, Offer, Op, Operand,
    Path, Place,
};
use crate::language::{Field, Kind};

/// Any one named thing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    pub kind: Kind,
    pub number: u32,
}

impl<T: Named> From<Id<T>> for Entity {
    fn from(id: Id<T>) -> Self {
        Self { kind: T::KIND, number: id.number() }
    }
}

impl Catalog {
    /// `offer[learn.boating]`.
    pub fn display_entity(&self, entity: Entity) -> String {
        format!("{}[{}]", entity.kind, self.display(entity.kind, entity.number))
    }

    pub fn place_of_entity(&self, entity: Entity) -> Option<Place> {
        self.entries(entity.kind).get(entity.number as usize)?.place
    }
}

/// A hook's line that writes a value.
#[derive(Debug)]
pub struct Writer {
    pub owner: Entity,
    pub text: String,
    pub place: Place,
    /// It writes with `set`, `add` or `observe`, and so by no rule.
    pub is_raw: bool,
}

/// Made when first asked for: playing never needs it.
pub type Writers = OnceLock<FxHashMap<Path, Vec<Writer>>>;

/// Stands for `me` as the owner of a path in the index of writers.
const ANYONE: u32 = u32::MAX;

impl Content {
    /// Every line of every hook, with the thing that it belongs to.
    pub fn hooks(&self) -> impl Iterator<Item = (Entity, &HookLine)> {
        fn of<T: Named>(all: &[T], hook: fn(&T) -> &[HookLine]) -> impl Iterator<Item = (Entity, &HookLine)> {
            (0..)
                .zip(all)
                .flat_map(move |(n, it)| hook(it).iter().map(move |line| (Id::<T>::new(n).into(), line)))
        }
        of::<Milestone>(&self.milestones, |it| &it.apply)
            .chain(of::<Offer>(&self.offers, |it| &it.apply))
            .chain(of::<Challenge>(&self.challenges, |it| &it.apply))
            .chain(of::<Job>(&self.jobs, |it| &it.apply))
            .chain(of::<Board>(&self.boards, |it| &it.apply))
            .chain(of::<Action>(&self.actions, |it| &it.apply))
    }

    /// The hook lines that set, add to, unlock, award or reopen the value at `path`.
    pub fn writers(&self, path: Path) -> impl Iterator<Item = &Writer> {
        let index = self.writers.get_or_init(|| {
            let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (owner, line) in self.hooks() {
                if let Some(path) = written_by(line.op.innermost()) {
                    let is_raw = matches!(line.op.innermost(), Op::Set(..) | Op::Add(..) | Op::Observe(..));
                    index.entry(path).or_default().push(Writer {
                        owner,
                        text: line.text.clone(),
                        place: line.place,
                        is_raw,
                    });
                }
            }
            index
        });
        [path, Path { owner: ANYONE, ..path }].into_iter().filter_map(|key| index.get(&key)).flatten()
    }
}

fn written_by(op: &Op) -> Option<Path> {
    let anyone = Some(Id::new(ANYONE));
    match op {
        Op::Set(target, _) | Op::Add(target, _) | Op::Observe(target, _) => Operand::path(*target, anyone),
        Op::Unlock(offer) => Some(offer.at(Field::Unlocked)),
        Op::Reopen(challenge) => Some(challenge.at(Field::ChallengeRevision)),
        Op::Award(who, milestone, _) => Some(who.or(anyone)?.of(*milestone, Field::Claimed)),
        _ => None,
    }
}
