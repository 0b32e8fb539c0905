//! `eval`, `score` and `mine` as tables, with a row for each trace.

use serde_json::json;

use crate::sandbox::Sandbox;

const LOG: &str = "\
case,activity,time,outcome
late,ask,2024-01-03T00:00:00,negative
late,answer,2024-01-17T00:01:26.777,negative
007,idle,2024-01-01T00:00:00,positive
open,ask,2024-01-02T00:00:00,negative
prompt,ask,2024-01-01T00:00:00,positive
prompt,answer,2024-01-01T01:00:00,positive
";

const MODEL: &str = "automaton m {\n  start s\n  s -> s on a prob 0.5\n  s ends prob 0.5\n}\n";

const EVAL: &str = "spoor eval log.csv --label outcome -f 'G(ask -> F[..14d] answer)'";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("log.csv", LOG)])
}

#[test]
fn eval_has_a_row_for_each_trace_and_rule_in_the_order_of_the_file() {
    let ran = sandbox().run(&format!("{EVAL} -f 'F ask' --format csv")).ends_with(1);
    let expected = "\
case,rule,satisfied,vacuous,step,reason
late,G(ask -> F[..14d] answer),false,false,1,\
\"ask at step 1 is not followed by answer within 14d: it comes after 14d 1m 27s, at step 2\"
late,F ask,true,false,,
007,G(ask -> F[..14d] answer),true,true,,
007,F ask,false,false,,ask never occurs
open,G(ask -> F[..14d] answer),false,false,1,\
ask at step 1 is not followed by answer within 14d: it has not come after 15d 1m 27s
open,F ask,true,false,,
prompt,G(ask -> F[..14d] answer),true,false,,
prompt,F ask,true,false,,
";
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), (expected, ""));
}

#[test]
fn json_names_the_traces_in_the_order_of_its_verdicts() {
    let json = sandbox().run(&format!("{EVAL} --format json")).ends_with(1).json();
    assert_eq!(json["traces"], json!(["007", "prompt", "late", "open"]));
    assert_eq!(json["results"][0]["verdicts"], json!([true, true, false, false]));
}

#[test]
fn a_pending_trace_that_is_let_pass_does_not_satisfy_the_rule() {
    let line = "spoor eval log.csv -f 'G(ask -> F answer)' --allow-pending --format csv";
    let ran = sandbox().run(&format!("{line} | cut -d, -f1,3,7")).ends_with(0);
    let expected = "case,satisfied,pending\nlate,true,false\n007,true,false\n\
                    open,false,true\nprompt,true,false\n";
    assert_eq!(ran.stdout, expected);
}

#[test]
fn a_rule_that_is_not_checked_says_why_beside_its_table() {
    let ran = sandbox().run("spoor eval log.csv -f 'G !answr' --format csv").ends_with(1);
    assert!(ran.stdout.contains("late,G !answr,true,false,,\n"), "{ran}");
    assert!(ran.stderr.contains("not checked") && !ran.stdout.contains("not checked"), "{ran}");
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let names = [r"=1+1", "+x", "-x", "@x", r"\tx", "-5", r#"a,\"b"#];
    let traces: String = names.map(|name| format!("  \"{name}\": a\n")).concat();
    let sandbox = Sandbox::with(&[("t.spoor", &format!("traces t {{\n{traces}}}\n"))]);
    let ran = sandbox.run("spoor eval t.spoor -f a --format csv").ends_with(0).says("(5 cells)");
    let cells: Vec<_> =
        ran.stdout.lines().filter_map(|row| row.strip_suffix(",a,true,false,,")).collect();
    assert_eq!(cells, ["'=1+1", "'+x", "'-x", "'@x", "'\tx", "-5", r#""a,""b""#]);
}

#[test]
fn the_ending_of_the_output_sets_the_format_and_the_text_is_shown() {
    let sandbox = sandbox();
    let text = sandbox.run(EVAL).stdout;
    for (name, format) in [("out.csv", "csv"), ("out.json", "json"), ("out.txt", "text")] {
        let ran = sandbox.run(&format!("{EVAL} --output {name}")).ends_with(1);
        assert_eq!(ran.stdout.lines().next(), text.lines().next());
        assert_eq!(sandbox.read(name), sandbox.run(&format!("{EVAL} --format {format}")).stdout);
    }
    sandbox.run(&format!("{EVAL} --output out.csv.gz")).ends_with(1);
    assert_eq!(sandbox.run("gzip -dc out.csv.gz").stdout, sandbox.read("out.csv"));
}

#[test]
fn parquet_holds_every_row_with_its_name_unchanged() {
    let rows: String =
        (0..20_000).map(|case| format!("={case},{}\n", ["a", "b"][case % 2])).collect();
    let sandbox = Sandbox::with(&[("log.csv", &format!("case,activity\n{rows}"))]);
    let ran = sandbox.run("spoor eval log.csv -f 'G a' -o out.parquet").ends_with(1);
    assert_eq!(ran.stderr, "");
    let read = "spoor eval out.parquet --case case --activity rule --format json";
    let json = sandbox.run(&format!("{read} -f 'satisfied == false & step == 1'")).json();
    assert_eq!(json["traces"][19_999], "=19999");
    let odd: Vec<_> = (0..20_000).map(|case| case % 2 == 1).collect();
    assert_eq!(json["results"][0]["verdicts"], json!(odd));
}

#[test]
fn a_table_does_not_replace_an_input() {
    let sandbox = Sandbox::with(&[("log.csv", LOG), ("m.spoor", MODEL)]);
    for command in ["eval log.csv -f 'F ask'", "score m.spoor log.csv", "mine log.csv"] {
        sandbox.run(&format!("spoor {command} -o log.csv")).ends_with(2).says("will not write");
        let line = format!("spoor {command} --format csv -o out.parquet");
        sandbox.run(&line).ends_with(2).says("does not fit");
    }
    assert_eq!(sandbox.files(), ["log.csv", "m.spoor"]);
    assert_eq!(sandbox.read("log.csv"), LOG);
}

#[test]
fn score_gives_an_impossible_trace_minus_infinity_and_a_reason() {
    let log = "case,activity,ok\nfine,a,negative\nodd,a,positive\nodd,b,positive\n";
    let sandbox = Sandbox::with(&[("log.csv", log), ("m.spoor", MODEL)]);
    let ran = sandbox.run("spoor score m.spoor log.csv --label ok -o out.csv").ends_with(0);
    assert!(ran.stdout.starts_with("mean -1.386 over 1 trace\n1 impossible trace:\n"), "{ran}");
    let table = sandbox.read("out.csv");
    let rows: Vec<_> = table.lines().collect();
    assert_eq!(rows[0], "case,steps,log_likelihood,step,reason");
    assert_eq!(rows[1], format!("fine,1,{},,", 0.25_f64.ln()));
    assert!(rows[2].starts_with("odd,2,-inf,2,") && rows[2].contains("`b`"), "{table}");
}

#[test]
fn mine_gives_each_rule_s_verdicts_and_figures() {
    let line =
        "spoor mine log.csv --label outcome --templates response --support 50% --confidence 60%";
    let ran = sandbox().run(&format!("{line} --format csv")).ends_with(0);
    let row = |case, verdict| {
        format!("{case},\"response(ask, answer)\",{verdict},0.5,0.6666666666666666,1296000.0,1.0\n")
    };
    let expected = [
        "case,rule,satisfied,vacuous,support,confidence,deadline_seconds,deadline_share\n".into(),
        row("late", "true,false"),
        row("007", "true,true"),
        row("open", "false,false"),
        row("prompt", "true,false"),
    ];
    assert_eq!(ran.stdout, expected.concat());
}

#[test]
fn a_reason_never_rounds_a_time_onto_its_limit() {
    let sandbox = Sandbox::with(&[("t.spoor", "traces t { a after 0s; b after 5400.25s }")]);
    let reason = |formula| sandbox.run(&format!("spoor eval t.spoor -f '{formula}' --format csv"));
    reason("F[..90m] b").says("within 1h 30m: it comes after 1h 30m 300ms");
    reason("G(elapsed() <= 90m)").says("(elapsed() is 1h 30m 300ms)");
    reason("G(elapsed() <= 1h)").says("(elapsed() is 1h 30m)");
    reason("G(2 * elapsed() <= 3h)").says("(elapsed() is 1h 30m 250ms)");
}
