//! Runs traces through an automaton, and gives their log-likelihoods.

use std::fmt;

use hashbrown::HashMap;

use super::{Automaton, Symbol, Transition};
use crate::spelling::{self, SECOND};
use crate::{Nanos, SymbolId, Trace, TraceSet};

/// The first step of a trace that has no chance.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Impossible {
    /// The step's index, or the trace's length for its end.
    pub step: usize,
    pub state: String,
    /// `None` for the end.
    pub symbol: Option<Symbol>,
}

impl fmt::Display for Impossible {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (state, step) = (spelling::name(&self.state), self.step + 1);
        match &self.symbol {
            Some(symbol) => write!(out, "state `{state}` has no edge on `{symbol}` at step {step}"),
            None => write!(out, "the trace ends in state `{state}`, which cannot end"),
        }
    }
}

impl Automaton {
    /// By trace, the natural logarithm of its probability, with durations as densities per second.
    /// A duration counts where both the step and its edge have one.
    pub fn log_likelihoods(&self, traces: &TraceSet) -> Vec<Result<f64, Impossible>> {
        let reader = Reader::new(self, traces);
        let score = |trace| {
            let mut sum = 0.0;
            reader.run(trace, |_, transition, seconds| {
                sum += libm::log(transition.probability);
                if let Some((mean, seconds)) = transition.mean.zip(seconds) {
                    sum -= libm::log(mean) + seconds / mean;
                }
            })?;
            Ok(sum)
        };
        traces.iter().map(score).collect()
    }
}

/// An automaton, matched with the symbols of a trace set.
pub(super) struct Reader<'a> {
    automaton: &'a Automaton,
    symbols: Vec<Option<usize>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(automaton: &'a Automaton, traces: &TraceSet) -> Self {
        // Names go through the set's own lookup, which may ignore letter case.
        let in_set = |(index, symbol): (usize, &Symbol)| {
            let ids = symbol.propositions().iter().map(|name| traces.find_proposition(name));
            let mut ids = ids.collect::<Option<Vec<_>>>()?;
            ids.sort_unstable();
            Some((ids, index))
        };
        let known: HashMap<_, _> =
            automaton.symbols().iter().enumerate().filter_map(in_set).collect();
        let find = |id| known.get(traces.symbol(id)).copied();
        Self { automaton, symbols: (0..traces.symbol_count() as SymbolId).map(find).collect() }
    }

    /// Calls `visit` with the index, the transition and the seconds of each step and of the end.
    pub(super) fn run(
        &self,
        trace: Trace<'_>,
        mut visit: impl FnMut(usize, Transition, Option<f64>),
    ) -> Result<(), Impossible> {
        let mut state = self.automaton.start();
        let steps = trace.steps().map(|step| (Some(step.symbol()), step.gap()));
        for (step, (symbol, gap)) in steps.chain([(None, trace.end_gap())]).enumerate() {
            let known = symbol.map_or(Some(None), |id| self.symbols[id as usize].map(Some));
            let Some(transition) = known.and_then(|it| self.automaton.transition(state, it)) else {
                let state = self.automaton.states()[state].clone();
                let symbol = symbol.map(|id| Symbol::of(trace.set(), id));
                return Err(Impossible { step, state, symbol });
            };
            visit(step, transition, gap.map(|gap| gap as f64 / SECOND as f64));
            state = transition.to.unwrap_or(state);
        }
        Ok(())
    }
}

/// The tick of the clock that timed `traces`, in seconds: the longest day, hour, minute or
/// decimal part of a second that divides every gap. It is a second if no gap is positive.
pub fn resolution(traces: &TraceSet) -> f64 {
    let gaps = traces.iter().flat_map(|it| it.steps().map(|step| step.gap()).chain([it.end_gap()]));
    let mut gaps = gaps.flatten().filter(|&gap| gap > 0).peekable();
    let mut tick: Nanos = if gaps.peek().is_some() { 86_400 * SECOND } else { SECOND };
    for gap in gaps {
        while gap % tick != 0 {
            tick /= match tick / SECOND {
                86_400 => 24,
                3_600 | 60 => 60,
                _ => 10,
            };
        }
    }
    tick as f64 / SECOND as f64
}
