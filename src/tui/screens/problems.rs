//! Problems: broken content, faults in the state, alarming steps, and what a search has found.

use std::collections::BTreeMap;

use super::Screen;
use crate::analysis::audit::{self, Auditor, Finding, Subject};
use crate::analysis::explore::{self, Exploration, Start};
use crate::analysis::log::{Following, LogFinding};
use crate::content::{Entity, Id, Path};
use crate::diagnostic::{Diagnostic, Severity};
use crate::engine::{Event, Mark, Note, Stopped, View};
use crate::language::{Field, Holder, Kind};
use crate::session::{Session, StepId, StepKind};
use crate::storage::Origin;
use crate::text::count;
use crate::tui::App;
use crate::tui::background::BackgroundTask;
use crate::tui::item::Item;
use crate::tui::style::{Piece, Tone};

/// The most problems of each kind that are listed.
const LISTED: usize = 300;
const EXPLORE_SECONDS: f64 = 10.0;

#[derive(Clone)]
enum Problem {
    /// In content, or in a followed log.
    Text(&'static str, Diagnostic),
    State(Finding),
    Logged(Box<LogFinding>),
    Step(StepId, &'static str, String),
    /// With the step that the search started from.
    Explored(StepId, explore::Finding),
}

#[derive(Default)]
pub struct Problems {
    list: Vec<Problem>,
    audited: BTreeMap<Subject, Vec<Finding>>,
    steps: Vec<Problem>,
    /// The end of the branch, and the version of the premises, that `steps` was made for.
    scanned: Option<(StepId, u64)>,
    explored: Vec<Problem>,
    pub exploring: Option<(StepId, BackgroundTask<Result<Exploration, Stopped>>)>,
}

impl Problems {
    /// `written` is what has changed in the state since the last call; `None` if anything may have.
    pub fn update(
        &mut self,
        session: &mut Session,
        mut following: Option<&mut Following>,
        written: Option<&[Path]>,
    ) {
        self.audit(session, written);
        let logged = following
            .as_mut()
            .and_then(|it| it.audit.update(session).ok().map(|()| it.audit.findings(session, LISTED)));
        let following = following.as_deref();
        self.scan_steps(session, following);
        if written.is_none() {
            (self.explored, self.exploring) = (Vec::new(), None);
        }
        let drift = session
            .holding_pin()
            .filter(|&step| step != StepId::START && session.summary(step).kind == StepKind::Drifted);
        let drift =
            drift.and_then(|step| session.drift(step).ok()).and_then(|changes| audit::drift(&changes));
        let content =
            session.broken_content.iter().flat_map(|error| &error.0).chain(&session.content().notes);
        let findings = (self.audited.values().flatten().take(LISTED).cloned())
            .chain(
                audit::unknown_parts(session.view(), session.unknown_fields())
                    .into_iter()
                    .filter(|it| session.imported.is_none() || it.code != audit::Code::Misfit)
                    .take(LISTED),
            )
            .chain(session.imported.iter().flat_map(audit::imported).take(LISTED))
            .chain(drift);
        self.list = (content.take(LISTED).map(|it| Problem::Text("content", it.clone())))
            .chain(
                following
                    .iter()
                    .flat_map(|it| it.unreadable.iter().flat_map(|error| &error.0).chain(&it.rejected))
                    .take(LISTED)
                    .map(|it| Problem::Text("log", it.clone())),
            )
            .chain(logged.into_iter().flatten().map(|it| Problem::Logged(it.into())))
            .chain(findings.map(Problem::State))
            .chain(self.steps.iter().cloned())
            .chain(self.explored.iter().cloned())
            .collect();
        self.list.sort_by_key(Problem::severity);
    }

    fn audit(&mut self, session: &Session, written: Option<&[Path]>) {
        let mut auditor = Auditor::new(session.view(), session.imported.is_some());
        if written.is_none() {
            self.audited.clear();
        }
        // A broken invariant's message holds values, which any write may have changed.
        let broken: Vec<_> = self
            .audited
            .keys()
            .copied()
            .filter(|it| it.is_some_and(|it| it.kind == Kind::Invariant))
            .collect();
        let mut keep = |subject, findings: &mut Vec<Finding>| {
            if findings.is_empty() {
                self.audited.remove(&subject)
            } else {
                self.audited.insert(subject, std::mem::take(findings))
            };
        };
        let Some(written) = written else { return auditor.everything(keep) };
        let mut subjects: Vec<_> =
            written.iter().map(|&path| auditor.subject_of(path)).chain(broken).collect();
        subjects.sort_unstable();
        subjects.dedup();
        for subject in subjects {
            auditor.subject(subject);
            keep(subject, &mut auditor.findings);
        }
    }

    /// Looks only at the part of the branch that is new.
    fn scan_steps(&mut self, session: &mut Session, following: Option<&Following>) {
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
        self.steps.retain(|it| matches!(it, Problem::Step(step, ..) if *step <= shared));
        let is_problem = |&step: &StepId| {
            (session.summary(step).is_alarming() || session.summary(step).kind == StepKind::Gone)
                && following.is_none_or(|it| !it.audit.covers(step))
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
            let kind = alarm.map_or("gone", |it| {
                if matches!(it, Event::Broken { .. }) { "invariant" } else { "divergence" }
            });
            let what = alarm.map_or_else(|| report.describe_ending(session.content()), ToString::to_string);
            self.steps.push(Problem::Step(
                report.step,
                kind,
                format!("{}: {what}", session.describe(report.step)),
            ));
        }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn errors(&self) -> usize {
        self.list.partition_point(|it| it.severity() == Severity::Error)
    }

    pub fn title(&self) -> String {
        let exploring = if self.exploring.is_some() { " · exploring…" } else { "" };
        format!("{}, {}{exploring}", count(self.errors(), "error"), count(self.len() - self.errors(), "note"))
    }

    pub fn cells(&self, index: usize, origin: &Origin) -> Option<[Piece; 3]> {
        let problem = self.list.get(index)?;
        let (kind, text) = match problem {
            Problem::Text(kind, it) => ((*kind).into(), Diagnostic { hint: None, ..it.clone() }.brief()),
            Problem::State(it) => (it.code.to_string(), it.sentence()),
            Problem::Logged(it) => {
                (it.finding.code.to_string(), format!("line {}: {}", it.at.line, it.finding.sentence()))
            }
            Problem::Step(_, kind, text) => ((*kind).into(), text.clone()),
            Problem::Explored(_, it) => (it.kind.to_string(), format!("{}: {}", it.subject, it.reason)),
        };
        let (glyph, tone) =
            if problem.severity() == Severity::Error { ("✗", Tone::Bad) } else { ("·", Tone::Faint) };
        Some([tone.on(glyph), tone.on(kind), Tone::Plain.on(origin.without_folder(&text))])
    }

    pub fn path(&self, index: usize) -> Option<Path> {
        if let Problem::State(finding) = self.list.get(index)? { finding.at } else { None }
    }

    /// A place in a file that may not be the running content's.
    pub fn site(&self, index: usize) -> Option<(String, usize)> {
        let Problem::Text(_, diagnostic) = self.list.get(index)? else { return None };
        diagnostic.sites.first().map(|site| (site.file.clone(), site.line))
    }

    pub fn explain(&self, index: usize, view: View) -> Vec<Note> {
        let hint = |text: &str| Note::new(Mark::Aside, text);
        match self.list.get(index) {
            Some(Problem::Text(_, it)) => {
                let sites = it.sites.iter().flat_map(|site| {
                    [
                        hint(&format!("{}:{}:{}", site.file, site.line, site.column)),
                        Note::plain(site.marked()),
                    ]
                });
                [Note::check(false, &it.message)]
                    .into_iter()
                    .chain(sites)
                    .chain(it.hint.iter().map(|it| Note::new(Mark::Hook, it)))
                    .collect()
            }
            Some(Problem::State(it)) => {
                let invariant = view.content.id(&it.path).filter(|_| it.code == audit::Code::Invariant);
                let why =
                    invariant.map(|id: Id<crate::content::Invariant>| view.why(&view.content[id].holds));
                let why = why
                    .or_else(|| it.at.map(|path| view.listen(|view| view.explain_path(path))))
                    .unwrap_or_default();
                [Note::check(false, it.sentence()), hint(&it.hint)].into_iter().chain(why).collect()
            }
            Some(Problem::Logged(it)) => [Note::check(false, it.finding.sentence())]
                .into_iter()
                .chain(it.context().into_iter().map(Note::plain))
                .chain([hint(&it.finding.hint)])
                .collect(),
            Some(Problem::Step(_, _, text)) => vec![Note::check(false, text), hint("Enter goes to the step")],
            Some(Problem::Explored(_, it)) => {
                let script =
                    it.script.iter().flatten().take(LISTED).map(|command| Note::new(Mark::Hook, command));
                let enter = it.script.as_ref().map(|_| hint("Enter plays this on the timeline:"));
                [Note::new(Mark::Heading, &it.subject).at(it.place), Note::plain(&it.reason)]
                    .into_iter()
                    .chain(enter)
                    .chain(script)
                    .collect()
            }
            None => Vec::new(),
        }
    }
}

impl Problem {
    fn severity(&self) -> Severity {
        match self {
            Self::Text(_, it) => it.severity,
            Self::State(it) => it.severity,
            Self::Logged(it) => it.finding.severity,
            Self::Step(..) | Self::Explored(..) => Severity::Error,
        }
    }
}

impl App {
    pub(in crate::tui) fn go_to_problem(&mut self, index: usize) {
        match self.problems.list.get(index).cloned() {
            Some(Problem::State(Finding { at: Some(path), .. })) => self.reveal(path),
            Some(Problem::Step(step, ..)) => self.go_to_step(step),
            Some(Problem::Logged(it)) => self.go_to_step(it.at.step),
            Some(Problem::Explored(from, explore::Finding { script: Some(script), .. })) => {
                self.play_from(from, &script)
            }
            Some(Problem::Text("content", _) | Problem::Explored(..)) => {
                self.perform(crate::tui::keymap::Action::Editor, 1)
            }
            _ => self.say(Tone::Faint, "this problem has no value to go to"),
        }
    }

    fn go_to_step(&mut self, step: StepId) {
        self.command(&format!("goto {step}"));
        self.show_step(self.session.cursor());
    }

    /// Plays commands as a new branch from a step, and shows it.
    pub(super) fn play_from(&mut self, step: StepId, script: &[String]) {
        let origin = self.session.cursor();
        match self.session.goto(step).map_err(Into::into).and_then(|()| self.session.run_all(script)) {
            Ok(()) => {
                self.say(
                    Tone::Good,
                    format!(
                        "✓ played {} from step {step}; `:goto {origin}` goes back",
                        count(script.len(), "step")
                    ),
                );
                self.show_step(self.session.cursor());
            }
            Err(error) => {
                self.session.return_to_cursor(origin);
                self.complain(&error);
            }
        }
    }

    /// Selects the row that shows a value.
    fn reveal(&mut self, path: Path) {
        let content = self.session.content();
        let (screen, item) = match (path.field.holder(), path.field) {
            (_, Field::Injury) => (Screen::Profile, Item::Own(Field::Hp, 0)),
            (_, Field::Fatigue) => (Screen::Profile, Item::Own(Field::Energy, 0)),
            (Holder::Attribute, _) => (Screen::Profile, Item::Own(Field::AttrValue, path.item)),
            (Holder::Training, _) => (Screen::Profile, Item::Own(Field::Score, path.item)),
            (Holder::Profile | Holder::Trait | Holder::Dice, field) => {
                (Screen::Profile, Item::Own(field, path.item))
            }
            (Holder::Claim, _) => (Screen::Offers, Item::Milestone(path.item())),
            (Holder::Attempt, _) => (Screen::Offers, Item::Challenge(path.item())),
            (Holder::Challenge, _) => (Screen::Offers, Item::Challenge(path.owner())),
            (Holder::Offer, _) => (Screen::Offers, Item::Offer(path.owner())),
            (Holder::Skill, _) => (Screen::Skills, Item::Skill(path.item())),
            (Holder::Job, _) => (Screen::Jobs, Item::Job(path.owner())),
            (Holder::Board, _) => (Screen::Jobs, Item::Board(path.owner())),
            (Holder::Post, _) => (Screen::Jobs, Item::Post(path.owner())),
            _ => (Screen::World, Item::Value(path)),
        };
        let name = content.display_path(path);
        if let Some(Entity { kind: Kind::Profile, number }) =
            Auditor::new(self.view(), false).subject_of(path)
        {
            self.profile = Some(Id::new(number));
        }
        self.show(screen);
        self.folded.clear();
        self.job_list = 0;
        self.pane_mut().filter.clear();
        self.pane_mut().item = Some(item);
        self.say(Tone::Accent, format!("{name} is at fault; e edits the row, and `:set {name} …` sets it"));
    }

    pub(in crate::tui) fn start_exploring(&mut self) {
        let (engine, from) = (self.session.engine().clone(), self.session.cursor());
        let start = if from == StepId::START && self.session.holding_pin().is_none() {
            Start::NewWorld
        } else {
            Start::MidGame
        };
        let task = BackgroundTask::start(self.waker.clone(), move |progress| {
            explore::explore(&engine, start, None, EXPLORE_SECONDS, progress)
        });
        self.problems.exploring = Some((from, task));
        self.say(Tone::Accent, "exploring from this step; Esc stops");
    }

    pub(super) fn collect_exploration(&mut self) {
        let Some((from, Ok(found))) =
            self.problems.exploring.as_ref().and_then(|(from, task)| Some((*from, task.finished()?)))
        else {
            return;
        };
        let tone = if found.findings.is_empty() { Tone::Good } else { Tone::Bad };
        self.say(
            tone,
            format!(
                "explored: got to {} of {} things, with {}",
                found.reached,
                found.subjects,
                count(found.findings.len(), "finding")
            ),
        );
        self.problems.explored =
            found.findings.into_iter().take(LISTED).map(|it| Problem::Explored(from, it)).collect();
        self.problems.exploring = None;
        self.problems.update(&mut self.session, self.following.as_mut(), Some(&[]));
    }
}
