//! A statistical sample: the value of one subject in each unit of one side.

use super::logs::Side;

/// The value in one unit.
#[derive(Clone, Copy)]
pub(super) struct UnitValue {
    /// The unit's index among those of the sample.
    pub(super) place: u32,
    /// A step that shows the value.
    pub(super) step: u32,
    pub(super) value: f64,
}

/// The value of one subject in each unit of one side. Zeros may be left out.
pub(super) struct UnitValues {
    /// The stored values, in the order of their units.
    pub(super) entries: Vec<UnitValue>,
    /// The number of units. If it exceeds the number of entries, then the entries are all positive
    /// and the other units have the value 0.
    pub(super) size: usize,
    /// The entries' values, in ascending order.
    sorted: Vec<f64>,
}

impl UnitValues {
    pub(super) fn new(entries: Vec<UnitValue>, size: usize) -> Self {
        let mut sorted: Vec<_> = entries.iter().map(|entry| entry.value).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        Self { entries, size, sorted }
    }

    /// The mean of `values` in each unit that has any. `values` are (step, value) pairs in step
    /// order.
    pub(super) fn of_means(side: &Side<'_>, values: &[(u32, f64)]) -> Self {
        let entry = |(place, values): (u32, &[(u32, f64)])| {
            let greatest = values.iter().fold(values[0], |a, &b| if b.1 > a.1 { b } else { a });
            // Summing differences makes the mean of equal values exact, so ties stay ties.
            let below: f64 = values.iter().map(|it| greatest.1 - it.1).sum();
            UnitValue { place, step: greatest.0, value: greatest.1 - below / values.len() as f64 }
        };
        let entries: Vec<_> = (0..).zip(side.by_unit(values)).map(entry).collect();
        let size = entries.len();
        Self::new(entries, size)
    }

    /// A sample with 1 for each unit that has any of `steps`, which are in order, and 0 otherwise.
    pub(super) fn of_presence(side: &Side<'_>, steps: impl Iterator<Item = u32>) -> Self {
        let mut last = None;
        let entries =
            steps.map(|step| UnitValue { place: side.unit(step as usize), step, value: 1.0 });
        let firsts = entries.filter(|it| last.replace(it.place) != Some(it.place));
        Self::new(firsts.collect(), side.units.len())
    }

    /// The same units with new values. Zeros are not stored.
    pub(super) fn map(&self, mut value: impl FnMut(&UnitValue) -> f64) -> Self {
        let entries = self.entries.iter().map(|entry| UnitValue { value: value(entry), ..*entry });
        Self::new(entries.filter(|entry| entry.value > 0.0).collect(), self.size)
    }

    pub(super) fn sorted(&self) -> &[f64] {
        &self.sorted
    }

    /// The number of units with a value greater than `cut`.
    pub(super) fn over(&self, cut: f64) -> usize {
        self.sorted.len() - self.sorted.partition_point(|&value| value <= cut)
    }

    /// The least value that at least this share of the units do not exceed.
    pub(super) fn quantile(&self, share: f64) -> f64 {
        let rank = ((share * self.size as f64).ceil() as usize).max(1).min(self.size);
        rank.checked_sub(self.zeros() + 1).map_or(0.0, |index| self.sorted[index])
    }

    pub(super) fn sum(&self) -> f64 {
        self.sorted.iter().fold(0.0, |sum, value| sum + value)
    }

    pub(super) fn mean(&self) -> f64 {
        self.sum() / self.size as f64
    }

    /// The lag-1 autocorrelation of whether a unit exceeds `cut`, or 0 if that is negative.
    pub(super) fn autocorrelation(&self, cut: f64) -> f64 {
        let over = self.over(cut);
        if over == 0 || over == self.size {
            return 0.0;
        }
        let is_run = |it: &&[UnitValue]| {
            it[0].place + 1 == it[1].place && it[0].value > cut && it[1].value > cut
        };
        let runs = self.entries.windows(2).filter(is_run).count();
        let share = over as f64 / self.size as f64;
        ((runs as f64 / over as f64 - share) / (1.0 - share)).max(0.0)
    }

    fn zeros(&self) -> usize {
        self.size - self.sorted.len()
    }
}

/// From 0 for equal figures to 1 where one is 0 or their signs differ.
pub(super) fn relative_change([a, b]: [f64; 2]) -> f64 {
    if a == b { 0.0 } else { ((a - b).abs() / a.abs().max(b.abs())).min(1.0) }
}

#[cfg(test)]
mod tests {
    use spoor_model::rng::Rng;

    use super::*;

    #[test]
    fn quantiles_count_the_zeros_that_are_not_stored() {
        let mut rng = Rng::new(1);
        for _ in 0..500 {
            let mut plain: Vec<_> = (0..1 + rng.below(12)).map(|_| rng.below(4) as f64).collect();
            let entries =
                (0..).zip(&plain).map(|(place, &value)| UnitValue { place, step: 0, value });
            let sample =
                UnitValues::new(entries.filter(|it| it.value > 0.0).collect(), plain.len());
            plain.sort_by(f64::total_cmp);
            assert_eq!(sample.quantile(0.5), plain[(plain.len() - 1) / 2]);
        }
    }
}
