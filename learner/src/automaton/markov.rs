//! The first-order Markov chain: the last symbol is the state.

use spoor_model::{Budget, Stop};

use super::flat_traces::FlatTraces;
use super::graph::Graph;
use super::{MOST_STATES, Options};

/// Grows one state per symbol. The rarest symbols share the first target if `max_states` leaves no
/// room for them. This runs no tests and counts no work, so only a timeout or cancellation stops
/// it.
pub(super) fn grow(
    sample: &FlatTraces,
    graph: &mut Graph,
    options: &Options,
    budget: &Budget,
) -> Stop {
    let most = options.max_states.unwrap_or(MOST_STATES);
    let mut states = vec![None; sample.symbols.len()];
    while let Some(candidate) = graph.largest_candidate() {
        let state = *states[candidate.symbol as usize].get_or_insert_with(|| {
            if graph.states.len() < most { graph.add_state() } else { graph.first_target() }
        });
        graph.connect(candidate, state);
        if let Some(stop) = graph.stop(budget, 0) {
            return stop;
        }
    }
    Stop::Finished
}
