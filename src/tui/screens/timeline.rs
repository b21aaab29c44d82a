//! Timeline: every step of the tree in the order made, with what it changed.

use super::filter::Filter;
use crate::engine::Event;
use crate::language::Status;
use crate::session::{StepId, StepKind, StepSummary};
use crate::tui::App;
use crate::tui::item::Item;
use crate::tui::scene::Row;
use crate::tui::style::{Piece, Tone};

/// Changes and events that a row lists; the inspector has them all.
const LISTED: usize = 12;

/// The glyph for how a step ended, and words that a filter finds it by.
fn standing(summary: StepSummary) -> (&'static str, Tone, &'static str) {
    match (summary.kind, summary.status) {
        (StepKind::Skipped, _) => ("⊘", Tone::Faint, "skipped"),
        (StepKind::Gone, _) => ("?", Tone::Bad, "gone error"),
        _ if summary.diverged => ("≠", Tone::Bad, "divergence"),
        _ if summary.broke => ("!", Tone::Bad, "invariant broken"),
        (_, Some(Status::Error)) => ("✗", Tone::Bad, "error failed"),
        (_, Some(Status::Blocked)) => ("✗", Tone::Bad, "blocked"),
        (_, Some(Status::Reused | Status::Complete)) => ("=", Tone::Faint, "reused"),
        _ => ("", Tone::Plain, "resolved"),
    }
}

impl App {
    pub(super) fn step_row(&mut self, step: StepId) -> Row {
        let effect = self.step_effect(step);
        let (session, timeline) = (&self.session, self.session.timeline());
        let (parent, on_branch) = (timeline.parent(step), timeline.is_on_branch(step));
        let node = match step {
            _ if self.pane().marked == Some(Item::Step(step)) => Tone::Changed.on("◆"),
            _ if step == session.cursor() => Tone::Key.on("◉"),
            _ if !on_branch => Tone::Faint.on("┆"),
            _ if !timeline.fork(step).is_empty() => Tone::Accent.on("├"),
            _ => Tone::Plain.on("│"),
        };
        let (glyph, tone, _) = standing(session.summary(step));
        let is_current = on_branch && step <= session.cursor();
        let command = if step == StepId::START { "start" } else { timeline.command(step) };
        let tags = (timeline.labels_of(step).map(|label| format!("[{label}]")))
            .chain((step.0 > parent.0 + 1).then(|| format!("↳ from {parent}")))
            .chain(
                Some(timeline.fork(step))
                    .filter(|it| !it.is_empty())
                    .map(|it| format!("forks {} ways", it.len())),
            )
            .chain(session.pinned_steps().any(|it| it == step).then(|| "pinned".into()))
            .chain(timeline.note(step).map(|note| format!("# {note}")));
        let text = tags.chain([effect.text().into()]).collect::<Vec<String>>().join("  ");
        let cells = vec![
            Tone::Faint.on(step.to_string()),
            if glyph.is_empty() { node.tone } else { tone }.on(format!("{}{glyph}", node.text())),
            if is_current { Tone::Plain } else { Tone::Faint }.on(command),
            if is_current || effect.tone == Tone::Bad { effect.tone } else { Tone::Faint }.on(text),
        ];
        Row { cells, selected: false, changed: session.ends_differently(step) }
    }

    /// What a step did, on one line.
    pub(in crate::tui) fn step_effect(&mut self, step: StepId) -> Piece {
        let Ok(report) = self.session.report(step) else { return Piece::default() };
        if !report.ending.outcome.is_resolved() || report.kind == StepKind::Skipped {
            return Tone::from(report.ending.outcome)
                .on(self.session.origin.without_folder(&report.describe_ending(self.session.content())));
        }
        let events = &report.trace.events;
        let alarms = events
            .iter()
            .filter(|it| matches!(it, Event::Broken { .. } | Event::Diverged { .. } | Event::Lost(_)));
        let published = events
            .iter()
            .filter(|it| matches!(it, Event::Progress(_)))
            .take(1)
            .map(|_| "⚑ published".to_owned());
        let changes = report
            .changes
            .iter()
            .filter(|it| !it.path.ends_with(".ahead"))
            .take(LISTED)
            .map(ToString::to_string);
        let others = events.iter().filter(|_| report.changes.is_empty()).take(1).map(ToString::to_string);
        let drift = (report.kind == StepKind::Drifted).then(|| "drift".to_owned());
        let parts: Vec<_> = alarms
            .clone()
            .take(LISTED)
            .map(ToString::to_string)
            .chain(drift)
            .chain(published)
            .chain(changes)
            .chain(others)
            .collect();
        if alarms.count() > 0 { Tone::Bad } else { Tone::Plain }.on(parts.join(" · "))
    }

    /// Steps whose command, ending, note or label matches. Each distinct text is matched once.
    pub(super) fn matching_steps(&self, filter: &Filter) -> Vec<Item> {
        let timeline = self.session.timeline();
        let lines: Vec<_> = timeline.lines().map(|line| filter.matches(line)).collect();
        let labelled: Vec<_> =
            timeline.labels.iter().filter(|(name, _)| filter.matches(name)).map(|(_, &step)| step).collect();
        let mut endings = rustc_hash::FxHashMap::default();
        let matches = |&step: &StepId| {
            let (_, _, words) = standing(self.session.summary(step));
            lines[timeline.line(step).index()]
                || *endings.entry(words.as_ptr()).or_insert_with(|| filter.matches(words))
                || timeline.note(step).is_some_and(|note| filter.matches(note))
                || labelled.contains(&step)
        };
        (0..=timeline.newest().0).map(StepId).filter(matches).map(Item::Step).collect()
    }
}
