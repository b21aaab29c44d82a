//! Evaluates expressions.

use std::cmp::Ordering;

use super::outcome::{StepResult, finite};
use super::{Fault, Observer, View};
use crate::content::{Amount, Expr, ExprNode, Id, Operand, Profile};
use crate::language::expression::{Arithmetic, Comparison, Function, Term};
use crate::language::{Reason, Value, round_down, round_nearest, round_up};
use crate::text::quote;

/// What `me` and a formula's input stand for.
#[derive(Debug, Clone, Copy)]
pub struct Bindings {
    pub me: Option<Id<Profile>>,
    pub input: Value,
}

impl From<Option<Id<Profile>>> for Bindings {
    #[inline]
    fn from(me: Option<Id<Profile>>) -> Self {
        Self { me, input: Value::Null }
    }
}

impl<O: Observer> View<'_, O> {
    /// Evaluates an expression that uses neither `me` nor an input.
    pub fn evaluate(&self, expr: &Expr) -> StepResult<Value> {
        self.evaluate_with(expr, None.into())
    }

    pub fn holds(&self, expr: &Expr) -> bool {
        self.evaluate(expr).is_ok_and(Value::is_true)
    }

    #[inline(always)]
    pub fn evaluate_with(&self, expr: &Expr, bindings: Bindings) -> StepResult<Value> {
        match &expr.root.term {
            Term::Literal(value) => Ok(*value),
            Term::Negate(inner) if let Term::Literal(Value::Int(whole @ 0..)) = inner.term => {
                Ok(Value::Int(-whole))
            }
            _ => self.evaluate_terms(expr, bindings),
        }
    }

    #[inline(never)]
    fn evaluate_terms(&self, expr: &Expr, bindings: Bindings) -> StepResult<Value> {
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
    #[inline(always)]
    pub fn whole(&self, amount: &Amount, me: Option<Id<Profile>>, least: i64, name: &str) -> StepResult<i64> {
        match *amount {
            Amount::Fixed(Value::Int(whole)) if whole >= least => Ok(whole),
            _ => self.checked_whole(amount, me, least, name),
        }
    }

    #[inline(never)]
    fn checked_whole(
        &self,
        amount: &Amount,
        me: Option<Id<Profile>>,
        least: i64,
        name: &str,
    ) -> StepResult<i64> {
        let value = self.amount(amount, me)?;
        value.nearly_whole().filter(|&n| n >= least).ok_or_else(|| {
            let range = if least == i64::MIN { String::new() } else { format!(" of at least {least}") };
            Fault::new(
                Reason::BadValue,
                format!("{name} is a whole number{range}, not {}", quote(&value.to_string())),
            )
        })
    }

    #[inline(never)]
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
    /// Most operands are leaves, which need no call.
    #[inline(always)]
    pub fn node(&self, node: &ExprNode, bindings: Bindings) -> StepResult<Value> {
        match node.term {
            Term::Literal(literal) => Ok(literal),
            Term::Path(operand) if let Some(path) = operand.path(bindings.me) => self.read(path),
            _ => self.term(node, &bindings),
        }
    }

    fn term(&self, node: &ExprNode, &bindings: &Bindings) -> StepResult<Value> {
        let value = |node| self.node(node, bindings);
        Ok(match &node.term {
            Term::Literal(literal) => *literal,
            Term::Path(operand) => {
                operand.path(bindings.me).map_or(Ok(bindings.input), |path| self.read(path))?
            }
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
            Term::Compare(comparison, sides) => {
                comparison.holds(self.node(&sides[0], bindings)?, self.node(&sides[1], bindings)?).into()
            }
            Term::Chain(first, rest) => {
                let mut result = self.node(first, bindings)?;
                for (sign, node) in rest.iter() {
                    result = calculate(result, *sign, self.node(node, bindings)?)?;
                }
                result
            }
            Term::Call(function, arguments) => self.call(*function, arguments, bindings)?,
        })
    }

    #[inline(never)]
    fn argument(&self, node: Option<&ExprNode>, bindings: &Bindings) -> StepResult<Value> {
        match node {
            Some(node) => self.node(node, *bindings),
            None => Ok(Value::Null),
        }
    }

    /// Parsing has checked the number of arguments.
    #[inline(never)]
    fn call(&self, function: Function, arguments: &[ExprNode], bindings: Bindings) -> StepResult<Value> {
        let value = |position: usize| self.argument(arguments.get(position), &bindings);
        let rows = || match arguments.first().map(|node| &node.term) {
            Some(Term::Path(Operand::Table(table))) => &self.content[*table].rows[..],
            _ => &[],
        };
        let extreme = |order| {
            (1..arguments.len()).try_fold(value(0)?, |best, next| Ok(pick(order, best, value(next)?)))
        };
        match function {
            Function::Min => extreme(Ordering::Less),
            Function::Max => extreme(Ordering::Greater),
            Function::Clamp => {
                Ok(pick(Ordering::Less, pick(Ordering::Greater, value(0)?, value(1)?), value(2)?))
            }
            Function::Abs => value(0)
                .and_then(|x| Ok(pick(Ordering::Greater, x, calculate(0.into(), Arithmetic::Subtract, x)?))),
            Function::Floor => to_whole(value(0)?, round_down),
            Function::Ceil => to_whole(value(0)?, round_up),
            Function::Round => to_whole(value(0)?, round_nearest),
            Function::Sqrt => real(value(0)?, "the square root", libm::sqrt),
            Function::Log => real(value(0)?, "the logarithm", libm::log),
            Function::Random => self.random(value(0)?, value(1)?),
            Function::If => value(if value(0)?.is_true() { 1 } else { 2 }),
            Function::Count => (0..arguments.len())
                .map(|it| Ok(i64::from(value(it)?.is_true())))
                .sum::<StepResult<i64>>()
                .map(Value::Int),
            Function::At => {
                let position = value(1)?.floor().and_then(|row| usize::try_from(row).ok()?.checked_sub(1));
                Ok(position.and_then(|position| rows().get(position).copied()).into())
            }
            Function::Rank => Ok(match value(1)? {
                Value::Null => Value::Null,
                x => (rows().iter().filter(|&&row| Comparison::AtMost.holds(row, x)).count() as i64).into(),
            }),
        }
    }
}

impl Comparison {
    #[inline(always)]
    pub fn holds(self, left: Value, right: Value) -> bool {
        match self {
            _ if let (Value::Int(a), Value::Int(b)) = (left, right) => self.accepts(a.cmp(&b)),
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

#[inline(always)]
pub fn calculate(left: Value, sign: Arithmetic, right: Value) -> StepResult<Value> {
    let whole = match (left, sign, right) {
        (Value::Int(a), Arithmetic::Add, Value::Int(b)) => a.checked_add(b),
        (Value::Int(a), Arithmetic::Subtract, Value::Int(b)) => a.checked_sub(b),
        (Value::Int(a), Arithmetic::Multiply, Value::Int(b)) => a.checked_mul(b),
        _ => return calculate_otherwise(left, sign, right),
    };
    whole.map(Value::Int).ok_or_else(Fault::overflow)
}

fn calculate_otherwise(left: Value, sign: Arithmetic, right: Value) -> StepResult<Value> {
    use Arithmetic::*;
    let (Some(x), Some(y)) = (left.as_float(), right.as_float()) else { return Ok(Value::Null) };
    if matches!(sign, Divide | Remainder) && y == 0.0 {
        return Err(Fault::new(Reason::Arithmetic, "division by zero"));
    }
    match (left, sign, right) {
        (Value::Int(a), Remainder, Value::Int(b)) => Ok(a.wrapping_rem(b).into()),
        (Value::Int(a), Power, Value::Int(b @ 0..)) => {
            // Only 0, 1 and -1 survive a power past 64, and for those only whether it is even matters.
            a.checked_pow(b.min(64 + b % 2) as u32).map(Value::Int).ok_or_else(Fault::overflow)
        }
        (_, Power, _) => match libm::pow(x, y) {
            power if power.is_nan() || x == 0.0 && y < 0.0 => {
                Err(Fault::new(Reason::Arithmetic, format!("{left} has no power {right}")))
            }
            power => finite(power).map(Value::Float),
        },
        (_, Add, _) => finite(x + y).map(Value::Float),
        (_, Subtract, _) => finite(x - y).map(Value::Float),
        (_, Multiply, _) => finite(x * y).map(Value::Float),
        (_, Divide, _) => finite(x / y).map(Value::Float),
        (_, Remainder, _) => finite(x % y).map(Value::Float),
    }
}

/// The second if it is on that side of the first, or else the first. Null if either is.
fn pick(side: Ordering, first: Value, second: Value) -> Value {
    second.compare(first).map_or(Value::Null, |order| if order == side { second } else { first })
}

fn to_whole(value: Value, round: fn(f64) -> f64) -> StepResult<Value> {
    let Value::Float(x) = value else { return Ok(value) };
    Value::Float(round(x)).as_int().map(Value::Int).ok_or_else(Fault::overflow)
}

fn real(value: Value, name: &str, function: fn(f64) -> f64) -> StepResult<Value> {
    match value.as_float().map(function) {
        Some(result) if !result.is_finite() => {
            Err(Fault::new(Reason::Arithmetic, format!("{name} of {value} is no number")))
        }
        result => Ok(result.into()),
    }
}
