//! Positions and edits as the protocol defines them, in UTF-16.

use serde_json::{Value, json};

pub(crate) fn position(text: &str, offset: usize) -> Value {
    let before = text[..offset].replace("\r\n", "\n").replace('\r', "\n");
    let last = before.rsplit('\n').next().unwrap();
    json!({ "line": before.matches('\n').count(), "character": last.encode_utf16().count() })
}

pub(crate) fn range(text: &str, start: usize, end: usize) -> Value {
    json!({ "start": position(text, start), "end": position(text, end) })
}

/// Panics if the text has no such position.
pub(crate) fn offset(text: &str, position: &Value) -> usize {
    let wanted = (position["line"].as_u64().unwrap(), position["character"].as_u64().unwrap());
    let mut now = (0, 0);
    for (offset, c) in text.char_indices() {
        if now == wanted {
            return offset;
        }
        let ends_line = c == '\n' || (c == '\r' && !text[offset..].starts_with("\r\n"));
        now = if ends_line { (now.0 + 1, 0) } else { (now.0, now.1 + c.len_utf16() as u64) };
    }
    assert_eq!(now, wanted, "not a position in {text:?}");
    text.len()
}

pub(crate) fn slice<'a>(text: &'a str, range: &Value) -> &'a str {
    &text[offset(text, &range["start"])..offset(text, &range["end"])]
}

pub(crate) fn apply(text: &str, edits: &[Value]) -> String {
    let span =
        |edit: &Value| offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
    let mut edits: Vec<_> =
        edits.iter().map(|edit| (span(edit), string(&edit["newText"]))).collect();
    edits.sort_by_key(|(span, _)| span.start);
    let mut edited = text.to_owned();
    edits.into_iter().rev().for_each(|(span, new)| edited.replace_range(span, new));
    edited
}

/// Finds `around` in `text`, ignoring its `‸`. Returns the offset of the `‸`, or else of the start
/// of the match.
pub(crate) fn find(text: &str, around: &str) -> usize {
    let start =
        text.find(&around.replace('‸', "")).unwrap_or_else(|| panic!("no {around:?} in {text}"));
    start + around.find('‸').unwrap_or(0)
}

pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

/// `null` is an empty list.
pub(crate) fn list(value: &Value) -> &[Value] {
    if value.is_null() { &[] } else { value.as_array().unwrap() }
}
