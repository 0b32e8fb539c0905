//! Splits text into tokens, by longest match.

use std::sync::LazyLock;

use spoor_model::spelling::{continues_name, starts_name, visible};
use spoor_model::{Binary, Unary};

use crate::{Diagnostic, Kind, Number, Span, Token};

/// Unambiguous spellings of operators that other tools use.
const ALIASES: [(&str, Kind); 9] = [
    ("&&", Kind::Binary(Binary::And)),
    ("||", Kind::Binary(Binary::Or)),
    ("=>", Kind::Binary(Binary::Implies)),
    ("<=>", Kind::Binary(Binary::Iff)),
    ("~", Kind::Unary(Unary::Not)),
    ("X[!]", Kind::Unary(Unary::Next)),
    ("WX", Kind::Unary(Unary::WeakNext)),
    ("<>", Kind::Unary(Unary::Eventually)),
    ("[]", Kind::Unary(Unary::Always)),
];

/// The tokens with a fixed spelling, indexed by first byte and sorted longest first.
static SPELLINGS: LazyLock<Vec<Vec<(&str, Kind)>>> = LazyLock::new(|| {
    let mut table = vec![Vec::new(); 256];
    for (text, kind) in
        Kind::fixed().filter_map(|kind| Some((kind.spelling()?, kind))).chain(ALIASES)
    {
        table[usize::from(text.as_bytes()[0])].push((text, kind));
    }
    table.iter_mut().for_each(|row| row.sort_by_key(|(text, _)| std::cmp::Reverse(text.len())));
    table
});

/// Yields the tokens of `text` from the byte `start` on. It is lazy, as a large spec has millions
/// of tokens.
pub(super) fn lex<'a>(
    text: &'a str,
    mut start: usize,
    diagnostics: &'a mut Vec<Diagnostic>,
) -> impl Iterator<Item = Token> {
    std::iter::from_fn(move || {
        let (kind, mut span) = scan(text, start)?;
        let is_before_formula =
            |end| matches!(scan(text, end), Some((Ok(next), _)) if next.starts_formula());
        let kind = match kind {
            // `[]` is `G` before a formula, and an empty list elsewhere.
            Ok(_) if &text[span.range()] == "[]" && !is_before_formula(span.end) => {
                span.end -= 1;
                Kind::OpenBracket
            }
            Ok(kind) => kind,
            Err((message, hint)) => {
                diagnostics.push(Diagnostic::error(span, message).maybe_hint(hint));
                // One report is enough for a run of bad text.
                while let Some((Err(_), next)) = scan(text, span.end)
                    && next.start == span.end
                {
                    span.end = next.end;
                }
                Kind::Invalid
            }
        };
        start = span.end;
        Some((kind, span))
    })
}

type LexError = (String, Option<&'static str>);

/// The first token at or after the byte `from`.
fn scan(text: &str, from: usize) -> Option<(Result<Kind, LexError>, Span)> {
    let is_blank = |c: char| !matches!(c, '\n' | '\r') && (c.is_whitespace() || c == '\u{FEFF}');
    let rest = text[from..].trim_start_matches(is_blank);
    let (start, (length, kind)) = (text.len() - rest.len(), token(rest, rest.chars().next()?));
    Some((kind, Span::new(start, start + length)))
}

/// The length and kind of the token at the start of `rest`.
fn token(rest: &str, first: char) -> (usize, Result<Kind, LexError>) {
    let word_end = |from: usize| {
        rest[from..].find(|c| !continues_name(c)).map_or(rest.len(), |end| from + end)
    };
    match first {
        '\n' | '\r' => (if rest.starts_with("\r\n") { 2 } else { 1 }, Ok(Kind::Newline)),
        '#' => (rest.find(['\n', '\r']).unwrap_or(rest.len()), Ok(Kind::Comment)),
        '"' | '\'' => string(rest, first),
        '0'..='9' => {
            let digits = Number::digits_length(rest);
            let end = if rest[digits..].starts_with('%') { digits + 1 } else { word_end(digits) };
            let hint = "a number may have one unit: %, ns, us, ms, s, m, h, d or w; quote a name that starts with a digit";
            (
                end,
                rest[..end]
                    .parse::<Number>()
                    .map(|_| Kind::Number)
                    .map_err(|message| (message, Some(hint))),
            )
        }
        '/' if rest[1..].starts_with(['/', '*', '\\']) => (2, Err(stray(rest, first))),
        _ => {
            let word = if starts_name(first) { word_end(0) } else { 0 };
            let mut spellings = SPELLINGS[usize::from(rest.as_bytes()[0])].iter();
            match spellings.find(|(text, _)| text.len() >= word && rest.starts_with(text)) {
                Some(&(text, kind)) => (text.len(), Ok(kind)),
                None if word > 0 => (word, Ok(Kind::Name)),
                None => (first.len_utf8(), Err(stray(rest, first))),
            }
        }
    }
}

fn string(rest: &str, quote: char) -> (usize, Result<Kind, LexError>) {
    let mut escaped = false;
    for (index, c) in rest.char_indices().skip(1).chain([(rest.len(), '\n')]) {
        match c {
            '\n' | '\r' => {
                return (
                    index,
                    Err((
                        "this string is not closed".into(),
                        Some("a string ends on its own line"),
                    )),
                );
            }
            _ if c == quote && !escaped => {
                let hint = "strings take JSON's escapes; in '...' a backslash stands for itself";
                let fault =
                    || ("this string has a bad escape or a control character".into(), Some(hint));
                return (
                    index + 1,
                    unquote(&rest[..=index]).map(|_| Kind::String).ok_or_else(fault),
                );
            }
            _ => escaped = c == '\\' && quote == '"' && !escaped,
        }
    }
    unreachable!("the loop ends at a line break")
}

/// The value of a string token, without its quotes and escapes.
pub(super) fn unquote(token: &str) -> Option<String> {
    if token.starts_with('\'') {
        return Some(token[1..token.len() - 1].into());
    }
    serde_json::from_str(&token.replace('\t', "\\t")).ok()
}

fn stray(rest: &str, first: char) -> LexError {
    let hint = match first {
        '“' | '”' | '‘' | '’' | '„' | '`' => "strings take straight quotes: \"...\"",
        '/' if rest.starts_with("/\\") => "write `&` for and",
        '\\' if rest.starts_with("\\/") => "write `|` for or",
        '/' if rest.starts_with("//") || rest.starts_with("/*") => "a comment starts with `#`",
        '¬' | '∧' | '∨' | '→' | '↔' | '□' | '◇' | '○' => {
            "the operators are ! & | -> <-> X N F G U R W Y O H S"
        }
        _ => "put a name with other characters than letters, digits and `_` in quotes",
    };
    (format!("unexpected character `{}`", visible(first.encode_utf8(&mut [0; 4]))), Some(hint))
}
