//! The map of a world: what needs what, and in which tier a player first gets to it.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::condition::may_give_word;
use super::{Bounds, Model, ModelWrite, RuleNumber, Starter, Want};
use crate::content::{Content, Entity, Path, RuleId};
use crate::engine::{Range, Ranges, RuleKey, ValueSource, View};
use crate::language::Symbol;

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
    /// For each node.
    links: Vec<Links>,
}

#[derive(Debug, Clone, Default)]
struct Links {
    needs: Vec<usize>,
    unlocks: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Needs,
    Unlocks,
}

/// How much of one side of a node counts as near.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    pub steps: usize,
    pub most_adjacent: usize,
    /// A step past the first is taken only if it leaves no more nodes than this.
    pub most_in_all: usize,
    /// Leaves out what is needed but comes in a later tier, and what is unlocked but was open in an earlier one.
    pub goes_by_tier: bool,
}

impl Node {
    pub fn entity(self) -> Option<Entity> {
        if let Self::Entity(entity) = self { Some(entity) } else { None }
    }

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
    pub(super) fn new(model: &Model, start: View) -> Self {
        let bounds = Bounds::from(model, start, &[]);
        let mut builder = MapBuilder { bounds: &bounds, map: Self::default(), sources: FxHashMap::default() };
        for subject in model.subjects() {
            let tier = model.rules_for(subject).into_iter().filter_map(|rule| bounds.tier(rule)).min();
            builder.map.nodes.insert(Node::Entity(subject), tier);
        }
        (0..model.rules.len()).for_each(|rule| builder.add_needs(rule));
        builder.map.linked()
    }

    fn linked(mut self) -> Self {
        self.links = vec![Links::default(); self.nodes.len()];
        for &(from, to) in &self.edges {
            self.links[to].needs.push(from);
            self.links[from].unlocks.push(to);
        }
        self
    }

    pub fn node(&self, position: usize) -> Node {
        self.nodes.keys()[position]
    }

    /// Its tier, with what is out of reach last.
    fn order(&self, position: usize) -> u32 {
        self.nodes[position].unwrap_or(u32::MAX)
    }

    pub fn neighbours(&self, position: usize, side: Side) -> &[usize] {
        match side {
            Side::Needs => &self.links[position].needs,
            Side::Unlocks => &self.links[position].unlocks,
        }
    }

    /// The centre, and what is within reach of it on either side.
    pub fn near(&self, centre: usize, reach: Reach) -> Vec<usize> {
        let on_side = |side| {
            let (mut seen, mut start) = (IndexSet::<_, FxBuildHasher>::from_iter([centre]), 0);
            for distance in 1..=reach.steps {
                let end = seen.len();
                let most = if distance == 1 { reach.most_adjacent } else { reach.most_in_all };
                for at in start..end {
                    let from = seen[at];
                    let is_in_order = |&&to: &&usize| match side {
                        Side::Needs => self.order(to) <= self.order(from),
                        Side::Unlocks => self.order(to) >= self.order(from),
                    };
                    seen.extend(
                        self.neighbours(from, side)
                            .iter()
                            .filter(|it| !reach.goes_by_tier || is_in_order(it))
                            .take(most),
                    );
                }
                // Half of a further step would mislead.
                if seen.len() == end || distance > 1 && seen.len() > most {
                    seen.truncate(end);
                    break;
                }
                start = end;
            }
            seen
        };
        [Side::Needs, Side::Unlocks].into_iter().flat_map(on_side).collect()
    }

    /// Some of the nodes with the edges between them, by tier. Within a tier, each follows what it needs
    /// as far as cycles allow.
    pub fn part(&self, mut kept: Vec<usize>) -> Self {
        let tier = |at| self.order(at);
        kept.sort_unstable_by_key(|&at| (tier(at), at));
        let mut unplaced: FxHashSet<_> = kept.iter().copied().collect();
        let mut order = IndexSet::<_, FxBuildHasher>::default();
        for first in kept {
            let mut path = Vec::from_iter(unplaced.take(&first).map(|at| (at, self.links[at].needs.iter())));
            while let Some((at, needs)) = path.last_mut() {
                match needs.find(|&&it| tier(it) == tier(first) && unplaced.remove(&it)) {
                    Some(&needed) => path.push((needed, self.links[needed].needs.iter())),
                    None => {
                        order.insert(*at);
                        path.pop();
                    }
                }
            }
        }
        let needs = order
            .iter()
            .enumerate()
            .flat_map(|(to, &at)| self.links[at].needs.iter().map(move |from| (from, to)));
        Self {
            nodes: order.iter().map(|&at| (self.node(at), self.nodes[at])).collect(),
            edges: needs.filter_map(|(from, to)| Some((order.get_index_of(from)?, to))).collect(),
            links: Vec::new(),
        }
        .linked()
    }
}

struct MapBuilder<'a, 'c> {
    bounds: &'a Bounds<'a, 'c>,
    map: Map,
    sources: FxHashMap<(Want, Option<Symbol>), Vec<usize>>,
}

impl MapBuilder<'_, '_> {
    fn add_needs(&mut self, number: RuleNumber) {
        let (model, start) = (self.bounds.model, self.bounds.view());
        let rule = &model.rules[number];
        if !model.leads_to_its_owner(number) {
            return;
        }
        let wants = (0..rule.declared.guards.len())
            .map(|guard| model.guard(number, guard))
            .flat_map(|it| it.wants_with_words(start));
        let mut needed: Vec<_> = wants.flat_map(|(want, word)| self.sources_of(want, word)).collect();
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

    fn sources_of(&mut self, want: Want, word: Option<Symbol>) -> Vec<usize> {
        if let Some(known) = self.sources.get(&(want, word)) {
            return known.clone();
        }
        let (model, start) = (self.bounds.model, self.bounds.view());
        // The wants behind a source that is a formula, such as evidence, are followed one step.
        let helpers = |want: Want| model.helpers(want, Range::of(start.stored(want.path)));
        let is_evidence = |it: &ModelWrite| matches!(it.write.source, ValueSource::Evidence(..));
        let behind =
            helpers(want).filter(is_evidence).flat_map(|it| want.of_source(it.write.source, None, &start));
        let rules: Vec<_> = helpers(want)
            .filter(|it| may_give_word(it.write.source, word))
            .chain(behind.flat_map(helpers))
            .map(|it| it.rule)
            .collect();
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
        self.sources.insert((want, word), sources.clone());
        sources
    }
}
