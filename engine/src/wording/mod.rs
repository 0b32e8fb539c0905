//! Results in words. The terminal, the editor and the report all print these.

mod details;
mod excerpt;
mod failures;
mod summary;
mod trace_note;

use spoor_model::spelling;

pub use details::{
    Detail, counterexample, known_source, learning_details, reading, rule_details, rules_source,
};
pub use excerpt::Excerpt;
pub use summary::{UNCHECKED, mark, tallies};
pub use trace_note::TraceNote;

/// `text` on one line, safe to print, and cut after `width` characters.
pub fn one_line(text: &str, width: usize) -> String {
    let joined =
        text.lines().map(str::trim).flat_map(|line| [" ", line]).skip(1).flat_map(str::chars);
    let mut chars = joined.map(|c| if c == '\t' { ' ' } else { c });
    let kept: String = chars.by_ref().take(width).collect();
    spelling::visible(&kept) + if chars.next().is_some() { "…" } else { "" }
}
