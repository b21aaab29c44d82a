//! Says what a command would do, without doing it and without giving the dice away.

use std::cell::RefCell;

use super::{Change, Detail, Ending, Engine, Mark, Note, Trace};
use crate::content::Op;
use crate::language::{Field, Reason};

/// A preview is made for each frame, so it gives up long before a step would.
const WORK: u64 = 20_000;

/// Dice that pass any roll that can be passed, and dice that fail any that can be failed.
const LUCKY: u32 = 1 << 12;
const UNLUCKY: u32 = u32::MAX;

impl Engine {
    /// Tries the command with the best dice and with the worst. What both change is certain; for the rest
    /// it gives the odds. Afterwards the engine has forgotten what its latest step changed.
    pub fn preview(&mut self, op: &Op) -> Vec<Note> {
        let (ending, trace, mut changes) = self.rehearse(op, LUCKY);
        if ending.outcome.reason == Some(Reason::TooMuchWork) {
            return vec![Note::new(Mark::Aside, "too long to preview")];
        }
        let mut notes = Vec::new();
        if trace.rolled {
            let (_, _, unlucky) = self.rehearse(op, UNLUCKY);
            changes.retain(|change| unlucky.contains(change));
            for odds in trace.notes.into_iter().filter(|note| note.mark == Mark::Odds) {
                let odds = Note { depth: 0, ..odds };
                if !notes.contains(&odds) {
                    notes.push(odds);
                }
            }
        } else if !ending.outcome.is_resolved() {
            notes.push(Note::check(false, trace.describe(&ending, &self.content)));
        }
        notes.splice(0..0, changes.iter().map(|change| Note::new(Mark::Change, change)));
        if notes.is_empty() {
            notes.push(Note::new(Mark::Aside, "changes nothing"));
        }
        notes
    }

    fn rehearse(&mut self, op: &Op, dice: u32) -> (Ending, Trace, Vec<Change>) {
        let trace = RefCell::new(Trace::new(Detail::Reasons));
        trace.borrow_mut().loaded_dice = Some(dice);
        let ending = self.transact(&trace, |step| {
            step.limit_work(WORK);
            step.round(op)
        });
        let mut changes = self.changes();
        // How far evidence is ahead is bookkeeping, and would crowd out the rest.
        changes
            .retain(|it| !it.at.is_some_and(|path| matches!(path.field, Field::JobAhead | Field::PostAhead)));
        self.take_back();
        (ending, trace.into_inner(), changes)
    }
}
