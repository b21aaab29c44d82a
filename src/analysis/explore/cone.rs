//! The part of a world that can matter to one question: some values, and the moves that can change them.
//!
//! Two states that agree on the cone have the same future as far as the question goes, so a search needs
//! to visit only one of them.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::model::{Effect, Guard, Key, Me, Model, Quantity, Way, any_skill};
use crate::content::{Expr, ExprNode, Operand, Path};
use crate::engine::{Move, State, Work};
use crate::language::expression::Term;
use crate::language::{Field, Holder};

pub struct Cone {
    /// Each value, with the level from which all higher ones look alike.
    values: Vec<(Path, i64)>,
    pub moves: Vec<Move>,
    /// No dice other than a player's attempts have a say, so a search can try every outcome.
    pub is_exact: bool,
}

impl Cone {
    pub fn key(&self, state: &State) -> Box<[i64]> {
        self.values.iter().map(|&(path, ceiling)| state.cells.get(path).min(ceiling)).collect()
    }
}

/// Who writes and calls what, for all the cones of one model.
pub struct Wiring<'a, 'c> {
    model: &'a Model<'c>,
    writers: FxHashMap<Path, Vec<(usize, &'a Effect<'c>)>>,
    callers: Vec<Vec<usize>>,
}

/// A value whose every level may matter.
const UNBOUNDED: i64 = i64::MAX;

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

    pub fn is_called(&self, rule: usize) -> bool {
        !self.callers[rule].is_empty()
    }

    /// The cone of whether any of `rules` fires, and of the value of `expr`.
    pub fn cone(&self, rules: &[usize], expr: Option<&Expr>) -> Cone {
        let count = self.model.rules.len();
        let mut growth = Growth {
            wiring: self,
            values: IndexMap::default(),
            matters: vec![false; count],
            runs: vec![false; count],
            rules: rules.to_vec(),
            is_exact: true,
        };
        expr.into_iter().for_each(|expr| growth.read_node(&expr.root, None));
        let mut followed = 0;
        loop {
            if let Some(rule) = growth.rules.pop() {
                growth.rule_matters(rule);
            } else if let Some((&path, _)) = growth.values.get_index(followed) {
                growth.follow(path);
                followed += 1;
            } else {
                break;
            }
        }
        let is_move = |(rule, matters): (&super::model::Rule, &bool)| match rule.key {
            Key::Move(it) if *matters && rule.spontaneous => Some(it),
            _ => None,
        };
        Cone {
            values: growth.values.iter().map(|(&path, &level)| (path, self.ceiling(path, level))).collect(),
            moves: self.model.rules.iter().zip(&growth.matters).filter_map(is_move).collect(),
            is_exact: growth.is_exact,
        }
    }

    fn ceiling(&self, path: Path, highest_read: i64) -> i64 {
        match path.field {
            // All that counts of the dice is that they were rolled.
            Field::AttemptFaces => 1,
            _ if self.only_climbs(path) => highest_read,
            _ => UNBOUNDED,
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

struct Growth<'w, 'a, 'c> {
    wiring: &'w Wiring<'a, 'c>,
    values: IndexMap<Path, i64, FxBuildHasher>,
    /// Its firing can change the answer.
    matters: Vec<bool>,
    /// It can run within a step that matters, and make that step fail.
    runs: Vec<bool>,
    rules: Vec<usize>,
    is_exact: bool,
}

impl Growth<'_, '_, '_> {
    fn read(&mut self, path: Path, level: i64) {
        let known = self.values.entry(path).or_insert(level);
        *known = level.max(*known);
    }

    fn read_fully(&mut self, path: Path) {
        let mut inputs = Vec::new();
        self.wiring.model.content.inputs(path, &mut inputs);
        inputs.into_iter().for_each(|input| self.read(input, UNBOUNDED));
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
                self.read(path, level.saturating_add(1));
            }
            Term::Path(it) => it.path(me).into_iter().for_each(|path| self.read_fully(path)),
            _ => node.children().into_iter().for_each(|child| self.read_node(child, me)),
        }
    }

    fn follow(&mut self, path: Path) {
        let (wiring, content) = (self.wiring, self.wiring.model.content);
        let all_skills = (path.field == Field::SkillRaw).then(|| any_skill(path.owner()));
        for &(number, effect) in
            [Some(path), all_skills].iter().flatten().filter_map(|it| wiring.writers.get(it)).flatten()
        {
            let rule = &wiring.model.rules[number];
            self.rules.push(number);
            self.is_exact &= !effect.lucky;
            effect.reads.iter().for_each(|&path| self.read(path, UNBOUNDED));
            match (effect.quantity, rule.key) {
                // Evidence past a job's need proves no more.
                (Quantity::Floored(proof, _), Key::Prove(Work::Job(job), _))
                    if let Some(counter) =
                        proof.as_path().filter(|it| it.field == Field::Var && content[job].need > 0) =>
                {
                    self.read(counter, content[job].need);
                }
                (Quantity::Computed(expr, _) | Quantity::Floored(expr, _), _) => {
                    self.read_node(&expr.root, rule.me)
                }
                (Quantity::Stored(path), _) => self.read(path, UNBOUNDED),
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
            Guard::Is(path, _) => self.read(*path, UNBOUNDED),
            Guard::AtLeast(path, least) => self.read(*path, *least),
            Guard::MayRoll(_, _, reads) => reads.iter().for_each(|&path| self.read(path, UNBOUNDED)),
            Guard::Affordable(id) => {
                let (content, offer) = (self.wiring.model.content, &self.wiring.model.content[*id]);
                [offer.holding(), offer.profile.at(Field::Unspent)]
                    .into_iter()
                    .for_each(|path| self.read(path, UNBOUNDED));
                if let crate::content::Goods::Attribute { attribute, .. } = offer.goods {
                    content[attribute]
                        .followers
                        .iter()
                        .for_each(|&it| self.read(offer.profile.of(it, Field::AttrRaw), UNBOUNDED));
                }
            }
        }
    }
}
