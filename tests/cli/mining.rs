//! Mined rules, and their way to other tools and back.

use serde_json::Value;
use spoor_model::rng::Rng;

use crate::sandbox::Sandbox;

fn column(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn the_habits_of_the_claims() {
    insta::assert_snapshot!(Sandbox::with_examples().transcript(&[
        "spoor mine claims.csv --top 12",
        "spoor mine claims.csv --templates exactly2",
    ]));
}

#[test]
fn exported_rules_read_back_with_the_counts_that_the_miner_gave() {
    let sandbox = Sandbox::with_examples();
    let mine = "spoor mine test-runs.csv --top 0 --prune=false --confidence 70%";
    let mined = sandbox.run(&format!("{mine} --format json")).ends_with(0).json();
    let expected = column(&mined["rules"], "satisfied");
    assert!(expected.len() > 500);
    for (file, dialect) in [
        ("rules.decl", ""),
        ("rules.txt", "--dialect spot"),
        ("rules.txt", "--dialect ltlf2dfa"),
        ("rules.txt", "--dialect scarlet"),
    ] {
        sandbox.run(&format!("{mine} --output {file} {dialect}")).ends_with(0);
        let eval = format!("spoor eval test-runs.csv --formulas {file} {dialect} --format json");
        let checked = sandbox.run(&eval).ends_with(1).json();
        assert_eq!(column(&checked["results"], "satisfied"), expected, "{file} {dialect}");
    }
}

#[test]
fn a_decl_files_rules_are_shown_as_templates() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("show.spoor", "rules policy = load(\"claims.decl\")\nshow policy");
    sandbox.run("spoor run show.spoor").ends_with(0).says("Pay occurs only after Approve");
    let checked = sandbox.run("spoor eval claims.csv --formulas claims.decl").ends_with(1);
    checked.says("precedence(Approve, Pay)  ✗ 1 of 120 fails");
    sandbox.write("bad.decl", "activity a\nResponce[a, b]");
    sandbox.run("spoor eval claims.csv --formulas bad.decl").ends_with(2).says("bad.decl:2");
}

#[test]
fn a_template_that_hides_one_of_declares_is_not_exported_as_it() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("own.spoor", "formula response(a, b) = G(a -> X b)");
    let mine = "spoor mine claims.csv --templates own.spoor --output rules.decl";
    sandbox.run(mine).ends_with(2).says("your template `response`");
    assert!(!sandbox.path("rules.decl").exists());
}

/// A service that closes its files within 20 seconds, and takes at most five logins in a burst.
/// All its times are multiplied by `slowdown`.
fn service(slowdown: usize) -> String {
    let (mut rng, mut text) = (Rng::new(1), String::from("case,activity,time,fd\n"));
    for case in 0..80 {
        let mut rows = Vec::new();
        for fd in 0..3 {
            let (start, fd) = (rng.below(100), (3 * case + fd).to_string());
            rows.extend([(start, "open", fd.clone()), (start + 1 + rng.below(20), "close", fd)]);
        }
        for burst in 0..4 {
            let logins = 0..1 + rng.below(5);
            rows.extend(logins.map(|_| (1000 * burst + rng.below(40), "login", String::new())));
        }
        rows.sort_by_key(|row| row.0);
        for (time, event, fd) in rows {
            let [h, m, s] = [3600, 60, 1].map(|unit| time * slowdown / unit % 60);
            text += &format!("c{case},{event},2026-01-05T{h:02}:{m:02}:{s:02}Z,{fd}\n");
        }
    }
    text
}

fn with_service() -> Sandbox {
    Sandbox::with(&[("log.csv", &service(1)), ("slow.csv", &service(10))])
}

const SAME_ID: &str = "G(open as s -> F(close & fd == s.fd))";

#[test]
fn ids_and_rate_limits_are_mined_unless_templates_are_named() {
    let sandbox = with_service();
    insta::assert_snapshot!(sandbox.transcript(&[
        "spoor mine log.csv --top 5",
        "spoor mine log.csv --top 5 --deadlines --confidence 100%",
    ]));
    let formulae = |rules: &Value| column(&rules["rules"], "formula");
    let all = formulae(&sandbox.run("spoor mine log.csv --top 0 --format json").json());
    assert!(all.contains(&SAME_ID.into()));
    sandbox.run("spoor mine log.csv --format csv").ends_with(0).says(SAME_ID);

    let spec = "traces t = load(\"log.csv\")\nrules all = mine(t, top: 0)\n\
        rules named = mine(t, templates: [response])";
    sandbox.write("mine.spoor", spec);
    let results = &sandbox.run("spoor run mine.spoor --format json").ends_with(0).json()["results"];
    assert_eq!(formulae(&results[1]), all);
    let named = column(&results[2]["rules"], "template");
    assert!(!named.is_empty() && named.iter().all(|it| it == "response"), "{named:?}");
}

#[test]
fn other_tools_get_only_declares_templates() {
    let sandbox = with_service();
    for format in ["--format decl", "--dialect spot"] {
        let printed = sandbox.run(&format!("spoor mine log.csv {format}")).ends_with(0).stdout;
        assert!(printed.contains("close") && !printed.contains("fd"), "{printed}");
    }
    sandbox.run("spoor mine log.csv --deadlines --format decl").ends_with(2).says("deadlines");
}

#[test]
fn a_slower_log_fails_the_saved_rules_only_with_deadlines() {
    let sandbox = with_service();
    for (deadlines, status) in [("", 0), ("--deadlines", 1)] {
        let mine = format!("spoor mine log.csv --confidence 100% {deadlines} -o habits.spoor");
        sandbox.run(&mine).ends_with(0);
        sandbox.run("spoor fmt --check habits.spoor").ends_with(0);
        for (log, status) in [("log.csv", 0), ("slow.csv", status)] {
            let check = format!("import \"habits.spoor\"\nassert load(\"{log}\") satisfies habits");
            sandbox.write("check.spoor", check);
            sandbox.run("spoor run check.spoor").ends_with(status);
        }
    }
}

#[test]
fn the_report_gives_the_checked_logs_share_of_a_deadline() {
    let sandbox = Sandbox::with(&[(
        "report.spoor",
        "traces quick { a; b after 1s\n c }\ntraces slow { a; b after 1s\n a; b after 3d\n c }\n\
         rules habits = mine(quick, templates: [response, precedence], prune: false)\n\
         assert slow satisfies habits",
    )]);
    sandbox.run("spoor report report.spoor -o report.html").ends_with(0);
    let page = sandbox.read("report.html");
    assert_eq!(["100% within 1s", "50% within 1s"].map(|it| page.matches(it).count()), [1, 1]);
}

#[test]
fn what_a_log_leaves_open_is_left_out_of_the_search() {
    let rows = (0..120).map(|row| {
        let (case, event, id) = (row / 4, ["open", "close"][row / 2 % 2], row / 4 * 2 + row % 2);
        format!("c{case};{event};{row};1,{:03}\n", id + 100)
    });
    let log = format!("case;activity;time;fd\n{}", rows.collect::<String>());
    let sandbox = Sandbox::with(&[("log.csv", &log)]);
    let listed = sandbox.run("spoor mine log.csv").ends_with(0).stdout;
    assert!(listed.contains("(open") && !listed.contains("fd"), "{listed}");
    sandbox.run("spoor mine log.csv --decimal comma").ends_with(0).says(SAME_ID);
    sandbox.run("spoor mine log.csv --deadlines").ends_with(2).says("unit");
}

#[test]
fn the_manual_says_which_templates_can_be_vacuous() {
    let manual = include_str!("../../docs/mining.md");
    let rows = manual.lines().skip_while(|it| !it.starts_with("| Template |")).skip(2);
    let (mut spec, mut expected) = (String::from("traces t { c }\nknown a, b\n"), Vec::new());
    for row in rows.take_while(|row| row.starts_with('|')) {
        let names = row.split('|').nth(1).unwrap();
        let arguments = if names.contains("(a, b)") { "a, b" } else { "a" };
        for name in names.split('`').skip(1).step_by(2).flat_map(|it| it.split('(').next()) {
            spec += &format!("assert t satisfies {name}({arguments})\n");
            expected.push(Value::from(usize::from(!row.ends_with("| |"))));
        }
    }
    let ran =
        Sandbox::with(&[("all.spoor", &spec)]).run("spoor run all.spoor --format json").json();
    let results = ran["results"].as_array().unwrap().iter();
    let vacuous: Vec<_> = results.filter_map(|it| it["rules"][0].get("vacuous").cloned()).collect();
    assert_eq!((vacuous.len(), vacuous), (31, expected));
}
