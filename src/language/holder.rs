//! The things that have fields, and how their paths are written.

use super::Kind;

/// The thing that a field belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumCount, strum::VariantArray)]
pub enum Holder {
    World,
    Var,
    Value,
    Scope,
    Profile,
    ProfileVar,
    ProfileValue,
    Trait,
    Claim,
    Attribute,
    Training,
    Skill,
    Perk,
    PerkGroup,
    PerkCost,
    Attempt,
    Dice,
    Offer,
    Challenge,
    Job,
    Objective,
    Group,
    Board,
    Post,
    Trigger,
    ProfileTrigger,
    Stream,
    Invariant,
    Last,
}

impl Holder {
    /// What picks one holder out: its owner and, within a profile, an item.
    pub const fn keys(self) -> (Option<Kind>, Option<Kind>) {
        const PROFILE: Option<Kind> = Some(Kind::Profile);
        match self {
            Self::World | Self::Last => (None, None),
            Self::Var => (Some(Kind::Var), None),
            Self::Value => (Some(Kind::Value), None),
            Self::ProfileVar => (PROFILE, Some(Kind::ProfileVar)),
            Self::ProfileValue => (PROFILE, Some(Kind::ProfileValue)),
            Self::Scope => (Some(Kind::Scope), None),
            Self::Profile => (PROFILE, None),
            Self::Trait => (PROFILE, Some(Kind::Trait)),
            Self::Claim => (PROFILE, Some(Kind::Milestone)),
            Self::Attribute => (PROFILE, Some(Kind::Attribute)),
            Self::Training => (PROFILE, Some(Kind::Training)),
            Self::Skill => (PROFILE, Some(Kind::Skill)),
            Self::Perk => (PROFILE, Some(Kind::Perk)),
            Self::PerkGroup => (PROFILE, Some(Kind::PerkGroup)),
            Self::PerkCost => (PROFILE, Some(Kind::PerkCost)),
            Self::Attempt => (PROFILE, Some(Kind::Challenge)),
            Self::Dice => (PROFILE, Some(Kind::Dice)),
            Self::Offer => (Some(Kind::Offer), None),
            Self::Challenge => (Some(Kind::Challenge), None),
            Self::Job => (Some(Kind::Job), None),
            Self::Objective => (Some(Kind::Objective), None),
            Self::Group => (Some(Kind::Group), None),
            Self::Board => (Some(Kind::Board), None),
            Self::Post => (Some(Kind::Slot), None),
            Self::Trigger => (Some(Kind::Trigger), None),
            Self::ProfileTrigger => (PROFILE, Some(Kind::Trigger)),
            Self::Stream => (None, Some(Kind::Stream)),
            Self::Invariant => (Some(Kind::Invariant), None),
        }
    }

    /// The word before the brackets in `job[ID].have` or `P.attr[ID].raw`.
    pub const fn word(self) -> Option<&'static str> {
        Some(match self {
            Self::Attribute => "attr",
            Self::Training => "training",
            Self::Skill => "skill",
            Self::Perk => "perk",
            Self::Attempt => "attempt",
            Self::Offer => "offer",
            Self::Challenge => "challenge",
            Self::Job => "job",
            Self::Group => "group",
            Self::Board => "board",
            Self::Invariant => "invariant",
            _ => return None,
        })
    }

    /// Formats the path of the field `name`, given its keys. For a post they are its board and slot, and
    /// for an objective its job and its own id.
    pub fn display(self, name: &str, owner: &str, item: &str) -> String {
        match (self, self.word()) {
            (Self::World, _) => name.into(),
            (Self::Last, _) => format!("last.{name}"),
            (Self::Var | Self::Value | Self::Trigger, _) => format!("{name}[{owner}]"),
            (Self::Stream, _) => format!("{name}[{item}]"),
            (Self::Post, _) => format!("board[{owner}].post[{item}].{name}"),
            (Self::Objective, _) => format!("job[{owner}].objective[{item}].{name}"),
            (Self::Scope | Self::Profile, _) => format!("{owner}.{name}"),
            (_, None) => format!("{owner}.{name}[{item}]"),
            (_, Some(word)) if self.keys().1.is_some() => format!("{owner}.{word}[{item}].{name}"),
            (_, Some(word)) => format!("{word}[{owner}].{name}"),
        }
    }
}
