//! Traces all that is ruled out to the few things at fault.
//!
//! It starts with the rules that wait for no other, names the fault, and lets the bounds go on as if it were
//! mended. Whatever then fires was only locked by it.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blocked::{Blocked, Ring};
use super::bounds::{Bounds, Obstacle};
use super::model::{Model, RuleNumber};
use super::wants::Want;
use crate::content::{Content, Entity, Wording};
use crate::diagnostic::{ContentCode, Diagnostic};
use crate::engine::View;
use crate::text::count;

#[derive(Debug, Clone)]
pub struct Cause {
    pub subject: Entity,
    /// For a cycle, every subject that is part of it.
    pub ring: Vec<Entity>,
    /// The other subjects that it keeps out of reach.
    pub locks: Vec<Entity>,
    pub reason: String,
}

/// The most links of a cycle that its reason names.
const NAMED_LINKS: usize = 12;

/// The causes of those of `subjects` that the bounds rule out. Each of them is in at least one.
pub fn causes(bounds: Bounds, subjects: impl IntoIterator<Item = Entity>) -> Vec<Cause> {
    let model = bounds.model;
    let ruled_out: Vec<_> = subjects.into_iter().filter(|&it| bounds.rules_out(it)).collect();
    let rules: Vec<_> = ruled_out.iter().flat_map(|&it| model.rules_for(it)).collect();
    let whole = Blocked::new(&bounds, &rules, |_| true);
    let mut tracer = Tracer {
        bounds,
        ruled_out: ruled_out.iter().copied().collect(),
        found: IndexMap::new(),
        given_up: FxHashSet::default(),
        shortages: FxHashMap::default(),
    };
    let mut groups: Vec<_> = whole.groups().into_iter().rev().collect();
    while let Some(group) = groups.pop() {
        groups.extend(tracer.examine(group).into_iter().rev());
    }

    let mut found: Vec<_> = std::mem::take(&mut tracer.found).into_values().collect();
    // A shortage that several subjects share is named after the first in the content.
    for (cause, rules) in found.iter_mut().filter(|(cause, _)| cause.ring.is_empty()) {
        cause.subject =
            rules.iter().filter_map(|&rule| tracer.subject_of(rule)).fold(cause.subject, Entity::min);
    }
    let at_fault: FxHashSet<_> = found.iter().flat_map(|(cause, _)| cause.members()).collect();
    let mut causes = Vec::new();
    for (mut cause, rules) in found {
        let own: FxHashSet<_> = cause.members().collect();
        let passes = |rule| model.owner(rule).is_none_or(|it| own.contains(&it) || !at_fault.contains(&it));
        let waiting =
            whole.waiting_for_rules(&rules, passes).into_iter().filter_map(|rule| tracer.subject_of(rule));
        cause.locks = sorted(waiting.filter(|it| !own.contains(it)));
        causes.push(cause);
    }
    // These have no rule at all, such as a milestone that no hook awards.
    let covered: FxHashSet<_> = causes.iter().flat_map(Cause::affected).collect();
    let others = ruled_out.into_iter().filter(|it| !covered.contains(it));
    causes.extend(others.map(|subject| Cause::of(subject, super::reasons::why_nothing_runs(subject))));
    causes.sort_by_key(|cause| cause.subject);
    causes
}

pub(super) fn cycles(model: &Model, start: View) -> Vec<Cause> {
    let bounds = Bounds::from(model, start, &[]);
    // Tracing causes is the slow part, and a cycle needs a guard that the designer wrote.
    let is_written = |rule, it: Obstacle| {
        it.wording(model, rule).is_some_and(|it| it.is_gate() || matches!(it, Wording::Cost(_)))
    };
    if !(0..model.rules.len())
        .any(|rule| !bounds.fires(rule) && bounds.obstacles(rule).into_iter().any(|it| is_written(rule, it)))
    {
        return Vec::new();
    }
    let causes = causes(bounds, model.subjects());
    causes.into_iter().filter(|cause| !cause.ring.is_empty()).collect()
}

impl Cause {
    fn of(subject: Entity, reason: String) -> Self {
        Self { subject, ring: Vec::new(), locks: Vec::new(), reason }
    }

    pub fn members(&self) -> impl Iterator<Item = Entity> {
        [self.subject].into_iter().chain(self.ring.iter().copied().filter(|&it| it != self.subject))
    }

    /// Its members, and what it locks.
    pub fn affected(&self) -> impl Iterator<Item = Entity> {
        self.members().chain(self.locks.iter().copied())
    }

    /// A cycle, as a fault of the content.
    pub fn diagnostic(&self, content: &Content) -> Diagnostic {
        Diagnostic {
            code: Some(ContentCode::Cycle),
            sites: content
                .place_of_entity(self.subject)
                .map(|place| content.site(place))
                .into_iter()
                .collect(),
            ..Diagnostic::new(self.describe())
                .hint("drop one of these links, or give one of them another way in".to_owned())
        }
    }

    /// The reason, and how much waits on it.
    pub fn describe(&self) -> String {
        let Some(first) = self.locks.first() else { return self.reason.clone() };
        let is_one_kind = self.locks.iter().all(|it| it.kind == first.kind);
        let noun = format!("more {}", if is_one_kind { first.kind.to_string() } else { "thing".into() });
        let verb = if self.locks.len() == 1 { "waits" } else { "wait" };
        format!("{}; {} {verb} on it", self.reason, count(self.locks.len(), &noun))
    }
}

fn sorted(entities: impl Iterator<Item = Entity>) -> Vec<Entity> {
    entities.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

struct Tracer<'a, 'c> {
    bounds: Bounds<'a, 'c>,
    ruled_out: FxHashSet<Entity>,
    /// By subject and whether it is a cycle, each with the rules at fault.
    found: IndexMap<(Entity, bool), (Cause, Vec<RuleNumber>)>,
    /// Rules that never fire and belong to no subject. What waits for one is at fault itself.
    given_up: FxHashSet<RuleNumber>,
    /// Subjects that lack the same value for the same reason share one finding.
    shortages: FxHashMap<(Want, String), Entity>,
}

impl Tracer<'_, '_> {
    fn subject_of(&self, rule: RuleNumber) -> Option<Entity> {
        self.bounds.model.owner(rule).filter(|it| self.ruled_out.contains(it))
    }

    /// Looks at rules that wait for nothing outside their group. Gives the groups to look at next, in order.
    fn examine(&mut self, mut group: Vec<RuleNumber>) -> Vec<Vec<RuleNumber>> {
        group.retain(|rule| !self.bounds.fires(*rule) && !self.given_up.contains(rule));
        group.sort_unstable();
        let blocked = Blocked::new(&self.bounds, &group, |rule| group.binary_search(&rule).is_ok());
        let groups = blocked.groups();
        if groups.len() == 1 {
            self.mend(&group, &blocked);
            self.bounds.spread();
        }
        groups
    }

    /// Lifts at least one obstacle of the group, or gives up on at least one rule.
    fn mend(&mut self, group: &[RuleNumber], blocked: &Blocked) {
        let obstacles: Vec<_> = group
            .iter()
            .flat_map(|&rule| self.bounds.obstacles(rule).into_iter().map(move |it| (rule, it)))
            .collect();
        let waiting = blocked.waiting_obstacles();
        let hopeless: Vec<_> = obstacles.iter().copied().filter(|it| !waiting.contains(it)).collect();
        if !hopeless.is_empty() {
            return hopeless.into_iter().for_each(|(rule, obstacle)| self.blame(rule, obstacle));
        }
        if blocked.rings(self.bounds.model).iter().any(|ring| self.blame_ring(ring)) {
            return;
        }
        // What is left waits for amounts. The rule that comes nearest to having enough is the first to stop play.
        let soft = blocked.soft_obstacles(self.bounds.model);
        let distance = |rule| {
            let gap = |obstacle| match obstacle {
                Obstacle::Guard(guard) if soft.contains(&(rule, obstacle)) => {
                    self.bounds.model.guard(rule, guard).gap(&self.bounds)
                }
                _ => 1e15,
            };
            self.bounds.obstacles(rule).into_iter().map(gap).sum::<f64>()
        };
        let candidates = obstacles.into_iter().filter(|&(rule, _)| self.subject_of(rule).is_some());
        match candidates.map(|it| (distance(it.0), it)).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, (rule, obstacle))) => self.blame(rule, obstacle),
            None => self.given_up.extend(group),
        }
    }

    fn blame(&mut self, rule: RuleNumber, obstacle: Obstacle) {
        let Some(subject) = self.subject_of(rule) else {
            self.given_up.insert(rule);
            return;
        };
        let reason = self.bounds.why_blocked(rule, obstacle);
        let wants = if let Obstacle::Guard(guard) = obstacle {
            self.bounds.model.guard(rule, guard).wants(&self.bounds)
        } else {
            Vec::new()
        };
        let subject = match wants[..] {
            [want] if want.path.entity() != Some(subject) => {
                *self.shortages.entry((want, reason.clone())).or_insert(subject)
            }
            _ => subject,
        };
        self.found
            .entry((subject, false))
            .or_insert_with(|| (Cause::of(subject, reason), Vec::new()))
            .1
            .push(rule);
        self.bounds.lift(rule, obstacle);
    }

    /// Says whether the ring counts as a cycle. An action that needs a variable that it gives does not.
    fn blame_ring(&mut self, Ring { rules, gates, circuit, goes_through_a_job_or_perk }: &Ring) -> bool {
        let model = self.bounds.model;
        let ring = sorted(rules.iter().filter_map(|&rule| self.subject_of(rule)));
        let mut circuit: Vec<_> = circuit.iter().filter_map(|&rule| model.owner(rule)).collect();
        circuit.dedup();
        circuit.truncate(circuit.len() - usize::from(circuit.len() > 1 && circuit.first() == circuit.last()));
        let subject = circuit.iter().chain(&ring).copied().find(|it| ring.contains(it));
        let Some(subject) = subject.filter(|_| circuit.len() > 1 || *goes_through_a_job_or_perk) else {
            return false;
        };
        let cause = || {
            (
                Cause {
                    ring: ring.clone(),
                    ..Cause::of(subject, describe_circuit(model.content, &circuit, ring.len()))
                },
                Vec::new(),
            )
        };
        self.found.entry((subject, true)).or_insert_with(cause).1.extend(rules);
        gates.iter().for_each(|&(rule, obstacle)| self.bounds.lift(rule, obstacle));
        true
    }
}

/// `lens needs crown, which needs wyrm, which needs lens`.
fn describe_circuit(content: &Content, circuit: &[Entity], members: usize) -> String {
    let Some((&first, rest)) = circuit.split_first() else { return String::new() };
    let name = |entity: Entity| {
        let titled = content.display_titled(entity);
        let id = content.display(entity.kind, entity.number);
        if entity.kind == first.kind {
            titled.replacen(&content.display_entity(entity), id, 1)
        } else {
            titled
        }
    };
    let mut text = name(first);
    for (position, &link) in rest.iter().take(NAMED_LINKS).enumerate() {
        text += &format!("{} needs {}", if position == 0 { "" } else { ", which" }, name(link));
    }
    text += &match rest.len() {
        0 => " needs itself".into(),
        1..=NAMED_LINKS => format!(", which needs {}", name(first)),
        links => format!(", and so on through {} more, back to {}", links - NAMED_LINKS, name(first)),
    };
    if members > circuit.len() { format!("{text} ({members} in all need each other)") } else { text }
}
