//! Checks and builds deeds, written jobs and boards.

use super::Builder;
use crate::content::format::records;
use crate::content::format::scalars::Formula;
use crate::content::format::shape::{At, Given};
use crate::content::{
    BoardDefinition, Content, Context, Deed, DeedDefinition, DeedRef, Id, Job, JobDefinition, JobLinks,
    Quantity, Resolver, SlotDefinition, Template, rules,
};
use crate::language::{Scope, Stored, WorkState};
use crate::text::count;

impl Builder<'_> {
    pub(super) fn jobs(&mut self, content: &mut Content) {
        content.deeds = self.each(|file| &file.deeds, Self::deed);
        let mut links = self.links();
        content.jobs = self.each(
            |file| &file.jobs,
            |builder, id: Id<Job>, job| builder.job(id, job, std::mem::take(&mut links[id.index()])),
        );
        content.boards = self.each(
            |file| &file.boards,
            |builder, id, board| {
                let (scope, apply) = (
                    board.scope.chosen().unwrap_or(Scope::Own),
                    builder.hook(id, &board.apply, Context::Game),
                );
                let (total, refill) = (id.at(Stored::Total), board.refill.cloned().unwrap_or(true));
                content.slots.extend(builder.catalog.slots(id).map(|slot| SlotDefinition {
                    hand_in: rules::hand_in_post(slot, scope, total, refill, apply),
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
                    if let Some(list) = names.get().filter(|_| others.contains(&id)) {
                        builder.problems.add(list.place, "a job cannot name itself here");
                    }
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

    fn job(&mut self, id: Id<Job>, job: &At<records::Job>, links: JobLinks) -> JobDefinition {
        if let Some(param) = job.param.get().filter(|_| job.kind.is_absent()) {
            self.problems.add(param.place, "a `param` needs a `kind`");
        }
        self.start.put(id.at(Stored::JobState), WorkState::Offered as i64);
        let (scope, group) = (job.scope.chosen().unwrap_or(Scope::Own), self.given_id(&job.group));
        let [money, rep] = [&job.money, &job.rep].map(|reward| reward.int().unwrap_or(0));
        let authored = self.authored(id, &job.requires, &job.apply, Context::Game);
        JobDefinition {
            deed: self.deed_ref(&job.kind, &job.param),
            need: job.need.int().unwrap_or(i64::from(!job.kind.is_absent())),
            money,
            rep,
            scope,
            group,
            vendor: job.vendor.cloned(),
            how: job.how.cloned(),
            icon: job.icon.cloned(),
            take: rules::take(
                id,
                &links,
                scope,
                job.minrep.int(),
                job.minstage.int().unwrap_or(0),
                authored.requires,
            ),
            ready: rules::ready(id),
            links,
            hand_in: self.terms(id, [&job.costs, &job.gives], Context::Game).added_to(rules::hand_in_job(
                id,
                scope,
                [money.into(), rep.into()],
                group,
                authored.apply,
            )),
        }
    }

    fn template(&mut self, template: &At<records::Template>) -> Option<Template> {
        let (money, rep) = (self.reward(&template.money), self.reward(&template.rep));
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

    fn reward(&mut self, formula: &Given<Formula>) -> Quantity {
        match formula.get().map(|it| &it.value) {
            Some(Formula::Fixed(amount)) => (*amount).into(),
            Some(Formula::Written(text)) => self
                .expression(text, Context::Reward, Resolver::number)
                .map_or(0.into(), |it| Quantity::Formula(it.into())),
            None => 0.into(),
        }
    }
}
