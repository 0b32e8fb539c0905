//! Compares the tuner with an exhaustive search.

use spoor_model::rng::Rng;
use spoor_model::spelling::SECOND;
use spoor_model::{
    Arena, Binary, Bound, Comparison, Literal, Measure, Node, Predicate, Relation, Term, TraceInfo,
    TraceSetBuilder, Unary,
};

use super::*;

fn random_log(rng: &mut Rng) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for _ in 0..60 {
        for _ in 0..1 + rng.below(8) {
            let symbol = builder.event(rng.pick(&["a", "b"]));
            let value = builder.attribute("x", &(rng.below(200) as i64 - 50).to_string());
            builder.step(symbol, Some(rng.below(20) as i128 * SECOND), 0, &[value]);
        }
        builder.end_trace(TraceInfo::default(), &[]);
    }
    builder.build()
}

/// `G(a -> test)`, where the test has one constant.
fn random_rule(rng: &mut Rng) -> Formula {
    let mut arena = Arena::new();
    let (a, b) = (arena.proposition("a"), arena.proposition("b"));
    let literal = Literal::from_f64(rng.below(4) as f64);
    let relation =
        rng.pick(&[Relation::Less, Relation::AtMost, Relation::AtLeast, Relation::Greater]);
    let test = match rng.below(3) {
        0 => Node::Comparison(Comparison { attribute: "x".into(), relation, literal }.into()),
        1 => {
            let count = arena.add(Node::Term(Term::Count { at: b, within: None }));
            let limit = arena.add(Node::Term(Term::Literal(literal.into())));
            Node::Predicate(Predicate::Compare(relation, count, limit))
        }
        _ => {
            let high = Some(nanos(rng.below(90) as f64));
            let op =
                rng.pick(&[Unary::Eventually, Unary::Always, Unary::Once, Unary::Historically]);
            Node::UnaryWithin(op, Bound { measure: Measure::Time, low: 0, high }, b)
        }
    };
    let test = arena.add(test);
    let body = arena.binary(Binary::Implies, a, test);
    let root = arena.unary(Unary::Always, body);
    arena.extract(root)
}

#[test]
fn no_value_makes_fewer_errors_or_as_few_with_fewer_digits() {
    for seed in 0..60 {
        let mut rng = Rng::new(seed);
        let (traces, rule) = (random_log(&mut rng), random_rule(&mut rng));
        let [constant] = Constant::all(&rule)[..] else { panic!("{rule} has one constant") };
        let truth = traces.verdicts(&constant.set(&rule, rng.below(60) as f64)).unwrap();
        let labels: Vec<_> = truth.iter().map(|&holds| holds != rng.chance(0.15)).collect();
        let (positives, negatives): (Vec<_>, Vec<_>) =
            (0..labels.len()).partition(|&it| labels[it]);
        let traces = traces.select([&positives[..], &negatives].concat());

        let cost = |it: Counts| 100.0 * (positives.len() - it.positives + it.negatives) as f64;
        let tuner = Tuner { traces: &traces, positives: positives.len(), cost: &cost, pull: 0.0 };
        let total = |formula: &Formula, value: f64| {
            let verdicts = traces.verdicts(formula).unwrap();
            let accepted = (0..verdicts.len()).filter(|&it| verdicts[it]);
            cost(tuner.count(accepted, Counts::default())) + constant.bits(value)
        };
        let (tuned, value) = tuner.tune(&rule, constant, &mut |_| true).unwrap();
        let least = constant.range(&rule)[0].max(-60.0) as i64;
        for other in (least..160).map(|it| it as f64) {
            let rival = constant.set(&rule, other);
            assert!(
                total(&tuned, value) <= total(&rival, other),
                "{rival} beats {tuned}, seed {seed}"
            );
        }
    }
}
