//! The parametric families of wait distributions.

use libm::{exp, log};

use super::special::{
    LN_SQRT_TAU, digamma, ln_difference, ln_gamma_tails, ln_normal_tail, trigamma,
};
use crate::rng::Rng;

/// A density is treated as constant across an interval shorter than this share of the wait.
const NARROW: f64 = 1e-6;

/// A wait distribution that is not a mixture. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Exponential {
        mean: f64,
    },
    /// A `shape` of 1 is exponential, and a larger one keeps closer to the mean.
    Gamma {
        mean: f64,
        shape: f64,
    },
    /// `sigma` is the standard deviation of the wait's natural logarithm.
    LogNormal {
        median: f64,
        sigma: f64,
    },
    /// Always this long. An instant is a fixed wait of 0.
    Fixed(f64),
}

/// The sufficient statistics of some waits: all that a family's mean log-density over them depends
/// on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    pub mean: f64,
    /// The mean and the variance of the waits' logarithms.
    pub log_mean: f64,
    pub log_variance: f64,
}

impl Family {
    pub const INSTANT: Self = Self::Fixed(0.0);

    /// The family's name in a spec.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exponential { .. } => "exponential",
            Self::Gamma { .. } => "gamma",
            Self::LogNormal { .. } => "lognormal",
            Self::Fixed(0.0) => "instant",
            Self::Fixed(_) => "fixed",
        }
    }

    pub fn mean(self) -> f64 {
        self.moments().mean
    }

    /// The wait, if it is constant.
    pub fn fixed(self) -> Option<f64> {
        if let Self::Fixed(seconds) = self { Some(seconds) } else { None }
    }

    pub fn moments(self) -> Moments {
        let (mean, log_mean, log_variance) = match self {
            Self::Exponential { mean } => return Self::Gamma { mean, shape: 1.0 }.moments(),
            Self::Gamma { mean, shape } => {
                (mean, digamma(shape) + log(mean / shape), trigamma(shape))
            }
            Self::LogNormal { median, sigma } => {
                (median * exp(sigma * sigma / 2.0), log(median), sigma * sigma)
            }
            Self::Fixed(seconds) => (seconds, log(seconds), 0.0),
        };
        Moments { mean, log_mean, log_variance }
    }

    /// Returns a function from the moments of some waits to their mean log-density. A fixed wait
    /// has no density.
    pub fn mean_ln_pdf(self) -> impl Fn(Moments) -> f64 {
        // Each density is c · xᵃ · exp(−rate · x − steepness · (ln x − centre)²).
        let (ln_c, a, rate, steepness, centre) = match self {
            Self::Exponential { mean } => (-log(mean), 0.0, 1.0 / mean, 0.0, 0.0),
            Self::Gamma { mean, shape } => (
                shape * log(shape / mean) - libm::lgamma(shape),
                shape - 1.0,
                shape / mean,
                0.0,
                0.0,
            ),
            Self::LogNormal { median, sigma } => {
                (-log(sigma) - LN_SQRT_TAU, -1.0, 0.0, 0.5 / (sigma * sigma), log(median))
            }
            Self::Fixed(_) => (f64::NEG_INFINITY, 0.0, 0.0, 0.0, 0.0),
        };
        move |Moments { mean, log_mean, log_variance }| {
            let square = (log_mean - centre) * (log_mean - centre) + log_variance;
            ln_c + a * log_mean - rate * mean - steepness * square
        }
    }

    pub(super) fn ln_pdf(self, seconds: f64) -> f64 {
        let log_mean = log(seconds.max(f64::MIN_POSITIVE));
        self.mean_ln_pdf()(Moments { mean: seconds, log_mean, log_variance: 0.0 })
    }

    /// The logarithm of the probability of a wait that rounds to the same tick, divided by the
    /// tick.
    pub(super) fn ln_density(self, seconds: f64, tick: f64) -> f64 {
        let ticks = (seconds / tick).round();
        match self {
            Self::Fixed(at) if (at / tick).round() == ticks => -log(tick),
            _ if ticks * NARROW > 1.0 => self.ln_pdf(ticks * tick),
            _ => self.ln_between((ticks - 0.5) * tick, (ticks + 0.5) * tick) - log(tick),
        }
    }

    /// The log-probability of a wait from `low` up to `high`.
    pub fn ln_between(self, low: f64, high: f64) -> f64 {
        if let Self::Fixed(at) = self {
            return log(f64::from((low..high).contains(&at)));
        }
        if high - low < NARROW * low {
            return self.ln_pdf((low + high) / 2.0) + log(high - low);
        }
        let ((below_low, above_low), (below_high, above_high)) =
            (self.ln_tails(low), self.ln_tails(high));
        // The smaller tail is more precise.
        match below_high < above_low {
            true => ln_difference(below_high, below_low),
            false => ln_difference(above_low, above_high),
        }
    }

    /// The log-probabilities of a wait of at most `seconds`, and of at least `seconds`.
    pub(super) fn ln_tails(self, seconds: f64) -> (f64, f64) {
        match self {
            Self::Fixed(at) => (log(f64::from(at <= seconds)), log(f64::from(at >= seconds))),
            _ if seconds <= 0.0 => (f64::NEG_INFINITY, 0.0),
            Self::Exponential { mean } => (ln_difference(0.0, -seconds / mean), -seconds / mean),
            Self::Gamma { mean, shape } => ln_gamma_tails(shape, seconds * shape / mean),
            Self::LogNormal { median, sigma } => {
                let z = (log(seconds) - log(median)) / sigma;
                (ln_normal_tail(-z), ln_normal_tail(z))
            }
        }
    }

    pub(super) fn sample(self, rng: &mut Rng) -> f64 {
        match self {
            Self::Exponential { mean } => rng.exponential() * mean,
            Self::Gamma { mean, shape } => rng.gamma(shape) * mean / shape,
            Self::LogNormal { median, sigma } => median * exp(sigma * rng.normal()),
            Self::Fixed(seconds) => seconds,
        }
    }

    /// An error message and a hint, if the parameters are invalid.
    pub(super) fn fault(self) -> Option<(&'static str, &'static str)> {
        let is_length = |seconds: f64| seconds > 0.0 && seconds.is_finite();
        Some(match self {
            Self::Exponential { mean } | Self::Gamma { mean, .. } if !is_length(mean) => (
                "a mean must be positive and finite",
                "write `wait instant` for no time, or leave out `mean` for an edge that has no duration",
            ),
            Self::LogNormal { median, .. } if !is_length(median) => {
                ("a median must be positive and finite", "write `instant` for no time")
            }
            Self::Gamma { shape, .. } if !(1e-3..=1e6).contains(&shape) => (
                "a shape must be from 0.001 to 1000000",
                "1 is exponential, and a larger shape keeps closer to the mean",
            ),
            Self::LogNormal { sigma, .. } if !(1e-3..=10.0).contains(&sigma) => (
                "a sigma must be from 0.001 to 10",
                "at 0.7, two thirds of the waits lie between half the median and twice it",
            ),
            Self::Fixed(seconds) if seconds != 0.0 && !is_length(seconds) => {
                ("a fixed wait must be finite, and not negative", "write `instant` for no time")
            }
            _ => return None,
        })
    }
}
