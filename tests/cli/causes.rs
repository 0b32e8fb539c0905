//! Learning causes that depend on times and values, from the runs of a simulated shop.

use std::fmt::Write;

use serde_json::{Value, json};
use spoor_model::rng::Rng;

use crate::sandbox::Sandbox;

const HEADER: &str = "case,activity,time,order,clerk,price,stock,plan";

/// A CSV log in which every kind of fault occurs, each independently of the others.
fn shop(runs: usize, seed: u64) -> String {
    let (mut rng, mut log) = (Rng::new(seed), format!("{HEADER}\n"));
    for run in 0..runs {
        let mut steps: Vec<(usize, &str, String)> = Vec::new();
        for _ in 0..2 + rng.below(3) {
            let (start, order, clerk) = (rng.below(3000), rng.below(9000), rng.below(5));
            steps.push((start, "order", format!("o{order},c{clerk},{},", 1 + rng.below(1000))));
            let packed = if rng.chance(0.85) { order } else { rng.below(9000) };
            steps.push((
                start + 1 + rng.below(55),
                "pack",
                format!("o{packed},c{},,", rng.below(5)),
            ));
        }
        let (start, spread) = (rng.below(3000), rng.pick(&[100, 300, 900]));
        steps.extend((0..5).map(|_| (start + rng.below(spread), "ping", ",,,".into())));
        let mut stock = 500 + rng.below(5000);
        for round in 0..4 {
            stock =
                if rng.chance(0.8) { stock + 1 + rng.below(9) } else { stock - 1 - rng.below(9) };
            steps.push((700 * round + rng.below(700), "count", format!(",,,{stock}")));
        }
        steps.extend(rng.chance(0.5).then(|| (rng.below(2000), "review", ",,,".into())));
        steps.sort_by_key(|step| step.0);
        let plan = rng.pick(&["free", "pro"]);
        for (time, event, values) in steps {
            let time =
                format!("2024-03-01T{:02}:{:02}:{:02}Z", time / 3600, time / 60 % 60, time % 60);
            writeln!(log, "r{run},{event},{time},{values},{plan}").unwrap();
        }
    }
    log
}

/// Learns from runs that `rule` labels. Returns the result and its accuracy on fresh runs.
fn learn(rule: &str, options: &str) -> (Value, f64) {
    let spec = format!(
        "traces runs = load(\"runs.csv\")\ntraces fresh = load(\"fresh.csv\")\nformula rule = {rule}\n\
         formula why = learn(runs where rule, against: runs where !rule{options})\n\
         show accuracy(why, fresh where rule, against: fresh where !rule)\n"
    );
    let files = [("runs.csv", &*shop(400, 1)), ("fresh.csv", &shop(400, 2)), ("why.spoor", &spec)];
    let run = Sandbox::with(&files).run("spoor run why.spoor --format json").ends_with(0).json();
    let statements = &run["results"];
    (statements[3].clone(), statements[4]["value"].as_f64().unwrap())
}

#[track_caller]
fn finds(rule: &str, expected: &str) {
    let (learned, accuracy) = learn(rule, "");
    assert_eq!((&learned["formula"], accuracy), (&json!(expected), 1.0));
}

#[test]
fn a_deadline_is_found() {
    let rule = "G(order -> F[..45s] pack)";
    finds(rule, rule);
}

#[test]
fn a_threshold_on_a_trigger_is_found() {
    finds("G(order & price > 800 -> O review)", "G(price > 800 -> O review)");
}

#[test]
fn the_same_id_is_found() {
    let rule = "G(order as s -> F(pack & this.order == s.order))";
    assert_eq!(learn(rule, "").1, 1.0);
}

#[test]
fn a_rate_is_found() {
    let rule = "G(count(ping, within: 2m) <= 3)";
    finds(rule, rule);
}

#[test]
fn two_causes_are_found() {
    let (learned, accuracy) = learn("G !(stock < previous(stock)) & G(sum(price) <= 2000)", "");
    assert!(accuracy >= 0.99, "{accuracy} for {}", learned["formula"]);
}

#[test]
fn a_case_attribute_stands_outside_the_temporal_operators() {
    let rule = "plan == \"pro\" -> G(pack -> clerk != previous(clerk))";
    let (learned, accuracy) = learn(rule, "");
    assert!(learned["formula"].as_str().unwrap().starts_with("plan "), "{}", learned["formula"]);
    assert_eq!(accuracy, 1.0);
}

#[test]
fn options_narrow_the_search() {
    let rule = "G(order -> F[..45s] pack) & G !(price > 900)";
    let (learned, _) = learn(rule, ", timing: none, attributes: [price], timeout: 300ms");
    assert_eq!(learned["searched"], json!({ "timing": false, "attributes": ["price"] }));
    assert!(!learned["formula"].as_str().unwrap().contains(".."), "{}", learned["formula"]);
    let (learned, _) = learn(rule, ", attributes: none, timeout: 300ms");
    assert_eq!(learned["searched"], json!({ "timing": true, "attributes": [] }));
}

#[test]
fn the_constants_of_a_formula_to_start_from_are_tuned() {
    let from = "G(order as o -> F[..9s](pack & this.order == o.order))";
    let rule = from.replace("9s", "50s");
    let (learned, _) = learn(&rule, &format!(", from: {from}, timing: none, attributes: none"));
    assert_eq!(
        (&learned["formula"], &learned["accuracy"]),
        (&json!(rule.replace("this.", "")), &json!(1.0))
    );
}

/// Runs that fail if `retry` is late, and that leak the verdict in a last step and in a column.
fn runs_with_verdicts() -> Sandbox {
    let (mut rng, mut log) = (Rng::new(1), "case,activity,time,status,day,case:label\n".to_owned());
    for run in 0..120 {
        let wait = 1 + rng.below(39);
        let (verdict, status, day) =
            if wait <= 20 { ("pass", "ok", 1) } else { ("fail", "broken", 2) };
        for (event, second) in [("error", 0), ("retry", wait), (verdict, 50)] {
            let date = format!("2024-03-0{day}");
            writeln!(log, "r{run},{event},{date}T10:00:{second:02}Z,{status},{date},{verdict}")
                .unwrap();
        }
    }
    Sandbox::with(&[("runs.csv", &log)])
}

#[test]
fn what_gives_the_label_away_is_named_with_the_best_rule_without_it() {
    let sandbox = runs_with_verdicts();
    let learned = sandbox.run("spoor learn formula runs.csv --holdout 20% --format json").json();
    assert_eq!(learned["searched"]["attributes"], json!(["status"]), "dates are not searched");
    let leak = &learned["leak"];
    assert_eq!(
        (&leak["events"], &leak["attributes"]),
        (&json!(["fail", "pass"]), &json!(["status"]))
    );
    assert_eq!(leak["without"]["formula"], "F[..20s] retry");
    assert_eq!(leak["without"]["holdout"]["accuracy"], 1.0);
    insta::assert_snapshot!(sandbox.transcript(&["spoor learn formula runs.csv"]));
}

#[test]
fn a_few_timed_traces_get_a_formula_on_order_if_one_fits() {
    let spec = "traces t {\n+ req; grant after 1s\n+ idle; req after 1s; busy after 1s; grant after 1s\n\
                + idle\n- req; busy after 9s\n- grant; req after 8s\n}\n";
    let sandbox = Sandbox::with(&[("t.spoor", spec)]);
    let learned = sandbox.run("spoor learn formula t.spoor --minimal --format json").json();
    assert!(!learned["formula"].as_str().unwrap().contains(['[', '<']), "{}", learned["formula"]);
    assert_eq!((&learned["minimal"], &learned["proof_covers"]), (&json!(true), &json!("order")));
    sandbox
        .run("spoor learn formula t.spoor --minimal")
        .says("proven minimal among the formulae on the order of events");
}

#[test]
fn traces_that_differ_only_in_time_are_told_apart_by_a_deadline_or_refused() {
    let traces = |lines: &str| Sandbox::with(&[("t.spoor", &format!("traces t {{\n{lines}}}\n"))]);
    let clear = traces("+ req; grant after 2s\n+ req; grant after 3s\n- req; grant after 8s\n");
    clear.run("spoor learn formula t.spoor --noise 0").says("F[..5s] grant");
    clear
        .run("spoor learn formula t.spoor --noise 0 --dialect spot")
        .ends_with(2)
        .says("are the same");
    let same = traces("+ req; grant after 2s\n- req; grant after 2s\n");
    same.run("spoor learn formula t.spoor --noise 0 --timeout 200ms")
        .ends_with(2)
        .says("are the same");
}

#[test]
fn a_column_that_can_be_read_in_two_ways_is_left_out_unless_it_is_named() {
    let log = "case,activity,amount,case:label\n1,a,\"1,250\",pass\n2,b,\"2,500\",fail\n";
    let sandbox = Sandbox::with(&[("t.csv", log)]);
    let learned = sandbox.run("spoor learn formula t.csv --format json").ends_with(0).json();
    assert_eq!(learned["searched"]["attributes"], json!([]));
    sandbox.run("spoor learn formula t.csv --attributes amount").ends_with(2).says("decimal");
}

#[test]
fn a_trace_without_times_turns_deadlines_off_even_if_it_is_held_out() {
    let timed = "+ req; grant after 2s\n- req; grant after 8s\n".repeat(40);
    let sandbox = Sandbox::with(&[("t.spoor", &format!("traces t {{\n{timed}+ req; grant\n}}\n"))]);
    let learn = "spoor learn formula t.spoor --timeout 100ms";
    for seed in 0..4 {
        let ran = sandbox.run(&format!("{learn} --holdout 50% --seed {seed}")).ends_with(0);
        ran.says("no rule found").says("no deadlines were tried, as some steps have no time");
    }
    sandbox.run(&format!("{learn} --timing all")).ends_with(2).says("needs the time of every step");
}

#[test]
fn two_logs_that_differ_in_their_hosts_and_dates_still_give_their_rule() {
    let mut rng = Rng::new(1);
    let mut day = |name: &str, date: u32, events: [&str; 2]| {
        let mut log = "case,activity,host,day\n".to_owned();
        for run in 0..80 {
            let (host, mut events) = (rng.below(4), events);
            events.rotate_left(usize::from(run % 20 == 0));
            events
                .iter()
                .for_each(|it| writeln!(log, "{run},{it},{name}-{host},2024030{date}").unwrap());
        }
        log
    };
    let logs = [day("mon", 4, ["lock", "write"]), day("tue", 5, ["write", "lock"])];
    let sandbox = Sandbox::with(&[("mon.csv", &logs[0]), ("tue.csv", &logs[1])]);
    let learned = sandbox.run("spoor learn formula mon.csv --against tue.csv --format json").json();
    assert_eq!(learned["searched"]["attributes"], json!(["host"]));
    let Value::Object(leak) = &learned["leak"] else { panic!("no leak in {learned}") };
    assert_eq!(
        (&leak["attributes"], &leak["without"]["accuracy"]),
        (&json!(["host"]), &json!(0.95))
    );
}

#[test]
fn no_rule_found_says_what_was_not_searched() {
    let rows = (0..80).map(|run| format!("{run},a,2024-03-{:02},{}\n", 1 + run % 2, run % 2 == 0));
    let log = format!("case,activity,due,case:label\n{}", rows.collect::<String>());
    let ran = Sandbox::with(&[("t.csv", &log)]).run("spoor learn formula t.csv --time none");
    ran.says("no rule found").says("not searched, unless named in `attributes`: due");
}
