//! Remembers which files were read, so that writing never destroys what it should not.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::disk;
use super::save::{self, Envelope, Format};
use crate::content::Content;
use crate::diagnostic::{Error, Result, Source};
use crate::engine::Engine;
use crate::limits;
use crate::text::stable_hash;

/// How an exported script starts, which tells it from one that a person wrote.
pub const EXPORT_HEADER: &str = "# Exported by Milepost.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overwrite {
    /// Only a save of ours that has not changed since it was read.
    Careful,
    /// Anything but a game's own file.
    Insist,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Seen {
    Ours(u64),
    Games,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Desk {
    seen: FxHashMap<PathBuf, Seen>,
}

fn identity(path: &Path) -> PathBuf {
    let folder = path.parent().filter(|it| it.as_os_str() != "").unwrap_or(Path::new("."));
    let once_it_exists = |_| Ok(std::fs::canonicalize(folder)?.join(path.file_name().unwrap_or_default()));
    std::fs::canonicalize(path).or_else(once_it_exists).unwrap_or_else(|_: std::io::Error| path.into())
}

impl Desk {
    /// Reads a save, ours or the game's, into the engine.
    pub fn open<'a>(&mut self, path: &Path, source: &'a Source, engine: &mut Engine) -> Result<Envelope<'a>> {
        let envelope = save::read(source, engine)?;
        let seen = if envelope.imported.is_some() {
            Seen::Games
        } else {
            Seen::Ours(stable_hash(source.text.as_bytes()))
        };
        let known = self.seen.entry(identity(path)).or_insert(seen);
        // A followed file stays the game's, even when it is in our format.
        if *known != Seen::Games {
            *known = seen;
        }
        Ok(envelope)
    }

    /// Marks a file as the game's own, so that nothing writes it.
    pub fn protect(&mut self, path: &Path) {
        self.seen.insert(identity(path), Seen::Games);
    }

    pub fn save(&mut self, path: &Path, text: &str, content: &Content, overwrite: Overwrite) -> Result<()> {
        self.check(path, content, overwrite)?;
        disk::write(path, text)?;
        self.seen.insert(identity(path), Seen::Ours(stable_hash(text.as_bytes())));
        Ok(())
    }

    fn check(&self, path: &Path, content: &Content, overwrite: Overwrite) -> Result<()> {
        if !path.is_file() {
            return Ok(());
        }
        let name = disk::name_of(path);
        let text = disk::read(path, limits::FILE_BYTES).map(|source| source.text).unwrap_or_default();
        let (format, seen) = (Format::of(&text), self.seen.get(&identity(path)));
        if seen == Some(&Seen::Games) || format == Format::Foreign && !content.import.is_empty() {
            return Err(Error::hinted(
                format!("{name} is the game's own file, which is never written"),
                "save under another name",
            ));
        }
        let refusal = match (format, seen) {
            _ if overwrite == Overwrite::Insist => return Ok(()),
            (Format::Ours, Some(&Seen::Ours(hash))) if hash != stable_hash(text.as_bytes()) => {
                "changed on disk since it was read"
            }
            (Format::Ours, _) => return Ok(()),
            (Format::Later(_), _) => "is a save from a later Milepost",
            (Format::Foreign | Format::Broken, _) => "exists and is not a Milepost save",
        };
        Err(Error::hinted(format!("{name} {refusal}"), "choose another name, or overwrite it with `save!`"))
    }

    /// Writes a script and the saves that it loads. Only an earlier export, and the saves that it named,
    /// are overwritten.
    pub fn export(
        &mut self,
        path: &Path,
        script: &str,
        saves: &[(PathBuf, String)],
        content: &Content,
    ) -> Result<()> {
        let earlier =
            path.exists().then(|| disk::read(path, limits::FILE_BYTES)).transpose()?.map(|it| it.text);
        let earlier = earlier.filter(|text| text.starts_with(EXPORT_HEADER)).unwrap_or_default();
        let is_named =
            |save: &Path| save.file_name().is_some_and(|name| earlier.contains(&*name.to_string_lossy()));
        let mut strangers = saves
            .iter()
            .map(|(save, _)| &**save)
            .filter(|save| !is_named(save))
            .chain(earlier.is_empty().then_some(path));
        if let Some(taken) = strangers.find(|it| it.exists()) {
            return Err(Error::hinted(
                format!("{} exists and is not an export", disk::name_of(taken)),
                "choose another name",
            ));
        }
        saves.iter().try_for_each(|(save, _)| self.check(save, content, Overwrite::Careful))?;
        saves.iter().try_for_each(|(save, text)| self.save(save, text, content, Overwrite::Careful))?;
        disk::write(path, script)
    }
}
