//! Reads the files that content's `sources` name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{disk, glob};
use crate::content::ContentFiles;
use crate::data::DataFile;
use crate::diagnostic::Result;
use crate::limits;

pub struct SourceReader<'a> {
    earlier: FxHashMap<&'a str, &'a Arc<DataFile>>,
    /// By their real paths.
    read: FxHashMap<PathBuf, Result<Arc<DataFile>>>,
    /// The real paths of the content files that have `sources`. No wildcard takes them for the game's.
    pub mappings: BTreeSet<PathBuf>,
    room: u64,
    pub found: ContentFiles,
}

impl<'a> SourceReader<'a> {
    pub fn new(earlier: &'a ContentFiles) -> Self {
        let (read, mappings, found) = Default::default();
        Self {
            earlier: earlier.named().map(|file| (&*file.name, file)).collect(),
            read,
            mappings,
            room: limits::SOURCE_BYTES,
            found,
        }
    }

    pub fn read(&mut self, content_file: &Path, glob: &str) {
        let glob::Matches { files, folders } =
            glob::matches(content_file.parent().unwrap_or(content_file), glob);
        self.found.source_folders.extend(folders);
        let files = files.and_then(|paths| paths.iter().filter_map(|path| self.file(path)).collect());
        self.found.matches.insert((disk::name_of(content_file), glob.into()), files);
    }

    pub fn has_read(&self, path: &Path) -> bool {
        !self.read.is_empty() && self.read.contains_key(&disk::real_path(path))
    }

    fn file(&mut self, path: &Path) -> Option<Result<Arc<DataFile>>> {
        let real_path = Some(disk::real_path(path)).filter(|it| !self.mappings.contains(it))?;
        let known = self.read.get(&real_path).cloned();
        let file = known.unwrap_or_else(|| self.new_file(path));
        self.read.insert(real_path, file.clone());
        Some(file)
    }

    fn new_file(&mut self, path: &Path) -> Result<Arc<DataFile>> {
        // Reading a pipe would wait for ever.
        if path.exists() && !path.is_file() {
            return Err(disk::failure("read", path, "it is not a regular file"));
        }
        let file = disk::read_data(path, limits::SOURCE_BYTES)?;
        let too_much = || {
            disk::failure(
                "read",
                path,
                format!("the files of `sources` are limited to {} MiB together", limits::SOURCE_BYTES >> 20),
            )
        };
        self.room = self.room.checked_sub(file.size() as u64).ok_or_else(too_much)?;
        Ok(self
            .earlier
            .get(&*file.name)
            .filter(|&&earlier| **earlier == file)
            .map_or_else(|| file.into(), |&earlier| earlier.clone()))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::content::{Content, ContentFiles};
    use crate::storage::Origin;

    #[test]
    fn only_the_edited_file_is_parsed_again() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
        write("world.json", r#"{ "sources": [{ "files": "*.csv", "section": "jobs" }] }"#);
        write("a.csv", "id\na");
        write("b.csv", "id\nb");
        let origin = Origin::Folder(folder.path().into());
        let before = Content::load(origin.read(&ContentFiles::default()).unwrap()).unwrap();
        write("b.csv", "id\nc");
        let after = origin.read(&before.files).unwrap();
        // A file keeps what was parsed of it.
        let is_kept: Vec<_> =
            before.files.named().zip(after.named()).map(|(old, new)| Arc::ptr_eq(old, new)).collect();
        assert_eq!(is_kept, [true, false]);
    }
}
