//! Draws traces from an automaton.

use super::{Automaton, Branch, Error, State};
use crate::rng::Rng;
use crate::spelling::SECOND;
use crate::{Nanos, TraceInfo, TraceSet, TraceSetBuilder, limits};

impl Automaton {
    /// Draws `count` traces. A seed gives the same traces on every machine.
    ///
    /// # Errors
    /// [`Error::SampleTooLarge`] past [`limits::SAMPLE_STEPS`], expected or drawn.
    pub fn sample(&self, count: usize, seed: u64) -> Result<TraceSet, Error> {
        // If the expected length cannot be computed, counting the drawn steps still enforces the
        // limit.
        let length = self.expected_visits().map_or(1.0, |visits| visits.iter().sum());
        let expected = count as f64 * length;
        if expected > limits::SAMPLE_STEPS as f64 {
            return Err(Error::SampleTooLarge { steps: expected });
        }

        let mut builder = TraceSetBuilder::new();
        let symbols: Vec<_> =
            self.symbols().iter().map(|symbol| builder.symbol_of(symbol.propositions())).collect();
        let (sampler, mut rng) = (Sampler::new(self), Rng::new(seed));
        for done in 0..count {
            let mut state = self.start();
            let end_gap = loop {
                if builder.step_count() + done >= limits::SAMPLE_STEPS {
                    let steps =
                        (limits::SAMPLE_STEPS + 1) as f64 * count as f64 / (done + 1) as f64;
                    return Err(Error::SampleTooLarge { steps });
                }
                let Draw { symbol, to, gap } = sampler.step(state, &mut rng);
                let Some((symbol, to)) = symbol.zip(to) else { break gap };
                builder.step(symbols[symbol], gap, 0, &[]);
                state = to;
            };
            builder.end_trace(TraceInfo { end_gap, ..TraceInfo::default() }, &[]);
        }
        Ok(builder.build())
    }

    /// For each state, the expected number of draws in a run from there: its steps and its end.
    pub(crate) fn expected_steps(&self) -> Result<Vec<f64>, Error> {
        self.chain().totals(&vec![1.0; self.states().len()])
    }
}

/// Draws single steps.
pub struct Sampler<'a> {
    automaton: &'a Automaton,
    /// For each state, its edges with their cumulative probabilities and their listed symbols.
    choices: Vec<Vec<(f64, Option<usize>, Branch)>>,
}

/// A random step. The end has neither a `symbol` nor a `to`.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub symbol: Option<usize>,
    pub to: Option<usize>,
    pub gap: Option<Nanos>,
}

impl<'a> Sampler<'a> {
    pub fn new(automaton: &'a Automaton) -> Self {
        let choices = |state: &State| {
            let listed = state.listed.iter().map(|&(symbol, branch)| (Some(symbol), branch));
            let rest = state.other.into_iter().chain(state.end).map(|branch| (None, branch));
            let possible = listed.chain(rest).filter(|(_, branch)| branch.probability > 0.0);
            let summed = possible.scan(0.0, |sum, (symbol, branch)| {
                *sum += branch.probability;
                Some((*sum, symbol, branch))
            });
            summed.collect()
        };
        Self { automaton, choices: automaton.0.states.iter().map(choices).collect() }
    }

    pub fn step(&self, state: usize, rng: &mut Rng) -> Draw {
        let (choices, point) = (&self.choices[state], rng.unit());
        let index = choices.partition_point(|&(sum, ..)| sum <= point).min(choices.len() - 1);
        let (_, listed, Branch { to, edge, .. }) = choices[index];
        let gap = self.automaton.wait(edge).map(|wait| self.rounded(wait.sample(rng)));
        Draw { symbol: to.map(|_| listed.unwrap_or_else(|| self.unlisted(state, rng))), to, gap }
    }

    /// Draws one of the symbols that `on _` covers.
    fn unlisted(&self, state: usize, rng: &mut Rng) -> usize {
        let state = &self.automaton.0.states[state];
        let rank = rng.below(self.automaton.unlisted_count(state));
        state.listed.iter().fold(rank, |symbol, &(id, _)| symbol + usize::from(id <= symbol))
    }

    fn rounded(&self, seconds: f64) -> Nanos {
        let tick = self.automaton.declaration().clock.unwrap_or(1);
        let ticks = (seconds * SECOND as f64 / tick as f64).round() as Nanos;
        ticks.min(limits::NANOS / tick) * tick
    }
}
