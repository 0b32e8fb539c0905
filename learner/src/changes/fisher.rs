//! Fisher's exact test.

use libm::{exp, lgamma};

/// The two-sided p-value, as twice the smaller tail, for `hits` in two groups of these `sizes`.
pub(super) fn p_value(sizes: [usize; 2], hits: [usize; 2]) -> f64 {
    let is_first_higher = hits[0] as u64 * sizes[1] as u64 > hits[1] as u64 * sizes[0] as u64;
    let (high, low) = if is_first_higher { (0, 1) } else { (1, 0) };
    let [mut a, mut b, mut c, mut d] =
        [hits[high], sizes[high] - hits[high], hits[low], sizes[low] - hits[low]]
            .map(|it| it as f64);
    let first = exp(ln_choose(a, b) + ln_choose(c, d) - ln_choose(a + c, b + d));
    // Sums the tail: each table has one more hit in the higher group, until terms are negligible.
    let (mut term, mut sum) = (1.0, 1.0);
    while term > 1e-12 * sum {
        term *= b * c / ((a + 1.0) * (d + 1.0));
        sum += term;
        (a, b, c, d) = (a + 1.0, b - 1.0, c - 1.0, d + 1.0);
    }
    (2.0 * first * sum).min(1.0)
}

/// The lowest p-value that is possible with this total of `hits`.
pub(super) fn least_p_value(sizes: [usize; 2], hits: usize) -> f64 {
    let [first, second] = sizes.map(|size| size.min(hits));
    p_value(sizes, [first, hits - first]).min(p_value(sizes, [hits - second, second]))
}

/// The logarithm of the number of ways to take `taken` things and leave `left`.
fn ln_choose(taken: f64, left: f64) -> f64 {
    lgamma(taken + left + 1.0) - lgamma(taken + 1.0) - lgamma(left + 1.0)
}

#[cfg(test)]
mod tests {
    use spoor_model::rng::Rng;

    use super::*;

    fn choose(all: usize, taken: usize) -> u128 {
        (0..taken).fold(1, |ways, at| ways * all.saturating_sub(at) as u128 / (at + 1) as u128)
    }

    #[test]
    fn it_agrees_with_counting_every_table() {
        let mut rng = Rng::new(1);
        for _ in 0..2000 {
            let sizes = [1 + rng.below(50), 1 + rng.below(50)];
            let hits = sizes.map(|size| rng.below(size + 1));
            let all = hits[0] + hits[1];
            let ways = |first: usize| choose(sizes[0], first) * choose(sizes[1], all - first);
            let plain = |first: usize| {
                let tails = [0..=first, first..=all].map(|tail| tail.map(ways).sum::<u128>());
                let total = choose(sizes[0] + sizes[1], all);
                (2.0 * tails[0].min(tails[1]) as f64 / total as f64).min(1.0)
            };
            assert!(
                (p_value(sizes, hits) / plain(hits[0]) - 1.0).abs() < 1e-9,
                "{sizes:?} {hits:?}"
            );
            let least = (0..=all).filter(|&first| ways(first) > 0).map(plain).fold(1.0, f64::min);
            assert!((least_p_value(sizes, all) / least - 1.0).abs() < 1e-9, "{sizes:?} {all}");
        }
    }
}
