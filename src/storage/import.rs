//! Reads a game's own JSON save through the `import` section.

use std::collections::BTreeSet;
use std::ptr;

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use crate::content::{Board, Content, Context, Id, Mapping, Path, Piece, Profile, Resolver};
use crate::engine::{Engine, State};
use crate::language::{Field, Holder, Kind, Value, Word, check_id};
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
pub fn import(file: &Json, engine: &mut Engine) -> Imported {
    let content = engine.content().clone();
    let mut state = State::new(&content);
    state.cells.put(Field::Seed.into(), content.seed as i64);
    engine.open(state, &[]);
    let mut import = Import {
        content: &content,
        engine,
        report: Imported::default(),
        used: FxHashSet::default(),
        boards: Vec::new(),
    };
    for mapping in &content.import {
        if import.walk(mapping, &mapping.from, file, &mut Vec::new()) == 0 {
            let (file, line) = content.locate(mapping.place);
            let message = format!("the import entry at {file}:{line} matched nothing");
            import.problem(ImportFault::Unmatched, mapping.pointer.clone(), message, None);
        }
    }
    let Import { mut report, used, boards, .. } = import;
    report.unmapped.extend(unmapped(file, "", &used).unwrap_or_else(|| vec!["/".into()]));
    // A game's save does not say what was paid, so its points add up by definition.
    for profile in content.ids::<Profile>() {
        let [earned, unspent] =
            [Field::Earned, Field::Unspent].map(|field| engine.view().get(profile.at(field)));
        engine.import(profile.at(Field::SpentOtherwise), earned.wrapping_sub(unspent));
    }
    let unrolled: Vec<_> = content.ids().filter(|board| !boards.contains(board)).collect();
    engine.open(engine.state().clone(), &unrolled);
    report
}

struct Import<'a> {
    content: &'a Content,
    engine: &'a mut Engine,
    report: Imported,
    /// The values that some entry matched, by address.
    used: FxHashSet<*const Json>,
    /// Boards that have a mapped post.
    boards: Vec<Id<Board>>,
}

fn children(json: &Json) -> Vec<(String, &Json)> {
    match json {
        Json::Object(object) => object.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Json::Array(list) => {
            list.iter().enumerate().map(|(index, value)| (index.to_string(), value)).collect()
        }
        _ => Vec::new(),
    }
}

impl Import<'_> {
    /// Follows the rest of a pointer, and gives the number of values that it led to.
    fn walk(&mut self, mapping: &Mapping, rest: &[Piece], json: &Json, holes: &mut Vec<String>) -> usize {
        match rest.split_first() {
            None => {
                self.used.insert(ptr::from_ref(json));
                self.take(mapping, json, holes);
                1
            }
            Some((Piece::Text(key), rest)) => {
                let child = json.get(key).or_else(|| json.get(key.parse::<usize>().ok()?));
                child.map_or(0, |child| self.walk(mapping, rest, child, holes))
            }
            Some((Piece::Hole(_), rest)) => {
                let visit = |(key, child)| {
                    holes.push(key);
                    let found = self.walk(mapping, rest, child, holes);
                    holes.pop();
                    found
                };
                children(json).into_iter().map(visit).sum()
            }
        }
    }

    fn take(&mut self, mapping: &Mapping, json: &Json, holes: &[String]) {
        let pointer = || {
            let step = |piece: &Piece| match piece {
                Piece::Text(key) => format!("/{key}"),
                Piece::Hole(hole) => format!("/{}", holes[*hole]),
            };
            mapping.from.iter().map(step).collect()
        };
        let path = match self.target(mapping, holes) {
            Ok(path) => path,
            Err((message, hint)) => return self.problem(ImportFault::UnknownId, pointer(), message, hint),
        };
        let spelt = json.as_str().map_or_else(|| json.to_string(), String::from);
        let plain = match json {
            Json::Null => Some(Value::Null),
            Json::Bool(flag) => Some((*flag).into()),
            Json::Number(_) => Value::parse_number(&spelt),
            Json::String(text) => Some((&*clip(text, 600)).into()),
            Json::Array(_) | Json::Object(_) => None,
        };
        // A game may write its code 2 as 2.0.
        let is_key = |key: &str| key == spelt || json.is_number() && Value::parse_number(key) == plain;
        let value = mapping.values.iter().find(|(key, _)| is_key(key)).map(|(_, ours)| *ours).or(plain);
        match value.and_then(|value| self.content.to_cell(path, value)) {
            Some(cell) => {
                self.engine.import(path, cell);
                self.boards.extend(
                    (path.field.holder() == Holder::Post).then(|| self.content.board_of(path.owner()).0),
                );
            }
            None => {
                let hint = format!("translate {} in the entry's `values`", quote(&spelt));
                self.problem(
                    ImportFault::Misfit,
                    pointer(),
                    self.content.misfit(path, &json.to_string()),
                    Some(hint),
                );
            }
        }
    }

    fn target(&self, mapping: &Mapping, holes: &[String]) -> Result<Path, (String, Option<String>)> {
        let used = mapping
            .to
            .iter()
            .filter_map(|piece| if let Piece::Hole(hole) = piece { Some(&holes[*hole]) } else { None });
        used.into_iter().try_for_each(|key| check_id(Kind::Job, key)).map_err(|why| (why, None))?;
        let resolver = Resolver::new(self.content, Context::Game);
        let resolver = if self.report.problems.len() < 100 { resolver } else { resolver.terse() };
        let operand = resolver.settable(Word::whole(&mapping.target(|hole| &holes[hole])));
        let operand = operand.map_err(|slip| (slip.message, slip.hint))?;
        operand.path(None).ok_or_else(|| ("this is not a stored path".into(), None))
    }

    fn problem(&mut self, fault: ImportFault, pointer: String, message: String, hint: Option<String>) {
        self.report.problems.push(ImportProblem { fault, pointer, message, hint });
    }
}

/// The largest unmapped parts below `pointer`; `None` if nothing there is mapped.
fn unmapped(json: &Json, pointer: &str, used: &FxHashSet<*const Json>) -> Option<Vec<String>> {
    let (mut any_used, mut parts) = (used.contains(&ptr::from_ref(json)), Vec::new());
    for (key, child) in children(json) {
        let pointer = format!("{pointer}/{}", if json.is_array() { "*" } else { &key });
        let below = unmapped(child, &pointer, used);
        any_used |= below.is_some();
        parts.extend(below.unwrap_or_else(|| vec![pointer]));
    }
    any_used.then_some(parts)
}
