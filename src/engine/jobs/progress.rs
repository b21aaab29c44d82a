//! How work moves and is paid. Deeds and evidence are two tallies of the same work; `have` is the further.

use super::Work;
use crate::content::{DeedRef, Slot};
use crate::engine::evaluate::Hurdles;
use crate::engine::outcome::{CommandResult, StepResult, fit};
use crate::engine::step::Step;
use crate::engine::{Event, Note, Observer, Outcome, View};
use crate::language::{Field, Reason, Scope, WorkState, round_down};

impl<O: Observer> View<'_, O> {
    /// What the state proves of a deed. Negative or null evidence proves nothing.
    pub(super) fn evidence(&self, deed: Option<DeedRef>) -> StepResult<i64> {
        let Some(proof) = deed.and_then(|deed| self.content.evidence(deed)) else { return Ok(0) };
        Ok(match self.evaluate(proof)? {
            crate::language::Value::Int(proven) => proven.max(0),
            other => other.as_float().map_or(0, |proven| round_down(proven.max(0.0)) as i64),
        })
    }

    /// The evidence that counts for this work: for a post, only what came after it went up.
    pub fn proven(&self, work: Work) -> StepResult<i64> {
        let evidence = self.evidence(self.deed_of(work))?;
        Ok(match work {
            Work::Job(_) => evidence,
            Work::Post(slot) => evidence.saturating_sub(self.get(slot.at(Field::PostBaseline))),
        })
    }

    /// The `have` that evidence would raise the work to, if it would raise it.
    #[inline]
    pub(in crate::engine) fn proven_gain(&self, work: Work) -> StepResult<Option<i64>> {
        if self.state_of(work) != WorkState::Active || !self.flag(work.scope(self.content).at(Field::Kept)) {
            return Ok(None);
        }
        let (proven, need) = (self.proven(work)?, self.need(work));
        let proven = if need > 0 { proven.min(need) } else { proven };
        Ok((proven > self.get(work.have()).max(0)).then_some(proven))
    }
}

impl<O: Observer> Step<'_, O> {
    pub(in crate::engine) fn count(&mut self, scope: Option<Scope>, deed: DeedRef, n: i64) -> CommandResult {
        let content = self.content;
        let counted = &content[deed.kind];
        self.spend(counted.jobs.len())?;
        for &job in &counted.jobs {
            self.count_for(Work::Job(job), scope, deed, n)?;
        }
        let count_slot = |step: &mut Self, slot| {
            step.spend(1).and_then(|()| step.count_for(Work::Post(slot), scope, deed, n))
        };
        if self.get(Field::StrayPosts.into()) != 0 {
            content.ids::<Slot>().try_for_each(|slot| count_slot(self, slot))?;
        } else {
            counted
                .boards
                .iter()
                .flat_map(|&board| content.slots(board))
                .try_for_each(|slot| count_slot(self, slot))?;
        }
        Ok(Outcome::RESOLVED)
    }

    #[inline(always)]
    fn count_for(&mut self, work: Work, scope: Option<Scope>, deed: DeedRef, n: i64) -> StepResult<()> {
        let view = self.view();
        if view.state_of(work) != WorkState::Active {
            return Ok(());
        }
        let its_scope = work.scope(self.content);
        let in_scope = scope.map_or_else(|| view.flag(its_scope.at(Field::Kept)), |scope| scope == its_scope);
        let wanted = |it: DeedRef| it.kind == deed.kind && it.param.is_none_or(|_| it.param == deed.param);
        if !in_scope || !view.deed_of(work).is_some_and(wanted) {
            return Ok(());
        }
        let (have, ahead) = (view.get(work.have()), view.get(work.ahead()));
        let seen = ahead.clamp(0, n);
        self.observer.note(|| {
            Note::plain(format!(
                "{}: {n} counted{}",
                work.display(self.content),
                if seen > 0 { format!(", of which evidence had shown {seen}") } else { String::new() }
            ))
        });
        self.put(work.ahead(), ahead - seen);
        self.move_to(work, i128::from(have) + i128::from(n - seen))
    }

    /// Lets evidence raise the work, which puts it that much further ahead of the deeds.
    pub(in crate::engine) fn take_evidence(&mut self, work: Work) -> StepResult<()> {
        let Some(proven) = self.view().proven_gain(work)? else { return Ok(()) };
        let have = self.get(work.have());
        self.observer.note(|| Note::plain(format!("evidence proves {proven}, and it had {have}")));
        self.add(work.ahead(), proven.saturating_sub(have))?;
        self.move_to(work, proven.into())
    }

    /// Sets `have`. Work with a need never falls and stops at the need, where it is ready.
    #[inline(always)]
    pub(super) fn move_to(&mut self, work: Work, have: i128) -> StepResult<()> {
        let view = self.view();
        let (old, need) = (view.get(work.have()), view.need(work));
        let have = fit(if need > 0 { have.min(need.into()).max(old.into()) } else { have })?;
        if have != old {
            self.put(work.have(), have);
            self.observer.emit(|| Event::Progressed(self.view().facts(work)));
        }
        if need > 0 && have >= need { self.make_ready(work) } else { Ok(()) }
    }

    pub(in crate::engine) fn make_ready(&mut self, work: Work) -> StepResult<()> {
        self.put(work.state(), WorkState::Ready as i64);
        self.observer.emit(|| Event::Completed(self.view().facts(work)));
        match work {
            Work::Post(slot) if self.content[self.content.board_of(slot).0].auto => {
                self.hand_in(work).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Pays ready work, once.
    pub(in crate::engine) fn hand_in(&mut self, work: Work) -> CommandResult {
        let (content, view) = (self.content, self.view());
        let state = view.state_of(work);
        if state == WorkState::Done {
            return Ok(Outcome::REUSED);
        }
        let mut hurdles = Hurdles::new(&view);
        hurdles.check(state == WorkState::Ready, Reason::NotReady, || {
            format!("it is {state}, with {} of {}", view.get(work.have()), view.need(work))
        });
        if let Some(reason) = hurdles.failed {
            return Ok(Outcome::blocked(reason));
        }
        let ([money, rep], scope) = (view.reward(work), work.scope(content));
        self.put(work.state(), WorkState::Done as i64);
        self.add(scope.at(Field::Money), money)?;
        self.add(scope.at(Field::Rep), rep)?;
        self.observer.reward(|| Event::HandedIn(self.view().facts(work)));
        match work {
            Work::Job(job) => {
                content[job].group.map(|group| self.add(group.at(Field::GroupDone), 1)).transpose()?;
                self.apply(job, &content[job].apply, None)?;
            }
            Work::Post(slot) => {
                let (board, _) = content.board_of(slot);
                self.add(board.at(Field::Total), 1)?;
                if content[board].refill && self.view().flag(scope.at(Field::Kept)) {
                    self.draw_post(slot)?;
                }
                self.apply(board, &content[board].apply, None)?;
            }
        }
        Ok(Outcome::RESOLVED)
    }
}
