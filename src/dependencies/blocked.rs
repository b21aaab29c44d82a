//! The graph of what the rules that never fire are waiting for.

use std::collections::VecDeque;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Model;
use super::bounds::{Bounds, Obstacle};
use super::model::RuleNumber;
use super::wants::Want;
use crate::content::Wording;
use crate::engine::Ranges;
use crate::language::{Holder, Stored, WorkState};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Rule(RuleNumber),
    /// Many rules may share a want and many may help it, so it is a node and the graph stays linear in size.
    Want(Want),
}

/// One clause of one of a rule's obstacles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Clause {
    rule: RuleNumber,
    obstacle: Obstacle,
    position: usize,
}

/// Edges lead from what waits to what it waits for. Those that leave a rule name the clause that waits.
pub struct Blocked {
    graph: DiGraph<(), Option<Clause>>,
    nodes: IndexSet<Node, FxBuildHasher>,
    /// Wants that are a matter of amounts, or that only the game itself could meet. No cycle goes through one.
    soft: FxHashSet<NodeIndex>,
}

/// Rules that wait for each other through `after` or `requires`.
pub struct Ring {
    pub rules: Vec<RuleNumber>,
    /// The `after` and `requires` among them that wait for another in the ring.
    pub gates: Vec<(RuleNumber, Obstacle)>,
    /// A shortest way round, from one of the rules back to it.
    pub circuit: Vec<RuleNumber>,
    pub goes_through_a_job_or_perk: bool,
}

impl Blocked {
    /// Starts from `rules`, and follows only the rules that `includes` accepts.
    pub fn new(bounds: &Bounds, rules: &[RuleNumber], includes: impl Fn(RuleNumber) -> bool) -> Self {
        let model = bounds.model;
        let nodes = rules.iter().copied().map(Node::Rule).collect();
        let mut this = Self { graph: DiGraph::new(), nodes, soft: FxHashSet::default() };
        let is_waited_for = |&rule: &RuleNumber| !bounds.fires(rule) && includes(rule);
        let mut edges = Vec::new();
        while let Some(&node) = this.nodes.get_index(this.graph.node_count()) {
            let from = this.graph.add_node(());
            let mut link =
                |to, clause| edges.push((from, NodeIndex::new(this.nodes.insert_full(to).0), clause));
            match node {
                Node::Rule(rule) => {
                    for obstacle in bounds.obstacles(rule) {
                        let clause = |position| Some(Clause { rule, obstacle, position });
                        let callers = model.rules[rule]
                            .callers
                            .iter()
                            .copied()
                            .filter(|_| obstacle == Obstacle::Uncalled);
                        callers.filter(is_waited_for).for_each(|it| link(Node::Rule(it), clause(0)));
                        let Obstacle::Guard(guard) = obstacle else { continue };
                        let clauses = model.guard(rule, guard).clauses().into_iter().enumerate();
                        for (position, want) in clauses
                            .flat_map(|(at, it)| it.wants(bounds).into_iter().map(move |want| (at, want)))
                        {
                            let taking = want
                                .taking_first()
                                .filter(|it| bounds.stored(it.path).high < WorkState::Active as u8 as f64);
                            [want]
                                .into_iter()
                                .chain(taking)
                                .for_each(|it| link(Node::Want(it), clause(position)));
                        }
                    }
                }
                Node::Want(want) => {
                    let now = bounds.stored(want.path);
                    let helpers: Vec<_> = model.helpers(want, now).collect();
                    for helper in &helpers {
                        Some(helper.rule)
                            .filter(is_waited_for)
                            .into_iter()
                            .for_each(|it| link(Node::Rule(it), None));
                        let inputs =
                            want.of_source(helper.write.source, model.rules[helper.rule].declared.me, bounds);
                        inputs.into_iter().for_each(|it| link(Node::Want(it), None));
                    }
                    let is_an_amount = matches!(want.path.field, Stored::Money | Stored::Rep)
                        || helpers.iter().any(|it| bounds.fires(it.rule));
                    if is_an_amount || helpers.is_empty() && want.path.holder() != Holder::Job {
                        this.soft.insert(from);
                    }
                }
            }
        }
        this.graph.extend_with_edges(edges);
        this
    }

    fn rule_at(&self, node: NodeIndex) -> Option<RuleNumber> {
        if let Node::Rule(rule) = self.nodes[node.index()] { Some(rule) } else { None }
    }

    fn node_of(&self, rule: RuleNumber) -> Option<NodeIndex> {
        self.nodes.get_index_of(&Node::Rule(rule)).map(NodeIndex::new)
    }

    /// The groups of rules that all wait for each other. A group comes after those that it waits for.
    pub fn groups(&self) -> Vec<Vec<RuleNumber>> {
        let rules =
            |nodes: Vec<NodeIndex>| nodes.into_iter().filter_map(|it| self.rule_at(it)).collect::<Vec<_>>();
        kosaraju_scc(&self.graph).into_iter().map(rules).filter(|it| !it.is_empty()).collect()
    }

    /// The obstacles that some rule of the graph might lift.
    pub fn waiting_obstacles(&self) -> FxHashSet<(RuleNumber, Obstacle)> {
        let rules = self.graph.node_indices().filter(|&it| self.rule_at(it).is_some());
        let leading_to_rules = self.waiting_for(rules.collect(), |_| true);
        let edges = self.graph.edge_references().filter(|edge| leading_to_rules.contains(&edge.target()));
        edges.filter_map(obstacle_of).collect()
    }

    /// The rules that wait for these, directly or through those that `passes` accepts.
    pub fn waiting_for_rules(
        &self,
        rules: &[RuleNumber],
        passes: impl Fn(RuleNumber) -> bool,
    ) -> Vec<RuleNumber> {
        let nodes = rules.iter().filter_map(|&rule| self.node_of(rule)).collect();
        self.waiting_for(nodes, passes).into_iter().filter_map(|it| self.rule_at(it)).collect()
    }

    fn waiting_for(
        &self,
        mut pending: Vec<NodeIndex>,
        passes: impl Fn(RuleNumber) -> bool,
    ) -> FxHashSet<NodeIndex> {
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        while let Some(node) = pending.pop() {
            let waiting = self.graph.neighbors_directed(node, petgraph::Incoming);
            pending.extend(waiting.filter(|&it| self.rule_at(it).is_none_or(&passes) && seen.insert(it)));
        }
        seen
    }

    /// The clauses that are a matter of amounts, or that the game itself could meet.
    fn soft_clauses(&self, model: &Model) -> FxHashSet<Clause> {
        let soft = |edge: EdgeReference<Option<Clause>>| {
            let clause = (*edge.weight())?;
            let is_a_price = matches!(
                clause.obstacle.wording(model, clause.rule),
                Some(Wording::Least(_) | Wording::Affordable)
            );
            (is_a_price || self.soft.contains(&edge.target())).then_some(clause)
        };
        self.graph.edge_references().filter_map(soft).collect()
    }

    pub fn soft_obstacles(&self, model: &Model) -> FxHashSet<(RuleNumber, Obstacle)> {
        self.soft_clauses(model).into_iter().map(|it| (it.rule, it.obstacle)).collect()
    }

    pub fn rings(&self, model: &Model) -> Vec<Ring> {
        let soft = self.soft_clauses(model);
        let is_hard =
            |edge: EdgeReference<Option<Clause>>| edge.weight().is_none_or(|it| !soft.contains(&it));
        let hard = EdgeFiltered::from_fn(&self.graph, is_hard);
        let ring = |nodes: Vec<NodeIndex>| {
            let members: FxHashSet<_> = nodes.iter().copied().collect();
            let leaving = nodes.iter().flat_map(|&node| self.graph.edges(node));
            let within = leaving.filter(|&edge| members.contains(&edge.target()) && is_hard(edge));
            let obstacles: Vec<_> = within.filter_map(obstacle_of).collect();
            let gates: Vec<_> = obstacles
                .iter()
                .copied()
                .filter(|&(rule, it)| it.wording(model, rule).is_some_and(Wording::is_gate))
                .collect();
            let first = self.node_of(gates.iter().map(|it| it.0).min()?)?;
            let names_one = |node: &NodeIndex| matches!(self.nodes[node.index()], Node::Want(want) if matches!(want.path.holder(), Holder::Job | Holder::Perk));
            Some(Ring {
                rules: obstacles.into_iter().map(|it| it.0).collect(),
                gates,
                circuit: self.circuit(first, &members),
                goes_through_a_job_or_perk: nodes.iter().any(names_one),
            })
        };
        kosaraju_scc(&hard).into_iter().filter(|nodes| nodes.len() > 1).filter_map(ring).collect()
    }

    fn circuit(&self, first: NodeIndex, members: &FxHashSet<NodeIndex>) -> Vec<RuleNumber> {
        // Searching against the edges leaves each node with its next step towards `first`.
        let (mut next, mut pending) = (FxHashMap::default(), VecDeque::from([first]));
        while let Some(node) = pending.pop_front() {
            for waiting in
                self.graph.neighbors_directed(node, petgraph::Incoming).filter(|it| members.contains(it))
            {
                next.entry(waiting).or_insert_with(|| {
                    pending.push_back(waiting);
                    node
                });
            }
        }
        let way_round =
            std::iter::successors(Some(first), |node| next.get(node).copied().filter(|&it| it != first));
        way_round.filter_map(|node| self.rule_at(node)).collect()
    }
}

fn obstacle_of(edge: EdgeReference<Option<Clause>>) -> Option<(RuleNumber, Obstacle)> {
    edge.weight().map(|it| (it.rule, it.obstacle))
}
