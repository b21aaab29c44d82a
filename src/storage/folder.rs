//! Where content comes from: a folder, or the worlds built into the program.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk;
use crate::content::Content;
use crate::diagnostic::{Error, Result, Source};
use crate::limits;

macro_rules! built_in {
    ($folder:literal: $($file:literal),*) => {
        &[$(($file, include_str!(concat!($folder, $file)))),*]
    };
}

const DEMO: &[(&str, &str)] = built_in!("../../content/":
    "actions.jsonc", "boards.jsonc", "jobs.jsonc", "offers.jsonc", "people.jsonc", "rules.jsonc", "story.jsonc", "workshop.jsonc"
);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    Folder(PathBuf),
    Demo,
}

impl Origin {
    pub fn load(&self) -> Result<Arc<Content>> {
        Content::load(self.read()?)
    }

    /// The content files as they are now.
    pub fn read(&self) -> Result<Vec<Source>> {
        let Self::Folder(folder) = self else {
            return Ok(DEMO
                .iter()
                .map(|(name, text)| Source::new(format!("content/{name}"), *text))
                .collect());
        };
        let mut sources = Vec::new();
        let mut problems = Vec::new();
        let mut bytes = 0;
        for file in Self::files(folder)? {
            match disk::read(&file, limits::CONTENT_BYTES) {
                Ok(source) => {
                    bytes += source.text.len() as u64;
                    sources.push(source);
                }
                Err(error) => problems.extend(error.0),
            }
            if bytes > limits::CONTENT_BYTES {
                return Err(disk::failure(
                    "read",
                    folder,
                    format!("content is limited to {} MiB", limits::CONTENT_BYTES >> 20),
                ));
            }
        }
        if problems.is_empty() { Ok(sources) } else { Err(Error(problems)) }
    }

    fn files(folder: &Path) -> Result<Vec<PathBuf>> {
        let files = if folder.exists() { disk::list(folder, &["json", "jsonc"])? } else { Vec::new() };
        if files.is_empty() {
            let message = format!("there is no content in {}", disk::name_of(folder));
            return Err(Error::hinted(
                message,
                "name a folder of .json or .jsonc files with --content, or make one with `milepost init .`",
            ));
        }
        Ok(files)
    }

    /// Whether the folder is missing, or holds no content file.
    pub fn is_empty(folder: &Path) -> bool {
        !folder.exists() || disk::list(folder, &["json", "jsonc"]).is_ok_and(|files| files.is_empty())
    }

    /// The text with content files named from their folder on, so that a frame is the same on any machine.
    pub fn without_folder<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let Self::Folder(folder) = self else { return text.into() };
        let whole = disk::name_of(folder);
        match whole.trim_end_matches('/').rsplit_once('/') {
            Some((outside, name)) if text.contains('/') => {
                text.replace(&format!("{outside}/{name}"), name).into()
            }
            _ => text.into(),
        }
    }
}
