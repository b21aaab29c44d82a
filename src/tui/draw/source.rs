//! The lines of a file around a place in it.

use super::style::{Pieces, Tone, wrap};
use crate::content::{Content, Place};

/// Lines that are shown before the place.
const CONTEXT: usize = 2;
/// A longer line is shown from the place on.
const LONG_LINE: usize = 400;

/// The lines that the place spans stand out.
pub fn source_lines(content: &Content, place: Place, width: usize, height: usize) -> Vec<Pieces> {
    let source = &content.sources[place.file as usize];
    let spanned = source.line_of(place.start as usize)..=source.line_of(place.end as usize);
    let text_of = |number: usize| {
        let (start, end) = (source.start_of_line(number), source.start_of_line(number + 1));
        let start =
            if end - start > LONG_LINE && number == *spanned.start() { place.start as usize } else { start };
        let text = source.text.get(start..end).filter(|it| !it.is_empty())?;
        Some((number, text[..text.floor_char_boundary(LONG_LINE)].trim_end().replace('\t', "  ")))
    };
    let first = spanned.start().saturating_sub(CONTEXT).max(1);
    let lines: Vec<_> = (first..first + height).map_while(text_of).collect();
    let indent = lines.iter().filter_map(|(_, text)| text.find(|c| c != ' ')).min().unwrap_or(0);
    let digits = (first + height).to_string().len();
    let draw = |(number, text): &(usize, String)| {
        let gutter = if spanned.contains(number) { Tone::Key } else { Tone::Faint };
        let tone = if number < spanned.start() { Tone::Faint } else { Tone::Plain };
        wrap(
            &[gutter.on(format!(" {number:>digits$} ")), tone.on(text.get(indent..).unwrap_or(""))],
            width,
            digits + 4,
        )
    };
    lines.iter().flat_map(draw).take(height).collect()
}
