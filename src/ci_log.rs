//! Keeps a name in the data from acting as a command in a CI log.
//!
//! GitHub Actions reads both output streams. It obeys `##[command]` anywhere in a line, and
//! `::command::` at the start of a line. Azure's `##vso[` and TeamCity's `##teamcity[` are similar.

use unicode_width::UnicodeWidthChar;

/// Escapes CI commands in plain text, JSON or a spec, as in `##\u005berror]`. A string in JSON or
/// in a spec keeps its value.
pub(crate) fn escape(text: &str) -> String {
    escape_with(text, |mark| format!("\\u{mark:04x}"))
}

/// Escapes CI commands in XML and HTML, as in `##&#91;error]`.
pub(crate) fn escape_markup(text: &str) -> String {
    escape_with(text, |mark| format!("&#{mark};"))
}

fn escape_with(text: &str, escaped: fn(u32) -> String) -> String {
    let mut out = String::with_capacity(text.len());
    let (mut state, mut is_in_style) = (State::LineStart, false);
    for c in text.chars() {
        // Styles and zero-width characters are looked through, as a CI system may strip or ignore
        // them.
        if is_in_style || c == '\x1b' {
            is_in_style = !c.is_ascii_alphabetic();
        } else if c.width() != Some(0) {
            let is_mark = matches!((state, c), (State::LeadingColon, ':') | (State::Hashes, '['));
            state = state.after(c);
            if is_mark {
                out += &escaped(c.into());
                continue;
            }
        }
        out.push(c);
    }
    out
}

/// How much of a command's prefix has been seen.
#[derive(Clone, Copy)]
enum State {
    LineStart,
    LeadingColon,
    Hash,
    /// Two or more `#`, and any letters after them.
    Hashes,
    Other,
}

impl State {
    fn after(self, c: char) -> Self {
        match (self, c) {
            (_, '\n' | '\r') => Self::LineStart,
            (Self::LineStart, _) if c.is_whitespace() => Self::LineStart,
            (Self::LineStart, ':') => Self::LeadingColon,
            (Self::Hash | Self::Hashes, '#') | (Self::Hashes, 'a'..='z') => Self::Hashes,
            (_, '#') => Self::Hash,
            _ => Self::Other,
        }
    }
}
