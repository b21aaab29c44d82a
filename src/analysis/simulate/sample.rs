//! One number from each run, and how far chance alone may have moved what is concluded from them.

use serde::Serialize;

/// Noise is this many standard errors, which chance exceeds about three times in a thousand. Many knobs are
/// tried at once, so the usual two would call too many of them important.
const STANDARD_ERRORS: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub noise: f64,
}

impl Estimate {
    /// With fewer than two numbers, the noise is endless.
    pub fn mean_of(numbers: impl Iterator<Item = f64> + Clone) -> Self {
        let count = numbers.clone().count() as f64;
        let value = numbers.clone().sum::<f64>() / count.max(1.0);
        let squares: f64 = numbers.map(|it| (it - value).powi(2)).sum();
        Self {
            value,
            noise: if count < 2.0 {
                f64::INFINITY
            } else {
                STANDARD_ERRORS * (squares / (count - 1.0) / count).sqrt()
            },
        }
    }

    /// Whether it is further from 0 than chance explains.
    pub fn is_clear(self) -> bool {
        self.value.abs() > self.noise
    }
}

/// In the order of the runs. NaN stands for null, and infinity for a goal that was never reached.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    pub of_runs: Vec<f64>,
    /// What infinity counts as in a mean: the day after the last.
    pub never: f64,
}

impl Sample {
    fn sorted(&self) -> Vec<f64> {
        let mut sorted: Vec<_> = self.of_runs.iter().copied().filter(|it| !it.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted
    }

    /// By nearest rank. The noise reaches to the further end of the ranks that the true median may have.
    pub fn median(&self) -> Option<Estimate> {
        let sorted = self.sorted();
        let middle = sorted.len().div_ceil(2).checked_sub(1)?;
        let reach = (STANDARD_ERRORS * (sorted.len() as f64).sqrt() / 2.0).ceil() as usize;
        let (value, ends) =
            (sorted[middle], [middle.saturating_sub(reach), (middle + reach).min(sorted.len() - 1)]);
        let distance = |end: usize| if sorted[end] == value { 0.0 } else { (sorted[end] - value).abs() };
        Some(Estimate { value, noise: distance(ends[0]).max(distance(ends[1])) })
    }

    pub fn is_mostly_never(&self) -> bool {
        2 * self.of_runs.iter().filter(|it| it.is_infinite()).count() > self.of_runs.len()
    }

    /// The mean change from each run of `base` to the run with the same seed.
    pub fn change_from(&self, base: &Self) -> Estimate {
        let finite = |it: f64| if it.is_infinite() { self.never } else { it };
        let changes =
            self.of_runs.iter().zip(&base.of_runs).map(|(&ours, &theirs)| finite(ours) - finite(theirs));
        Estimate::mean_of(changes.filter(|it| !it.is_nan()))
    }
}
