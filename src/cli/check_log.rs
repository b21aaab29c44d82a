//! Replays a game's log, and reports each place where the game and the rules part ways.

use std::path::Path as FilePath;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::check::Filed;
use super::output::Out;
use super::script;
use crate::analysis::audit::{Code, Finding};
use crate::content::Path;
use crate::diagnostic::Result;
use crate::engine::Event;
use crate::language::{Family, Line, Value, Verb, Word};
use crate::session::{Reply, Session, StepId};

/// Where in the log a finding is.
#[derive(Serialize, Clone)]
pub struct Entry {
    line: usize,
    step: StepId,
    command: String,
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    actual: Option<Value>,
    /// The step that gave us the expected value; none if it is still the starting one.
    #[serde(skip_serializing_if = "Option::is_none")]
    set_by: Option<Box<Entry>>,
}

impl Entry {
    fn spell(&self) -> String {
        let note = self.note.as_ref().map(|note| format!("  # {note}"));
        format!("step {}, line {}: {}{}", self.step, self.line, self.command, note.unwrap_or_default())
    }

    pub fn tell(&self, filed: &Filed, out: &mut Out) -> Result<()> {
        let finding = &filed.finding;
        out.say(format!(
            "{}[{}] {}:{}: {}",
            finding.severity,
            finding.code,
            filed.file,
            self.line,
            finding.sentence()
        ))?;
        out.say(format!("  at {}", self.spell()))?;
        match &self.set_by {
            Some(entry) => out.say(format!("  our value was set by {}", entry.spell()))?,
            None if finding.code == Code::Divergence => out.line("  our value is the one from the start")?,
            None => {}
        }
        out.line("")
    }
}

struct Checker<'a> {
    session: Session,
    file: &'a str,
    /// The line of each step.
    lines: FxHashMap<StepId, usize>,
    /// The steps that wrote each value, oldest first.
    writers: FxHashMap<Path, Vec<StepId>>,
    found: &'a mut Vec<Filed>,
}

/// Adds the findings in the order of the log. A line that cannot be understood ends the check.
pub fn check(session: Session, path: &FilePath, found: &mut Vec<Filed>) -> Result<()> {
    let log = script::read(path)?;
    let mut checker = Checker {
        session,
        file: &log.name,
        lines: FxHashMap::default(),
        writers: FxHashMap::default(),
        found,
    };
    for (number, text) in (1..).zip(log.text.lines()) {
        let line = Line::new(text);
        // A check writes nothing and has no screen.
        let is_idle = |verb: Verb| {
            verb.family() == Family::Screen
                || matches!(verb, Verb::Save | Verb::SaveAnyway | Verb::SaveState | Verb::Export)
        };
        if script::verb_of(line).is_some_and(is_idle) {
            continue;
        }
        let newest = checker.session.timeline().newest();
        let reply = checker
            .session
            .execute(line, path.parent().unwrap_or(path))
            .map_err(|refusal| refusal.in_line(&log.name, number, text))?;
        checker.after(line, number, newest, reply)?;
    }
    Ok(())
}

impl Checker<'_> {
    /// `newest` is the timeline's last step before the line ran.
    fn after(&mut self, line: Line, number: usize, newest: StepId, reply: Reply) -> Result<()> {
        let written: Vec<_> = self.session.engine().written().collect();
        let steps = newest.0 + 1..=self.session.timeline().newest().0;
        for step in steps.clone().map(StepId) {
            self.lines.insert(step, number);
            if self.session.verdict(step).is_alarming() {
                self.session
                    .report(step)?
                    .trace
                    .events
                    .iter()
                    .try_for_each(|event| self.alarm(step, event))?;
            }
            let paths = if steps.start() == steps.end() {
                written.clone()
            } else {
                self.session.report(step)?.changes.iter().filter_map(|it| it.at).collect()
            };
            paths.into_iter().for_each(|path| self.writers.entry(path).or_default().push(step));
        }
        let why = match reply {
            _ if line.tolerant || !reply.is_failure() => return Ok(()),
            Reply::Failed(why, notes) => [why]
                .into_iter()
                .chain(notes.into_iter().take(8).map(|it| it.text))
                .collect::<Vec<_>>()
                .join("; "),
            Reply::Step(report) | Reply::Played(_, Some(report)) => report.verdict(self.session.content()),
            _ => return Ok(()),
        };
        let entry = Entry {
            line: number,
            command: line.command.text.into(),
            note: line.note.map(String::from),
            ..self.entry(self.session.cursor())
        };
        self.add(Finding::new(Code::Failure, "", why), entry);
        Ok(())
    }

    fn alarm(&mut self, step: StepId, event: &Event) -> Result<()> {
        match event {
            Event::Broken { invariant } => {
                self.add(Finding::new(Code::Invariant, invariant, "is broken"), self.entry(step))
            }
            Event::Diverged { path, expected, actual } => {
                let (content, timeline) = (self.session.content(), self.session.timeline());
                let mut inputs = Vec::new();
                content.expression_inputs(
                    &content.resolver().expression(Word::whole(path))?,
                    None,
                    &mut inputs,
                );
                let latest = |input| {
                    self.writers.get(input)?.iter().rev().copied().find(|&it| timeline.is_on_branch(it))
                };
                let set_by = inputs.iter().filter_map(latest).max().map(|writer| self.entry(writer).into());
                let mut finding = Finding::new(
                    Code::Divergence,
                    path,
                    format!("diverges: expected {}, actual {}", expected.literal(), actual.literal()),
                );
                finding.values.extend([("expected".into(), *expected), ("actual".into(), *actual)]);
                self.add(
                    finding,
                    Entry { expected: Some(*expected), actual: Some(*actual), set_by, ..self.entry(step) },
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn entry(&self, step: StepId) -> Entry {
        let timeline = self.session.timeline();
        let (command, note) = (timeline.command(step).into(), timeline.note(step).map(String::from));
        Entry {
            line: self.lines.get(&step).copied().unwrap_or(0),
            step,
            command,
            note,
            expected: None,
            actual: None,
            set_by: None,
        }
    }

    fn add(&mut self, finding: Finding, entry: Entry) {
        self.found.push(Filed { file: self.file.into(), finding, entry: Some(entry) });
    }
}
