//! The traces laid end to end, so that a suffix is one number, and what is counted of them.

use hashbrown::HashSet;
use spoor_model::automaton::{Symbol, resolution};
use spoor_model::spelling::SECOND;
use spoor_model::{Nanos, SymbolId, TraceSet};

/// A place in a [`Sample`]. It stands for the rest of that trace.
pub(super) type Suffix = u32;

pub(super) struct Sample {
    /// The symbols of each trace, then [`Self::end`].
    outcomes: Vec<SymbolId>,
    /// By place, NaN where it is not known. Empty for untimed traces.
    seconds: Vec<f32>,
    pub(super) starts: Vec<Suffix>,
    /// The known symbols, which some traces may not show.
    pub(super) symbols: Vec<Symbol>,
    /// By symbol, and last for the end.
    pub(super) totals: Vec<Tally>,
    /// The tick of the clock, in seconds.
    pub(super) tick: f64,
}

/// How often something happened, and how long it took when that is known.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub(super) count: u32,
    pub(super) timed: u32,
    pub(super) sum: f64,
    pub(super) squares: f64,
    pub(super) longest: f64,
}

impl Sample {
    pub(super) fn new(traces: &TraceSet) -> Self {
        let symbols = known_symbols(traces);
        let (end, places) = (symbols.len() as SymbolId, traces.step_count() + traces.len());
        let is_timed = traces.is_timed();
        let mut outcomes = Vec::with_capacity(places);
        let mut seconds = Vec::with_capacity(if is_timed { places } else { 0 });
        let mut starts = Vec::with_capacity(traces.len());
        let in_seconds = |gap: Nanos| (gap as f64 / SECOND as f64) as f32;
        for trace in traces.iter() {
            starts.push(outcomes.len() as Suffix);
            outcomes.extend_from_slice(trace.symbols());
            outcomes.push(end);
            if is_timed {
                let gaps = trace.steps().map(|step| step.gap()).chain([trace.end_gap()]);
                seconds.extend(gaps.map(|gap| gap.map_or(f32::NAN, in_seconds)));
            }
        }
        let mut totals = vec![Tally::default(); symbols.len() + 1];
        for (place, &outcome) in outcomes.iter().enumerate() {
            totals[outcome as usize].add(seconds.get(place).copied());
        }
        let tick = if is_timed { resolution(traces) as f64 / SECOND as f64 } else { 1.0 };
        Self { outcomes, seconds, starts, symbols, totals, tick }
    }

    /// The outcome that closes each trace. It is numbered after the symbols.
    pub(super) fn end(&self) -> SymbolId {
        self.symbols.len() as SymbolId
    }

    /// The number of steps and ends.
    pub(super) fn len(&self) -> usize {
        self.outcomes.len()
    }

    /// The first symbol of a suffix, or the end.
    pub(super) fn outcome(&self, suffix: Suffix) -> SymbolId {
        self.outcomes[suffix as usize]
    }

    /// Counts the first step of a suffix.
    pub(super) fn count(&self, suffix: Suffix, tally: &mut Tally) {
        tally.add(self.seconds.get(suffix as usize).copied());
    }

    /// The number of steps in a suffix, with the end.
    pub(super) fn length(&self, suffix: Suffix) -> usize {
        let next = self.starts.partition_point(|&start| start <= suffix);
        self.starts.get(next).map_or(self.len(), |&start| start as usize) - suffix as usize
    }

    /// The share of all steps and ends that have this outcome.
    pub(super) fn frequency(&self, outcome: SymbolId) -> f64 {
        f64::from(self.totals[outcome as usize].count) / self.len() as f64
    }

    /// The mean of all durations, if there is one.
    pub(super) fn mean(&self) -> Option<f64> {
        self.totals.iter().fold(Tally::default(), |all, tally| all.plus(tally)).mean()
    }
}

/// The set's symbols by id, then each known proposition that is in none of them.
fn known_symbols(traces: &TraceSet) -> Vec<Symbol> {
    let ids = 0..traces.symbol_count() as SymbolId;
    let used: HashSet<_> = ids.clone().flat_map(|id| traces.symbol(id)).collect();
    let unused = (0..).zip(traces.propositions()).filter(|(id, _)| !used.contains(id));
    ids.map(|id| Symbol::of(traces, id))
        .chain(unused.map(|(_, name)| Symbol::event(name)))
        .collect()
}

impl Tally {
    fn add(&mut self, seconds: Option<f32>) {
        self.count += 1;
        if let Some(seconds) = seconds.filter(|seconds| !seconds.is_nan()).map(f64::from) {
            self.timed += 1;
            self.sum += seconds;
            self.squares += seconds * seconds;
            self.longest = self.longest.max(seconds);
        }
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        Self {
            count: self.count + other.count,
            timed: self.timed + other.timed,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
            longest: self.longest.max(other.longest),
        }
    }

    pub(super) fn mean(&self) -> Option<f64> {
        (self.timed > 0).then(|| self.sum / f64::from(self.timed))
    }
}
