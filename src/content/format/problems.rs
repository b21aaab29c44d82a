//! Collects what is wrong with content, so that all of it is reported at once.

use crate::content::Place;
use crate::diagnostic::{Diagnostic, Source};
use crate::language::Value;
use crate::limits;
use crate::text::{quote, suggest_or_list};
use jsonc_parser::ast::{Array, Object, ObjectProp, Value as Json};
use jsonc_parser::common::Ranged;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct Problems {
    pub sources: Arc<[Source]>,
    /// The file that is being read.
    pub file: u32,
    found: Vec<(Place, Diagnostic)>,
    unlisted: usize,
    list_entries: usize,
}

impl Problems {
    pub fn new(sources: Arc<[Source]>) -> Self {
        Self { sources, file: 0, found: Vec::new(), unlisted: 0, list_entries: 0 }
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
        // A text that is compiled in two ways gives its mistake twice.
        self.found.dedup();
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

    /// The list's entries, if the content has room for them. Only the list that passes the limit is reported.
    pub fn admit<'l, 't>(&mut self, list: &'l Array<'t>) -> Option<&'l [Json<'t>]> {
        let had_room = self.list_entries <= limits::LIST_ENTRIES;
        self.list_entries += list.elements.len();
        let has_room = self.list_entries <= limits::LIST_ENTRIES;
        if had_room && !has_room {
            let message = format!("the lists of the content are limited to {} entries", limits::LIST_ENTRIES);
            self.add(self.place(list), message);
        }
        has_room.then_some(&list.elements)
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

pub const LIST: &str = "a list";
