//! The one table of keys. It feeds dispatch, the hint row, the help overlay and the reference page.

use std::sync::LazyLock;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use crate::language::Word;
use crate::tui::screens::ScreenId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyAction {
    /// The digit says which.
    ShowScreen,
    NextScreen,
    PreviousScreen,
    Down,
    Up,
    Left,
    Right,
    PageDown,
    PageUp,
    Top,
    Bottom,
    InspectorDown,
    InspectorUp,
    NextProfile,
    PickProfile,
    Filter,
    Fire,
    Edit,
    Morning,
    Play,
    Count,
    Command,
    Undo,
    Redo,
    Continue,
    Reverse,
    NextDifference,
    Unpin,
    Why,
    LatestStep,
    Map,
    Route,
    When,
    Watch,
    Break,
    Chart,
    Editor,
    Skip,
    Label,
    Compare,
    NextList,
    Explore,
    Repair,
    Track,
    DayScript,
    NudgeUp,
    NudgeDown,
    EarlierDay,
    LaterDay,
    Save,
    Help,
    Close,
    Suspend,
    Quit,
}

pub struct Binding {
    /// Alternatives, in the notation of `keys`.
    keys: &'static str,
    pub action: KeyAction,
    /// Where it works; everywhere if empty.
    pub screens: &'static [ScreenId],
    /// Its word in the hint row; empty for a key that is only in the help.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! keymap {
    ($($group:literal { $($keys:literal $action:ident [$($screen:ident),*] $hint:literal $help:literal;)* })*) => {
        pub const GROUPS: &[(&str, &[Binding])] = &[$(($group, &[$(
            Binding { keys: $keys, action: KeyAction::$action, screens: &[$(ScreenId::$screen),*], hint: $hint, help: $help }
        ),*])),*];
    };
}

keymap! {
    "Play" {
        "<Enter>" Fire [] "" "do the selected row's natural thing";
        "e" Edit [] "edit" "edit the selected stored value";
        "m" Morning [] "morning" "start the next day";
        "a" Play [] "" "make one random move that a player could make";
        "x" Count [] "" "repeat the next key: `x100` and Enter uses a skill 100 times";
        ":" Command [] "command" "type any command; Tab completes, and Up recalls";
    }
    "Travel" {
        "u" Undo [] "undo" "undo a step, or the skip just made";
        "<C-r>" Redo [] "redo" "redo";
        "c" Continue [] "" "run forward to a breakpoint, a broken invariant or a divergence";
        "r" Reverse [] "" "run backward to the same";
        "n" NextDifference [] "" "go to the next step that ends differently since the reload";
        "U" Unpin [] "" "let go of the pinned state, and replay";
    }
    "Ask" {
        "y" Why [] "why" "open Why at full size; Tab picks a name, Enter follows it, and h goes back";
        "M" Map [] "map" "show the map around the selected row: what it needs, and what it unlocks";
        "R" Route [] "route" "find a route from here to the selected row; Enter plays it";
        "i" LatestStep [] "" "show all that the latest step changed, by path";
        "H" When [] "when" "when: list the steps that changed the selected value";
        "w" Watch [] "" "watch the selected value, or stop watching it";
        "b" Break [] "" "set a breakpoint on the selected value";
        "f" Chart [] "" "forecast the selected value on the Balance screen";
        "o" Editor [] "" "open $EDITOR where the Why pane points";
    }
    "Move" {
        "0123456789" ShowScreen [] "" "choose a screen";
        "<Tab>" NextScreen [] "" "next screen";
        "<S-Tab>" PreviousScreen [] "" "previous screen";
        "j<Down>" Down [] "" "down";
        "k<Up>" Up [] "" "up";
        "h<Left>" Left [] "" "previous profile; fold a skill; scrub back on the Timeline";
        "l<Right>" Right [] "" "next profile; unfold a skill; scrub forward on the Timeline";
        "<PageDown><C-d>" PageDown [] "" "a page down";
        "<PageUp><C-u>" PageUp [] "" "a page up";
        "g<Home>" Top [] "" "to the top";
        "G<End>" Bottom [] "" "to the bottom";
        "J" InspectorDown [] "" "scroll the Why pane down";
        "K" InspectorUp [] "" "scroll the Why pane up";
        "p" NextProfile [] "profile" "next profile";
        "P" PickProfile [] "" "choose a profile by name";
        "/" Filter [] "filter" "filter the rows";
    }
    "On one screen" {
        "v" NextList [Jobs] "lists" "next list: all, taken, shown, first open, each vendor";
        "s" Skip [Timeline] "skip" "replay without the selected step, or with it again";
        "L" Label [Timeline] "label" "label the selected step";
        "d" Compare [Timeline, Saves] "diff" "mark a row; press again on another to compare the two";
        "E" Explore [Problems] "explore" "search from here for soft-locks and errors";
        "F" Repair [Problems] "repair" "set the value that repairs the selected problem";
        "h" Left [Map] "needs" "go to what the selected row needs";
        "l" Right [Map] "unlocks" "go to what it unlocks";
        "<Esc>" Close [Map] "back" "go back to the screen before";
        "t" Track [Balance] "track" "chart any expression";
        "d" DayScript [Balance] "day" "change what is played each day";
        "+=" NudgeUp [Balance] "more" "try a tenth more in the selected knob; no file changes";
        "-" NudgeDown [Balance] "less" "try a tenth less";
        "[" EarlierDay [Balance] "earlier" "move the chart's cursor back a day";
        "]" LaterDay [Balance] "later" "move it on a day";
    }
    "Leave" {
        "<C-s>" Save [] "" "save";
        "?" Help [] "help" "this help";
        "<Esc>" Close [] "" "close one layer, or stop long work";
        "<C-z>" Suspend [] "" "suspend to the shell";
        "q<C-c>" Quit [] "quit" "quit";
    }
}

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

/// A key, and whether Ctrl is held. Shift shows in the character itself.
fn chord(key: KeyEvent) -> (KeyCode, bool) {
    (key.code, key.modifiers.contains(KeyModifiers::CONTROL))
}

pub fn find(key: KeyEvent, screen: ScreenId) -> Option<KeyAction> {
    static CHORDS: LazyLock<Vec<((KeyCode, bool), &Binding)>> =
        LazyLock::new(|| bindings().flat_map(|it| it.chords().map(move |chord| (chord, it))).collect());
    CHORDS
        .iter()
        .find(|(known, binding)| *known == chord(key) && binding.works_on(screen))
        .map(|(_, binding)| binding.action)
}

impl Binding {
    fn chords(&self) -> impl Iterator<Item = (KeyCode, bool)> {
        // The reference page lists every binding, so a test shows one that does not parse.
        let events = super::notation::parse(Word::whole(self.keys)).unwrap_or_default();
        events
            .into_iter()
            .filter_map(|event| if let Event::Key(key) = event { Some(chord(key)) } else { None })
    }

    pub fn works_on(&self, screen: ScreenId) -> bool {
        self.screens.is_empty() || self.screens.contains(&screen)
    }

    /// What it does, and where if not everywhere.
    pub fn describe(&self) -> String {
        let screens: Vec<_> = self.screens.iter().map(ScreenId::to_string).collect();
        if screens.is_empty() { self.help.into() } else { format!("{}: {}", screens.join(", "), self.help) }
    }

    /// Its keys as people name them, the main one first.
    pub fn labels(&self) -> Vec<String> {
        if self.action == KeyAction::ShowScreen {
            return vec!["0-9".into()];
        }
        let label = |chord| match chord {
            (KeyCode::Char(c), true) => format!("^{}", c.to_ascii_uppercase()),
            (KeyCode::Char(c), false) => c.into(),
            (code, _) => {
                super::notation::NAMED.iter().find(|(_, it)| *it == code).map_or("?", |(name, _)| name).into()
            }
        };
        self.chords().map(label).collect()
    }
}
