//! Writes the branch, up to the cursor, as a script that replays to the same state.

use std::path::Path;

use super::files::{file_name, quoted_file};
use super::{Answer, Compiled, Reply, Session, StepId, StepKind};
use crate::diagnostic::Result;
use crate::language::Word;
use crate::limits;
use crate::storage::{Output, Overwrite, checksum, disk};
use crate::text::{count, escape_controls};

/// The first line of an export. The checksums of the rest, and of the saves beside it, follow on that line.
const HEADER: &str = "# Exported by Milepost. Checksums:";

/// The checksums of the files that an earlier export to `path` wrote; none if it was edited since.
fn earlier_checksums(path: &Path) -> Option<Vec<u64>> {
    let earlier = path.is_file().then(|| disk::read(path, limits::FILE_BYTES))?.ok()?.text;
    let (header, body) = earlier.strip_prefix(HEADER)?.split_once('\n')?;
    let listed =
        header.split_whitespace().map(|sum| u64::from_str_radix(sum, 16).ok()).collect::<Option<Vec<_>>>()?;
    listed
        .contains(&checksum(&body.replace("\r\n", "\n")))
        .then(|| [listed, vec![checksum(&earlier)]].concat())
}

pub struct Script {
    pub lines: Vec<String>,
    /// Each with its text.
    pub saves: Vec<(std::path::PathBuf, String)>,
}

impl Session {
    /// The lines that replay the branch as a script at `path`, and the saves that they load from beside it.
    pub fn script(&mut self, path: &Path) -> Result<Script> {
        let stem = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(|c: char| c == '"' || crate::text::is_active(c), "_");
        let mut lines = Vec::new();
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
            let other_seed = step == StepId::START && self.replay.inputs.seed != self.content().seed;
            if other_seed
                || self.replay.inputs.pins.contains_key(&step)
                    && self.summary(step).kind != StepKind::Ordinary
            {
                let state = self.state_at(step)?.clone();
                lines.push(format!(
                    "{}load {}",
                    if self.summary(step).broke { "try " } else { "" },
                    beside("-held", self.state_file(&state)?)
                ));
            }
            lines.extend(self.timeline.labels_of(step).map(|label| format!("label {}", quoted_file(label))));
        }
        lines.extend(self.watches.iter().filter_map(|watch| self.expectation(watch)));
        Ok(Script { lines, saves })
    }

    pub(super) fn export(&mut self, path: &Path, overwrite: Overwrite) -> Answer {
        let (Script { lines, saves }, depth) = (self.script(path)?, self.timeline.depth(self.cursor()));
        let body: String = lines.iter().flat_map(|line| [escape_controls(line), "\n".into()]).collect();
        let texts = [&body].into_iter().chain(saves.iter().map(|(_, text)| text));
        let checksums: String = texts.map(|text| format!(" {:016x}", checksum(text))).collect();
        let (mut files, earlier) = (saves, earlier_checksums(path).unwrap_or_default());
        files.push((path.into(), format!("{HEADER}{checksums}\n{body}")));
        let output = Output::Export(&self.replay.inputs.content, &earlier);
        // All are checked first, so that a refusal leaves no half of an export.
        let checked = files
            .iter()
            .try_for_each(|(file, text)| self.guard.check(file, text, output, overwrite).map(drop));
        checked
            .and_then(|()| {
                files.iter().try_for_each(|(file, text)| self.guard.write(file, text, output, overwrite))
            })
            .map_err(|refused| refused.hinting("export!"))?;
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
        let (ending, _) = self.rerun(step, |_, _| {})?;
        let skipped = self.replay.inputs.skips.contains(&step);
        let text = self.timeline.command(step);
        let command = match (
            self.replay.compiled(&self.timeline, self.timeline.line(step)),
            self.timeline.loaded(step),
        ) {
            _ if skipped => format!("# skipped: {text}"),
            (Compiled::Game(_), _) => ending.script_line(text),
            (&Compiled::Load(scope), Some(snapshot)) => {
                let name = beside("", self.state_file(&snapshot.state(self.content())?)?);
                ending.script_line(
                    &scope.map_or_else(|| format!("load {name}"), |scope| format!("load {name} {scope}")),
                )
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
        if expr.paths(None).iter().any(|path| path.field.is_session()) {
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
