//! The report's lists of traces, and the deadlines that they missed.

mod common;

use std::collections::BTreeSet;

use common::{panel_at, run, timelines, unpacked, words};
use serde_json::{Value, json};
use spoor_render::report;

/// The entries of all the lists of a page.
fn entries(page: &str) -> Vec<Value> {
    unpacked(page, "chunk").iter().flat_map(|chunk| chunk.as_array().unwrap().clone()).collect()
}

#[test]
fn every_failing_trace_has_a_timeline_in_few_bytes() {
    let spec = "automaton any {\n start s\n s -> s on a prob 0.5\n s -> s on b prob 0.45\n s ends prob 0.05\n}
traces many = sample(any, 6000, seed: 1)
assert many satisfies G(a -> X b)";
    let run = run(spec);
    let page = report(&run);
    let entries = entries(&page);
    let summary = run.summary(run.results().last().unwrap().0).unwrap();
    assert_eq!(summary.split(" fail").next().unwrap(), format!("✗ {} of 6000", entries.len()));
    assert!(entries.iter().all(|entry| entry["timeline"]["rows"].as_array().unwrap().len() == 5));
    assert!(page.len() < 250 * entries.len(), "{} bytes for {}", page.len(), entries.len());
    let steps: BTreeSet<_> =
        entries[..100].iter().map(|entry| entry["timeline"]["names"].to_string()).collect();
    assert_eq!(steps.len(), 100, "repeats come last");
}

#[test]
fn a_list_past_its_limit_says_so() {
    let spec = "automaton one {\n start s\n s -> t on a prob 1\n t ends prob 1\n}
show sample(one, 100001, seed: 1)";
    let page = report(&run(spec));
    assert_eq!(unpacked(&page, "index")[0]["cut"], true);
    let text = words(&page);
    assert!(
        text.contains("The page has room for the first 100000 of the 100001 traces."),
        "{text}"
    );
}

#[test]
fn no_list_of_traces_stops_at_ten() {
    let traces: String = (1..=30).map(|wait| format!("a; b after {wait}m\n")).collect();
    let model = "automaton m {\n start s\n s -> s on a prob 0.5\n s ends prob 0.5\n}";
    for (statement, count) in [
        ("show t where F b", 30),
        ("show outliers(t, m, 25)", 25),
        ("assert count(t) < 5", 30),
        ("assert max(delays(t, from: a, to: b)) <= 10m", 20),
    ] {
        let page = report(&run(&format!("traces t {{\n{traces}}}\n{model}\n{statement}")));
        assert_eq!(entries(&page).len(), count, "{statement}");
    }
}

#[test]
fn late_traces_come_first_from_the_latest() {
    let page = report(&run("traces t {
  never: req; busy after 9h
  slightly: req; grant after 61m
  open: req; busy after 1m
  fine: req; grant after 1h
  very: req; grant after 1m; req after 1m; busy after 30m; grant after 2h
}
assert t satisfies G(req -> F[..1h] grant)"));
    let index = &unpacked(&page, "index")[0];
    assert_eq!(index["titles"], json!(["very", "slightly", "never", "open"]));
    assert_eq!(index["lateness"], json!(["1h 30m late", "1m late", "never came", ""]));
    assert!(words(&page).contains(
        "2 missed the deadline by 1m to 1h 30m. In 1, the step that was due never came. \
         1 failed without missing a deadline."
    ));
    assert_eq!(timelines(&page)[0]["deadline"], json!({ "after": 3, "time": "1h", "late": 4 }));
}

#[test]
fn a_deadline_is_found_only_where_it_is_the_cause() {
    let trace = "a(id: 1); a(id: 2) after 10m; b(id: 1) after 10m; b(id: 2) after 2h; c after 1h";
    for (formula, expected) in [
        ("F[..1h] c", Some("2h 20m late")),
        ("F[..2] c", Some("2 steps late")),
        ("F[..1h] (a & b)", Some("never came")),
        ("!c U[..1h] c", Some("2h 20m late")),
        ("G(a as s -> F[..1h] (b & id == s.id))", Some("1h 10m late")),
        ("G(a -> X F[..1h] c)", Some("2h 10m late")),
        ("G(!a | F[..3h] c)", Some("20m late")),
        ("F[..1h] c | F[..5m] b", Some("15m late")),
        ("F[..1] c | F[..3h] c", Some("20m late")),
        ("F[..3] c | F[..5m] c", Some("1 step late")),
        ("F a & G(c -> O[..30m] b)", Some("30m late")),
        ("G[1m..] (a -> F[..1h] c)", Some("2h 10m late")),
        ("G !b & F[..1h] c", None),
        ("F[1h..2h] a", None),
        ("a U[..4h] c", None),
        ("!F[..1h] b", None),
        ("F[..1d] (a & b)", None),
    ] {
        let page = report(&run(&format!("traces t {{ {trace} }}\nassert t satisfies {formula}")));
        assert!(words(&page).contains("1 assertion failed"), "{formula}");
        let lateness = page.split("<span class=\"lateness\">").nth(1);
        assert_eq!(lateness.and_then(|rest| rest.split('<').next()), expected, "{formula}");
    }
}

#[test]
fn a_long_trace_keeps_the_steps_at_its_deadline_and_its_late_step() {
    let waits = "idle after 1s; ".repeat(1_000);
    let spec = format!(
        "traces t {{ req; {waits}grant after 1s }}\nassert t satisfies G(req -> F[..500s] grant)"
    );
    let timeline = &timelines(&report(&run(&spec)))[0];
    assert_eq!(timeline["spans"], json!([[0, 200], [491, 511], [982, 1002]]));
    assert_eq!(timeline["deadline"], json!({ "after": 500, "time": "8m 20s", "late": 1001 }));
}

#[test]
fn a_deadline_is_found_however_deep_it_is() {
    let others: String = (0..120).map(|number| format!(" & G !x{number}")).collect();
    let page = report(&run(&format!(
        "traces t {{\n req; grant after 2h\n req; grant after 3h\n}}
assert t satisfies G(req -> F[..1h] grant){others}"
    )));
    assert_eq!(unpacked(&page, "index")[0]["lateness"], json!(["2h late", "1h late"]));
    assert!(words(&page).contains("2 missed the deadline by 1h to 2h.\n"));
}

#[test]
fn steps_and_times_are_ranked_apart() {
    let page = report(&run("traces t {
  one: a; x after 1s; x after 1s; b after 1s
  three: a; x after 1s; x after 1s; x after 1s; x after 1s; b after 1s
  second: c; d after 3601s
  instant: c; d after 3600000000002ns
}
assert t satisfies G(a -> F[..2] b) & G(c -> F[..1h] d)"));
    let titles = &unpacked(&page, "index")[0]["titles"];
    assert_eq!(*titles, json!(["second", "instant", "three", "one"]));
    let overview =
        "2 missed the deadline by 2ns to 1s. 2 missed the deadline by 1 step to 3 steps.";
    assert!(words(&page).contains(overview), "{}", words(&page));
}

#[test]
fn a_list_of_values_has_each_once_and_in_order() {
    let steps: Vec<_> = (1..=450).map(|size| format!("a(size: {size})")).collect();
    let spec = format!("traces t {{ {} }}\nassert max(values(t, size)) <= 100", steps.join("; "));
    let index = &unpacked(&report(&run(&spec)), "index")[0];
    let reasons = (101..=450).rev().map(|size| format!("size is {size} at step {size}"));
    assert_eq!(index["reasons"], Value::from_iter(reasons));
    assert_eq!(index["vocabularies"], json!(["a"]));
}

#[test]
fn rules_whose_traces_are_left_out_are_counted() {
    let rules: String = (0..7).map(|number| format!("X a & F[..{number}] a, ")).collect();
    let run = run(&format!("traces t {{ a }}\nrules r = [{rules}a]\nassert t satisfies r"));
    let (panel, page) = (words(&panel_at(&run, "assert")), words(&report(&run)));
    assert!(panel.contains("room for the traces of 5 of the 7 failing rules"), "{panel}");
    assert!(!page.contains("has room for"), "{page}");
    assert!(page.contains("1 of 1 passes"), "{page}");
}
