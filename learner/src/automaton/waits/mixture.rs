//! Mixtures of log-normals and gammas, grown one component at a time and fitted by
//! expectation-maximisation (EM).

use libm::{exp, log};
use spoor_model::automaton::{Distribution, Family, Moments};

use super::families::likelier;
use super::histogram::Bin;

const ROUNDS: usize = 40;

/// EM stops when no weight changes by more than this.
const SETTLED: f64 = 2e-4;

/// A new component needs at least this many waits.
const LEAST_WAITS: f64 = 4.0;

/// Adds a component where `bins` most exceed what `mixture` expects. Returns `None` unless that
/// gains more than `least_gain` nats.
pub(super) fn grow(mixture: &Distribution, bins: &[Bin], least_gain: f64) -> Option<Distribution> {
    let total: f64 = bins.iter().map(|bin| bin.count).sum();
    let edges: Vec<_> =
        bins.iter().map(|bin| (mixture.cdf(bin.low), mixture.cdf(bin.high))).collect();
    let mut best = (least_gain, None);
    for first in 0..bins.len() {
        let mut count = 0.0;
        for last in first..bins.len() {
            count += bins[last].count;
            let (seen, expected) = (count / total, (edges[last].1 - edges[first].0).max(1e-12));
            // The chi-square statistic is an upper bound on the gain, and much quicker to compute.
            let bound =
                total * (seen - expected) * (seen - expected) / (expected * (1.0 - expected));
            if count < LEAST_WAITS || seen <= expected || count == total || bound < best.0 {
                continue;
            }
            let gain = count * log(seen / expected)
                + (total - count) * log((1.0 - seen) / (1.0 - expected));
            if gain > best.0 {
                best = (gain, Some((first..=last, (seen - expected) / (1.0 - expected))));
            }
        }
    }
    let (window, share) = best.1?;
    let excess = Bin::joined(&bins[window])?;
    let old = mixture.parts().iter().map(|&(old, family)| (old * (1.0 - share), family));
    let mut parts: Vec<_> = old.chain([(share, likelier(excess.moments, excess.count))]).collect();
    for _ in 0..ROUNDS {
        let next = improve(&parts, bins, total)?;
        let is_settled = parts.iter().zip(&next).all(|(old, new)| (old.0 - new.0).abs() < SETTLED);
        parts = next;
        if is_settled {
            break;
        }
    }
    Some(Distribution::mixture(parts))
}

/// Runs one round of EM. Returns `None` if a component is left with less than one wait.
fn improve(parts: &[(f64, Family)], bins: &[Bin], total: f64) -> Option<Vec<(f64, Family)>> {
    let densities: Vec<_> =
        parts.iter().map(|(share, it)| (log(*share), it.mean_ln_pdf())).collect();
    // For each component: its number of waits, their sum, the sum of their logarithms, and the sum
    // of their squared logarithms.
    let mut sums = vec![[0.0; 4]; parts.len()];
    let mut claims = vec![0.0; parts.len()];
    for &Bin { count, moments, .. } in bins {
        for (claim, (ln_share, density)) in claims.iter_mut().zip(&densities) {
            *claim = ln_share + density(moments);
        }
        let top = claims.iter().copied().fold(f64::MIN, f64::max);
        claims.iter_mut().for_each(|claim| *claim = exp(*claim - top));
        let scale = count / claims.iter().sum::<f64>();
        let Moments { mean, log_mean, log_variance } = moments;
        let terms = [1.0, mean, log_mean, log_mean * log_mean + log_variance];
        for (sums, claim) in sums.iter_mut().zip(&claims) {
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * claim * term);
        }
    }
    let refit = |sums: [f64; 4]| {
        let (count, [_, mean, log_mean, square]) = (sums[0], sums.map(|sum| sum / sums[0]));
        let waits =
            Moments { mean, log_mean, log_variance: (square - log_mean * log_mean).max(0.0) };
        (count >= 1.0).then(|| (count / total, likelier(waits, count)))
    };
    sums.into_iter().map(refit).collect()
}
