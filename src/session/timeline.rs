//! The tree of steps. It holds commands as text and nothing that content could make stale.
//!
//! Steps are numbered as they are made, so a step's number is above its parent's.

use std::fmt;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::storage::save::{History, Snapshot, StepNumber, StepRecord, Unusual};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct StepId(pub StepNumber);

impl StepId {
    pub const START: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for StepId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One distinct command text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LineId(u32);

impl LineId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy)]
struct Node {
    parent: StepId,
    line: LineId,
    depth: u32,
    /// The child that redo goes to; the start, for none.
    redo: StepId,
}

#[derive(Debug)]
pub struct Timeline {
    nodes: Vec<Node>,
    lines: IndexSet<Box<str>, FxBuildHasher>,
    /// From the start to a leaf, through the cursor.
    branch: Vec<StepId>,
    /// The children of each step that has more than one.
    forks: FxHashMap<StepId, Vec<StepId>>,
    /// The steps whose parent is not the step before them, in order.
    jumps: Vec<StepId>,
    unusual: FxHashMap<StepId, Unusual>,
    pub labels: IndexMap<String, StepId>,
}

impl Default for Timeline {
    fn default() -> Self {
        let start = Node { parent: StepId::START, line: LineId(0), depth: 0, redo: StepId::START };
        let (forks, jumps, unusual, labels) = Default::default();
        Self {
            nodes: vec![start],
            lines: ["".into()].into_iter().collect(),
            branch: vec![StepId::START],
            forks,
            jumps,
            unusual,
            labels,
        }
    }
}

impl Timeline {
    /// The history must have passed its check.
    pub fn from_history(history: &History) -> Self {
        let mut timeline = Self::default();
        for step in &history.steps {
            let unusual = step.unusual.as_deref().cloned();
            let parent = unusual.as_ref().and_then(|it| it.parent).map_or(timeline.newest(), StepId);
            let line = timeline.intern(&step.command);
            timeline.attach(parent, line, unusual);
        }
        timeline.labels = history.labels.iter().map(|(name, &step)| (name.clone(), StepId(step))).collect();
        timeline.select(StepId(history.tip));
        timeline.select(StepId(history.cursor));
        timeline
    }

    /// The steps after `known`, as they are stored.
    pub fn records(&self, known: StepId) -> Vec<StepRecord<'_>> {
        let record = |step: StepId| {
            let parent = Some(self.parent(step).0).filter(|parent| parent + 1 != step.0);
            let unusual = self.unusual.get(&step).cloned().or(parent.map(|_| Unusual::default()));
            StepRecord {
                command: self.command(step).into(),
                unusual: unusual.map(|it| Unusual { parent, ..it }.into()),
            }
        };
        (known.0 + 1..=self.newest().0).map(StepId).map(record).collect()
    }

    pub fn intern(&mut self, text: &str) -> LineId {
        self.find_line(text).unwrap_or_else(|| LineId(self.lines.insert_full(text.into()).0 as u32))
    }

    pub fn find_line(&self, text: &str) -> Option<LineId> {
        self.lines.get_index_of(text).map(|index| LineId(index as u32))
    }

    /// Every distinct command, in the order of their ids.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = &str> {
        self.lines.iter().map(|line| &**line)
    }

    pub fn text(&self, line: LineId) -> &str {
        &self.lines[line.index()]
    }

    /// Adds a step under one that is on the branch, and makes it the branch's end.
    pub fn push(&mut self, parent: StepId, line: LineId, unusual: Option<Unusual>) -> StepId {
        let step = self.attach(parent, line, unusual);
        self.branch.truncate(self.depth(step));
        self.branch.push(step);
        step
    }

    fn attach(&mut self, parent: StepId, line: LineId, unusual: Option<Unusual>) -> StepId {
        let step = StepId(self.nodes.len() as StepNumber);
        let sibling = std::mem::replace(&mut self.nodes[parent.index()].redo, step);
        if sibling != StepId::START {
            self.forks.entry(parent).or_insert_with(|| vec![sibling]).push(step);
        }
        self.nodes.push(Node {
            parent,
            line,
            depth: self.nodes[parent.index()].depth + 1,
            redo: StepId::START,
        });
        self.unusual.extend(unusual.map(|it| (step, it)));
        self.jumps.extend((parent.0 + 1 != step.0).then_some(step));
        step
    }

    /// Forgets the steps after `newest`, and goes back to the branch that ended at `tip`.
    pub fn retract(&mut self, newest: StepId, tip: StepId) {
        while self.newest() > newest {
            let (step, parent) = (self.newest(), self.parent(self.newest()));
            let mut siblings = self.forks.remove(&parent).unwrap_or_default();
            siblings.pop();
            self.nodes[parent.index()].redo = siblings.last().copied().unwrap_or(StepId::START);
            self.forks.extend((siblings.len() > 1).then_some((parent, siblings)));
            self.unusual.remove(&step);
            self.jumps.pop_if(|it| *it == step);
            self.nodes.pop();
        }
        self.branch.truncate(self.branch.partition_point(|&step| step <= newest));
        self.select(tip);
    }

    /// Makes the branch run through `step`, and on from there the way that was last taken.
    pub fn select(&mut self, step: StepId) {
        let mut detour = Vec::new();
        let mut at = step;
        while !self.is_on_branch(at) {
            detour.push(at);
            let parent = self.parent(at);
            self.nodes[parent.index()].redo = at;
            at = parent;
        }
        if !detour.is_empty() {
            self.branch.truncate(self.depth(at) + 1);
            self.branch.extend(detour.into_iter().rev());
        }
        while let next @ StepId(1..) = self.nodes[self.tip().index()].redo {
            self.branch.push(next);
        }
    }

    pub fn branch(&self) -> &[StepId] {
        &self.branch
    }

    pub fn tip(&self) -> StepId {
        self.branch[self.branch.len() - 1]
    }

    pub fn newest(&self) -> StepId {
        StepId(self.nodes.len() as StepNumber - 1)
    }

    pub fn is_on_branch(&self, step: StepId) -> bool {
        self.branch.get(self.depth(step)) == Some(&step)
    }

    /// The start is its own parent.
    #[inline]
    pub fn parent(&self, step: StepId) -> StepId {
        self.nodes[step.index()].parent
    }

    #[inline]
    pub fn depth(&self, step: StepId) -> usize {
        self.nodes[step.index()].depth as usize
    }

    #[inline]
    pub fn line(&self, step: StepId) -> LineId {
        self.nodes[step.index()].line
    }

    pub fn command(&self, step: StepId) -> &str {
        self.text(self.line(step))
    }

    pub fn jumps(&self) -> &[StepId] {
        &self.jumps
    }

    pub fn note(&self, step: StepId) -> Option<&str> {
        self.unusual.get(&step)?.note.as_deref()
    }

    pub fn loaded(&self, step: StepId) -> Option<&Snapshot> {
        self.unusual.get(&step)?.load.as_ref()
    }

    pub fn labels_of(&self, step: StepId) -> impl Iterator<Item = &str> {
        self.labels.iter().filter(move |(_, at)| **at == step).map(|(name, _)| name.as_str())
    }
}
