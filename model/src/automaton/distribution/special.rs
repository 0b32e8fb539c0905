//! Special functions, mostly as logarithms so that far tails stay precise. They are built on
//! `libm`, which gives the same bits on every machine.

use std::f64::consts::FRAC_1_SQRT_2;

use libm::{erfc, exp, expm1, lgamma, log, log1p};

/// ln √(2π).
pub(super) const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_7;

/// From this argument on, the asymptotic series of [`digamma`] and [`trigamma`] are good to 13
/// digits.
const LARGE: f64 = 20.0;

/// ln(eᵃ + eᵇ).
pub(super) fn ln_sum(a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low == f64::NEG_INFINITY { high } else { high + log1p(exp(low - high)) }
}

/// ln(eᵃ − eᵇ), or minus infinity unless `a` is the larger.
pub(super) fn ln_difference(a: f64, b: f64) -> f64 {
    if a > b { a + log(-expm1(b - a)) } else { f64::NEG_INFINITY }
}

/// The log-probability that a standard normal variable exceeds `z`.
pub(super) fn ln_normal_tail(z: f64) -> f64 {
    if z < 35.0 {
        return log(0.5 * erfc(z * FRAC_1_SQRT_2));
    }
    let small = 1.0 / (z * z);
    -0.5 * z * z - log(z) - LN_SQRT_TAU + log1p(small * (small * (3.0 - 15.0 * small) - 1.0))
}

/// The log-probabilities that a gamma variable of scale 1 is below `x`, and above it.
pub(super) fn ln_gamma_tails(shape: f64, x: f64) -> (f64, f64) {
    if x.is_infinite() {
        return (0.0, f64::NEG_INFINITY);
    }
    let front = shape * log(x) - x - lgamma(shape);
    if x < shape + 1.0 {
        // The power series of the lower tail.
        let (mut term, mut sum, mut next) = (1.0 / shape, 0.0, shape);
        while term > 1e-16 * sum {
            sum += term;
            next += 1.0;
            term *= x / next;
        }
        let lower = (front + log(sum)).min(0.0);
        return (lower, ln_difference(0.0, lower));
    }
    // Legendre's continued fraction for the upper tail, by Lentz's method.
    let mut denominator = x + 1.0 - shape;
    let (mut fraction, mut forward, mut backward) = (denominator, denominator, 0.0);
    for depth in (1..10_000).map(f64::from) {
        let numerator = depth * (shape - depth);
        denominator += 2.0;
        forward = denominator + numerator / forward;
        backward = 1.0 / (denominator + numerator * backward);
        fraction *= forward * backward;
        if (forward * backward - 1.0).abs() < 1e-15 {
            break;
        }
    }
    let upper = front - log(fraction);
    (ln_difference(0.0, upper), upper)
}

/// The derivative of ln Γ.
pub(super) fn digamma(x: f64) -> f64 {
    if x < LARGE {
        return digamma(x + 1.0) - 1.0 / x;
    }
    let s = 1.0 / (x * x);
    log(x) - 0.5 / x - s * (1.0 / 12.0 - s * (1.0 / 120.0 - s * (1.0 / 252.0 - s / 240.0)))
}

/// The derivative of [`digamma`].
pub(super) fn trigamma(x: f64) -> f64 {
    let s = 1.0 / (x * x);
    if x < LARGE {
        return trigamma(x + 1.0) + s;
    }
    (1.0 + 0.5 / x + s * (1.0 / 6.0 - s * (1.0 / 30.0 - s * (1.0 / 42.0 - s / 30.0)))) / x
}
