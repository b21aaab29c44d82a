//! Long text over the screen: an explanation, a diff or the help.

use crate::engine::{Change, Mark, Note};
use crate::language::Verb;
use crate::session::Session;
use crate::text::count;
use crate::tui::draw::notes::note_lines;
use crate::tui::draw::scene::Panel;
use crate::tui::draw::style::{Pieces, Tone, wrap};
use crate::tui::keys::map as keymap;

pub struct Text {
    title: String,
    body: Body,
    offset: usize,
}

enum Body {
    Notes(Vec<Note>),
    Help,
}

impl Text {
    pub fn notes(title: &str, notes: Vec<Note>) -> Self {
        Self { title: title.into(), body: Body::Notes(notes), offset: 0 }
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
        Self { title: "Help".into(), body: Body::Help, offset: 0 }
    }

    pub fn scroll(&mut self, by: isize) {
        self.offset = self.offset.saturating_add_signed(by);
    }

    /// Also keeps the text from being scrolled out of sight.
    pub fn panel(&mut self, session: &Session, width: usize, height: usize) -> Panel {
        let lines = match &self.body {
            Body::Notes(notes) => note_lines(session, notes, width, usize::MAX),
            Body::Help => help(width),
        };
        self.offset = self.offset.min(lines.len().saturating_sub(height));
        Panel::scrolled(&self.title, lines, self.offset, height)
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
