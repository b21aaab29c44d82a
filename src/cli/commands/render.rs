//! `milepost render`: any screen after any keys, with no terminal.

use std::io::Write;

use super::screen::Start;
use crate::cli::output::{Out, failed};
use crate::cli::{Exit, World};
use crate::diagnostic::Result;
use crate::engine::ProgressHandle;
use crate::language::Word;
use crate::tui::PictureFormat as Format;
use crate::tui::Size;
use crate::tui::keys::notation as keys;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    start: Start,
    /// Keys to press, such as '2jj<Enter>u<C-r>'
    #[arg(long, allow_hyphen_values = true)]
    keys: Option<String>,
    /// Columns and rows [default: 120x40]
    #[arg(long)]
    size: Option<Size>,
    /// The form of the picture
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn run(world: &World, options: Options, out: &mut Out) -> Result<Exit> {
    let text = options.keys.unwrap_or_default();
    let events = keys::parse(Word::whole(&text)).map_err(|error| error.in_line("--keys", 1, &text))?;
    let (mut app, failure) = options.start.open(world, world.origin(), &ProgressHandle::default())?;
    if let Some(failure) = failure {
        return Ok(failure.tell());
    }
    if let Some(size) = options.size {
        app.resize(size);
    }
    events.into_iter().for_each(|event| app.handle(event));
    out.write_all(app.picture(options.format).as_bytes()).map_err(failed)?;
    Ok(Exit::Fine)
}
