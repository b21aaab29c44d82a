//! Commands that run no rule: `set`, `add`, `observe`, `expect` and `load`.

use std::sync::Arc;

use super::evaluate::calculate;
use super::outcome::{CommandResult, StepResult};
use super::step::Step;
use super::{Declarer, Event, Fault, Footprint, Observer, Outcome, State, UnknownData, ValueSource};
use crate::content::{AnyPath, Board, Cells, Expr, Path, Profile, Skill, Slot, Work, WriteKind};
use crate::language::expression::{Arithmetic, Term};
use crate::language::{Holder, Reason, Scope, Stored, Type, Value, WorkState};
use crate::text::quote;

impl<O: Observer> Step<'_, O> {
    pub(super) fn expect(&mut self, condition: &Expr) -> CommandResult {
        let view = self.view();
        if view.evaluate_with(condition, self.me.into())?.is_true() {
            return Ok(Outcome::RESOLVED);
        }
        view.explain_condition(condition, self.me.into(), None);
        let fact = |path| format!("; {} is {}", self.content.display_path(path), view.describe(path));
        let facts: String = condition.paths(self.me).into_iter().take(4).map(fact).collect();
        Err(Fault::new(Reason::Expectation, format!("expected {}{facts}", quote(&condition.text))))
    }

    #[inline(always)]
    pub(super) fn add_to(&mut self, path: Path, amount: Value) -> CommandResult {
        if let Value::Int(amount) = amount
            && let Some(sum) = self.get(path).checked_add(amount)
            && self.store_plain(path, sum)
        {
            return Ok(Outcome::RESOLVED);
        }
        self.add_with_checks(path, amount)
    }

    /// Writes a whole number and says so, if it is within its bounds and nothing else has to follow it.
    #[inline(always)]
    fn store_plain(&mut self, path: Path, whole: i64) -> bool {
        let is_plain =
            self.content.plain_bounds(path).is_some_and(|(least, most)| least <= whole && whole <= most)
                && !self.has_extras;
        if is_plain {
            self.put(path, whole);
        }
        is_plain
    }

    #[inline(never)]
    fn add_with_checks(&mut self, path: Path, amount: Value) -> CommandResult {
        let before = self.view().read(path)?;
        let sum = calculate(before, Arithmetic::Add, amount);
        let overflow =
            |_| Fault::new(Reason::Arithmetic, format!("{} overflows", self.content.display_path(path)));
        let sum = sum.map_err(overflow)?;
        self.set(path, self.content.variable(path).map_or(sum, |variable| variable.after_add(before, sum)))
    }

    /// Bounds are checked when the round ends, so a hook may raise `unspent` and then `earned`.
    #[inline(never)]
    pub(super) fn set(&mut self, path: Path, value: Value) -> CommandResult {
        if matches!(value, Value::Int(whole) if self.store_plain(path, whole)) {
            return Ok(Outcome::RESOLVED);
        }
        if path.field == Stored::SkillRaw && value == Value::Null {
            return Err(Fault::new(Reason::BadValue, self.content.misfit(path, "null")));
        }
        let cell = self.cell_for(path, value)?;
        let bounded = [Some(path), (path.field == Stored::Earned).then(|| path.with(Stored::Unspent))];
        let sound = bounded.map(|path| path.filter(|&path| self.view().in_bounds(path)));
        let old = self.get(path);
        self.store(path, cell);
        for path in sound.into_iter().flatten() {
            if !self.view().in_bounds(path) {
                self.writes.out_of_bounds.push(path);
            }
        }
        // A hook that changes a profile's points is legal play, so `spent_otherwise` follows it and the
        // audit still adds up.
        if self.hook_depth > 0 && matches!(path.field, Stored::Earned | Stored::Unspent) {
            let spent =
                if path.field == Stored::Earned { cell.wrapping_sub(old) } else { old.wrapping_sub(cell) };
            self.add(path.with(Stored::SpentOtherwise), spent)?;
        }
        Ok(Outcome::RESOLVED)
    }

    /// A value that the rules work out can be compared, but not taken.
    pub(super) fn observe(&mut self, path: AnyPath, actual: Value) -> CommandResult {
        let expected = self.view().quiet().read(path)?;
        if expected != actual {
            self.diverged = true;
            self.observer.alarm(|| Event::Diverged {
                path: self.content.display_path(path),
                expected,
                actual,
            });
            if let Some(path) = path.stored().filter(|_| path.field.is_settable()) {
                self.store(path, self.cell_for(path, actual)?);
            }
        }
        Ok(Outcome::RESOLVED)
    }

    fn cell_for(&self, path: Path, value: Value) -> StepResult<i64> {
        if let (Stored::PostKind, Value::Text(name)) = (path.field, value)
            && self.content.deed(name).is_none()
        {
            return Err(Fault::new(Reason::BadValue, format!("unknown deed {}", quote(name.as_str()))));
        }
        self.content.encode(path, value).map_err(|why| Fault::new(Reason::BadValue, why))
    }

    /// Writes a cell, and whatever else it takes for the value to exist.
    pub(super) fn store(&mut self, path: Path, cell: i64) {
        match (path.id::<Profile>().zip(path.id::<Skill>()), path.id::<Slot>()) {
            (Some((profile, skill)), _) if cell != 0 && self.get(path) == 0 => {
                self.add_skill(profile, &self.content.lineage(self.content.name(skill)), 1.0);
            }
            _ if let Some((profile, perk)) = path.id().zip(path.id())
                && cell != self.get(path) =>
            {
                self.drop_records(profile, perk)
            }
            (_, Some(slot)) if path.field == Stored::PostState && cell == WorkState::Empty as i64 => {
                self.clear(slot)
            }
            (_, Some(_)) => {
                if self.get(path.with(Stored::PostState)) == WorkState::Empty as i64 {
                    self.put(path.with(Stored::PostState), WorkState::Active as i64);
                    self.put(path.with(Stored::PostDay), self.get(Stored::Day.into()));
                }
                self.put(Stored::StrayPosts.into(), true);
            }
            _ => {}
        }
        self.put(path, cell);
        let mended = |cause: &UnknownData| *cause == UnknownData::Misfit(path);
        if self.writes.state.lists.extras.values().any(|extra| mended(&extra.cause)) {
            Arc::make_mut(&mut self.writes.lists_mut().extras).retain(|_, extra| !mended(&extra.cause));
            // While the value was unreadable, settling skipped whatever reads it.
            self.put(Stored::Unsettled.into(), true);
        }
    }

    pub(super) fn adopt(&mut self, other: &State, scope: Option<Scope>) {
        let content = self.content;
        let scope_of = |path: Path| match (
            Work::of(path.into()).or(path.id().map(|it| Work::Job(content.job_of(it)))),
            path.id::<Board>(),
        ) {
            (Some(work), _) => Some(work.scope(content)),
            (_, Some(board)) => Some(content[board].scope),
            _ => [Scope::Own, Scope::Party].into_iter().find(|scope| {
                path.field != Stored::Kept && path.holder() == Holder::Scope && scope.at(path.field) == path
            }),
        };
        for path in Cells::differences(&self.writes.state.cells, &other.cells) {
            if path.field.is_state() && (scope.is_none() || scope_of(path) == scope) {
                self.put(path, other.cells.get(path));
            }
        }
        let lists = self.writes.lists_mut();
        match scope.map(|scope| scope.to_string()) {
            None => lists.clone_from(&other.lists),
            Some(name) => {
                let extras = Arc::make_mut(&mut lists.extras);
                extras.retain(|keys, _| keys.first() != Some(&name));
                let theirs = other.lists.extras.iter().filter(|(keys, _)| keys.first() == Some(&name));
                extras.extend(theirs.map(|(keys, extra)| (keys.clone(), extra.clone())));
            }
        }
        self.put(Stored::Unsettled.into(), true);
        self.rebuild_caches();
    }
}

impl<'c> Declarer<'c> {
    pub(super) fn set(&mut self, path: Path, kind: WriteKind, value: &'c Expr) {
        self.store(path, kind, ValueSource::Expr(value)).needs_fitting(value);
    }

    /// A write by no rule, with whatever else it takes for the value to exist.
    pub(super) fn store(
        &mut self,
        path: Path,
        kind: WriteKind,
        source: ValueSource<'c>,
    ) -> &mut Footprint<'c> {
        let content = self.content;
        let part = self.part().write(path, kind, source);
        let stays_in_bounds = match path.field.ty() {
            Type::Declared => {
                kind == WriteKind::Add || content.variable(path).is_none_or(|it| !it.is_bounded())
            }
            Type::Int(least, i64::MAX) if path.field != Stored::PerkRank => {
                source.range().low >= if kind == WriteKind::Add { 0.0 } else { least as f64 }
            }
            _ => false,
        };
        // Compiling has checked a word that is written out.
        let is_checked = content.variable(path).is_some()
            && matches!(source, ValueSource::Expr(expr) if matches!(expr.root.term, Term::Literal(Value::Text(_))));
        let may_be_unfit = content.type_of(path) == Type::Name && !is_checked
            || kind == WriteKind::Add && path.holder() == Holder::Post;
        part.may_fail |= path.field.is_bounded() && !stays_in_bounds || may_be_unfit;
        if path.field == Stored::JobTimes {
            part.reads([path.with(Stored::JobState)]);
        }
        if matches!(path.field, Stored::Earned | Stored::Unspent) {
            part.reads([Stored::Earned, Stored::Unspent].map(|field| path.with(field)))
                .sets(path.with(Stored::SpentOtherwise), ValueSource::ANY);
        }
        if let Some((profile, skill)) = path.id::<Profile>().zip(path.id::<Skill>()) {
            for &ancestor in content.lineage(content.name(skill)).iter().filter(|&&node| node != skill) {
                part.reads([path]).sets(profile.of(ancestor, Stored::SkillRaw), ValueSource::exactly(1));
            }
        }
        if let Some(slot) = path.id::<Slot>() {
            part.reads(Self::post_fields(slot)).reads([Stored::Day.into()]);
            Self::post_fields(slot).for_each(|field| _ = part.sets(field, ValueSource::ANY));
        }
        if let Some((profile, perk)) = path.id().zip(path.id()) {
            content
                .payment_records(profile, perk)
                .for_each(|record| _ = part.reads([path]).sets(record, ValueSource::exactly(0)));
        }
        part
    }

    pub(super) fn observe(&mut self, path: AnyPath, value: &'c Expr) {
        let mut inputs = Vec::new();
        self.content.inputs(path, &mut inputs);
        self.part().reads(inputs).evaluates(value).may_fail();
        if let Some(stored) = path.stored().filter(|_| path.field.is_settable()) {
            self.set(stored, WriteKind::Set, value);
        }
    }
}
