//! `milepost run`: a script with its transcript, or the rules behind a pipe.

use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use crate::cli::output::{Out, failed};
use crate::cli::script::protocol;
use crate::cli::script::transcript::{self, Verbosity};
use crate::cli::script::{self, ScriptFailure, ScriptRunner};
use crate::cli::{Exit, World};
use crate::diagnostic::{Error, Result};
use crate::engine::{Detail, ProgressHandle};
use crate::language::Line;
use crate::storage::Author;
use crate::storage::lines::Lines;

#[derive(clap::Args)]
pub struct Options {
    /// A .play file, or - for standard input
    script: PathBuf,
    /// Start from this save, not from a new world
    #[arg(long, value_name = "SAVE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    settings: crate::cli::Settings,
    /// Answer each command with one line of JSON
    #[arg(long, conflicts_with = "quiet")]
    json: bool,
    /// Show only failures, and what print, why and history ask for
    #[arg(long)]
    quiet: bool,
    /// Write the snapshots that are missing or differ
    #[arg(long)]
    update: bool,
}

pub fn run(world: &World, options: Options, out: &mut Out) -> Result<Exit> {
    let script = (options.script != Path::new("-")).then(|| script::read(&options.script)).transpose()?;
    let mut session =
        world.session(options.settings.load(world)?, options.from.as_deref(), ProgressHandle::default())?;
    session.detail = (!options.quiet).then_some(if options.json { Detail::Events } else { Detail::Summary });
    let mut script_runner =
        ScriptRunner::new(session, if script.is_some() { &options.script } else { Path::new("stdin") });
    script_runner.snapshots.update = options.update;
    script_runner.app.session.guard.author = Author::of_file(&options.script);
    let mut runner =
        Runner { script_runner, options: &options, file: script.as_ref().map(|it| &*it.name), out };
    let failure = match &script {
        Some(script) => runner.lines((1..).zip(script.text.lines()))?,
        None => runner.standard_input()?,
    };
    // Freeing a long timeline piece by piece would only delay the exit.
    std::mem::forget(runner.script_runner);
    out.flush().map_err(failed)?;
    Ok(failure.map_or(Exit::Fine, ScriptFailure::tell))
}

struct Runner<'a> {
    script_runner: ScriptRunner,
    options: &'a Options,
    /// `None` for standard input.
    file: Option<&'a str>,
    out: &'a mut Out,
}

impl Runner<'_> {
    /// Everything is answered and flushed before it waits for more.
    fn standard_input(&mut self) -> Result<Option<ScriptFailure>> {
        let (mut input, mut lines) = (io::stdin().lock(), Lines::default());
        loop {
            let bytes = input
                .fill_buf()
                .map_err(|cause| Error::new(format!("cannot read standard input: {cause}")))?;
            let length = bytes.len();
            let whole = if length == 0 { lines.finish().into_iter().collect() } else { lines.feed(bytes) };
            input.consume(length);
            let failure = self.lines(whole.iter().map(|(number, text)| (*number, text.as_str())))?;
            if failure.is_some() || length == 0 {
                return Ok(failure);
            }
            self.out.flush().map_err(failed)?;
        }
    }

    fn lines<'t>(&mut self, lines: impl Iterator<Item = (usize, &'t str)>) -> Result<Option<ScriptFailure>> {
        let verbosity = if self.options.quiet { Verbosity::Quiet } else { Verbosity::Full };
        for (number, text) in lines {
            let line = Line::new(text);
            if line.is_blank() {
                continue;
            }
            if let Some(author) =
                self.script_runner.app.session.guard.author.as_mut().filter(|_| self.file.is_none())
            {
                author.add_line(text);
            }
            let answer = self.script_runner.execute(line);
            let session = &mut self.script_runner.app.session;
            match &answer {
                _ if self.options.json => self.out.json_line(&protocol::answer(session, &answer))?,
                Ok(reply) => transcript::tell(self.out, session, line, reply, verbosity)?,
                Err(crate::session::Refusal::Error(error))
                    if line.tolerant && verbosity == Verbosity::Full =>
                {
                    self.out.say(format!("✗ {}", error.brief()))?
                }
                Err(_) => {}
            }
            let goes_on_regardless = self.options.json && self.file.is_none();
            if !goes_on_regardless
                && let Err(failure) =
                    self.script_runner.judge(self.file.unwrap_or("<stdin>"), number, text, answer)
            {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }
}
