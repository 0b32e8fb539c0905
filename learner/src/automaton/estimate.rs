//! The default method's probability estimates. The amount of smoothing is chosen by leave-one-out
//! cross-validation over the steps.

use libm::log;
use spoor_model::Budget;

use super::flat_traces::FlatTraces;
use super::graph::{Edge, Graph};
use super::waits::Waits;
use super::write::{Estimate, FittedState};

/// Estimates the safe states, and then the ground state.
pub(super) fn fit(sample: &FlatTraces, graph: &Graph, budget: &Budget) -> Vec<FittedState> {
    let novelty = Novelty::fit(sample, graph);
    let waits = Waits::fit(sample, graph, budget);
    let fit_state = |state: usize| {
        let (visits, seen) = (graph.states[state].suffixes.len() as f64, graph.edges(state).len());
        let unseen = sample.totals.len() - seen;
        let Novelty { weight, discount } = if unseen > 0 { novelty } else { Novelty::NONE };
        let kept = |edge: &Edge| f64::from(edge.tally.count) - discount;
        // With few steps every outcome looks new, but a seen outcome must stay likelier than an
        // unseen one.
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

/// Estimates the ground state. It emits symbols by their overall frequency, and returns to a safe
/// state on any symbol that mostly leads to that state. So one odd step does not spoil the score of
/// the rest of the trace.
fn ground(sample: &FlatTraces, graph: &Graph, waits: &Waits) -> FittedState {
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

/// A state with no listed edges yet, which gives every outcome this probability.
fn blank_state(sample: &FlatTraces, waits: &Waits, probability: f64) -> FittedState {
    let end = Estimate { probability, wait: waits.usual(sample.end()) };
    FittedState::new(Estimate { probability, wait: waits.overall() }, end)
}

/// How much probability a state reserves for unseen outcomes: a pseudo-count of `weight`, plus
/// `discount` for each outcome that was seen (a Pitman-Yor process).
#[derive(Clone, Copy)]
struct Novelty {
    weight: f64,
    discount: f64,
}

impl Novelty {
    const NONE: Self = Self { weight: 0.0, discount: 0.0 };

    fn fit(sample: &FlatTraces, graph: &Graph) -> Self {
        let weights = (-3..=4).map(|power| libm::exp2(f64::from(power)));
        let grid = weights.flat_map(|weight| {
            (0..5).map(move |fifths| Self { weight, discount: f64::from(fifths) / 5.0 })
        });
        let open = |&state: &usize| graph.edges(state).len() < sample.totals.len();
        let score = |novelty: Self| -> f64 {
            (0..graph.states.len())
                .filter(open)
                .map(|state| novelty.leave_one_out(graph, state))
                .sum()
        };
        let scored = grid.map(|novelty| (score(novelty), novelty));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Self::NONE, |(_, novelty)| novelty)
    }

    /// The leave-one-out log-probability of a state's steps, up to a constant.
    fn leave_one_out(self, graph: &Graph, state: usize) -> f64 {
        let (visits, edges) = (graph.states[state].suffixes.len() as f64, graph.edges(state));
        let novel = log(self.weight + self.discount * (edges.len() - 1) as f64);
        let steps = edges.map(|edge| match f64::from(edge.tally.count) {
            1.0 => novel,
            count => count * log(count - 1.0 - self.discount),
        });
        steps.sum::<f64>() - visits * log(visits - 1.0 + self.weight)
    }
}
