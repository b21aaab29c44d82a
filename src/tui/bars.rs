//! The lines above and below the panes: the header, the tabs, the watches, the latest steps and the hints.

use super::keymap::{self, Action};
use super::scene::Tab;
use super::style::{Piece, Pieces, Tone};
use super::{App, Screen};
use crate::language::Word;
use crate::session::{StepId, file_name};
use crate::storage::Origin;
use crate::text::count;

impl App {
    pub(super) fn header(&self) -> (Pieces, Pieces) {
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
            None if left.iter().map(Piece::width).sum::<usize>() + 14 > self.size.0.into() => {
                Piece::default()
            }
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

    pub(super) fn watch_pieces(&self) -> Pieces {
        let content = self.session.content();
        let watch = |text: &String| {
            let expr = content.resolver().without_suggestions().expression(Word::whole(text)).ok();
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
    pub(super) fn recent(&mut self, rows: usize) -> Vec<Pieces> {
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
    pub(super) fn hints(&self, width: usize) -> Pieces {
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
