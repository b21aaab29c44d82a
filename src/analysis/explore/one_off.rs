//! Finds the actions that can be done only once, which keeps their rewards from counting as endless.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::Model;
use super::range::Range;
use super::rule::{Guard, Key, Way};
use crate::content::{Op, Operand, Path};
use crate::engine::Move;
use crate::language::Field;

impl Model<'_> {
    /// Such an action shuts its own gate, by setting a variable that nothing sets to anything else. One
    /// that a hook calls may be run again before it gets to that line.
    pub fn find_one_off_actions(&mut self) {
        let mut set_to: FxHashMap<Path, Option<f64>> = FxHashMap::default();
        for effect in
            self.rules.iter().flat_map(|rule| &rule.effects).filter(|it| it.path.field == Field::Var)
        {
            let constant = effect.quantity.constant().filter(|_| effect.way == Way::Set);
            set_to
                .entry(effect.path)
                .and_modify(|it| *it = it.filter(|_| *it == constant))
                .or_insert(constant);
        }
        let called: FxHashSet<_> = self.rules.iter().flat_map(|rule| &rule.calls).copied().collect();
        for rule in self.rules.iter_mut().filter(|rule| !called.contains(&rule.key)) {
            let Key::Move(Move::Do(action)) = rule.key else { continue };
            let targets = self.content[action]
                .apply
                .iter()
                .filter_map(|line| if let Op::Set(it, _) = line.op { it.path(None) } else { None });
            let shuts_gate = |&(path, value): &(Path, f64)| {
                let after = |it: Operand| {
                    if it.path(None) == Some(path) { Range::exactly(value) } else { Range::ANY }
                };
                rule.guards.iter().any(|guard| matches!(guard, Guard::Holds(expr) if !Range::of_node(&expr.root, &after).may_hold()))
            };
            let mark = targets.filter_map(|path| Some((path, (*set_to.get(&path)?)?))).find(shuts_gate);
            (rule.once, rule.shut_by) = (mark.is_some(), mark.map(|(path, value)| (path, value as i64)));
        }
    }
}
