//! Makes moves on the real engine, and notes what they show.

use std::cell::RefCell;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::content::{Entity, Expr, Id, Invariant, RuleId};
use crate::engine::{Detail, Ending, Engine, Event, Fault, Move, Silent, State, Trace, UndoLog};
use crate::language::{Reason, Stored};

/// Something that play can show to be wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Defect {
    Invariant(Id<Invariant>),
    Error(Move, Reason),
}

/// What a search has seen.
#[derive(Default)]
pub struct Observations {
    pub reached: FxHashSet<Entity>,
    /// Each with the shortest play that was seen to show it.
    pub defects: IndexMap<Defect, Vec<Move>>,
    /// The shortest play that was seen to end at the goal.
    pub goal_script: Option<Vec<Move>>,
    pub goal_fault: Option<Box<Fault>>,
    /// Moves tried, open or not.
    pub work: u64,
    pub states: u64,
}

impl Observations {
    pub fn merge(&mut self, other: Self) {
        self.reached.extend(other.reached);
        other.defects.into_iter().for_each(|(defect, script)| self.note(defect, script.len(), || script));
        other.goal_script.into_iter().for_each(|script| self.note_goal(script.len(), || script));
        self.goal_fault = self.goal_fault.take().or(other.goal_fault);
        self.work += other.work;
        self.states += other.states;
    }

    fn note_goal(&mut self, length: usize, script: impl FnOnce() -> Vec<Move>) {
        if self.goal_script.as_ref().is_none_or(|known| length < known.len()) {
            self.goal_script = Some(script());
        }
    }

    fn note(&mut self, defect: Defect, length: usize, script: impl FnOnce() -> Vec<Move>) {
        if self.defects.get(&defect).is_none_or(|known| length < known.len()) {
            self.defects.insert(defect, script());
        }
    }
}

pub struct Walker<'a> {
    pub engine: Engine,
    pub goal: Option<&'a Expr>,
    pub seen: Observations,
    undo_log: UndoLog,
    tally: RefCell<Trace>,
}

/// Seeds to try for an attempt's other outcome. Even the rarest comes up once in 54.
const SEEDS: u64 = 2_000;

impl AsMut<Self> for Walker<'_> {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl<'a> Walker<'a> {
    pub fn new(engine: &Engine, goal: Option<&'a Expr>) -> Self {
        let mut engine = engine.clone();
        engine.stop_announcing_jobs();
        Self {
            engine,
            goal,
            seen: Observations::default(),
            undo_log: UndoLog::default(),
            tally: Trace::new(Detail::Achievements).into(),
        }
    }

    pub fn may_go_on(&self, work_limit: u64) -> bool {
        self.seen.work < work_limit && self.engine.progress.check().is_ok()
    }

    pub fn is_at_goal(&self) -> bool {
        self.goal.is_some_and(|goal| self.engine.view().holds(goal))
    }

    /// Makes a move with nothing noted.
    pub fn run(&mut self, chosen: Move) -> Ending {
        let ending = self.engine.run(&chosen.op(), Silent);
        self.seen.work += 1 + ending.work / 4;
        ending
    }

    /// Makes a move that comes after `depth` others, which `before` can list.
    pub fn make(&mut self, chosen: Move, depth: usize, before: impl Fn() -> Vec<Move>) -> Ending {
        let ending = self.engine.run(&chosen.op(), &self.tally);
        self.seen.work += 1 + ending.work / 4;
        self.seen.states += 1;
        let (tally, script) = (self.tally.get_mut(), || [before(), vec![chosen]].concat());
        self.seen.reached.extend(tally.achieved.drain(..));
        for event in tally.events.drain(..) {
            if let Event::Broken { invariant } = event
                && let Some(id) = self.engine.content().id(&invariant)
            {
                self.seen.note(Defect::Invariant(id), depth + 1, script);
            }
        }
        if let Some(fault) = ending.fault.as_ref().filter(|_| !ending.was_stopped()) {
            self.seen.note(Defect::Error(chosen, fault.reason), depth + 1, script);
        }
        match self.goal.map(|goal| self.engine.view().evaluate(goal)) {
            Some(Ok(value)) if value.is_true() => self.seen.note_goal(depth + 1, script),
            Some(Err(fault)) => _ = self.seen.goal_fault.get_or_insert(fault),
            Some(Ok(_)) | None => {}
        }
        ending
    }

    /// Says whether the move went through, and so was added to the script.
    pub fn play(&mut self, chosen: Move, script: &mut Vec<Move>) -> bool {
        let resolved = self.make(chosen, script.len(), || script.clone()).outcome.is_resolved();
        script.extend(resolved.then_some(chosen));
        resolved
    }

    /// For an open attempt: whether it would succeed now, and a `reseed` after which it would not end so.
    pub fn other_outcome(&mut self, attempt: Move) -> Option<(bool, Move)> {
        let Move::Rule(RuleId::Attempt(profile, challenge)) = attempt else { return None };
        let succeeds = |walker: &mut Self| {
            // An error here comes from the challenge's hook, so the roll succeeded.
            let failed = walker.run(attempt).fault.is_some();
            let success = failed || walker.engine.view().flag(profile.of(challenge, Stored::AttemptSuccess));
            walker.engine.take_back();
            success
        };
        let now = succeeds(self);
        let other = (1..SEEDS).map(Move::Reseed).find(|&reseed| {
            self.run(reseed);
            self.engine.remember(&mut self.undo_log);
            let differs = succeeds(self) != now;
            self.engine.rewind(&mut self.undo_log);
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
    pub fn shrink_defect(
        &mut self,
        start: &State,
        defect: Defect,
        script: Vec<Move>,
        work: u64,
    ) -> Vec<Move> {
        shrink(self, script, work, |walker, script| {
            walker.replay(start, script, |walker, chosen, ending| match defect {
                Defect::Invariant(id) => walker.engine.view().flag(id.at(Stored::Broken)),
                Defect::Error(culprit, reason) => {
                    chosen == culprit && ending.outcome.reason == Some(reason) && ending.fault.is_some()
                }
            })
        })
    }
}

/// Drops ever smaller stretches of moves. `shows` gives the length at which a script shows the thing.
/// It gives up, with what it has, after `work` moves.
pub fn shrink<'w, S: AsMut<Walker<'w>>>(
    search: &mut S,
    mut script: Vec<Move>,
    work: u64,
    shows: impl Fn(&mut S, &[Move]) -> Option<usize>,
) -> Vec<Move> {
    let limit = search.as_mut().seen.work + work;
    let mut stretch = script.len().div_ceil(2);
    while stretch > 0 {
        let (mut at, length) = (0, script.len());
        while at < script.len() && search.as_mut().may_go_on(limit) {
            let end = (at + stretch).min(script.len());
            // Dropping a stretch that equals the one before it has just been tried.
            let repeats = at >= stretch && script[at - stretch..at] == script[at..end];
            let shorter = (!repeats).then(|| [&script[..at], &script[end..]].concat());
            match shorter.and_then(|it| shows(search, &it).map(|length| it[..length].to_vec())) {
                Some(shorter) => script = shorter,
                None => at += stretch,
            }
        }
        stretch = if stretch == 1 && script.len() < length { 1 } else { stretch / 2 };
    }
    script
}
