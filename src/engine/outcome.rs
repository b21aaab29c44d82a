//! How a command ends.

use std::fmt;

use serde::Serialize;

use super::Stopped;
use crate::content::{Content, Place};
use crate::diagnostic::Diagnostic;
use crate::language::{Reason, Status, Value};

/// A command's status, with its reason and points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// Why it was blocked, or failed.
    pub reason: Option<Reason>,
    /// Points gained by an award, or an offer's price; otherwise 0.
    pub points: i64,
}

impl Outcome {
    pub(crate) const RESOLVED: Self = Self::plain(Status::Resolved);
    pub(crate) const REUSED: Self = Self::plain(Status::Reused);

    pub(crate) const fn plain(status: Status) -> Self {
        Self { status, reason: None, points: 0 }
    }

    pub(crate) const fn blocked(reason: Reason) -> Self {
        Self { status: Status::Blocked, reason: Some(reason), points: 0 }
    }

    pub(crate) fn is_resolved(self) -> bool {
        self.status == Status::Resolved
    }
}

impl fmt::Display for Outcome {
    /// The status, and the reason in words with its id.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.status, self.reason) {
            (Status::Error, Some(reason @ Reason::Authored(_))) => write!(f, "error ({reason})"),
            (status, Some(reason)) => write!(f, "{status}: {} ({reason})", reason.words()),
            (Status::Reused, None) => f.write_str("reused: nothing was left to do"),
            (Status::Complete, None) => f.write_str("complete: someone has succeeded already"),
            (status, None) => write!(f, "{status}"),
        }
    }
}

/// What ends a step in an error.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub reason: Reason,
    pub message: String,
    /// The innermost piece of content that was running.
    pub place: Option<Place>,
}

pub type StepResult<T> = Result<T, Box<Fault>>;
pub type CommandResult = StepResult<Outcome>;

impl Fault {
    /// What stands for a value that could not be worked out, in a table of values.
    pub fn placeholder(&self) -> Value {
        format!("error ({})", self.reason).as_str().into()
    }

    #[cold]
    pub fn new(reason: Reason, message: impl fmt::Display) -> Box<Self> {
        Box::new(Self { reason, message: message.to_string(), place: None })
    }

    #[cold]
    pub fn overflow() -> Box<Self> {
        Self::new(Reason::Arithmetic, "a number overflows")
    }

    /// Names the place, unless a deeper one is named already.
    pub fn at(mut self: Box<Self>, place: Option<Place>) -> Box<Self> {
        self.place = self.place.or(place);
        self
    }

    pub fn diagnostic(&self, content: &Content) -> Diagnostic {
        Diagnostic {
            sites: self.place.map(|it| content.site(it)).into_iter().collect(),
            ..Diagnostic::new(&self.message)
        }
    }

    /// The cause, and its place in content, on one line.
    pub fn describe(&self, content: &Content) -> String {
        let message = crate::text::clip(&self.message, 600);
        let place =
            self.place.map(|place| content.locate(place)).map(|(file, line)| format!(", at {file}:{line}"));
        crate::text::escape_controls(&format!("{message}{}", place.unwrap_or_default())).into()
    }
}

impl From<Stopped> for Box<Fault> {
    fn from(_: Stopped) -> Self {
        Fault::new(Reason::Stopped, "stopped")
    }
}

/// A number that was worked out in 128 bits, if it fits 64.
#[inline]
pub fn fit(wide: i128) -> StepResult<i64> {
    i64::try_from(wide).map_err(|_| Fault::overflow())
}

#[inline]
pub fn finite(x: f64) -> StepResult<f64> {
    if x.is_finite() { Ok(x) } else { Err(Fault::overflow()) }
}

/// How a whole step ended.
#[derive(Debug, Clone, PartialEq)]
pub struct Ending {
    pub outcome: Outcome,
    pub fault: Option<Box<Fault>>,
    /// What replaying it costs, in commands run and things visited.
    pub work: u64,
    /// An invariant that held before is broken.
    pub broke: bool,
    /// An observed value was not ours.
    pub diverged: bool,
    /// How the command, or a round of its `repeat`, ended if the rules did not let it happen.
    pub refusal: Option<Outcome>,
}

impl Ending {
    pub fn failed(fault: Box<Fault>) -> Self {
        let outcome = Outcome { status: Status::Error, reason: Some(fault.reason), points: 0 };
        Self { fault: Some(fault), ..outcome.into() }
    }

    /// Whether it stops a script, unless its line starts with `try`.
    pub fn is_failure(&self) -> bool {
        self.fault.is_some() || self.broke
    }

    /// The line that replays the command in a script or a log.
    pub fn script_line(&self, command: &str) -> String {
        if self.is_failure() || self.refusal.is_some() { format!("try {command}") } else { command.into() }
    }

    pub fn was_stopped(&self) -> bool {
        self.outcome.reason == Some(Reason::Stopped)
    }

    /// The status with its reason, and an error's cause.
    pub fn describe(&self, content: &Content) -> String {
        match &self.fault {
            Some(fault) => format!("error: {} ({})", fault.describe(content), fault.reason),
            None => self.outcome.to_string(),
        }
    }
}

impl From<Outcome> for Ending {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, fault: None, work: 1, broke: false, diverged: false, refusal: None }
    }
}
