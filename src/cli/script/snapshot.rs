//! Compares a screen with its file in `snapshots/`, beside the script.

use std::path::{Path, PathBuf};

use crate::diagnostic::Error;
use crate::engine::Note;
use crate::language::check_id;
use crate::language::{Call, Kind};
use crate::limits;
use crate::session::{Refusal, Reply};
use crate::storage::{Output, Overwrite, disk};
use crate::text::quote;
use crate::tui::App;
use crate::tui::PictureFormat as Format;

pub struct Snapshots {
    script: PathBuf,
    /// Whether a snapshot that is missing or differs is written.
    pub update: bool,
    pub used: Vec<PathBuf>,
    pub written: Vec<PathBuf>,
}

pub fn folder_of(script: &Path) -> PathBuf {
    script.with_file_name("snapshots")
}

impl Snapshots {
    pub fn new(script: &Path) -> Self {
        Self { script: script.into(), update: false, used: Vec::new(), written: Vec::new() }
    }

    pub fn compare(&mut self, call: &Call, app: &mut App) -> Result<Reply, Refusal> {
        // An id holds no separator, so the file cannot leave its folder.
        let name = call.arg(0);
        check_id(Kind::Job, name.text)
            .map_err(|why| name.error(format!("this is no name for a snapshot: {why}")))?;
        let actual = match call.optional(1) {
            None => app.picture(Format::Text),
            Some(word) if matches!(word.text, "colour" | "color") => {
                app.picture(Format::Ansi).replace('\x1b', "␛")
            }
            Some(word) => {
                return Err(word
                    .error(format!("only `colour` can stand here, not {}", quote(word.text)))
                    .into());
            }
        };
        let stem = self.script.file_stem().unwrap_or_default().to_string_lossy();
        let path = folder_of(&self.script).join(format!("{stem}.{}.txt", name.text));
        // A name that is used again is compared with its first use, even when updating.
        let may_write = self.update && !self.used.contains(&path);
        self.used.push(path.clone());
        let stored = path
            .exists()
            .then(|| disk::read(&path, limits::FILE_BYTES))
            .transpose()?
            .map(|it| tidy(&it.text));
        let (actual_lines, file) = (tidy(&actual), disk::name_of(&path));
        Ok(match stored {
            Some(stored) if stored == actual_lines => Reply::Held,
            _ if may_write => {
                app.session
                    .guard
                    .write(&path, &actual, Output::Snapshot, Overwrite::IfReplaceable)
                    .map_err(Error::from)?;
                self.written.push(path);
                Reply::Held
            }
            None => Reply::Failed(
                format!("the snapshot {file} is missing; `milepost test --update` writes it"),
                Vec::new(),
            ),
            Some(stored) => {
                let diff = similar::TextDiff::from_lines(&stored, &actual_lines)
                    .unified_diff()
                    .context_radius(1)
                    .header("stored", "now")
                    .to_string();
                Reply::Failed(
                    format!("the screen differs from {file}; `milepost test --update` accepts it"),
                    diff.lines().map(Note::plain).collect(),
                )
            }
        })
    }
}

/// Editors and git change line endings and trailing space; neither shows on a screen.
fn tidy(text: &str) -> String {
    text.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
