//! Counts deeds for objectives, and runs what happens to a job by itself.

use crate::content::{Amount, DeedRef, Goal, Id, Job, Objective, RuleId};
use crate::engine::outcome::StepResult;
use crate::engine::step::Step;
use crate::engine::{Declarer, Note, Observer, Read, ValueSource, View};
use crate::language::{Scope, Stored};

impl<O: Observer> View<'_, O> {
    /// A job's objectives, deadline and cooldown.
    pub(in crate::engine) fn explain_course(&self, job: Id<Job>) {
        self.observer
            .nested(|| self.content.objectives(job).for_each(|objective| self.explain_objective(objective)));
        for (field, words) in
            [(Stored::JobDue, "it fails on the morning of"), (Stored::JobReturns, "it is offered again on")]
        {
            if self.flag(job.at(field)) {
                self.observer.note(|| Note::plain(format!("{words} day {}", self.get(job.at(field)))));
            }
        }
    }

    pub(in crate::engine) fn explain_objective(&self, id: Id<Objective>) {
        let (content, is_met) = (self.content, self.flag(id.at(Stored::ObjectiveMet)));
        let how = match &content[id].goal {
            Goal::Deeds { deed, need } => format!(
                "{} of {need} {}",
                self.get(id.at(Stored::ObjectiveHave)),
                content.display_deed(*deed)
            ),
            Goal::Holds(condition) => condition.text.to_string(),
            Goal::Play => format!("`{}`", RuleId::Meet(id).display(content)),
        };
        self.explain_under(
            Note::check(is_met, format!("{}: {how}", content.title(id))).at(content.place(id)),
            || {
                if let Goal::Holds(condition) = &content[id].goal
                    && !is_met
                {
                    self.explain_condition(condition, None.into(), None);
                }
            },
        );
    }
}

impl<O: Observer> Step<'_, O> {
    pub(in crate::engine) fn update_job(&mut self, job: Id<Job>) -> StepResult<()> {
        self.spend(self.content[job].automatic.len())?;
        self.content.automatic_rules(job).try_for_each(|rule| self.run_rule(rule).map(drop))
    }

    /// A deed counts for every objective that was open before it, so with `in_order` for only one.
    #[inline(never)]
    pub(super) fn count_objectives(
        &mut self,
        job: Id<Job>,
        scope: Option<Scope>,
        done: DeedRef,
        n: i64,
    ) -> StepResult<()> {
        let content = self.content;
        if content[job].deed.is_some() || !self.view().counts_in(scope, content[job].scope) {
            return Ok(());
        }
        for id in content.objectives(job) {
            if let Goal::Deeds { deed, need } = content[id].goal
                && deed.takes(done)
                && self.view().quiet().refusal(&content[id].is_open, None)?.is_none()
            {
                let [have, ahead] = [Stored::ObjectiveHave, Stored::ObjectiveAhead].map(|field| id.at(field));
                let seen = self.get(ahead).clamp(0, n);
                self.put(ahead, self.get(ahead) - seen);
                self.put(have, self.get(have).saturating_add(n - seen).min(need).max(self.get(have)));
            }
        }
        self.update_job(job)
    }
}

impl<'c> Declarer<'c> {
    pub(in crate::engine) fn update_job(&mut self, job: Id<Job>) {
        self.content.automatic_rules(job).for_each(|rule| _ = self.part().calls(rule));
    }

    pub(super) fn count_objectives(&mut self, done: DeedRef, amount: &'c Amount) {
        let content = self.content;
        for &id in &content[done.kind].objectives {
            let job = content.job_of(id);
            let is_counted = [job.at(Stored::JobState), content[job].scope.at(Stored::Kept)].map(Read::Cell);
            self.under(
                1.0,
                is_counted.into_iter().chain(Self::guard_reads(&content[id].is_open)).collect(),
                |this| {
                    if matches!(content[id].goal, Goal::Deeds { deed, .. } if deed.takes(done)) {
                        let part = this.part().reads([id.at(Stored::ObjectiveAhead)]);
                        let counted = part.whole(amount, 0);
                        part.adds(id.at(Stored::ObjectiveHave), counted)
                            .sets(id.at(Stored::ObjectiveAhead), ValueSource::exactly(0));
                    }
                    this.update_job(job);
                },
            );
        }
    }
}
