//! Results as they change with the text, the files and the learners.

use insta::assert_snapshot;
use serde_json::json;

use crate::editor::{Editor, SPEC};
use crate::text::list;
use crate::{ENDLESS, LOG, SETS, hard_sets};

const LOADING: &str = "traces log = load(\"log.csv\")\nassert log satisfies G(req -> F grant)\n";

#[test]
fn each_statement_shows_its_result() {
    let mut editor = Editor::with(&format!(
        "{SETS}formula served = G(req -> F grant)  # a comment
formula responds(a, b) = G(a -> F b)
formula guess = learn(good, against: bad)
rules both = [
  served,
  F busy,
]
assert good satisfies both
assert bad violates served
assert G(req -> X grant) implies served
assert share(good, F busy) >= 90%
formula broken = G(
automaton shop {{
  start home
  home -> item on view prob 0.5 mean 8s
  home ends prob 0.5 mean 20s
  item -> home on back prob 1 mean 30s
}}
show probability(shop, F view)
"
    ));
    assert_snapshot!(editor.hinted());
    let mut status = editor.buffer().status.clone();
    assert_eq!(status["uri"].take(), editor.uri(SPEC));
    let counts = json!({ "uri": null, "version": 0, "state": "done", "passed": 2, "failed": 2, "unchecked": 0, "errors": 1, "running": [] });
    assert_eq!(status, counts);
}

#[test]
fn problems_link_to_traces_rows_and_imports() {
    let files = [
        ("log.csv", LOG),
        ("lib.spoor", "import \"deep.spoor\""),
        ("deep.spoor", "\nformula f = a &"),
    ];
    let spec = format!(
        "import \"lib.spoor\"\n{SETS}{LOADING}assert bad satisfies G(req -> F grant)
assert good satisfies \"😀é\" | F grnat | F req
traces gone = load(\"gone.csv\")
show cuont(good)
"
    );
    let mut editor = Editor::with_files(&files, &spec);
    let before = editor.problems();
    editor.replace("traces gone = load(\"gone.csv\")\n", "");
    editor.settle();
    assert_snapshot!(before + "\nWith all the data there:\n" + &editor.problems());
}

#[test]
fn no_verdict_outlives_its_text() {
    let mut editor = Editor::with(&format!("{SETS}assert good satisfies F grant\n"));
    for round in 0..100 {
        let (old, new, wrong) = if round % 2 == 0 {
            ("F grant", "F busy", '✓')
        } else {
            ("F busy", "F grant", '✗')
        };
        editor.replace(old, new);
        assert!(!editor.hint("assert").contains(wrong));
    }
    editor.settle();
    assert_eq!(editor.hint("assert"), "✓ 2 of 2 pass");
}

#[test]
fn a_data_file_is_read_again_when_it_appears_changes_or_goes() {
    let mut editor = Editor::with(LOADING);
    assert_eq!(editor.buffer().status["errors"], 1);
    editor.write("log.csv", LOG);
    editor.wait_for_status(|status| status["failed"] == 1);
    assert_eq!(editor.hint("assert"), "✗ 1 of 2 fails");
    editor.heard.clear();
    editor.write("log.csv", &LOG.replace("ER Triage", "grant"));
    editor.wait_for_status(|status| status["passed"] == 1);
    assert_eq!(editor.hint("assert"), "✓ 2 of 2 pass");
    editor.wait_until(|editor| !editor.heard("workspace/inlayHint/refresh").is_empty());
    std::fs::remove_file(editor.path("log.csv")).unwrap();
    editor.wait_for_status(|status| status["errors"] == 1);
    assert_eq!(editor.hint("assert"), "");
}

#[test]
fn a_folder_is_read_again_when_it_gains_or_loses_a_file() {
    let mut editor = Editor::with_files(
        &[("runs/a.csv", "activity\nreq\n")],
        "assert count(load(\"runs\")) == 1",
    );
    assert_eq!(editor.buffer().status["passed"], 1, "{}", editor.problems());
    editor.write("runs/b.csv", "activity\nreq\n");
    editor.wait_for_status(|status| status["failed"] == 1);
    std::fs::remove_file(editor.path("runs/a.csv")).unwrap();
    editor.wait_for_status(|status| status["passed"] == 1);
}

#[test]
fn a_path_that_is_yet_to_be_typed_does_not_read_the_spec_s_folder() {
    let editor = Editor::with_files(&[("log.csv", LOG)], "traces log = load(\"\")");
    assert!(editor.problems().contains("the path is empty"), "{}", editor.problems());
}

#[test]
fn an_import_is_followed_on_disk_and_in_its_buffer() {
    let spec = format!("import \"lib.spoor\"\n{SETS}assert good satisfies rule\n");
    let mut editor = Editor::with_files(&[("lib.spoor", "formula rule = F grant")], &spec);
    let expect = |editor: &mut Editor, key: &str, hint: &str| {
        editor.current = SPEC.into();
        editor.wait_for_status(|status| status[key] == 1);
        assert_eq!(editor.hint("assert"), hint);
    };
    expect(&mut editor, "passed", "✓ 2 of 2 pass");
    editor.write("lib.spoor", "formula rule = F busy");
    expect(&mut editor, "failed", "✗ 1 of 2 fails");
    editor.open("lib.spoor", "formula rule = F req");
    expect(&mut editor, "passed", "✓ 2 of 2 pass");
    editor.current = "lib.spoor".into();
    editor.replace("F req", "G req");
    expect(&mut editor, "failed", "✗ 2 of 2 fail");
    editor.current = "lib.spoor".into();
    editor.replace("G req", "F req");
    expect(&mut editor, "passed", "✓ 2 of 2 pass");
    editor.current = "lib.spoor".into();
    editor.close();
    expect(&mut editor, "failed", "✗ 1 of 2 fails");
}

/// An editor with a running learner that has a result so far, and an assertion that waits for the
/// learner.
fn learning() -> Editor {
    let mut editor = Editor::new(&[]);
    editor.open(
        SPEC,
        &format!("{}{ENDLESS}show size(why)\nassert these satisfies F a | F b\n", hard_sets()),
    );
    editor.wait_until(|editor| editor.hint("why =").contains("best so far"));
    editor
}

pub(crate) fn progress<'a>(editor: &'a Editor, kind: &str) -> Vec<&'a serde_json::Value> {
    editor.heard("$/progress").into_iter().filter(|it| it["value"]["kind"] == kind).collect()
}

#[test]
fn an_event_name_is_not_a_link_in_a_progress_message() {
    let sets = ["a", "b", "c", "d"].iter().fold(hard_sets(), |sets, event| {
        let (link, sets) = (format!("\"[{event}](command:x)\""), sets.replace('\n', ";\n"));
        sets.replace(&format!("{event};"), &format!("{link};")).replace(";\n", "\n")
    });
    let mut editor = Editor::new(&[]);
    editor.open(SPEC, &format!("{sets}{ENDLESS}"));
    let shown = |editor: &Editor| json!(editor.heard("$/progress")).to_string();
    editor.wait_until(|editor| shown(editor).contains("(command:"));
    assert!(!shown(&editor).contains("](command:"), "{}", shown(&editor));
}

#[test]
fn checking_goes_on_while_a_learner_runs() {
    let mut editor = learning();
    assert!(editor.hint("why =").starts_with("… learning why "));
    assert_eq!(editor.hint("show"), "… waiting (learning why)");
    editor.replace("F a | F b", "G a");
    editor.wait_for_status(|status| status["failed"] == 1);
    assert_eq!(editor.hint("assert"), "✗ 300 of 300 fail");
    assert_eq!(editor.buffer().status["running"], json!(["learning why"]));
    editor.wait_until(|editor| {
        progress(editor, "report").iter().any(|it| it["value"]["message"].is_string())
    });
    assert_eq!(progress(&editor, "begin").len(), 1, "the edit did not restart it");
    assert_eq!(progress(&editor, "begin")[0]["value"]["title"], "learning why");
}

#[test]
fn a_learner_stops_when_its_inputs_change() {
    let mut editor = learning();
    editor.wait_until(|editor| progress(editor, "begin").len() == 1);
    editor.replace("against: those", "against: those where F(a & X b)");
    editor.wait_until(|editor| {
        progress(editor, "end").len() == 1 && progress(editor, "begin").len() == 2
    });
    editor.close();
    editor.wait_until(|editor| progress(editor, "end").len() == 2);
}

#[test]
fn a_stopped_learner_keeps_its_best_until_it_is_run_again() {
    let mut editor = learning();
    editor.wait_until(|editor| progress(editor, "begin").len() == 1);
    editor.click("Stop at the best so far");
    editor.settle();
    let stopped = editor.hint("why =");
    assert!(stopped.ends_with("cancelled"), "{stopped}");
    assert!(editor.hint("show").parse::<u32>().is_ok());
    editor.replace("F a | F b", "F a");
    editor.settle();
    assert_eq!(editor.hint("why ="), stopped);

    editor.wait_until(|editor| progress(editor, "end").len() == 1);
    editor.heard.clear();
    editor.click("Run again");
    editor.wait_until(|editor| progress(editor, "begin").len() == 1);
    let token = progress(&editor, "begin")[0]["token"].clone();
    editor.wait_for_status(|status| status["state"] == "running");
    editor.notify("window/workDoneProgress/cancel", json!({ "token": token }));
    editor.settle();
    assert!(editor.hint("why =").ends_with("cancelled"));
}

#[test]
fn a_lens_stops_one_learner_and_the_command_stops_all_even_those_in_the_queue() {
    let learners: String = (0..6)
        .map(|n| ENDLESS.replace("why", &format!("why{n}")).replace("1h", &format!("{}h", n + 1)))
        .collect();
    let mut editor = Editor::new(&[]);
    editor.open(SPEC, &(hard_sets() + &learners));
    editor.wait_for_status(|status| list(&status["running"]).len() == 6);
    editor.click("Stop at the best so far");
    editor.wait_for_status(|status| list(&status["running"]).len() == 5);
    editor
        .execute(&json!({ "command": "spoor.cancel", "arguments": [{ "uri": editor.uri(SPEC) }] }));
    editor.settle();
    assert_eq!(editor.hinted().matches("cancelled").count(), 6);
}

#[test]
fn an_option_lets_pending_traces_pass() {
    let options = json!({ "capabilities": {}, "initializationOptions": { "allowPending": true } });
    let mut editor = Editor::initialized(&[("log.csv", LOG)], options);
    editor.open(SPEC, LOADING);
    editor.settle();
    assert_eq!(editor.hint("assert"), "✓ 2 of 2 pass (1 pending)");
}

#[test]
fn opening_a_spec_writes_no_file() {
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let [spec, log] = ["tour.spoor", "test-runs.csv"]
        .map(|name| std::fs::read_to_string(examples.join(name)).unwrap());
    let mut editor = Editor::new(&[("test-runs.csv", &log)]);
    let files = |editor: &Editor| -> Vec<_> {
        let entries = walkdir::WalkDir::new(editor.path("")).into_iter().map(Result::unwrap);
        entries
            .map(|entry| (entry.metadata().unwrap().modified().unwrap(), entry.into_path()))
            .collect()
    };
    let before = files(&editor);
    editor.open(SPEC, &spec);
    editor.settle();
    assert_eq!(editor.problems(), "");
    editor.request("textDocument/codeLens", editor.document());
    editor.request("spoor/picture", editor.at("automaton shop"));
    assert_eq!(files(&editor), before);
}

#[cfg(unix)]
#[test]
fn devices_and_pipes_are_refused() {
    let mut editor = Editor::new(&[]);
    assert!(
        std::process::Command::new("mkfifo").arg(editor.path("pipe")).status().unwrap().success()
    );
    let spec = "traces a = load(\"pipe\")\ntraces b = load(\"/dev/null\")\nrules c = load(\"pipe\")\nimport \"pipe\"\n";
    editor.open(SPEC, spec);
    editor.settle();
    let refusals = list(&editor.buffer().diagnostics)
        .iter()
        .filter(|it| it["message"].to_string().contains("a device or a pipe"));
    assert_eq!(refusals.count(), 4, "{}", editor.problems());
}
