//! Boards: which posts come down in the morning, and what goes up in their place.

use super::Work;
use crate::content::{Amount, Board, Cells, DeedRef, Id, Slot, Template};
use crate::engine::evaluate::Bindings;
use crate::engine::outcome::StepResult;
use crate::engine::step::Step;
use crate::engine::{Event, Fault, Mark, Note, Observer, Rng, View};
use crate::language::{Field, Holder, Reason, WorkState};
use crate::text::count;

impl<O: Observer> View<'_, O> {
    /// Whether the post is of a kind or param that its board never rolls.
    pub(in crate::engine) fn is_stray(&self, slot: Id<Slot>) -> bool {
        let templates = &self.content[self.content.board_of(slot).0].templates;
        self.deed_of(Work::Post(slot)).is_some_and(|deed| templates.iter().all(|it| it.deed != deed))
    }

    /// Days since the post went up.
    pub fn age(&self, slot: Id<Slot>) -> i64 {
        self.get(Field::Day.into()).saturating_sub(self.get(slot.at(Field::PostDay)))
    }

    /// Whether rolling the board now replaces what is in the slot.
    fn comes_down(&self, slot: Id<Slot>) -> bool {
        let (board, position) = self.content.board_of(slot);
        let (state, age, keep) = (self.state_of(Work::Post(slot)), self.age(slot), self.content[board].keep);
        let replaced = state == WorkState::Empty || age >= keep || state == WorkState::Done && age > 0;
        self.observer.note(|| {
            let old = format!("{} old, and keep is {keep}", count(age.max(0) as usize, "day"));
            let why = match state {
                WorkState::Empty => "it was empty".into(),
                WorkState::Done if replaced => "it was done, and posted before today".into(),
                WorkState::Ready if replaced => format!("{old}; it was ready, so its reward is lost"),
                _ => old,
            };
            let verdict = if replaced { "replaced" } else { "kept" };
            Note::plain(format!("{} slot {position} {verdict}: {why}", self.content.name(board)))
                .at(self.content.place(board))
        });
        replaced
    }

    /// The money and the rep that a post of this template and need would pay if it went up now.
    pub fn template_reward(&self, template: &Template, need: i64) -> StepResult<[i64; 2]> {
        let pay = |amount: &Amount| {
            let value = self.amount(amount, Bindings { me: None, need })?;
            let place = if let Amount::Computed(expr) = amount { expr.place } else { None };
            value
                .floor()
                .ok_or_else(|| Fault::new(Reason::BadValue, format!("a post cannot pay {value}")).at(place))
        };
        Ok([pay(&template.money)?, pay(&template.rep)?])
    }

    /// Each template's weight in a draw now: 0 if its `requires` does not hold.
    pub fn template_weights(&self, board: Id<Board>) -> StepResult<Vec<u64>> {
        let weight =
            |it: &Template| Ok(if self.quiet().unmet(&it.requires, None)?.is_none() { it.weight } else { 0 });
        self.content[board].templates.iter().map(weight).collect()
    }
}

impl<O: Observer> Step<'_, O> {
    pub(in crate::engine) fn roll_boards(&mut self) -> StepResult<()> {
        self.content.ids().try_for_each(|board| self.roll_board(board))
    }

    pub(in crate::engine) fn roll_board(&mut self, board: Id<Board>) -> StepResult<()> {
        let (content, scope) = (self.content, self.content[board].scope);
        if !self.view().flag(scope.at(Field::Kept)) {
            self.observer.note(|| {
                Note::plain(format!("{} is left alone: {scope}.kept is false", content.name(board)))
            });
            return self.spend(1);
        }
        for slot in content.slots(board) {
            self.spend(1)?;
            if self.view().comes_down(slot) {
                if self.view().state_of(Work::Post(slot)) == WorkState::Ready {
                    self.observer.reward(|| Event::Lost(self.view().facts(Work::Post(slot))));
                }
                self.observer.nested(|| self.draw_post(slot))?;
            }
        }
        Ok(())
    }

    pub(super) fn draw_post(&mut self, slot: Id<Slot>) -> StepResult<()> {
        let (content, (board, _)) = (self.content, self.content.board_of(slot));
        let weights = self.view().template_weights(board)?;
        self.spend(weights.len())?;
        let total: u64 = weights.iter().sum();
        let mut dice = self.post_dice(slot);
        let Some(drawn) = dice.weighted(weights.iter().copied()) else {
            self.observer.note(|| Note::plain("no template can be drawn now, so the slot stays empty"));
            self.clear(slot);
            return Ok(());
        };
        let template = &content[board].templates[drawn];
        self.observer.note(|| {
            let open = content[board].templates.iter().zip(&weights).filter(|(_, weight)| **weight > 0);
            let shares: Vec<_> = open
                .map(|(it, weight)| format!("{} {}%", content.display_deed(it.deed), weight * 100 / total))
                .collect();
            Note::new(Mark::Odds, format!("{} draws from {}", content.name(board), shares.join(", ")))
        });
        self.observer.with(|trace| trace.drew(board, drawn));
        let (low, high) = (*template.need.start(), *template.need.end());
        let need = low + dice.below(high.abs_diff(low) + 1) as i64;
        let reward = self.view().template_reward(template, need)?;
        self.observer.note(|| {
            Note::plain(format!(
                "drew {need} × {} for {} money and {} rep",
                content.display_deed(template.deed),
                reward[0],
                reward[1]
            ))
            .at(template.place)
        });
        self.add(board.at(Field::Serial), 1)?;
        self.post(slot, template.deed, need, reward)
    }

    pub(in crate::engine) fn post(
        &mut self,
        slot: Id<Slot>,
        deed: DeedRef,
        need: i64,
        [money, rep]: [i64; 2],
    ) -> StepResult<()> {
        for (field, cell) in [
            (Field::PostState, WorkState::Active as i64),
            (Field::PostKind, Cells::from_symbol(Some(self.content.deed_symbol(deed.kind)))),
            (Field::PostParam, Cells::from_symbol(deed.param)),
            (Field::PostNeed, need),
            (Field::PostHave, 0),
            (Field::PostAhead, 0),
            (Field::PostMoney, money),
            (Field::PostRep, rep),
            (Field::PostDay, self.get(Field::Day.into())),
            (Field::PostBaseline, self.view().evidence(Some(deed))?),
        ] {
            self.put(slot.at(field), cell);
        }
        if self.view().is_stray(slot) {
            self.put(Field::StrayPosts.into(), true);
        }
        self.observer.emit(|| Event::Posted(self.view().facts(Work::Post(slot))));
        Ok(())
    }

    pub(in crate::engine) fn clear(&mut self, slot: Id<Slot>) {
        Holder::Post.fields().for_each(|field| self.put(slot.at(field), 0));
    }

    pub(in crate::engine) fn slot(&self, board: Id<Board>, position: &Amount) -> StepResult<Id<Slot>> {
        let position = self.whole(position, 0, "SLOT")?;
        let missing = || {
            Fault::new(Reason::BadValue, format!("board {} has no slot {position}", self.content.name(board)))
        };
        self.content.slot(board, position).ok_or_else(missing)
    }
}
