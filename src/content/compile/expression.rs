//! Turns written expressions into typed trees whose paths are resolved.

use std::borrow::Cow;
use std::cell::RefCell;

use crate::content::model::usage::Mentions;
use crate::content::{Argument, Catalog, Expr, ExprNode, ExprType, Id, Named, Operand, PathRef, Table};
use crate::diagnostic::SpanError;
use crate::language::expression::{self, Comparison, Function, Node, Segment, Syntax, Term};
use crate::language::{Field, Kind, Stored, Type, Value, Word, check_skill};
use crate::text::{quote, suggest_or_list};

/// Where a text stands, which decides what it may read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// A session command: `last` and `step` are known.
    Session,
    /// A game command, or content that concerns no one profile.
    Game,
    /// Content that concerns one profile: `me` is known.
    Profile,
    /// A post's reward: `need` is known.
    Reward,
    /// `levels.tnl` and `skills.cap`: `me` and `level` are known.
    Level,
    /// `skills.chance`: `me` and `raw` are known.
    Chance,
    /// A perk's price for any rank: `me` and `rank` are known.
    AnyRank,
    /// The rest of a perk: `me` is known, and `rank` stands for this path.
    RankAt(PathRef<Field>),
}

impl Context {
    pub(super) fn has_me(self) -> bool {
        matches!(self, Self::Profile | Self::Level | Self::Chance | Self::AnyRank | Self::RankAt(_))
    }

    /// The name of the number that a formula is given.
    pub(super) fn input(self) -> Option<&'static str> {
        match self {
            Self::Reward => Some("need"),
            Self::Level => Some("level"),
            Self::Chance => Some("raw"),
            Self::AnyRank => Some("rank"),
            Self::Session | Self::Game | Self::Profile | Self::RankAt(_) => None,
        }
    }
}

/// Compiles text against a world's names.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub catalog: &'a Catalog,
    pub context: Context,
    pub suggests: bool,
    /// Whether something happens here, so that `random` may stand.
    pub(super) allows_random: bool,
    /// Whether `do` may name a helper.
    pub(super) is_in_hook: bool,
    /// Takes note of each path that is resolved.
    pub mentions: Option<&'a RefCell<Mentions>>,
}

impl<'a> Resolver<'a> {
    pub fn new(catalog: &'a Catalog, context: Context) -> Self {
        Self { catalog, context, suggests: true, allows_random: false, is_in_hook: false, mentions: None }
    }

    pub fn with_random(self) -> Self {
        Self { allows_random: true, ..self }
    }

    /// Leaves out the search for near misses, which is slow when many names are wrong.
    pub fn without_suggestions(self) -> Self {
        Self { suggests: false, ..self }
    }

    pub fn id<T: Named>(self, name: Word) -> Result<Id<T>, SpanError> {
        self.key(T::KIND, name).map(Id::new)
    }

    pub fn key(self, kind: Kind, name: Word) -> Result<u32, SpanError> {
        if kind == Kind::Skill {
            check_skill(name.unquoted()).map_err(|why| name.error(why))?;
            return Ok(self.catalog.skill(name.unquoted()).number());
        }
        self.catalog.find(kind, name.unquoted()).ok_or_else(|| {
            let id = name.unquoted();
            let hint = match kind.twin().filter(|&twin| self.catalog.find(twin, id).is_some()) {
                Some(Kind::Var | Kind::Value) => {
                    Some(format!("it belongs to no profile: write `{kind}[{id}]`"))
                }
                Some(_) => {
                    Some(format!("each profile has its own: write `P.{kind}[{id}]`, with a profile for `P`"))
                }
                None => self.suggests.then(|| self.catalog.suggest(kind, name.text)).flatten(),
            };
            name.error(format!("unknown {kind} {}", quote(name.text))).hint(hint)
        })
    }

    pub fn expression(self, text: Word) -> Result<Expr, SpanError> {
        let checked = expression::parse(text.text).and_then(|syntax| self.node(&syntax));
        let (root, ty) = checked.map_err(|error| error.shifted(text.start))?;
        Ok(Expr { text: text.text.into(), root, ty, place: None })
    }

    /// An expression that gives true or false.
    pub fn condition(self, text: Word) -> Result<Expr, SpanError> {
        self.of_type(text, ExprType::Truth)
    }

    pub fn number(self, text: Word) -> Result<Expr, SpanError> {
        self.of_type(text, ExprType::Number)
    }

    fn of_type(self, text: Word, wanted: ExprType) -> Result<Expr, SpanError> {
        let expr = self.expression(text)?;
        expect_type(&expr.root, expr.ty, wanted).map_err(|error| error.shifted(text.start))?;
        Ok(expr)
    }

    /// The `toward EXPR` of a `play`.
    pub fn toward(self, words: Word) -> Result<Expr, SpanError> {
        match words.first() {
            (first, goal) if first.text.eq_ignore_ascii_case("toward") && !goal.text.is_empty() => {
                self.condition(goal)
            }
            _ => Err(words
                .error("expected `toward` and a condition")
                .hint("write `play N toward EXPR`".to_owned())),
        }
    }

    pub fn lone_path(self, text: Word) -> Result<PathRef<Field>, SpanError> {
        self.lone_path_of(Argument::Word(text))
    }

    /// A path that `set` may write.
    pub fn settable(self, text: Word) -> Result<PathRef, SpanError> {
        settable(self.lone_path(text)?, text)
    }

    pub(super) fn lone_path_of(self, argument: Argument) -> Result<PathRef<Field>, SpanError> {
        let text = argument.word();
        match self.expression_of(argument)?.root.term {
            Term::Path(Operand::Path(path)) => Ok(path),
            _ => Err(text.error(format!("{} is not a path", quote(text.text)))),
        }
    }

    fn expression_of(self, argument: Argument<'_>) -> Result<Cow<'_, Expr>, SpanError> {
        Ok(match argument {
            Argument::Expr(expr) => Cow::Borrowed(expr),
            Argument::Value(value) => Cow::Owned(Expr::of_term(
                value.literal(),
                Term::Literal(finite(value)?),
                type_of_value(value),
            )),
            _ => Cow::Owned(self.expression(argument.word())?),
        })
    }

    /// An expression whose value can be compared with, or stored in, `target`.
    pub(super) fn value_for(self, target: PathRef<Field>, value: Argument) -> Result<Expr, SpanError> {
        let target = Operand::Path(target);
        let expr = self.expression_of(value)?.into_owned();
        let target_node = Node { span: 0..0, term: Term::Path(target) };
        self.check_alike((&target_node, self.type_of(target)), (&expr.root, expr.ty))
            .map_err(|error| error.shifted(value.word().start))?;
        Ok(expr)
    }

    /// A number to add to `target`, which is written as `written`.
    pub(super) fn addend_for(
        self,
        target: PathRef<Field>,
        written: Word,
        value: Argument,
    ) -> Result<Expr, SpanError> {
        let node = Node { span: written.span(), term: Term::Path(Operand::Path(target)) };
        expect_type(&node, self.type_of(Operand::Path(target)), ExprType::Number)?;
        self.value_for(target, value)
    }

    fn node(self, syntax: &Syntax) -> Result<(ExprNode, ExprType), SpanError> {
        let one = |syntax: &Syntax, wanted| {
            let (node, ty) = self.node(syntax)?;
            expect_type(&node, ty, wanted).map(|()| node)
        };
        let all =
            |list: &[Syntax], wanted| list.iter().map(|it| one(it, wanted)).collect::<Result<Vec<_>, _>>();
        let (term, ty) = match &syntax.term {
            &Term::Literal(value) => (Term::Literal(value), type_of_value(value)),
            Term::Path(segments) => {
                let operand = self.path(segments, syntax.span.clone())?;
                if let (Some(mentions), Operand::Path(path)) = (self.mentions, operand) {
                    mentions.borrow_mut().add(path.without_me());
                }
                (Term::Path(operand), self.type_of(operand))
            }
            Term::Not(inner) => (Term::Not(one(inner, ExprType::Truth)?.into()), ExprType::Truth),
            Term::Negate(inner) => (Term::Negate(one(inner, ExprType::Number)?.into()), ExprType::Number),
            Term::All(list) => (Term::All(all(list, ExprType::Truth)?), ExprType::Truth),
            Term::Any(list) => (Term::Any(all(list, ExprType::Truth)?), ExprType::Truth),
            Term::Call(Function::Random, _) if !self.allows_random => {
                return Err(SpanError::new(
                    syntax.span.clone(),
                    "`random` stands only where something happens: in a command, or in `gives`",
                )
                .hint("to test a roll, `set` a variable to it first".to_owned()));
            }
            Term::Call(function, list) => {
                let (arguments, ty) = self.arguments(*function, list)?;
                (Term::Call(*function, arguments.into()), ty)
            }
            Term::Chain(first, rest) => {
                let first = one(first, ExprType::Number)?;
                let rest = rest.iter().map(|(sign, it)| Ok((*sign, one(it, ExprType::Number)?)));
                (Term::Chain(first.into(), rest.collect::<Result<_, SpanError>>()?), ExprType::Number)
            }
            Term::Compare(comparison, sides) => {
                let [left, right] = &**sides;
                let sides = if matches!(comparison, Comparison::Equal | Comparison::Unequal) {
                    let (left, right) = (self.node(left)?, self.node(right)?);
                    self.check_alike((&left.0, left.1), (&right.0, right.1))?;
                    [left.0, right.0]
                } else {
                    [one(left, ExprType::Number)?, one(right, ExprType::Number)?]
                };
                (Term::Compare(*comparison, sides.into()), ExprType::Truth)
            }
        };
        Ok((Node { span: syntax.span.clone(), term }, ty))
    }

    /// The checked arguments of a call, and the type of its result.
    fn arguments(self, function: Function, list: &[Syntax]) -> Result<(Vec<ExprNode>, ExprType), SpanError> {
        let (mut nodes, mut result) =
            (Vec::new(), if function == Function::If { ExprType::Null } else { ExprType::Number });
        for (position, syntax) in list.iter().enumerate() {
            if position == 0 && matches!(function, Function::At | Function::Rank) {
                nodes.push(Node {
                    term: Term::Path(Operand::Table(self.table(syntax)?)),
                    span: syntax.span.clone(),
                });
                continue;
            }
            let (node, ty) = self.node(syntax)?;
            let wanted = match (function, position) {
                (Function::Count, _) | (Function::If, 0) => ExprType::Truth,
                // Both sides have the type of the first that is not null.
                _ if result == ExprType::Null => {
                    result = ty;
                    ty
                }
                _ => result,
            };
            expect_type(&node, ty, wanted)?;
            nodes.push(node);
        }
        Ok((nodes, result))
    }

    fn table(self, syntax: &Syntax) -> Result<Id<Table>, SpanError> {
        match &syntax.term {
            Term::Path(path)
                if let [Segment { name: Word { text: "table", .. }, key: Some(id) }] = path[..] =>
            {
                self.id(id)
            }
            _ => Err(SpanError::new(syntax.span.clone(), "expected a table, written `table[ID]`")),
        }
    }

    /// Two sides that could never be equal are a mistake: other types, or a word that the path never holds.
    fn check_alike(self, left: (&ExprNode, ExprType), right: (&ExprNode, ExprType)) -> Result<(), SpanError> {
        if left.1 != ExprType::Null {
            expect_type(right.0, right.1, left.1)?;
        }
        for (path, word) in [(left.0, right.0), (right.0, left.0)] {
            let (Term::Path(Operand::Path(path)), Term::Literal(Value::Text(text))) =
                (&path.term, &word.term)
            else {
                continue;
            };
            let (path, text) = (&path.without_me(), text.as_str());
            let words: Vec<_> = self
                .catalog
                .variable(*path)
                .iter()
                .flat_map(|it| &it.words)
                .map(|word| word.as_str())
                .collect();
            let hint = match path.field.ty() {
                Type::Declared if !words.is_empty() && !words.contains(&text) => {
                    Some(suggest_or_list(text, &words))
                }
                Type::Word(words) if !words.contains(&text) => Some(suggest_or_list(text, words)),
                _ if path.field == Stored::PostKind.into()
                    && self.catalog.find(Kind::Deed, text).is_none() =>
                {
                    self.catalog.suggest(Kind::Deed, text)
                }
                _ => continue,
            };
            let message = format!("{} is never {}", self.catalog.display_path(*path), quote(text));
            return Err(SpanError::new(word.span.clone(), message).hint(hint));
        }
        Ok(())
    }

    fn type_of(self, operand: Operand) -> ExprType {
        let Operand::Path(path) = operand else { return ExprType::Number };
        self.catalog.type_of(path.without_me()).into()
    }
}

pub(super) fn settable(path: PathRef<Field>, text: Word) -> Result<PathRef, SpanError> {
    check_settable(path.without_me().field, text).map(|field| path.with(field))
}

/// Code can give a number that cannot be typed, such as NaN.
pub(super) fn finite(value: Value) -> Result<Value, SpanError> {
    match value {
        Value::Float(x) if !x.is_finite() => {
            Err(SpanError::new(0..0, format!("expected a number, found `{x}`")))
        }
        _ => Ok(value),
    }
}

pub fn check_settable(field: Field, text: Word) -> Result<Stored, SpanError> {
    if let Some(stored) = field.stored().filter(|_| field.is_settable()) {
        return Ok(stored);
    }
    let stored: Vec<_> = field.holder().fields().filter(|it| it.is_settable()).map(Field::name).collect();
    let hint = (!stored.is_empty())
        .then(|| format!("of its neighbours, you can write {}", crate::text::one_of(stored)));
    Err(text
        .error(format!("{} is worked out by the rules, so it cannot be written", quote(text.text)))
        .hint(hint))
}

fn type_of_value(value: Value) -> ExprType {
    match value {
        Value::Null => ExprType::Null,
        Value::Bool(_) => ExprType::Truth,
        Value::Int(_) | Value::Float(_) => ExprType::Number,
        Value::Text(_) => ExprType::Text,
    }
}

fn expect_type(node: &ExprNode, found: ExprType, wanted: ExprType) -> Result<(), SpanError> {
    if found == wanted || found == ExprType::Null {
        return Ok(());
    }
    let hint = match (&node.term, wanted) {
        (Term::Literal(Value::Text(_)), ExprType::Number | ExprType::Truth) => {
            Some("write it without quotes")
        }
        (_, ExprType::Truth) if found == ExprType::Number => Some("compare it, as in `… > 0`"),
        _ => None,
    };
    Err(SpanError::new(node.span.clone(), format!("expected {wanted}, but this is {found}"))
        .hint(hint.map(String::from)))
}
