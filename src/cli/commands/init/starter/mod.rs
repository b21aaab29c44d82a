//! The small worlds that `init` writes.

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Starter {
    /// Points and offers, skills that grow with use, and a job board
    Basic,
    /// A farming game: crops, energy, friendship, and an XP table
    Farm,
    /// An action RPG with a talent tree
    Rpg,
}

macro_rules! files {
    ($folder:literal) => {
        [
            include_str!(concat!($folder, "/content/world.jsonc")),
            include_str!(concat!($folder, "/tests/first.play")),
        ]
    };
}

impl Starter {
    /// Its content file and its test.
    pub fn texts(self) -> [&'static str; 2] {
        match self {
            Self::Basic => files!("basic"),
            Self::Farm => files!("farm"),
            Self::Rpg => files!("rpg"),
        }
    }
}
