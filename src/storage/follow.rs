//! Follows a file that a running game writes: a log that it appends to, or a save that it rewrites.

use std::fs::File;
use std::io;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use super::disk;
use super::lines::Lines;
use super::save::{Format, SaveFile};
use crate::data::DataFormat;
use crate::diagnostic::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub enum FileUpdate {
    /// A whole line of the log, with its number.
    Line(usize, String),
    /// The log was emptied or replaced: the game has started again.
    Restart,
    Save(SaveFile),
    /// The file is there, but cannot be read as it is.
    Unreadable(Error),
}

/// A save that stays unreadable for this many polls is no longer taken to be half-written.
const PATIENCE: u32 = 10;

pub struct Follower {
    path: PathBuf,
    log: Log,
    /// What the previous poll found of a save, or of a log that cannot be read.
    latest: Option<Result<SaveFile>>,
    /// How many polls in a row have found that.
    polls: u32,
    /// The save that arrived last.
    taken: Option<SaveFile>,
}

impl Follower {
    /// A `.json` file, or one in another format of data, is a save, and any other a log. It need not exist yet.
    pub fn new(path: PathBuf) -> Self {
        Self { path, log: Log::default(), latest: None, polls: 0, taken: None }
    }

    /// What is new since the last call. Half a line or half a save waits for its other half.
    pub fn poll(&mut self) -> Vec<FileUpdate> {
        let (file, _) = SaveFile::split(&self.path);
        let opened = match std::fs::metadata(&file) {
            // Opening a pipe would wait for a writer, and what is read from one cannot be compared later.
            Ok(it) if !it.is_file() => Err(io::Error::other("it is not a regular file")),
            _ => File::open(&file),
        };
        match opened {
            Ok(_) if DataFormat::of(&disk::name_of(&file)).is_some() => {
                self.found(SaveFile::read(&self.path))
            }
            Ok(file) => self.read_log(Some(file)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => self.read_log(None),
            Err(cause) => self.found(Err(disk::failure("follow", &self.path, cause))),
        }
    }

    /// A whole save arrives at once, and anything else when it has stayed as it is.
    fn found(&mut self, now: Result<SaveFile>) -> Vec<FileUpdate> {
        self.polls = if self.latest.as_ref() == Some(&now) { self.polls.saturating_add(1) } else { 0 };
        let is_whole = |file: &SaveFile| {
            file.data.json().is_some_and(|it| Format::of(&it.text) != Format::Broken)
                || file.data.size() > 0 && file.data.parsed().is_ok()
        };
        match (self.latest.insert(now), self.polls) {
            (Ok(source), 0) if is_whole(source) && self.taken.as_ref() != Some(source) => {
                vec![FileUpdate::Save(self.taken.insert(source.clone()).clone())]
            }
            (Ok(source), PATIENCE) if !is_whole(source) => {
                vec![FileUpdate::Save(self.taken.insert(source.clone()).clone())]
            }
            (Err(error), PATIENCE) => {
                self.taken = None;
                vec![FileUpdate::Unreadable(error.clone())]
            }
            _ => Vec::new(),
        }
    }

    fn read_log(&mut self, mut newest: Option<File>) -> Vec<FileUpdate> {
        let mut updates = Vec::new();
        if !newest.as_mut().is_some_and(|file| self.log.read_on(file, &mut updates)) {
            // The file that we had open may have been renamed away with lines still unread.
            if let Some(mut old) = self.log.file.take() {
                self.log.read_on(&mut old, &mut updates);
                self.log.file = Some(old);
            }
            let Some(file) = &mut newest else { return updates };
            self.log = Log::default();
            updates.push(FileUpdate::Restart);
            self.log.read_on(file, &mut updates);
        }
        self.log.file = newest;
        updates
    }
}

/// How much of what was read is compared, at each end, to tell that it is still the same log.
const SAMPLE: usize = 64 << 10;
/// The most that one poll reads, so that the screen stays alive through a long log.
const BYTES_PER_POLL: u64 = 1 << 20;

#[derive(Default)]
struct Log {
    file: Option<File>,
    offset: u64,
    head: Vec<u8>,
    tail: Vec<u8>,
    lines: Lines,
}

fn read_at(file: &mut File, offset: u64, most: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    // What could not be read now is read at the next poll.
    let _ = file.seek(SeekFrom::Start(offset)).and_then(|_| file.take(most).read_to_end(&mut bytes));
    bytes
}

impl Log {
    /// Reads the new lines; false if the file does not continue what was read so far.
    fn read_on(&mut self, file: &mut File, updates: &mut Vec<FileUpdate>) -> bool {
        let kept = self.tail.len() as u64;
        let bytes = read_at(file, self.offset - kept, kept + BYTES_PER_POLL);
        let same_head = read_at(file, 0, self.head.len() as u64) == self.head;
        let Some(new) = bytes.strip_prefix(&*self.tail).filter(|_| same_head) else { return false };
        self.offset += new.len() as u64;
        self.head.extend(new.iter().take(SAMPLE - self.head.len()));
        self.tail = bytes[bytes.len().saturating_sub(SAMPLE)..].to_vec();
        updates.extend(self.lines.feed(new).into_iter().map(|(number, line)| FileUpdate::Line(number, line)));
        true
    }
}
