//! Questions about a log, as users ask them and read the answers.

use std::fmt::Write;

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::{CommandOutput, Sandbox};

const LOG: &str = "case,activity,time,case:team,case:age,who,amount,took,note
c1,ask,2024-03-01T10:00:00,red,30,ann,0.1,250ms,
c1,answer,2024-03-01T10:00:30,red,30,bob,0.2,1.5s,
c2,ask,2024-03-31T23:00:00,red,40,bob,NA,90ms,about 12
c2,ask,2024-04-01T01:00:00,red,40,ann,7,,3
c2,answer,2024-04-14T23:01:27,red,40,ann,,,
c3,ask,2024-04-02T10:00:00,=blue,50,cy,100,,
c4,idle,2024-04-03T10:00:00,green,60,cy,,,
c5,ask,2024-05-01T10:00:00,,,,,,
c5,answer,2024-05-01T10:00:10,,,,,,
";

const HEAD: &str = "traces t = load(\"log.csv\")\nlet waits = delays(t, from: ask, to: answer)";

fn sandbox(statements: &str) -> Sandbox {
    Sandbox::with(&[("log.csv", LOG), ("spec.spoor", &format!("{HEAD}\n{statements}\n"))])
}

fn run(statements: &str) -> CommandOutput {
    sandbox(statements).run("spoor run spec.spoor")
}

#[test]
fn claims_that_hold() {
    run(r#"
        assert count(waits) == 5 & min(waits) == 10s & median(waits) == 13d + 22h + 87s
        assert max(delays(t, from: ask, to: answer, unanswered: skip)) == 14d + 87s
        assert percentile(waits, 12.5%) == 20s & percentile(waits, 0.25) == 30s
        assert sum(values(t, amount, at: who != "cy")) == 7.3 & count(values(t, amount)) == 4
        assert mean(values(t, age, at: last)) == 45
        assert max(values(t, took)) == 1.5s & sum(values(t, amount * 2)) == 214.6
        assert count(values(t, who)) == 7 & count(values(t, amount, at: idle)) == 0
        assert max(durations(t)) == 14d + 87s & min(durations(t)) == 0s
        assert share(t, F[..1m] answer, at: ask) == 40%
        assert count(before(t, answer) where F answer) == 0 & count(before(t, answer)) == 5
        assert max(durations(before(t, elapsed() > 1d))) == 2h
        assert count(t, by: team) <= 2 & count(count(t, by: team)) == 4
        assert max(count(t, by: month(time()))) == 2
        assert count(t where F answer, by: team) / count(t, by: team) >= 0
        assert sum(count(values(t, amount, by: activity()))) == 4
        assert t satisfies G(has(amount) -> amount <= max(values(t, amount)) & sum(amount) <= top)
        assert count(t, by: team) >= 2 -> min(delays(t, from: ask, to: answer, by: team)) == 30s
        assert count(t, by: team) == 1 | share(t, F answer, by: team) == 100%
        assert !(count(t, by: team) > 2) & (count(t) > 9 -> count(t, by: team) > 9)
        assert count(t, by: F answer) >= 2 & max(count(values(t, amount, by: amount < 1))) == 2
        let quick = 2 * min(waits) + 10s
        assert share(t, F[..quick] answer, at: ask) == 40%
        assert t satisfies G(count(ask, within: quick) <= max(median(values(t, amount, by: who))))
        let top = max(values(t, amount))
    "#)
    .ends_with(0);
}

#[test]
fn what_is_shown() {
    assert_snapshot!(run("show waits
show values(t, amount)
show values(t, who)
show count(t, by: month(time()))
show share(t, G(ask -> F answer), by: team)
show delays(t, from: ask, to: answer, by: team)
show median(values(t, amount, by: [who, activity()]))
show count(t where F answer, by: team) / count(t, by: team)
show min(count(t, by: who))
show count(t, by: F answer)"));
}

#[test]
fn a_failed_claim_names_its_evidence() {
    assert_snapshot!(run("formula served = G(ask -> F answer)
assert percentile(waits, 75%) < 14d
assert 1m <= min(waits)
assert share(t, F ask) >= 50% & share(t, served) >= 90%
assert share(t, F idle) <= 10%
assert !(share(t, F idle) >= 20%)
assert 100% - share(t, served) < 1%
assert share(t, F[..1m] answer, at: ask) > 50%
assert share(t, amount > 50, at: ask) == 0%
assert count(t where F idle) / count(t) < 5%
assert sum(values(t, amount)) < 100
assert max(durations(t)) < 14d + 1m + 26.9s
assert share(t, served, by: team) == 100%
assert count(t, by: team) >= 2 -> share(t, F idle, by: team) > 0%
assert !(count(t, by: team) > 1)
assert count(t where F idle, by: team) / count(t, by: team) > 0
assert max(delays(t, from: ask, to: answer, by: who)) < 1d"));
}

#[test]
fn nothing_passes_for_lack_of_data_or_by_a_slip() {
    let mut out = String::new();
    for statement in [
        // Nothing was measured.
        "assert max(delays(t, from: idle, to: ask, unanswered: skip)) < 1s",
        "assert sum(values(t, amount, at: idle)) < 1",
        "assert max(durations(t where false)) < 1s",
        "assert share(t, answer, at: ask & idle) < 1",
        "assert count(t where false, by: team) > 5",
        "assert min(delays(t, from: ask, to: answer, by: team)) > 1s",
        "assert max(delays(t where F ask, from: ask, to: answer, unanswered: skip, by: team)) < 99d",
        "assert share(t where F idle, F ask, by: team) <= share(t, F ask, by: team)",
        "assert mean(mean(values(t, amount, by: team))) < 500",
        "assert max(waits) <= max(waits)",
        "assert count(t, by: team) > 9 -> share(t, F idle, by: team) > 0%",
        "assert min(values(t, amount, by: team)) > 50 -> count(t, by: team) > 1 | count(t) > 0",
        "assert !(count(t, by: team) > 1 & count(t, by: team) > 2)",
        // The names or the values are not what the claim assumes.
        "assert min(delays(t, from: ask, to: reply)) > 1s",
        "assert count(delays(t, from: anwser, to: ask)) == 0",
        "assert count(values(t, amuont)) == 0",
        "assert count(t, by: taem) > 0",
        "assert count(before(t, anwser)) == 5",
        "assert share(t, amount > 5, at: idle) == 0%",
        "assert max(values(t, note)) < 5",
        "assert max(values(t, note + 1)) < 5",
        "assert max(values(t, took)) < 300",
        "assert mean(values(t, age)) < 99",
        "assert share(t, F idle) < 20",
        "assert share(t, F idle) < 1d",
        "assert min(waits) > 30%",
        "assert count(t, by: team) >= 0 * count(t, by: who)",
        "assert count(t, by: hour(time())) >= 0 * count(t, by: weekday(time()))",
        "let far = max(waits)\nassert t satisfies F[..far] ask",
        "assert t satisfies F[..waits] ask",
        "assert percentile(waits, 99) > 1s",
        "assert 2 * max(waits) > 1s",
        // Type errors.
        "assert waits < 1s",
        "assert count(t, by: team)",
        "assert median(amount) < 5",
        "assert max(t) < 5",
        "show delays(t, from: ask)",
        "show median(waits, by: team)",
        "show count(t\nlet n = count(t)\nassert n == 5",
        "show delays(t, from: ask, to: answer, unanswered: drop)",
        "show count(t, by: team) + count(t, by: [team, who])",
        "assert t satisfies G(amount < count(t, by: team))",
        "let x = F ask",
        "let x = t",
        "let x = amount + 1",
        "let x = y\nlet y = x\nassert x < 1 & y > 2",
    ] {
        let ran = sandbox(statement).run("spoor run spec.spoor --format json");
        writeln!(out, "{statement}\n  exit {}", ran.status).unwrap();
        for diagnostic in ran.json()["diagnostics"].as_array().unwrap() {
            let [message, hint] =
                ["message", "hint"].map(|key| diagnostic[key].as_str().unwrap_or("-"));
            writeln!(out, "  {message}\n    {hint}").unwrap();
        }
    }
    assert_snapshot!(out);
}

#[test]
fn times_of_an_unknown_unit_give_no_delays() {
    let spec = "traces t = load(\"log.csv\")\nassert max(durations(t)) < 1h";
    Sandbox::with(&[("log.csv", "case,activity,time\n1,a,5\n1,b,9\n"), ("spec.spoor", spec)])
        .run("spoor run spec.spoor")
        .ends_with(2)
        .says("unknown unit");
}

#[test]
fn a_cut_trace_keeps_nothing_of_its_end_and_a_part_only_its_own_time() {
    let spec = "traces t { a(id: 1) after 1s; b(id: 2) after 2s; c(id: 2) after 4s; ends after 8s }
        assert max(durations(t)) == 15s
        assert max(durations(before(t, c))) == 3s
        assert max(durations(t by id)) == 4s";
    Sandbox::with(&[("spec.spoor", spec)]).run("spoor run spec.spoor").ends_with(0);
}

#[test]
fn let_is_not_reserved() {
    let spec = "traces t { let; by }\nformula late = F let\nlet by = count(t)\nassert t satisfies late & let\nassert by == 1";
    let sandbox = Sandbox::with(&[("spec.spoor", spec)]);
    sandbox.run("spoor run spec.spoor").ends_with(0);
    sandbox.run("spoor eval spec.spoor --formula 'let & F by'").ends_with(0);
}

#[test]
fn json_has_rows_and_evidence() {
    let statements = "show share(t, F answer, by: team)\nassert min(delays(t where F ask, from: ask, to: answer, by: team)) < 1m";
    let json = sandbox(statements).run("spoor run spec.spoor --format json").ends_with(1).json();
    let [_, waits, shares, claim] = &json["results"].as_array().unwrap()[..] else { panic!() };
    let figures = ["kind", "count", "unanswered", "min", "max"].map(|key| waits[key].clone());
    assert_eq!(figures, [json!("let"), json!(5), json!(1), json!(10), json!(null)]);
    assert_eq!(shares["by"], json!(["team"]));
    assert_eq!(
        shares["rows"][2],
        json!({"key": "red", "value": 1, "count": 2, "total": 2, "vacuous": 0})
    );
    assert_eq!(shares["rows"][3]["key"], json!(null));
    let holds: Vec<_> =
        claim["comparisons"][0]["rows"].as_array().unwrap().iter().map(|it| &it["holds"]).collect();
    assert_eq!(holds, [false, true, true]);
    let example = json!({
        "trace": "c3", "step": 1, "file": "log.csv", "line": 7, "reason": "ask at step 1 is never answered",
    });
    assert_eq!(claim["evidence"], json!([{"key": "=blue", "count": 1, "examples": [example]}]));
}

#[test]
fn lists_and_tables_are_written_as_sheets() {
    let sandbox = sandbox(
        "let teams = share(t, F answer, by: [team, month(time())])
        let lists = values(t, amount, by: team)
        let people = values(t, who, at: answer)
        let lengths = durations(t)
        let longest = max(lengths)
        formula served = G(ask -> F answer)",
    );
    let names = ["waits", "teams", "lists", "people", "lengths", "longest", "served", "wiats"];
    let lines = names.map(|name| format!("spoor convert spec.spoor:{name} --to csv"));
    let refused = ["spoor convert spec.spoor:waits out.xes", "spoor convert log.csv out.parquet"];
    let lines: Vec<_> = lines.iter().map(String::as_str).chain(refused).collect();
    assert_snapshot!(sandbox.transcript(&lines));

    sandbox.run("spoor convert spec.spoor:waits waits.parquet").ends_with(0);
    let read = sandbox.run("spoor convert waits.parquet --activity step --to csv").ends_with(0);
    assert_eq!(read.stdout.lines().count(), 6, "{read}");
}
