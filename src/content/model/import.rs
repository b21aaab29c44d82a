//! The `import` section: which values of a game's own save go to which paths.

use crate::content::Place;
use crate::data::{Filter, Pointer, TextTemplate, Val};
use crate::language::Value;

#[derive(Debug, Default)]
pub struct Import {
    pub mappings: Vec<Mapping>,
    /// Gives the names of the players in one file.
    pub parts: Option<Filter>,
    /// The `lookup`s of all sources, as one object.
    pub lookup: Val,
}

impl Import {
    /// What its filters may name with `$`, before the names in their `from`.
    pub const VARIABLES: [&str; 4] = ["file", "files", "lookup", "part"];

    pub fn is_empty(&self) -> bool {
        self.mappings.is_empty()
    }

    /// The values of [`Self::VARIABLES`].
    pub fn variables(&self, file: &Val, part: Option<&str>) -> Vec<Val> {
        vec![
            file.clone(),
            [file.clone()].into_iter().collect(),
            self.lookup.clone(),
            part.map_or(Val::Null, |it| it.to_owned().into()),
        ]
    }
}

#[derive(Debug)]
pub struct Mapping {
    pub from: Pointer,
    pub each: Option<Filter>,
    pub to: TextTemplate,
    pub value: Option<Filter>,
    pub values: Vec<(String, Value)>,
    /// `from`, as it is written.
    pub pointer: String,
    pub place: Place,
}
