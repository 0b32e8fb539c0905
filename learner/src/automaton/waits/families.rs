//! Estimates a family's parameters from the moments of `count` waits. A few waits may lie close
//! together by chance, so the fitted variance is inflated for small samples.

use libm::{exp, log};
use spoor_model::automaton::{Distribution, Family, Moments};

/// A log-normal's mean is at most this multiple of the sample mean. Without the cap, waits from
/// seconds to weeks would get a fit that also expects centuries.
const MOST_MEAN: f64 = 1.5;

/// The exponential whose waits have this mean once they are rounded to ticks.
pub(super) fn exponential(mean: f64, tick: f64) -> Distribution {
    Distribution::exponential(tick / 2.0 / libm::asinh(tick / 2.0 / mean.max(tick / 1e3)))
}

fn lognormal(waits: Moments, count: f64) -> Family {
    let widest = 2.0 * (log(MOST_MEAN * waits.mean) - waits.log_mean);
    let variance = widened(waits.log_variance, count).min(widest);
    Family::LogNormal { median: exp(waits.log_mean), sigma: variance.sqrt().clamp(1e-3, 10.0) }
}

/// Fits a gamma. The shape is Minka's closed-form approximation of the maximum-likelihood shape.
fn gamma(waits: Moments, count: f64) -> Family {
    // For waits that lie close together, this gap is half the variance of their logarithms.
    let gap = widened(2.0 * (log(waits.mean) - waits.log_mean).max(0.0), count) / 2.0;
    let shape = (3.0 - gap + ((gap - 3.0) * (gap - 3.0) + 24.0 * gap).sqrt()) / (12.0 * gap);
    Family::Gamma { mean: waits.mean, shape: shape.clamp(1e-3, 1e6) }
}

/// Fits a log-normal and a gamma, and returns the one with the higher likelihood.
pub(super) fn likelier(waits: Moments, count: f64) -> Family {
    let (lognormal, gamma) = (lognormal(waits, count), gamma(waits, count));
    if gamma.mean_ln_pdf()(waits) > lognormal.mean_ln_pdf()(waits) { gamma } else { lognormal }
}

fn widened(variance: f64, count: f64) -> f64 {
    (count * variance + 0.25 / count) / (count - 1.0).max(0.5)
}
