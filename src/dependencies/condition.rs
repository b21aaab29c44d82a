//! Something that has to be true: a guard, the condition of an `if`, or a goal.

use super::wants::{Want, WantFinder};
use crate::content::RuleId;
use crate::content::Unmet;
use crate::content::{Content, Expr, ExprNode, Guard, Me, Path, Test};
use crate::engine::{Footprint, Range, Ranges, Read, ValueSource, View};
use crate::language::expression::{Comparison, Node, Term};
use crate::language::{Symbol, Value};

#[derive(Debug, Clone, Copy)]
pub struct Condition<'a> {
    claim: Claim<'a>,
    me: Me,
    /// What the claim has to come to.
    wanted: bool,
}

#[derive(Debug, Clone, Copy)]
enum Claim<'a> {
    Cell(Path, Comparison, i64),
    Expr(&'a ExprNode),
    Constant(bool),
}

impl<'a> Condition<'a> {
    pub fn holds(expr: &'a Expr, me: Me) -> Self {
        Self { claim: Claim::Expr(&expr.root), me, wanted: true }
    }

    pub fn passes(guard: &'a Guard, me: Me, content: &Content) -> Self {
        let claim = match guard.test {
            Test::Cell(path, comparison, cell) => {
                path.of(me).map_or(Claim::Constant(false), |path| Claim::Cell(path, comparison, cell))
            }
            Test::Holds(ref expr) => Claim::Expr(&expr.root),
            Test::IsFor(ref profiles) => Claim::Constant(me.is_some_and(|me| profiles.contains(&me))),
            Test::HasReceipt(milestone) => {
                Claim::Constant(me.is_some_and(|me| content[me].has_receipt(milestone)))
            }
        };
        Self { claim, me, wanted: true }
    }

    /// The guards that block the rule now, as against those that say that it is done already.
    pub fn unmet_gates(id: RuleId, view: View<'a>) -> impl Iterator<Item = Self> {
        let (rule, me) = view.content.rule(id);
        let gates = rule.guards.iter().filter(|guard| matches!(guard.refusal, Unmet::Blocked(_)));
        gates.map(move |guard| Self::passes(guard, me, view.content)).filter(move |it| !it.is_met(view))
    }

    /// What must hold, besides its rule's guards, for one part of a rule to run.
    pub fn of_part(part: &Footprint<'a>, me: Me, content: &Content) -> impl Iterator<Item = Self> {
        part.reads.iter().filter_map(move |read| match *read {
            Read::Branch(expr, wanted) => Some(Self { wanted, ..Self::holds(expr, me) }),
            Read::Guard(guard) => Some(Self::passes(guard, me, content)),
            Read::Cell(_) | Read::Expr(_) | Read::ExprUpTo(..) | Read::Dice => None,
        })
    }

    /// The parts that all have to be met.
    pub fn clauses(self) -> Vec<Self> {
        match self.claim {
            Claim::Expr(Node { term: Term::All(clauses), .. }) if self.wanted => {
                clauses.iter().flat_map(|it| Self { claim: Claim::Expr(it), ..self }.clauses()).collect()
            }
            _ => vec![self],
        }
    }

    /// Tells an expression's condition from all others, for as long as the expression lives.
    pub fn identity(self) -> Option<(usize, Me, bool)> {
        if let Claim::Expr(node) = self.claim {
            Some((std::ptr::from_ref(node).addr(), self.me, self.wanted))
        } else {
            None
        }
    }

    /// Whether it is `<`, `>` or the like, which can be missed on one side only.
    pub fn is_one_sided(self) -> bool {
        matches!(self.claim, Claim::Expr(Node { term: Term::Compare(comparison, _), .. }) if !matches!(comparison, Comparison::Equal | Comparison::Unequal))
    }

    /// Each with the word that it needs, if any.
    pub fn wants_with_words(self, view: View) -> impl Iterator<Item = (Want, Option<Symbol>)> {
        self.wants(&view).into_iter().map(move |want| (want, self.word_for(want.path)))
    }

    /// The word that a clause such as `var[mood] == 'glad'` needs in the path. Ranges do not tell words apart.
    fn word_for(self, path: Path) -> Option<Symbol> {
        self.clauses().into_iter().find_map(|clause| match clause.claim {
            Claim::Expr(Node { term: Term::Compare(Comparison::Equal, sides), .. }) if clause.wanted => {
                let is_path = |side: &ExprNode| matches!(side.term, Term::Path(it) if it.path(self.me) == Some(path.into()));
                sides.iter().find_map(word).filter(|_| sides.iter().any(is_path))
            }
            _ => None,
        })
    }

    pub fn negated(self) -> Self {
        Self { wanted: !self.wanted, ..self }
    }

    /// One that cannot be worked out is not met.
    pub fn is_met(self, view: View) -> bool {
        match self.claim {
            Claim::Cell(path, comparison, cell) => {
                comparison.accepts(view.get(path).cmp(&cell)) == self.wanted
            }
            Claim::Expr(root) => {
                view.node(root, self.me.into()).is_ok_and(|value| value.is_true() == self.wanted)
            }
            Claim::Constant(holds) => holds == self.wanted,
        }
    }

    /// The changes that would help the clauses that cannot be met within the ranges.
    pub fn wants(self, ranges: &impl Ranges) -> Vec<Want> {
        self.find_wants(WantFinder::for_unmet(ranges))
    }

    /// The changes that would help any clause, met or not.
    pub fn all_wants(self, ranges: &impl Ranges) -> Vec<Want> {
        self.find_wants(WantFinder::for_all(ranges))
    }

    fn find_wants(self, mut finder: WantFinder<impl Ranges>) -> Vec<Want> {
        match self.claim {
            Claim::Cell(path, comparison, cell) => {
                finder.cell(path, if self.wanted { comparison } else { comparison.negated() }, cell)
            }
            Claim::Expr(root) => finder.truth(root, self.me, self.wanted),
            Claim::Constant(_) => {}
        }
        finder.found
    }

    /// How far an unmet condition is from being met. It has no unit: less is nearer.
    pub fn gap(self, ranges: &impl Ranges) -> f64 {
        match self.claim {
            Claim::Cell(path, _, cell) => distance(ranges.stored(path), Range::of(cell.into())),
            Claim::Expr(root) => gap(root, self.me, self.wanted, ranges),
            Claim::Constant(_) => f64::INFINITY,
        }
    }

    /// The first clause that is not met, and the value that it tests.
    pub fn unmet_clause(self, view: View) -> (String, Value) {
        let content = view.content;
        let first = self.clauses().into_iter().find(|it| !it.is_met(view)).unwrap_or(self);
        let (clause, value) = match first.claim {
            Claim::Cell(path, comparison, cell) => {
                let needed = content.decode(path, |it| if it == path { cell } else { view.get(it) });
                (
                    format!("{} {comparison} {}", content.display_path(path), needed.literal()),
                    view.stored(path),
                )
            }
            Claim::Expr(clause) => {
                let value = |node| view.node(node, self.me.into()).unwrap_or(Value::Null);
                let tested = match &clause.term {
                    Term::Compare(_, sides) => {
                        // A stored value is more likely what play moves than a price or a limit is.
                        let is_stored = |side: &ExprNode| {
                            side.paths()
                                .iter()
                                .map(|(it, _)| it.path(self.me).is_some_and(|it| it.stored().is_some()))
                                .max()
                        };
                        sides.iter().rev().max_by_key(|side| is_stored(side))
                    }
                    _ => None,
                };
                (content.display_node(clause, self.me), value(tested.unwrap_or(clause)))
            }
            Claim::Constant(holds) => (holds.to_string(), holds.into()),
        };
        (if self.wanted { clause } else { format!("not ({clause})") }, value)
    }
}

fn gap(node: &ExprNode, me: Me, wanted: bool, ranges: &impl Ranges) -> f64 {
    let range = |node| ranges.node(node, me, Range::ANY);
    match &node.term {
        _ if range(node).may_be(wanted) => 0.0,
        Term::Not(inner) => gap(inner, me, !wanted, ranges),
        Term::All(clauses) | Term::Any(clauses) => {
            let gaps = clauses.iter().map(|clause| gap(clause, me, wanted, ranges));
            let needs_all = matches!(node.term, Term::All(_)) == wanted;
            if needs_all { gaps.sum() } else { gaps.fold(f64::INFINITY, f64::min) }
        }
        Term::Compare(_, sides) => distance(range(&sides[0]), range(&sides[1])),
        _ => 1.0,
    }
}

/// At least 1, since the two are known not to compare as they should. Null is far from any number.
fn distance(a: Range, b: Range) -> f64 {
    let apart = (a.low - b.high).max(b.low - a.high);
    1.0 + if apart < 1e12 { apart.max(0.0) } else { 1e12 }
}

fn word(node: &ExprNode) -> Option<Symbol> {
    if let Term::Literal(Value::Text(word)) = node.term { Some(word) } else { None }
}

/// False only for a write of another word than the one that is wanted.
pub(super) fn may_give_word(source: ValueSource, wanted: Option<Symbol>) -> bool {
    let written = if let ValueSource::Expr(expr) = source { word(&expr.root) } else { None };
    written.zip(wanted).is_none_or(|(written, wanted)| written == wanted)
}
