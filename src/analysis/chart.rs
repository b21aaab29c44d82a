//! Draws a curve with its percentile band in characters, for the screen and the command line alike.

use super::simulate::{Curve, Spread};
use crate::text::rounded;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Axis,
    Range,
    Band,
    Median,
    Old,
}

pub const LEGEND: &str = "● median  ▒ 5th to 95th percentile  ░ all runs";
pub const OLD_LEGEND: &str = "× median before the reload";

/// Lines of pieces. The last two are the axis of days. Nothing is drawn if there is no room or no data.
pub fn chart(
    curve: &Curve,
    old: Option<&Curve>,
    first_day: i64,
    width: usize,
    height: usize,
) -> Vec<Vec<(String, Ink)>> {
    let ends = curve.days.iter().flatten().flat_map(|it| [it.min, it.max]);
    let values = ends.chain(old.into_iter().flat_map(|old| old.days.iter().flatten().map(|it| it.p50)));
    let (low, high) =
        values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)));
    let high = if high > low { high } else { low + 1.0 };
    let rows = height.saturating_sub(2);
    let level = |row: usize| low + (high - low) * row as f64 / (rows.max(2) - 1) as f64;
    let label = |row| rounded(level(row), if high - low >= 50.0 { 0 } else { 2 });
    let margin = (0..rows).map(|row| label(row).len()).max().unwrap_or(0);
    let columns = width.saturating_sub(margin + 2);
    if rows < 2 || columns < 2 || !low.is_finite() {
        return Vec::new();
    }
    let row_of = |x: f64| ((x - low) / (high - low) * (rows - 1) as f64).round() as usize;
    let at = |curve: &Curve, column: usize| -> Option<Spread> {
        *curve.days.get(column * curve.days.len() / columns)?
    };
    let cell = |row: usize, column: usize| {
        let within = |from, to| (row_of(from)..=row_of(to)).contains(&row);
        match at(curve, column) {
            Some(now) if within(now.p50, now.p50) => ("●", Ink::Median),
            _ if old.and_then(|old| at(old, column)).is_some_and(|old| within(old.p50, old.p50)) => {
                ("×", Ink::Old)
            }
            Some(now) if within(now.p5, now.p95) => ("▒", Ink::Band),
            Some(now) if within(now.min, now.max) => ("░", Ink::Range),
            _ => (" ", Ink::Axis),
        }
    };
    let line = |row: usize| {
        let is_labelled = row == 0 || row == rows - 1 || row == rows / 2;
        let axis =
            if is_labelled { format!("{:>margin$} ┤", label(row)) } else { format!("{:margin$} │", "") };
        [(axis, Ink::Axis)]
            .into_iter()
            .chain((0..columns).map(|column| cell(row, column)).map(|(glyph, ink)| (glyph.into(), ink)))
            .collect()
    };
    let (first, last) = (
        format!("day {first_day}"),
        format!("day {}", first_day.saturating_add(curve.days.len() as i64 - 1)),
    );
    let axis = [
        format!("{:margin$} └{}", "", "─".repeat(columns)),
        format!("{:margin$}  {first}{last:>rest$}", "", rest = columns.saturating_sub(first.len())),
    ];
    (0..rows).rev().map(line).chain(axis.map(|text| vec![(text, Ink::Axis)])).collect()
}

/// One bar for each value, or for each stretch of them if there are more than `width`.
pub fn sparkline(values: &[f64], width: usize) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let (low, high) =
        values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &x| (low.min(x), high.max(x)));
    let columns = width.min(values.len());
    let bar = |column: usize| {
        let value = values[(column + 1) * values.len() / columns - 1];
        BARS[(((value - low) / (high - low) * 7.0).round() as usize).min(7)]
    };
    (0..columns).map(bar).collect()
}
