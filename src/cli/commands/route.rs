//! `milepost route`: the moves that make an expression true, as a script.

use std::path::PathBuf;

use crate::cli::output::{self, Out, with_progress};
use crate::cli::{Exit, World};
use crate::diagnostic::Result;
use crate::explore::{self, Route};
use crate::language::Word;
use crate::text::escape_controls;

#[derive(clap::Args)]
pub struct Options {
    /// What should become true
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    goal: String,
    #[command(flatten)]
    settings: crate::cli::Settings,
    /// Start from this save, and not from a new world
    #[arg(long, value_name = "SAVE")]
    from: Option<PathBuf>,
}

pub fn run(world: &World, options: Options, out: &mut Out) -> Result<Exit> {
    let content = options.settings.load(world)?;
    let goal = content
        .resolver()
        .condition(Word::whole(&options.goal))
        .map_err(|error| error.in_line("EXPR", 1, &options.goal))?;
    let engine = world.engine(&content, options.from.as_deref())?;
    match with_progress("planning", |progress| explore::route(&engine, &goal, progress))? {
        Route::Found(commands) => {
            explore::script_lines(&commands).iter().try_for_each(|line| out.say(line)).map(|()| Exit::Fine)
        }
        Route::Missing(why, causes) => {
            output::warn(escape_controls(&why));
            causes.iter().for_each(|cause| output::warn(output::display_note(cause, &content)));
            Ok(Exit::Found)
        }
    }
}
