//! Adds what a running game writes to the timeline, without taking the cursor from a user who is elsewhere.

use std::path::{Path, PathBuf};

use super::LogAudit;
use crate::diagnostic::{Diagnostic, Error};
use crate::language::{Call, Family, Line, SessionVerb, Verb};
use crate::limits;
use crate::session::{Refusal, Reply, Session, StepId, StopConditions, file_name};
use crate::storage::follow::FileUpdate;

pub struct Following {
    pub path: PathBuf,
    /// Where a restarted game begins again.
    root: StepId,
    /// The game's latest step.
    tip: StepId,
    /// The step at which the cursor was last stopped. It stays there until the user moves it.
    held: Option<StepId>,
    /// Lines that could not be taken.
    pub rejected: Vec<Diagnostic>,
    /// Why the file, as it is now, cannot be read.
    pub unreadable: Option<Error>,
    pub audit: LogAudit,
}

impl Following {
    pub fn new(path: PathBuf, session: &mut Session) -> Self {
        session.guard.protect(&path);
        let (root, audit) = (session.cursor(), LogAudit::default());
        Self { path, root, tip: root, held: None, rejected: Vec::new(), unreadable: None, audit }
    }

    /// Starts again in a session that was restored from a journal, which has the same start.
    pub fn restored(self, session: &mut Session) -> Self {
        let root = self.root.min(session.timeline().newest());
        Self { root, tip: root, ..Self::new(self.path, session) }
    }

    /// Gives a message for the user, if there is one.
    pub fn receive(&mut self, session: &mut Session, updates: Vec<FileUpdate>) -> Option<String> {
        let (origin, branch, newest) =
            (session.cursor(), session.timeline().tip(), session.timeline().newest());
        let (was_at_tip, on_the_games_branch) = (origin == self.tip, branch == self.tip);
        let has_finding = |audit: &LogAudit| {
            audit.first_after(StepId(origin.0.saturating_sub(1))).is_some_and(|it| it.at.step == origin)
        };
        let had_finding = has_finding(&self.audit);

        session.return_to_cursor(self.tip);
        let (mut stop, news) = self.take_all(session, updates);
        self.tip = session.cursor();
        // If the audit is stopped, it goes on at the next update.
        if self.audit.update(session).is_ok()
            && let Some(found) = self.audit.first_after(newest)
            && stop.as_ref().is_none_or(|(step, _)| found.at.step < *step)
        {
            stop = Some((found.at.step, format!("{}: {}", found.finding.code, found.finding.sentence())));
        }

        // An `expect` that has just arrived may have excused the line that the cursor stopped at.
        let is_held = self.held == Some(origin) && (!had_finding || has_finding(&self.audit));
        if let Some((step, reason)) = stop.filter(|_| !is_held) {
            self.held = Some(step);
            session.return_to_cursor(step);
            return Some(format!("{reason}; at {}", session.describe(step)));
        }
        if is_held || !was_at_tip {
            if !on_the_games_branch {
                session.select_branch(branch);
            }
            session.return_to_cursor(origin);
        }
        news
    }

    /// Whether the cursor is still where a breakpoint or a finding stopped it.
    pub fn holds_cursor(&self, session: &Session) -> bool {
        self.held == Some(session.cursor())
    }

    /// Gives the first step that should stop the cursor with its reason, and the latest news.
    fn take_all(
        &mut self,
        session: &mut Session,
        updates: Vec<FileUpdate>,
    ) -> (Option<(StepId, String)>, Option<String>) {
        let detail = session.detail.take();
        let mut stops = StopConditions::new(session.content(), &session.breaks);
        stops.check(session.view(), Default::default());
        let (mut stop, mut news) = (None, None);
        for update in updates {
            let before = session.timeline().newest();
            match self.take(session, update) {
                Ok(said) => news = said.or(news),
                Err(error) => {
                    news = Some(format!("not taken: {}", error.brief()));
                    self.rejected.extend(error.0.into_iter().take(limits::PROBLEMS - self.rejected.len()));
                    // Stopping one line must not lose the others.
                    session.progress().reset();
                }
            }
            let reason = stops.check(session.view(), session.summary(session.cursor()));
            stop = stop.or(reason
                .filter(|_| session.timeline().newest() > before)
                .map(|reason| (session.cursor(), reason)));
        }
        session.detail = detail;
        session.refresh();
        (stop, news)
    }

    fn take(&mut self, session: &mut Session, update: FileUpdate) -> Result<Option<String>, Error> {
        let name = file_name(&self.path);
        self.unreadable = None;
        match update {
            FileUpdate::Restart => {
                session.return_to_cursor(self.root);
                Ok(Some(format!("{name} started again; its earlier steps stay as a branch")))
            }
            FileUpdate::Unreadable(error) => Ok(Some(self.note_unreadable(error))),
            FileUpdate::Save(source) => Ok(session
                .load(&self.path, &source, None, None)
                .err()
                .map(|refusal| self.note_unreadable(refusal.into()))),
            FileUpdate::Line(number, text) => {
                let placed = |refusal: Refusal| refusal.in_line(&name, number, &text);
                let (line, newest) = (Line::new(&text), session.timeline().newest());
                let answer = only_game_state(line).and_then(|()| session.execute(line, Path::new("")));
                let reply = match answer {
                    Err(Refusal::SpanError(_))
                        if let Ok(call) = Call::parse(line.command)
                            && call.verb.is_game() =>
                    {
                        session.step_uncompiled(&call.tidy(), line.note)
                    }
                    answer => answer,
                };
                let reply = reply.map_err(placed)?;
                self.audit.add_line(session, line, number, newest, &reply);
                Ok(match reply {
                    Reply::Failed(why, _) if !line.tolerant => Some(format!("{name}:{number}: {why}")),
                    _ => None,
                })
            }
        }
    }

    fn note_unreadable(&mut self, error: Error) -> String {
        format!("not taken: {}", self.unreadable.insert(error).brief())
    }
}

fn only_game_state(line: Line) -> Result<(), Refusal> {
    let Some(verb) = Verb::find(line.command.first().0.text) else { return Ok(()) };
    let harmless = matches!(
        verb,
        Verb::Session(SessionVerb::Undo)
            | Verb::Session(SessionVerb::Redo)
            | Verb::Session(SessionVerb::Goto)
            | Verb::Session(SessionVerb::Label)
            | Verb::Session(SessionVerb::Play)
    );
    if verb.is_game() || verb.family() == Family::Look || harmless {
        return Ok(());
    }
    let call = Call::parse(line.command)?;
    Err(call
        .text
        .error(format!("a followed file can only change game state, so `{}` is refused", verb.name()))
        .into())
}
