//! Commands of the world at large: actions, mornings, and writes that run no rule.

use std::sync::Arc;

use super::evaluate::calculate;
use super::outcome::{CommandResult, StepResult};
use super::step::Step;
use super::{Event, Fault, Observer, Outcome, State, UnknownData, Work};
use crate::content::{Action, Cells, Expr, Id, Path};
use crate::language::expression::Arithmetic;
use crate::language::{Access, Field, Holder, Kind, Reason, Scope, Value, WorkState};
use crate::text::quote;

pub const SECONDS_A_DAY: i64 = 86_400;

impl<O: Observer> Step<'_, O> {
    pub(super) fn act(&mut self, id: Id<Action>) -> CommandResult {
        let action = &self.content[id];
        if let Some(reason) = self.view().unmet(&action.requires, None)? {
            return Ok(Outcome::blocked(reason));
        }
        self.apply(id, &action.apply, None)?;
        Ok(Outcome::RESOLVED)
    }

    pub(super) fn morning(&mut self) -> CommandResult {
        self.add(Field::Day.into(), 1)?;
        self.add(Field::Time.into(), SECONDS_A_DAY)?;
        self.roll_boards()?;
        Ok(Outcome::RESOLVED)
    }

    pub(super) fn expect(&mut self, condition: &Expr) -> CommandResult {
        let view = self.view();
        if view.evaluate_with(condition, self.me.into())?.is_true() {
            return Ok(Outcome::RESOLVED);
        }
        view.explain_condition(condition, self.me.into(), None);
        let fact =
            |path| format!("; {} is {}", self.content.display_path(path), view.quiet().value(path).short());
        let facts: String = condition.paths(self.me).into_iter().take(4).map(fact).collect();
        Err(Fault::new(Reason::Expectation, format!("expected {}{facts}", quote(&condition.text))))
    }

    pub(super) fn add_to(&mut self, path: Path, amount: Value) -> CommandResult {
        let sum = calculate(self.view().read(path)?, Arithmetic::Add, amount);
        let overflow =
            |_| Fault::new(Reason::Arithmetic, format!("{} overflows", self.content.display_path(path)));
        self.set(path, sum.map_err(overflow)?)
    }

    /// Bounds are checked when the round ends, so a hook may raise `unspent` and then `earned`.
    pub(super) fn set(&mut self, path: Path, value: Value) -> CommandResult {
        if path.field == Field::SkillRaw && value == Value::Null {
            return Err(Fault::new(Reason::BadValue, self.content.misfit(path, "null")));
        }
        let cell = self.cell_for(path, value)?;
        let bounded = [Some(path), (path.field == Field::Earned).then(|| path.with(Field::Unspent))];
        let sound = bounded.map(|path| path.filter(|&path| self.view().in_bounds(path)));
        let old = self.get(path);
        self.store(path, cell);
        for path in sound.into_iter().flatten() {
            if !self.view().in_bounds(path) {
                self.writes.out_of_bounds.push(path);
            }
        }
        // What content does to a bank is legal play, so the ledger that an audit checks follows it.
        if self.hook_depth > 0 && matches!(path.field, Field::Earned | Field::Unspent) {
            let spent =
                if path.field == Field::Earned { cell.wrapping_sub(old) } else { old.wrapping_sub(cell) };
            self.add(path.with(Field::SpentOtherwise), spent)?;
        }
        Ok(Outcome::RESOLVED)
    }

    /// A value that the rules work out can be compared, but not taken.
    pub(super) fn observe(&mut self, path: Path, actual: Value) -> CommandResult {
        let expected = self.view().quiet().read(path)?;
        if expected != actual {
            self.diverged = true;
            self.observer.alarm(|| Event::Diverged {
                path: self.content.display_path(path),
                expected,
                actual,
            });
            if path.field.access() == Access::Set {
                self.store(path, self.cell_for(path, actual)?);
            }
        }
        Ok(Outcome::RESOLVED)
    }

    fn cell_for(&self, path: Path, value: Value) -> StepResult<i64> {
        if let (Field::PostKind, Value::Text(name)) = (path.field, value)
            && self.content.deed(name).is_none()
        {
            return Err(Fault::new(Reason::BadValue, format!("unknown deed {}", quote(name.as_str()))));
        }
        self.content.encode(path, value).map_err(|why| Fault::new(Reason::BadValue, why))
    }

    /// Writes a cell, and whatever else it takes for the value to exist.
    pub(super) fn store(&mut self, path: Path, cell: i64) {
        match path.field.holder() {
            Holder::Skill if cell != 0 && self.get(path) == 0 => {
                self.add_skill(
                    path.owner(),
                    &self.content.lineage(self.content.display(Kind::Skill, path.item)),
                    1.0,
                );
            }
            Holder::Post if path.field == Field::PostState && cell == WorkState::Empty as i64 => {
                self.clear(path.owner())
            }
            Holder::Post => {
                if self.get(path.with(Field::PostState)) == WorkState::Empty as i64 {
                    self.put(path.with(Field::PostState), WorkState::Active as i64);
                    self.put(path.with(Field::PostDay), self.get(Field::Day.into()));
                }
                self.put(Field::StrayPosts.into(), true);
            }
            _ => {}
        }
        self.put(path, cell);
        let mended = |cause: &UnknownData| *cause == UnknownData::Misfit(path);
        if self.writes.state.lists.extras.values().any(|extra| mended(&extra.cause)) {
            Arc::make_mut(&mut self.writes.lists_mut().extras).retain(|_, extra| !mended(&extra.cause));
        }
    }

    pub(super) fn adopt(&mut self, other: &State, scope: Option<Scope>) {
        let content = self.content;
        let scope_of = |path: Path| match path.field.holder() {
            Holder::Scope if path.field != Field::Kept => {
                Some([Scope::Own, Scope::Party][path.owner as usize])
            }
            Holder::Job => Some(Work::Job(path.owner()).scope(content)),
            Holder::Post => Some(Work::Post(path.owner()).scope(content)),
            Holder::Board => Some(content[path.owner::<crate::content::Board>()].scope),
            _ => None,
        };
        for path in Cells::differences(&self.writes.state.cells, &other.cells) {
            if path.field.is_state() && (scope.is_none() || scope_of(path) == scope) {
                self.put(path, other.cells.get(path));
            }
        }
        let lists = self.writes.lists_mut();
        match scope.map(|scope| scope.to_string()) {
            None => lists.clone_from(&other.lists),
            Some(name) => {
                let extras = Arc::make_mut(&mut lists.extras);
                extras.retain(|keys, _| keys.first() != Some(&name));
                let theirs = other.lists.extras.iter().filter(|(keys, _)| keys.first() == Some(&name));
                extras.extend(theirs.map(|(keys, extra)| (keys.clone(), extra.clone())));
            }
        }
        self.put(Field::Unsettled.into(), true);
        self.rebuild_caches();
    }
}
