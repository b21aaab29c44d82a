//! One file for each subcommand, and `screen` for none.

pub mod check;
pub mod diff;
pub mod explore;
pub mod init;
pub mod map;
pub mod migrate;
pub mod query;
pub mod reference;
pub mod render;
pub mod route;
pub mod run;
pub mod screen;
pub mod simulate;

pub mod test;
pub mod tune;
