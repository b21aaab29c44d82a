//! Tells when the content folder's files have changed.
//!
//! An event only means "look again": after a short quiet the folder is read, and reported if its names
//! or bytes differ. That is safe against rename-saves, half-written files and events from our own reads.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Origin;
use crate::diagnostic::{Result, Source};

const QUIET: Duration = Duration::from_millis(60);
/// A busy neighbour of the folder must not put the look off for ever.
const PATIENCE: Duration = Duration::from_millis(500);
/// Linked files and network mounts may raise no event.
const POLL: Duration = Duration::from_secs(2);

/// Watches on a thread of its own, until `report` gives false. `known` is what is running now.
pub fn spawn(
    folder: PathBuf,
    mut known: Result<Vec<Source>>,
    report: impl Fn(Result<Vec<Source>>) -> bool + Send + 'static,
) {
    std::thread::spawn(move || {
        let (sender, events) = mpsc::channel();
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        // Without a watcher, the poll still works.
        let mut watcher = RecommendedWatcher::new(sender.clone(), config).ok();
        let root = std::path::absolute(&folder).unwrap_or_else(|_| folder.clone());
        let origin = Origin::Folder(folder);
        loop {
            if let Some(watcher) = &mut watcher {
                // A folder that was deleted and made again needs a new watch; its parent sees that happen.
                let _ = watcher.unwatch(&root);
                let _ = root.parent().map(|parent| watcher.watch(parent, RecursiveMode::NonRecursive));
                let _ = watcher.watch(&root, RecursiveMode::Recursive);
            }
            let now = origin.read();
            // An event during the read means that it may have caught a file half-way.
            let disturbed = events
                .try_iter()
                .any(|event| event.is_ok_and(|it| it.paths.iter().any(|path| path.starts_with(&root))));
            if !disturbed && now != known {
                known.clone_from(&now);
                if !report(now) {
                    return;
                }
            }
            if disturbed || events.recv_timeout(POLL).is_ok() {
                let since = Instant::now();
                while events.recv_timeout(QUIET).is_ok() && since.elapsed() < PATIENCE {}
            }
        }
    });
}
