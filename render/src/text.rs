//! Measures and truncates text. Pictures use a monospaced font, so widths need no font metrics.

use std::path::Path;

use spoor_engine::{Quantity, Style};
use spoor_model::spelling;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width in pixels of one column of text at the pictures' font size.
pub(crate) const COLUMN: f64 = 7.25;

/// A number that is longer than this many bytes is written with an exponent.
const FIGURE_WIDTH: usize = 16;

pub(crate) fn pixels(text: &str) -> f64 {
    (text.width() as f64 * COLUMN).ceil()
}

/// Truncates `text` to at most `columns`, with an ellipsis if it was cut.
pub(crate) fn clip(text: &str, columns: usize) -> String {
    // Characters are limited too, as zero-width characters could make the text any length.
    let most_chars = columns.saturating_mul(4);
    if text.chars().nth(most_chars).is_none() && text.width() <= columns {
        return text.into();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(1);
        used < columns
    };
    let mut kept: String = text.chars().take(most_chars).take_while(fits).collect();
    // A sequence, such as an emoji, can be wider than its characters.
    while kept.width() >= columns && kept.pop().is_some() {}
    kept.trim_end().to_owned() + if columns > 0 { "…" } else { "" }
}

/// Like [`clip`], but it cuts from the middle, because names often differ only at the end.
pub(crate) fn clip_middle(text: &str, columns: usize) -> String {
    let clipped = clip(text, columns);
    if clipped == text {
        return clipped;
    }
    let last = text.char_indices().rev().take(columns / 2).map(|(start, _)| &text[start..]);
    let end = last.take_while(|end| end.width() < columns.div_ceil(2)).last().unwrap_or_default();
    clip(text, columns - end.width()) + end
}

/// Formats a step's propositions as a label. A single proposition needs no quotes in a picture.
pub(crate) fn symbol<'a>(propositions: impl Iterator<Item = &'a str>, columns: usize) -> String {
    let names: Vec<_> = propositions.take(columns.max(2)).map(|name| clip(name, columns)).collect();
    let label = match names.as_slice() {
        [only] if !only.trim().is_empty() => spelling::visible(only),
        _ => spelling::step(names),
    };
    clip(&label, columns)
}

/// Formats a number for a label.
pub(crate) fn number(style: Style, value: f64) -> String {
    shortened(style.spell(value), value)
}

/// Like [`number`], but formats the number as the summary does, so that the two agree.
pub(crate) fn quantity(number: &Quantity) -> String {
    shortened(number.figure(), number.value)
}

fn shortened(figure: String, value: f64) -> String {
    if figure.len() <= FIGURE_WIDTH { figure } else { format!("{value:.3e}") }
}

/// `text` in lines of at most `columns`, broken at spaces. A longer word is cut.
pub(crate) fn wrap(text: &str, columns: usize) -> Vec<String> {
    wrap_words(text.split_whitespace(), columns)
}

/// Like [`wrap`], for words that may contain spaces.
pub(crate) fn wrap_words<'a>(words: impl Iterator<Item = &'a str>, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut().filter(|line| line.width() + word.width() < columns) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(clip(word, columns)),
        }
    }
    lines
}

/// Rounds a coordinate to a tenth of a pixel.
pub(crate) fn round(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}

pub(crate) fn file_name(path: &Path) -> String {
    spelling::visible(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}
