//! Plays a script, screen commands included, on an app that has no terminal.

pub mod protocol;
pub mod sandbox;
pub mod snapshot;
pub mod transcript;

use std::path::Path;

use crate::cli::Exit;
use crate::cli::output::display_note;
use crate::cli::script::snapshot::Snapshots;
use crate::content::Invariant;
use crate::diagnostic::{Diagnostic, Error, Result, Site, Source};
use crate::language::{Call, Line, ScreenVerb, Verb};
use crate::limits;
use crate::session::{Refusal, Reply, Session};
use crate::storage::disk;
use crate::storage::save::{self, Format};
use crate::tui::App;
use crate::tui::keys::notation as keys;

pub struct ScriptRunner {
    pub app: App,
    pub snapshots: Snapshots,
}

/// Why a script stopped.
pub struct ScriptFailure {
    pub exit: Exit,
    /// What to tell the user, place and all.
    pub report: String,
    pub brief: String,
}

impl From<Error> for ScriptFailure {
    fn from(error: Error) -> Self {
        Self { exit: Exit::CouldNotRun, report: error.to_string(), brief: error.brief() }
    }
}

impl ScriptFailure {
    pub fn tell(self) -> Exit {
        crate::cli::output::warn(self.report);
        self.exit
    }
}

pub fn read(path: &Path) -> Result<Source> {
    let source = disk::read(path, limits::FILE_BYTES)?;
    let (what, hint) = match Format::of(&source.text) {
        Format::Script | Format::Broken => return Ok(source),
        Format::JsonLines => ("JSON Lines", save::LOG_HINT.to_owned()),
        Format::Ours | Format::Later(_) | Format::Foreign => {
            ("a save", format!("to start a script from it, add `--from {}`", source.name))
        }
    };
    Err(Error::hinted(format!("{} is {what}, not a script", source.name), hint))
}

pub fn verb_of(line: Line) -> Option<Verb> {
    Verb::find(line.command.text.split(char::is_whitespace).next()?)
}

impl ScriptRunner {
    /// File names and snapshots go by where `script` is.
    pub fn new(session: Session, script: &Path) -> Self {
        let mut app = App::new(session);
        app.folder = script.parent().unwrap_or(Path::new("")).into();
        Self { app, snapshots: Snapshots::new(script) }
    }

    pub fn execute(&mut self, line: Line) -> Result<Reply, Refusal> {
        let Some(Verb::Screen(verb)) = verb_of(line) else {
            return self.app.session.execute(line, &self.app.folder);
        };
        let call = Call::parse(line.command)?;
        match verb {
            ScreenVerb::Keys => {
                keys::parse(call.arg(0))?.into_iter().for_each(|event| self.app.handle(event))
            }
            ScreenVerb::Resize => {
                self.app.resize(call.arg(0).text.parse().map_err(|why: String| call.arg(0).error(why))?)
            }
            ScreenVerb::Open => self.app.open(&disk::resolve(&self.app.folder, call.arg(0).unquoted()))?,
            ScreenVerb::Report => return Ok(self.app.write_report(call.arg(0).unquoted())?),
            ScreenVerb::Recover => return Err(call.text.error("`recover` works only at the prompt").into()),
            ScreenVerb::Snapshot => return self.snapshots.compare(&call, &mut self.app),
        }
        Ok(Reply::Nothing)
    }

    /// Plays a whole script and shows nothing.
    pub fn play(&mut self, script: &Source) -> Result<(), ScriptFailure> {
        (1..).zip(script.text.lines()).try_for_each(|(number, text)| {
            let answer = self.execute(Line::new(text));
            self.judge(&script.name, number, text, answer)
        })
    }

    /// Whether the script goes on after this answer.
    pub fn judge(
        &self,
        file: &str,
        number: usize,
        text: &str,
        answer: Result<Reply, Refusal>,
    ) -> Result<(), ScriptFailure> {
        let content = self.app.session.content();
        let (message, place, notes) = match &answer {
            Ok(reply) if !reply.is_failure() => return Ok(()),
            Ok(_) | Err(Refusal::Error(_)) if Line::new(text).tolerant => return Ok(()),
            Ok(Reply::Failed(why, notes)) => (why.clone(), None, notes.clone()),
            Ok(Reply::Step(report) | Reply::Played(_, Some(report))) => {
                let broken = report.broken_invariants().find_map(|name| content.id::<Invariant>(name));
                let (cause, place) = match (&report.ending.fault, broken) {
                    (Some(fault), _) => (format!("{} ({})", fault.message, fault.reason), fault.place),
                    (None, broken) => {
                        (report.failure(content), broken.and_then(|id| content[id].holds.place))
                    }
                };
                let notes = broken.map(|id| self.app.session.view().why(&content[id].holds));
                (
                    format!("{} failed: {cause}", self.app.session.describe(report.step)),
                    place,
                    notes.unwrap_or_default(),
                )
            }
            _ => return answer.map(drop).map_err(|refusal| refusal.in_line(file, number, text).into()),
        };
        let mut problem =
            Diagnostic::new(message).at(Site::new(file, number, text, Line::new(text).command.span()));
        problem.sites.extend(place.map(|place| content.site(place).labelled("failed here")));
        let report = [problem.to_string()]
            .into_iter()
            .chain(notes.iter().map(|note| display_note(note, content)))
            .collect::<Vec<_>>();
        Err(ScriptFailure { exit: Exit::Found, report: report.join("\n"), brief: problem.brief() })
    }
}
