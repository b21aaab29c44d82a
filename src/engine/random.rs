//! Draws for `random` and `pick`.

use super::dice::{Rng, UnsavedRng};
use super::outcome::StepResult;
use super::{Fault, View};
use crate::language::{Kind, Reason, Value};

impl View<'_> {
    /// Dice for one draw.
    pub(super) fn next_dice(&self) -> StepResult<UnsavedRng> {
        let dice =
            self.dice.ok_or_else(|| Fault::new(Reason::BadValue, "`random` has no dice outside a step"))?;
        let path = dice.path(self.content);
        let position = self.get(path).wrapping_add(dice.draw());
        Ok(UnsavedRng::for_entry(
            self.content.display(Kind::Stream, path.item),
            self.state.seed(),
            position as u64,
            dice.loaded,
        ))
    }

    pub(super) fn random(&self, low: Value, high: Value) -> StepResult<Value> {
        let ends = low.nearly_whole().zip(high.nearly_whole()).filter(|(low, high)| low <= high);
        let Some((low, size)) = ends.and_then(|(low, high)| Some((low, high.abs_diff(low).checked_add(1)?)))
        else {
            return Err(Fault::new(
                Reason::BadValue,
                format!("`random` takes two whole numbers, the lower first, not {low} and {high}"),
            ));
        };
        Ok(low.wrapping_add_unsigned(self.next_dice()?.below(size)).into())
    }
}
