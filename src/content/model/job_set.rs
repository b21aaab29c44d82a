//! Sets of jobs as bits, so that finding the active ones does not look at all the others.

use super::id::{Id, Job};
use super::path::Path;
use crate::language::Stored;

/// Blocks of 64 jobs: the first job of each, and a bit for each member.
#[derive(Debug, Default)]
pub struct JobSet(Vec<(Id<Job>, u64)>);

impl Id<Job> {
    /// The first job of its block, and its own bit.
    #[inline]
    fn block(self) -> (Self, u64) {
        (Self::new(self.number() / u64::BITS * u64::BITS), 1 << (self.number() % u64::BITS))
    }

    /// The cell and the bit that say whether the job is active.
    #[inline]
    pub fn active_bit(self) -> (Path, i64) {
        let (first, bit) = self.block();
        (first.at(Stored::ActiveJobs), bit as i64)
    }
}

impl JobSet {
    /// Jobs are added in order.
    pub fn push(&mut self, job: Id<Job>) {
        let (first, bit) = job.block();
        match self.0.last_mut().filter(|block| block.0 == first) {
            Some((_, members)) => *members |= bit,
            None => self.0.push((first, bit)),
        }
    }

    #[inline]
    pub fn blocks(&self) -> &[(Id<Job>, u64)] {
        &self.0
    }
}
