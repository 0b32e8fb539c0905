//! Proves that a verdict is pending by building an extension of the trace with the opposite
//! verdict.

use std::rc::Rc;

use hashbrown::HashMap;

use super::alphabet::Content;
use crate::{
    Arena, Column, Comparison, EvalError, Formula, Nanos, Node, Packed, TraceInfo, TraceSet,
    TraceSetBuilder,
};

/// The most attempts on one trace.
const ATTEMPTS: usize = 12;

/// Candidate extensions of a trace. They change its verdict unless times or attributes prevent
/// that.
pub(super) struct Trial {
    pub(super) index: usize,
    pub(super) verdict: bool,
    /// Each attempt is some steps, and the gap before each of those steps.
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
    let with_values = |trials: &[Trial], attempt| {
        Packed::quick_verdicts(&extend_with_values(f, traces, trials, attempt), f)
    };
    // A copy can evaluate differently, because units and missing-value markers depend on other
    // traces.
    if f.has_terms() && f.attributes().filter_map(|it| traces.column(it)).any(Column::is_mixed) {
        let mut copies = with_values(&trials, usize::MAX)?.into_iter().flatten();
        trials.retain(|trial| copies.next() == Some(trial.verdict));
    }
    for attempt in 0..ATTEMPTS {
        trials.retain(|trial| attempt < trial.attempts.len());
        if trials.is_empty() {
            break;
        }
        let verdicts = match f.has_terms() {
            true => with_values(&trials, attempt)?,
            false => Some(extend(f, &tests, traces, &trials, attempt).verdicts(&plain)?),
        };
        let Some(verdicts) = verdicts else { break };
        for (trial, verdict) in trials.iter_mut().zip(verdicts) {
            if verdict != trial.verdict {
                changed.push(trial.index);
                trial.attempts.clear();
            }
        }
    }
    Ok(changed)
}

/// Replaces each comparison in `f` with a new proposition, and also returns those pairs. An
/// extended trace then needs no attributes, whose parsing could depend on the values of other
/// traces.
fn without_comparisons(f: &Formula) -> (Formula, Vec<(String, &Comparison)>) {
    let (mut arena, mut ids, mut tests) = (Arena::new(), Vec::new(), Vec::new());
    for node in f.nodes() {
        ids.push(if let Node::Comparison(test) = node {
            // No real name contains this Unicode noncharacter.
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

/// The traces of `trials`, extended by one `attempt`. Each step gets the propositions of the
/// `tests` that it passes.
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

/// Like [`extend`], but copies the values that `f` reads. If `attempt` is out of range, no steps
/// are added.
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
    let (mut symbols, mut values) = (vec![None; traces.symbol_count()], Vec::new());
    if traces.ignores_case() {
        builder.ignore_case();
    }
    for trial in trials {
        let trace = traces.trace(trial.index);
        for step in trace.steps() {
            let symbol = *symbols[step.symbol() as usize]
                .get_or_insert_with(|| builder.symbol_of(step.propositions()));
            let own = columns.iter().filter_map(|&(name, it)| Some((name, it.of_step(step)?)));
            values.clear();
            values.extend(own.map(|(name, value)| builder.attribute(name, value)));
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
