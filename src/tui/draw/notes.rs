//! Turns an explanation into wrapped lines.

use super::style::{Pieces, Tone, wrap};
use crate::content::Place;
use crate::engine::{Mark, Note};
use crate::session::Session;

/// At least `wanted` lines, if the notes have that many.
pub fn note_lines(session: &Session, notes: &[Note], width: usize, wanted: usize) -> Vec<Pieces> {
    let mut lines = Vec::new();
    let mut shown: Option<Place> = None;
    for note in notes {
        if lines.len() > wanted {
            break;
        }
        let indent = (1 + note.depth).min(width / 4);
        let glyph = note.mark.glyph();
        let text = if matches!(note.mark, Mark::Pass | Mark::Hook) { Tone::Plain } else { note.mark.into() };
        let mut pieces = vec![
            Tone::from(note.mark).on(format!("{:indent$}{glyph}", "")),
            text.on(session.origin.without_folder(&note.text)),
        ];
        if let Some(place) = note.place.filter(|&place| shown.replace(place) != Some(place) && width >= 40) {
            let (file, line) = session.content().locate(place);
            pieces.push(Tone::Faint.on(format!("  {}:{line}", file.rsplit('/').next().unwrap_or(file))));
        }
        lines.extend(wrap(&pieces, width.max(1), indent + 2));
    }
    lines
}
