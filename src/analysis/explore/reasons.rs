//! Puts a proof by bounds into words.

use super::bounds::Bounds;
use super::model::RuleNumber;
use crate::content::{AnyPath, Cells, Entity, Expr, ExprNode, Id, Job, Me, RuleId, Test, Wording, Work};
use crate::engine::{Outcome, Range, Ranges, RuleKey};
use crate::language::expression::Term;
use crate::language::{Kind, Stored, Type, Value, WorkState};
use crate::text::quote;

impl Bounds<'_, '_> {
    /// Why nobody can get to the entity, if that is proved.
    pub fn rules_out(&self, entity: Entity) -> Option<String> {
        let rules = self.model.rules_for(entity);
        if rules.iter().any(|&rule| self.fires[rule]) {
            return None;
        }
        Some(match (entity.id(), rules.iter().find(|&&rule| self.is_tried[rule])) {
            (Some(job), _) => self.why_unfinished(job),
            (_, Some(&rule)) => self.why_blocked(rule),
            _ if matches!(entity.kind, Kind::Action | Kind::Perk) => "there is no profile to do it".into(),
            _ if entity.kind == Kind::Challenge => "there is no player to attempt it".into(),
            _ => why_uncalled(!rules.is_empty(), "awards it"),
        })
    }

    fn why_unfinished(&self, id: Id<Job>) -> String {
        let (work, need) = (Work::Job(id), self.model.content[id].need);
        let take = self.model.find(RuleId::Take(id)).filter(|&rule| !self.fires[rule]);
        match take.filter(|_| self.view().state_of(work) == WorkState::Offered) {
            Some(take) => format!("it is never on offer: {}", self.why_blocked(take)),
            None if self.can_fire(RuleId::Ready(id))
                || self.stored(work.state()).high >= (WorkState::Ready as u8).into()
                    && self.stored(work.have()).high >= need as f64 =>
            {
                self.model.find(RuleId::HandIn(work)).map_or_else(String::new, |rule| self.why_blocked(rule))
            }
            None if self.model.content.objectives(id).len() > 0 => format!(
                "it needs {need} of its objectives, but no more than {} can be met",
                self.stored(work.have()).high
            ),
            None if need > 0 => format!(
                "it needs {need}, but deeds and evidence can bring it no further than {}",
                self.stored(work.have()).high
            ),
            None => why_uncalled(self.model.find(RuleId::Ready(id)).is_some(), "readies or completes it"),
        }
    }

    fn why_blocked(&self, rule: RuleNumber) -> String {
        let (content, rule) = (self.model.content, &self.model.rules[rule]);
        let me = rule.declared.me;
        let Some(guard) = self.obstacle(&rule.declared.guards, me) else {
            return "it waits on something that never comes".into();
        };
        match (guard.wording, &guard.test) {
            (Wording::Price(offer), _) => format!(
                "there is never anything to buy: {}",
                self.display_range(content[offer].holding().into())
            ),
            (Wording::Affordable, _) if let (RuleKey::Content(id), Some(me)) = (rule.key, me) => format!(
                "it costs at least {}, but {}",
                self.lowest_price(id),
                self.display_range(me.at(Stored::Unspent).into())
            ),
            (Wording::Cost(path), _) if let Some(path) = path.of(me) => {
                format!("its cost can never be paid: {}", self.display_range(path.into()))
            }
            (Wording::Links(_), test) => {
                let states: Vec<_> =
                    test.paths(me).into_iter().take(8).map(|path| self.display_range(path)).collect();
                format!("it is {}, since {}", Outcome::from(guard.refusal), states.join(" and "))
            }
            (Wording::Untried(_), _) => "it was tried and failed, and nothing reopens it".into(),
            (Wording::Requires, Test::Holds(expr)) => self.why_never(expr, me),
            (wording, &Test::Cell(path, _, least)) if let Some(path) = path.of(me) => match wording {
                Wording::Least(_) => format!(
                    "it needs {} to be {least}, but {}",
                    content.display_path(path),
                    self.display_range(path.into())
                ),
                _ => self.display_range(path.into()),
            },
            _ => {
                let what =
                    if let RuleKey::Content(RuleId::Attempt(..)) = rule.key { "an attempt" } else { "it" };
                format!("{what} is {}, and nothing can change that", Outcome::from(guard.refusal))
            }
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
        let facts = if facts.is_empty() { String::new() } else { format!(", since {}", facts.join(" and ")) };
        format!("{} never holds{facts}", quote(&expr.text[clause.span.clone()]))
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

fn why_uncalled(has_callers: bool, doing: &str) -> String {
    if has_callers {
        format!("every hook that {doing} belongs to something that nobody can get to")
    } else {
        format!("no hook {doing}")
    }
}
