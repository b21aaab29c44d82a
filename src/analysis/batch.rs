//! Works through many saves on all cores, holding in memory only those being worked on.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::content::Content;
use crate::data::DataFormat;
use crate::diagnostic::{Error, Result};
use crate::engine::{Change, Engine, ProgressHandle, Stopped};
use crate::storage::disk;
use crate::storage::save::{self, Envelope, Format, SaveFile, Unopened};

use rayon::prelude::*;

/// A save's state in an engine with the rest of the file, or why it did not open.
pub type Opened<'a> = Result<(&'a Engine, Envelope<'a>), Unopened>;

/// The named files, with each folder replaced by the files below it that `is_wanted` picks.
pub fn expand(paths: &[PathBuf], is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let metadata =
            SaveFile::split(path).0.metadata().map_err(|cause| disk::failure("read", path, cause))?;
        files.extend(if metadata.is_dir() {
            disk::list_where(path, usize::MAX, &is_wanted)?
        } else {
            vec![path.clone()]
        });
    }
    Ok(files)
}

/// Whether a file in a folder is taken for a save. With an `import`, that is any file of data.
pub fn is_save(content: &Content, file: &Path) -> bool {
    disk::has_extension(file, &["json"])
        || !content.import.is_empty()
            && (DataFormat::of(&disk::name_of(file)).is_some() || disk::has_extension(file, &["gz"]))
}

/// `FILE#NAME` for each player in the file, or else the file.
pub fn parts_of(content: &Content, file: PathBuf) -> Vec<PathBuf> {
    let read = content.import.parts.as_ref().and_then(|_| SaveFile::read(&file).ok());
    read.map_or(vec![file], |read| read.parts(content).iter().map(SaveFile::full_path).collect())
}

/// Like [`expand`] for saves, and it is an error to find none.
pub fn saves(content: &Content, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let files = expand(paths, |file| is_save(content, file))?;
    match paths.first().filter(|_| files.is_empty()) {
        Some(folder) => Err(Error::new(format!("there are no .json saves in {}", disk::name_of(folder)))),
        None => Ok(files),
    }
}

/// The state in a save, primed for play. A value that cannot be read is an error.
pub fn open(content: &Arc<Content>, path: &Path) -> Result<Engine> {
    let mut engine = Engine::blank(content.clone());
    save::read(&SaveFile::read(path)?, &mut engine)?;
    engine.view().check_readable(|_| true).map_err(|fault| disk::failure("use", path, fault.message))?;
    engine.prime();
    Ok(engine)
}

/// How the state in one save differs from that in another.
pub fn diff(content: &Arc<Content>, from: &Path, to: &Path) -> Result<Vec<Change>> {
    let (from, to) = rayon::join(|| open(content, from), || open(content, to));
    Ok(from?.state().changes_to(to?.state(), content))
}

/// Gives `visit` each save, opened: each file, or each player in it. Results keep the order.
pub fn each_save<T: Send>(
    content: &Arc<Content>,
    files: &[PathBuf],
    progress: &ProgressHandle,
    visit: impl Fn(&Path, Opened) -> T + Sync,
) -> Result<Vec<T>, Stopped> {
    let done = AtomicU64::new(0);
    let one = |engine: &mut Engine, path: &PathBuf| {
        progress.report(done.fetch_add(1, Ordering::Relaxed), files.len() as u64)?;
        Ok(match SaveFile::read(path) {
            Ok(file) => file
                .parts(content)
                .iter()
                .map(|file| {
                    let opened = save::read(file, engine);
                    visit(&file.full_path(), opened.map(|envelope| (&*engine, envelope)))
                })
                .collect(),
            Err(error) => vec![visit(path, Err(Unopened { format: Format::Broken, error }))],
        })
    };
    let by_file: Result<Vec<Vec<T>>, Stopped> =
        files.par_iter().map_init(|| Engine::blank(content.clone()), one).collect();
    Ok(by_file?.into_iter().flatten().collect())
}
