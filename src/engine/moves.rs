//! The moves that a player can make, for `play`, the simulator and the search.

use super::{Rng, UnsavedRng, View, Work};
use crate::content::{Action, Challenge, Content, Id, Job, Offer, Op, Profile, Publish, Who};
use crate::language::{Status, WorkState};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Move {
    Do(Id<Action>),
    Take(Id<Job>),
    HandIn(Work),
    Buy(Id<Offer>),
    Attempt(Id<Profile>, Id<Challenge>),
    /// Not among a world's [`Moves`]: whoever drives the days adds it.
    Morning,
    /// Not a player's move: it stands for other luck.
    Reseed(u64),
}

impl Move {
    pub fn op(self, content: &Content) -> Op {
        match self {
            Self::Do(action) => Op::Do(action),
            Self::Take(job) => Op::Take(job),
            Self::HandIn(Work::Job(job)) => Op::HandIn(job),
            Self::HandIn(Work::Post(slot)) => {
                let (board, position) = content.board_of(slot);
                Op::HandInPost(board, i64::from(position).into())
            }
            Self::Buy(offer) => Op::Buy(offer, Publish::No),
            Self::Attempt(profile, challenge) => Op::Attempt(Who::Named(profile), challenge),
            Self::Morning => Op::Morning,
            Self::Reseed(seed) => Op::Reseed(seed),
        }
    }

    /// The command as it is typed.
    pub fn display(self, content: &Content) -> String {
        match self {
            Self::Do(action) => format!("do {}", content.name(action)),
            Self::Take(job) => format!("take {}", content.name(job)),
            Self::HandIn(Work::Job(job)) => format!("hand-in {}", content.name(job)),
            Self::HandIn(Work::Post(slot)) => {
                let (board, position) = content.board_of(slot);
                format!("hand-in-post {} {position}", content.name(board))
            }
            Self::Buy(offer) => format!("buy {}", content.name(offer)),
            Self::Attempt(profile, challenge) => {
                format!("attempt {} {}", content.name(profile), content.name(challenge))
            }
            Self::Morning => "morning".into(),
            Self::Reseed(seed) => format!("reseed {seed}"),
        }
    }

    /// Whether no gate refuses it. A gate that fails with an error does not refuse: the move shows the error.
    pub fn is_open(self, view: View) -> bool {
        match self {
            Self::Do(action) => {
                view.unmet(&view.content[action].requires, None).map_or(true, |it| it.is_none())
            }
            Self::Take(job) => view.on_offer(job).unwrap_or(true),
            Self::HandIn(work) => view.state_of(work) == WorkState::Ready,
            Self::Buy(offer) => view.assess(offer).map_or(true, |it| it.status == Status::Ready),
            Self::Attempt(profile, challenge) => {
                view.assess_attempt(profile, challenge).map_or(true, |it| it.is_ok())
            }
            Self::Morning | Self::Reseed(_) => true,
        }
    }

    fn weight(self, content: &Content) -> u64 {
        if let Self::Do(action) = self { content[action].weight } else { 1 }
    }
}

/// Every move in a world, open or not.
pub struct Moves {
    pub all: Vec<Move>,
    /// The sum of the weights up to and including each move.
    running_weights: Vec<u64>,
}

impl Moves {
    pub fn new(content: &Content) -> Self {
        let players = content.ids::<Profile>().filter(|&profile| !content[profile].npc);
        let all: Vec<_> = (content.ids().map(Move::Do))
            .chain(content.ids().flat_map(|job| [Move::Take(job), Move::HandIn(Work::Job(job))]))
            .chain(content.ids().map(|slot| Move::HandIn(Work::Post(slot))))
            .chain(content.ids().map(Move::Buy))
            .chain(
                players
                    .flat_map(|player| content.ids().map(move |challenge| Move::Attempt(player, challenge))),
            )
            .collect();
        let running = |sum: &mut u64, it: &Move| {
            *sum += it.weight(content);
            Some(*sum)
        };
        Self { running_weights: all.iter().scan(0, running).collect(), all }
    }

    /// The dice of a `play` that starts after `steps` steps. They are no part of the state.
    pub fn dice(view: View, steps: u64) -> UnsavedRng {
        UnsavedRng::new("play", view.state.seed(), steps)
    }

    /// One open move, drawn by weight.
    pub fn choose(&self, view: View, dice: &mut UnsavedRng) -> Option<Move> {
        // Drawing from all until one is open has the same odds as drawing from the open, and looks at fewer.
        let total = *self.running_weights.last().filter(|&&total| total > 0)?;
        for _ in 0..self.all.len() {
            let ticket = dice.below(total);
            let drawn = self.all[self.running_weights.partition_point(|&passed| passed <= ticket)];
            if drawn.is_open(view) {
                return Some(drawn);
            }
        }
        let open: Vec<_> = self.all.iter().copied().filter(|it| it.is_open(view)).collect();
        dice.weighted(open.iter().map(|it| it.weight(view.content))).map(|drawn| open[drawn])
    }
}
