//! Places in logs that are compressed, or are not text.

use std::fs;
use std::io::{Cursor, Write};
use std::process::Command;

use flate2::write::GzEncoder;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::LOG;
use crate::editor::{Editor, SPEC};
use crate::text::string;

fn with_views() -> Editor {
    let features = json!({ "publishDiagnostics": { "relatedInformation": true } });
    let params = json!({
        "capabilities": { "textDocument": features },
        "initializationOptions": { "logViews": true },
    });
    Editor::initialized(&[("log.csv", LOG)], params)
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Opens a spec with this failing assertion, and returns the place of its first failing step.
fn failing_step(editor: &mut Editor, assertion: &str) -> Value {
    editor.open(SPEC, assertion);
    editor.settle();
    editor.buffer().diagnostics[0]["relatedInformation"][0]["location"].clone()
}

fn unanswered_request(editor: &mut Editor, name: &str, bytes: &[u8]) -> Value {
    fs::write(editor.path(name), bytes).unwrap();
    failing_step(editor, &format!("assert load(\"{name}\") satisfies G(req -> F grant)"))
}

fn view(editor: &mut Editor, uri: &Value) -> String {
    string(&editor.request("spoor/logView", json!({ "uri": uri }))["text"]).into()
}

#[test]
fn a_failure_in_a_compressed_log_leads_to_its_line() {
    let other = b"case,activity,time,amount\n0,idle,2024-03-01T08:00:00Z,1\n";
    for (name, bytes) in [
        ("my log #1 é.csv.gz", gzip(LOG)),
        ("log.csv.zst", zstd::encode_all(LOG.as_bytes(), 0).unwrap()),
        ("misnamed.csv", gzip(&LOG.replace('\n', "\r\n"))),
        ("logs.zip", zip(&[("a.csv", other), ("may/b.csv.gz", &gzip(LOG))])),
    ] {
        let mut editor = with_views();
        let place = unanswered_request(&mut editor, name, &bytes);
        assert_eq!(place["range"]["start"]["line"], 5, "{name}");
        assert_eq!(view(&mut editor, &place["uri"]), LOG, "{name}");
    }
}

#[test]
fn the_link_on_a_path_leads_to_the_view() {
    let mut editor = with_views();
    unanswered_request(&mut editor, "logs.zip", &zip(&[("log.csv", LOG.as_bytes())]));
    let links = editor.request("textDocument/documentLink", editor.document());
    assert_eq!(view(&mut editor, &links[0]["target"]), LOG);
}

#[test]
fn the_file_itself_is_linked_if_it_is_text_or_the_editor_has_no_views() {
    for (mut editor, name, bytes) in
        [(with_views(), "plain.csv.gz", LOG.into()), (Editor::new(&[]), "log.csv.gz", gzip(LOG))]
    {
        assert_eq!(unanswered_request(&mut editor, name, &bytes)["uri"], editor.uri(name));
    }
}

#[test]
fn a_long_log_is_shown_in_part_with_its_own_line_numbers() {
    let (padding, note) = ("1,grant,\n".repeat(3000), "x".repeat(20_000));
    let log = format!("case,activity,note\n{padding}2,req,{note}\n{padding}");
    let mut editor = with_views();
    let place = unanswered_request(&mut editor, "log.csv.gz", &gzip(&log));
    let text = view(&mut editor, &place["uri"]);
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(place["range"]["start"]["line"], 3001);
    assert_eq!(lines[3001], format!("2,req,{}…", &note[..9994]));
    assert_eq!(lines[..2], ["case,activity,note", ""]);
    assert_eq!(lines[2000..2002], ["[This view leaves out lines 2 to 2001.]", "1,grant,"]);
    assert_eq!(lines[4001..], ["1,grant,", "[This view leaves out the lines from 4003 on.]"]);
}

#[test]
fn the_view_of_a_late_line_is_not_padded() {
    let log = format!("case,activity\n{}2,req\n1,idle\n", "1,grant\n".repeat(100_000));
    let mut editor = with_views();
    let place = unanswered_request(&mut editor, "log.csv.gz", &gzip(&log));
    let text = view(&mut editor, &place["uri"]);
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(place["range"]["start"]["line"], 1002);
    assert_eq!(lines[1002..], ["2,req", "1,idle"]);
    let note = "[This view leaves out lines 2 to 99001. Add 98999 to the line numbers below.]";
    assert_eq!(lines[..3], ["case,activity", note, "1,grant"]);
}

#[test]
fn a_view_says_why_it_cannot_show_a_log() {
    let mut editor = with_views();
    let mut eval = Command::new(env!("CARGO_BIN_EXE_spoor"));
    eval.args(["eval", "log.csv", "-f", "F req", "-o", "log.parquet"]);
    assert!(eval.current_dir(editor.path("")).output().unwrap().status.success());
    let assertion = r#"assert load("log.parquet", case: "case", activity: "rule") satisfies false"#;
    let uri = failing_step(&mut editor, assertion)["uri"].take();
    let text = view(&mut editor, &uri);
    assert!(text.contains("of log.parquet here, because a Parquet table is not text"), "{text}");

    fs::write(editor.path("log.parquet"), zip(&[("xl/workbook.xml", b"")])).unwrap();
    assert!(view(&mut editor, &uri).contains("because an Excel workbook is not text"));
    fs::write(editor.path("log.parquet"), &gzip(LOG)[..40]).unwrap();
    assert!(view(&mut editor, &uri).starts_with("Spoor cannot show log.parquet: "));
    fs::remove_file(editor.path("log.parquet")).unwrap();
    assert_eq!(view(&mut editor, &uri), "Spoor cannot show log.parquet: there is no such file.\n");

    let refusal = editor.try_request("spoor/logView", json!({ "uri": editor.uri("log.csv") }));
    assert_eq!(refusal.unwrap_err(), "expected the `uri` of a log view");
}
