//! Works through many saves on all cores, holding in memory only those being worked on.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::content::Content;
use crate::diagnostic::{Error, Result};
use crate::engine::{Change, Engine, ProgressHandle, Stopped};
use crate::storage::disk;
use crate::storage::save::{self, Envelope, Format, Unopened};

/// A save's state in an engine with the rest of the file, or why it did not open.
pub type Opened<'a> = Result<(&'a Engine, Envelope<'a>), Unopened>;

/// The named files, with each folder replaced by the files below it that have one of the extensions.
pub fn expand(paths: &[PathBuf], extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let metadata = path.metadata().map_err(|cause| disk::failure("read", path, cause))?;
        files.extend(if metadata.is_dir() { disk::list(path, extensions)? } else { vec![path.clone()] });
    }
    Ok(files)
}

/// Like [`expand`] for saves, and it is an error to find none.
pub fn saves(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let files = expand(paths, &["json"])?;
    match paths.first().filter(|_| files.is_empty()) {
        Some(folder) => Err(Error::new(format!("there are no .json saves in {}", disk::name_of(folder)))),
        None => Ok(files),
    }
}

/// The state in a save, primed for play. A value that cannot be read is an error.
pub fn open(content: &Arc<Content>, path: &Path) -> Result<Engine> {
    let mut engine = Engine::blank(content.clone());
    save::read(&save::read_file(path)?, &mut engine)?;
    engine.view().check_readable(|_| true).map_err(|fault| disk::failure("use", path, fault.message))?;
    engine.prime();
    Ok(engine)
}

/// How the state in one save differs from that in another.
pub fn diff(content: &Arc<Content>, from: &Path, to: &Path) -> Result<Vec<Change>> {
    let (from, to) = rayon::join(|| open(content, from), || open(content, to));
    Ok(from?.state().changes_to(to?.state(), content))
}

/// Gives `visit` each file, opened. Results keep the order.
pub fn each_save<T: Send>(
    content: &Arc<Content>,
    files: &[PathBuf],
    progress: &ProgressHandle,
    visit: impl Fn(&Path, Opened) -> T + Sync,
) -> Result<Vec<T>, Stopped> {
    let done = AtomicU64::new(0);
    let one = |engine: &mut Engine, path: &PathBuf| {
        progress.report(done.fetch_add(1, Ordering::Relaxed), files.len() as u64)?;
        Ok(match save::read_file(path) {
            Ok(source) => {
                let opened = save::read(&source, engine);
                visit(path, opened.map(|envelope| (&*engine, envelope)))
            }
            Err(error) => visit(path, Err(Unopened { format: Format::Broken, error })),
        })
    };
    files.par_iter().map_init(|| Engine::blank(content.clone()), one).collect()
}
