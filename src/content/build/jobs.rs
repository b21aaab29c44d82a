//! Checks and builds deeds, written jobs and boards.

use super::Builder;
use crate::content::format::records;
use crate::content::format::scalars::Formula;
use crate::content::format::shape::{At, Given};
use crate::content::rules::jobs::{Gates, JobPlan, ObjectivePlan};
use crate::content::{
    BoardDefinition, Content, Context, Deed, DeedDefinition, DeedRef, Goal, Id, Job, JobDefinition, JobLinks,
    ObjectiveDefinition, Quantity, Resolver, SlotDefinition, Template, rules,
};
use crate::language::{Scope, Stored, WorkState};
use crate::text::count;

impl Builder<'_> {
    pub(super) fn jobs(&mut self, content: &mut Content) {
        content.deeds = self.each(|file| &file.deeds, Self::deed);
        let mut links = self.links();
        let jobs = self.each(
            |file| &file.jobs,
            |builder, id: Id<Job>, job| builder.job(id, job, std::mem::take(&mut links[id.index()]), content),
        );
        content.jobs = jobs;

        for (id, objective) in self.catalog.ids().zip(&content.objectives) {
            if let Goal::Deeds { deed, .. } = objective.goal {
                content.deeds[deed.kind.index()].objectives.push(id);
            }
        }
        content.boards = self.each(
            |file| &file.boards,
            |builder, id, board| {
                let (scope, apply) = (
                    board.scope.chosen().unwrap_or(Scope::Own),
                    builder.hook(id, &board.apply, Context::Game),
                );
                let (total, refill) = (id.at(Stored::Total), board.refill.cloned().unwrap_or(true));
                content.slots.extend(builder.catalog.slots(id).map(|slot| SlotDefinition {
                    hand_in: rules::jobs::hand_in_post(slot, scope, total, refill, apply),
                }));
                BoardDefinition {
                    keep: board.keep.int().unwrap_or(1),
                    auto: board.auto.cloned().unwrap_or(false),
                    scope,
                    templates: board.posts.list().iter().filter_map(|it| builder.template(it)).collect(),
                }
            },
        );
        for (id, job) in self.catalog.ids().zip(&content.jobs) {
            if let Some(deed) = job.deed {
                content.deeds[deed.kind.index()].jobs.push(id);
            }
        }
        for (id, board) in self.catalog.ids().zip(&content.boards) {
            for template in &board.templates {
                let boards = &mut content.deeds[template.deed.kind.index()].boards;
                if boards.last() != Some(&id) {
                    boards.push(id);
                }
            }
        }
    }

    fn deed(&mut self, id: Id<Deed>, written: &At<records::Deed>) -> DeedDefinition {
        let evidence = written.evidence.pairs().iter().filter_map(|(param, proof)| {
            let param = self.resolve(param, Context::Game, |resolver, name| {
                (name.text != "*").then(|| resolver.param(id, name)).transpose()
            });
            let proof = self.expression(proof, Context::Game, Resolver::number);
            param.zip(proof)
        });
        DeedDefinition { evidence: evidence.collect(), ..DeedDefinition::default() }
    }

    fn deed_ref(&mut self, kind: &Given<String>, param: &Given<String>) -> Option<DeedRef> {
        let kind = self.given_id(kind)?;
        let param = param
            .get()
            .and_then(|it| self.resolve(it, Context::Game, |resolver, name| resolver.param(kind, name)));
        Some(DeedRef { kind, param })
    }

    fn links(&mut self) -> Vec<JobLinks> {
        let mut links = self.each(
            |file| &file.jobs,
            |builder, id: Id<Job>, job| {
                let [after, excludes] = [&job.after, &job.excludes].map(|names| {
                    let others = builder.distinct_ids(names);
                    builder.refuse(names, others.contains(&id), "a job cannot name itself here");
                    others
                });
                if let Some(need) =
                    job.after_need.get().filter(|need| need.0 as usize > job.after.list().len())
                {
                    builder.problems.add(
                        need.place,
                        format!(
                            "`after_need` is {}, but `after` has {}",
                            need.0,
                            count(job.after.list().len(), "job")
                        ),
                    );
                }
                JobLinks {
                    after_need: job.after_need.int().map_or(after.len(), |need| need as usize),
                    after,
                    excludes,
                }
            },
        );
        let pairs: Vec<_> = self
            .catalog
            .ids()
            .zip(&links)
            .flat_map(|(id, it)| it.excludes.iter().map(move |&other| (other, id)))
            .collect();
        pairs.into_iter().for_each(|(other, id)| links[other.index()].excludes.push(id));
        for JobLinks { excludes, .. } in &mut links {
            excludes.sort_unstable();
            excludes.dedup();
        }
        links
    }

    fn job(
        &mut self,
        id: Id<Job>,
        job: &At<records::Job>,
        links: JobLinks,
        content: &mut Content,
    ) -> JobDefinition {
        self.check_fields(job);
        self.start.put(id.at(Stored::JobState), WorkState::Offered as i64);
        let (scope, group, deed) = (
            job.scope.chosen().unwrap_or(Scope::Own),
            self.given_id(&job.group),
            self.deed_ref(&job.kind, &job.param),
        );
        let written = self.catalog.objectives(id).zip(job.objectives.list());
        let objectives: Vec<_> = written
            .map(|(id, objective)| {
                let goal = self.goal(objective);
                ObjectivePlan {
                    id,
                    evidence: if let Goal::Deeds { deed, .. } = goal { content.evidence(deed) } else { None },
                    goal,
                }
            })
            .collect();
        let need = job
            .need
            .int()
            .or(job.objectives_need.int())
            .unwrap_or((objectives.len() as i64).max(deed.is_some().into()));
        let plan = JobPlan {
            id,
            scope,
            need,
            objectives,
            deadline: self.formula(&job.deadline, Context::Game),
            cooldown: self.formula(&job.cooldown, Context::Game),
            fails_when: job
                .fails_when
                .get()
                .and_then(|text| self.expression(text, Context::Game, Resolver::condition)),
            evidence: deed.and_then(|deed| content.evidence(deed)),
            in_order: job.in_order.cloned().unwrap_or(false),
        };
        let [money, rep] = [&job.money, &job.rep].map(|reward| self.reward(reward, Context::Game));
        let rules::Authored { requires, apply } = self.authored(id, &job.requires, &job.apply, Context::Game);
        let gates = Gates {
            links: &links,
            minrep: job.minrep.int(),
            minstage: job.minstage.int().unwrap_or(0),
            requires,
        };
        let definition = JobDefinition {
            take: plan.take(gates),
            ready: rules::jobs::ready(id),
            hand_in: self.terms(id, [&job.costs, &job.gives], Context::Game).added_to(plan.hand_in(
                [money.clone(), rep.clone()],
                group,
                apply,
            )),
            automatic: plan.automatic(),

            repeats: plan.cooldown.is_some(),
            vendor: job.vendor.cloned(),
            how: job.how.cloned(),
            icon: job.icon.cloned(),
            deed,
            need,
            money,
            rep,
            scope,
            group,
            links,
        };
        let has_deadline = plan.deadline.is_some();
        let moves: Vec<_> = (0..plan.objectives.len())
            .zip(job.objectives.list())
            .map(|(position, objective)| {
                (
                    plan.is_open(position),
                    self.terms(id, [&objective.costs, &Given::Absent], Context::Game)
                        .added_to(plan.meet(position)),
                )
            })
            .collect();
        let objectives: Vec<_> = plan
            .objectives
            .into_iter()
            .zip(moves)
            .map(|(it, (is_open, meet))| ObjectiveDefinition { goal: it.goal, is_open, meet })
            .collect();
        content.objectives.extend(objectives);
        content.deadlines.extend(has_deadline.then_some(id));
        definition
    }

    fn check_fields(&mut self, job: &records::Job) {
        let (objectives, has_kind) = (job.objectives.list().len(), !job.kind.is_absent());
        self.refuse(&job.param, !has_kind, "a `param` needs a `kind`");
        self.refuse(
            &job.objectives,
            objectives > 0 && (has_kind || !job.need.is_absent()),
            "`objectives` stand in place of `kind` and `need`",
        );
        self.refuse(&job.in_order, objectives == 0, "`in_order` needs `objectives`");
        self.refuse(
            &job.objectives_need,
            job.objectives_need.int() > Some(objectives as i64),
            &format!("the job has only {}", count(objectives, "objective")),
        );
    }

    /// Reports a field that is given where it is wrong.
    fn refuse<T>(&mut self, field: &Given<T>, is_wrong: bool, message: &str) {
        field.get().filter(|_| is_wrong).into_iter().for_each(|it| self.problems.add(it.place, message));
    }

    fn goal(&mut self, objective: &records::Objective) -> Goal {
        let (has_kind, has_condition) = (!objective.kind.is_absent(), !objective.holds.is_absent());
        self.refuse(&objective.param, !has_kind, "a `param` needs a `kind`");
        self.refuse(&objective.need, !has_kind, "a `need` needs a `kind`");
        self.refuse(&objective.holds, has_kind, "give at most one of `kind` and `holds`");
        self.refuse(
            &objective.costs,
            has_kind || has_condition,
            "only an objective that `meet` meets can have `costs`",
        );
        let deeds = self
            .deed_ref(&objective.kind, &objective.param)
            .map(|deed| Goal::Deeds { deed, need: objective.need.int().unwrap_or(1) });
        let condition =
            objective.holds.get().and_then(|text| self.expression(text, Context::Game, Resolver::condition));
        deeds.or(condition.map(Goal::Holds)).unwrap_or(Goal::Play)
    }

    fn template(&mut self, template: &At<records::Template>) -> Option<Template> {
        let (money, rep) =
            (self.reward(&template.money, Context::Reward), self.reward(&template.rep, Context::Reward));
        let requires = self.gates(&template.requires, Context::Game);
        Some(Template {
            deed: self.deed_ref(&template.kind, &template.param)?,
            need: template.need.cloned().map_or(1..=1, |need| need.0..=need.1),
            weight: template.weight.int().unwrap_or(1) as u64,
            place: template.place,
            money,
            rep,
            requires,
        })
    }

    fn reward(&mut self, formula: &Given<Formula>, context: Context) -> Quantity {
        match formula.get().map(|it| &it.value) {
            Some(Formula::Fixed(amount)) => (*amount).into(),
            Some(Formula::Written(text)) => self
                .expression(text, context, Resolver::number)
                .map_or(0.into(), |it| Quantity::Formula(it.into())),
            None => 0.into(),
        }
    }
}
