//! Draws curves over days in characters, for the screen and the command line alike.

use super::simulate::Spread;
use crate::text::rounded;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Axis,
    Range,
    Band,
    Median,
    Old,
    Cursor,
}

pub const LEGEND: &str = "● median  ▒ 5th to 95th percentile  ░ all runs";

pub struct Line {
    pub glyph: char,
    pub ink: Ink,
    pub days: Vec<Option<f64>>,
}

#[derive(Default)]
pub struct Chart<'a> {
    /// The first is drawn on top.
    pub lines: Vec<Line>,
    pub band: &'a [Option<Spread>],
    pub first_day: i64,
    /// The position of a day to mark.
    pub cursor: Option<usize>,
}

impl Line {
    pub fn median(days: Vec<Option<f64>>) -> Self {
        Self { glyph: '●', ink: Ink::Median, days }
    }
}

impl Chart<'_> {
    pub fn days(&self) -> usize {
        self.lines.iter().map(|it| it.days.len()).max().unwrap_or(0)
    }

    /// The two ends of the vertical axis, and about so many round numbers between them. `None` with no data.
    pub fn scale(&self, ticks: usize) -> Option<(f64, f64, Vec<f64>)> {
        let ends = self.band.iter().flatten().flat_map(|it| [it.min, it.max]);
        let (low, high) =
            extent(ends.chain(self.lines.iter().flat_map(|line| line.days.iter().flatten().copied())));
        let step =
            round_step(if high > low { (high - low) / ticks as f64 } else { 1.0_f64.max(low.abs() / 1e6) });
        let top = if high > low { high } else { low + step };
        let numbers =
            (0..=2 * ticks).map(|it| ((low / step).ceil() + it as f64) * step).take_while(|&it| it <= top);
        (high - low).is_finite().then(|| (low, top, numbers.collect()))
    }

    /// Lines of pieces. The last two are the axis of days. Nothing is drawn if there is no room or no data.
    pub fn draw(&self, width: usize, height: usize) -> Vec<Vec<(String, Ink)>> {
        let (rows, days) = (height.saturating_sub(2), self.days());
        let Some((low, high, ticks)) = self.scale((rows / 2).clamp(1, 8)).filter(|_| rows >= 2) else {
            return Vec::new();
        };
        let row_of = |x: f64| ((x - low) / (high - low) * (rows - 1) as f64).round() as usize;
        let mut labels = vec![String::new(); rows];
        ticks.into_iter().for_each(|tick| labels[row_of(tick).min(rows - 1)] = rounded(tick, 6));
        let margin = labels.iter().map(String::len).max().unwrap_or(0);
        let columns = width.saturating_sub(margin + 2);
        if columns < 2 {
            return Vec::new();
        }

        let cursor = self.cursor.map(|day| column_of(day, days, columns));
        let cell = |row: usize, column: usize| {
            let day =
                ((2 * column + 1) * days / (2 * columns), self.cursor.filter(|_| cursor == Some(column)));
            let (day, within) =
                (day.1.unwrap_or(day.0), |from, to| (row_of(from)..=row_of(to)).contains(&row));
            let line = self
                .lines
                .iter()
                .find(|line| line.days.get(day).copied().flatten().is_some_and(|it| within(it, it)));
            match (line, self.band.get(day).copied().flatten()) {
                (Some(line), _) => (line.glyph, line.ink),
                _ if cursor == Some(column) => ('│', Ink::Cursor),
                (_, Some(spread)) if within(spread.p5, spread.p95) => ('▒', Ink::Band),
                (_, Some(spread)) if within(spread.min, spread.max) => ('░', Ink::Range),
                _ => (' ', Ink::Axis),
            }
        };
        let line = |row: usize| {
            let axis = format!("{:>margin$} {}", labels[row], if labels[row].is_empty() { '│' } else { '┤' });
            [(axis, Ink::Axis)]
                .into_iter()
                .chain((0..columns).map(|column| cell(row, column)).map(|(glyph, ink)| (glyph.into(), ink)))
                .collect()
        };
        let [axis, numbers] = self.day_axis(days, columns);
        let axis = [
            format!("{:margin$} └{axis}", ""),
            format!("{:>1$} {numbers}", if margin < 2 { "" } else { "day" }, margin + 1),
        ];
        (0..rows).rev().map(line).chain(axis.map(|text| vec![(text, Ink::Axis)])).collect()
    }

    /// The line with its ticks, and the numbers under them.
    fn day_axis(&self, days: usize, columns: usize) -> [String; 2] {
        let last = self.first_day.saturating_add(days as i64 - 1);
        let step = round_step((days * (last.to_string().len() + 5)) as f64 / columns as f64).max(1.0) as i64;
        let (mut axis, mut numbers) = (vec!['─'; columns], String::new());
        for (position, day) in
            (self.first_day..=last).enumerate().filter(|&(position, day)| position == 0 || day % step == 0)
        {
            let (column, number) = (column_of(position, days, columns), day.to_string());
            let start = column.saturating_sub(number.len() / 2).min(columns.saturating_sub(number.len()));
            if numbers.is_empty() || start > numbers.len() {
                axis[column] = '┬';
                numbers = format!("{numbers:start$}{number}");
            }
        }
        [axis.into_iter().collect(), numbers]
    }
}

/// The middle of the columns that show the day.
fn column_of(day: usize, days: usize, columns: usize) -> usize {
    ((2 * day + 1) * columns / (2 * days.max(1))).min(columns - 1)
}

fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
}

/// Losses go to the left of an axis and gains to the right, with `greatest` filling `side` columns.
pub fn flow_bars(lost: f64, gained: f64, greatest: f64, side: usize) -> [String; 2] {
    let bar = |amount: f64| "█".repeat(((amount / greatest * side as f64).ceil() as usize).min(side));
    [format!("{:>side$}", bar(lost)), format!("{:side$}", bar(gained))]
}

/// One bar for each value, or for each stretch of them if there are more than `width`.
pub fn sparkline(values: &[f64], width: usize) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let (low, high) = extent(values.iter().copied());
    let columns = width.min(values.len());
    let bar = |column: usize| {
        let value = values[(column + 1) * values.len() / columns - 1];
        BARS[(((value - low) / (high - low) * 7.0).round() as usize).min(7)]
    };
    (0..columns).map(bar).collect()
}

/// The least of 1, 2 or 5 times a power of ten that is at least `x`.
pub fn round_step(x: f64) -> f64 {
    let power = 10_f64.powf(x.log10().floor());
    tidy([1.0, 2.0, 5.0].into_iter().find(|it| it * power >= tidy(x)).unwrap_or(10.0) * power)
}

/// Without the last digits, in which 0.1 × 3 differs from 0.3.
pub(super) fn tidy(x: f64) -> f64 {
    format!("{x:.12e}").parse().unwrap_or(x)
}
