//! Bad messages: each gets the error that JSON-RPC asks for, and the server goes on.

use std::time::Instant;

use serde_json::{Value, json};
use spoor_model::limits::MESSAGE_BYTES;
use spoor_model::rng::Rng;

use crate::connection::{PATIENCE, framed};
use crate::editor::{Editor, SPEC};
use crate::text::{slice, string};

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;

const NOTIFICATION: &str = r#"{"jsonrpc":"2.0","method":"unknown"}"#;

/// Sends `bytes` and then a valid request. Returns the responses that arrive before the response to
/// that request.
fn responses(editor: &mut Editor, bytes: &[u8]) -> Vec<Value> {
    editor.connection.send_bytes(bytes);
    let id = editor.ask("textDocument/foldingRange", editor.document());
    let (deadline, mut before) = (Instant::now() + PATIENCE, Vec::new());
    loop {
        let message = editor.connection.receive(deadline);
        if message["id"] == id {
            assert!(message.get("result").is_some(), "{message}");
            return before;
        }
        before.push(message);
    }
}

/// The id and the error code of each of the [`responses`].
fn errors(editor: &mut Editor, bytes: &[u8]) -> Value {
    responses(editor, bytes).iter().map(|it| json!([it["id"], it["error"]["code"]])).collect()
}

#[test]
fn a_body_that_is_not_json_is_a_parse_error() {
    let (mut editor, deep) = (Editor::new(&[]), "[".repeat(100_000));
    for body in [&b"{oops"[..], b"{oops}", b"", b"{} {}", b"\xff\xfe", b"\"\\ud8", deep.as_bytes()]
    {
        assert_eq!(errors(&mut editor, &framed(body)), json!([[null, PARSE_ERROR]]), "{body:?}");
    }
    let not_utf8 = b"{\"jsonrpc\":\"2.0\",\"id\":\"x\",\"method\":\"caf\xe9\"}";
    assert_eq!(errors(&mut editor, &framed(not_utf8)), json!([["x", PARSE_ERROR]]));
}

#[test]
fn json_that_is_not_a_request_is_an_invalid_request() {
    let mut editor = Editor::new(&[]);
    let with_id = |id: Value| json!({ "jsonrpc": "2.0", "id": id, "method": "shutdown" });
    let odd_ids = [json!(null), json!(1.5), json!(u64::MAX), json!(true), json!([1]), json!({})];
    let others = [json!([]), json!([with_id(json!(1))]), json!(1), json!(null), json!({})];
    for body in odd_ids.map(with_id).into_iter().chain(others) {
        let found = errors(&mut editor, &framed(body.to_string()));
        assert_eq!(found, json!([[null, INVALID_REQUEST]]), "{body}");
    }
}

#[test]
fn a_bad_request_gets_its_error_under_its_own_id() {
    let mut editor = Editor::new(&[]);
    for (fields, code) in [
        (r#""method":"shutdown""#, INVALID_REQUEST),
        (r#""jsonrpc":"1.0","method":"shutdown""#, INVALID_REQUEST),
        (r#""jsonrpc":"2.0""#, INVALID_REQUEST),
        (r#""jsonrpc":"2.0","method":1"#, INVALID_REQUEST),
        (r#""jsonrpc":"2.0","method":"textDocument/hover","params":1"#, INVALID_REQUEST),
        (r#""jsonrpc":"2.0","method":"textDocument/didClose","params":{}"#, INVALID_REQUEST),
        (r#""jsonrpc":"2.0","method":"initialize","params":{"capabilities":{}}"#, INVALID_REQUEST),
        (r#""jsonrpc":"2.0","method":"textDocument/hover""#, INVALID_PARAMS),
        (r#""jsonrpc":"2.0","method":"textDocument/hover","params":[]"#, INVALID_PARAMS),
        (r#""jsonrpc":"2.0","method":"spoor/picture","params":{"position":1}"#, INVALID_PARAMS),
        (r#""jsonrpc":"2.0","method":"unknown""#, METHOD_NOT_FOUND),
        (r#""jsonrpc":"2.0","method":"$/unknown""#, METHOD_NOT_FOUND),
        (r#""jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":1}"#, METHOD_NOT_FOUND),
    ] {
        let found = errors(&mut editor, &framed(format!(r#"{{"id":"x",{fields}}}"#)));
        assert_eq!(found, json!([["x", code]]), "{fields}");
    }
}

#[test]
fn a_bad_notification_or_response_is_not_answered() {
    let mut editor = Editor::new(&[]);
    for fields in [
        r#""method":"$/unknown""#,
        r#""method":"$/cancelRequest","params":{"id":[]}"#,
        r#""method":"textDocument/didOpen","params":{"textDocument":{"text":"\ud83d"}}"#,
        r#""method":"textDocument/didChange""#,
        r#""method":"textDocument/hover","params":{}"#,
        r#""method":"shutdown""#,
        r#""id":"unknown","result":null"#,
        r#""id":null,"error":{"code":-32700,"message":"no"}"#,
        r#""id":[],"error":1"#,
    ] {
        let found = errors(&mut editor, &framed(format!(r#"{{"jsonrpc":"2.0",{fields}}}"#)));
        assert_eq!(found, json!([]), "{fields}");
    }
}

#[test]
fn bad_headers_cost_only_their_own_message() {
    let (mut editor, length) = (Editor::new(&[]), NOTIFICATION.len());
    for headers in [
        String::new(),
        "\r\n\r\n".into(),
        "Content-Type: application/json\r\n\r\n".into(),
        "Content-Length: many\r\n\r\n".into(),
        "Content-Length: -1\r\n\r\n".into(),
        "Content-Length:\r\n\r\n".into(),
        format!("Content-Length: {length}\r\nnonsense\r\n\r\n"),
        format!("Content-Type: text/plain; charset=latin1\r\nContent-Length: {length}\r\n\r\n"),
        "é".repeat(10_000),
    ] {
        let found = errors(&mut editor, (headers.clone() + NOTIFICATION).as_bytes());
        assert_eq!(found, json!([[null, PARSE_ERROR]]), "{headers}");
    }
}

#[test]
fn a_wrong_length_costs_only_its_own_message() {
    let mut editor = Editor::new(&[]);
    for length in (0..200).chain([MESSAGE_BYTES]).filter(|&it| it != NOTIFICATION.len()) {
        let message = format!("Content-Length: {length}\r\n\r\n{NOTIFICATION}");
        assert_eq!(
            errors(&mut editor, message.as_bytes()),
            json!([[null, PARSE_ERROR]]),
            "{length}"
        );
    }
    for length in [(MESSAGE_BYTES + 1).to_string(), "9".repeat(30)] {
        let message = format!("Content-Length: {length}\r\n\r\n{NOTIFICATION}");
        let [response] = &responses(&mut editor, message.as_bytes())[..] else {
            panic!("{length}")
        };
        assert_eq!(response["error"]["message"], "the message is over the limit of 256 MiB");
    }
}

#[test]
fn unusual_but_clear_messages_are_read() {
    let mut editor = Editor::new(&[]);
    let body = "{\n\"jsonrpc\": \"2.0\", \"id\": \"x\", \"method\": \"Content-Length: 1\"\r\n}\n";
    for headers in [
        "content-length:N\n\n",
        "\r\nContent-Length: N\r\nOne: 1\r\nTwo: 2\r\n\r\n",
        "Content-Type: application/vscode-jsonrpc; charset=utf8\r\nContent-Length: N\r\n\r\n",
        "Content-Length: N\r\nContent-Type: application/json\r\n\r\n",
    ] {
        let message = headers.replace('N', &body.len().to_string()) + body;
        assert_eq!(
            errors(&mut editor, message.as_bytes()),
            json!([["x", METHOD_NOT_FOUND]]),
            "{headers}"
        );
    }
}

#[test]
fn the_request_after_a_damaged_message_is_answered() {
    let (mut editor, mut rng) = (Editor::new(&[]), Rng::new(1));
    let good = framed(r#"{"jsonrpc":"2.0","id":"é\ud83d\ude00","method":"unknown","params":{}}"#);
    for _ in 0..2000 {
        let (mut bytes, start) = (good.clone(), rng.below(good.len()));
        let end = good.len().min(start + rng.pick(&[0, 1, 3, 100]));
        let new: &[u8] = rng.pick(&[&b""[..], b"\n", b"\r\n", b"1", b"}", b"\\", b"\xff", b":"]);
        bytes.splice(start..end, new.iter().copied());
        let found = responses(&mut editor, &bytes);
        assert!(found.iter().all(|it| it["error"]["code"].is_i64()), "{found:?}");
    }
}

#[test]
fn a_buffer_that_is_not_unicode_is_checked_with_its_positions_right() {
    // Each piece of JSON, with a text that takes as many columns as the editor's does.
    let pieces: [(&[u8], &str); 8] = [
        (br"\ud83d", "�"),
        (br"\uDE00", "�"),
        (br"\ude00\ud83d", "��"),
        (br"\ud83d\ud83d\ude00", "�😀"),
        (br"\ud83d\u0041", "�A"),
        (br"\\\\ud83d", r"\\ud83d"),
        (b"\xed\xa0\xbd", "�"),
        (b"caf\xe9\xe2\x82", "caf???"),
    ];
    for (piece, stand_in) in pieces {
        let mut editor = Editor::with("");
        let spec = |name| format!("traces t {{ '{name}'; close }}\nshow '{name}' | F clsoe");
        let change = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": {
            "textDocument": { "uri": editor.uri(SPEC), "version": 1 },
            "contentChanges": [{ "text": spec("‸") }],
        }});
        let change = change.to_string();
        let parts: Vec<_> = change.split('‸').map(str::as_bytes).collect();
        editor.connection.send_bytes(&framed(parts.join(piece)));
        editor.wait_until(|editor| editor.buffer().status["version"] == 1);
        let (text, typo) = (spec(stand_in), &editor.buffer().diagnostics[0]);
        assert!(string(&typo["message"]).contains("clsoe"), "{typo}");
        assert_eq!(slice(&text, &typo["range"]), "clsoe", "{stand_in}");
    }
}
