//! The screen. An [`App`] takes input and makes a scene, plain data that is painted into a buffer.
//!
//! The live terminal, `render` and `test` all go through those same two steps, so they cannot differ.
//! Screens and layers own their state, and answer input with a [`request::Request`] that the app carries out.

mod app;
mod background;
mod draw;
mod filter;
pub mod keys;
mod layers;
mod listing;
pub mod live;
mod pane;
mod recent;
mod request;
mod screen;
mod screens;

pub use app::App;
pub use draw::layout::Size;
pub use draw::picture::Format as PictureFormat;
pub use draw::style::columns;
