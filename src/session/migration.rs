//! Writes a session as a save that stands on its own under the current content.

use super::{Session, StepKind};
use crate::diagnostic::Result;
use crate::storage::save::{self, Snapshot};

impl Session {
    /// Like a plain save, but its history leads to its state and uses no earlier id.
    pub fn migrated_save(&mut self) -> Result<String> {
        let cursor = self.cursor();
        if self.summary(cursor).kind == StepKind::Drifted {
            self.replay.inputs.pins.entry(cursor).and_modify(|pin| pin.opened = false);
        }
        let (content, mut history) = (self.content(), self.history_to_save());
        let resolver = content.resolver();
        let mut renamed = rustc_hash::FxHashMap::default();
        for step in &mut history.steps {
            step.command = renamed
                .entry(step.command.clone())
                .or_insert_with(|| resolver.renamed_command(&step.command))
                .clone()
                .into();
        }
        for text in history.watches.iter_mut().chain(&mut history.breaks) {
            *text = resolver.renamed_expression(text);
        }
        let loads = history.steps.iter_mut().filter_map(|step| step.unusual.as_mut()?.load.as_mut());
        for held in loads.chain(history.pins.iter_mut().flat_map(|pins| pins.values_mut())) {
            *held = Snapshot::of(content, &held.state(content)?)?;
        }
        save::write(content, self.view().state, Some(&history), &self.unknown)
    }
}
