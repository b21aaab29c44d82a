//! The line at the bottom, in which commands, filters and values are typed.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::App;
use super::complete::Completions;
use super::style::Tone;
use crate::limits;
use crate::session::StepId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Purpose {
    Command,
    Filter,
    /// A new value for this path.
    Edit(String),
    Label(StepId),
    Profile,
    Track,
    Day,
}

impl Purpose {
    pub fn label(&self) -> String {
        match self {
            Self::Command => ":".into(),
            Self::Filter => "/".into(),
            Self::Edit(path) => format!("{path} = "),
            Self::Label(step) => format!("label for step {step}: "),
            Self::Profile => "profile: ".into(),
            Self::Track => "chart: ".into(),
            Self::Day => "each day (commands, split by ;): ".into(),
        }
    }
}

pub struct Prompt {
    pub purpose: Purpose,
    pub input: Input,
    pub completions: Completions,
    /// The text is an old value, which the first typed character replaces.
    pub is_stale: bool,
    /// How far back in the history of commands Up has gone.
    recalled: usize,
}

impl App {
    pub(super) fn ask(&mut self, purpose: Purpose, text: &str) {
        let is_stale = matches!(purpose, Purpose::Edit(_));
        self.prompt = Some(Prompt {
            purpose,
            input: text.into(),
            completions: Completions::default(),
            is_stale,
            recalled: 0,
        });
        self.typed_more();
    }

    pub(super) fn prompt_key(&mut self, key: KeyEvent) {
        let Some(prompt) = &mut self.prompt else { return };
        let is_interrupt = key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
        match key.code {
            KeyCode::Enter => return self.submit(),
            KeyCode::Esc => return self.cancel(),
            _ if is_interrupt => return self.cancel(),
            KeyCode::Backspace
                if key.modifiers.is_empty()
                    && prompt.input.value().is_empty()
                    && !matches!(prompt.purpose, Purpose::Edit(_)) =>
            {
                return self.cancel();
            }
            KeyCode::Tab | KeyCode::BackTab => {
                // With one candidate there is nothing to cycle through, so go on to what follows it.
                if prompt.completions.cycle(&mut prompt.input, key.code == KeyCode::Tab) != 1 {
                    return;
                }
            }
            KeyCode::Up | KeyCode::Down if prompt.purpose == Purpose::Filter => {
                return self.select_by(if key.code == KeyCode::Up { -1 } else { 1 });
            }
            KeyCode::Up | KeyCode::Down if prompt.purpose == Purpose::Command => {
                prompt.recalled = prompt
                    .recalled
                    .saturating_add_signed(if key.code == KeyCode::Up { 1 } else { -1 })
                    .min(self.typed.len());
                prompt.input =
                    self.typed.get(self.typed.len() - prompt.recalled).map_or("", String::as_str).into();
            }
            _ => {
                if let Some(request) = word_editing(key).or_else(|| to_input_request(&Event::Key(key))) {
                    prompt.edit(request);
                }
            }
        }
        self.typed_more();
    }

    /// Pasted lines are run one by one, but the last only when Enter confirms it.
    pub(super) fn paste(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n");
        let mut lines = text.trim_end_matches(['\n', '\r']).split(['\n', '\r']).peekable();
        while let Some(line) = lines.next().filter(|_| self.overlay.is_none()) {
            if self.prompt.is_none() {
                self.ask(Purpose::Command, "");
            }
            if let Some(prompt) = &mut self.prompt {
                let line =
                    crate::text::escape_controls(&line[..line.floor_char_boundary(limits::LINE_BYTES + 1)])
                        .into_owned();
                let kept = if std::mem::take(&mut prompt.is_stale) { "" } else { prompt.input.value() };
                let (before, after) = kept.split_at(
                    kept.char_indices().nth(prompt.input.cursor()).map_or(kept.len(), |(at, _)| at),
                );
                let cursor = before.chars().count() + line.chars().count();
                prompt.input = Input::new(format!("{before}{line}{after}")).with_cursor(cursor);
            }
            if lines.peek().is_some() {
                self.submit();
                if self.session.progress().check().is_err() {
                    return;
                }
            }
        }
        self.typed_more();
    }

    fn typed_more(&mut self) {
        let Some(mut prompt) = self.prompt.take() else { return };
        prompt.completions = self.complete(&prompt);
        if prompt.purpose == Purpose::Filter {
            self.pane_mut().filter = prompt.input.value().into();
        }
        self.prompt = Some(prompt);
    }

    fn cancel(&mut self) {
        if self.prompt.take().is_some_and(|prompt| prompt.purpose == Purpose::Filter) {
            self.pane_mut().filter.clear();
        }
    }

    fn submit(&mut self) {
        let Some(prompt) = self.prompt.take() else { return };
        let text = prompt.input.value().trim();
        match prompt.purpose {
            Purpose::Profile => {
                let content = self.session.content();
                match content.id(text).or_else(|| content.id(prompt.completions.best()?)) {
                    Some(profile) => self.profile = Some(profile),
                    None => self.say(Tone::Bad, format!("✗ no profile matches {}", crate::text::quote(text))),
                }
            }
            Purpose::Filter => {}
            _ if text.is_empty() => {}
            Purpose::Command if matches!(text, "q" | "quit") => self.perform(super::keymap::Action::Quit, 1),
            Purpose::Command if text == "help" => self.perform(super::keymap::Action::Help, 1),
            Purpose::Command => {
                if self.typed.last().is_none_or(|last| last != text) {
                    self.typed.push(text.into());
                }
                self.command(text);
            }
            Purpose::Edit(path) => self.command(&format!("set {path} {text}")),
            Purpose::Label(step) => self
                .session
                .label_step(step, crate::language::Word::whole(text))
                .map_or_else(|error| self.complain(&error.into()), drop),
            Purpose::Track => self.track(text),
            Purpose::Day => self.change_day(text),
        }
    }
}

impl Prompt {
    fn edit(&mut self, request: InputRequest) {
        if std::mem::take(&mut self.is_stale) && matches!(request, InputRequest::InsertChar(_)) {
            self.input.reset();
        }
        if !matches!(request, InputRequest::InsertChar(c) if crate::text::is_active(c) || self.input.value().len() > limits::LINE_BYTES)
        {
            self.input.handle(request);
        }
    }
}

/// Readline's Alt keys, most of which tui-input knows only under Meta, which terminals do not send.
fn word_editing(key: KeyEvent) -> Option<InputRequest> {
    match key.code {
        _ if key.modifiers != KeyModifiers::ALT => None,
        KeyCode::Left | KeyCode::Char('b') => Some(InputRequest::GoToPrevWord),
        KeyCode::Right | KeyCode::Char('f') => Some(InputRequest::GoToNextWord),
        KeyCode::Backspace => Some(InputRequest::DeletePrevWord),
        KeyCode::Delete | KeyCode::Char('d') => Some(InputRequest::DeleteNextWord),
        _ => None,
    }
}
