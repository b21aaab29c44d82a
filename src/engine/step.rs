//! One step in progress: runs commands and hooks, and keeps count of the work.

use super::dice::Streams;
use super::outcome::{CommandResult, StepResult};
use super::write_log::WriteLog;
use super::{Event, Fault, Mark, Note, Observer, Outcome, ProgressHandle, View, Work};
use crate::content::{Amount, Content, Entity, HookLine, Id, Op, Path, Profile, Publish, Who};
use crate::language::{Field, Reason, Value};
use crate::limits;
use crate::text::quote;

pub struct Step<'a, O> {
    pub(super) content: &'a Content,
    pub(super) writes: &'a mut WriteLog,
    pub(super) streams: &'a mut Streams,
    progress: &'a ProgressHandle,
    pub(super) observer: O,
    /// The profile that the running hook concerns.
    pub(super) me: Option<Id<Profile>>,
    pub(super) hook_depth: usize,
    /// How often the running command is being repeated, all `repeat`s together.
    rounds: u64,
    pub(super) work: u64,
    work_limit: u64,
    /// The most work that the step may ever do; a preview lowers it.
    pub(super) work_ceiling: u64,
    pub(super) broke: bool,
    pub(super) diverged: bool,
    pub(super) refusal: Option<Outcome>,
}

/// Work between two beats of the pulse.
const REPORT_INTERVAL: u64 = 1 << 16;

impl<'a, O: Observer> Step<'a, O> {
    #[inline]
    pub fn new(
        content: &'a Content,
        writes: &'a mut WriteLog,
        streams: &'a mut Streams,
        progress: &'a ProgressHandle,
        observer: O,
    ) -> Self {
        Self {
            content,
            writes,
            streams,
            progress,
            observer,
            me: None,
            hook_depth: 0,
            rounds: 1,
            work: 0,
            work_limit: limits::STEP_WORK,
            work_ceiling: u64::MAX,
            broke: false,
            diverged: false,
            refusal: None,
        }
    }

    pub(super) fn limit_work(&mut self, most: u64) {
        (self.work_limit, self.work_ceiling) = (most, most);
    }

    #[inline(always)]
    pub(super) fn view(&self) -> View<'_, O> {
        View::new(self.content, &self.writes.state).observed(self.observer)
    }

    #[inline(always)]
    pub(super) fn get(&self, path: Path) -> i64 {
        self.writes.state.cells.get(path)
    }

    #[inline(always)]
    pub(super) fn put(&mut self, path: Path, cell: impl Into<i64>) {
        self.observer.wrote(path);
        self.writes.write(self.content, path, cell.into());
    }

    /// Adds to a whole number, and gives the sum.
    #[inline(always)]
    pub(super) fn add(&mut self, path: Path, amount: i64) -> StepResult<i64> {
        let Some(sum) = self.get(path).checked_add(amount) else {
            return Err(Fault::new(
                Reason::Arithmetic,
                format!("{} overflows", self.content.display_path(path)),
            ));
        };
        self.put(path, sum);
        Ok(sum)
    }

    #[inline(always)]
    pub(super) fn spend(&mut self, work: usize) -> StepResult<()> {
        self.work += work as u64;
        if self.work > self.work_limit {
            return Err(Fault::new(Reason::TooMuchWork, "the step does more work than the limit allows"));
        }
        Ok(())
    }

    /// A command and, unless a hook is running, the settling after it.
    #[inline(always)]
    pub(super) fn round(&mut self, op: &Op) -> CommandResult {
        let outcome = self.perform(op)?;
        // A repeat has settled after each of its own rounds.
        if outcome.is_resolved() && !matches!(op, Op::Repeat(..)) {
            self.finish_round()?;
        } else if self.hook_depth == 0 && op.is_refused(outcome.status) {
            self.refusal = Some(outcome);
        }
        Ok(outcome)
    }

    #[inline(always)]
    fn finish_round(&mut self) -> StepResult<()> {
        if self.hook_depth == 0 { self.settle() } else { Ok(()) }
    }

    fn perform(&mut self, op: &Op) -> CommandResult {
        self.spend(1)?;
        match op {
            Op::Award(who, milestone, publish) => self.award(self.who(*who)?, *milestone, *publish),
            Op::Buy(offer, publish) => self.buy(*offer, *publish),
            Op::Unlock(offer) => Ok(self.unlock(*offer)),
            Op::Attempt(who, challenge) => self.attempt(self.who(*who)?, *challenge),
            Op::Reopen(challenge) => {
                self.add(challenge.at(Field::ChallengeRevision), 1).map(|_| Outcome::RESOLVED)
            }
            Op::Use(who, lineage, bound) => self
                .use_skill(self.who(*who)?, lineage, self.gain_bound(bound.as_ref())?, 1)
                .map(|_| Outcome::RESOLVED),
            Op::Improve(who, lineage, bound) => {
                self.improve(self.who(*who)?, lineage, self.gain_bound(bound.as_ref())?)
            }
            Op::AddSkill(who, lineage, value) => {
                Ok(self.add_skill(self.who(*who)?, lineage, self.fraction(value, "VALUE")?))
            }
            Op::RemoveSkill(who, skill) => self.remove_skills(self.who(*who)?, Some(*skill)),
            Op::WipeSkills(who) => self.remove_skills(self.who(*who)?, None),
            Op::Xp(who, amount) => self.earn(self.who(*who)?, self.whole(amount, 0, "AMOUNT")?),
            Op::Advance(who) => self.advance(self.who(*who)?),
            Op::Kill { killer, victim } => self.kill(self.who(*killer)?, self.who(*victim)?),
            Op::SetLevel(who, level) => self.set_level(self.who(*who)?, self.whole(level, 1, "LEVEL")?),
            Op::Boon { who, target, amount, seconds, name } => {
                let (amount, seconds) =
                    (self.whole(amount, i64::MIN, "AMOUNT")?, self.whole(seconds, 0, "SECONDS")?);
                self.boon(self.who(*who)?, *target, amount, seconds, *name)
            }
            Op::Dispel(who, name) => self.dispel(self.who(*who)?, *name),
            Op::Take(job) => self.take(*job),
            Op::Ready(job) => self.when_active(*job, |step| step.make_ready(Work::Job(*job))),
            Op::HandIn(job) => self.hand_in(Work::Job(*job)),
            Op::Complete(job) => self.complete(*job),
            Op::SetHave(job, n) => self.move_job(*job, self.whole(n, i64::MIN, "N")?, |_, n| n),
            Op::AddHave(job, n) => self.move_job(*job, self.whole(n, i64::MIN, "N")?, |have, n| have + n),
            Op::Mark(job, bit) => match self.whole(bit, 0, "BIT")? {
                bit @ ..63 => self.move_job(*job, bit, |have, bit| have | 1 << bit),
                bit => Err(Fault::new(Reason::BadValue, format!("BIT is from 0 to 62, not {bit}"))),
            },
            Op::Count(scope, deed, n) => self.count(*scope, *deed, self.whole(n, 0, "a count")?),
            Op::HandInPost(board, slot) => self.hand_in(Work::Post(self.slot(*board, slot)?)),
            Op::Post(board, deed, amounts) => {
                let [slot, need, money, rep] = &**amounts;
                let reward = [self.whole(money, i64::MIN, "MONEY")?, self.whole(rep, i64::MIN, "REP")?];
                self.post(self.slot(*board, slot)?, *deed, self.whole(need, 1, "NEED")?, reward)
                    .map(|()| Outcome::RESOLVED)
            }
            Op::RollBoards => self.roll_boards().map(|()| Outcome::RESOLVED),
            Op::Morning => self.morning(),
            Op::Wait(seconds) => {
                self.add(Field::Time.into(), self.whole(seconds, 0, "SECONDS")?).map(|_| Outcome::RESOLVED)
            }
            Op::Do(action) => self.act(*action),
            Op::Fail(reason) => Err(Fault::new(*reason, "`fail` was reached")),
            Op::Set(target, value) => self.set(self.target(*target)?, self.evaluate(value)?),
            Op::Add(target, amount) => self.add_to(self.target(*target)?, self.evaluate(amount)?),
            Op::Observe(target, value) => self.observe(self.target(*target)?, self.evaluate(value)?),
            Op::Repeat(times, op) => self.repeat(self.whole(times, 0, "N")? as u64, op),
            Op::Reseed(seed) => {
                self.put(Field::Seed.into(), *seed as i64);
                Ok(Outcome::RESOLVED)
            }
            Op::Expect(condition) => self.expect(condition),
        }
    }

    /// Ends as its first round did: a round that changes nothing would be followed by more of the same.
    fn repeat(&mut self, times: u64, op: &Op) -> CommandResult {
        let outer_rounds = self.rounds;
        self.rounds = outer_rounds.saturating_mul(times);
        if self.rounds > limits::REPEAT && self.hook_depth == 0 {
            return Err(Fault::new(
                Reason::TooMuchWork,
                format!("`repeat` is limited to {} rounds", limits::REPEAT),
            ));
        }
        let publishes = matches!(op.innermost(), Op::Award(.., Publish::Yes) | Op::Buy(_, Publish::Yes));
        let allowance = if self.hook_depth == 0 { limits::REPEAT_WORK / self.rounds.max(1) } else { 0 };
        let (mut first, mut points, mut done, mut next_report) =
            (None, 0_i64, 0, self.work + REPORT_INTERVAL);
        while done < times {
            let (outcome, rounds) = match op {
                Op::Use(who, lineage, bound @ (None | Some(Amount::Fixed(_)))) => {
                    let (who, bound) = (self.who(*who)?, self.gain_bound(bound.as_ref())?);
                    (
                        Outcome::RESOLVED,
                        self.use_rounds(who, lineage, bound, (times - done).min(REPORT_INTERVAL))?,
                    )
                }
                _ => (self.round(op)?, 1),
            };
            done += rounds;
            first.get_or_insert(outcome);
            if outcome.is_resolved() {
                points = points.saturating_add(outcome.points);
            } else if !publishes {
                break;
            }
            if allowance > 0 {
                let grown = self.work_limit.saturating_add(allowance.saturating_mul(rounds));
                self.work_limit = grown.min(self.work + limits::STEP_WORK).min(self.work_ceiling);
            }
            if self.work >= next_report {
                next_report = self.work + REPORT_INTERVAL;
                if outer_rounds == 1 && self.hook_depth == 0 {
                    self.progress.report(done, times)
                } else {
                    self.progress.check()
                }?;
            }
        }
        self.rounds = outer_rounds;
        Ok(first.filter(|first| !first.is_resolved()).unwrap_or(Outcome { points, ..Outcome::RESOLVED }))
    }

    /// Rounds of `use`, up to the first that leaves something to settle. Gives their count.
    #[inline(never)]
    fn use_rounds(
        &mut self,
        who: Id<Profile>,
        lineage: &[Id<crate::content::Skill>],
        bound: f64,
        most: u64,
    ) -> StepResult<u64> {
        let one_at_a_time = self.observer.follows_rounds() || self.hook_depth == 0 && self.needs_settling();
        let done = self.use_skill(who, lineage, bound, if one_at_a_time { 1 } else { most })?;
        self.spend(done as usize)?;
        self.finish_round()?;
        Ok(done)
    }

    /// Runs the `apply` of `owner`, for the profile `me`.
    #[inline]
    pub(super) fn apply(
        &mut self,
        owner: impl Into<Entity>,
        hook: &[HookLine],
        me: Option<Id<Profile>>,
    ) -> StepResult<()> {
        let owner = owner.into();
        self.observer.with(|trace| trace.achieve(owner));
        if hook.is_empty() { Ok(()) } else { self.run_hook(owner, hook, me) }
    }

    fn run_hook(&mut self, owner: Entity, hook: &[HookLine], me: Option<Id<Profile>>) -> StepResult<()> {
        if self.hook_depth == limits::HOOK_DEPTH {
            return Err(Fault::new(
                Reason::TooDeep,
                format!("hooks are nested more than {} deep", limits::HOOK_DEPTH),
            ));
        }
        let (content, observer) = (self.content, self.observer);
        let outer = std::mem::replace(&mut self.me, me);
        self.hook_depth += 1;
        for line in hook {
            let cause = || {
                Note::new(Mark::Hook, format!("{}: {}", content.display_entity(owner), line.text))
                    .at(line.place)
            };
            let outcome = observer
                .caused_by(cause, || self.perform(&line.op))
                .map_err(|fault| fault.at(Some(line.place)))?;
            if !outcome.is_resolved() {
                observer.emit(|| Event::Passed {
                    command: line.text.clone(),
                    status: outcome.status,
                    reason: outcome.reason,
                });
            }
        }
        self.hook_depth -= 1;
        self.me = outer;
        Ok(())
    }

    #[inline(always)]
    fn who(&self, who: Who) -> StepResult<Id<Profile>> {
        who.or(self.me).ok_or_else(nobody)
    }

    fn target(&self, operand: crate::content::Operand) -> StepResult<Path> {
        operand.path(self.me).ok_or_else(nobody)
    }

    fn evaluate(&self, expr: &crate::content::Expr) -> StepResult<Value> {
        self.view().evaluate_with(expr, self.me.into())
    }

    #[inline]
    pub(super) fn whole(&self, amount: &Amount, least: i64, name: &str) -> StepResult<i64> {
        let value = self.view().amount(amount, self.me)?;
        value.nearly_whole().filter(|&n| n >= least).ok_or_else(|| {
            let range = if least == i64::MIN { String::new() } else { format!(" of at least {least}") };
            Fault::new(
                Reason::BadValue,
                format!("{name} is a whole number{range}, not {}", quote(&value.to_string())),
            )
        })
    }

    fn fraction(&self, amount: &Amount, name: &str) -> StepResult<f64> {
        let value = self.view().amount(amount, self.me)?;
        let fraction = value.as_float().filter(|&x| x >= 0.0);
        fraction.ok_or_else(|| {
            Fault::new(Reason::BadValue, format!("{name} is a number of at least 0, not `{value}`"))
        })
    }

    #[inline(always)]
    fn gain_bound(&self, bound: Option<&Amount>) -> StepResult<f64> {
        bound.map_or(Ok(self.content.skills.default_gain), |bound| self.fraction(bound, "BOUND"))
    }
}

/// Compiling refuses `me` where there is none, so this guards only against a fault of our own.
fn nobody() -> Box<Fault> {
    Fault::new(Reason::BadValue, "`me` stands for nobody here")
}
