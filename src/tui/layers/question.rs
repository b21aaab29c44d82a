//! The questions that stand between the user and lost work.

use crossterm::event::KeyCode;

use crate::storage::journal::AbandonedJournal;
use crate::text::count;
use crate::tui::draw::scene::Panel;
use crate::tui::draw::style::{Tone, wrap};
use crate::tui::keys::map::KeyAction;
use crate::tui::request::{Leaving, Request};

pub enum Question {
    /// Whether to drop the unsaved steps.
    Leave(Leaving),
    /// Whether to restore a journal with so many steps.
    Recover(AbandonedJournal, usize),
}

impl Question {
    /// What the answer asks for, or the question again if the key is no answer.
    pub fn answer(self, key: KeyCode, action: Option<KeyAction>) -> Result<Option<Request>, Self> {
        let (is_yes, is_no) =
            (matches!(key, KeyCode::Char('y' | 'Y')), matches!(key, KeyCode::Char('n' | 'N')));
        let is_quit = action == Some(KeyAction::Quit);
        Ok(Some(match self {
            Self::Recover(journal, _) if is_yes || key == KeyCode::Enter => Request::Restore(journal),
            Self::Recover(journal, _) if is_no => match journal.decline() {
                Ok(Some(older)) => Request::OfferRecovery(older),
                Ok(None) => {
                    Request::say(Tone::Plain, "those steps are set aside; `:recover` brings them back")
                }
                Err(cause) => Request::say(Tone::Bad, format!("✗ cannot set the journal aside: {cause}")),
            },
            Self::Recover(..) if is_quit => Request::Key(KeyAction::Quit, 1),
            _ if is_no || key == KeyCode::Esc => return Ok(None),
            Self::Leave(Leaving::Quit) if is_quit => Request::Leave(Leaving::Quit),
            Self::Leave(leaving) if is_yes => Request::Leave(leaving),
            Self::Leave(leaving) if key == KeyCode::Char('s') => Request::SaveThenLeave(leaving),
            unanswered => return Err(unanswered),
        }))
    }

    pub fn hints(&self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Leave(_) => &[("y", "yes"), ("n", "no"), ("s", "save first")],
            Self::Recover(..) => &[("y", "restore"), ("n", "set aside"), ("Esc", "decide later")],
        }
    }

    pub fn panel(&self, width: usize) -> Panel {
        let (title, text) = match self {
            Self::Leave(Leaving::Quit) => ("Quit?", "There are unsaved steps. Quit and lose them?".into()),
            Self::Leave(Leaving::Open(_)) => {
                ("Open?", "There are unsaved steps. Open the other save and lose them?".into())
            }
            Self::Recover(_, steps) => (
                "Unsaved work",
                format!(
                    "A session ended without saving. Its timeline has {}. Restore it?",
                    count(*steps, "step")
                ),
            ),
        };
        Panel::new(title, wrap(&[Tone::Strong.on(format!(" {text} (y/n)"))], width, 1))
    }
}
