//! Two ways to look for a play: every state of a cone in turn, or long random plays.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::cone::Cone;
use super::target::TargetContext;
use super::walker::Walker;
use crate::content::RuleId;
use crate::dependencies::Bounds;
use crate::engine::{Move, Rng, State, UnsavedRng};
use crate::language::{Reason, Stored};

/// The states of a cone that a breadth-first search came to. Node 0 is the start.
#[derive(Default)]
pub struct Graph {
    /// How each node was first reached.
    updates: Vec<Edge>,
    depths: Vec<usize>,
    pub edges: Vec<Edge>,
    pub goals: Vec<usize>,
    /// Every state that matters was visited, with every outcome of every move.
    pub is_complete: bool,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    reseeded: Option<Move>,
    pub chosen: Move,
}

impl Graph {
    pub fn len(&self) -> usize {
        self.depths.len()
    }

    fn script_to(&self, mut node: usize) -> Vec<Move> {
        let mut script = Vec::new();
        while let Some(edge) = node.checked_sub(1).map(|it| self.updates[it]) {
            script.extend([Some(edge.chosen), edge.reseeded].into_iter().flatten());
            node = edge.from;
        }
        script.reverse();
        script
    }

    pub fn script_through(&self, edge: Edge) -> Vec<Move> {
        self.script_to(edge.from).into_iter().chain(edge.reseeded).chain([edge.chosen]).collect()
    }

    /// For each node, whether the graph has a way from it to the goal.
    pub fn leads_to_goal(&self) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.len()];
        self.edges.iter().for_each(|edge| sources[edge.to].push(edge.from));
        let (mut leads, mut pending) = (vec![false; self.len()], self.goals.clone());
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut leads[node], true) {
                pending.extend(&sources[node]);
            }
        }
        leads
    }
}

/// The cells that a search may hold in its frontier and its keys.
const ROOM: usize = 16 << 20;

impl Walker<'_> {
    /// Visits the cone's states breadth first, for at most `work` moves or until `done` says so. Play does
    /// not go on from the goal.
    pub fn visit_all(
        &mut self,
        start: &State,
        context: TargetContext,
        cone: &Cone,
        work: u64,
        done: impl Fn(&Self, &Graph) -> bool,
    ) -> Graph {
        let limit = self.seen.work + work;
        let mut graph = Graph { depths: vec![0], is_complete: cone.is_exact, ..Graph::default() };
        let key_size = cone.key(start).len() + 8;
        let mut nodes = FxHashMap::from_iter([(cone.key(start), 0)]);
        let mut frontier = VecDeque::from([(0, start.clone())]);

        while let Some((from, state)) = frontier.pop_front() {
            let is_full = frontier.len() * state.cells.weight() + graph.len() * key_size > ROOM;
            if self.seen.work > limit
                || is_full
                || done(self, &graph)
                || self.engine.progress.check().is_err()
            {
                graph.is_complete = false;
                break;
            }
            self.engine.restore(&state);
            // Any move at all makes a state from a file settle.
            let moves = if self.engine.view().flag(Stored::Unsettled.into()) {
                &context.model.moves
            } else {
                &cone.moves
            };
            self.seen.work += (moves.len() + state.cells.weight() / 256) as u64;
            for &chosen in moves {
                if !chosen.is_open(self.engine.view()) {
                    continue;
                }
                let other = self.other_outcome(chosen).map(|(_, reseed)| reseed);
                graph.is_complete &= other.is_some() || !matches!(chosen, Move::Rule(RuleId::Attempt(..)));
                for reseeded in [None].into_iter().chain(other.map(Some)) {
                    if let Some(reseed) = reseeded {
                        self.run(reseed);
                    }
                    let depth = graph.depths[from] + usize::from(reseeded.is_some());
                    let ending = self
                        .make(chosen, depth, || graph.script_to(from).into_iter().chain(reseeded).collect());
                    match ending.fault.map(|fault| fault.reason) {
                        // The cone holds what `expect` and `fail` depend on, but not what other errors do.
                        Some(reason) => {
                            graph.is_complete &= matches!(reason, Reason::Expectation | Reason::Authored(_))
                                && cone.explains_failures
                        }
                        None => {
                            let to = *nodes.entry(cone.key(self.engine.state())).or_insert(graph.len());
                            let edge = Edge { from, to, reseeded, chosen };
                            if to == graph.len() {
                                graph.updates.push(edge);
                                graph.depths.push(depth + 1);
                                if self.is_at_goal() {
                                    graph.goals.push(to);
                                } else if !(chosen == Move::MORNING
                                    && graph.is_complete
                                    && self.is_too_late(context))
                                {
                                    frontier.push_back((to, self.engine.state().clone()));
                                }
                            }
                            graph.edges.extend((self.goal.is_some() && to != from).then_some(edge));
                        }
                    }
                    if reseeded.is_some() { self.engine.restore(&state) } else { self.engine.take_back() }
                }
            }
        }
        graph
    }

    /// `morning` always gives a new state, so the search ends only if it notices that a deadline has passed.
    /// That is slow to work out, and worth it only while the search may still prove something.
    fn is_too_late(&mut self, context: TargetContext) -> bool {
        self.seen.work += 8 * context.model.rules.len() as u64;
        context.refuted_by(&Bounds::from(context.model, self.engine.view(), &[])).is_some()
    }

    /// Plays for `work` moves, or until `done` says so, with a bias that the seed decides: some moves are
    /// never made and some many times over, which gets further than even odds do. Gives what was played.
    pub fn play_randomly(
        &mut self,
        start: &State,
        moves: &[Move],
        seed: u64,
        work: u64,
        done: impl Fn(&Self) -> bool,
    ) -> Vec<Move> {
        let mut dice = UnsavedRng::new("explore", seed, 0);
        let mut habits = habits(moves, seed, &mut dice);
        let (limit, mut script) = (self.seen.work + work, Vec::new());
        self.engine.restore(start);
        self.seen.work += 16 + start.cells.weight() as u64 / 256;
        // The first plays leave the dice alone, so that a defect that needs no `reseed` gets a script
        // without one.
        let reseeds = seed % 4 == 3 || seed as u32 >= 32;
        if reseeds {
            self.play(Move::Reseed(seed), &mut script);
        }
        while self.seen.work < limit && !habits.is_empty() && self.engine.progress.check().is_ok() {
            let length = script.len();
            for at in 0..habits.len() {
                let other = at + dice.below((habits.len() - at) as u64) as usize;
                habits.swap(at, other);
                let (chosen, most) = habits[at];
                for _ in 0..=dice.below(most) {
                    self.seen.work += 1;
                    if self.seen.work > limit || !chosen.is_open(self.engine.view()) {
                        break;
                    }
                    if let Some((false, reseed)) = reseeds.then(|| self.other_outcome(chosen)).flatten() {
                        self.play(reseed, &mut script);
                    }
                    if !self.play(chosen, &mut script) {
                        break;
                    }
                    if done(self) {
                        return script;
                    }
                }
            }
            if script.len() == length {
                break;
            }
        }
        script
    }
}

/// The moves that one play makes at all, each with the most times that it makes it in a row.
fn habits(moves: &[Move], seed: u64, dice: &mut UnsavedRng) -> Vec<(Move, u64)> {
    // In 64ths, how many of a kind of move are left out. The first play leaves out none.
    let is_steady = seed as u32 == 0;
    let mut left_out = || if is_steady { 0 } else { [0, 0, 0, 4, 32, 32, 56, 63][dice.below(8) as usize] };
    let (of_actions, of_jobs, of_offers) =
        (left_out().min(32), left_out().min(32) * u64::from(seed % 2 == 1), left_out());
    let longest_run = if is_steady { 1 } else { [1, 1, 4, 16, 256, 4096][dice.below(6) as usize] };
    let habit = |&chosen: &Move| {
        let (left_out, most) = match chosen {
            Move::Rule(RuleId::Do(..) | RuleId::Morning) => {
                (of_actions, 1 + dice.below(longest_run) * dice.below(2))
            }
            Move::Rule(RuleId::Buy(_)) => (of_offers, 1),
            _ => (of_jobs * u64::from(!matches!(chosen, Move::Rule(RuleId::HandIn(_)))), 1),
        };
        (dice.below(64) >= left_out).then_some((chosen, most))
    };
    moves.iter().filter_map(habit).collect()
}
