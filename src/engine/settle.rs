//! What follows every resolved step: boons expire, evidence counts, triggers run, jobs are announced, invariants checked.
//!
//! Only what reads a written value is looked at. A state from a file is the exception: its first settling
//! looks at everything. Both ways must give the same state, so a round first finds all that will change,
//! then changes it.

use super::outcome::StepResult;
use super::step::Step;
use super::{Declarations, Event, Fault, Note, Observer, View};
use crate::content::{Id, Invariant, Job, Watcher, Work};
use crate::language::{Reason, Stored};
use crate::limits;

impl<O: Observer> View<'_, O> {
    /// An invariant that cannot be worked out is broken, unless it reads a value that the save held nothing
    /// readable for.
    pub fn is_broken(&self, id: Id<Invariant>) -> bool {
        self.evaluate(&self.content[id].holds)
            .map_or_else(|fault| fault.reason != Reason::Unreadable, |value| !value.is_true())
    }
}

impl<O: Observer> Step<'_, O> {
    #[inline(always)]
    pub(super) fn needs_settling(&self) -> bool {
        self.writes.anything_woken()
            || !self.writes.out_of_bounds.is_empty()
            || self.get(Stored::Unsettled.into()) != 0
    }

    #[inline(always)]
    pub(super) fn settle(&mut self) -> StepResult<()> {
        if self.needs_settling() { self.settle_now() } else { Ok(()) }
    }

    #[inline(never)]
    fn settle_now(&mut self) -> StepResult<()> {
        let mut watchers = std::mem::take(&mut self.writes.spare);
        watchers.clear();
        if self.get(Stored::Unsettled.into()) != 0 {
            self.put(Stored::Unsettled.into(), false);
            watchers.extend(self.content.watchers.all());
        }
        for round in 0.. {
            self.gather(&mut watchers)?;
            // Gates and invariants change no state, so they are checked once everything else has stopped
            // changing.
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
                let triggers: Vec<_> = moving
                    .iter()
                    .filter_map(|it| {
                        if let Watcher::Trigger(id, _) = *it {
                            Some(self.content.display_entity(id.into()))
                        } else {
                            None
                        }
                    })
                    .take(4)
                    .collect();
                let culprits = if triggers.is_empty() {
                    String::new()
                } else {
                    format!(", through {}", triggers.join(" and "))
                };
                let message = format!(
                    "the world is still moving after {} rounds of settling{culprits}",
                    limits::SETTLE_ROUNDS
                );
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
        if self.get(Stored::StrayPosts.into()) != 0 && watchers.contains(&Watcher::StrayEvidence) {
            watchers.extend(self.content.ids().map(Work::Post).map(Watcher::Evidence));
        }
        watchers.sort_unstable();
        watchers.dedup();
        if self.view().has_unreadable() {
            let declarations = Declarations::new(self.content, self.view().quiet());
            let rules = |watcher| {
                declarations.settling(watcher).into_iter().map(|key| declarations.rule(key)).collect()
            };
            watchers.retain(|&watcher| self.check_readable(declarations, rules(watcher)).is_ok());
        }
        self.spend(watchers.len())
    }

    pub(super) fn would_move(&self, watcher: Watcher) -> StepResult<bool> {
        let view = self.view();
        Ok(match watcher {
            Watcher::Boons => view.state.lists.boons.iter().any(|boon| view.has_run_out(boon)),
            Watcher::Evidence(work) => view.proven_gain(work)?.is_some(),
            Watcher::Job(job) => self.content[job].automatic.iter().try_fold(false, |is_due, rule| {
                StepResult::Ok(is_due || view.quiet().refusal(&rule.guards, None)?.is_none())
            })?,
            Watcher::Trigger(id, me) => view.condition_holds(id, me)? != view.flag(id.held(me)),
            Watcher::StrayEvidence | Watcher::Gate(_) | Watcher::Invariant(_) => false,
        })
    }

    pub(super) fn set_moving(&mut self, watcher: Watcher) -> StepResult<()> {
        let work = match watcher {
            Watcher::Boons => return self.expire_boons(),

            Watcher::Job(job) => return self.update_job(job),
            Watcher::Trigger(id, me) => return self.condition_turned(id, me),
            Watcher::Evidence(work) => work,
            Watcher::StrayEvidence | Watcher::Gate(_) | Watcher::Invariant(_) => return Ok(()),
        };
        let content = self.content;
        self.observer.caused_by(
            || Note::plain(format!("settling: evidence for {}", work.display(content))),
            || self.take_evidence(work),
        )
    }

    pub(super) fn check_bounds(&mut self) -> StepResult<()> {
        while let Some(path) = self.writes.out_of_bounds.pop() {
            self.view().require_in_bounds(path)?;
        }
        Ok(())
    }

    /// Says whether the job has just come on offer. A gate that cannot be worked out is closed.
    fn recheck_gate(&mut self, job: Id<Job>) -> bool {
        let open = self.view().quiet().on_offer(job).unwrap_or(false);
        let news = open && self.get(job.at(Stored::Announced)) == 0;
        self.put(job.at(Stored::Announced), open);
        news
    }

    fn recheck_invariant(&mut self, id: Id<Invariant>) {
        let holds = &self.content[id].holds;
        let broken = self.view().is_broken(id);
        if broken && self.get(id.at(Stored::Broken)) == 0 {
            self.broke = true;
            self.observer.alarm(|| Event::Broken { invariant: self.content.public_id(id) });
            self.observer
                .note(|| Note::check(false, format!("the invariant {} broke", self.content.name(id))));
            self.observer.nested(|| self.view().explain_condition(holds, None.into(), None));
        }
        self.put(id.at(Stored::Broken), broken);
    }

    /// Works out the cached cells of a state that no step made. No job is announced.
    pub(super) fn rebuild_caches(&mut self) {
        for job in self.content.ids() {
            self.recheck_gate(job);
            self.mark_active(job);
        }
        for invariant in self.content.ids() {
            self.recheck_invariant(invariant);
        }
        for &watcher in self.content.watchers.all() {
            // One that cannot be worked out fails the first step that settles.
            if let Watcher::Trigger(id, me) = watcher {
                let holds = self.view().condition_holds(id, me);
                self.put(id.held(me), holds == Ok(true));
                if holds.is_err() {
                    self.put(Stored::Unsettled.into(), true);
                }
            }
        }
        let strays = self.content.ids().any(|slot| self.view().is_stray(slot));
        self.put(Stored::StrayPosts.into(), strays);
        self.writes.clear_woken();
    }
}
