//! A probability, with its error if it was estimated.

/// The number of standard deviations around the mean that cover 99% of a normal distribution.
const DEVIATIONS: f64 = 2.575_829_303_548_9;

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chance {
    pub value: f64,
    /// The number of simulated runs behind the estimate. `None` if the value is exact.
    pub runs: Option<usize>,
}

impl Chance {
    pub(super) fn exact(value: f64) -> Self {
        Self { value, runs: None }
    }

    pub(super) fn estimated(successes: usize, runs: usize) -> Self {
        Self { value: successes as f64 / runs as f64, runs: Some(runs) }
    }

    /// For an estimate, Wilson's 99% confidence interval. Its width is positive even if all runs
    /// agree.
    pub fn interval(self) -> Option<(f64, f64)> {
        let weight = DEVIATIONS * DEVIATIONS / self.runs? as f64;
        // Each end is computed from its own side, so that it is exactly 0 or 1 if all runs agree.
        let lower = |share: f64| {
            let spread = (weight * (share * (1.0 - share) + weight / 4.0)).sqrt();
            share * share / (share + weight / 2.0 + spread)
        };
        Some((lower(self.value), 1.0 - lower(1.0 - self.value)))
    }

    /// The distance to the further end of the [`Self::interval`], or 0 for an exact value.
    pub fn error(self) -> f64 {
        self.interval().map_or(0.0, |(low, high)| (self.value - low).max(high - self.value))
    }
}
