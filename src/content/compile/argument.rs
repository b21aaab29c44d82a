//! The arguments of a game command: written in a line, or given as values by code.

use std::fmt;

use crate::content::Expr;
use crate::language::{Kind, Value, Word, check_id};

#[derive(Debug, Clone, Copy)]
pub enum Argument<'a> {
    /// A piece of a line, or an id.
    Word(Word<'a>),
    /// A name that is taken verbatim, quotes and all.
    Text(&'a str),
    /// `KIND[:PARAM]`.
    Deed(&'a str, Option<&'a str>),
    Value(Value),
    /// An expression that was compiled for the same content.
    Expr(&'a Expr),
}

impl<'a> Argument<'a> {
    pub fn id(name: &'a str) -> Self {
        Self::Word(Word::whole(name))
    }

    /// What a name is looked up by, and what an error points at.
    pub(super) fn word(self) -> Word<'a> {
        match self {
            Self::Word(word) => word,
            Self::Text(text) | Self::Deed(text, _) => Word::whole(text),
            Self::Expr(expr) => Word::whole(&expr.text),
            Self::Value(_) => Word::whole(""),
        }
    }
}

/// Writes text so that it stays one argument, whatever it holds.
fn write_quoted(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    match text {
        _ if check_id(Kind::Skill, text).is_ok() => f.write_str(text),
        _ if !text.contains('"') => write!(f, "\"{text}\""),
        _ if !text.contains('\'') => write!(f, "'{text}'"),
        _ => write!(f, "\"{}\"", text.replace('"', "”")),
    }
}

impl fmt::Display for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Word(word) => write_quoted(f, word.unquoted()),
            Self::Text(text) => write_quoted(f, text),
            Self::Deed(kind, None) => f.write_str(kind),
            Self::Deed(kind, Some(param)) => write!(f, "{kind}:").and_then(|()| write_quoted(f, param)),
            Self::Value(value) => f.write_str(&value.literal()),
            Self::Expr(expr) => f.write_str(&expr.text),
        }
    }
}
