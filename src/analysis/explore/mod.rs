//! Plays every way that a player could, to find what nobody can get to and what goes wrong on the way.
//!
//! A claim that something *can* happen comes from real play. A claim that it *cannot* comes from a proof:
//! by [`bounds`] on the content's [`model`], or by visiting every state of the question's [`cone`]. Effort
//! is counted in moves and shared out in a fixed order, so the answer is the same on any number of cores.

mod bounds;
mod cone;
mod dead_ends;

mod model;

mod reasons;
mod report;

mod search;
mod target;
#[cfg(test)]
mod tests;
mod walker;

use indexmap::IndexMap;
use serde::Serialize;

use self::bounds::Bounds;
use self::cone::{Breadth, Cone};
use self::model::Model;
use self::target::{Target, TargetContext};
use self::walker::{Defect, Observations, Walker};
use crate::content::{Action, Entity, Expr, Id, Job, Place, RuleId};
use crate::diagnostic::{Error, Result};
use crate::engine::{Engine, Move, ProgressHandle};
use crate::language::{Kind, Stored};
use crate::text::count;

use rayon::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingKind {
    Error,
    Invariant,
    DeadEnd,
    Unreachable,
    NotReached,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub subject: String,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<Vec<String>>,
    /// The same script, to be played.
    #[serde(skip)]
    pub moves: Vec<Move>,
    #[serde(skip)]
    pub place: Option<Place>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Exploration {
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<GoalStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dead_ends: Option<DeadEnds>,
    /// Milestones, offers, jobs, challenges and actions that play got to, and how many there are.
    pub reached: usize,
    pub subjects: usize,
    pub states: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GoalStatus {
    Reached,
    Unreachable,
    NotReached,
}

/// Whether some move puts a goal out of reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeadEnds {
    Found,
    /// It is proved that none does.
    None,
    Undecided,
}

/// Where a search starts, and so what counts as got to already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    NewWorld,
    /// An offer counts as reached if the player already has what it sells.
    MidGame,
}

/// Moves that `--seconds 1` stands for. A slow core makes them in well under a second.
const WORK_A_SECOND: f64 = 3e6;
/// The least work for shrinking one script.
const LEAST_SHRINKING: u64 = 30_000_000;
/// The work for each search of the first round. Later rounds get more.
const FIRST_SHARE: u64 = 20_000;
const FREE_PLAYS: u64 = 32;
const TARGETED_PLAYS: u64 = 8;
/// Targets that are searched for in parallel, whatever the number of cores.
const BATCH: usize = 4;
/// Rounds that are played even when every subject is decided, since further play may still find errors.
const LEAST_ROUNDS: u64 = 3;

fn exhausted(states: usize) -> String {
    format!("every one of the {} that can matter was visited", count(states, "state"))
}

/// `engine` holds the primed state to start from.
pub fn explore(
    engine: &Engine,
    start: Start,
    goal: Option<&Expr>,
    seconds: f64,
    progress: &ProgressHandle,
) -> Result<Exploration> {
    let mut engine = engine.clone();
    engine.progress = progress.silenced();
    let content = engine.content().clone();
    let model = Model::new(&content, engine.view());
    let bounds = Bounds::from(&model, engine.view(), &[]);
    let mut search = Search {
        engine: &engine,
        model: &model,
        bounds: &bounds,
        goal,
        seen: Observations::default(),
        proofs: IndexMap::new(),
    };
    let targets = search.targets(start);
    let budget = (seconds * WORK_A_SECOND) as u64;
    for round in 0.. {
        let open: Vec<_> = targets.iter().copied().filter(|&target| !search.is_settled(target)).collect();
        let is_urgent = open.iter().any(|target| matches!(target, Target::Entity(_) | Target::Goal));
        progress.report(search.seen.work, budget)?;
        if round > 0 && (search.seen.work >= budget || round >= LEAST_ROUNDS && !is_urgent) {
            break;
        }
        search.round(round, &open, budget.saturating_sub(search.seen.work));
    }
    search.check_consistency()?;
    let (mut findings, dead_ends) = search.dead_ends(budget / 2);
    findings.extend(search.defects(budget.max(LEAST_SHRINKING)));
    progress.check()?;
    findings.extend(targets.iter().filter_map(|&target| search.shortfall(target)));
    findings.sort_by_key(|finding| finding.kind);
    let entities = targets
        .iter()
        .filter_map(|target| if let Target::Entity(entity) = target { Some(entity) } else { None });
    let reached = entities.clone().filter(|entity| search.seen.reached.contains(entity)).count();
    let goal_status = match (search.seen.goal_reached, search.proofs.contains_key(&Target::Goal)) {
        (true, _) => GoalStatus::Reached,
        (false, true) => GoalStatus::Unreachable,
        (false, false) => GoalStatus::NotReached,
    };
    Ok(Exploration {
        findings,
        goal: goal.map(|_| goal_status),
        dead_ends: goal.map(|_| dead_ends),
        reached,
        subjects: entities.count(),
        states: search.seen.states,
    })
}

struct Search<'a, 'c> {
    engine: &'a Engine,
    model: &'a Model<'c>,
    bounds: &'a Bounds<'a, 'c>,

    goal: Option<&'a Expr>,
    seen: Observations,
    /// The targets that can never be met, and why.
    proofs: IndexMap<Target, String>,
}

impl<'a, 'c> Search<'a, 'c> {
    fn context(&self, target: Target) -> TargetContext<'a, 'c> {
        TargetContext { target, model: self.model, goal: self.goal }
    }

    /// Lists the targets, and decides those that the starting state or the bounds decide.
    fn targets(&mut self, start: Start) -> Vec<Target> {
        let (content, view) = (self.model.content, self.engine.view());
        let bounds = self.bounds;
        let kinds = [Kind::Milestone, Kind::Offer, Kind::Perk, Kind::Job, Kind::Challenge, Kind::Action];
        let entities = kinds.into_iter().flat_map(|kind| {
            (0..content.count(kind))
                .map(move |number| Entity { kind, number })
                .filter(|entity| {
                    entity.id::<Action>().is_none_or(|it| !content.action_kinds[it.index()].is_helper)
                })
                .map(Target::Entity)
        });
        let risky = (0..self.model.rules.len())
            .filter(|&rule| {
                self.model.rules[rule]
                    .declared
                    .parts
                    .iter()
                    .any(|part| part.may_fail || part.fails_on_purpose)
            })
            .map(Target::Fail);
        let targets: Vec<_> = risky
            .chain(content.ids().map(Target::Break))
            .chain(entities)
            .chain(self.goal.map(|_| Target::Goal))
            .collect();
        for &target in &targets {
            match target {
                Target::Entity(entity) if self.has_already(entity, start, bounds) => {
                    _ = self.seen.reached.insert(entity)
                }
                Target::Break(id) if view.flag(id.at(Stored::Broken)) => {
                    _ = self.seen.defects.insert(Defect::Invariant(id), Vec::new())
                }
                _ => self.proofs.extend(self.context(target).refuted_by(bounds).map(|proof| (target, proof))),
            }
        }
        self.seen.goal_reached = self.goal.is_some_and(|goal| view.holds(goal));
        targets
    }

    fn has_already(&self, entity: Entity, start: Start, bounds: &Bounds) -> bool {
        let (view, number) = (self.engine.view(), entity.number);
        match entity.kind {
            Kind::Job => view.stored(Id::<Job>::new(number).at(Stored::JobTimes)).as_int() > Some(0),
            Kind::Offer => start == Start::MidGame && view.price(RuleId::Buy(Id::new(number))) == Ok(None),
            Kind::Perk => view.content.ids().any(|profile| view.rank(profile, Id::new(number)) > 0),
            Kind::Challenge => view.flag(Id::<crate::content::Challenge>::new(number).at(Stored::Completed)),
            Kind::Milestone => {
                let milestone = Id::<crate::content::Milestone>::new(number);
                view.content[milestone]
                    .receipts
                    .iter()
                    .any(|profile| view.flag(profile.of(milestone, Stored::Claimed)))
            }
            // A one-off action counts as done if the variable that closes its gate is set.
            _ => {
                let is_spent = |&rule: &usize| {
                    self.model.rules[rule].done_mark.is_some_and(|(path, cell)| view.get(path) == cell)
                };
                start == Start::MidGame
                    && self.model.rules_for(entity).iter().any(is_spent)
                    && bounds.rules_out(entity).is_some()
            }
        }
    }

    /// A goal that cannot be worked out is an error. So is play that does what was proved impossible: that
    /// is a fault of ours, and would make the other proofs worthless.
    fn check_consistency(&self) -> Result<()> {
        if let Some(fault) = &self.seen.goal_fault {
            return Err(Error::new(format!(
                "the goal cannot be worked out: {}",
                fault.describe(self.model.content)
            )));
        }
        let is_disproved = |&(&target, _): &(&Target, &String)| {
            !matches!(target, Target::Fail(_)) && self.context(target).is_met(&self.seen)
        };
        self.proofs.iter().find(is_disproved).map_or(Ok(()), |(_, proof)| {
            Err(Error::hinted(
                format!("play contradicts a proof ({proof})"),
                "this is a fault in Milepost; please report it with the content",
            ))
        })
    }

    fn is_settled(&self, target: Target) -> bool {
        self.proofs.contains_key(&target) || self.context(target).is_met(&self.seen)
    }

    fn round(&mut self, round: u64, open: &[Target], work_left: u64) {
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
                waiting.by_ref().copied().filter(|&target| !self.is_settled(target)).take(BATCH).collect();
            let pursue = |&target: &Target| self.walk(|walker| self.pursue(walker, target, round, each));
            for (&target, (seen, proof)) in batch.iter().zip(batch.par_iter().map(pursue).collect::<Vec<_>>())
            {
                self.seen.merge(seen);
                self.proofs.extend(proof.map(|proof| (target, proof)));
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
    fn pursue(&self, walker: &mut Walker, target: Target, round: u64, work: u64) -> Option<String> {
        let (context, start) = (self.context(target), self.engine.state());
        let cone = Cone::new(context, Breadth::All);
        walker.seen.work += self.model.rules.len() as u64 * 8;
        walker.goal = walker.goal.filter(|_| target == Target::Goal);
        if let Some(proof) =
            (round == 0).then(|| context.refuted_with_prices(self.bounds, &cone.moves)).flatten()
        {
            return Some(proof);
        }
        let graph =
            walker.visit_all(start, context, &cone, work / 2, |walker, _| context.is_met(&walker.seen));
        if graph.is_complete && !context.is_met(&walker.seen) {
            return Some(exhausted(graph.len()));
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
