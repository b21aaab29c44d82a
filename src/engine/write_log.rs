//! The one way to write to a state.
//!
//! The log holds each path's value from before the step, once, however often the step writes it.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::state::Lists;
use super::{Engine, State};
use crate::content::{Content, Id, Path, Watcher};

#[derive(Debug, Clone, Copy)]
pub struct Written {
    pub path: Path,
    pub old: i64,
}

/// Bookkeeping for one dense cell.
#[derive(Clone, Copy)]
struct Tag {
    /// The latest step that logged it.
    step: u32,
    /// Its list of watchers, or 0.
    watchers: u32,
}

#[derive(Clone)]
pub struct WriteLog {
    pub state: State,
    pub log: Vec<Written>,
    /// The lists from before the step, if it touched them.
    pub old_lists: Option<Lists>,
    /// Paths that left their bounds in this round, and must be back within them by its end.
    pub out_of_bounds: Vec<Path>,
    step: u32,
    tags: Vec<Tag>,
    logged_sparse: FxHashSet<Path>,
    woken: Vec<u32>,
    is_woken: Vec<bool>,
    /// Kept between steps for its capacity.
    pub spare: Vec<Watcher>,
    /// Whether settling keeps track of which jobs are on offer, which only events depend on.
    pub announces: bool,
}

impl WriteLog {
    pub fn new(content: &Content) -> Self {
        Self {
            state: State::new(content),
            log: Vec::new(),
            old_lists: None,
            out_of_bounds: Vec::new(),
            step: 1,
            tags: content.watchers.dense_lists().iter().map(|&watchers| Tag { step: 0, watchers }).collect(),
            logged_sparse: FxHashSet::default(),
            woken: Vec::new(),
            is_woken: vec![false; content.watchers.list_count()],
            spare: Vec::new(),
            announces: true,
        }
    }

    /// Forgets the latest step's log.
    #[inline]
    pub fn begin(&mut self) {
        self.log.clear();
        if self.old_lists.is_some()
            || !self.logged_sparse.is_empty()
            || !self.woken.is_empty()
            || self.step == u32::MAX
        {
            self.tidy();
        }
        self.step += 1;
    }

    #[cold]
    fn tidy(&mut self) {
        self.old_lists = None;
        self.logged_sparse.clear();
        self.clear_woken();
        if self.step == u32::MAX {
            self.tags.iter_mut().for_each(|tag| tag.step = 0);
            self.step = 0;
        }
    }

    #[inline(always)]
    pub fn write(&mut self, content: &Content, path: Path, cell: i64) {
        let old = self.state.cells.put(path, cell);
        if old == cell {
            return;
        }
        let (first, watchers) = match self.state.cells.position(path) {
            Some(at) => {
                let tag = &mut self.tags[at];
                (std::mem::replace(&mut tag.step, self.step) != self.step, tag.watchers)
            }
            None => self.tag_sparse(content, path),
        };
        if first {
            self.log.push(Written { path, old });
        }
        if watchers != 0 && !std::mem::replace(&mut self.is_woken[watchers as usize], true) {
            self.woken.push(watchers);
        }
    }

    #[inline(never)]
    fn tag_sparse(&mut self, content: &Content, path: Path) -> (bool, u32) {
        (self.logged_sparse.insert(path), content.watchers.sparse_list(path))
    }

    pub fn lists_mut(&mut self) -> &mut Lists {
        self.old_lists.get_or_insert_with(|| self.state.lists.clone());
        &mut self.state.lists
    }

    #[inline]
    pub fn anything_woken(&self) -> bool {
        !self.woken.is_empty()
    }

    /// Adds the watchers whose inputs were written since this was last asked.
    pub fn take_woken(&mut self, content: &Content, into: &mut Vec<Watcher>) {
        for members in self.woken.iter().map(|&list| content.watchers.members(list)) {
            if self.announces {
                into.extend(members);
            } else {
                let gates = members.partition_point(|it| *it < Watcher::Gate(Id::new(0)));
                let invariants = members.partition_point(|it| !matches!(it, Watcher::Invariant(_)));
                into.extend(members[..gates].iter().chain(&members[invariants..]));
            }
        }
        self.clear_woken();
    }

    pub fn clear_woken(&mut self) {
        for list in self.woken.drain(..) {
            self.is_woken[list as usize] = false;
        }
    }

    pub fn roll_back(&mut self) {
        for written in &self.log {
            self.state.cells.put(written.path, written.old);
        }
        if let Some(lists) = self.old_lists.take() {
            self.state.lists = lists;
        }
        self.out_of_bounds.clear();
        self.begin();
    }
}

/// The logs of an engine's latest steps, which make undoing them cheap.
#[derive(Clone, Default)]
pub struct UndoLog {
    writes: VecDeque<Written>,
    steps: VecDeque<(usize, Option<Lists>)>,
    is_unlimited: bool,
}

impl UndoLog {
    /// The most steps that it holds; older ones are reached by replay.
    pub const STEPS: usize = 4096;
    const WRITES: usize = 1 << 20;

    /// One that forgets nothing, for a caller that limits its steps itself.
    pub fn unlimited() -> Self {
        Self { is_unlimited: true, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn clear(&mut self) {
        self.writes.clear();
        self.steps.clear();
    }
}

impl Engine {
    /// Adds the latest step to the undo log.
    pub fn remember(&self, undo_log: &mut UndoLog) {
        while !undo_log.is_unlimited
            && (undo_log.steps.len() >= UndoLog::STEPS || undo_log.writes.len() > UndoLog::WRITES)
            && let Some((writes, _)) = undo_log.steps.pop_front()
        {
            undo_log.writes.drain(..writes);
        }
        undo_log.writes.extend(&self.writes.log);
        undo_log.steps.push_back((self.writes.log.len(), self.writes.old_lists.clone()));
    }

    /// Undoes the newest step in the undo log.
    pub fn rewind(&mut self, undo_log: &mut UndoLog) {
        let Some((writes, lists)) = undo_log.steps.pop_back() else { return };
        self.writes.begin();
        self.writes.log.extend(undo_log.writes.drain(undo_log.writes.len() - writes..));
        self.writes.old_lists = lists;
        self.writes.roll_back();
    }

    /// Undoes the latest step.
    pub fn take_back(&mut self) {
        self.writes.roll_back();
    }
}
