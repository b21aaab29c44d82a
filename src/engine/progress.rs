//! Lets another thread watch long work and stop it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::diagnostic::Error;

/// A shared handle: the worker reports to it, and the screen reads or stops it.
#[derive(Debug, Clone, Default)]
pub struct ProgressHandle {
    shared: Arc<Shared>,
    /// It belongs to a subtask, so only the parent's progress is shown.
    silent: bool,
}

#[derive(Debug, Default)]
struct Shared {
    stop: AtomicBool,
    done: AtomicU64,
    total: AtomicU64,
}

/// The work was stopped on request, and left everything as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stopped;

impl From<Stopped> for Error {
    fn from(_: Stopped) -> Self {
        Self::new("stopped; nothing was changed")
    }
}

impl ProgressHandle {
    /// A handle that stops with this one, but reports no progress.
    pub fn silenced(&self) -> Self {
        Self { silent: true, ..self.clone() }
    }

    pub fn report(&self, done: u64, total: u64) -> Result<(), Stopped> {
        if !self.silent {
            self.shared.done.store(done, Relaxed);
            self.shared.total.store(total, Relaxed);
        }
        self.check()
    }

    pub fn check(&self) -> Result<(), Stopped> {
        if self.shared.stop.load(Relaxed) { Err(Stopped) } else { Ok(()) }
    }

    /// Done and total, as of the latest report.
    pub fn done_and_total(&self) -> (u64, u64) {
        (self.shared.done.load(Relaxed), self.shared.total.load(Relaxed))
    }

    pub fn stop(&self) {
        self.shared.stop.store(true, Relaxed);
    }

    /// Makes it ready for the next piece of work.
    pub fn reset(&self) {
        self.shared.stop.store(false, Relaxed);
        self.shared.total.store(0, Relaxed);
    }
}
