//! The questions that stand between the user and lost work.

use super::App;
use super::app::Request;
use super::keymap::Action;
use super::overlay::Overlay;
use super::style::Tone;
use crate::storage::journal::{AbandonedJournal, Among};
use crossterm::event::{KeyCode, KeyEvent};

pub enum Question {
    Quit,
    /// Whether to open this save and drop the unsaved steps.
    Open(std::path::PathBuf),
    Recover(AbandonedJournal, usize),
}

impl App {
    pub(super) fn answer(&mut self, question: Question, key: KeyEvent, action: Option<Action>) {
        let yes = matches!(key.code, KeyCode::Char('y' | 'Y'));
        match (question, key.code) {
            (Question::Recover(abandoned, _), _) if yes || key.code == KeyCode::Enter => {
                match self.session.recover(&abandoned) {
                    Ok(session) => {
                        let (following, updates) = (self.following.take(), std::mem::take(&mut self.updates));
                        self.replace_session(session);
                        self.following = following.map(|it| it.restored(&mut self.session));
                        self.updates = updates;
                        self.recovered = Some(abandoned);
                        self.say(Tone::Good, "✓ the unsaved steps are back; ^S saves them");
                    }
                    Err(error) => self.complain(&error),
                }
            }
            (Question::Recover(abandoned, _), KeyCode::Char('n' | 'N')) => match abandoned.decline() {
                Ok(Some(older)) => self.offer_recovery(&older),
                Ok(None) => self.say(Tone::Plain, "those steps are set aside; `:recover` brings them back"),
                Err(cause) => self.say(Tone::Bad, format!("✗ cannot set the journal aside: {cause}")),
            },
            (Question::Recover(..), _) if action == Some(Action::Quit) => self.perform(Action::Quit, 1),
            (_, KeyCode::Esc | KeyCode::Char('n' | 'N')) => {}
            (Question::Quit, _) if yes || action == Some(Action::Quit) => self.request = Some(Request::Quit),
            (Question::Open(path), _) if yes => {
                self.open(&path).unwrap_or_else(|error| self.complain(&error))
            }
            (question @ (Question::Quit | Question::Open(_)), KeyCode::Char('s')) => {
                self.after_saving = Some(question);
                self.perform(Action::Save, 1);
            }
            (question, _) => self.overlay = Some(Overlay::Question(question)),
        }
    }

    /// Once the user has saved or given that up, goes on with what they saved for.
    pub(super) fn go_on_after_saving(&mut self) {
        let is_over = self.prompt.is_none();
        if let Some(question) = self.after_saving.take_if(|_| is_over).filter(|_| !self.session.is_unsaved())
        {
            self.answer(question, KeyCode::Char('y').into(), None);
        }
    }

    /// Offers back the steps of a session that ended without saving.
    pub fn offer_recovery(&mut self, among: &Among) {
        if let Some(abandoned) = AbandonedJournal::find(&self.session.origin, among) {
            let steps = abandoned.read().map_or(0, |(_, history)| history.steps.len());
            self.overlay = Some(Overlay::Question(Question::Recover(abandoned, steps)));
        } else if *among != Among::Offered {
            self.say(Tone::Faint, "there is no other unsaved work for this content");
        }
    }
}
