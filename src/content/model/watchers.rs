//! For each stored value, what settling must check again after a write to it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::content::{Content, Expr, Id, Invariant, Job, Me, Path, Profile, Slot, Trigger, Work};
use crate::language::{Derived, Holder, Stored};

/// One thing that settling checks. They are checked in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watcher {
    Boons,
    Evidence(Work),
    /// Posts of a kind that their board never rolls, which no other watcher covers.
    StrayEvidence,
    /// A job's automatic rules.
    Job(Id<Job>),
    /// A trigger with `when`.
    Trigger(Id<Trigger>, Me),
    Gate(Id<Job>),
    Invariant(Id<Invariant>),
}

/// For each stored path, the watchers that read it. Lists are numbered from 1; 0 is the empty list.
#[derive(Debug, Default)]
pub struct Watchers {
    dense: Vec<u32>,
    sparse: FxHashMap<Path, u32>,
    lists: Vec<Range<usize>>,
    members: Vec<Watcher>,
    all: Vec<Watcher>,
}

impl Watchers {
    pub fn new(content: &Content) -> Self {
        let all = content.all_watchers();
        let mut pairs: Vec<_> = all
            .iter()
            .flat_map(|&watcher| content.watched_by(watcher).into_iter().map(move |path| (path, watcher)))
            .collect();
        pairs.sort_unstable();
        pairs.dedup();
        let mut index = Self { dense: vec![0; content.start.dense_len()], all, ..Self::default() };
        index.lists.push(0..0);
        for group in pairs.chunk_by(|a, b| a.0 == b.0) {
            let (path, list) = (group[0].0, index.lists.len() as u32);
            match content.start.position(path) {
                Some(at) => index.dense[at] = list,
                None => _ = index.sparse.insert(path, list),
            }
            index.lists.push(index.members.len()..index.members.len() + group.len());
            index.members.extend(group.iter().map(|&(_, watcher)| watcher));
        }
        index
    }

    pub fn dense_lists(&self) -> &[u32] {
        &self.dense
    }

    pub fn sparse_list(&self, path: Path) -> u32 {
        self.sparse.get(&path).copied().unwrap_or(0)
    }

    pub fn list_count(&self) -> usize {
        self.lists.len()
    }

    pub fn members(&self, list: u32) -> &[Watcher] {
        &self.members[self.lists[list as usize].clone()]
    }

    /// The watchers that a write to the path wakes.
    pub fn of(&self, content: &Content, path: Path) -> &[Watcher] {
        self.members(content.start.position(path).map_or_else(|| self.sparse_list(path), |at| self.dense[at]))
    }

    pub fn all(&self) -> &[Watcher] {
        &self.all
    }
}

impl Content {
    /// The expressions that may prove the work, if a post is of a kind that its board rolls.
    pub fn evidence_for(&self, work: Work) -> Vec<&Expr> {
        match work {
            Work::Job(job) => self[job].deed.and_then(|deed| self.evidence(deed)).into_iter().collect(),
            Work::Post(slot) => {
                self[self.board_of(slot).0].templates.iter().filter_map(|it| self.evidence(it.deed)).collect()
            }
        }
    }

    pub fn all_evidence(&self) -> impl Iterator<Item = &Expr> {
        self.deeds.iter().flat_map(|deed| &deed.evidence).map(|(_, proof)| proof)
    }

    /// The stored values, besides the evidence itself, that decide whether evidence moves the work.
    pub fn progress_inputs(&self, work: Work) -> Vec<Path> {
        let mut paths = match work {
            Work::Job(job) => vec![work.state(), work.have(), job.at(Stored::JobBaseline)],
            Work::Post(slot) => Holder::Post.stored_fields().map(|field| slot.at(field)).collect(),
        };
        paths.push(work.scope(self).at(Stored::Kept));
        paths
    }

    /// The stored values whose change wakes the watcher.
    fn watched_by(&self, watcher: Watcher) -> Vec<Path> {
        let mut paths = Vec::new();
        match watcher {
            Watcher::Boons => paths
                .extend(self.ids::<Profile>().map(|it| it.at(Stored::Boons)).chain([Stored::Time.into()])),
            Watcher::Evidence(work) => {
                paths = self.progress_inputs(work);
                self.evidence_for(work)
                    .iter()
                    .for_each(|proof| self.expression_inputs(proof, None, &mut paths));
            }
            Watcher::StrayEvidence => {
                self.all_evidence().for_each(|proof| self.expression_inputs(proof, None, &mut paths))
            }
            Watcher::Trigger(id, me) => {
                self.condition_of(id).into_iter().for_each(|it| self.expression_inputs(it, me, &mut paths))
            }
            Watcher::Job(job) => {
                self[job].automatic.iter().for_each(|rule| self.guard_inputs(&rule.guards, None, &mut paths))
            }
            Watcher::Gate(job) => self.inputs(job.at(Derived::OnOffer).into(), &mut paths),
            Watcher::Invariant(id) => self.expression_inputs(&self[id].holds, None, &mut paths),
        }
        paths
    }

    /// In the order in which they are checked.
    fn all_watchers(&self) -> Vec<Watcher> {
        let jobs = self.ids().map(Work::Job).filter(|&work| !self.evidence_for(work).is_empty());
        let has_posts_to_prove = self.all_evidence().next().is_some() && !self.boards.is_empty();
        let posts = self.ids::<Slot>().map(Work::Post).map(Watcher::Evidence).chain([Watcher::StrayEvidence]);
        ([Watcher::Boons].into_iter().chain(jobs.map(Watcher::Evidence)))
            .chain(posts.filter(|_| has_posts_to_prove))
            .chain(self.ids::<Job>().filter(|&job| !self[job].automatic.is_empty()).map(Watcher::Job))
            .chain(
                self.ids()
                    .filter(|&id| self.condition_of(id).is_some())
                    .flat_map(|id| self[id].subjects.each().map(move |me| Watcher::Trigger(id, me))),
            )
            .chain(self.ids().map(Watcher::Gate))
            .chain(self.ids().map(Watcher::Invariant))
            .collect()
    }
}
