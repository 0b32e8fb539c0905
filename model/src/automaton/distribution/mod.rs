//! The distribution of an edge's wait: one [`Family`], or a mixture of a few.

mod divergence;
mod family;
mod special;
mod text;

pub use family::{Family, Moments};

use crate::limits;
use crate::rng::Rng;
use special::ln_sum;

/// The tick, in seconds, of an automaton that declares no clock. No time in a trace is finer.
const NANOSECOND: f64 = 1e-9;

/// The distribution of a wait, in seconds. It displays as it is written after an edge's `prob`.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution(Vec<(f64, Family)>);

impl From<Family> for Distribution {
    fn from(family: Family) -> Self {
        Self(vec![(1.0, family)])
    }
}

impl Distribution {
    pub fn exponential(mean: f64) -> Self {
        Family::Exponential { mean }.into()
    }

    /// A mixture of weighted components. An automaton checks that the weights sum to 1.
    pub fn mixture(parts: Vec<(f64, Family)>) -> Self {
        Self(parts)
    }

    pub fn parts(&self) -> &[(f64, Family)] {
        &self.0
    }

    /// The distribution's family, or `None` for a mixture.
    pub fn only(&self) -> Option<Family> {
        if let [(_, family)] = self.0[..] { Some(family) } else { None }
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().map(|(share, family)| share * family.mean()).sum()
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// The shortest wait that this share of all waits does not exceed.
    pub fn quantile(&self, share: f64) -> f64 {
        let holds =
            |&at: &f64| 1.0 - libm::exp(self.ln_at_least(at)) < share && share <= self.cdf(at);
        self.fixed_waits().find(holds).unwrap_or_else(|| {
            let (mut low, mut high) = (-700.0, 700.0);
            for _ in 0..56 {
                let middle = (low + high) / 2.0;
                *(if self.cdf(libm::exp(middle)) < share { &mut low } else { &mut high }) = middle;
            }
            libm::exp(high)
        })
    }

    /// The probability of a wait of at most `seconds`.
    pub fn cdf(&self, seconds: f64) -> f64 {
        libm::exp(self.ln_at_most(seconds)).min(1.0)
    }

    /// The logarithm of [`Self::cdf`]. It stays finite where the probability itself underflows to
    /// 0.
    pub fn ln_at_most(&self, seconds: f64) -> f64 {
        self.ln_mixed(|family| family.ln_tails(seconds).0)
    }

    /// The log-probability of a wait of `seconds` or more.
    pub fn ln_at_least(&self, seconds: f64) -> f64 {
        self.ln_mixed(|family| family.ln_tails(seconds).1)
    }

    /// The log-probability of a wait from `low` up to `high`.
    pub fn ln_between(&self, low: f64, high: f64) -> f64 {
        self.ln_mixed(|family| family.ln_between(low, high))
    }

    /// The logarithm of the density per second: the probability of a wait that rounds to the same
    /// tick as `seconds`, divided by the tick. This gives a fixed wait a density too. Without a
    /// `clock` the tick is a nanosecond, and an exponential has its ordinary density.
    pub fn ln_density(&self, seconds: f64, clock: Option<f64>) -> f64 {
        self.ln_mixed(|family| match family {
            Family::Exponential { .. } if clock.is_none() => family.ln_pdf(seconds),
            _ => family.ln_density(seconds, clock.unwrap_or(NANOSECOND)),
        })
    }

    pub fn sample(&self, rng: &mut Rng) -> f64 {
        let mut left = if self.0.len() > 1 { rng.unit() } else { 0.0 };
        let picked = self.0.iter().find(|(share, _)| {
            left -= share;
            left < 0.0
        });
        picked.or(self.0.last()).map_or(0.0, |(_, family)| family.sample(rng))
    }

    /// An error message and a hint, if the distribution is invalid.
    pub(super) fn fault(&self, tolerance: f64) -> Option<(String, &'static str)> {
        let (count, limit) = (self.0.len(), limits::MIXTURE_PARTS);
        let total: f64 = self.0.iter().map(|(share, _)| share).sum();
        if count > limit {
            let message = format!("the wait has {count} parts, past the limit of {limit}");
            Some((message, "merge parts that are alike"))
        } else if !self.0.iter().all(|&(share, _)| share > 0.0) {
            Some((
                "each part of a wait needs a share above 0".into(),
                "drop the part, or raise its share",
            ))
        } else if (total - 1.0).abs() > tolerance {
            let total = crate::spelling::rough_number(100.0 * total, 6);
            let message = format!("the parts of the wait sum to {total}%, not 100%");
            Some((message, "give each part a share, as in `wait 30% instant + 70% fixed(1m)`"))
        } else {
            let (message, hint) = self.0.iter().find_map(|(_, family)| family.fault())?;
            Some((message.into(), hint))
        }
    }

    fn fixed_waits(&self) -> impl Iterator<Item = f64> {
        self.0.iter().filter_map(|(_, family)| family.fixed())
    }

    /// The logarithm of the weighted sum of the components' probabilities.
    fn ln_mixed(&self, ln_chance: impl Fn(Family) -> f64) -> f64 {
        let terms = self.0.iter().map(|&(share, family)| libm::log(share) + ln_chance(family));
        terms.fold(f64::NEG_INFINITY, ln_sum)
    }
}
