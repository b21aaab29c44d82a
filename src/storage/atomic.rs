//! Replaces a file atomically. Only the overwrite guard calls this.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use super::disk;
use crate::diagnostic::Result;

/// Through a link it is the target that is written, whether or not that exists yet.
pub(super) fn replace(path: &Path, text: &str) -> Result<()> {
    let attempt = || {
        let target = disk::real_path(path);
        match fs::metadata(&target) {
            Ok(it) if !it.is_file() => return Err(io::Error::other("it is not a regular file")),
            Ok(it) if it.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            Ok(_) | Err(_) => {}
        }
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(text.as_bytes())?;
        file.commit()
    };
    attempt().map_err(|cause| disk::failure("write", path, cause))
}

pub fn create_folders_for(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|cause| disk::failure("write", path, cause))
}
