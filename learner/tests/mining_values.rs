//! Rules on ids and rate limits: the planted ones are found, and none in noise.

use spoor_learner::mining::{Mined, Options, mine};
use spoor_model::rng::Rng;
use spoor_model::spelling::SECOND;
use spoor_model::testing::verdicts_by_definition;
use spoor_model::{Budget, TraceInfo, TraceSet, TraceSetBuilder};

/// A time in seconds, an event, and an attribute with its value.
type Row = (usize, &'static str, &'static str, usize);

fn log(count: usize, mut trace: impl FnMut() -> Vec<Row>) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for _ in 0..count {
        let (mut rows, mut before) = (trace(), 0);
        rows.sort_by_key(|row| row.0);
        for (time, event, name, value) in rows {
            let (symbol, value) =
                (builder.event(event), builder.attribute(name, &*value.to_string()));
            let gap = time - std::mem::replace(&mut before, time);
            builder.step(symbol, Some(gap as i128 * SECOND), 0, &[value]);
        }
        builder.end_trace(TraceInfo::default(), &[]);
    }
    builder.build()
}

fn run(traces: &TraceSet, change: impl Fn(&mut Options)) -> Mined {
    let mut options = Options::default();
    options.attributes = traces.attribute_names().map(Into::into).collect();
    options.rate_limits = true;
    change(&mut options);
    mine(traces, &[], &options, &Budget::default()).unwrap()
}

fn formulae(traces: &TraceSet) -> Vec<String> {
    run(traces, |_| ()).rules.iter().map(|rule| rule.formula.to_string()).collect()
}

/// Each of `count` ids passes through these (event, attribute) stages. With probability `lost`, it
/// misses the last stage.
fn flows(rng: &mut Rng, count: usize, stages: &[[&'static str; 2]], lost: f64) -> Vec<Row> {
    let mut rows = Vec::new();
    for _ in 0..count {
        let (mut time, id) = (rng.below(100 * count), rng.below(1 << 30));
        for &[event, name] in &stages[..stages.len() - usize::from(rng.chance(lost))] {
            time += 1 + rng.below(60);
            rows.push((time, event, name, id));
        }
    }
    rows
}

/// Logins by some `users`, of which a limiter lets through five a minute for each.
fn limited(rng: &mut Rng, tries: usize, users: usize) -> Vec<Row> {
    let mut times: Vec<_> = (0..tries * users).map(|_| rng.below(8 * tries)).collect();
    times.sort_unstable();
    let mut rows: Vec<Row> = Vec::new();
    for time in times {
        let user = rng.below(users);
        let recent = rows.iter().rev().take_while(|row| time - row.0 <= 60);
        if recent.filter(|row| row.3 == user).count() < 5 {
            rows.push((time, "login", "user", user));
        }
    }
    rows
}

#[test]
fn an_id_is_followed_link_by_link_in_both_directions() {
    let stages = [["open", "fd"], ["read", "fd"], ["close", "fd"]];
    let mut rng = Rng::new(1);
    // The last log is longer than the miner's sample.
    for (traces, ids) in [(12, 3), (3000, 3), (1, 8000)] {
        let mut found = formulae(&log(traces, || flows(&mut rng, ids, &stages, 0.0)));
        found.sort();
        let expected = [
            "G(close as s -> O(read & fd == s.fd))",
            "G(open as s -> F(read & fd == s.fd))",
            "G(read as s -> F(close & fd == s.fd))",
            "G(read as s -> O(open & fd == s.fd))",
        ];
        assert_eq!(found, expected, "{traces} traces");
    }
}

#[test]
fn an_id_may_have_two_names_and_its_deadline_is_that_of_its_own_answer() {
    let mut rng = Rng::new(2);
    let traces = log(50, || flows(&mut rng, 6, &[["ask", "id"], ["reply", "to"]], 0.0));
    let mined = run(&traces, |options| (options.deadlines, options.confidence) = (true, 1.0));
    let [ahead, back] = &mined.rules[..] else { panic!("{:?}", mined.rules) };
    assert_eq!(ahead.formula.to_string(), "G(ask as s -> F[..1m](reply & to == s.id))");
    assert_eq!(back.formula.to_string(), "G(reply as s -> O[..1m](ask & id == s.to))");
    assert_eq!([&back.arguments, &back.attributes], [&["ask", "reply"], &["id", "to"]]);
}

#[test]
fn a_limiter_is_found_with_its_key() {
    let mut rng = Rng::new(3);
    let overall = formulae(&log(40, || limited(&mut rng, 60, 1)));
    assert_eq!(overall, ["G(count(login, within: 1m) <= 5)"]);
    for (traces, tries) in [(40, 60), (1, 8000)] {
        let by_user = formulae(&log(traces, || limited(&mut rng, tries, 4)));
        assert_eq!(by_user, ["G(login as s -> count(login & user == s.user, within: 1m) <= 5)"]);
    }
}

#[test]
fn a_limit_allows_for_a_burst_that_the_sample_lacks() {
    let mut rows = limited(&mut Rng::new(3), 40_000, 1);
    rows.extend([(1_000_000, "login", "user", 0); 6]);
    assert_eq!(formulae(&log(1, || rows.clone())), ["G(count(login, within: 1m) <= 6)"]);
}

#[test]
fn the_counts_are_those_of_the_definitions() {
    let (mut rng, mut compared) = (Rng::new(4), 0);
    for round in 0..12 {
        let users = 1 + round % 3;
        let traces = log(40, || {
            let (ids, tries) = (rng.below(5), rng.pick(&[0, 20, 30]));
            let mut rows = flows(&mut rng, ids, &[["open", "fd"], ["close", "fd"]], 0.05);
            rows.extend(limited(&mut rng, tries, users));
            rows
        });
        let (deadlines, confidence) = (round % 2 == 0, rng.pick(&[0.7, 0.9, 1.0]));
        let mined = run(&traces, |it| (it.deadlines, it.confidence) = (deadlines, confidence));
        for rule in &mined.rules {
            let holds = verdicts_by_definition(&rule.formula, &traces);
            let event = rule.trigger.as_ref().map(ToString::to_string);
            let fires = |index: usize| {
                let mut events = traces.trace(index).steps().flat_map(|step| step.propositions());
                event.as_ref().is_none_or(|event| events.any(|it| it == event))
            };
            let count =
                |test: &dyn Fn(usize) -> bool| (0..traces.len()).filter(|&it| test(it)).count();
            let expected =
                [count(&|it| holds[it]), count(&fires), count(&|it| holds[it] && fires(it))];
            assert_eq!(
                [rule.satisfied, rule.fired, rule.fired_and_satisfied],
                expected,
                "{rule:?}"
            );
            assert!(rule.confidence() >= confidence, "{rule:?}");
        }
        compared += mined.rules.len();
    }
    assert!(compared >= 24, "only {compared} rules");
}

#[test]
fn random_events_times_and_values_give_nothing() {
    let mut rng = Rng::new(5);
    let gaps: [fn(&mut Rng) -> usize; 4] = [
        |_| 1,
        |rng| 1 + rng.below(10),
        |rng| 86_400 * rng.below(4),
        |rng| (-10.0 * libm::log(1.0 - rng.unit())) as usize,
    ];
    for (round, gap) in gaps.into_iter().cycle().take(24).enumerate() {
        let (traces, steps) = rng.pick(&[(200, 3), (100, 60), (1, 5000)]);
        let (events, values) = (&["a", "b", "c", "d"][rng.below(4)..], rng.pick(&[2, 5, 100]));
        let traces = log(traces, || {
            let mut time = 0;
            let row = |_| {
                time += gap(&mut rng);
                (time, rng.pick(events), "x", rng.below(values))
            };
            (0..steps).map(row).collect()
        });
        assert_eq!(formulae(&traces), [""; 0], "round {round}");
    }
}

#[test]
fn what_a_whole_trace_shares_or_every_trace_has_is_no_id() {
    let mut rng = Rng::new(6);
    let constant = log(200, || {
        // A few traces do change `host`, at their last step.
        let (host, other) = (rng.below(1000), usize::from(rng.chance(0.3)));
        vec![(0, "a", "host", host), (1, "b", "host", host), (2, "c", "host", host + other)]
    });
    assert_eq!(formulae(&constant), [""; 0]);

    let statuses = log(200, || {
        let row = |time| (time, if time == 0 { "a" } else { "b" }, "status", rng.below(3));
        (0..20).map(row).collect()
    });
    assert_eq!(formulae(&statuses), [""; 0]);
}
