//! AsLearner, from Balle, Castro and Gavaldà, "Learning PDFA with Asynchronous Transitions" (2010).
//!
//! The paper leaves out its test, its stopping rule and its smoothing. These follow a third
//! party's implementation of the same authors' later AdaCT.

use spoor_model::{Budget, Stop};

use super::Options;
use super::flat_traces::{FlatTraces, Suffix};
use super::graph::Graph;
use super::suffixes::{Expander, Tree};
use super::write::{Estimate, FittedState};

const DEFAULT_STATES: usize = 100;

/// The multiset of a node's suffixes. A safe node keeps the suffixes that it was promoted with.
struct SuffixBag {
    tree: Tree,
    prefixes: f64,
}

pub(super) fn grow(
    sample: &FlatTraces,
    graph: &mut Graph,
    options: &Options,
    budget: &Budget,
) -> Stop {
    let most = options.max_states.unwrap_or(DEFAULT_STATES);
    let (n, sigma) = (most as f64, sample.symbols.len() as f64);
    let log_delta = libm::log(options.delta) - libm::log(n * (n * sigma + sigma + 1.0));
    let mut expander = Expander::new(sample);
    let mut safe = vec![SuffixBag::new(sample, &sample.starts)];

    // With at most n states there are at most n |Σ| candidates, which bounds the rounds.
    while let Some(candidate) = graph.largest_candidate() {
        let mut bag = SuffixBag::new(sample, &candidate.suffixes);
        let mut nearest = (f64::INFINITY, 0);
        for (state, other) in safe.iter_mut().enumerate() {
            let gap = bag.gap(other, log_delta, sample, &mut expander);
            nearest = if gap < nearest.0 { (gap, state) } else { nearest };
            if gap <= 1.0 {
                break;
            }
        }
        if nearest.0 > 1.0 && safe.len() < most {
            safe.push(bag);
            nearest.1 = graph.add_state();
        }
        graph.connect(candidate, nearest.1);
        budget.report(expander.work, None);
        if let Some(stop) = graph.stop(budget, expander.work) {
            return stop;
        }
    }
    Stop::Finished
}

impl SuffixBag {
    fn new(sample: &FlatTraces, suffixes: &[Suffix]) -> Self {
        let prefixes: usize = suffixes.iter().map(|&suffix| sample.length(suffix)).sum();
        Self { tree: Tree::new(suffixes.to_vec()), prefixes: prefixes as f64 }
    }

    /// The largest difference between the two bags in the share of suffixes that start with any one
    /// prefix, as a multiple of what chance allows. Above 1, the bags differ. Below 1, the result
    /// is only a lower bound.
    fn gap(
        &mut self,
        other: &mut Self,
        log_delta: f64,
        sample: &FlatTraces,
        expander: &mut Expander,
    ) -> f64 {
        let confidence = libm::log(8.0 * (self.prefixes + other.prefixes)) - log_delta;
        let (ours, theirs) = (&mut self.tree, &mut other.tree);
        let sizes = (ours.count(Tree::ROOT), theirs.count(Tree::ROOT));
        let allowed = (2.0 / sizes.0.min(sizes.1) * confidence).sqrt();
        let mut largest = 0.0_f64;
        let mut open = vec![(Tree::ROOT, Tree::ROOT)];
        while let Some((here, there)) = open.pop() {
            // A longer prefix cannot differ by more than this one's larger share.
            let share = (ours.count(here) / sizes.0).max(theirs.count(there) / sizes.1);
            if share <= allowed.max(largest) {
                continue;
            }
            expander.expand(ours, here);
            expander.expand(theirs, there);
            expander.work += 20 * (ours.children(here).len() + theirs.children(there).len()) as u64;
            for child in ours.children(here) {
                let outcome = ours.node(child).outcome;
                let twin = theirs.child(there, outcome);
                let their_share = twin.map_or(0.0, |twin| theirs.count(twin) / sizes.1);
                largest = largest.max((ours.count(child) / sizes.0 - their_share).abs());
                open.extend(twin.filter(|_| outcome != sample.end()).map(|twin| (child, twin)));
            }
            for twin in theirs.children(there) {
                if ours.child(here, theirs.node(twin).outcome).is_none() {
                    largest = largest.max(theirs.count(twin) / sizes.1);
                }
            }
        }
        largest / allowed
    }
}

/// Estimates probabilities as relative frequencies with a floor, and each rate as a count divided
/// by the total time. The ground state, which comes last, loops on every symbol.
pub(super) fn fit(sample: &FlatTraces, graph: &Graph, options: &Options) -> Vec<FittedState> {
    let outcomes = sample.totals.len() as f64;
    let length = sample.len() as f64 / sample.starts.len() as f64;
    let floor = (options.epsilon / (4.0 * (length - 1.0).max(1.0) * outcomes)).max(1e-300);
    let overall = sample.mean();
    let end_mean = sample.totals[sample.end() as usize].mean();

    let fit_state = |state: usize| {
        let visits = graph.states[state].suffixes.len() as f64;
        let mut fitted = FittedState::new(
            Estimate::exponential(floor, overall),
            Estimate::exponential(floor, end_mean),
        );
        for edge in graph.edges(state) {
            let share = f64::from(edge.tally.count) / visits;
            let probability = floor + (1.0 - outcomes * floor) * share;
            let estimate = Estimate::exponential(probability, edge.tally.mean());
            fitted.set(sample, edge.outcome, edge.to, estimate);
        }
        fitted
    };
    let ending = 1.0 / (length + 1.0);
    let ground = FittedState::new(
        Estimate::exponential((1.0 - ending) / (outcomes - 1.0), overall),
        Estimate::exponential(ending, end_mean),
    );
    (0..graph.states.len()).map(fit_state).chain([ground]).collect()
}
