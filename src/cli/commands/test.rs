//! `milepost test`: scripts as tests, in parallel, each in a world of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use quick_xml::escape::escape;
use rayon::prelude::*;

use crate::analysis::batch;
use crate::cli::output::Out;
use crate::cli::script::snapshot;
use crate::cli::script::{self, ScriptFailure, ScriptRunner};
use crate::cli::{Exit, World};
use crate::content::Content;
use crate::diagnostic::{Error, Result};
use crate::engine::ProgressHandle;
use crate::storage::{Author, Output, Overwrite, OverwriteGuard, disk};
use crate::text::escape_controls;

#[derive(clap::Args)]
pub struct Options {
    /// Scripts, or folders of them
    #[arg(value_name = "FOLDER|SCRIPT", default_value = "tests")]
    paths: Vec<PathBuf>,
    /// Write the snapshots that are missing or differ, and list those that nothing uses
    #[arg(long)]
    update: bool,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub struct Case {
    script: PathBuf,
    pub failure: Option<ScriptFailure>,
    used: Vec<PathBuf>,
    written: Vec<PathBuf>,
    seconds: f64,
}

pub fn run(world: &World, options: Options, out: &mut Out) -> Result<Exit> {
    let content = world.load()?;
    let scripts: BTreeSet<_> = batch::expand(&options.paths, |file| disk::has_extension(file, &["play"]))
        .map_err(|error| {
            Error::hinted(
                format!("found no tests: {}", error.brief()),
                "tests are .play scripts; `milepost init` writes one",
            )
        })?
        .into_iter()
        .collect();
    if scripts.is_empty() {
        let places: Vec<_> = options.paths.iter().map(|path| disk::name_of(path)).collect();
        return Err(Error::new(format!("found no tests: there is no .play file in {}", places.join(", "))));
    }
    let mut guard = OverwriteGuard::default();
    if let Some(file) = &options.junit {
        guard.check(file, "", Output::JunitReport, Overwrite::IfReplaceable).map_err(|refused| {
            Error::hinted(
                Error::from(refused).message(),
                "--junit takes the report's name, as in `--junit report.xml`",
            )
        })?;
    }
    let cases: Vec<_> =
        scripts.par_iter().map(|script| Case::run(world, &content, script, options.update)).collect();
    if let Some(file) = &options.junit {
        guard.write(file, &junit(&cases), Output::JunitReport, Overwrite::IfReplaceable)?;
    }
    for case in &cases {
        out.say(format!(
            "{} {}",
            if case.failure.is_some() { "FAIL" } else { "ok  " },
            disk::name_of(&case.script)
        ))?;
        case.written.iter().try_for_each(|file| out.say(format!("     wrote {}", disk::name_of(file))))?;
        if let Some(failure) = &case.failure {
            out.line(format_args!("{}\n", failure.report))?;
        }
    }
    if options.update {
        unused(&cases)?
            .iter()
            .try_for_each(|file| out.say(format!("unused snapshot: {}", disk::name_of(file))))?;
    }
    let failed = cases.iter().filter(|case| case.failure.is_some()).count();
    out.line(format_args!("{} passed, {failed} failed", cases.len() - failed))?;
    Ok(Exit::found_if(failed > 0))
}

impl Case {
    pub fn run(world: &World, content: &Arc<Content>, script: &Path, update: bool) -> Self {
        let started = Instant::now();
        let mut case = Self {
            script: script.into(),
            failure: None,
            used: Vec::new(),
            written: Vec::new(),
            seconds: 0.0,
        };
        let mut play = || {
            let mut script_runner =
                ScriptRunner::new(world.session(content.clone(), None, ProgressHandle::default())?, script);
            script_runner.snapshots.update = update;
            script_runner.app.session.guard.author = Author::of_file(script);
            let played = script_runner.play(&script::read(script)?);
            (case.used, case.written) = (script_runner.snapshots.used, script_runner.snapshots.written);
            played
        };
        Self { failure: play().err(), seconds: started.elapsed().as_secs_f64(), ..case }
    }
}

/// Snapshots that no script asked for. Those of a script that did not run to its end may yet be wanted.
fn unused(cases: &[Case]) -> Result<Vec<PathBuf>> {
    let mut unused = Vec::new();
    for folder in cases
        .iter()
        .map(|case| snapshot::folder_of(&case.script))
        .filter(|it| it.is_dir())
        .collect::<BTreeSet<_>>()
    {
        let beside = folder.parent().filter(|it| it.as_os_str() != "").unwrap_or(Path::new("."));
        let has_passed = |script: &PathBuf| {
            cases.iter().any(|it| {
                it.failure.is_none()
                    && snapshot::folder_of(&it.script) == folder
                    && it.script.file_name() == script.file_name()
            })
        };
        let unfinished: Vec<_> = disk::list(beside, &["play"])?
            .into_iter()
            .filter(|it| it.parent() == Some(beside) && !has_passed(it))
            .collect();
        let name = |path: &PathBuf| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let is_wanted = |file: &PathBuf| {
            cases.iter().any(|case| case.used.contains(file))
                || unfinished.iter().any(|script| name(file).starts_with(&(name(script) + ".")))
        };
        unused.extend(disk::list(&folder, &["txt"])?.into_iter().filter(|file| !is_wanted(file)));
    }
    Ok(unused)
}

fn junit(cases: &[Case]) -> String {
    let text = |text: &str| escape(escape_controls(text)).into_owned();
    let case = |case: &Case| {
        let failure = case.failure.as_ref().map(|failure| {
            let report: Vec<_> = failure.report.lines().map(text).collect();
            format!("<failure message=\"{}\">{}</failure>", text(&failure.brief), report.join("\n"))
        });
        let name = text(&disk::name_of(&case.script));
        format!(
            "    <testcase classname=\"milepost\" name=\"{name}\" time=\"{:.3}\">{}</testcase>\n",
            case.seconds,
            failure.unwrap_or_default()
        )
    };
    let totals = format!(
        "tests=\"{}\" failures=\"{}\" errors=\"0\"",
        cases.len(),
        cases.iter().filter(|it| it.failure.is_some()).count()
    );
    let cases: String = cases.iter().map(case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite name=\"milepost\" {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}
