//! The library: one world that a Rust game plays directly.

mod answers;
mod command;
mod log;
mod query;
mod rules;

pub use answers::{Explanation, ExplanationLine, Preview, Report};
pub use command::Command;
pub use query::Query;
pub use rules::{JobInfo, MilestoneInfo, PerkInfo, ProfileInfo, Rules};

use std::fmt;
use std::io::Write;
use std::path::Path;

use self::log::Log;
use crate::content::{BoardId, GroupId, JobId, OfferId, RuleId, Work};
use crate::diagnostic::{Error, Result, Source};
use crate::engine::{Detail, Engine, Fault, JobList, Outcome, UndoLog, WorkFacts};
use crate::language::{Line, Value};
use crate::storage::save::{self, SaveFile, Unknown};
use crate::storage::{Output, Overwrite, OverwriteGuard};

/// One world in play. It is `Send` and `Sync`, so it can be a Bevy resource.
///
/// A clone is a separate world from then on, and writes no log until it is given one.
#[derive(Clone)]
pub struct Game {
    rules: Rules,
    engine: Engine,
    undo_log: UndoLog,
    unknown: Unknown,
    log: Log,
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game")
            .field("rules", &self.rules)
            .field("seed", &self.engine.state().seed())
            .finish_non_exhaustive()
    }
}

impl Game {
    /// A new world, on the content's seed.
    pub fn new(rules: &Rules) -> Result<Self> {
        Self::with_seed(rules, rules.0.seed)
    }

    /// A new world on another seed. To follow its log, give Milepost the same `--seed`.
    pub fn with_seed(rules: &Rules, seed: u64) -> Result<Self> {
        Ok(Self::with(Engine::new(rules.0.clone(), seed)?, Unknown::new()))
    }

    /// The state in the text of a save. A history that it holds is left behind.
    pub fn from_save(rules: &Rules, text: &str) -> Result<Self> {
        Self::from_file(rules, &Source::new("the save", text).into())
    }

    fn from_file(rules: &Rules, file: &SaveFile) -> Result<Self> {
        let mut engine = Engine::blank(rules.0.clone());
        let unknown = save::read(file, &mut engine)?.unknown;
        engine.prime();
        Ok(Self::with(engine, unknown))
    }

    /// Like [`Self::from_save`], from a file.
    pub fn open(rules: &Rules, path: impl AsRef<Path>) -> Result<Self> {
        Self::from_file(rules, &SaveFile::read(path.as_ref())?)
    }

    fn with(engine: Engine, unknown: Unknown) -> Self {
        Self {
            rules: Rules(engine.content().clone()),
            engine,
            undo_log: UndoLog::default(),
            unknown,
            log: Log::default(),
        }
    }

    /// The state as the text of a save.
    ///
    /// ```
    /// # use milepost::{Command, Game, Rules};
    /// let rules = Rules::parse("{}")?;
    /// let mut game = Game::new(&rules)?;
    /// game.run(Command::Morning)?;
    /// let resumed = Game::from_save(&rules, &game.to_save()?)?;
    /// assert_eq!(resumed.get(&rules.query("day")?)?, 2.into());
    /// # Ok::<(), milepost::Error>(())
    /// ```
    pub fn to_save(&self) -> Result<String> {
        save::write(self.engine.content(), self.engine.state(), None, &self.unknown)
    }

    /// Writes the state to a file. It replaces an earlier save, and refuses to replace any other file.
    /// Whatever goes wrong, the old file stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write_save(path.as_ref(), Overwrite::IfReplaceable)
    }

    /// Like [`Self::save`], and replaces any file, such as a damaged save.
    pub fn force_save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write_save(path.as_ref(), Overwrite::Forced)
    }

    fn write_save(&self, path: &Path, overwrite: Overwrite) -> Result<()> {
        let written = OverwriteGuard::default().write(path, &self.to_save()?, Output::SaveSlot, overwrite);
        written.map_err(|refused| refused.hinting("Game::force_save"))
    }

    /// From now on, writes each command as a line that `milepost --follow` and `milepost check` read,
    /// with the place in your code that ran it.
    pub fn log_to(&mut self, log: impl Write + Send + 'static) {
        self.log = Log::new(log);
    }

    /// Runs one command as one step. A blocked or failed step is a [`Report`] too; the error is for a
    /// command that does not fit the content or cannot be logged, and then nothing has changed.
    #[track_caller]
    pub fn run(&mut self, command: Command) -> Result<Report> {
        let (ending, trace) = self.engine.trace(&command.op(&self.rules.0)?, Detail::Events);
        trace.check_rewards().inspect_err(|_| self.engine.take_back())?;
        let logged = self.log.write(|| {
            let text = command.to_string();
            let line = Line::new(&text);
            (ending.script_line(line.command.text), line.note.map(String::from))
        });
        logged.inspect_err(|_| self.engine.take_back())?;
        self.engine.remember(&mut self.undo_log);
        Ok(Report {
            outcome: ending.outcome,
            events: trace.events,
            unlisted_events: trace.unlisted,
            changes: self.engine.changes(),
            error: ending.fault.map(|fault| fault.describe(&self.rules.0)),
        })
    }

    /// Takes back the latest step, dice and all, and says whether there was one. It reaches back 4,096
    /// steps, fewer if they are very large, and not past a reload. Rewards that your game paid are yours to
    /// take back.
    ///
    /// ```
    /// # use milepost::{Command, Game, Rules};
    /// let rules = Rules::parse("{}")?;
    /// let mut game = Game::new(&rules)?;
    /// game.run(Command::Morning)?;
    /// assert!(game.undo()? && !game.undo()?);
    /// assert_eq!(game.get(&rules.query("day")?)?, 1.into());
    /// # Ok::<(), milepost::Error>(())
    /// ```
    #[track_caller]
    pub fn undo(&mut self) -> Result<bool> {
        if self.undo_log.len() == 0 {
            return Ok(false);
        }
        self.log.write(|| ("undo".into(), None))?;
        self.engine.rewind(&mut self.undo_log);
        Ok(true)
    }

    /// Carries the state over to other rules, as saving and opening would: renames are followed, and what
    /// the new rules have no place for is kept in the save. Ids and queries keep working.
    pub fn reload(&mut self, rules: &Rules) -> Result<()> {
        let reloaded = Self::from_save(rules, &self.to_save()?)?;
        *self = Self { log: std::mem::take(&mut self.log), ..reloaded };
        Ok(())
    }

    /// The rules that it runs on.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The value of a query now.
    pub fn get(&self, query: &Query) -> Result<Value> {
        self.engine.view().evaluate(&*query.compiled_for(&self.rules.0)?).map_err(|fault| self.error(&fault))
    }

    /// Why a query has the value that it has. For `job[ID].state` or `offer[ID].purchased`, that includes
    /// each gate.
    pub fn why(&self, query: &Query) -> Result<Explanation> {
        Ok(Explanation::new(&self.rules.0, &self.engine.view().why(&*query.compiled_for(&self.rules.0)?)))
    }

    /// What a command would do now. It fails on one that does too much to preview, such as a long `repeat`.
    pub fn preview(&self, command: Command) -> Result<Preview> {
        let preview = self.engine.clone().preview(&command.op(&self.rules.0)?);
        let preview = preview.ok_or_else(|| Error::new(format!("`{command}` is too long to preview")))?;
        Ok(Preview {
            explanation: Explanation::new(&self.rules.0, &preview.notes(&self.rules.0)),
            outcome: preview.ending.map(|ending| ending.outcome),
            changes: preview.certain,
            rolls_dice: preview.rolls,
        })
    }

    /// How buying the offer would end, and its price.
    pub fn assess(&self, offer: OfferId) -> Result<Outcome> {
        self.engine.view().assess(RuleId::Buy(self.rules.find(offer)?)).map_err(|fault| self.error(&fault))
    }

    /// One of a group's lists, in content order. With no group, it lists the jobs that are in none.
    pub fn jobs(&self, group: Option<GroupId>, list: JobList) -> Result<Vec<JobId>> {
        let group = group.map(|group| self.rules.find(group)).transpose()?;
        let jobs = self.engine.view().jobs(group, list).map_err(|fault| self.error(&fault))?;
        Ok(jobs.into_iter().map(|job| self.rules.0.public_id(job)).collect())
    }

    /// How far a job has come, and what handing it in would pay now.
    pub fn work(&self, job: JobId) -> Result<WorkFacts> {
        let (view, work) = (self.engine.view(), Work::Job(self.rules.find(job)?));
        view.reward(work).map(|_| view.facts(work)).map_err(|fault| self.error(&fault))
    }

    /// The posts that are up on a board, in slot order, with what each asks for and pays.
    pub fn posts(&self, board: BoardId) -> Result<Vec<WorkFacts>> {
        let (view, slots) = (self.engine.view(), self.rules.0.slots(self.rules.find(board)?));
        Ok(slots.map(|slot| view.facts(Work::Post(slot))).filter(|post| post.kind.is_some()).collect())
    }

    fn error(&self, fault: &Fault) -> Error {
        fault.diagnostic(&self.rules.0).into()
    }
}
