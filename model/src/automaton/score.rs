//! The log-likelihoods of traces.

use super::{Automaton, Impossible, Reader};
use crate::{Trace, TraceSet};

impl Automaton {
    /// For each trace, the natural logarithm of its probability, with waits as densities per
    /// second. A wait counts only if the step has a time and its edge has a distribution.
    pub fn log_likelihoods(&self, traces: &TraceSet) -> Vec<Result<f64, Impossible>> {
        let (reader, clock) = (Reader::new(self, traces), self.clock());
        let score = |trace: Trace<'_>| {
            let (mut sum, mut never) = (0.0, None);
            let walked = reader.run(trace, |step, transition, seconds| {
                sum += libm::log(transition.probability);
                if let Some((wait, seconds)) = transition.wait.zip(seconds) {
                    sum += wait.ln_density(seconds, clock);
                }
                if sum == f64::NEG_INFINITY {
                    never.get_or_insert((step, transition.from));
                }
            });
            let Some((step, state)) = never else { return walked.map(|()| sum) };
            let wait = if step < trace.len() { trace.step(step).gap() } else { trace.end_gap() };
            Err(Impossible { wait, ..reader.impossible(trace, step, state) })
        };
        traces.iter().map(score).collect()
    }
}
