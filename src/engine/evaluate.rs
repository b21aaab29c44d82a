//! Evaluates expressions and gates.

use std::cmp::Ordering;

use super::outcome::{StepResult, finite};
use super::{Fault, Note, Observer, View};
use crate::content::{Amount, Expr, ExprNode, Gate, Id, Profile};
use crate::language::expression::{Arithmetic, Comparison, Function, Term};
use crate::language::{Reason, Value};
use crate::text::quote;

/// What `me` and `need` stand for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Bindings {
    pub me: Option<Id<Profile>>,
    pub need: i64,
}

impl From<Option<Id<Profile>>> for Bindings {
    #[inline]
    fn from(me: Option<Id<Profile>>) -> Self {
        Self { me, need: 0 }
    }
}

impl<O: Observer> View<'_, O> {
    /// Evaluates an expression that uses neither `me` nor `need`.
    pub fn evaluate(&self, expr: &Expr) -> StepResult<Value> {
        self.evaluate_with(expr, Bindings::default())
    }

    pub fn holds(&self, expr: &Expr) -> bool {
        self.evaluate(expr).is_ok_and(Value::is_true)
    }

    #[inline]
    pub(super) fn evaluate_with(&self, expr: &Expr, bindings: Bindings) -> StepResult<Value> {
        self.quiet().node(&expr.root, bindings).map_err(|mut fault| {
            if fault.place.is_none() {
                fault.message = format!("{} in {}", fault.message, quote(&expr.text));
            }
            fault.at(expr.place)
        })
    }

    #[inline]
    pub fn amount(&self, amount: &Amount, bindings: impl Into<Bindings>) -> StepResult<Value> {
        match amount {
            Amount::Fixed(value) => Ok(*value),
            Amount::Computed(expr) => self.evaluate_with(expr, bindings.into()),
        }
    }
}

impl View<'_> {
    pub(super) fn node(&self, node: &ExprNode, bindings: Bindings) -> StepResult<Value> {
        let value = |node| self.node(node, bindings);
        Ok(match &node.term {
            Term::Literal(literal) => *literal,
            Term::Path(operand) => match operand.path(bindings.me) {
                Some(path) => self.read(path)?,
                None => bindings.need.into(),
            },
            Term::Not(inner) => (!value(inner)?.is_true()).into(),
            Term::Negate(inner) => calculate(0.into(), Arithmetic::Subtract, value(inner)?)?,
            Term::All(clauses) | Term::Any(clauses) => {
                let decisive = matches!(node.term, Term::Any(_));
                for clause in clauses {
                    if value(clause)?.is_true() == decisive {
                        return Ok(decisive.into());
                    }
                }
                (!decisive).into()
            }
            Term::Compare(comparison, sides) => comparison.holds(value(&sides[0])?, value(&sides[1])?).into(),
            Term::Chain(first, rest) => rest
                .iter()
                .try_fold(value(first)?, |sum, (sign, node)| calculate(sum, *sign, value(node)?))?,
            Term::Call(function, arguments) => {
                let mut values = arguments.iter().map(value);
                let first = values.next().unwrap_or(Ok(Value::Null))?;
                values
                    .try_fold(apply(*function, first, first)?, |best, next| apply(*function, best, next?))?
            }
        })
    }
}

impl Comparison {
    #[inline]
    pub fn holds(self, left: Value, right: Value) -> bool {
        let order = || left.compare(right);
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => order().is_some_and(Ordering::is_lt),
            Self::AtMost => order().is_some_and(Ordering::is_le),
            Self::Greater => order().is_some_and(Ordering::is_gt),
            Self::AtLeast => order().is_some_and(Ordering::is_ge),
        }
    }
}

pub fn calculate(left: Value, sign: Arithmetic, right: Value) -> StepResult<Value> {
    use Arithmetic::*;
    let (Some(x), Some(y)) = (left.as_float(), right.as_float()) else { return Ok(Value::Null) };
    if matches!(sign, Divide | Remainder) && y == 0.0 {
        return Err(Fault::new(Reason::Arithmetic, "division by zero"));
    }
    let whole = |result: Option<i64>| result.map(Value::Int).ok_or_else(Fault::overflow);
    match (left, sign, right) {
        (Value::Int(a), Add, Value::Int(b)) => whole(a.checked_add(b)),
        (Value::Int(a), Subtract, Value::Int(b)) => whole(a.checked_sub(b)),
        (Value::Int(a), Multiply, Value::Int(b)) => whole(a.checked_mul(b)),
        (Value::Int(a), Remainder, Value::Int(b)) => Ok(a.wrapping_rem(b).into()),
        (_, Add, _) => finite(x + y).map(Value::Float),
        (_, Subtract, _) => finite(x - y).map(Value::Float),
        (_, Multiply, _) => finite(x * y).map(Value::Float),
        (_, Divide, _) => finite(x / y).map(Value::Float),
        (_, Remainder, _) => finite(x % y).map(Value::Float),
    }
}

/// A function of one number ignores `other`.
fn apply(function: Function, value: Value, other: Value) -> StepResult<Value> {
    let Some(order) = value.compare(other) else { return Ok(Value::Null) };
    match function {
        Function::Min => Ok(if order.is_le() { value } else { other }),
        Function::Max => Ok(if order.is_ge() { value } else { other }),
        Function::Abs if Comparison::Less.holds(value, 0.into()) => {
            calculate(0.into(), Arithmetic::Subtract, value)
        }
        Function::Abs => Ok(value),
        Function::Floor => value.floor().map(Value::Int).ok_or_else(Fault::overflow),
    }
}

/// A row of gates. The first that fails gives the reason; an explanation shows the later ones too.
pub struct Hurdles<'v, 'a, O> {
    view: &'v View<'a, O>,
    pub failed: Option<Reason>,
}

impl<'v, 'a, O: Observer> Hurdles<'v, 'a, O> {
    #[inline]
    pub fn new(view: &'v View<'a, O>) -> Self {
        Self { view, failed: None }
    }

    #[inline]
    pub fn check(&mut self, passes: bool, reason: Reason, text: impl FnOnce() -> String) {
        self.view
            .observer
            .note(|| Note::check(passes, if passes { text() } else { format!("{} ({reason})", text()) }));
        if !passes {
            self.failed.get_or_insert(reason);
        }
    }

    /// The entries of a `requires`.
    #[inline]
    pub fn require(&mut self, gates: &[Gate], me: Option<Id<Profile>>) -> StepResult<()> {
        for gate in gates {
            if self.view.observer.explains() {
                self.view.explain_condition(&gate.holds, me.into(), Some(gate.reason));
            }
            if self.failed.is_none() && !self.view.evaluate_with(&gate.holds, me.into())?.is_true() {
                self.failed = Some(gate.reason);
                self.view.observer.with(|trace| trace.unmet = Some(gate.holds.text.clone()));
            }
        }
        Ok(())
    }
}

impl<O: Observer> View<'_, O> {
    /// The reason of the first entry that does not hold.
    #[inline]
    pub fn unmet(&self, gates: &[Gate], me: Option<Id<Profile>>) -> StepResult<Option<Reason>> {
        let mut hurdles = Hurdles::new(self);
        hurdles.require(gates, me)?;
        Ok(hurdles.failed)
    }
}
