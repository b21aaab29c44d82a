//! Turns what a search has seen and proved into findings.

use super::cone::{Breadth, Cone};
use super::dead_ends::DeadEndSearch;
use super::planner::Closest;
use super::rounds::{FIRST_SHARE, Search};
use super::target::Target;
use super::walker::{Defect, Walker};
use super::{DeadEnds, Finding, FindingKind, GoalStatus};
use crate::content::{Content, Entity, Trigger};
use crate::dependencies::{Cause, causes};
use crate::engine::Move;
use crate::language::Kind;
use crate::text::{count, quote};

use rayon::prelude::*;

impl Search<'_, '_> {
    pub(super) fn dead_ends(&mut self, work: u64) -> (Vec<Finding>, DeadEnds) {
        let Some(goal) =
            self.goal.filter(|goal| self.seen.goal_script.is_some() && !self.engine.view().holds(goal))
        else {
            // A goal that holds already, or never can, is not one that a move could put out of reach.
            let is_decided = self.goal_status() != GoalStatus::NotReached;
            return (Vec::new(), if is_decided { DeadEnds::None } else { DeadEnds::Undecided });
        };
        let (cone, walker) =
            (Cone::new(self.context(Target::Goal), Breadth::All), Walker::new(self.engine, Some(goal)));
        let (model, start, work_per_state) =
            (self.model, self.engine.state(), (work / 200).clamp(FIRST_SHARE, 400_000));
        let mut search = DeadEndSearch {
            context: self.context(Target::Goal),
            cone: &cone,
            start,
            walker,
            work_per_state,
            judged: Default::default(),
        };
        let (found, verdict) = search.run(work);
        self.seen.states += search.walker.seen.states;
        let describe = |(fatal, (script, proof)): (Move, (Vec<Move>, String))| {
            let reason = format!(
                "after `{}`, the goal can no longer be reached: {proof}",
                fatal.display(model.content)
            );
            self.shown(FindingKind::DeadEnd, fatal, reason, &script)
        };
        (found.into_iter().map(describe).collect(), verdict)
    }

    pub(super) fn defects(&self, work: u64) -> Vec<Finding> {
        let (content, start) = (self.model.content, self.engine.state());

        let describe = |(&defect, script): (&Defect, &Vec<Move>)| {
            let mut walker = Walker::new(self.engine, None);

            let script = walker.shrink_defect(start, defect, script.clone(), work);

            let mut last = String::new();
            walker.replay(start, &script, |_, _, ending| {
                last = ending.describe(content);
                false
            });
            match defect {
                Defect::Error(culprit, _) => self.shown(
                    FindingKind::Error,
                    culprit,
                    format!("`{}` ends in {last}", culprit.display(content)),
                    &script,
                ),
                Defect::Invariant(id) => Finding {
                    subject: content.name(id).into(),
                    place: content[id].holds.place,
                    ..self.shown(
                        FindingKind::Invariant,
                        Move::MORNING,
                        format!(
                            "`{}` is broken after {}",
                            content[id].holds.text,
                            count(script.len(), "move")
                        ),
                        &script,
                    )
                },
            }
        };
        let defects: Vec<_> = self.seen.defects.iter().collect();
        let mut findings: Vec<_> = defects.into_par_iter().map(describe).collect();
        findings.sort_by(|a, b| {
            (a.kind, &a.subject, a.script.as_ref().map(Vec::len)).cmp(&(
                b.kind,
                &b.subject,
                b.script.as_ref().map(Vec::len),
            ))
        });
        findings.dedup_by(|a, b| (a.kind, &a.subject) == (b.kind, &b.subject));
        findings
    }

    /// A finding about the thing that `culprit` is about.
    fn shown(&self, kind: FindingKind, culprit: Move, reason: String, script: &[Move]) -> Finding {
        let content = self.model.content;
        let entity = culprit.rule().and_then(|rule| rule.owner(content));
        let subject =
            entity.map_or_else(|| culprit.display(content), |entity| content.display_entity(entity));
        Finding {
            entity,
            place: entity.and_then(|entity| content.place_of_entity(entity)),
            ..Finding::new(kind, subject, reason)
        }
        .with_script(script, content)
    }

    pub(super) fn goal_status(&self) -> GoalStatus {
        match self.seen.goal_script {
            Some(_) => GoalStatus::Reached,
            None if self.is_refuted(Target::Goal) => GoalStatus::Unreachable,
            None => GoalStatus::NotReached,
        }
    }

    /// One finding for each cause of the targets that play did not get to.
    pub(super) fn shortfalls(&self, targets: &[Target]) -> Vec<Finding> {
        let missing = targets
            .iter()
            .copied()
            .filter(|&it| it.entity().is_some() && !self.context(it).is_met(&self.seen));
        let (refuted, open): (Vec<_>, Vec<_>) = missing.partition(|&it| self.is_refuted(it));
        let causes_of = |subjects: &[Target], banned: &[Target], more: Vec<Entity>| match subjects {
            [] => Vec::new(),
            _ => {
                causes(self.bounds_without(banned), subjects.iter().filter_map(|it| it.entity()).chain(more))
            }
        };
        // A trigger that never runs is worth a finding only as the cause of others.
        let mut proved =
            causes_of(&refuted, &[], self.model.content.ids::<Trigger>().map(Entity::from).collect());
        proved.retain_mut(|cause| {
            cause.locks.retain(|it| it.kind != Kind::Trigger);
            cause.members().any(|it| it.kind != Kind::Trigger) || !cause.locks.is_empty()
        });
        let proved = proved.into_iter().map(|mut cause| {
            if let Some(proof) =
                self.proof_of(Target::Entity(cause.subject)).filter(|_| cause.ring.is_empty())
            {
                cause.reason = proof;
            }
            self.caused(FindingKind::of(&cause), &cause, cause.describe())
        });
        let undecided = causes_of(&open, &self.unblocked(&open), Vec::new()).into_iter().map(|mut cause| {
            let target = Target::Entity(cause.subject);
            cause.reason = self.why_not_reached(target);
            Finding {
                closest: self.closest.get(&target).cloned(),
                ..self.caused(FindingKind::NotReached, &cause, cause.describe())
            }
        });
        let goal = self.goal.filter(|_| self.seen.goal_script.is_none()).map(|_| {
            match self.proof_of(Target::Goal) {
                Some(proof) => Finding::new(FindingKind::Unreachable, "goal".into(), proof),
                None => Finding {
                    closest: self.closest.get(&Target::Goal).cloned(),
                    ..Finding::new(FindingKind::NotReached, "goal".into(), self.why_not_reached(Target::Goal))
                },
            }
        });
        proved.chain(undecided).chain(goal).collect()
    }

    pub(super) fn why_not_reached(&self, target: Target) -> String {
        let states = count(self.seen.states as usize, "state");
        format!("no play got there in {states}, but nothing proves that none can{}", self.how_close(target))
    }

    /// A proof by search names no cause, so the clause that stopped the plans stands in for one.
    pub(super) fn proof_of(&self, target: Target) -> Option<String> {
        let proof = self.proofs.get(&target)?.clone();
        Some(if self.searched.contains(&target) { proof + &self.how_close(target) } else { proof })
    }

    fn how_close(&self, target: Target) -> String {
        let Some(Closest { clause, best, .. }) = self.closest.get(&target) else { return String::new() };
        let best = best.as_float().map(|_| format!(", with {best} at best"));
        format!("; plans stop at {}{}", quote(clause), best.unwrap_or_default())
    }

    pub(super) fn caused(&self, kind: FindingKind, cause: &Cause, reason: String) -> Finding {
        let content = self.model.content;
        let names = |entities: &[Entity]| entities.iter().map(|&it| content.display_entity(it)).collect();
        Finding {
            ring: (!cause.ring.is_empty()).then(|| names(&cause.ring)),
            locks: Some(names(&cause.locks)),
            entity: Some(cause.subject),
            place: content.place_of_entity(cause.subject),
            title: Some(content.title_of(cause.subject))
                .filter(|&it| it != content.display(cause.subject.kind, cause.subject.number))
                .map(String::from),
            ..Finding::new(kind, content.display_entity(cause.subject), reason)
        }
    }
}

impl Finding {
    fn new(kind: FindingKind, subject: String, reason: String) -> Self {
        let (entity, title, ring, locks, closest, script, moves, place) = Default::default();
        Self { kind, subject, entity, title, reason, ring, locks, closest, script, moves, place }
    }

    pub(super) fn with_script(self, script: &[Move], content: &Content) -> Self {
        Self {
            moves: script.into(),
            script: Some(script.iter().map(|it| it.display(content)).collect()),
            ..self
        }
    }
}
