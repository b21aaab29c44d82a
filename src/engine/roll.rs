//! How a step gets its dice, and keeps count of what it drew.

use super::Observer;
use super::dice::{StreamCursor, UnsavedRng};
use super::step::Step;
use crate::content::{Dice, Id, Profile, Slot};
use crate::language::Stored;

impl<O: Observer> Step<'_, O> {
    #[inline(always)]
    pub(super) fn open_stream(&mut self, profile: Id<Profile>, purpose: Dice) -> StreamCursor {
        self.observer.with(|trace| trace.rolled = true);
        let path = profile.of(Id::<Dice>::new(purpose as u32), Stored::Dice);
        self.streams.open(self.content, &self.writes.state, path, self.observer.loaded_dice())
    }

    #[inline(always)]
    pub(super) fn close_stream(&mut self, cursor: StreamCursor) {
        let (path, position) = self.streams.close(cursor);
        self.put(path, position as i64);
    }

    #[inline(always)]
    pub(super) fn roll<T>(
        &mut self,
        profile: Id<Profile>,
        purpose: Dice,
        draw: impl FnOnce(&mut StreamCursor) -> T,
    ) -> T {
        let mut cursor = self.open_stream(profile, purpose);
        let drawn = draw(&mut cursor);
        self.close_stream(cursor);
        drawn
    }

    pub(super) fn post_dice(&self, slot: Id<Slot>) -> UnsavedRng {
        self.observer.with(|trace| trace.rolled = true);
        UnsavedRng::for_post(self.content, &self.writes.state, slot, self.observer.loaded_dice())
    }
}
