//! Counts templates of two parameters. The time grows with the pairs of events that share a trace,
//! and not with the square of all events.
//!
//! Each pass fixes a first argument and runs the automaton for all second arguments at once. It
//! reads only the traces that contain the first argument, and corrects the counts of a background
//! pass that treated the first argument as absent everywhere.

use std::sync::atomic::{AtomicUsize, Ordering};

use multiversion::multiversion;
use rayon::prelude::*;
use spoor_model::{Trace, TraceSet};

use super::automaton::{Automaton, FIRST, SECOND, START, State};
use crate::mining::clock::Clock;
use crate::mining::counts::{Instance, RuleCounts, Wanted, share};
use crate::mining::space::{Event, Space};

/// The number of steps between two checks of the clock.
const BATCH_STEPS: usize = 1 << 14;

pub(super) fn count(
    traces: &TraceSet,
    space: &Space<'_>,
    automaton: &Automaton,
    wanted: &Wanted<'_>,
    clock: &Clock<'_>,
    progress: &(dyn Fn(f64) + Sync),
) -> Vec<(Instance, RuleCounts)> {
    // The instances with this first argument, each with its template's slot and its second
    // argument.
    let instances = |first: Event| {
        space.events().filter(move |&second| second != first).flat_map(move |second| {
            automaton.templates.iter().enumerate().map(move |(slot, &template)| {
                (slot, second, space.encode(template, [first, second].into_iter()))
            })
        })
    };
    let can_be_wanted = |(_, _, instance)| wanted(instance, RuleCounts::default(), traces.len());
    let firsts: Vec<Event> =
        space.events().filter(|&first| instances(first).any(can_be_wanted)).collect();
    if firsts.is_empty() || !clock.allows_work() {
        return Vec::new();
    }
    let log = Log::new(traces, space);
    let everywhere: Vec<u32> = (0..traces.len() as u32).collect();
    let pass = |first: Option<Event>, indices: &[u32], mut tally: OutcomeSums| {
        let mut scan = TraceRuns::new(automaton, log.traces_with.len());
        let mut unchecked = BATCH_STEPS;
        for trace in indices.iter().map(|&index| traces.trace(index as usize)) {
            if unchecked >= BATCH_STEPS {
                clock.allows_work().then_some(())?;
                unchecked = 0;
            }
            unchecked += trace.len() + 1;
            scan.read(&log, trace, first);
            add(&mut tally, &scan, first.is_some());
        }
        Some(tally)
    };
    let empty = OutcomeSums::new(space.events().len(), automaton.width());
    let Some(background) = pass(None, &everywhere, empty) else { return Vec::new() };

    let done = AtomicUsize::new(0);
    let row = |first: Event| {
        let tally = pass(Some(first), &log.traces_with[first], background.clone())?;
        progress(share(done.fetch_add(1, Ordering::Relaxed) + 1, firsts.len()));
        let counted =
            instances(first).map(|(slot, second, instance)| (instance, tally.counts(second, slot)));
        Some(counted.filter(|&(instance, counts)| wanted(instance, counts, 0)).collect::<Vec<_>>())
    };
    firsts.par_iter().copied().filter_map(row).flatten_iter().collect()
}

/// The traces, indexed by the events that can be arguments.
struct Log {
    /// For each symbol, its events.
    events: Vec<Vec<Event>>,
    /// For each event, the traces that contain it.
    traces_with: Vec<Vec<u32>>,
}

impl Log {
    fn new(traces: &TraceSet, space: &Space<'_>) -> Self {
        let mut event_of = vec![None; traces.propositions().len()];
        for (event, id) in space.propositions(traces).into_iter().enumerate() {
            id.inspect(|&id| event_of[id as usize] = Some(event));
        }
        let events: Vec<Vec<Event>> = (0..traces.symbol_count() as u32)
            .map(|id| traces.symbol(id).iter().filter_map(|&id| event_of[id as usize]).collect())
            .collect();
        let mut traces_with = vec![Vec::new(); space.events().len()];
        for (index, trace) in (0..).zip(traces.iter()) {
            for &event in trace.symbols().iter().flat_map(|&symbol| &events[symbol as usize]) {
                if traces_with[event].last() != Some(&index) {
                    traces_with[event].push(index);
                }
            }
        }
        Self { events, traces_with }
    }
}

/// A run of the automaton that has read back to `step`.
#[derive(Clone, Copy, Default)]
struct Run {
    state: State,
    step: u32,
}

impl Run {
    #[inline]
    fn read(&mut self, automaton: &Automaton, step: u32, letter: usize) {
        *self = Self { state: automaton.read(self.state, self.step - step - 1, letter), step };
    }
}

/// The runs for one second argument.
#[derive(Clone, Copy)]
struct Lane {
    second: Event,
    run: Run,
    /// The run as if the first argument were absent.
    alone: Run,
}

/// The runs on one trace.
struct TraceRuns<'a> {
    automaton: &'a Automaton,
    /// Lane 0 is for any second argument that is absent. Each one that has been seen has its own
    /// lane.
    lanes: Vec<Lane>,
    /// For each event, its lane, or 0 until the event is seen.
    lane_of: Vec<usize>,
}

impl<'a> TraceRuns<'a> {
    fn new(automaton: &'a Automaton, events: usize) -> Self {
        Self { automaton, lanes: Vec::new(), lane_of: vec![0; events] }
    }

    fn read(&mut self, log: &Log, trace: Trace<'_>, first: Option<Event>) {
        let Self { automaton, lanes, lane_of } = self;
        lanes.drain(..).skip(1).for_each(|lane| lane_of[lane.second] = 0);
        let start = Run { state: START, step: trace.len().max(1) as u32 };
        lanes.push(Lane { second: 0, run: start, alone: start });
        for (step, &symbol) in trace.symbols().iter().enumerate().rev() {
            let (step, events) = (step as u32, &log.events[symbol as usize]);
            let has_first = events.iter().any(|&event| Some(event) == first);
            for &second in events.iter().filter(|&&event| Some(event) != first) {
                if lane_of[second] == 0 {
                    lane_of[second] = lanes.len();
                    lanes.push(Lane { second, ..lanes[0] });
                }
                let lane = &mut lanes[lane_of[second]];
                lane.run.read(automaton, step, SECOND | if has_first { FIRST } else { 0 });
                lane.alone.read(automaton, step, SECOND);
            }
            if has_first {
                for lane in lanes.iter_mut().filter(|lane| lane.run.step != step) {
                    lane.run.read(automaton, step, FIRST);
                }
            }
        }
    }
}

/// Sums of outcomes for one first argument. The differences use wrapping arithmetic, but the totals
/// are exact.
#[derive(Clone)]
struct OutcomeSums {
    /// The sums as if the second argument were absent.
    base: Vec<u32>,
    /// For each second argument, the difference that its presence makes to the sums.
    changes: Vec<u32>,
}

impl OutcomeSums {
    fn new(events: usize, width: usize) -> Self {
        Self { base: vec![0; width], changes: vec![0; events * width] }
    }

    fn counts(&self, second: Event, slot: usize) -> RuleCounts {
        let total = |flag: usize| {
            self.base[flag].wrapping_add(self.changes[second * self.base.len() + flag])
        };
        RuleCounts { held: total(2 * slot), broken: total(2 * slot + 1) }
    }
}

/// Adds a trace's outcomes. With `replace`, also subtracts the outcomes that the trace had without
/// the first argument.
#[multiversion(targets("x86_64+avx2"))]
fn add(tally: &mut OutcomeSums, scan: &TraceRuns<'_>, replace: bool) {
    let (automaton, width) = (scan.automaton, tally.base.len());
    let outcomes = |lane: &Lane| {
        let old = if replace { lane.alone } else { Run { state: START, step: 0 } };
        (automaton.finish(lane.run.state, lane.run.step), automaton.finish(old.state, old.step))
    };
    let (base_new, base_old) = outcomes(&scan.lanes[0]);
    for ((sum, new), old) in tally.base.iter_mut().zip(base_new).zip(base_old) {
        *sum = sum.wrapping_add(*new).wrapping_sub(*old);
    }
    for lane in &scan.lanes[1..] {
        let (new, old) = outcomes(lane);
        let sums = &mut tally.changes[lane.second * width..][..width];
        let terms = new.iter().zip(old).zip(base_new.iter().zip(base_old));
        for (sum, ((new, old), (base_new, base_old))) in sums.iter_mut().zip(terms) {
            *sum = sum.wrapping_add(new + base_old).wrapping_sub(old + base_new);
        }
    }
}
