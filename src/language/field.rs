//! The one table of paths. It feeds reading, writing, saves, completion and the reference page.

use strum::VariantNames;

use super::{Holder, Kind, Status};

/// Who may see and write a stored field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Open to `set`.
    Set,
    /// Written by a rule; read-only.
    Record,
    /// Saved, but with no path.
    Internal,
    /// Kept to save work; rebuilt when a state is read from a file.
    Cache,
}

impl Access {
    pub const fn is_saved(self) -> bool {
        !matches!(self, Self::Cache)
    }

    /// Only a field with a path is listed among a step's changes.
    pub const fn has_path(self) -> bool {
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
    /// A fraction or null.
    Float,
    /// A name or null.
    Name,
    /// One of a few words.
    Word(&'static [&'static str]),
    /// Whatever content made the variable or the value.
    Declared,
}

const ANY: Type = Type::Int(i64::MIN, i64::MAX);
const NATURAL: Type = Type::Int(0, i64::MAX);
const POSITIVE: Type = Type::Int(1, i64::MAX);
const JOB_STATE: Type = Type::Word(&["offered", "active", "ready", "done", "failed"]);
const POST_STATE: Type = Type::Word(&["empty", "active", "ready", "done"]);
const OFFER_STATUS: Type = Type::Word(&["ready", "reused", "blocked"]);

macro_rules! fields {
    ($($holder:ident { $(
        $(stored $stored:ident $access:ident)? $(derived $derived:ident)?: $name:literal $type:expr, $help:literal;
    )* })*) => {
        /// A field that a state holds.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u32)]
        pub enum Stored { $($($($stored,)?)*)* }

        /// A field that is worked out each time that it is read.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Derived { $($($($derived,)?)*)* }

        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Field { Stored(Stored), Derived(Derived) }

        impl Holder {
            pub fn fields(self) -> impl Iterator<Item = Field> + Clone {
                let fields: &[Field] = match self {
                    $(Self::$holder => &[$($(Field::Stored(Stored::$stored))? $(Field::Derived(Derived::$derived))?),*],)*
                };
                fields.iter().copied()
            }

            pub fn stored_fields(self) -> impl Iterator<Item = Stored> + Clone {
                let fields: &[Stored] = match self { $(Self::$holder => &[$($(Stored::$stored,)?)*],)* };
                fields.iter().copied()
            }
        }

        impl Stored {
            pub const ALL: &[Self] = &[$($($(Self::$stored,)?)*)*];

            pub const fn access(self) -> Access {
                match self { $($($(Self::$stored => Access::$access,)?)*)* }
            }

            pub const fn holder(self) -> Holder {
                Field::Stored(self).holder()
            }

            pub const fn name(self) -> &'static str {
                Field::Stored(self).name()
            }

            #[inline]
            pub const fn ty(self) -> Type {
                use Type::*;
                (const { &[$($($({ let _ = Self::$stored; $type },)?)*)*] })[self as usize]
            }
        }

        impl Field {
            pub const ALL: &[Self] = &[$($($(Self::Stored(Stored::$stored))? $(Self::Derived(Derived::$derived))?,)*)*];

            #[inline]
            pub const fn holder(self) -> Holder {
                match self { $($($(Self::Stored(Stored::$stored))? $(Self::Derived(Derived::$derived))? => Holder::$holder,)*)* }
            }

            pub const fn name(self) -> &'static str {
                match self { $($($(Self::Stored(Stored::$stored))? $(Self::Derived(Derived::$derived))? => $name,)*)* }
            }

            pub const fn ty(self) -> Type {
                use Type::*;
                match self { $($($(Self::Stored(Stored::$stored))? $(Self::Derived(Derived::$derived))? => $type,)*)* }
            }

            pub const fn help(self) -> &'static str {
                match self { $($($(Self::Stored(Stored::$stored))? $(Self::Derived(Derived::$derived))? => $help,)*)* }
            }

            pub fn find(holder: Holder, name: &str) -> Option<Self> {
                match (holder, name) {
                    $($((Holder::$holder, $name) => Some($(Self::Stored(Stored::$stored))? $(Self::Derived(Derived::$derived))?),)*)*
                    _ => None,
                }
            }
        }
    };
}

fields! {
    World {
        stored Day Set: "day" POSITIVE, "the day, from 1";
        stored Time Set: "time" NATURAL, "seconds since the start";
        stored Stage Set: "stage" NATURAL, "how far the story has come";
        derived Step: "step" NATURAL, "the number of the current step; 0 at the start";
        stored Seed Internal: "seed" Bits, "what all dice are made from";
        stored Unsettled Cache: "unsettled" Bool, "whether the next settling must look at everything";
        stored StrayPosts Cache: "stray_posts" Bool, "whether a post may have a kind that its board never rolls";
    }
    Var { stored Var Set: "var" Declared, "a variable of the game's"; }
        Value { derived Value: "value" Declared, "a value that content works out"; }
Scope {
        stored Money Set: "money" ANY, "money";
        stored Rep Set: "rep" ANY, "standing, which opens jobs";
        stored Kept Set: "kept" Bool, "whether this machine counts, checks and rolls for the scope";
    }
    Profile {
        stored Earned Set: "earned" Int(0, 1_000_000), "points earned in all";
        stored Unspent Set: "unspent" Int(0, 1_000_000), "points left to spend, at most `earned`";
        stored Downtime Set: "downtime" Bool, "whether the profile is free to learn";
        stored Revision Set: "revision" NATURAL, "rises by one with each purchase";
        stored Injury Set: "injury" NATURAL, "hp lost";
        stored Fatigue Set: "fatigue" NATURAL, "energy lost";
        stored Dead Set: "dead" Bool, "set by the game; no rule clears it";
        stored Unconscious Set: "unconscious" Bool, "set by the game; no rule clears it";
        derived Hp: "hp" ANY, "`max_hp` less `injury`";
        derived MaxHp: "max_hp" ANY, "capacity for hp, with boons";
        derived Energy: "energy" ANY, "`max_energy` less `fatigue`";
        derived MaxEnergy: "max_energy" ANY, "capacity for energy, with boons";
        stored Level Set: "level" POSITIVE, "the level";
        stored LevelMod Set: "level_mod" ANY, "added to the level for kills and an NPC's skills";
        stored Xp Set: "xp" NATURAL, "XP towards the next level";
        derived Tnl: "tnl" ANY, "XP that the next level costs; null at the top level";
        derived Cap: "cap" Float, "how far use can raise a skill";
        stored SpentOtherwise Internal: "spent_otherwise" ANY, "points spent before the start, on perks or by hooks";
        stored Boons Cache: "boons" ANY, "a fingerprint of the profile's boons";
    }
    ProfileVar { stored ProfileVar Set: "var" Declared, "a variable that each profile has"; }
    ProfileValue { derived ProfileValue: "value" Declared, "a value that uses `me`, for this profile"; }
    Trait { stored HasTrait Set: "trait" Bool, "whether the profile has the trait"; }
    Claim {
        stored Claimed Set: "claimed" Bool, "whether the milestone was awarded to the profile";
        stored Gained Internal: "gained" Tally, "the points that the award gave then";
    }
    Attribute {
        stored AttrRaw Set: "raw" Int(1, 100), "the stored score";
        derived AttrValue: "value" ANY, "the score with boons";
    }
    Training {
        stored Points Set: "points" Int(0, 10_000), "points invested";
        derived Score: "score" ANY, "what an attempt rolls against, before modifiers; null if untrained";
    }
    Skill {
        stored SkillRaw Set: "raw" Float, "the stored value; null for an unknown skill, as are the next five";
        derived SkillRawLevel: "raw_level" ANY, "`raw`, rounded down";
        derived SkillValue: "value" Float, "`raw` with boons";
        derived SkillLevel: "level" ANY, "`raw_level` with boons";
        derived SkillProgress: "progress" ANY, "the fraction of `raw`, as 0 to 99";
        derived SkillChance: "chance" Float, "percent chance that a use improves something";
        derived SkillKnown: "known" Bool, "whether the profile has the skill";
    }
    Perk {
        stored PerkRank Set: "rank" NATURAL, "how many ranks the profile has";
        derived PerkNextRank: "next_rank" ANY, "the rank that `learn` would buy";
        derived PerkStatus: "status" OFFER_STATUS, "how `learn` would end";
        derived PerkReason: "reason" Name, "why `learn` would be blocked, or null";
        derived PerkPrice: "price" ANY, "the points that the next rank takes; 0 at the top rank";
        stored PaidRanks Internal: "paid_ranks" NATURAL, "how many of its ranks were bought by `learn`";
        stored PaidPoints Internal: "paid" NATURAL, "the points that those took";
    }
    PerkGroup {
        derived Spent: "spent" ANY, "the points paid for the group's perks";
    }
    PerkCost {
        stored PaidCost Internal: "paid" Float, "how much of this cost was paid for the ranks that were bought";
    }
    Attempt {
        stored AttemptScore Record: "score" ANY, "the score rolled against, with modifiers; null before the first attempt";
        stored AttemptModifier Record: "modifier" ANY, "the challenge's and the traits' modifiers then";
        stored AttemptFaces Record: "faces" Name, "the three dice";
        stored AttemptRoll Record: "roll" ANY, "their total";
        stored AttemptSuccess Record: "success" Bool, "whether it succeeded";
        stored AttemptRevision Record: "revision" ANY, "the challenge's revision then";
        derived AttemptTarget: "target" ANY, "what an attempt would roll against now; null if untrained";
    }
    Dice { stored Dice Internal: "dice" Bits, "how many words of this stream have been drawn"; }
    Offer {
        stored Unlocked Set: "unlocked" Bool, "whether the story has opened the offer";
        stored Purchased Set: "purchased" Bool, "whether it was bought";
        stored Paid Record: "paid" Tally, "the price paid then; null until bought";
        derived OfferStatus: "status" OFFER_STATUS, "as `assess` would say";
        derived OfferReason: "reason" Name, "as `assess` would say";
        derived Price: "price" ANY, "as `assess` would say";
    }
    Challenge {
        stored ChallengeRevision Set: "revision" NATURAL, "rises when the challenge is reopened";
        stored Completed Set: "completed" Bool, "whether anyone has succeeded";
    }
    Job {
        stored JobState Set: "state" JOB_STATE, "where the job stands";
        stored JobHave Set: "have" ANY, "progress towards its need, or how many objectives are met";
        stored JobAhead Set: "ahead" NATURAL, "how far evidence has run ahead of counted deeds";
        stored JobTimes Set: "times" NATURAL, "how often it was handed in";
        stored JobDue Set: "due" Tally, "the day on whose morning it fails; null with no deadline running";
        stored JobReturns Set: "returns" Tally, "the day on which it is offered again; null with no cooldown running";
        stored JobBaseline Set: "baseline" NATURAL, "the evidence when it was taken again";
        stored JobReturned Internal: "returned" NATURAL, "1 once it has come back from a cooldown";
        derived OnOffer: "on_offer" Bool, "whether it can be taken now";
        stored Announced Cache: "announced" Bool, "whether it was on offer when the world last settled";
        stored ActiveJobs Cache: "active_jobs" Bits, "for every 64th job, a bit for each of the 64 from it that is active";
    }
    Objective {
        stored ObjectiveHave Set: "have" NATURAL, "progress towards its need";
        stored ObjectiveMet Set: "met" Bool, "whether it is met";
        stored ObjectiveAhead Set: "ahead" NATURAL, "how far evidence has run ahead of counted deeds";
        stored ObjectiveBaseline Set: "baseline" NATURAL, "the evidence when its job was taken again";
    }
    Group { stored GroupDone Set: "done" NATURAL, "jobs of the group handed in"; }
    Board {
        stored Total Set: "total" NATURAL, "posts handed in, in all";
        stored Serial Set: "serial" NATURAL, "posts rolled, in all";
        derived Posted: "posted" ANY, "slots that hold a post";
        derived BoardDone: "done" ANY, "slots that hold a paid post";
    }
    Post {
        stored PostState Set: "state" POST_STATE, "where the post stands; in an empty slot the other fields are null";
        stored PostKind Set: "kind" Name, "the deed that it counts";
        stored PostParam Set: "param" Name, "the one param that it takes, or null for any";
        stored PostNeed Set: "need" NATURAL, "how many deeds it asks for";
        stored PostHave Set: "have" NATURAL, "progress towards its need";
        stored PostAhead Set: "ahead" NATURAL, "how far evidence has run ahead of counted deeds";
        stored PostMoney Set: "money" ANY, "the money that it pays";
        stored PostRep Set: "rep" ANY, "the rep that it pays";
        stored PostDay Set: "day" ANY, "the day on which it went up";
        stored PostBaseline Set: "baseline" NATURAL, "the evidence when it went up";
    }
    Trigger {
        stored Fired Internal: "fired" Bool, "whether a trigger that runs once has run";
        stored Held Cache: "held" Bool, "whether its `when` was true when the world last settled";
    }
    ProfileTrigger {
        stored FiredFor Internal: "fired" Bool, "whether a trigger that runs once has run for the profile";
        stored HeldFor Cache: "held" Bool, "whether its `when` was true for the profile when the world last settled";
    }
    Stream { stored Draws Internal: "draws" NATURAL, "how many `random`s and `pick`s the entry has drawn"; }
    Invariant { stored Broken Cache: "broken" Bool, "whether it was broken when the world last settled"; }
    Last {
        derived LastStatus: "status" Word(Status::VARIANTS), "how the latest game command or `assess` ended";
        derived LastReason: "reason" Name, "its reason, or null";
        derived LastPoints: "points" ANY, "the points that it gained, spent or asked for";
    }
}

impl Stored {
    /// Whether two states that differ here are different states. A cache can be rebuilt.
    pub fn is_state(self) -> bool {
        self.access().is_saved() || self == Self::Boons
    }

    /// Whether a save leaves it out while its cell is 0, as it always is in a world with no use for it.
    pub fn is_optional(self) -> bool {
        matches!(
            self,
            Self::JobTimes
                | Self::JobDue
                | Self::JobReturns
                | Self::JobBaseline
                | Self::JobReturned
                | Self::ObjectiveAhead
                | Self::ObjectiveBaseline
                | Self::PaidRanks
                | Self::PaidPoints
        )
    }

    /// Whether a value of the right type can still be out of bounds.
    pub fn is_bounded(self) -> bool {
        self.access() == Access::Set && matches!(self.ty(), Type::Int(0.., _) | Type::Float | Type::Declared)
    }
}

impl Field {
    pub fn stored(self) -> Option<Stored> {
        match self {
            Self::Stored(field) => Some(field),
            Self::Derived(_) => None,
        }
    }

    pub fn has_path(self) -> bool {
        self.stored().is_none_or(|field| field.access().has_path())
    }

    pub fn is_settable(self) -> bool {
        self.stored().is_some_and(|field| field.access() == Access::Set)
    }

    /// Whether only a session knows it, so that no content or game command may read it.
    pub fn is_session(self) -> bool {
        self == Self::Derived(Derived::Step) || self.holder() == Holder::Last
    }

    /// The path with placeholders for its keys, as the reference page shows it.
    pub fn pattern(self) -> String {
        let holder = self.holder();
        let (owner, item) = match holder.keys() {
            (Some(Kind::Profile), Some(Kind::Skill)) => ("P", "PATH"),
            (Some(Kind::Profile), Some(Kind::PerkGroup)) => ("P", "GROUP"),
            (Some(Kind::Profile), _) => ("P", "ID"),
            (Some(Kind::Scope), _) => ("SCOPE", ""),
            (Some(Kind::Objective), _) => ("ID", "ID"),
            _ => ("ID", "N"),
        };
        holder.display(self.name(), owner, item)
    }
}

impl From<Stored> for Field {
    fn from(field: Stored) -> Self {
        Self::Stored(field)
    }
}

impl From<Derived> for Field {
    fn from(field: Derived) -> Self {
        Self::Derived(field)
    }
}
