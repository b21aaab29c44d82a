//! What an expression evaluates to.

use std::cmp::Ordering;
use std::fmt;

use serde::Serialize;

use super::Symbol;
use crate::text::{escape_controls, rounded};

/// The value of a path or an expression. Integers and fractions are equal when their values are.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(untagged)]
// Two whole words are copied faster than a byte and its padding.
#[repr(u64)]
pub enum Value {
    /// Nothing: an unknown skill, an empty slot.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A fraction; never NaN or infinite.
    Float(f64),
    /// A state, a status, a reason or a name.
    Text(Symbol),
}

/// 2⁶³, the first float past `i64::MAX`.
const INT_END: f64 = 9_223_372_036_854_775_808.0;

/// The whole number that a result of decimal inputs stands for, if there is one. Floats make 100 × 1.15
/// come to 114.99999999999999, which is 115.
fn whole_in_decimals(x: f64) -> Option<f64> {
    Some(x.round()).filter(|whole| (whole - x).abs() <= x.abs() * 1e-13)
}

/// Rounds a half away from zero, also one that is a half only in decimals.
pub fn round_nearest(x: f64) -> f64 {
    round_down(x.abs() + 0.5).copysign(x)
}

pub fn round_up(x: f64) -> f64 {
    -round_down(-x)
}

/// The one way that the rules round down: a result that is whole in decimals stays whole.
pub fn round_down(x: f64) -> f64 {
    whole_in_decimals(x).unwrap_or(x.floor())
}

impl Value {
    /// Whether it passes a gate. Only `true` does.
    pub fn is_true(self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// The number, if it is whole: `5.0` counts.
    pub fn as_int(self) -> Option<i64> {
        match self {
            Self::Int(n) => Some(n),
            Self::Float(x) if (-INT_END..INT_END).contains(&x) => Some(x as i64).filter(|&n| n as f64 == x),
            _ => None,
        }
    }

    /// The number, whole or not.
    pub fn as_float(self) -> Option<f64> {
        match self {
            Self::Int(n) => Some(n as f64),
            Self::Float(x) => Some(x),
            _ => None,
        }
    }

    /// The text.
    pub fn as_str(self) -> Option<&'static str> {
        if let Self::Text(text) = self { Some(text.as_str()) } else { None }
    }

    /// A whole number is written without a fraction, and one that is not finite is null.
    pub(crate) fn shortest(x: f64) -> Self {
        Self::Float(x).as_int().map_or(x.into(), Self::Int)
    }

    /// The number rounded down, if that fits an integer.
    pub(crate) fn floor(self) -> Option<i64> {
        if let Self::Float(x) = self { Self::Float(round_down(x)).as_int() } else { self.as_int() }
    }

    /// The number, if it is whole in decimals.
    #[inline]
    pub(crate) fn nearly_whole(self) -> Option<i64> {
        if let Self::Float(x) = self { Self::Float(whole_in_decimals(x)?).as_int() } else { self.as_int() }
    }

    /// Reads digits with an optional sign, fraction and exponent. An integer past 64 bits is refused.
    pub(crate) fn parse_number(text: &str) -> Option<Self> {
        if let Ok(whole) = text.parse() {
            return Some(Self::Int(whole));
        }
        let fraction = text.parse().ok().filter(|x: &f64| x.is_finite() && text.contains(['.', 'e', 'E']));
        fraction.map(Self::Float)
    }

    /// How two numbers compare, exactly; `None` for anything else.
    pub(crate) fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            (Self::Int(a), Self::Float(b)) => {
                Some((a as f64).partial_cmp(&b)?.then(i128::from(a).cmp(&(b as i128))))
            }
            (Self::Float(_), Self::Int(_)) => other.compare(self).map(Ordering::reverse),
            _ => None,
        }
    }

    /// As a literal in an expression.
    pub(crate) fn literal(self) -> String {
        match self.as_str() {
            Some(text) if text.contains('\'') => format!("\"{self}\""),
            Some(_) => format!("'{self}'"),
            None => self.to_string(),
        }
    }

    /// For a reader: fractions to three places.
    pub(crate) fn short(self) -> String {
        if let Self::Float(x) = self { rounded(x, 3) } else { self.to_string() }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (a, b) => a.compare(b) == Some(Ordering::Equal),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(n) => write!(f, "{n}"),
            Self::Float(x) => write!(f, "{x:?}"),
            Self::Text(text) => f.write_str(&escape_controls(text.as_str())),
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(n: i64) -> Self {
        Self::Int(n)
    }
}

impl From<f64> for Value {
    fn from(x: f64) -> Self {
        if x.is_finite() { Self::Float(x) } else { Self::Null }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(Symbol::new(text))
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
