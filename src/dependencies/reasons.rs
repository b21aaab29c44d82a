//! Puts a proof by bounds into words.

use indexmap::IndexMap;

use super::bounds::{Bounds, Obstacle};
use super::condition::Condition;
use super::model::RuleNumber;
use super::wants::{Direction, Want};
use crate::content::{
    AnyPath, Cells, Entity, Expr, ExprNode, Id, Job, Me, Moment, RuleId, Test, Unmet, Wording, Work,
};
use crate::engine::{Outcome, Range, Ranges, RuleKey};
use crate::language::expression::Term;
use crate::language::{Kind, Reason, Stored, Type, Value, WorkState};
use crate::text::quote;

impl Bounds<'_, '_> {
    /// Why the rule's owner is out of reach, given an obstacle that no other rule is to blame for.
    pub(super) fn why_blocked(&self, number: RuleNumber, obstacle: Obstacle) -> String {
        let (content, rule) = (self.model.content, &self.model.rules[number]);
        let (guard, me) = match obstacle {
            Obstacle::Guard(guard) => (&rule.declared.guards[guard], rule.declared.me),
            Obstacle::Banned => return "it is ruled out".into(),
            Obstacle::Uncalled
                if let RuleKey::Content(RuleId::Trigger(id, _)) = rule.key
                    && content.triggers_on(Moment::Level, None).any(|it| it.0 == id) =>
            {
                return "it runs at each new level, but nothing lets its profile gain one".into();
            }
            Obstacle::Uncalled => {
                let doing = match rule.key {
                    RuleKey::Content(RuleId::Award(..)) => "awards it",
                    RuleKey::Content(RuleId::Ready(_)) => "readies or completes it",
                    RuleKey::Met(_) => "counts its deeds",
                    _ => "leads to it",
                };
                return format!("no hook that {doing} can ever run");
            }
        };
        let sources = self.sources(Condition::passes(guard, me, content));
        match (guard.wording, &guard.test) {
            (Wording::Price(offer), _) => {
                format!(
                    "there is never anything to buy: {}",
                    self.display_range(content[offer].holding().into())
                )
            }
            (Wording::Affordable, _) if let (RuleKey::Content(id), Some(me)) = (rule.key, me) => format!(
                "it costs at least {}, but {}",
                self.lowest_price(id),
                self.display_range(me.at(Stored::Unspent).into())
            ),
            (Wording::Cost(path), _) if let Some(path) = path.of(me) => {
                format!("its cost can never be paid: {}{sources}", self.display_range(path.into()))
            }
            (Wording::Links(_), test)
                if matches!(guard.refusal, Unmet::Blocked(Reason::Excluded | Reason::PerkExcluded))
                    && let Some(other) = test.paths(me).first().and_then(|it| it.entity()) =>
            {
                format!("it is excluded by {}, which was chosen for good", content.display_titled(other))
            }
            (Wording::Links(_), test) => {
                let states: Vec<_> =
                    test.paths(me).into_iter().take(8).map(|path| self.display_range(path)).collect();
                let since = if states.is_empty() {
                    "`after_need` asks for more than `after` has".into()
                } else {
                    states.join(" and ")
                };
                format!("it is {}, since {since}", Outcome::from(guard.refusal))
            }
            (Wording::Untried(_), _) => "it was tried and failed, and nothing reopens it".into(),
            (Wording::Finished(Work::Job(job)), _) => self.why_unfinished(job),
            (Wording::Silent, Test::Holds(expr)) if expr.place.is_some() && !expr.root.span.is_empty() => {
                let what = if let RuleKey::When(..) = rule.key {
                    "it never runs"
                } else {
                    "an objective cannot be met"
                };
                format!("{what}: {}", self.why_never(expr, me))
            }
            (Wording::Silent, _) if let Some(job) = self.model.owner(number).and_then(Entity::id) => {
                self.why_unfinished(job)
            }
            (Wording::Requires, Test::Holds(expr)) => self.why_never(expr, me),
            (Wording::Least(_), &Test::Cell(path, _, least)) if let Some(path) = path.of(me) => {
                format!(
                    "it needs {} {least}, which never passes {}{sources}",
                    content.display_path(path),
                    self.stored(path).high
                )
            }
            (_, &Test::Cell(path, ..)) if let Some(path) = path.of(me) => {
                self.display_range(path.into()) + &sources
            }
            _ => {
                let what =
                    if let RuleKey::Content(RuleId::Attempt(..)) = rule.key { "an attempt" } else { "it" };
                format!("{what} is {}, and nothing can change that", Outcome::from(guard.refusal))
            }
        }
    }

    fn why_unfinished(&self, job: Id<Job>) -> String {
        let (content, work) = (self.model.content, Work::Job(job));
        let (need, most) = (content[job].need, self.stored(work.have()).high);
        match self.view().state_of(work) {
            WorkState::Failed => "it has failed, and nothing offers it again".into(),
            _ if content.objectives(job).len() > 0 => {
                format!("it needs {need} of its objectives, but no more than {most} can be met")
            }
            _ if need > 0 => {
                format!("it needs {need}, but deeds and evidence can bring it no further than {most}")
            }
            _ => "no hook readies or completes it".into(),
        }
    }

    pub fn lowest_price(&self, id: RuleId) -> f64 {
        let (rule, me) = self.model.content.rule(id);
        rule.points.price().map_or(0.0, |price| self.expression(&price.to_expr(), me).low.max(0.0))
    }

    /// Why an expression that cannot hold cannot.
    pub fn why_never(&self, expr: &Expr, me: Me) -> String {
        let cannot = |node: &&ExprNode| !self.node(node, me, Range::ANY).may_hold();
        let clause =
            if let Term::All(clauses) = &expr.root.term { clauses.iter().find(cannot) } else { None }
                .unwrap_or(&expr.root);
        let facts: Vec<_> = clause
            .paths()
            .into_iter()
            .filter_map(|(it, _)| it.path(me))
            .take(4)
            .map(|path| self.display_range(path))
            .collect();
        let sources = if facts.len() == 1 { self.sources(Condition::holds(expr, me)) } else { String::new() };
        let facts = if facts.is_empty() { String::new() } else { format!(", since {}", facts.join(" and ")) };
        format!("{} never holds{facts}{sources}", quote(&expr.text[clause.span.clone()]))
    }

    /// Why the one value that would have to rise does not rise enough, after a colon; else nothing.
    fn sources(&self, condition: Condition) -> String {
        let [want @ Want { path, direction: Direction::Up }] = condition.wants(self)[..] else {
            return String::new();
        };
        let (model, start) = (self.model, Range::of(self.view().stored(path)));
        let helpers = model.helpers(want, start);
        let sources: IndexMap<_, _> = helpers.map(|it| (model.owner(it.rule), it.rule)).collect();
        let (owner, number) = match sources.first() {
            None if model.content.type_of(path) == Type::Bool => return ": nothing sets it".into(),
            None => return ": nothing raises it".into(),
            Some((&owner, &rule)) if sources.len() == 1 => (owner, rule),
            Some(_) => return format!(": its {} sources give no more", sources.len()),
        };
        let rule = &model.rules[number];
        let ceiling = rule.limits.iter().find(|limit| limit.path == path && limit.after.high.is_finite());
        let stop = match ceiling.and_then(|limit| rule.declared.guards[limit.guard].test.expression()) {
            _ if rule.is_one_off
                && owner
                    .and_then(Entity::id)
                    .is_some_and(|job| self.view().state_of(Work::Job(job)) == WorkState::Done) =>
            {
                "is used up".into()
            }
            _ if !self.fires(number) => "cannot run".into(),
            Some(guard) if !guard.text.is_empty() => format!("stops at {}", quote(&guard.text)),
            _ => "gives no more".into(),
        };
        let name = owner.map_or("the morning".into(), |it| model.content.display_entity(it));
        format!(": its only source, {name}, {stop}")
    }

    fn display_range(&self, path: AnyPath) -> String {
        let (name, range) = (self.model.content.display_path(path), self.path(path));
        let state = |cell: f64| Value::Text(Cells::to_state(cell as i64).into()).literal();
        match self.model.content.type_of(path) {
            Type::Word(_) if range.low < range.high && range.high.is_finite() => {
                format!("{name} never gets past {}", state(range.high))
            }
            Type::Word(_) if range.low == range.high => format!("{name} stays {}", state(range.low)),
            Type::Bool if range.low == range.high => format!("{name} stays {}", range.low != 0.0),
            _ => format!("{name} {range}"),
        }
    }
}

/// For a subject that has no rule that anything could run.
pub(super) fn why_nothing_runs(subject: Entity) -> String {
    match subject.kind {
        Kind::Milestone => "no hook awards it",
        Kind::Challenge => "there is no player to attempt it",
        Kind::Action | Kind::Perk => "there is no profile to do it",
        _ => "nothing leads to it",
    }
    .into()
}
