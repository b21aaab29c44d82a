//! The library's face: one world that a Rust game plays directly.

mod command;
mod id;

pub use command::Command;
pub use id::{ActionId, BoardId, ChallengeId, DeedId, GroupId, Id, JobId, MilestoneId, OfferId, ProfileId};

use std::fmt::Write as _;
use std::io::Write;
use std::panic::Location;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::content::{Content, Expr, Op};
use crate::diagnostic::{Error, Result, Source};
use crate::engine::{Change, Detail, Engine, Event, JobList, Outcome};
use crate::language::{Line, Value, Word};
use crate::storage::save::{self, Unknown};
use crate::storage::{Origin, Output, Overwrite, OverwriteGuard};
use crate::text::{escape_controls, quote};

/// Checked content. It is cheap to clone, and any number of games can share it.
#[derive(Clone)]
pub struct Rules(Arc<Content>);

impl Rules {
    /// Reads a content folder. The error lists every problem in it.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        Origin::Folder(folder.as_ref().into()).load().map(Self)
    }

    /// Content from the text of one file, such as one built in with `include_str!`.
    pub fn parse(text: &str) -> Result<Self> {
        Content::load([Source::new("content", text)]).map(Self)
    }

    /// Checks an id once, so that commands can be typed.
    ///
    /// ```
    /// # use milepost::{JobId, Rules};
    /// let rules = Rules::parse(r#"{ "jobs": [{ "id": "supper" }] }"#)?;
    /// assert_eq!(rules.id::<JobId>("supper")?.as_str(), "supper");
    /// assert!(rules.id::<JobId>("super").unwrap_err().to_string().contains("did you mean `supper`?"));
    /// # Ok::<(), milepost::Error>(())
    /// ```
    pub fn id<T: Id>(&self, name: &str) -> Result<T> {
        let number = self.0.resolver().key(T::KIND, Word::whole(name))?;
        Ok(T::new(self.0.display(T::KIND, number)))
    }

    /// Compiles a path or an expression, to be read many times with [`Game::get`].
    pub fn query(&self, expression: &str) -> Result<Query> {
        let resolver = crate::content::Resolver::new(&self.0, crate::content::Context::Game);
        Ok(Query { expr: resolver.expression(Word::whole(expression))?, content: self.0.clone() })
    }
}

/// A checked path or expression.
#[derive(Clone)]
pub struct Query {
    expr: Expr,
    content: Arc<Content>,
}

/// What one command did.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Its status, reason and points.
    pub outcome: Outcome,
    /// What happened, in order. A game pays its own rewards from these.
    pub events: Vec<Event>,
    /// How many events a very long step left out. None of them is a reward or a level.
    pub unlisted_events: u64,
    /// The stored values that changed.
    pub changes: Vec<Change>,
    /// The cause, when the status is [`Status::Error`](crate::Status::Error).
    pub error: Option<String>,
}

/// One world in play.
pub struct Game {
    engine: Engine,
    unknown: Unknown,
    log: Option<Box<dyn Write + Send>>,
    /// Commands that have been run, by their text.
    compiled: FxHashMap<Box<str>, Op>,
    text: String,
}

/// The most distinct commands that are kept compiled.
const COMPILED: usize = 1 << 16;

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
        let mut engine = Engine::blank(rules.0.clone());
        let unknown = save::read(&Source::new("the save", text), &mut engine)?.unknown;
        engine.prime();
        Ok(Self::with(engine, unknown))
    }

    /// Like [`Self::from_save`], from a file.
    pub fn open(rules: &Rules, path: impl AsRef<Path>) -> Result<Self> {
        Self::from_save(rules, &save::read_file(path.as_ref())?.text)
    }

    fn with(engine: Engine, unknown: Unknown) -> Self {
        Self { engine, unknown, log: None, compiled: FxHashMap::default(), text: String::new() }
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
        self.log = Some(Box::new(log));
    }

    /// Runs one command as one step. A blocked or failed step is a [`Report`] too; the error is for a
    /// command that does not fit the content or cannot be logged, and then nothing has changed.
    #[track_caller]
    pub fn run(&mut self, command: Command) -> Result<Report> {
        self.text.clear();
        write!(self.text, "{command}").map_err(Error::new)?;
        let line = Line::new(&self.text);
        if !self.compiled.contains_key(line.command.text) {
            if self.compiled.len() == COMPILED {
                self.compiled.clear();
            }
            self.compiled
                .insert(line.command.text.into(), self.engine.content().resolver().command(line.command)?);
        }
        let (ending, trace) = self.engine.trace(&self.compiled[line.command.text], Detail::Events);
        trace.check_rewards().inspect_err(|_| self.engine.take_back())?;
        if let Some(log) = &mut self.log {
            let caller = Location::caller();
            let note = line.note.map_or_else(|| format!("{}:{}", caller.file(), caller.line()), String::from);
            let entry = format!("{}  # {note}", ending.script_line(line.command.text));
            if let Err(cause) =
                log.write_all(format!("{}\n", escape_controls(&entry)).as_bytes()).and_then(|()| log.flush())
            {
                self.engine.take_back();
                return Err(Error::new(format!("cannot write the log: {cause}")));
            }
        }
        let error = ending.fault.map(|fault| fault.describe(self.engine.content()));
        Ok(Report {
            outcome: ending.outcome,
            events: trace.events,
            unlisted_events: trace.unlisted,
            changes: self.engine.changes(),
            error,
        })
    }

    /// The value of a query now.
    pub fn get(&self, query: &Query) -> Result<Value> {
        if !Arc::ptr_eq(&query.content, self.engine.content()) {
            return Err(Error::new(format!(
                "the query {} was compiled for other rules",
                quote(&query.expr.text)
            )));
        }
        self.engine.view().evaluate(&query.expr).map_err(|fault| fault.diagnostic(&query.content).into())
    }

    /// How buying the offer would end, and its price.
    pub fn assess(&self, offer: OfferId) -> Result<Outcome> {
        let content = self.engine.content();
        self.engine
            .view()
            .assess(content.resolver().id(Word::whole(offer.as_str()))?)
            .map_err(|fault| fault.diagnostic(content).into())
    }

    /// One of a group's lists, in content order. With no group, it lists the jobs that are in none.
    pub fn jobs(&self, group: Option<GroupId>, list: JobList) -> Result<Vec<JobId>> {
        let content = self.engine.content();
        let group = group.map(|group| content.resolver().id(Word::whole(group.as_str()))).transpose()?;
        Ok(self
            .engine
            .view()
            .jobs(group, list)
            .map_err(|fault| fault.diagnostic(content))?
            .into_iter()
            .map(|job| id::Sealed::new(content.name(job)))
            .collect())
    }
}
