//! Tests that `changes` finds what was planted in generated logs, and nothing else.

use spoor_learner::changes::{
    Changes, Error, Figure, LeftOut, Subject, changes, changes_with_unmatched,
};
use spoor_model::rng::Rng;
use spoor_model::{Budget, TraceInfo, TraceSet, TraceSetBuilder};

/// An event, the seconds before it, and its attributes.
type Step = (String, f64, Vec<(&'static str, String)>);

fn step(event: &str, seconds: f64) -> Step {
    (event.into(), seconds, Vec::new())
}

fn build(traces: impl IntoIterator<Item = Vec<Step>>) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for trace in traces {
        for (events, seconds, values) in &trace {
            let symbol = builder.symbol_of(events.split('+'));
            let attributes = builder.attributes(values.iter().map(|it| (it.0, (&it.1).into())));
            builder.step(symbol, Some((seconds * 1e9) as i128), 0, &attributes);
        }
        builder.end_trace(TraceInfo::default(), &[]);
    }
    builder.build()
}

fn compare(now: &TraceSet, before: &TraceSet) -> Changes {
    changes(now, before, &Budget::default()).unwrap()
}

/// Each change as its kind and what it is about.
fn listed(changes: &Changes) -> Vec<String> {
    let at = |event: &Option<String>| event.iter().map(|it| format!("@{it}")).collect::<String>();
    let about = |subject: &Subject| match subject {
        Subject::Event(name) | Subject::Attribute(name) => format!(" {name}"),
        Subject::Order { from, to } | Subject::Wait { from, to, .. } => format!(" {from} {to}"),
        Subject::Duration | Subject::Gap | Subject::Times | Subject::Unmatched => String::new(),
        Subject::Number { attribute, event, .. } => format!(" {attribute}{}", at(event)),
        Subject::Value { attribute, event, value } => format!(" {attribute}{} {value}", at(event)),
    };
    changes.found.iter().map(|it| format!("{}{}", it.kind(), about(&it.subject))).collect()
}

/// A request and its reply, with some steps between them.
fn session(rng: &mut Rng) -> Vec<Step> {
    let mut steps = vec![step("login", 1.0), step("request", 1.0 + rng.unit())];
    steps.extend(
        (0..rng.below(3)).map(|_| step(rng.pick(&["log", "poll", "gc"]), rng.unit() / 9.0)),
    );
    steps.extend([step("reply", 1.0 + rng.unit()), step("save", 1.0), step("logout", rng.unit())]);
    for (_, _, values) in &mut steps {
        values.push(("took", format!("{}ms", 200 + rng.below(200))));
        values.push(("status", if rng.chance(0.02) { "404" } else { "200" }.into()));
    }
    steps
}

fn at(steps: &[Step], event: &str) -> usize {
    steps.iter().position(|step| step.0 == event).unwrap()
}

/// Checks that the changes made by `plant` are listed as `expected`, for several seeds. With
/// `is_one_trace`, the sessions form one long trace.
#[track_caller]
fn check(is_one_trace: bool, plant: impl Fn(&mut Vec<Step>, &mut Rng), expected: &[&str]) {
    for seed in 0..3 {
        let mut rng = Rng::new(seed);
        let [before, now] = [false, true].map(|is_planted| {
            let sessions = (0..600).map(|_| {
                let mut steps = session(&mut rng);
                if is_planted {
                    plant(&mut steps, &mut rng);
                }
                steps
            });
            if is_one_trace { build([sessions.flatten().collect()]) } else { build(sessions) }
        });
        assert_eq!(listed(&compare(&now, &before)), expected, "seed {seed}");
    }
}

fn after_reply(events: &[&str], share: f64) -> impl Fn(&mut Vec<Step>, &mut Rng) {
    move |steps, rng| {
        let place = at(steps, "reply") + 1;
        if rng.chance(share) {
            steps.splice(place..place, events.iter().map(|event| step(event, 0.0)));
        }
    }
}

fn at_reply(change: impl Fn(&mut Step, &mut Rng)) -> impl Fn(&mut Vec<Step>, &mut Rng) {
    move |steps, rng| steps.iter_mut().filter(|it| it.0 == "reply").for_each(|it| change(it, rng))
}

#[test]
fn each_cause_is_listed_once() {
    for is_one_trace in [false, true] {
        check(is_one_trace, |_, _| (), &[]);
        check(is_one_trace, after_reply(&["panic"], 0.1), &["new panic"]);
        check(is_one_trace, after_reply(&["panic", "restart"], 0.9), &["new panic"]);
        check(is_one_trace, at_reply(|it, _| it.1 *= 10.0), &["wait request reply"]);
        check(is_one_trace, at_reply(|it, _| it.2[0].1 = "1.2s".into()), &["number took@reply"]);
        let fail = at_reply(|it, rng| it.2[1].1 = rng.pick(&["200", "200", "500"]).into());
        check(is_one_trace, fail, &["value status@reply 500"]);
    }
    check(false, |steps, _| steps.retain(|step| step.0 != "login"), &["gone login"]);
    check(false, after_reply(&["reply"], 1.0), &["frequency reply"]);
    check(false, at_reply(|it, _| it.2.push(("error", "late".into()))), &["attribute error"]);
    let slow_everywhere = |steps: &mut Vec<Step>, _: &mut Rng| {
        steps.iter_mut().for_each(|step| step.2[0].1 = "2s".into());
    };
    check(false, slow_everywhere, &["number took"]);
}

#[test]
fn a_swap_is_one_change_in_a_log_without_times() {
    let [before, now] = [["x", "a", "b", "y"], ["x", "b", "a", "y"]]
        .map(|trace| TraceSet::from_events(vec![trace; 30]));
    assert_eq!(listed(&compare(&now, &before)), ["order b a"]);
}

#[test]
fn a_proposition_that_joins_a_step_is_new() {
    check(false, at_reply(|it, _| it.0 = "reply+cached".into()), &["new cached"]);
}

#[test]
fn a_slow_tail_is_found_though_the_median_stays() {
    let mut rng = Rng::new(1);
    let [before, now] = [0.0, 0.1].map(|slow| {
        let mut wait = || (1.0 + rng.unit()) * if rng.chance(slow) { 30.0 } else { 1.0 };
        build((0..1000).map(|_| vec![step("a", 0.0), step("b", wait())]))
    });
    let found = compare(&now, &before);
    assert_eq!(listed(&found), ["wait a b"]);
    assert!(matches!(found.found[0].difference.figure, Figure::Over(_)));
}

#[test]
fn a_few_waits_that_stand_apart_are_found() {
    let mut rng = Rng::new(1);
    let cases =
        [(200, 15, 1), (500, 17, 1), (500, 22, 1), (500, 22, 10), (5000, 25, 1), (60, 16, 1)];
    for (traces, odd, requests) in cases {
        // Among other requests, one fast request barely moves its trace's mean.
        for factor in [600.0, 0.001].into_iter().filter(|&it| requests == 1 || it > 1.0) {
            let [before, now] = [0, odd].map(|odd| {
                build((0..traces).map(|trace| {
                    let pair = |request| {
                        let factor = if trace < odd && request == 0 { factor } else { 1.0 };
                        [step("a", 1.0), step("b", factor * (1.0 + rng.unit()))]
                    };
                    (0..requests).flat_map(pair).collect()
                }))
            });
            assert_eq!(
                listed(&compare(&now, &before)),
                ["wait a b"],
                "{odd} of {traces}, {factor}"
            );
        }
    }
}

/// Traces of `count` requests each, with skewed waits and sizes and with some errors.
fn requests(traces: usize, count: usize, pace: f64, rng: &mut Rng) -> TraceSet {
    let mut pair = |_| {
        let [wait, size] = [pace, 1000.0].map(|mean| -mean * (1.0 - rng.unit()).ln());
        let status = if rng.chance(0.03) { "500" } else { "200" };
        let values = vec![("size", size.to_string()), ("status", status.into())];
        [step("request", 1.0), ("reply".into(), wait, values)]
    };
    build((0..traces).map(|_| (0..count).flat_map(&mut pair).collect()))
}

#[test]
fn more_occurrences_in_a_trace_change_only_the_frequency() {
    let mut rng = Rng::new(1);
    for (traces, counts) in [(500, [2, 10]), (500, [10, 1]), (60, [2, 30])].repeat(10) {
        let [before, now] = counts.map(|count| requests(traces, count, 1.0, &mut rng));
        assert_eq!(listed(&compare(&now, &before)), ["frequency request"], "{counts:?}");
    }
    let [before, now] = [(2, 1.0), (10, 2.0)].map(|it| requests(500, it.0, it.1, &mut rng));
    assert_eq!(listed(&compare(&now, &before)), ["frequency request", "wait request reply"]);
}

/// One trace of 5,000 steps with a few scattered errors, and a burst of `length` more.
fn with_burst(length: usize, error: &Step, rng: &mut Rng) -> TraceSet {
    let steps = (0..5000).map(|at| {
        let usual = (rng.pick(&["served", "hit"]).into(), 0.0, vec![("status", "200".into())]);
        let is_error = rng.chance(0.008) || (2000..2000 + length).contains(&at);
        let (event, _, values) = if is_error { error.clone() } else { usual };
        (event, -(1.0 - rng.unit()).ln(), values)
    });
    build([steps.collect()])
}

#[test]
fn a_long_burst_is_a_change_and_a_short_one_is_named() {
    let mut rng = Rng::new(1);
    let mut outcome = |length, error: &Step| {
        let [before, now] = [0, length].map(|length| with_burst(length, error, &mut rng));
        let found = compare(&now, &before);
        (listed(&found), found.rare)
    };
    for _ in 0..5 {
        let error = ("error".into(), 0.0, vec![("status", "200".into())]);
        assert_eq!(outcome(500, &error), (vec!["frequency error".into()], vec![]));
        assert_eq!(outcome(60, &error), (vec![], vec!["error".into()]));
        assert_eq!(outcome(0, &error), (vec![], vec![]));
        let failure = ("served".into(), 0.0, vec![("status", "500".into())]);
        assert!(outcome(700, &failure).0.contains(&"value status@served 500".into()));
    }
}

#[test]
fn only_a_clear_rise_in_unmatched_lines_is_a_change() {
    let log = TraceSet::from_events(vec![["a", "b"]; 2500]);
    for (lines, is_change) in [
        ([0, 400], true),
        ([5000, 15_000], true),
        ([0, 60], false),
        ([50_000, 70_000], false),
        ([1500, 0], false),
    ] {
        let found = changes_with_unmatched(&log, &log, Some(lines), &Budget::default()).unwrap();
        assert_eq!(listed(&found), Vec::from_iter(is_change.then_some("unmatched")), "{lines:?}");
    }
}

#[test]
fn times_on_only_one_side_are_never_a_pass() {
    let timed = |count| build(vec![vec![step("a", 0.0), step("b", 1.0)]; count]);
    let untimed = |count| TraceSet::from_events(vec![["a", "b"]; count]);
    assert_eq!(listed(&compare(&untimed(40), &timed(40))), ["times"]);
    assert_eq!(listed(&compare(&timed(40), &untimed(40))), ["times"]);
    assert_eq!(changes(&untimed(3), &timed(3), &Budget::default()).unwrap_err(), Error::LacksTimes);
}

#[test]
fn attributes_that_can_be_compared_are() {
    type Value = fn(bool, usize, &mut Rng) -> String;
    let cases: [(&str, Value, &str); 6] = [
        (
            "size",
            |is_now, at, rng| match (is_now, at) {
                (true, 7) => "1.1MB".into(),
                _ => format!("{}kB", (100 + rng.below(80)) * if is_now { 5 } else { 1 }),
            },
            "number size",
        ),
        (
            "size",
            |is_now, _, rng| format!("{}{}", 1 + rng.below(900), if is_now { "MiB" } else { "kB" }),
            "number size",
        ),
        (
            "weight",
            |is_now, at, rng| match (is_now, at) {
                (true, 7) => "3 lb".into(),
                _ => format!("{} kg", (100 + rng.below(80)) * if is_now { 5 } else { 1 }),
            },
            "number weight",
        ),
        (
            "url",
            |is_now, at, rng| match (is_now, at % 3) {
                (true, 0) => "/login".into(),
                _ => format!("/a/{}", rng.below(1_000_000)),
            },
            "value url /login",
        ),
        (
            "user_id",
            |is_now, at, rng| match (is_now, at % 3) {
                (true, 0) => "0".into(),
                _ => rng.below(1_000_000).to_string(),
            },
            "value user_id 0",
        ),
        (
            "host_id",
            |is_now, at, _| format!("h{}", if is_now { 1 } else { at % 3 }),
            "value host_id h1",
        ),
    ];
    let mut rng = Rng::new(1);
    for (name, value, expected) in cases {
        let [before, now] = [false, true].map(|is_now| {
            build(
                (0..300)
                    .map(|at| vec![("a".into(), 0.0, vec![(name, value(is_now, at, &mut rng))])]),
            )
        });
        assert_eq!(listed(&compare(&now, &before)), [expected]);
    }
}

#[test]
fn the_duration_shows_a_slowdown_among_thousands_of_rare_events() {
    let mut rng = Rng::new(1);
    let [before, now] = [1.0, 3.0].map(|pace| {
        let mut any = || step(&format!("page{}", rng.below(3000)), pace * rng.unit());
        build((0..300).map(|_| (0..10).map(|_| any()).collect()))
    });
    assert_eq!(listed(&compare(&now, &before)), ["duration"]);
}

#[test]
fn a_tiny_difference_in_a_huge_log_is_no_change() {
    let mut rng = Rng::new(1);
    let [before, now] = [1.0, 1.03].map(|factor| {
        build((0..50_000).map(|_| {
            let (exact, coarse) =
                (factor * (1.0 + rng.unit() / 100.0), (factor * 2.0 * rng.unit()).floor().min(1.0));
            let end = if rng.chance(0.5 * factor) { "yes" } else { "no" };
            vec![step("a", 0.0), step("b", exact), step(end, coarse)]
        }))
    });
    assert_eq!(listed(&compare(&now, &before)), [""; 0]);
}

#[test]
fn what_differs_between_any_two_days_is_left_out() {
    let mut rng = Rng::new(1);
    let [before, now] = [1, 2].map(|day| {
        build((0..100).map(|index| {
            let values = vec![
                ("due", format!("2026-03-0{day}")),
                ("at", format!("0{day}:00:{:02}", index % 3)),
                ("userId", (day * 1000 + rng.below(5)).to_string()),
                ("image", format!("{:016x}", 0xabc_def0_1234_u64 * day as u64)),
                ("pod", format!("web-{day}-{}", rng.below(3))),
                ("build_id", (1 + index % day).to_string()),
                ("worker", format!("w{day}-{}", index / 2 % 20)),
                ("sent", (day * 1000 + 3 * index).to_string()),
                ("weight", format!("{}{}", rng.below(900), rng.pick(&["kg", "lb"]))),
            ];
            vec![("a".into(), 0.0, values)]
        }))
    });
    let found = compare(&now, &before);
    assert_eq!(listed(&found), [""; 0]);
    let left_out: Vec<_> = found.left_out.iter().map(|it| (it.0.as_str(), it.1)).collect();
    let expected = [
        ("at", LeftOut::Date),
        ("build_id", LeftOut::Identifier),
        ("due", LeftOut::Date),
        ("image", LeftOut::Identifier),
        ("pod", LeftOut::Identifier),
        ("sent", LeftOut::Counter),
        ("userId", LeftOut::Identifier),
        ("weight", LeftOut::MixedUnits),
        ("worker", LeftOut::Identifier),
    ];
    assert_eq!(left_out, expected);
}

#[test]
fn status_codes_that_all_give_way_to_others_are_not_taken_for_ids() {
    let [before, now] = [["200", "200", "204"], ["500", "503", "503"]].map(|codes| {
        let trace = |code: &str| vec![("a".into(), 0.0, vec![("status", code.into())])];
        build(codes.repeat(30).into_iter().map(trace))
    });
    assert_eq!(compare(&now, &before).found[0].also.len(), 3);
}

/// A trace that is hard on statistical tests: long loops, its own pace, a coarse clock and heavy
/// tails.
fn awkward(rng: &mut Rng) -> Vec<Step> {
    let (pace, clerk, mut steps) = (1.0 / (rng.unit() + 1e-4), rng.below(9), Vec::new());
    for _ in 0..rng.below(6) {
        let event = format!("e{}+f{}", (1.0 / (rng.unit() + 0.002)) as usize, rng.below(2));
        for _ in 0..(1.0 / (rng.unit() + 0.005)) as usize {
            let values =
                vec![("clerk", format!("c{clerk}")), ("cost", (pace * rng.unit()).to_string())];
            steps.push((event.clone(), (pace * rng.unit()).floor(), values));
        }
    }
    steps
}

#[test]
fn random_parts_of_an_awkward_log_do_not_differ() {
    let mut rng = Rng::new(1);
    let log = build((0..400).map(|_| awkward(&mut rng)));
    let mut indices: Vec<_> = (0..log.len()).collect();
    let has_finding = |&size: &usize| {
        rng.shuffle(&mut indices);
        let [now, before] = [&indices[..size], &indices[size..]].map(|it| log.select(it.to_vec()));
        !compare(&now, &before).found.is_empty()
    };
    assert!([200, 40, 10].repeat(40).into_iter().filter(has_finding).count() <= 2);
}

#[test]
fn spells_that_both_long_traces_have_are_no_change() {
    let has_finding = |&seed: &u64| {
        let (mut rng, mut is_busy) = (Rng::new(seed), false);
        let [before, now] = [(); 2].map(|()| {
            let steps = (0..10_000).map(|_| {
                is_busy ^= rng.chance(1.0 / 400.0);
                let event =
                    if is_busy { rng.pick(&["a", "b", "c"]) } else { rng.pick(&["a", "b"]) };
                step(event, rng.unit() * if is_busy { 0.1 } else { 1.0 })
            });
            build([steps.collect()])
        });
        !compare(&now, &before).found.is_empty()
    };
    let alarms = (0..100).filter(has_finding).count();
    assert!(alarms <= 2, "{alarms}");
}

#[test]
fn the_p_value_is_corrected_and_the_example_shows_the_change() {
    let before = TraceSet::from_events(vec![vec!["a"]; 10]);
    let now = TraceSet::from_events(vec![vec!["a", "b"]; 10]);
    let difference = compare(&now, &before).found[0].difference;
    // There are 184,756 ways to pick 10 of 20, two tails, and two tests: of `b`, and of `a` then
    // `b`.
    assert!((difference.p_value * 184_756.0 - 4.0).abs() < 1e-9);
    assert_eq!((difference.before, difference.now, difference.effect), (0.0, 1.0, 1.0));
    assert_eq!(difference.example.map(|it| (it.is_now, it.step)), Some((true, 1)));
}

#[test]
fn too_little_is_an_error() {
    let [none, few, many] = [0, 4, 40].map(|count| TraceSet::from_events(vec![["a", "b"]; count]));
    let error = |now, against, budget| changes(now, against, &budget).unwrap_err();
    assert_eq!(error(&none, &many, Budget::default()), Error::EmptyNow);
    assert_eq!(error(&many, &none, Budget::default()), Error::EmptyAgainst);
    assert_eq!(error(&few, &few, Budget::default()), Error::TooFew { now: 4, against: 4 });
    let cancelled = Budget::default();
    cancelled.cancel();
    assert_eq!(error(&many, &many, cancelled), Error::Cancelled);
}
