//! Positions, synchronisation, cancellation and the connection's lifecycle.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::connection::{exit_status, framed};
use crate::editor::{Editor, SPEC};
use crate::text::list;
use crate::{ENDLESS, hard_sets};

#[test]
fn columns_count_what_was_agreed() {
    for (offered, agreed, column) in [
        (json!(["utf-8", "utf-16"]), "utf-8", 30),
        (json!(["utf-32", "utf-16"]), "utf-16", 27),
        (Value::Null, "utf-16", 27),
    ] {
        let mut editor = Editor::capable_of(json!({ "general": { "positionEncodings": offered } }));
        assert_eq!(editor.capabilities["positionEncoding"], agreed);
        editor.open(SPEC, "traces t { \"😀é\"; close }\rassert t satisfies \"😀é\" | clsoe");
        editor.settle();
        let range = editor.buffer().diagnostics[0]["range"].clone();
        assert_eq!(range["start"], json!({ "line": 1, "character": column }));
        editor.change(String::new(), json!([{ "range": range, "text": "close" }]));
        editor.settle();
        assert_eq!(editor.buffer().diagnostics, json!([]));
    }
}

#[test]
fn changes_apply_in_order_and_positions_are_clamped() {
    let mut editor = Editor::with("show 1\r\nshow \"😀\"");
    let change = |line: u32, character: u32, text: &str| {
        let at = json!({ "line": line, "character": character });
        json!({ "range": { "start": at, "end": at }, "text": text })
    };
    let changes = json!([
        change(0, u32::MAX, "2"),
        change(1, 6, "a"),
        change(9, 0, "\nshow 4"),
        change(2, 5, "3")
    ]);
    editor.change("show 12\r\nshow \"a😀\"\nshow 34".into(), changes);
    editor.settle();
    assert_eq!(editor.hinted(), "show 12 «12»\r\nshow \"a😀\" «\"a😀\"»\nshow 34 «34»");
}

#[test]
fn an_edit_can_leave_half_of_a_surrogate_pair() {
    for (start, end, new, left) in [(7, 8, "", "�"), (6, 7, "a", "a�"), (7, 7, "a", "�a�")]
    {
        let mut editor = Editor::with("show \"😀\"");
        let at = |character| json!({ "line": 0, "character": character });
        let changes = json!([{ "range": { "start": at(start), "end": at(end) }, "text": new }]);
        editor.change(format!("show \"{left}\""), changes);
        editor.settle();
        assert_eq!(editor.hinted(), format!("show \"{left}\" «\"{left}\"»"));
    }
}

#[test]
fn a_hint_is_not_held_back_while_data_loads() {
    let mut editor = Editor::capable_of(json!({}));
    editor.write("log.csv", &format!("case,activity\n{}", "1,a\n2,b\n".repeat(500_000)));
    editor.open(SPEC, "show count(load(\"log.csv\"))");
    let hint = editor.hint("show");
    assert!(hint.starts_with('…'), "{hint}");
    editor.settle();
    assert_eq!(editor.hint("show"), "2");
}

#[test]
fn a_document_that_is_not_a_file_reads_from_the_project_s_folder() {
    let mut editor = Editor::new(&[("log.csv", crate::LOG)]);
    editor.open("untitled:Untitled-1", "show count(load(\"log.csv\"))");
    editor.settle();
    assert_eq!(editor.hint("show"), "2");
}

#[test]
fn an_untitled_document_with_a_path_reads_from_that_folder() {
    let mut editor = Editor::new(&[("logs/log.csv", crate::LOG)]);
    let uri = editor.uri("logs/new.spoor").replace("file://", "untitled:");
    editor.open(&uri, "show count(load(\"log.csv\"))");
    editor.settle();
    assert_eq!(editor.hint("show"), "2");
}

#[test]
fn closing_clears_the_problems() {
    let mut editor = Editor::with("show (");
    assert_eq!(list(&editor.buffer().diagnostics).len(), 1);
    editor.close();
    editor.wait_until(|editor| editor.buffer().diagnostics == json!([]));
    assert_eq!(editor.request("textDocument/hover", editor.at("show")), Value::Null);
}

#[test]
fn bad_and_cancelled_requests_cost_only_themselves() {
    let mut editor = Editor::with(&format!("{}formula f = \nshow 1", hard_sets()));
    for params in [
        json!({ "command": "spoor.cancel" }),
        json!({ "command": "other", "arguments": [{ "uri": editor.uri(SPEC) }] }),
    ] {
        assert!(editor.try_request("workspace/executeCommand", params).is_err());
    }
    assert!(editor.try_request("spoor/picture", json!({})).is_err());
    let id = editor.ask("textDocument/completion", editor.at("f = ‸"));
    editor.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(editor.response(id)["error"]["code"], -32800);
    assert!(editor.request("textDocument/hover", editor.at("traces")).is_object());
}

#[test]
fn exit_ends_the_process_though_a_learner_runs_and_the_pipe_is_open() {
    let mut editor = Editor::new(&[]);
    editor.open(SPEC, &(hard_sets() + ENDLESS));
    editor.wait_until(|editor| !editor.heard("$/progress").is_empty());
    assert_eq!(editor.request("shutdown", Value::Null), Value::Null);
    editor.connection.send(json!({ "method": "exit" }));
    assert_eq!(editor.connection.exit_status(), 0);
}

#[test]
fn exit_ends_the_process_though_the_editor_has_stopped_reading() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spoor"));
    let mut server =
        command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // The error responses to these messages overflow a pipe's buffer.
    let messages = [framed("[]").repeat(20_000), framed(r#"{"jsonrpc":"2.0","method":"exit"}"#)];
    server.stdin.as_mut().unwrap().write_all(&messages.concat()).unwrap();
    assert_eq!(exit_status(&mut server), 1);
}

#[test]
fn an_editor_that_dies_takes_the_server_with_it() {
    let mut editor = Editor::new(&[]);
    editor.open(SPEC, &(hard_sets() + ENDLESS));
    editor.wait_until(|editor| !editor.heard("$/progress").is_empty());
    editor.connection.hang_up();
    assert_eq!(editor.connection.exit_status(), 1);
}
