//! `sources` and `import` as they are written. The comments here are the schema's descriptions.

use jsonc_parser::ast::Value as Json;
use serde_json::json;

use super::problems::Problems;
use super::shape::{At, Choice, Given, Pairs, Schema, Shape, record};
use crate::data;
use crate::data::Val;
use crate::language::Value;

record!(EntrySource {
    /// A glob, or a list of them, relative to this file. JSON, YAML, CSV, TSV, xlsx and SNBT are read, gzipped too.
    files: OneOrMore,
    /// In place of `files`: the records themselves.
    rows: Vec<At<AnyJson>>,
    /// A JSON Pointer in which `{name}` matches any key or index. Each match is a record (each row or list item).
    from: String,
    /// A jq filter that runs once, on the list of all files. Other filters, and `import`, see its result as `$lookup`.
    lookup: Lines,
    /// A jq filter that turns a record into any number of records.
    each: Lines,
    /// The list that the entries join.
    section: Choice<Section> where required,
    /// An entry in which `{FILTER}` stands for a jq filter on the record (the record itself).
    entry: AnyJson,
});

record!(Import {
    /// A JSON Pointer into the game's save, in which `{name}` matches any key or index.
    from: String where required,
    /// A jq filter that turns a match into any number of records.
    each: Lines,
    /// A stored path, in which `{name}` stands for a match of `from`, and `{FILTER}` for a jq filter on the record.
    to: String where required,
    /// A jq filter that gives the value (the record itself).
    value_filter as "value": Lines,
    /// Translations from the game's values to ours.
    values: Pairs<Value>,
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Section {
    Vars,
    Tables,
    Values,
    Attributes,
    Trainings,
    Traits,
    Profiles,
    Milestones,
    Offers,
    Challenges,
    Perks,
    Deeds,
    Jobs,
    Boards,
    Actions,
    Triggers,
    Invariants,
    Import,
}

/// A text, or a list of them.
#[derive(Debug)]
pub struct OneOrMore(pub Vec<At<String>>);

/// A filter, which may be given as a list of its lines.
pub type Lines = OneOrMore;

impl Shape for OneOrMore {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        if node.as_array().is_some() {
            Vec::read(node, problems)
        } else {
            At::read(node, problems).map(|only| vec![only])
        }
        .map(Self)
    }

    fn schema() -> Schema {
        json!({ "type": ["string", "array"], "items": String::schema() })
    }
}

/// Any JSON, with the place of each part.
#[derive(Debug)]
pub enum AnyJson {
    Text(String),
    /// A number, a flag or null.
    Plain(Val),
    List(Vec<At<AnyJson>>),
    Object(Pairs<AnyJson>),
}

impl Shape for AnyJson {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        Some(match node {
            Json::StringLit(text) => Self::Text(text.value.to_string()),
            Json::NumberLit(digits) => Self::Plain(data::number(digits.value)),
            Json::BooleanLit(flag) => Self::Plain(flag.value.into()),
            Json::NullKeyword(_) => Self::Plain(Val::Null),
            Json::Array(_) => Self::List(Vec::read(node, problems)?),
            Json::Object(_) => Self::Object(Pairs::read(node, problems)?),
        })
    }

    fn schema() -> Schema {
        json!({})
    }
}
