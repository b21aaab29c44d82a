//! What the entries of all sections share.

use super::shape::{At, Given, Whole};
use crate::content::Entry;

pub const MOST_WEIGHT: i64 = 1_000_000_000;
pub type Weight = Whole<0, MOST_WEIGHT>;

/// An entry of a section that gives out ids.
pub trait Listed {
    /// The id and the earlier ids.
    fn ids(&self) -> (&Given<String>, &[At<String>]);
    fn describe(&self, entry: &mut Entry);
    /// The heading under which screens fold it.
    fn group(&self) -> Option<&At<String>>;
}

/// A record that starts with the fields that every list entry has. `folded by` names its `group` field.
macro_rules! listed {
    ($record:ident $(folded by $group:ident)? { $($fields:tt)* }) => {
        record!($record {
            /// The name by which commands, expressions and saves refer to it.
            id: String where required,
            /// What the screen calls it.
            title: String,
            /// A longer description, shown in the inspector.
            text: String,
            /// Earlier ids, oldest first, which saves and histories may still use.
            was: Names,
            $($fields)*
        });

        impl Listed for $record {
            fn ids(&self) -> (&Given<String>, &[At<String>]) {
                (&self.id, self.was.list())
            }

            fn describe(&self, entry: &mut Entry) {
                (entry.title, entry.text) = (self.title.cloned(), self.text.cloned());
            }

            fn group(&self) -> Option<&At<String>> {
                None $(.or(self.$group.get()))?
            }
        }
    };
}

pub(super) use listed;
