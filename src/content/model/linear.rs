//! Formulas that are sums of multiples of whole numbers, such as `200 * (var[tools] + 1)`.
//!
//! Most amounts and gates are of this form, which needs no walk of a tree and no check of types.

use super::catalog::Catalog;
use super::cells::{Cells, DenseCell};
use super::derived::DerivedValue;
use super::expr::{Expr, ExprNode, Operand};
use crate::language::Value;
use crate::language::expression::{Arithmetic, Function, Term};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Linear {
    pub constant: i64,
    /// Each cell once, with a factor that is not 0.
    pub terms: Vec<(DenseCell, i64)>,
    /// The sums of the constants and of the factors as they are written, without signs.
    extent: [i64; 2],
    /// While no cell is further from 0 than this, no part of the formula overflows.
    greatest_cell: u64,
}

impl Linear {
    fn new(constant: i64, terms: Vec<(DenseCell, i64)>, extent @ [constants, factors]: [i64; 2]) -> Self {
        Self { constant, terms, extent, greatest_cell: ((i64::MAX - constants) / factors.max(1)) as u64 }
    }

    /// `None` if the formula might overflow. `me` is the number of the profile.
    #[inline(always)]
    pub fn value(&self, cells: &Cells, me: u32) -> Option<i64> {
        let mut sum = self.constant;
        for &(cell, factor) in &self.terms {
            sum += factor
                * Some(cells.get_dense(cell.of(me))).filter(|it| it.unsigned_abs() <= self.greatest_cell)?;
        }
        Some(sum)
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(other.times(-1)?)
    }

    /// The same, with `me` filled in.
    pub fn of(mut self, me: u32) -> Self {
        self.terms.iter_mut().for_each(|(cell, _)| *cell = cell.of(me));
        self
    }

    /// The terms, and the constant. Formulas that differ only in their constants give equal terms.
    pub fn split(self) -> Option<(Self, i64)> {
        const ROOM_FOR_CONSTANTS: i64 = 1 << 62;
        (self.extent[0] <= ROOM_FOR_CONSTANTS)
            .then(|| (Self::new(0, self.terms, [ROOM_FOR_CONSTANTS, self.extent[1]]), self.constant))
    }

    fn plus(mut self, other: Self) -> Option<Self> {
        let extent =
            [self.extent[0].checked_add(other.extent[0])?, self.extent[1].checked_add(other.extent[1])?];
        for (cell, factor) in other.terms {
            match self.terms.iter_mut().find(|term| term.0 == cell) {
                Some(term) => term.1 += factor,
                None => self.terms.push((cell, factor)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        (self.terms.len() <= MOST_TERMS)
            .then(|| Self::new(self.constant + other.constant, self.terms, extent))
    }

    fn times(self, factor: i64) -> Option<Self> {
        let size = factor.checked_abs().filter(|&size| size > 0)?;
        let extent = [self.extent[0].checked_mul(size)?, self.extent[1].checked_mul(size)?];
        Some(Self::new(
            self.constant * factor,
            self.terms.into_iter().map(|(cell, own)| (cell, own * factor)).collect(),
            extent,
        ))
    }
}

/// It keeps merging the terms linear in the formula.
const MOST_TERMS: usize = 16;

/// What it takes to tell whether an expression is [`Linear`].
#[derive(Clone, Copy)]
pub struct Linearizer<'a> {
    pub catalog: &'a Catalog,
    pub cells: &'a Cells,
    pub values: &'a [Expr],
}

impl Linearizer<'_> {
    pub fn linear(self, node: &ExprNode) -> Option<Linear> {
        match &node.term {
            &Term::Literal(Value::Int(constant)) => {
                Some(Linear::new(constant, Vec::new(), [constant.checked_abs()?, 0]))
            }
            &Term::Path(Operand::Path(path)) => {
                match (path.without_me().stored(), DerivedValue::of(path.without_me())) {
                    (Some(stored), _) => {
                        self.catalog.plain_bounds(stored)?;
                        Some(Linear::new(0, vec![(self.cells.dense(path.with(stored.field))?, 1)], [0, 1]))
                    }
                    (_, Some(DerivedValue::Named(id))) => self.linear(&self.values.get(id.index())?.root),
                    _ => None,
                }
            }
            Term::Negate(inner) => self.linear(inner)?.times(-1),
            Term::Call(Function::Floor, arguments) => self.linear(arguments.first()?),
            Term::Chain(first, rest) => rest.iter().try_fold(self.linear(first)?, |left, (sign, right)| {
                let right = self.linear(right)?;
                match sign {
                    Arithmetic::Add => left.plus(right),
                    Arithmetic::Subtract => left.minus(right),
                    Arithmetic::Multiply if right.extent[1] == 0 => left.times(right.constant),
                    Arithmetic::Multiply if left.extent[1] == 0 => right.times(left.constant),
                    _ => None,
                }
            }),
            _ => None,
        }
    }
}
