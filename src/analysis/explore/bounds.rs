//! Proof by analysis: how far each value can move from a state, and so which rules can never fire.
//!
//! It starts from "nothing changes" and adds each rule whose guards may pass, until nothing new is added. A
//! rule's own writes count only once it is added, so a job cannot pay for its own gate.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::model::{Model, RuleNumber, Starter};
use crate::content::{Path, WriteKind};
use crate::engine::{DeclaredWrite, Range, Ranges, RuleKey, View};
use crate::language::{Holder, Stored, Type};

/// What the rules found able to fire may do to one stored value.
#[derive(Clone, Copy)]
struct Movement {
    /// The starting value, and all that it may be set to.
    base: Range,
    down: f64,
    up: f64,
}

/// What one write has been found to give so far.
#[derive(Clone, Copy, Default)]
struct Given {
    range: Option<Range>,
    growths: u8,
}

/// A write that has grown this often is assumed to depend on its own result, and so to be unbounded.
const MOST_GROWTHS: u8 = 8;

pub struct Bounds<'a, 'c> {
    pub(super) model: &'a Model<'c>,
    view: View<'a>,
    movements: FxHashMap<Path, Movement>,
    /// Whether a player, settling or a rule that fires may try the rule.
    pub(super) is_tried: Vec<bool>,
    pub(super) fires: Vec<bool>,
    /// The rules to look at again, each once.
    pending: VecDeque<RuleNumber>,
    is_pending: Vec<bool>,
}

impl<'a, 'c> Bounds<'a, 'c> {
    /// `banned` are rules to do without.
    pub fn from(model: &'a Model<'c>, view: View<'a>, banned: &[RuleKey]) -> Self {
        let is_tried: Vec<_> = model.rules.iter().map(|rule| rule.starter != Starter::Nothing).collect();
        let pending = (0..is_tried.len()).filter(|&rule| is_tried[rule]).collect();
        let (fires, is_pending) = (vec![false; is_tried.len()], is_tried.clone());
        let mut bounds =
            Self { model, view, movements: FxHashMap::default(), is_tried, fires, pending, is_pending };
        let mut given = vec![Vec::new(); model.rules.len()];
        while let Some(number) = bounds.pending.pop_front() {
            bounds.is_pending[number] = false;
            let rule = &model.rules[number];
            if !bounds.fires[number] {
                if banned.contains(&rule.key)
                    || bounds.obstacle(&rule.declared.guards, rule.declared.me).is_some()
                {
                    continue;
                }
                bounds.fires[number] = true;
                given[number].resize(rule.declared.writes().count(), Given::default());
                for callee in rule.declared.parts.iter().flat_map(|part| model.callees(part)) {
                    if !std::mem::replace(&mut bounds.is_tried[callee], true) {
                        bounds.look_again(callee);
                    }
                }
            }
            let writes = rule
                .declared
                .parts
                .iter()
                .flat_map(|part| part.writes.iter().map(|write| (write, part.times)));
            for ((write, times), given) in writes.zip(&mut given[number]) {
                let now = bounds.source(write.source, rule.declared.me);
                bounds.apply(write, now, if rule.is_one_off { times } else { f64::INFINITY }, given);
            }
        }
        bounds
    }

    fn look_again(&mut self, rule: RuleNumber) {
        if self.is_tried[rule] && !std::mem::replace(&mut self.is_pending[rule], true) {
            self.pending.push_back(rule);
        }
    }

    /// Lets a write that may now give `now` move its value, `times` over.
    fn apply(&mut self, write: &DeclaredWrite, mut now: Range, times: f64, given: &mut Given) {
        if self.model.content.type_of(write.path) != Type::Float {
            // A fraction that is whole in decimals is stored as that whole number.
            (now.low, now.high) = (now.low.floor(), now.high.ceil());
        }
        let mut joined = given.range.map_or(now, |before| before.join(now));
        if given.range == Some(joined) {
            return;
        }
        given.growths += 1;
        if let Some(before) = given.range.filter(|_| given.growths > MOST_GROWTHS) {
            joined.low = if joined.low < before.low { f64::NEG_INFINITY } else { joined.low };
            joined.high = if joined.high > before.high { f64::INFINITY } else { joined.high };
        }
        let (before, was_still) = (self.stored(write.path), !self.movements.contains_key(&write.path));
        let base = Range::of(self.view.stored(write.path));
        let movement = self.movements.entry(write.path).or_insert(Movement { base, down: 0.0, up: 0.0 });
        match write.kind {
            WriteKind::Set => movement.base = movement.base.join(joined),
            WriteKind::Add => {
                let counted = given.range.unwrap_or(Range::exactly(0.0));
                let more = |now: f64, counted: f64| {
                    if now > counted.max(0.0) { (now - counted.max(0.0)) * times } else { 0.0 }
                };
                movement.up += more(joined.high, counted.high);
                movement.down -= more(-joined.low, -counted.low);
            }
        }
        given.range = Some(joined);
        if was_still || self.stored(write.path) != before {
            self.model.readers(write.path).iter().for_each(|&reader| self.look_again(reader));
        }
    }

    pub fn can_fire(&self, key: impl Into<RuleKey>) -> bool {
        self.model.find(key).is_some_and(|rule| self.fires[rule])
    }
}

impl Ranges for Bounds<'_, '_> {
    fn view(&self) -> View<'_> {
        self.view
    }

    fn may_change(&self, path: Path) -> bool {
        path.and_all_skills().any(|path| self.movements.contains_key(&path))
    }

    fn stored(&self, path: Path) -> Range {
        if path.and_all_skills().skip(1).any(|all| self.movements.contains_key(&all)) {
            return Range::ANY;
        }
        let Some(&Movement { base, down, up }) = self.movements.get(&path) else {
            return Range::of(self.view.stored(path));
        };
        // Fractions that are added one at a time may round otherwise than their product does.
        let slack = |end: f64| {
            if self.model.content.type_of(path) == Type::Float && up != down { end.abs() * 1e-9 } else { 0.0 }
        };
        let (low, high) = (base.low + down, base.high + up);
        let (low, high) = (low - slack(low), high + slack(high));
        // `add` takes a variable no further than its bounds.
        let variable = self.model.content.variable(path);
        let low = variable.and_then(|it| it.min).map_or(low, |min| low.max(Range::of(min).low.min(base.low)));
        let high =
            variable.and_then(|it| it.max).map_or(high, |max| high.min(Range::of(max).high.max(base.high)));
        // A slot may be emptied, which makes its fields null.
        let may_vanish = path.holder() == Holder::Post && path.field != Stored::PostState;
        if low.is_nan() || high.is_nan() {
            Range::ANY
        } else {
            Range { low, high, null: base.null || may_vanish || path.field.ty() == Type::Tally && low <= 0.0 }
        }
    }
}
