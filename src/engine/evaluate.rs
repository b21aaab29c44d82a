//! Evaluates expressions.

use std::cmp::Ordering;

use super::outcome::{StepResult, finite};
use super::{Fault, Observer, View};
use crate::content::{Amount, Expr, ExprNode, Id, Profile};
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
            if fault.place.is_none() && !expr.text.is_empty() {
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

    /// An amount that must be whole and at least `least`. `name` is what a message calls it.
    #[inline]
    pub fn whole(&self, amount: &Amount, me: Option<Id<Profile>>, least: i64, name: &str) -> StepResult<i64> {
        let value = self.amount(amount, me)?;
        value.nearly_whole().filter(|&n| n >= least).ok_or_else(|| {
            let range = if least == i64::MIN { String::new() } else { format!(" of at least {least}") };
            Fault::new(
                Reason::BadValue,
                format!("{name} is a whole number{range}, not {}", quote(&value.to_string())),
            )
        })
    }

    pub(super) fn rounded_down(&self, expr: &Expr, bindings: Bindings) -> StepResult<i64> {
        let value = self.evaluate_with(expr, bindings)?;
        let unfit = || {
            Fault::new(
                Reason::BadValue,
                format!("{} gives {value}, where a whole number is needed", quote(&expr.text)),
            )
        };
        value.floor().ok_or_else(|| unfit().at(expr.place))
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
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            _ => left.compare(right).is_some_and(|order| self.accepts(order)),
        }
    }

    #[inline]
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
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
