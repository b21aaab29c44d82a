//! Compiles the text of expressions, paths and commands against a world's names.

mod command;
pub mod expression;
mod path;
mod rename;
