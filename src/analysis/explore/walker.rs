//! Makes moves on the real engine, and notes what they show.

use std::cell::RefCell;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::content::{Expr, Id, Invariant, Thing};
use crate::engine::{Detail, Ending, Engine, Event, Move, Pulse, Silent, State, Trace, Trail, Work};
use crate::language::{Field, Reason};

/// Something that play can show to be wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flaw {
    Invariant(Id<Invariant>),
    Error(Move, Reason),
}

/// What a search has seen.
#[derive(Default)]
pub struct Sightings {
    pub reached: FxHashSet<Thing>,
    /// Each with the shortest play that was seen to show it.
    pub flaws: IndexMap<Flaw, Vec<Move>>,
    pub goal_reached: bool,
    /// Moves tried, open or not.
    pub work: u64,
    pub states: u64,
}

impl Sightings {
    pub fn merge(&mut self, other: Self) {
        self.reached.extend(other.reached);
        other.flaws.into_iter().for_each(|(flaw, script)| self.note(flaw, script.len(), || script));
        self.goal_reached |= other.goal_reached;
        self.work += other.work;
        self.states += other.states;
    }

    fn note(&mut self, flaw: Flaw, length: usize, script: impl FnOnce() -> Vec<Move>) {
        if self.flaws.get(&flaw).is_none_or(|known| length < known.len()) {
            self.flaws.insert(flaw, script());
        }
    }
}

pub struct Walker<'a> {
    pub engine: Engine,
    pub goal: Option<&'a Expr>,
    pub seen: Sightings,
    trail: Trail,
    tally: RefCell<Trace>,
}

/// Seeds to try for an attempt's other outcome. Even the rarest comes up once in 54.
const SEEDS: u64 = 2_000;

impl<'a> Walker<'a> {
    pub fn new(engine: &Engine, goal: Option<&'a Expr>) -> Self {
        Self {
            engine: engine.clone(),
            goal,
            seen: Sightings::default(),
            trail: Trail::default(),
            tally: Trace::new(Detail::Achievements).into(),
        }
    }

    pub fn is_at_goal(&self) -> bool {
        self.goal.is_some_and(|goal| self.engine.view().holds(goal))
    }

    /// Makes a move with nothing noted.
    pub fn run(&mut self, chosen: Move) -> Ending {
        self.seen.work += 1;
        self.engine.run(&chosen.op(self.engine.content()), Silent)
    }

    /// Makes a move that comes after `depth` others, which `before` can list.
    pub fn make(&mut self, chosen: Move, depth: usize, before: impl Fn() -> Vec<Move>) -> Ending {
        let ending = self.engine.run(&chosen.op(self.engine.content()), &self.tally);
        self.seen.work += 1 + ending.work / 4;
        self.seen.states += 1;
        let (tally, script) = (self.tally.get_mut(), || [before(), vec![chosen]].concat());
        self.seen.reached.extend(tally.achieved.drain(..));
        for event in tally.events.drain(..) {
            if let Event::Broken { invariant } = event
                && let Some(id) = self.engine.content().id(invariant)
            {
                self.seen.note(Flaw::Invariant(id), depth + 1, script);
            }
        }
        if let Some(fault) = ending.fault.as_ref().filter(|_| !ending.was_stopped()) {
            self.seen.note(Flaw::Error(chosen, fault.reason), depth + 1, script);
        }
        self.seen.goal_reached |= self.is_at_goal();
        ending
    }

    /// For an open attempt: whether it would succeed now, and a `reseed` after which it would not end so.
    pub fn other_luck(&mut self, attempt: Move) -> Option<(bool, Move)> {
        let Move::Attempt(profile, challenge) = attempt else { return None };
        let succeeds = |walker: &mut Self| {
            // It is the hook of a success that can fail.
            let failed = walker.run(attempt).fault.is_some();
            let success = failed || walker.engine.view().flag(profile.of(challenge, Field::AttemptSuccess));
            walker.engine.take_back();
            success
        };
        let now = succeeds(self);
        let other = (1..SEEDS).map(Move::Reseed).find(|&reseed| {
            self.run(reseed);
            self.engine.remember(&mut self.trail);
            let differs = succeeds(self) != now;
            self.engine.rewind(&mut self.trail);
            differs
        });
        other.map(|reseed| (now, reseed))
    }

    /// Plays a script from a state, stopping early where `stop` says so. Gives the moves made.
    pub fn replay(
        &mut self,
        start: &State,
        script: &[Move],
        mut stop: impl FnMut(&Self, Move, &Ending) -> bool,
    ) -> Option<usize> {
        self.engine.restore(start);
        let stopped = script.iter().position(|&chosen| {
            let ending = self.run(chosen);
            stop(self, chosen, &ending)
        });
        stopped.map(|at| at + 1)
    }

    /// Drops moves from a script that shows the flaw, until none can be dropped.
    pub fn shrink_flaw(&mut self, start: &State, flaw: Flaw, script: Vec<Move>) -> Vec<Move> {
        shrink(script, self.engine.pulse.clone(), |script| {
            self.replay(start, script, |walker, chosen, ending| match flaw {
                Flaw::Invariant(id) => walker.engine.view().flag(id.at(Field::Broken)),
                Flaw::Error(culprit, reason) => {
                    chosen == culprit && ending.outcome.reason == Some(reason) && ending.fault.is_some()
                }
            })
        })
    }
}

/// The thing that a move is about.
pub fn subject(chosen: Move) -> Option<Thing> {
    match chosen {
        Move::Do(action) => Some(action.into()),
        Move::Take(job) | Move::HandIn(Work::Job(job)) => Some(job.into()),
        Move::Buy(offer) => Some(offer.into()),
        Move::Attempt(_, challenge) => Some(challenge.into()),
        Move::HandIn(Work::Post(_)) | Move::Morning | Move::Reseed(_) => None,
    }
}

/// Drops ever smaller stretches of moves. `shows` gives the length at which a script shows the thing.
pub fn shrink(
    mut script: Vec<Move>,
    pulse: Pulse,
    mut shows: impl FnMut(&[Move]) -> Option<usize>,
) -> Vec<Move> {
    let mut stretch = script.len().div_ceil(2);
    while stretch > 0 {
        let (mut at, length) = (0, script.len());
        while at < script.len() && pulse.check().is_ok() {
            let end = (at + stretch).min(script.len());
            // Dropping a stretch that equals the one before it has just been tried.
            let repeats = at >= stretch && script[at - stretch..at] == script[at..end];
            let shorter = (!repeats).then(|| [&script[..at], &script[end..]].concat());
            match shorter.and_then(|it| shows(&it).map(|length| it[..length].to_vec())) {
                Some(shorter) => script = shorter,
                None => at += stretch,
            }
        }
        stretch = if stretch == 1 && script.len() < length { 1 } else { stretch / 2 };
    }
    script
}
