//! Finds the traces that fit an automaton worst.
//!
//! Likelihood alone would rank the longest traces first. Instead each symbol and each duration
//! gets a surprise, minus the logarithm of the chance of one at least as unusual, and a trace is
//! ranked by how far the sum exceeds what its path through the automaton leads one to expect.

use std::fmt;

use super::{Automaton, Distribution, Impossible, Reader, Symbol, Transition, resolution};
use crate::{Trace, TraceSet, spelling};

/// A trace that fits badly. It displays as a sentence about its most surprising step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outlier {
    /// Its index in the trace set.
    pub trace: usize,
    /// About minus the logarithm of the chance of so bad a fit. It is infinite for an impossible
    /// trace, and negative for one that surprises less than usual.
    pub surprise: f64,
    /// The index of the step that surprised most, or the trace's length for its end.
    pub step: usize,
    /// The state that took that step.
    pub state: String,
    /// The step's symbol, or `None` for the end.
    pub symbol: Option<Symbol>,
    pub cause: Cause,
}

/// What was surprising about a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// Its symbol, which has this probability there: 0 in an impossible trace.
    Symbol { probability: f64 },
    /// Its duration, far above or below the mean. Both are in seconds.
    Timing { seconds: f64, mean: f64 },
    /// That the trace went on this far, past so many chances to end.
    Length,
}

impl Cause {
    /// The word that JSON output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Symbol { .. } => "symbol",
            Self::Timing { .. } => "timing",
            Self::Length => "length",
        }
    }
}

impl fmt::Display for Outlier {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = spelling::name(&self.state);
        let step = match &self.symbol {
            Some(symbol) => format!("`{symbol}` at step {}", self.step + 1),
            None => "the end".into(),
        };
        match self.cause {
            Cause::Symbol { probability: 0.0 } => {
                write!(out, "{step} is impossible in state `{state}`")
            }
            Cause::Symbol { probability } => {
                let probability = spelling::rough_number(probability, 2);
                write!(out, "{step} has probability {probability} in state `{state}`")
            }
            Cause::Timing { seconds, mean } => {
                let [took, mean] = [seconds, mean].map(spelling::rough_duration);
                write!(out, "{step} came after {took}, against a mean of {mean} in state `{state}`")
            }
            Cause::Length => {
                write!(out, "it goes on for {}", spelling::counted(self.step, "step"))
            }
        }
    }
}

impl Automaton {
    /// The `count` traces that fit worst, the worst first. Ties keep their order.
    pub fn outliers(&self, traces: &TraceSet, count: usize) -> Vec<Outlier> {
        let gauge = Gauge::new(self, traces);
        let surprise = |trace| gauge.measure(trace).map_or(f64::INFINITY, |fit| fit.surprise());
        let mut ranked: Vec<(usize, f64)> = traces.iter().map(surprise).enumerate().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let describe = |(trace, surprise)| match gauge.measure(traces.trace(trace)) {
            Ok(Fit { worst: Worst { step, state, symbol, cause, .. }, .. }) => {
                let state = self.states()[state].clone();
                let symbol = symbol.map(|id| self.symbols()[id].clone());
                Outlier { trace, surprise, step, state, symbol, cause }
            }
            Err(Impossible { step, state, symbol, .. }) => {
                let cause = Cause::Symbol { probability: 0.0 };
                Outlier { trace, surprise, step, state, symbol, cause }
            }
        };
        ranked.into_iter().take(count).map(describe).collect()
    }
}

struct Gauge<'a> {
    reader: Reader<'a>,
    /// By declared edge, the surprise of a symbol of it.
    surprises: Vec<f64>,
    /// By state, the mean surprise of its symbols.
    usual: Vec<f64>,
    /// By state, minus the logarithm of the chance of going on.
    hazards: Vec<f64>,
    /// A gap of 0 only says that the step took less than this.
    tick: f64,
    /// By outcome, the least chance of any gap, however short.
    ties: Vec<f64>,
}

struct Fit {
    observed: f64,
    expected: f64,
    worst: Worst,
}

struct Worst {
    surprise: f64,
    step: usize,
    state: usize,
    symbol: Option<usize>,
    cause: Cause,
}

impl<'a> Gauge<'a> {
    fn new(automaton: &'a Automaton, traces: &TraceSet) -> Self {
        let mut surprises = vec![0.0; automaton.declaration().edges.len()];
        let (mut usual, mut hazards) = (Vec::new(), Vec::new());
        for state in &automaton.0.states {
            let other = automaton.other_share(state);
            let mut by_chance: Vec<_> = (state.branches())
                .map(|it| {
                    (other.filter(|other| other.edge == it.edge).unwrap_or(it).probability, it)
                })
                .collect();
            by_chance.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (mut tail, mut mean) = (0.0, 0.0);
            for tied in by_chance.chunk_by(|a, b| a.0 == b.0) {
                let mass: f64 = tied.iter().map(|(_, branch)| branch.probability).sum();
                // Counting half of the ties keeps a near tie from mattering much.
                let surprise = -libm::log(tail + mass / 2.0);
                tied.iter().for_each(|(_, branch)| surprises[branch.edge] = surprise);
                tail += mass;
                mean += mass * surprise;
            }
            usual.push(mean);
            let going_on = state.branches().filter(|it| it.to.is_some()).map(|it| it.probability);
            hazards.push(-libm::log(going_on.sum()));
        }
        let reader = Reader::new(automaton, traces);
        let ties = ties(automaton, &reader, traces);
        Self { reader, surprises, usual, hazards, tick: resolution(traces) as f64 / 1e9, ties }
    }

    fn measure(&self, trace: Trace<'_>) -> Result<Fit, Impossible> {
        let worst = Worst { surprise: -1.0, step: 0, state: 0, symbol: None, cause: Cause::Length };
        let mut fit = Fit { observed: 0.0, expected: 0.0, worst };
        let mut hazard = 0.0;
        self.reader.run(trace, |step, transition, seconds| {
            let Transition { from: state, symbol, probability, wait, edge, .. } = transition;
            let mean = wait.map(Distribution::mean);
            let mut add = |surprise: f64, expected: f64, cause: Cause| {
                fit.observed += surprise;
                fit.expected += expected;
                if surprise > fit.worst.surprise {
                    fit.worst = Worst { surprise, step, state, symbol, cause };
                }
            };
            add(self.surprises[edge], self.usual[state], Cause::Symbol { probability });
            if let Some((mean, seconds)) = mean.zip(seconds) {
                let slow = seconds / mean;
                let as_fast = -libm::expm1(-(seconds + self.tick) / mean);
                let fast = -libm::log(as_fast.max(self.ties[outcome(symbol)]));
                let two_sided = (slow.max(fast) - std::f64::consts::LN_2).max(0.0);
                add(two_sided, 1.0, Cause::Timing { seconds, mean });
            }
            match symbol {
                Some(_) => hazard += self.hazards[state],
                None => add(hazard, 1.0, Cause::Length),
            }
        })?;
        Ok(fit)
    }
}

/// An index for a symbol or the end.
fn outcome(symbol: Option<usize>) -> usize {
    symbol.map_or(0, |symbol| symbol + 1)
}

/// By outcome, how usual a gap of 0 is. Many logs stamp a batch of events with one time, which no
/// exponential expects, and which would else be the worst step of every trace.
///
/// So that odd traces cannot excuse themselves, a trace counts once, the first not at all, and ties
/// count for less where the set as a whole is faster than the automaton.
fn ties(automaton: &Automaton, reader: &Reader<'_>, traces: &TraceSet) -> Vec<f64> {
    #[derive(Clone, Default)]
    struct Gaps {
        steps: f64,
        seconds: f64,
        expected: f64,
        tied_traces: f64,
        last_tied: Option<usize>,
    }
    let mut all = vec![Gaps::default(); automaton.symbols().len() + 1];
    for trace in traces.iter() {
        _ = reader.run(trace, |_, transition, seconds| {
            let Some((mean, seconds)) = transition.wait.map(Distribution::mean).zip(seconds) else {
                return;
            };
            let gaps = &mut all[outcome(transition.symbol)];
            gaps.steps += 1.0;
            gaps.seconds += seconds;
            gaps.expected += mean;
            if seconds == 0.0 {
                let before = gaps.last_tied.replace(trace.index());
                gaps.tied_traces += f64::from(before.is_some_and(|it| it != trace.index()));
            }
        });
    }
    let share = |gaps: &Gaps| match gaps.tied_traces {
        0.0 => 0.0,
        tied => tied / gaps.steps * (gaps.seconds / gaps.expected).min(1.0),
    };
    all.iter().map(share).collect()
}

impl Fit {
    /// Each surprise is close to exponential, so their sum is close to a gamma variable. This is
    /// the exponent in Chernoff's bound on its tail, with the sign of the excess.
    fn surprise(&self) -> f64 {
        let Self { observed, expected, worst } = self;
        if observed.is_infinite() {
            return f64::INFINITY;
        }
        let excess = observed - expected;
        let whole = (excess - expected * libm::log(observed / expected)).copysign(excess);
        // One wild step would be lost in the sum of a long trace.
        let single = worst.surprise - libm::log(*expected) - 2.0;
        whole.max(single)
    }
}
