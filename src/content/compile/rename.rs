//! Rewrites commands and expressions to use current ids in place of earlier ones.

use crate::content::Resolver;
use crate::language::expression;
use crate::language::{Call, Holder, Kind, Param, Word};

/// A word of the text, and the id that replaces it.
type Edit<'t> = (Word<'t>, &'static str);

impl Resolver<'_> {
    /// What does not parse is left as it is.
    pub fn renamed_command(self, text: &str) -> String {
        apply(text, self.command_edits(Word::whole(text)))
    }

    pub fn renamed_expression(self, text: &str) -> String {
        apply(text, self.expression_edits(Word::whole(text)))
    }

    fn edit<'t>(self, kind: Kind, word: Word<'t>) -> Option<Edit<'t>> {
        Some((word, self.catalog.display(kind, self.catalog.find(kind, word.text)?)))
    }

    fn command_edits(self, text: Word<'_>) -> Vec<Edit<'_>> {
        let Ok(call) = Call::parse(text) else { return Vec::new() };
        let (required, optional) = call.verb.params();
        let edits = |(index, &param): (usize, &Param)| {
            let word = call.arg(index);
            match param {
                Param::Id(kind, _) => self.edit(kind, word).into_iter().collect(),
                Param::Deed => self
                    .edit(Kind::Deed, word.split_at(word.text.find(':').unwrap_or(word.text.len())).0)
                    .into_iter()
                    .collect(),
                Param::Target if call.arg(index - 1).text == "attribute" => {
                    self.edit(Kind::Attribute, word).into_iter().collect()
                }
                Param::Path | Param::Expression(_) | Param::Number(_) => self.expression_edits(word),
                Param::Command if text.start < crate::limits::NESTING * 16 => self.command_edits(word),
                _ => Vec::new(),
            }
        };
        required.iter().chain(optional).enumerate().flat_map(edits).collect()
    }

    fn expression_edits<'t>(self, text: Word<'t>) -> Vec<Edit<'t>> {
        let Ok(syntax) = expression::parse(text.text) else { return Vec::new() };
        let table = |(segments, _): (&Vec<expression::Segment<'t>>, _)| match segments[..] {
            [expression::Segment { name: Word { text: "table", .. }, key: Some(key) }] => {
                self.edit(Kind::Table, Word { start: text.start + key.start, ..key })
            }
            _ => None,
        };
        let mut edits: Vec<_> = syntax.paths().into_iter().filter_map(table).collect();
        for (field, keys) in syntax
            .paths()
            .into_iter()
            .filter_map(|(segments, span)| self.without_suggestions().field(segments, span).ok())
        {
            let kinds = match field.holder() {
                Holder::Post => (Some(Kind::Board), None),
                Holder::Objective => (Some(Kind::Job), None),
                holder => holder.keys(),
            };
            for (kind, key) in
                [kinds.0, kinds.1].into_iter().zip(keys).filter_map(|(kind, key)| kind.zip(key))
            {
                edits.extend(self.edit(kind, Word { start: text.start + key.start, ..key }));
            }
        }
        edits.sort_by_key(|(word, _)| word.start);
        edits
    }
}

/// The edits come in the order of the text.
fn apply(text: &str, edits: Vec<Edit>) -> String {
    let mut text = text.to_owned();
    edits.into_iter().rev().for_each(|(word, id)| text.replace_range(word.span(), id));
    text
}
