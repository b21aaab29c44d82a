//! Audits work that is taken or done, and perks that are held, against their `after` and `excludes`.

use super::{Auditor, Code};
use crate::content::Named;
use crate::content::{Id, Job, Links, Path, Perk, Profile};
use crate::language::{Stored, WorkState};

impl Auditor<'_> {
    pub(super) fn job_links(&mut self, job: Id<Job>) {
        let view = self.view;
        let state = |job: Id<Job>| job.at(Stored::JobState);
        let is_taken = |job| !matches!(view.work_state(state(job)), WorkState::Offered | WorkState::Failed);
        if is_taken(job) {
            let was_handed_in = |job: Id<Job>| view.stored(job.at(Stored::JobTimes)).as_int() > Some(0);
            self.links(job, &view.content[job].links, state, was_handed_in, is_taken);
        }
    }

    pub(super) fn perk_links(&mut self, profile: Id<Profile>) {
        let view = self.view;
        let is_held = |perk| view.rank(profile, perk) > 0;
        for perk in view.content.ids::<Perk>().filter(|&perk| is_held(perk)) {
            self.links(
                perk,
                &view.content[perk].links,
                |perk| profile.of(perk, Stored::PerkRank),
                is_held,
                is_held,
            );
        }
    }

    /// `path` says how an entry stands. `is_done` is what `after` asks of one, and `is_taken` what `excludes` forbids.
    fn links<T: Named>(
        &mut self,
        id: Id<T>,
        links: &Links<T>,
        path: impl Fn(Id<T>) -> Path,
        is_done: impl Fn(Id<T>) -> bool,
        is_taken: impl Fn(Id<T>) -> bool,
    ) {
        let view = self.view;
        let missing: Vec<_> = links.after.iter().copied().filter(|&other| !is_done(other)).collect();
        let done = links.after.len() - missing.len();
        let needs = if links.after_need == links.after.len() {
            "it comes after".into()
        } else {
            format!("it comes after {} more of", links.after_need.saturating_sub(done))
        };
        // Each pair is reported once.
        let rivals = links.excludes.iter().copied().filter(|&other| other < id && is_taken(other)).collect();
        for (others, words) in
            [(if done < links.after_need { missing } else { Vec::new() }, &*needs), (rivals, "it excludes")]
        {
            let paths: Vec<_> = others.iter().map(|&other| path(other)).collect();
            if !others.is_empty() && !self.hooks_write(&paths) && !self.hooks_write(&[path(id)]) {
                let describe = |&other: &Id<T>| {
                    format!("{} ({})", view.content.display_titled(other.into()), view.stored(path(other)))
                };
                let message = format!(
                    "is {}, but {words} {}",
                    view.stored(path(id)),
                    others.iter().take(8).map(describe).collect::<Vec<_>>().join(", ")
                );
                self.report(
                    Code::Prerequisite,
                    path(id),
                    message,
                    &paths.into_iter().map(Into::into).collect::<Vec<_>>(),
                );
            }
        }
    }
}
