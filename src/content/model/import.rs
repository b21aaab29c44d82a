//! One entry of the `import` section: which values of a game's own save go to which paths.

use crate::content::Place;
use crate::language::Value;

/// A part of `from` or `to`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    /// `{name}`, by the position of that name among those in `from`.
    Hole(usize),
}

#[derive(Debug)]
pub struct Mapping {
    /// One piece for each step of the pointer.
    pub from: Vec<Piece>,
    pub to: Vec<Piece>,
    pub values: Vec<(String, Value)>,
    pub pointer: String,
    pub place: Place,
}

impl Mapping {
    /// The path that `to` names, with `key` filling in its `{name}` placeholders.
    pub fn target<'a>(&'a self, key: impl Fn(usize) -> &'a str) -> String {
        let display = |piece: &'a Piece| match piece {
            Piece::Text(text) => text.as_str(),
            Piece::Hole(hole) => key(*hole),
        };
        self.to.iter().map(display).collect()
    }
}
