//! Shows that a verdict is pending by making a longer trace with the other verdict.

use std::rc::Rc;

use hashbrown::HashMap;

use super::alphabet::Content;
use crate::{
    Arena, Comparison, EvalError, Formula, Nanos, Node, TraceInfo, TraceSet, TraceSetBuilder,
};

/// The most attempts on one trace.
const ATTEMPTS: usize = 12;

/// More steps for a trace, which change its verdict unless time or its attributes stand in the way.
pub(super) struct Trial {
    pub(super) index: usize,
    pub(super) verdict: bool,
    /// Steps, with the gap before each of them.
    pub(super) attempts: Vec<(Rc<[Content]>, Nanos)>,
}

/// The indices of the traces whose verdict one of their attempts changes.
pub(super) fn succeeding(
    f: &Formula,
    traces: &TraceSet,
    mut trials: Vec<Trial>,
) -> Result<Vec<usize>, EvalError> {
    let (plain, tests) = without_comparisons(f);
    let mut changed = Vec::new();
    if f.has_terms() {
        // A copy can read differently, if a unit or a missing mark depends on other traces.
        let mut copies =
            extend_with_values(f, traces, &trials, usize::MAX).verdicts(f)?.into_iter();
        trials.retain(|trial| copies.next() == Some(trial.verdict));
    }
    for attempt in 0..ATTEMPTS {
        trials.retain(|trial| attempt < trial.attempts.len());
        if trials.is_empty() {
            break;
        }
        let verdicts = match f.has_terms() {
            true => extend_with_values(f, traces, &trials, attempt).verdicts(f)?,
            false => extend(f, &tests, traces, &trials, attempt).verdicts(&plain)?,
        };
        for (trial, verdict) in trials.iter_mut().zip(verdicts) {
            if verdict != trial.verdict {
                changed.push(trial.index);
                trial.attempts.clear();
            }
        }
    }
    Ok(changed)
}

/// `f` with a new proposition in place of each comparison, and those pairs. A longer trace then needs
/// no attributes, whose reading could depend on the values of other traces.
fn without_comparisons(f: &Formula) -> (Formula, Vec<(String, &Comparison)>) {
    let (mut arena, mut ids, mut tests) = (Arena::new(), Vec::new(), Vec::new());
    for node in f.nodes() {
        ids.push(if let Node::Comparison(test) = node {
            // No real name holds this noncharacter.
            let name = format!("\u{FFFE}{}", tests.len());
            let id = arena.proposition(&name);
            tests.push((name, &**test));
            id
        } else {
            arena.add(node.map(|operand| ids[operand as usize]))
        });
    }
    (arena.extract(ids[f.root() as usize]), tests)
}

/// The traces of `trials` with their further steps. Each step has the `tests` that it passes.
fn extend(
    f: &Formula,
    tests: &[(String, &Comparison)],
    traces: &TraceSet,
    trials: &[Trial],
    attempt: usize,
) -> TraceSet {
    let columns: Vec<_> = tests.iter().map(|(_, test)| traces.column(&test.attribute)).collect();
    let (mut builder, mut events) = (TraceSetBuilder::new(), HashMap::new());
    for trial in trials {
        let trace = traces.trace(trial.index);
        let passed_at = |step| {
            let all = tests.iter().zip(&columns);
            all.filter(move |((_, test), column)| {
                column.is_some_and(|it| it.holds(test, trace, step))
            })
            .map(|((name, _), _)| name.as_str())
        };
        for (index, step) in trace.steps().enumerate() {
            let held = events.entry(step.symbol()).or_insert_with(|| trace.held_at(index, f));
            let symbol = builder.symbol_of(held.iter().copied().chain(passed_at(index)));
            builder.step(symbol, step.gap(), 0, &[]);
        }
        let mut silence = trace.silence();
        let (steps, gap) = &trial.attempts[attempt];
        for Content { propositions, attributes } in steps.iter() {
            let own = |test: &Comparison| attributes.iter().find(|it| it.0 == test.attribute);
            let passed = tests.iter().zip(&columns).filter(|((_, test), column)| match own(test) {
                Some((_, value)) => test.accepts(value),
                None => column.is_some_and(|it| it.holds(test, trace, trace.len())),
            });
            let symbol = builder.symbol_of(propositions.iter().chain(passed.map(|it| &it.0.0)));
            builder.step(symbol, Some(std::mem::take(&mut silence).max(*gap)), 0, &[]);
        }
        builder.end_trace(TraceInfo::default(), &[]);
    }
    builder.build()
}

/// Like [`extend`], with the values that `f` reads. Past the last attempt, no steps are added.
fn extend_with_values(
    f: &Formula,
    traces: &TraceSet,
    trials: &[Trial],
    attempt: usize,
) -> TraceSet {
    let mut names: Vec<_> = f.attributes().collect();
    names.sort_unstable();
    names.dedup();
    let columns =
        Vec::from_iter(names.iter().filter_map(|&name| Some((name, traces.column(name)?))));
    let mut builder = TraceSetBuilder::new();
    if traces.ignores_case() {
        builder.ignore_case();
    }
    for trial in trials {
        let trace = traces.trace(trial.index);
        for step in trace.steps() {
            let symbol = builder.symbol_of(step.propositions());
            let values = columns.iter().filter_map(|&(name, it)| Some((name, it.of_step(step)?)));
            let values = builder.attributes(values);
            builder.step(symbol, step.gap(), 0, &values);
        }
        let mut silence = trace.silence();
        if let Some((steps, gap)) = trial.attempts.get(attempt) {
            for step in steps.iter() {
                step.push(&mut builder, Some(std::mem::take(&mut silence).max(*gap)));
            }
        }
        let values = columns.iter().filter_map(|&(name, it)| Some((name, it.of_trace(trace)?)));
        let (values, title) = (builder.attributes(values), trace.title());
        let (name, origin) = (trace.name().or(Some(&title)), trace.origin());
        builder.end_trace(TraceInfo { name, origin, ..TraceInfo::default() }, &values);
    }
    builder.build().with_calendar(traces.calendar().clone())
}
