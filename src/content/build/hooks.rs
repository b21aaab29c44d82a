//! Compiles what a designer adds to a rule: `requires`, `apply`, `costs` and `gives`.

use super::Builder;
use crate::content::format::hook::{self, HookEntry};
use crate::content::format::scalars::ExprText;
use crate::content::format::shape::{At, Given, Pairs};
use crate::content::{
    Context, Entity, Expr, ExprType, Hook, HookDefinition, HookLine, Id, Op, PathRef, Quantity, Resolver,
    Transfer, rules,
};
use crate::diagnostic::SpanError;
use crate::language::expression::{Function, Node, Term};
use crate::language::{Line, Stored, Type, Word};
use crate::limits;
use crate::text::{count, quote};

impl Builder<'_> {
    pub(super) fn authored(
        &mut self,
        owner: impl Into<Entity>,
        requires: &Given<Pairs<String>>,
        apply: &Given<hook::Hook>,
        context: Context,
    ) -> rules::Authored {
        rules::Authored { requires: self.gates(requires, context), apply: self.hook(owner, apply, context) }
    }

    pub(super) fn hook(
        &mut self,
        owner: impl Into<Entity>,
        written: &Given<hook::Hook>,
        context: Context,
    ) -> Id<Hook> {
        self.branch(owner.into(), written, context, 0)
    }

    fn branch(
        &mut self,
        owner: Entity,
        written: &Given<hook::Hook>,
        context: Context,
        depth: usize,
    ) -> Id<Hook> {
        let lines =
            written.list().iter().filter_map(|entry| self.hook_line(owner, entry, context, depth)).collect();
        self.hooks.push(HookDefinition { owner, lines });
        Id::new(self.hooks.len() as u32 - 1)
    }

    fn hook_line(
        &mut self,
        owner: Entity,
        entry: &At<HookEntry>,
        context: Context,
        depth: usize,
    ) -> Option<HookLine> {
        let (op, text) = match &entry.value {
            HookEntry::Command(text) => {
                let line = Some(Line::new(text)).filter(|line| !line.is_blank())?;
                if line.tolerant {
                    self.problems.add(
                        text.place,
                        "`try` belongs to scripts; an error in a hook always undoes its step",
                    );
                }
                (
                    self.resolve(text, context, |resolver, _| resolver.hook_line(line.command))?,
                    line.command.text.into(),
                )
            }
            _ if depth == limits::BRANCH_DEPTH => {
                self.problems.add(entry.place, format!("`if` and `pick` are limited to {depth} levels"));
                return None;
            }
            HookEntry::If(written) => {
                let branches =
                    [&written.then, &written.r#else].map(|it| self.branch(owner, it, context, depth + 1));
                if written.r#if.is_absent() {
                    self.problems.add(entry.place, "`if` needs an expression");
                }
                let condition = self.expression(written.r#if.get()?, context, |resolver, text| {
                    resolver.with_random().condition(text)
                })?;
                let text = format!("if {}", condition.text);
                (Op::If(condition.into(), branches), text)
            }
            HookEntry::Pick(written) => {
                let outcome = |it: &At<hook::Outcome>| {
                    let weight = it
                        .weight
                        .get()
                        .and_then(|weight| self.expression(&weight.value.0, context, Resolver::number));
                    (
                        weight.map_or(1.into(), |it| Quantity::Formula(it.into())),
                        self.branch(owner, &it.apply, context, depth + 1),
                    )
                };
                let outcomes: Box<[_]> = written.pick.list().iter().map(outcome).collect();
                let text = format!("pick one of {}", count(outcomes.len(), "outcome"));
                (Op::Pick(outcomes), text)
            }
        };
        Some(HookLine { shortcut: Default::default(), op, text, place: entry.place })
    }

    pub(super) fn terms(
        &mut self,
        owner: impl Into<Entity>,
        [costs, gives]: [&Given<Pairs<ExprText>>; 2],
        context: Context,
    ) -> rules::Terms {
        let catalog = self.catalog;
        let cost = |(target, amount): (PathRef, Expr)| {
            (
                Transfer { target, amount, is_earned: false, receipt: None, shortcut: None },
                catalog.variable(target.without_me()).and_then(|it| it.min).unwrap_or(0.into()),
            )
        };
        let gift = |(target, amount): (PathRef, Expr)| Transfer {
            shortcut: None,
            target,
            amount,
            receipt: None,
            is_earned: target.without_me().field == Stored::Xp && catalog.has_levels,
        };
        rules::Terms {
            owner: owner.into(),
            costs: self
                .amounts(costs, context, |resolver, text| resolver.number(text))
                .into_iter()
                .map(cost)
                .collect(),
            gives: self
                .amounts(gives, context, |resolver, text| resolver.with_random().number(text))
                .into_iter()
                .map(gift)
                .collect(),
        }
    }

    /// Each path with its amount, which is rounded down unless the path holds fractions.
    fn amounts(
        &mut self,
        written: &Given<Pairs<ExprText>>,
        context: Context,
        compile: fn(Resolver, Word) -> Result<Expr, SpanError>,
    ) -> Vec<(PathRef, Expr)> {
        let entry = |(path, amount): &(At<String>, At<ExprText>)| {
            let is_heading = self.problems.is_in_games_file(path.place);
            let target = self.resolve(path, context, |resolver, text| {
                let target = in_any_case(is_heading, text, |text| resolver.settable(text))?;
                let is_number =
                    ExprType::from(resolver.catalog.type_of(target.without_me())) == ExprType::Number;
                is_number
                    .then_some(target)
                    .ok_or_else(|| text.error(format!("{} holds no number", quote(text.text))))
            });
            let (target, mut amount) = target.zip(self.expression(&amount.value.0, context, compile))?;
            if self.catalog.type_of(target.without_me()) != Type::Float {
                amount.root = Node {
                    span: amount.root.span.clone(),
                    term: Term::Call(Function::Floor, [amount.root].into()),
                };
            }
            Some((target, amount))
        };
        written.pairs().iter().filter_map(entry).collect()
    }
}

/// A sheet's heading may be in another letter case than the ids in it.
pub(super) fn in_any_case<T>(
    is_heading: bool,
    text: Word,
    resolve: impl Fn(Word) -> Result<T, SpanError>,
) -> Result<T, SpanError> {
    resolve(text).or_else(|error| {
        is_heading.then(|| resolve(Word::whole(&text.text.to_lowercase())).ok()).flatten().ok_or(error)
    })
}
