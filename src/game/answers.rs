//! What a game is told: what a command did, what it would do, and why a value is what it is.

use std::fmt;

use crate::content::Content;
use crate::engine::{Change, Event, Mark, Note, Outcome};
use crate::text::escape_controls;

/// What one command did.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Its status, reason and points.
    pub outcome: Outcome,
    /// What happened, in order. A game pays its own rewards from these.
    pub events: Vec<Event>,
    /// How many events a very long step left out. None of them is a reward or a level.
    pub unlisted_events: u64,
    /// The stored values that changed.
    pub changes: Vec<Change>,
    /// The cause, when the status is [`Status::Error`](crate::Status::Error).
    pub error: Option<String>,
}

/// What a command would do. It never gives the dice away.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Preview {
    /// How it ends; `None` if dice decide whether it fails.
    pub outcome: Option<Outcome>,
    /// The changes that no dice touch. With no `outcome`, they hold only if it does not fail.
    pub changes: Vec<Change>,
    /// Whether dice decide anything.
    pub rolls_dice: bool,
    /// All of that in words, with the odds.
    pub explanation: Explanation,
}

/// The lines that `why` or `preview` gives. It displays as indented text.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// In reading order.
    pub lines: Vec<ExplanationLine>,
}

/// One line of an [`Explanation`].
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ExplanationLine {
    /// How many lines it stands under.
    pub depth: usize,
    /// What kind of line it is.
    pub mark: Mark,
    /// What it says.
    pub text: String,
    /// The content file that it is about.
    pub file: Option<String>,
    /// The line in that file, from 1.
    pub line: Option<usize>,
}

impl Explanation {
    pub(crate) fn new(content: &Content, notes: &[Note]) -> Self {
        let line = |note: &Note| {
            let (file, line) = note.place.map(|place| content.locate(place)).unzip();
            ExplanationLine {
                depth: note.depth,
                mark: note.mark,
                text: note.text.clone(),
                file: file.map(String::from),
                line,
            }
        };
        Self { lines: notes.iter().map(line).collect() }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|it| {
            writeln!(f, "{}{}{}", "  ".repeat(it.depth), it.mark.glyph(), escape_controls(&it.text))
        })
    }
}
