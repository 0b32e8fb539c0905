//! Finds what was planted in generated logs, and nothing else.

use spoor_learner::changes::{Changes, Error, Figure, LeftOut, Subject, changes};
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
        Subject::Duration | Subject::Gap => String::new(),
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

/// What `plant` changes, which has to be the same for several seeds. With `is_one_trace`, the
/// sessions are one long trace.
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
                ("sent", (day * 1000 + 3 * index).to_string()),
                ("size", format!("{}{}", rng.below(900), rng.pick(&["kB", "MB"]))),
            ];
            vec![("a".into(), 0.0, values)]
        }))
    });
    let found = compare(&now, &before);
    assert_eq!(listed(&found), [""; 0]);
    let left_out: Vec<_> = found.left_out.iter().map(|it| (it.0.as_str(), it.1)).collect();
    let expected = [
        ("at", LeftOut::Date),
        ("due", LeftOut::Date),
        ("image", LeftOut::Identifier),
        ("pod", LeftOut::Identifier),
        ("sent", LeftOut::Counter),
        ("size", LeftOut::MixedUnits),
        ("userId", LeftOut::Identifier),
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

/// A trace with habits of its own: long loops, its own pace, a coarse clock and heavy tails.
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
    // There are 184,756 ways to pick 10 of 20, two tails, and two tests: of `b`, and of `a` then `b`.
    assert!((difference.p_value * 184_756.0 - 4.0).abs() < 1e-9);
    assert_eq!((difference.before, difference.now, difference.effect), (0.0, 1.0, 1.0));
    assert_eq!((difference.example.is_now, difference.example.step), (true, 1));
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
