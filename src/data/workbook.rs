//! Excel workbooks. Each sheet also becomes a text with one line for each row, which messages can point into.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, Xlsx, XlsxError};
use jaq_json::Val;

use super::cell::{OddCell, interpret};
use super::document::{Document, DocumentBuilder, Span};
use super::sheet::{self, Cell, Row, Sheet};
use super::value::{ValExt, number, object};
use crate::diagnostic::Source;
use crate::limits;
use crate::text::{clip, escape_controls, quote};

/// The most rows that a sheet can have.
const LAST_ROW: u32 = 1 << 20;

type Cells = BTreeMap<(u32, u32), (Val, Option<OddCell>)>;

/// Gives the document, and each sheet with its text.
pub fn parse(name: &str, bytes: &[u8]) -> Result<(Document, Vec<(Sheet, Source)>), String> {
    check_size(bytes).map_err(|cause| cause.to_string())?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|cause| cause.to_string())?;
    let (mut builder, mut sheets, mut lists) = (DocumentBuilder::default(), Vec::new(), Vec::new());
    let worksheets = workbook.sheets_metadata().iter().filter(|it| it.typ == calamine::SheetType::WorkSheet);
    for title in worksheets.map(|it| it.name.clone()).collect::<Vec<_>>() {
        let cells = cells(&mut workbook, &title)
            .map_err(|cause| format!("in the sheet {}, {cause}", quote(&title)))?;
        let (mut rows, text) = rows(cells, sheets.len());
        let texts =
            rows.iter().map(|row| row.cells.iter().filter_map(|cell| cell.value.scalar_text()).collect());
        rows.drain(..sheet::header_position(texts).min(rows.len()));
        let (sheet, records) = sheet::records(&title, rows, &mut builder).map_err(|error| error.message)?;
        sheets.push((sheet, Source::new(format!("{name}[{title}]"), text)));
        lists.push((title, records));
    }
    Ok((builder.finish(object(lists)), sheets))
}

/// Unpacks it once without keeping anything, since the sizes that an archive states may be false.
fn check_size(bytes: &[u8]) -> io::Result<()> {
    let (mut archive, mut room) = (zip::ZipArchive::new(Cursor::new(bytes))?, limits::SOURCE_BYTES);
    for index in 0..archive.len() {
        let size = io::copy(&mut archive.by_index(index)?.take(room + 1), &mut io::sink())?;
        room = room.checked_sub(size).ok_or_else(|| {
            io::Error::other(format!("unpacked, it is past the limit of {} MiB", limits::SOURCE_BYTES >> 20))
        })?;
    }
    Ok(())
}

/// The cells that are not empty. One that is merged down a column stands in each of its rows.
fn cells(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<Cells, XlsxError> {
    let (merged, mut cells) = (workbook.merge_cells_by_sheet_name(sheet)?, Cells::new());
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = reader.next_cell_with_formula()? {
        let (row, column) = cell.pos;
        if row >= LAST_ROW || cells.len() > limits::DATA_VALUES {
            return Err(XlsxError::Unexpected("there are too many rows or cells"));
        }
        let unreadable = |why: String| {
            let name = format!("{}{}", sheet::column_letters(column as usize), row + 1);
            Some((format!("#{name}").into(), Some(OddCell::Unreadable(format!("the cell {name} {why}")))))
        };
        let text = |text: &str| {
            Some(text.trim()).filter(|text| !text.is_empty()).map(|text| interpret(text, None, true))
        };
        let meaning = match cell.value {
            DataRef::Empty if cell.formula.is_some() => unreadable(
                "has a formula but no result: open the workbook in a spreadsheet program, and save it".into(),
            ),
            DataRef::Empty => None,
            DataRef::Error(error) => unreadable(format!("holds the error {error}")),
            DataRef::DateTime(_) | DataRef::DateTimeIso(_) | DataRef::DurationIso(_) => {
                unreadable("holds a date or a time: format it as text or as a number".into())
            }
            DataRef::Bool(flag) => Some((flag.into(), None)),
            DataRef::Int(whole) => Some((number(&whole.to_string()), None)),
            // A spreadsheet shows 15 digits, so that 0.1 + 0.2 is 0.3.
            DataRef::Float(x) => Some((number(&format!("{x:.14e}").parse().unwrap_or(x).to_string()), None)),
            DataRef::String(it) => text(&it),
            DataRef::SharedString(it) => text(it),
        };
        cells.extend(meaning.map(|meaning| (cell.pos, meaning)));
    }
    for area in merged {
        let rows_below = (area.start.0 + 1..=area.end.0.min(LAST_ROW))
            .take(limits::DATA_VALUES.saturating_sub(cells.len()));
        if let Some(first) = cells.get(&area.start).cloned().filter(|_| area.start.1 == area.end.1) {
            cells.extend(rows_below.map(|row| ((row, area.start.1), first.clone())));
        }
    }
    Ok(cells)
}

fn rows(cells: Cells, position: usize) -> (Vec<Row>, String) {
    let (mut rows, mut text, mut line) = (Vec::<Row>::new(), String::new(), 0);
    for ((row, column), (value, odd)) in cells {
        if row > line || rows.is_empty() {
            text += &"\n".repeat((row - std::mem::replace(&mut line, row)) as usize);
            rows.push(Row { span: Span::new(position, text.len()..text.len()), cells: Vec::new() });
        } else {
            text += " | ";
        }
        text += &escape_controls(&clip(&value.scalar_text().unwrap_or_default(), 40));
        if let Some(row) = rows.last_mut() {
            row.span.end = text.len() as u32;
            row.cells.push(Cell { column: column as usize, value, odd });
        }
    }
    (rows, text)
}
