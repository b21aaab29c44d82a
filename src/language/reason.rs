//! Why a command was blocked or failed.

use std::fmt;

use serde::Serialize;

use super::Symbol;

macro_rules! reasons {
    ($($name:ident $id:literal $words:literal,)*) => {
        /// Why a command was blocked or failed.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Reason {
            $(#[doc = concat!("`", $id, "`: ", $words, ".")] $name,)*
            /// A key of `requires`, or the word given to `fail`.
            Authored(Symbol),
        }

        impl Reason {
            pub(crate) const BUILT_IN: &[Self] = &[$(Self::$name),*];

            /// The stable id, such as `jobs.low-rep`.
            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$name => $id,)*
                    Self::Authored(id) => id.as_str(),
                }
            }

            pub(crate) fn words(self) -> &'static str {
                match self {
                    $(Self::$name => $words,)*
                    Self::Authored(_) => "a requirement is not met",
                }
            }
        }
    };
}

reasons! {
    Locked "rpg.development-locked" "the offer is not unlocked",
    DowntimeRequired "rpg.downtime-required" "it needs downtime",
    AttributeLimit "rpg.attribute-limit" "a dependent attribute would pass 100",
    InsufficientPoints "rpg.insufficient-points" "too few unspent points",
    TrainingRequired "rpg.training-required" "it cannot be tried untrained",
    TooDifficult "rpg.too-difficult" "the score would be under 3",
    TooLittle "costs.too-little" "there is too little to pay a cost",
    NotFor "actions.not-for" "it is not for this profile",
    TopLevel "skills.top-level" "there is no higher level",
    InsufficientXp "skills.insufficient-xp" "too little XP for the next level",
    PerkAfter "perks.after" "other perks must be learnt first",
    PerkExcluded "perks.excluded" "a perk that excludes it was learnt",
    OutOfOrder "jobs.out-of-order" "an earlier objective comes first",
    After "jobs.after" "other jobs must be handed in first",
    Excluded "jobs.excluded" "a job that excludes it was taken",
    LowRep "jobs.low-rep" "too little rep",
    EarlyStage "jobs.early-stage" "too early in the story",
    NotActive "jobs.not-active" "the job has not been taken",
    NotReady "jobs.not-ready" "there is no finished work to hand in",
    NoReceipt "rpg.no-receipt" "the profile has no receipt for the milestone",
    Bound "step.bound" "a value would leave its bounds",
    Arithmetic "step.arithmetic" "overflow, or division by zero",
    BadValue "step.bad-value" "a value does not fit where it is used",
    Expectation "step.expect" "an `expect` is false",
    TooDeep "step.too-deep" "hooks are nested too deeply",
    Unsettled "step.unsettled" "the world does not settle",
    TooMuchWork "step.too-much-work" "the step passes a limit",
    Gone "step.gone" "the step names something that content lacks",
    Unreadable "step.unreadable" "the save held something unreadable for a value; `set` it first",
    Stopped "step.stopped" "it was stopped before it ended",
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl Serialize for Reason {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}
