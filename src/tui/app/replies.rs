//! Turns what the session answers into a message or an overlay.

use super::App;
use crate::diagnostic::Error;
use crate::engine::{Event, Note, Use};
use crate::explore::script_lines;
use crate::language::Line;
use crate::session::{Answer, Reply, Report, Session};
use crate::text::count;
use crate::tui::draw::style::Tone;
use crate::tui::layers::history::ValueHistory;
use crate::tui::layers::overlay::Overlay;
use crate::tui::layers::text::Text;
use crate::tui::screens::ScreenId;

impl App {
    pub(super) fn answer(&mut self, command: impl FnOnce(&mut Session) -> Answer) {
        let answer = command(&mut self.session);
        self.present("", answer);
    }

    /// `text` is the line that was typed, if any.
    pub(super) fn present(&mut self, text: &str, answer: Answer) {
        let reply = match answer {
            Ok(reply) => reply,
            Err(refusal) => return self.complain(&refusal.into()),
        };
        self.say(Tone::Plain, "");
        match reply {
            Reply::Nothing | Reply::Ran(_) => {}
            Reply::Step(report) | Reply::Played(_, Some(report)) => self.tell_step(&report),
            Reply::Played(steps, None) => match steps[..] {
                [] => self.say(Tone::Faint, "there is no move to make; a morning may bring one"),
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
                self.overlay =
                    (!notes.is_empty()).then(|| Overlay::Text(Text::notes("It does not hold", notes)));
                self.say(Tone::Bad, format!("✗ {why}"));
            }
            Reply::Notes(notes) => self.overlay = Some(Overlay::Text(Text::notes(text, notes))),
            Reply::Route(commands) if commands.is_empty() => self.say(Tone::Good, "✓ it holds already"),
            Reply::Route(commands) => {
                let lines = script_lines(&commands).into_iter().map(Note::plain).collect();
                self.overlay = Some(Overlay::Text(Text::notes(text, lines)));
            }
            Reply::History(expr, visits, inputs) => {
                self.overlay = Some(Overlay::History(ValueHistory::new(
                    expr.text.into(),
                    visits,
                    inputs,
                    self.session.cursor(),
                )));
            }
            Reply::Changes(changes) => self.overlay = Some(Overlay::Text(Text::changes(text, &changes))),
            Reply::Replayed { message, changed: 0, .. } => self.say(Tone::Good, message),
            Reply::Replayed { message, .. } => {
                let key = if self.shown == ScreenId::Timeline {
                    "n goes to the next"
                } else {
                    "n shows old beside new"
                };
                self.say(Tone::Changed, format!("{message}; {key}"));
            }
            Reply::Done(message) => self.say(Tone::Plain, message),
        }
    }

    pub(in crate::tui) fn complain(&mut self, error: &Error) {
        let more = if error.0.len() > 1 {
            format!(" (and {} more: press {})", error.0.len() - 1, ScreenId::Problems.digit())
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
}
