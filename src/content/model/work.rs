//! Work for pay: a written job or a post on a board, which progress and are paid by the same rules.

use crate::content::{AnyPath, Content, Id, Job, Path, Slot};
use crate::language::{Scope, Stored};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Work {
    Job(Id<Job>),
    Post(Id<Slot>),
}

impl Work {
    /// The job or the post that a path is about.
    pub fn of(path: AnyPath) -> Option<Self> {
        path.id().map(Self::Job).or(path.id().map(Self::Post))
    }

    #[inline(always)]
    fn path(self, of_job: Stored, of_post: Stored) -> Path {
        match self {
            Self::Job(job) => job.at(of_job),
            Self::Post(slot) => slot.at(of_post),
        }
    }

    #[inline(always)]
    pub fn state(self) -> Path {
        self.path(Stored::JobState, Stored::PostState)
    }

    #[inline(always)]
    pub fn have(self) -> Path {
        self.path(Stored::JobHave, Stored::PostHave)
    }

    #[inline(always)]
    pub fn ahead(self) -> Path {
        self.path(Stored::JobAhead, Stored::PostAhead)
    }

    #[inline(always)]
    pub fn baseline(self) -> Path {
        self.path(Stored::JobBaseline, Stored::PostBaseline)
    }

    #[inline]
    pub fn scope(self, content: &Content) -> Scope {
        match self {
            Self::Job(job) => content[job].scope,
            Self::Post(slot) => content[content.board_of(slot).0].scope,
        }
    }

    /// `job[catch]` or `board[quay].post[0]`.
    pub fn display(self, content: &Content) -> String {
        content.display_path(self.state()).trim_end_matches(".state").into()
    }
}
