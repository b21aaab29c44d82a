//! Work for pay. A written job and a post on a board progress and are paid by the same rules.

mod boards;
mod lists;
mod objectives;
mod progress;
mod written;

pub use lists::JobList;

use super::{Observer, StepResult, View, WorkFacts};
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

    /// The money and the rep that handing it in would pay now.
    pub fn reward(&self, work: Work) -> StepResult<[i64; 2]> {
        let amount = |quantity| self.quiet().quantity(quantity, None);
        Ok(match work {
            Work::Job(job) => [amount(&self.content[job].money)?, amount(&self.content[job].rep)?],
            Work::Post(slot) => [Stored::PostMoney, Stored::PostRep].map(|field| self.get(slot.at(field))),
        })
    }

    /// For an event that pays nothing. Only handing the work in may fail for a reward that cannot be worked out.
    pub fn facts(&self, work: Work) -> WorkFacts {
        match self.reward(work) {
            Ok(reward) => self.facts_with(work, reward),
            Err(fault) => WorkFacts {
                reward_error: Some(fault.describe(self.content)),
                ..self.facts_with(work, [0; 2])
            },
        }
    }

    pub(super) fn facts_with(&self, work: Work, [money, rep]: [i64; 2]) -> WorkFacts {
        let (content, deed) = (self.content, self.deed_of(work));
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
            reward_error: None,
            scope: work.scope(content),
        }
    }
}
