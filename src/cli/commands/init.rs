//! `milepost init`: a small world, its schema, and a passing test.

use std::path::PathBuf;

use super::starter::Starter;
use super::test::Case;
use crate::cli::output::{Out, failed};
use crate::cli::{Exit, World};
use crate::diagnostic::{Error, Result};
use crate::storage::{Origin, Output, Overwrite, OverwriteGuard, disk};

const SCHEMA: &str = "milepost.schema.json";
const TEST: &str = "tests/first.play";
const SNAPSHOT: &str = "tests/snapshots/first.screen.txt";

#[derive(clap::Args)]
pub struct Options {
    /// Where content/ and tests/ are written; nothing is overwritten
    folder: PathBuf,
    /// The world to start from [default: basic]
    #[arg(long, value_name = "NAME")]
    starter: Option<Starter>,
}

pub fn run(options: Options, out: &mut Out) -> Result<Exit> {
    let (folder, [content, test]) = (&options.folder, options.starter.unwrap_or(Starter::Basic).texts());
    let schema = serde_json::to_string_pretty(&crate::content::schema()).map_err(failed)? + "\n";
    let files = [("content/world.jsonc", content), (TEST, test), (SCHEMA, &*schema)];
    let paths: Vec<_> =
        files.iter().map(|(name, _)| *name).chain([SNAPSHOT]).map(|name| folder.join(name)).collect();
    let world = World { content: Some(folder.join("content")), seed: None };
    let other_content = Some(world.folder()).filter(|it| !Origin::is_empty(it));
    if let Some(taken) =
        paths.iter().map(|it| &**it).find(|it| it.symlink_metadata().is_ok()).or(other_content)
    {
        return Err(Error::hinted(
            format!("{} exists already, so nothing was written", disk::name_of(taken)),
            "choose another folder",
        ));
    }
    for (name, text) in files {
        OverwriteGuard::default().write(&folder.join(name), text, Output::New, Overwrite::IfReplaceable)?;
    }
    // The snapshot is drawn here, so it is always this version's.
    if let Some(failure) = Case::run(&world, &world.load()?, &folder.join(TEST), true).failure {
        return Ok(failure.tell());
    }
    paths.iter().try_for_each(|path| out.say(format!("wrote {}", disk::name_of(path))))?;
    out.say(format!("In {}, run `milepost` to play and `milepost test` to test.", disk::name_of(folder)))?;
    if options.starter.is_none() {
        out.line("There are other starters: `--starter farm`, and `--starter rpg` with a talent tree.")?;
    }
    Ok(Exit::Fine)
}
