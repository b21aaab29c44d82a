//! One frame as plain data. Only the visible rows are made.

use std::ops::Range;

use super::item::Item;
use super::layout::{self, Layout};
use super::prompt::Prompt;
use super::screens::Column;
use super::style::{Piece, Pieces, Tone, wrap};
use super::{App, Screen};

#[derive(Default)]
pub struct Scene {
    pub layout: Layout,
    /// The left and the right end of the top line.
    pub header: (Pieces, Pieces),
    pub tabs: Vec<Tab>,
    /// With no rows, its lines say what would fill it.
    pub list: Panel,
    pub columns: &'static [Column],
    pub rows: Vec<Row>,
    pub side: Panel,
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
}

pub struct Tab {
    pub label: Piece,
    pub columns: Range<u16>,
    /// `None` for the profile switcher.
    pub screen: Option<Screen>,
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

/// Completions that show at once.
const POPUP_ROWS: usize = 8;

impl App {
    pub(super) fn scene(&mut self) -> Scene {
        self.catch_up();
        let layout = self.layout();
        let width = usize::from(self.size.0).saturating_sub(2).max(1);
        let (list, overlay) = (layout::inside(layout.list), layout::inside(layout.overlay));
        let (offset, selected) = (self.pane().offset, self.pane().index);
        let items: Vec<_> = self.listing.from(offset).take(list.height.into()).collect();
        let rows = (offset..)
            .zip(items)
            .map(|(index, item)| Row { selected: index == selected, ..self.row(item) })
            .collect();
        let mut scene = Scene {
            layout,
            header: self.header(),
            tabs: self.tabs(),
            list: self.list_panel(list.width.into()),
            columns: self.screen.columns(),
            rows,
            side: self.side_panel(layout),
            watches: wrap(&self.watch_pieces(), width, 0),
            recent: self.recent(layout.recent.height.into()),
            message: self.message_lines(),
            overlay: self.overlay_panel(overlay.width.into(), overlay.height.into()),
            ..Scene::default()
        };
        match &self.prompt {
            Some(prompt) => scene.show_prompt(prompt, width),
            None => scene.bottom = self.hints(width),
        }
        scene
    }

    fn list_panel(&self, width: usize) -> Panel {
        let (pane, rows) = (self.pane(), self.listing.len());
        let empty = match (rows, pane.filter.is_empty()) {
            (0, true) => self.empty_text(),
            (0, false) => "No row matches the filter. Esc clears it.",
            _ => "",
        };
        let filter = if pane.filter.is_empty() { String::new() } else { format!("/{} · ", pane.filter) };
        let overflows = rows > layout::inside(self.layout().list).height.into() || !filter.is_empty();
        let footer = Tone::Faint.on(if overflows {
            format!("{filter}{} of {rows}", (pane.index + 1).min(rows))
        } else {
            filter
        });
        Panel {
            footer,
            ..Panel::new(&self.title(), wrap(&[Tone::Faint.on(format!(" {empty}"))], width.max(1), 1))
        }
    }

    fn side_panel(&mut self, layout: Layout) -> Panel {
        let inside = layout::inside(layout.side);
        let (width, height) = (usize::from(inside.width), usize::from(inside.height));
        if inside.is_empty() {
            return Panel::default();
        }
        if self.screen == Screen::Balance {
            return self.chart_panel(width, height);
        }
        let notes = self.inspect();
        let lines = self
            .beside_old(width)
            .unwrap_or_else(|| self.note_lines(&notes, width, self.inspector_offset + height));
        let mut panel = Panel::scrolled("Why", lines, self.inspector_offset, height);
        let place = self
            .place_among(&notes)
            .map(|(file, line)| format!("{}:{line}", self.session.origin.without_folder(&file)));
        let more = (!panel.footer.text().is_empty()).then(|| "J ↓".to_owned());
        panel.footer = Tone::Faint.on(place.into_iter().chain(more).collect::<Vec<_>>().join(" · "));
        panel
    }

    /// On a wide screen, a step that ends differently is shown in two columns.
    fn beside_old(&mut self, width: usize) -> Option<Vec<Pieces>> {
        let Some(Item::Step(step)) = self.pane().item.filter(|_| width >= 60) else { return None };
        let before = self.session.notes_before(step).ok()??;
        let now: Vec<_> = self
            .session
            .report(step)
            .ok()?
            .notes(self.session.content())
            .into_iter()
            .map(|it| it.at(None))
            .collect();
        let half = width / 2;
        let [left, right] =
            [("before", &before, &now), ("now", &now, &before)].map(|(heading, ours, theirs)| {
                let lines = ours.iter().flat_map(|note| {
                    let mut lines = self.note_lines(std::slice::from_ref(note), half - 1, usize::MAX);
                    lines
                        .iter_mut()
                        .flatten()
                        .filter(|_| !theirs.contains(note))
                        .for_each(|piece| piece.tone = Tone::Changed);
                    lines
                });
                [vec![Tone::Strong.on(format!(" {heading}"))]].into_iter().chain(lines).collect::<Vec<_>>()
            });
        let join = |index: usize| {
            let mut line = left.get(index).cloned().unwrap_or_default();
            let used: usize = line.iter().map(Piece::width).sum();
            line.push(Tone::Faint.on(format!("{:>1$}", "│", half.saturating_sub(used))));
            line.into_iter().chain(right.get(index).cloned().unwrap_or_default()).collect()
        };
        let heading = vec![Tone::Strong.on(format!(" {}", self.session.describe(step)))];
        Some([heading].into_iter().chain((0..left.len().max(right.len())).map(join)).collect())
    }
}

impl Scene {
    fn show_prompt(&mut self, prompt: &Prompt, width: usize) {
        let label = Tone::Key.on(prompt.purpose.label());
        let room = width.saturating_sub(label.width()).max(1);
        let (hidden, mut skipped) = (prompt.input.visual_scroll(room), 0);
        let is_hidden = |c: &char| {
            skipped += super::columns(c.encode_utf8(&mut [0; 4]));
            skipped <= hidden
        };
        let visible: String = prompt.input.value().chars().skip_while(is_hidden).collect();
        self.cursor =
            Some((1 + label.width() + prompt.input.visual_cursor().saturating_sub(hidden)).min(width + 1)
                as u16);
        self.bottom = vec![label, if prompt.is_stale { Tone::Strong } else { Tone::Plain }.on(visible)];
        let completions = &prompt.completions;
        if let Some(usage) = &completions.usage {
            self.message = vec![vec![Tone::Faint.on(usage)]];
        }
        let first = completions.chosen.map_or(0, |chosen| (chosen + 1).saturating_sub(POPUP_ROWS));
        let shown = completions.candidates.iter().enumerate().skip(first).take(POPUP_ROWS);
        let column =
            shown.clone().map(|(_, it)| Tone::Plain.on(&it.text).width()).max().unwrap_or(0).min(width / 2);
        let line = |(index, it): (usize, &super::complete::Candidate)| {
            let (pointer, tone) =
                if completions.chosen == Some(index) { ("▸", Tone::Key) } else { (" ", Tone::Plain) };
            let name = tone.on(format!("{pointer}{}", it.text));
            let gap = (column + 3).saturating_sub(name.width()).max(1);
            vec![name, Tone::Faint.on(format!("{:gap$}{}", "", it.help))]
        };
        self.popup = shown.map(line).collect();
    }
}
