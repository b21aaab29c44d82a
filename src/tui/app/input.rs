//! Routes keys, clicks and pastes to the topmost layer: the prompt, an overlay, or the screen.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;
use strum::VariantArray;

use super::{App, HostRequest};
use crate::engine::Detail;
use crate::limits;
use crate::tui::draw::layout::{self, Size};
use crate::tui::draw::style::Tone;
use crate::tui::keys::map::{self as keymap, KeyAction};
use crate::tui::layers::complete::Completer;
use crate::tui::layers::overlay::Taken;
use crate::tui::layers::prompt::Prompt;
use crate::tui::pane::Movement;
use crate::tui::request::Request;
use crate::tui::screens::ScreenId;

/// Rows that one notch of the wheel moves.
const NOTCH: isize = 3;
const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);

impl App {
    pub fn handle(&mut self, event: Event) {
        self.update();
        let detail = self.session.detail.replace(Detail::Reasons);
        let (errors, steps) = (self.error_count(), self.session.timeline().newest());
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
            // A terminal cannot tell Alt from an Esc that the next key followed quickly. In the prompt, Alt
            // edits words.
            Event::Key(key)
                if key.modifiers & ALT_GR == KeyModifiers::ALT
                    && (!self.prompt.is_open()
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
        self.leave_after_saving();
        self.session.detail = detail;
        self.update();
        let is_new_step = self.session.timeline().newest().0 == steps.0 + 1;
        if is_new_step && self.error_count() > errors && self.message.tone == Tone::Good {
            self.say_also(
                Tone::Changed,
                &format!(" · legal play could not leave this state; {} says why", ScreenId::Problems.key()),
            );
        }
    }

    /// Gives the prompt some input, and carries out what it asks for.
    fn with_prompt(&mut self, input: impl FnOnce(&mut Prompt, Completer) -> Option<Request>) {
        let request = input(&mut self.prompt, Completer { session: &self.session, profile: self.profile });
        request.into_iter().for_each(|request| self.carry_out(request));
        self.prompt.forget_submitted();
    }

    fn key(&mut self, key: KeyEvent) {
        if self.prompt.is_open() {
            return self.with_prompt(|prompt, completer| prompt.key(key, completer));
        }
        let action = keymap::find(key, self.shown);
        if action == Some(KeyAction::Suspend) {
            return self.host.request = Some(HostRequest::Suspend);
        }
        if self.overlay_takes(key.code, action) {
            return;
        }
        let digit = key.code.as_char().and_then(|c| c.to_digit(10)).map(|digit| digit as usize);
        match (self.count.take(), digit, action) {
            (Some(count), Some(digit), _) => {
                self.count = Some((count * 10 + digit).min(limits::REPEAT as usize))
            }
            (Some(_), _, Some(KeyAction::Close)) | (_, _, None) => {}
            (_, _, Some(KeyAction::ShowScreen)) => {
                let tabs = self.tabbed_screens();
                let has_rows = |it: &ScreenId| *it != ScreenId::Saves || tabs.contains(it);
                ScreenId::VARIANTS
                    .iter()
                    .copied()
                    .filter(|it| Some(it.key()) == key.code.as_char())
                    .filter(has_rows)
                    .for_each(|it| self.show(it))
            }
            (count, _, Some(action)) => self.perform(action, count.unwrap_or(1).max(1)),
        }
    }

    fn overlay_takes(&mut self, key: KeyCode, action: Option<KeyAction>) -> bool {
        let page = layout::inside(self.layout().overlay).height.max(1) as isize;
        match self.overlay.take().map(|overlay| overlay.key(key, action, page)) {
            None | Some(Taken::PassedOn) => return false,
            Some(Taken::Kept(overlay, request)) => {
                self.overlay = Some(overlay);
                request.into_iter().for_each(|request| self.carry_out(request));
            }
            Some(Taken::Closed(request)) => request.into_iter().for_each(|request| self.carry_out(request)),
        }
        self.limit_scrolling();
        // A followed file's news may have been waiting for the answer to a question.
        self.receive(Vec::new());
        true
    }

    /// Pasted lines are run one by one, but the last only when Enter confirms it.
    fn paste(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n");
        let mut lines = text.trim_end_matches(['\n', '\r']).split(['\n', '\r']).peekable();
        while let Some(line) =
            lines.next().filter(|_| self.overlay.is_none() && self.session.progress().check().is_ok())
        {
            self.with_prompt(|prompt, completer| prompt.paste(line, completer));
            if lines.peek().is_some() {
                self.with_prompt(Prompt::submit);
                self.prompt.close();
                self.update();
            }
        }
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
                    None => self.select(Movement::By(by)),
                }
                self.limit_scrolling();
            }
            MouseEventKind::Down(MouseButton::Left) if self.prompt.is_open() => {}
            MouseEventKind::Down(MouseButton::Left) if self.overlay.is_some() => {
                self.overlay.take_if(|overlay| !overlay.is_question() && !layout.overlay.contains(at));
            }
            MouseEventKind::Down(MouseButton::Left) if layout.tabs.contains(at) => {
                match self.tabs().into_iter().find(|tab| tab.columns.contains(&at.x)).map(|tab| tab.screen) {
                    Some(Some(position)) => self.show(self.tabbed_screens()[position]),
                    Some(None) => self.perform(KeyAction::NextProfile, 1),
                    None => {}
                }
            }
            MouseEventKind::Down(MouseButton::Left) if rows.contains(at) => {
                self.select(Movement::Click((at.y - rows.y).into()))
            }
            _ => {}
        }
    }
}
