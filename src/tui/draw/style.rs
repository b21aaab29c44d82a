//! Text with a tone. Only the terminal's own background and ANSI colours are used, so that light and dark
//! themes both work, and no meaning rests on colour alone.

use ratatui::buffer::CellWidth;
use ratatui::style::{Color, Modifier, Style};

use crate::engine::{Mark, Outcome};
use crate::language::Status;
use crate::text::{clip, escape_controls};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Faint,
    Strong,
    Accent,
    Key,
    Good,
    /// Not yet, which is no fault.
    Unmet,
    Bad,
    Changed,
}

impl Tone {
    pub fn style(self) -> Style {
        let plain = Style::new();
        match self {
            Self::Plain => plain,
            Self::Faint => plain.add_modifier(Modifier::DIM),
            Self::Strong => plain.add_modifier(Modifier::BOLD),
            Self::Accent => plain.fg(Color::Cyan),
            Self::Key => plain.fg(Color::Cyan).add_modifier(Modifier::BOLD),
            Self::Good => plain.fg(Color::Green),
            Self::Unmet => plain.fg(Color::Yellow),
            Self::Bad => plain.fg(Color::Red),
            Self::Changed => plain.fg(Color::Magenta).add_modifier(Modifier::BOLD),
        }
    }

    /// The only way to make a piece, so no user's text reaches a buffer with its control codes.
    pub fn on(self, text: impl AsRef<str>) -> Piece {
        // Terminals disagree on how wide U+FE0F makes a symbol such as ❤, and agree on the symbol alone.
        Piece { text: escape_controls(&clip(text.as_ref(), 2_000)).replace('\u{FE0F}', ""), tone: self }
    }
}

impl From<Mark> for Tone {
    fn from(mark: Mark) -> Self {
        match mark {
            Mark::Plain => Self::Plain,
            Mark::Heading => Self::Strong,
            Mark::Pass => Self::Good,
            Mark::Fail => Self::Unmet,
            Mark::Hook | Mark::Odds => Self::Accent,
            Mark::Change | Mark::Event => Self::Plain,
            Mark::Aside => Self::Faint,
        }
    }
}

impl From<Outcome> for Tone {
    fn from(outcome: Outcome) -> Self {
        match outcome.status {
            Status::Resolved | Status::Ready => Self::Good,
            Status::Blocked => Self::Unmet,
            Status::Error => Self::Bad,
            Status::Reused | Status::Complete => Self::Faint,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Piece {
    text: String,
    pub tone: Tone,
}

pub type Pieces = Vec<Piece>;

impl Piece {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn width(&self) -> usize {
        columns(&self.text)
    }
}

/// How many columns of a terminal the text takes. It must hold no control codes.
pub fn columns(text: &str) -> usize {
    text.cell_width().into()
}

/// A bar of `width` cells, filled by `share` of 1.
pub fn bar(share: f64, width: usize) -> String {
    let filled = (share.clamp(0.0, 1.0) * width as f64) as usize;
    "█".repeat(filled) + &"░".repeat(width - filled)
}

/// Breaks pieces into lines of `width` columns, at spaces where it can. Later lines start with `indent`.
pub fn wrap(pieces: &[Piece], width: usize, indent: usize) -> Vec<Pieces> {
    let indent = indent.min(width / 2);
    let (mut lines, mut line, mut used) = (Vec::new(), Pieces::new(), 0);
    for piece in pieces {
        line.push(Piece { text: String::new(), tone: piece.tone });
        // A path that is too long for a line breaks after a dot.
        let words =
            piece.text.split_inclusive(' ').map(|word| (word, indent + columns(word.trim_end()) > width));
        for word in words.flat_map(|(word, is_long)| word.split_inclusive(move |c| is_long && c == '.')) {
            let needed = columns(word.trim_end());
            let mut breaks = used > indent && used + needed > width && indent + needed <= width;
            for c in word.chars() {
                let columns = columns(c.encode_utf8(&mut [0; 4]));
                if std::mem::take(&mut breaks) || c != ' ' && used > indent && used + columns > width {
                    lines.push(std::mem::replace(
                        &mut line,
                        vec![Piece { text: " ".repeat(indent), tone: piece.tone }],
                    ));
                    used = indent;
                }
                if let Some(last) = line.last_mut().filter(|_| c != ' ' || used < width) {
                    last.text.push(c);
                    used += columns;
                }
            }
        }
    }
    lines.push(line);
    lines
}
