//! A world being played and examined: a tree of steps, a cursor in it, and the commands that move it.

mod commands;
mod export;
mod files;

mod inspect;
mod migration;
mod recovery;
mod replay;
mod reply;
mod report;
mod stepping;
mod summary;
mod timeline;
mod travel;
mod what_if;

pub use files::file_name;
pub use recovery::Recorder;
pub use replay::{Compiled, Replay, ReplayInputs};
pub use reply::{Answer, Refusal, Reply, Visit};
pub use report::Report;
pub use summary::{StepKind, StepSummary};
pub use timeline::{StepId, Timeline};
pub use travel::StopConditions;
pub use what_if::WhatIf;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use self::replay::Head;
use crate::content::Content;
use crate::diagnostic::{Error, Result};
use crate::engine::{Detail, ProgressHandle, SessionValues, State, Stopped, View};
use crate::storage::save::Unknown;
use crate::storage::{Imported, Origin, OverwriteGuard};

pub struct Session {
    pub origin: Origin,
    timeline: Timeline,
    replay: Replay,
    /// Stands at the cursor.
    head: Head,
    /// A second engine for inspecting other steps, so that the first stays at the cursor.
    spare_head: Option<Head>,
    reports: FxHashMap<StepId, Arc<Report>>,
    session_values: SessionValues,
    /// A seed from the command line or a save, which wins over the content's.
    fixed_seed: Option<u64>,
    /// How much a new step reports; with `None`, only how it ended.
    pub detail: Option<Detail>,
    pub watches: Vec<String>,
    pub breaks: Vec<String>,
    /// Why the content on disk is not the content that is running.
    pub broken_content: Option<Error>,
    /// How the latest reload, skip or unpin changed the branch.
    pub what_if: Option<WhatIf>,
    /// What the import of a game's own save could not use.
    pub imported: Option<Imported>,
    /// Where `save` writes.
    pub file: Option<PathBuf>,
    pub guard: OverwriteGuard,
    unknown: Unknown,
    unknown_history: Unknown,
    /// The pin that the latest `unpin` removed.
    dropped_pin: Option<(StepId, replay::Pin)>,
    /// The steps that were skipped or played again since anything else happened, in order.
    latest_skips: Vec<StepId>,
    versions: Versions,
    progress: ProgressHandle,
}

/// Counters that rise with each change, so that a screen or a journal can tell what is new.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Versions {
    /// Tells this session from the others of the process.
    pub session: u64,
    /// Anything at all.
    pub view: u64,
    /// What a save would hold, the cursor aside.
    pub work: u64,
    /// `work`, when it was last saved.
    pub saved: u64,
    /// The content, the skips or the pins.
    pub inputs: u64,
}

static SESSIONS: AtomicU64 = AtomicU64::new(0);

impl Session {
    /// A new world. `seed` overrides the content's.
    pub fn new(
        origin: Origin,
        content: Arc<Content>,
        seed: Option<u64>,
        progress: ProgressHandle,
    ) -> Result<Self> {
        let inputs = ReplayInputs::new(content.clone(), seed.unwrap_or(content.seed));
        Ok(Self { fixed_seed: seed, ..Self::with(origin, Timeline::default(), inputs, progress)? })
    }

    fn with(
        origin: Origin,
        timeline: Timeline,
        inputs: ReplayInputs,
        progress: ProgressHandle,
    ) -> Result<Self> {
        let fixed_seed = Some(inputs.seed);
        let (replay, head) = Replay::new(inputs, progress.clone())?;
        Ok(Self {
            origin,
            timeline,
            replay,
            head,
            spare_head: None,
            reports: FxHashMap::default(),
            session_values: SessionValues::default(),
            fixed_seed,
            detail: None,
            watches: Vec::new(),
            breaks: Vec::new(),
            broken_content: None,
            what_if: None,
            imported: None,
            file: None,
            guard: OverwriteGuard::default(),
            unknown: Unknown::new(),
            unknown_history: Unknown::new(),
            versions: Versions { session: SESSIONS.fetch_add(1, Ordering::Relaxed), ..Versions::default() },
            dropped_pin: None,
            latest_skips: Vec::new(),
            progress,
        })
    }

    pub fn content(&self) -> &Arc<Content> {
        &self.replay.inputs.content
    }

    /// The state at the cursor.
    pub fn view(&self) -> View<'_> {
        self.head.engine.view().at(&self.session_values)
    }

    pub fn engine(&self) -> &crate::engine::Engine {
        &self.head.engine
    }

    pub fn cursor(&self) -> StepId {
        self.head.at
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    pub fn summary(&self, step: StepId) -> StepSummary {
        self.replay.summary(step)
    }

    pub fn progress(&self) -> &ProgressHandle {
        &self.progress
    }

    pub fn versions(&self) -> Versions {
        self.versions
    }

    pub fn is_unsaved(&self) -> bool {
        self.versions.work != self.versions.saved
    }

    pub fn mark_saved(&mut self) {
        self.versions.saved = self.versions.work;
    }

    /// The names of the save's own fields that we do not know, outside its state.
    pub fn unknown_fields(&self) -> impl Iterator<Item = String> {
        self.unknown.keys().cloned().chain(self.unknown_history.keys().map(|name| format!("history.{name}")))
    }

    /// The state after any step.
    fn state_at(&mut self, step: StepId) -> Result<&State, Stopped> {
        let spare_head = self.spare_head.get_or_insert_with(|| self.replay.head());
        self.replay.travel(&self.timeline, spare_head, step)?;
        Ok(spare_head.engine.state())
    }

    /// Makes the screen refresh, after a change outside the session.
    pub fn refresh(&mut self) {
        self.moved();
    }

    fn moved(&mut self) {
        self.session_values.step = self.head.at.0.into();
        self.versions.view += 1;
        self.latest_skips.clear();
    }

    fn edited(&mut self) {
        self.versions.work += 1;
        self.moved();
    }
}
