//! Walks traces through an automaton.

use std::fmt;

use hashbrown::HashMap;

use super::{Automaton, Symbol, Transition};
use crate::spelling::{self, SECOND};
use crate::{Nanos, SymbolId, Trace, TraceSet};

/// The first step of a trace that has probability 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Impossible {
    /// The step's index, or the trace's length for its end.
    pub step: usize,
    pub state: String,
    /// `None` for the end.
    pub symbol: Option<Symbol>,
    /// The step's wait, if the state has the edge but the edge cannot produce this wait.
    pub wait: Option<Nanos>,
}

impl fmt::Display for Impossible {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (state, step) = (spelling::name(&self.state), self.step + 1);
        if let Some(wait) = self.wait.map(spelling::exact_spoken_duration) {
            let what = self
                .symbol
                .as_ref()
                .map_or("the end".into(), |it| format!("`{it}` at step {step}"));
            return write!(out, "state `{state}` never waits {wait} for {what}");
        }
        match &self.symbol {
            Some(symbol) => write!(out, "state `{state}` has no edge on `{symbol}` at step {step}"),
            None => write!(out, "the trace ends in state `{state}`, which cannot end"),
        }
    }
}

/// An automaton, matched with the symbols of a trace set.
pub struct Reader<'a> {
    automaton: &'a Automaton,
    symbols: Vec<Option<usize>>,
}

impl<'a> Reader<'a> {
    pub fn new(automaton: &'a Automaton, traces: &TraceSet) -> Self {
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

    /// The automaton's index for a symbol of the trace set, if it has that symbol.
    pub fn symbol(&self, id: SymbolId) -> Option<usize> {
        self.symbols[id as usize]
    }

    /// Calls `visit` with the index, the transition and the seconds of each step and of the end.
    pub fn run(
        &self,
        trace: Trace<'_>,
        mut visit: impl FnMut(usize, Transition<'a>, Option<f64>),
    ) -> Result<(), Impossible> {
        let state = self.steps(trace, &mut visit)?;
        let end = self.automaton.transition(state, None);
        let end = end.ok_or_else(|| self.impossible(trace, trace.len(), state))?;
        visit(trace.len(), end, trace.end_gap().map(seconds));
        Ok(())
    }

    /// Like [`Self::run`], but without the end. Returns the state that the steps lead to.
    pub fn steps(
        &self,
        trace: Trace<'_>,
        mut visit: impl FnMut(usize, Transition<'a>, Option<f64>),
    ) -> Result<usize, Impossible> {
        let mut state = self.automaton.start();
        for (index, step) in trace.steps().enumerate() {
            let symbol = self.symbols[step.symbol() as usize];
            let transition = symbol.and_then(|it| self.automaton.transition(state, Some(it)));
            let transition = transition.ok_or_else(|| self.impossible(trace, index, state))?;
            visit(index, transition, step.gap().map(seconds));
            state = transition.to.unwrap_or(state);
        }
        Ok(state)
    }

    /// The error for a `state` that cannot take this step of `trace`, or its end.
    pub(super) fn impossible(&self, trace: Trace<'_>, step: usize, state: usize) -> Impossible {
        let symbol = trace.symbols().get(step).map(|&id| Symbol::of(trace.set(), id));
        Impossible { step, state: self.automaton.states()[state].clone(), symbol, wait: None }
    }
}

fn seconds(gap: Nanos) -> f64 {
    gap as f64 / SECOND as f64
}
