//! The lists that a game shows of a group's jobs.

use crate::content::{Group, Id, Job, Work};
use crate::engine::View;
use crate::engine::outcome::StepResult;
use crate::language::WorkState::{Active, Offered, Ready};

/// Which of a group's jobs to list. All lists are in content order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobList<'a> {
    /// This vendor's jobs that are on offer, active or ready.
    AtVendor(&'a str),
    /// Those in any state but `offered`.
    Taken,
    /// The first so many that are active or ready.
    Shown(usize),
    /// The first that is active.
    FirstOpen,
}

impl View<'_> {
    /// With no group, it lists the jobs that are in none.
    pub fn jobs(&self, group: Option<Id<Group>>, list: JobList) -> StepResult<Vec<Id<Job>>> {
        let is_listed = |id: Id<Job>| -> StepResult<bool> {
            let state = self.state_of(Work::Job(id));
            Ok(match list {
                JobList::AtVendor(vendor) => {
                    self.content[id].vendor.as_deref() == Some(vendor)
                        && (matches!(state, Active | Ready) || self.on_offer(id)?)
                }
                JobList::Taken => state != Offered,
                JobList::Shown(_) => matches!(state, Active | Ready),
                JobList::FirstOpen => state == Active,
            })
        };
        let most = match list {
            JobList::Shown(most) => most,
            JobList::FirstOpen => 1,
            _ => usize::MAX,
        };
        let in_group = self.content.ids::<Job>().filter(|&id| self.content[id].group == group);
        in_group
            .filter_map(|id| is_listed(id).map(|listed| listed.then_some(id)).transpose())
            .take(most)
            .collect()
    }
}
