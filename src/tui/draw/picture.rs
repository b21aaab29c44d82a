//! A frame as text, as text with ANSI colours, or as SVG.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier};

use crate::tui::columns;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Ansi,
    Svg,
}

/// Neighbouring cells of one style.
struct Run {
    column: usize,
    text: String,
    colour: Color,
    modifier: Modifier,
}

fn rows(buffer: &Buffer) -> impl Iterator<Item = Vec<Run>> {
    buffer.content.chunks(usize::from(buffer.area.width).max(1)).map(|cells| {
        let (mut runs, mut column) = (Vec::<Run>::new(), 0);
        while let Some(cell) = cells.get(column) {
            match runs.last_mut().filter(|run| (run.colour, run.modifier) == (cell.fg, cell.modifier)) {
                Some(run) => run.text += cell.symbol(),
                None => runs.push(Run {
                    column,
                    text: cell.symbol().into(),
                    colour: cell.fg,
                    modifier: cell.modifier,
                }),
            }
            // A wide character covers the cell after it.
            column += columns(cell.symbol()).max(1);
        }
        runs
    })
}

pub fn picture(buffer: &Buffer, format: Format) -> String {
    let each_row = |row: fn(Vec<Run>) -> String| {
        rows(buffer).map(|runs| row(runs).trim_end().to_owned() + "\n").collect()
    };
    match format {
        Format::Text => each_row(|runs| runs.into_iter().map(|run| run.text).collect()),
        Format::Ansi => each_row(|runs| runs.iter().map(ansi).collect()),
        Format::Svg => svg(buffer),
    }
}

/// The ANSI code and the SVG colour of each colour in use.
fn palette(colour: Color) -> Option<(&'static str, &'static str)> {
    match colour {
        Color::Red => Some(("31", "#f47067")),
        Color::Green => Some(("32", "#6bc46d")),
        Color::Yellow => Some(("33", "#daaa3f")),
        Color::Magenta => Some(("35", "#dc8cf0")),
        Color::Cyan => Some(("36", "#56c7dd")),
        _ => None,
    }
}

fn ansi(run: &Run) -> String {
    let modifiers = [(Modifier::BOLD, "1"), (Modifier::DIM, "2"), (Modifier::REVERSED, "7")];
    let set =
        modifiers.into_iter().filter(|(modifier, _)| run.modifier.contains(*modifier)).map(|(_, code)| code);
    let codes: Vec<_> = set.chain(palette(run.colour).map(|(code, _)| code)).collect();
    if codes.is_empty() { run.text.clone() } else { format!("\x1b[{}m{}\x1b[0m", codes.join(";"), run.text) }
}

fn svg(buffer: &Buffer) -> String {
    const CELL: (usize, usize) = (9, 18);
    const MARGIN: usize = 10;
    const PAPER: &str = "#1c2128";
    const INK: &str = "#cdd9e5";
    let (width, height) = (
        usize::from(buffer.area.width) * CELL.0 + 2 * MARGIN,
        usize::from(buffer.area.height) * CELL.1 + 2 * MARGIN,
    );
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"14.95\" xml:space=\"preserve\">\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"6\" fill=\"{PAPER}\"/>\n"
    );
    for (row, run) in
        rows(buffer).enumerate().flat_map(|(row, runs)| runs.into_iter().map(move |run| (row, run)))
    {
        let (x, y) = (MARGIN + run.column * CELL.0, MARGIN + row * CELL.1);
        let mut fill = palette(run.colour).map_or(INK, |(_, colour)| colour);
        if run.modifier.contains(Modifier::REVERSED) {
            svg += &format!(
                "<rect x=\"{x}\" y=\"{y}\" width=\"{}\" height=\"{}\" fill=\"{fill}\"/>\n",
                columns(&run.text) * CELL.0,
                CELL.1
            );
            fill = PAPER;
        }
        let text = run.text.trim();
        if !text.is_empty() {
            let x = x + (run.text.len() - run.text.trim_start_matches(' ').len()) * CELL.0;
            let weight = if run.modifier.contains(Modifier::BOLD) { " font-weight=\"bold\"" } else { "" };
            let opacity = if run.modifier.contains(Modifier::DIM) { " opacity=\"0.6\"" } else { "" };
            let (y, length, text) = (y + 14, columns(text) * CELL.0, quick_xml::escape::escape(text));
            svg += &format!(
                "<text x=\"{x}\" y=\"{y}\" textLength=\"{length}\" fill=\"{fill}\"{weight}{opacity} style=\"white-space:pre\">{text}</text>\n"
            );
        }
    }
    svg + "</svg>\n"
}
