//! The log that a game writes for `--follow` and `check`.

use std::io::Write;
use std::panic::Location;
use std::sync::{Mutex, PoisonError};

use crate::diagnostic::{Error, Result};
use crate::text::escape_controls;

/// The mutex is never locked; it makes a game `Sync` whatever it writes to.
#[derive(Default)]
pub struct Log(Option<Mutex<Box<dyn Write + Send>>>);

impl Clone for Log {
    /// What a copy of a game does is no part of the original's history.
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Log {
    pub fn new(writer: impl Write + Send + 'static) -> Self {
        Self(Some(Mutex::new(Box::new(writer))))
    }

    /// `entry` gives the line and its note, and is called only if there is a log. With no note, the
    /// caller's place is the note.
    #[track_caller]
    pub fn write(&mut self, entry: impl FnOnce() -> (String, Option<String>)) -> Result<()> {
        let Some(writer) = &mut self.0 else { return Ok(()) };
        let (writer, caller) = (writer.get_mut().unwrap_or_else(PoisonError::into_inner), Location::caller());
        let (line, note) = entry();
        let note = note.unwrap_or_else(|| format!("{}:{}", caller.file(), caller.line()));
        let text = format!("{}\n", escape_controls(&format!("{line}  # {note}")));
        let written = writer.write_all(text.as_bytes()).and_then(|()| writer.flush());
        written.map_err(|cause| Error::new(format!("cannot write the log: {cause}")))
    }
}
