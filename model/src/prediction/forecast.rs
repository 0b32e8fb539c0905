//! The next events and the remaining time, which depend on a case's state alone.

use std::sync::Arc;

use rayon::prelude::*;

use super::error::Error;
use super::futures::{Future, Futures, Progress};
use crate::automaton::Automaton;
use crate::spelling::SECOND;
use crate::{Nanos, limits};

/// The default number of runs from a state that are used to estimate the remaining time.
const RUNS: usize = 4_000;

/// The forecast for the cases in one state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    pub state: usize,
    /// Each symbol that can come next, or `None` for the end, with its probability. The likeliest
    /// is first, and there are at most [`limits::NEXT_EVENTS`].
    pub next: Vec<(Option<usize>, f64)>,
    /// `None` if the automaton has no waits.
    pub remaining: Option<Remaining>,
}

/// Percentiles of the seconds from a case's last step to its end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remaining {
    pub p10: f64,
    pub median: f64,
    pub p90: f64,
}

/// The forecast for each of `states`, which may repeat.
pub(super) fn of_states(
    futures: &Futures<'_>,
    states: &[usize],
) -> Result<Vec<Arc<Forecast>>, Error> {
    let mut distinct = states.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let automaton = futures.automaton;
    let mut simulation = None;
    if automaton.is_timed() {
        let runs = futures.runs(RUNS, 0..automaton.states().len());
        let steps = futures.steps(runs, distinct.iter().copied())?;
        simulation = Some((runs, Progress::new(futures.budget, steps)));
    }
    let forecast = |&state: &usize| {
        let remaining = simulation.as_ref().map(|(runs, it)| remaining(futures, state, *runs, it));
        Ok(Arc::new(Forecast {
            state,
            next: next(automaton, state),
            remaining: remaining.transpose()?,
        }))
    };
    let forecasts = distinct.par_iter().map(forecast).collect::<Result<Vec<_>, Error>>()?;
    let of_state =
        |state: &usize| Arc::clone(&forecasts[distinct.partition_point(|it| it < state)]);
    Ok(states.iter().map(of_state).collect())
}

fn next(automaton: &Automaton, state: usize) -> Vec<(Option<usize>, f64)> {
    let mut next: Vec<_> =
        automaton.transitions_from(state).map(|edge| (edge.symbol, edge.probability)).collect();
    next.sort_by(|a, b| b.1.total_cmp(&a.1));
    next.truncate(limits::NEXT_EVENTS);
    next.shrink_to_fit();
    next
}

fn remaining(
    futures: &Futures<'_>,
    state: usize,
    runs: usize,
    progress: &Progress<'_>,
) -> Result<Remaining, Error> {
    let duration = |run: &Future| run.steps.iter().map(|step| step.1).sum::<Nanos>() + run.end_gap;
    let mut durations = Vec::with_capacity(runs);
    futures.draw(state, runs, |batch| {
        durations.extend(batch.iter().map(duration));
        progress.add(batch.iter().map(Future::len).sum::<usize>() as f64)
    })?;
    durations.sort_unstable();
    // Each percentile is a duration that some run had, so a fixed wait or none at all comes out
    // exactly.
    let [p10, median, p90] =
        [10, 50, 90].map(|rank| durations[(runs * rank).div_ceil(100) - 1] as f64 / SECOND as f64);
    Ok(Remaining { p10, median, p90 })
}
