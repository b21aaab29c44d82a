//! What follows every resolved step: boons expire, evidence counts, jobs are announced, invariants checked.
//!
//! Only what reads a written value is looked at. A state from a file is the exception: its first settling
//! looks at everything. Both ways must give the same state, so a round decides what moves before moving any.

use super::outcome::StepResult;
use super::step::Step;
use super::{Event, Fault, Note, Observer, Work};
use crate::content::{Id, Invariant, Job, Slot, Watcher};
use crate::language::{Field, Reason};
use crate::limits;

impl<O: Observer> Step<'_, O> {
    #[inline(always)]
    pub(super) fn needs_settling(&self) -> bool {
        self.writes.anything_woken()
            || !self.writes.out_of_bounds.is_empty()
            || self.get(Field::Unsettled.into()) != 0
    }

    #[inline(always)]
    pub(super) fn settle(&mut self) -> StepResult<()> {
        if self.needs_settling() { self.settle_now() } else { Ok(()) }
    }

    #[inline(never)]
    fn settle_now(&mut self) -> StepResult<()> {
        let mut watchers = std::mem::take(&mut self.writes.spare);
        watchers.clear();
        if self.get(Field::Unsettled.into()) != 0 {
            self.put(Field::Unsettled.into(), false);
            watchers.extend(self.content.watchers.all());
        }
        for round in 0.. {
            self.gather(&mut watchers)?;
            // Gates and invariants move nothing, so they wait until the rest is at rest.
            let movers =
                watchers.partition_point(|it| !matches!(it, Watcher::Gate(_) | Watcher::Invariant(_)));
            let mut moving = Vec::new();
            for watcher in watchers.drain(..movers) {
                if self.would_move(watcher)? {
                    moving.push(watcher);
                }
            }
            if moving.is_empty() {
                break;
            }
            if round == limits::SETTLE_ROUNDS {
                let message =
                    format!("the world is still moving after {} rounds of settling", limits::SETTLE_ROUNDS);
                return Err(Fault::new(Reason::Unsettled, message));
            }
            moving.into_iter().try_for_each(|watcher| self.set_moving(watcher))?;
        }
        self.check_bounds()?;
        for &watcher in &watchers {
            match watcher {
                Watcher::Gate(job) if self.recheck_gate(job) => {
                    self.observer.emit(|| Event::Offered(self.view().facts(Work::Job(job))));
                }
                Watcher::Invariant(invariant) => self.recheck_invariant(invariant),
                _ => {}
            }
        }
        self.writes.spare = watchers;
        Ok(())
    }

    /// Adds the woken watchers, and puts them all in order.
    fn gather(&mut self, watchers: &mut Vec<Watcher>) -> StepResult<()> {
        self.writes.take_woken(self.content, watchers);
        if self.get(Field::StrayPosts.into()) != 0 && watchers.contains(&Watcher::StrayEvidence) {
            watchers.extend(self.content.ids::<Slot>().map(Watcher::PostEvidence));
        }
        watchers.sort_unstable();
        watchers.dedup();
        self.spend(watchers.len())
    }

    fn would_move(&self, watcher: Watcher) -> StepResult<bool> {
        let view = self.view();
        Ok(match watcher {
            Watcher::Boons => view.state.lists.boons.iter().any(|boon| view.has_run_out(boon)),
            Watcher::JobEvidence(job) => view.proven_gain(Work::Job(job))?.is_some(),
            Watcher::PostEvidence(slot) => view.proven_gain(Work::Post(slot))?.is_some(),
            _ => false,
        })
    }

    fn set_moving(&mut self, watcher: Watcher) -> StepResult<()> {
        let work = match watcher {
            Watcher::JobEvidence(job) => Work::Job(job),
            Watcher::PostEvidence(slot) => Work::Post(slot),
            _ => return self.expire_boons(),
        };
        let content = self.content;
        self.observer.caused_by(
            || Note::plain(format!("settling: evidence for {}", work.display(content))),
            || self.take_evidence(work),
        )
    }

    fn check_bounds(&mut self) -> StepResult<()> {
        while let Some(path) = self.writes.out_of_bounds.pop() {
            let view = self.view();
            if !view.in_bounds(path) {
                let (name, value) = (self.content.display_path(path), view.value(path));
                return Err(Fault::new(
                    Reason::Bound,
                    format!("{name} would be {value}, but it is {}", view.display_bounds(path)),
                ));
            }
        }
        Ok(())
    }

    /// Says whether the job has just come on offer. A gate that cannot be worked out is closed.
    fn recheck_gate(&mut self, job: Id<Job>) -> bool {
        let open = self.view().quiet().on_offer(job).unwrap_or(false);
        let news = open && self.get(job.at(Field::Announced)) == 0;
        self.put(job.at(Field::Announced), open);
        news
    }

    fn recheck_invariant(&mut self, id: Id<Invariant>) {
        let holds = &self.content[id].holds;
        let broken = !self.view().holds(holds);
        if broken && self.get(id.at(Field::Broken)) == 0 {
            self.broke = true;
            self.observer.alarm(|| Event::Broken { invariant: self.content.name(id) });
            self.observer
                .note(|| Note::check(false, format!("the invariant {} broke", self.content.name(id))));
            self.observer.nested(|| self.view().explain_condition(holds, None.into(), None));
        }
        self.put(id.at(Field::Broken), broken);
    }

    /// Works out the cached cells of a state that no step made. No job is announced.
    pub(super) fn rebuild_caches(&mut self) {
        for job in self.content.ids() {
            self.recheck_gate(job);
        }
        for invariant in self.content.ids() {
            self.recheck_invariant(invariant);
        }
        let strays = self.content.ids().any(|slot| self.view().is_stray(slot));
        self.put(Field::StrayPosts.into(), strays);
        self.writes.clear_woken();
    }
}
