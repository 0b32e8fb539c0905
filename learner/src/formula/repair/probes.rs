//! Probes: mutated copies of the data's traces, which reveal how far an edit changes a formula's
//! meaning.

use spoor_model::rng::Rng;
use spoor_model::{Formula, Step, Trace, TraceInfo, TraceSet, TraceSetBuilder};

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

/// Traces that consist of one step of `traces` between two empty steps, and that trigger the rule.
///
/// `formula` rejects each of these traces, though it accepts a trace of empty steps. A repair that
/// accepts them requires nothing when the rule fires, like `G(req -> F(grant | !req))`.
pub(super) fn lone_triggers(traces: &TraceSet, formula: &Formula) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    let (empty, gap) = (builder.symbol(&[]), traces.is_timed().then_some(0));
    let mut add = |trace: Trace<'_>, step: Option<Step<'_>>| {
        let symbol = step.map_or(empty, |step| builder.symbol_of(step.propositions()));
        let attributes = builder.attributes(step.into_iter().flat_map(|it| it.attributes()));
        builder.step(empty, gap, 0, &[]);
        builder.step(symbol, gap, 0, &attributes);
        builder.step(empty, gap, 0, &[]);
        let attributes = builder.attributes(step.into_iter().flat_map(|_| trace.attributes()));
        builder
            .end_trace(TraceInfo { origin: trace.origin(), ..TraceInfo::default() }, &attributes);
    };
    // The first probe has only empty steps.
    add(traces.trace(0), None);
    let steps = traces.iter().flat_map(|trace| trace.steps().map(move |step| (trace, step)));
    steps.take(STEPS / 3).for_each(|(trace, step)| add(trace, Some(step)));
    let probes = builder.build().with_calendar(traces.calendar().clone());
    let verdicts = probes.verdicts(formula).unwrap_or_default();
    probes.select((1..verdicts.len()).filter(|&probe| verdicts[0] && !verdicts[probe]).take(PROBES))
}

/// The share of the rejected probes that are now accepted, plus the reverse. Returns `None` if the
/// verdicts were mixed and all probes are now accepted, as the edit has then abandoned the rule.
pub(super) fn drift(before: &[bool], after: &[bool]) -> Option<f64> {
    let changed = |was: bool| {
        let side = before.iter().zip(after).filter(|&(&before, _)| before == was);
        side.clone().filter(|&(_, &after)| after != was).count() as f64 / side.count().max(1) as f64
    };
    let is_given_up = before.contains(&false) && before.contains(&true) && !after.contains(&false);
    (!is_given_up).then(|| changed(false) + changed(true))
}
