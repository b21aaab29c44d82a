//! The most that Milepost takes of each kind of input. All are far above real use.

/// Declares each limit once, for the code and for the reference page.
macro_rules! limits {
    ($(#[doc = $doc:literal] $name:ident: $type:ty = $value:expr;)*) => {
        $(#[doc = $doc] pub const $name: $type = $value;)*

        /// Every limit, with what it counts.
        pub const ALL: &[(&str, u64)] = &[$(($doc, $name as u64)),*];
    };
}

limits! {
    /// Bytes in all content files together
    CONTENT_BYTES: u64 = 16 << 20;
    /// Commas in one content file
    COMMAS: usize = 2_000_000;
    /// Entries in all lists of the content together
    LIST_ENTRIES: usize = 500_000;
    /// Bytes in a save, a script or a log
    FILE_BYTES: u64 = 256 << 20;
    /// Bytes in a game's own save
    IMPORT_BYTES: usize = 32 << 20;
    /// Bytes in all files that `sources` name, once unpacked
    SOURCE_BYTES: u64 = 128 << 20;
    /// Other files and folders that one search for files passes over
    FOLDER_ENTRIES: usize = 1_000_000;
    /// Values in one of a game's files, or in all entries that `sources` make
    DATA_VALUES: usize = 8_000_000;
    /// Lists and objects inside each other in a game's file
    DATA_DEPTH: usize = 128;
    /// Steps of jq filters in loading the content, or in importing one save
    FILTER_STEPS: u64 = 100_000_000;
    /// Bytes in one command or expression
    LINE_BYTES: usize = 16 << 10;
    /// Bytes in an id or a skill path
    ID_BYTES: usize = 512;
    /// Nested parentheses, operators or `repeat`s in one line
    NESTING: usize = 48;
    /// Segments in a skill path
    SKILL_DEPTH: usize = 32;
    /// Gates and values that read others (`on_offer`, `status`, `value`), or attributes that follow attributes, in a chain
    CHAIN: usize = 32;
    /// Slots on one board
    SLOTS: i64 = 1_000;
    /// Slots on all boards together
    ALL_SLOTS: i64 = 200_000;
    /// Unknown ids, unknown fields and skills that are not learnable, in one save
    UNKNOWN_PARTS: usize = 500_000;
    /// Stored values in one world
    CELLS: usize = 20_000_000;
    /// Boons in force at once
    BOONS: usize = 10_000;
    /// Hooks inside hooks
    HOOK_DEPTH: usize = 64;
    /// Ranks of one perk
    RANKS: i64 = 10_000;
    /// Objectives of one job
    OBJECTIVES: usize = 256;
    /// `if`s and `pick`s inside each other in one hook
    BRANCH_DEPTH: usize = 16;
    /// Rounds of settling after a step
    SETTLE_ROUNDS: usize = 64;
    /// Rounds of a `repeat`
    REPEAT: u64 = 1_000_000_000;
    /// Units of work (commands run, jobs and slots visited) in one step
    STEP_WORK: u64 = 10_000_000;
    /// Further units of work that a `repeat` shares out evenly between its rounds
    REPEAT_WORK: u64 = 20_000_000_000;
    /// Events reported for one step; past that, only rewards and levels are, and the rest are counted
    EVENTS: usize = 200_000;
    /// Rewards and levels in one step of the library or of `run --json`
    REWARD_EVENTS: usize = 1_000_000;
    /// Steps in a timeline
    STEPS: usize = 20_000_000;
    /// Problems reported for content; the rest are counted
    PROBLEMS: usize = 1_000;
    /// Runs in one simulation
    RUNS: usize = 10_000_000;
    /// Samples in one simulation (runs × days × tracks)
    SAMPLES: u64 = 100_000_000;
    /// Values that one `simulate --vary` tries
    SWEEP_VALUES: usize = 1_000;
    /// Knobs that one `tune` ranks
    RANKED_KNOBS: usize = 5_000;
    /// Columns or rows of a drawn screen
    SCREEN_SIDE: u16 = 1_000;
}

/// The stack that the deepest expression within the deepest chain of gates and hooks needs, with room to spare.
pub const STACK_BYTES: usize = 16 << 20;
