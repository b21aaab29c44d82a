//! Decides whether a file may be replaced. Every file that Milepost writes goes through this guard.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::author::Author;
use super::save::{Format, SaveFile};
use super::{atomic, disk};
use crate::content::Content;
use crate::data::DataFormat;
use crate::diagnostic::{Error, Result, Source};
use crate::limits;
use crate::text::stable_hash;

/// What is being written, which decides what it may replace.
#[derive(Clone, Copy)]
pub enum Output<'a> {
    /// Replaces a save that this session read or wrote, or that the same author wrote on an earlier run.
    Save(&'a Content),
    /// A running game's save. Replaces any save of a format that this version reads.
    SaveSlot,
    /// Replaces a file with one of these checksums, which an earlier export listed.
    Export(&'a Content, &'a [u64]),
    /// Replaces a report that `milepost test` wrote.
    JunitReport,
    /// Replaces a page that Milepost wrote, which starts with [`HTML_START`].
    HtmlReport,
    /// Replaces the file of that name, but the target of a link only if it holds a screen.
    Snapshot,
    /// Replaces nothing.
    New,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overwrite {
    IfReplaceable,
    /// The user insists. A game's own file is still never written.
    Forced,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Seen {
    /// A Milepost save, with the checksum that it had.
    Ours(u64),
    Games,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct OverwriteGuard {
    seen: FxHashMap<PathBuf, Seen>,
    /// The script or migration that is running, if any.
    #[serde(skip)]
    pub author: Option<Author>,
}

/// Why a file is not replaced.
pub enum Refused {
    /// [`Overwrite::Forced`] would replace it.
    UnlessForced(String),
    Always(Error),
}

impl Refused {
    /// `how_to_force` completes "choose another name, or overwrite it with".
    pub fn hinting(self, how_to_force: &str) -> Error {
        match self {
            Self::UnlessForced(why) => {
                Error::hinted(why, format!("choose another name, or overwrite it with `{how_to_force}`"))
            }
            Self::Always(error) => error,
        }
    }
}

impl From<Error> for Refused {
    fn from(error: Error) -> Self {
        Self::Always(error)
    }
}

impl From<Refused> for Error {
    fn from(refused: Refused) -> Self {
        match refused {
            Refused::UnlessForced(why) => Self::hinted(why, "choose another name, or remove that file"),
            Refused::Always(error) => error,
        }
    }
}

pub const HTML_START: &str = "<!DOCTYPE html><!-- A report by Milepost. -->";

pub fn checksum(text: &str) -> u64 {
    stable_hash(text.as_bytes())
}

impl OverwriteGuard {
    /// Records that the whole of a Milepost save was read, so that it may be replaced while it is unchanged.
    pub fn note_read(&mut self, file: &SaveFile) {
        let (path, Some(source)) = (&file.path, file.data.json()) else { return };
        // A followed file stays the game's, even when it is in our format.
        let seen = self.seen.entry(disk::real_path(path)).or_insert(Seen::Ours(0));
        if *seen != Seen::Games {
            *seen = Seen::Ours(checksum(&source.text));
        }
    }

    /// Marks a file as the game's own, so that nothing writes it.
    pub fn protect(&mut self, path: &Path) {
        self.seen.insert(disk::real_path(&SaveFile::split(path).0), Seen::Games);
    }

    /// Takes over the author and the protected files of the session that this one replaces.
    pub fn inherit(&mut self, earlier: &Self) {
        self.author.clone_from(&earlier.author);
        let protected = earlier.seen.iter().filter(|(_, seen)| **seen == Seen::Games);
        self.seen.extend(protected.map(|(path, seen)| (path.clone(), *seen)));
    }

    /// Writes atomically: whatever goes wrong, the old file stays whole.
    pub fn write(
        &mut self,
        path: &Path,
        text: &str,
        output: Output,
        overwrite: Overwrite,
    ) -> Result<(), Refused> {
        let replaced = self.check(path, text, output, overwrite)?;
        if matches!(output, Output::JunitReport | Output::HtmlReport | Output::Snapshot | Output::New) {
            atomic::create_folders_for(path)?;
        }
        atomic::replace(path, text)?;
        if let Output::Save(_) = output {
            let (path, sum) = (disk::real_path(path), checksum(text));
            if let Some(author) = &mut self.author {
                author.record(&path, replaced, sum);
            }
            self.seen.insert(path, Seen::Ours(sum));
        }
        Ok(())
    }

    /// Whether [`Self::write`] would go ahead. Gives the checksum of the text that it would replace.
    pub fn check(
        &self,
        path: &Path,
        text: &str,
        output: Output,
        overwrite: Overwrite,
    ) -> Result<Option<u64>, Refused> {
        let (name, real_path) = (disk::name_of(path), disk::real_path(path));
        let games_own = || {
            Error::hinted(
                format!("{name} is the game's own file, which is never written"),
                "choose another name",
            )
        };
        let refuse = |why: &str| match overwrite {
            Overwrite::IfReplaceable => Err(Refused::UnlessForced(format!("{name} {why}"))),
            Overwrite::Forced => Ok(None),
        };
        let seen = self.seen.get(&real_path).copied();
        let content = if let Output::Save(content) | Output::Export(content, _) = output {
            Some(content)
        } else {
            None
        };
        let is_source = |content: &Content| {
            content.files.named().any(|file| disk::is_same_file(Path::new(&file.name), path))
        };
        let is_games_format = |content: &Content| {
            !content.import.is_empty()
                && path.is_file()
                && DataFormat::of(&name).is_some()
                && !disk::has_extension(path, &["json"])
                && seen.is_none()
        };
        if seen == Some(Seen::Games)
            || content.is_some_and(|content| is_source(content) || is_games_format(content))
        {
            return Err(games_own().into());
        }
        if matches!(output, Output::New) && path.symlink_metadata().is_ok() {
            return refuse("exists already");
        }
        // What is there and is no regular file is refused by the write itself.
        if !path.is_file() {
            return Ok(None);
        }
        let Ok(Source { text: old, .. }) = disk::read(path, limits::FILE_BYTES) else {
            return refuse("exists and cannot be read as text");
        };
        let sum = checksum(&old);
        if old.is_empty() || old == text {
            return Ok(Some(sum));
        }
        if content.is_some_and(|content| !content.import.is_empty()) && Format::of(&old) == Format::Foreign {
            return Err(games_own().into());
        }
        let is_own_work = || self.author.as_ref().is_some_and(|author| author.wrote(&real_path, sum));
        let objection = match output {
            Output::Save(_) if seen == Some(Seen::Ours(sum)) || is_own_work() => None,
            Output::Save(_) => not_a_save(&old).or(Some(match seen {
                Some(_) => "changed on disk since it was read",
                None => "is another save, which was not read",
            })),
            Output::SaveSlot => not_a_save(&old),
            Output::Export(_, listed) => {
                (!listed.contains(&sum)).then_some("exists and is not an unedited export")
            }
            Output::JunitReport => {
                (!is_junit_report(&old)).then_some("exists and is not a report of `milepost test`")
            }
            Output::HtmlReport => {
                (!old.starts_with(HTML_START)).then_some("exists and is not a report of Milepost's")
            }
            Output::Snapshot => {
                (path.is_symlink() && !old.contains('╭')).then_some("links to a file that is not a snapshot")
            }
            Output::New => Some("exists already"),
        };
        objection.map_or(Ok(Some(sum)), refuse)
    }
}

fn not_a_save(text: &str) -> Option<&'static str> {
    match Format::of(text) {
        Format::Ours => None,
        Format::Later(_) => Some("is a save from a later Milepost"),
        Format::Foreign | Format::JsonLines | Format::Script | Format::Broken => {
            Some("exists and is not a Milepost save")
        }
    }
}

fn is_junit_report(text: &str) -> bool {
    text.starts_with("<?xml")
        && text.lines().nth(2).is_some_and(|line| line.contains("<testsuite name=\"milepost\""))
}
