//! Replays a save's history, to see whether it still leads to the stored state.

use super::{Code, Finding};
use crate::engine::{Change, Engine, ProgressHandle};
use crate::session::{Replay, ReplayInputs, StepId, StepKind, Timeline};
use crate::storage::save::Envelope;
use crate::text::count;

pub fn check(stored: &Engine, envelope: &Envelope) -> Vec<Finding> {
    let corrupt =
        |why: String| vec![Finding::new(Code::Corrupt, "history", format!("is not readable: {why}"))];
    let history = match envelope.history() {
        Ok(Some(history)) => history,
        Ok(None) => return Vec::new(),
        Err(why) => return corrupt(why),
    };
    let (content, timeline) = (stored.content(), Timeline::from_history(&history));
    let inputs = ReplayInputs::of_history(content.clone(), &history);
    let (mut replay, mut head) =
        match inputs.check_pins().and_then(|()| Replay::new(inputs, ProgressHandle::default())) {
            Ok(started) => started,
            Err(error) => return corrupt(error.brief()),
        };
    if replay.travel(&timeline, &mut head, StepId(history.cursor)).is_err() {
        return Vec::new();
    }
    let mut changes = head.engine.state().changes_to(stored.state(), content);
    changes.retain(|change| change.at.is_some());
    let path = &timeline.branch()[..=timeline.depth(head.at)];
    let gone = path.iter().find(|&&step| replay.summary(step).kind == StepKind::Gone);
    let hint = gone.map(|&step| {
        format!(
            "step {step}, {}, names something that content lacks",
            crate::text::quote(timeline.command(step))
        )
    });
    let unknown = history.unknown.keys().map(|name| format!("history.{name}"));
    let unknown =
        unknown.map(|name| Finding::new(Code::UnknownField, name, "is not a field that Milepost knows"));
    drift(&changes).map(|finding| finding.hint(hint)).into_iter().chain(unknown).collect()
}

/// `changes` go from what the history leads to, to what is stored.
pub fn drift(changes: &[Change]) -> Option<Finding> {
    let example = changes.iter().find(|change| change.is_shown()).or(changes.first())?;
    let others = if changes.len() > 1 {
        format!("; {} in all", count(changes.len(), "difference"))
    } else {
        String::new()
    };
    let message = format!("is {} in the save, but the history leads to {}{others}", example.to, example.from);
    let mut finding =
        Finding { at: example.at.map(Into::into), ..Finding::new(Code::Drift, &example.path, message) };
    finding.values.extend([("stored".into(), example.to), ("replayed".into(), example.from)]);
    Some(finding)
}
