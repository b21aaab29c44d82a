//! `milepost init`: content to start from, with its schema: a small world and a passing test, or a mapping of a game's own files.

mod draft;
mod quest_book;
mod starter;

use std::path::{Path, PathBuf};

use self::starter::Starter;
use super::test::Case;
use crate::cli::Exit;
use crate::cli::World;
use crate::cli::output::{Out, failed};
use crate::diagnostic::{Error, Result, Severity};
use crate::language::Kind;
use crate::storage::{Origin, Output, Overwrite, OverwriteGuard, disk};
use crate::text::count;

const CONTENT: &str = "content/world.jsonc";
const SCHEMA: &str = "milepost.schema.json";
const TEST: &str = "tests/first.play";
const SNAPSHOT: &str = "tests/snapshots/first.screen.txt";

#[derive(clap::Args)]
pub struct Options {
    /// Where the files are written; nothing is overwritten
    folder: PathBuf,
    /// The world to start from [default: basic]
    #[arg(long, value_name = "NAME")]
    starter: Option<Starter>,
    /// Read a game's own files in place: an FTB Quests folder, a BetterQuesting database, or any file of records
    #[arg(long, value_name = "PATH", conflicts_with = "starter")]
    from: Option<PathBuf>,
}

pub fn run(Options { folder, starter, from }: Options, out: &mut Out) -> Result<Exit> {
    let world = World { content: Some(folder.join("content")), seed: None };
    let Some(path) = from else {
        let [content, test] = starter.unwrap_or(Starter::Basic).texts();
        write(&folder, &[(CONTENT, content), (TEST, test)], &[SNAPSHOT], out)?;
        // The snapshot is drawn here, so it is always this version's.
        if let Some(failure) = Case::run(&world, &world.load()?, &folder.join(TEST), true).failure {
            return Ok(failure.tell());
        }
        out.say(format!(
            "In {}, run `milepost` to play and `milepost test` to test.",
            disk::name_of(&folder)
        ))?;
        let others = starter
            .is_none()
            .then_some("There are other starters: `--starter farm`, and `--starter rpg` with a talent tree.");
        return others.into_iter().try_for_each(|line| out.line(line)).map(|()| Exit::Fine);
    };
    path.metadata().map_err(|cause| disk::failure("read", &path, cause))?;
    let glob = |target: &Path| disk::glob_from(world.folder(), target);
    let (text, found) = quest_book::content(&path, glob)?.map_or_else(|| draft::content(&path, glob), Ok)?;
    write(&folder, &[(CONTENT, &text)], &[], out)?;
    let content = world.load()?;
    let groups = Some(content.count(Kind::Group) as usize)
        .filter(|&groups| groups > 0)
        .map(|groups| format!(" in {}", count(groups, "chapter")));
    out.say(format!("found {found}: {}{}", count(content.jobs.len(), "job"), groups.unwrap_or_default()))?;
    let faults = content.notes.iter().filter(|it| it.severity == Severity::Error).count();
    if faults > 0 {
        out.say(format!("`milepost check` has {} to show you.", count(faults, "fault")))?;
    }
    out.say(format!(
        "In {}, run `milepost` to play, and `milepost explore` to see what nobody can get to.",
        disk::name_of(&folder)
    ))?;
    Ok(Exit::Fine)
}

/// Writes the files and the schema, unless any of them, or of those to come `later`, is there already.
fn write(folder: &Path, files: &[(&str, &str)], later: &[&str], out: &mut Out) -> Result<()> {
    let schema = serde_json::to_string_pretty(&crate::content::schema()).map_err(failed)? + "\n";
    let files = [files, &[(SCHEMA, &schema)]].concat();
    let paths: Vec<_> =
        files.iter().map(|(name, _)| name).chain(later).map(|name| folder.join(name)).collect();
    let other_content = Some(folder.join("content")).filter(|it| !Origin::is_empty(it));
    if let Some(taken) = paths.iter().find(|it| it.symlink_metadata().is_ok()).or(other_content.as_ref()) {
        return Err(Error::hinted(
            format!("{} exists already, so nothing was written", disk::name_of(taken)),
            "choose another folder",
        ));
    }
    for (name, text) in files {
        OverwriteGuard::default().write(&folder.join(name), text, Output::New, Overwrite::IfReplaceable)?;
    }
    paths.iter().try_for_each(|path| out.say(format!("wrote {}", disk::name_of(path))))
}
