//! Compiles the text of expressions, paths and commands against a world's names.

pub mod argument;
pub mod command;
pub mod expression;
mod path;
mod rename;
