//! What ids name, and how they may be spelt.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::Value;
use crate::limits;
use crate::text::quote;

/// A namespace of ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumCount)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Var,
    #[strum(to_string = "var")]
    ProfileVar,
    Table,
    Value,
    #[strum(to_string = "value")]
    ProfileValue,
    Attribute,
    Training,
    Trait,
    Profile,
    Milestone,
    Offer,
    Challenge,
    Skill,
    Perk,
    #[strum(to_string = "perk group")]
    PerkGroup,
    /// One entry of a perk's `costs`.
    #[strum(to_string = "perk cost")]
    PerkCost,
    Deed,
    Job,
    /// Its id is its own only within its job.
    Objective,
    Group,
    Board,
    Slot,
    Action,
    Trigger,
    Invariant,
    Scope,
    Dice,
    /// The dice of one entry of content, for its `random`s and `pick`s. Any name is one.
    Stream,
}

impl Kind {
    /// The kind that shares its ids: a variable or a value is either the world's or each profile's.
    pub fn twin(self) -> Option<Self> {
        let pairs = [(Self::Var, Self::ProfileVar), (Self::Value, Self::ProfileValue)];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == self).map(|pair| pair.1)
    }
}

/// Words that start a path or mean something in an expression, and so cannot be a profile's id.
pub const RESERVED: &[&str] = &[
    "day",
    "time",
    "stage",
    "step",
    "var",
    "self",
    "party",
    "me",
    "offer",
    "challenge",
    "job",
    "group",
    "board",
    "last",
    "need",
    "true",
    "false",
    "null",
    "and",
    "or",
    "not",
    "min",
    "max",
    "abs",
    "floor",
];

/// Letters of any script with their marks, digits and `_`.
pub fn is_letter(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}

/// One spelling for an accent, however the keyboard composed it.
pub fn normal_form(id: &str) -> Cow<'_, str> {
    if id.is_ascii() { id.into() } else { id.nfc().collect() }
}

/// Says what is wrong with the spelling of an id of this kind.
pub fn check_id(kind: Kind, id: &str) -> Result<(), String> {
    if id.is_empty() {
        return Err("an id cannot be empty".into());
    }
    if id.len() > limits::ID_BYTES {
        return Err(format!("an id is limited to {} bytes", limits::ID_BYTES));
    }
    let profile = kind == Kind::Profile;
    if let Some(bad) = id.chars().find(|&c| !(is_letter(c) || !profile && matches!(c, '.' | '-'))) {
        let allowed =
            if profile { "a profile id has letters, digits" } else { "ids have letters, digits, `.`, `-`" };
        return Err(format!("{} holds {bad:?}, but {allowed} and `_` only", quote(id)));
    }
    if profile && (RESERVED.contains(&id) || Value::parse_number(id).is_some()) {
        return Err(format!("{} is reserved, since expressions give it another meaning", quote(id)));
    }
    Ok(())
}

/// Says what is wrong with the spelling of a dotted skill path.
pub fn check_skill(path: &str) -> Result<(), String> {
    check_id(Kind::Skill, path)?;
    if path.split('.').any(str::is_empty) {
        return Err(format!("the skill path {} has an empty part", quote(path)));
    }
    if path.split('.').count() > limits::SKILL_DEPTH {
        return Err(format!("a skill path is limited to {} parts", limits::SKILL_DEPTH));
    }
    Ok(())
}
