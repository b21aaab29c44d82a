//! Work for pay. A written job and a post on a board progress and are paid by the same rules.

mod boards;
mod lists;
mod progress;
mod written;

pub use lists::JobList;

use super::{Observer, View, WorkFacts};
use crate::content::{Cells, DeedRef, Work};
use crate::language::{Stored, WorkState};

impl<O: Observer> View<'_, O> {
    #[inline(always)]
    pub fn state_of(&self, work: Work) -> WorkState {
        self.work_state(work.state())
    }

    #[inline(always)]
    pub fn need(&self, work: Work) -> i64 {
        match work {
            Work::Job(job) => self.content[job].need,
            Work::Post(slot) => self.get(slot.at(Stored::PostNeed)),
        }
    }

    /// `None` for a job with no kind, an empty slot, or a post whose kind content lacks.
    #[inline]
    pub fn deed_of(&self, work: Work) -> Option<DeedRef> {
        match work {
            Work::Job(job) => self.content[job].deed,
            Work::Post(slot) => {
                let [kind, param] =
                    [Stored::PostKind, Stored::PostParam].map(|it| Cells::to_symbol(self.get(slot.at(it))));
                Some(DeedRef { kind: self.content.deed(kind?)?, param })
            }
        }
    }

    /// Money and rep.
    pub fn reward(&self, work: Work) -> [i64; 2] {
        match work {
            Work::Job(job) => [self.content[job].money, self.content[job].rep],
            Work::Post(slot) => [Stored::PostMoney, Stored::PostRep].map(|field| self.get(slot.at(field))),
        }
    }

    pub fn facts(&self, work: Work) -> WorkFacts {
        let (content, deed, [money, rep]) = (self.content, self.deed_of(work), self.reward(work));
        let (job, board) = match work {
            Work::Job(job) => (Some(content.public_id(job)), None),
            Work::Post(slot) => (None, Some(content.board_of(slot))),
        };
        WorkFacts {
            job,
            board: board.map(|(board, _)| content.public_id(board)),
            slot: board.map(|(_, position)| position as usize),
            kind: deed.map(|deed| content.public_id(deed.kind)),
            param: deed.and_then(|deed| deed.param),
            have: self.get(work.have()),
            need: self.need(work),
            money,
            rep,
            scope: work.scope(content),
        }
    }
}
