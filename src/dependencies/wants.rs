//! Which way each stored value would have to move for an expression to come out as it should.
//!
//! Wants are a guide: they name causes and steer plans, and no proof rests on them. They assume that a
//! formula rises with its inputs unless its signs say otherwise.

use crate::content::{AnyPath, DerivedValue, ExprNode, Job, Me, Path, RuleId, Test, WriteKind};
use crate::engine::{Range, Ranges, ValueSource, View};
use crate::language::expression::{Arithmetic, Comparison, Function, Term};
use crate::language::{Derived, Field, Holder, Stored, WorkState};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Want {
    pub path: Path,
    pub direction: Direction,
}

/// True is up from false, and a work's state is its number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Up,
    Down,
    To(i64),
    AwayFrom(i64),
    Any,
}

impl Direction {
    /// The way that the left side of a comparison has to go.
    fn of(comparison: Comparison, right: Range) -> Self {
        let exact = (right.low == right.high && right.low.fract() == 0.0).then_some(right.low as i64);
        match comparison {
            Comparison::Less | Comparison::AtMost => Self::Down,
            Comparison::Greater | Comparison::AtLeast => Self::Up,
            Comparison::Equal => exact.map_or(Self::Any, Self::To),
            Comparison::Unequal => exact.map_or(Self::Any, Self::AwayFrom),
        }
    }

    /// As up, down or any, for a value that is now within the range.
    fn seen_from(self, now: impl FnOnce() -> Range) -> Self {
        match self {
            Self::To(target) => match now() {
                now if now.high < target as f64 => Self::Up,
                now if now.low > target as f64 => Self::Down,
                _ => Self::Any,
            },
            Self::AwayFrom(_) => Self::Any,
            plain => plain,
        }
    }

    fn reversed(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            _ => Self::Any,
        }
    }
}

impl Want {
    /// Whether writing a value from `source` may move the path the wanted way from `now`.
    pub fn is_helped_by(self, kind: WriteKind, source: Range, now: Range) -> bool {
        match (kind, self.direction) {
            (WriteKind::Set, Direction::Up) => source.high > now.high,
            (WriteKind::Set, Direction::Down) => source.low < now.low,
            (WriteKind::Set, Direction::To(target)) => source.contains(target as f64),
            (WriteKind::Set, Direction::AwayFrom(avoided)) => source != Range::exactly(avoided as f64),
            (WriteKind::Set, Direction::Any) => true,
            (WriteKind::Add, direction) => match direction.seen_from(|| now) {
                Direction::Up => source.high > 0.0,
                Direction::Down => source.low < 0.0,
                _ => source != Range::exactly(0.0),
            },
        }
    }

    /// Whether the path has gone the wanted way since its cell held `before`.
    pub fn has_moved(self, before: i64, view: View) -> bool {
        let now = view.get(self.path);
        let number = |cell| {
            Range::of(view.content.decode(self.path, |it| if it == self.path { cell } else { view.get(it) }))
                .high
        };
        now != before
            && match self.direction {
                Direction::Up => number(now) > number(before),
                Direction::Down => number(now) < number(before),
                Direction::To(target) if self.is_on_work_state() => now == target,
                Direction::To(target) => {
                    (number(now) - target as f64).abs() < (number(before) - target as f64).abs()
                }
                Direction::AwayFrom(_) | Direction::Any => true,
            }
    }

    fn is_on_work_state(self) -> bool {
        matches!(self.path.field, Stored::JobState | Stored::PostState)
    }

    /// For a want that a job gets ready or done, the want that it is taken.
    pub fn taking_first(self) -> Option<Self> {
        let active = WorkState::Active.into();
        let is_later = match self.direction {
            Direction::To(state) => self.path.field == Stored::JobState && state > active,
            direction => self.path.field == Stored::JobTimes && direction == Direction::Up,
        };
        is_later.then(|| Self { path: self.path.with(Stored::JobState), direction: Direction::To(active) })
    }

    /// What would make a write from this source help more.
    pub fn of_source(self, source: ValueSource, me: Me, ranges: &impl Ranges) -> Vec<Self> {
        let (mut finder, direction) =
            (WantFinder::for_unmet(ranges), self.direction.seen_from(|| ranges.stored(self.path)));
        match source {
            ValueSource::Within(_) => {}
            ValueSource::Expr(expr) | ValueSource::RoundedDown(expr, _) | ValueSource::Evidence(expr, _) => {
                finder.number(&expr.root, me, direction)
            }
            ValueSource::Cell(path) => finder.path(path.into(), direction),
            ValueSource::Cap(profile) => finder.path(profile.at(Derived::Cap).into(), direction),
        }
        finder.found
    }
}

pub(super) struct WantFinder<'r, R> {
    ranges: &'r R,
    skips_met_clauses: bool,
    pub found: Vec<Want>,
}

impl<'r, R: Ranges> WantFinder<'r, R> {
    pub fn for_unmet(ranges: &'r R) -> Self {
        Self { ranges, skips_met_clauses: true, found: Vec::new() }
    }

    pub fn for_all(ranges: &'r R) -> Self {
        Self { skips_met_clauses: false, ..Self::for_unmet(ranges) }
    }

    fn range(&self, node: &ExprNode, me: Me) -> Range {
        self.ranges.node(node, me, Range::ANY)
    }

    pub fn cell(&mut self, path: Path, comparison: Comparison, cell: i64) {
        let cell = Range::of(cell.into());
        if !(self.skips_met_clauses && self.ranges.stored(path).compare(comparison, cell).may_hold()) {
            self.path(path.into(), Direction::of(comparison, cell));
        }
    }

    pub fn truth(&mut self, node: &ExprNode, me: Me, wanted: bool) {
        match &node.term {
            _ if self.skips_met_clauses && self.range(node, me).may_be(wanted) => {}
            Term::Not(inner) => self.truth(inner, me, !wanted),
            Term::All(clauses) | Term::Any(clauses) => {
                clauses.iter().for_each(|it| self.truth(it, me, wanted))
            }
            Term::Compare(comparison, sides) => {
                let ([left, right], comparison) =
                    (&**sides, if wanted { *comparison } else { comparison.negated() });
                self.number(left, me, Direction::of(comparison, self.range(right, me)));
                self.number(right, me, Direction::of(comparison.mirrored(), self.range(left, me)));
            }
            _ => self.number(node, me, if wanted { Direction::Up } else { Direction::Down }),
        }
    }

    fn truth_toward(&mut self, node: &ExprNode, me: Me, direction: Direction) {
        for (wanted, opposite) in [(true, Direction::Down), (false, Direction::Up)] {
            if direction != opposite {
                self.truth(node, me, wanted);
            }
        }
    }

    fn number(&mut self, node: &ExprNode, me: Me, direction: Direction) {
        if let Term::Path(operand) = node.term {
            return operand.path(me).into_iter().for_each(|path| self.path(path, direction));
        }
        let direction = direction.seen_from(|| self.range(node, me));
        match &node.term {
            Term::Literal(_) | Term::Path(_) => {}
            Term::Not(_) | Term::All(_) | Term::Any(_) | Term::Compare(..) => {
                self.truth_toward(node, me, direction)
            }
            Term::Negate(inner) => self.number(inner, me, direction.reversed()),
            Term::Chain(first, rest) => {
                let repeats = rest.iter().any(|(sign, _)| *sign == Arithmetic::Remainder);
                let direction = if repeats { Direction::Any } else { direction };
                self.number(first, me, direction);
                for (sign, operand) in rest.iter() {
                    let lowers = matches!(sign, Arithmetic::Subtract | Arithmetic::Divide);
                    self.number(operand, me, if lowers { direction.reversed() } else { direction });
                }
            }
            Term::Call(function, arguments) => {
                let whole = self.range(node, me);
                for (position, argument) in arguments.iter().enumerate() {
                    let is_slack = |this: &Self| {
                        this.skips_met_clauses
                            && !this.range(argument, me).compare(Comparison::Equal, whole).may_hold()
                    };
                    match (function, direction) {
                        (Function::Count, _) => self.truth_toward(argument, me, direction),
                        (Function::If, _) if position == 0 => self.truth_toward(argument, me, Direction::Any),
                        (Function::Abs | Function::At, _) => self.number(argument, me, Direction::Any),
                        (Function::Min, Direction::Up) | (Function::Max, Direction::Down)
                            if is_slack(self) => {}
                        _ => self.number(argument, me, direction),
                    }
                }
            }
        }
    }

    fn path(&mut self, path: AnyPath, direction: Direction) {
        let content = self.ranges.view().content;
        let field = match path.field {
            Field::Derived(field) => field,
            // Of a job that is done once, only the state changes.
            Field::Stored(Stored::JobTimes) if path.id::<Job>().is_some_and(|job| !content[job].repeats) => {
                let done = WorkState::Done.into();
                let is_down = direction.seen_from(|| self.ranges.path(path)) == Direction::Down;
                let direction = if is_down { Direction::AwayFrom(done) } else { Direction::To(done) };
                return self.found.push(Want { path: path.with(Stored::JobState), direction });
            }
            Field::Stored(field) => return self.found.push(Want { path: path.with(field), direction }),
        };
        let (value, plain) =
            (DerivedValue::from(path.with(field)), direction.seen_from(|| self.ranges.path(path)));
        match value {
            DerivedValue::Named(id) => self.number(&content[id].root, None, direction),
            DerivedValue::OfProfile(profile, id) => {
                self.number(&content[id].root, Some(profile), plain);
                let ranks = content.shares(id).iter().map(|share| profile.of(share.perk, Stored::PerkRank));
                self.found.extend(ranks.map(|path| Want { path, direction: Direction::Up }));
            }
            DerivedValue::OnOffer(job) => self.guards(RuleId::Take(job), plain != Direction::Down),
            DerivedValue::Status(rule) | DerivedValue::Reason(rule) => {
                [true, false].into_iter().for_each(|wanted| self.guards(rule, wanted))
            }
            _ => {
                let mut inputs = Vec::new();
                content.inputs(path, &mut inputs);
                for path in inputs
                    .into_iter()
                    .filter(|it| it.holder() != Holder::Perk || it.field == Stored::PerkRank)
                {
                    let direction = match path.field {
                        Stored::Injury | Stored::Fatigue => plain.reversed(),
                        Stored::Boons | Stored::PostState => Direction::Any,
                        _ => plain,
                    };
                    self.found.push(Want { path, direction });
                }
            }
        }
    }

    fn guards(&mut self, id: RuleId, wanted: bool) {
        let (rule, me) = self.ranges.view().content.rule(id);
        for guard in &rule.guards {
            match guard.test {
                Test::Cell(path, comparison, cell) if let Some(path) = path.of(me) => {
                    self.cell(path, if wanted { comparison } else { comparison.negated() }, cell)
                }
                Test::Holds(ref expr) => self.truth(&expr.root, me, wanted),
                Test::Cell(..) | Test::HasReceipt(_) | Test::IsFor(_) => {}
            }
        }
    }
}
