//! Where in a save each stored value stands. Reading and writing both follow this one description.
//!
//! An object stands for one holder. It has the holder's saved fields under their names, then its parts.

use std::sync::Arc;

use serde_json::value::RawValue;

use crate::content::{Board, Content, Id, Path, Work};
use crate::engine::{Extra, State, UnknownData};
use crate::language::{Holder, Kind, Scope, Stored};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// One value for each id.
    Values(Stored),
    /// One object for each id.
    Records(Holder),
    Scope(Scope),
    Boons,
    /// The traits that existed. A profile's traits are listed only if it has them, and this tells one that
    /// it lacked from one that is new in content.
    KnownTraits,
}

pub fn parts(holder: Holder) -> &'static [(&'static str, Part)] {
    use Part::*;
    match holder {
        Holder::World => &[
            ("vars", Values(Stored::Var)),
            ("profiles", Records(Holder::Profile)),
            ("offers", Records(Holder::Offer)),
            ("challenges", Records(Holder::Challenge)),
            ("self", Scope(crate::language::Scope::Own)),
            ("party", Scope(crate::language::Scope::Party)),
            ("groups", Records(Holder::Group)),
            ("known_traits", KnownTraits),
            ("fired", Values(Stored::Fired)),
            ("draws", Values(Stored::Draws)),
        ],
        Holder::Profile => &[
            ("vars", Values(Stored::ProfileVar)),
            ("attributes", Values(Stored::AttrRaw)),
            ("training", Values(Stored::Points)),
            ("traits", Values(Stored::HasTrait)),
            ("claimed", Values(Stored::Claimed)),
            ("gained", Values(Stored::Gained)),
            ("skills", Values(Stored::SkillRaw)),
            ("perks", Records(Holder::Perk)),
            ("perk_costs", Values(Stored::PaidCost)),
            ("attempts", Records(Holder::Attempt)),
            ("boons", Boons),
            ("dice", Values(Stored::Dice)),
            ("fired", Values(Stored::FiredFor)),
        ],
        Holder::Scope => &[("jobs", Records(Holder::Job)), ("boards", Records(Holder::Board))],
        Holder::Job => &[("objectives", Records(Holder::Objective))],
        Holder::Board => &[("posts", Records(Holder::Post))],
        _ => &[],
    }
}

impl Part {
    /// Whether a save leaves it out, since the world has no use for it. Those of the first systems are always written.
    pub fn is_unused(self, content: &Content, state: &State, node: Node) -> bool {
        match self {
            Self::Records(Holder::Objective) => content.objectives(Id::new(node.owner)).len() == 0,
            Self::Records(Holder::Perk) => content.perks.is_empty(),
            Self::Values(Stored::PaidCost) => content.perk_costs.is_empty(),
            Self::Values(Stored::ProfileVar) => content.count(Kind::ProfileVar) == 0,
            Self::Values(Stored::Fired | Stored::FiredFor) => content.triggers.is_empty(),
            Self::Values(Stored::Draws) => state.cells.items(Stored::Draws, 0).next().is_none(),
            _ => false,
        }
    }
}

/// One holder: a path without its field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Node {
    pub holder: Holder,
    pub owner: u32,
    pub item: u32,
}

/// The kind of id that a map of these holders is keyed by.
pub fn key_kind(holder: Holder) -> Kind {
    let (owner, item) = holder.keys();
    item.or(owner).unwrap_or(Kind::Scope)
}

impl Node {
    pub const WORLD: Self = Self { holder: Holder::World, owner: 0, item: 0 };

    pub fn path(self, field: Stored) -> Path {
        Path { field, owner: self.owner, item: self.item }
    }

    #[inline]
    pub fn child(self, holder: Holder, number: u32) -> Self {
        match holder.keys().1 {
            Some(_) => Self { holder, owner: self.owner, item: number },
            None => Self { holder, owner: number, item: 0 },
        }
    }

    pub fn parent(self, content: &Content) -> Self {
        let scope = |scope: Scope| Self::WORLD.child(Holder::Scope, scope as u32);
        match self.holder {
            Holder::Job => scope(Work::Job(Id::new(self.owner)).scope(content)),
            Holder::Board => scope(content[Id::<Board>::new(self.owner)].scope),
            Holder::Objective => Self::WORLD.child(Holder::Job, content.job_of(Id::new(self.owner)).number()),
            Holder::Post => {
                Self::WORLD.child(Holder::Board, content.board_of(Id::new(self.owner)).0.number())
            }
            holder if matches!(holder.keys(), (Some(Kind::Profile), Some(_))) => {
                Self::WORLD.child(Holder::Profile, self.owner)
            }
            _ => Self::WORLD,
        }
    }

    /// Its key in the map that holds it.
    pub fn key(self, content: &Content) -> std::borrow::Cow<'static, str> {
        match (self.holder, self.holder.keys().1) {
            (Holder::Post, _) => content.board_of(Id::new(self.owner)).1.to_string().into(),
            (_, Some(kind)) => content.display(kind, self.item).into(),
            (holder, None) => content.display(key_kind(holder), self.owner).into(),
        }
    }

    /// The keys that lead from the state to this holder's object, and on through `rest`.
    pub fn address(self, content: &Content, rest: &[&str]) -> Vec<String> {
        let mut keys = match self.holder {
            Holder::World => Vec::new(),
            Holder::Scope => vec![self.key(content).into()],
            holder => {
                let parent = self.parent(content);
                let part = parts(parent.holder).iter().find(|(_, part)| *part == Part::Records(holder));
                parent.address(content, &[part.map_or("", |(name, _)| name), &self.key(content)])
            }
        };
        keys.extend(rest.iter().map(|&key| key.into()));
        keys
    }
}

/// The keys that lead from the state to a stored value.
pub fn address_of(content: &Content, path: Path) -> Vec<String> {
    let node = Node { holder: path.field.holder(), owner: path.owner, item: path.item };
    let parent = node.parent(content);
    match parts(parent.holder).iter().find(|(_, part)| *part == Part::Values(path.field)) {
        Some((name, _)) => parent.address(content, &[name, &node.key(content)]),
        None => node.address(content, &[path.field.name()]),
    }
}

/// Keeps JSON in the place of a value that it does not fit, as reading a save that held it there would.
pub fn keep_unreadable(content: &Content, state: &mut State, path: Path, json: Box<RawValue>) {
    let extra = Extra { json, cause: UnknownData::Misfit(path) };
    Arc::make_mut(&mut state.lists.extras).insert(address_of(content, path), extra);
}
