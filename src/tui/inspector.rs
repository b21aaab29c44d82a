//! The pane that follows the selection and says why it is as it is, and what Enter would do.

use super::App;
use super::item::Item;
use super::style::{Pieces, Tone, wrap};
use crate::content::{Entity, Place};
use crate::engine::{Mark, Note};
use crate::language::{Field, Kind, Word};

impl App {
    pub(super) fn inspect(&mut self) -> Vec<Note> {
        let Some(item) = self.pane().item else { return Vec::new() };
        let mut notes = self.introduction(item);
        notes.extend(match item {
            Item::Step(step) => self.session.explain_step(step).unwrap_or_default(),
            Item::Problem(index) => self.problems.explain(index, self.view()),
            Item::Save(index) => self.explain_save(index),
            Item::Track(_) | Item::Run(_) => self.explain_forecast(),
            _ => self.explain(item),
        });
        if let Some(command) = item.command(self.profile, self.view())
            && let Ok(op) = self.session.content().resolver().command(Word::whole(&command))
        {
            notes.push(Note::new(Mark::Heading, format!("Enter: {command}")));
            notes.extend(self.session.preview(&op).into_iter().map(|note| note.deeper(1)));
        }
        notes
    }

    /// What the designer wrote about the thing.
    fn introduction(&self, item: Item) -> Vec<Note> {
        let content = self.session.content();
        let entity: Entity = match item {
            Item::Milestone(id) => id.into(),
            Item::Offer(id) => id.into(),
            Item::Challenge(id) => id.into(),
            Item::Job(id) => id.into(),
            Item::Board(id) => id.into(),
            Item::Action(id) => id.into(),
            Item::Value(path) if path.field == Field::Var => Entity { kind: Kind::Var, number: path.owner },
            _ => return Vec::new(),
        };
        let how = if let Item::Job(id) = item { content[id].how.as_ref() } else { None };
        let text = content.entries(entity.kind)[entity.number as usize].text.iter().chain(how);
        text.map(|text| Note::new(Mark::Aside, text)).collect()
    }

    fn explain(&self, item: Item) -> Vec<Note> {
        let (view, content) = (self.view(), self.session.content());
        let written = match item {
            Item::Watch(index) => self.session.watches.get(index),
            Item::Break(index) => self.session.breaks.get(index),
            _ => None,
        };
        if let Some(text) = written {
            let expr = content.resolver().expression(Word::whole(text));
            return expr.map_or_else(|error| vec![Note::check(false, error.message)], |expr| view.why(&expr));
        }
        let mut notes = view.listen(|view| match (item, self.profile) {
            (Item::Action(id), _) => {
                let heading =
                    Note::new(Mark::Heading, content.display_entity(id.into())).at(content.place(id));
                view.explain_under(heading, || _ = view.unmet(&content[id].requires, None));
            }
            (Item::Challenge(id), Some(profile)) => {
                let heading = Note::new(
                    Mark::Heading,
                    format!("{} at {}", content.name(profile), content.display_entity(id.into())),
                );
                view.explain_under(heading.at(content.place(id)), || _ = view.assess_attempt(profile, id));
            }
            (Item::Template(board, index), _) => {
                if let Some(template) = content[board].templates.get(index) {
                    let heading = Note::new(
                        Mark::Heading,
                        format!("{}, weight {}", content.display_deed(template.deed), template.weight),
                    );
                    view.explain_under(heading.at(template.place), || {
                        _ = view.unmet(&template.requires, None)
                    });
                }
            }
            _ => {
                if let Some(path) = item.path(self.profile, self.view()) {
                    view.explain_path(path);
                }
            }
        });
        if let (Item::Value(_) | Item::Own(..), Some(path)) = (item, item.path(self.profile, view)) {
            notes.insert(1.min(notes.len()), Note::new(Mark::Aside, path.field.help()).deeper(1));
        }
        notes
    }

    /// The file and line that the inspector points to: its first failing clause, or else its subject.
    pub(super) fn inspected_place(&mut self) -> Option<(String, usize)> {
        let notes = self.inspect();
        self.place_among(&notes)
    }

    pub(super) fn place_among(&self, notes: &[Note]) -> Option<(String, usize)> {
        if let Some(Item::Problem(index)) = self.pane().item
            && let Some(site) = self.problems.site(index)
        {
            return Some(site);
        }
        let failing = notes.iter().filter(|note| note.mark == Mark::Fail);
        let (file, line) = self.session.content().locate(failing.chain(notes).find_map(|note| note.place)?);
        Some((file.into(), line))
    }

    /// At least `wanted` lines, if the notes have that many.
    pub(super) fn note_lines(&self, notes: &[Note], width: usize, wanted: usize) -> Vec<Pieces> {
        let mut lines = Vec::new();
        let mut shown: Option<Place> = None;
        for note in notes {
            if lines.len() > wanted {
                break;
            }
            let indent = (1 + note.depth).min(width / 4);
            let glyph = note.mark.glyph();
            let text =
                if matches!(note.mark, Mark::Pass | Mark::Hook) { Tone::Plain } else { note.mark.into() };
            let mut pieces = vec![
                Tone::from(note.mark).on(format!("{:indent$}{glyph}", "")),
                text.on(self.session.origin.without_folder(&note.text)),
            ];
            if let Some(place) =
                note.place.filter(|&place| shown.replace(place) != Some(place) && width >= 40)
            {
                let (file, line) = self.session.content().locate(place);
                pieces.push(Tone::Faint.on(format!("  {}:{line}", file.rsplit('/').next().unwrap_or(file))));
            }
            lines.extend(wrap(&pieces, width.max(1), indent + 2));
        }
        lines
    }
}
