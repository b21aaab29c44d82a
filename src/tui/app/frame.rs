//! Puts the parts of the screen together into one frame.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::App;
use crate::content::Place;
use crate::engine::{Mark, Move, Note};
use crate::tui::draw::layout::size_within;
use crate::tui::draw::notes::note_lines;
use crate::tui::draw::paint::paint;
use crate::tui::draw::picture::{Format, picture};
use crate::tui::draw::scene::{Panel, Scene};
use crate::tui::draw::style::{Pieces, Tone, wrap};
use crate::tui::request::Request;
use crate::tui::screen::Side;
use crate::tui::screens::moves;

/// That of the first failing clause, or else of the subject.
fn place_of(notes: &[Note]) -> Option<Place> {
    notes.iter().filter(|note| note.mark == Mark::Fail).chain(notes).find_map(|note| note.place)
}

impl App {
    pub fn frame(&mut self) -> Buffer {
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1));
        paint(&self.scene(), &mut buffer);
        buffer
    }

    pub fn picture(&mut self, format: Format) -> String {
        picture(&self.frame(), format)
    }

    pub(in crate::tui) fn scene(&mut self) -> Scene {
        self.update();
        let (layout, width, name) = (self.layout(), self.text_width(), self.shown.to_string());
        let ((list_width, list_height), (pane, mut cx)) = (size_within(layout.list), self.pane());
        let ((list, rows), columns) = (pane.draw(&mut cx, &name, list_width, list_height), pane.columns());
        let (side, place) = self.side_panel(layout.side);
        let node = (!layout.source.is_empty()).then(|| self.selected_node()).flatten();
        let place = place.or_else(|| self.content.place_of_entity(node?.entity()?));
        let mut scene = Scene {
            layout,
            header: self.header(),
            tabs: self.tabs(),
            list,
            columns,
            rows,
            side,
            summary: self.summary_panel(layout.summary),
            source: self.source_panel(layout.source, place),
            nearby: self.nearby_panel(layout.nearby, node),
            watches: wrap(&self.watch_pieces(), width, 0),
            recent: self.recent_steps(layout.recent.height.into()),
            message: self.message_lines(),
            bottom: self.hints(width),
            overlay: self.overlay_panel(),
            ..Scene::default()
        };
        self.prompt.draw(&mut scene, width);
        scene
    }

    fn text_width(&self) -> usize {
        usize::from(self.size.0).saturating_sub(2).max(1)
    }

    pub(super) fn message_lines(&self) -> Vec<Pieces> {
        wrap(std::slice::from_ref(&self.message), self.text_width(), 0)
    }

    fn overlay_panel(&mut self) -> Option<Panel> {
        let (width, height) = size_within(self.layout().overlay);
        Some(self.overlay.as_mut()?.panel(&mut self.session, width, height))
    }

    /// Keeps text from being scrolled out of sight.
    pub(super) fn limit_scrolling(&mut self) {
        if self.overlay_panel().is_none() && self.inspector_offset > 0 {
            let ((width, height), notes) = (size_within(self.layout().side), self.inspect());
            let last = note_lines(&self.session, &notes, width, usize::MAX).len().saturating_sub(height);
            self.inspector_offset = self.inspector_offset.min(last);
        }
    }

    /// Why the selected row is as it is, and what Enter would do.
    pub(super) fn inspect(&mut self) -> Vec<Note> {
        let (pane, mut cx) = self.pane();
        let mut notes = pane.explain(&mut cx);
        let details = pane.details(&cx);
        details.rule.into_iter().for_each(|rule| moves::add_remedies(&cx, rule, &mut notes));
        // The clauses above say why a move is blocked.
        let is_explained =
            |rule| Some(rule) == details.rule && !Move::Rule(rule).is_open(self.session.view());
        if let Some((_, Request::Run(command))) = details.enter
            && !command.op.rule().is_some_and(is_explained)
        {
            notes.push(Note::new(Mark::Heading, format!("Enter: {}", command.text)));
            notes.extend(self.session.preview(&command.op).into_iter().map(|note| note.deeper(1)));
        }
        notes
    }

    /// The file and line that the inspector points to.
    pub(super) fn inspected_place(&mut self, notes: &[Note]) -> Option<(String, usize)> {
        self.details().site.or_else(|| {
            let (file, line) = self.content.locate(place_of(notes)?);
            Some((file.into(), line))
        })
    }

    /// With the place in content that it points to.
    fn side_panel(&mut self, area: Rect) -> (Panel, Option<Place>) {
        let (width, height) = size_within(area);
        if width == 0 || height == 0 {
            return (Panel::default(), None);
        }
        let (pane, mut cx) = self.pane();
        let own_lines = match pane.side(&mut cx, width, height) {
            Side::Panel(panel) => return (panel, None),
            Side::Lines(lines) => Some(lines),
            Side::Explanation => None,
        };
        let notes = self.inspect();
        let lines = own_lines
            .unwrap_or_else(|| note_lines(&self.session, &notes, width, self.inspector_offset + height));
        let panel = Panel::scrolled("Why", lines, self.inspector_offset, height);
        let place = self
            .inspected_place(&notes)
            .map(|(file, line)| format!("{}:{line}", self.session.origin.without_folder(&file)));
        let place = place
            .map(|it| if it.len() + 2 > width { it.rsplit('/').next().unwrap_or(&it).into() } else { it });
        let more = (!panel.footer.text().is_empty()).then(|| "J ↓".to_owned());
        let footer = Tone::Faint.on(place.into_iter().chain(more).collect::<Vec<_>>().join(" · "));
        (Panel { footer, ..panel }, place_of(&notes))
    }
}
