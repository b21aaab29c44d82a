//! `milepost check`: the content, and then saves and logs against it, grouped by cause.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::json;

use crate::analysis::audit::{self, Code, Finding};
use crate::analysis::batch;
use crate::analysis::html::Card;
use crate::analysis::log::{LogAudit, LogFinding};
use crate::cli::document::HtmlOption;
use crate::cli::output::{Out, with_progress};
use crate::cli::{Exit, World, script};
use crate::content::{Content, Id, Invariant};
use crate::data::DataFormat;
use crate::dependencies::Dependencies;
use crate::diagnostic::{Diagnostic, Error, Result, Severity};
use crate::language::{Family, Kind, Line, Verb};
use crate::session::Session;
use crate::storage::disk;
use crate::storage::save::Format;
use crate::text::count;

#[derive(clap::Args)]
pub struct Options {
    /// Saves, .play logs, or folders of them; with none, only the content is checked
    #[arg(value_name = "SAVE|FOLDER|SCRIPT")]
    paths: Vec<PathBuf>,
    /// The save that the logs start from
    #[arg(long, value_name = "SAVE")]
    from: Option<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    html: HtmlOption,
}

const TITLE: &str = "Problems in content and saves";

/// A finding, and the file that it is in.
#[derive(Serialize)]
struct InFile<T> {
    file: String,
    #[serde(flatten)]
    finding: T,
}

/// Paths and files that a group lists; `--json` has them all.
const EXAMPLES: usize = 5;

pub fn run(world: &World, mut options: Options, out: &mut Out) -> Result<Exit> {
    options.paths.retain(|path| !is_content(world, path));
    if crate::storage::Origin::is_empty(world.folder()) {
        world.load()?;
    }
    let content = match world.load().and_then(|content| world.engine(&content, None)) {
        Ok(engine) if options.paths.is_empty() => {
            return content_alone(world, &Dependencies::new(engine), &options, out);
        }
        Ok(engine) => engine.content().clone(),
        Err(Error(problems)) if options.paths.is_empty() => {
            let exit = tell_content(&problems, None, options.json, out)?;
            let cards = problems.iter().map(Card::of_content).collect();
            return options
                .html
                .write(TITLE, world, |page| {
                    page.findings(cards, None);
                    Ok(())
                })
                .map(|()| exit);
        }
        Err(error) => return Err(error),
    };
    let files = batch::expand(&options.paths, |file| {
        batch::is_save(&content, file) || disk::has_extension(file, &["play"])
    })?;
    if files.is_empty() {
        return Err(Error::new("there are no .json saves or .play logs to check there"));
    }

    let (logs, saves): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|file| is_log(file));
    let audit_one = |path: &Path, opened: batch::Opened| {
        audit::save(opened)
            .into_iter()
            .map(|finding| InFile { file: disk::name_of(path), finding })
            .collect::<Vec<_>>()
    };
    let by_save =
        with_progress("checking", |progress| batch::each_save(&content, &saves, progress, audit_one))?;
    let (checked, in_saves): (_, Vec<_>) =
        (by_save.len() + logs.len(), by_save.into_iter().flatten().collect());
    let (mut in_logs, mut unreadable) = (Vec::new(), Vec::new());
    for log in &logs {
        let mut session = world.session(content.clone(), options.from.as_deref(), Default::default())?;
        let mut audit = LogAudit::default();
        unreadable
            .extend(replay_log(&mut session, log, &mut audit).err().into_iter().flat_map(|error| error.0));
        audit.update(&mut session)?;
        in_logs.extend(
            audit
                .findings(&session, usize::MAX)
                .into_iter()
                .map(|finding| InFile { file: disk::name_of(log), finding }),
        );
    }
    let all = in_saves
        .iter()
        .map(|it| (&it.file, &it.finding))
        .chain(in_logs.iter().map(|it| (&it.file, &it.finding.finding)));
    let faulty: indexmap::IndexSet<_> =
        all.filter(|(_, finding)| finding.is_error()).map(|(file, _)| file).collect();
    if options.json {
        let findings: Vec<_> =
            in_saves.iter().map(|it| json!(it)).chain(in_logs.iter().map(|it| json!(it))).collect();
        out.json(&json!({ "checked": checked, "with_errors": faulty.len(), "findings": findings }))?;
    } else {
        tell_groups(&in_saves, out)?;
        in_logs.iter().try_for_each(|it| tell_log_finding(it, out))?;
        if unreadable.is_empty() {
            out.line(format_args!(
                "checked {}: {} clean, {} with errors",
                count(checked, "file"),
                checked - faulty.len(),
                faulty.len()
            ))?;
        }
    }
    options.html.write(TITLE, world, |page| {
        page.paragraph(&format!("Checked {}: {} with errors.", count(checked, "file"), faulty.len()));
        let cards = (in_saves.iter().map(|it| Card::of_state(&it.finding, Some(&it.file))))
            .chain(in_logs.iter().map(|it| Card::of_log(&it.finding, &it.file)))
            .chain(unreadable.iter().map(Card::of_content));
        page.findings(cards.collect(), Some(&Dependencies::new(world.engine(&content, None)?)));
        Ok(())
    })?;
    if unreadable.is_empty() { Ok(Exit::found_if(!faulty.is_empty())) } else { Err(Error(unreadable)) }
}

/// The content is checked in any case, so naming it or one of its files adds nothing.
fn is_content(world: &World, path: &Path) -> bool {
    disk::is_same_file(path, world.folder())
        || path.is_file()
            && disk::has_extension(path, &["json", "jsonc"])
            && disk::real_path(path).starts_with(disk::real_path(world.folder()))
}

/// Goes by the extension and, if that says nothing, by the text. A file that cannot be read is reported as
/// a save.
fn is_log(file: &Path) -> bool {
    let reads_as_script =
        || disk::read(file, crate::limits::FILE_BYTES).is_ok_and(|it| Format::of(&it.text) == Format::Script);
    disk::has_extension(file, &["play", "log", "txt"])
        || DataFormat::of(&disk::name_of(file)).is_none() && reads_as_script()
}

/// A line that cannot be understood ends the replay.
fn replay_log(session: &mut Session, path: &Path, audit: &mut LogAudit) -> Result<()> {
    let log = script::read(path)?;
    // A check writes nothing and has no screen.
    let is_left_out = |verb: Verb| verb.family() == Family::Screen || verb.writes_a_file();
    for (number, text) in (1..).zip(log.text.lines()) {
        let (line, newest) = (Line::new(text), session.timeline().newest());
        if !script::verb_of(line).is_some_and(is_left_out) {
            let answer = session.execute(line, path.parent().unwrap_or(path));
            let reply = answer.map_err(|refusal| refusal.in_line(&log.name, number, text))?;
            audit.add_line(session, line, number, newest, &reply);
        }
    }
    Ok(())
}

fn tell_log_finding(InFile { file, finding: found }: &InFile<LogFinding>, out: &mut Out) -> Result<()> {
    let Finding { severity, code, .. } = found.finding;
    out.say(format!("{severity}[{code}] {file}:{}: {}", found.at.line, found.finding.sentence()))?;
    found.context().iter().try_for_each(|line| out.say(format!("  {line}")))?;
    out.line("")
}

fn content_alone(
    world: &World,
    dependencies: &Dependencies,
    options: &Options,
    out: &mut Out,
) -> Result<Exit> {
    let (content, cycles) = (dependencies.content(), dependencies.cycles());
    let broken = content
        .ids()
        .filter(|&id: &Id<Invariant>| !dependencies.start().holds(&content[id].holds))
        .map(|id| Diagnostic {
            sites: content[id].holds.place.map(|place| content.site(place)).into_iter().collect(),
            ..Diagnostic::new(format!("the invariant `{}` is broken in a new world", content.name(id)))
        });
    let others: Vec<_> = broken.chain(content.notes.iter().cloned()).collect();
    let problems: Vec<_> =
        others.iter().cloned().chain(cycles.iter().map(|it| it.diagnostic(content))).collect();
    let exit = tell_content(&problems, Some(content), options.json, out)?;
    options.html.write(TITLE, world, |page| {
        let cards =
            others.iter().map(Card::of_content).chain(cycles.iter().map(|it| Card::of_cycle(it, content)));
        page.findings(cards.collect(), Some(dependencies));
        Ok(())
    })?;
    Ok(exit)
}

fn tell_content(
    problems: &[Diagnostic],
    content: Option<&Content>,
    json: bool,
    out: &mut Out,
) -> Result<Exit> {
    let errors = problems.iter().filter(|it| it.severity == Severity::Error).count();
    if json {
        let finding = |it: &Diagnostic| {
            let site = it.sites.first();
            json!({
                "code": it.code_name(), "severity": it.severity, "file": site.map(|it| &it.file), "line": site.map(|it| it.line),
                "column": site.map(|it| it.column), "message": it.message, "hint": it.hint, "sites": it.sites,
            })
        };
        out.json(&json!({ "checked": 0, "with_errors": 0, "findings": problems.iter().map(finding).collect::<Vec<_>>() }))?;
        return Ok(Exit::found_if(errors > 0));
    }
    problems.iter().try_for_each(|problem| out.line(format_args!("{problem}\n")))?;
    match content.filter(|_| errors == 0) {
        Some(content) => {
            let kinds = [
                Kind::Profile,
                Kind::Milestone,
                Kind::Offer,
                Kind::Skill,
                Kind::Perk,
                Kind::Job,
                Kind::Board,
                Kind::Action,
                Kind::Trigger,
            ];
            let counts: Vec<_> = kinds
                .into_iter()
                .filter(|&kind| content.count(kind) > 0)
                .map(|kind| count(content.count(kind) as usize, &kind.to_string()))
                .collect();
            out.line(format_args!(
                "content ok: {} in {}",
                if counts.is_empty() { "nothing to play".into() } else { counts.join(", ") },
                count(content.sources.len(), "file")
            ))?;
        }
        None => out.line(format_args!("the content has {}", count(errors, "error")))?,
    }
    Ok(Exit::found_if(errors > 0))
}

/// One group for each code, and within it one entry for each path, the most common first.
fn tell_groups(found: &[InFile<Finding>], out: &mut Out) -> Result<()> {
    let mut groups: BTreeMap<Code, IndexMap<&str, Vec<&InFile<Finding>>>> = BTreeMap::new();
    for in_file in found {
        let Finding { code, path, message, .. } = &in_file.finding;
        groups
            .entry(*code)
            .or_default()
            .entry(if path.is_empty() { message } else { path })
            .or_default()
            .push(in_file);
    }
    for (code, mut paths) in groups {
        let files: indexmap::IndexSet<_> = paths.values().flatten().map(|it| it.file.as_str()).collect();
        out.line(format_args!(
            "{}[{code}] in {}: {}",
            code.severity(),
            count(files.len(), "save"),
            code.cause()
        ))?;
        paths.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
        let shown = if code == Code::Unmapped { usize::MAX } else { EXAMPLES };
        let mut hints = indexmap::IndexSet::new();
        for examples in paths.values().take(shown) {
            let InFile { file, finding } = examples[0];
            let place =
                if finding.message.contains(file.as_str()) { String::new() } else { format!("{file}: ") };
            out.say(format!("  {place}{}", finding.sentence()))?;
            let others: Vec<_> = examples[1..].iter().take(EXAMPLES).map(|it| it.file.as_str()).collect();
            if !others.is_empty() {
                out.say(format!(
                    "    and {} more: {}{}",
                    examples.len() - 1,
                    others.join(", "),
                    if examples.len() > EXAMPLES + 1 { ", …" } else { "" }
                ))?;
            }
            hints.insert(&finding.hint);
        }
        if paths.len() > shown {
            out.line(format_args!(
                "  and at {} more; --json lists them all",
                count(paths.len() - shown, "path")
            ))?;
        }
        hints.into_iter().try_for_each(|hint| out.say(format!("  hint: {hint}")))?;
        out.line("")?;
    }
    Ok(())
}
