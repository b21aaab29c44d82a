//! Follows a file that a running game writes: a log that it appends to, or a save that it rewrites.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use super::disk;
use super::lines::Lines;
use super::save::{self, Format};
use crate::diagnostic::Source;

#[derive(Debug, Clone, PartialEq)]
pub enum Arrival {
    /// A whole line of the log, with its number.
    Line(usize, String),
    /// The log was emptied or replaced: the game has started again.
    Restart,
    Save(Source),
}

pub struct Follower {
    path: PathBuf,
    log: Log,
    last_save: Option<Source>,
}

impl Follower {
    /// A `.json` file is a save, and any other a log. It need not exist yet.
    pub fn new(path: PathBuf) -> Self {
        Self { path, log: Log::default(), last_save: None }
    }

    /// What is new since the last call. Half a line or half a save waits for its other half.
    pub fn poll(&mut self) -> Vec<Arrival> {
        let mut arrivals = Vec::new();
        if disk::has_extension(&self.path, &["json"]) {
            let changed = save::read_file(&self.path).ok().filter(|now| self.last_save.as_ref() != Some(now));
            if let Some(whole) = changed.filter(|now| Format::of(&now.text) != Format::Broken) {
                arrivals.push(Arrival::Save(self.last_save.insert(whole).clone()));
            }
            return arrivals;
        }
        let mut newest = File::open(&self.path).ok();
        if !newest.as_mut().is_some_and(|file| self.log.read_on(file, &mut arrivals)) {
            // The file that we had open may have been renamed away with lines still unread.
            if let Some(mut old) = self.log.file.take() {
                self.log.read_on(&mut old, &mut arrivals);
                self.log.file = Some(old);
            }
            let Some(file) = &mut newest else { return arrivals };
            self.log = Log::default();
            arrivals.push(Arrival::Restart);
            self.log.read_on(file, &mut arrivals);
        }
        self.log.file = newest;
        arrivals
    }
}

/// How much of what was read is compared, at each end, to tell that it is still the same log.
const SAMPLE: usize = 64 << 10;
/// The most that one poll reads, so that the screen stays alive through a long log.
const HELPING: u64 = 1 << 20;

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
    fn read_on(&mut self, file: &mut File, arrivals: &mut Vec<Arrival>) -> bool {
        let kept = self.tail.len() as u64;
        let bytes = read_at(file, self.offset - kept, kept + HELPING);
        let same_head = read_at(file, 0, self.head.len() as u64) == self.head;
        let Some(new) = bytes.strip_prefix(&*self.tail).filter(|_| same_head) else { return false };
        self.offset += new.len() as u64;
        self.head.extend(new.iter().take(SAMPLE - self.head.len()));
        self.tail = bytes[bytes.len().saturating_sub(SAMPLE)..].to_vec();
        arrivals.extend(self.lines.feed(new).into_iter().map(|(number, line)| Arrival::Line(number, line)));
        true
    }
}
