//! Predictions and simulated probabilities, as users see them.

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::Sandbox;

const MODEL: &str = "automaton flow {
  start new
  new  -> open on file    prob 1
  open -> open on remind  prob 0.2 mean 2d
  open -> owed on approve prob 0.6 mean 1d
  open -> done on deny    prob 0.2 mean 1d
  owed -> owed on remind  prob 0.5 mean 2d
  owed -> done on pay     prob 0.5 mean 2d
  done ends               prob 1
}
";

const UNTIMED: &str =
    "automaton plain {\n  start s\n  s -> s on file prob 0.5\n  s ends prob 0.5\n}\n";

/// No case has been denied or paid yet, so only the model knows those events.
const OPEN: &str = "\
case,activity,time,case:tier,clerk
late,file,2024-01-01T00:00:00,gold,ann
late,approve,2024-01-02T00:00:00,gold,ann
late,remind,2024-01-08T00:00:00,gold,bob
fresh,file,2024-01-20T00:00:00,basic,ann
early,file,2024-01-03T00:00:00,basic,bob
early,approve,2024-01-04T00:00:00,basic,ann
missed,file,2024-01-01T00:00:00,gold,ann
missed,approve,2024-01-02T00:00:00,gold,bob
missed,remind,2024-01-10T00:00:00,gold,bob
";

const ODD: &str = "traces odd {
  loud: file; escalate after 1h; escalate after 1h
  hasty: file; pay after 1h
  ends
}
";

const PROMPT: &str = "G(approve -> F[..7d] pay)";

fn sandbox() -> Sandbox {
    Sandbox::with(&[
        ("m.spoor", MODEL),
        ("u.spoor", UNTIMED),
        ("open.csv", OPEN),
        ("odd.spoor", ODD),
    ])
}

fn with_spec(statements: &str) -> Sandbox {
    let head = "import \"m.spoor\"\nimport \"u.spoor\"\ntraces open = load(\"open.csv\")";
    let sandbox = sandbox();
    sandbox.write("a.spoor", format!("{head}\nformula prompt = {PROMPT}\n{statements}"));
    sandbox
}

#[test]
fn the_command_gives_what_it_can_and_says_what_it_assumed() {
    assert_snapshot!(sandbox().transcript(&[
        "spoor predict m.spoor open.csv",
        &format!("spoor predict m.spoor open.csv --formula '{PROMPT}'"),
        "spoor predict m.spoor open.csv --formula 'tier == \"basic\" -> F pay'",
        "spoor predict m.spoor odd.spoor --formula 'F pay'",
        "spoor predict u.spoor odd.spoor --formula 'G file' --format csv",
    ]));
}

#[test]
fn a_doubtful_formula_or_a_bad_option_is_named() {
    assert_snapshot!(sandbox().transcript(&[
        "spoor predict m.spoor open.csv -f 'F Pay' -o out.csv",
        "spoor predict m.spoor open.csv -f 'G(cancel -> F refund)' -o out.csv",
        "spoor predict m.spoor open.csv -f 'G !fraud' -o out.csv",
        "spoor predict m.spoor open.csv -f 'G(cancel -> F pay)' --known cancel -o out.csv",
        "spoor predict m.spoor open.csv -f 'F(clerk == \"bob\")'",
        "spoor predict u.spoor open.csv -f 'F[..1d] file'",
        "spoor predict m.spoor open.csv -f 'F[..1d] pay' --time none",
        "spoor predict m.spoor open.csv --runs 0",
        "spoor predict m.spoor open.csv -o open.csv",
    ]));
}

#[test]
fn json_and_tables_have_the_same_predictions_in_the_order_of_the_file() {
    let (sandbox, command) = (sandbox(), "spoor predict m.spoor open.csv -f 'F pay'");
    let ran = sandbox.run(&format!("{command} --format json")).ends_with(0);
    assert_eq!(ran.stderr, "");
    let all = ran.json()["predictions"].as_array().unwrap().clone();
    let names: Vec<_> = all.iter().map(|it| it["trace"].as_str().unwrap()).collect();
    assert_eq!(names, ["late", "fresh", "early", "missed"]);
    let next = json!([{ "event": "remind", "prob": 0.5 }, { "event": "pay", "prob": 0.5 }]);
    assert_eq!(
        (&all[0]["next"], &all[0]["probability"], &all[0]["error"]),
        (&next, &json!(1.0), &json!(0.0))
    );
    assert!((all[1]["probability"].as_f64().unwrap() - 0.75).abs() < 1e-12);
    // From the state `owed`, the remaining time is exponential with a mean of four days.
    let median = all[0]["remaining"]["median"].as_f64().unwrap();
    assert!((median / (4.0 * 86_400.0 * 2f64.ln()) - 1.0).abs() < 0.06, "{median}");

    let table = sandbox.run(&format!("{command} --format csv")).ends_with(0).stdout;
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(
        rows[0][..8],
        ["case", "steps", "state", "next", "next_prob", "p10", "median", "p90"]
    );
    for (row, prediction) in rows[1..].iter().zip(&all) {
        assert_eq!(prediction["trace"], row[0]);
        let gap = prediction["remaining"]["p90"].as_f64().unwrap() - row[7].parse::<f64>().unwrap();
        assert!(gap.abs() < 1e-6);
    }
    sandbox.run(&format!("{command} -o out.parquet")).ends_with(0).says("4 open cases");
    let stats = "spoor stats out.parquet --case case --activity state --time none --format json";
    assert_eq!(sandbox.run(stats).ends_with(0).json()["traces"], 4);
}

#[test]
fn json_says_what_is_missing_or_unexpected() {
    let sandbox = sandbox();
    let found = sandbox
        .run("spoor predict u.spoor odd.spoor -f 'F flie' --format json")
        .ends_with(1)
        .json();
    assert!(found["unchecked"].as_str().unwrap().contains("`file`"));
    assert_eq!(found["unknown_events"], json!(["flie"]));
    let [loud, unstarted] = [0, 2].map(|it| &found["predictions"][it]);
    assert_eq!(
        (&loud["unexpected"]["event"], &loud["unexpected"]["step"]),
        (&json!("escalate"), &json!(2))
    );
    assert_eq!(unstarted["next"][1], json!({ "event": null, "prob": 0.5 }));
    assert!(unstarted["remaining"].is_null() && unstarted["unexpected"].is_null());

    sandbox.write("none.spoor", "traces none {}");
    let none = sandbox.run("spoor predict m.spoor none.spoor --format json").ends_with(0).json();
    assert_eq!(none, json!({ "predictions": [] }));
}

#[test]
fn letter_case_and_dates_come_from_the_log() {
    let sandbox = sandbox();
    sandbox.write("loud.csv", OPEN.replace("approve", "APPROVE"));
    let chances = |log: &str, formula: &str| {
        let line = format!("spoor predict m.spoor {log} -f '{formula}' --format json");
        let found = sandbox.run(&line).ends_with(0).json();
        Vec::from_iter((0..4).map(|it| found["predictions"][it]["probability"].as_f64().unwrap()))
    };
    for formula in [PROMPT, "F(approve & X pay)", "F(approve & count(remind, within: 1d) > 0)"] {
        let shouted = formula.replace("approve", "APPROVE");
        assert_eq!(chances("loud.csv --ignore-case", &shouted), chances("open.csv", formula));
    }
    // The case `late` was approved on 2 January, so for it both formulae set the same deadline.
    let by_date = chances("open.csv", "F(pay & time() <= date(\"2024-01-09\"))");
    assert_eq!((by_date[0], by_date[1]), (chances("open.csv", PROMPT)[0], 0.0));
}

#[test]
fn a_spec_shows_predictions_and_asserts_on_them() {
    let spec = "show predict(open, flow)
let chances = predict(open, flow, rule: prompt)
show chances
assert chances > 50%
assert mean(chances) > 25%
assert max(predict(open, flow, remaining: p90)) < 30d
assert predict(open, flow, rule: G(deny -> G !pay)) == 100%
show chances * count(open, by: case())
assert predict(open, flow, rule: G !remnid) > 90%
assert chances > 50
assert predict(open, plain) < 1d
";
    assert_snapshot!(with_spec(spec).run("spoor run a.spoor"));
}

#[test]
fn a_spec_and_the_command_predict_alike() {
    let sandbox = with_spec("let chances = predict(open, flow, rule: prompt, runs: 500, seed: 7)");
    let command = format!("spoor predict m.spoor open.csv -f '{PROMPT}' --runs 500");
    let predictions = |flags| {
        sandbox.run(&format!("{command} {flags} --format json")).json()["predictions"].take()
    };
    let shown =
        sandbox.run("spoor run a.spoor --format json").ends_with(0).json()["results"][4].take();
    assert_eq!(shown["predictions"], predictions("--seed 7"));
    assert_ne!(shown["predictions"], predictions("--seed 8"));
    let (early, row) = (&shown["predictions"][2], &shown["rows"][0]);
    assert_eq!(
        *row,
        json!({ "key": "early", "value": early["probability"], "error": early["error"] })
    );

    let table = sandbox.run(&format!("{command} --seed 7 --format csv")).stdout;
    assert_eq!(sandbox.run("spoor convert a.spoor:chances --to csv").stdout, table);
    let page = sandbox.run("spoor report a.spoor --output -").ends_with(0).stdout;
    assert!(page.contains("probability by case()") && page.contains("remind 50%, pay 50%"));
}

#[test]
fn a_limit_within_the_error_is_not_decided() {
    // The true chance is 1 - 0.75 e^(-7/4), or 0.86967, and that of the case `early` is 0.82623.
    let claims = [
        ("p > 0.86", Some(true)),
        ("p > 0.88", Some(false)),
        ("p > 0.8696", None),
        ("p < 0.8696", None),
        ("!(p > 0.8696)", None),
        ("1 - p < 0.1304", None),
        ("p * 100 > 86", Some(true)),
        ("p / p == 1", None),
        ("probability(flow, G(approve -> F[..900d] pay)) >= 1", None),
        ("probability(flow, G(approve -> F[..900d] pay)) <= 1", Some(true)),
        ("each > 70%", Some(true)),
        ("each > 82%", None),
        ("!(each > 83%)", None),
        ("min(each) > 82%", None),
        ("median(each) > 82%", None),
        ("predict(open, flow, rule: prompt) > 82%", Some(false)),
    ];
    let head = "let p = probability(flow, prompt)
let each = predict(open where case() == \"early\", flow, rule: prompt)\n";
    let assertions: String = claims.iter().map(|(claim, _)| format!("assert {claim}\n")).collect();
    let found = with_spec(&format!("{head}{assertions}"))
        .run("spoor run a.spoor --format json")
        .ends_with(2)
        .json();
    let (estimate, results) = (&found["results"][4], &found["results"].as_array().unwrap()[6..]);
    let error = estimate["error"].as_f64().unwrap();
    assert!((estimate["value"].as_f64().unwrap() - 0.86967).abs() < error && error < 0.003);
    assert_eq!(estimate["runs"], 100_000);
    for ((claim, expected), result) in claims.iter().zip(results) {
        assert_eq!(result["passed"].as_bool(), *expected, "{claim}");
    }
    let messages =
        found["diagnostics"].as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap());
    let undecided = messages.filter(|it| it.starts_with("cannot decide")).count();
    assert_eq!(undecided, claims.iter().filter(|it| it.1.is_none()).count());
}
