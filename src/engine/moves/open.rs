//! Keeps track of which moves are open, so that a draw costs nothing for those that are closed.
//!
//! Most guards compare one value with a constant. Each such value has its turning points in order, and a
//! change visits only those that it passes. Any other guard is worked out only while the comparisons hold.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::requirements::{Computed, Requirements, Subject};
use super::weights::Weights;
use super::{all_rules, written_weight};
use crate::content::{Content, Hook, Id, Me, Path, Quantity, RuleId};

use crate::engine::wake_list::WakeList;
use crate::engine::{Rng, State, StepResult, View};

#[derive(Clone)]
pub struct OpenMoves {
    drawable: Vec<Drawn>,
    inputs: Vec<Input>,
    by_path: FxHashMap<Path, u32>,
    computed: Vec<(Computed, Thresholds)>,
    /// The positions in `computed` that have to be worked out.
    stale: WakeList,
    moves: Candidates,
    /// For each move.
    deferrals: Vec<Deferral>,
    /// How many more times a deferred comparison may be worked out before starting afresh is cheaper.
    deferred_checks_left: usize,
}

/// See [`Requirements::defer_crowded`].
#[derive(Clone, Copy, PartialEq)]
enum Deferral {
    None,
    Deferred,
    /// It is deferred, but its other comparisons have come to hold.
    Outgrown,
    /// It was outgrown earlier.
    Never,
}

/// More moves than this make a turn crowded. Tests meet the case in small worlds.
const CROWD: usize = if cfg!(test) { 1 } else { 16 };
const DEFERRED_CHECKS_A_MOVE: usize = if cfg!(test) { 1 } else { 16 };

#[derive(Clone, Copy)]
pub struct Drawn {
    pub rule: RuleId,
    pub me: Me,
    /// Its hook, if the rule does nothing else.
    pub only_hook: Option<Id<Hook>>,
}

/// A stored value that some guard reads.
#[derive(Clone)]
struct Input {
    path: Path,

    thresholds: Thresholds,
    /// Whether anything is worked out from it, so that any change matters.
    is_operand: bool,
    /// Positions in [`OpenMoves::computed`].
    computed: Vec<u32>,
    /// The moves whose formulas have read it since it last changed, each with its place among their inputs.
    readers: Vec<(u32, usize)>,
}

/// Where the comparisons with one subject turn, in rising order.
#[derive(Clone, Default)]
struct Thresholds {
    turns: Vec<Threshold>,
    /// How many the subject has reached.
    reached: usize,
}

#[derive(Clone, Copy)]
struct Threshold {
    from: i64,
    candidate: u32,
    failing: i32,
}

#[derive(Clone)]
struct Candidates {
    all: Vec<Candidate>,
    weights: Weights,
    /// Those whose formulas have to be worked out.
    unchecked: WakeList,
}

#[derive(Clone)]
struct Candidate {
    /// How many of its comparisons fail.
    failing: i32,
    weight: OpenWeight,
}

/// A move's weight while all its comparisons hold.
#[derive(Clone)]
enum OpenWeight {
    Fixed(u64),
    /// It has other guards, or a formula for its weight. Each input comes with whether it lists the move as a reader.
    Formula(Box<[(usize, bool)]>),
}

impl OpenMoves {
    /// It has to be told the value of each of its [inputs](Self::inputs), and of every change from then on.
    pub fn new(view: View, earlier: Option<&Self>) -> Box<Self> {
        let (content, start) = (view.content, State::new(view.content));
        let requirements_of = |rule| {
            let (definition, me) = content.rule(rule);
            (rule, Requirements::of(&definition.guards, me, View::new(content, &start)))
        };
        let mut rules: Vec<_> = all_rules(content).map(requirements_of).collect();
        let deferrals = defer(&mut rules, view, earlier);
        let mut inputs = Inputs::default();
        let mut computed = IndexMap::<_, Thresholds, FxBuildHasher>::default();
        let (mut all, mut drawable) = (Vec::new(), Vec::new());
        for (candidate, (rule, Requirements { turns, mut other_inputs, .. })) in (0..).zip(rules) {
            let ((definition, me), weight) = (content.rule(rule), written_weight(content, rule));
            let failing = turns.iter().map(|turn| turn.failing_below).sum();
            for turn in turns {
                let thresholds = match turn.subject {
                    Subject::Cell(path) => &mut inputs.entry(path).1.thresholds,
                    Subject::Computed(subject) => computed.entry(subject).or_default(),
                };
                thresholds.turns.push(Threshold { from: turn.from, candidate, failing: turn.failing });
            }
            if let Some(formula) = weight.expression() {
                content.expression_inputs(formula, me, other_inputs.get_or_insert_default());
            }
            let weight = match (weight, other_inputs) {
                (&Quantity::Fixed(weight), None) => OpenWeight::Fixed(weight as u64),
                (_, paths) => OpenWeight::Formula(
                    paths.into_iter().flatten().map(|path| (inputs.operand(path).0, false)).collect(),
                ),
            };
            all.push(Candidate { failing, weight });
            drawable.push(Drawn { rule, me, only_hook: definition.only_hook() });
        }
        for (position, subject) in (0..).zip(computed.keys()) {
            subject
                .inputs(content)
                .into_iter()
                .for_each(|path| inputs.operand(path).1.computed.push(position));
        }
        let by_path = inputs.0.keys().copied().zip(0..).collect();

        let mut moves =
            Candidates { weights: Weights::new(all.len()), unchecked: WakeList::new(all.len()), all };
        (0..moves.all.len() as u32).for_each(|candidate| moves.count_failing(candidate, 0));
        let mut open = Self {
            deferred_checks_left: DEFERRED_CHECKS_A_MOVE * deferrals.len() + 1,
            deferrals,
            drawable,
            inputs: inputs.0.into_values().collect(),
            by_path,
            stale: WakeList::new(computed.len()),
            computed: computed.into_iter().collect(),
            moves,
        };
        let thresholds = open
            .inputs
            .iter_mut()
            .map(|it| &mut it.thresholds)
            .chain(open.computed.iter_mut().map(|it| &mut it.1));
        thresholds.for_each(|it| it.turns.sort_by_key(|turn| turn.from));
        open.into()
    }

    /// Whether a [new](Self::new) one would be quicker.
    #[inline(always)]
    pub fn is_outdated(&self) -> bool {
        self.deferred_checks_left == 0
    }

    /// In the order of their numbers.
    pub fn inputs(&self) -> Vec<Path> {
        self.inputs.iter().map(|input| input.path).collect()
    }

    pub fn input_at(&self, path: Path) -> Option<u32> {
        self.by_path.get(&path).copied()
    }

    /// Gives the range within which the input can change without that mattering. A number past the inputs is ignored.
    #[inline(always)]
    pub fn change(&mut self, input: u32, cell: i64) -> RangeInclusive<i64> {
        let Some(input) = self.inputs.get_mut(input as usize) else { return i64::MIN..=i64::MAX };
        let steady = input.thresholds.move_to(cell, &mut self.moves);
        if !input.is_operand {
            return steady;
        }
        input.wake_dependents(&mut self.stale, &mut self.moves);
        cell..=cell
    }

    /// Says whether all formulas could be worked out. One that could not is tried again next time.
    #[inline(always)]
    pub fn catch_up(&mut self, content: &Content, state: &State) -> bool {
        self.stale.is_empty() && self.moves.unchecked.is_empty() || self.work_out_formulas(content, state)
    }

    #[inline(never)]
    fn work_out_formulas(&mut self, content: &Content, state: &State) -> bool {
        let view = View::new(content, state);
        while let Some(position) = self.stale.pop() {
            let (subject, thresholds) = &mut self.computed[position as usize];
            let Some(value) = subject.value(view) else {
                self.stale.wake(position);
                return false;
            };
            thresholds.move_to(value, &mut self.moves);
        }
        while let Some(candidate) = self.moves.unchecked.pop() {
            if self.check_formulas(candidate, view).is_err() {
                self.moves.unchecked.wake(candidate);
                return false;
            }
        }
        true
    }

    #[inline(never)]
    fn check_formulas(&mut self, candidate: u32, view: View) -> StepResult<()> {
        let rule = self.drawable[candidate as usize].rule;
        let Candidate { failing: 0, weight: OpenWeight::Formula(inputs) } =
            &mut self.moves.all[candidate as usize]
        else {
            return Ok(());
        };
        if let deferral @ (Deferral::Deferred | Deferral::Outgrown) = &mut self.deferrals[candidate as usize]
        {
            self.deferred_checks_left = self.deferred_checks_left.saturating_sub(1);
            *deferral = Deferral::Outgrown;
        }
        for (read, (input, is_listed)) in inputs.iter_mut().enumerate() {
            if !std::mem::replace(is_listed, true) {
                self.inputs[*input].readers.push((candidate, read));
            }
        }
        let (definition, me) = view.content.rule(rule);
        let is_open = view.refusal(&definition.guards, me)?.is_none();
        self.moves.weights.set(
            candidate as usize,
            if is_open { view.weight(written_weight(view.content, rule), me)? } else { 0 },
        );
        Ok(())
    }

    #[inline(always)]
    pub fn draw(&self, dice: &mut impl Rng) -> Option<&Drawn> {
        self.moves.weights.draw(dice).map(|position| &self.drawable[position])
    }
}

fn defer(rules: &mut [(RuleId, Requirements)], view: View, earlier: Option<&OpenMoves>) -> Vec<Deferral> {
    let mut sharing = FxHashMap::<_, usize>::default();
    for turn in rules.iter().flat_map(|it| &it.1.turns) {
        if let Subject::Cell(path) = turn.subject {
            *sharing.entry((path, turn.from)).or_default() += 1;
        }
    }
    let deferral = |(position, (_, requirements)): (usize, &mut (RuleId, Requirements))| match earlier
        .map(|it| it.deferrals[position])
    {
        Some(Deferral::Outgrown | Deferral::Never) => Deferral::Never,
        _ if requirements.defer_crowded(view, |path, from| sharing[&(path, from)] > CROWD) => {
            Deferral::Deferred
        }
        _ => Deferral::None,
    };
    rules.iter_mut().enumerate().map(deferral).collect()
}

#[derive(Default)]
struct Inputs(IndexMap<Path, Input, FxBuildHasher>);

impl Inputs {
    /// With its number.
    fn entry(&mut self, path: Path) -> (usize, &mut Input) {
        let (entry, (thresholds, computed, readers)) = (self.0.entry(path), Default::default());
        (entry.index(), entry.or_insert(Input { path, thresholds, is_operand: false, computed, readers }))
    }

    fn operand(&mut self, path: Path) -> (usize, &mut Input) {
        let (number, input) = self.entry(path);
        input.is_operand = true;
        (number, input)
    }
}

impl Input {
    #[inline(never)]
    fn wake_dependents(&mut self, stale: &mut WakeList, moves: &mut Candidates) {
        self.computed.iter().for_each(|&position| stale.wake(position));
        while let Some((candidate, read)) = self.readers.pop() {
            if let OpenWeight::Formula(inputs) = &mut moves.all[candidate as usize].weight {
                inputs[read].1 = false;
            }
            moves.unchecked.wake(candidate);
        }
    }
}

impl Thresholds {
    /// Gives the range within which the subject passes no further turn.
    #[inline(always)]
    fn move_to(&mut self, subject: i64, moves: &mut Candidates) -> RangeInclusive<i64> {
        let (turns, mut reached) = (&self.turns[..], self.reached);
        while let Some(above) = turns.get(reached).filter(|it| it.from <= subject) {
            moves.count_failing(above.candidate, above.failing);
            reached += 1;
        }
        while let Some(below) = turns.get(reached.wrapping_sub(1)).filter(|it| it.from > subject) {
            moves.count_failing(below.candidate, -below.failing);
            reached -= 1;
        }
        self.reached = reached;
        turns.get(reached.wrapping_sub(1)).map_or(i64::MIN, |it| it.from)
            ..=turns.get(reached).map_or(i64::MAX, |it| it.from - 1)
    }
}

impl Candidates {
    #[inline(always)]
    fn count_failing(&mut self, position: u32, more: i32) {
        let candidate = &mut self.all[position as usize];
        candidate.failing += more;
        match candidate.weight {
            OpenWeight::Fixed(weight) => {
                self.weights.set(position as usize, weight * u64::from(candidate.failing == 0))
            }
            OpenWeight::Formula(_) if candidate.failing == 0 => self.unchecked.wake(position),
            OpenWeight::Formula(_) => self.weights.set(position as usize, 0),
        }
    }
}
