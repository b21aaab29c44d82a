//! Matches the columns of a sheet with the fields of a section, or with the names that filters use.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::content::Place;
use crate::content::format::mapping_records::Section;
use crate::content::format::problems::Problems;
use crate::data::{Filter, Sheet, Val, ValExt, loose_name, object};
use crate::diagnostic::{Diagnostic, Severity};
use crate::text::{nearest, quote};

pub struct Columns {
    /// The field that each column fills, and the key within it if that is a map. Empty if there is a template.
    fields: FxHashMap<String, Option<(String, Option<String>)>>,
    /// The other ways in which filters spell a column, each with the column.
    spellings: Vec<(String, String)>,
}

impl Columns {
    /// Reports what is wrong with the header.
    pub fn new(
        (sheet, header): (&Sheet, Place),
        section: Section,
        filters: &[(&Filter, Place)],
        has_template: bool,
        problems: &mut Problems,
    ) -> Self {
        sheet.fault.iter().for_each(|fault| problems.add(header, fault));
        let column_for =
            |name: &str| sheet.columns.iter().find(|column| loose_name(column) == loose_name(name));
        for &(filter, place) in
            filters.iter().filter(|(filter, _)| filter.names.len() == 1 && filter.text.starts_with('.'))
        {
            let name = &filter.names[0];
            if column_for(name).is_none()
                && let Some(meant) =
                    nearest(name, sheet.columns.iter().map(String::as_str)).filter(|it| is_typo(name, it))
            {
                problems.clash(
                    place,
                    header,
                    format!("the sheet has no column {}; did you mean {}?", quote(name), quote(meant)),
                );
            }
        }
        let names = filters
            .iter()
            .flat_map(|(filter, _)| &filter.names)
            .filter(|name| !sheet.columns.contains(name) && !loose_name(name).is_empty());
        let spellings = names.filter_map(|name| Some((name.clone(), column_for(name)?.clone()))).collect();
        let fields =
            if has_template { FxHashMap::default() } else { fields_of(sheet, header, section, problems) };
        Self { fields, spellings }
    }

    /// The record, with each column also under the name by which a filter asks for it.
    pub fn with_spellings(&self, record: &Val) -> Val {
        let Val::Obj(cells) = record else { return record.clone() };
        if self.spellings.is_empty() {
            return record.clone();
        }
        let more = self
            .spellings
            .iter()
            .filter_map(|(name, column)| Some((name.clone().into(), record.field(column)?.clone())));
        Val::obj(cells.iter().map(|(key, value)| (key.clone(), value.clone())).chain(more).collect())
    }

    /// The entry that a row stands for.
    pub fn entry(&self, record: &Val) -> Val {
        if !matches!(record, Val::Obj(_)) {
            return record.clone();
        }
        let (mut plain, mut maps) = (Vec::new(), IndexMap::<_, Vec<_>>::new());
        for (name, value) in
            record.children().filter_map(|(name, value)| Some((name.text()?.into_owned(), value.clone())))
        {
            match self.fields.get(&name) {
                Some(Some((field, None))) => plain.push((field.clone(), value)),
                Some(Some((field, Some(key)))) => {
                    maps.entry(field.clone()).or_default().push((key.clone(), value))
                }
                None if self.spellings.iter().all(|(spelling, _)| *spelling != name) => {
                    plain.push((name, value))
                }
                Some(None) | None => {}
            }
        }
        object(plain.into_iter().chain(maps.into_iter().map(|(field, pairs)| (field, object(pairs)))))
    }
}

fn is_typo(written: &str, meant: &str) -> bool {
    strsim::osa_distance(written, meant) <= if meant.len() < 4 { 0 } else { 1 + meant.len() / 8 }
}

fn fields_of(
    sheet: &Sheet,
    header: Place,
    section: Section,
    problems: &mut Problems,
) -> FxHashMap<String, Option<(String, Option<String>)>> {
    let (schema, section): (_, &str) = (crate::content::schema(), section.into());
    let known: Vec<_> = schema["properties"][section]["items"]["properties"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.keys())
        .collect();
    let field_of = |column: &String| {
        let (name, key) =
            column.split_once('.').map_or((&**column, None), |(name, key)| (name, Some(key.into())));
        let field = known.iter().find(|field| loose_name(field) == loose_name(name));
        match (field, known.iter().find(|field| is_typo(name, field))) {
            (Some(_), _) => {}
            (None, Some(meant)) => problems.add_hinted(
                header,
                format!("the column {} is no field of `{section}`", quote(column)),
                format!("did you mean {}?", quote(meant)),
            ),
            (None, None) => {
                let note = Diagnostic::new(format!(
                    "the column {} is no field of `{section}`, so it is not read",
                    quote(column)
                ));
                problems.note(header, Diagnostic { severity: Severity::Note, ..note });
            }
        }
        (column.clone(), field.map(|&field| (field.clone(), key)))
    };
    sheet.columns.iter().map(field_of).collect()
}
