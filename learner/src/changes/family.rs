//! Tests the samples, and keeps count of the tests so that their p-values can be corrected.

use std::cell::LazyCell;
use std::iter::Sum;

use super::cuts::cuts;
use super::fisher;
use super::logs::Logs;
use super::unit_values::UnitValues;

/// The chance of any finding where nothing changed.
pub(super) const LEVEL: f64 = 0.01;

/// The tests that have been made.
#[derive(Default)]
pub(super) struct TestFamily {
    /// The number of things that were compared. Each is tested at one or more cuts.
    pub(super) compared: usize,
    /// The lowest p-value that each test could have had, if that is at most [`LEVEL`].
    floors: Vec<f64>,
}

/// A test at one cut.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub(super) cut: f64,
    /// For each side, the share of units that exceed the cut.
    pub(super) shares: [f64; 2],
    pub(super) p_value: f64,
}

impl TestFamily {
    /// The splits that are significant before correction, the most significant first. If the values
    /// are means or shares, a split has to hold in the [`thinned`](super::thinning) samples too.
    pub(super) fn test(
        &mut self,
        logs: &Logs<'_>,
        samples: &[UnitValues; 2],
        thinned: Option<&dyn Fn() -> [UnitValues; 2]>,
    ) -> Vec<Split> {
        let sizes = samples.each_ref().map(|sample| sample.size);
        if sizes.contains(&0) || logs.budget.is_cancelled() {
            return Vec::new();
        }
        self.compared += 1;
        let mut splits = Vec::new();
        let cuts = cuts(samples);
        let weight = if logs.stretch.is_some() { stretch_weight(samples, &cuts) } else { 1.0 };
        let thinned = thinned.map(LazyCell::new);
        for cut in cuts {
            let hits = samples.each_ref().map(|sample| sample.over(cut));
            let floor = fisher::least_p_value(sizes, hits[0] + hits[1]);
            if floor > LEVEL {
                continue;
            }
            self.floors.push(floor);
            let shares_of = |hits: [usize; 2]| [0, 1].map(|it| hits[it] as f64 / sizes[it] as f64);
            let shares = shares_of(hits);
            let mut p_value = weighted_p_value(sizes, hits, weight).max(floor);
            if let Some(thinned) = thinned.as_ref().filter(|_| p_value <= LEVEL) {
                let hits = thinned.each_ref().map(|sample| sample.over(cut));
                let agrees = rises(shares_of(hits)) == rises(shares);
                p_value =
                    if agrees { weighted_p_value(sizes, hits, weight).max(p_value) } else { 1.0 };
            }
            splits.extend((p_value <= LEVEL).then_some(Split { cut, shares, p_value }));
        }
        splits.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
        splits
    }

    /// Tests `hits` among lines or steps, counting each `clump` of them as one observation.
    pub(super) fn test_totals(&mut self, sizes: [usize; 2], hits: [usize; 2], clump: f64) -> f64 {
        self.floors.push(0.0);
        weighted_p_value(sizes, hits, 1.0 / clump)
    }

    /// The number of tests to correct for. It is Bonferroni's correction as Tarone improved it: a
    /// test that could never reach the corrected level, such as that of a rare event, is not
    /// counted.
    pub(super) fn tests(&self) -> usize {
        let mut floors = self.floors.clone();
        floors.sort_unstable_by(f64::total_cmp);
        let is_enough = |&tests: &usize| floors[tests] > LEVEL / tests as f64;
        (1..floors.len()).find(is_enough).unwrap_or(floors.len().max(1))
    }
}

impl Sum for TestFamily {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut all, part| {
            all.compared += part.compared;
            all.floors.extend(part.floors);
            all
        })
    }
}

pub(super) fn rises([before, now]: [f64; 2]) -> bool {
    now > before
}

/// The p-value if each observation is worth `weight` independent observations.
fn weighted_p_value(sizes: [usize; 2], hits: [usize; 2], weight: f64) -> f64 {
    let weighed = |counts: [usize; 2]| counts.map(|it| (it as f64 * weight).round() as usize);
    fisher::p_value(weighed(sizes), weighed(hits))
}

/// The effective sample size of one stretch, which is below 1 if neighbouring stretches are
/// correlated in both logs. Correlation in only one log is ignored, as an incident looks like that.
fn stretch_weight(samples: &[UnitValues; 2], cuts: &[f64]) -> f64 {
    let of = |sample: &UnitValues| {
        cuts.iter().map(|&cut| sample.autocorrelation(cut)).fold(0.0, f64::max)
    };
    let correlation = of(&samples[0]).min(of(&samples[1]));
    (1.0 - correlation) / (1.0 + correlation)
}

#[cfg(test)]
mod tests {
    use spoor_model::rng::Rng;

    use super::*;

    #[test]
    fn the_correction_is_the_least_that_covers_every_test_that_could_pass() {
        let mut rng = Rng::new(1);
        for _ in 0..500 {
            let floors: Vec<_> = (0..rng.below(40)).map(|_| LEVEL * rng.unit().powi(3)).collect();
            let could_pass =
                |tests| floors.iter().filter(|&&it| it <= LEVEL / tests as f64).count();
            let plain = (1..).find(|&tests| could_pass(tests) <= tests);
            assert_eq!(Some(TestFamily { compared: 0, floors }.tests()), plain);
        }
    }
}
