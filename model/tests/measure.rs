//! Lists, their statistics, their rows and `before`, checked against plain definitions.

use std::collections::BTreeMap;

use spoor_model::measure::{Datum, List, Question, Statistic};
use spoor_model::rng::Rng;
use spoor_model::testing::{random_rich_formula, random_traces, truth_by_definition};
use spoor_model::{Arena, Decimal, Formula, Node, Term, Trace, TraceSet};

const EVENTS: [&str; 3] = ["a", "b", "c"];
const LENGTHS: [usize; 5] = [0, 1, 3, 9, 70];

/// A trace, a step in it, and what was measured there.
type Item = (usize, Option<usize>, f64);

fn attribute(name: &str) -> Formula {
    let mut arena = Arena::new();
    let root = arena.add(Node::Term(Term::Attribute { step: None, name: name.into() }));
    arena.extract(root)
}

fn value(trace: Trace<'_>, name: &str, step: usize) -> Option<String> {
    Some(trace.set().column(name)?.at(trace, step)?.to_string())
}

fn seconds_between(trace: Trace<'_>, steps: std::ops::Range<usize>) -> f64 {
    steps.map(|step| trace.step(step).gap().unwrap()).sum::<i128>() as f64 / 1e9
}

fn by_definition(question: &Question, trace: Trace<'_>) -> Vec<Item> {
    let steps = |formula| {
        let holds = truth_by_definition(formula, trace);
        (0..trace.len()).filter(move |&step| holds[step])
    };
    let item = |step, value| (trace.index(), Some(step), value);
    match question {
        Question::Traces => vec![(trace.index(), None, 1.0)],
        Question::Durations => vec![(trace.index(), None, seconds_between(trace, 0..trace.len()))],
        Question::Values { at, .. } => steps(at)
            .filter_map(|step| Some(item(step, value(trace, "level", step)?.parse().unwrap())))
            .collect(),
        Question::Truths { formula, at } => {
            let holds = truth_by_definition(formula, trace);
            steps(at).map(|step| item(step, f64::from(holds[step]))).collect()
        }
        Question::Delays { from, to, skips_unanswered } => {
            let delay = |start| match steps(to).find(|&end| end > start) {
                Some(end) => item(start, seconds_between(trace, start + 1..end + 1)),
                None => item(start, f64::INFINITY),
            };
            steps(from).map(delay).filter(|it| it.2.is_finite() || !skips_unanswered).collect()
        }
    }
}

fn random_question(rng: &mut Rng) -> Question {
    let (first, second) =
        (random_rich_formula(rng, &EVENTS, 2), random_rich_formula(rng, &EVENTS, 1));
    match rng.below(6) {
        0 => Question::Traces,
        1 => Question::Durations,
        2 => Question::Values { term: attribute("level"), at: first },
        3 => Question::Truths { formula: first, at: second },
        kind => Question::Delays { from: first, to: second, skips_unanswered: kind == 4 },
    }
}

fn items(list: &List) -> Vec<Item> {
    assert!(list.is_sorted_by_key(|it| it.value.clone()));
    let mut items: Vec<_> =
        list.iter().map(|it| (it.trace(), it.step(), it.value.to_f64())).collect();
    items.sort_by_key(|it| (it.0, it.1));
    items
}

#[test]
fn lists_match_the_definition() {
    let mut rng = Rng::new(1);
    for _ in 0..600 {
        let (traces, question) =
            (random_traces(&mut rng, &EVENTS, 6, &LENGTHS), random_question(&mut rng));
        let expected: Vec<_> = traces.iter().flat_map(|it| by_definition(&question, it)).collect();
        let [(key, list)] = &traces.measure(&question, &[]).unwrap()[..] else { panic!() };
        assert_eq!((key.len(), items(list)), (0, expected), "{question:?}");
    }
}

#[test]
fn a_row_has_what_was_measured_under_its_key() {
    let mut rng = Rng::new(2);
    for _ in 0..600 {
        let (traces, question) =
            (random_traces(&mut rng, &EVENTS, 6, &LENGTHS), random_question(&mut rng));
        let keys = rng.pick(&[&["level"][..], &["tier"], &["tier", "level"]]);
        let mut expected: BTreeMap<_, Vec<Item>> = BTreeMap::new();
        for trace in traces.iter() {
            for item in by_definition(&question, trace) {
                let steps = item.1.into_iter().chain(0..trace.len().max(1));
                let key = |name: &&str| steps.clone().find_map(|step| value(trace, name, step));
                expected.entry(Vec::from_iter(keys.iter().map(key))).or_default().push(item);
            }
        }
        let rows = traces
            .measure(&question, &Vec::from_iter(keys.iter().map(|it| attribute(it))))
            .unwrap();
        assert!(rows.is_sorted_by(|a, b| a.0 < b.0));
        let filled = rows.iter().filter(|(_, list)| !list.is_empty());
        let found = filled.map(|(key, list)| (key.iter().map(Datum::text).collect(), items(list)));
        assert_eq!(found.collect::<BTreeMap<_, _>>(), expected, "{question:?} by {keys:?}");

        // Every value of a trace-level key gets a row, whether or not anything was measured for it.
        for trace in traces.iter().filter(|_| keys == ["tier"]) {
            assert!(rows.iter().any(|(key, _)| key[0].text() == value(trace, "tier", 0)));
        }
    }
}

fn list(values: &[&str]) -> List {
    let datum = |text: &&str| match Decimal::parse(text) {
        Some(number) => Datum::Number((&number).into()),
        None => Datum::Infinite,
    };
    List::of_values(values.iter().map(datum))
}

fn statistic(values: &[&str], statistic: Statistic, rank: &str) -> String {
    match list(values).statistic(statistic, Decimal::parse(rank).as_ref()) {
        Datum::Number(number) => number.to_decimal().to_string(),
        other => format!("{other:?}"),
    }
}

#[test]
fn percentiles_interpolate_between_the_two_nearest_values() {
    let mut rng = Rng::new(3);
    for _ in 0..500 {
        let mut values: Vec<_> =
            (0..=rng.below(12)).map(|_| rng.below(200) as f64 / 4.0 - 10.0).collect();
        let (texts, rank) =
            (Vec::from_iter(values.iter().map(f64::to_string)), rng.below(1001) as f64 / 1000.0);
        values.sort_by(f64::total_cmp);
        let position = rank * (values.len() - 1) as f64;
        let [low, high] = [position.floor(), position.ceil()].map(|it| values[it as usize]);
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let found: f64 =
            statistic(&texts, Statistic::Percentile, &rank.to_string()).parse().unwrap();
        assert!(
            (found - (low + (high - low) * position.fract())).abs() < 1e-9,
            "{rank} of {values:?}"
        );
    }
}

#[test]
fn statistics_are_exact_and_an_infinite_value_is_not_lost() {
    use Statistic::{Count, Max, Mean, Median, Min, Percentile, Sum};
    let long = "9000000000000000000";
    for (values, of, rank, expected) in [
        (&["0.1", "0.2"][..], Sum, "", "0.3"),
        (&[long, long, "0.5", "1e30"], Sum, "", "1000000000018000000000000000000.5"),
        (&["1", "2", "4.5"], Mean, "", "2.5"),
        (&["1", "never"], Mean, "", "Infinite"),
        (&["1", "never"], Sum, "", "Infinite"),
        (&["1", "never"], Min, "", "1"),
        (&["1", "never"], Max, "", "Infinite"),
        (&["1", "never"], Median, "", "Infinite"),
        (&["1", "2", "never"], Median, "", "2"),
        (&["1", "2", "never"], Percentile, "0.5000000001", "Infinite"),
        (&[], Count, "", "0"),
        (&[], Sum, "", "Missing"),
        (&[], Max, "", "Missing"),
    ] {
        assert_eq!(statistic(values, of, rank), expected, "{of:?} of {values:?}");
    }
}

#[test]
fn before_keeps_the_steps_up_to_the_first_where_a_formula_holds() {
    let mut rng = Rng::new(4);
    let spelt = |trace: Trace<'_>, end| {
        let step =
            |at| (trace.step(at).to_string(), trace.step(at).gap(), value(trace, "level", at));
        Vec::from_iter((0..end).map(step))
    };
    for _ in 0..300 {
        let traces: TraceSet = random_traces(&mut rng, &EVENTS, 6, &LENGTHS);
        let formula = random_rich_formula(&mut rng, &EVENTS, 2);
        let early = traces.before(&formula).unwrap();
        assert_eq!(early.len(), traces.len());
        for (cut, whole) in early.iter().zip(traces.iter()) {
            let holds = truth_by_definition(&formula, whole);
            let end = (0..whole.len()).find(|&step| holds[step]).unwrap_or(whole.len());
            assert_eq!(spelt(cut, cut.len()), spelt(whole, end), "{formula} on {whole}");
        }
    }
}
