//! Reads JSON into the declared shapes, going on past every mistake, and describes them as a schema.

use std::str::FromStr;
use std::sync::Arc;

use jsonc_parser::ast::{Object, ObjectProp, Value as Json};
use jsonc_parser::common::Ranged;
use rustc_hash::FxHashMap;
use serde_json::json;
use strum::VariantNames;

use super::Place;
use crate::diagnostic::{Diagnostic, Source};
use crate::language::Value;
use crate::limits;
use crate::text::{quote, suggest_or_list};

pub type Schema = serde_json::Value;

/// Collects problems while content is read and checked.
pub struct Problems {
    pub sources: Arc<[Source]>,
    /// The file that is being read.
    pub file: u32,
    found: Vec<(Place, Diagnostic)>,
    unlisted: usize,
}

impl Problems {
    pub fn new(sources: Arc<[Source]>) -> Self {
        Self { sources, file: 0, found: Vec::new(), unlisted: 0 }
    }

    pub fn place(&self, node: &impl Ranged) -> Place {
        Place { file: self.file, start: node.start() as u32, end: node.end() as u32 }
    }

    pub fn len(&self) -> usize {
        self.found.len() + self.unlisted
    }

    pub fn add(&mut self, place: Place, message: impl std::fmt::Display) {
        self.add_hinted(place, message, None);
    }

    pub fn add_hinted(
        &mut self,
        place: Place,
        message: impl std::fmt::Display,
        hint: impl Into<Option<String>>,
    ) {
        self.push(&[place], Diagnostic::new(message).hint(hint));
    }

    pub fn clash(&mut self, place: Place, earlier: Place, message: impl std::fmt::Display) {
        self.push(&[place, earlier], Diagnostic::new(message));
    }

    fn push(&mut self, places: &[Place], mut diagnostic: Diagnostic) {
        if self.found.len() < limits::PROBLEMS {
            diagnostic.sites = vec![places[0].site(&self.sources)];
            diagnostic.sites.extend(places.get(1).map(|it| it.site(&self.sources).labelled("also here")));
            self.found.push((places[0], diagnostic));
        } else {
            self.unlisted += 1;
        }
    }

    /// In the order of the files.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_key(|(place, _)| *place);
        let more = (self.unlisted > 0).then(|| Diagnostic::new(format!("{} more problems", self.unlisted)));
        self.found.into_iter().map(|(_, diagnostic)| diagnostic).chain(more).collect()
    }

    /// Reports that `node` is not what was wanted.
    pub fn mismatch<T>(&mut self, node: &Json, wanted: &str) -> Option<T> {
        let bare =
            |text: &str| Value::parse_number(text.trim()).is_some() || matches!(text, "true" | "false");
        let (found, hint) = match node {
            Json::StringLit(text) if bare(&text.value) => {
                (format!("the text {}", quote(&text.value)), Some("write it without quotes"))
            }
            Json::StringLit(text) => (format!("the text {}", quote(&text.value)), None),
            Json::NumberLit(number) => (quote(number.value), None),
            Json::BooleanLit(flag) => (format!("`{}`", flag.value), None),
            Json::Object(_) => ("an object".into(), None),
            Json::Array(_) => ("a list".into(), None),
            Json::NullKeyword(_) => ("null".into(), None),
        };
        let hint = hint.or((wanted == LIST).then_some("put it in `[` and `]`"));
        self.add_hinted(
            self.place(node),
            format!("expected {wanted}, found {found}"),
            hint.map(String::from),
        );
        None
    }

    /// The object's entries, less those whose key is a repeat.
    pub fn entries<'o, 't>(&mut self, object: &'o Object<'t>) -> Vec<&'o ObjectProp<'t>> {
        let mut seen = FxHashMap::with_capacity_and_hasher(object.properties.len(), Default::default());
        let first_time = |entry: &&'o ObjectProp<'t>| {
            let (key, place) = (entry.name.as_str(), self.place(&entry.name));
            let earlier = *seen.entry(key).or_insert(place);
            if earlier != place {
                self.clash(place, earlier, format!("the key {} stands twice", quote(key)));
            }
            earlier == place
        };
        object.properties.iter().filter(first_time).collect()
    }

    pub fn unknown_field(&mut self, entry: &ObjectProp, known: &[&str]) {
        let name = entry.name.as_str();
        self.add_hinted(
            self.place(&entry.name),
            format!("unknown field {}", quote(name)),
            suggest_or_list(name, known),
        );
    }
}

const LIST: &str = "a list";

/// A value and where it was written.
#[derive(Debug)]
pub struct At<T> {
    pub value: T,
    pub place: Place,
}

impl<T> std::ops::Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// A field of a record. An invalid one was reported already, so nothing more is said about it.
#[derive(Debug, Default)]
pub enum Given<T> {
    #[default]
    Absent,
    Invalid,
    Valid(At<T>),
}

impl<T> Given<T> {
    /// Null is the same as leaving the field out.
    pub fn read(node: &Json, problems: &mut Problems) -> Self
    where
        T: Shape,
    {
        match node {
            Json::NullKeyword(_) => Self::Absent,
            _ => At::read(node, problems).map_or(Self::Invalid, Self::Valid),
        }
    }

    pub fn get(&self) -> Option<&At<T>> {
        if let Self::Valid(at) = self { Some(at) } else { None }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn cloned(&self) -> Option<T>
    where
        T: Clone,
    {
        self.get().map(|at| at.value.clone())
    }
}

impl<T> Given<Vec<T>> {
    pub fn list(&self) -> &[T] {
        self.get().map_or(&[], |list| &list.value)
    }
}

impl<T> Given<Pairs<T>> {
    pub fn pairs(&self) -> &[(At<String>, At<T>)] {
        self.get().map_or(&[], |pairs| &pairs.value.0)
    }
}

impl<const MIN: i64, const MAX: i64> Given<Whole<MIN, MAX>> {
    pub fn int(&self) -> Option<i64> {
        self.get().map(|at| at.value.0)
    }
}

impl<const MIN: i64, const MAX: i64> Given<Number<MIN, MAX>> {
    /// For required fields: if it is missing, the content does not load.
    pub fn float(&self) -> f64 {
        self.get().map_or(0.0, |at| at.value.0)
    }
}

impl<T: Copy> Given<Choice<T>> {
    pub fn chosen(&self) -> Option<T> {
        self.get().map(|at| at.value.0)
    }
}

/// Something that can stand in a content file.
pub trait Shape: Sized {
    /// Gives `None` only after reporting why.
    fn read(node: &Json, problems: &mut Problems) -> Option<Self>;
    fn schema() -> Schema;
}

impl<T: Shape> Shape for At<T> {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        Some(Self { value: T::read(node, problems)?, place: problems.place(node) })
    }

    fn schema() -> Schema {
        T::schema()
    }
}

impl Shape for String {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        node.as_string_lit()
            .map(|text| text.value.to_string())
            .or_else(|| problems.mismatch(node, "text in quotes"))
    }

    fn schema() -> Schema {
        json!({ "type": "string" })
    }
}

impl Shape for bool {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        node.as_boolean_lit().map(|flag| flag.value).or_else(|| problems.mismatch(node, "true or false"))
    }

    fn schema() -> Schema {
        json!({ "type": "boolean" })
    }
}

pub fn number(node: &Json) -> Option<Value> {
    Value::parse_number(node.as_number_lit()?.value)
}

fn bounded(what: &str, min: i64, max: i64) -> String {
    match (min, max) {
        (i64::MIN, i64::MAX) => what.into(),
        (_, i64::MAX) => format!("{what} of at least {min}"),
        _ => format!("{what} from {min} to {max}"),
    }
}

fn bounded_schema(ty: &str, min: i64, max: i64) -> Schema {
    let mut schema = json!({ "type": ty });
    for (key, bound) in [("minimum", min), ("maximum", max)] {
        if bound != i64::MIN && bound != i64::MAX {
            schema[key] = bound.into();
        }
    }
    schema
}

/// A whole number within bounds. `5.0` counts.
#[derive(Debug, Clone, Copy)]
pub struct Whole<const MIN: i64 = { i64::MIN }, const MAX: i64 = { i64::MAX }>(pub i64);

impl<const MIN: i64, const MAX: i64> Shape for Whole<MIN, MAX> {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        let whole = number(node).and_then(Value::as_int).filter(|n| (MIN..=MAX).contains(n));
        whole.map(Self).or_else(|| problems.mismatch(node, &bounded("a whole number", MIN, MAX)))
    }

    fn schema() -> Schema {
        bounded_schema("integer", MIN, MAX)
    }
}

/// Any number within bounds.
#[derive(Debug, Clone, Copy)]
pub struct Number<const MIN: i64 = { i64::MIN }, const MAX: i64 = { i64::MAX }>(pub f64);

impl<const MIN: i64, const MAX: i64> Shape for Number<MIN, MAX> {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        let float = number(node).and_then(Value::as_float).filter(|x| (MIN as f64..=MAX as f64).contains(x));
        float.map(Self).or_else(|| problems.mismatch(node, &bounded("a number", MIN, MAX)))
    }

    fn schema() -> Schema {
        bounded_schema("number", MIN, MAX)
    }
}

/// One of an enum's words.
#[derive(Debug, Clone, Copy)]
pub struct Choice<T>(pub T);

impl<T: FromStr + VariantNames> Shape for Choice<T> {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        let Some(word) = node.as_string_lit() else {
            return problems.mismatch(node, &crate::text::one_of(T::VARIANTS.iter().copied()));
        };
        let chosen = word.value.parse().ok().map(Self);
        if chosen.is_none() {
            let hint = suggest_or_list(&word.value, T::VARIANTS);
            problems.add_hinted(
                problems.place(node),
                format!("{} is not a choice here", quote(&word.value)),
                hint,
            );
        }
        chosen
    }

    fn schema() -> Schema {
        json!({ "enum": T::VARIANTS })
    }
}

impl<T: Shape> Shape for Vec<T> {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        let Some(list) = node.as_array() else { return problems.mismatch(node, LIST) };
        let mut items = Self::with_capacity(list.elements.len());
        items.extend(list.elements.iter().filter_map(|element| T::read(element, problems)));
        Some(items)
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": T::schema() })
    }
}

/// An object whose keys the designer chooses, in written order.
#[derive(Debug)]
pub struct Pairs<T>(pub Vec<(At<String>, At<T>)>);

impl<T: Shape> Shape for Pairs<T> {
    fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
        let Some(object) = node.as_object() else { return problems.mismatch(node, "an object") };
        let pairs = problems.entries(object).into_iter().filter_map(|entry| {
            let key = At { value: entry.name.as_str().to_owned(), place: problems.place(&entry.name) };
            Some((key, At::read(&entry.value, problems)?))
        });
        Some(Self(pairs.collect()))
    }

    fn schema() -> Schema {
        json!({ "type": "object", "additionalProperties": T::schema() })
    }
}

/// Declares an object with fixed fields: its struct, its reader and its schema.
macro_rules! record {
    ($record:ident { $(#[doc = $doc:literal] $field:ident $(as $key:literal)? : $type:ty $(where $required:ident)?,)* }) => {
        #[derive(Debug, Default)]
        pub struct $record {
            $(#[doc = $doc] pub $field: Given<$type>,)*
        }

        impl Shape for $record {
            fn read(node: &Json, problems: &mut Problems) -> Option<Self> {
                let Some(object) = node.as_object() else { return problems.mismatch(node, "an object") };
                let mut record = Self::default();
                for entry in problems.entries(object) {
                    match entry.name.as_str() {
                        $(record!(@key $field $($key)?) => record.$field = Given::read(&entry.value, problems),)*
                        _ => problems.unknown_field(entry, &[$(record!(@key $field $($key)?)),*]),
                    }
                }
                $($(if record.$field.is_absent() {
                    let message = concat!("the field `", stringify!($field), "` is ", stringify!($required));
                    problems.add_hinted(problems.place(node), message, $doc.trim().to_owned());
                })?)*
                Some(record)
            }

            fn schema() -> Schema {
                let mut schema = json!({ "type": "object", "additionalProperties": false, "properties": {} });
                let required: &[&str] = &[$($(record!(@name $field $required),)?)*];
                schema["required"] = required.into();
                $(
                    let property = &mut schema["properties"][record!(@key $field $($key)?)];
                    *property = <$type>::schema();
                    property["description"] = $doc.trim().into();
                )*
                schema
            }
        }
    };
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
    (@name $field:ident required) => { stringify!($field) };
}
pub(super) use record;
