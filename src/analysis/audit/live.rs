//! Keeps the findings about a session up to date, looking again only at what has changed.

use std::collections::BTreeMap;

use super::{Auditor, Code, Finding, Subject, drift, imported, unknown_parts};
use crate::analysis::log::LogAudit;
use crate::content::Path;
use crate::engine::Event;
use crate::language::Kind;
use crate::session::{Session, StepId, StepKind};

/// The most findings of each kind that are kept.
pub const LISTED: usize = 300;

/// A step of the branch that needs a look.
#[derive(Debug, Clone)]
pub struct StepFinding {
    pub step: StepId,
    pub kind: StepFindingKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum StepFindingKind {
    Invariant,
    Divergence,
    Gone,
}

#[derive(Default)]
pub struct LiveAudit {
    by_subject: BTreeMap<Subject, Vec<Finding>>,
    pub steps: Vec<StepFinding>,
    /// The end of the branch, and the version of the replay's inputs, that `steps` was made for.
    scanned: Option<(StepId, u64)>,
}

impl LiveAudit {
    /// Gives the findings about the state. `written` is what has changed in it since the last call; `None`
    /// if anything may have. Steps that a log made are left to the log's own audit.
    pub fn update(
        &mut self,
        session: &mut Session,
        log: Option<&LogAudit>,
        written: Option<&[Path]>,
    ) -> Vec<Finding> {
        self.audit(session, written);
        self.scan_steps(session, log);
        let pinned = session
            .holding_pin()
            .filter(|&step| step != StepId::START && session.summary(step).kind == StepKind::Drifted);
        let drifted = pinned.and_then(|step| session.drift(step).ok()).and_then(|changes| drift(&changes));
        // An import reports its own misfits, at their places in the game's file.
        let is_own = |finding: &Finding| session.imported.is_none() || finding.code != Code::Misfit;
        (self.by_subject.values().flatten().take(LISTED).cloned())
            .chain(
                unknown_parts(session.view(), session.unknown_fields())
                    .into_iter()
                    .filter(is_own)
                    .take(LISTED),
            )
            .chain(session.imported.iter().flat_map(imported).take(LISTED))
            .chain(drifted)
            .collect()
    }

    fn audit(&mut self, session: &Session, written: Option<&[Path]>) {
        let mut auditor = Auditor::new(session.view(), session.imported.is_some());
        if written.is_none() {
            self.by_subject.clear();
        }
        // A broken invariant's message holds values, which any write may have changed.
        let broken: Vec<_> = self
            .by_subject
            .keys()
            .copied()
            .filter(|it| it.is_some_and(|it| it.kind == Kind::Invariant))
            .collect();
        let mut keep = |subject, findings: &mut Vec<Finding>| {
            if findings.is_empty() {
                self.by_subject.remove(&subject)
            } else {
                self.by_subject.insert(subject, std::mem::take(findings))
            };
        };
        let Some(written) = written else { return auditor.everything(keep) };
        let mut subjects: Vec<_> =
            written.iter().flat_map(|&path| auditor.subjects_of(path)).chain(broken).collect();
        subjects.sort_unstable();
        subjects.dedup();
        for subject in subjects {
            auditor.subject(subject);
            keep(subject, &mut auditor.findings);
        }
    }

    /// Looks only at the part of the branch that is new.
    fn scan_steps(&mut self, session: &mut Session, log: Option<&LogAudit>) {
        if session.replay_branch().is_err() {
            return;
        }
        let (timeline, inputs) = (session.timeline(), session.versions().inputs);
        let known = self
            .scanned
            .filter(|&(tip, version)| version == inputs && tip <= timeline.newest())
            .map_or(StepId::START, |(tip, _)| tip);
        let shared = std::iter::successors(Some(known), |&it| Some(timeline.parent(it)))
            .find(|&it| timeline.is_on_branch(it))
            .unwrap_or(StepId::START);
        self.scanned = Some((timeline.tip(), inputs));
        self.steps.retain(|it| it.step <= shared);
        let is_problem = |&step: &StepId| {
            (session.summary(step).is_alarming() || session.summary(step).kind == StepKind::Gone)
                && log.is_none_or(|log| !log.covers(step))
        };
        let found: Vec<_> = timeline.branch()[timeline.depth(shared) + 1..]
            .iter()
            .copied()
            .filter(is_problem)
            .take(LISTED - self.steps.len())
            .collect();
        for report in found.into_iter().filter_map(|step| session.report(step).ok()).collect::<Vec<_>>() {
            let alarm = report
                .trace
                .events
                .iter()
                .find(|it| matches!(it, Event::Diverged { .. } | Event::Broken { .. }));
            let kind = alarm.map_or(StepFindingKind::Gone, |it| {
                if matches!(it, Event::Broken { .. }) {
                    StepFindingKind::Invariant
                } else {
                    StepFindingKind::Divergence
                }
            });
            let what = alarm.map_or_else(|| report.describe_ending(session.content()), ToString::to_string);
            self.steps.push(StepFinding {
                step: report.step,
                kind,
                text: format!("{}: {what}", session.describe(report.step)),
            });
        }
    }
}
