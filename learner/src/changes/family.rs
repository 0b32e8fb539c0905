//! Tests the samples, and keeps count of the tests so that their p-values can be corrected.

use std::iter::Sum;

use super::fisher;
use super::logs::Logs;
use super::sample::{Sample, pooled_cut};

/// The chance of any finding where nothing changed.
pub(super) const LEVEL: f64 = 0.01;

/// The shares of all units that are over each cut, ties aside.
const CUTS: [f64; 6] = [0.9, 0.75, 0.5, 0.25, 0.1, 0.01];

/// The tests that have been made.
#[derive(Default)]
pub(super) struct Family {
    /// The number of things that were compared. Each is tested at one or more cuts.
    pub(super) compared: usize,
    /// The least p-value that each test could have had, if that is within [`LEVEL`].
    floors: Vec<f64>,
}

/// A test at one cut.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub(super) cut: f64,
    /// By side, the share of units that are over the cut.
    pub(super) shares: [f64; 2],
    pub(super) p_value: f64,
}

impl Family {
    /// The splits that are significant before correction, the most significant first.
    pub(super) fn test(&mut self, logs: &Logs<'_>, samples: &[Sample; 2]) -> Vec<Split> {
        let sizes = samples.each_ref().map(|sample| sample.size);
        if sizes.contains(&0) || logs.budget.is_cancelled() {
            return Vec::new();
        }
        self.compared += 1;
        let mut splits = Vec::new();
        let cuts = cuts(samples);
        let weight = if logs.stretch.is_some() { stretch_weight(samples, &cuts) } else { 1.0 };
        for cut in cuts {
            let hits = samples.each_ref().map(|sample| sample.over(cut));
            let floor = fisher::least_p_value(sizes, hits[0] + hits[1]);
            if floor > LEVEL {
                continue;
            }
            self.floors.push(floor);
            let weighed =
                |counts: [usize; 2]| counts.map(|it| (it as f64 * weight).round() as usize);
            let p_value = fisher::p_value(weighed(sizes), weighed(hits)).max(floor);
            let shares = [0, 1].map(|side| hits[side] as f64 / sizes[side] as f64);
            splits.extend((p_value <= LEVEL).then_some(Split { cut, shares, p_value }));
        }
        splits.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
        splits
    }

    /// The number of tests to correct for. It is Bonferroni's correction as Tarone improved it: a
    /// test that could never reach the corrected level, such as that of a rare event, is not counted.
    pub(super) fn tests(&self) -> usize {
        let mut floors = self.floors.clone();
        floors.sort_unstable_by(f64::total_cmp);
        let is_enough = |&tests: &usize| floors[tests] > LEVEL / tests as f64;
        (1..floors.len()).find(is_enough).unwrap_or(floors.len().max(1))
    }
}

impl Sum for Family {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut all, part| {
            all.compared += part.compared;
            all.floors.extend(part.floors);
            all
        })
    }
}

/// The cuts do not depend on which side has which value, so the tests stay exact.
fn cuts(samples: &[Sample; 2]) -> Vec<f64> {
    let [before, now] = samples.each_ref().map(|sample| sample.size);
    let fixed = CUTS.map(|share| (share * (before + now) as f64) as usize);
    // With these two, sides that do not overlap are parted exactly, however unequal their sizes.
    let overs = fixed.into_iter().chain([before, now]);
    let mut cuts: Vec<_> = overs.map(|over| pooled_cut(samples, over)).collect();
    // Having a thing at all is always tested.
    cuts.extend(samples.iter().any(|it| it.entries.len() < it.size).then_some(0.0));
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    cuts
}

/// How much of an independent unit a stretch is worth, where both logs have spells that outlast
/// one. A spell in only one of them is not held against it, as that is what an incident looks like.
fn stretch_weight(samples: &[Sample; 2], cuts: &[f64]) -> f64 {
    let of =
        |sample: &Sample| cuts.iter().map(|&cut| sample.autocorrelation(cut)).fold(0.0, f64::max);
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
            assert_eq!(Some(Family { compared: 0, floors }.tests()), plain);
        }
    }
}
