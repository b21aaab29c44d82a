//! Audits a game's log. A line says that the game did it, so whatever the rules would not allow is a finding.

mod follow;
mod posts;

pub use follow::Following;

use rustc_hash::FxHashMap;
use serde::Serialize;

use self::posts::LoggedPosts;
use super::audit::{Code, Finding};
use crate::content::{AnyPath, Path};
use crate::engine::{Event, Outcome, Stopped};
use crate::language::{Call, Holder, Line, SessionVerb, Status, Value, Verb, Word};
use crate::session::{Reply, Session, StepId};

/// The most refused lines that one divergence cites.
const CITED: usize = 5;

/// One line of the log, and the step that it made or followed.
#[derive(Debug, Clone, Serialize)]
pub struct LogLine {
    pub line: usize,
    pub step: StepId,
    pub command: String,
    pub note: Option<String>,
}

impl std::fmt::Display for LogLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "step {}, line {}: {}", self.step, self.line, self.command)?;
        self.note.iter().try_for_each(|note| write!(f, "  # {note}"))
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct LogFinding {
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(flatten)]
    pub at: LogLine,
    #[serde(flatten)]
    pub divergence: Option<Divergence>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Divergence {
    expected: Value,
    actual: Value,
    /// The line that gave us the expected value; none if it is still the starting one.
    #[serde(skip_serializing_if = "Option::is_none")]
    set_by: Option<LogLine>,
    /// The lines that the rules refused since the value was last observed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    refused: Vec<LogLine>,
}

impl LogFinding {
    /// The lines of the log that explain it.
    pub fn context(&self) -> Vec<String> {
        let mut lines = vec![format!("at {}", self.at)];
        if let Some(Divergence { set_by, refused, .. }) = &self.divergence {
            lines.push(set_by.as_ref().map_or("our value is the one from the start".into(), |line| {
                format!("our value was set by {line}")
            }));
            lines.extend(refused.iter().map(|line| format!("the rules refused {line}")));
        }
        lines
    }
}

struct LoggedStep {
    step: StepId,
    line: usize,
    /// The line starts with `try`.
    only_tried: bool,
    /// An `expect` on `last` follows it, so its outcome is intended.
    is_expected: bool,
}

#[derive(Default)]
pub struct LogAudit {
    /// In the order of their numbers.
    steps: Vec<LoggedStep>,
    /// Lines that made no step and failed, such as a false `expect`.
    failed_lines: Vec<LogFinding>,
    replayed: Replayed,
}

/// All that depends on the content, and is worked out again after a reload.
#[derive(Default)]
struct Replayed {
    version: u64,
    /// How many of the logged steps have been looked at.
    count: usize,
    findings: Vec<LogFinding>,
    posts: LoggedPosts,
    /// From the start to the step that was looked at last.
    ancestors: Vec<StepId>,
    /// These three list steps oldest first.
    writers: FxHashMap<Path, Vec<StepId>>,
    observers: FxHashMap<AnyPath, Vec<StepId>>,
    refused: Vec<StepId>,
}

impl LogAudit {
    /// Takes a line that the session has just run. `newest` was the timeline's last step before it.
    pub fn add_line(&mut self, session: &Session, line: Line, number: usize, newest: StepId, reply: &Reply) {
        let steps = (newest.0 + 1..=session.timeline().newest().0).map(StepId);
        self.steps.extend(steps.map(|step| LoggedStep {
            step,
            line: number,
            only_tried: line.tolerant,
            is_expected: false,
        }));
        if matches!(reply, Reply::Held | Reply::Failed(..))
            && expects_last(session, line)
            && let Some(last) = self.steps.last_mut().filter(|last| last.step == session.cursor())
        {
            last.is_expected = true;
            self.replayed.refused.pop_if(|step| *step == last.step);
            self.replayed.findings.pop_if(|it| it.at.step == last.step && it.finding.code == Code::Refused);
        }
        if let Reply::Failed(why, notes) = reply
            && !line.tolerant
        {
            let words: Vec<_> = [why]
                .into_iter()
                .chain(notes.iter().take(8).map(|note| &note.text))
                .map(String::as_str)
                .collect();
            let at = LogLine {
                line: number,
                step: session.cursor(),
                command: line.command.text.into(),
                note: line.note.map(String::from),
            };
            self.failed_lines.push(LogFinding {
                finding: Finding::new(Code::Failure, "", words.join("; ")),
                at,
                divergence: None,
            });
        }
    }

    /// Audits the steps that are new, or all of them if the content has changed.
    pub fn update(&mut self, session: &mut Session) -> Result<(), Stopped> {
        let version = session.versions().inputs;
        if self.replayed.version != version {
            self.replayed = Replayed { version, ..Replayed::default() };
        }
        while self.replayed.count < self.steps.len() {
            self.audit_step(session, self.replayed.count)?;
            self.replayed.count += 1;
        }
        Ok(())
    }

    /// The first `most` findings as of the latest update, in the order of the log, and then any skewed draws.
    pub fn findings(&self, session: &Session, most: usize) -> Vec<LogFinding> {
        let mut findings: Vec<_> = self
            .replayed
            .findings
            .iter()
            .take(most)
            .chain(self.failed_lines.iter().take(most))
            .cloned()
            .collect();
        findings.sort_by_key(|it| (it.at.step, it.at.line));
        findings.truncate(most);
        let skewed = self.replayed.posts.skewed(session.content());
        findings.extend(skewed.map(|(step, finding)| LogFinding {
            finding,
            at: self.line_of(session, step),
            divergence: None,
        }));
        findings
    }

    /// The first finding about a step after `step`.
    fn first_after(&self, step: StepId) -> Option<&LogFinding> {
        let findings = &self.replayed.findings;
        findings.get(findings.partition_point(|it| it.at.step <= step))
    }

    /// Whether a line of the log made the step.
    pub fn covers(&self, step: StepId) -> bool {
        self.steps.binary_search_by_key(&step, |logged| logged.step).is_ok()
    }

    fn line_of(&self, session: &Session, step: StepId) -> LogLine {
        let (timeline, index) = (session.timeline(), self.steps.partition_point(|logged| logged.step < step));
        LogLine {
            line: self.steps[index].line,
            step,
            command: timeline.command(step).into(),
            note: timeline.note(step).map(String::from),
        }
    }

    fn audit_step(&mut self, session: &mut Session, index: usize) -> Result<(), Stopped> {
        let LoggedStep { step, only_tried, is_expected, .. } = self.steps[index];
        let (mut post, mut observed) = (None, None);
        let (ending, engine) = session.rerun(step, |op, view| {
            post = posts::Post::logged(op, view).filter(|_| !only_tried);
            observed = op.observed();
        })?;
        let written: Vec<_> = engine.written().collect();
        let refusal = ending.refusal.filter(|_| !only_tried && !is_expected);
        let failed = ending.fault.is_some() && !only_tried;
        self.replayed.move_to(session, step);

        let mut found = Vec::new();
        if refusal.is_some() || failed || ending.broke || ending.diverged {
            let report = session.report(step)?;
            let command = session.timeline().command(step);
            found.extend(
                failed.then(|| {
                    (Finding::new(Code::Failure, "", report.describe_ending(session.content())), None)
                }),
            );
            found.extend(refusal.map(|outcome| {
                (refused(command, outcome, report.trace.describe(&outcome.into(), session.content())), None)
            }));
            found.extend(report.trace.events.iter().filter_map(|event| self.alarm(session, event)));
        }
        if let Some(post) = post.filter(|_| ending.fault.is_none()) {
            found.extend(
                self.replayed
                    .posts
                    .add(post, step, session.timeline().command(step))
                    .map(|finding| (finding, None)),
            );
        }
        for (finding, divergence) in found {
            let at = self.line_of(session, step);
            self.replayed.findings.push(LogFinding { finding, at, divergence });
        }

        let Replayed { writers, observers, refused, .. } = &mut self.replayed;
        written.into_iter().for_each(|path| writers.entry(path).or_default().push(step));
        observed.into_iter().for_each(|path| observers.entry(path).or_default().push(step));
        refused.extend(refusal.map(|_| step));
        Ok(())
    }

    fn alarm(&self, session: &Session, event: &Event) -> Option<(Finding, Option<Divergence>)> {
        if let Event::Broken { invariant } = event {
            return Some((Finding::new(Code::Invariant, invariant, "is broken"), None));
        }
        let &Event::Diverged { ref path, expected, actual } = event else { return None };
        let (content, replayed) = (session.content(), &self.replayed);
        let target = content.resolver().expression(Word::whole(path)).ok()?.as_path()?;
        let is_ancestor =
            |step: &StepId| replayed.ancestors.get(session.timeline().depth(*step)) == Some(step);
        let latest = |steps: Option<&Vec<StepId>>| steps?.iter().copied().rfind(is_ancestor);
        let mut inputs = Vec::new();
        content.inputs(target, &mut inputs);
        let set_by = inputs.iter().filter_map(|input| latest(replayed.writers.get(input))).max();
        let observed = latest(replayed.observers.get(&target));
        let since = &replayed.refused[replayed.refused.partition_point(|&step| Some(step) <= observed)..];
        let mut refused: Vec<_> = since
            .iter()
            .copied()
            .rev()
            .filter(is_ancestor)
            .take(CITED)
            .map(|step| self.line_of(session, step))
            .collect();
        refused.reverse();

        let message = format!("diverges: expected {}, actual {}", expected.literal(), actual.literal());
        let mut finding = Finding::new(Code::Divergence, path, message);
        finding.values.extend([("expected".into(), expected), ("actual".into(), actual)]);
        Some((
            finding,
            Some(Divergence {
                expected,
                actual,
                set_by: set_by.map(|step| self.line_of(session, step)),
                refused,
            }),
        ))
    }
}

impl Replayed {
    fn move_to(&mut self, session: &Session, step: StepId) {
        let timeline = session.timeline();
        self.ancestors.resize(timeline.depth(step) + 1, StepId::START);
        let mut at = step;
        while std::mem::replace(&mut self.ancestors[timeline.depth(at)], at) != at {
            at = timeline.parent(at);
        }
    }
}

fn refused(command: &str, outcome: Outcome, words: String) -> Finding {
    let message = match outcome.status {
        Status::Blocked => format!("happened in the game, but is {words}"),
        _ => "happened again in the game, but can happen only once".into(),
    };
    Finding::new(Code::Refused, format!("`{command}`"), message)
}

fn expects_last(session: &Session, line: Line) -> bool {
    let condition =
        Call::parse(line.command).ok().filter(|call| call.verb == Verb::Session(SessionVerb::Expect));
    let condition = condition.and_then(|call| session.content().resolver().condition(call.arg(0)).ok());
    condition.is_some_and(|expr| expr.paths(None).iter().any(|path| path.field.holder() == Holder::Last))
}
