//! Interned text, so that a value is one machine word and a step does no string work.
//!
//! The table belongs to the process and only grows, which keeps a symbol valid through reloads. Symbol
//! numbers depend on the order of interning, so they never reach a file or decide an order of output.

use std::fmt;
use std::sync::{LazyLock, PoisonError, RwLock};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use strum::VariantNames;

use super::{Status, WorkState};

/// A name or a short text that is cheap to copy and compare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

/// States and statuses come first, so that reading one needs no look-up. Number 0 stands for none.
static TABLE: LazyLock<RwLock<IndexSet<&'static str, FxBuildHasher>>> = LazyLock::new(|| {
    RwLock::new(["\0"].iter().chain(WorkState::VARIANTS).chain(Status::VARIANTS).copied().collect())
});

impl Symbol {
    pub(crate) fn new(text: &str) -> Self {
        let known = TABLE.read().unwrap_or_else(PoisonError::into_inner).get_index_of(text);
        let index = known.unwrap_or_else(|| {
            let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
            table.insert_full(String::from(text).leak()).0
        });
        Self(index as u32)
    }

    /// The text.
    pub fn as_str(self) -> &'static str {
        let table = TABLE.read().unwrap_or_else(PoisonError::into_inner);
        table.get_index(self.0 as usize).copied().unwrap_or_default()
    }

    /// The state that it names, if it names one.
    pub(crate) fn work_state(self) -> Option<WorkState> {
        WorkState::from_repr(self.0.checked_sub(1)?.try_into().ok()?)
    }

    pub(crate) fn number(self) -> u32 {
        self.0
    }

    pub(crate) fn from_number(number: u32) -> Option<Self> {
        (number != 0).then_some(Self(number))
    }
}

impl From<WorkState> for Symbol {
    fn from(state: WorkState) -> Self {
        Self(1 + state as u32)
    }
}

impl From<Status> for Symbol {
    fn from(status: Status) -> Self {
        match status {
            Status::Ready => WorkState::Ready.into(),
            _ => Self(1 + WorkState::VARIANTS.len() as u32 + status as u32),
        }
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl serde::Serialize for Symbol {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
