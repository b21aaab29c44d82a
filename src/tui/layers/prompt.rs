//! The line at the bottom, in which commands, filters and values are typed.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::complete::{Candidate, Completer, Completions};
use crate::content::Content;
use crate::language::Word;
use crate::limits;
use crate::text::{escape_controls, quote};
use crate::tui::columns;
use crate::tui::draw::scene::Scene;
use crate::tui::draw::style::Tone;
use crate::tui::keys::map::KeyAction;
use crate::tui::request::{Destination, Purpose, Request};

/// Completions that show at once.
const POPUP_ROWS: usize = 8;

#[derive(Default)]
pub struct Prompt {
    /// `None` while it is closed.
    open: Option<OpenPrompt>,
    /// What was just submitted, until it is known whether it was understood.
    submitted: Option<(Purpose, Input)>,
    /// The commands that were typed, oldest first.
    typed: Vec<String>,
}

struct OpenPrompt {
    purpose: Purpose,
    input: Input,
    completions: Completions,
    /// The text is an old value, which the first typed character replaces.
    is_stale: bool,

    /// How far back among the typed commands Up has gone.
    recalled: usize,
}

impl Prompt {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&mut self, purpose: Purpose, text: &str, completer: Completer) {
        let (input, is_stale) = (text.into(), matches!(purpose, Purpose::Edit(..)));
        self.open = Some(OpenPrompt {
            completions: completer.complete(&purpose, &input),
            purpose,
            input,
            is_stale,
            recalled: 0,
        });
    }

    /// Keeps an edit on the same value through a reload, and closes it if that value is gone.
    pub fn carry_over(&mut self, new: &Content) {
        if let Some(OpenPrompt { purpose: Purpose::Edit(path, name), .. }) = &mut self.open {
            match new.resolver().settable(Word::whole(name)).ok().and_then(|it| it.of(None)) {
                Some(carried) => *path = carried,
                None => self.open = None,
            }
        }
    }

    pub fn key(&mut self, key: KeyEvent, completer: Completer) -> Option<Request> {
        let open = self.open.as_mut()?;
        let is_interrupt = key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
        let erases_nothing = key == KeyCode::Backspace.into()
            && open.input.value().is_empty()
            && !matches!(open.purpose, Purpose::Edit(..));
        match key.code {
            KeyCode::Enter => return self.submit(completer),
            _ if key.code == KeyCode::Esc || is_interrupt || erases_nothing => {
                return (self.open.take()?.purpose == Purpose::Filter)
                    .then(|| Request::SetFilter(String::new()));
            }
            // With one candidate there is nothing to cycle through, so go on to what follows it.
            KeyCode::Tab | KeyCode::BackTab => {
                if open.completions.cycle(&mut open.input, key.code == KeyCode::Tab) != 1 {
                    return None;
                }
            }
            KeyCode::Up if open.purpose == Purpose::Filter => return Some(Request::Key(KeyAction::Up, 1)),
            KeyCode::Down if open.purpose == Purpose::Filter => {
                return Some(Request::Key(KeyAction::Down, 1));
            }
            KeyCode::Up | KeyCode::Down if open.purpose == Purpose::Command => {
                open.recalled = open
                    .recalled
                    .saturating_add_signed(if key.code == KeyCode::Up { 1 } else { -1 })
                    .min(self.typed.len());
                open.input =
                    self.typed.get(self.typed.len() - open.recalled).map_or("", String::as_str).into();
            }
            _ => word_editing(key)
                .or_else(|| to_input_request(&Event::Key(key)))
                .into_iter()
                .for_each(|request| open.edit(request)),
        }
        open.changed(completer)
    }

    /// Inserts one pasted line, opening the prompt for a command if it is closed.
    pub fn paste(&mut self, line: &str, completer: Completer) -> Option<Request> {
        if !self.is_open() {
            self.open(Purpose::Command, "", completer);
        }
        let open = self.open.as_mut()?;
        let line = escape_controls(&line[..line.floor_char_boundary(limits::LINE_BYTES + 1)]);
        let kept = if std::mem::take(&mut open.is_stale) { "" } else { open.input.value() };
        let (before, after) =
            kept.split_at(kept.char_indices().nth(open.input.cursor()).map_or(kept.len(), |(at, _)| at));
        open.input = Input::new(format!("{before}{line}{after}"))
            .with_cursor(before.chars().count() + line.chars().count());
        open.changed(completer)
    }

    pub fn submit(&mut self, completer: Completer) -> Option<Request> {
        let open = self.open.take()?;
        self.submitted = Some((open.purpose.clone(), open.input.clone()));
        let (text, content) = (open.input.value().trim().to_owned(), completer.session.content());
        Some(match open.purpose {
            Purpose::Profile => match content.id(&text).or_else(|| content.id(open.completions.best()?)) {
                Some(profile) => Request::ChooseProfile(profile),
                None => {
                    self.reopen();
                    Request::say(Tone::Bad, format!("✗ no profile matches {}", quote(&text)))
                }
            },
            Purpose::Filter => return None,
            _ if text.is_empty() => return None,
            Purpose::Command if matches!(&*text, "q" | "quit") => Request::Key(KeyAction::Quit, 1),
            Purpose::Command if text == "help" => Request::Key(KeyAction::Help, 1),
            Purpose::Command => {
                self.typed.extend((self.typed.last() != Some(&text)).then(|| text.clone()));
                Request::Execute(text)
            }
            Purpose::Edit(path, _) => Request::Set(path, text),
            Purpose::Label(step) => Request::Label(step, text),
            Purpose::Track => Request::Reveal(Destination::Forecast(text)),
            Purpose::Day => Request::Reveal(Destination::ForecastDay(text)),
        })
    }

    /// Brings back the line that is being carried out, if there is one, so that a typo can be mended.
    pub fn reopen(&mut self) {
        if let Some((purpose, input)) = self.submitted.take() {
            self.open = Some(OpenPrompt {
                purpose,
                input,
                completions: Completions::default(),
                is_stale: false,
                recalled: 0,
            });
        }
    }

    pub fn forget_submitted(&mut self) {
        self.submitted = None;
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    /// Puts the line, its cursor and its completions into the scene.
    pub fn draw(&self, scene: &mut Scene, width: usize) {
        let Some(prompt) = &self.open else { return };
        let label = Tone::Key.on(prompt.label());
        let room = width.saturating_sub(label.width()).max(1);
        let (hidden, mut skipped) = (prompt.input.visual_scroll(room), 0);
        let is_hidden = |c: &char| {
            skipped += columns(c.encode_utf8(&mut [0; 4]));
            skipped <= hidden
        };
        let visible: String = prompt.input.value().chars().skip_while(is_hidden).collect();
        scene.cursor =
            Some((1 + label.width() + prompt.input.visual_cursor().saturating_sub(hidden)).min(width + 1)
                as u16);
        scene.bottom = vec![label, if prompt.is_stale { Tone::Strong } else { Tone::Plain }.on(visible)];
        let completions = &prompt.completions;
        if let Some(usage) = &completions.usage {
            scene.message = vec![vec![Tone::Faint.on(usage)]];
        }
        let first = completions.chosen.map_or(0, |chosen| (chosen + 1).saturating_sub(POPUP_ROWS));
        let shown = completions.candidates.iter().enumerate().skip(first).take(POPUP_ROWS);
        let column =
            shown.clone().map(|(_, it)| Tone::Plain.on(&it.text).width()).max().unwrap_or(0).min(width / 2);
        let line = |(index, it): (usize, &Candidate)| {
            let (pointer, tone) =
                if completions.chosen == Some(index) { ("▸", Tone::Key) } else { (" ", Tone::Plain) };
            let name = tone.on(format!("{pointer}{}", it.text));
            let gap = (column + 3).saturating_sub(name.width()).max(1);
            vec![name, Tone::Faint.on(format!("{:gap$}{}", "", it.help))]
        };
        scene.popup = shown.map(line).collect();
    }
}

impl OpenPrompt {
    fn label(&self) -> String {
        match &self.purpose {
            Purpose::Command => ":".into(),
            Purpose::Filter => "/".into(),
            Purpose::Edit(_, path) => format!("{path} = "),
            Purpose::Label(step) => format!("label for step {step}: "),
            Purpose::Profile => "profile: ".into(),
            Purpose::Track => "chart: ".into(),
            Purpose::Day => "each day (commands, split by ;): ".into(),
        }
    }

    fn changed(&mut self, completer: Completer) -> Option<Request> {
        self.completions = completer.complete(&self.purpose, &self.input);
        (self.purpose == Purpose::Filter).then(|| Request::SetFilter(self.input.value().into()))
    }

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
