//! Repairs of formulae that are nearly right.

#[path = "../../model/tests/notation/mod.rs"]
mod notation;

use notation::{formula, trace};
use spoor_learner::formula::repair;
use spoor_model::rng::Rng;
use spoor_model::testing::{random_rich_formula, random_traces, verdicts_by_definition};
use spoor_model::{Budget, Formula, TraceSet, testing};

fn set(traces: &[&str]) -> TraceSet {
    let sets: Vec<_> = traces.iter().map(|text| trace(text)).collect();
    testing::collected(sets.iter().flat_map(TraceSet::iter))
}

#[track_caller]
fn check(broken: &str, positives: &[&str], negatives: &[&str], expected: &str) {
    let repairs = repair(&formula(broken), &set(positives), &set(negatives), &Budget::default());
    let texts: Vec<_> = repairs.iter().map(|repair| repair.formula.to_string()).collect();
    assert_eq!(texts.first().map(String::as_str), Some(expected), "{texts:#?}");
    assert_eq!(repairs[0].confusion.errors(), 0);
}

#[test]
fn an_operator_is_loosened_and_the_rule_is_not_given_up() {
    let good = ["req; grant", "req; busy; grant", "req; busy; busy; grant; idle"];
    check("G -> req X grant", &good, &[], "G(req -> F grant)");
    check("G -> req X grant", &good, &["req; busy"], "G(req -> F grant)");
}

#[test]
fn an_operator_is_tightened() {
    let (good, bad) = (["req; grant", "idle; req; grant; idle"], ["req; idle; grant"]);
    check("G -> req F grant", &good, &bad, "G(req -> X grant)");
}

#[test]
fn a_wrong_name_is_replaced() {
    let good = ["req; grant", "idle; req; busy; grant; idle", "req; busy; grant"];
    check("G -> req F grnat", &good, &[], "G(req -> F grant)");
}

#[test]
fn an_exception_is_added() {
    let good = ["req; grant; idle", "req; deny; idle", "idle; req; grant", "req; deny"];
    check("G -> req X grant", &good, &["req; idle; grant"], "G(req -> X(grant | deny))");
}

#[test]
fn a_deadline_moves_no_further_than_it_must() {
    let good = ["req; grant +1s", "req; busy +1s; grant +2800ms"];
    check("G -> req F[..2s] grant", &good, &[], "G(req -> F[..4s] grant)");
}

#[test]
fn a_threshold_moves() {
    let good = ["order amount=150; pay", "order amount=900; review", "order amount=20; pay"];
    let bad = ["order amount=250; pay"];
    check("G -> amount>100 F review", &good, &bad, "G(amount > 200 -> F review)");
}

#[test]
fn a_formula_that_fits_needs_no_repair() {
    let repairs = repair(&formula("F a"), &set(&["b; a"]), &set(&["b"]), &Budget::default());
    assert_eq!(repairs, []);
}

#[test]
fn every_repair_makes_fewer_errors_by_the_definition() {
    let mut count = 0;
    for seed in 0..40 {
        let (mut rng, names) = (Rng::new(seed), ["a", "b", "c"]);
        let broken = random_rich_formula(&mut rng, &names, 3);
        let [positives, negatives] = [rng.pick(&[0, 5, 5]), rng.pick(&[0, 3])]
            .map(|traces| random_traces(&mut rng, &names, traces, &[0, 1, 4, 9]));
        let errors = |formula: &Formula| {
            let [accepted, wrongly] = [&positives, &negatives].map(|set| {
                verdicts_by_definition(formula, set).into_iter().filter(|&holds| holds).count()
            });
            positives.len() - accepted + wrongly
        };
        let budget = Budget::default().with_work(10_000_000);
        let repairs = repair(&broken, &positives, &negatives, &budget);
        assert!(repairs.is_sorted_by_key(|repair| repair.confusion.errors()));
        for repair in repairs {
            assert_eq!(repair.confusion.errors(), errors(&repair.formula), "seed {seed}");
            assert!(repair.confusion.errors() < errors(&broken), "seed {seed}");
            count += 1;
        }
    }
    assert!(count >= 40, "only {count} repairs");
}
