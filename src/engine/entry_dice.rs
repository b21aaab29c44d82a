//! The dice of `random` and `pick`. Each entry of content has its own, keyed by its oldest id, so that
//! editing one entry moves no other's. Typed commands share one more.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use crate::content::{Content, Entity, Path};
use crate::language::Stored;

/// Lets an expression draw although it cannot write: the step adds the draws to the state afterwards.
pub struct EntryDice {
    /// Whose hook or gift is being worked out.
    pub owner: Option<Entity>,
    /// Draws that the state does not count yet. It is atomic only so that a view can be shared.
    pending: AtomicI64,
    /// In a preview, the word that every die shows.
    pub loaded: Option<u32>,
}

impl EntryDice {
    #[inline]
    pub fn new(loaded: Option<u32>) -> Self {
        Self { owner: None, pending: 0.into(), loaded }
    }

    /// Counts a draw, and gives how many were pending before it.
    pub fn draw(&self) -> i64 {
        self.pending.fetch_add(1, Relaxed)
    }

    #[inline(always)]
    pub fn has_pending(&mut self) -> bool {
        *self.pending.get_mut() != 0
    }

    pub fn take_pending(&mut self) -> i64 {
        std::mem::take(self.pending.get_mut())
    }

    /// Where the state counts the owner's draws.
    pub fn path(&self, content: &Content) -> Path {
        let of_entry = |Entity { kind, number }| {
            let entry = &content.entries(kind)[number as usize];
            *entry.stream.get_or_init(|| content.stream(&format!("{kind} {}", entry.key)))
        };
        Path {
            field: Stored::Draws,
            owner: 0,
            item: self.owner.map_or_else(|| content.stream("commands"), of_entry),
        }
    }
}
