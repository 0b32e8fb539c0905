//! Walks a trace through an automaton, and adds up its surprises.
//!
//! Likelihood alone would rank the longest traces first. Instead, each symbol and each wait gets a
//! *surprise*: the negative log-probability of an outcome at least as unusual. A trace is ranked by
//! how far the sum of its surprises exceeds the expected sum for its path through the automaton.

use super::alarms::Surprise;
use super::miscounts::{Broken, CountSurprises};
use super::outlier::{Cause, Outlier};
use super::rhythm::instants;
use super::symbols::SymbolSurprises;
use super::waits::{LogTiming, WaitSurprises};
use crate::automaton::{Automaton, Distribution, Reader, Symbol, Transition};
use crate::spelling::SECOND;
use crate::{SymbolId, Trace, TraceSet};

/// Beyond this, the surprise of a sum of steps grows only with its logarithm.
const KNEE: f64 = 2.5;
/// This is subtracted from the surprise of one step or one count, to put it on the scale of a sum.
const ALLOWANCE: f64 = 2.0;
/// A broken count is mentioned beside a worse step if its surprise reaches this value, as for 1
/// trace in 50.
const NOTABLE: f64 = 4.0;

pub(super) struct TraceScorer<'a> {
    automaton: &'a Automaton,
    /// For each symbol of the trace set, the automaton's symbol, or `None` if the automaton never
    /// saw it.
    seen: Vec<Option<usize>>,
    symbols: SymbolSurprises,
    waits: WaitSurprises<'a>,
    counts: CountSurprises<'a>,
    has_waits: [bool; 3],
    is_ongoing: bool,
}

/// What one step, or the end, adds to a trace's surprise.
#[derive(Clone, Copy)]
struct Term<'a> {
    step: usize,
    state: usize,
    /// Infinite if the step is impossible.
    surprise: f64,
    expected: f64,
    cause: Cause,
    /// The distribution for [`Cause::Timing`]. Its median is slow to compute, so that is done
    /// later.
    wait: Option<&'a Distribution>,
}

/// The sums of a trace's terms.
#[derive(Default)]
struct Fit {
    observed: f64,
    expected: f64,
    /// The largest finite surprise of a symbol or a wait.
    worst: f64,
    /// The surprise of the trace's length.
    length: f64,
    /// The symbols of the impossible steps, with `None` for the end.
    impossible: Vec<Option<SymbolId>>,
}

impl<'a> TraceScorer<'a> {
    pub(super) fn new(
        automaton: &'a Automaton,
        traces: &TraceSet,
        timing: &'a LogTiming<'_>,
        is_ongoing: bool,
    ) -> Self {
        let (reader, symbols) = (Reader::new(automaton, traces), SymbolSurprises::new(automaton));
        // A learned automaton also lists events of its log that its training traces did not have.
        let is_learned = automaton.ground().is_some();
        let is_seen = |&symbol: &usize| !is_learned || symbols.targets[symbol].is_some();
        let seen =
            (0..traces.symbol_count() as SymbolId).map(|id| reader.symbol(id).filter(is_seen));
        Self {
            automaton,
            seen: seen.collect(),
            symbols,
            waits: WaitSurprises::new(automaton, traces, timing),
            counts: CountSurprises::new(automaton, is_ongoing),
            has_waits: timing.has_waits,
            is_ongoing,
        }
    }

    pub(super) fn surprise(&self, trace: Trace<'_>) -> Surprise {
        let mut fit = Fit::default();
        self.walk(trace, |term| fit.add(trace, &term));
        fit.surprise(self.counts.measure(&self.sorted_symbols(trace)))
    }

    pub(super) fn describe(&self, trace: Trace<'_>) -> Outlier {
        let (mut fit, mut states) = (Fit::default(), vec![0; trace.len() + 1]);
        let mut worst: Option<Term<'_>> = None;
        self.walk(trace, |term| {
            fit.add(trace, &term);
            states[term.step] = term.state;
            let weight = |term: &Term<'_>| (term.cause == Cause::Unseen, term.surprise);
            if worst.is_none_or(|worst| weight(&term) > weight(&worst)) {
                worst = Some(term);
            }
        });
        let (mut step, mut cause) = worst.map_or((0, Cause::Length), |it| (it.step, it.cause));
        if let (Cause::Timing { median, .. }, Some(wait)) =
            (&mut cause, worst.and_then(|it| it.wait))
        {
            *median = wait.median();
        }
        let sorted = self.sorted_symbols(trace);
        let broken = self.counts.measure(&sorted);
        let is_main =
            |broken: &Broken| fit.impossible.is_empty() && broken.surprise >= fit.of_steps();
        let miscount = broken.filter(|it| is_main(it) || it.surprise >= NOTABLE).map(|broken| {
            let (miscount, surplus) = self.counts.describe(broken, &sorted);
            if is_main(&broken) {
                let is_surplus =
                    |&id: &SymbolId| self.seen[id as usize].is_some_and(|it| surplus.contains(&it));
                step = trace.symbols().iter().rposition(is_surplus).unwrap_or(trace.len());
                cause = Cause::Count;
            }
            miscount
        });
        Outlier {
            trace: trace.index(),
            surprise: fit.surprise(broken),
            step,
            state: self.automaton.states()[states[step]].clone(),
            symbol: trace.symbols().get(step).map(|&id| Symbol::of(trace.set(), id)),
            cause,
            miscount,
        }
    }

    fn sorted_symbols(&self, trace: Trace<'_>) -> Vec<usize> {
        let mut symbols: Vec<_> =
            trace.symbols().iter().filter_map(|&id| self.seen[id as usize]).collect();
        symbols.sort_unstable();
        symbols
    }

    /// Calls `add` with each term of a trace. After an impossible step, the walk continues from the
    /// symbol's likeliest target, or else from the same state.
    fn walk(&self, trace: Trace<'_>, mut add: impl FnMut(Term<'a>)) {
        let (mut state, mut hazard) = (self.automaton.start(), 0.0);
        let mut starts = [None].into_iter().chain(instants(trace).map(Some));
        let [first, later, end] = self.has_waits;
        let steps = trace.steps().enumerate().map(|(index, step)| {
            let gap = step.gap().filter(|_| if index == 0 { first } else { later });
            (self.seen[step.symbol() as usize].map(Some), gap)
        });
        let end = (Some(None), trace.end_gap().filter(|_| end));
        for (step, (outcome, gap)) in steps.chain([end]).enumerate() {
            let start = starts.next().flatten();
            let term = |surprise, expected, cause| Term {
                step,
                state,
                surprise,
                expected,
                cause,
                wait: None,
            };
            match outcome.map(|symbol| (symbol, self.automaton.transition(state, symbol))) {
                None => add(term(f64::INFINITY, 0.0, Cause::Unseen)),
                Some((None, _)) if self.is_ongoing => {}
                Some((symbol, None)) => {
                    add(term(f64::INFINITY, 0.0, Cause::Symbol { probability: 0.0 }));
                    state = symbol.and_then(|it| self.symbols.targets[it]).unwrap_or(state);
                }
                Some((_, Some(transition))) => {
                    let Transition { probability, edge, wait, to, .. } = transition;
                    let (surprise, usual) = (self.symbols.of_edge[edge], self.symbols.usual[state]);
                    add(term(surprise, usual, Cause::Symbol { probability }));
                    if let Some((wait, gap)) = wait.zip(gap) {
                        let seconds = gap as f64 / SECOND as f64;
                        let (surprise, quiet) =
                            self.waits.measure(transition, wait, seconds, start);
                        let cause = Cause::Timing { seconds, median: 0.0, quiet };
                        add(Term {
                            wait: Some(wait),
                            ..term(surprise, self.waits.usual[edge], cause)
                        });
                    }
                    if let Some(to) = to {
                        (hazard, state) = (hazard + self.symbols.hazards[state], to);
                    }
                }
            }
        }
        let (step, cause) = (trace.len(), Cause::Length);
        add(Term { step, state, surprise: hazard, expected: 1.0, cause, wait: None });
    }
}

impl Fit {
    fn add(&mut self, trace: Trace<'_>, term: &Term<'_>) {
        if term.surprise.is_finite() {
            self.observed += term.surprise;
            self.expected += term.expected;
            match term.cause {
                Cause::Length => self.length = term.surprise,
                _ => self.worst = self.worst.max(term.surprise),
            }
        } else {
            self.impossible.push(trace.symbols().get(term.step).copied());
        }
    }

    fn surprise(mut self, broken: Option<Broken>) -> Surprise {
        self.impossible.sort_unstable();
        self.impossible.dedup();
        let of_counts = broken.map_or(0.0, |broken| (broken.surprise - ALLOWANCE).max(0.0));
        let rest = self.of_steps() + of_counts;
        Surprise { impossible: self.impossible.len(), rest }
    }

    /// Each surprise is close to exponential, so their sum is close to a gamma variable. This is
    /// the exponent in Chernoff's bound on its tail, with the sign of the excess.
    fn of_steps(&self) -> f64 {
        let Self { observed, expected, worst, length, .. } = self;
        let excess = observed - expected;
        let whole = (excess - expected * libm::log(observed / expected)).copysign(excess);
        // One extreme term would be lost in the sum over a long trace.
        let alone = |surprise: &f64| surprise - libm::log(*expected) - ALLOWANCE;
        // The length is a sum over steps too. Large sums are damped because the steps of a real
        // trace are not independent: one odd cause produces many surprises.
        let sum = whole.max(alone(length));
        let sum = if sum > KNEE { KNEE * (1.0 + libm::log(sum / KNEE)) } else { sum };
        sum.max(alone(worst))
    }
}
