//! Results in words. The terminal, the editor and the report all print these.

mod details;
mod excerpt;
mod failures;
mod summary;
mod trace_note;

pub use details::{
    Detail, counterexample, known_source, learning_details, reading, rule_details, rules_source,
};
pub use excerpt::Excerpt;
pub use summary::{UNCHECKED, mark, tallies};
pub use trace_note::TraceNote;

pub use crate::text::one_line;
