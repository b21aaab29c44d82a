//! The one table of commands. It feeds parsing, completion, help and the reference page.

use super::Kind;

/// What a command takes in one position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Param {
    Id(Kind, &'static str),
    /// Digits, or an expression in parentheses.
    Number(&'static str),
    /// One free word.
    Word(&'static str),
    /// `KIND` or `KIND:PARAM`.
    Deed,
    Class,
    Target,
    Publish,
    Path,
    File,
    /// An expression to the end of the line.
    Expression(&'static str),
    /// The word `toward`, and an expression to the end of the line.
    Toward,
    /// A game command to the end of the line.
    Command,
    /// Any text to the end of the line.
    Rest(&'static str),
}

impl Param {
    pub fn label(self) -> &'static str {
        match self {
            Self::Id(_, label) | Self::Number(label) | Self::Word(label) => label,
            Self::Expression(label) | Self::Rest(label) => label,
            Self::Deed => "KIND[:PARAM]",
            Self::Class => "CLASS",
            Self::Target => "TARGET",
            Self::Publish => "publish",
            Self::Toward => "toward EXPR",
            Self::Path => "PATH",
            Self::File => "FILE",
            Self::Command => "COMMAND",
        }
    }
}

/// The groups in which help lists commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray)]
pub enum Family {
    Points,
    Skills,
    Jobs,
    World,
    Look,
    Move,
    Files,
    Screen,
}

const P: Param = Param::Id(Kind::Profile, "P");
const OFFER: Param = Param::Id(Kind::Offer, "OFFER");
const CHALLENGE: Param = Param::Id(Kind::Challenge, "CHALLENGE");
const SKILL: Param = Param::Id(Kind::Skill, "SKILL");
const JOB: Param = Param::Id(Kind::Job, "JOB");
const BOARD: Param = Param::Id(Kind::Board, "BOARD");
const SCOPE: Param = Param::Id(Kind::Scope, "SCOPE");
const N: Param = Param::Number("N");
const EXPR: Param = Param::Expression("EXPR");

macro_rules! verbs {
    ($(
        #[doc = $doc:literal]
        $level:ident($type:ident) {
            $($family:ident { $($verb:ident $name:literal [$($needs:expr),*] [$($may:expr),*] $help:literal;)* })*
        }
    )*) => {
        $(
            #[doc = $doc]
            #[derive(Debug, Clone, Copy, PartialEq, Eq)]
            pub enum $type { $($($verb,)*)* }
        )*

        /// The first word of a command.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Verb { $($level($type),)* }

        impl Verb {
            pub const ALL: &[Self] = &[$($($(Self::$level($type::$verb),)*)*)*];

            pub fn name(self) -> &'static str {
                match self { $($($(Self::$level($type::$verb) => $name,)*)*)* }
            }

            pub fn family(self) -> Family {
                match self { $($($(Self::$level($type::$verb) => Family::$family,)*)*)* }
            }

            pub fn help(self) -> &'static str {
                match self { $($($(Self::$level($type::$verb) => $help,)*)*)* }
            }

            /// The required arguments, then the optional ones.
            pub fn params(self) -> (&'static [Param], &'static [Param]) {
                use Param::*;
                match self { $($($(Self::$level($type::$verb) => (&[$($needs),*], &[$($may),*]),)*)*)* }
            }

            fn exact(name: &str) -> Option<Self> {
                match name {
                    $($($($name => Some(Self::$level($type::$verb)),)*)*)*
                    _ => None,
                }
            }
        }
    };
}

verbs! {
    /// Changes the world, as one step. It can stand in a hook.
    Game(GameVerb) {
        Points {
            Award "award" [P, Id(Kind::Milestone, "MILESTONE")] [Publish] "give a milestone's points, once";
            Buy "buy" [OFFER] [Publish] "spend points on an offer";
            Unlock "unlock" [OFFER] [] "open an offer";
            Attempt "attempt" [P, CHALLENGE] [] "roll 3d6 against a challenge";
            Reopen "reopen" [CHALLENGE] [] "let everyone try a challenge again";
        }
        Skills {
            Use "use" [P, SKILL] [Number("BOUND")] "use a skill, which may improve it or an ancestor";
            Improve "improve" [P, SKILL] [Number("BOUND")] "raise a skill by a random amount, with no roll and no cap";
            AddSkill "add-skill" [P, SKILL] [Number("VALUE")] "create a skill that the profile lacks";
            RemoveSkill "remove-skill" [P, SKILL] [] "remove a skill and its children";
            WipeSkills "wipe-skills" [P] [] "empty the skill tree";
            Learn "learn" [P, Id(Kind::Perk, "PERK")] [] "buy the next rank of a perk";
            Respec "respec" [P] [Id(Kind::PerkGroup, "GROUP")] "take away a profile's perks, or one group's, and give back what was paid";
            Xp "xp" [P, Number("AMOUNT")] [] "earn XP";
            Advance "advance" [P] [] "spend XP on one level";
            Kill "kill" [P, Id(Kind::Profile, "VICTIM")] [] "earn the XP for a kill";
            SetLevel "set-level" [P, Number("LEVEL")] [] "set the level, and an NPC's skills with it";
            Boon "boon" [P, Class, Target, Number("AMOUNT"), Number("SECONDS")] [Rest("NAME")] "boost a skill, attribute or vital for a time";
            Dispel "dispel" [P, Rest("NAME")] [] "end every boon of that name";
        }
        Jobs {
            Take "take" [JOB] [] "take a job that is on offer";
            Ready "ready" [JOB] [] "make an active job ready";
            HandIn "hand-in" [JOB] [] "be paid for a ready job";
            Complete "complete" [JOB] [] "ready an active job and hand it in";
            Meet "meet" [JOB, Word("OBJECTIVE")] [] "meet an objective that only the game's own play can";
            Abandon "abandon" [JOB] [] "put an active or ready job back on offer, with its progress cleared";
            SetHave "set-have" [JOB, N] [] "set an active job's progress";
            AddHave "add-have" [JOB, N] [] "add to an active job's progress";
            Mark "mark" [JOB, Number("BIT")] [] "set one bit (0 to 62) of an active job's progress";
            Count "count" [Deed] [N] "count deeds for all active work in kept scopes";
            CountIn "count-in" [SCOPE, Deed] [N] "count deeds in one scope, kept or not";
            HandInPost "hand-in-post" [BOARD, Number("SLOT")] [] "be paid for a ready post";
            Post "post" [BOARD, Number("SLOT"), Deed, Number("NEED"), Number("MONEY"), Number("REP")] [] "put up a post";
            RollBoards "roll-boards" [] [] "replace empty, stale and finished posts";
        }
        World {
            Morning "morning" [] [] "start the next day and roll the boards";
            Wait "wait" [Number("SECONDS")] [] "let time pass";
            Do "do" [Id(Kind::Action, "ACTION")] [P] "do one of the game's actions; one that is per profile needs `P`";
            Fail "fail" [Rest("REASON")] [] "end the step in an error";
            Set "set" [Path, EXPR] [] "write one stored value, running no rule";
            Add "add" [Path, EXPR] [] "add to one stored value, running no rule";
            Observe "observe" [Path, Expression("VALUE")] [] "take a real game's value, and flag it if ours differs";
            Repeat "repeat" [N, Command] [] "run a game command N times, as one step";
            Reseed "reseed" [Word("SEED")] [] "change the seed of all dice; each stream keeps its position";
        }
    }
    /// Looks at the world, moves through the timeline, or handles files.
    Session(SessionVerb) {
        Look {
            Assess "assess" [OFFER] [Publish] "say how buying would end, and the price";
            Print "print" [EXPR] [] "show a value";
            Expect "expect" [EXPR] [] "fail unless it is true; also in hooks";
            Why "why" [EXPR] [] "explain a value or a gate; `why step` explains the current step";
            History "history" [Expression("PATH")] [] "list the steps of this branch that changed a value";
            Preview "preview" [Command] [] "say what a game command would change, or its odds";
            Route "route" [EXPR] [] "find moves that make it true from here, or say why there are none";
            Diff "diff" [Word("STEP")] [Word("STEP")] "compare two steps, or one with the current step";
        }
        Move {
            Play "play" [N] [Toward] "make N random moves that a player could make; with `toward`, only those that bring EXPR nearer";
            Undo "undo" [] [N] "step back";
            Redo "redo" [] [N] "step forward, along the branch just left";
            Goto "goto" [Rest("STEP")] [] "go to a step, by number or label";
            Label "label" [Rest("NAME")] [] "name the current step";
            Skip "skip" [Rest("STEP")] [] "replay without a step, or with it again";
            Watch "watch" [EXPR] [] "keep an expression in view";
            Unwatch "unwatch" [] [EXPR] "drop one watch, or all";
            Break "break" [EXPR] [] "stop where an expression turns true";
            Unbreak "unbreak" [] [EXPR] "drop one breakpoint, or all";
            Continue "continue" [] [] "run forward to a breakpoint, a broken invariant or a divergence";
            Reverse "reverse" [] [] "run backward to the same";
        }
        Files {
            Save "save" [] [File] "write the state and the whole timeline";
            SaveAnyway "save!" [] [File] "save over any file but a game's own";
            SaveState "save-state" [File] [] "write the state alone";
            SaveStateAnyway "save-state!" [File] [] "the same, over any file but a game's own";
            Load "load" [File] [SCOPE] "take a save's state, or one scope of it, as a step";
            Pin "pin" [] [] "hold this step's state through reloads";
            Unpin "unpin" [] [] "let go of the nearest held state, and replay";
            Repin "repin" [] [] "take back the latest `unpin`";
            Reload "reload" [] [] "read the content again and replay";
            Export "export" [File] [] "write the branch up to here as a script";
            ExportAnyway "export!" [File] [] "the same, over any file but a game's own";
        }
    }
    /// Drives the screen.
    Screen(ScreenVerb) {
        Screen {
            Keys "keys" [Rest("KEYS")] [] "press keys, such as `2jj<Enter>u<C-r>`";
            Resize "resize" [Word("SIZE")] [] "set the screen's size, such as `100x30`";
            Snapshot "snapshot" [Word("NAME")] [Word("colour")] "compare the screen with its stored snapshot";
            Open "open" [File] [] "leave this session for a save, or browse a folder of them";
            Report "report" [File] [] "write the problems, the charts and the steps up to here as one HTML page";
            Recover "recover" [] [] "bring back unsaved work that was set aside; `n` offers older work";
        }
    }
}

impl Verb {
    /// Letter case does not matter.
    pub fn find(name: &str) -> Option<Self> {
        Self::exact(name).or_else(|| Self::exact(&name.to_ascii_lowercase()))
    }

    pub fn is_game(self) -> bool {
        matches!(self, Self::Game(_))
    }

    pub fn writes_a_file(self) -> bool {
        use SessionVerb::*;
        matches!(self, Self::Session(Save | SaveAnyway | SaveState | SaveStateAnyway | Export | ExportAnyway))
    }

    /// `use P SKILL [BOUND]`.
    pub fn usage(self) -> String {
        let (required, optional) = self.params();
        let required = required.iter().map(|param| format!(" {}", param.label()));
        let optional = optional.iter().map(|param| format!(" [{}]", param.label()));
        [self.name().to_owned()].into_iter().chain(required).chain(optional).collect()
    }
}
