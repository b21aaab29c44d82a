//! Tells when the content folder's files, or those that they name, have changed.
//!
//! An event only means "look again": after a short quiet the folder is read, and reported if its names
//! or bytes differ. That is safe against rename-saves, half-written files and events from our own reads.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::{Origin, disk};
use crate::content::ContentFiles;
use crate::data::DataFormat;
use crate::diagnostic::Result;

const QUIET: Duration = Duration::from_millis(60);
/// A file that is written without pause must not delay the reading for ever.
const PATIENCE: Duration = Duration::from_millis(500);
/// Linked files and network mounts may raise no event.
const POLL: Duration = Duration::from_secs(2);

/// Watches on a thread of its own, until `report` gives false. `known` is what is running now.
pub fn spawn(
    folder: PathBuf,
    mut known: Result<ContentFiles>,
    report: impl Fn(Result<ContentFiles>) -> bool + Send + 'static,
) {
    std::thread::spawn(move || {
        let (sender, events) = mpsc::channel();
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let root = std::path::absolute(&folder).unwrap_or_else(|_| folder.clone());
        let (watched, changes) = (root.clone(), sender.clone());
        let on_event = move |event: notify::Result<Event>| {
            // After an error or an overflow, anything may have changed.
            if event.ok().is_none_or(|event| {
                event.need_rescan() || concerns_content(&event, &watched) || concerns_data(&event)
            }) {
                let _ = changes.send(());
            }
        };
        // Without a watcher, the poll still works.
        let mut watcher = RecommendedWatcher::new(on_event, config).ok();
        let origin = Origin::Folder(folder);
        // Kept through a spell of broken content, so that unchanged files are still not parsed again.
        let mut latest = known.clone().unwrap_or_default();
        loop {
            if let Some(watcher) = &mut watcher {
                // A folder that was deleted and made again needs a new watch; its parent sees that happen.
                let _ = watcher.unwatch(&root);
                let _ = root.parent().map(|parent| watcher.watch(parent, RecursiveMode::NonRecursive));
                let _ = watcher.watch(&root, RecursiveMode::Recursive);
                let outside = latest
                    .source_folders
                    .iter()
                    .map(|it| disk::real_path(it))
                    .filter(|it| !it.starts_with(disk::real_path(&root)));
                outside.for_each(|folder| _ = watcher.watch(&folder, RecursiveMode::NonRecursive));
            }
            let now = origin.read(&latest).inspect(|files| latest.clone_from(files));
            // An event during the read means that it may have caught a file half-way.
            let disturbed = events.try_iter().count() > 0;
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

/// Whether the event is about a content file, or a folder that may hold some.
fn concerns_content(event: &Event, root: &Path) -> bool {
    let is_removal =
        matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(notify::event::ModifyKind::Name(_)));
    event.paths.iter().any(|path| {
        let is_visible = path.strip_prefix(root).is_ok_and(|within| !within.ancestors().any(disk::is_hidden));
        let may_be_folder = || path.is_dir() || is_removal && path.extension().is_none();
        is_visible && (disk::has_extension(path, &["json", "jsonc"]) || may_be_folder())
    })
}

/// Whether the event is about a file of a kind that `sources` read.
fn concerns_data(event: &Event) -> bool {
    event.paths.iter().any(|path| !disk::is_hidden(path) && DataFormat::of(&disk::name_of(path)).is_some())
}
