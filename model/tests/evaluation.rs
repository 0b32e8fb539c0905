//! The packed evaluator, checked against the definitions.

mod notation;

use notation::{formula, trace};
use spoor_model::rng::Rng;
use spoor_model::testing::{
    random_formula, random_rich_formula, random_traces, truth_by_definition,
    verdicts_by_definition, with_past,
};
use spoor_model::{Arena, Binary, Bound, EvalError, Formula, Measure, Node, TraceSet, Unary};

const NAMES: &[&str] = &["a", "b", "c"];

#[test]
fn verdicts_match_the_definition_around_word_and_vector_boundaries() {
    let mut rng = Rng::new(1);
    for (count, lengths) in [
        (0, &[1][..]),
        (70, &[0, 1, 2, 3]),
        (200, &[5, 17, 20]),
        (12, &[63, 64, 65, 128, 129]),
        (3, &[5, 700]),
    ] {
        let traces = random_traces(&mut rng, NAMES, count, lengths);
        let formulae: Vec<_> = (0..100).map(|_| random_formula(&mut rng, NAMES, 4)).collect();
        let formulae: Vec<_> =
            formulae.iter().flat_map(|it| [it.clone(), with_past(&mut rng, it)]).collect();
        for (formula, verdicts) in formulae.iter().zip(traces.verdicts_of_each(&formulae).unwrap())
        {
            assert_eq!(verdicts, verdicts_by_definition(formula, &traces), "{formula}");
        }
    }
}

#[test]
fn bounds_and_comparisons_match_the_definition_at_every_step() {
    let mut rng = Rng::new(2);
    let traces = random_traces(&mut rng, NAMES, 30, &[0, 1, 2, 5, 9, 70]);
    for _ in 0..600 {
        let formula = random_rich_formula(&mut rng, NAMES, 3);
        let formula = with_past(&mut rng, &formula);
        let compare = |trace: spoor_model::Trace<'_>, holds: &dyn Fn(usize) -> bool| {
            let found: Vec<_> = (0..trace.len().max(1)).map(holds).collect();
            assert_eq!(found, truth_by_definition(&formula, trace), "{formula} on {trace}");
        };
        traces.for_each_truth(&formula, compare).unwrap();
    }
}

#[test]
fn a_set_of_many_shards_gives_the_same_verdicts_as_its_traces_alone() {
    let mut rng = Rng::new(3);
    let few = random_traces(&mut rng, NAMES, 50, &[3, 40, 100]);
    let many = few.select((0..10_000).map(|index| index % 50));
    let formulae: Vec<_> = (0..60).map(|_| random_formula(&mut rng, NAMES, 4)).collect();
    for (formula, verdicts) in formulae.iter().zip(many.verdicts_of_each(&formulae).unwrap()) {
        assert_eq!(verdicts, verdicts_by_definition(formula, &few).repeat(200), "{formula}");
    }
}

#[test]
fn steps_that_survive_without_keep_their_times() {
    let mut rng = Rng::new(4);
    let traces = random_traces(&mut rng, NAMES, 40, &[0, 1, 6]);
    let kept = traces.without(&Formula::proposition("a")).unwrap();
    let instants = |trace: spoor_model::Trace<'_>| -> Vec<(i128, String)> {
        let timed = trace.steps().scan(0, |now, step| {
            *now += step.gap().unwrap();
            Some((*now, step))
        });
        timed
            .filter(|(_, step)| step.propositions().all(|name| name != "a"))
            .map(|(now, step)| (now, step.to_string()))
            .collect()
    };
    for (before, after) in traces.iter().zip(kept.iter()) {
        assert_eq!(instants(before), instants(after));
        assert_eq!(instants(before).len(), after.len());
    }
}

#[test]
fn a_time_bound_names_the_step_without_a_time() {
    let mut arena = Arena::new();
    let goal = arena.proposition("b");
    let root = arena.add(Node::UnaryWithin(
        Unary::Eventually,
        Bound { measure: Measure::Time, low: 0, high: Some(5) },
        goal,
    ));
    let error = TraceSet::from_events([vec!["a"], vec!["a", "b"]])
        .verdicts(&arena.extract(root))
        .unwrap_err();
    assert_eq!(error.to_string(), "the formula needs times, but step 2 of trace #2 has none");
}

#[test]
fn every_kind_of_time_bound_finds_the_first_unknown_gap() {
    for bounded in ["F[..1h] b", "F[1s..] b", "G[0s..] b"].map(formula) {
        let missing = |steps| match trace(steps).verdicts(&bounded) {
            Err(EvalError::MissingTime { step, .. }) => Some(step),
            _ => None,
        };
        let found = ["a", "a; b +1s", "a +1s; b", "a; b +1s; c; d +1s", "a; b +1s; c +1s; d"];
        assert_eq!(found.map(missing), [None, None, Some(1), Some(2), Some(3)], "{bounded}");
    }
}

#[test]
fn waits_longer_than_any_bound_do_not_wrap_around() {
    let ages = trace("a; a +10000w; a +10000w; a +10000w; a +10000w; b +10000w");
    let verdicts = ["F[..15000w] b", "F[15000w..] b", "F[0s..] b"].map(formula);
    assert_eq!(ages.verdicts_of_each(&verdicts).unwrap(), [[false], [true], [true]]);
}

#[test]
fn a_few_steps_of_a_log_with_many_values_are_compared_alike() {
    let steps: Vec<_> = (0..500).map(|amount| format!("pay amount={amount}")).collect();
    let few = trace(&steps.join("; ")).without(&formula("amount>2")).unwrap();
    let formulae = ["F amount==2", "G amount<2", "F other>0"].map(formula);
    assert_eq!(few.verdicts_of_each(&formulae).unwrap(), [[true], [false], [false]]);
}

#[test]
fn depth_and_doubling_cost_no_stack_or_time() {
    let mut arena = Arena::new();
    let mut root = arena.proposition("a");
    for _ in 0..100_000 {
        let next = arena.unary(Unary::WeakNext, root);
        root = arena.binary(Binary::And, root, next);
    }
    let formula = arena.extract(root);
    assert_eq!(formula.size(), u64::MAX);
    assert!(formula.brief(formula.root(), 40).ends_with('…'));
    assert_eq!(
        TraceSet::from_events([["a", "a"], ["a", "b"]]).verdicts(&formula).unwrap(),
        [true, false]
    );
}
