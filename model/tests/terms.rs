//! Terms, named steps and `by`, checked against the definitions.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use spoor_model::rng::Rng;
use spoor_model::testing::{collected, random_rule, random_valued_traces, truth_by_definition};
use spoor_model::{
    Arena, Arithmetic, Binary, Budget, EvalError, Formula, Node, NodeId, Predicate, Relation, Term,
    Trace, TraceSet, Unary, limits,
};

fn truths(traces: &TraceSet, rule: &Formula) -> Vec<Vec<bool>> {
    let mut all = Vec::new();
    let add = |trace: Trace<'_>, holds: &dyn Fn(usize) -> bool| {
        all.push((0..trace.len().max(1)).map(holds).collect())
    };
    traces.for_each_truth(rule, add).unwrap();
    all
}

fn attribute(arena: &mut Arena, step: Option<&str>, name: &str) -> NodeId {
    arena.add(Node::Term(Term::Attribute { step: step.map(Into::into), name: name.into() }))
}

#[test]
fn rules_match_the_definition_at_every_step() {
    let mut rng = Rng::new(1);
    // Only a long trace gets an index and has its steps visited out of order.
    for (rules, depth, count, lengths) in
        [(1500, 4, 8, &[0, 1, 2, 5, 9][..]), (1200, 2, 2, &[70, 130])]
    {
        for _ in 0..rules {
            let (rule, traces) =
                (random_rule(&mut rng, depth), random_valued_traces(&mut rng, count, lengths));
            for (found, trace) in truths(&traces, &rule).into_iter().zip(traces.iter()) {
                assert_eq!(found, truth_by_definition(&rule, trace), "{rule} on {trace}");
            }
        }
    }
}

#[test]
fn what_was_prepared_serves_every_selection() {
    let mut rng = Rng::new(2);
    let traces = random_valued_traces(&mut rng, 12, &[0, 1, 5, 70]);
    for _ in 0..200 {
        let rule = random_rule(&mut rng, 3);
        let prepared =
            traces.with_prepared(&traces.prepare(rule.nodes(), &Budget::default()).unwrap());
        let picks: Vec<_> = (0..5).map(|_| rng.below(traces.len())).collect();
        let [plain, quick] = [&traces, &prepared].map(|set| set.select(picks.iter().copied()));
        assert_eq!(truths(&quick, &rule), truths(&plain, &rule), "{rule}");
        let [plain, quick] =
            [plain, quick].map(|set| set.without(&Formula::proposition("b")).unwrap());
        assert_eq!(truths(&quick, &rule), truths(&plain, &rule), "{rule}");
    }
}

#[test]
fn a_quadratic_rule_reports_progress_and_stops_when_cancelled() {
    let mut arena = Arena::new();
    let at = arena.add(Node::True);
    let steps = arena.add(Node::Term(Term::Count { at, within: None }));
    let (size, named) =
        (attribute(&mut arena, None, "size"), attribute(&mut arena, Some("s"), "id"));
    let sum = arena.add(Node::Term(Term::Arithmetic(Arithmetic::Add, steps, named)));
    let never = arena.add(Node::Predicate(Predicate::Compare(Relation::Greater, size, sum)));
    let later = arena.unary(Unary::Eventually, never);
    let root = arena.add(Node::Named("s".into(), Binary::And, at, later));
    let traces = random_valued_traces(&mut Rng::new(3), 1, &[200_000]);

    let (budget, reports) = (Budget::default(), Arc::new(AtomicUsize::new(0)));
    let (canceller, counted) = (budget.clone(), Arc::clone(&reports));
    let budget = budget.with_observer(move |progress| {
        assert!(progress.spent < 1.0);
        if counted.fetch_add(1, Ordering::Relaxed) == 1 {
            canceller.cancel();
        }
    });
    let stopped = traces.prepare(arena.extract(root).nodes(), &budget).unwrap_err();
    assert_eq!((stopped, reports.load(Ordering::Relaxed)), (EvalError::Cancelled, 2));
}

#[test]
fn parts_have_the_steps_of_one_value_with_their_times() {
    let traces = random_valued_traces(&mut Rng::new(4), 30, &[0, 1, 9, 60]);
    let mut arena = Arena::new();
    let keys = ["who", "size"].map(|name| attribute(&mut arena, None, name));
    let parts = traces.split_by(&keys.map(|key| arena.extract(key))).unwrap();
    let timed = |trace: Trace<'_>| -> Vec<(String, i128, String)> {
        let instants = trace.steps().scan(0, |now, step| {
            *now += step.gap().unwrap();
            let value = |name| step.attributes().find(|it| it.0 == name).map(|it| it.1);
            let key = value("who").zip(value("size")).map(|(a, b)| format!("/who={a}/size={b}"));
            Some(key.map(|key| (key, *now, step.to_string())))
        });
        instants.flatten().collect()
    };
    let mut found = parts.iter().peekable();
    for trace in traces.iter() {
        let mut left = timed(trace);
        while let Some((key, ..)) = left.first().cloned() {
            let part = found.next().unwrap();
            assert_eq!(part.name().unwrap(), trace.title() + &key);
            assert_eq!(timed(part), Vec::from_iter(left.extract_if(.., |it| it.0 == key)));
        }
    }
    assert!(found.peek().is_none() && collected(parts.iter()).len() > 100);
}

#[test]
fn the_largest_term_fits_the_stack_and_a_larger_one_is_refused() {
    let traces = random_valued_traces(&mut Rng::new(5), 1, &[60]);
    let verdicts = |depth: usize| {
        let mut arena = Arena::new();
        let (at, named) = (arena.add(Node::True), attribute(&mut arena, Some("s"), "size"));
        let has = arena.add(Node::Predicate(Predicate::Has(named)));
        let deep = (2..depth).fold(has, |inner, _| arena.unary(Unary::Eventually, inner));
        let root = arena.add(Node::Named("s".into(), Binary::And, at, deep));
        traces.verdicts(&arena.extract(root)).map(|all| all.len())
    };
    assert_eq!(verdicts(limits::TERM_NODES), Ok(1));
    assert_eq!(verdicts(limits::TERM_NODES + 1), Err(EvalError::TooLarge));
}

#[test]
fn a_part_of_a_rule_has_no_verdict_without_its_step() {
    let mut arena = Arena::new();
    let named = attribute(&mut arena, Some("s"), "size");
    let (has, denied) =
        (arena.add(Node::Predicate(Predicate::Has(named))), arena.unary(Unary::Not, named));
    let error = |id| TraceSet::from_events([["a"]]).verdicts(&arena.extract(id)).unwrap_err();
    assert_eq!([has, denied].map(error), [EvalError::Unnamed("s".into()), EvalError::Misplaced]);
}
