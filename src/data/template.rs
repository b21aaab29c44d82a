//! Text with holes: `{FILTER}` stands for what a jq filter makes of a record.

use jaq_json::Val;

use super::filter::{Filter, FilterRunner};
use super::value::ValExt;
use crate::diagnostic::SpanError;
use crate::language::{Kind, Word, check_id};
use crate::text::quote;

#[derive(Debug)]
enum Piece {
    Text(String),
    /// `{name}`, by the position of that variable.
    Variable(usize),
    Filter(Filter),
}

#[derive(Debug)]
pub struct TextTemplate(Vec<Piece>);

/// The length of the hole that `text` starts with. Braces in a jq string do not count.
fn hole_length(text: &str) -> Option<usize> {
    // What is open: braces, strings, and the parentheses of and within `\\(…)`.
    let (mut open, mut chars) = (Vec::new(), text.char_indices());
    while let Some((at, c)) = chars.next() {
        match (open.last(), c) {
            (Some('"'), '\\') => {
                open.extend(chars.next().map(|(_, escaped)| escaped).filter(|&escaped| escaped == '('))
            }
            (Some('"'), '"') | (Some('('), ')') | (Some('{'), '}') => _ = open.pop(),
            (Some('"'), _) => {}
            (_, '"' | '(' | '{') => open.push(c),
            _ => {}
        }
        if open.is_empty() {
            return Some(at + 1);
        }
    }
    None
}

impl TextTemplate {
    /// `variables` are those of the filters. The last `pointer_names` of them can also stand alone in a hole.
    pub fn parse(text: Word, variables: &[String], pointer_names: usize) -> Result<Self, SpanError> {
        let (mut pieces, mut plain, mut rest) = (Vec::new(), String::new(), text);
        while let Some(at) = rest.text.find(['{', '}']) {
            let (before, from_brace) = rest.split_at(at);
            plain += before.text;
            if from_brace.text.starts_with("{{") || from_brace.text.starts_with('}') {
                plain += &from_brace.text[..1];
                rest = from_brace
                    .split_at(if from_brace.text[1..].starts_with(&from_brace.text[..1]) { 2 } else { 1 })
                    .1;
                continue;
            }
            let length = hole_length(from_brace.text).ok_or_else(|| {
                from_brace.error("a `{` is not closed").hint("a plain brace is written `{{`".to_owned())
            })?;
            let (hole, after) = from_brace.split_at(length);
            let code = hole.split_at(length - 1).0.split_at(1).1.trimmed();
            let named = variables
                .iter()
                .rposition(|name| name == code.text)
                .filter(|&at| at + pointer_names >= variables.len());
            pieces.extend((!plain.is_empty()).then(|| Piece::Text(std::mem::take(&mut plain))));
            pieces.push(match named {
                Some(position) => Piece::Variable(position),
                None => Piece::Filter(Filter::compile(code, variables).map_err(|error| {
                    match error.span == code.span() && check_id(Kind::Job, code.text).is_ok() {
                        true => hole.error(format!("`from` has no {}", quote(hole.text))).hint(error.hint),
                        false => error,
                    }
                })?),
            });
            rest = after;
        }
        plain += rest.text;
        pieces.extend((!plain.is_empty()).then_some(Piece::Text(plain)));
        Ok(Self(pieces))
    }

    pub fn filters(&self) -> impl Iterator<Item = &Filter> {
        self.0.iter().filter_map(|piece| if let Piece::Filter(filter) = piece { Some(filter) } else { None })
    }

    pub fn has_holes(&self) -> bool {
        self.0.iter().any(|piece| !matches!(piece, Piece::Text(_)))
    }

    /// The text with `hole` in place of each hole.
    pub fn with_holes_as(&self, hole: &str) -> String {
        self.0.iter().map(|piece| if let Piece::Text(text) = piece { text } else { hole }).collect()
    }

    /// One hole alone gives its value, of any type. Anything else gives [text](Self::text).
    pub fn value(
        &self,
        runner: &FilterRunner,
        record: &Val,
        variables: &[Val],
        check: impl Fn(&Val, &str) -> Result<(), String>,
    ) -> Result<Val, String> {
        match &self.0[..] {
            [Piece::Variable(position)] => Ok(variables[*position].clone()),
            [Piece::Filter(filter)] => Ok(runner.one(filter, record, variables)?.unwrap_or_default()),
            _ => self.text(runner, record, variables, check).map(Val::from),
        }
    }

    /// `check` may refuse what a hole gives, which it sees as a value and as text.
    pub fn text(
        &self,
        runner: &FilterRunner,
        record: &Val,
        variables: &[Val],
        check: impl Fn(&Val, &str) -> Result<(), String>,
    ) -> Result<String, String> {
        let mut text = String::new();
        for piece in &self.0 {
            let (value, code) = match piece {
                Piece::Text(plain) => {
                    text += plain;
                    continue;
                }
                Piece::Variable(position) => (variables[*position].clone(), ""),
                Piece::Filter(filter) => {
                    (runner.one(filter, record, variables)?.unwrap_or_default(), &*filter.text)
                }
            };
            let filled = value.scalar_text().ok_or_else(|| {
                format!("{} is {}, which cannot stand within a text", quote(code), value.excerpt())
            })?;
            check(&value, &filled)?;
            text += &filled;
        }
        Ok(text)
    }
}
