//! The training traces concatenated into one array, so that a suffix is just an index.

use hashbrown::HashSet;
use spoor_model::automaton::{Symbol, resolution};
use spoor_model::spelling::SECOND;
use spoor_model::{Nanos, SymbolId, TraceSet};

use super::step_stats::StepStats;

/// The maximum number of an outcome's waits that are kept as the reference for ranking.
const SCALE: u32 = 256;

/// A position in a [`FlatTraces`]. It represents the rest of the trace from there.
pub(super) type Suffix = u32;

/// The training traces, with the outcome and the wait at each position.
pub(super) struct FlatTraces {
    /// The symbols of each trace, then [`Self::end`].
    outcomes: Vec<SymbolId>,
    /// The wait at each position, rounded to the clock, or NaN if unknown. Empty for untimed
    /// traces.
    seconds: Vec<f64>,
    /// For each position, the share of its outcome's waits that are shorter, counting ties as half.
    ranks: Vec<f32>,
    pub(super) starts: Vec<Suffix>,
    /// The known symbols, including any that occur in no trace.
    pub(super) symbols: Vec<Symbol>,
    /// A tally for each symbol, and a last one for the end of a trace. Their ranks are not filled
    /// in.
    pub(super) totals: Vec<StepStats>,
    /// The clock's resolution in nanoseconds. `tick` is the same in seconds.
    pub(super) clock: Nanos,
    pub(super) tick: f64,
}

impl FlatTraces {
    pub(super) fn new(traces: &TraceSet) -> Self {
        let symbols = known_symbols(traces);
        let (end, places) = (symbols.len() as SymbolId, traces.step_count() + traces.len());
        let is_timed = traces.is_timed();
        let mut outcomes = Vec::with_capacity(places);
        let mut seconds = Vec::with_capacity(if is_timed { places } else { 0 });
        let mut starts = Vec::with_capacity(traces.len());
        let clock = if is_timed { resolution(traces) } else { SECOND };
        let in_seconds = |gap: Nanos| ((gap + clock / 2) / clock * clock) as f64 / SECOND as f64;
        for trace in traces.iter() {
            starts.push(outcomes.len() as Suffix);
            outcomes.extend_from_slice(trace.symbols());
            outcomes.push(end);
            if is_timed {
                let gaps = trace.steps().map(|step| step.gap()).chain([trace.end_gap()]);
                seconds.extend(gaps.map(|gap| gap.map_or(f64::NAN, in_seconds)));
            }
        }
        let mut totals = vec![StepStats::default(); symbols.len() + 1];
        for (place, &outcome) in outcomes.iter().enumerate() {
            totals[outcome as usize].add(seconds.get(place).map(|&it| (it, 0.0)));
        }
        let ranks = ranks(&outcomes, &seconds, &totals);
        Self { outcomes, seconds, ranks, starts, symbols, totals, clock, tick: in_seconds(clock) }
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

    /// The wait of a suffix's first step, in seconds.
    pub(super) fn wait(&self, suffix: Suffix) -> Option<f64> {
        self.seconds.get(suffix as usize).copied().filter(|seconds| !seconds.is_nan())
    }

    /// Whether there are waits, but some trace's first step has none, as in a log.
    pub(super) fn has_untimed_start(&self) -> bool {
        let is_untimed =
            |&start: &Suffix| self.outcome(start) != self.end() && self.wait(start).is_none();
        self.mean().is_some() && self.starts.iter().any(is_untimed)
    }

    /// Adds the first step of a suffix to `tally`.
    pub(super) fn count(&self, suffix: Suffix, tally: &mut StepStats) {
        tally.add(self.seconds.get(suffix as usize).map(|&it| (it, self.ranks[suffix as usize])));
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
        self.total().mean()
    }

    /// The tally of all steps and ends.
    pub(super) fn total(&self) -> StepStats {
        self.totals.iter().fold(StepStats::default(), |all, tally| all.plus(tally))
    }
}

/// Ranks each wait within an even subsample of its outcome's waits.
fn ranks(outcomes: &[SymbolId], seconds: &[f64], totals: &[StepStats]) -> Vec<f32> {
    let mut scales = vec![(0, Vec::new()); totals.len()];
    for (&outcome, &wait) in outcomes.iter().zip(seconds).filter(|(_, wait)| !wait.is_nan()) {
        let (seen, scale) = &mut scales[outcome as usize];
        scale.extend((*seen % totals[outcome as usize].timed.div_ceil(SCALE) == 0).then_some(wait));
        *seen += 1;
    }
    scales.iter_mut().for_each(|(_, scale)| scale.sort_unstable_by(f64::total_cmp));
    let rank = |(&outcome, &wait): (&SymbolId, &f64)| {
        let (_, scale) = &scales[outcome as usize];
        let twice =
            scale.partition_point(|&it| it < wait) + scale.partition_point(|&it| it <= wait);
        twice as f32 / (2 * scale.len()) as f32
    };
    outcomes.iter().zip(seconds).map(rank).collect()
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
