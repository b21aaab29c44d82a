//! A game's own files as values, and the pointers, jq filters and templates that pick them apart.
//!
//! Content's `sources` and the import of saves both go through here. Nothing here touches the disk.

mod cell;
mod csv;
mod document;
mod file;
mod filter;
mod json;
mod pointer;
mod sheet;
mod snbt;
mod template;
mod value;
mod workbook;
mod yaml;

pub use cell::OddCell;
pub use document::Span;
pub use file::{Body, DataFile, DataFormat, Parsed};
pub use filter::{Filter, FilterRunner};
pub use jaq_json::Val;
pub use pointer::{Match, Pointer, pointer_step};
pub use sheet::{Sheet, loose_name};
pub use template::TextTemplate;
pub use value::{ValExt, number, object};
