//! Where each part of the screen goes. Painting and the mouse both ask here.

use std::str::FromStr;

use ratatui::layout::{Margin, Rect};

use crate::limits;

/// Columns and rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size(pub u16, pub u16);

impl Size {
    pub const DEFAULT: Self = Self(120, 40);
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |digits: &str| digits.parse().ok().filter(|side| (1..=limits::SCREEN_SIDE).contains(side));
        let size = text
            .split_once(['x', 'X', '×'])
            .and_then(|(columns, rows)| Some(Self(side(columns)?, side(rows)?)));
        size.ok_or_else(|| {
            format!("a size is COLUMNSxROWS, such as 100x30, each from 1 to {}", limits::SCREEN_SIDE)
        })
    }
}

/// How a screen wants the room shared out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrangement {
    Standard,
    WithSummary,
    WithWideList,
    WithoutRecentSteps,
    WithChart,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Layout {
    pub header: Rect,
    pub tabs: Rect,
    pub summary: Rect,
    pub list: Rect,
    /// The inspector or the chart; empty on a narrow screen.
    pub side: Rect,
    /// The file behind the selected row, and the map around it; empty unless the screen is large.
    pub source: Rect,
    pub nearby: Rect,
    pub watches: Rect,
    pub recent: Rect,
    pub message: Rect,
    pub hints: Rect,
    pub overlay: Rect,
}

/// Takes rows from the bottom of `area`, if that leaves it `keep`.
fn take_bottom(area: &mut Rect, rows: u16, keep: u16) -> Rect {
    let rows = rows.min(area.height.saturating_sub(keep));
    area.height -= rows;
    Rect { y: area.bottom(), height: rows, ..*area }
}

fn take_top(area: &mut Rect, rows: u16, keep: u16) -> Rect {
    let rows = rows.min(area.height.saturating_sub(keep));
    let taken = Rect { height: rows, ..*area };
    (area.y, area.height) = (area.y + rows, area.height - rows);
    taken
}

impl Layout {
    pub fn new(
        Size(width, height): Size,
        arrangement: Arrangement,
        watch_rows: u16,
        message_rows: u16,
    ) -> Self {
        let mut list = Rect::new(0, 0, width, height);
        let hints = take_bottom(&mut list, 1, 0);
        let header = take_top(&mut list, 1, 3);
        let tabs = take_top(&mut list, 1, 3);
        let message = take_bottom(&mut list, message_rows, 3);
        let overlay = list.inner(Margin::new(width.saturating_sub(110) / 2 + u16::from(width >= 80), 0));
        let watches = take_bottom(&mut list, watch_rows, 6);
        let recent_rows = match arrangement {
            Arrangement::WithoutRecentSteps => 0,
            Arrangement::WithSummary if height < 30 => 0,
            _ => (height / 11).min(5),
        };
        let recent = take_bottom(&mut list, recent_rows, 12);
        let has_summary = arrangement == Arrangement::WithSummary && list.height >= 12;
        let summary = take_top(&mut list, if has_summary { 3 + u16::from(height >= 30) } else { 0 }, 0);
        let mut side = if arrangement == Arrangement::WithChart && width < 110 {
            let rows = list.height * 3 / 5;
            take_top(&mut list, rows, 4)
        } else {
            let columns = match arrangement {
                _ if width < 80 => 0,
                Arrangement::WithWideList if width < 110 => 0,
                Arrangement::WithChart => width - (width / 2 - 4).min(72),
                _ => (u32::from(width) * 2 / 5).min(90) as u16,
            };
            list.width -= columns;
            Rect { x: list.right(), width: columns, ..list }
        };
        let rows = if width >= 150 && height >= 44 { list.height * 2 / 5 } else { 0 };
        let (source_rows, nearby_rows) = match arrangement {
            Arrangement::Standard | Arrangement::WithSummary => (rows, rows),
            Arrangement::WithWideList => (rows * 2 / 3, 0),
            Arrangement::WithoutRecentSteps | Arrangement::WithChart => (0, 0),
        };
        let (source, nearby) =
            (take_bottom(&mut list, source_rows, 0), take_bottom(&mut side, nearby_rows, 0));
        Self { header, tabs, summary, list, side, source, nearby, watches, recent, message, hints, overlay }
    }
}

/// Within a pane's border.
pub fn inside(pane: Rect) -> Rect {
    pane.inner(Margin::new(1, 1))
}

/// The first visible row, moved as little as keeps `selected` in view with a row to spare.
pub fn scrolled(offset: usize, selected: usize, rows: usize, visible: usize) -> usize {
    let spare = usize::from(visible > 4);
    let offset =
        offset.min(selected.saturating_sub(spare)).max((selected + spare + 1).saturating_sub(visible.max(1)));
    offset.min(rows.saturating_sub(visible))
}

/// The columns and rows within a pane's border.
pub fn size_within(area: Rect) -> (usize, usize) {
    let inside = inside(area);
    (inside.width.into(), inside.height.into())
}
