//! Turns an explanation into wrapped lines.

use super::style::{Pieces, Tone, wrap};
use crate::content::Place;
use crate::engine::{Mark, Note};
use crate::session::Session;

/// At least `wanted` lines, if the notes have that many.
pub fn note_lines(session: &Session, notes: &[Note], width: usize, wanted: usize) -> Vec<Pieces> {
    let (mut lines, mut writer) = (Vec::new(), NoteWriter::new(session, width));
    for note in notes {
        if lines.len() > wanted {
            break;
        }
        lines.extend(writer.lines(note, None));
    }
    lines
}

pub struct NoteWriter<'a> {
    session: &'a Session,
    width: usize,
    /// The place that was named last, which is not repeated.
    place: Option<Place>,
}

impl<'a> NoteWriter<'a> {
    pub fn new(session: &'a Session, width: usize) -> Self {
        Self { session, width, place: None }
    }

    /// The `chosen` name stands out where the note has it, or else after it.
    pub fn lines(&mut self, note: &Note, chosen: Option<&str>) -> Vec<Pieces> {
        let indent = (1 + note.depth).min(self.width / 4);
        let tone = if matches!(note.mark, Mark::Pass | Mark::Fail | Mark::Hook) {
            Tone::Plain
        } else {
            note.mark.into()
        };
        let text = self.session.origin.without_folder(&note.text);
        let mut pieces = vec![Tone::from(note.mark).on(format!("{:indent$}{}", "", note.mark.glyph()))];
        match chosen.map(|name| (Tone::Key.on(format!("‹{name}›")), text.split_once(name))) {
            None => pieces.push(tone.on(text)),
            Some((name, Some((before, after)))) => pieces.extend([tone.on(before), name, tone.on(after)]),
            Some((name, None)) => pieces.extend([tone.on(format!("{text} ")), name]),
        }
        if let Some(place) =
            note.place.filter(|&place| self.place.replace(place) != Some(place) && self.width >= 40)
        {
            let (file, line) = self.session.content().locate(place);
            pieces.push(Tone::Faint.on(format!("  {}:{line}", file.rsplit('/').next().unwrap_or(file))));
        }
        wrap(&pieces, self.width.max(1), indent + 2)
    }
}
