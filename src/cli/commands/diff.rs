//! `milepost diff`: two saves, path by path.

use std::path::PathBuf;

use crate::analysis::batch;
use crate::cli::output::Out;
use crate::cli::{Exit, World};
use crate::diagnostic::Result;
use crate::text::count;

#[derive(clap::Args)]
pub struct Options {
    /// The save whose values are on the left
    #[arg(value_name = "SAVE")]
    from: PathBuf,
    /// The save whose values are on the right
    #[arg(value_name = "SAVE")]
    to: PathBuf,
    /// Print the differences as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(world: &World, options: Options, out: &mut Out) -> Result<Exit> {
    let mut changes = batch::diff(&world.load()?, &options.from, &options.to)?;
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    if options.json {
        out.json(&indexmap::IndexMap::from([("changes", &changes)]))?;
    } else {
        changes.iter().try_for_each(|change| out.line(change))?;
        out.line(count(changes.len(), "difference"))?;
    }
    Ok(Exit::found_if(!changes.is_empty()))
}
