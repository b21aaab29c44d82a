//! Curves over days, and bars, as SVG.

use maud::html;

use super::{Page, plain};
use crate::analysis::chart::{Chart, round_step};
use crate::analysis::simulate::Spread;
use crate::text::{clip, rounded};

const WIDTH: f64 = 900.0;
const HEIGHT: f64 = 320.0;
/// The room for the ticks on the left, and on the other sides.
const MARGINS: (f64, f64) = (70.0, 28.0);

/// Hues that neighbouring curves can be told apart by, on light and dark paper alike.
fn colour(curve: usize) -> String {
    format!("hsl({} 70% 50%)", (212 + 137 * curve) % 360)
}

impl Page {
    /// `names` are those of the chart's lines.
    pub fn chart(&mut self, chart: &Chart, names: &[String]) {
        let Some((low, high, ticks)) = chart.scale(6) else { return };
        let days = chart.days();
        let x = |day: usize| MARGINS.0 + (day as f64 + 0.5) / days as f64 * (WIDTH - MARGINS.0 - MARGINS.1);
        let y = |value: f64| HEIGHT - MARGINS.1 - (value - low) / (high - low) * (HEIGHT - 1.5 * MARGINS.1);
        let point = |(day, value): (usize, Option<f64>)| Some(format!("{:.1},{:.1} ", x(day), y(value?)));
        let edge =
            |of: fn(Spread) -> f64| chart.band.iter().map(move |it| it.map(of)).enumerate().filter_map(point);
        let band = |below, above| edge(below).chain(edge(above).rev()).collect::<String>();
        let day_step = round_step(days as f64 / 12.0).max(1.0) as i64;
        let day_ticks = (0..days)
            .map(|at| (at, chart.first_day.saturating_add(at as i64)))
            .filter(|it| it.1 % day_step == 0);
        self.blocks.push(html! {
            figure {
                svg role="img" width=(WIDTH) viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) {
                    @for tick in ticks {
                        line.grid x1=(MARGINS.0) x2=(WIDTH - MARGINS.1) y1=(y(tick)) y2=(y(tick)) {}
                        text.tick x=(MARGINS.0 - 8.0) y=(y(tick) + 4.0) text-anchor="end" { (rounded(tick, 6)) }
                    }
                    text.tick x=(MARGINS.0 - 8.0) y=(HEIGHT - 6.0) text-anchor="end" { "day" }
                    @for (at, day) in day_ticks { text.tick x=(x(at)) y=(HEIGHT - 6.0) text-anchor="middle" { (day) } }
                    polygon.band points=(band(|it| it.min, |it| it.max)) {}
                    polygon.band points=(band(|it| it.p5, |it| it.p95)) {}
                    @for (curve, line) in chart.lines.iter().enumerate() {
                        @let points: String = line.days.iter().copied().enumerate().filter_map(point).collect();
                        // Twice the point, so that a curve of one day shows as a dot.
                        polyline.curve stroke=(colour(curve)) stroke-linecap="round" points=(points.repeat(if days == 1 { 2 } else { 1 })) {}
                    }
                }
                figcaption {
                    @for (curve, name) in names.iter().enumerate() { span style={ "color:" (colour(curve)) } { "━ " } (plain(name)) " \u{2003}" }
                    @if !chart.band.is_empty() { "The darker band holds nine runs in ten, and the lighter one all." }
                }
            }
        });
    }

    /// One row for each label, with a bar to the left for a negative number and to the right for a positive one.
    pub fn bars(&mut self, caption: &str, rows: &[(String, [f64; 2])]) {
        const ROW: f64 = 24.0;
        const AXIS: f64 = 620.0;
        let greatest = rows.iter().flat_map(|it| it.1).map(f64::abs).fold(0.0, f64::max);
        let length = |amount: f64| amount.abs() / greatest * 200.0;
        self.blocks.push(html! {
            figure {
                svg role="img" width=(WIDTH) viewBox=(format!("0 0 {WIDTH} {}", rows.len() as f64 * ROW)) {
                    @for (row, (label, amounts)) in rows.iter().enumerate() {
                        @let top = row as f64 * ROW;
                        text x="0" y=(top + 17.0) { (plain(&clip(label, 44))) }
                        line.grid x1=(AXIS) x2=(AXIS) y1=(top) y2=(top + ROW) {}
                        @for &amount in amounts.iter().filter(|&&it| it != 0.0) {
                            @let (class, start, end, anchor) = if amount < 0.0 {
                                ("loss", AXIS - length(amount), AXIS - length(amount) - 6.0, "end")
                            } else {
                                ("gain", AXIS, AXIS + length(amount) + 6.0, "start")
                            };
                            rect class=(class) x=(start) y=(top + 4.0) width=(length(amount)) height=(ROW - 8.0) {}
                            text.tick x=(end) y=(top + 17.0) text-anchor=(anchor) { (rounded(amount, 2)) }
                        }
                    }
                }
                figcaption { (plain(caption)) }
            }
        });
    }
}
