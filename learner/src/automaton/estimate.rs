//! The default method's probabilities. How far to smooth them is read from the data, as
//! the amount that best predicts each step from all the others.

use libm::log;
use spoor_model::Budget;

use super::graph::{Edge, Graph};
use super::sample::Sample;
use super::waits::Waits;
use super::write::{Estimate, FittedState};

/// Estimates the safe states, and then the ground state.
pub(super) fn fit(sample: &Sample, graph: &Graph, budget: &Budget) -> Vec<FittedState> {
    let novelty = Novelty::fit(sample, graph);
    let waits = Waits::fit(sample, graph, budget);
    let fit_state = |state: usize| {
        let (visits, seen) = (graph.states[state].suffixes.len() as f64, graph.edges(state).len());
        let unseen = sample.totals.len() - seen;
        let Novelty { weight, discount } = if unseen > 0 { novelty } else { Novelty::NONE };
        let kept = |edge: &Edge| f64::from(edge.tally.count) - discount;
        // On a handful of steps all are novel, but what was seen is still likelier than what was not.
        let rarest = graph.edges(state).map(kept).fold(f64::INFINITY, f64::min);
        let novel = ((weight + discount * seen as f64) / unseen.max(1) as f64).min(rarest / 2.0);
        let total = visits - discount * seen as f64 + novel * unseen as f64;
        let mut fitted = blank_state(sample, &waits, novel / total);
        for edge in graph.edges(state) {
            let probability = kept(edge) / total;
            fitted.set(
                sample,
                edge.outcome,
                edge.to,
                Estimate { probability, wait: waits.of(edge) },
            );
        }
        fitted
    };
    (0..graph.states.len()).map(fit_state).chain([ground(sample, graph, &waits)]).collect()
}

/// The ground state reads symbols by their overall frequency, until one that mostly leads to the
/// same state. So one odd step does not spoil the score of all that follow it.
fn ground(sample: &Sample, graph: &Graph, waits: &Waits) -> FittedState {
    let targets = graph.usual_targets();
    let total = (sample.len() + sample.totals.len()) as f64;
    let mut fitted = blank_state(sample, waits, 1.0 / total);
    for (outcome, tally) in (0..).zip(&sample.totals).filter(|(_, tally)| tally.count > 0) {
        let probability = (f64::from(tally.count) + 1.0) / total;
        let estimate = Estimate { probability, wait: waits.usual(outcome) };
        let (to, share) = targets[outcome as usize];
        fitted.set(sample, outcome, (share > 0.5).then_some(to), estimate);
    }
    fitted
}

/// A state that has shown nothing yet, and gives each outcome this probability.
fn blank_state(sample: &Sample, waits: &Waits, probability: f64) -> FittedState {
    let end = Estimate { probability, wait: waits.usual(sample.end()) };
    FittedState::new(Estimate { probability, wait: waits.overall() }, end)
}

/// How much probability a state keeps for outcomes that it never showed: `weight` visits' worth,
/// and `discount` of a visit for each outcome that it did show (a Pitman-Yor process).
#[derive(Clone, Copy)]
struct Novelty {
    weight: f64,
    discount: f64,
}

impl Novelty {
    const NONE: Self = Self { weight: 0.0, discount: 0.0 };

    fn fit(sample: &Sample, graph: &Graph) -> Self {
        let weights = (-3..=4).map(|power| libm::exp2(f64::from(power)));
        let grid = weights.flat_map(|weight| {
            (0..5).map(move |fifths| Self { weight, discount: f64::from(fifths) / 5.0 })
        });
        let open = |&state: &usize| graph.edges(state).len() < sample.totals.len();
        let score = |novelty: Self| -> f64 {
            (0..graph.states.len()).filter(open).map(|state| novelty.left_out(graph, state)).sum()
        };
        let scored = grid.map(|novelty| (score(novelty), novelty));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Self::NONE, |(_, novelty)| novelty)
    }

    /// The log-probability of each of a state's steps given the others, up to a constant.
    fn left_out(self, graph: &Graph, state: usize) -> f64 {
        let (visits, edges) = (graph.states[state].suffixes.len() as f64, graph.edges(state));
        let novel = log(self.weight + self.discount * (edges.len() - 1) as f64);
        let steps = edges.map(|edge| match f64::from(edge.tally.count) {
            1.0 => novel,
            count => count * log(count - 1.0 - self.discount),
        });
        steps.sum::<f64>() - visits * log(visits - 1.0 + self.weight)
    }
}
