//! The part of a world that can matter to one question: some values, and the moves that can change them.
//!
//! Two states that agree on the cone have the same future as far as the question goes, so a search needs
//! to visit only one of them.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::model::Model;
use super::rule::{Effect, Guard, Key, Me, Quantity, Way, any_skill};
use super::target::TargetContext;
use crate::content::{ExprNode, Operand, Path};
use crate::engine::{Move, State, Work};
use crate::language::expression::{Arithmetic, Term};
use crate::language::{Field, Holder, Value};

/// Which moves a cone takes in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breadth {
    All,
    /// Not those that only use a value up. It proves nothing, but play within it wastes nothing.
    Gains,
}

/// What can be told of a counter: from `level` on, it looks the same every `period`.
#[derive(Clone, Copy)]
struct Resolution {
    level: i64,
    period: i64,
}

impl Resolution {
    /// A value whose every level may matter.
    const FINE: Self = Self::from(i64::MAX);

    const fn from(level: i64) -> Self {
        Self { level, period: 1 }
    }

    fn class(self, value: i64) -> i64 {
        if value < self.level {
            value
        } else {
            self.level.wrapping_add((value.abs_diff(self.level) % self.period as u64) as i64)
        }
    }

    fn and(self, other: Self) -> Self {
        let period = if self.period % other.period == 0 {
            Some(self.period)
        } else {
            self.period.checked_mul(other.period)
        };
        period.map_or(Self::FINE, |period| Self { level: self.level.max(other.level), period })
    }
}

pub struct Cone {
    values: Vec<(Path, Resolution)>,
    pub moves: Vec<Move>,
    /// No dice other than a player's attempts have a say, so a search can try every outcome.
    pub is_exact: bool,
}

impl Cone {
    pub fn key(&self, state: &State) -> Box<[i64]> {
        self.values.iter().map(|&(path, resolution)| resolution.class(state.cells.get(path))).collect()
    }
}

/// Who writes and calls what, for all the cones of one model.
pub struct Wiring<'a, 'c> {
    model: &'a Model<'c>,
    writers: FxHashMap<Path, Vec<(usize, &'a Effect<'c>)>>,
    callers: Vec<Vec<usize>>,
}

impl<'a, 'c> Wiring<'a, 'c> {
    pub fn new(model: &'a Model<'c>) -> Self {
        let mut wiring =
            Self { model, writers: FxHashMap::default(), callers: vec![Vec::new(); model.rules.len()] };
        for (number, rule) in model.rules.iter().enumerate() {
            rule.effects
                .iter()
                .for_each(|effect| wiring.writers.entry(effect.path).or_default().push((number, effect)));
            rule.calls
                .iter()
                .filter_map(|&key| model.find(key))
                .for_each(|callee| wiring.callers[callee].push(number));
        }
        wiring
    }

    pub fn cone(&self, context: TargetContext, breadth: Breadth) -> Cone {
        let (rules, expr, paths) = context.subject();
        let count = self.model.rules.len();
        let mut builder = ConeBuilder {
            wiring: self,
            values: IndexMap::default(),
            matters: vec![false; count],
            runs: vec![false; count],
            rules,
            breadth,
            is_exact: true,
        };
        if let Some(expr) = expr {
            builder.read_node(&expr.root, None);
        }
        paths.into_iter().for_each(|path| builder.read_fully(path));
        let mut followed = 0;
        loop {
            if let Some(rule) = builder.rules.pop() {
                builder.rule_matters(rule);
            } else if let Some((&path, _)) = builder.values.get_index(followed) {
                builder.follow(path);
                followed += 1;
            } else {
                break;
            }
        }
        let is_move = |(rule, matters): (&super::rule::Rule, &bool)| match rule.key {
            Key::Move(it) if *matters && rule.spontaneous => Some(it),
            _ => None,
        };
        Cone {
            values: builder
                .values
                .iter()
                .map(|(&path, &resolution)| (path, self.resolution(path, resolution)))
                .collect(),
            moves: self.model.rules.iter().zip(&builder.matters).filter_map(is_move).collect(),
            is_exact: builder.is_exact,
        }
    }

    fn resolution(&self, path: Path, as_read: Resolution) -> Resolution {
        match path.field {
            // All that counts of the dice is that they were rolled.
            Field::AttemptFaces => Resolution::from(1),
            _ if self.only_climbs(path) => as_read,
            _ => Resolution::FINE,
        }
    }

    /// Whether a counter that is past a level can come back only by being set outright.
    fn only_climbs(&self, path: Path) -> bool {
        use Field::*;
        let climbs = |(_, effect): &(usize, &Effect)| {
            effect.quantity.constant().is_some_and(|n| effect.way == Way::Set || n >= 0.0)
        };
        matches!(
            path.field,
            Var | Day | Time | Stage | Money | Rep | GroupDone | Total | Revision | Injury | Fatigue
        ) && self.writers.get(&path).is_none_or(|writers| writers.iter().all(climbs))
    }
}

struct ConeBuilder<'w, 'a, 'c> {
    wiring: &'w Wiring<'a, 'c>,
    values: IndexMap<Path, Resolution, FxBuildHasher>,
    /// Its firing can change the answer.
    matters: Vec<bool>,
    /// It can run within a step that matters, and make that step fail.
    runs: Vec<bool>,
    rules: Vec<usize>,
    breadth: Breadth,
    is_exact: bool,
}

impl ConeBuilder<'_, '_, '_> {
    fn read(&mut self, path: Path, resolution: Resolution) {
        self.values.entry(path).and_modify(|known| *known = known.and(resolution)).or_insert(resolution);
    }

    fn read_fully(&mut self, path: Path) {
        let mut inputs = Vec::new();
        self.wiring.model.content.inputs(path, &mut inputs);
        inputs.into_iter().for_each(|input| self.read(input, Resolution::FINE));
        self.is_exact &= !matches!(path.field, Field::AttemptFaces | Field::Boons);
    }

    fn read_node(&mut self, node: &ExprNode, me: Me) {
        let stored = |it: &Operand| {
            it.path(me).filter(|path| {
                path.field.access().is_stored()
                    && !matches!(path.field.holder(), Holder::Post | Holder::Attempt)
            })
        };
        match &node.term {
            Term::Compare(_, sides)
                if let (Term::Path(it), Term::Literal(level)) | (Term::Literal(level), Term::Path(it)) =
                    (&sides[0].term, &sides[1].term)
                    && let (Some(path), Some(level)) = (stored(it), level.floor()) =>
            {
                self.read(path, Resolution::from(level.saturating_add(1)));
            }
            Term::Chain(first, rest)
                if let (Term::Path(it), [(Arithmetic::Remainder, by)]) = (&first.term, &rest[..])
                    && let (Some(path), Term::Literal(Value::Int(period @ 1..))) = (stored(it), &by.term) =>
            {
                self.read(path, Resolution { level: 0, period: *period });
            }
            Term::Path(it) => {
                if let Some(path) = it.path(me) {
                    self.read_fully(path);
                }
            }
            _ => node.children().into_iter().for_each(|child| self.read_node(child, me)),
        }
    }

    fn follow(&mut self, path: Path) {
        let (wiring, content) = (self.wiring, self.wiring.model.content);
        let all_skills = (path.field == Field::SkillRaw).then(|| any_skill(path.owner()));
        for &(number, effect) in
            [Some(path), all_skills].iter().flatten().filter_map(|it| wiring.writers.get(it)).flatten()
        {
            if self.breadth == Breadth::Gains && effect.is_a_loss() {
                continue;
            }
            let rule = &wiring.model.rules[number];
            self.rules.push(number);
            self.is_exact &= !effect.lucky;
            effect.reads.iter().for_each(|&path| self.read(path, Resolution::FINE));
            match (effect.quantity, rule.key) {
                // Evidence past a job's need proves no more.
                (Quantity::Floored(proof, _), Key::Prove(Work::Job(job), _))
                    if let Some(counter) =
                        proof.as_path().filter(|it| it.field == Field::Var && content[job].need > 0) =>
                {
                    self.read(counter, Resolution::from(content[job].need));
                }
                (Quantity::Computed(expr, _) | Quantity::Floored(expr, _), _) => {
                    self.read_node(&expr.root, rule.me)
                }
                (Quantity::Stored(path), _) => self.read(path, Resolution::FINE),
                (Quantity::Within(_) | Quantity::Cap(_), _) => {}
            }
        }
    }

    fn rule_matters(&mut self, number: usize) {
        if std::mem::replace(&mut self.matters[number], true) {
            return;
        }
        let model = self.wiring.model;
        self.rules.extend(&self.wiring.callers[number]);
        self.is_exact &= !matches!(model.rules[number].key, Key::Move(Move::HandIn(Work::Post(_))));
        let mut running = vec![number];
        while let Some(number) = running.pop() {
            if !std::mem::replace(&mut self.runs[number], true) {
                let rule = &model.rules[number];
                self.is_exact &= !rule.calls_by_luck;
                rule.conditions.iter().for_each(|expr| self.read_node(&expr.root, rule.me));
                rule.guards.iter().for_each(|guard| self.read_guard(guard, rule.me));
                running.extend(rule.calls.iter().filter_map(|&key| model.find(key)));
            }
        }
    }

    fn read_guard(&mut self, guard: &Guard, me: Me) {
        match guard {
            Guard::Holds(expr) => self.read_node(&expr.root, me),
            Guard::Is(path, _) => self.read(*path, Resolution::FINE),
            Guard::AtLeast(path, least) => self.read(*path, Resolution::from(*least)),
            Guard::MayRoll(_, _, reads) => reads.iter().for_each(|&path| self.read(path, Resolution::FINE)),
            Guard::Affordable(id) => {
                let (content, offer) = (self.wiring.model.content, &self.wiring.model.content[*id]);
                [offer.holding(), offer.profile.at(Field::Unspent)]
                    .into_iter()
                    .for_each(|path| self.read(path, Resolution::FINE));
                if let crate::content::Goods::Attribute { attribute, .. } = offer.goods {
                    content[attribute]
                        .followers
                        .iter()
                        .for_each(|&it| self.read(offer.profile.of(it, Field::AttrRaw), Resolution::FINE));
                }
            }
        }
    }
}
