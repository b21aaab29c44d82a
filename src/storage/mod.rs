//! Everything on disk: content folders, saves, a game's own files and the journal.

mod desk;
pub mod disk;
mod folder;
#[cfg(feature = "terminal")]
pub mod follow;
mod import;
#[cfg(feature = "terminal")]
pub mod journal;
pub mod lines;
pub mod save;
#[cfg(feature = "terminal")]
pub mod watch;

pub use desk::{Desk, EXPORT_HEADER, Overwrite};
pub use folder::{Origin, STARTER};
pub use import::{ImportFault, Imported};
