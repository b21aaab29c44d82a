//! Carries out what screens and layers ask for.

use strum::VariantArray;

use super::App;
use crate::content::{CompiledCommand, Offer};
use crate::diagnostic::Result;
use crate::language::{Call, Line, ScreenVerb, Verb, Word};
use crate::session::{Reply, StepId};
use crate::storage::disk;
use crate::storage::journal::Among;
use crate::text::count;
use crate::tui::draw::style::Tone;
use crate::tui::keys::map::KeyAction;
use crate::tui::layers::complete::Completer;
use crate::tui::layers::overlay::Overlay;
use crate::tui::layers::text::Text;
use crate::tui::request::{Destination, Leaving, Purpose, Request};
use crate::tui::screens::ScreenId;

impl App {
    pub(super) fn carry_out(&mut self, request: Request) {
        match request {
            Request::Execute(text) => self.execute(&text),
            Request::Run(command) => self.answer(|session| session.run_compiled(command, None)),
            Request::PlayFrom(step, script) => self.play_from(step, script),
            Request::Play(script) => {
                let steps = count(script.len(), "step");
                let message = format!("✓ played {steps}; `:goto {}` goes back", self.session.cursor());
                match self.session.run_all(script) {
                    Ok(()) => self.say(Tone::Good, message),
                    Err(error) => self.complain(&error),
                }
            }
            Request::Follow(name) => self.follow_name(name),
            Request::Set(path, text) => self.answer(|session| {
                let line = Line::new(&text);
                session.run_compiled(session.content().resolver().set(path, line.command)?, line.note)
            }),
            Request::Goto(step) => self.answer(|session| session.go(step)),
            Request::ShowStep(step) => {
                self.answer(|session| session.go(step));
                self.carry_out(Request::Reveal(Destination::Step(self.session.cursor())));
            }
            Request::Skip(step) => self.answer(|session| session.skip(step)),
            Request::Label(step, text) => self.answer(|session| {
                Ok(session.label_step(step, Word::whole(&text)).map(|_| Reply::Nothing)?)
            }),
            Request::Diff(from, to) => match self.session.diff(from, to) {
                Ok(changes) => self.carry_out(Request::ShowChanges(format!("diff {from} {to}"), changes)),
                Err(stopped) => self.complain(&stopped.into()),
            },
            Request::Unwatch(text) => self.answer(|session| session.unwatch(Some(Word::whole(&text)))),
            Request::Unbreak(text) => self.answer(|session| session.unbreak(Some(Word::whole(&text)))),
            Request::Key(action, times) => self.perform(action, times),
            Request::Ask(purpose, text) => self.ask(purpose, &text),
            Request::Say(tone, text) => self.say(tone, text),
            Request::Complain(error) => self.complain(&error),
            Request::ShowChanges(title, changes) => {
                self.overlay = Some(Overlay::Text(Text::changes(&title, &changes, &self.content)));
            }
            Request::Reveal(destination) => self.reveal(&destination).unwrap_or_else(|error| {
                self.prompt.reopen();
                self.complain(&error)
            }),
            Request::ChooseProfile(profile) => self.profile = Some(profile),
            Request::SetFilter(text) => *self.pane().0.filter_mut() = text,
            Request::Open(path) => self.leave_carefully(Leaving::Open(path)),
            Request::Leave(leaving) => self.leave(leaving),
            Request::SaveThenLeave(leaving) => {
                self.after_saving = Some(leaving);
                self.perform(KeyAction::Save, 1);
            }
            Request::Restore(journal) => self.restore(journal),
            Request::OfferRecovery(among) => self.offer_recovery(&among),
        }
    }

    pub(super) fn ask(&mut self, purpose: Purpose, text: &str) {
        self.prompt.open(purpose, text, Completer { session: &self.session, profile: self.profile });
    }

    /// Runs one line that was typed at the prompt.
    fn execute(&mut self, text: &str) {
        let line = Line::new(text);
        match Call::parse(line.command).map(|call| (call.verb, call.arg(0))) {
            Ok((Verb::Screen(ScreenVerb::Open), name)) => {
                self.leave_carefully(Leaving::Open(disk::resolve(&self.folder, name.unquoted())))
            }
            Ok((Verb::Screen(ScreenVerb::Report), name)) => {
                let answer = self.write_report(name.unquoted());
                self.present(text, answer.map_err(Into::into));
            }
            Ok((Verb::Screen(ScreenVerb::Recover), _)) if self.session.is_unsaved() => {
                self.say(
                    Tone::Bad,
                    "✗ this session has unsaved steps: save them first, or start Milepost again",
                );
            }
            Ok((Verb::Screen(ScreenVerb::Recover), _)) => self.offer_recovery(&Among::All),
            _ => {
                let answer = self.session.execute(line, &self.folder);
                self.present(text, answer);
            }
        }
    }

    pub(super) fn reveal(&mut self, destination: &Destination) -> Result<()> {
        self.update();
        for &id in ScreenId::VARIANTS {
            let (pane, cx) = self.pane_of(id);
            if pane.reveal(&cx, destination)? {
                self.show(id);
                break;
            }
        }
        if let &Destination::Value(path) = destination {
            self.profile =
                path.id().or(path.id::<Offer>().map(|offer| self.content[offer].profile)).or(self.profile);
            let name = self.content.display_path(path);
            self.say(
                Tone::Accent,
                format!("{name} is at fault; e edits the row, and `:set {name} …` sets it"),
            );
        }
        Ok(())
    }

    fn play_from(&mut self, step: StepId, script: Vec<CompiledCommand>) {
        let (origin, steps) = (self.session.cursor(), count(script.len(), "step"));
        match self.session.goto(step).map_err(Into::into).and_then(|()| self.session.run_all(script)) {
            Ok(()) => {
                self.say(
                    Tone::Good,
                    format!("✓ played {steps} from step {step}; `:goto {origin}` goes back"),
                );
                self.carry_out(Request::Reveal(Destination::Step(self.session.cursor())));
            }
            Err(error) => {
                self.session.return_to_cursor(origin);
                self.complain(&error);
            }
        }
    }
}
