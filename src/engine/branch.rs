//! The `if` and the `pick` of a hook.

use super::dice::Rng;
use super::outcome::StepResult;
use super::step::Step;
use super::{Declarer, Fault, Mark, Note, Observer, Read, ValueSource, View};
use crate::content::{Expr, Hook, Id, Me, Quantity};
use crate::language::Reason;
use crate::text::rounded;

impl<O: Observer> View<'_, O> {
    pub(super) fn weight(&self, written: &Quantity, me: Me) -> StepResult<u64> {
        let weight = self.quantity(written, me)?;
        let unfit =
            || Fault::new(Reason::BadValue, format!("a weight is from 0 to {}, not {weight}", u32::MAX));
        u32::try_from(weight)
            .map(u64::from)
            .map_err(|_| unfit().at(written.expression().and_then(|it| it.place)))
    }
}

impl<O: Observer> Step<'_, O> {
    pub(super) fn run_if(&mut self, condition: &Expr, [then, otherwise]: [Id<Hook>; 2]) -> StepResult<()> {
        let holds = self.view().evaluate_with(condition, self.me.into())?.is_true();
        // Explaining it works it out again, which must not draw again.
        if self.observer.explains() && !condition.root.is_random() {
            self.view().explain_condition(condition, self.me.into(), None);
        }
        self.run_lines(&self.content[if holds { then } else { otherwise }])
    }

    /// With no weight above 0, nothing runs.
    pub(super) fn run_pick(&mut self, outcomes: &[(Quantity, Id<Hook>)]) -> StepResult<()> {
        self.spend(outcomes.len())?;
        let weights = outcomes
            .iter()
            .map(|(weight, _)| self.view().weight(weight, self.me))
            .collect::<StepResult<Vec<_>>>()?;
        let total: u64 = weights.iter().sum();
        for (&weight, &(_, hook)) in
            weights.iter().zip(outcomes).filter(|_| self.observer.explains() && total > 0)
        {
            let lines: Vec<_> = self.content[hook].lines.iter().map(|line| line.text.as_str()).collect();
            let what = if lines.is_empty() { "nothing".into() } else { lines.join("; ") };
            self.observer.note(|| {
                Note::new(Mark::Odds, format!("{}% {what}", rounded(weight as f64 * 100.0 / total as f64, 1)))
            });
        }
        let drawn = self.view().quiet().next_dice()?.weighted(weights.iter().copied());
        drawn.map_or(Ok(()), |drawn| self.run_lines(&self.content[outcomes[drawn].1]))
    }
}

impl<'c> Declarer<'c> {
    pub(super) fn hook(&mut self, hook: Id<Hook>) {
        self.content[hook].lines.iter().for_each(|line| self.op(&line.op));
    }

    pub(super) fn run_if(&mut self, condition: &'c Expr, branches: [Id<Hook>; 2]) {
        self.part().evaluates(condition);
        for (branch, truth) in branches.into_iter().zip([true, false]) {
            self.under(1.0, vec![Read::Branch(condition, truth)], |this| this.hook(branch));
        }
    }

    pub(super) fn run_pick(&mut self, outcomes: &'c [(Quantity, Id<Hook>)]) {
        let mut conditions = vec![Read::Dice];
        for (weight, _) in outcomes {
            if let Quantity::Formula(weight) = weight {
                let is_plain = ValueSource::Expr(weight)
                    .constant()
                    .is_some_and(|it| (0.0..=u32::MAX.into()).contains(&it));
                self.part().evaluates(weight).may_fail |= !is_plain;
                conditions.extend((!is_plain).then(|| Read::from(&**weight)));
            }
        }
        self.under(1.0, conditions, |this| outcomes.iter().for_each(|&(_, hook)| this.hook(hook)));
    }
}
