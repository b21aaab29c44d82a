//! Ids that have been checked against content, one type for each kind.

use std::fmt;

use crate::language::Kind;

/// A checked id; [`Rules::id`](super::Rules::id) gives one.
pub trait Id: Sealed {}

pub trait Sealed {
    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn new(name: &'static str) -> Self;
}

macro_rules! ids {
    ($($type:ident $kind:ident,)*) => {$(
        #[doc = concat!("The id of one `", stringify!($kind), "`.")]
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $type(&'static str);

        impl $type {
            /// The id as content spells it.
            pub fn as_str(self) -> &'static str {
                self.0
            }
        }

        impl Id for $type {}

        impl Sealed for $type {
            const KIND: Kind = Kind::$kind;

            fn new(name: &'static str) -> Self {
                Self(name)
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.0)
            }
        }
    )*};
}

ids! {
    ProfileId Profile,
    MilestoneId Milestone,
    OfferId Offer,
    ChallengeId Challenge,
    DeedId Deed,
    JobId Job,
    GroupId Group,
    BoardId Board,
    ActionId Action,
}
