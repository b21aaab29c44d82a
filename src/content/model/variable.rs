//! What content says of a variable or a named value, apart from its name.

use crate::content::{AnyPath, Catalog, Path};
use crate::language::{Holder, Stored, Symbol, Type, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    pub ty: Type,
    pub min: Option<Value>,
    pub max: Option<Value>,
    /// The texts that it may hold, if it is a variable that holds text.
    pub words: Vec<Symbol>,
    /// `min` and `max`, if it holds whole numbers.
    whole_bounds: Option<(i64, i64)>,
}

/// By the number of the id, for each kind.
#[derive(Debug, Default, PartialEq)]
pub struct Variables {
    pub vars: Vec<Variable>,
    pub profile_vars: Vec<Variable>,
    pub values: Vec<Variable>,
    pub profile_values: Vec<Variable>,
}

impl Variable {
    pub fn new(ty: Type, [min, max]: [Option<Value>; 2], words: Vec<Symbol>) -> Self {
        let whole = |bound: Option<Value>, widest| bound.map_or(Some(widest), Value::as_int);
        let whole_bounds =
            whole(min, i64::MIN).zip(whole(max, i64::MAX)).filter(|_| matches!(ty, Type::Int(..)));
        Self { ty, min, max, words, whole_bounds }
    }

    pub fn of_type(ty: Type) -> Self {
        Self::new(ty, [None; 2], Vec::new())
    }

    #[inline]
    pub fn is_bounded(&self) -> bool {
        self.min.is_some() || self.max.is_some()
    }

    /// The bound that the value is past, if it is past one.
    #[inline]
    pub fn bound_passed_by(&self, value: Value) -> Option<Value> {
        let is = |order| move |bound: &Value| value.compare(*bound) == Some(order);
        self.min.filter(is(std::cmp::Ordering::Less)).or(self.max.filter(is(std::cmp::Ordering::Greater)))
    }

    /// What `add` leaves. It stops at a bound, and a value that is past one already goes no further.
    #[inline]
    pub fn after_add(&self, before: Value, sum: Value) -> Value {
        match self.bound_passed_by(sum) {
            None => sum,
            Some(bound) if self.bound_passed_by(before) != Some(bound) => bound,
            Some(bound) => {
                if sum.compare(before) == before.compare(bound) {
                    before
                } else {
                    sum
                }
            }
        }
    }

    pub fn display_bounds(&self) -> String {
        match (self.min, self.max) {
            (Some(min), Some(max)) => format!("from {min} to {max}"),
            (Some(min), None) => format!("at least {min}"),
            (None, Some(max)) => format!("at most {max}"),
            (None, None) => "any value".into(),
        }
    }
}

impl Catalog {
    /// The bounds of a whole number that is nothing but its cell, and that no other value goes with.
    #[inline(always)]
    pub fn plain_bounds(&self, path: Path) -> Option<(i64, i64)> {
        match path.field {
            Stored::Var => self.variables.vars.get(path.owner as usize)?.whole_bounds,
            Stored::ProfileVar => self.variables.profile_vars.get(path.item as usize)?.whole_bounds,
            Stored::Money
            | Stored::Rep
            | Stored::Day
            | Stored::Stage
            | Stored::Level
            | Stored::Xp
            | Stored::Injury
            | Stored::Fatigue => {
                if let Type::Int(least, most) = path.field.ty() {
                    Some((least, most))
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// `None` for a path that is no variable and no named value.
    #[inline]
    pub fn variable(&self, path: impl Into<AnyPath>) -> Option<&Variable> {
        let (path, all) = (path.into(), &self.variables);
        match path.holder() {
            Holder::Var => all.vars.get(path.owner as usize),
            Holder::ProfileVar => all.profile_vars.get(path.item as usize),
            Holder::Value => all.values.get(path.owner as usize),
            Holder::ProfileValue => all.profile_values.get(path.item as usize),
            _ => None,
        }
    }
}
