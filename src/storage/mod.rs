//! Everything on disk: content folders, saves, a game's own files and the journal.

mod atomic;
mod author;
pub mod disk;
mod folder;
#[cfg(feature = "terminal")]
pub mod follow;
mod glob;
mod import;
#[cfg(feature = "terminal")]
pub mod journal;
mod json;
pub mod lines;
mod overwrite;
pub mod save;
mod sources;
#[cfg(feature = "terminal")]
pub mod watch;

pub use atomic::create_folders_for;
pub use author::Author;
pub use folder::Origin;
pub use import::{ImportFault, Imported};
pub use overwrite::{HTML_START, Output, Overwrite, OverwriteGuard, checksum};
