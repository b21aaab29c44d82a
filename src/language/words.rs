//! The fixed words of the rules: statuses, states, scopes and reasons.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, FromRepr, IntoStaticStr, VariantArray, VariantNames};

/// How a command ended. Only `Resolved` changes state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Display, IntoStaticStr, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// It was carried out.
    Resolved,
    /// It had been done already.
    Reused,
    /// A gate refused it, with a reason.
    Blocked,
    /// The challenge was completed before.
    Complete,
    /// It failed, and everything was restored.
    Error,
    /// An assessed offer can be bought.
    Ready,
}

/// Where a job or a post stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, FromRepr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum WorkState {
    Empty,
    Offered,
    Active,
    Ready,
    Done,
    Failed,
}

impl From<WorkState> for i64 {
    fn from(state: WorkState) -> Self {
        state as Self
    }
}

/// Whose money, rep and work it is.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Display,
    EnumString,
    VariantNames,
    VariantArray,
    strum::IntoStaticStr,
)]
pub enum Scope {
    /// The player's own: `self`.
    #[serde(rename = "self")]
    #[strum(serialize = "self")]
    Own,
    /// Shared with the party, and kept by its host.
    #[serde(rename = "party")]
    #[strum(serialize = "party")]
    Party,
}

/// What kind of value a boon adds to.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum BoonClass {
    /// One node of the skill tree.
    Skill,
    /// One attribute.
    Attribute,
    /// The capacity for `hp` or `energy`.
    Vital,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Vital {
    Hp,
    Energy,
}
