//! The ids that the library gives and takes. They hold a name, not a position, so they outlast a reload.

use std::fmt;
use std::ops::Deref;

use super::catalog::Catalog;
use super::id::{
    Action, Board, Challenge, Deed, Group, Id, Invariant, Job, Milestone, Named, Offer, Profile,
};
use crate::content::{Perk, PerkGroup};
use crate::language::Kind;

/// A checked id; [`Rules::id`](crate::Rules::id) gives one.
pub trait PublicId: Sealed {}

pub trait Sealed: Copy {
    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn new(name: &'static str) -> Self;

    #[doc(hidden)]
    fn name(self) -> &'static str;
}

pub trait HasPublicId: Named {
    type Public: PublicId;
}

impl Catalog {
    pub fn public_id<T: HasPublicId>(&self, id: Id<T>) -> T::Public {
        Sealed::new(self.name(id))
    }
}

macro_rules! ids {
    ($($type:ident $kind:ident,)*) => {$(
        #[doc = concat!("The id of one `", stringify!($kind), "`. It reads and compares as its text.")]
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $type(&'static str);

        impl $type {
            /// The id as written in content.
            pub fn as_str(self) -> &'static str {
                self.0
            }
        }

        impl PublicId for $type {}

        impl Sealed for $type {
            const KIND: Kind = Kind::$kind;

            fn new(name: &'static str) -> Self {
                Self(name)
            }

            fn name(self) -> &'static str {
                self.0
            }
        }

        impl HasPublicId for $kind {
            type Public = $type;
        }

        impl Deref for $type {
            type Target = str;

            fn deref(&self) -> &str {
                self.0
            }
        }

        impl AsRef<str> for $type {
            fn as_ref(&self) -> &str {
                self.0
            }
        }

        impl PartialEq<&str> for $type {
            fn eq(&self, other: &&str) -> bool {
                self.0 == *other
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.0)
            }
        }
    )*};
}

ids! {
    ProfileId Profile,
    MilestoneId Milestone,
    OfferId Offer,
    ChallengeId Challenge, PerkId Perk, PerkGroupId PerkGroup,
    DeedId Deed,
    JobId Job,
    GroupId Group,
    BoardId Board,
    ActionId Action,
    InvariantId Invariant,
}
