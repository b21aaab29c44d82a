//! Reads a game's own save through the `import` section.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde_json::value::{RawValue, to_raw_value};

use super::save::layout::keep_unreadable;
use crate::content::{Board, Content, Context, Id, Mapping, Path, PathRef, Profile, Resolver};
use crate::data::{FilterRunner, Match, Val, ValExt, pointer_step};
use crate::diagnostic::SpanError;
use crate::engine::{Engine, State};
use crate::language::{Kind, Stored, Type, Value, Word, check_id};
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

/// Leaves the imported state in the engine. It fails if a filter does.
pub fn import(file: &Val, part: Option<&str>, engine: &mut Engine) -> Result<Imported, String> {
    let content = engine.content().clone();
    let mut state = State::new(&content);
    state.cells.put(Stored::Seed.into(), content.seed as i64);
    engine.open(state, &[]);
    engine.run_start_triggers().map_err(|error| error.brief())?;
    let (runner, report, unreadable, boards) = Default::default();
    let mut importer = Importer { content: &content, engine, runner, report, unreadable, boards };
    let (shared, mut used) = (content.import.variables(file, part), FxHashSet::default());
    for mapping in &content.import.mappings {
        let (matches, empty) = mapping.from.find(file);
        used.extend(matches.iter().chain(&empty).map(|it| std::ptr::from_ref(it.value)));
        let (name, line) = content.locate(mapping.place);
        if matches.is_empty() && empty.is_empty() {
            importer.problem(
                ImportFault::Unmatched,
                mapping.pointer.clone(),
                format!("the import entry at {name}:{line} matched nothing"),
                None,
            );
        }
        for found in matches {
            let failure = |why| {
                format!(
                    "at {}, for the import entry at {name}:{line}, {why}",
                    quote(&mapping.from.display(&found.keys))
                )
            };
            importer.take_match(mapping, &found, &[&shared[..], &found.keys].concat()).map_err(failure)?;
        }
    }
    let Importer { mut report, boards, unreadable, .. } = importer;
    report.unmapped = unmapped(file, &used).unwrap_or_else(|| ["/".into()].into());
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

struct Importer<'a> {
    content: &'a Content,
    engine: &'a mut Engine,
    runner: FilterRunner,
    report: Imported,
    /// Values that do not fit their path, which must not pass for its starting value.
    unreadable: Vec<(Path, Box<RawValue>)>,
    /// Boards that have a mapped post.
    boards: Vec<Id<Board>>,
}

impl Importer<'_> {
    fn take_match(&mut self, mapping: &Mapping, found: &Match, variables: &[Val]) -> Result<(), String> {
        let pointer = || mapping.from.display(&found.keys);
        let records = mapping.each.as_ref().map_or_else(
            || Ok(vec![found.value.clone()]),
            |each| self.runner.all(each, found.value, variables),
        )?;
        for record in records {
            let value = mapping.value.as_ref().map_or_else(
                || Ok(Some(record.clone())),
                |filter| self.runner.one(filter, &record, variables),
            )?;
            let Some(value) = value else { continue };
            match self.target(mapping, &record, variables)? {
                Ok(path) => self.store(mapping, path, &value, pointer),
                Err(error) => self.problem(ImportFault::UnknownId, pointer(), error.message, error.hint),
            }
        }
        Ok(())
    }

    /// The outer error is a filter's, and the inner a path that content lacks.
    fn target(
        &self,
        mapping: &Mapping,
        record: &Val,
        variables: &[Val],
    ) -> Result<Result<Path, SpanError>, String> {
        // What fills a hole must not change the shape of the path, unless it is the whole path.
        let (is_whole_path, misspelt) = (mapping.to.with_holes_as("_") == "_", OnceCell::new());
        let text = mapping.to.text(&self.runner, record, variables, |_, id| {
            check_id(Kind::Job, id).err().filter(|_| !is_whole_path).map(|why| misspelt.set(why));
            Ok(())
        })?;
        let (resolver, text) = (Resolver::new(self.content, Context::Game), Word::whole(&text));
        let resolver =
            if self.report.problems.len() < 100 { resolver } else { resolver.without_suggestions() };
        Ok(match misspelt.into_inner() {
            Some(why) => Err(text.error(why)),
            None => resolver.settable(text).map(PathRef::without_me),
        })
    }

    fn store(&mut self, mapping: &Mapping, path: Path, value: &Val, pointer: impl Fn() -> String) {
        let (is_text, holds_text) =
            (value.text().is_some(), matches!(self.content.type_of(path), Type::Name | Type::Word(_)));
        let written = value.scalar_text().unwrap_or_else(|| value.excerpt().into());
        // Games write numbers and flags in quotes too.
        let plain = match written.trim() {
            _ if is_text && holds_text => Some((&*clip(&written, 600)).into()),
            "null" if !is_text => Some(Value::Null),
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
            return self.boards.extend(path.id().map(|slot| self.content.board_of(slot).0));
        }
        // What is no JSON, such as `Infinity`, is kept as text.
        let kept = translated
            .map_or_else(|| RawValue::from_string(value.excerpt()), |ours| to_raw_value(&ours))
            .or_else(|_| to_raw_value(&clip(&written, 600)));
        let kept = kept.unwrap_or_default();
        let hint = format!("translate {} in the entry's `values`", quote(&written));
        self.problem(ImportFault::Misfit, pointer(), self.content.misfit(path, kept.get()), Some(hint));
        self.unreadable.push((path, kept));
    }

    fn problem(&mut self, fault: ImportFault, pointer: String, message: String, hint: Option<String>) {
        self.report.problems.push(ImportProblem { fault, pointer, message, hint });
    }
}

/// The largest parts of the value in which nothing is `used`, as pointers from it. `None` if that is all of it.
fn unmapped(value: &Val, used: &FxHashSet<*const Val>) -> Option<BTreeSet<String>> {
    if used.contains(&std::ptr::from_ref(value)) {
        return Some(BTreeSet::new());
    }
    let children: Vec<_> = value.children().map(|(key, child)| (key, unmapped(child, used))).collect();
    children.iter().any(|(_, below)| below.is_some()).then(|| {
        let pointers = |(key, below): (Val, Option<BTreeSet<_>>)| {
            let step = key.text().map_or_else(|| "/*".into(), |key| pointer_step(&key));
            below
                .unwrap_or_else(|| [String::new()].into())
                .into_iter()
                .map(move |rest| format!("{step}{rest}"))
        };
        children.into_iter().flat_map(pointers).collect()
    })
}
