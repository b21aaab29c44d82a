//! The value of one knob at which the median of an answer is a given number.
//!
//! It looks across the range to see that the answer moves one way, bisects to both ends of the values that
//! hit the target, takes one from the middle, and checks that on other seeds.

use std::collections::BTreeMap;

use super::answer;
use super::sweep::{Steps, Sweep};
use crate::analysis::simulate::{Estimate, Plan, Question, Sample};
use crate::content::Setting;
use crate::diagnostic::{Error, Result};
use crate::engine::{ProgressHandle, UnsavedRng};
use crate::language::Value;

/// A value of the knob, and the median there.
pub type Point = (Value, Estimate);

pub enum Solution {
    /// With the median on fresh seeds.
    Found(Point),
    /// The answer both rises and falls over these points.
    Unsteady(Vec<Point>),
    /// The target is not between the medians at the two ends.
    OutOfRange([Point; 2]),
    /// The median passes the target between two neighbouring values.
    Jumps([Point; 2]),
    /// It hit the target on the seeds of the search, and this is the median on fresh ones.
    NotConfirmed(Point),
}

/// How many stretches the first look divides the range into, and into how many values the search may.
const STRETCHES: u64 = 12;
const VALUES: usize = 10_000;
/// A tracked value hits a target that it is within this share of.
const TOLERANCE: f64 = 0.001;

/// So few values have no middle worth the name.
const FEW_VALUES: u64 = 2;

struct Search<'a> {
    plan: &'a Plan,
    steps: Steps<'a>,
    tried: BTreeMap<u64, (Sample, Estimate)>,
    progress: &'a ProgressHandle,
}

pub fn solve(plan: &Plan, sweep: &Sweep, target: f64, progress: &ProgressHandle) -> Result<Solution> {
    let steps = sweep.steps(VALUES);
    let (mut search, last) = (Search { plan, steps, tried: BTreeMap::new(), progress }, steps.last());
    let mut first_look: Vec<_> = (0..=STRETCHES)
        .map(|it| (u128::from(last) * u128::from(it) / u128::from(STRETCHES)) as u64)
        .collect();
    first_look.dedup();
    let points = first_look.iter().map(|&it| search.point(it)).collect::<Result<Vec<_>>>()?;
    if search.rises_and_falls() {
        return Ok(Solution::Unsteady(points));
    }

    let ends = [search.point(0)?, search.point(last)?];
    let sign = if ends[1].1.value < ends[0].1.value { -1.0 } else { 1.0 };
    let hitting = search.first_where(|median| sign * median >= sign * target)?
        ..search.first_where(|median| sign * median > sign * target)?;
    let is_near = |median: Estimate, noise: f64| {
        median.value.is_finite() && (median.value - target).abs() <= noise.max(TOLERANCE * target.abs())
    };
    let position = if hitting.is_empty() {
        let around = [hitting.start.saturating_sub(1), hitting.start.min(last)];
        let [below, above] = [search.point(around[0])?, search.point(around[1])?];
        let (position, median) = if (above.1.value - target).abs() < (below.1.value - target).abs() {
            (around[1], above.1)
        } else {
            (around[0], below.1)
        };
        // Days are whole, so only a tracked value may be a little off.
        if plan.question.until.is_some() || !is_near(median, median.noise) {
            return Ok(if around[0] == around[1] {
                Solution::OutOfRange(ends)
            } else {
                Solution::Jumps([below, above])
            });
        }
        position
    } else if hitting.end - hitting.start <= FEW_VALUES {
        search.nearest_mean(hitting, target)?
    } else {
        roundest(hitting)
    };

    let (setting, noise) = (steps.setting(position), search.point(position)?.1.noise);
    let fresh =
        Question { seed: UnsavedRng::new("check", plan.question.seed, 0).seed(), ..plan.question.clone() };
    let (_, median) = measure(plan, fresh, &setting, progress)?;
    let point = (setting.value, median);
    // Both medians are noisy. Endless noise confirms nothing.
    let noise = Some(noise.hypot(median.noise)).filter(|it| it.is_finite()).unwrap_or(0.0);
    Ok(if is_near(median, noise) { Solution::Found(point) } else { Solution::NotConfirmed(point) })
}

/// Of the middle half, the position with the most zeros at its end.
fn roundest(positions: std::ops::Range<u64>) -> u64 {
    let (middle, reach) =
        (positions.start.midpoint(positions.end - 1), (positions.end - positions.start) / 4);
    let units = std::iter::successors(Some(1_u64), |unit| unit.checked_mul(10));
    units
        .map(|unit| middle.saturating_add(unit / 2) / unit * unit)
        .take_while(|it| it.abs_diff(middle) <= reach)
        .last()
        .unwrap_or(middle)
}

fn measure(
    plan: &Plan,
    question: Question,
    setting: &Setting,
    progress: &ProgressHandle,
) -> Result<(Sample, Estimate)> {
    let sample = answer(&plan.asking(question, std::slice::from_ref(setting))?, progress)
        .map_err(|error| Error::new(format!("with {setting}, {}", error.brief())))?;
    let median = sample
        .median()
        .ok_or_else(|| Error::new(format!("with {setting}, the tracked value is null in every run")))?;
    Ok((sample, median))
}

impl Search<'_> {
    fn point(&mut self, position: u64) -> Result<Point> {
        let setting = self.steps.setting(position);
        if !self.tried.contains_key(&position) {
            let most = STRETCHES + 2 * u64::from((self.steps.last() / STRETCHES + 1).ilog2() + 2);
            self.progress.report(self.tried.len() as u64, most)?;
            self.tried
                .insert(position, measure(self.plan, self.plan.question.clone(), &setting, self.progress)?);
        }
        Ok((setting.value, self.tried[&position].1))
    }

    /// Of positions with the same median, the one at which other seeds are least likely to give another.
    fn nearest_mean(&mut self, positions: std::ops::Range<u64>, target: f64) -> Result<u64> {
        let mut nearest = (f64::INFINITY, positions.start);
        for position in positions {
            self.point(position)?;
            let sample = &self.tried[&position].0;
            let distance = (Estimate::mean_of(sample.of_runs.iter().map(|it| it.min(sample.never))).value
                - target)
                .abs();
            if distance < nearest.0 {
                nearest = (distance, position);
            }
        }
        Ok(nearest.1)
    }

    fn rises_and_falls(&self) -> bool {
        let samples: Vec<_> = self.tried.values().map(|it| &it.0).collect();
        let changes =
            (0..samples.len()).flat_map(|later| samples[..later].iter().map(move |earlier| (later, earlier)));
        // So many pairs are compared that one change at the edge of the noise means little.
        let clear: Vec<_> = changes
            .map(|(later, earlier)| samples[later].change_from(earlier))
            .filter(|it| it.value.abs() > 1.5 * it.noise)
            .collect();
        clear.iter().any(|it| it.value > 0.0) && clear.iter().any(|it| it.value < 0.0)
    }

    /// The first position at which the median passes the test, or one past the last.
    fn first_where(&mut self, passes: impl Fn(f64) -> bool) -> Result<u64> {
        let mut high = self
            .tried
            .iter()
            .find(|it| passes(it.1.1.value))
            .map_or(self.steps.last().saturating_add(1), |it| *it.0);
        let mut low = self.tried.range(..high).next_back().map_or(0, |it| it.0 + 1);
        while low < high {
            let middle = low.midpoint(high - 1);
            if passes(self.point(middle)?.1.value) { high = middle } else { low = middle + 1 }
        }
        Ok(low)
    }
}
