//! The records of one source, and where each is written.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::format::mapping_records::{AnyJson, EntrySource, Section};
use crate::content::format::problems::Problems;
use crate::content::format::shape::At;
use crate::content::{ContentFiles, Place};
use crate::data::{
    DataFile, DataFormat, Match, OddCell, Parsed, Pointer, Sheet, Span, Val, ValExt, loose_name, object,
};
use crate::diagnostic::Error;
use crate::text::one_of;

#[derive(Default)]
pub struct Records<'a> {
    pub inputs: Vec<Input<'a>>,
    /// Both by the [identity](ValExt::identity) of a value.
    places: FxHashMap<usize, Place>,
    odd_cells: FxHashMap<usize, &'a OddCell>,
}

/// One file, or the rows that are written in place.
pub struct Input<'a> {
    name: &'a str,
    pub root: Val,
    /// Each sheet, with the place of its header.
    sheets: Vec<(&'a Sheet, Place)>,
    is_workbook: bool,
}

/// Records that share their columns, if they have any.
pub struct Batch<'a> {
    pub sheet: Option<(&'a Sheet, Place)>,
    pub matches: Vec<Match<'a>>,
}

impl<'a> Records<'a> {
    /// Adds each new file to the texts that places point into. `texts` has where those start, by the file's name.
    pub fn of(
        source: &At<EntrySource>,
        read: &'a ContentFiles,
        texts: &mut FxHashMap<&'a str, u32>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let mut records = Self::default();
        if source.files.is_absent() == source.rows.is_absent() {
            problems.add(source.place, "give exactly one of `files` and `rows`");
            return None;
        }
        if let Some(rows) = source.rows.get() {
            let root = rows.iter().map(|row| records.written(row)).collect();
            records.inputs.push(Input { name: "`rows`", root, sheets: Vec::new(), is_workbook: false });
        }
        let mut seen = FxHashSet::default();
        for glob in source.files.get().into_iter().flat_map(|globs| &globs.0) {
            let key = (problems.sources[glob.place.file as usize].name.clone(), glob.value.clone());
            let no_folder = || Error::new("`files` needs content that is read from a folder");
            let files = read
                .matches
                .get(&key)
                .ok_or_else(no_folder)
                .and_then(|files| files.as_ref().map_err(Error::clone));
            for file in files
                .map_err(|error| problems.add_unreadable(glob.place, error))
                .into_iter()
                .flatten()
                .filter(|file| seen.insert(&file.name))
            {
                match file.parsed_whole() {
                    Ok(parsed) => {
                        let first = *texts.entry(&file.name).or_insert_with(|| {
                            problems.sources.extend(parsed.texts.iter().cloned());
                            (problems.sources.len() - parsed.texts.len()) as u32
                        });
                        records.add(file, parsed, first);
                    }
                    Err(error) => problems.add_unreadable(glob.place, error),
                }
            }
        }
        Some(records)
    }

    fn add(&mut self, file: &'a DataFile, Parsed { document, sheets, .. }: &'a Parsed, first_text: u32) {
        let place = |span: Span| Place::new(first_text + span.text, span.start as usize, span.end as usize);
        self.places.extend(document.spans.iter().map(|&(identity, span)| (identity, place(span))));
        self.odd_cells.extend(document.odd_cells.iter().map(|(identity, cell)| (*identity, cell)));
        let sheets = sheets.iter().map(|sheet| (sheet, place(sheet.header))).collect();
        self.inputs.push(Input {
            name: &file.name,
            root: document.root.clone(),
            sheets,
            is_workbook: file.format == DataFormat::Workbook,
        });
    }

    fn written(&mut self, json: &At<AnyJson>) -> Val {
        let value = match &json.value {
            AnyJson::Text(text) => text.clone().into(),
            AnyJson::Plain(value) => value.clone(),
            AnyJson::List(items) => items.iter().map(|item| self.written(item)).collect(),
            AnyJson::Object(fields) => {
                object(fields.0.iter().map(|(key, value)| (key.as_str(), self.written(value))))
            }
        };
        self.places.extend(value.identity().map(|identity| (identity, json.place)));
        value
    }

    /// Where this very value is written, if a filter has only passed it on.
    pub fn place_of(&self, value: &Val) -> Option<Place> {
        self.places.get(&value.identity()?).copied()
    }

    /// The place of the value or, if a filter has made it, of the first object that it holds.
    pub fn place_within(&self, value: &Val) -> Option<Place> {
        self.place_of(value).or_else(|| {
            value
                .children()
                .filter(|(_, child)| matches!(child, Val::Obj(_)))
                .find_map(|(_, child)| self.place_of(child))
        })
    }

    pub fn odd_cell(&self, value: &Val) -> Option<&'a OddCell> {
        self.odd_cells.get(&value.identity()?).copied()
    }
}

impl Input<'_> {
    /// What `from` matches. `None` after a problem, which is reported.
    pub fn batches(
        &self,
        from: Option<&Pointer>,
        section: Section,
        source: &At<EntrySource>,
        problems: &mut Problems,
    ) -> Option<Vec<Batch<'_>>> {
        let place = source.from.get().map_or(source.place, |it| it.place);
        let pointer = self
            .pointer(from, section)
            .map_err(|(message, hint)| problems.add_hinted(place, message, hint))
            .ok()?;
        let (matches, _) = pointer.find(&self.root);
        let mut batches: Vec<Batch> = Vec::new();
        for found in matches {
            let rows_of = |sheet: &Sheet| {
                if self.is_workbook { self.root.field(&sheet.name) } else { Some(&self.root) }
            };
            let is_read =
                |rows: &Val| [found.parent, found.value].into_iter().any(|it| std::ptr::eq(it, rows));
            let sheet = self.sheets.iter().copied().find(|(sheet, _)| rows_of(sheet).is_some_and(is_read));
            match batches.last_mut().filter(|last| last.sheet.map(|it| it.1) == sheet.map(|it| it.1)) {
                Some(last) => last.matches.push(found),
                None => batches.push(Batch { sheet, matches: vec![found] }),
            }
        }
        Some(batches)
    }

    /// The error has a message and a hint.
    fn pointer(&self, from: Option<&Pointer>, section: Section) -> Result<Pointer, (String, String)> {
        let sheet_named = |name: &str| {
            self.sheets
                .iter()
                .find(|(sheet, _)| loose_name(&sheet.name) == loose_name(name))
                .map(|(sheet, _)| sheet.name.clone())
        };
        let filled: Vec<_> = self
            .sheets
            .iter()
            .filter(|(sheet, _)| !sheet.columns.is_empty())
            .map(|(sheet, _)| sheet.name.as_str())
            .collect();
        match (from, &self.root) {
            (Some(from), _) if self.is_workbook => Ok(from.with_first_key(sheet_named)),
            (Some(from), _) => Ok(from.clone()),
            (None, _) if self.is_workbook => {
                // Other sheets often hold notes.
                let only = |is_table: fn(&Sheet) -> bool| match &self
                    .sheets
                    .iter()
                    .filter(|(sheet, _)| is_table(sheet))
                    .collect::<Vec<_>>()[..]
                {
                    [(sheet, _)] => Some(sheet.name.clone()),
                    _ => None,
                };
                let only = || {
                    only(|it| !it.columns.is_empty())
                        .or_else(|| only(|it| it.columns.iter().any(|name| name == "id")))
                };
                let sheet: Option<String> = sheet_named(section.into()).or_else(only);
                let hint = || {
                    format!(
                        "name one of its sheets, {}, as in `\"from\": \"/SHEET/{{n}}\"`",
                        one_of(filled.iter().copied())
                    )
                };
                sheet
                    .map(|name| Pointer::items_of(Some(&name)))
                    .ok_or_else(|| (format!("{} has no one sheet to read", self.name), hint()))
            }
            (None, Val::Arr(_)) => Ok(Pointer::items_of(None)),
            (None, _) => Err((
                format!("{} holds no list of records", self.name),
                "say where they are with `from`, such as `/quests/{n}`, or `\"\"` for the whole file".into(),
            )),
        }
    }

    /// Whether `from` leads to records, or to an empty list of them.
    pub fn is_matched_by(&self, from: &Pointer, section: Section) -> bool {
        self.pointer(Some(from), section).is_ok_and(|pointer| {
            let (matches, empty) = pointer.find(&self.root);
            !matches.is_empty() || !empty.is_empty()
        })
    }
}
