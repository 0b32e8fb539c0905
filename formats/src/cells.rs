//! Normalises and interprets the text of cells and column names.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Trims whitespace from `text`, including non-breaking and invisible spaces.
#[inline(always)]
pub(crate) fn trimmed(text: &str) -> &str {
    #[inline(never)]
    fn trim(text: &str) -> &str {
        text.trim_matches(|c: char| {
            c.is_whitespace() || matches!(c, '\0' | '\u{FEFF}' | '\u{200B}')
        })
    }
    match text.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => trim(text),
    }
}

/// Normalises `text` to Unicode NFC, and replaces non-breaking spaces with plain spaces.
#[inline]
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    text.nfc().map(|c| if c == '\u{A0}' { ' ' } else { c }).collect::<String>().into()
}

/// Lower-cases a name and drops its punctuation. Column names are compared in this form.
pub(crate) fn plain(name: &str) -> String {
    composed(name).chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `word` is one of the words in `list`, in any letter case.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|other| other.eq_ignore_ascii_case(word))
}

/// Parses a word such as `yes` or `off` as a Boolean.
pub(crate) fn truth(cell: &str) -> Option<bool> {
    let is_any = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    let is_true = is_any(["true", "t", "yes", "y", "on"]);
    (is_true || is_any(["false", "f", "no", "n", "off"])).then_some(is_true)
}

/// Whether a spreadsheet would run this cell as a formula, ignoring leading apostrophes. Such a
/// cell is written with one more apostrophe, and read with one fewer.
pub(crate) fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start_matches('\'');
    cell.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && cell.trim_end().len() > 1
        && cell.trim_end().parse::<f64>().is_err()
}
