//! Turns what a search has seen and proved into findings.

use super::aim::Aim;
use super::cone::Breadth;
use super::dead_ends::Hunter;
use super::walker::{Flaw, Walker, subject};
use super::{FIRST_SHARE, Finding, Search, Verdict};
use crate::engine::{Move, Pulse, Work};
use crate::text::count;
use rayon::prelude::*;

impl Search<'_, '_> {
    pub(super) fn dead_ends(&mut self, work: u64, pulse: &Pulse, seconds: f64) -> Vec<Finding> {
        let Some(goal) = self.goal.filter(|goal| self.seen.goal_reached && !self.engine.view().holds(goal))
        else {
            return Vec::new();
        };
        let cone = self.wiring.cone(self.quest(Aim::Goal), Breadth::All);
        let mut walker = Walker::new(self.engine, Some(goal));
        walker.engine.pulse = pulse.silenced().for_at_most(seconds);
        let (model, start, patience) =
            (self.model, self.engine.state(), (work / 200).clamp(FIRST_SHARE, 400_000));
        let mut hunter = Hunter {
            quest: self.quest(Aim::Goal),
            cone: &cone,
            start,
            walker,
            patience,
            judged: Default::default(),
        };
        let found = hunter.hunt(work);
        self.seen.states += hunter.walker.seen.states;
        let describe = |(fatal, (script, proof)): (Move, (Vec<Move>, String))| {
            let reason =
                format!("after `{}`, the goal can no longer be reached: {proof}", fatal.spell(model.content));
            self.shown(Verdict::DeadEnd, fatal, reason, &script)
        };
        found.into_iter().map(describe).collect()
    }

    pub(super) fn flaws(&self, pulse: &Pulse, seconds: f64) -> Vec<Finding> {
        let (content, start) = (self.model.content, self.engine.state());
        let for_shrinking = pulse.silenced().for_at_most(seconds.max(10.0));
        let describe = |(&flaw, script): (&Flaw, &Vec<Move>)| {
            let mut walker = Walker::new(self.engine, None);
            walker.engine.pulse = for_shrinking.clone();
            let script = walker.shrink_flaw(start, flaw, script.clone());
            walker.engine.pulse = pulse.silenced();
            let mut last = String::new();
            walker.replay(start, &script, |_, _, ending| {
                last = ending.describe(content);
                false
            });
            match flaw {
                Flaw::Error(culprit, _) => self.shown(
                    Verdict::Error,
                    culprit,
                    format!("`{}` ends in {last}", culprit.spell(content)),
                    &script,
                ),
                Flaw::Invariant(id) => Finding {
                    subject: content.name(id).into(),
                    place: content[id].holds.place,
                    ..self.shown(
                        Verdict::Invariant,
                        Move::Morning,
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
        let flaws: Vec<_> = self.seen.flaws.iter().collect();
        let mut findings: Vec<_> = flaws.into_par_iter().map(describe).collect();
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
    fn shown(&self, kind: Verdict, culprit: Move, reason: String, script: &[Move]) -> Finding {
        let content = self.model.content;
        let thing = if let Move::HandIn(Work::Post(slot)) = culprit {
            Some(content.board_of(slot).0.into())
        } else {
            subject(culprit)
        };
        Finding {
            kind,
            subject: thing.map_or_else(|| culprit.spell(content), |thing| content.spell_thing(thing)),
            reason,
            script: Some(script.iter().map(|it| it.spell(content)).collect()),
            place: thing.and_then(|thing| content.place_of_thing(thing)),
        }
    }

    pub(super) fn shortfall(&self, aim: Aim) -> Option<Finding> {
        let content = self.model.content;
        let (subject, place) = match aim {
            _ if self.quest(aim).is_met(&self.seen) => return None,
            Aim::Break(_) | Aim::Fail(_) => return None,
            Aim::Thing(thing) => (content.spell_thing(thing), content.place_of_thing(thing)),
            Aim::Goal => ("goal".into(), None),
        };
        let looked = || {
            format!(
                "no play got there in {}, but nothing proves that none can",
                count(self.seen.states as usize, "state")
            )
        };
        let (kind, reason) = self
            .proofs
            .get(&aim)
            .map_or_else(|| (Verdict::NotReached, looked()), |proof| (Verdict::Unreachable, proof.clone()));
        Some(Finding { kind, subject, reason, script: None, place })
    }
}
