//! Counts a formula's verdicts on the trace sets, and picks the trace that best explains them.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use spoor_dsl::StatementId;
use spoor_dsl::syntax::Body;
use spoor_engine::wording::{mark, one_line};
use spoor_engine::{Assertion, Counts, Engine, Inline, Outcome, Rule, Run, Tally, Traces, Value};
use spoor_model::explain::explain;
use spoor_model::{Budget, Formula, Trace};

/// How many statements are searched for formulae that apply to a typed-in trace.
const STATEMENTS: usize = 1000;

/// How long an answer may spend on terms that the run has not evaluated.
const COUNTING: Duration = Duration::from_millis(250);

/// The most characters that are shown of a trace set's expression or of a trace's name.
const NAME_WIDTH: usize = 40;

/// The counts of a formula that occurs in statement `id`. An assertion's own traces come first. A
/// set is left out if the run has not checked the formula on it and checking would be slow.
pub(super) fn tallies(run: &Run, id: StatementId, rule: &Rule) -> Vec<Tally> {
    let asserted = match (&run.outcomes[id.index], &run.program.statement(id).body) {
        (Outcome::Assertion(Assertion::Traces(check)), &Body::Assert { left, .. }) => {
            let named = run.sets.iter().find(|(_, traces)| traces.key == check.traces.key);
            let written = run.program.root().file.slice(run.program.statement(id).exprs[left].span);
            let name =
                named.map_or_else(|| one_line(written, NAME_WIDTH), |(name, _)| name.clone());
            Some((name, &check.traces))
        }
        _ => None,
    };
    // These sets are prepared for the whole formula, and so for each of its parts.
    let counted = |traces: &Traces| {
        run.first_tallies(id).iter().map(|it| &it.traces).find(|it| it.key == traces.key)
    };
    let own = asserted.as_ref().map(|(name, _)| name.clone());
    let others = run.sets_about(rule).filter(|(name, _)| Some(name) != own.as_ref());
    let others = others.map(|(name, traces)| {
        (name.clone(), counted(traces).unwrap_or_else(|| run.prepared(rule, traces)))
    });
    let (engine, mut scheduler) = (Engine::default(), Inline(cancelled_after(COUNTING)));
    let tally = |(name, traces): (String, &Traces)| {
        let traces = engine.prepare(traces.clone(), rule, &mut scheduler).ok()?;
        Some(Tally { name, counts: Counts::of(rule, &traces).ok()?, traces })
    };
    asserted.into_iter().chain(others).filter_map(tally).collect()
}

/// A budget that cancels its work at the first report of progress after `time`.
fn cancelled_after(time: Duration) -> Budget {
    let (budget, started) = (Budget::default(), Instant::now());
    budget.clone().with_observer(move |_| {
        if started.elapsed() > time {
            budget.cancel();
        }
    })
}

/// The shortest trace that breaks the assertion of `rule`, or else the shortest trace that fails
/// `rule`.
pub(super) fn failing_trace<'a>(
    run: &Run,
    id: StatementId,
    rule: &Rule,
    tallies: &'a [Tally],
) -> Option<(&'a Tally, Trace<'a>)> {
    let asserted = || {
        let Outcome::Assertion(Assertion::Traces(check)) = &run.outcomes[id.index] else {
            return None;
        };
        let broken = check.broken_rules().find(|check| check.rule.formula == rule.formula)?;
        let tally = tallies.first().filter(|tally| tally.traces.key == check.traces.key)?;
        Some((tally, broken.examples().first()?.index))
    };
    // For an assertion, only its own traces are searched.
    let is_check = matches!(run.outcomes[id.index], Outcome::Assertion(Assertion::Traces(_)));
    let mut about = tallies.iter().take(if is_check { 1 } else { usize::MAX });
    let failing = || about.find_map(|tally| Some((tally, tally.counts.shortest_failing?)));
    asserted().or_else(failing).map(|(tally, index)| (tally, tally.traces.set.trace(index)))
}

/// The [`failing_trace`], or else the shortest trace of the first set.
pub(super) fn example<'a>(
    run: &Run,
    id: StatementId,
    rule: &Rule,
    tallies: &'a [Tally],
) -> Option<(&'a Tally, Trace<'a>)> {
    failing_trace(run, id, rule, tallies).or_else(|| {
        let tally = tallies.first()?;
        Some((tally, tally.traces.set.iter().min_by_key(|trace| trace.len())?))
    })
}

/// `✗ slow in good: req at step 3 is never followed by grant`
pub(super) fn verdict(formula: &Formula, set: &str, trace: Trace<'_>) -> Option<String> {
    let why = explain(formula, trace).ok()?;
    let (mark, title) = (mark(why.holds), one_line(&trace.title(), NAME_WIDTH));
    Some(format!("{mark} {title} in {set}: {}", why.text))
}

/// The formulae that the spec counts or asserts on the trace set that `set` declares.
pub(super) fn formulae_about(run: &Run, set: StatementId) -> Vec<(StatementId, Rule)> {
    let of_statement = |(id, outcome): (StatementId, &Outcome)| {
        let rules = match outcome {
            Outcome::Assertion(Assertion::Traces(check))
                if run.program.checked(id).dependencies.contains(&set) =>
            {
                check.rules.iter().map(|check| check.rule.clone()).collect()
            }
            _ => match run.value(id) {
                Some(Value::Formula(rule)) if run.is_about(&rule, run.program.name(set)) => {
                    vec![rule]
                }
                _ => Vec::new(),
            },
        };
        rules.into_iter().map(move |rule| (id, rule))
    };
    let mut seen = HashSet::new();
    let all = run.results().take(STATEMENTS).flat_map(of_statement);
    all.filter(|(_, rule)| seen.insert(rule.formula.clone())).collect()
}
