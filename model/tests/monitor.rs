//! The monitor, checked against the evaluator on whole traces and on every prefix.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use spoor_model::monitor::{
    Clock, Event, Growth, Load, Location, Monitor, Selection, Stream, Violation,
};
use spoor_model::rng::Rng;
use spoor_model::spelling::SECOND;
use spoor_model::testing::{
    random_formula, random_rich_formula, random_rule, random_traces, random_valued_traces,
    with_past,
};
use spoor_model::{
    Arena, Binary, Formula, Nanos, Node, Predicate, Relation, Term, Trace, TraceInfo, TraceSet,
    TraceSetBuilder, Unary,
};

const SHARED: Clock = Clock::Shared { horizon: None };

/// The same traces, named `t0`, `t1` and so on, each cut to at most `length` steps. Empty ones are
/// left out.
fn named(traces: &TraceSet, length: usize) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for trace in traces.iter().filter(|trace| !trace.is_empty()) {
        for step in trace.steps().take(length) {
            let (symbol, values) =
                (builder.symbol_of(step.propositions()), builder.attributes(step.attributes()));
            builder.step(symbol, step.gap(), 0, &values);
        }
        let (name, values) =
            (format!("t{}", trace.index()), builder.attributes(trace.attributes()));
        builder.end_trace(TraceInfo { name: Some(&name), ..TraceInfo::default() }, &values);
    }
    builder.build()
}

/// The steps of all traces in order of time. A step's line is its index in its trace.
fn events(monitor: &mut Monitor, traces: &TraceSet, clock: Clock) -> Vec<Rc<Event>> {
    monitor.signature.set_sample(traces.clone());
    let signature = &monitor.signature;
    let columns: Vec<_> = signature.attributes().map(|name| traces.column(name)).collect();
    let mut events = Vec::new();
    for trace in traces.iter() {
        let mut time = 0;
        for (line, step) in (0..).zip(trace.steps()) {
            time += step.gap().unwrap();
            events.push(Rc::new(Event {
                case: trace.name().unwrap().into(),
                symbol: Some(
                    monitor.symbol(&Vec::from_iter(step.propositions().map(String::from)), clock),
                ),
                time,
                place: Location { line, ..Location::default() },
                values: columns.iter().map(|it| Some((*it)?.of_step(step)?.into())).collect(),
                trace_values: columns
                    .iter()
                    .map(|it| Some((*it)?.of_trace(trace)?.into()))
                    .collect(),
            }));
        }
    }
    events.sort_by_key(|event| event.time);
    events
}

fn monitor(selections: &[Selection], formula: &Formula, wanted: bool) -> Monitor {
    let mut monitor = Monitor::default();
    monitor.add(selections, formula, wanted).unwrap();
    monitor
}

fn follow(monitor: &mut Monitor, events: &[Rc<Event>], clock: Clock) -> Vec<Violation> {
    let mut stream = Stream::default();
    for event in events {
        assert_eq!(monitor.push(&mut stream, event, clock), None);
    }
    monitor.end(&mut stream);
    std::mem::take(&mut monitor.violations)
}

fn failing(traces: &TraceSet, formula: &Formula, wanted: bool) -> BTreeSet<String> {
    let verdicts = traces.verdicts(formula).unwrap();
    traces.iter().filter(|it| verdicts[it.index()] != wanted).map(Trace::title).collect()
}

fn reported(violations: &[Violation]) -> BTreeSet<String> {
    violations.iter().map(|it| it.trace.clone()).collect()
}

fn lines(traces: &TraceSet) -> String {
    traces.iter().map(|trace| trace.to_line() + "\n").collect()
}

/// A random formula of any kind, and traces with the events and attributes that it reads.
fn random_problem(rng: &mut Rng, count: usize, lengths: &[usize]) -> (Formula, TraceSet) {
    let (formula, traces) = if rng.chance(0.5) {
        let depth = 2 + rng.below(3);
        (random_rule(rng, depth), random_valued_traces(rng, count, lengths))
    } else {
        let formula = random_rich_formula(rng, &["a", "b", "c"], 3);
        (with_past(rng, &formula), random_traces(rng, &["a", "b", "c"], count, lengths))
    };
    let outer =
        rng.pick(&[Some(Unary::Always), Some(Unary::Always), Some(Unary::Eventually), None]);
    (outer.map_or(formula.clone(), |op| formula.unary(op)), named(&traces, usize::MAX))
}

fn attribute(name: &str) -> Formula {
    let mut arena = Arena::new();
    let root = arena.add(Node::Term(Term::Attribute { step: None, name: name.into() }));
    arena.extract(root)
}

#[test]
fn the_failing_traces_are_those_of_the_evaluator_on_every_prefix() {
    let mut rng = Rng::new(1);
    for _ in 0..2500 {
        let ((formula, traces), wanted) =
            (random_problem(&mut rng, 4, &[1, 3, 6, 10]), rng.chance(0.7));
        let mut monitor = monitor(&[], &formula, wanted);
        for length in 1..=10 {
            let prefixes = named(&traces, length);
            let clock = rng.pick(&[SHARED, Clock::OfEachCase]);
            let events = events(&mut monitor, &prefixes, clock);
            let found = reported(&follow(&mut monitor, &events, clock));
            assert_eq!(
                found,
                failing(&prefixes, &formula, wanted),
                "{formula} is {wanted} on\n{}",
                lines(&prefixes)
            );
        }
    }
}

#[test]
fn a_rule_with_a_trigger_tells_of_each_step_that_fails() {
    let mut rng = Rng::new(2);
    // Only a long trace has enough pending obligations to get an index.
    for (rules, lengths) in [(2000, &[4, 12][..]), (500, &[90])] {
        for _ in 0..rules {
            let (owed, traces) = random_problem(&mut rng, 2, lengths);
            let body = Formula::proposition("a").binary(Binary::Implies, &owed);
            let mut expected = BTreeMap::new();
            let count = |trace: Trace<'_>, holds: &dyn Fn(usize) -> bool| {
                let failures = (0..trace.len()).filter(|&step| !holds(step)).count();
                expected.extend((failures > 0).then(|| (trace.title(), failures)));
            };
            traces.for_each_truth(&body, count).unwrap();
            let mut monitor = monitor(&[], &body.unary(Unary::Always), true);
            let (events, mut found) = (events(&mut monitor, &traces, SHARED), BTreeMap::new());
            for violation in follow(&mut monitor, &events, SHARED) {
                *found.entry(violation.trace).or_insert(0) += 1;
            }
            assert_eq!(found, expected, "G({body}) on\n{}", lines(&traces));
        }
    }
}

#[test]
fn many_obligations_that_wait_for_an_order_are_each_met_by_the_right_step() {
    let mut rng = Rng::new(9);
    for relation in Relation::ALL.repeat(20) {
        let (mut arena, name) = (Arena::new(), rng.pick(&["id", "size", "who"]));
        let mut sides = [None, Some("s".into())]
            .map(|step| arena.add(Node::Term(Term::Attribute { step, name: name.into() })));
        rng.shuffle(&mut sides);
        let ([a, b], related) = (
            ["a", "b"].map(|it| arena.proposition(it)),
            Predicate::Compare(relation, sides[0], sides[1]),
        );
        let related = arena.add(Node::Predicate(related));
        let goal = arena.binary(Binary::And, b, related);
        let owed = arena.unary(Unary::Eventually, goal);
        let body = arena.add(Node::Named("s".into(), Binary::Implies, a, owed));
        let (body, traces) =
            (arena.extract(body), named(&random_valued_traces(&mut rng, 4, &[300]), usize::MAX));
        let mut expected = BTreeSet::new();
        let failures = |trace: Trace<'_>, holds: &dyn Fn(usize) -> bool| {
            expected.extend(
                (0..trace.len())
                    .filter(|&step| !holds(step))
                    .map(|step| (trace.title(), step as u64)),
            );
        };
        traces.for_each_truth(&body, failures).unwrap();
        let mut monitor = monitor(&[], &body.unary(Unary::Always), true);
        let events = events(&mut monitor, &traces, SHARED);
        let found =
            follow(&mut monitor, &events, SHARED).into_iter().map(|it| (it.trace, it.place.line));
        assert_eq!(BTreeSet::from_iter(found), expected, "{body}");
    }
}

#[test]
fn any_other_rule_tells_of_a_trace_once() {
    let mut rng = Rng::new(3);
    for _ in 0..600 {
        let (formula, traces) = random_problem(&mut rng, 2, &[60]);
        let mut monitor = monitor(&[], &formula, false);
        let events = events(&mut monitor, &traces, SHARED);
        let mut found =
            Vec::from_iter(follow(&mut monitor, &events, SHARED).into_iter().map(|it| it.trace));
        found.sort();
        assert_eq!(
            found,
            Vec::from_iter(failing(&traces, &formula, false)),
            "{formula} on\n{}",
            lines(&traces)
        );
    }
}

#[test]
fn selections_give_the_traces_that_they_give_on_a_finished_log() {
    let mut rng = Rng::new(4);
    for _ in 0..4000 {
        let ((formula, traces), wanted) =
            (random_problem(&mut rng, 3, &[1, 4, 14]), rng.chance(0.7));
        let (mut selections, mut selected) = (Vec::new(), traces.clone());
        for _ in 0..=rng.below(3) {
            let test = match rng.below(3) {
                0 => Formula::proposition(rng.pick(&["a", "b"])),
                1 => random_rule(&mut rng, 1),
                _ => random_formula(&mut rng, &["a", "b", "c"], 2),
            };
            let keys =
                [attribute(rng.pick(&["id", "level"])), attribute("who")][..=rng.below(2)].to_vec();
            let (set, selection) = match rng.below(4) {
                0 => (selected.satisfying(&test), Selection::Where(test)),
                1 => (selected.without(&test), Selection::Without(test)),
                2 => (selected.before(&test), Selection::Before(test)),
                _ => (selected.split_by(&keys), Selection::By(keys)),
            };
            selected = set.unwrap();
            selections.push(selection);
        }
        let mut monitor = monitor(&selections, &formula, wanted);
        let events = events(&mut monitor, &traces, SHARED);
        // A part that was dropped and reopened can be named differently, because `2` equals `2.0`.
        let plain = |names: BTreeSet<String>| {
            BTreeSet::from_iter(names.iter().map(|it| it.replace(".0", "")))
        };
        let found = plain(reported(&follow(&mut monitor, &events, SHARED)));
        let expected = plain(failing(&selected, &formula, wanted));
        assert_eq!(
            found,
            expected,
            "{formula} is {wanted} after {selections:?} on\n{}",
            lines(&traces)
        );
    }
}

#[test]
fn a_stream_goes_on_the_same_after_it_is_saved_and_restored() {
    let mut rng = Rng::new(5);
    for _ in 0..500 {
        let (formula, traces) = random_problem(&mut rng, 3, &[30]);
        let selections =
            [Selection::Without(random_rule(&mut rng, 1)), Selection::By(vec![attribute("who")])];
        let mut monitor = monitor(&selections[..rng.below(3)], &formula, true);
        monitor.lateness = rng.pick(&[0, 2 * SECOND]);
        let events = events(&mut monitor, &traces, SHARED);
        let (expected, mut stream) = (follow(&mut monitor, &events, SHARED), Stream::default());
        for event in &events {
            monitor.push(&mut stream, event, SHARED);
            stream = postcard::from_bytes(&postcard::to_stdvec(&stream).unwrap()).unwrap();
        }
        monitor.end(&mut stream);
        let traces = |all: &[Violation]| Vec::from_iter(all.iter().map(|it| it.trace.clone()));
        assert_eq!(traces(&monitor.violations), traces(&expected), "{formula}");
    }
}

#[test]
fn events_that_come_within_the_lateness_are_put_in_order() {
    let mut rng = Rng::new(6);
    for _ in 0..500 {
        let (formula, traces) = (
            random_rule(&mut rng, 3).unary(Unary::Always),
            random_valued_traces(&mut rng, 3, &[15]),
        );
        let (traces, mut monitor) = (named(&traces, usize::MAX), monitor(&[], &formula, true));
        monitor.lateness = 4 * SECOND;
        let mut events = events(&mut monitor, &traces, SHARED);
        // Events with the same time get the same delay, as only their arrival shows their order.
        let delays = Vec::from_iter((0..100).map(|_| rng.below(5) as Nanos * SECOND));
        events.sort_by_key(|event| event.time + delays[(event.time / SECOND) as usize]);
        assert_eq!(
            reported(&follow(&mut monitor, &events, SHARED)),
            failing(&traces, &formula, true),
            "{formula}"
        );
    }
}

#[test]
fn a_rule_that_gives_no_warning_keeps_nothing_once_nothing_is_owed() {
    let (mut rng, mut checked) = (Rng::new(7), 0);
    for _ in 0..3000 {
        let (owed, traces) = random_problem(&mut rng, 3, &[20]);
        let formula = Formula::proposition("a").binary(Binary::Implies, &owed).unary(Unary::Always);
        let (mut monitor, mut stream) = (Monitor::default(), Stream::default());
        if monitor.add(&[], &formula, true).unwrap().is_some() {
            continue;
        }
        for event in events(&mut monitor, &traces, SHARED) {
            monitor.push(&mut stream, &event, SHARED);
        }
        monitor.wait(&mut stream, 1_000 * SECOND, true);
        let Load { cases, owed } = stream.loads().sum();
        assert!(cases <= owed, "{formula} keeps {cases} cases for {owed} obligations");
        checked += 1;
    }
    assert!(checked > 500, "only {checked} rules gave no warning");
}

#[test]
fn a_formula_of_ltl_owes_no_more_on_a_long_trace_than_on_a_short_one() {
    let mut rng = Rng::new(8);
    for _ in 0..300 {
        let formula = random_formula(&mut rng, &["a", "b", "c"], 4);
        let traces = named(&random_traces(&mut rng, &["a", "b", "c"], 1, &[5000]), usize::MAX);
        let (mut monitor, mut stream) = (Monitor::default(), Stream::default());
        let growth = monitor.add(&[], &formula, false).unwrap().map(|it| it.growth);
        assert!(growth <= Some(Growth::Cases));
        for event in events(&mut monitor, &traces, SHARED) {
            monitor.push(&mut stream, &event, SHARED);
        }
        let bytes = postcard::to_stdvec(&stream).unwrap().len();
        assert!(bytes < 30_000, "{formula} keeps {bytes} bytes");
    }
}

#[test]
fn steps_that_owe_the_same_are_worked_on_as_one() {
    let [a, b, c] = ["a", "b", "c"].map(Formula::proposition);
    let rule = |owed: Formula| a.binary(Binary::Implies, &owed).unary(Unary::Always);
    let served = rule(b.unary(Unary::Eventually));
    let mut builder = TraceSetBuilder::new();
    for name in ["a", "b"].repeat(30_000).into_iter().chain(["a"]) {
        let symbol = builder.event(name);
        builder.step(symbol, Some(1), 0, &[]);
    }
    builder.end_trace(TraceInfo { name: Some("long"), ..TraceInfo::default() }, &[]);
    let traces = builder.build();
    // Without merging obligations, each of these rules would take a billion steps of work.
    let unless_c = [Selection::Without(c.unary(Unary::Eventually))];
    for (selections, formula, failures) in
        [(&[][..], rule(served.clone()), 30_001), (&unless_c, served, 1)]
    {
        let mut monitor = monitor(selections, &formula, true);
        let events = events(&mut monitor, &traces, SHARED);
        assert_eq!(follow(&mut monitor, &events, SHARED).len(), failures);
    }
}
