//! Remembers which saves a script or a migration wrote, so that it can be run again.
//!
//! Each record is an empty file in the user's state folder, named by a hash of the author, the save's
//! path and its checksum. A save that anyone has changed since then matches no record.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::disk;
use crate::text::stable_hash;

#[derive(Debug, Clone)]
pub struct Author {
    records: PathBuf,
    id: u64,
    has_written: bool,
}

impl Author {
    /// A script, or the save that is being migrated. `None` if the user has no state folder.
    #[cfg(feature = "terminal")]
    pub fn of_file(path: &Path) -> Option<Self> {
        let id = stable_hash(disk::real_path(path).as_os_str().as_encoded_bytes());
        Some(Self { records: disk::state_folder()?.join("written"), id, has_written: false })
    }

    /// A piped script has no path, so its lines up to its first save identify it.
    pub fn add_line(&mut self, line: &str) {
        if !self.has_written {
            self.id = self.id.rotate_left(1) ^ stable_hash(line.as_bytes());
        }
    }

    pub(super) fn wrote(&self, path: &Path, checksum: u64) -> bool {
        self.record_of(path, checksum).exists()
    }

    /// A record that cannot be kept costs only a refusal on the next run, so it does not fail the save.
    pub(super) fn record(&mut self, path: &Path, replaced: Option<u64>, checksum: u64) {
        self.has_written = true;
        if let Some(replaced) = replaced {
            let _ = fs::remove_file(self.record_of(path, replaced));
        }
        let _ =
            fs::create_dir_all(&self.records).and_then(|()| File::create_new(self.record_of(path, checksum)));
    }

    fn record_of(&self, path: &Path, checksum: u64) -> PathBuf {
        let path = stable_hash(path.as_os_str().as_encoded_bytes());
        self.records.join(format!("{:016x}{path:016x}{checksum:016x}", self.id))
    }
}
