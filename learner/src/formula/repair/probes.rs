//! Traces that are nearly those of the data, on which a change of meaning shows.

use spoor_model::rng::Rng;
use spoor_model::{TraceInfo, TraceSet, TraceSetBuilder};

const PROBES: usize = 400;
const STEPS: usize = 20_000;

/// Copies of the `originals`, each with steps dropped, swapped or repeated. The times stay in place.
pub(super) fn mutants(traces: &TraceSet, originals: &[usize], rng: &mut Rng) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for _ in 0..PROBES {
        let trace = traces.trace(rng.pick(originals));
        let mut steps: Vec<_> = trace.steps().collect();
        if !steps.is_empty() {
            let (here, there) = (rng.below(steps.len()), rng.below(steps.len()));
            match rng.below(5) {
                0 => steps.retain(|step| step.symbol() != trace.symbols()[here]),
                1 => drop(steps.remove(here)),
                2 => steps.truncate(here + 1),
                3 => steps.swap(here, there),
                _ => steps[here] = steps[there],
            }
        }
        for (step, place) in steps.into_iter().zip(trace.steps()) {
            let symbol = builder.symbol_of(step.propositions());
            let attributes = builder.attributes(step.attributes());
            builder.step(symbol, place.gap(), 0, &attributes);
        }
        let attributes = builder.attributes(trace.attributes());
        builder
            .end_trace(TraceInfo { origin: trace.origin(), ..TraceInfo::default() }, &attributes);
        if builder.step_count() > STEPS {
            break;
        }
    }
    builder.build().with_calendar(traces.calendar().clone())
}

/// The share of the rejected probes that are now accepted, plus the reverse. None if some probes
/// were rejected and all are now accepted, which is to give the rule up.
pub(super) fn drift(before: &[bool], after: &[bool]) -> Option<f64> {
    let changed = |was: bool| {
        let side = before.iter().zip(after).filter(|&(&before, _)| before == was);
        side.clone().filter(|&(_, &after)| after != was).count() as f64 / side.count().max(1) as f64
    };
    let is_given_up = before.contains(&false) && before.contains(&true) && !after.contains(&false);
    (!is_given_up).then(|| changed(false) + changed(true))
}
