//! The terms that the model is written in: rules, their guards and their effects.

use super::range::Range;
use crate::content::{
    Amount, Challenge, Content, Expr, Gate, Id, Job, Milestone, Offer, Path, Profile, Slot,
};
use crate::engine::{Move, Work};
use crate::language::Field;

pub type Me = Option<Id<Profile>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Move(Move),
    Award(Id<Profile>, Id<Milestone>),
    /// Work becomes ready by meeting its need.
    Meet(Work),
    /// A hook makes a job ready.
    Force(Id<Job>),
    Prove(Work, usize),
    Draw(Id<Slot>, usize),
    Expire(Id<Profile>),
}

pub enum Guard<'c> {
    Holds(&'c Expr),
    Is(Path, i64),
    AtLeast(Path, i64),
    Affordable(Id<Offer>),
    /// The profile may roll for the challenge, which the listed paths decide.
    MayRoll(Id<Profile>, Id<Challenge>, Vec<Path>),
}

/// Where an effect's number comes from.
#[derive(Clone, Copy)]
pub enum Quantity<'c> {
    Within(Range),
    /// An expression, with what `need` may be.
    Computed(&'c Expr, Range),
    /// The same, rounded down.
    Floored(&'c Expr, Range),
    Stored(Path),
    Cap(Id<Profile>),
}

impl Quantity<'_> {
    /// The number, if it is always the same.
    pub fn constant(self) -> Option<f64> {
        let range = match self {
            Self::Within(range) => range,
            Self::Computed(expr, _) => Range::of_node(&expr.root, &|_| Range::ANY),
            _ => return None,
        };
        (range.low == range.high && !range.null).then_some(range.low)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Set,
    /// Adds this many times for each firing.
    Add(f64),
}

pub struct Effect<'c> {
    pub path: Path,
    pub way: Way,
    pub quantity: Quantity<'c>,
    /// Further paths that decide the result.
    pub reads: Vec<Path>,
    /// Dice decide the result.
    pub lucky: bool,
}

impl Effect<'_> {
    /// Whether it can only take away.
    pub fn is_a_loss(&self) -> bool {
        let most = if let Quantity::Within(range) = self.quantity {
            Some(range.high)
        } else {
            self.quantity.constant()
        };
        self.way != Way::Set && most.is_some_and(|most| most <= 0.0)
    }
}

pub struct Rule<'c> {
    pub key: Key,
    pub me: Me,
    /// It can fire with no hook calling it.
    pub spontaneous: bool,
    pub once: bool,
    pub guards: Vec<Guard<'c>>,
    pub effects: Vec<Effect<'c>>,
    pub calls: Vec<Key>,
    /// Expressions that decide whether, or how often, the hook's commands take effect.
    pub conditions: Vec<&'c Expr>,
    /// A hook rolls dice to decide what it calls.
    pub calls_by_luck: bool,
    /// For a one-off action, the value that marks it as done.
    pub shut_by: Option<(Path, i64)>,
    /// Values that its hook may take out of bounds, or divide by.
    pub risks: Vec<Path>,
    /// Its hook has an `expect` or a `fail`.
    pub has_checks: bool,
}

pub fn exactly(n: i64) -> Quantity<'static> {
    Quantity::Within(Range::exactly(n as f64))
}

pub const ANYTHING: Quantity = Quantity::Within(Range::ANY);
pub const SOME_MORE: Quantity = Quantity::Within(Range::between(0.0, f64::INFINITY));

pub fn amount(amount: &Amount) -> Quantity<'_> {
    match amount {
        Amount::Fixed(value) => Quantity::Within(Range::of(*value)),
        Amount::Computed(expr) => Quantity::Computed(expr, Range::ANY),
    }
}

impl<'c> Rule<'c> {
    pub fn new(key: Key, me: Me) -> Self {
        let (guards, effects, calls, conditions) = Default::default();
        Self {
            key,
            me,
            spontaneous: true,
            once: false,
            guards,
            effects,
            calls,
            conditions,
            calls_by_luck: false,
            shut_by: None,
            risks: Vec::new(),
            has_checks: false,
        }
    }

    /// Whether its hook may end in an error, overflow aside.
    pub fn may_fail(&self) -> bool {
        self.has_checks || !self.risks.is_empty()
    }

    pub fn effect(&mut self, path: Path, way: Way, quantity: Quantity<'c>) -> &mut Effect<'c> {
        self.effects.push_mut(Effect { path, way, quantity, reads: Vec::new(), lucky: false })
    }

    pub fn set(&mut self, path: Path, cell: i64) {
        self.effect(path, Way::Set, exactly(cell));
    }

    pub fn add(&mut self, path: Path, n: i64) {
        self.effect(path, Way::Add(1.0), exactly(n));
    }

    pub fn require(&mut self, gates: &'c [Gate]) {
        self.guards.extend(gates.iter().map(|gate| Guard::Holds(&gate.holds)));
    }

    /// The rule moves `path` from one value to another, which is for good unless a hook sets it back.
    pub fn turns(&mut self, content: &Content, path: Path, from: i64, to: i64) {
        self.guards.push(Guard::Is(path, from));
        self.set(path, to);
        self.once = !content.writers(path).any(|writer| writer.is_raw);
    }
}

/// Stands for all of a profile's skills at once. An effect on it may change any of them.
pub fn any_skill(profile: Id<Profile>) -> Path {
    Path { field: Field::SkillRaw, owner: profile.number(), item: u32::MAX }
}
