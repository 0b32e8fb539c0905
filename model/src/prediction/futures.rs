//! Random runs from a state to the end. They depend only on the seed and the state, not on any
//! case.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::error::Error;
use crate::automaton::{Automaton, Sampler};
use crate::rng::Rng;
use crate::{Budget, Nanos, limits};

/// By default, the number of runs is limited so that the runs from all states take about this many
/// steps.
const USUAL_STEPS: f64 = 50_000_000.0;
/// The lower limit on the default number of runs.
const FEWEST_RUNS: usize = 200;

/// A batch of runs is processed once it has this many steps.
pub(super) const BATCH_STEPS: usize = 1 << 18;

pub(super) struct Futures<'a> {
    pub(super) automaton: &'a Automaton,
    pub(super) budget: &'a Budget,
    sampler: Sampler<'a>,
    runs: Option<usize>,
    seed: u64,
    /// For each state, the mean number of steps in a run from there, counting the end.
    lengths: OnceLock<Vec<f64>>,
}

/// One run. An edge without a wait takes no time.
pub(super) struct Future {
    /// Each step's symbol, and the time since the previous step.
    pub(super) steps: Vec<(usize, Nanos)>,
    pub(super) end_gap: Nanos,
}

/// Counts work towards an estimated total, for the progress bar.
pub(super) struct Progress<'a> {
    budget: &'a Budget,
    done: AtomicU64,
    total: f64,
}

impl<'a> Futures<'a> {
    pub(super) fn new(
        automaton: &'a Automaton,
        runs: Option<usize>,
        seed: u64,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        if runs.is_some_and(|runs| !(1..=limits::SIMULATED_RUNS).contains(&runs)) {
            return Err(Error::Runs);
        }
        let sampler = Sampler::new(automaton);
        Ok(Self { automaton, budget, sampler, runs, seed, lengths: OnceLock::new() })
    }

    /// The mean number of steps in a run from `state`, counting the end. If the solver fails, runs
    /// are very long, so the longest allowed length is returned.
    pub(super) fn length(&self, state: usize) -> f64 {
        let lengths =
            self.lengths.get_or_init(|| self.automaton.expected_steps().unwrap_or_default());
        lengths.get(state).copied().unwrap_or(limits::SAMPLE_STEPS as f64)
    }

    /// How many runs to draw from a state. This is the requested number if there is one. Otherwise
    /// it is `usual`, reduced if that many runs from each of `states` would be slow.
    pub(super) fn runs(&self, usual: usize, states: impl IntoIterator<Item = usize>) -> usize {
        self.runs.unwrap_or_else(|| {
            let steps: f64 = states.into_iter().map(|state| self.length(state)).sum();
            ((USUAL_STEPS / steps) as usize / 100 * 100).clamp(FEWEST_RUNS, usual)
        })
    }

    /// The expected number of steps in `runs` runs from each of `states`, or an error if that
    /// exceeds a limit.
    pub(super) fn steps(
        &self,
        runs: usize,
        states: impl Iterator<Item = usize>,
    ) -> Result<f64, Error> {
        let mut steps = 0.0;
        for length in states.map(|state| self.length(state)) {
            if length >= limits::SAMPLE_STEPS as f64 {
                return Err(Error::RunTooLong);
            }
            steps += runs as f64 * length;
        }
        if steps > limits::SIMULATED_STEPS as f64 {
            Err(Error::TooManySteps { steps })
        } else {
            Ok(steps)
        }
    }

    /// Draws `runs` runs from `state`, and passes them to `visit` in batches.
    pub(super) fn draw(
        &self,
        state: usize,
        runs: usize,
        mut visit: impl FnMut(&[Future]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let stream = Rng::new(self.seed).bits().wrapping_add(state as u64);
        let (mut rng, mut batch, mut steps) = (Rng::new(stream), Vec::new(), 0);
        for left in (0..runs).rev() {
            let future = self.run(state, &mut rng)?;
            steps += future.len();
            batch.push(future);
            if steps >= BATCH_STEPS || left == 0 {
                visit(&batch)?;
                batch.clear();
                steps = 0;
            }
        }
        Ok(())
    }

    fn run(&self, mut state: usize, rng: &mut Rng) -> Result<Future, Error> {
        let mut steps = Vec::new();
        while steps.len() < limits::SAMPLE_STEPS {
            let draw = self.sampler.step(state, rng);
            let gap = draw.gap.unwrap_or(0);
            let Some((symbol, to)) = draw.symbol.zip(draw.to) else {
                return Ok(Future { steps, end_gap: gap });
            };
            steps.push((symbol, gap));
            state = to;
        }
        Err(Error::RunTooLong)
    }
}

impl Future {
    /// The number of steps, counting the end as a step.
    pub(super) fn len(&self) -> usize {
        self.steps.len() + 1
    }
}

impl<'a> Progress<'a> {
    pub(super) fn new(budget: &'a Budget, total: f64) -> Self {
        Self { budget, done: AtomicU64::new(0), total }
    }

    /// Records `work` as done. Returns an error if the budget says to stop.
    pub(super) fn add(&self, work: f64) -> Result<(), Error> {
        let done = self.done.fetch_add(work as u64, Ordering::Relaxed) as f64 + work;
        self.budget.report((done / self.total * self.budget.total() as f64) as u64, None);
        check(self.budget)
    }
}

/// Returns an error if `budget` is cancelled, or its wall time is over.
pub(super) fn check(budget: &Budget) -> Result<(), Error> {
    budget.stop(0).map_or(Ok(()), |_| Err(Error::Stopped))
}
