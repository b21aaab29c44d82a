//! Checks the entries of the `import` section.

use super::Builder;
use crate::content::compile::expression::check_settable;
use crate::content::format::records;
use crate::content::format::shape::At;
use crate::content::{Context, Mapping, Piece, Resolver};
use crate::diagnostic::SpanError;
use crate::language::Word;
use crate::language::expression::{self, Term};
use crate::text::quote;

impl Builder<'_> {
    pub(super) fn mapping(&mut self, entry: &At<records::Import>) -> Option<Mapping> {
        let (from, to) = (entry.from.get()?, entry.to.get()?);
        let mut names = Vec::new();
        let pointer = self.resolve(from, Context::Game, |_, text| pointer(text, &mut names))?;
        let target = self.resolve(to, Context::Game, |resolver, text| {
            let pieces = target(text, &names)?;
            check_target(resolver, text).map(|()| pieces)
        })?;
        let values =
            entry.values.pairs().iter().map(|(theirs, ours)| (theirs.value.clone(), ours.value)).collect();
        Some(Mapping { from: pointer, to: target, values, pointer: from.value.clone(), place: from.place })
    }
}

fn pointer(text: Word, names: &mut Vec<String>) -> Result<Vec<Piece>, SpanError> {
    let steps = text.text.strip_prefix('/').ok_or_else(|| {
        text.error("`from` is a JSON Pointer, which starts with `/`")
            .hint("as in `/quests/{q}/status`".to_owned())
    })?;
    let piece = |step: &str| match step.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
        Some(name) if names.iter().any(|it| it == name) => {
            Err(text.error(format!("{} stands twice", quote(step))))
        }
        Some(name) => {
            names.push(name.into());
            Ok(Piece::Hole(names.len() - 1))
        }
        None => Ok(Piece::Text(step.replace("~1", "/").replace("~0", "~"))),
    };
    steps.split('/').map(piece).collect()
}

fn target(text: Word, names: &[String]) -> Result<Vec<Piece>, SpanError> {
    let (mut pieces, mut rest) = (Vec::new(), text.text);
    while let Some((before, after)) = rest.split_once('{') {
        let (name, after) = after.split_once('}').ok_or_else(|| text.error("a `{` is not closed"))?;
        let hole = names.iter().position(|it| it == name);
        let hole =
            hole.ok_or_else(|| text.error(format!("`from` has no {}", quote(&format!("{{{name}}}")))))?;
        pieces.extend([Piece::Text(before.into()), Piece::Hole(hole)]);
        rest = after;
    }
    pieces.push(Piece::Text(rest.into()));
    Ok(pieces)
}

/// Checks all of `to` that does not depend on the values of its `{name}` placeholders.
fn check_target(resolver: Resolver, text: Word) -> Result<(), SpanError> {
    let filled = text.text.replace(['{', '}'], "_");
    let syntax = expression::parse(&filled)?;
    let Term::Path(segments) = syntax.term else { return Err(text.error("`to` is not a path")) };
    // A placeholder at the start may turn out to be a scope as well as a profile.
    let scope_field = text.text.starts_with('{')
        && segments.len() == 2
        && crate::language::Field::find(crate::language::Holder::Scope, segments[1].name.text).is_some();
    let checked = resolver
        .field(&segments, syntax.span)
        .and_then(|(field, _)| check_settable(field, text).map_err(|error| SpanError { span: 0..0, ..error }))
        .and_then(|_| resolver.settable(Word::whole(&filled)));
    match checked {
        Err(error)
            if !scope_field && !text.text.get(error.span.clone()).is_some_and(|it| it.contains('{')) =>
        {
            Err(error)
        }
        _ => Ok(()),
    }
}
