//! Keeps a session's unsaved work in a journal, and makes a session from one that was left behind.

use std::io;

use super::{ReplayInputs, Session, StepId, Versions};
use crate::diagnostic::{Error, Result};
use crate::storage::journal::{AbandonedJournal, Header, Journal};

/// Has a journal exactly while its session has unsaved work.
#[derive(Default)]
pub struct Recorder {
    recording: Option<Recording>,
    has_failed: bool,
}

struct Recording {
    journal: Journal,
    newest: StepId,
    versions: Option<Versions>,
}

impl Recorder {
    /// Writes what is new since the last call.
    pub fn record(&mut self, session: &Session) -> io::Result<()> {
        let versions = session.versions;
        if self
            .recording
            .as_ref()
            .and_then(|it| it.versions)
            .is_some_and(|it| (it.session, it.saved) != (versions.session, versions.saved))
            || !session.is_unsaved()
        {
            self.discard();
        }
        if !session.is_unsaved() {
            return Ok(());
        }
        let recording = match &mut self.recording {
            Some(recording) => recording,
            None => {
                let file = session.file.as_deref().map(std::path::absolute).transpose()?;
                let header = Header { file, guard: session.guard.clone(), unknown: session.unknown.clone() };
                self.recording.insert(Recording {
                    journal: Journal::create(&session.origin, &header)?,
                    newest: StepId::START,
                    versions: None,
                })
            }
        };
        if recording.versions != Some(versions) {
            let mut history = session.stored_history(recording.newest, |_, _| true);
            history.pins.take_if(|_| recording.versions.is_some_and(|it| it.inputs == versions.inputs));
            // After half a line nothing could be read, so the next call starts another journal.
            if let Err(error) = recording.journal.append(&history) {
                self.recording = None;
                return Err(error);
            }
            (recording.newest, recording.versions) = (session.timeline.newest(), Some(versions));
        }
        Ok(())
    }

    /// True once, so that the user is warned once.
    pub fn is_first_failure(&mut self) -> bool {
        !std::mem::replace(&mut self.has_failed, true)
    }

    pub fn discard(&mut self) {
        if let Some(recording) = self.recording.take() {
            recording.journal.delete();
        }
    }
}

impl Session {
    /// The session that a journal was kept for, under this one's content.
    pub fn recover(&self, abandoned: &AbandonedJournal) -> Result<Self> {
        let (header, history) = abandoned.read().ok_or_else(|| Error::new("the journal is not readable"))?;
        let inputs = ReplayInputs::of_history(self.content().clone(), &history);
        inputs.check_pins()?;
        let mut session = Self::resume(self.origin.clone(), inputs, history, self.progress.clone())?;
        (session.file, session.guard, session.unknown) = (header.file, header.guard, header.unknown);
        session.edited();
        Ok(session)
    }
}
