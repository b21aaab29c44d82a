//! The Timeline's branches, as lanes.

use crate::session::{StepId, Timeline};
use crate::tui::draw::lanes::Lanes;

const MOST_LANES: usize = 6;

/// Steps that each follow the one before, from `first` up to the next run.
#[derive(Clone, Copy)]
struct Run {
    first: StepId,
    parent: StepId,
    lane: usize,
}

pub struct Branches {
    runs: Vec<Run>,
    /// The parent and the lane of each run but the first, in order.
    forks: Vec<(StepId, usize)>,
    lanes: Lanes,
}

impl Branches {
    pub fn new(timeline: &Timeline) -> Self {
        let firsts = [StepId::START].into_iter().chain(timeline.jumps().iter().copied());
        let runs = firsts.map(|first| Run { first, parent: timeline.parent(first), lane: 0 }).collect();
        let mut branches = Self { runs, forks: Vec::new(), lanes: Lanes::new(MOST_LANES) };
        let mut by_parent: Vec<_> = (0..branches.runs.len()).collect();
        by_parent.sort_by_key(|&at| branches.runs[at].parent);
        for at in by_parent {
            // The newest run is left open, so that a step at its end changes nothing here.
            let (parent, last) = (
                branches.runs[at].parent,
                branches.runs.get(at + 1).map_or(usize::MAX, |next| next.first.index() - 1),
            );
            let lane = branches.lanes.add(parent.index()..=last, [branches.lane_of(parent)]);
            branches.runs[at].lane = lane;
            branches.forks.extend((at > 0).then_some((parent, lane)));
        }
        branches
    }

    /// Whether the timeline still has these branches.
    pub fn fits(&self, timeline: &Timeline) -> bool {
        let newest = timeline.jumps().last().copied().unwrap_or(StepId::START);
        self.runs.len() == timeline.jumps().len() + 1
            && self.runs.last().is_some_and(|it| (it.first, it.parent) == (newest, timeline.parent(newest)))
    }

    fn lane_of(&self, step: StepId) -> usize {
        self.runs[self.runs.partition_point(|it| it.first <= step) - 1].lane
    }

    pub fn draw(&self, step: StepId, glyph: char) -> String {
        let forks =
            self.forks[self.forks.partition_point(|it| it.0 < step)..].iter().take_while(|it| it.0 == step);
        self.lanes.draw(step.index(), (self.lane_of(step), glyph), &Vec::from_iter(forks.map(|it| it.1)))
    }
}
