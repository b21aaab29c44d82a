//! The map of a world: what needs what, and in which tier a player first gets to it.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Bounds, Model, ModelWrite, RuleNumber, Starter, Want};
use crate::content::{Content, Entity, Path, RuleId};
use crate::engine::Ranges;
use crate::engine::{Range, RuleKey, ValueSource, View};

/// A value with more sources than this is a node of its own, between them and what needs it.
const MOST_SOURCES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Entity(Entity),
    Value(Path),
}

#[derive(Debug, Default)]
pub struct Map {
    /// Each with its tier, which is `None` for what is out of reach.
    pub nodes: IndexMap<Node, Option<u32>, FxBuildHasher>,
    /// From what is needed to what needs it, as positions in `nodes`.
    pub edges: IndexSet<(usize, usize), FxBuildHasher>,
}

impl Node {
    pub fn id(self, content: &Content) -> String {
        match self {
            Self::Entity(entity) => content.display_entity(entity),
            Self::Value(path) => content.display_path(path),
        }
    }

    pub fn title(self, content: &Content) -> String {
        match self {
            Self::Entity(entity) => content.title_of(entity).into(),
            Self::Value(path) => content.display_path(path),
        }
    }
}

impl Map {
    /// Only what is not met at the start counts as needed.
    pub fn new(start: View) -> Self {
        let model = Model::new(start.content, start);
        let bounds = Bounds::from(&model, start, &[]);
        let mut builder = MapBuilder { bounds: &bounds, map: Self::default(), sources: FxHashMap::default() };
        for subject in model.subjects() {
            let tier = model.rules_for(subject).into_iter().filter_map(|rule| bounds.tier(rule)).min();
            builder.map.nodes.insert(Node::Entity(subject), tier);
        }
        (0..model.rules.len()).for_each(|rule| builder.add_needs(rule));
        builder.map
    }

    /// The part that is within `depth` steps of a node, towards what it needs or what needs it.
    pub fn around(&self, centre: usize, depth: usize) -> Self {
        let mut kept = FxHashSet::from_iter([centre]);
        for is_forward in [false, true] {
            let mut seen = FxHashSet::from_iter([centre]);
            for _ in 0..depth {
                let steps =
                    self.edges.iter().map(|&(from, to)| if is_forward { (from, to) } else { (to, from) });
                let next: Vec<_> = steps
                    .filter(|(from, to)| seen.contains(from) && !seen.contains(to))
                    .map(|it| it.1)
                    .collect();
                if next.is_empty() {
                    break;
                }
                seen.extend(next);
            }
            kept.extend(seen);
        }
        let nodes: IndexMap<_, _, _> = self
            .nodes
            .iter()
            .enumerate()
            .filter(|(at, _)| kept.contains(at))
            .map(|(_, (&node, &tier))| (node, tier))
            .collect();
        let position = |old| nodes.get_index_of(self.nodes.get_index(old)?.0);
        Self {
            edges: self.edges.iter().filter_map(|&(from, to)| position(from).zip(position(to))).collect(),
            nodes,
        }
    }
}

struct MapBuilder<'a, 'c> {
    bounds: &'a Bounds<'a, 'c>,
    map: Map,
    sources: FxHashMap<Want, Vec<usize>>,
}

impl MapBuilder<'_, '_> {
    fn add_needs(&mut self, number: RuleNumber) {
        let (model, start) = (self.bounds.model, self.bounds.view());
        let rule = &model.rules[number];
        if !model.leads_to_its_owner(number) {
            return;
        }
        let wants =
            (0..rule.declared.guards.len()).flat_map(|guard| model.guard(number, guard).wants(&start));
        let mut needed: Vec<_> = wants.flat_map(|want| self.sources_of(want)).collect();
        if rule.starter == Starter::Nothing && matches!(rule.key, RuleKey::Content(_) | RuleKey::Evidence(_))
        {
            needed.extend(rule.callers.iter().filter_map(|&caller| self.node_of(caller)));
        }
        if !needed.is_empty()
            && let Some(to) = self.node_of(number)
        {
            // A job's own steps need each other, which is of no interest unless it is after itself.
            let may_loop =
                matches!(rule.key, RuleKey::Content(RuleId::Take(_))) && !self.bounds.fires(number);
            self.map
                .edges
                .extend(needed.into_iter().filter(|&from| from != to || may_loop).map(|from| (from, to)));
        }
    }

    /// The node of the rule's owner. Triggers, boards and helper actions get one when they are first needed.
    fn node_of(&mut self, rule: RuleNumber) -> Option<usize> {
        let entry = self.map.nodes.entry(Node::Entity(self.bounds.model.owner(rule)?));
        let position = entry.index();
        entry.or_insert_with(|| self.bounds.tier(rule));
        Some(position)
    }

    fn sources_of(&mut self, want: Want) -> Vec<usize> {
        if let Some(known) = self.sources.get(&want) {
            return known.clone();
        }
        let (model, start) = (self.bounds.model, self.bounds.view());
        // The wants behind a source that is a formula, such as evidence, are followed one step.
        let helpers = |want: Want| model.helpers(want, Range::of(start.stored(want.path)));
        let is_evidence = |it: &ModelWrite| matches!(it.write.source, ValueSource::Evidence(..));
        let behind =
            helpers(want).filter(is_evidence).flat_map(|it| want.of_source(it.write.source, None, &start));
        let rules: Vec<_> = helpers(want).chain(behind.flat_map(helpers)).map(|it| it.rule).collect();
        let sources: IndexSet<_, FxBuildHasher> =
            rules.iter().filter_map(|&rule| self.node_of(rule)).collect();
        let sources = if sources.len() > MOST_SOURCES {
            let tier = rules.iter().filter_map(|&rule| self.bounds.tier(rule)).min();
            let value = self.map.nodes.insert_full(Node::Value(want.path), tier).0;
            self.map.edges.extend(sources.into_iter().map(|from| (from, value)));
            vec![value]
        } else {
            sources.into_iter().collect()
        };
        self.sources.insert(want, sources.clone());
        sources
    }
}
