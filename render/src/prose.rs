//! Messages and comments, in which backticks enclose code.

use maud::{Markup, html};

/// Renders text between backticks as `<code>`. A backtick inside a quoted name stays a backtick.
pub(crate) fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in parts(text).into_iter().enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// Like [`prose`], but returns plain text without the enclosing backticks.
pub(crate) fn plain(text: &str) -> String {
    parts(text).concat()
}

/// Splits `text` into alternating prose and code. If its backticks do not pair up, it is all prose.
fn parts(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(offset) = text[at..].find(['`', '"']) {
        at += offset + 1;
        if text[..at].ends_with('`') {
            parts.push(&text[start..at - 1]);
            start = at;
        } else {
            at += string_length(&text[at..]).unwrap_or(0);
        }
    }
    parts.push(&text[start..]);
    if parts.len().is_multiple_of(2) { vec![text] } else { parts }
}

/// The number of bytes up to and including a string's closing quote, if it has one.
fn string_length(rest: &str) -> Option<usize> {
    let mut is_escaped = false;
    let ends = |byte: u8| {
        let ends = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    };
    Some(rest.bytes().position(ends)? + 1)
}

#[cfg(test)]
mod tests {
    use super::parts;

    #[test]
    fn only_backticks_outside_names_enclose_code() {
        assert_eq!(parts("use `F a` here"), ["use ", "F a", " here"]);
        assert_eq!(parts(r#"no `"run `ls`"` here"#), ["no ", r#""run `ls`""#, " here"]);
        assert_eq!(parts(r#""a\"`b`" and `c`"#), [r#""a\"`b`" and "#, "c", ""]);
        assert_eq!(parts("expected `\"`"), ["expected ", "\"", ""]);
        assert_eq!(parts("one ` alone"), ["one ` alone"]);
    }
}
