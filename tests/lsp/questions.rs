//! Lists, tables, statistics and `let`, in each feature of the server.

use std::fmt::Write;

use insta::assert_snapshot;
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::json;

use crate::completion::{offered, signatures};
use crate::editor::Editor;
use crate::hover::hovers_with;
use crate::layout::coloured;
use crate::names::rename;
use crate::text::{self, list, slice, string};

/// Team b is the slower one, and the request of case 6 goes unanswered.
const LOG: &str = "\
case,activity,time,amount,team
1,req,2024-03-01T09:00:00Z,10,a
1,grant,2024-03-01T09:00:01Z,20,a
2,req,2024-03-02T09:00:00Z,10,a
2,grant,2024-03-02T09:00:02Z,30,a
3,req,2024-03-03T09:00:00Z,12,a
3,grant,2024-03-03T09:00:02Z,14,a
4,req,2024-04-01T09:00:00Z,10,b
4,grant,2024-04-01T09:00:04Z,11,b
5,req,2024-04-02T09:00:00Z,10,b
5,grant,2024-04-02T09:00:06Z,16,b
6,req,2024-04-03T09:00:00Z,25,b
";

const FILES: [(&str, &str); 1] = [("log.csv", LOG)];

const HEAD: &str = "\
traces log = load(\"log.csv\")
# How long a request waits.
let waits = delays(log, from: req, to: grant)
let teams = count(log, by: team)
let limit = 3s
";

const CLAIMS: &str = "\
show mean(values(log, amount * 2, at: grant, by: [team, month(time())]))
show values(log, amount)
assert median(waits) <= limit
assert 5s > percentile(waits, 80%)
assert max(delays(log, from: req, to: grant, unanswered: skip, by: team)) < 5s
assert share(log, F grant) >= 90% & min(teams) > 1
";

fn with_claims() -> Editor {
    Editor::with_files(&FILES, &format!("{HEAD}{CLAIMS}"))
}

#[test]
fn each_question_has_a_hint_and_each_failure_links_to_its_traces() {
    let mut editor = with_claims();
    assert_snapshot!(format!("{}\n{}", editor.hinted(), editor.problems()));
}

#[test]
fn hovers_show_histograms_rows_and_evidence() {
    let places = [
        "let ‸waits",
        "let ‸teams",
        "<= ‸limit",
        "‸assert median",
        "‸percentile",
        "5s ‸>",
        "‸assert max",
        "‸& min",
        "amount ‸* 2",
        "‸month",
        "count(log, by: ‸team",
        "values(log, ‸amount)",
        "‸unanswered",
        "‸skip",
    ];
    assert_snapshot!(hovers_with(&FILES, &format!("{HEAD}{CLAIMS}"), &places));
}

#[test]
fn keys_stay_text_in_a_hover() {
    let spec = "traces t { a(k: \"**x** ``` [y](z)\", n: 2) }
assert max(values(t, n, by: k)) < 1
";
    let shown = hovers_with(&[], spec, &["‸assert", "by: ‸k"]);
    for event in Parser::new(&shown) {
        assert!(!matches!(event, Event::Start(Tag::Strong | Tag::Link { .. })), "{shown}");
    }
    assert!(shown.contains("For k = "), "{shown}");
}

#[test]
fn the_window_and_the_panel_follow_questions() {
    let (mut editor, mut shown) = (with_claims(), String::new());
    for around in ["let waits", "let teams", "assert 5s", "assert share"] {
        let window = editor.request("spoor/timeline", editor.at(around));
        list(&window["lines"]).iter().for_each(|line| writeln!(shown, "{}", string(line)).unwrap());
        shown += "\n";
        let panel = editor.request("spoor/picture", editor.at(around));
        assert!(string(&panel["title"]).starts_with(around), "{panel}");
    }
    assert_snapshot!(shown);
}

#[test]
fn the_evidence_against_a_claim_can_be_copied() {
    for (claim, copied) in [
        ("assert share(log, F grant) >= 90%", "\"6\": req"),
        ("assert max(values(log, amount)) < 30", "grant(amount: 30) after 2s"),
    ] {
        let mut editor =
            Editor::with_files(&FILES, &format!("traces log = load(\"log.csv\")\n{claim}\n"));
        editor.click("Copy a counterexample into the spec");
        editor.wait_until(|editor| editor.text().contains("traces counterexample"));
        assert!(editor.text().contains(copied), "{}", editor.text());
    }
}

#[test]
fn completion_offers_what_fits() {
    let lines = [
        "let ‸",
        "let x = ‸",
        "let x = waits ‸",
        "let x = teams / ‸",
        "show ‸",
        "assert ‸",
        "assert median(waits) < ‸",
        "show median(‸",
        "show count(‸",
        "show count(log, ‸",
        "show count(waits, ‸",
        "show percentile(waits, ‸",
        "show delays(log, ‸",
        "show delays(log, from: req, ‸",
        "show delays(log, from: ‸",
        "show delays(log, to: \"g‸\")",
        "show delays(log, unanswered: ‸",
        "show share(log, F grant, at: ‸",
        "show values(log, ‸",
        "show durations(log, by: ‸",
        "show durations(log, by: [team, ‸",
        "show durations(log, by: team ‸",
        "show changes(log, ‸",
        "show changes(log, against: ‸",
        "traces early = before(log, ‸",
        "assert log satisfies G(elapsed() < ‸",
        "assert log satisfies G(elapsed() < max(‸",
    ];
    assert_snapshot!(offered(&mut Editor::with_files(&FILES, HEAD), HEAD, &lines));
}

#[test]
fn signatures_follow_the_first_argument() {
    assert_snapshot!(signatures(&[
        "let x = max(‸",
        "let x = count(good, ‸",
        "let x = count(good, by: [a, ‸",
        "let x = count((good where F busy)‸",
        "let x = count(‸durations(good))",
        "let x = count(\n  ‸count(good, by: a))",
        "let w = durations(good)\nshow count(w‸",
        "let w = durations(good)\nshow G(elapsed() < max(w‸",
        "show G(elapsed() < max(durations(good)‸",
        "show G(amount < max(amount‸",
        "show G(amount < max(count(req)‸",
        "show percentile(durations(good), ‸",
        "show delays(good, ‸",
        "show delays(good, from: req, ‸",
        "show delays(good, from: req, to: grant, by: ‸",
        "show share(good, busy, at: ‸",
        "show changes(good, ‸",
    ]));
}

#[test]
fn colours_follow_meaning() {
    assert_snapshot!(coloured(
        "let w = delays(t, from: let, to: b, unanswered: skip, by: [team, \"org:group\"])
assert max(w) < mean(values(t, x, by: team))
"
    ));
}

#[test]
fn a_let_is_in_the_outline_and_is_found_and_renamed() {
    let mut editor = with_claims();
    let outline = editor.request("textDocument/documentSymbol", editor.document());
    assert_eq!((&outline[1]["name"], &outline[1]["detail"]), (&json!("waits"), &json!("let")));
    let definition = editor.request("textDocument/definition", editor.at("median(‸waits"));
    assert_eq!(editor.place(&definition), "spec.spoor:3 ⟨waits⟩");
    let mut params = editor.at("let ‸waits");
    params["context"] = json!({ "includeDeclaration": false });
    assert_eq!(list(&editor.request("textDocument/references", params)).len(), 2);

    let refusal = rename(&mut editor, "let ‸waits", "team").unwrap_err();
    assert_eq!(refusal, "`team` already means something else, on line 4 of spec.spoor");
    let hint = editor.hint("assert median");
    rename(&mut editor, "median(‸waits", "let").unwrap();
    editor.settle();
    assert_eq!(editor.hint("assert median(let)"), hint);
}

#[test]
fn a_key_is_an_attribute_and_no_event() {
    let spec = "traces t { k(k: 1, j: 2) }
show count(t where k, by: k)
show values(t, k, by: [j, \"k\"])
";
    let mut editor = Editor::with(spec);
    let definition = editor.request("textDocument/definition", editor.at("by: ‸k"));
    assert_eq!(text::offset(spec, &definition["range"]["start"]), text::find(spec, "‸k: 1"));
    let found = editor.request("textDocument/documentHighlight", editor.at("[‸j"));
    assert_eq!(list(&found).iter().map(|it| slice(spec, &it["range"])).collect::<String>(), "jj");
    rename(&mut editor, "by: ‸k", "key").unwrap();
    let renamed = "traces t { k(key: 1, j: 2) }
show count(t where k, by: key)
show values(t, key, by: [j, key])
";
    assert_eq!(editor.text(), renamed);
}

#[test]
fn questions_are_formatted() {
    let mut editor = Editor::with(
        "  let  let=delays( t,from:let ,to : F[..1h]b,by:[ a,b ] )\nlet x=\nmax(let)-1s*-2\n",
    );
    let mut params = editor.document();
    params["options"] = json!({ "tabSize": 2, "insertSpaces": true });
    let edits = editor.request("textDocument/formatting", params);
    assert_eq!(
        text::apply(&editor.text(), list(&edits)),
        "let let = delays(t, from: let, to: F[..1h] b, by: [a, b])\nlet x =\n  max(let) - 1s * -2\n"
    );
}

#[test]
fn an_edit_elsewhere_measures_nothing_again() {
    let mut editor = with_claims();
    editor.replace("let limit = 3s", "let limit = 2s");
    // Measuring is a job, so the first status after the edit would say that it is running.
    editor.wait_for_status(|_| true);
    assert_eq!(editor.buffer().status["state"], "done");
    assert_eq!(editor.hint("assert median"), "✗ 3s is not <= 2s");
}

#[test]
fn changes_have_a_hint_and_a_failed_count_names_them() {
    let block = |name, line: &str| format!("traces {name} {{\n{}}}\n", line.repeat(30));
    let sets = block("old", "req; grant\n") + &block("new", "req; panic; grant\n");
    let spec = format!("let found = changes(new, against: old)\nassert count(found) == 0\n{sets}");
    let mut editor = Editor::with_files(&[], &spec);
    assert!(editor.hinted().contains("1 change, of"));
    assert!(editor.problems().contains("new: panic, in 100% of traces"));
}
