//! Reading and listing files, with limits and plain messages.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Error, Result, Source};

/// A path as messages show it, with `/` on every system.
pub fn name_of(path: &Path) -> String {
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    name.strip_prefix("./").map(String::from).unwrap_or(name)
}

/// The file that a command means by `name`: below `folder` or, after `~/`, below the user's home.
pub fn resolve(folder: &Path, name: &str) -> PathBuf {
    name.strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or_else(|| folder.join(name), |(rest, home)| home.join(rest))
}

pub fn failure(doing: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot {doing} {}: {cause}", name_of(path)))
}

/// The text of a UTF-8 file, or of a UTF-16 one with its mark.
pub fn read(path: &Path, limit: u64) -> Result<Source> {
    let too_large =
        || failure("read", path, format!("it is past the limit of {} MiB", limit.div_ceil(1 << 20)));
    let file = File::open(path).map_err(|cause| failure("read", path, cause))?;
    let size = file.metadata().map_or(0, |it| it.len());
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes).map_err(|cause| failure("read", path, cause))?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    // With carriage returns alone, the first comment would swallow the whole file.
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
    let source = Source::new(name_of(path), text);
    // UTF-16 with no mark is valid UTF-8, with a zero beside its first letter.
    if !malformed && !source.text.bytes().take(2).any(|byte| byte == 0) {
        return Ok(source);
    }
    let at = source.text.find(['\u{FFFD}', '\0']).unwrap_or(0);
    let problem = Diagnostic::new("the file is neither UTF-8 nor UTF-16 with a byte-order mark");
    Err(problem.hint("save it again as UTF-8".to_owned()).at(source.site(at..at + 3)).into())
}

/// The absolute path of the file that `path` leads to through any links, whether or not that exists yet.
pub fn real_path(path: &Path) -> PathBuf {
    /// Linux follows as many. Whoever opens a longer chain gets the system's error.
    const LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.with_file_name("").join(fs::read_link(link).ok()?));
    let target = std::iter::successors(Some(path.to_owned()), follow)
        .take(LINKS)
        .last()
        .unwrap_or_else(|| path.into());
    let in_real_folder = || {
        let folder = target.parent().filter(|it| it.as_os_str() != "").unwrap_or(Path::new("."));
        Some(fs::canonicalize(folder).ok()?.join(target.file_name()?))
    };
    fs::canonicalize(&target).ok().or_else(in_real_folder).unwrap_or(target)
}

/// Where Milepost keeps its own files: journals, and records of what scripts wrote.
#[cfg(feature = "terminal")]
pub fn state_folder() -> Option<PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("milepost"))
}

/// Whether both exist, and are one file or folder.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}

/// Hidden files, and editors' backups and locks.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['.', '#', '~']))
}

/// The files below `folder` that have one of the extensions, in the order of their names. Hidden files
/// and editors' backups are passed over.
pub fn list(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let walk = walkdir::WalkDir::new(folder).follow_links(true).into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && has_extension(entry.path(), extensions) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            // An editor's lock is a link to nowhere.
            Err(error)
                if error.depth() > 0
                    && error.path().is_some_and(|it| {
                        is_hidden(it) || !it.is_dir() && !has_extension(it, extensions)
                    }) => {}
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
                return Err(failure("read", error.path().unwrap_or(folder), cause));
            }
        }
    }
    files.sort();
    Ok(files)
}
