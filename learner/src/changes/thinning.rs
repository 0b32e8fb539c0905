//! Randomly subsamples occurrences until the units of both sides have equally many.
//!
//! A mean or a share of ten occurrences varies less than one of two. So if only the number of
//! occurrences changed, the units differ even though the occurrences do not. Thinning removes that
//! false difference.

use spoor_model::rng::Rng;

use super::logs::Logs;
use super::unit_values::UnitValues;

/// How many occurrences each unit keeps: no more than the unit of the same rank on the other side.
pub(super) fn quotas(counts: [&[u32]; 2]) -> [Vec<u32>; 2] {
    let ranked = counts.map(|counts| {
        let mut units: Vec<_> = (0..counts.len()).collect();
        units.sort_by_key(|&unit| counts[unit]);
        units
    });
    [0, 1].map(|side| {
        let (own, other) = (&ranked[side], &ranked[1 - side]);
        let mut quotas = counts[side].to_vec();
        for (rank, &unit) in own.iter().enumerate() {
            let peer = other[(2 * rank + 1) * other.len() / (2 * own.len())];
            quotas[unit] = quotas[unit].min(counts[1 - side][peer]);
        }
        quotas
    })
}

/// For each of `count` occurrences, whether it is among the `quota` that are kept.
pub(super) fn kept(count: u32, mut quota: u32, rng: &mut Rng) -> impl Iterator<Item = bool> {
    (1..=count).rev().map(move |left| {
        let is_kept = rng.below(left as usize) < quota as usize;
        quota -= u32::from(is_kept);
        is_kept
    })
}

/// The units' means of the `values` that are kept.
pub(super) fn means(logs: &Logs<'_>, values: &[Vec<(u32, f64)>; 2]) -> [UnitValues; 2] {
    let counts = [0, 1].map(|side| {
        Vec::from_iter(logs.sides[side].by_unit(&values[side]).map(|it| it.len() as u32))
    });
    let (quotas, mut rng) = (quotas([&counts[0], &counts[1]]), Rng::new(0));
    [0, 1].map(|side| {
        let mut are_kept = Vec::new();
        for (&count, &quota) in counts[side].iter().zip(&quotas[side]) {
            are_kept.extend(kept(count, quota, &mut rng));
        }
        let values = values[side].iter().zip(are_kept).filter(|it| it.1).map(|it| *it.0);
        UnitValues::of_means(&logs.sides[side], &Vec::from_iter(values))
    })
}
