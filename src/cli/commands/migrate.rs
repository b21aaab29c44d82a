//! `milepost migrate`: mended copies of saves. No original is ever written.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::analysis::{audit, batch};
use crate::cli::output::{Out, with_progress};
use crate::cli::script::{self, ScriptRunner};
use crate::cli::{Exit, World};
use crate::content::Content;
use crate::data::DataFormat;
use crate::diagnostic::{Error, Result, Source};
use crate::engine::Engine;
use crate::language::{Call, Family, Line, SessionVerb, Verb};
use crate::session::{Session, StepKind};
use crate::storage::save::SaveFile;
use crate::storage::{Author, Output, Overwrite, OverwriteGuard, create_folders_for, disk, save};
use crate::text::count;

use rayon::prelude::*;

#[derive(clap::Args)]
pub struct Options {
    /// Saves, or folders of them
    #[arg(value_name = "SAVE|FOLDER", required = true)]
    paths: Vec<PathBuf>,
    /// Where the copies go
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// Commands to run on each save
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Replace files in the folder that an earlier migration of the same saves did not write
    #[arg(long)]
    force: bool,
}

pub fn run(world: &World, options: Options, out: &mut Out) -> Result<Exit> {
    let content = world.load()?;
    let script = options
        .script
        .as_deref()
        .map(|path| read_script(&content, path).map(|source| (path, source)))
        .transpose()?;
    let copies = plan(&content, &options)?;
    let overwrite = if options.force { Overwrite::Forced } else { Overwrite::IfReplaceable };
    let done = AtomicU64::new(0);
    // A copy waits for the disk for longer than it takes to make.
    let writers = rayon::ThreadPoolBuilder::new()
        .num_threads((4 * rayon::current_num_threads()).min(copies.len()).clamp(1, 32))
        .build()
        .map_err(|cause| Error::new(format!("cannot start threads: {cause}")))?;
    let reports: Vec<_> = with_progress("migrating", |progress| {
        let one = |(from, to): &(PathBuf, PathBuf)| {
            progress.report(done.fetch_add(1, Ordering::Relaxed), copies.len() as u64)?;
            migrate(world, &content, script.as_ref(), from, to, overwrite)
        };
        writers.install(|| copies.par_iter().map(one).collect())
    });
    for ((from, to), report) in copies.iter().zip(&reports) {
        match report {
            Ok(lines) => {
                out.say(format!("{} → {}", disk::name_of(from), disk::name_of(to)))?;
                lines.iter().try_for_each(|line| out.say(format!("  {line}")))?;
            }
            Err(error) => out.say(format!("{}: not migrated: {}", disk::name_of(from), error.brief()))?,
        }
    }
    let failed = reports.iter().filter(|it| it.is_err()).count();
    out.line(format_args!("migrated {}, {failed} failed", count(copies.len() - failed, "save")))?;
    Ok(Exit::found_if(failed > 0))
}

/// A script runs once for each save, so it may not write files; its game commands are checked up front.
fn read_script(content: &Content, path: &Path) -> Result<Source> {
    let source = script::read(path)?;
    for (number, text) in (1..).zip(source.text.lines()).filter(|(_, text)| !Line::new(text).is_blank()) {
        let checked = Call::parse(Line::new(text).command).and_then(|call| match call.verb.family() {
            _ if call.verb.is_game() => content.resolver().op(&call).map(drop),
            Family::Files | Family::Screen
                if !matches!(
                    call.verb,
                    Verb::Session(SessionVerb::Load)
                        | Verb::Session(SessionVerb::Pin)
                        | Verb::Session(SessionVerb::Unpin)
                ) =>
            {
                Err(call.text.error(format!(
                    "`{}` has no place in a migration, which writes only its copies",
                    call.verb.name()
                )))
            }
            _ => Ok(()),
        });
        checked.map_err(|error| error.in_line(&source.name, number, text))?;
    }
    Ok(source)
}

/// Each save with the name of its copy. It refuses a plan in which a copy would land on a save or another copy.
fn plan(content: &Content, options: &Options) -> Result<Vec<(PathBuf, PathBuf)>> {
    let real = |path: &Path| std::fs::canonicalize(path).ok();
    let mut copies = Vec::new();
    for root in &options.paths {
        for file in batch::saves(content, std::slice::from_ref(root))?
            .into_iter()
            .flat_map(|file| batch::parts_of(content, file))
        {
            let (whole, part) = SaveFile::split(&file);
            let name =
                if root.is_dir() { whole.strip_prefix(root).ok() } else { whole.file_name().map(Path::new) };
            let mut copy = options.out.join(name.unwrap_or(&whole)).into_os_string();
            part.iter().for_each(|part| copy.push(format!("#{}", part.replace(['/', '\\'], "_"))));
            // The copy is our own save, whatever the original was.
            if part.is_some()
                || DataFormat::of(&disk::name_of(&whole)).is_some() && !disk::has_extension(&whole, &["json"])
            {
                copy.push(".json");
            }
            copies.push((file, PathBuf::from(copy)));
        }
    }
    let originals: BTreeSet<_> = copies.iter().filter_map(|(from, _)| real(from)).collect();
    let mut taken = BTreeSet::new();
    for (_, to) in &copies {
        // Folders that do not exist yet may be passed through, as in `new/../saves`.
        create_folders_for(to)?;
        if real(to).is_some_and(|to| originals.contains(&to)) {
            return Err(Error::hinted(
                format!("{} is an original, and would be overwritten", disk::name_of(to)),
                "give --out another folder",
            ));
        }
        if !taken.insert(to) {
            return Err(Error::hinted(
                format!("two saves would both be copied to {}", disk::name_of(to)),
                "migrate them to separate folders",
            ));
        }
    }
    Ok(copies)
}

/// Writes one copy, and says what changed in it.
fn migrate(
    world: &World,
    content: &Arc<Content>,
    script: Option<&(&Path, Source)>,
    from: &Path,
    to: &Path,
    overwrite: Overwrite,
) -> Result<Vec<String>> {
    let (session, renames) = Session::open(world.origin(), content.clone(), from, Default::default())?;
    let (before, opened_at) = (session.view().state.clone(), session.cursor());
    let mut script_runner = ScriptRunner::new(session, script.map_or(from, |(path, _)| path));
    if let Some((_, source)) = script {
        script_runner.play(source).map_err(|failure| Error::new(failure.brief))?;
    }
    let session = &mut script_runner.app.session;
    let copy = Source::new(disk::name_of(to), session.migrated_save()?);
    let mut guard = OverwriteGuard::default();
    guard.author = Author::of_file(from);
    guard
        .write(to, &copy.text, Output::Save(content), overwrite)
        .map_err(|refused| refused.hinting("--force"))?;
    let renames: BTreeSet<_> = renames.iter().map(|(old, new)| format!("renamed {old} to {new}")).collect();
    let drifted = opened_at.0 > 0 && session.summary(opened_at).kind == StepKind::Drifted;
    let pinned = drifted.then(|| {
        format!("pinned the stored state at step {opened_at}, since the history does not lead to it")
    });
    let changes = before
        .changes_to(session.view().state, content)
        .into_iter()
        .filter(|it| it.is_shown())
        .map(|it| it.to_string());
    let mut lines: Vec<_> = renames.into_iter().chain(pinned).chain(changes).collect();
    lines.extend(lines.is_empty().then(|| "nothing changed".into()));
    let mut engine = Engine::blank(content.clone());
    let copy = copy.into();
    let opened = save::read(&copy, &mut engine);
    let left =
        audit::save(opened.map(|envelope| (&engine, envelope))).into_iter().filter(audit::Finding::is_error);
    lines.extend(left.take(10).map(|it| format!("still has error[{}]: {}", it.code, it.sentence())));
    Ok(lines)
}
