//! All that there is to say of one step, made by running it under an observer.

use std::cell::RefCell;

use super::replay::Head;
use super::{Replay, StepId, StepKind, Timeline};
use crate::content::Content;
use crate::engine::{Cause, Change, Detail, Ending, Engine, Mark, Note, Outcome, Silent, Stopped, Trace};

use crate::content::Path;
use crate::engine::Event;
use crate::text::{count, quote};

/// All that there is to say of one step.
#[derive(Debug)]
pub struct Report {
    pub step: StepId,
    pub ending: Ending,
    pub kind: StepKind,
    pub changes: Vec<Change>,
    pub trace: Trace,
}

/// Runs a step whose parent the head stands at.
pub(super) fn report(
    replay: &mut Replay,
    timeline: &Timeline,
    head: &mut Head,
    step: StepId,
    detail: Detail,
) -> Result<Report, Stopped> {
    let trace = RefCell::new(Trace::new(detail));
    let ending = replay.advance(timeline, head, step, &trace)?;
    Ok(Report {
        step,
        ending,
        kind: replay.summary(step).kind,
        changes: head.engine.changes(),
        trace: trace.into_inner(),
    })
}

/// Reports on any step, moving the head to it.
pub(super) fn revisit(
    replay: &mut Replay,
    timeline: &Timeline,
    head: &mut Head,
    step: StepId,
) -> Result<Report, Stopped> {
    if step != StepId::START {
        replay.travel(timeline, head, timeline.parent(step))?;
        return report(replay, timeline, head, step, Detail::Reasons);
    }
    let mut report =
        Report { kind: replay.summary(step).kind, ..Report::bare(step, Outcome::RESOLVED.into()) };
    if report.kind == StepKind::Drifted
        && let Ok(mut fresh) = Engine::new(replay.inputs.content.clone(), replay.inputs.seed)
    {
        replay.hold(step, &mut fresh, Silent);
        report.changes = fresh.changes();
    }
    Ok(report)
}

impl Report {
    pub(super) fn bare(step: StepId, ending: Ending) -> Self {
        Self {
            step,
            ending,
            kind: StepKind::Ordinary,
            changes: Vec::new(),
            trace: Trace::new(Detail::Events),
        }
    }

    /// How it ended, in words.
    pub fn describe_ending(&self, content: &Content) -> String {
        match self.kind {
            StepKind::Skipped => "skipped".into(),
            StepKind::Drifted if self.step == StepId::START => {
                "pinned to a stored state, which differs from a new world".into()
            }
            StepKind::Drifted => format!(
                "{}, then pinned to a state that the history does not lead to",
                self.ending.describe(content)
            ),
            StepKind::Ordinary | StepKind::Gone => self.trace.describe(&self.ending, content),
        }
    }

    /// Why the step stops a script.
    pub fn failure(&self, content: &Content) -> String {
        match self.broken_invariants().next() {
            Some(invariant) => format!("it broke the invariant {}", quote(invariant)),
            None => self.describe_ending(content),
        }
    }

    /// The invariants that the step broke.
    pub fn broken_invariants(&self) -> impl Iterator<Item = &'static str> {
        self.trace.events.iter().filter_map(|event| {
            if let Event::Broken { invariant } = event { Some(invariant.as_str()) } else { None }
        })
    }

    /// The outcome, the changes and the events.
    pub fn notes(&self, content: &Content) -> Vec<Note> {
        let passed = self.ending.outcome.is_resolved();
        let verdict = Note::check(passed, self.describe_ending(content)).at(self
            .ending
            .fault
            .as_ref()
            .and_then(|it| it.place));
        let changes = self.changes.iter().take(Trace::NOTES).map(|change| Note::new(Mark::Change, change));
        let mut tally = indexmap::IndexMap::<_, usize>::new();
        // Progress is among the changes already.
        for event in
            self.trace.events.iter().take(2 * Trace::NOTES).filter(|it| !matches!(it, Event::Progressed(_)))
        {
            *tally.entry(event.to_string()).or_default() += 1;
        }
        let events = tally.into_iter().map(|(event, times)| {
            Note::new(Mark::Event, if times > 1 { format!("{event} (×{times})") } else { event })
        });
        let more = |left: usize, noun| {
            (left > 0).then(|| Note::new(Mark::Aside, format!("and {} more", count(left, noun))))
        };
        let unlisted =
            self.trace.events.len().saturating_sub(2 * Trace::NOTES) + self.trace.unlisted as usize;
        ([verdict].into_iter().chain(changes))
            .chain(more(self.changes.len().saturating_sub(Trace::NOTES), "change"))
            .chain(events)
            .chain(more(unlisted, "event"))
            .collect()
    }

    /// The chain of hooks behind this step's writes to any of `inputs`.
    pub fn cause(&self, inputs: &[Path]) -> Cause {
        let written = self.changes.iter().filter_map(|change| change.at).filter(|path| inputs.contains(path));
        written
            .filter_map(|path| self.trace.causes.get(&path))
            .max_by_key(|chain| chain.len())
            .cloned()
            .unwrap_or_default()
    }
}
