//! The panels that only some screens, or only large ones, have.

use ratatui::layout::Rect;

use super::App;
use crate::content::Place;
use crate::dependencies::map::{Node, Reach};
use crate::tui::draw::layout::size_within;
use crate::tui::draw::scene::Panel;
use crate::tui::draw::source::source_lines;
use crate::tui::draw::style::{Piece, Pieces, Tone};
use crate::tui::screens::Graph;

const NEARBY: Reach = Reach { steps: 2, most_adjacent: 12, most_in_all: 6, goes_by_tier: true };

impl App {
    pub(super) fn summary_panel(&mut self, area: Rect) -> Panel {
        if area.is_empty() {
            return Panel::default();
        }
        let ((width, height), (pane, cx)) = (size_within(area), self.pane());
        let mut lines = vec![Pieces::new()];
        for piece in pane.summary(&cx) {
            let used: usize = lines.last().into_iter().flatten().map(Piece::width).sum();
            // The last line runs over, and so ends in an ellipsis.
            lines.extend((used + piece.width() > width + 2 && lines.len() < height).then(Pieces::new));
            lines.last_mut().into_iter().for_each(|line| line.push(piece.clone()));
        }
        Panel::new("Resources", lines)
    }

    pub(super) fn source_panel(&self, area: Rect, place: Option<Place>) -> Panel {
        let (width, height) = size_within(area);
        match place.filter(|_| !area.is_empty()) {
            Some(place) => {
                let file = self.session.origin.without_folder(self.content.locate(place).0);
                Panel::new(&format!("Source · {file}"), source_lines(&self.content, place, width, height))
            }
            None => {
                Panel::new("Source", vec![vec![Tone::Faint.on(" No line of content is behind this row.")]])
            }
        }
    }

    pub(super) fn nearby_panel(&mut self, area: Rect, node: Option<Node>) -> Panel {
        let (node, (_, cx)) = (node.filter(|_| !area.is_empty()), self.pane());
        let lines = node
            .and_then(|node| Graph::around(&cx, node, NEARBY))
            .map(|graph| graph.lines(&cx, size_within(area).1));
        Panel::new("Map", lines.unwrap_or_else(|| vec![vec![Tone::Faint.on(" This row is not on the map.")]]))
    }
}
