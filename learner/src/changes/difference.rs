//! Turns a significant split into statistics that describe it, unless the change is too small.

use super::change::{Difference, Example, Figure};
use super::family::{Split, TestFamily, rises};
use super::logs::Logs;
use super::thinning;
use super::unit_values::{UnitValues, relative_change};

/// A change is reported only if one figure is at least this many times the other.
const SMALLEST_RATIO: f64 = 1.2;

/// The two sides' samples of one subject, with their significant splits.
pub(super) struct Comparison<'a> {
    logs: &'a Logs<'a>,
    samples: &'a [UnitValues; 2],
    splits: Vec<Split>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(
        logs: &'a Logs<'a>,
        samples: &'a [UnitValues; 2],
        family: &mut TestFamily,
    ) -> Self {
        Self { logs, samples, splits: family.test(logs, samples, None) }
    }

    /// Compares samples of means or shares. A split must also hold in the `thinned` samples.
    pub(super) fn with_thinning(
        logs: &'a Logs<'a>,
        samples: &'a [UnitValues; 2],
        thinned: &dyn Fn() -> [UnitValues; 2],
        family: &mut TestFamily,
    ) -> Self {
        Self { logs, samples, splits: family.test(logs, samples, Some(thinned)) }
    }

    /// Describes the change, for samples that count an event.
    pub(super) fn of_counts(&self) -> Option<Difference> {
        if self.logs.stretch.is_some() {
            let steps = |side: usize| self.logs.sides[side].set.step_count() as f64;
            return self.of_step_shares([0, 1].map(|side| self.samples[side].sum() / steps(side)));
        }
        let (split, size) = self.shifted()?;
        let means = self.samples.each_ref().map(UnitValues::mean);
        Some(match split.cut {
            0.0 => self.describe(split, 1.0, Figure::Units, split.shares),
            _ if agrees_with_split(split, means) => self.describe(split, size, Figure::Mean, means),
            cut => self.describe(split, size, Figure::Over(cut), split.shares),
        })
    }

    /// Describes the change, for samples of the share of a unit's occasions that have some outcome.
    pub(super) fn of_shares(&self) -> Option<Difference> {
        let split = *self.splits.first()?;
        if self.samples.iter().flat_map(|it| &it.entries).any(|entry| entry.value != 1.0) {
            return self.of_step_shares(self.samples.each_ref().map(UnitValues::mean));
        }
        is_large(share_change(split.shares))
            .then(|| self.describe(split, 1.0, Figure::Units, split.shares))
    }

    /// Tests and describes the change, for samples of each unit's mean of `values`. Also returns
    /// the quantile level at which the sides differ.
    pub(super) fn of_numbers(
        logs: &'a Logs<'a>,
        samples: &'a [UnitValues; 2],
        values: &[Vec<(u32, f64)>; 2],
        family: &mut TestFamily,
    ) -> Option<(Difference, f64)> {
        let this = Self::with_thinning(logs, samples, &|| thinning::means(logs, values), family);
        let (split, size) = this.shifted()?;
        let medians = values.each_ref().map(|values| median(values));
        let difference = match agrees_with_split(split, medians) {
            true => this.describe(split, size, Figure::Median, medians),
            false => this.describe(split, size, Figure::Over(split.cut), split.shares),
        };
        Some((difference, level(split)))
    }

    fn of_step_shares(&self, shares: [f64; 2]) -> Option<Difference> {
        let split = *self.splits.iter().find(|split| rises(split.shares) == rises(shares))?;
        let size = share_change(shares);
        is_large(size).then(|| self.describe(split, size, Figure::Steps, shares))
    }

    /// The most significant split where enough units crossed the cut and moved far enough, with the
    /// relative size of that shift.
    fn shifted(&self) -> Option<(Split, f64)> {
        self.splits.iter().find_map(|&split| {
            let size = relative_change(self.samples.each_ref().map(|it| it.quantile(level(split))));
            (is_large(size) && is_large(share_change(split.shares))).then_some((split, size))
        })
    }

    fn describe(&self, split: Split, size: f64, figure: Figure, figures: [f64; 2]) -> Difference {
        let sides = self.samples.iter().zip(&self.logs.sides);
        let reach =
            sides.map(|(it, side)| it.size as f64 / side.units.len() as f64).fold(0.0, f64::max);
        let effect = reach * (split.shares[1] - split.shares[0]).abs() * size;
        let [before, now] = figures;
        Difference {
            figure,
            before,
            now,
            effect,
            p_value: split.p_value,
            example: Some(self.example(split)),
        }
    }

    /// Picks an example from the median unit among those that exceed the cut.
    fn example(&self, split: Split) -> Example {
        let is_now = rises(split.shares);
        let side = usize::from(is_now);
        let sample = &self.samples[side];
        let typical = sample.quantile(1.0 - split.shares[side] / 2.0 + 0.25 / sample.size as f64);
        let entry = sample.entries.iter().find(|entry| entry.value == typical);
        let (trace, step) = self.logs.sides[side].locate(entry.map_or(0, |it| it.step as usize));
        Example { is_now, trace, step }
    }
}

/// Whether a relative change is worth reporting.
pub(super) fn is_large(change: f64) -> bool {
    change >= 1.0 - 1.0 / SMALLEST_RATIO
}

/// The relative change in a share or in its complement, whichever is larger. A fall from 99% to 98%
/// doubles the complement.
fn share_change(shares: [f64; 2]) -> f64 {
    relative_change(shares).max(relative_change(shares.map(|share| 1.0 - share)))
}

fn agrees_with_split(split: Split, figures: [f64; 2]) -> bool {
    rises(figures) == rises(split.shares) && is_large(relative_change(figures))
}

/// A quantile level whose value exceeds the cut on one side and not on the other.
fn level(split: Split) -> f64 {
    1.0 - (split.shares[0] + split.shares[1]) / 2.0
}

fn median(values: &[(u32, f64)]) -> f64 {
    let mut values: Vec<_> = values.iter().map(|it| it.1).collect();
    let middles = [(values.len() - 1) / 2, values.len() / 2];
    let [low, high] = middles.map(|at| *values.select_nth_unstable_by(at, f64::total_cmp).1);
    low.midpoint(high)
}
