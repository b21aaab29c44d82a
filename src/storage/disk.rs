//! Reading and listing files, with limits and plain messages.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::data::{Body, DataFile, DataFormat};
use crate::diagnostic::{Diagnostic, Error, Result, Source};
use crate::limits;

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
    decode(path, &bytes(path, limit)?)
}

/// One of a game's files, or a save. If it is gzipped, `limit` holds for it unpacked too.
pub fn read_data(path: &Path, limit: u64) -> Result<DataFile> {
    let mut bytes = bytes(path, limit)?;
    if bytes.starts_with(&[0x1F, 0x8B]) {
        bytes = at_most(flate2::read::MultiGzDecoder::new(&*bytes), 0, limit)
            .map_err(|cause| failure("unpack", path, cause))?;
    }
    let name = name_of(path);
    let body = if DataFormat::of(&name) == Some(DataFormat::Workbook) {
        Body::Workbook(bytes)
    } else {
        Body::Text(decode(path, &bytes)?.into())
    };
    Ok(DataFile::new(name, body))
}

fn bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
        at_most(&file, file.metadata().map_or(0, |it| it.len()), limit)
    };
    read().map_err(|cause| failure("read", path, cause))
}

fn at_most(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= limit {
        bytes.reserve_exact(expected as usize + 1);
        reader.take(limit + 1).read_to_end(&mut bytes)?;
    }
    match expected.max(bytes.len() as u64) > limit {
        true => Err(io::Error::other(format!("it is past the limit of {} MiB", limit.div_ceil(1 << 20)))),
        false => Ok(bytes),
    }
}

fn decode(path: &Path, bytes: &[u8]) -> Result<Source> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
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

/// The glob that names just `target`, from a folder that need not exist yet.
pub fn glob_from(folder: &Path, target: &Path) -> String {
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
    let existing = folder.ancestors().find(|it| it.exists()).unwrap_or(&folder);
    let (folder, target) =
        (real_path(existing).join(folder.strip_prefix(existing).unwrap_or(&folder)), real_path(target));
    let shared = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    // With nothing but the root in common, neither is likely to move with the other.
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf =
        if shared > 1 { up.chain(target.components().skip(shared)).collect() } else { target };
    globset::escape(&name_of(&path))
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
    list_where(folder, usize::MAX, |file| has_extension(file, extensions))
}

/// Like [`list`], for the files at most `depth` levels down that `is_wanted` picks.
pub fn list_where(folder: &Path, depth: usize, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let walk = walkdir::WalkDir::new(folder).follow_links(true).max_depth(depth).into_iter();
    let mut files = Vec::new();
    for (seen, entry) in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())).enumerate()
    {
        match entry {
            _ if seen - files.len() > limits::FOLDER_ENTRIES => {
                return Err(failure(
                    "read",
                    folder,
                    format!("it holds more than {} other files and folders", limits::FOLDER_ENTRIES),
                ));
            }
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            // An editor's lock is a link to nowhere.
            Err(error)
                if error.depth() > 0
                    && error.path().is_some_and(|it| is_hidden(it) || !it.is_dir() && !is_wanted(it)) => {}
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
                return Err(failure("read", error.path().unwrap_or(folder), cause));
            }
        }
    }
    files.sort();
    Ok(files)
}
