//! The screens, in the order of their tabs.

mod amounts;
mod balance;
mod branches;
mod cells;
mod folds;
mod home;
mod jobs;
mod map;
pub mod moves;
mod offers;
mod perks;
mod problems;
mod profile;
mod saves;
mod skills;
mod step_words;
mod timeline;
mod variables;
mod world;

pub use map::Graph;
pub use step_words::{step_effect, step_message};

use super::pane::{AnyPane, Pane};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum ScreenId {
    Home,
    Profile,
    Offers,
    Skills,
    Jobs,
    World,
    Timeline,
    Problems,
    Balance,
    Saves,
    Map,
}

impl ScreenId {
    pub fn open(self) -> Box<dyn AnyPane> {
        match self {
            Self::Home => Pane::boxed(home::HomeScreen::default()),
            Self::Map => Pane::boxed(map::MapScreen::default()),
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

    /// The key that shows it.
    pub fn key(self) -> char {
        char::from_digit(self as u32, 10).unwrap_or('M')
    }
}
