//! The one table of paths. It feeds reading, writing, saves, completion and the reference page.

use strum::VariantNames;

use super::{Kind, Status};

/// The thing that a field belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumCount, strum::VariantArray)]
pub enum Holder {
    World,
    Var,
    Scope,
    Profile,
    Trait,
    Claim,
    Attribute,
    Training,
    Skill,
    Attempt,
    Dice,
    Offer,
    Challenge,
    Job,
    Group,
    Board,
    Post,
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
            Self::Scope => (Some(Kind::Scope), None),
            Self::Profile => (PROFILE, None),
            Self::Trait => (PROFILE, Some(Kind::Trait)),
            Self::Claim => (PROFILE, Some(Kind::Milestone)),
            Self::Attribute => (PROFILE, Some(Kind::Attribute)),
            Self::Training => (PROFILE, Some(Kind::Training)),
            Self::Skill => (PROFILE, Some(Kind::Skill)),
            Self::Attempt => (PROFILE, Some(Kind::Challenge)),
            Self::Dice => (PROFILE, Some(Kind::Dice)),
            Self::Offer => (Some(Kind::Offer), None),
            Self::Challenge => (Some(Kind::Challenge), None),
            Self::Job => (Some(Kind::Job), None),
            Self::Group => (Some(Kind::Group), None),
            Self::Board => (Some(Kind::Board), None),
            Self::Post => (Some(Kind::Slot), None),
            Self::Invariant => (Some(Kind::Invariant), None),
        }
    }

    /// The word before the brackets in `job[ID].have` or `P.attr[ID].raw`.
    pub const fn word(self) -> Option<&'static str> {
        Some(match self {
            Self::Attribute => "attr",
            Self::Training => "training",
            Self::Skill => "skill",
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

    /// Spells the path of the field `name`, given its keys. For a post they are its board and slot.
    pub fn display(self, name: &str, owner: &str, item: &str) -> String {
        match (self, self.word()) {
            (Self::World, _) => name.into(),
            (Self::Last, _) => format!("last.{name}"),
            (Self::Var, _) => format!("{name}[{owner}]"),
            (Self::Post, _) => format!("board[{owner}].post[{item}].{name}"),
            (Self::Scope | Self::Profile, _) => format!("{owner}.{name}"),
            (_, None) => format!("{owner}.{name}[{item}]"),
            (_, Some(word)) if self.keys().1.is_some() => format!("{owner}.{word}[{item}].{name}"),
            (_, Some(word)) => format!("{word}[{owner}].{name}"),
        }
    }
}

/// Where a field's value comes from, and who may touch it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Stored, and open to `set`.
    Set,
    /// Stored by a rule; read-only.
    Record,
    /// Worked out at each look.
    Derived,
    /// Known to the session only.
    Session,
    /// Stored and saved, but with no path.
    Ledger,
    /// Stored to save work; rebuilt when a state is read from a file.
    Cache,
}

impl Access {
    pub const fn is_stored(self) -> bool {
        !matches!(self, Self::Derived | Self::Session)
    }

    pub const fn is_saved(self) -> bool {
        matches!(self, Self::Set | Self::Record | Self::Ledger)
    }

    pub const fn has_path(self) -> bool {
        !matches!(self, Self::Ledger | Self::Cache)
    }

    /// Whether a write shows among a step's changes.
    pub const fn is_shown(self) -> bool {
        matches!(self, Self::Set | Self::Record)
    }
}

/// What a field holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Bool,
    /// A whole number with its bounds.
    Int(i64, i64),
    /// A positive whole number, or null.
    Tally,
    /// An unsigned 64-bit number.
    Bits,
    /// A fraction that is not negative, or null.
    Float,
    /// A name or null.
    Name,
    /// One of a few words.
    Word(&'static [&'static str]),
    /// Whatever the variable was declared as.
    Declared,
}

const ANY: Type = Type::Int(i64::MIN, i64::MAX);
const NATURAL: Type = Type::Int(0, i64::MAX);
const POSITIVE: Type = Type::Int(1, i64::MAX);
const JOB_STATE: Type = Type::Word(&["offered", "active", "ready", "done"]);
const POST_STATE: Type = Type::Word(&["empty", "active", "ready", "done"]);
const OFFER_STATUS: Type = Type::Word(&["ready", "reused", "blocked"]);

macro_rules! fields {
    ($($holder:ident { $($field:ident $name:literal $access:ident $type:expr, $help:literal;)* })*) => {
        /// One kind of value in a world.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Field { $($($field,)*)* }

        impl Holder {
            pub fn fields(self) -> impl Iterator<Item = Field> + Clone {
                let fields: &[Field] = match self { $(Self::$holder => &[$(Field::$field),*],)* };
                fields.iter().copied()
            }
        }

        impl Field {
            pub const ALL: &[Self] = &[$($(Self::$field,)*)*];

            pub const fn holder(self) -> Holder {
                match self { $($(Self::$field => Holder::$holder,)*)* }
            }

            pub const fn name(self) -> &'static str {
                match self { $($(Self::$field => $name,)*)* }
            }

            pub const fn access(self) -> Access {
                match self { $($(Self::$field => Access::$access,)*)* }
            }

            #[inline]
            pub const fn ty(self) -> Type {
                use Type::*;
                (const { &[$($($type,)*)*] })[self as usize]
            }

            pub const fn help(self) -> &'static str {
                match self { $($(Self::$field => $help,)*)* }
            }

            pub fn find(holder: Holder, name: &str) -> Option<Self> {
                match (holder, name) {
                    $($((Holder::$holder, $name) => Some(Self::$field),)*)*
                    _ => None,
                }
            }
        }
    };
}

fields! {
    World {
        Day "day" Set POSITIVE, "the day, from 1";
        Time "time" Set NATURAL, "seconds since the start";
        Stage "stage" Set NATURAL, "how far the story has come";
        Step "step" Session NATURAL, "the number of the current step; 0 at the start";
        Seed "seed" Ledger Bits, "what all dice are made from";
        Unsettled "unsettled" Cache Bool, "whether the next settling must look at everything";
        StrayPosts "stray_posts" Cache Bool, "whether a post may have a kind that its board never rolls";
    }
    Var { Var "var" Set Declared, "a variable of the game's"; }
    Scope {
        Money "money" Set ANY, "money";
        Rep "rep" Set ANY, "standing, which opens jobs";
        Kept "kept" Set Bool, "whether this machine counts, checks and rolls for the scope";
    }
    Profile {
        Earned "earned" Set Int(0, 1_000_000), "points earned in all";
        Unspent "unspent" Set Int(0, 1_000_000), "points left to spend, at most `earned`";
        Downtime "downtime" Set Bool, "whether the profile is free to learn";
        Revision "revision" Set NATURAL, "rises by one with each purchase";
        Injury "injury" Set NATURAL, "hp lost";
        Fatigue "fatigue" Set NATURAL, "energy lost";
        Dead "dead" Set Bool, "set by the game; no rule clears it";
        Unconscious "unconscious" Set Bool, "set by the game; no rule clears it";
        Hp "hp" Derived ANY, "`max_hp` less `injury`";
        MaxHp "max_hp" Derived ANY, "capacity for hp, with boons";
        Energy "energy" Derived ANY, "`max_energy` less `fatigue`";
        MaxEnergy "max_energy" Derived ANY, "capacity for energy, with boons";
        Level "level" Set POSITIVE, "the level";
        LevelMod "level_mod" Set ANY, "added to the level for kills and an NPC's skills";
        Xp "xp" Set NATURAL, "XP towards the next level";
        Tnl "tnl" Derived ANY, "XP that the next level costs";
        Cap "cap" Derived Float, "how far use can raise a skill";
        SpentOtherwise "spent_otherwise" Ledger ANY, "points spent before the start or taken by hooks";
        Boons "boons" Cache ANY, "a fingerprint of the profile's boons";
    }
    Trait { HasTrait "trait" Set Bool, "whether the profile has the trait"; }
    Claim {
        Claimed "claimed" Set Bool, "whether the milestone was awarded to the profile";
        Gained "gained" Ledger Tally, "the points that the award gave then";
    }
    Attribute {
        AttrRaw "raw" Set Int(1, 100), "the stored score";
        AttrValue "value" Derived ANY, "the score with boons";
    }
    Training {
        Points "points" Set Int(0, 10_000), "points invested";
        Score "score" Derived ANY, "what an attempt rolls against, before modifiers; null if untrained";
    }
    Skill {
        SkillRaw "raw" Set Float, "the stored value; null for an unknown skill, as are the next five";
        SkillRawLevel "raw_level" Derived ANY, "`raw`, rounded down";
        SkillValue "value" Derived Float, "`raw` with boons";
        SkillLevel "level" Derived ANY, "`raw_level` with boons";
        SkillProgress "progress" Derived ANY, "the fraction of `raw`, as 0 to 99";
        SkillChance "chance" Derived Float, "percent chance that a use improves something";
        SkillKnown "known" Derived Bool, "whether the profile has the skill";
    }
    Attempt {
        AttemptScore "score" Record ANY, "the score rolled against, with modifiers; null before the first attempt";
        AttemptModifier "modifier" Record ANY, "the challenge's and the traits' modifiers then";
        AttemptFaces "faces" Record Name, "the three dice";
        AttemptRoll "roll" Record ANY, "their total";
        AttemptSuccess "success" Record Bool, "whether it succeeded";
        AttemptRevision "revision" Record ANY, "the challenge's revision then";
    }
    Dice { Dice "dice" Ledger Bits, "how many words of this stream have been drawn"; }
    Offer {
        Unlocked "unlocked" Set Bool, "whether the story has opened the offer";
        Purchased "purchased" Set Bool, "whether it was bought";
        Paid "paid" Record Tally, "the price paid then; null until bought";
        OfferStatus "status" Derived OFFER_STATUS, "as `assess` would say";
        OfferReason "reason" Derived Name, "as `assess` would say";
        Price "price" Derived ANY, "as `assess` would say";
    }
    Challenge {
        ChallengeRevision "revision" Set NATURAL, "rises when the challenge is reopened";
        Completed "completed" Set Bool, "whether anyone has succeeded";
    }
    Job {
        JobState "state" Set JOB_STATE, "where the job stands";
        JobHave "have" Set ANY, "progress towards its need";
        JobAhead "ahead" Set NATURAL, "how far evidence has run ahead of counted deeds";
        OnOffer "on_offer" Derived Bool, "whether it can be taken now";
        Announced "announced" Cache Bool, "whether it was on offer when the world last settled";
    }
    Group { GroupDone "done" Set NATURAL, "jobs of the group handed in"; }
    Board {
        Total "total" Set NATURAL, "posts handed in, in all";
        Serial "serial" Set NATURAL, "posts rolled, in all";
        Posted "posted" Derived ANY, "slots that hold a post";
        BoardDone "done" Derived ANY, "slots that hold a paid post";
    }
    Post {
        PostState "state" Set POST_STATE, "where the post stands; in an empty slot the other fields are null";
        PostKind "kind" Set Name, "the deed that it counts";
        PostParam "param" Set Name, "the one param that it takes, or null for any";
        PostNeed "need" Set NATURAL, "how many deeds it asks for";
        PostHave "have" Set NATURAL, "progress towards its need";
        PostAhead "ahead" Set NATURAL, "how far evidence has run ahead of counted deeds";
        PostMoney "money" Set ANY, "the money that it pays";
        PostRep "rep" Set ANY, "the rep that it pays";
        PostDay "day" Set ANY, "the day on which it went up";
        PostBaseline "baseline" Set NATURAL, "the evidence when it went up";
    }
    Invariant { Broken "broken" Cache Bool, "whether it was broken when the world last settled"; }
    Last {
        LastStatus "status" Session Word(Status::VARIANTS), "how the latest game command or `assess` ended";
        LastReason "reason" Session Name, "its reason, or null";
        LastPoints "points" Session ANY, "the points that it gained, spent or asked for";
    }
}

impl Field {
    /// Whether two states that differ here are different states. A cache can be rebuilt.
    pub fn is_state(self) -> bool {
        self.access().is_saved() || self == Self::Boons
    }

    /// Whether a value of the right type can still be out of bounds.
    pub fn is_bounded(self) -> bool {
        self.access() == Access::Set && matches!(self.ty(), Type::Int(0.., _) | Type::Float)
    }

    /// The path with placeholders for its keys, as the reference page shows it.
    pub fn pattern(self) -> String {
        let holder = self.holder();
        let (owner, item) = match holder.keys() {
            (Some(Kind::Profile), Some(Kind::Skill)) => ("P", "PATH"),
            (Some(Kind::Profile), _) => ("P", "ID"),
            (Some(Kind::Scope), _) => ("SCOPE", ""),
            _ => ("ID", "N"),
        };
        holder.display(self.name(), owner, item)
    }
}
