//! One frame as plain data. Only the visible rows are made.

use std::ops::Range;

use super::columns::Column;
use super::layout::Layout;
use super::style::{Piece, Pieces, Tone};

#[derive(Default)]
pub struct Scene {
    pub layout: Layout,
    /// The left and the right end of the top line.
    pub header: (Pieces, Pieces),
    pub tabs: Vec<Tab>,
    /// With no rows, its lines say what would fill it.
    pub list: Panel,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub side: Panel,
    pub summary: Panel,
    pub source: Panel,
    pub nearby: Panel,
    pub watches: Vec<Pieces>,
    pub recent: Vec<Pieces>,
    pub message: Vec<Pieces>,
    pub bottom: Pieces,
    /// The column of the text cursor on the bottom line.
    pub cursor: Option<u16>,
    /// Completions, above the prompt.
    pub popup: Vec<Pieces>,
    pub overlay: Option<Panel>,
}

#[derive(Default)]
pub struct Panel {
    pub title: Piece,
    pub footer: Piece,
    pub lines: Vec<Pieces>,
}

#[derive(Default)]
pub struct Row {
    pub cells: Pieces,
    pub selected: bool,
    pub changed: bool,
    /// A line fills the gaps after its first two cells, to set off what follows.
    pub is_ruled: bool,
}

pub struct Tab {
    pub label: Piece,
    pub columns: Range<u16>,
    /// The screen's position; `None` for the profile switcher.
    pub screen: Option<usize>,
    pub active: bool,
}

impl Panel {
    pub fn new(title: &str, lines: Vec<Pieces>) -> Self {
        Self { title: Tone::Strong.on(title), footer: Piece::default(), lines }
    }

    pub fn scrolled(title: &str, mut lines: Vec<Pieces>, offset: usize, height: usize) -> Self {
        let offset = offset.min(lines.len().saturating_sub(height));
        let more = lines.len() > offset + height;
        lines.drain(..offset);
        lines.truncate(height);
        Self { footer: Tone::Faint.on(if more { "↓ more" } else { "" }), ..Self::new(title, lines) }
    }
}
