//! Finds moves after which the goal can no longer be reached.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::cone::Cone;
use super::target::TargetContext;
use super::walker::{Walker, shrink};
use super::{DeadEnds, LEAST_SHRINKING};
use crate::dependencies::Bounds;
use crate::engine::{Move, State, View};

pub struct DeadEndSearch<'a, 'c> {
    pub context: TargetContext<'a, 'c>,
    pub cone: &'a Cone,
    pub start: &'a State,
    pub walker: Walker<'a>,
    /// The most work for one question about one state.
    pub work_per_state: u64,
    pub judged: FxHashMap<Box<[i64]>, Option<String>>,
}

/// Plays that are tried for each move that may be a dead end.
const TRIES: usize = 3;
const PLAYS: u64 = 48;

impl<'a> AsMut<Walker<'a>> for DeadEndSearch<'a, '_> {
    fn as_mut(&mut self) -> &mut Walker<'a> {
        &mut self.walker
    }
}

impl DeadEndSearch<'_, '_> {
    /// Each fatal move, with a shrunk play that ends in it and the proof.
    pub fn run(&mut self, work: u64) -> (IndexMap<Move, (Vec<Move>, String)>, DeadEnds) {
        let limit = self.walker.seen.work + work;
        let graph = self.walker.visit_all(self.start, self.context, self.cone, work / 3, |_, _| false);
        let leads = graph.leads_to_goal();
        let (mut found, mut tried) = (IndexMap::new(), FxHashMap::<Move, usize>::default());
        for &edge in graph.edges.iter().filter(|edge| leads[edge.from] && !leads[edge.to]) {
            let tries = tried.entry(edge.chosen).or_default();
            *tries += 1;
            // A complete graph has proved it, so proving it again from there takes no more work than that
            // graph did.
            if *tries <= TRIES
                && !found.contains_key(&edge.chosen)
                && (graph.is_complete || self.walker.seen.work < limit)
            {
                self.work_per_state = self.work_per_state.max(if graph.is_complete { work } else { 0 });
                self.confirm(graph.script_through(edge), &mut found);
            }
        }
        for seed in (0..PLAYS).take_while(|_| !graph.is_complete) {
            if !self.walker.may_go_on(limit) {
                break;
            }
            let script = self.walker.play_randomly(
                self.start,
                &self.cone.moves,
                seed,
                self.work_per_state / 4,
                Walker::is_at_goal,
            );
            if self.proof_after(&script).is_some() {
                let lengths: Vec<_> = (0..script.len()).collect();
                let fatal = lengths.partition_point(|&length| self.proof_after(&script[..length]).is_none());
                if fatal > 0
                    && !found.contains_key(&script[fatal - 1])
                    && self.has_a_way(&script[..fatal - 1])
                {
                    self.confirm(script[..fatal].to_vec(), &mut found);
                }
            }
        }
        let is_proved = graph.is_complete
            && self.cone.is_error_free
            && self.cone.explains_failures
            && leads.iter().all(|&leads| leads);
        let verdict = match (found.is_empty(), is_proved) {
            (false, _) => DeadEnds::Found,
            (true, true) => DeadEnds::None,
            (true, false) => DeadEnds::Undecided,
        };
        (found, verdict)
    }

    fn confirm(&mut self, script: Vec<Move>, found: &mut IndexMap<Move, (Vec<Move>, String)>) {
        if self.proof_after(&script).is_some() {
            let script = shrink(self, script, LEAST_SHRINKING, |search, script| {
                search.proof_after(script).map(|_| script.len())
            });
            if let Some((&fatal, reason)) = script.last().zip(self.proof_after(&script)) {
                found.entry(fatal).or_insert((script, reason));
            }
        }
    }

    /// The proof that the goal cannot be reached after the script, if there is one.
    fn proof_after(&mut self, script: &[Move]) -> Option<String> {
        if self.walker.replay(self.start, script, |walker, _, _| walker.is_at_goal()).is_some() {
            return None;
        }
        let state = self.walker.engine.state().clone();
        let key = self.cone.key(&state);
        if let Some(known) = self.judged.get(&key) {
            return known.clone();
        }
        self.walker.seen.work += 8 * self.context.model.rules.len() as u64;
        let bounds = Bounds::from(self.context.model, View::new(self.context.model.content, &state), &[]);
        let refuted = self.context.refuted_with_prices(&bounds, &self.cone.moves);
        let proof = if refuted.is_some() {
            refuted
        } else if self.cone.is_exact {
            let graph =
                self.walker.visit_all(&state, self.context, self.cone, self.work_per_state, |_, graph| {
                    !graph.goals.is_empty()
                });
            (graph.is_complete && graph.goals.is_empty()).then(|| super::exhausted(graph.len()))
        } else {
            None
        };
        self.judged.insert(key, proof.clone());
        proof
    }

    /// Whether some play gets from the end of the script to the goal.
    fn has_a_way(&mut self, script: &[Move]) -> bool {
        self.walker.replay(self.start, script, |_, _, _| false);
        let state = self.walker.engine.state().clone();
        (0..PLAYS).any(|seed| {
            self.walker.play_randomly(
                &state,
                &self.cone.moves,
                seed,
                self.work_per_state / 4,
                Walker::is_at_goal,
            );
            self.walker.is_at_goal()
        })
    }
}
