//! Puts a proof by bounds into words.

use super::bounds::Bounds;
use super::range::Range;
use super::rule::{Guard, Key, Me, Rule};
use crate::content::{Entity, Expr, Job, Operand, Path};
use crate::engine::{Move, Work};
use crate::language::expression::Term;
use crate::language::{Field, Kind, Status, Type, Value, WorkState};
use crate::text::quote;

impl<'c> Bounds<'_, 'c> {
    /// Why nobody can get to the thing, if that is proved.
    pub fn rules_out(&self, entity: Entity) -> Option<String> {
        let rules = self.model.rules_for(entity);
        if rules.iter().any(|&rule| self.fires[rule]) {
            return None;
        }
        Some(match entity.kind {
            Kind::Job => self.why_unfinished(crate::content::Id::new(entity.number)),
            _ => match rules
                .iter()
                .map(|&rule| (rule, &self.model.rules[rule]))
                .find(|(number, rule)| rule.spontaneous || self.called[*number])
            {
                Some((_, rule)) => self.why_blocked(rule),
                None if entity.kind == Kind::Challenge => "there is no player to attempt it".into(),
                None => self.why_uncalled(
                    rules.iter().map(|&rule| self.model.rules[rule].key).collect(),
                    "awards it",
                ),
            },
        })
    }

    fn why_unfinished(&self, id: crate::content::Id<Job>) -> String {
        let (work, job) = (Work::Job(id), &self.model.content[id]);
        let take = self.model.find(Key::Move(Move::Take(id))).filter(|&rule| !self.fires[rule]);
        match take.filter(|_| self.view.state_of(work) == WorkState::Offered) {
            Some(take) => format!("it is never on offer: {}", self.why_blocked(&self.model.rules[take])),
            None if job.need > 0 => format!(
                "it needs {}, but deeds and evidence can bring it no further than {}",
                job.need,
                self.range(work.have()).high
            ),
            None => self.why_uncalled(vec![Key::Force(id)], "readies or completes it"),
        }
    }

    fn why_uncalled(&self, keys: Vec<Key>, doing: &str) -> String {
        match self.model.rules.iter().any(|rule| rule.calls.iter().any(|key| keys.contains(key))) {
            true => format!("every hook that {doing} belongs to something that nobody can get to"),
            false => format!("no hook {doing}"),
        }
    }

    fn why_blocked(&self, rule: &Rule<'c>) -> String {
        let content = self.model.content;
        match self.obstacle(rule) {
            Some(Guard::Holds(expr)) => self.why_never(expr, rule.me),
            Some(Guard::Is(path, _)) => self.display_range(*path),
            Some(Guard::AtLeast(path, least)) => format!(
                "it needs {} to be {least}, but {}",
                content.display_path(*path),
                self.display_range(*path)
            ),
            Some(Guard::Affordable(offer)) => match self.lowest_price(*offer) {
                Some(price) => format!(
                    "it costs at least {price}, but {}",
                    self.display_range(content[*offer].profile.at(Field::Unspent))
                ),
                None => {
                    format!(
                        "there is never anything to buy: {}",
                        self.display_range(content[*offer].holding())
                    )
                }
            },
            Some(Guard::MayRoll(profile, challenge, _)) => {
                let outcome = self.view.assess_attempt(*profile, *challenge).ok().and_then(Result::err);
                match outcome.filter(|it| it.status == Status::Blocked) {
                    Some(blocked) => format!("an attempt is {blocked}, and nothing can change that"),
                    None => "it was tried and failed, and nothing reopens it".into(),
                }
            }
            None => "it waits on something that never comes".into(),
        }
    }

    /// Why an expression that cannot hold cannot.
    pub fn why_never(&self, expr: &Expr, me: Me) -> String {
        let cannot = |node: &&crate::content::ExprNode| {
            !Range::of_node(node, &|it: Operand| it.path(me).map_or(Range::ANY, |path| self.range(path)))
                .may_hold()
        };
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

    fn display_range(&self, path: Path) -> String {
        let (name, range) = (self.model.content.display_path(path), self.range(path));
        match self.model.content.type_of(path) {
            Type::Word(_) if range.low < range.high && range.high.is_finite() => {
                format!(
                    "{name} never gets past {}",
                    Value::Text(crate::content::Cells::to_state(range.high as i64).into()).literal()
                )
            }
            Type::Bool | Type::Word(_) if range.low == range.high => {
                format!("{name} stays {}", self.view.value(path).literal())
            }
            _ => format!("{name} {range}"),
        }
    }
}
