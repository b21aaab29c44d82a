//! One thing that is wrong with a save, under a code that never changes its meaning.

use indexmap::IndexMap;
use serde::Serialize;

use crate::content::AnyPath;
use crate::diagnostic::Severity;
use crate::engine::View;
use crate::language::Value;
use crate::text::{clip, escape_controls};

macro_rules! codes {
    ($($code:ident $name:literal $severity:ident $cause:literal $hint:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::VariantArray)]
        pub enum Code { $(#[serde(rename = $name)] #[strum(serialize = $name)] $code,)* }

        impl Code {
            pub fn severity(self) -> Severity {
                match self { $(Self::$code => Severity::$severity,)* }
            }

            pub fn cause(self) -> &'static str {
                match self { $(Self::$code => $cause,)* }
            }

            fn hint(self) -> &'static str {
                match self { $(Self::$code => $hint,)* }
            }
        }
    };
}

codes! {
    Corrupt "corrupt" Error "the file is unreadable, cut off or malformed" "restore it from a backup";
    FutureVersion "future-version" Error "the save is from a later Milepost" "open it with a later Milepost";
    NotASave "not-a-save" Error "the file is readable, but is no save" "add an `import` section to read a game's own saves";
    Bound "bound" Error "a value is out of its bounds" "mend it with `set`";
    Misfit "misfit" Error "a value is of the wrong type" "it is kept as it is until you `set` the path";
    Invariant "invariant" Error "an invariant is broken" "`why` with the invariant's expression shows the failing clause";
    UnknownId "unknown-id" Error "content lacks an id that the save uses" "if it was renamed, list the old id in `was`; its data is kept meanwhile";
    SupersededId "superseded-id" Error "the save has data under both an earlier and the current id" "the current id's data is in use, and the other is kept";
    UnknownField "unknown-field" Error "the save has a field that Milepost does not know" "it is kept and written back";
    Points "points" Error "points do not add up against the prices paid" "mend `unspent` or `earned` with `set`";
    Purchase "purchase" Error "the state contradicts a purchase" "`set` the value that was bought, or the offer's `purchased`";
    Claim "claim" Error "the state contradicts a claimed milestone" "`set` the profile's `earned`, or the claim";
    Prerequisite "prerequisite" Error "work is taken or done, or a perk is held, against its `after` or `excludes`" "the game skipped a gate, or the content's links changed after this was saved";
    JobCount "job-count" Error "a job's state contradicts its count" "`set` its `state` or its `have`";
    PostCount "post-count" Error "a post's state contradicts its count" "`set` its `state` or its `have`";
    Drift "drift" Error "the history no longer leads to the stored state" "the stored state stands; `migrate` pins it, and `unpin` on the screen replays instead";
    Unmatched "import-unmatched" Error "an import entry matched nothing" "check the entry's `from` against the game's file";
    Divergence "divergence" Error "the game reported another value than the rules give" "look at the game's code where the note points";
    Refused "refused" Error "the log has a command that the rules block, or that can happen once and has" "the game skipped a gate or did it twice; if it only tried, start the line with `try`";
    ImpossiblePost "impossible-post" Error "no template of the board could give the logged post" "compare the game's numbers with the board's `posts`";
    Failure "failure" Error "a line of the log failed, or a board could not be rolled" "start the line with `try` if that is intended";
    AboveCap "above-cap" Note "a skill is above the cap" "`improve`, `add-skill` or a lost level can do that; `use` cannot";
    ShortOfNeed "short-of-need" Note "a job was finished short of its need" "`ready` and `complete` can do that; counting cannot";
    Unearned "unearned-points" Note "more points were earned than milestones gave" "only `set` or a smaller starting bank can do that";
    UnlistedSkill "unlisted-skill" Note "a skill is not learnable, but resembles one that is" "it may be a typo, or the old name of a skill";
    SkewedDraws "skewed-draws" Note "the logged posts would come up less than once in 10,000 times under the board's weights" "compare the game's draw with each template's `weight`";
    Unmapped "unmapped" Note "no import entry maps a part of the game's save" "add an entry if the rules depend on it";
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// What is at fault: a path, an invariant's id or a place in the file.
    pub path: String,
    pub message: String,
    pub values: IndexMap<String, Value>,
    pub hint: String,
    /// The value to go to on the screen.
    #[serde(skip)]
    pub at: Option<AnyPath>,
    /// The value at `at` that would end the finding, if one is evident.
    #[serde(skip)]
    pub repair: Option<Value>,
}

impl Finding {
    pub fn new(code: Code, path: impl AsRef<str>, message: impl AsRef<str>) -> Self {
        let [path, message] =
            [path.as_ref(), message.as_ref()].map(|text| escape_controls(&clip(text, 600)).into());
        Self {
            code,
            severity: code.severity(),
            path,
            message,
            values: IndexMap::new(),
            hint: code.hint().into(),
            at: None,
            repair: None,
        }
    }

    /// Replaces the code's own hint, if there is a better one.
    pub fn hint(self, hint: Option<String>) -> Self {
        Self { hint: hint.unwrap_or(self.hint), ..self }
    }

    pub fn showing(mut self, view: View, paths: impl IntoIterator<Item = AnyPath>) -> Self {
        self.values.extend(paths.into_iter().take(16).map(|path| {
            (view.content.display_path(path), view.read(path).unwrap_or_else(|fault| fault.placeholder()))
        }));
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The path and the message as one sentence.
    pub fn sentence(&self) -> String {
        let values: Vec<_> =
            self.values.iter().map(|(path, value)| format!("{path} is {}", value.short())).collect();
        let values =
            if self.code == Code::Invariant { format!(" ({})", values.join(", ")) } else { String::new() };
        format!("{} {}{values}", self.path, self.message).trim_start().into()
    }
}
