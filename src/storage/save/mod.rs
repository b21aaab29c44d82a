//! The save file: `{"format": "milepost", "version": 1, "state": …, "history": …}`.

mod file;
mod format;
mod history;
pub(super) mod layout;
mod reader;
mod writer;

pub use file::SaveFile;
pub use format::Format;
use format::{FORMAT, VERSION};
pub use history::{History, StepNumber, StepRecord, Unusual};

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use self::reader::{Key, Reader};
use super::import::{Imported, import};
use super::{disk, json};
use crate::content::Content;
use crate::data::Val;
use crate::diagnostic::{Diagnostic, Error, Result, Source};
use crate::engine::{Engine, State};
use crate::limits;
use crate::text::quote;

pub const LOG_HINT: &str =
    "a log has one command on each line, such as `take supper`, and its name ends in .play";

/// Fields that we do not know, kept verbatim.
pub type Unknown = IndexMap<String, Box<RawValue>>;

/// All of a save but its state.
#[derive(Debug, Default)]
pub struct Envelope<'a> {
    history: Option<&'a RawValue>,
    pub unknown: Unknown,
    /// The earlier ids that the state used, each with the current one.
    pub renamed: Vec<(String, &'static str)>,
    /// Present for a game's own save.
    pub imported: Option<Imported>,
}

impl<'a> Envelope<'a> {
    pub fn history(&self) -> Result<Option<History<'a>>, String> {
        let parse = |raw: &'a RawValue| {
            History::parse(raw.get()).and_then(|history| history.check().map(|()| history))
        };
        self.history.filter(|raw| raw.get() != "null").map(parse).transpose()
    }
}

/// Why a file did not open.
#[derive(Debug)]
pub struct Unopened {
    pub format: Format,
    pub error: Error,
}

impl From<Unopened> for Error {
    fn from(unopened: Unopened) -> Self {
        unopened.error
    }
}

/// Reads a save, ours or a game's own, and leaves its state in the engine, not yet primed.
pub fn read<'a>(file: &'a SaveFile, engine: &mut Engine) -> Result<Envelope<'a>, Unopened> {
    let content = engine.content().clone();
    let is_games = !content.import.is_empty() && file.is_surely_foreign();
    let Some(source) = file
        .data
        .json()
        .filter(|_| !(is_games && file.root().is_ok_and(|root| matches!(root, Val::Obj(_) | Val::Arr(_)))))
    else {
        return read_games(file, engine);
    };
    let mut reader = Reader::new(&content);
    let text = json::without_padding(&source.text);
    let mut json = serde_json::Deserializer::from_str(text);
    // The state is read as it passes, before `format` may have been seen, so that the text is scanned once.
    let fault = match json.deserialize_map(TopLevel(&mut reader)).and_then(|it| json.end().map(|()| it)) {
        Ok(_) if let Some(part) = &file.part => {
            return Err(Unopened {
                format: Format::Ours,
                error: Error::new(format!(
                    "{} is a Milepost save, so it has no player {}",
                    source.name,
                    quote(part)
                )),
            });
        }
        Ok(envelope) => return Ok(Envelope { renamed: reader.finish(engine), ..envelope }),
        Err(fault) => fault,
    };
    let (format, name) = (Format::of(&source.text), &source.name);
    let error = match format {
        Format::Later(version) => Error::hinted(
            format!("{name} has format version {version}, and this Milepost reads up to version {VERSION}"),
            "open it with a later Milepost",
        ),
        Format::Foreign => return read_games(file, engine),
        Format::Broken
            if is_games
                && let Err(error) = file.root()
                && source.text.trim_start().starts_with(['{', '[', '/']) =>
        {
            error
        }
        Format::Script => script_is_no_save(name),
        Format::JsonLines => {
            Error::hinted(format!("{name} is JSON Lines, which is neither a save nor a log"), LOG_HINT)
        }
        Format::Ours => corrupt(source, &fault),
        // A game's own file may have tripped the reader of our format before its real fault.
        Format::Broken => corrupt(source, &serde_json::from_str::<&RawValue>(text).err().unwrap_or(fault)),
    };
    Err(Unopened { format, error })
}

fn read_games<'a>(file: &SaveFile, engine: &mut Engine) -> Result<Envelope<'a>, Unopened> {
    let content = engine.content().clone();
    let unopened = |format| move |error| Unopened { format, error };
    if content.import.is_empty() {
        let message =
            format!("{} is not a Milepost save: it has no \"format\": \"{FORMAT}\"", file.data.name);
        return Err(unopened(Format::Foreign)(Error::hinted(
            message,
            "to read a game's own saves, add an `import` section to the content",
        )));
    }
    let root = file.root().map_err(unopened(if file.data.size() > limits::IMPORT_BYTES {
        Format::Foreign
    } else {
        Format::Broken
    }))?;
    let part = file.chosen_part(&content.import).map_err(unopened(Format::Foreign))?;
    let failure = |why| unopened(Format::Foreign)(disk::failure("import", &file.full_path(), why));
    Ok(Envelope {
        imported: Some(import(root, part.as_deref(), engine).map_err(failure)?),
        ..Envelope::default()
    })
}

pub fn script_is_no_save(name: &str) -> Error {
    Error::hinted(
        format!("{name} is a script, not a save"),
        format!("`milepost run {name}` runs it, and `milepost --script {name}` opens it on the screen"),
    )
}

fn corrupt(source: &Source, fault: &serde_json::Error) -> Error {
    let line_start: usize =
        source.text.split_inclusive('\n').take(fault.line().saturating_sub(1)).map(str::len).sum();
    let at = (line_start + fault.column().saturating_sub(1)).min(source.text.len());
    // The parser stops on the word's first or second letter.
    let starts_here = |word: &&str| {
        (at.saturating_sub(1)..=at).any(|at| source.text.get(at..).is_some_and(|rest| rest.starts_with(word)))
    };
    let cause = match fault.to_string() {
        _ if source.text.trim().is_empty() => "it is empty".into(),
        _ if fault.is_eof() => "it is cut off".into(),
        _ if let Some(word) = ["Infinity", "NaN", "inf", "nan"].into_iter().find(starts_here) => {
            format!("`{word}` is no number in JSON")
        }
        text => text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).to_owned(),
    };
    Diagnostic::new(format!("{} is not a readable save: {cause}", source.name))
        .at(source.site(at..at + 1))
        .into()
}

struct TopLevel<'r, 'c>(&'r mut Reader<'c>);

impl<'de> Visitor<'de> for TopLevel<'_, '_> {
    type Value = Envelope<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut envelope, mut format, mut version, mut has_state) = (Envelope::default(), None, None, false);
        while let Some(Key(key)) = map.next_key()? {
            let repeated = match &*key {
                "format" => format.replace(map.next_value()?).is_some(),
                "version" => version.replace(map.next_value()?).is_some(),
                "history" => envelope.history.replace(map.next_value()?).is_some(),
                "state" if has_state => true,
                "state" => {
                    map.next_value_seed(self.0.world()).map(|()| std::mem::replace(&mut has_state, true))?
                }
                _ => {
                    self.0.count_unknown_part()?;
                    envelope.unknown.insert(key.to_string(), map.next_value()?).is_some()
                }
            };
            if repeated {
                return Err(A::Error::custom(format!("the key {} stands twice", quote(&key))));
            }
        }
        match Format::from_fields(format, version) {
            Format::Ours if has_state => Ok(envelope),
            Format::Ours => Err(A::Error::custom("it has no `state`")),
            _ => Err(A::Error::custom("its `version` is missing, or is no version")),
        }
    }
}

/// The text of a save. The same state always gives the same bytes.
pub fn write(
    content: &Content,
    state: &State,
    history: Option<&History>,
    unknown: &Unknown,
) -> Result<String> {
    #[derive(Serialize)]
    struct File<'a, S> {
        format: &'static str,
        version: u64,
        state: S,
        #[serde(skip_serializing_if = "Option::is_none")]
        history: Option<&'a History<'a>>,
        #[serde(flatten)]
        unknown: &'a Unknown,
    }
    let file =
        File { format: FORMAT, version: VERSION, state: writer::world(content, state), history, unknown };
    let text = serde_json::to_string_pretty(&file).map_err(Error::new)? + "\n";
    if text.len() as u64 > limits::FILE_BYTES {
        let message = format!(
            "the save would pass the limit of {} MiB, and could not be opened",
            limits::FILE_BYTES >> 20
        );
        return Err(Error::hinted(message, "`save-state` leaves the history out"));
    }
    Ok(text)
}

/// A state keyed by id, which outlives the content that it was made under.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Snapshot(Arc<Box<RawValue>>);

impl Snapshot {
    pub fn of(content: &Content, state: &State) -> Result<Self> {
        serde_json::value::to_raw_value(&writer::world(content, state))
            .map(|raw| Self(raw.into()))
            .map_err(Error::new)
    }

    /// The state under this content, not yet primed.
    pub fn state(&self, content: &Arc<Content>) -> Result<State> {
        let mut reader = Reader::new(content);
        let read = reader.world().deserialize(&mut serde_json::Deserializer::from_str(self.0.get()));
        read.map_err(|fault| Error::new(format!("a state held in the history is not readable: {fault}")))?;
        let mut engine = Engine::blank(content.clone());
        reader.finish(&mut engine);
        Ok(engine.into_state())
    }
}
