//! From how far each stored value can move, to how far everything that reads them can.

use super::{Range, ValueSource};
use crate::content::{AnyPath, DerivedValue, Expr, ExprNode, Guard, Me, Operand, Path, Test};
use crate::engine::View;
use crate::language::expression::Comparison;
use crate::language::{Field, Stored, WorkState};

pub trait Ranges: Sized {
    /// The state that the values start from.
    fn view(&self) -> View<'_>;

    fn may_change(&self, path: Path) -> bool;

    fn stored(&self, path: Path) -> Range;

    /// Whether a job may be in this state. One that may fail need not pass through the states between.
    fn may_be_in(&self, job_state: Path, state: i64) -> bool {
        self.stored(job_state).contains(state as f64)
    }

    fn path(&self, path: AnyPath) -> Range {
        let field = match path.field {
            // A job that is done counts as handed in once, whatever its cell holds.
            Field::Stored(Stored::JobTimes) if self.may_change(path.with(Stored::JobState)) => {
                let may_be_done = self.may_be_in(path.with(Stored::JobState), WorkState::Done.into());
                return Range::between(
                    self.stored(path.with(Stored::JobTimes)).low.min(0.0),
                    self.stored(path.with(Stored::JobTimes)).high.max(0.0) + f64::from(u8::from(may_be_done)),
                );
            }
            Field::Stored(field) => return self.stored(path.with(field)),
            Field::Derived(field) => field,
        };
        let mut inputs = Vec::new();
        self.view().content.inputs(path, &mut inputs);
        if inputs.into_iter().any(|input| self.may_change(input)) {
            DerivedValue::from(path.with(field)).range(self)
        } else {
            self.view().read(path).map_or(Range::ANY, Range::of)
        }
    }

    fn node(&self, node: &ExprNode, me: Me, input: Range) -> Range {
        Range::of_node(node, &|operand: Operand| match operand {
            Operand::Table(table) => self.view().content[table]
                .rows
                .iter()
                .map(|&row| Range::of(row))
                .fold(Range::NULL, Range::join),
            Operand::Path(_) | Operand::Input => operand.path(me).map_or(input, |path| self.path(path)),
        })
    }

    fn expression(&self, expr: &Expr, me: Me) -> Range {
        self.node(&expr.root, me, Range::ANY)
    }

    fn source(&self, source: ValueSource, me: Me) -> Range {
        match source {
            ValueSource::Within(range) => range,
            ValueSource::Expr(expr) => self.expression(expr, me),
            ValueSource::RoundedDown(expr, need) => self.node(&expr.root, me, need).rounded_down(),
            ValueSource::Evidence(expr, _) => self.expression(expr, me).rounded_down(),
            ValueSource::Cell(path) => self.stored(path),
            ValueSource::Cap(_) if self.view().content.skills.cap.is_some() => {
                Range::between(0.0, f64::INFINITY)
            }
            ValueSource::Cap(profile) => {
                let (level, factor) =
                    (self.stored(profile.at(Stored::Level)), self.view().content.skills.cap_factor);
                // An unbounded level times a factor of 0 is NaN, which `max` passes over.
                Range::between(1.0, (level.high * factor).max(1.0))
            }
        }
    }

    /// The first guard that can never pass.
    fn obstacle<'g>(&self, guards: &'g [Guard], me: Me) -> Option<&'g Guard> {
        let may_pass = |test: &Test| match *test {
            Test::Cell(path, Comparison::Equal, state)
                if let Some(path) = path.of(me).filter(|it| it.field == Stored::JobState) =>
            {
                self.may_be_in(path, state)
            }
            Test::Cell(path, comparison, cell) => path
                .of(me)
                .is_some_and(|path| self.stored(path).compare(comparison, Range::of(cell.into())).may_hold()),
            Test::IsFor(ref profiles) => me.is_some_and(|me| profiles.contains(&me)),
            Test::Holds(ref expr) => self.expression(expr, me).may_hold(),
            Test::HasReceipt(milestone) => {
                me.is_some_and(|me| self.view().content[me].has_receipt(milestone))
            }
        };
        guards.iter().find(|guard| !may_pass(&guard.test))
    }
}

/// One state, in which nothing moves.
impl Ranges for View<'_> {
    fn view(&self) -> View<'_> {
        *self
    }

    fn may_change(&self, _: Path) -> bool {
        false
    }

    fn stored(&self, path: Path) -> Range {
        Range::of(View::stored(self, path))
    }

    fn node(&self, node: &ExprNode, me: Me, _: Range) -> Range {
        View::node(self, node, me.into()).map_or(Range::ANY, Range::of)
    }
}
