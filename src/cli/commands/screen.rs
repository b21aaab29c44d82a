//! `milepost` with no subcommand: the live screen.

use std::path::{Path, PathBuf};

use crate::cli::output::with_progress;
use crate::cli::script::{self, ScriptFailure, ScriptRunner};
use crate::cli::{Exit, World};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::ProgressHandle;
use crate::session::Session;
use crate::storage::{Author, Origin, disk, save};
use crate::text::{quote, suggest};
use crate::tui::{App, live};

/// What the screen opens on.
#[derive(clap::Args, Default)]
pub struct Start {
    /// A save to open, or a folder of saves to browse
    #[arg(value_name = "SAVE|FOLDER")]
    save: Option<PathBuf>,
    /// Play this script first
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    start: Start,
    /// Follow a log that a game appends to, or a .json save that it rewrites
    #[arg(long, value_name = "FILE")]
    follow: Option<PathBuf>,
}

impl Options {
    pub fn is_given(&self) -> bool {
        self.start.save.is_some() || self.start.script.is_some() || self.follow.is_some()
    }
}

pub fn run(world: &World, options: Options) -> Result<Exit> {
    options.start.check_names()?;
    live::check_terminal()?;
    let is_bare = !options.is_given() && world.content.is_none();
    let origin = if is_bare && Origin::is_empty(world.folder()) { Origin::Demo } else { world.origin() };
    let (mut app, failure) =
        with_progress("opening", |progress| options.start.open(world, origin, progress))?;
    match failure {
        // A script that fails is what people open the screen to look at.
        Some(failure) if failure.exit == Exit::Found => {
            app.show_timeline(&format!("The script stopped: {}", failure.brief))
        }
        Some(failure) => return Ok(failure.tell()),
        None => {}
    }
    if let Some(file) = options.follow {
        app.follow(file);
    }
    live::run(app).map(|()| Exit::Fine)
}

impl Start {
    /// Catches a misspelt subcommand, and a script where a save belongs.
    fn check_names(&self) -> Result<()> {
        let Some(save) = &self.save else { return Ok(()) };
        let name = disk::name_of(save);
        if !save.exists() {
            let commands = <crate::cli::Cli as clap::CommandFactory>::command();
            let hint = suggest(&name, commands.get_subcommands().map(clap::Command::get_name));
            return Err(Diagnostic::new(format!("there is no save, folder or subcommand {}", quote(&name)))
                .hint(hint)
                .into());
        }
        if disk::has_extension(save, &["play"]) { Err(save::script_is_no_save(&name)) } else { Ok(()) }
    }

    /// The app after its script, and why that stopped early if it did.
    pub fn open(
        &self,
        world: &World,
        origin: Origin,
        progress: &ProgressHandle,
    ) -> Result<(App, Option<ScriptFailure>)> {
        self.check_names()?;
        let session = Session::new(origin.clone(), origin.load()?, world.seed, progress.clone())?;
        let mut script_runner = ScriptRunner::new(session, self.script.as_deref().unwrap_or(Path::new("")));
        if let Some(save) = &self.save {
            script_runner.app.open(save)?;
        }
        let script = self.script.as_deref().map(script::read).transpose()?;
        script_runner.app.session.guard.author = self.script.as_deref().and_then(Author::of_file);
        let failure = script.and_then(|script| script_runner.play(&script).err());
        script_runner.app.session.guard.author = None;
        // The script can be played again, so its steps are not work to lose.
        script_runner.app.session.mark_saved();
        script_runner.app.folder.clear();
        Ok((script_runner.app, failure))
    }
}
