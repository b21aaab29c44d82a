//! The steps at which a value changed, to choose one from.

use crate::analysis::chart::sparkline;
use crate::content::Path;
use crate::session::{Session, StepId, Visit};
use crate::text::count;
use crate::tui::draw::scene::Panel;
use crate::tui::draw::style::Tone;

pub struct ValueHistory {
    value: String,
    visits: Vec<Visit>,
    numbers: Vec<f64>,
    inputs: Vec<Path>,
    selected: usize,
}

impl ValueHistory {
    pub fn new(value: String, visits: Vec<Visit>, inputs: Vec<Path>, cursor: StepId) -> Self {
        let values =
            visits.first().map(|first| first.from).into_iter().chain(visits.iter().map(|visit| visit.to));
        let selected = visits.partition_point(|visit| visit.step <= cursor).saturating_sub(1);
        Self {
            numbers: values.filter_map(|value| value.as_float()).collect(),
            value,
            visits,
            inputs,
            selected,
        }
    }

    pub fn scroll(&mut self, by: isize) {
        self.selected = self.selected.saturating_add_signed(by).min(self.visits.len().saturating_sub(1));
    }

    pub fn selected_step(&self) -> Option<StepId> {
        self.visits.get(self.selected).map(|visit| visit.step)
    }

    pub fn panel(&self, session: &mut Session, width: usize, height: usize) -> Panel {
        let mut lines = Vec::new();
        if self.visits.is_empty() {
            lines.push(vec![Tone::Faint.on(" No step on this branch has changed it.")]);
        } else if self.numbers.len() > 1 {
            lines.push(vec![
                Tone::Accent.on(format!(" {}", sparkline(&self.numbers, width.saturating_sub(2)))),
            ]);
        }
        let room = (height.saturating_sub(lines.len()) / 2).max(1);
        let first = self.selected.saturating_sub(room / 2).min(self.visits.len().saturating_sub(room));
        for (index, visit) in self.visits.iter().enumerate().skip(first).take(room) {
            let tone = if visit.step > session.cursor() { Tone::Faint } else { Tone::Plain };
            let (pointer, emphasis) = if index == self.selected { ("▸", Tone::Key) } else { (" ", tone) };
            let change = format!("{} → {}", visit.from.short(), visit.to.short());
            lines.push(vec![
                emphasis.on(format!("{pointer}{:>5}  {change:<18} ", visit.step)),
                tone.on(session.timeline().command(visit.step)),
            ]);
            let cause = session.cause(visit.step, &self.inputs).unwrap_or_default();
            lines.extend(
                (!cause.is_empty())
                    .then(|| vec![Tone::Faint.on(format!("{:8}via {}", "", cause.join(" ▸ ")))]),
            );
        }
        Panel::new(&format!("When {} changed · {}", self.value, count(self.visits.len(), "step")), lines)
    }
}
