//! Builds the expressions of built-in rules, which no file holds.

use crate::content::{Expr, ExprNode, ExprType, Operand, Path, PathRef, Quantity, Test};
use crate::language::expression::{Arithmetic, Comparison, Function, Node, Term};
use crate::language::{Field, Value};

fn node(term: Term<Operand>) -> ExprNode {
    Node { span: 0..0, term }
}

pub fn number(number: i64) -> ExprNode {
    node(Term::Literal(number.into()))
}

pub fn literal(value: Value) -> ExprNode {
    node(Term::Literal(value))
}

pub fn value<F: Copy + Into<Field>>(path: impl Into<PathRef<F>>) -> ExprNode {
    let path = path.into();
    node(Term::Path(Operand::Path(path.with(path.without_me().field.into()))))
}

pub fn minus(left: ExprNode, right: ExprNode) -> ExprNode {
    node(Term::Chain(left.into(), vec![(Arithmetic::Subtract, right)]))
}

pub fn times(left: ExprNode, right: ExprNode) -> ExprNode {
    node(Term::Chain(left.into(), vec![(Arithmetic::Multiply, right)]))
}

pub fn greater_of(left: ExprNode, right: ExprNode) -> ExprNode {
    node(Term::Call(Function::Max, vec![left, right]))
}

/// At least `need` of the paths hold the value.
pub fn enough_are(need: usize, paths: impl Iterator<Item = Path>, wanted: Value) -> Test {
    let is_wanted = |path| node(Term::Compare(Comparison::Equal, [value(path), literal(wanted)].into()));
    at_most(number(need as i64), node(Term::Call(Function::Count, paths.map(is_wanted).collect())))
}

pub fn at_most(left: ExprNode, right: ExprNode) -> Test {
    compare(left, Comparison::AtMost, right)
}

pub fn is_not(left: ExprNode, right: ExprNode) -> Test {
    compare(left, Comparison::Unequal, right)
}

fn compare(left: ExprNode, comparison: Comparison, right: ExprNode) -> Test {
    Test::Holds(built_in(node(Term::Compare(comparison, [left, right].into())), ExprType::Truth))
}

fn built_in(root: ExprNode, ty: ExprType) -> Box<Expr> {
    Box::new(Expr { text: Box::default(), root, ty, place: None })
}

impl From<ExprNode> for Quantity {
    fn from(root: ExprNode) -> Self {
        Self::Formula(built_in(root, ExprType::Number))
    }
}
