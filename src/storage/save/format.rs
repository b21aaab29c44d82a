//! Tells our saves from other texts.

use serde_json::value::RawValue;

use crate::language::{Line, Verb};
use crate::storage::json;

pub const FORMAT: &str = "milepost";
pub const VERSION: u64 = 1;

/// What a text is, going by its first level alone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Format {
    Ours,
    Later(u64),
    /// JSON without our `format`.
    Foreign,
    /// One JSON value on each of several lines.
    JsonLines,
    /// It starts with a command.
    Script,
    Broken,
}

impl Format {
    pub fn of(text: &str) -> Self {
        let text = json::without_padding(text);
        let is_structured = |text: &str| text.trim_start().starts_with(['{', '[']);
        if !is_structured(text) {
            let first = text.lines().map(Line::new).find(|line| !line.is_blank());
            let is_script = first.is_some_and(|line| Verb::find(line.command.first().0.text).is_some());
            return if is_script { Self::Script } else { Self::Broken };
        }
        let is_record = |line: &str| is_structured(line) && serde_json::from_str::<&RawValue>(line).is_ok();
        match serde_json::from_str(text).and_then(json::children) {
            Ok(fields) => {
                let field = |name| fields.iter().find(|(key, _)| key == name).map(|(_, value)| *value);
                Self::from_fields(field("format"), field("version"))
            }
            Err(_) if text.lines().take(2).filter(|line| is_record(line)).count() == 2 => Self::JsonLines,
            Err(_) => Self::Broken,
        }
    }

    pub(super) fn from_fields(format: Option<&RawValue>, version: Option<&RawValue>) -> Self {
        let version = version
            .and_then(|raw| crate::language::Value::parse_number(raw.get())?.as_int()?.try_into().ok());
        match version {
            _ if format.is_none_or(|raw| raw.get().trim_matches('"') != FORMAT) => Self::Foreign,
            Some(VERSION) => Self::Ours,
            Some(later @ VERSION..) => Self::Later(later),
            _ => Self::Broken,
        }
    }
}
