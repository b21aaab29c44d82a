//! Formats a reply as one JSON object, for a program at the other end of a pipe.

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::diagnostic::{Diagnostic, Error};
use crate::engine::{Change, Event, Note, Outcome};
use crate::explore::script_lines;
use crate::game::Explanation;
use crate::language::Status;
use crate::session::{Refusal, Reply, Session, StepId};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer<'a> {
    /// The common case, which is written with no tree in between.
    Step {
        #[serde(flatten)]
        outcome: Outcome,
        step: StepId,
        events: &'a [Event],
        changes: &'a [Change],
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        unlisted_events: Option<u64>,
    },
    Other(Json),
}

pub fn answer<'a>(session: &mut Session, answer: &'a Result<Reply, Refusal>) -> Answer<'a> {
    let step = session.cursor();
    let bare = |outcome, events| Answer::Step {
        outcome,
        step,
        events,
        changes: &[],
        message: None,
        unlisted_events: None,
    };
    let (status, mut fields) = match answer {
        Ok(Reply::Step(report)) => {
            return Answer::Step {
                outcome: report.ending.outcome,
                step,
                events: &report.trace.events,
                changes: &report.changes,
                message: report.ending.fault.as_ref().map(|fault| fault.describe(session.content())),
                unlisted_events: Some(report.trace.unlisted).filter(|&count| count > 0),
            };
        }
        Ok(Reply::Ran(outcome)) => return bare(*outcome, &[]),
        Ok(Reply::Assessed(outcome, event)) => return bare(*outcome, event.as_slice()),
        Ok(Reply::Nothing | Reply::Held) => (Status::Resolved, json!({})),
        Ok(Reply::Value(value)) => (Status::Resolved, json!({ "value": value })),
        Ok(Reply::Route(commands)) => {
            let moves: Vec<_> = commands.iter().map(|it| &it.text).collect();
            (Status::Resolved, json!({ "moves": moves, "lines": script_lines(commands) }))
        }
        Ok(Reply::Changes(changes)) => (Status::Resolved, json!({ "changes": changes })),
        Ok(Reply::Notes(notes)) => (Status::Resolved, json!({ "lines": lines(session, notes) })),
        Ok(Reply::Failed(message, notes)) => {
            (Status::Error, json!({ "message": message, "lines": lines(session, notes) }))
        }
        Ok(Reply::Done(message)) => (Status::Resolved, json!({ "step": step, "message": message })),
        Ok(Reply::Replayed { message, changed, first }) => {
            (Status::Resolved, json!({ "changed": changed, "first_changed": first, "message": message }))
        }
        Ok(Reply::History(_, visits, inputs)) => {
            let entry = |visit: &crate::session::Visit| {
                let via = session.cause(visit.step, inputs).unwrap_or_default();
                json!({ "step": visit.step, "command": session.timeline().command(visit.step), "from": visit.from, "to": visit.to, "via": via })
            };
            (Status::Resolved, json!({ "steps": visits.iter().map(entry).collect::<Json>() }))
        }
        Ok(Reply::Played(steps, failed)) => {
            let steps: Json = steps
                .iter()
                .map(|&step| json!({ "step": step, "command": session.timeline().command(step) }))
                .collect();
            let message = failed.as_ref().map(|report| report.failure(session.content()));
            (
                if failed.is_some() { Status::Error } else { Status::Resolved },
                json!({ "step": step, "steps": steps, "message": message }),
            )
        }
        Err(Refusal::SpanError(error)) => {
            let Diagnostic { message, hint, .. } = error.clone().unplaced();
            (Status::Error, json!({ "message": message, "hint": hint }))
        }
        Err(Refusal::Error(error @ Error(problems))) => {
            (Status::Error, json!({ "message": error.brief(), "problems": problems }))
        }
    };
    if let Some(object) = fields.as_object_mut() {
        object.shift_insert(0, "status".into(), json!(status));
    }
    Answer::Other(fields)
}

fn lines(session: &Session, notes: &[Note]) -> Json {
    json!(Explanation::new(session.content(), notes).lines)
}
