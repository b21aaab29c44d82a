//! Makes entries from records, in the form that the reader of content files takes.

use jaq_core::load::Arena;
use jsonc_parser::ast::{self, Value as Json};
use jsonc_parser::common::Range;

use crate::content::Place;
use crate::content::format::mapping_records::{AnyJson, Section};
use crate::content::format::problems::{MappedNode, Problems};
use crate::content::format::records::File;
use crate::content::format::shape::{At, Shape};
use crate::data::{FilterRunner, OddCell, TextTemplate, Val, ValExt};
use crate::language::Word;
use crate::limits;

use super::records::Records;
use crate::data::Filter;

/// One part of a source's `entry`.
pub struct EntryTemplate {
    place: Place,
    /// Its number for [`Place::via`].
    via: u32,
    form: Form,
}

enum Form {
    Plain(Val),
    Text(TextTemplate),
    List(Vec<EntryTemplate>),
    Object(Vec<(EntryTemplate, EntryTemplate)>),
}

impl EntryTemplate {
    pub fn compile(
        json: &At<AnyJson>,
        variables: &[String],
        pointer_names: usize,
        problems: &mut Problems,
    ) -> Option<Self> {
        let text = |text: &str, place, problems: &mut Problems| {
            let template = TextTemplate::parse(Word::whole(text), variables, pointer_names)
                .map_err(|error| problems.add_within(text, place, error))
                .ok()?;
            Some(if template.has_holes() {
                Form::Text(template)
            } else {
                Form::Plain(template.with_holes_as("").into())
            })
        };
        let part = |json, problems: &mut Problems| Self::compile(json, variables, pointer_names, problems);
        let form = match &json.value {
            AnyJson::Plain(value) => Form::Plain(value.clone()),
            AnyJson::Text(written) => text(written, json.place, problems)?,
            AnyJson::List(items) => {
                Form::List(items.iter().filter_map(|item| part(item, problems)).collect())
            }
            AnyJson::Object(fields) => {
                let field = |(key, value): &(At<String>, _)| {
                    text(key, key.place, problems)
                        .map(|form| Self::new(key.place, form, problems))
                        .zip(Self::compile(value, variables, pointer_names, problems))
                };
                Form::Object(fields.0.iter().filter_map(field).collect())
            }
        };
        Some(Self::new(json.place, form, problems))
    }

    fn new(place: Place, form: Form, problems: &mut Problems) -> Self {
        problems.mappings.push(place);
        Self { place, via: problems.mappings.len() as u32, form }
    }

    pub fn filters(&self) -> Vec<(&Filter, Place)> {
        match &self.form {
            Form::Plain(_) => Vec::new(),
            Form::Text(text) => text.filters().map(|filter| (filter, self.place)).collect(),
            Form::List(items) => items.iter().flat_map(Self::filters).collect(),
            Form::Object(fields) => {
                fields.iter().flat_map(|(key, value)| [key, value]).flat_map(Self::filters).collect()
            }
        }
    }
}

/// One record, with what its filters see.
#[derive(Clone, Copy)]
struct Record<'r> {
    value: &'r Val,
    variables: &'r [Val],
    place: Place,
}

/// An entry that could not be made is reported, and left out.
pub struct EntryMaker<'a> {
    records: &'a Records<'a>,
    runner: &'a FilterRunner,
    /// Holds the digits of numbers, which the syntax tree only borrows.
    arena: &'a Arena,
    pub problems: &'a mut Problems,
    nodes: Vec<MappedNode>,
    entries: Vec<Json<'a>>,
    is_past_limit: bool,
}

/// What is wrong, and where.
type Fault = (Place, String);

impl<'a> EntryMaker<'a> {
    pub fn new(
        records: &'a Records<'a>,
        runner: &'a FilterRunner,
        arena: &'a Arena,
        problems: &'a mut Problems,
    ) -> Self {
        Self {
            records,
            runner,
            arena,
            problems,
            nodes: Vec::new(),
            entries: Vec::new(),
            is_past_limit: false,
        }
    }

    pub fn may_go_on(&self) -> bool {
        !self.is_past_limit && !self.runner.is_exhausted()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Reports a record that the filter written at `filter` failed on.
    pub fn reject(&mut self, record: Place, filter: Place, why: String) {
        self.problems.mappings.push(filter);
        self.problems.add(Place { via: self.problems.mappings.len() as u32, ..record }, why);
    }

    pub fn fill(&mut self, template: &EntryTemplate, value: &Val, variables: &[Val], place: Place) {
        let entry = self.may_go_on().then(|| self.filled(template, Record { value, variables, place }));
        self.add(entry);
    }

    /// Takes the record as an entry.
    pub fn take(&mut self, record: &Val, place: Place) {
        let entry = self.may_go_on().then(|| self.json(record, place, 0));
        self.add(entry);
    }

    fn add(&mut self, entry: Option<Result<Option<Json<'a>>, Fault>>) {
        match entry {
            Some(Err((place, why))) => self.problems.add(place, why),
            Some(Ok(entry)) => self.entries.extend(entry),
            None => {}
        }
    }

    /// Reads the entries as if a content file held them.
    pub fn finish(mut self, section: Section, place: Place) -> Option<File> {
        let range = self.range(place, None).ok()?;
        let list = Json::Array(ast::Array { range, elements: self.entries });
        let file = ast::Object {
            range,
            properties: vec![property(ast::StringLit { range, value: <&str>::from(section).into() }, list)],
        };
        self.problems.mapped = Some(self.nodes);
        let file = File::read(&Json::Object(file), self.problems);
        self.problems.mapped = None;
        file
    }

    fn range(&mut self, place: Place, odd_cell: Option<OddCell>) -> Result<Range, Fault> {
        self.is_past_limit |=
            self.nodes.len() >= limits::DATA_VALUES || self.entries.len() > limits::LIST_ENTRIES;
        if self.is_past_limit {
            return Err((
                place,
                format!(
                    "a source is limited to {} entries and {} values",
                    limits::LIST_ENTRIES,
                    limits::DATA_VALUES
                ),
            ));
        }
        self.nodes.push(MappedNode { place, odd_cell });
        Ok(Range::new(self.nodes.len() - 1, self.nodes.len()))
    }

    /// `None` is a part that is left out.
    fn filled(&mut self, template: &EntryTemplate, record: Record) -> Result<Option<Json<'a>>, Fault> {
        let place = Place { via: template.via, ..record.place };
        Ok(Some(match &template.form {
            Form::Plain(value) => return self.json(value, template.place, 0),
            Form::Text(text) => {
                let is_readable = |value: &Val, _: &str| match self.records.odd_cell(value) {
                    Some(OddCell::Unreadable(why)) => Err(why.clone()),
                    Some(OddCell::Ambiguous(which)) => Err(format!("{} {which}", value.excerpt())),
                    Some(OddCell::Written(_)) | None => Ok(()),
                };
                let value = text
                    .value(self.runner, record.value, record.variables, is_readable)
                    .map_err(|why| (place, why))?;
                return self.json(&value, place, 0);
            }
            Form::List(items) => {
                let elements = items
                    .iter()
                    .filter_map(|item| self.filled(item, record).transpose())
                    .collect::<Result<_, _>>()?;
                Json::Array(ast::Array { range: self.range(place, None)?, elements })
            }
            Form::Object(fields) => {
                let mut properties = Vec::with_capacity(fields.len());
                for (key, value) in fields {
                    // A field that is left out needs no key, which may well be made from the same missing value.
                    if let Some(value) = self.filled(value, record)?
                        && let Some(key) = self.filled(key, record)?
                    {
                        properties.push(property(self.key(key, place)?, value));
                    }
                }
                Json::Object(ast::Object { range: self.range(place, None)?, properties })
            }
        }))
    }

    fn key(&self, key: Json<'a>, place: Place) -> Result<ast::StringLit<'a>, Fault> {
        match key {
            Json::StringLit(text) => Ok(text),
            Json::NumberLit(ast::NumberLit { range, value }) => {
                Ok(ast::StringLit { range, value: value.into() })
            }
            _ => Err((place, "a key is text or a number".into())),
        }
    }

    /// Null is left out. An object that the game's file holds as it is has a place of its own.
    fn json(&mut self, value: &Val, place: Place, depth: usize) -> Result<Option<Json<'a>>, Fault> {
        let own_place = matches!(value, Val::Obj(_)).then(|| self.records.place_of(value)).flatten();
        let place = own_place.map_or(place, |own| Place { via: place.via, ..own });
        let range = match self.records.odd_cell(value) {
            Some(OddCell::Unreadable(why)) => return Err((place, why.clone())),
            _ if depth > limits::DATA_DEPTH => {
                return Err((place, format!("nesting is limited to {} levels", limits::DATA_DEPTH)));
            }
            _ if matches!(value, Val::Null) => return Ok(None),
            odd_cell => self.range(place, odd_cell.cloned())?,
        };
        let text = |value: &Val| value.scalar_text().unwrap_or_default().into_owned();
        Ok(Some(match value {
            Val::Null => return Ok(None),
            &Val::Bool(value) => Json::BooleanLit(ast::BooleanLit { range, value }),
            Val::Num(_) => Json::NumberLit(ast::NumberLit { range, value: self.arena.alloc(text(value)) }),
            Val::TStr(_) | Val::BStr(_) => {
                Json::StringLit(ast::StringLit { range, value: text(value).into() })
            }
            Val::Arr(items) => {
                let elements = items.iter().filter_map(|item| self.json(item, place, depth + 1).transpose());
                Json::Array(ast::Array { range, elements: elements.collect::<Result<_, _>>()? })
            }
            Val::Obj(fields) => {
                let field = |(key, value)| {
                    Some(
                        self.json(value, place, depth + 1)
                            .transpose()?
                            .map(|value| property(ast::StringLit { range, value: text(key).into() }, value)),
                    )
                };
                Json::Object(ast::Object {
                    range,
                    properties: fields.iter().filter_map(field).collect::<Result<_, _>>()?,
                })
            }
        }))
    }
}

fn property<'a>(key: ast::StringLit<'a>, value: Json<'a>) -> ast::ObjectProp<'a> {
    ast::ObjectProp { name: ast::ObjectPropName::String(key), value }
}
