//! Writes the branch, up to the cursor, as a script that replays to the same state.

use std::path::Path;

use super::commands::Answer;
use super::files::{file_name, quoted_file};
use super::{Compiled, Reply, Session, StepId, Twist};
use crate::diagnostic::Result;
use crate::language::{Access, Status, Word};
use crate::storage::EXPORT_HEADER;
use crate::text::{count, inert};

impl Session {
    pub(super) fn export(&mut self, path: &Path) -> Answer {
        let stem = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(|c: char| c == '"' || crate::text::is_active(c), "_");
        let mut lines = vec![EXPORT_HEADER.to_owned()];
        let mut saves = Vec::new();
        let depth = self.timeline.depth(self.cursor());
        for at in 0..=depth {
            let step = self.timeline.branch()[at];
            let mut beside = |suffix: &str, text: String| {
                let name = format!("{stem}.{step}{suffix}.json");
                saves.push((path.with_file_name(&name), text));
                quoted_file(&name)
            };
            lines.extend(self.export_command(step, &mut beside)?);
            let other_seed = step == StepId::START && self.replay.premises.seed != self.content().seed;
            if other_seed
                || self.replay.premises.pins.contains_key(&step) && self.verdict(step).twist != Twist::None
            {
                let state = self.state_at(step)?.clone();
                lines.push(format!("load {}", beside("-held", self.state_file(&state)?)));
            }
            lines.extend(self.timeline.labels_of(step).map(|label| format!("label {}", quoted_file(label))));
        }
        lines.extend(self.watches.iter().filter_map(|watch| self.expectation(watch)));
        let script: String = lines.iter().flat_map(|line| [inert(line), "\n".into()]).collect();
        self.desk.export(path, &script, &saves, &self.replay.premises.content)?;
        Ok(Reply::Done(format!("exported {} to {}", count(depth, "step"), file_name(path))))
    }

    /// `beside` stores a save next to the script, and gives its name.
    fn export_command(
        &mut self,
        step: StepId,
        beside: &mut impl FnMut(&str, String) -> String,
    ) -> Result<Option<String>> {
        if step == StepId::START {
            return Ok(None);
        }
        let (verdict, skipped) = (self.verdict(step), self.replay.premises.skips.contains(&step));
        let text = self.timeline.command(step);
        let command = match (
            self.replay.compiled(&self.timeline, self.timeline.line(step)),
            self.timeline.loaded(step),
        ) {
            _ if skipped => format!("# skipped: {text}"),
            (Compiled::Game(_), _) if verdict.status == Some(Status::Error) => format!("try {text}"),
            (Compiled::Game(_), _) => text.into(),
            (&Compiled::Load(scope), Some(snapshot)) => {
                let name = beside("", self.state_file(&snapshot.state(self.content())?)?);
                scope.map_or_else(|| format!("load {name}"), |scope| format!("load {name} {scope}"))
            }
            _ => format!("# names something gone: {text}"),
        };
        Ok(Some(
            self.timeline.note(step).map_or_else(|| command.clone(), |note| format!("{command}  # {note}")),
        ))
    }

    /// A watch as an `expect` of its present value. Step numbers differ in a replay, so it may not read them.
    fn expectation(&self, watch: &str) -> Option<String> {
        let expr = self.content().resolver().expression(Word::whole(watch)).ok()?;
        if expr.paths(None).iter().any(|path| path.field.access() == Access::Session) {
            return None;
        }
        let value = self.view().evaluate(&expr).ok()?.literal();
        Some(if expr.as_path().is_some() {
            format!("expect {watch} == {value}")
        } else {
            format!("expect ({watch}) == {value}")
        })
    }
}
