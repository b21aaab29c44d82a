//! Boons: timed amounts that add to a reading and never to a stored value.

use std::sync::Arc;

use crate::content::{BoonTarget, Guard, Id, Profile, Test};
use crate::engine::outcome::{CommandResult, StepResult, fit};
use crate::engine::step::Step;
use crate::engine::{Boon, Declarer, Event, Fault, Footprint, Note, Observer, Outcome, ValueSource, View};
use crate::language::{Reason, Stored};
use crate::limits;

impl<O: Observer> View<'_, O> {
    /// The sum of the profile's boons on one target.
    #[inline]
    pub fn boost(&self, profile: Id<Profile>, target: BoonTarget) -> i128 {
        if !self.flag(profile.at(Stored::Boons)) {
            return 0;
        }
        let boons = self.state.lists.boons_of(profile).iter().filter(|boon| boon.target == target);
        let tell = |boon: &&Boon| {
            self.observer.note(|| {
                Note::plain(format!("boon {} {:+}, {} s left", boon.name, boon.amount, self.time_left(boon)))
            });
        };
        boons.inspect(tell).map(|boon| i128::from(boon.amount)).sum()
    }

    pub fn time_left(&self, boon: &Boon) -> i64 {
        boon.until.saturating_sub(self.get(Stored::Time.into()))
    }

    pub(in crate::engine) fn has_run_out(&self, boon: &Boon) -> bool {
        self.time_left(boon) <= 0
    }
}

impl<O: Observer> Step<'_, O> {
    pub(in crate::engine) fn boon(
        &mut self,
        profile: Id<Profile>,
        target: BoonTarget,
        amount: i64,
        seconds: i64,
        name: Arc<str>,
    ) -> CommandResult {
        if self.writes.state.lists.boons.len() >= limits::BOONS {
            return Err(Fault::new(
                Reason::TooMuchWork,
                format!("at most {} boons can be in force", limits::BOONS),
            ));
        }
        let until = fit(self.view().wide(Stored::Time.into()) + i128::from(seconds))?;
        let boons = Arc::make_mut(&mut self.writes.lists_mut().boons);
        let end = boons.partition_point(|boon| boon.profile <= profile);
        boons.insert(end, Boon { profile, target, amount, name, until, unknown: None });
        self.mark_boons(profile)?;
        Ok(Outcome::RESOLVED)
    }

    pub(in crate::engine) fn dispel(&mut self, profile: Id<Profile>, name: &str) -> CommandResult {
        if !self.writes.state.lists.boons_of(profile).iter().any(|boon| *boon.name == *name) {
            return Ok(Outcome::REUSED);
        }
        Arc::make_mut(&mut self.writes.lists_mut().boons)
            .retain(|boon| (boon.profile, &*boon.name) != (profile, name));
        self.mark_boons(profile)?;
        Ok(Outcome::RESOLVED)
    }

    pub(in crate::engine) fn expire_boons(&mut self) -> StepResult<()> {
        let view = self.view();
        let (gone, left): (Vec<_>, _) =
            view.state.lists.boons.iter().cloned().partition(|boon| view.has_run_out(boon));
        self.writes.lists_mut().boons = Arc::new(left);
        for boon in &gone {
            self.observer.emit(|| Event::BoonExpired {
                actor: self.content.public_id(boon.profile),
                name: boon.name.to_string(),
            });
        }
        gone.chunk_by(|a, b| a.profile == b.profile).try_for_each(|group| self.mark_boons(group[0].profile))
    }

    fn mark_boons(&mut self, profile: Id<Profile>) -> StepResult<()> {
        self.put(profile.at(Stored::Boons), self.writes.state.lists.fingerprint(self.content, profile));
        self.spend(self.writes.state.lists.boons.len() / 32)
    }
}

impl<'c> Declarer<'c> {
    pub(in crate::engine) fn change_boons(&mut self, profile: Id<Profile>) -> &mut Footprint<'c> {
        self.part().reads([Stored::Time.into()]).sets(profile.at(Stored::Boons), ValueSource::ANY)
    }

    pub(in crate::engine) fn expire_boons(&mut self, profile: Id<Profile>) -> Vec<Guard> {
        self.change_boons(profile);
        vec![Guard::only_if(Test::is_not(profile.at(Stored::Boons), 0))]
    }
}
