//! Routes keys, clicks and pastes to the topmost layer: the prompt, an overlay, or the screen.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::keymap::{self, Action};
use super::layout::{self, Size};
use super::style::Tone;
use super::{App, Screen};
use crate::engine::Detail;
use crate::limits;

/// Rows that one notch of the wheel moves.
const NOTCH: isize = 3;
const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);

impl App {
    pub fn handle(&mut self, event: Event) {
        self.catch_up();
        let detail = self.session.detail.replace(Detail::Reasons);
        let (errors, steps) = (self.problems.errors(), self.session.timeline().newest());
        match event {
            // Windows reports releases too.
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            // Windows reports a character that is typed with AltGr as Ctrl and Alt.
            Event::Key(key)
                if key.modifiers.contains(ALT_GR)
                    && key.code.as_char().is_some_and(|c| !c.is_ascii_alphabetic()) =>
            {
                self.key(KeyEvent::new(key.code, key.modifiers - ALT_GR))
            }
            // A terminal cannot tell Alt from an Esc that the next key followed quickly. In the prompt, Alt edits words.
            Event::Key(key)
                if key.modifiers & ALT_GR == KeyModifiers::ALT
                    && (self.prompt.is_none()
                        || key.code.as_char().is_some_and(|c| c == ':' || c.is_ascii_digit())) =>
            {
                self.handle(Event::Key(KeyCode::Esc.into()));
                self.key(KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT));
            }
            Event::Key(key) => self.key(key),
            Event::Mouse(mouse) => self.point(mouse),
            Event::Paste(text) => self.paste(&text),
            Event::Resize(columns, rows) => {
                self.resize(Size(columns.min(limits::SCREEN_SIDE), rows.min(limits::SCREEN_SIDE)))
            }
            Event::FocusGained | Event::FocusLost => {}
        }
        self.go_on_after_saving();
        self.session.detail = detail;
        self.catch_up();
        let is_new_step = self.session.timeline().newest().0 == steps.0 + 1;
        if is_new_step && self.problems.errors() > errors && self.message.tone == Tone::Good {
            self.say(
                Tone::Changed,
                format!("{} · legal play could not leave this state; 7 says why", self.message.text()),
            );
        }
    }

    fn key(&mut self, key: KeyEvent) {
        if self.prompt.is_some() {
            return self.prompt_key(key);
        }
        let action = keymap::find(key, self.screen);
        if self.overlay.is_some() {
            return self.overlay_key(key, action);
        }
        let digit = if let KeyCode::Char(c) = key.code { c.to_digit(10).map(|it| it as usize) } else { None };
        match (self.count.take(), digit, action) {
            (Some(count), Some(digit), _) => {
                self.count = Some((count * 10 + digit).min(limits::REPEAT as usize))
            }
            (Some(_), _, Some(Action::Close)) | (_, _, None) => {}
            (_, Some(digit), Some(Action::ShowScreen))
                if let Some(&screen) = self.screens().get(digit - 1) =>
            {
                self.show(screen)
            }
            (count, _, Some(action)) => self.perform(action, count.unwrap_or(1).max(1)),
        }
    }

    pub(super) fn show(&mut self, screen: Screen) {
        (self.screen, self.inspector_offset) = (screen, 0);
    }

    fn point(&mut self, mouse: MouseEvent) {
        let (at, layout) = (Position::new(mouse.column, mouse.row), self.layout());
        let rows = layout::inside(layout.list);
        match mouse.kind {
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => {
                let by = if mouse.kind == MouseEventKind::ScrollUp { -NOTCH } else { NOTCH };
                match &mut self.overlay {
                    Some(overlay) => overlay.scroll(by),
                    None if layout.side.contains(at) => {
                        self.inspector_offset = self.inspector_offset.saturating_add_signed(by)
                    }
                    None => self.select_by(by),
                }
                self.limit_scrolling();
            }
            MouseEventKind::Down(MouseButton::Left) if self.prompt.is_some() => {}
            MouseEventKind::Down(MouseButton::Left) if self.overlay.is_some() => {
                self.overlay.take_if(|overlay| !overlay.is_question() && !layout.overlay.contains(at));
            }
            MouseEventKind::Down(MouseButton::Left) if layout.tabs.contains(at) => {
                match self.tabs().into_iter().find(|tab| tab.columns.contains(&at.x)).map(|tab| tab.screen) {
                    Some(Some(screen)) => self.show(screen),
                    Some(None) => self.perform(Action::NextProfile, 1),
                    None => {}
                }
            }
            MouseEventKind::Down(MouseButton::Left) if rows.contains(at) => {
                let index = self.pane().offset + usize::from(at.y - rows.y);
                if self.listing.selectable(index, 0) == Some(index) {
                    self.select(index, 0);
                }
            }
            _ => {}
        }
    }

    pub(super) fn select_by(&mut self, rows: isize) {
        self.select(self.pane().index.saturating_add_signed(rows), rows.signum());
    }

    pub(super) fn select(&mut self, index: usize, direction: isize) {
        if let Some(index) = self.listing.selectable(index, direction) {
            let item = self.listing.get(index);
            (self.pane_mut().index, self.pane_mut().item, self.inspector_offset) = (index, item, 0);
        }
    }
}
