//! The moves that a player can make, for `play`, the simulator and the search.

use super::{Rng, StepResult, UnsavedRng, View};
use crate::content::{CompiledCommand, Content, Me, Op, Perk, Profile, Quantity, RuleId, Work};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Move {
    Rule(RuleId),
    /// Not a player's move: it tries other dice.
    Reseed(u64),
}

impl Move {
    /// Not among a world's [`Moves`]: whoever drives the days adds it.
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

    /// The weight in a draw, and who `me` is in it.
    fn weight(self, content: &Content) -> (&Quantity, Me) {
        if let Self::Rule(RuleId::Do(action, me)) = self {
            (&content[action].weight, me)
        } else {
            (&Quantity::Fixed(1), None)
        }
    }
}

/// Every move in a world, open or not.
pub struct Moves {
    pub all: Vec<Move>,
    /// The sum of the weights up to and including each move; empty if an expression gives any of them.
    running_weights: Vec<u64>,
}

impl Moves {
    pub fn new(content: &Content) -> Self {
        let players = content.ids::<Profile>().filter(|&profile| !content[profile].npc);
        let all: Vec<_> =
            (content.ids().flat_map(|action| content.moves_of(action)))
                .chain(content.ids().flat_map(|job| [RuleId::Take(job), RuleId::HandIn(Work::Job(job))]))
                .chain(content.ids().map(|slot| RuleId::HandIn(Work::Post(slot))))
                .chain(content.played_objectives.iter().copied().map(RuleId::Meet))
                .chain(content.ids().map(RuleId::Buy))
                .chain(players.flat_map(|player| {
                    content.ids().map(move |challenge| RuleId::Attempt(player, challenge))
                }))
                .chain(content.ids::<Perk>().flat_map(|perk| {
                    content[perk].subjects.profiles().iter().map(move |&it| RuleId::Learn(it, perk))
                }))
                .map(Move::Rule)
                .collect();
        let running = |sum: &mut u64, it: &Move| {
            let &Quantity::Fixed(weight) = it.weight(content).0 else { return Some(None) };
            *sum += weight as u64;
            Some(Some(*sum))
        };
        Self { running_weights: all.iter().scan(0, running).collect::<Option<_>>().unwrap_or_default(), all }
    }

    /// The dice of a `play` that starts after `steps` steps. They are no part of the state.
    pub fn dice(view: View, steps: u64) -> UnsavedRng {
        UnsavedRng::new("play", view.state.seed(), steps)
    }

    /// One open move, drawn by weight.
    pub fn choose(&self, view: View, dice: &mut UnsavedRng) -> StepResult<Option<Move>> {
        // Drawing from all until one is open has the same odds as drawing from the open, and looks at fewer.
        let total = self.running_weights.last().copied().unwrap_or(0);
        for _ in (0..self.all.len()).take_while(|_| total > 0) {
            let ticket = dice.below(total);
            let drawn = self.all[self.running_weights.partition_point(|&passed| passed <= ticket)];
            if drawn.is_open(view) {
                return Ok(Some(drawn));
            }
        }
        let open: Vec<_> = self.all.iter().copied().filter(|it| it.is_open(view)).collect();
        let weights = open
            .iter()
            .map(|it| it.weight(view.content))
            .map(|(weight, me)| view.weight(weight, me))
            .collect::<StepResult<Vec<_>>>()?;
        Ok(dice.weighted(weights.iter().copied()).map(|drawn| open[drawn]))
    }
}
