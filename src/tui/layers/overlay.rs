//! The one panel that floats over the screen, and the keys that it takes.

use crossterm::event::KeyCode;

use super::history::ValueHistory;
use super::question::Question;
use super::text::Text;
use crate::session::Session;
use crate::tui::draw::scene::Panel;
use crate::tui::keys::map::KeyAction;
use crate::tui::request::Request;

pub enum Overlay {
    Text(Text),
    History(ValueHistory),
    Question(Question),
}

/// What became of a key.
pub enum Taken {
    /// The overlay stays open.
    Kept(Overlay, Option<Request>),
    Closed(Option<Request>),
    /// The overlay closes, and the key has its usual meaning.
    PassedOn,
}

impl Overlay {
    /// `page` is the height of its panel.
    pub fn key(mut self, key: KeyCode, action: Option<KeyAction>, page: isize) -> Taken {
        use crate::tui::keys::map::KeyAction::*;
        if let Self::Text(text) = &mut self {
            match action {
                Some(NextScreen) => text.choose_next(1),
                Some(PreviousScreen) => text.choose_next(-1),
                Some(Left) => text.go_back(),
                None if key == KeyCode::Backspace => text.go_back(),
                Some(Right) if text.chosen().is_none() => text.choose_next(1),
                _ => {}
            }
            if let (Some(Fire | Right), Some(name)) = (action, text.chosen()) {
                return Taken::Kept(self, Some(Request::Follow(name)));
            }
        }
        match (self, action) {
            (Self::Text(text), Some(Fire)) => return Taken::Closed(text.into_request()),
            (Self::Question(question), _) => {
                return question
                    .answer(key, action)
                    .map_or_else(|again| Taken::Kept(Self::Question(again), None), Taken::Closed);
            }
            (Self::History(history), Some(Fire)) => {
                return Taken::Closed(history.selected_step().map(Request::Goto));
            }
            (_, Some(Quit)) if key != KeyCode::Char('q') => return Taken::PassedOn,
            (_, Some(Close | Quit | Help | Why | When | LatestStep)) => return Taken::Closed(None),
            (_, Some(ShowScreen | Command | Editor | Map | Route)) => return Taken::PassedOn,
            (overlay, _) => self = overlay,
        }
        self.scroll(match action {
            Some(Down | InspectorDown) => 1,
            Some(Up | InspectorUp) => -1,
            Some(PageDown) => page,
            Some(PageUp) => -page,
            Some(Top) => isize::MIN,
            Some(Bottom) => isize::MAX,
            _ => 0,
        });
        Taken::Kept(self, None)
    }

    pub fn is_question(&self) -> bool {
        matches!(self, Self::Question(_))
    }

    pub fn scroll(&mut self, by: isize) {
        match self {
            Self::Text(text) => text.scroll(by),
            Self::History(history) => history.scroll(by),
            Self::Question(_) => {}
        }
    }

    pub fn hints(&self) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::Text(text) => text.hints(),
            Self::History(_) => vec![("Enter", "go there"), ("j k", "move"), ("Esc", "close")],
            Self::Question(question) => question.hints().into(),
        }
    }

    pub fn panel(&mut self, session: &mut Session, width: usize, height: usize) -> Panel {
        match self {
            Self::Text(text) => text.panel(session, width, height),
            Self::History(history) => history.panel(session, width, height),
            Self::Question(question) => question.panel(width),
        }
    }
}
