//! A knob is a field of content that holds a number.

use super::catalog::Place;
use crate::diagnostic::SpanError;
use crate::language::{Value, Word, normal_form};
use crate::text::quote;

#[derive(Debug, Clone, PartialEq)]
pub struct Knob {
    /// Such as `jobs[supper].money`.
    pub name: String,
    pub value: Value,
    pub is_whole: bool,
    pub place: Place,
}

/// A number to use in place of the one that is written.
#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    pub knob: String,
    pub value: Value,
}

/// One spelling for each knob: `values[ID].is` is `value[ID]`, as in an expression.
pub fn normal_name(name: &str) -> String {
    let value = name.strip_prefix("values[").and_then(|it| it.strip_suffix("].is").or(it.strip_suffix(']')));
    normal_form(&value.map_or(name.into(), |id| format!("value[{id}]"))).into_owned()
}

impl Setting {
    pub fn new(knob: &str, value: Value) -> Self {
        Self { knob: normal_name(knob), value }
    }

    /// Reads `KNOB=N`.
    pub fn parse(text: &str) -> Result<Self, SpanError> {
        let (knob, number) = split_setting(text, "N")?;
        Ok(Self::new(knob.text, parse_number(number)?))
    }
}

/// What stands on either side of the `=`. `usage` is what belongs after it.
pub fn split_setting<'a>(text: &'a str, usage: &str) -> Result<(Word<'a>, Word<'a>), SpanError> {
    let whole = Word::whole(text);
    let at = text.rfind('=').ok_or_else(|| whole.error(format!("expected `KNOB={usage}`")))?;
    Ok((whole.split_at(at).0.trimmed(), whole.split_at(at + 1).1.trimmed()))
}

pub fn parse_number(word: Word) -> Result<Value, SpanError> {
    let word = word.trimmed();
    Value::parse_number(word.text)
        .ok_or_else(|| word.error(format!("expected a number, found {}", quote(word.text))))
}

impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.knob, self.value)
    }
}
