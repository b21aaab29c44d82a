//! Typed ids, and the kinds of thing that they stand for.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use crate::language::Kind;

/// A kind of thing that has names.
pub trait Named {
    const KIND: Kind;
}

/// The position of one `T` in its section. It is valid only for the content that gave it out.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub const fn new(number: u32) -> Self {
        Self(number, PhantomData)
    }

    pub fn number(self) -> u32 {
        self.0
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

// Derives would ask the same of `T`.
impl<T> Copy for Id<T> {}
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Eq for Id<T> {}
impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}
impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}
impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

macro_rules! kinds {
    ($($kind:ident),*) => {$(
        #[derive(Debug)]
        pub enum $kind {}

        impl Named for $kind {
            const KIND: Kind = Kind::$kind;
        }
    )*};
}

kinds! { Objective, Trigger, Var, ProfileVar, Table, ProfileValue, Skill, Perk, PerkGroup, PerkCost, Group, Attribute, Training, Trait, Profile, Milestone, Offer, Challenge, Deed, Job, Board, Slot, Action, Invariant }

/// A hook has no name: its rule holds its id.
#[derive(Debug)]
pub enum Hook {}

/// What a profile's dice are for. Each purpose has its own stream.
#[derive(Debug, Clone, Copy, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Dice {
    Chance,
    Growth,
    Kills,
    Attempts,
}

impl Named for Dice {
    const KIND: Kind = Kind::Dice;
}

/// An entry of `values`.
#[derive(Debug)]
pub enum NamedValue {}

impl Named for NamedValue {
    const KIND: Kind = Kind::Value;
}
