//! Standard output, in the forms that the subcommands share, and progress on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::Exit;
use crate::diagnostic::{Error, Result};
use crate::engine::{Note, ProgressHandle};
use crate::language::Value;
use crate::text::{clip, escape_controls};
use crate::tui;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Csv,
    Json,
}

pub struct Out {
    stdout: BufWriter<Stdout>,
    /// The reader of the pipe has gone.
    closed: bool,
}

impl Write for Out {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdout.write(bytes).inspect_err(|error| self.closed |= error.kind() == io::ErrorKind::BrokenPipe)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush().inspect_err(|error| self.closed |= error.kind() == io::ErrorKind::BrokenPipe)
    }
}

pub fn failed(cause: impl Display) -> Error {
    Error::new(format!("cannot write the output: {cause}"))
}

/// Writes to standard error. If that is closed there is nobody to tell.
pub fn warn(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

impl Out {
    pub fn new() -> Self {
        Self { stdout: BufWriter::with_capacity(1 << 16, io::stdout()), closed: false }
    }

    pub(super) fn finish(mut self, result: Result<Exit>) -> Exit {
        match (result, self.flush()) {
            // The reader has gone, so there is nothing to explain; but the work may not have been finished.
            _ if self.closed => Exit::CouldNotRun,
            (Ok(exit), Ok(())) => exit,
            (result, flushed) => {
                if let Err(error) = result.and(flushed.map_err(failed)) {
                    warn(error);
                }
                Exit::CouldNotRun
            }
        }
    }

    /// For text whose control codes are escaped already, and may span lines.
    pub fn line(&mut self, text: impl Display) -> Result<()> {
        writeln!(self, "{text}").map_err(failed)
    }

    /// For one line that holds users' text.
    pub fn say(&mut self, text: impl AsRef<str>) -> Result<()> {
        self.line(escape_controls(&clip(text.as_ref(), 2_000)))
    }

    pub fn notes(&mut self, notes: &[Note], content: &crate::content::Content) -> Result<()> {
        notes.iter().try_for_each(|note| self.line(display_note(note, content)))
    }

    pub fn json(&mut self, value: &impl Serialize) -> Result<()> {
        self.line(escaped(serde_json::to_string_pretty(value).map_err(failed)?))
    }

    pub fn json_line(&mut self, value: &impl Serialize) -> Result<()> {
        self.line(escaped(serde_json::to_string(value).map_err(failed)?))
    }

    /// Columns in which every cell is a number or empty are set to the right.
    pub fn table(&mut self, header: &[&str], rows: &[Vec<String>]) -> Result<()> {
        let safe = |cell: &str| escape_controls(&clip(cell, 200)).into_owned();
        let header: Vec<_> = header.iter().map(|cell| safe(cell)).collect();
        let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| safe(cell)).collect()).collect();
        let column = |at: usize| {
            let width = rows.iter().chain([&header]).map(|row| tui::columns(&row[at])).max().unwrap_or(0);
            (
                width,
                rows.iter()
                    .all(|row| matches!(&*row[at], "" | "null" | "never") || row[at].parse::<f64>().is_ok()),
            )
        };
        let columns: Vec<_> = (0..header.len()).map(column).collect();
        [&header].into_iter().chain(&rows).try_for_each(|row| {
            let cells = row.iter().zip(&columns).map(|(cell, &(width, is_numeric))| {
                let gap = " ".repeat(width - tui::columns(cell));
                if is_numeric { gap + cell } else { format!("{cell}{gap}") }
            });
            self.line(cells.collect::<Vec<_>>().join("  ").trim_end())
        })
    }

    pub fn csv(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Result<()> {
        let mut writer = csv::Writer::from_writer(self);
        let header = header.iter().map(|&name| Cell::Text(name.into())).collect();
        [header]
            .into_iter()
            .chain(rows)
            .try_for_each(|row: Vec<_>| writer.write_record(row.into_iter().map(Cell::display)))
            .map_err(failed)?;
        writer.flush().map_err(failed)
    }
}

/// JSON escapes the classic control codes only; a terminal or a line reader also acts on others.
fn escaped(json: String) -> String {
    let is_active = |c: char| c != '\n' && crate::text::is_active(c);
    if json.is_ascii() && !json.contains('\x7f') {
        return json;
    }
    json.chars().map(|c| if is_active(c) { format!("\\u{:04x}", c as u32) } else { c.into() }).collect()
}

pub fn display_note(note: &Note, content: &crate::content::Content) -> String {
    let place =
        note.place.map(|place| content.locate(place)).map(|(file, line)| format!("  ({file}:{line})"));
    let line = format!(
        "{:1$}{2}{3}{4}",
        "",
        2 * note.depth,
        note.mark.glyph(),
        clip(&note.text, 1_000),
        place.unwrap_or_default()
    );
    escape_controls(&line).into()
}

/// A field of a CSV file.
pub enum Cell {
    Text(String),
    Value(Value),
}

impl Cell {
    /// Text that a spreadsheet would run as a formula gets the mark that keeps it text.
    fn display(self) -> String {
        match self {
            Self::Value(Value::Null) => String::new(),
            Self::Value(Value::Text(text)) => Self::Text(text.to_string()).display(),
            Self::Value(value) => value.to_string(),
            Self::Text(text) => {
                let text = escape_controls(&text);
                if text.trim_start().starts_with(['=', '+', '-', '@']) {
                    format!("'{text}")
                } else {
                    text.into()
                }
            }
        }
    }
}

/// Runs `work`, with a bar on standard error if that is a terminal and the work takes a while.
pub fn with_progress<T>(doing: &'static str, work: impl FnOnce(&ProgressHandle) -> T) -> T {
    let progress = ProgressHandle::default();
    if !io::stderr().is_terminal() {
        return work(&progress);
    }
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let watched = &progress;
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let mut bar = None;
            while ended.recv_timeout(Duration::from_millis(100)) == Err(mpsc::RecvTimeoutError::Timeout) {
                let (bar, (done, total)) = (
                    bar.get_or_insert_with(|| {
                        ProgressBar::new(1).with_style(style.clone()).with_message(doing)
                    }),
                    watched.done_and_total(),
                );
                bar.set_length(total.max(1));
                bar.set_position(done);
            }
            bar.iter().for_each(ProgressBar::finish_and_clear);
        });
        let result = work(&progress);
        drop(running);
        result
    })
}
