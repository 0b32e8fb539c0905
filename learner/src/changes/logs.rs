//! The two trace sets, with a shared numbering of their events, divided into units.

use std::ops::Range;

use hashbrown::HashMap;
use spoor_model::{Budget, SymbolId, Trace, TraceSet, limits};

/// Traces are divided into stretches if a side has fewer traces than this, and most traces are
/// long.
const FEW_TRACES: usize = 10;
pub(super) const LONG_TRACE: usize = 100;

/// An event's index in [`Logs::names`].
pub(super) type Event = usize;

pub(super) struct Logs<'a> {
    pub(super) names: Vec<&'a str>,
    pub(super) sides: [Side<'a>; 2],
    /// About how many steps a unit has, unless units are whole traces.
    pub(super) stretch: Option<usize>,
    pub(super) budget: &'a Budget,
}

/// One of the two sets. Its steps are numbered from 0 across all its traces.
pub(super) struct Side<'a> {
    pub(super) set: &'a TraceSet,
    pub(super) units: Vec<Range<usize>>,
    /// The unit of each step.
    unit_of: Vec<u32>,
    symbols: Vec<SymbolId>,
    /// The events of each symbol.
    events: Vec<Vec<Event>>,
    /// The first step of each trace.
    starts: Vec<usize>,
    budget: &'a Budget,
}

impl<'a> Logs<'a> {
    pub(super) fn new(sets: [&'a TraceSet; 2], budget: &'a Budget) -> Self {
        let ignores_case = sets.iter().any(|set| set.ignores_case());
        let (mut names, mut ids) = (Vec::new(), HashMap::new());
        let mut event = |name: &'a str| {
            let key = if ignores_case { name.to_lowercase() } else { name.to_owned() };
            *ids.entry(key).or_insert_with(|| {
                names.push(name);
                names.len() - 1
            })
        };
        let stretch = stretch(sets);
        let sides = sets.map(|set| {
            let events: Vec<_> = set.propositions().map(&mut event).collect();
            Side::new(set, &events, stretch, budget)
        });
        Self { names, sides, stretch, budget }
    }

    /// Runs `work` on both sides in parallel.
    pub(super) fn each<T: Send>(&self, work: impl Fn(&Side<'a>) -> T + Sync) -> [T; 2] {
        rayon::join(|| work(&self.sides[0]), || work(&self.sides[1])).into()
    }

    pub(super) fn name(&self, event: Event) -> String {
        self.names[event].into()
    }
}

/// The length of a stretch, or `None` to compare whole traces. It is the square root of the smaller
/// set's steps, so that a longer log has both more stretches and longer ones.
fn stretch(sets: [&TraceSet; 2]) -> Option<usize> {
    let long = sets.iter().flat_map(|set| set.iter()).filter(|it| it.len() >= LONG_TRACE).count();
    let [before, now] = sets.map(TraceSet::len);
    let steps = sets[0].step_count().min(sets[1].step_count());
    (before.min(now) < FEW_TRACES && 2 * long > before + now).then(|| steps.isqrt())
}

impl<'a> Side<'a> {
    fn new(set: &'a TraceSet, ids: &[Event], stretch: Option<usize>, budget: &'a Budget) -> Self {
        let events = (0..set.symbol_count() as SymbolId)
            .map(|symbol| set.symbol(symbol).iter().map(|&id| ids[id as usize]).collect())
            .collect();
        let (mut units, mut starts) = (Vec::new(), Vec::new());
        let mut symbols = Vec::with_capacity(set.step_count());
        for trace in set.iter() {
            let start = symbols.len();
            let parts = stretch.map_or(1, |steps| ((trace.len() + steps / 2) / steps).max(1));
            let edge = |part: usize| start + part * trace.len() / parts;
            units.extend((0..parts).map(|part| edge(part)..edge(part + 1)));
            starts.push(start);
            symbols.extend_from_slice(trace.symbols());
        }
        let mut unit_of = Vec::with_capacity(symbols.len());
        (0..).zip(&units).for_each(|(unit, steps)| unit_of.resize(steps.end, unit));
        Self { set, units, unit_of, symbols, events, starts, budget }
    }

    /// Each trace with the range of its steps. The iterator ends early on cancellation.
    pub(super) fn traces(&self) -> impl Iterator<Item = (Trace<'a>, Range<usize>)> {
        let all = self.set.iter().zip(&self.starts).take_while(|_| !self.budget.is_cancelled());
        all.map(|(trace, &start)| (trace, start..start + trace.len()))
    }

    pub(super) fn unit(&self, step: usize) -> u32 {
        self.unit_of[step]
    }

    /// Groups `values`, which are (step, value) pairs in step order, by unit.
    pub(super) fn by_unit<'v>(
        &self,
        values: &'v [(u32, f64)],
    ) -> impl Iterator<Item = &'v [(u32, f64)]> {
        values.chunk_by(|a, b| self.unit(a.0 as usize) == self.unit(b.0 as usize))
    }

    pub(super) fn events(&self, step: usize) -> &[Event] {
        &self.events[self.symbols[step] as usize]
    }

    /// The events of a step, or none if there are too many to pair with another step's events.
    pub(super) fn paired(&self, step: usize) -> &[Event] {
        let events = self.events(step);
        if events.len() <= limits::PAIRED_PROPOSITIONS { events } else { &[] }
    }

    /// The trace that has `step`, and the step's index there.
    pub(super) fn locate(&self, step: usize) -> (usize, usize) {
        let trace = self.starts.partition_point(|&start| start <= step) - 1;
        (trace, step - self.starts[trace])
    }
}
