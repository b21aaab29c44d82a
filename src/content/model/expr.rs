//! A checked expression, whose paths are resolved.

use crate::content::{AnyPath, Catalog, Id, PathRef, Place, Profile, Table};
use crate::language::expression::{Node, Term};
use crate::language::{Field, Type, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Path(PathRef<Field>),
    /// The one number that a formula is given: a post's `need`, a `level` or a skill's `raw`.
    Input,
    /// It stands only as the first argument of `at` and `rank`.
    Table(Id<Table>),
}

impl Operand {
    #[inline]
    pub fn path(self, me: Option<Id<Profile>>) -> Option<AnyPath> {
        match self {
            Self::Path(path) => path.of(me),
            Self::Input | Self::Table(_) => None,
        }
    }
}

pub type ExprNode = Node<Operand>;

/// Its nodes' spans are in `text`.
#[derive(Debug, Clone)]
pub struct Expr {
    pub text: Box<str>,
    pub root: ExprNode,
    pub ty: ExprType,
    pub place: Option<Place>,
}

impl Expr {
    /// An expression of one term, written as `text`.
    pub fn of_term(text: String, term: Term<Operand>, ty: ExprType) -> Self {
        Self { root: Node { span: 0..text.len(), term }, text: text.into(), ty, place: None }
    }

    pub fn of_path(catalog: &Catalog, path: AnyPath) -> Self {
        let term = Term::Path(Operand::Path(path.into()));
        Self::of_term(catalog.display_path(path), term, catalog.type_of(path).into())
    }

    /// The path, if that is all the expression is.
    pub fn as_path(&self) -> Option<AnyPath> {
        if let Term::Path(operand) = self.root.term { operand.path(None) } else { None }
    }

    pub fn paths(&self, me: Option<Id<Profile>>) -> Vec<AnyPath> {
        self.root.paths().into_iter().filter_map(|(operand, _)| operand.path(me)).collect()
    }
}

/// Null fits wherever a value is compared or stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum ExprType {
    #[strum(to_string = "a number")]
    Number,
    #[strum(to_string = "true or false")]
    Truth,
    #[strum(to_string = "text")]
    Text,
    #[strum(to_string = "null")]
    Null,
}

impl From<Type> for ExprType {
    fn from(ty: Type) -> Self {
        match ty {
            Type::Bool => Self::Truth,
            Type::Name | Type::Word(_) => Self::Text,
            _ => Self::Number,
        }
    }
}

/// A number in a command.
#[derive(Debug, Clone)]
pub enum Amount {
    Fixed(Value),
    Computed(Box<Expr>),
}

impl From<i64> for Amount {
    fn from(n: i64) -> Self {
        Self::Fixed(n.into())
    }
}

impl Catalog {
    /// Spells out part of an expression, which may be a built-in one that has no text.
    pub fn display_node(&self, node: &ExprNode, me: Option<Id<Profile>>) -> String {
        let operand = |inner: &ExprNode| match inner.term {
            Term::All(_) | Term::Any(_) => format!("({})", self.display_node(inner, me)),
            Term::Chain(..) | Term::Compare(..) if matches!(node.term, Term::Chain(..) | Term::Negate(_)) => {
                format!("({})", self.display_node(inner, me))
            }
            _ => self.display_node(inner, me),
        };
        let joined =
            |nodes: &[ExprNode], joint: &str| nodes.iter().map(operand).collect::<Vec<_>>().join(joint);
        match &node.term {
            Term::Literal(value) => value.literal(),
            &Term::Path(Operand::Table(table)) => self.display_entity(table.into()),
            Term::Path(path) => path.path(me).map_or("N".into(), |path| self.display_path(path)),
            Term::Not(inner) => format!("not {}", operand(inner)),
            Term::Negate(inner) => format!("-{}", operand(inner)),
            Term::All(clauses) => joined(clauses, " and "),
            Term::Any(clauses) => joined(clauses, " or "),
            Term::Compare(comparison, sides) => joined(&sides[..], &format!(" {comparison} ")),
            Term::Chain(first, rest) => {
                rest.iter().fold(operand(first), |text, (sign, it)| format!("{text} {sign} {}", operand(it)))
            }
            Term::Call(function, arguments) => format!("{function}({})", joined(arguments, ", ")),
        }
    }
}
