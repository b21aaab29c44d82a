//! Runs commands for the screen, and turns what comes back into a message or an overlay.

use super::item::Item;
use super::overlay::{Overlay, When};
use super::question::Question;
use super::style::Tone;
use super::{App, Screen};
use crate::diagnostic::{Error, Result, Source};
use crate::engine::{Event, Use};
use crate::language::{Call, Line, Verb};
use crate::session::{Refusal, Reply, Report, Session, file_name};
use crate::storage::Origin;
use crate::storage::follow::FileUpdate;
use crate::text::count;

pub fn welcome(session: &Session) -> String {
    let opening = match (session.holding_pin(), &session.origin) {
        (Some(step), _) if session.imported.is_some() => {
            format!("Imported and pinned at step {step}; 7 lists what was not mapped.")
        }
        (Some(step), _) => {
            format!("The stored state is pinned at step {step}, so reloads leave it alone; U unpins.")
        }
        (None, Origin::Demo) => "This is the built-in demo world.".into(),
        (None, Origin::Folder(_)) => "Welcome.".into(),
    };
    format!("{opening} Press 4 for jobs or 5 for things to do, then Enter; u undoes, ? helps.")
}

impl App {
    /// Runs one line as if it was typed at the prompt.
    pub(super) fn command(&mut self, text: &str) {
        let line = Line::new(text);
        match Call::parse(line.command) {
            Ok(call) if call.verb == Verb::Open => {
                let path = crate::storage::disk::resolve(&self.folder, call.arg(0).unquoted());
                self.open_carefully(path);
            }
            Ok(call) if call.verb == Verb::Recover && self.session.is_unsaved() => self
                .say(Tone::Bad, "✗ this session has unsaved steps: save them first, or start Milepost again"),
            Ok(call) if call.verb == Verb::Recover => {
                self.offer_recovery(&crate::storage::journal::Among::All)
            }
            _ => {
                let answer = self.session.execute(line, &self.folder);
                self.present(text, answer);
            }
        }
    }

    fn present(&mut self, text: &str, answer: Result<Reply, Refusal>) {
        let reply = match answer {
            Ok(reply) => reply,
            Err(refusal) => return self.complain(&refusal.into()),
        };
        self.say(Tone::Plain, "");
        match reply {
            Reply::Nothing | Reply::Ran(_) => {}
            Reply::Step(report) | Reply::Played(_, Some(report)) => self.tell_step(&report),
            Reply::Played(steps, None) => match steps[..] {
                [] => self.say(Tone::Faint, "no move is open; a morning may bring one"),
                [only] => _ = self.session.report(only).map(|report| self.tell_step(&report)),
                _ => self.say(Tone::Good, format!("played {}", count(steps.len(), "move"))),
            },
            Reply::Assessed(outcome, _) => {
                self.say(outcome.into(), format!("{outcome}; {} points", outcome.points))
            }
            Reply::Value(value) => self.say(
                Tone::Plain,
                format!("{} is {}", Line::new(text).command.first().1.text, value.literal()),
            ),
            Reply::Held => self.say(Tone::Good, "✓ it holds"),
            Reply::Failed(why, notes) => {
                self.overlay = (!notes.is_empty()).then(|| Overlay::notes("It does not hold", notes));
                self.say(Tone::Bad, format!("✗ {why}"));
            }
            Reply::Notes(notes) => self.overlay = Some(Overlay::notes(text, notes)),
            Reply::History(expr, visits, inputs) => {
                self.overlay =
                    Some(Overlay::When(When::new(expr.text.into(), visits, inputs, self.session.cursor())));
            }
            Reply::Changes(changes) => self.overlay = Some(Overlay::changes(text, &changes)),
            Reply::Replayed { message, changed: 0, .. } => self.say(Tone::Good, message),
            Reply::Replayed { message, first, .. } => {
                self.panes[Screen::Timeline as usize].item = first.map(Item::Step);
                let key = if self.screen == Screen::Timeline {
                    "n goes to the next"
                } else {
                    "n shows old beside new"
                };
                self.say(Tone::Changed, format!("{message}; {key}"));
            }
            Reply::Done(message) => self.say(Tone::Plain, message),
        }
    }

    pub(super) fn complain(&mut self, error: &Error) {
        let more = if error.0.len() > 1 {
            format!(" (and {} more: press 7)", error.0.len() - 1)
        } else {
            String::new()
        };
        self.say(Tone::Bad, format!("✗ {}{more}", error.brief()));
    }

    fn tell_step(&mut self, report: &Report) {
        let (command, outcome) = (self.session.timeline().command(report.step), report.ending.outcome);
        if !outcome.is_resolved() {
            let glyph = if outcome.reason.is_some() { "✗" } else { "=" };
            let verdict = report.describe_ending(self.session.content());
            return self.say(outcome.into(), format!("{glyph} {command}: {verdict}"));
        }
        let is_alarming =
            |event: &&Event| matches!(event, Event::Broken { .. } | Event::Diverged { .. } | Event::Lost(_));
        let is_routine = |event: &&Event| {
            matches!(
                event,
                Event::Used { result: Use::Missed, .. }
                    | Event::Progress(_)
                    | Event::Posted(_)
                    | Event::Progressed(_)
            )
        };
        let mut events: Vec<_> = report.trace.events.iter().collect();
        events.sort_by_key(|event| (!is_alarming(event), is_routine(event)));
        let tone = if events.first().is_some_and(is_alarming) { Tone::Bad } else { Tone::Good };
        let mut words: Vec<_> = events.iter().map(ToString::to_string).collect();
        words.dedup();
        let mut message = format!("✓ {command}");
        for (index, event) in words.iter().enumerate() {
            if index > 0 && message.chars().count() + event.chars().count() + 7 > self.size.0.into() {
                message += " …";
                break;
            }
            message += &format!(" · {event}");
        }
        self.say(tone, message);
    }

    /// The content folder has changed.
    pub fn reload(&mut self, sources: Result<Vec<Source>>) {
        self.catch_up();
        let answer = self.session.reload(sources);
        self.present("reload", answer);
        if self.session.broken_content.is_some() {
            self.say(Tone::Bad, format!("{}; the last good content is still running", self.message.text()));
        }
    }

    /// The followed file has news.
    pub fn receive(&mut self, updates: Vec<FileUpdate>) {
        // They wait until it is known which session they belong to.
        self.updates.extend(updates);
        let is_undecided = matches!(self.overlay, Some(Overlay::Question(Question::Recover(..))));
        let Some(following) = self.following.as_mut().filter(|_| !is_undecided && !self.updates.is_empty())
        else {
            return;
        };
        let (before, from) = (self.session.timeline().newest(), file_name(&following.path));
        let news = following.receive(&mut self.session, std::mem::take(&mut self.updates));
        let is_held = following.holds_cursor(&self.session);
        match (news, self.session.timeline().newest()) {
            (Some(news), _) => self.say(Tone::Changed, news),
            (None, newest) if newest > before && !is_held => {
                self.say(Tone::Plain, format!("from {from}: {}", self.session.describe(newest)))
            }
            _ => {}
        }
    }

    pub fn follow(&mut self, path: std::path::PathBuf) {
        let waiting = if path.exists() { "" } else { ", which does not exist yet" };
        self.say(
            Tone::Accent,
            format!("Following {}{waiting}: each change arrives as a step.", file_name(&path)),
        );
        self.following = Some(crate::analysis::log::Following::new(path, &mut self.session));
        self.show(Screen::Timeline);
    }

    pub fn show_timeline(&mut self, message: &str) {
        self.say(Tone::Accent, message);
        self.show(Screen::Timeline);
    }
}
