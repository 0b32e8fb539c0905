//! The candidate distributions for a set of waits, and the evidence for each.

use libm::{exp, log1p};
use spoor_model::automaton::{Distribution, Family};

use super::families::likelier;
use super::histogram::{Bin, Histogram};
use super::mixture;

/// The maximum number of components in a mixture, not counting fixed waits.
const SMOOTH_PARTS: usize = 4;

/// Each parameter after the first must gain this many nats per wait, so that a very long log does
/// not get components that nobody would notice.
const LEAST_GAIN: f64 = 0.002;

/// The strength, as a number of waits, of the prior that shrinks an edge's mixture weights towards
/// its event's.
const PULL: f64 = 2.0;

/// A distribution with the evidence for it: its log-likelihood minus a penalty for its parameters.
#[derive(Clone)]
pub(super) struct Fit {
    pub(super) distribution: Distribution,
    pub(super) evidence: f64,
}

impl Fit {
    /// Penalises each parameter much as the Bayesian information criterion does.
    pub(super) fn penalised(distribution: Distribution, waits: &Histogram) -> Self {
        let part = |&(_, family): &(f64, Family)| {
            let numbers = match family {
                Family::Fixed(0.0) => return parameter_penalty(waits.count),
                Family::Fixed(_) => return 2.0 * parameter_penalty(waits.count),
                Family::Exponential { .. } => 2.0,
                Family::Gamma { .. } | Family::LogNormal { .. } => 3.0,
            };
            // A narrower component needs a more precise location, which costs more.
            numbers * parameter_penalty(waits.count)
                + log1p(2.0 / family.moments().log_variance.sqrt())
        };
        // Each component was charged for a weight, but the last weight follows from the others.
        let price =
            distribution.parts().iter().map(part).sum::<f64>() - parameter_penalty(waits.count);
        let evidence = waits.log_likelihood(&distribution) - price + LEAST_GAIN * waits.count;
        Self { evidence, distribution }
    }

    /// The best distribution fitted to `waits` alone, other than the plain exponential. A mixture
    /// of several continuous components is tried only if `may_mix`.
    pub(super) fn own(waits: &Histogram, may_mix: bool) -> Self {
        let (fixed, rest): (Vec<Bin>, Vec<Bin>) =
            waits.bins.iter().partition(|it| it.fixed.is_some());
        let fixed =
            fixed.iter().filter_map(|it| Some((it.count / waits.count, Family::Fixed(it.fixed?))));
        let Some(smooth) = Bin::joined(&rest) else {
            return Self::penalised(Distribution::mixture(fixed.collect()), waits);
        };
        let with_fixed = |part: &Distribution| {
            let parts =
                part.parts().iter().map(|&(share, it)| (share * smooth.count / waits.count, it));
            Self::penalised(Distribution::mixture(fixed.clone().chain(parts).collect()), waits)
        };
        let mut mixed = Distribution::from(likelier(smooth.moments, smooth.count));
        let mut best = with_fixed(&mixed);
        if let Some(all) = Bin::joined(&waits.bins).filter(|all| all.count > smooth.count) {
            best = best.or(with_fixed(&Distribution::exponential(smooth.moments.mean)));
            // On a coarse clock, the waits of 0 may be only the shortest of a smooth distribution.
            best = best.or(Self::penalised(likelier(all.moments, all.count).into(), waits));
        }
        while may_mix
            && mixed.parts().len() < SMOOTH_PARTS
            && let Some(grown) = mixture::grow(&mixed, &rest, parameter_penalty(waits.count))
        {
            best = best.or(with_fixed(&grown));
            mixed = grown;
        }
        best
    }

    /// Fits the distribution of the edge's event: unchanged, or with its weights refitted by EM.
    pub(super) fn shared(event: &Distribution, waits: &Histogram) -> Self {
        let as_it_is = Self { evidence: waits.log_likelihood(event), distribution: event.clone() };
        let mut parts = event.parts().to_vec();
        if parts.len() == 1 {
            return as_it_is;
        }
        let chances = |bin: &Bin| -> Vec<f64> {
            parts
                .iter()
                .map(|(_, family)| exp(family.ln_between(bin.low, bin.high)).max(1e-300))
                .collect()
        };
        let chances: Vec<_> = waits.bins.iter().map(chances).collect();
        for _ in 0..10 {
            let mut counts: Vec<f64> =
                event.parts().iter().map(|(share, _)| PULL * share).collect();
            for (bin, chances) in waits.bins.iter().zip(&chances) {
                let claims = parts.iter().zip(chances).map(|((share, _), chance)| share * chance);
                let scale = bin.count / claims.clone().sum::<f64>();
                counts.iter_mut().zip(claims).for_each(|(count, claim)| *count += scale * claim);
            }
            parts
                .iter_mut()
                .zip(counts)
                .for_each(|(part, count)| part.0 = count / (waits.count + PULL));
        }
        let price = 0.5 * (parts.len() - 1) as f64 * log1p(waits.count / PULL);
        let distribution = Distribution::mixture(parts);
        as_it_is.or(Self { evidence: waits.log_likelihood(&distribution) - price, distribution })
    }

    /// Returns the fit with more evidence, or `self` on a tie.
    pub(super) fn or(self, other: Self) -> Self {
        if other.evidence > self.evidence { other } else { self }
    }
}

fn parameter_penalty(waits: f64) -> f64 {
    0.5 * log1p(waits) + LEAST_GAIN * waits
}
