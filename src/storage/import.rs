//! Reads a game's own JSON save through the `import` section.

use std::collections::BTreeSet;

use serde_json::value::RawValue;

use super::json;
use super::save::layout::keep_unreadable;

use crate::content::{Board, Content, Context, Id, Mapping, Path, Piece, Profile, Resolver};
use crate::engine::{Engine, State};
use crate::language::check_id;
use crate::language::{Kind, Stored, Type, Value, Word};
use crate::text::{clip, quote};

/// What an import could not use.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Imported {
    pub problems: Vec<ImportProblem>,
    /// Pointers to the parts of the file that no entry maps, with `*` for list indexes.
    pub unmapped: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ImportProblem {
    pub fault: ImportFault,
    pub pointer: String,
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImportFault {
    UnknownId,
    Misfit,
    Unmatched,
}

/// Leaves the imported state in the engine.
pub fn import(file: &RawValue, engine: &mut Engine) -> serde_json::Result<Imported> {
    let content = engine.content().clone();
    let mut state = State::new(&content);
    state.cells.put(Stored::Seed.into(), content.seed as i64);
    engine.open(state, &[]);
    engine.run_start_triggers().map_err(|error| serde::de::Error::custom(error.brief()))?;
    let mut import = Import {
        content: &content,
        engine,
        report: Imported::default(),
        used: BTreeSet::new(),
        unreadable: Vec::new(),
        boards: Vec::new(),
    };
    for mapping in &content.import {
        if import.walk(mapping, &mapping.from, file, &mut Vec::new())? == 0 {
            let (file, line) = content.locate(mapping.place);
            let message = format!("the import entry at {file}:{line} matched nothing");
            import.problem(ImportFault::Unmatched, mapping.pointer.clone(), message, None);
        }
    }
    let Import { mut report, used, boards, unreadable, .. } = import;
    if used.is_empty() {
        report.unmapped.insert("/".into());
    } else {
        find_unmapped(file, "", &used, &mut report.unmapped)?;
    }
    // A game's save does not say what was paid, so its points add up by definition.
    for profile in content.ids::<Profile>() {
        let [earned, unspent] =
            [Stored::Earned, Stored::Unspent].map(|field| engine.view().get(profile.at(field)));
        engine.import(profile.at(Stored::SpentOtherwise), earned.wrapping_sub(unspent));
    }
    let unrolled: Vec<_> = content.ids().filter(|board| !boards.contains(board)).collect();
    let mut state = engine.state().clone();
    for (path, json) in unreadable {
        keep_unreadable(&content, &mut state, path, json);
    }
    engine.open(state, &unrolled);
    Ok(report)
}

struct Import<'a> {
    content: &'a Content,
    engine: &'a mut Engine,
    report: Imported,
    /// The values that some entry matched, by the address of their text.
    used: BTreeSet<*const u8>,
    /// Values that do not fit their path, which must not pass for its starting value.
    unreadable: Vec<(Path, Box<RawValue>)>,
    /// Boards that have a mapped post.
    boards: Vec<Id<Board>>,
}

impl Import<'_> {
    /// Follows the rest of a pointer, and gives the number of values that it led to.
    fn walk(
        &mut self,
        mapping: &Mapping,
        rest: &[Piece],
        json: &RawValue,
        holes: &mut Vec<String>,
    ) -> serde_json::Result<usize> {
        let Some((piece, rest)) = rest.split_first() else {
            self.used.insert(json.get().as_ptr());
            self.take(mapping, json, holes)?;
            return Ok(1);
        };
        let mut found = 0;
        for (key, child) in json::children(json)? {
            match piece {
                Piece::Text(wanted) if *wanted == key => found += self.walk(mapping, rest, child, holes)?,
                Piece::Text(_) => {}
                Piece::Hole(_) => {
                    holes.push(key);
                    found += self.walk(mapping, rest, child, holes)?;
                    holes.pop();
                }
            }
        }
        Ok(found)
    }

    fn take(&mut self, mapping: &Mapping, json: &RawValue, holes: &[String]) -> serde_json::Result<()> {
        let pointer = || {
            let step = |piece: &Piece| match piece {
                Piece::Text(key) => json::pointer_step(key),
                Piece::Hole(hole) => json::pointer_step(&holes[*hole]),
            };
            mapping.from.iter().map(step).collect()
        };
        let path = match self.target(mapping, holes) {
            Ok(path) => path,
            Err((message, hint)) => {
                self.problem(ImportFault::UnknownId, pointer(), message, hint);
                return Ok(());
            }
        };
        let (text, holds_text) =
            (json::text(json), matches!(self.content.type_of(path), Type::Name | Type::Word(_)));
        let written = text.as_deref().unwrap_or(json.get());
        // Games write numbers and flags in quotes too.
        let plain = match written.trim() {
            _ if text.is_some() && holds_text => Some((&*clip(written, 600)).into()),
            "null" if text.is_none() => Some(Value::Null),
            "true" => Some(true.into()),
            "false" => Some(false.into()),
            digits => Value::parse_number(digits),
        };
        // A game may write its code 2 as 2.0.
        let is_key =
            |key: &str| key == written || Value::parse_number(key).is_some_and(|code| Some(code) == plain);
        let translated = mapping.values.iter().find(|(key, _)| is_key(key)).map(|(_, ours)| *ours);
        if let Some(cell) = translated.or(plain).and_then(|value| self.content.to_cell(path, value)) {
            self.engine.import(path, cell);
            self.boards.extend(path.id().map(|slot| self.content.board_of(slot).0));
            return Ok(());
        }
        let kept =
            translated.map_or_else(|| Ok(json.to_owned()), |ours| serde_json::value::to_raw_value(&ours))?;
        let hint = format!("translate {} in the entry's `values`", quote(written));
        self.problem(ImportFault::Misfit, pointer(), self.content.misfit(path, kept.get()), Some(hint));
        self.unreadable.push((path, kept));
        Ok(())
    }

    fn target(&self, mapping: &Mapping, holes: &[String]) -> Result<Path, (String, Option<String>)> {
        let used = mapping
            .to
            .iter()
            .filter_map(|piece| if let Piece::Hole(hole) = piece { Some(&holes[*hole]) } else { None });
        used.into_iter().try_for_each(|key| check_id(Kind::Job, key)).map_err(|why| (why, None))?;
        let resolver = Resolver::new(self.content, Context::Game);
        let resolver =
            if self.report.problems.len() < 100 { resolver } else { resolver.without_suggestions() };
        let operand = resolver.settable(Word::whole(&mapping.target(|hole| &holes[hole])));
        let operand = operand.map_err(|error| (error.message, error.hint))?;
        operand.of(None).ok_or_else(|| ("this is not a stored path".into(), None))
    }

    fn problem(&mut self, fault: ImportFault, pointer: String, message: String, hint: Option<String>) {
        self.report.problems.push(ImportProblem { fault, pointer, message, hint });
    }
}

/// Adds the largest parts below `pointer` in which nothing is mapped.
fn find_unmapped(
    json: &RawValue,
    pointer: &str,
    used: &BTreeSet<*const u8>,
    found: &mut BTreeSet<String>,
) -> serde_json::Result<()> {
    for (key, child) in json::children(json)? {
        let step = if json.get().starts_with('[') { "/*".into() } else { json::pointer_step(&key) };
        let (pointer, text) = (format!("{pointer}{step}"), child.get().as_bytes().as_ptr_range());
        match used.range(text.clone()).next() {
            None => _ = found.insert(pointer),
            Some(&first) if first == text.start => {}
            Some(_) => find_unmapped(child, &pointer, used, found)?,
        }
    }
    Ok(())
}
