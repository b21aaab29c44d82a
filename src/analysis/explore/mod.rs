//! Plays every way that a player could, to find what nobody can get to and what goes wrong on the way.
//!
//! A claim that something *can* happen comes from real play. A claim that it *cannot* comes from a proof:
//! by [`bounds`] on the content's [`model`], or by visiting every state of the question's [`cone`]. Effort
//! is counted in moves and shared out in a fixed order, so the answer is the same on any number of cores.

mod bounds;
mod cone;
mod dead_ends;
mod effects;
mod model;
mod range;
mod search;
mod walker;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use self::bounds::Bounds;
use self::cone::Wiring;
use self::dead_ends::Hunter;
use self::model::Model;
use self::walker::{Flaw, Sightings, Walker, subject};
use crate::content::{Expr, Id, Invariant, Offer, Place, Thing};
use crate::engine::{Engine, Move, Moves, Pulse, Stopped, Work};
use crate::language::{Field, Kind, WorkState};
use crate::text::count;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Error,
    Invariant,
    DeadEnd,
    Unreachable,
    NotReached,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub kind: Verdict,
    pub subject: String,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<Vec<String>>,
    #[serde(skip)]
    pub place: Option<Place>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Exploration {
    pub findings: Vec<Finding>,
    /// Milestones, offers, jobs, challenges and actions that play got to, and how many there are.
    pub reached: usize,
    pub subjects: usize,
    pub states: u64,
}

/// Where a search starts, and so what counts as got to already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    NewWorld,
    /// An offer whose goods the player has by other means is no loss.
    MidGame,
}

/// Moves that `--seconds 1` stands for. A slow core makes them in well under a second.
const WORK_A_SECOND: f64 = 4e6;
/// The work for each search of the first round. Later rounds get more.
const FIRST_SHARE: u64 = 20_000;
const FREE_PLAYS: u64 = 32;
const AIMED_PLAYS: u64 = 8;
/// Rounds that are played even with every subject settled, since errors have no list to tick off.
const LEAST_ROUNDS: u64 = 3;

/// What a search is aimed at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Aim {
    Thing(Thing),
    Break(Id<Invariant>),
    Goal,
}

fn exhausted(states: usize) -> String {
    format!("every one of the {} that can matter was visited", count(states, "state"))
}

/// `engine` holds the primed state to start from.
pub fn explore(
    engine: &Engine,
    start: Start,
    goal: Option<&Expr>,
    seconds: f64,
    pulse: &Pulse,
) -> Result<Exploration, Stopped> {
    let mut engine = engine.clone();
    // The clock is only a backstop, for content whose steps are very slow.
    engine.pulse = pulse.silenced().for_at_most(seconds);
    let content = engine.content().clone();
    let mut model = Model::new(&content, engine.view());
    model.find_one_off_actions();
    let wiring = Wiring::new(&model);
    let mut search = Search {
        engine: &engine,
        model: &model,
        wiring,
        goal,
        seen: Sightings::default(),
        proofs: IndexMap::new(),
    };
    let aims = search.aims(start);
    let budget = (seconds * WORK_A_SECOND) as u64;
    for round in 0.. {
        let open: Vec<_> = aims.iter().copied().filter(|&aim| !search.is_settled(aim)).collect();
        let is_urgent = open.iter().any(|aim| !matches!(aim, Aim::Break(_)));
        pulse.beat(search.seen.work, budget)?;
        if round > 0
            && (search.seen.work >= budget
                || engine.pulse.check().is_err()
                || round >= LEAST_ROUNDS && !is_urgent)
        {
            break;
        }
        search.round(round, &open, budget.saturating_sub(search.seen.work));
    }
    let mut findings = search.dead_ends(budget / 2, pulse, seconds);
    findings.extend(search.flaws(pulse));
    pulse.check()?;
    findings.extend(aims.iter().filter_map(|&aim| search.shortfall(aim)));
    findings.sort_by_key(|finding| finding.kind);
    let things = aims.iter().filter_map(|aim| if let Aim::Thing(thing) = aim { Some(thing) } else { None });
    let reached = things.clone().filter(|thing| search.seen.reached.contains(thing)).count();
    Ok(Exploration { findings, reached, subjects: things.count(), states: search.seen.states })
}

struct Search<'a, 'c> {
    engine: &'a Engine,
    model: &'a Model<'c>,
    wiring: Wiring<'a, 'c>,
    goal: Option<&'a Expr>,
    seen: Sightings,
    /// The aims that can never be met, and why.
    proofs: IndexMap<Aim, String>,
}

impl Search<'_, '_> {
    /// Lists the aims, and settles those that the starting state or the bounds decide.
    fn aims(&mut self, start: Start) -> Vec<Aim> {
        let (content, view) = (self.model.content, self.engine.view());
        let bounds = Bounds::from(self.model, view);
        let kinds = [Kind::Milestone, Kind::Offer, Kind::Job, Kind::Challenge, Kind::Action];
        let things = kinds
            .into_iter()
            .flat_map(|kind| (0..content.count(kind)).map(move |number| Aim::Thing(Thing { kind, number })));
        let aims: Vec<_> =
            things.chain(content.ids().map(Aim::Break)).chain(self.goal.map(|_| Aim::Goal)).collect();
        for &aim in &aims {
            let proof = match (aim, self.goal) {
                (Aim::Thing(thing), _) if self.has_already(thing, start) => {
                    self.seen.reached.insert(thing);
                    None
                }
                (Aim::Thing(thing), _) => bounds.rules_out(thing),
                (Aim::Break(id), _) if view.flag(id.at(Field::Broken)) => {
                    self.seen.flaws.insert(Flaw::Invariant(id), Vec::new());
                    None
                }
                (Aim::Break(id), _) => (!bounds.expression(&content[id].holds).may_fail()).then(String::new),
                (Aim::Goal, goal) => goal
                    .filter(|goal| !bounds.expression(goal).may_hold())
                    .map(|goal| bounds.why_never(goal, None)),
            };
            self.proofs.extend(proof.map(|proof| (aim, proof)));
        }
        self.seen.goal_reached = self.goal.is_some_and(|goal| view.holds(goal));
        aims
    }

    fn has_already(&self, thing: Thing, start: Start) -> bool {
        let (view, number) = (self.engine.view(), thing.number);
        match thing.kind {
            Kind::Job => view.state_of(Work::Job(Id::new(number))) == WorkState::Done,
            Kind::Offer => start == Start::MidGame && view.price(Id::<Offer>::new(number)) == Ok(None),
            Kind::Challenge => view.flag(Id::<crate::content::Challenge>::new(number).at(Field::Completed)),
            Kind::Milestone => {
                let milestone = Id::<crate::content::Milestone>::new(number);
                view.content[milestone]
                    .receipts
                    .iter()
                    .any(|profile| view.flag(profile.of(milestone, Field::Claimed)))
            }
            _ => false,
        }
    }

    fn is_settled(&self, aim: Aim) -> bool {
        self.proofs.contains_key(&aim) || is_met(aim, &self.seen)
    }

    fn round(&mut self, round: u64, open: &[Aim], work_left: u64) {
        let moves: Vec<_> = Moves::new(self.model.content).all.into_iter().chain([Move::Morning]).collect();
        let share = FIRST_SHARE.max(moves.len() as u64 * 16) << round.min(16);
        let free_share = share.min(work_left / FREE_PLAYS).max(FIRST_SHARE / 8);
        let free = |seed| {
            self.walk(|walker| {
                drop(walker.wander(
                    self.engine.state(),
                    &moves,
                    round * FREE_PLAYS + seed,
                    free_share,
                    |_| false,
                ))
            })
        };
        let sightings: Vec<_> = (0..FREE_PLAYS).into_par_iter().map(free).collect();
        sightings.into_iter().for_each(|(seen, ())| self.seen.merge(seen));
        let open: Vec<_> = open.iter().copied().filter(|&aim| !self.is_settled(aim)).collect();
        let each = (share * 4 * AIMED_PLAYS).min(work_left / open.len().max(1) as u64).max(share);
        let affordable = (work_left / each).max(1) as usize;
        let results: Vec<_> = open
            .par_iter()
            .take(affordable)
            .map(|&aim| self.walk(|walker| self.pursue(walker, aim, round, each)))
            .collect();
        for (&aim, (seen, proof)) in open.iter().zip(results) {
            self.seen.merge(seen);
            self.proofs.extend(proof.map(|proof| (aim, proof)));
        }
    }

    fn walk<T>(&self, with: impl FnOnce(&mut Walker) -> T) -> (Sightings, T) {
        let mut walker = Walker::new(self.engine, self.goal);
        let result = with(&mut walker);
        (walker.seen, result)
    }

    /// Looks within the aim's cone. Gives the proof, if the aim turns out to be impossible.
    fn pursue(&self, walker: &mut Walker, aim: Aim, round: u64, work: u64) -> Option<String> {
        let (rules, expr) = match aim {
            Aim::Thing(thing) => (self.model.rules_for(thing), None),
            Aim::Break(id) => (Vec::new(), Some(&self.model.content[id].holds)),
            Aim::Goal => (Vec::new(), self.goal),
        };
        let (cone, start) = (self.wiring.cone(&rules, expr), self.engine.state());
        walker.seen.work += self.model.rules.len() as u64;
        walker.goal = walker.goal.filter(|_| aim == Aim::Goal);
        let graph = walker.exhaust(start, &cone, work / 2, |walker, _| is_met(aim, &walker.seen));
        // What a hook runs and then undoes, or runs with no trace, a walker cannot see.
        let is_visible = rules.iter().all(|&rule| {
            !self.wiring.is_called(rule)
                || self.model.rules[rule].once && !matches!(aim, Aim::Thing(Thing { kind: Kind::Action, .. }))
        });
        if graph.is_complete && is_visible && !is_met(aim, &walker.seen) {
            return Some(exhausted(graph.len()));
        }
        for seed in round * AIMED_PLAYS..(round + 1) * AIMED_PLAYS {
            if !is_met(aim, &walker.seen) {
                walker.wander(start, &cone.moves, seed, work / 2 / AIMED_PLAYS, |walker| {
                    is_met(aim, &walker.seen)
                });
            }
        }
        None
    }

    fn dead_ends(&mut self, work: u64, pulse: &Pulse, seconds: f64) -> Vec<Finding> {
        let Some(goal) = self.goal.filter(|goal| self.seen.goal_reached && !self.engine.view().holds(goal))
        else {
            return Vec::new();
        };
        let cone = self.wiring.cone(&[], Some(goal));
        let mut walker = Walker::new(self.engine, Some(goal));
        walker.engine.pulse = pulse.silenced().for_at_most(seconds);
        let (model, start, patience) =
            (self.model, self.engine.state(), (work / 200).clamp(FIRST_SHARE, 400_000));
        let mut hunter =
            Hunter { model, cone: &cone, goal, start, walker, patience, judged: Default::default() };
        let found = hunter.hunt(work);
        self.seen.states += hunter.walker.seen.states;
        let describe = |(fatal, (script, proof)): (Move, (Vec<Move>, String))| {
            let reason =
                format!("after `{}`, the goal can no longer be reached: {proof}", fatal.spell(model.content));
            self.shown(Verdict::DeadEnd, fatal, reason, &script)
        };
        found.into_iter().map(describe).collect()
    }

    fn flaws(&self, pulse: &Pulse) -> Vec<Finding> {
        let (content, start) = (self.model.content, self.engine.state());
        let describe = |(&flaw, script): (&Flaw, &Vec<Move>)| {
            let mut walker = Walker::new(self.engine, None);
            walker.engine.pulse = pulse.silenced();
            let script = walker.shrink_flaw(start, flaw, script.clone());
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

    fn shortfall(&self, aim: Aim) -> Option<Finding> {
        let content = self.model.content;
        let (subject, place) = match aim {
            _ if is_met(aim, &self.seen) => return None,
            Aim::Break(_) => return None,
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

fn is_met(aim: Aim, seen: &Sightings) -> bool {
    match aim {
        Aim::Thing(thing) => seen.reached.contains(&thing),
        Aim::Break(id) => seen.flaws.contains_key(&Flaw::Invariant(id)),
        Aim::Goal => seen.goal_reached,
    }
}
