//! The means of exponential edges.
//!
//! Each edge's mean is shrunk towards its symbol's mean, and each symbol's towards the overall
//! mean. This matters for rare edges, as the loss from an exponential's mean being too short is
//! unbounded.

use spoor_model::SymbolId;

use crate::automaton::flat_traces::FlatTraces;
use crate::automaton::graph::Edge;
use crate::automaton::step_stats::{StepStats, Sums};

/// A loss within this many standard errors may be chance. It is generous, as the tails are heavy.
const STANDARD_ERRORS: f64 = 3.0;

/// A mean is taken to be at least a tick divided by this. Waits of 0 say little about less.
const SHORTEST: f64 = 100.0;

pub(super) struct Means {
    /// The mean for each outcome, or `None` if the outcome never has a duration.
    usual: Vec<Option<f64>>,
    /// The strength of the shrinkage of an edge's mean, as a number of pseudo-observations.
    weight: f64,
    tick: f64,
}

/// Some durations, and the prior mean that their mean is shrunk towards.
struct Durations<'a> {
    tally: &'a StepStats,
    prior: f64,
}

impl Means {
    pub(super) fn fit<'a>(sample: &FlatTraces, edges: impl Iterator<Item = &'a Edge>) -> Self {
        let overall = sample.mean();
        let symbols = sample.totals.iter().map(|tally| Durations::new(tally, overall));
        let pull = choose_weight(&symbols.clone().flatten().collect::<Vec<_>>(), sample.tick);
        let usual: Vec<_> = symbols.map(|group| Some(group?.mean(pull))).collect();
        let edges = edges.filter_map(|edge| Durations::of(edge, &usual));
        let weight = choose_weight(&edges.collect::<Vec<_>>(), sample.tick);
        Self { usual, weight, tick: sample.tick }
    }

    pub(super) fn usual(&self, outcome: SymbolId) -> Option<f64> {
        self.usual[outcome as usize]
    }

    /// The edge's shrunk mean, or `None` if its steps have no durations, as is common for first
    /// steps and ends. The result stays within the error of the edge's own mean, so an edge that
    /// clearly differs keeps its mean.
    pub(super) fn mean(&self, edge: &Edge) -> Option<f64> {
        let pulled = Durations::of(edge, &self.usual)?.mean(self.weight);
        let (own, count) = (edge.tally.mean()?, f64::from(edge.tally.timed));
        let error = libm::exp(1.0 / count.sqrt() + 2.0 / count);
        Some(pulled.clamp(own / error, own.max(self.tick / count) * error))
    }
}

impl<'a> Durations<'a> {
    fn new(tally: &'a StepStats, prior: Option<f64>) -> Option<Self> {
        prior.filter(|_| tally.timed > 0).map(|prior| Self { tally, prior })
    }

    fn of(edge: &'a Edge, usual: &[Option<f64>]) -> Option<Self> {
        Self::new(&edge.tally, usual[edge.outcome as usize])
    }

    fn mean(&self, weight: f64) -> f64 {
        (self.tally.waits.sum + weight * self.prior) / (f64::from(self.tally.timed) + weight)
    }

    /// Leave-one-out log-densities, each with the number of durations that it represents. The
    /// longest duration, which dominates the sum, is taken exactly, and the rest at their mean.
    fn leave_one_out(&self, weight: f64, tick: f64) -> [(f64, f64); 2] {
        let StepStats { timed, waits: Sums { sum, .. }, longest, .. } = *self.tally;
        let others = f64::from(timed - 1);
        let density = |seconds: f64| {
            let mean =
                ((sum - seconds + weight * self.prior) / (others + weight)).max(tick / SHORTEST);
            -libm::log(mean) - seconds / mean
        };
        [(density(longest), 1.0), (density((sum - longest) / others.max(1.0)), others)]
    }
}

/// Chooses the strongest shrinkage whose leave-one-out score is about as good as the best. A few
/// long durations decide which is best, and too little shrinkage costs far more than too much.
fn choose_weight(groups: &[Durations], tick: f64) -> f64 {
    let steps = |weight| groups.iter().flat_map(move |group| group.leave_one_out(weight, tick));
    let weights = (-20..=4).map(|power| libm::exp2(f64::from(power)));
    let score = |weight| steps(weight).map(|(density, count)| density * count).sum::<f64>();
    let scored = weights.clone().map(|weight| (score(weight), weight));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, weight)| weight);
    let is_as_good = |&weight: &f64| {
        let (mut loss, mut variance) = (0.0, 0.0);
        for ((at_best, count), (here, _)) in steps(best).zip(steps(weight)) {
            loss += count * (at_best - here);
            variance += count * (at_best - here) * (at_best - here);
        }
        loss <= STANDARD_ERRORS * variance.sqrt()
    };
    weights.filter(|&weight| weight > best).take_while(is_as_good).last().unwrap_or(best)
}
