//! Reports the parts of a file that have no place in the world.

use super::{Code, Finding};
use crate::engine::{UnknownData, View};
use crate::storage::{ImportFault, Imported};
use crate::text::{nearest, quote};

/// Likely renames are looked for this many times in a save, since each search reads a whole section.
const GUESSES: usize = 50;

/// What the state keeps beside its cells, and the unknown `fields` around it.
pub fn unknown_parts(view: View, fields: impl Iterator<Item = String>) -> Vec<Finding> {
    let content = view.content;
    let describe = |(index, (keys, extra)): (usize, (&Vec<String>, &crate::engine::Extra))| {
        let place = format!("state.{}", keys.join("."));
        match &extra.cause {
            UnknownData::UnknownField => {
                Finding::new(Code::UnknownField, place, "is not a field that Milepost knows")
            }
            UnknownData::Superseded(kind, current) => Finding::new(
                Code::SupersededId,
                place,
                format!("is an earlier id of the {kind} {}", quote(current)),
            ),
            UnknownData::UnknownId(kind, id) => {
                let meant = (index < GUESSES)
                    .then(|| nearest(id, content.entries(*kind).iter().map(|it| it.id)))
                    .flatten();
                let hint = meant.map(|it| {
                    format!(
                        "if it was renamed to {}, give that {kind} `\"was\": [{:?}]`",
                        quote(it),
                        crate::text::clip(id, 80)
                    )
                });
                Finding::new(
                    Code::UnknownId,
                    place,
                    format!("is for the {kind} {}, which content lacks", quote(id)),
                )
                .hint(hint)
            }
            UnknownData::Misfit(path) => {
                let message = format!("does not fit: {}", content.misfit(*path, extra.json.get()));
                Finding { at: Some((*path).into()), ..Finding::new(Code::Misfit, place, message) }
            }
        }
    };
    let is_current = |(_, (_, extra)): &(usize, (&Vec<String>, &crate::engine::Extra))| !matches!(extra.cause, UnknownData::Misfit(path) if view.get(path) != content.start.get(path));
    let around =
        fields.map(|name| Finding::new(Code::UnknownField, name, "is not a field that Milepost knows"));
    view.state.lists.extras.iter().enumerate().filter(is_current).map(describe).chain(around).collect()
}

pub fn imported(import: &Imported) -> Vec<Finding> {
    let problems = import.problems.iter().map(|problem| {
        let code = match problem.fault {
            ImportFault::UnknownId => Code::UnknownId,
            ImportFault::Misfit => Code::Misfit,
            ImportFault::Unmatched => Code::Unmatched,
        };
        Finding::new(code, &problem.pointer, format!("was not imported: {}", problem.message))
            .hint(problem.hint.clone())
    });
    let unmapped = import
        .unmapped
        .iter()
        .take(crate::limits::PROBLEMS)
        .map(|pointer| Finding::new(Code::Unmapped, pointer, "is not mapped"));
    problems.chain(unmapped).collect()
}
