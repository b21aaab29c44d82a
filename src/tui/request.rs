//! What a screen or a layer asks the app to do.

use std::path::PathBuf;

use crate::content::{Board, CompiledCommand, Id, Path, Profile};
use crate::dependencies::map::Node;
use crate::diagnostic::Error;
use crate::engine::{Change, Mention};
use crate::session::StepId;
use crate::storage::journal::{AbandonedJournal, Among};
use crate::tui::draw::style::Tone;
use crate::tui::keys::map::KeyAction;

pub enum Request {
    /// A line that the user typed.
    Execute(String),
    Run(CompiledCommand),
    /// Plays commands as a new branch from a step, and shows it.
    PlayFrom(StepId, Vec<CompiledCommand>),
    /// Plays commands from the cursor, on the same screen.
    Play(Vec<CompiledCommand>),
    /// Opens the explanation of a name, after the one that is showing.
    Follow(Mention),
    /// Sets a stored value to an expression that the user typed.
    Set(Path, String),
    Goto(StepId),
    /// Goes to the step, and selects it on the Timeline.
    ShowStep(StepId),
    Skip(StepId),
    Label(StepId, String),
    Diff(StepId, StepId),
    Unwatch(String),
    Unbreak(String),
    /// Does what a key would do, so many times.
    Key(KeyAction, usize),
    /// Opens the prompt with this text.
    Ask(Purpose, String),
    Say(Tone, String),
    Complain(Error),
    ShowChanges(String, Vec<Change>),
    Reveal(Destination),
    ChooseProfile(Id<Profile>),

    SetFilter(String),
    /// Opens a save or a folder of them, and asks first if that would lose unsaved steps.
    Open(PathBuf),
    /// Goes ahead although steps are unsaved.
    Leave(Leaving),
    SaveThenLeave(Leaving),
    Restore(AbandonedJournal),
    OfferRecovery(Among),
}

/// A way out of the current session.
pub enum Leaving {
    Quit,
    Open(PathBuf),
}

/// Something to show. The first screen that has a place for it comes to the front.
#[derive(Debug, Clone)]
pub enum Destination {
    Value(Path),
    Step(StepId),
    /// The next step that ends differently since the latest reload.
    NextDifference,
    /// A forecast of this expression.
    Forecast(String),
    /// Forecasts that play these commands each day.
    ForecastDay(String),
    Templates(Id<Board>),
    /// The map, around this node if there is one.
    Map(Option<Node>),
    Saves(PathBuf),
}

/// What the prompt is asking for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Purpose {
    Command,
    Filter,
    /// A new value for this path, which is given as it is typed too.
    Edit(Path, String),
    Label(StepId),
    Profile,
    Track,
    Day,
}

impl Request {
    pub fn say(tone: Tone, text: impl Into<String>) -> Self {
        Self::Say(tone, text.into())
    }
}
