//! Looks across all `apply` hooks: whose they are, and which of them write a given value.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::content::{Content, Effect, Entity, Exchange, Id, Op, Path, Place, Rule, Test, Transfer};
use crate::language::expression::Term;

/// A hook's line that writes a value.
#[derive(Debug)]
pub struct Writer {
    pub owner: Entity,
    pub text: String,
    pub place: Place,
    /// It writes with `set`, `add` or `observe`, and so by no rule.
    pub is_raw: bool,
}

/// Made when first asked for: playing never needs it.
pub type Writers = OnceLock<FxHashMap<Path, Vec<Writer>>>;

/// Stands for `me` as the owner of a path in the index of writers.
const ANYONE: u32 = u32::MAX;

/// The `apply` of one entity, or one branch of an `if` or a `pick` in it.
#[derive(Debug)]
pub struct HookDefinition {
    pub owner: Entity,
    pub lines: Vec<HookLine>,
}

/// One command of `apply`.
#[derive(Debug)]
pub struct HookLine {
    pub op: Op,
    pub shortcut: super::shortcut::Shortcut,
    pub text: String,
    pub place: Place,
}

impl Rule {
    pub fn hook_lines<'c>(&'c self, content: &'c Content) -> impl Iterator<Item = &'c HookLine> {
        self.effects
            .iter()
            .filter_map(
                |effect| if let Effect::Hook(hook) = *effect { Some(&content[hook].lines) } else { None },
            )
            .flatten()
    }
}

impl Content {
    /// Every line of every hook, with the thing that it belongs to.
    pub fn hook_lines(&self) -> impl Iterator<Item = (Entity, &HookLine)> {
        self.hooks.iter().flat_map(|hook| hook.lines.iter().map(|line| (hook.owner, line)))
    }

    /// The hook lines whose purpose is to write the value at `path`.
    pub fn writers(&self, path: Path) -> impl Iterator<Item = &Writer> {
        let index = self.writers.get_or_init(|| {
            let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (owner, line) in self.hook_lines() {
                for path in self.written_by(&line.op) {
                    let is_raw = line.op.raw_target().is_some();
                    index.entry(path).or_default().push(Writer {
                        owner,
                        text: line.text.clone(),
                        place: line.place,
                        is_raw,
                    });
                }
            }
            let rules = self
                .actions
                .iter()
                .map(|it| &it.rule)
                .chain(self.jobs.iter().map(|it| &it.hand_in))
                .chain(self.perks.iter().map(|it| &it.learn))
                .chain(self.objectives.iter().map(|it| &it.meet));
            for Exchange { owner, transfers } in rules.filter_map(|rule| rule.exchange.as_deref()) {
                for Transfer { target, amount, .. } in transfers {
                    let verb = if matches!(amount.root.term, Term::Negate(_)) { "costs" } else { "gives" };
                    let writer = |place| Writer {
                        owner: *owner,
                        text: format!("{verb} {}", amount.text),
                        place,
                        is_raw: true,
                    };
                    index
                        .entry(target.of(Some(Id::new(ANYONE))).unwrap_or(target.without_me()))
                        .or_default()
                        .extend(amount.place.map(writer));
                }
            }
            index.values_mut().for_each(|writers| writers.sort_by_key(|writer| writer.owner));
            index
        });
        [path, Path { owner: ANYONE, ..path }].into_iter().filter_map(|key| index.get(&key)).flatten()
    }

    /// Of a move's writes, only those that mark it as made count: the ones that its own guards test.
    fn written_by(&self, op: &Op) -> Vec<Path> {
        let anyone = Id::new(ANYONE);
        let (rule, me, takes_all) = match op.innermost() {
            Op::Inline(rule) => (&**rule, Some(anyone), true),
            Op::Rule(id, _) => {
                let (rule, me) = self.rule(id.map(|who| who.or(None).unwrap_or(anyone)));
                (rule, me, false)
            }
            _ => return op.raw_target().and_then(|target| target.of(Some(anyone))).into_iter().collect(),
        };
        let is_tested = |target| {
            rule.guards.iter().any(|guard| matches!(guard.test, Test::Cell(tested, ..) if tested == target))
        };
        rule.writes
            .iter()
            .filter(|write| takes_all || is_tested(write.target))
            .filter_map(|write| write.target.of(me))
            .collect()
    }
}
