//! The screen. An [`App`] takes input and makes a scene, plain data that is painted into a buffer.
//!
//! The live terminal, `render` and `test` all go through those same two steps, so they cannot differ.

mod actions;
mod app;
mod background;
mod bars;
mod complete;
mod input;
mod inspector;
mod item;
pub mod keymap;
pub mod keys;
mod layout;
pub mod live;
mod overlay;
mod paint;
pub mod picture;
mod prompt;
mod question;
mod replies;
mod scene;
mod screens;
mod style;

pub use app::App;
pub use layout::Size;
pub use screens::Screen;
pub use style::columns;
