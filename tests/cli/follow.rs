//! What `spoor follow` reports about a log, and that it agrees with `run`.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fmt::Write as _;

use serde_json::Value as Json;
use spoor_model::rng::Rng;

use crate::following::{HEADER, PROMPT, Watch, lines, rows, with_log};
use crate::sandbox::Sandbox;

#[test]
fn reasons_name_steps_by_their_line_and_time() {
    let rules = [
        "G(request as r -> F[..10s](reply & id == r.id))",
        "G(request -> F done)",
        "G(request -> X reply)",
        "G(request -> X(!request U reply))",
        "G(request -> G[..5s] !error)",
        "G(request -> F[..1s] reply | F[..2s] error)",
        "G(reply as r -> O[..1s](request & id == r.id))",
        "G(reply as r -> Y(!(reply & id == r.id) S (request & id == r.id)))",
        "G(error as e -> !O(request & id == e.id))",
        "G(error -> Y request)",
        "G(reply -> H !error)",
        "G(request & id > 1 -> O reply)",
        "G(count(error, within: 1m) <= 1)",
        "G(reply -> id > previous(id, at: reply))",
        "G(reply -> since(request) < 2s)",
        "G(last -> count(reply) == count(request) + 1)",
        "G !error",
        "G(error -> H !error)",
        "G(request -> G(error -> F[..1s] request))",
        "F done",
        "!error U done",
    ];
    let mut spec = "traces t = load(\"log.csv\")\nknown done\n".to_owned();
    rules.iter().for_each(|rule| _ = writeln!(spec, "assert t satisfies {rule}"));
    spec +=
        "assert t violates F(error & F reply)\nassert (t by id) satisfies G(reply -> Y request)\n";
    spec += "assert t violates G(request -> F reply)\n";
    spec += "assert (t without id > 0) satisfies G(request | reply)\n";
    let sandbox = with_log(
        &spec,
        "a request 0 1; a request 1 2; a error 4 2; a reply 5 1; a error 6 3; a reply 20 1",
    );
    insta::assert_snapshot!(sandbox.transcript(&["spoor follow spec.spoor --until-end --idle 1d"]));
}

#[test]
fn the_start_says_what_is_not_followed_and_what_remembers_without_end() {
    let spec = "traces t = load(\"log.csv\")
traces typed { request; reply }
assert t satisfies G(request -> F[..1h] reply) & G(reply -> O[..1h] request)
assert t satisfies G(reply -> O request)
assert t satisfies G(reply as r -> O(request & id == r.id))
assert t satisfies G(reply as r -> !O(request & id > r.id))
assert (t where F reply) satisfies G !panic
assert t satisfies G(request -> G !panic)
assert share(t, F reply) > 90%
assert typed satisfies F reply
assert positives(t) satisfies F reply
assert G a implies a
show count(t)
";
    let sandbox = with_log(spec, "a request 0 1; a reply 1 1");
    sandbox.write("claims.spoor", "traces t = load(\"log.csv\")\nassert count(t) > 0");
    insta::assert_snapshot!(sandbox.transcript(&[
        "spoor follow spec.spoor --until-end",
        "spoor follow claims.spoor --format json",
    ]));
}

#[test]
fn on_a_log_in_order_of_time_the_failing_traces_are_those_of_run() {
    let (mut rng, mut log) = (Rng::new(1), "case,activity,time,id,weight,case:team\n".to_owned());
    let mut seen = BTreeSet::new();
    for step in 0..3_000 {
        let (case, time) = (
            step / 40 + rng.below(8),
            jiff::Timestamp::from_second(1_710_000_000 + step as i64 / 2),
        );
        let (activity, id) = (
            rng.pick(&["open", "Open", "close", "use", "fail"]),
            rng.pick(&["1", "2", "3", "007", "NA", ""]),
        );
        let team = if seen.insert(case) { ["red", "blue"][case % 2] } else { "" };
        _ = writeln!(log, "c{case},{activity},{},{id},{} kg,{team}", time.unwrap(), rng.below(40));
    }
    let sets =
        ["t", "(t by id)", "(t where team == \"red\" without fail)", "before(t, count(fail) > 2)"];
    let rules = [
        "G(open as o -> F[..40s](close & id == o.id) | weight > 5)",
        "G(close -> sum(weight, within: 3s) < 80)",
        "G(fail & team == \"blue\" -> F use)",
        "G(activity() != \"fail\" | hour(time()) == 16 & weight < 39)",
    ];
    let sandbox = Sandbox::with(&[("log.csv", &log)]);
    let pairs = sets.into_iter().flat_map(|set| rules.map(|rule| (set, rule)));
    for (set, rule) in pairs.chain([("ongoing(t)", "G(open -> F[..20s] close)")]) {
        sandbox.write("spec.spoor", format!("traces t = load(\"log.csv\", ignore_case: true)\ntraces s = {set}\nassert s satisfies {rule}"));
        let ran = sandbox.run("spoor follow spec.spoor --until-end --format json");
        let told = BTreeSet::from_iter(
            lines(&ran, "violation").iter().map(|it| it["trace"].as_str().unwrap().to_owned()),
        );
        let table =
            sandbox.run(&format!("spoor eval spec.spoor:s --formula '{rule}' --format csv")).stdout;
        let fails = |row: &&str| row.contains(",false,false,") && !row.ends_with(",true");
        let failing = BTreeSet::from_iter(
            table.lines().filter(fails).map(|row| row.split(',').next().unwrap().to_owned()),
        );
        assert!(table.lines().count() > 30, "{table}");
        assert_eq!(told, failing, "{set} satisfies {rule}");
    }
}

#[test]
fn rules_are_mined_from_a_finished_log_in_the_same_spec() {
    let spec = "traces old = load(\"old.csv\")
traces t = load(\"log.csv\")
rules habits = mine(old, templates: [response])
assert old satisfies habits
assert t satisfies habits
";
    let sandbox = with_log(spec, "a request 0; b request 1; b reply 2");
    sandbox.write(
        "old.csv",
        HEADER.to_owned() + &rows("a request 0; a reply 1; b request 2; b reply 3"),
    );
    let ran = sandbox.run("spoor follow spec.spoor --until-end --format json").ends_with(1);
    let violations = lines(&ran, "violation");
    assert_eq!(violations.len(), 1, "{ran}");
    assert_eq!(
        (&violations[0]["trace"], &violations[0]["rule"]),
        (&"a".into(), &"response(request, reply)".into())
    );
    assert_eq!(lines(&ran, "notice")[0]["line"], 4);
}

#[test]
fn late_events_and_idle_cases() {
    let spec = "traces t = load(\"log.csv\")\nassert t satisfies G(request -> F reply)\n";
    let sandbox = with_log(
        spec,
        "a reply 3; a request 1; b request 4; c work 9; c work 70; b reply 71; d request 72",
    );
    insta::assert_snapshot!(sandbox.transcript(&[
        "spoor follow spec.spoor --until-end",
        "spoor follow spec.spoor --until-end --lateness 2s",
        "spoor follow spec.spoor --until-end --lateness 2s --idle 1m --allow-pending --format json",
    ]));
}

#[test]
fn a_pass_that_means_nothing_is_not_checked() {
    let spec = "traces t = load(\"log.csv\")
assert t satisfies G !timeuot
assert t satisfies G(checkout -> F reply)
assert t satisfies G !panic
";
    // The similar name appears long after the first rows, which are all kept in the sample.
    let filler = Vec::from_iter((0..3_000).map(|case| format!("c{case} reply {case}"))).join(";");
    let sandbox = with_log(spec, &(filler + "; a timeout 3000"));
    insta::assert_snapshot!(sandbox.transcript(&[
        "spoor follow spec.spoor --until-end",
        "head -n 1 log.csv > header && mv header log.csv && spoor follow spec.spoor --until-end",
    ]));
    let sandbox = with_log(spec, "a timeout 0");
    assert_eq!(Watch::new(&sandbox, "").next("notice")["line"], 2);
}

#[test]
fn memory_stays_flat_and_its_limit_is_a_clear_error() {
    let log = "(echo case,activity,time,id; seq 1 300000 | awk '{ print \"c\" $1 \",request,\" 1710000000 + $1 \",1\" }')";
    let follow = |rule: &str| {
        let spec = format!("traces t = load(\"-\")\nassert t satisfies {rule}");
        Sandbox::with(&[("spec.spoor", &spec)])
            .run(&format!("spoor follow spec.spoor --memory 40 < <({log})"))
    };
    follow("G(count(request, within: 1m) <= 1)").ends_with(0).says("300000 events");
    follow("G(request -> F reply)")
        .ends_with(2)
        .says("limit of 40 MB")
        .says("line 2")
        .says("--idle");
}

#[test]
fn what_a_rule_needs_of_the_times_is_asked_for() {
    let sandbox = Sandbox::with(&[
        ("spec.spoor", PROMPT),
        ("log.csv", "case,activity\na,request\na,reply\n"),
    ]);
    sandbox.run("spoor follow spec.spoor").ends_with(2).says("needs times");
    sandbox.write("log.csv", "case,activity,time\na,request,5\nb,reply,500\n");
    sandbox.run("spoor follow spec.spoor").ends_with(2).says("time_format");
    sandbox.write("spec.spoor", "traces t = load(\"log.csv\")\nassert t satisfies G !panic");
    sandbox.run("spoor follow spec.spoor --until-end").ends_with(0);
    sandbox.run("spoor follow spec.spoor --idle 1h").ends_with(2).says("time_format");
}

#[test]
fn files_that_are_joined_are_merged_by_time() {
    let file = |event: &str, offset: usize| {
        let all = Vec::from_iter(
            (0..30_000).map(|case| format!("c{case} {event} {} 1", 2 * case + offset)),
        );
        HEADER.to_owned() + &rows(&all.join(";"))
    };
    let spec = PROMPT.replace("\"log.csv\"", "\"*.csv\", files: join");
    let sandbox = Sandbox::with(&[
        ("spec.spoor", &spec),
        ("a.csv", &file("request", 0)),
        ("b.csv", &file("reply", 1)),
    ]);
    let ran = sandbox.run("spoor follow spec.spoor --until-end").ends_with(0);
    assert_eq!(ran.stderr, "✓ 60000 events · 0 violations\n");
}

#[test]
fn follow_and_run_agree_on_lists_other_lines_and_traces_that_are_cut() {
    let raw = "2026-01-01T00:00:00 request\n2026-01-01T00:01:00 heartbeat\n";
    let sandbox =
        Sandbox::with(&[("raw.log", raw), ("log.csv", "case,activity\nc,a\nc,b\nd,b\nd,e\n")]);
    let loads = "traces t = load(\"log.csv\")\ntraces raw = load(\"raw.log\", events: [request: 'request', reply: 'reply'])";
    for (claim, status) in [
        ("t violates [F a, F e]", 0),
        ("t violates [F a, F b]", 1),
        ("ongoing(raw) satisfies G(request -> F[..5s] reply)", 1),
        ("ongoing(raw) satisfies G(request -> F[..5m] reply)", 0),
        ("ongoing(before(t, b)) satisfies F e", 0),
    ] {
        sandbox.write("spec.spoor", format!("{loads}\nassert {claim}"));
        sandbox.run("spoor run spec.spoor").ends_with(status);
        sandbox.run("spoor follow spec.spoor --until-end").ends_with(status);
    }
}

#[test]
fn an_export_of_spans_is_checked_a_whole_trace_at_a_time() {
    let sandbox = Sandbox::with_examples();
    let rule = "G(charge -> parent == \"checkout\" & duration < 0.5)";
    sandbox.write("spec.spoor", format!("traces t = load(\"-\")\nassert t satisfies {rule}"));
    let failing =
        sandbox.run("spoor run spec.spoor --format json < spans.jsonl").ends_with(1).json();
    let ran = sandbox.run("spoor follow spec.spoor --format json < spans.jsonl").ends_with(1);
    let traces =
        BTreeSet::from_iter(lines(&ran, "violation").iter().map(|it| it["trace"].to_string()));
    assert_eq!(failing["results"][1]["rules"][0]["failing"], traces.len());
    assert_eq!(lines(&ran, "notice"), [] as [Json; 0]);
}
