//! Adds what a running game writes to the timeline, without taking the cursor from a user who is elsewhere.

use std::path::{Path, PathBuf};

use super::travel::Tripwire;
use super::{Refusal, Reply, Session, StepId};
use crate::diagnostic::{Diagnostic, Error};
use crate::language::{Call, Family, Line, Verb};
use crate::limits;
use crate::storage::follow::Arrival;

pub struct Following {
    pub path: PathBuf,
    /// Where a restarted game begins again.
    root: StepId,
    /// The game's latest step.
    tip: StepId,
    /// The step at which the cursor was last stopped. It stays there even if that is the tip.
    held: Option<StepId>,
    /// Lines that were not taken, or whose `expect` failed.
    pub rejected: Vec<Diagnostic>,
}

impl Following {
    pub fn new(path: PathBuf, session: &mut Session) -> Self {
        session.desk.protect(&path);
        Self { path, root: session.cursor(), tip: session.cursor(), held: None, rejected: Vec::new() }
    }

    /// Starts again in a session that was restored from a journal, which has the same start.
    pub fn restored(self, session: &mut Session) -> Self {
        let root = self.root.min(session.timeline.newest());
        Self { root, tip: root, ..Self::new(self.path, session) }
    }
}

impl Session {
    /// Gives the news that a user should hear of, if there is any.
    pub fn receive(&mut self, following: &mut Following, arrivals: Vec<Arrival>) -> Option<String> {
        let (origin, branch) = (self.cursor(), self.timeline.tip());
        let was_watching = origin == following.tip && following.held != Some(origin);
        let on_the_games_branch = branch == following.tip;
        self.return_to_cursor(following.tip);
        let detail = self.detail.take();
        let mut tripwire = Tripwire::new(self.content(), &self.breaks);
        tripwire.check(self.view(), Default::default());
        let (mut stop, mut news) = (None, None);
        for arrival in arrivals {
            let before = self.timeline.newest();
            match self.take_in(following, arrival) {
                Ok(Some(said)) => news = Some(said),
                Ok(None) => {}
                Err(error) => {
                    news = Some(format!("not taken: {}", error.brief()));
                    following
                        .rejected
                        .extend(error.0.into_iter().take(limits::PROBLEMS - following.rejected.len()));
                    // Stopping one line must not lose the others.
                    self.pulse.reset();
                }
            }
            let reason = tripwire.check(self.view(), self.verdict(self.cursor()));
            stop = stop
                .or(reason.filter(|_| self.timeline.newest() > before).map(|reason| (self.cursor(), reason)));
        }
        self.detail = detail;
        self.moved();
        following.tip = self.cursor();
        if let Some((step, reason)) = stop {
            following.held = Some(step);
            self.return_to_cursor(step);
            return Some(format!("{reason}; at {}", self.describe(step)));
        }
        if !was_watching {
            if !on_the_games_branch {
                self.timeline.select(branch);
            }
            self.return_to_cursor(origin);
        }
        news
    }

    fn take_in(&mut self, following: &Following, arrival: Arrival) -> Result<Option<String>, Error> {
        let name = super::file_name(&following.path);
        match arrival {
            Arrival::Restart => {
                self.return_to_cursor(following.root);
                Ok(Some(format!("{name} started again; its earlier steps stay as a branch")))
            }
            Arrival::Save(source) => Ok(self.load(&following.path, &source, None, None).map(|_| None)?),
            Arrival::Line(number, text) => {
                let placed = |refusal: Refusal| refusal.in_line(&name, number, &text);
                let line = Line::new(&text);
                let call = Call::parse(line.command);
                let answer =
                    match (only_game_state(line).and_then(|()| self.execute(line, Path::new(""))), call) {
                        // It stays as a step, and works once content has what it names.
                        (Err(Refusal::Slip(slip)), Ok(call)) if call.verb.family().is_game() => {
                            let gone = self.timeline.intern(&call.tidy());
                            self.step(gone, line.note, None).map_err(placed)?;
                            return Ok(Some(placed(slip.into()).brief()));
                        }
                        (answer, _) => answer,
                    };
                match answer.map_err(placed)? {
                    Reply::Failed(why, _) if !line.tolerant => Err(placed(Error::new(why).into())),
                    _ => Ok(None),
                }
            }
        }
    }
}

fn only_game_state(line: Line) -> Result<(), Refusal> {
    let Some(verb) = Verb::find(line.command.first().0.text) else { return Ok(()) };
    let harmless = matches!(verb, Verb::Undo | Verb::Redo | Verb::Goto | Verb::Label | Verb::Play);
    if verb.family().is_game() || verb.family() == Family::Look || harmless {
        return Ok(());
    }
    let call = Call::parse(line.command)?;
    Err(call
        .text
        .slip(format!("a followed file can only change game state, so `{}` is refused", verb.name()))
        .into())
}
