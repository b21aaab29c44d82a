//! Decides each target in rounds of growing effort: by a plan first, then by random play and by visiting
//! every state that matters.

use rayon::prelude::*;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cone::{Breadth, Cone};
use super::planner::{Closest, Planner, Style};
use super::target::{Target, TargetContext};
use super::walker::{Observations, Walker};
use crate::content::{Content, Expr};
use crate::dependencies::{Bounds, Condition, Model, Obstacle, RuleNumber};
use crate::diagnostic::{Error, Result};
use crate::engine::{Engine, Fault, ProgressHandle};

/// The work for each search of the first round. Later rounds get more.
pub const FIRST_SHARE: u64 = 20_000;
const FREE_PLAYS: u64 = 32;
const TARGETED_PLAYS: u64 = 8;
/// Targets that are searched for in parallel, whatever the number of cores.
const BATCH: usize = 4;
/// Rounds that are played when every subject is decided but a move may still go wrong.
const LEAST_ROUNDS: u64 = 3;
/// How often a plan of the first round repeats a move with nothing to show for it.
pub const FIRST_PATIENCE: usize = 32;

pub fn goal_error(fault: &Fault, content: &Content) -> Error {
    Error::new(format!("the goal cannot be worked out: {}", fault.describe(content)))
}

enum Proof {
    Prices(String),
    /// All of this many states.
    Visited(usize),
}

pub struct Search<'a, 'c> {
    pub engine: &'a Engine,
    pub model: &'a Model<'c>,
    pub goal: Option<&'a Expr>,
    /// They do without the subjects that are in `proofs`.
    pub bounds: Bounds<'a, 'c>,
    pub seen: Observations,
    /// The targets that can never be met, and why. Subjects that the bounds rule out are not listed.
    pub proofs: IndexMap<Target, String>,
    /// The targets whose proof is that every state was visited.
    pub searched: FxHashSet<Target>,
    pub closest: FxHashMap<Target, Closest>,
}

impl<'a, 'c> Search<'a, 'c> {
    pub fn new(engine: &'a Engine, model: &'a Model<'c>, goal: Option<&'a Expr>) -> Self {
        let (mut seen, proofs, searched, closest): (Observations, _, _, _) = Default::default();
        seen.goal_script = goal.filter(|goal| engine.view().holds(goal)).map(|_| Vec::new());
        Self {
            engine,
            model,
            goal,
            bounds: Bounds::from(model, engine.view(), &[]),
            seen,
            proofs,
            searched,
            closest,
        }
    }

    pub fn context(&self, target: Target) -> TargetContext<'a, 'c> {
        TargetContext { target, model: self.model, goal: self.goal }
    }

    /// With `may_loop`, random play looks for errors even if no target is left.
    pub fn decide(
        &mut self,
        targets: &[Target],
        budget: u64,
        may_loop: bool,
        progress: &ProgressHandle,
    ) -> Result<()> {
        // Getting to everything once is not a matter of effort, so a large world has that much more.
        let budget = budget.saturating_add(self.work_for_a_plan(0));
        for round in 0.. {
            self.refute(targets);
            self.plan(round, targets, budget);
            let open = self.open(targets);
            let is_urgent = open.iter().any(|target| matches!(target, Target::Entity(_) | Target::Goal));
            let may_go_wrong = may_loop || !open.is_empty();
            progress.report(self.seen.work, budget)?;
            if round > 0 && self.seen.work >= budget || !is_urgent && (round >= LEAST_ROUNDS || !may_go_wrong)
            {
                break;
            }
            self.search(round, &self.unblocked(&open), budget.saturating_sub(self.seen.work));
        }
        self.refute(targets);
        self.check_consistency(targets)
    }

    /// Brings the bounds up to date with the proofs, and adds the proofs that follow from them.
    fn refute(&mut self, targets: &[Target]) {
        let banned = self.rules_for(self.proofs.keys());
        if banned.iter().any(|&rule| self.bounds.fires(rule)) {
            self.bounds = Bounds::from(self.model, self.engine.view(), &banned);
        }
        for target in self.open(targets).into_iter().filter(|it| !matches!(it, Target::Entity(_))) {
            self.proofs.extend(self.context(target).refuted_by(&self.bounds).map(|proof| (target, proof)));
        }
    }

    fn rules_for<'t>(&self, targets: impl IntoIterator<Item = &'t Target>) -> Vec<RuleNumber> {
        targets.into_iter().filter_map(|it| it.entity()).flat_map(|it| self.model.rules_for(it)).collect()
    }

    pub fn is_refuted(&self, target: Target) -> bool {
        self.proofs.contains_key(&target) || target.entity().is_some_and(|it| self.bounds.rules_out(it))
    }

    fn is_decided(&self, target: Target) -> bool {
        self.context(target).is_met(&self.seen) || self.is_refuted(target)
    }

    pub fn open(&self, targets: &[Target]) -> Vec<Target> {
        targets.iter().copied().filter(|&target| !self.is_decided(target)).collect()
    }

    /// The bounds that do without the targets, besides those that are proved impossible.
    pub fn bounds_without(&self, targets: &[Target]) -> Bounds<'a, 'c> {
        if targets.is_empty() {
            return self.bounds.clone();
        }
        Bounds::from(self.model, self.engine.view(), &self.rules_for(self.proofs.keys().chain(targets)))
    }

    /// Leaves out the subjects that cannot be got to before another of them is.
    pub fn unblocked(&self, open: &[Target]) -> Vec<Target> {
        if open.iter().filter_map(|it| it.entity()).count() < 2 {
            return open.into();
        }
        let bounds = self.bounds_without(open);
        let is_next = |entity| {
            self.model.rules_for(entity).into_iter().any(|rule| bounds.obstacles(rule) == [Obstacle::Banned])
        };
        open.iter().copied().filter(|target| target.entity().is_none_or(is_next)).collect()
    }

    /// A goal that cannot be worked out is an error. So is play that does what was proved impossible: that
    /// is a fault of ours, and would make the other proofs worthless.
    fn check_consistency(&self, targets: &[Target]) -> Result<()> {
        let content = self.model.content;
        if let Some(fault) = &self.seen.goal_fault {
            return Err(goal_error(fault, content));
        }
        let is_disproved = |&&target: &&Target| {
            !matches!(target, Target::Fail(_))
                && self.context(target).is_met(&self.seen)
                && self.is_refuted(target)
        };
        targets.iter().find(is_disproved).map_or(Ok(()), |target| {
            let what = target.entity().map_or_else(|| format!("{target:?}"), |it| content.display_entity(it));
            Err(Error::hinted(
                format!("play contradicts a proof about {what}"),
                "this is a fault in Milepost; please report it with the content",
            ))
        })
    }

    pub fn work_for_a_plan(&self, round: u64) -> u64 {
        (5 * FIRST_SHARE + 32 * self.model.rules.len() as u64) << (2 * round).min(24)
    }

    /// Plans for one target after another in one play. What that play shuts out gets a play of its own.
    fn plan(&mut self, round: u64, targets: &[Target], budget: u64) {
        let shuffled = (0..2 * round.min(8)).map(|it| Style::Shuffled(round << 8 | it));
        let limit = self.seen.work + budget.saturating_sub(self.seen.work) / if round == 0 { 1 } else { 2 };
        for style in [Style::Direct, Style::LastGuardFirst].into_iter().chain(shuffled) {
            let mut waiting = self.open(targets);
            // Most invariants cannot be broken, so they are not worth longer plans.
            waiting.retain(|target| match target {
                Target::Entity(_) | Target::Goal => true,
                Target::Break(_) => round == 0,
                Target::Fail(_) => false,
            });
            let first_fired = |entity| {
                self.model.rules_for(entity).into_iter().filter_map(|rule| self.bounds.order(rule)).min()
            };
            waiting
                .sort_by_cached_key(|target| (target.entity().is_none(), target.entity().map(first_fired)));
            while !waiting.is_empty() && self.seen.work < limit && self.engine.progress.check().is_ok() {
                waiting = self.plan_one_play(round, style, &waiting, limit);
            }
        }
    }

    /// Gives the targets that failed, but that may not fail from the start.
    fn plan_one_play(&mut self, round: u64, style: Style, targets: &[Target], limit: u64) -> Vec<Target> {
        let (mut walker, work) = (Walker::new(self.engine, self.goal), self.work_for_a_plan(round));
        walker.seen = std::mem::take(&mut self.seen);
        let mut planner = Planner::new(walker, &self.bounds, style, FIRST_PATIENCE << (3 * round).min(12));
        let (start, mut again) = (planner.script.len(), Vec::new());
        for &target in targets {
            let (is_at_start, work) =
                (planner.script.len() == start, work.min(limit.saturating_sub(planner.walker.seen.work)));
            let is_met = self.context(target).is_met(&planner.walker.seen)
                || match target {
                    Target::Entity(entity) => planner.reach(entity, work),
                    // Scripts are shown for these, so each starts from the start.
                    Target::Break(_) | Target::Goal if !is_at_start => false,
                    Target::Break(id) => planner
                        .make_true(Condition::holds(&self.model.content[id].holds, None).negated(), work),
                    Target::Goal => {
                        self.goal.is_some_and(|goal| planner.make_true(Condition::holds(goal, None), work))
                    }
                    Target::Fail(_) => false,
                };
            if let Some(closest) = planner.closest.take().filter(|_| !is_met) {
                let known = self.closest.entry(target).or_insert(closest.clone());
                if closest.clause == known.clause && closest.gap < known.gap
                    || closest.clause != known.clause && is_at_start && style == Style::Direct
                {
                    *known = closest;
                }
            }
            again.extend((!is_met && !is_at_start).then_some(target));
        }
        self.seen = planner.walker.seen;
        again
    }

    fn search(&mut self, round: u64, open: &[Target], work_left: u64) {
        let moves = &self.model.moves;
        let share = FIRST_SHARE.max(moves.len() as u64 * 16) << round.min(16);
        let free_share = share.min(work_left / FREE_PLAYS).max(FIRST_SHARE / 8);
        let free = |seed| {
            self.walk(|walker| {
                _ = walker
                    .play_randomly(self.engine.state(), moves, round << 32 | seed, free_share, |_| false)
            })
        };
        let observations: Vec<_> = (0..FREE_PLAYS).into_par_iter().map(free).collect();
        observations.into_iter().for_each(|(seen, ())| self.seen.merge(seen));
        // The last of a chain is tried first, since reaching it also reaches all before it.
        let (mut waiting, limit) = (open.iter().rev(), self.seen.work + work_left);
        let each = (share * 4 * TARGETED_PLAYS).min(work_left / BATCH as u64).max(share);
        while self.seen.work < limit && self.engine.progress.check().is_ok() {
            let batch: Vec<_> =
                waiting.by_ref().copied().filter(|&target| !self.is_decided(target)).take(BATCH).collect();
            let pursue = |&target: &Target| self.walk(|walker| self.pursue(walker, target, round, each));
            for (&target, (seen, proof)) in batch.iter().zip(batch.par_iter().map(pursue).collect::<Vec<_>>())
            {
                self.seen.merge(seen);
                match proof {
                    Some(Proof::Prices(proof)) => _ = self.proofs.insert(target, proof),
                    Some(Proof::Visited(states)) => {
                        self.searched.insert(target);
                        self.proofs.insert(target, super::exhausted(states));
                    }
                    None => {}
                }
            }
            if batch.len() < BATCH {
                break;
            }
        }
    }

    fn walk<T>(&self, with: impl FnOnce(&mut Walker) -> T) -> (Observations, T) {
        let mut walker = Walker::new(self.engine, self.goal);
        let result = with(&mut walker);
        (walker.seen, result)
    }

    /// Searches the target's cone. Gives the proof, if the target turns out to be impossible.
    fn pursue(&self, walker: &mut Walker, target: Target, round: u64, work: u64) -> Option<Proof> {
        let (context, start) = (self.context(target), self.engine.state());
        let cone = Cone::new(context, Breadth::All);
        walker.seen.work += self.model.rules.len() as u64 * 8;
        walker.goal = walker.goal.filter(|_| target == Target::Goal);
        if let Some(proof) =
            (round == 0).then(|| context.refuted_with_prices(&self.bounds, &cone.moves)).flatten()
        {
            return Some(Proof::Prices(proof));
        }
        let graph =
            walker.visit_all(start, context, &cone, work / 2, |walker, _| context.is_met(&walker.seen));
        if graph.is_complete && !context.is_met(&walker.seen) {
            return Some(Proof::Visited(graph.len()));
        }
        let (gainful, limit) = (Cone::new(context, Breadth::Gains), walker.seen.work + work / 2);
        for seed in round << 32.. {
            if context.is_met(&walker.seen) || walker.seen.work >= limit {
                break;
            }
            // One long play that uses every move, a few of middling length, then many short ones to try
            // other dice.
            let share = match u64::from(seed as u32) {
                0 => work / 4,
                1..=TARGETED_PLAYS => work / 6 / TARGETED_PLAYS,
                _ => 32 * cone.moves.len() as u64,
            };
            let moves = if seed / 4 % 2 == 0 { &gainful.moves } else { &cone.moves };
            walker.play_randomly(start, moves, seed, share, |walker| context.is_met(&walker.seen));
        }
        None
    }
}
