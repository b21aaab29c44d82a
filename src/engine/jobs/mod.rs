//! Work for pay. A written job and a post on a board progress and are paid by the same rules.

mod boards;
mod lists;
mod progress;
mod written;

pub use lists::JobList;

use super::{Observer, View, WorkFacts};
use crate::content::{Cells, Content, DeedRef, Id, Job, Path, Slot};
use crate::language::{Field, Scope, WorkState};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Work {
    Job(Id<Job>),
    Post(Id<Slot>),
}

impl Work {
    #[inline(always)]
    fn path(self, of_job: Field, of_post: Field) -> Path {
        match self {
            Self::Job(job) => job.at(of_job),
            Self::Post(slot) => slot.at(of_post),
        }
    }

    #[inline(always)]
    pub fn state(self) -> Path {
        self.path(Field::JobState, Field::PostState)
    }

    #[inline(always)]
    pub fn have(self) -> Path {
        self.path(Field::JobHave, Field::PostHave)
    }

    #[inline(always)]
    pub fn ahead(self) -> Path {
        self.path(Field::JobAhead, Field::PostAhead)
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

impl<O: Observer> View<'_, O> {
    #[inline(always)]
    pub fn state_of(&self, work: Work) -> WorkState {
        self.work_state(work.state())
    }

    #[inline(always)]
    pub fn need(&self, work: Work) -> i64 {
        match work {
            Work::Job(job) => self.content[job].need,
            Work::Post(slot) => self.get(slot.at(Field::PostNeed)),
        }
    }

    /// `None` for the game's own play, an empty slot, or a post whose kind content lacks.
    #[inline]
    pub fn deed_of(&self, work: Work) -> Option<DeedRef> {
        match work {
            Work::Job(job) => self.content[job].deed,
            Work::Post(slot) => {
                let [kind, param] =
                    [Field::PostKind, Field::PostParam].map(|it| Cells::to_symbol(self.get(slot.at(it))));
                Some(DeedRef { kind: self.content.deed(kind?)?, param })
            }
        }
    }

    /// Money and rep.
    pub fn reward(&self, work: Work) -> [i64; 2] {
        match work {
            Work::Job(job) => [self.content[job].money, self.content[job].rep],
            Work::Post(slot) => [Field::PostMoney, Field::PostRep].map(|field| self.get(slot.at(field))),
        }
    }

    pub fn facts(&self, work: Work) -> WorkFacts {
        let (content, deed, [money, rep]) = (self.content, self.deed_of(work), self.reward(work));
        let (job, board) = match work {
            Work::Job(job) => (Some(content.name(job)), None),
            Work::Post(slot) => (None, Some(content.board_of(slot))),
        };
        WorkFacts {
            job,
            board: board.map(|(board, _)| content.name(board)),
            slot: board.map(|(_, position)| position),
            kind: deed.map(|deed| content.deed_symbol(deed.kind)),
            param: deed.and_then(|deed| deed.param),
            have: self.get(work.have()),
            need: self.need(work),
            money,
            rep,
            scope: work.scope(content),
        }
    }
}
