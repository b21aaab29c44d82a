//! What opens over a screen: long text, a value's history, or a question.

use crossterm::event::{KeyCode, KeyEvent};

use super::App;
use super::app::Request;
use super::keymap::{self, Action};
use super::layout;
use super::question::Question;
use super::scene::Panel;
use super::style::{Pieces, Tone, wrap};
use crate::analysis::chart::sparkline;
use crate::content::Path;
use crate::engine::{Change, Mark, Note};
use crate::language::Verb;
use crate::session::{StepId, Visit};
use crate::text::count;

pub enum Overlay {
    Text { title: String, body: Body, offset: usize },
    When(When),
    Question(Question),
}

pub enum Body {
    Notes(Vec<Note>),
    Help,
}

pub struct When {
    value: String,
    visits: Vec<Visit>,
    numbers: Vec<f64>,
    inputs: Vec<Path>,
    selected: usize,
}

impl When {
    pub fn new(value: String, visits: Vec<Visit>, inputs: Vec<Path>, cursor: StepId) -> Self {
        let values =
            visits.first().map(|first| first.from).into_iter().chain(visits.iter().map(|visit| visit.to));
        let selected = visits.partition_point(|visit| visit.step <= cursor).saturating_sub(1);
        Self {
            numbers: values.filter_map(|value| value.as_float()).collect(),
            value,
            visits,
            inputs,
            selected,
        }
    }
}

impl Overlay {
    pub fn notes(title: &str, notes: Vec<Note>) -> Self {
        Self::Text { title: title.into(), body: Body::Notes(notes), offset: 0 }
    }

    pub fn changes(title: &str, changes: &[Change]) -> Self {
        const SHOWN: usize = 2_000;
        let more = changes.len().saturating_sub(SHOWN);
        let heading = Note::new(Mark::Heading, count(changes.len(), "difference"));
        let rest = (more > 0)
            .then(|| Note::new(Mark::Aside, format!("and {more} more; `milepost diff` lists them all")));
        Self::notes(
            title,
            [heading]
                .into_iter()
                .chain(changes.iter().take(SHOWN).map(|it| Note::new(Mark::Change, it)))
                .chain(rest)
                .collect(),
        )
    }

    pub fn help() -> Self {
        Self::Text { title: "Help".into(), body: Body::Help, offset: 0 }
    }

    pub fn is_question(&self) -> bool {
        matches!(self, Self::Question(_))
    }

    pub fn scroll(&mut self, by: isize) {
        match self {
            Self::Text { offset, .. } => *offset = offset.saturating_add_signed(by),
            Self::When(when) => {
                when.selected =
                    when.selected.saturating_add_signed(by).min(when.visits.len().saturating_sub(1))
            }
            Self::Question(_) => {}
        }
    }

    pub fn hints(&self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Text { .. } => &[("j k", "scroll"), ("Esc", "close")],
            Self::When(_) => &[("Enter", "go there"), ("j k", "move"), ("Esc", "close")],
            Self::Question(Question::Recover(..)) => {
                &[("y", "restore"), ("n", "set aside"), ("Esc", "decide later")]
            }
            Self::Question(_) => &[("y", "yes"), ("n", "no"), ("s", "save first")],
        }
    }
}

impl App {
    pub(super) fn overlay_key(&mut self, key: KeyEvent, action: Option<Action>) {
        let page = layout::inside(self.layout().overlay).height.max(1) as isize;
        let Some(mut overlay) = self.overlay.take() else { return };
        match (&mut overlay, action) {
            (_, Some(Action::Suspend)) => self.request = Some(Request::Suspend),
            (Overlay::Question(_), _) => {
                if let Overlay::Question(question) = overlay {
                    self.answer(question, key, action);
                    self.receive(Vec::new());
                }
                return;
            }
            (_, Some(Action::Down | Action::InspectorDown)) => overlay.scroll(1),
            (_, Some(Action::Up | Action::InspectorUp)) => overlay.scroll(-1),
            (_, Some(Action::PageDown)) => overlay.scroll(page),
            (_, Some(Action::PageUp)) => overlay.scroll(-page),
            (_, Some(Action::Top)) => overlay.scroll(isize::MIN),
            (_, Some(Action::Bottom)) => overlay.scroll(isize::MAX),
            (Overlay::When(when), Some(Action::Fire)) if let Some(visit) = when.visits.get(when.selected) => {
                return self.command(&format!("goto {}", visit.step));
            }
            (_, Some(Action::Quit)) if key.code != KeyCode::Char('q') => {
                return self.perform(Action::Quit, 1);
            }
            (
                _,
                Some(Action::Close | Action::Quit | Action::Fire | Action::Help | Action::Why | Action::When),
            ) => return,
            (_, Some(Action::ShowScreen | Action::Command | Action::Editor)) => {
                return self.handle(crossterm::event::Event::Key(key));
            }
            _ => {}
        }
        self.overlay = Some(overlay);
        self.limit_scrolling();
    }

    /// Keeps text from being scrolled out of sight.
    pub(super) fn limit_scrolling(&mut self) {
        let layout = self.layout();
        let (overlay, side) = (layout::inside(layout.overlay), layout::inside(layout.side));
        if let Some(Overlay::Text { body, .. }) = &self.overlay {
            let last =
                self.body_lines(body, overlay.width.into()).len().saturating_sub(overlay.height.into());
            if let Some(Overlay::Text { offset, .. }) = &mut self.overlay {
                *offset = last.min(*offset);
            }
        } else if self.inspector_offset > 0 {
            let notes = self.inspect();
            let last = self
                .note_lines(&notes, side.width.into(), usize::MAX)
                .len()
                .saturating_sub(side.height.into());
            self.inspector_offset = self.inspector_offset.min(last);
        }
    }

    fn body_lines(&self, body: &Body, width: usize) -> Vec<Pieces> {
        match body {
            Body::Notes(notes) => self.note_lines(notes, width, usize::MAX),
            Body::Help => help(width),
        }
    }

    pub(super) fn overlay_panel(&mut self, width: usize, height: usize) -> Option<Panel> {
        let overlay = self.overlay.take()?;
        let panel = match &overlay {
            Overlay::Text { title, body, offset } => {
                Panel::scrolled(title, self.body_lines(body, width), *offset, height)
            }
            Overlay::When(when) => self.when_panel(when, width, height),
            Overlay::Question(question) => {
                let (title, text) = match question {
                    Question::Quit => ("Quit?", "There are unsaved steps. Quit and lose them? (y/n)".into()),
                    Question::Open(_) => {
                        ("Open?", "There are unsaved steps. Open the other save and lose them? (y/n)".into())
                    }
                    Question::Recover(_, steps) => (
                        "Unsaved work",
                        format!(
                            "A session ended without saving. Its timeline has {}. Restore it? (y/n)",
                            count(*steps, "step")
                        ),
                    ),
                };
                Panel::new(title, wrap(&[Tone::Strong.on(format!(" {text}"))], width, 1))
            }
        };
        self.overlay = Some(overlay);
        Some(panel)
    }

    fn when_panel(&mut self, when: &When, width: usize, height: usize) -> Panel {
        let mut lines = Vec::new();
        if when.visits.is_empty() {
            lines.push(vec![Tone::Faint.on(" No step on this branch has changed it.")]);
        } else if when.numbers.len() > 1 {
            lines.push(vec![
                Tone::Accent.on(format!(" {}", sparkline(&when.numbers, width.saturating_sub(2)))),
            ]);
        }
        let room = (height.saturating_sub(lines.len()) / 2).max(1);
        let first = when.selected.saturating_sub(room / 2).min(when.visits.len().saturating_sub(room));
        for (index, visit) in when.visits.iter().enumerate().skip(first).take(room) {
            let tone = if visit.step > self.session.cursor() { Tone::Faint } else { Tone::Plain };
            let (pointer, emphasis) = if index == when.selected { ("▸", Tone::Key) } else { (" ", tone) };
            let change = format!("{} → {}", visit.from.short(), visit.to.short());
            lines.push(vec![
                emphasis.on(format!("{pointer}{:>5}  {change:<18} ", visit.step)),
                tone.on(self.session.timeline().command(visit.step)),
            ]);
            let cause = self.session.cause(visit.step, &when.inputs).unwrap_or_default();
            lines.extend(
                (!cause.is_empty())
                    .then(|| vec![Tone::Faint.on(format!("{:8}via {}", "", cause.join(" ▸ ")))]),
            );
        }
        Panel::new(&format!("When {} changed · {}", when.value, count(when.visits.len(), "step")), lines)
    }
}

fn help(width: usize) -> Vec<Pieces> {
    let entry = |name: String, text: String, column: usize| {
        wrap(&[Tone::Key.on(format!("  {name:<column$} ")), Tone::Plain.on(text)], width, column + 3)
    };
    let mut lines = Vec::new();
    for (group, bindings) in keymap::GROUPS {
        lines.push(vec![Tone::Strong.on(format!(" {group}"))]);
        lines.extend(
            bindings.iter().flat_map(|binding| entry(binding.labels().join(" "), binding.describe(), 12)),
        );
    }
    for family in Verb::ALL.chunk_by(|a, b| a.family() == b.family()) {
        lines.push(vec![
            Tone::Strong.on(format!(" Commands: {}", family[0].family().to_string().to_lowercase())),
        ]);
        lines.extend(family.iter().flat_map(|verb| entry(verb.usage(), verb.help().into(), 30)));
    }
    lines
}
