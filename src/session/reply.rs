//! What a command gives back. Each interface formats it in its own way.

use std::sync::Arc;

use super::{Report, StepId};
use crate::content::{CompiledCommand, Expr, Path};
use crate::diagnostic::{Error, SpanError};
use crate::engine::{Change, Event, Note, Outcome, Stopped};
use crate::language::Value;

pub type Answer = Result<Reply, Refusal>;

#[derive(Debug)]
pub enum Reply {
    /// A blank line or a comment.
    Nothing,
    /// A step that ended in no error, when no detail is asked for.
    Ran(Outcome),
    Step(Arc<Report>),
    /// The steps that `play` made, and the last of them if it ended in an error or broke an invariant.
    Played(Vec<StepId>, Option<Arc<Report>>),
    Assessed(Outcome, Option<Event>),
    Value(Value),
    /// An `expect` that held.
    Held,
    /// An `expect` that did not hold, an expression that could not be worked out or has no route, and why.
    Failed(String, Vec<Note>),
    Notes(Vec<Note>),
    /// The commands that make an expression true from here.
    Route(Vec<CompiledCommand>),
    /// The steps that changed an expression, and the stored paths that it reads.
    History(Expr, Vec<Visit>, Vec<Path>),
    Changes(Vec<Change>),
    /// The branch was replayed under other content, skips or pins.
    Replayed {
        message: String,
        changed: usize,
        first: Option<StepId>,
    },
    /// The cursor moved, or something else was done that a sentence tells.
    Done(String),
}

/// One step at which a value changed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Visit {
    pub step: StepId,
    pub from: Value,
    pub to: Value,
}

impl Reply {
    /// Whether it stops a script.
    pub fn is_failure(&self) -> bool {
        match self {
            Self::Step(report) => report.ending.is_failure(),
            Self::Played(_, failed) => failed.is_some(),
            Self::Failed(..) => true,
            _ => false,
        }
    }
}

/// Why a line had no effect at all.
#[derive(Debug)]
pub enum Refusal {
    /// It could not be understood.
    SpanError(SpanError),
    /// It was understood, but could not be carried out.
    Error(Error),
}

impl From<SpanError> for Refusal {
    fn from(error: SpanError) -> Self {
        Self::SpanError(error)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<Stopped> for Refusal {
    fn from(stopped: Stopped) -> Self {
        Self::Error(stopped.into())
    }
}

impl Refusal {
    /// With the line that was refused as its place.
    pub fn in_line(self, file: &str, number: usize, text: &str) -> Error {
        match self {
            Self::SpanError(error) => error.in_line(file, number, text).into(),
            Self::Error(mut error) => {
                for problem in error.0.iter_mut().filter(|problem| problem.sites.is_empty()) {
                    problem.sites.push(crate::diagnostic::Site::new(file, number, text, 0..text.len()));
                }
                error
            }
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::SpanError(error) => error.into(),
            Refusal::Error(error) => error,
        }
    }
}
