//! Chooses the thresholds (cuts) at which values are tested. The cuts depend only on the pooled
//! values of both sides, so the tests stay exact.

use std::collections::BTreeMap;

use super::unit_values::{UnitValues, relative_change};

/// The fixed cuts are placed so that these shares of all units exceed them, ignoring ties.
const SHARES: [f64; 5] = [0.9, 0.75, 0.5, 0.25, 0.1];

/// Returns the cuts in ascending order.
pub(super) fn cuts(samples: &[UnitValues; 2]) -> Vec<f64> {
    let [before, now] = samples.each_ref().map(|sample| sample.size);
    let mut pooled = samples.each_ref().map(UnitValues::sorted).concat();
    pooled.sort_by(f64::total_cmp);
    let zeros = before + now - pooled.len();
    let fixed = SHARES.map(|share| (share * (before + now) as f64) as usize);
    // These two cuts exactly separate sides that do not overlap, however unequal their sizes.
    let overs = fixed.into_iter().chain([before, now]);
    let mut cuts: Vec<_> =
        overs.map(|over| pooled.iter().nth_back(over).copied().unwrap_or(0.0)).collect();
    // A cut at 0 tests presence against absence.
    cuts.extend((zeros > 0).then_some(0.0));
    cuts.extend(widest_gaps(&pooled, zeros));
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    cuts
}

/// The value below the widest gap in each band of ranks from either end: 2 to 7, 8 to 31, and so
/// on. These cuts exactly separate an outlying tail of any size.
fn widest_gaps(sorted: &[f64], zeros: usize) -> impl Iterator<Item = f64> {
    let mut bands = BTreeMap::new();
    for (index, pair) in sorted.windows(2).enumerate().filter(|it| it.1[0] < it.1[1]) {
        let (under, over) = (zeros + index + 1, sorted.len() - index - 1);
        let Some(band) = (under.min(over) / 2).checked_ilog2() else { continue };
        let gap = (relative_change([pair[0], pair[1]]), pair[0]);
        let widest = bands.entry((under < over, band / 2)).or_insert(gap);
        if gap.0 > widest.0 {
            *widest = gap;
        }
    }
    bands.into_values().map(|gap| gap.1)
}
