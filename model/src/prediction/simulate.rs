//! Estimates the probability that a rule holds on a finished case, as a share of its simulated
//! futures.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::chance::Chance;
use super::error::Error;
use super::futures::{BATCH_STEPS, Future, Futures, Progress, check};
use super::residual;
use crate::{
    Arena, Formula, Node, SymbolId, Term, Trace, TraceInfo, TraceSet, TraceSetBuilder, limits,
};

/// The number of residuals that are checked in one pass, which evaluates shared subformulae once.
const RESIDUALS: usize = 128;

/// The cost of one operator of a residual, relative to building and checking one step.
const SHARED_COST: f64 = 0.01;

/// An open case, the state that it is in, and its instance of the rule.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub(super) trace: Trace<'a>,
    pub(super) state: usize,
    pub(super) rule: &'a Formula,
}

/// What has to be checked on the futures of one state.
#[derive(Default)]
struct Checks<'a> {
    residuals: Vec<Formula>,
    /// The cases without a residual. Each is concatenated with every future.
    whole: Vec<Case<'a>>,
    /// The index of each distinct check in its list.
    residual_ids: HashMap<Formula, usize>,
    whole_ids: HashMap<(&'a Formula, &'a [SymbolId], Option<usize>), usize>,
}

/// Where a case's answer is found.
enum Source {
    Settled(bool),
    Residual(usize),
    Whole(usize),
}

/// The probability for each of `cases`, from this many `runs`. It is exact if the steps so far
/// decide the rule, or if no step can follow.
pub(super) fn chances(
    futures: &Futures<'_>,
    runs: usize,
    cases: &[Case<'_>],
) -> Result<Vec<Chance>, Error> {
    let (mut by_state, mut sources) = (BTreeMap::<usize, Checks<'_>>::new(), Vec::new());
    for cases in cases.chunks(32 * RESIDUALS) {
        check(futures.budget)?;
        let residual = |case: &Case<'_>| residual::after(case.rule, case.trace);
        for (&case, residual) in
            cases.iter().zip(cases.par_iter().map(residual).collect::<Vec<_>>())
        {
            sources.push(match residual.as_ref().map(|it| &it[it.root()]) {
                Some(node @ (Node::True | Node::False)) => Source::Settled(*node == Node::True),
                _ => by_state.entry(case.state).or_default().add(case, residual),
            });
        }
    }

    futures.steps(runs, by_state.keys().copied())?;
    let steps =
        |(&state, checks): (&usize, &Checks<'_>)| runs as f64 * checks.cost(futures.length(state));
    let steps: f64 = by_state.iter().map(steps).sum();
    if steps > limits::CHECKED_STEPS as f64 {
        return Err(Error::TooManyChecks { steps });
    }
    let progress = Progress::new(futures.budget, steps);
    let count = |(&state, checks): (&usize, &Checks<'_>)| {
        Ok((state, checks.count_successes(futures, state, runs, &progress)?))
    };
    let successes = by_state.par_iter().map(count).collect::<Result<BTreeMap<_, _>, Error>>()?;

    let chance = |(case, source): (&Case<'_>, Source)| {
        let successes = match source {
            Source::Settled(holds) => return Chance::exact(f64::from(holds)),
            Source::Residual(id) => successes[&case.state].0[id],
            Source::Whole(id) => successes[&case.state].1[id],
        };
        // A case that can only end has just one future.
        let must_end = futures.automaton.transitions_from(case.state).all(|it| it.to.is_none());
        if must_end {
            Chance::exact(f64::from(successes > 0))
        } else {
            Chance::estimated(successes, runs)
        }
    };
    Ok(cases.iter().zip(sources).map(chance).collect())
}

impl<'a> Checks<'a> {
    fn add(&mut self, case: Case<'a>, residual: Option<Formula>) -> Source {
        if let Some(residual) = residual {
            return Source::Residual(*self.residual_ids.entry(residual).or_insert_with_key(|it| {
                self.residuals.push(it.clone());
                self.residuals.len() - 1
            }));
        }
        // Cases with the same events are equivalent, unless the rule reads their times or their
        // names.
        let tells_apart = |node: &Node| node.needs_times() || *node == Node::Term(Term::Case);
        let own = case.rule.nodes().iter().any(tells_apart).then(|| case.trace.index());
        Source::Whole(*self.whole_ids.entry((case.rule, case.trace.symbols(), own)).or_insert_with(
            || {
                self.whole.push(case);
                self.whole.len() - 1
            },
        ))
    }

    /// The steps that are checked for one future of this `length`.
    fn cost(&self, length: f64) -> f64 {
        let whole: f64 = self.whole.iter().map(|case| case.trace.len() as f64 + length).sum();
        whole + length * shared_cost(&self.residuals)
    }

    /// For each residual and for each whole case, the number of futures that satisfy it.
    fn count_successes(
        &self,
        futures: &Futures<'_>,
        state: usize,
        runs: usize,
        progress: &Progress<'_>,
    ) -> Result<(Vec<usize>, Vec<usize>), Error> {
        let (mut of_residuals, mut of_whole) =
            (vec![0; self.residuals.len()], vec![0; self.whole.len()]);
        futures.draw(state, runs, |batch| {
            if !self.residuals.is_empty() {
                let anchored = joined(futures, None, batch);
                let groups = self
                    .residuals
                    .par_chunks(RESIDUALS)
                    .zip(of_residuals.par_chunks_mut(RESIDUALS));
                groups.try_for_each(|(residuals, counts)| {
                    add_successes(futures, &anchored, residuals, counts)?;
                    progress.add(anchored.step_count() as f64 * shared_cost(residuals))
                })?;
            }
            self.whole.par_iter().zip(&mut of_whole).try_for_each(|(case, count)| {
                batch.chunks(BATCH_STEPS.div_ceil(case.trace.len() + 1)).try_for_each(|batch| {
                    let finished = joined(futures, Some(case.trace), batch);
                    let (rule, count) =
                        (std::slice::from_ref(case.rule), std::slice::from_mut(count));
                    add_successes(futures, &finished, rule, count)?;
                    progress.add((finished.step_count() + batch.len()) as f64)
                })
            })
        })?;
        Ok((of_residuals, of_whole))
    }
}

/// What `residuals` cost for each step of a future. Only bounds and terms take much time.
fn shared_cost(residuals: &[Formula]) -> f64 {
    let is_slow = |node: &&Node| node.bound().is_some() || node.is_about_terms();
    let operators = residuals.iter().map(|it| it.nodes().iter().filter(is_slow).count().max(1));
    operators.sum::<usize>() as f64 * SHARED_COST
}

/// For each of `formulae`, adds the number of `traces` that satisfy it to `counts`.
fn add_successes(
    futures: &Futures<'_>,
    traces: &TraceSet,
    formulae: &[Formula],
    counts: &mut [usize],
) -> Result<(), Error> {
    let mut arena = Arena::new();
    let roots: Vec<_> = formulae.iter().map(|formula| arena.import(formula)).collect();
    // Terms and named steps can take long, and only `prepare` can be cancelled in the middle of
    // them.
    let prepared =
        traces.with_prepared(&traces.prepare(arena.nodes(), &futures.budget.unobserved())?);
    for (count, verdicts) in counts.iter_mut().zip(prepared.verdicts_at(arena.nodes(), &roots)?) {
        *count += verdicts.into_iter().filter(|&holds| holds).count();
    }
    Ok(())
}

/// Builds a trace for each future of `batch`, prefixed with the steps of `case`, or else with a
/// residual's anchor.
fn joined(futures: &Futures<'_>, case: Option<Trace<'_>>, batch: &[Future]) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    if case.is_some_and(|case| case.set().ignores_case()) {
        builder.ignore_case();
    }
    let start: Vec<_> = match case {
        Some(case) => {
            case.steps().map(|it| (builder.symbol_of(it.propositions()), it.gap())).collect()
        }
        None => vec![(builder.symbol(&[]), None)],
    };
    let (name, origin) = (case.and_then(Trace::name), case.and_then(Trace::origin));
    let symbols = futures.automaton.symbols();
    let mut ids = vec![None; symbols.len()];
    for future in batch {
        start.iter().for_each(|&(symbol, gap)| builder.step(symbol, gap, 0, &[]));
        for &(symbol, gap) in &future.steps {
            let id = *ids[symbol]
                .get_or_insert_with(|| builder.symbol_of(symbols[symbol].propositions()));
            builder.step(id, Some(gap), 0, &[]);
        }
        builder.end_trace(TraceInfo { name, origin, ..TraceInfo::default() }, &[]);
    }
    let calendar = case.map(|case| case.set().calendar().clone());
    builder.build().with_calendar(calendar.unwrap_or_default())
}
