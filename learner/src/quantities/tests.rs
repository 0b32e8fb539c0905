//! Tests that quantities agree with the evaluator.

use spoor_model::rng::Rng;
use spoor_model::spelling::SECOND;
use spoor_model::{Binary, Direction, Fold, Formula, TraceInfo, TraceSet, TraceSetBuilder};

use super::*;

const EVENTS: [&str; 3] = ["a", "b", "c"];

/// A random log, whose steps may have `x` and `y`, and whose traces have `z`.
fn random_log(rng: &mut Rng) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for _ in 0..12 {
        for _ in 0..rng.below(12) {
            let symbol = builder.event(rng.pick(&EVENTS));
            let mut values = Vec::new();
            for name in ["x", "y"] {
                let value = builder.attribute(name, rng.pick(&["-2", "0", "1.5", "3", "40"]));
                values.extend(rng.chance(0.7).then_some(value));
            }
            builder.step(symbol, Some(rng.below(9) as i128 * SECOND / 2), 0, &values);
        }
        let value = builder.attribute("z", rng.pick(&["1", "3"]));
        builder.end_trace(TraceInfo::default(), &[value]);
    }
    builder.build()
}

fn random_quantity(rng: &mut Rng, columns: &Columns) -> Quantity {
    let (attribute, other, to) = (rng.below(3), rng.below(2), rng.below(3));
    let at = rng.chance(0.6).then_some(to);
    let window = rng.chance(0.5).then_some(rng.below(12) as f64 / 2.0);
    let link = rng.chance(0.5).then_some(Link { here: rng.below(2), there: other });
    let direction = rng.pick(&[Direction::Past, Direction::Future]);
    let previous = Quantity::Previous { attribute: other, at };
    match rng.below(12) {
        0 => Quantity::Attribute(attribute),
        1 => previous,
        2 => Quantity::Count { at, key: link.map(|link| link.here), window },
        3 => Quantity::Total { fold: Fold::Sum, attribute: other, at, window },
        4 => {
            let fold = rng.pick(&[Fold::Min, Fold::Max, Fold::Mean]);
            Quantity::Total { fold, attribute: other, at, window: None }
        }
        5 if rng.chance(0.3) => Quantity::Elapsed,
        5 => Quantity::Gap(at),
        6 => Quantity::Wait { direction, to, link },
        7 => Quantity::Finds { direction, to, link },
        8 => Quantity::Difference([Quantity::Attribute(attribute), previous].into()),
        9 => Quantity::Is { attribute, code: rng.pick(&columns.attributes[attribute].distinct) },
        10 => Quantity::Has(attribute),
        _ => Quantity::Equals(attribute, previous.into()),
    }
}

#[test]
fn a_test_holds_just_where_its_quantity_is_on_that_side_of_the_cut() {
    let mut tested = 0;
    for seed in 0..400 {
        let mut rng = Rng::new(seed);
        let traces = random_log(&mut rng);
        let columns = Columns::new(&traces, &EVENTS, &["x", "y", "z"].map(Into::into), true);
        let quantity = random_quantity(&mut rng, &columns);
        let mut values = vec![0.0; columns.step_count()];
        (0..columns.len())
            .for_each(|it| quantity.measure(&columns, it, &mut values[columns.steps(it)]));

        let mut distinct: Vec<_> = values.iter().copied().filter(|it| !it.is_nan()).collect();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup_by(|a, b| (*a - *b).abs() < 1e-9);
        let side = rng.pick(&[Side::Below, Side::Above]);
        if distinct.len() < 2 || !quantity.can_test(side) {
            continue;
        }
        let cut = rng.below(distinct.len() - 1);
        let test = quantity.test(&columns, side, [distinct[cut], distinct[cut + 1]]).unwrap();
        let check = |trace: spoor_model::Trace<'_>, holds: &dyn Fn(usize) -> bool| {
            for (step, value) in values[columns.steps(trace.index())].iter().enumerate() {
                let expected = match side {
                    Side::Below => *value < distinct[cut] + 1e-9,
                    Side::Above => *value > distinct[cut] + 1e-9,
                };
                assert!(trace.is_empty() || holds(step) == expected, "{test} at {step} of {trace}");
            }
        };
        traces
            .for_each_truth(&quantity.at(&Formula::constant(true), Binary::And, &test), check)
            .unwrap();
        tested += 1;
    }
    assert!(tested > 300, "only {tested} quantities were tested");
}

#[test]
fn links_are_the_attributes_whose_values_come_again() {
    let mut builder = TraceSetBuilder::new();
    for case in 0..20 {
        for (step, names) in
            [["id", "size"], ["id", "size"], ["ref", "size"], ["id", "size"]].iter().enumerate()
        {
            let values = [format!("r{}", 2 * case + step / 3), (100 * case + step).to_string()];
            let values = [0, 1].map(|at| builder.attribute(names[at], &values[at]));
            let (symbol, fixed) = (builder.event("a"), builder.attribute("host", "eu"));
            builder.step(symbol, None, 0, &[values[0], values[1], fixed]);
        }
        builder.end_trace(TraceInfo::default(), &[]);
    }
    let names = ["id", "ref", "size", "host"].map(Into::into);
    let found = links(&Columns::new(&builder.build(), &[], &names, false));
    let pairs: Vec<_> = found.iter().map(|link| (link.here, link.there)).collect();
    assert_eq!(pairs, [(0, 0), (1, 0), (0, 1)]);
}
