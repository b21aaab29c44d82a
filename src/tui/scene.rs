//! One frame as plain data. Only the visible rows are made.

use std::ops::Range;

use super::item::Item;
use super::keymap::{self, Action};
use super::layout::{self, Layout};
use super::prompt::Prompt;
use super::screens::Column;
use super::style::{Piece, Pieces, Tone, wrap};
use super::{App, Screen};
use crate::language::Word;
use crate::session::{StepId, file_name};
use crate::storage::Origin;
use crate::text::count;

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

    fn header(&self) -> (Pieces, Pieces) {
        let (session, view) = (&self.session, self.view());
        let name = match (&session.file, &session.origin) {
            (Some(file), _) => file_name(file),
            (None, Origin::Demo) => "demo".into(),
            (None, Origin::Folder(_)) if session.imported.is_some() => "imported".into(),
            (None, Origin::Folder(_)) => "new world".into(),
        };
        let [day, stage] =
            [crate::language::Field::Day, crate::language::Field::Stage].map(|field| view.get(field.into()));
        let mut left = vec![
            Tone::Key.on("milepost "),
            Tone::Strong.on(format!(
                " {}{}  ",
                crate::text::clip(&name, 24),
                if session.is_unsaved() { "*" } else { "" }
            )),
            Tone::Plain.on(format!(
                "day {day} · stage {stage} · step {} of {}",
                session.cursor(),
                session.timeline().newest()
            )),
        ];
        left.extend(session.holding_pin().map(|step| Tone::Accent.on(format!(" · pinned at {step}"))));
        left.extend(self.following.as_ref().map(|_| Tone::Accent.on(" · following")));
        let right = match &session.broken_content {
            Some(error) => Tone::Bad.on(format!("✗ content: {}", count(error.0.len(), "error"))),
            None => Tone::Faint.on("content ok"),
        };
        (left, vec![right])
    }

    /// The screens' tabs and the profile switcher. Names are dropped where they do not fit.
    pub(super) fn tabs(&self) -> Vec<Tab> {
        let label = |screen: Screen, named: bool| {
            let alarm =
                Some(self.problems.errors()).filter(|&errors| screen == Screen::Problems && errors > 0);
            let name = if named || screen == self.screen { format!(" {screen}") } else { String::new() };
            let tone = if alarm.is_some() { Tone::Bad } else { Tone::Plain };
            tone.on(format!(
                "{}{name}{}",
                screen as usize + 1,
                alarm.map(|errors| format!("({errors})")).unwrap_or_default()
            ))
        };
        let (screens, width) = (self.screens(), usize::from(self.size.0));
        let needed = |gap: usize| screens.iter().map(|&it| label(it, true).width() + gap).sum::<usize>();
        let (named, gap) = (needed(1) <= width, if needed(2) + 12 <= width { 2 } else { 1 });
        let mut at = 1;
        let mut tabs = Vec::new();
        for &screen in &screens {
            let label = label(screen, named);
            let end = at + label.width();
            tabs.push(Tab {
                label,
                columns: at as u16..end as u16,
                screen: Some(screen),
                active: screen == self.screen,
            });
            at = end + if named { gap } else { 2 };
        }
        let switcher = self.profile.map(|it| {
            Tone::Accent.on(format!("‹ {} ›", crate::text::clip(self.session.content().title(it), 24)))
        });
        tabs.extend(switcher.filter(|label| at + label.width() < width).map(|label| Tab {
            columns: (width - 1 - label.width()) as u16..self.size.0 - 1,
            label,
            screen: None,
            active: false,
        }));
        tabs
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
        let before = self.session.summary_before(step).ok()??;
        let now: Vec<_> = self
            .session
            .report(step)
            .ok()?
            .summary(self.session.content())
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

    pub(super) fn watch_pieces(&self) -> Pieces {
        let content = self.session.content();
        let watch = |text: &String| {
            let expr = content.resolver().terse().expression(Word::whole(text)).ok();
            let value = expr.as_ref().and_then(|expr| self.view().evaluate(expr).ok());
            let changed =
                expr.is_some_and(|expr| expr.paths(None).into_iter().any(|path| self.just_changed(path)));
            let tone = if changed { Tone::Changed } else { Tone::Strong };
            [
                Tone::Accent.on(format!("{text} = ")),
                tone.on(format!("{}   ", value.map_or_else(|| "?".into(), |it| it.short()))),
            ]
        };
        self.session.watches.iter().take(32).flat_map(watch).collect()
    }

    /// The steps that led to the cursor, oldest first.
    fn recent(&mut self, rows: usize) -> Vec<Pieces> {
        let timeline = self.session.timeline();
        let back = std::iter::successors(Some(self.session.cursor()), |&step| Some(timeline.parent(step)));
        let steps: Vec<_> = back.take_while(|&step| step != StepId::START).take(rows).collect();
        let mut line = |step: StepId| {
            let command = format!("{:<20}  ", crate::text::clip(self.session.timeline().command(step), 36));
            vec![Tone::Faint.on(format!("{step:>3}  ")), Tone::Plain.on(command), self.step_effect(step)]
        };
        let lines: Vec<_> = steps.iter().rev().map(|&step| line(step)).collect();
        std::iter::repeat_n(Pieces::new(), rows - lines.len()).chain(lines).collect()
    }

    /// Whole hints are dropped, the least useful first, until the rest fit.
    fn hints(&self, width: usize) -> Pieces {
        let mut hints: Vec<(u8, String, String)> = match (&self.overlay, self.count) {
            (Some(overlay), _) => {
                overlay.hints().iter().map(|&(key, word)| (0, key.into(), word.into())).collect()
            }
            (None, Some(count)) => vec![(
                0,
                format!("×{}", if count > 0 { count.to_string() } else { String::new() }),
                "type a count, then the key to repeat".into(),
            )],
            (None, None) => {
                let enter = self.enter_hint();
                let is_useful = |binding: &&keymap::Binding| match binding.action {
                    _ if binding.hint.is_empty() || !binding.works_on(self.screen) => false,
                    Action::Edit => {
                        enter.as_deref() != Some("edit")
                            && self
                                .pane()
                                .item
                                .is_some_and(|it| it.editable(self.profile, self.view()).is_some())
                    }
                    Action::When => self.selected_path().is_some(),
                    Action::NextProfile => self.screen <= Screen::Skills,
                    _ => true,
                };
                let rank = |binding: &keymap::Binding| match binding.action {
                    Action::Help | Action::Quit | Action::Undo => 1,
                    _ if !binding.screens.is_empty() => 2,
                    Action::Morning | Action::Command | Action::Redo => 3,
                    _ => 4,
                };
                let bound = keymap::bindings()
                    .filter(is_useful)
                    .map(|it| (rank(it), it.labels().swap_remove(0), it.hint.into()));
                enter.clone().map(|word| (0, "Enter".into(), word)).into_iter().chain(bound).collect()
            }
        };
        let length = |hints: &[(u8, String, String)]| {
            hints.iter().map(|(_, key, word)| key.chars().count() + word.len() + 3).sum::<usize>()
        };
        while let Some(least) =
            (0..hints.len()).max_by_key(|&at| hints[at].0).filter(|_| length(&hints) > width + 2)
        {
            hints.remove(least);
        }
        hints
            .into_iter()
            .flat_map(|(_, key, word)| [Tone::Key.on(key), Tone::Plain.on(format!(" {word}  "))])
            .collect()
    }
}

impl Scene {
    fn show_prompt(&mut self, prompt: &Prompt, width: usize) {
        let label = Tone::Key.on(prompt.purpose.label());
        let room = width.saturating_sub(label.width()).max(1);
        let (hidden, mut skipped) = (prompt.input.visual_scroll(room), 0);
        let is_hidden = |c: &char| {
            skipped += unicode_width::UnicodeWidthChar::width(*c).unwrap_or(0);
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
