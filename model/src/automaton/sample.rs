//! Draws traces from an automaton.

use super::{Automaton, Branch, Error, State};
use crate::rng::Rng;
use crate::spelling::SECOND;
use crate::{Nanos, TraceInfo, TraceSet, TraceSetBuilder, limits};

impl Automaton {
    /// Draws `count` traces. A seed gives the same ones on every machine.
    ///
    /// # Errors
    /// [`Error::SampleTooLarge`] past [`limits::SAMPLE_STEPS`], expected or drawn.
    pub fn sample(&self, count: usize, seed: u64) -> Result<TraceSet, Error> {
        // Where the length cannot be solved for, the count of drawn steps still holds the limit.
        let length = self.expected_visits().map_or(1.0, |visits| visits.iter().sum());
        let expected = count as f64 * length;
        if expected > limits::SAMPLE_STEPS as f64 {
            return Err(Error::SampleTooLarge { steps: expected });
        }

        let mut builder = TraceSetBuilder::new();
        let symbols: Vec<_> =
            self.symbols().iter().map(|symbol| builder.symbol_of(symbol.propositions())).collect();
        let wheels: Vec<Wheel> = self.0.states.iter().map(Wheel::new).collect();
        let mut rng = Rng::new(seed);
        for done in 0..count {
            let mut state = self.start();
            let end_gap = loop {
                if builder.step_count() + done >= limits::SAMPLE_STEPS {
                    let steps =
                        (limits::SAMPLE_STEPS + 1) as f64 * count as f64 / (done + 1) as f64;
                    return Err(Error::SampleTooLarge { steps });
                }
                let (symbol, branch) = wheels[state].spin(&mut rng);
                let gap = branch.mean.map(|mean| duration(mean, &mut rng));
                let Some(to) = branch.to else { break gap };
                let symbol = symbol.unwrap_or_else(|| self.unlisted(state, &mut rng));
                builder.step(symbols[symbol], gap, 0, &[]);
                state = to;
            };
            builder.end_trace(TraceInfo { end_gap, ..TraceInfo::default() }, &[]);
        }
        Ok(builder.build())
    }

    /// One of the symbols that `on _` stands for.
    fn unlisted(&self, state: usize, rng: &mut Rng) -> usize {
        let state = &self.0.states[state];
        let rank = rng.below(self.unlisted_count(state));
        state.listed.iter().fold(rank, |symbol, &(id, _)| symbol + usize::from(id <= symbol))
    }
}

/// A state's edges, each with its listed symbol and the probability of it and those before.
struct Wheel(Vec<(f64, Option<usize>, Branch)>);

impl Wheel {
    fn new(state: &State) -> Self {
        let listed = state.listed.iter().map(|&(symbol, branch)| (Some(symbol), branch));
        let rest = state.other.into_iter().chain(state.end).map(|branch| (None, branch));
        let possible = listed.chain(rest).filter(|(_, branch)| branch.probability > 0.0);
        let slots = possible.scan(0.0, |sum, (symbol, branch)| {
            *sum += branch.probability;
            Some((*sum, symbol, branch))
        });
        Self(slots.collect())
    }

    fn spin(&self, rng: &mut Rng) -> (Option<usize>, Branch) {
        let point = rng.unit();
        let slot = self.0.partition_point(|&(sum, ..)| sum <= point).min(self.0.len() - 1);
        (self.0[slot].1, self.0[slot].2)
    }
}

fn duration(mean: f64, rng: &mut Rng) -> Nanos {
    ((-libm::log1p(-rng.unit()) * mean * SECOND as f64).round() as Nanos).min(limits::NANOS)
}
