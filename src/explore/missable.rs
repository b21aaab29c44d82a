//! Finds moves that put a job or a milestone out of reach for good, though nothing says that they should.
//!
//! It plans a move that works against a gate, and asks the bounds what can still happen from there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::planner::{Planner, Style};
use super::rounds::{FIRST_PATIENCE, Search};
use super::walker::{Walker, shrink};
use super::{Finding, FindingKind, Start, has_already};
use crate::content::{Entity, Guard, RuleId, Unmet, Wording, Work};
use crate::dependencies::{Bounds, Cause, Condition, Model, ModelWrite, Obstacle, Starter, Want, causes};
use crate::engine::{Move, Read, RuleKey, View};
use crate::language::{Kind, Reason, WorkState};

impl<'a, 'c> Search<'a, 'c> {
    pub(super) fn missables(&mut self, lacking: &[Entity], work: u64) -> Vec<Finding> {
        let is_wanted =
            |it: &Entity| matches!(it.kind, Kind::Job | Kind::Milestone) && self.seen.reached.contains(it);
        let mut subjects: Vec<_> = lacking.iter().copied().filter(is_wanted).collect();
        let (mut findings, mut spent) = (Vec::new(), 0);
        for (gate, harm) in self.harms() {
            if subjects.is_empty() || spent > work || self.engine.progress.check().is_err() {
                break;
            }
            let mut planner =
                Planner::new(Walker::new(self.engine, None), &self.bounds, Style::Direct, FIRST_PATIENCE);
            let share = self.work_for_a_plan(0);
            let is_shut = planner.run_once(harm.rule, Some(harm.part), share)
                && planner.make_true(gate.negated(), share);
            let Planner { mut walker, script, .. } = planner;
            let causes = if is_shut { lost(self.model, &mut walker, &subjects) } else { Vec::new() };
            for cause in causes {
                findings.extend(self.shortest_loss(
                    &mut walker,
                    script.clone(),
                    cause.subject,
                    &subjects,
                    work / 8,
                ));
                subjects.retain(|&it| cause.affected().all(|lost| lost != it));
            }
            spent += walker.seen.work + self.model.rules.len() as u64;
        }
        findings
    }

    /// Each gate of the designer's, with each write that works against it and that may not be made good.
    fn harms(&self) -> Vec<(Condition<'_>, ModelWrite<'_, 'c>)> {
        let (model, bounds) = (self.model, &self.bounds);
        let is_always_open = |it: ModelWrite| {
            let rule = &model.rules[it.rule];
            matches!(rule.starter, Starter::Player(_))
                && rule.declared.guards.is_empty()
                && it.part.reads.is_empty()
        };
        let (mut harms, mut seen) = (Vec::new(), FxHashSet::default());
        // Many gates read the same value, so what writes it is looked up once.
        let (mut always_helped, mut writes) = (FxHashMap::default(), FxHashMap::default());
        for (number, rule) in
            model.rules.iter().enumerate().filter(|&(it, _)| bounds.fires(it) && model.leads_to_its_owner(it))
        {
            let is_written = |guard: &Guard| match guard.wording {
                Wording::Requires | Wording::Cost(_) | Wording::Least(_) => true,
                wording => {
                    wording == Wording::Silent && guard.test.expression().is_some_and(|it| it.place.is_some())
                }
            };
            let guards = rule
                .declared
                .guards
                .iter()
                .filter(|it| is_written(it))
                .map(|it| Condition::passes(it, rule.declared.me, model.content));
            let branches = rule
                .declared
                .parts
                .iter()
                .filter(|it| it.reads.iter().any(|it| matches!(it, Read::Branch(..))));
            for gate in
                guards.chain(branches.flat_map(|it| Condition::of_part(it, rule.declared.me, model.content)))
            {
                let start = self.engine.view();
                let mut can_be_made_good = |harm: &Want| {
                    let mut mending = gate.all_wants(&start).into_iter().filter(|it| it.path == harm.path);
                    mending.any(|it| {
                        *always_helped.entry(it).or_insert_with(|| bounds.helpers(it).any(is_always_open))
                    })
                };
                for want in gate.negated().all_wants(&start).into_iter().filter(|it| !can_be_made_good(it)) {
                    let writes: &Vec<_> = writes
                        .entry(want)
                        .or_insert_with(|| bounds.helpers(want).take(HARMS_A_VALUE).collect());
                    harms.extend(
                        writes.iter().filter(|it| seen.insert((number, it.rule))).map(|&it| (gate, it)),
                    );
                }
            }
        }
        harms
    }

    fn shortest_loss(
        &self,
        walker: &mut Walker,
        script: Vec<Move>,
        subject: Entity,
        subjects: &[Entity],
        work: u64,
    ) -> Option<Finding> {
        let (start, content) = (self.engine.state(), self.model.content);
        let is_lost_after = |walker: &mut Walker, script: &[Move]| {
            walker.replay(start, script, |_, _, _| false);
            !lost(self.model, walker, &[subject]).is_empty()
        };
        let lengths: Vec<_> = (0..script.len()).collect();
        let length = lengths.partition_point(|&length| !is_lost_after(walker, &script[..length]));
        let script = shrink(walker, script[..length].into(), work, |walker, script| {
            is_lost_after(walker, script).then_some(script.len())
        });
        walker.replay(start, &script, |_, _, _| false);
        let cause = lost(self.model, walker, subjects).into_iter().find(|it| it.subject == subject)?;
        let reason = format!(
            "after `{}`, it is out of reach for good: {}",
            script.last()?.display(content),
            cause.describe()
        );
        Some(
            Finding { ring: None, ..self.caused(FindingKind::Missable, &cause, reason) }
                .with_script(&script, content),
        )
    }
}

/// The most writes that are tried against one value of a gate.
const HARMS_A_VALUE: usize = 16;

/// The subjects that the walker's state has not got to and never can, were no job or perk excluded and no
/// job failed.
fn lost(model: &Model, walker: &mut Walker, subjects: &[Entity]) -> Vec<Cause> {
    walker.seen.work += 8 * model.rules.len() as u64;
    let view = View::new(model.content, walker.engine.state());
    let mut bounds = Bounds::from(model, view, &[]);
    for (number, rule) in model.rules.iter().enumerate() {
        let has_failed = matches!(rule.key, RuleKey::Content(RuleId::Take(job)) if view.state_of(Work::Job(job)) == WorkState::Failed);
        let is_meant = |guard: &Guard| match guard.refusal {
            Unmet::Blocked(reason) => matches!(reason, Reason::Excluded | Reason::PerkExcluded),
            Unmet::Reused | Unmet::Complete => has_failed,
        };
        let meant = rule.declared.guards.iter().enumerate().filter(|(_, guard)| is_meant(guard));
        meant.for_each(|(guard, _)| bounds.lift(number, Obstacle::Guard(guard)));
    }
    bounds.spread();
    let lacking: Vec<_> =
        subjects.iter().copied().filter(|&it| !has_already(it, Start::MidGame, &bounds)).collect();
    causes(bounds, lacking)
}
