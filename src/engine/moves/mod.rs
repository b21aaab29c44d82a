//! The moves that a player can make, for `play`, the simulator and the search.

mod open;
mod requirements;
mod weights;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};

use super::step::Step;
use super::{Ending, Engine, Observer, Outcome, Rng, StepResult, View};
use crate::content::{CompiledCommand, Content, Expr, Op, Perk, Profile, Quantity, RuleId, Work};

use self::open::Drawn;
pub(super) use self::open::OpenMoves;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Move {
    Rule(RuleId),
    /// Not a player's move: it tries other dice.
    Reseed(u64),
}

impl Move {
    /// Not among [`all_moves`]: whoever drives the days adds it.
    pub const MORNING: Self = Self::Rule(RuleId::Morning);

    #[inline]
    pub fn op(self) -> Op {
        match self {
            Self::Rule(rule) => rule.into(),
            Self::Reseed(seed) => Op::Reseed(seed),
        }
    }

    pub fn rule(self) -> Option<RuleId> {
        if let Self::Rule(rule) = self { Some(rule) } else { None }
    }

    /// The command as it is typed.
    pub fn display(self, content: &Content) -> String {
        match self {
            Self::Rule(rule) => rule.display(content),
            Self::Reseed(seed) => format!("reseed {seed}"),
        }
    }

    pub fn command(self, content: &Content) -> CompiledCommand {
        CompiledCommand { op: self.op(), text: self.display(content) }
    }

    /// Whether no guard refuses it. One that fails with an error does not refuse: the move shows the error.
    #[inline(always)]
    pub fn is_open(self, view: View) -> bool {
        let Some((rule, me)) = self.rule().map(|id| view.content.rule(id)) else { return true };
        !matches!(view.refusal(&rule.guards, me), Ok(Some(_)))
    }

    /// Its share of a draw: 0 unless it is open.
    pub fn weight(self, view: View) -> StepResult<u64> {
        match self.rule().filter(|_| self.is_open(view)) {
            Some(rule) => view.weight(written_weight(view.content, rule), view.content.rule(rule).1),
            None => Ok(0),
        }
    }
}

fn written_weight(content: &Content, rule: RuleId) -> &Quantity {
    if let RuleId::Do(action, _) = rule { &content[action].weight } else { &Quantity::Fixed(1) }
}

/// Every move that a player has in a world, open or not.
pub fn all_moves(content: &Content) -> impl Iterator<Item = Move> {
    all_rules(content).map(Move::Rule)
}

fn all_rules(content: &Content) -> impl Iterator<Item = RuleId> {
    let players = content.ids::<Profile>().filter(|&profile| !content[profile].npc);
    (content.ids().flat_map(|action| content.moves_of(action)))
        .chain(content.ids().flat_map(|job| [RuleId::Take(job), RuleId::HandIn(Work::Job(job))]))
        .chain(content.ids().map(|slot| RuleId::HandIn(Work::Post(slot))))
        .chain(content.played_objectives.iter().copied().map(RuleId::Meet))
        .chain(content.ids().map(RuleId::Buy))
        .chain(
            players.flat_map(|player| content.ids().map(move |challenge| RuleId::Attempt(player, challenge))),
        )
        .chain(content.ids::<Perk>().flat_map(|perk| {
            content[perk].subjects.profiles().iter().map(move |&it| RuleId::Learn(it, perk))
        }))
}

/// The dice that choose the moves of one `play`. They are no part of the state.
pub struct PlayDice(SplitMix64);

impl PlayDice {
    /// For a `play` that starts after `steps` steps.
    #[inline]
    pub fn new(view: View, steps: u64) -> Self {
        Self(SplitMix64::seed_from_u64(view.state.seed().rotate_left(32) ^ steps))
    }
}

impl Rng for PlayDice {
    #[inline(always)]
    fn word(&mut self) -> u32 {
        self.0.next_u32()
    }
}

/// How far [`Engine::play`] came.
pub struct Played {
    pub steps: u64,
    /// The last step, if that is what stopped it.
    pub last: Option<(Move, Ending)>,
}

impl Engine {
    /// One open move, drawn by weight.
    pub fn draw_move(&mut self, dice: &mut PlayDice) -> StepResult<Option<Move>> {
        let is_readable = !self.view().has_unreadable();
        let drawn = match self.writes.open_moves(&self.content).filter(|_| is_readable) {
            Some(open) => open.draw(dice).map(|drawn| drawn.rule),
            None => draw_from_all(self.view(), dice)?,
        };
        Ok(drawn.map(Move::Rule))
    }

    /// Draws moves, and makes each as one step. It makes at least one if it can and at most `most`, and stops
    /// after one that fails, or after which `goal` is anything but false.
    pub fn play(
        &mut self,
        most: u64,
        goal: Option<&Expr>,
        dice: &mut PlayDice,
        observer: impl Observer,
    ) -> StepResult<Played> {
        if !self.view().has_unreadable()
            && let played @ Played { steps: 1.., .. } = self.step(observer).play(most, goal, dice)
        {
            return Ok(played);
        }
        let last = self.draw_move(dice)?.map(|drawn| (drawn, self.run(&drawn.op(), observer)));
        Ok(Played { steps: last.is_some().into(), last })
    }
}

impl<O: Observer> Step<'_, O> {
    /// It also stops before a move whose guards are not known to pass.
    #[inline(never)]
    fn play(mut self, most: u64, goal: Option<&Expr>, dice: &mut PlayDice) -> Played {
        let mut steps = 0;
        while let Some(&Drawn { rule, me, only_hook }) =
            self.writes.open_moves(self.content).and_then(|open| open.draw(dice))
        {
            self.begin_again();
            steps += 1;
            let result = match only_hook {
                Some(hook) => self.run_as_step(&self.content[hook], me).map(|()| 0),
                None => self.open_move(rule),
            };
            if result.is_err()
                || self.broke
                || steps == most
                || goal.is_some_and(|goal| self.view().evaluate(goal) != Ok(false.into()))
            {
                return Played {
                    steps,
                    last: Some((
                        Move::Rule(rule),
                        self.finish(result.map(|points| Outcome { points, ..Outcome::RESOLVED })),
                    )),
                };
            }
        }
        self.observer.end_step(true);
        Played { steps, last: None }
    }
}

/// The same draw as [`OpenMoves`] makes, for any state.
#[cold]
fn draw_from_all(view: View, dice: &mut PlayDice) -> StepResult<Option<RuleId>> {
    let weights = all_moves(view.content).map(|it| it.weight(view)).collect::<StepResult<Vec<_>>>()?;
    Ok(dice.weighted(weights.iter().copied()).and_then(|drawn| all_rules(view.content).nth(drawn)))
}

#[cfg(test)]
mod tests;
