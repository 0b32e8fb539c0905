//! Repairs of formulae that are nearly right.

#[path = "../../model/tests/notation/mod.rs"]
mod notation;

use notation::{formula, trace};
use spoor_learner::formula::{Expectation, repair};
use spoor_model::explain::trigger;
use spoor_model::rng::Rng;
use spoor_model::testing::{random_rich_formula, random_traces, verdicts_by_definition};
use spoor_model::{Binary, Budget, Formula, TraceSet, Unary, testing};

fn set(traces: &[&str]) -> TraceSet {
    let sets: Vec<_> = traces.iter().map(|text| trace(text)).collect();
    testing::collected(sets.iter().flat_map(TraceSet::iter))
}

fn accept(traces: &[&str]) -> Expectation {
    Expectation { traces: set(traces), verdict: true }
}

fn reject(traces: &[&str]) -> Expectation {
    Expectation { traces: set(traces), verdict: false }
}

/// The repair of `broken`, which must make no errors.
fn repaired(broken: &str, targets: &[Expectation], protected: &[Expectation]) -> Option<String> {
    let found = repair(&formula(broken), targets, protected, &mut |_| true, &Budget::default())?;
    assert_eq!(found.confusion.errors(), 0, "{}", found.formula);
    Some(found.formula.to_string())
}

#[track_caller]
fn check(broken: &str, positives: &[&str], negatives: &[&str], expected: &str) {
    let found = repaired(broken, &[accept(positives), reject(negatives)], &[]);
    assert_eq!(found.as_deref(), Some(expected));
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
    assert_eq!(repaired("F a", &[accept(&["b; a"]), reject(&["b"])], &[]), None);
}

#[test]
fn protected_verdicts_are_kept() {
    let (rule, targets) = ("G -> req F grant", [accept(&["req; ack"])]);
    let protected = [accept(&["req; grant"])];
    assert_eq!(repaired(rule, &targets, &protected).unwrap(), "G(req -> F(grant | ack))");
    assert_eq!(repaired(rule, &targets, &[reject(&["req; ack"])]), None);
}

#[test]
fn a_deadline_stops_short_of_a_protected_trace() {
    let (good, bad) =
        (accept(&["req; grant +1s", "req; grant +2800ms"]), reject(&["req; grant +3500ms"]));
    assert_eq!(
        repaired("G -> req F[..2s] grant", &[good], &[bad]).unwrap(),
        "G(req -> F[..3s] grant)"
    );
}

#[test]
fn a_rule_keeps_firing_and_protected_traces_keep_their_verdicts_by_the_definition() {
    let mut count = 0;
    for seed in 0..120 {
        let (mut rng, names) = (Rng::new(seed), ["a", "b", "c"]);
        let mut broken = random_rich_formula(&mut rng, &names, 2);
        if seed % 2 == 0 {
            broken = formula("a").binary(Binary::Implies, &broken).unary(Unary::Always);
        }
        let sets = [(5, true), (rng.pick(&[0, 3]), false), (3, true), (2, false)].map(
            |(size, verdict)| Expectation {
                traces: random_traces(&mut rng, &names, size, &[0, 1, 4, 9]),
                verdict,
            },
        );
        let (targets, protected) = sets.split_at(2);
        let budget = Budget::default().with_work(30_000_000);
        let Some(found) = repair(&broken, targets, protected, &mut |_| true, &budget) else {
            continue;
        };
        let context = format!("seed {seed}: {broken} became {}", found.formula);
        let are_right = |formula: &Formula, sets: &[Expectation]| -> Vec<bool> {
            let of_set = |it: &Expectation| {
                let wanted = it.verdict;
                verdicts_by_definition(formula, &it.traces).into_iter().map(move |it| it == wanted)
            };
            sets.iter().flat_map(of_set).collect()
        };
        let errors = |formula| are_right(formula, targets).iter().filter(|&&it| !it).count();
        assert_eq!(found.confusion.errors(), errors(&found.formula), "{context}");
        assert!(2 * errors(&found.formula) <= errors(&broken), "{context}");
        let [before, after] = [&broken, &found.formula].map(|it| are_right(it, protected));
        assert!(before.iter().zip(&after).all(|(before, after)| after >= before), "{context}");
        let fires = |formula: &Formula| {
            let occurs = trigger(formula)?.unary(Unary::Eventually);
            Some(verdicts_by_definition(&occurs, &targets[0].traces).contains(&true))
        };
        assert!(fires(&broken) != Some(true) || fires(&found.formula) != Some(false), "{context}");
        count += 1;
    }
    assert!(count >= 20, "only {count} repairs");
}
