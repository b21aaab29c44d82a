//! Reads the value at any path of a state. Reading uses no dice and changes nothing.

use super::entry_dice::EntryDice;
use super::outcome::StepResult;
use super::{Fault, Observer, Outcome, Silent, State};
use crate::content::{AnyPath, Cells, Content, Path, Perk};
use crate::language::{Field, Reason, Stored, Type, Value, WorkState};

/// What only a session knows of a moment.
#[derive(Debug, Clone, Copy, Default)]
pub struct SessionValues {
    pub step: i64,
    pub last: Option<Outcome>,
}

/// A state under its content.
#[derive(Clone, Copy)]
pub struct View<'a, O = Silent> {
    pub content: &'a Content,
    pub state: &'a State,
    pub(super) session_values: Option<&'a SessionValues>,
    /// Only within a step.
    pub(super) dice: Option<&'a EntryDice>,
    pub(super) observer: O,
}

impl<'a> View<'a> {
    pub fn new(content: &'a Content, state: &'a State) -> Self {
        Self { content, state, session_values: None, dice: None, observer: Silent }
    }

    pub fn at(self, session_values: &'a SessionValues) -> Self {
        Self { session_values: Some(session_values), ..self }
    }
}

impl<'a, O: Observer> View<'a, O> {
    #[inline]
    pub fn observed<P>(self, observer: P) -> View<'a, P> {
        View {
            content: self.content,
            state: self.state,
            session_values: self.session_values,
            dice: self.dice,
            observer,
        }
    }

    #[inline]
    pub(super) fn quiet(self) -> View<'a> {
        self.observed(Silent)
    }

    /// The cell at a stored path.
    #[inline(always)]
    pub fn get(&self, path: Path) -> i64 {
        self.state.cells.get(path)
    }

    #[inline(always)]
    pub fn flag(&self, path: Path) -> bool {
        self.get(path) != 0
    }

    #[inline(always)]
    pub(super) fn wide(&self, path: Path) -> i128 {
        self.get(path).into()
    }

    #[inline(always)]
    pub fn work_state(&self, path: Path) -> WorkState {
        Cells::to_state(self.get(path))
    }

    /// The value in a stored path's cell.
    #[inline(always)]
    pub fn stored(&self, path: Path) -> Value {
        if self.content.plain_bounds(path).is_some() { self.get(path).into() } else { self.decoded(path) }
    }

    #[inline(never)]
    fn decoded(&self, path: Path) -> Value {
        self.content.decode(path, |path| self.get(path))
    }

    /// The value at any path for a reader, or why there is none.
    pub fn describe(&self, path: impl Into<AnyPath>) -> String {
        self.quiet().read(path).map_or_else(|fault| format!("unknown ({})", fault.message), Value::short)
    }

    #[inline(always)]
    pub fn read(&self, path: impl Into<AnyPath>) -> StepResult<Value> {
        let path = path.into();
        if !self.state.lists.extras.is_empty() {
            self.check_inputs_readable(path)?;
        }
        match path.field {
            Field::Stored(field) => Ok(self.stored(path.with(field))),
            Field::Derived(field) => self.derive(path.with(field).into()),
        }
    }

    #[inline(always)]
    pub(super) fn has_unreadable(&self) -> bool {
        !self.state.lists.extras.is_empty() && self.state.lists.unreadable().next().is_some()
    }

    #[cold]
    fn check_inputs_readable(&self, path: AnyPath) -> StepResult<()> {
        let mut inputs = Vec::new();
        self.content.inputs(path, &mut inputs);
        self.check_readable(|path| inputs.contains(&path))
    }

    /// Fails if a save held something unreadable for a value that `matters`. Its cell holds the starting
    /// value, which must not pass for the player's.
    pub fn check_readable(&self, matters: impl Fn(Path) -> bool) -> StepResult<()> {
        match self.state.lists.unreadable().find(|&(path, _)| matters(path)) {
            Some((path, json)) => Err(Fault::new(
                Reason::Unreadable,
                format!("the save is not readable there: {}", self.content.misfit(path, json)),
            )),
            None => Ok(()),
        }
    }

    /// The bounds of a whole number; `unspent` is bounded by `earned`, and a rank by its perk's `ranks`.
    #[inline]
    fn bounds(&self, path: Path) -> Option<(i64, i64)> {
        let Type::Int(low, high) = path.field.ty() else { return None };
        Some((
            low,
            match path.field {
                Stored::Unspent => self.get(path.with(Stored::Earned)),
                Stored::PerkRank => self.content[path.id::<Perk>()?].ranks,
                _ => high,
            },
        ))
    }

    #[inline]
    pub fn in_bounds(&self, path: Path) -> bool {
        if let Some(variable) = self.content.variable(path) {
            return !variable.is_bounded() || variable.bound_passed_by(self.stored(path)).is_none();
        }
        match self.bounds(path) {
            Some((low, high)) => (low..=high).contains(&self.get(path)),
            None => {
                path.field != Stored::SkillRaw || Cells::to_float(self.get(path)).is_none_or(|raw| raw >= 0.0)
            }
        }
    }

    /// For a value that is out of its bounds, the nearest that is not.
    pub fn nearest_in_bounds(&self, path: Path) -> Option<Value> {
        match self.content.variable(path) {
            Some(variable) => variable.bound_passed_by(self.stored(path)),
            None => self.bounds(path).map(|(low, high)| self.get(path).min(high).max(low).into()),
        }
    }

    pub(super) fn require_in_bounds(&self, path: Path) -> StepResult<()> {
        if self.in_bounds(path) {
            return Ok(());
        }
        let (name, value) = (self.content.display_path(path), self.stored(path));
        Err(Fault::new(
            Reason::Bound,
            format!("{name} would be {value}, but it is {}", self.display_bounds(path)),
        ))
    }

    /// The bounds in words.
    pub fn display_bounds(&self, path: Path) -> String {
        if let Some(variable) = self.content.variable(path) {
            return variable.display_bounds();
        }
        match self.bounds(path).unwrap_or((0, i64::MAX)) {
            (low, high) if path.field == Stored::Unspent => format!("from {low} to earned, which is {high}"),
            (low, i64::MAX) => format!("at least {low}"),
            (low, high) => format!("from {low} to {high}"),
        }
    }
}
