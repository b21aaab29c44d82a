//! What a replay remembers of each step.

use crate::language::Status;

/// How a step ended, in a few bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Verdict {
    /// `None` until the step is first replayed.
    pub status: Option<Status>,
    pub broke: bool,
    pub diverged: bool,
    pub twist: Twist,
    pub(super) digest: u32,
    /// The work since the nearest checkpoint; 0 if this step has one.
    pub(super) debt: u32,
}

/// What sets a step apart from running its command.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Twist {
    #[default]
    None,
    Skipped,
    /// It names something that the content lacks.
    Gone,
    /// It is pinned to a state that the history does not lead to.
    Drifted,
}

impl Verdict {
    pub fn ends_like(self, other: Self) -> bool {
        Self { debt: 0, ..self } == Self { debt: 0, ..other }
    }

    /// Whether `continue` stops here, breakpoints aside.
    pub fn is_alarming(self) -> bool {
        self.broke || self.diverged
    }

    pub(super) fn has_checkpoint(self) -> bool {
        self.status.is_some() && self.debt == 0
    }
}
