//! A save's file, ours or a game's own, and which player in it is meant.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::format::Format;
use crate::content::{Content, Import};
use crate::data::{DataFile, FilterRunner, Val, ValExt};
use crate::diagnostic::{Error, Result, Source};
use crate::limits;
use crate::storage::disk;
use crate::text::{one_of, quote};

#[derive(Debug, Clone, PartialEq)]
pub struct SaveFile {
    /// The file itself, with no `#NAME`.
    pub path: PathBuf,
    pub data: Arc<DataFile>,
    pub part: Option<String>,
}

impl From<Source> for SaveFile {
    fn from(source: Source) -> Self {
        Self { path: source.name.clone().into(), data: DataFile::from(source).into(), part: None }
    }
}

impl SaveFile {
    /// The file and the name in `FILE#NAME`. A file that has such a name is itself.
    pub fn split(path: &Path) -> (PathBuf, Option<String>) {
        let text = path.to_str().filter(|text| text.contains('#') && !path.exists()).unwrap_or_default();
        let cut = text.match_indices('#').map(|(at, _)| at).find(|&at| Path::new(&text[..at]).is_file());
        cut.map_or_else(|| (path.into(), None), |at| (text[..at].into(), Some(text[at + 1..].into())))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let (path, part) = Self::split(path);
        Ok(Self { data: disk::read_data(&path, limits::FILE_BYTES)?.into(), path, part })
    }

    /// The path that stands for this one save.
    pub fn full_path(&self) -> PathBuf {
        let mut path = self.path.clone().into_os_string();
        self.part.iter().for_each(|part| path.push(format!("#{part}")));
        path.into()
    }

    /// Whether it cannot be ours, going by a quick look.
    pub(super) fn is_surely_foreign(&self) -> bool {
        self.data.json().is_none_or(|source| !source.text.contains("\"milepost\""))
    }

    /// The whole of a game's file.
    pub(super) fn root(&self) -> Result<&Val> {
        if self.data.size() > limits::IMPORT_BYTES {
            return Err(Error::new(format!(
                "{} is past the limit of {} MiB for a game's own save",
                self.data.name,
                limits::IMPORT_BYTES >> 20
            )));
        }
        Ok(&self.data.parsed()?.document.root)
    }

    /// The names that `import_parts` gives, each once.
    pub(super) fn part_names(&self, import: &Import) -> Result<IndexSet<String>> {
        let Some(filter) = &import.parts else { return Ok(IndexSet::new()) };
        let (root, failure) = (self.root()?, |why| disk::failure("find the players in", &self.path, why));
        let outputs =
            FilterRunner::default().all(filter, root, &import.variables(root, None)).map_err(failure)?;
        let names = outputs
            .iter()
            .flat_map(|it| if let Val::Arr(names) = it { &names[..] } else { std::slice::from_ref(it) });
        names
            .map(|name| {
                name.scalar_text()
                    .map(String::from)
                    .ok_or_else(|| failure(format!("{} is no name", name.excerpt())))
            })
            .collect()
    }

    /// One save for each player that the file holds, or else just itself. What is wrong with it shows when it is opened.
    pub fn parts(self, content: &Content) -> Vec<Self> {
        let is_foreign = || {
            self.is_surely_foreign()
                || self.data.json().is_some_and(|it| Format::of(&it.text) == Format::Foreign)
        };
        let has_parts = content.import.parts.is_some() && self.part.is_none() && is_foreign();
        let names = has_parts
            .then(|| self.part_names(&content.import).ok())
            .flatten()
            .filter(|names| !names.is_empty());
        names.map_or_else(
            || vec![self.clone()],
            |names| names.into_iter().map(|name| Self { part: Some(name), ..self.clone() }).collect(),
        )
    }

    /// The player that is meant: the one that is named, or the only one.
    pub(super) fn chosen_part(&self, import: &Import) -> Result<Option<String>> {
        let (names, file) = (self.part_names(import)?, &self.data.name);
        let some = || one_of(names.iter().take(8).map(String::as_str));
        match &self.part {
            Some(part) if names.is_empty() => Err(Error::hinted(
                format!("{file} has no player {}", quote(part)),
                "`import_parts` names the players in a file",
            )),
            Some(part) if !names.contains(part) => {
                Err(Error::hinted(format!("{file} has no player {}", quote(part)), format!("use {}", some())))
            }
            None if names.len() > 1 => Err(Error::hinted(
                format!("{file} holds {} players", names.len()),
                format!("name one as `{file}#NAME`: {}", some()),
            )),
            part => Ok(part.clone().or(names.into_iter().next())),
        }
    }
}
