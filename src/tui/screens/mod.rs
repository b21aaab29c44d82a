//! The screens, in the order of their tabs.

mod amounts;
mod balance;
mod cells;
mod folds;
mod jobs;
mod offers;
mod perks;
mod problems;
mod profile;
mod saves;
mod skills;
mod timeline;
mod variables;
mod world;

pub use timeline::step_effect;

use super::pane::{AnyPane, Pane};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum ScreenId {
    Profile,
    Offers,
    Skills,
    Jobs,
    World,
    Timeline,
    Problems,
    Balance,
    Saves,
}

impl ScreenId {
    pub fn open(self) -> Box<dyn AnyPane> {
        match self {
            Self::Profile => Pane::boxed(profile::ProfileScreen::default()),
            Self::Offers => Pane::boxed(offers::OffersScreen),
            Self::Skills => Pane::boxed(skills::SkillsScreen::default()),
            Self::Jobs => Pane::boxed(jobs::JobsScreen::default()),
            Self::World => Pane::boxed(world::WorldScreen::default()),
            Self::Timeline => Pane::boxed(timeline::TimelineScreen::default()),
            Self::Problems => Pane::boxed(problems::ProblemsScreen::default()),
            Self::Balance => Pane::boxed(balance::BalanceScreen::default()),
            Self::Saves => Pane::boxed(saves::SavesScreen::default()),
        }
    }

    /// The digit that shows it.
    pub fn digit(self) -> usize {
        self as usize + 1
    }
}
