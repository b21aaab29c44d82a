//! A record of unsaved work in the user's state folder, which outlives a crash.
//!
//! It is one JSON value a line: a header, then histories that each hold the steps since the one before.
//! A running session holds a lock on its journal, so a journal that can be locked has lost its session.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::save::{History, Unknown};
use super::{Origin, OverwriteGuard};
use crate::text::stable_hash;

/// What a session needs besides its history.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Header {
    pub file: Option<PathBuf>,
    #[serde(rename = "desk")]
    pub guard: OverwriteGuard,
    pub unknown: Unknown,
}

pub struct Journal {
    path: PathBuf,
    file: File,
}

const OFFERED: &str = "journal";
const SET_ASIDE: &str = "declined";

/// Which journals to look among.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Among {
    /// Those that the user has not declined.
    Offered,
    All,
    OlderThan(PathBuf),
}

/// Each content folder has its own journals.
fn folder(origin: &Origin) -> io::Result<PathBuf> {
    let state = super::disk::state_folder().ok_or_else(|| io::Error::other("there is no state folder"))?;
    let world = match origin {
        Origin::Demo => "demo".into(),
        Origin::Folder(folder) => {
            let folder = fs::canonicalize(folder).or_else(|_| std::path::absolute(folder))?;
            format!("{:016x}", stable_hash(folder.as_os_str().as_encoded_bytes()))
        }
    };
    Ok(state.join(world))
}

impl Journal {
    pub fn create(origin: &Origin, header: &Header) -> io::Result<Self> {
        let folder = folder(origin)?;
        fs::create_dir_all(&folder)?;
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = folder.join(format!("{now:024}-{}.{OFFERED}", std::process::id()));
        let mut journal = Self { file: File::create_new(&path)?, path };
        journal.file.lock()?;
        journal.append(header)?;
        Ok(journal)
    }

    pub fn append(&mut self, entry: &impl Serialize) -> io::Result<()> {
        // Parts that are kept verbatim may span lines. In JSON, a raw line break is only ever white space.
        let line = serde_json::to_string(entry)?.replace(['\n', '\r'], " ") + "\n";
        self.file.write_all(line.as_bytes())
    }

    /// Keeps it, but no longer offers it at the start.
    pub fn set_aside(self) -> io::Result<()> {
        drop(self.file);
        fs::rename(&self.path, self.path.with_extension(SET_ASIDE))
    }

    pub fn delete(self) {
        drop(self.file);
        // One that stays is offered at the next start, where it can be declined.
        let _ = fs::remove_file(self.path);
    }
}

/// A journal whose session ended without saving.
pub struct AbandonedJournal {
    journal: Journal,
    text: String,
}

impl AbandonedJournal {
    /// The newest one for this content.
    pub fn find(origin: &Origin, among: &Among) -> Option<Self> {
        let extensions: &[_] = if *among == Among::Offered { &[OFFERED] } else { &[OFFERED, SET_ASIDE] };
        let mut paths = super::disk::list(&folder(origin).ok()?, extensions).ok()?;
        if let Among::OlderThan(newer) = among {
            paths.retain(|path| path.file_stem() < newer.file_stem());
        }
        paths.into_iter().rev().find_map(|path| {
            let mut file = File::options().read(true).write(true).open(&path).ok()?;
            file.try_lock().ok()?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).ok()?;
            let abandoned =
                Self { text: String::from_utf8_lossy(&bytes).into(), journal: Journal { path, file } };
            abandoned.read().is_some().then_some(abandoned)
        })
    }

    /// Everything up to the last whole line.
    pub fn read(&self) -> Option<(Header, History<'_>)> {
        let mut lines = self.text.lines();
        let header = serde_json::from_str(lines.next()?).ok()?;
        let history = lines.map_while(|line| History::parse(line).ok()).reduce(|mut all, mut next| {
            all.steps.append(&mut next.steps);
            History { steps: all.steps, pins: next.pins.take().or(all.pins), ..next }
        })?;
        history.check().ok().map(|()| (header, history))
    }

    pub fn delete(self) {
        self.journal.delete();
    }

    /// Sets it aside. If it was aside already, the user is browsing: this gives where to look next.
    pub fn decline(self) -> io::Result<Option<Among>> {
        if super::disk::has_extension(&self.journal.path, &[SET_ASIDE]) {
            return Ok(Some(Among::OlderThan(self.journal.path)));
        }
        self.journal.set_aside().map(|()| None)
    }
}
