//! Turns what a search has seen and proved into findings.

use super::cone::{Breadth, Cone};
use super::dead_ends::DeadEndSearch;
use super::target::Target;
use super::walker::{Defect, Walker};
use super::{DeadEnds, FIRST_SHARE, Finding, FindingKind, Search};
use crate::engine::Move;
use crate::text::count;
use rayon::prelude::*;

impl Search<'_, '_> {
    pub(super) fn dead_ends(&mut self, work: u64) -> (Vec<Finding>, DeadEnds) {
        let Some(goal) = self.goal.filter(|goal| self.seen.goal_reached && !self.engine.view().holds(goal))
        else {
            // A goal that holds already, or never can, is not one that a move could put out of reach.
            let is_decided = self.seen.goal_reached || self.proofs.contains_key(&Target::Goal);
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
        Finding {
            kind,
            subject: entity.map_or_else(|| culprit.display(content), |entity| content.display_entity(entity)),
            reason,
            moves: script.into(),
            script: Some(script.iter().map(|it| it.display(content)).collect()),
            place: entity.and_then(|entity| content.place_of_entity(entity)),
        }
    }

    pub(super) fn shortfall(&self, target: Target) -> Option<Finding> {
        let content = self.model.content;
        let (subject, place) = match target {
            _ if self.context(target).is_met(&self.seen) => return None,
            Target::Break(_) | Target::Fail(_) => return None,
            Target::Entity(entity) => (content.display_entity(entity), content.place_of_entity(entity)),
            Target::Goal => ("goal".into(), None),
        };
        let looked = || {
            format!(
                "no play got there in {}, but nothing proves that none can",
                count(self.seen.states as usize, "state")
            )
        };
        let (kind, reason) = self.proofs.get(&target).map_or_else(
            || (FindingKind::NotReached, looked()),
            |proof| (FindingKind::Unreachable, proof.clone()),
        );
        Some(Finding { kind, subject, reason, script: None, moves: Vec::new(), place })
    }
}
