//! Looking at a state: the value at any path. Looking uses no dice and changes nothing.

use super::outcome::{StepResult, fit};
use super::{Fault, Note, Observer, Outcome, Silent, State};
use crate::content::{Cells, Content, Path};
use crate::language::{Field, Reason, Type, Value, Vital, WorkState};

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
    pub(super) observer: O,
}

impl<'a> View<'a> {
    pub fn new(content: &'a Content, state: &'a State) -> Self {
        Self { content, state, session_values: None, observer: Silent }
    }

    pub fn at(self, session_values: &'a SessionValues) -> Self {
        Self { session_values: Some(session_values), ..self }
    }
}

impl<'a, O: Observer> View<'a, O> {
    #[inline]
    pub fn observed<P>(self, observer: P) -> View<'a, P> {
        View { content: self.content, state: self.state, session_values: self.session_values, observer }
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

    /// The value at any path, or null if it cannot be worked out.
    pub fn value(&self, path: Path) -> Value {
        self.read(path).unwrap_or(Value::Null)
    }

    #[inline]
    pub fn read(&self, path: Path) -> StepResult<Value> {
        if !self.state.lists.extras.is_empty() {
            self.check_inputs_readable(path)?;
        }
        if path.field.access().is_stored() {
            Ok(self.content.decode(path, |path| self.get(path)))
        } else {
            self.derive(path)
        }
    }

    #[cold]
    fn check_inputs_readable(&self, path: Path) -> StepResult<()> {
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

    fn derive(&self, path: Path) -> StepResult<Value> {
        use Field::*;
        let last = self.session_values.and_then(|session_values| session_values.last);
        let reason = |outcome: Outcome| outcome.reason.map(|reason| reason.id());
        Ok(match path.field {
            Step => self.session_values.map_or(0, |session_values| session_values.step).into(),
            LastStatus => last.map(|last| Value::Text(last.status.into())).into(),
            LastReason => last.and_then(reason).into(),
            LastPoints => last.map(|last| last.points).into(),
            MaxHp => self.capacity(path.owner(), Vital::Hp)?.into(),
            MaxEnergy => self.capacity(path.owner(), Vital::Energy)?.into(),
            Hp => self.remaining(path, Vital::Hp, Injury)?.into(),
            Energy => self.remaining(path, Vital::Energy, Fatigue)?.into(),
            Tnl => self.content.has_levels.then(|| self.tnl(self.get(path.with(Level)))).into(),
            Cap => self.content.has_skills.then(|| self.cap(path.owner())).into(),
            AttrValue => self.attribute_value(path.owner(), path.item())?.into(),
            Score => self.training_score(path.owner(), path.item())?.into(),
            SkillRawLevel | SkillValue | SkillLevel | SkillProgress | SkillChance | SkillKnown => {
                self.skill_reading(path)?
            }
            OfferStatus => Value::Text(self.assess(path.owner())?.status.into()),
            OfferReason => reason(self.assess(path.owner())?).into(),
            Price => self.price(path.owner())?.unwrap_or(0).into(),
            OnOffer => self.on_offer(path.owner())?.into(),
            Posted | BoardDone => {
                let states = self.content.slots(path.owner()).map(|slot| self.work_state(slot.at(PostState)));
                let counts = |&state: &WorkState| {
                    state == WorkState::Done || path.field == Posted && state != WorkState::Empty
                };
                (states.filter(counts).count() as i64).into()
            }
            _ => Value::Null,
        })
    }

    fn remaining(&self, path: Path, vital: Vital, loss: Field) -> StepResult<i64> {
        let (capacity, lost) = (self.capacity(path.owner(), vital)?, self.get(path.with(loss)));
        let left = fit(i128::from(capacity) - i128::from(lost))?;
        self.observer
            .note(|| Note::plain(format!("{vital} = capacity {capacity} − {} {lost} = {left}", loss.name())));
        Ok(left)
    }

    /// The bounds of a whole number; `unspent` is bounded by `earned`.
    #[inline]
    fn bounds(&self, path: Path) -> Option<(i64, i64)> {
        let Type::Int(low, high) = path.field.ty() else { return None };
        Some((low, if path.field == Field::Unspent { self.get(path.with(Field::Earned)) } else { high }))
    }

    #[inline]
    pub fn in_bounds(&self, path: Path) -> bool {
        match self.bounds(path) {
            Some((low, high)) => (low..=high).contains(&self.get(path)),
            None => {
                path.field != Field::SkillRaw || Cells::to_float(self.get(path)).is_none_or(|raw| raw >= 0.0)
            }
        }
    }

    /// The bounds in words.
    pub fn display_bounds(&self, path: Path) -> String {
        match self.bounds(path).unwrap_or((0, i64::MAX)) {
            (low, high) if path.field == Field::Unspent => format!("from {low} to earned, which is {high}"),
            (low, i64::MAX) => format!("at least {low}"),
            (low, high) => format!("from {low} to {high}"),
        }
    }
}
