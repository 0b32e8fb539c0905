//! Results in words. The terminal, the editor and the report all print these.

mod changes;
mod counterexamples;
mod detail;
mod details;
mod evidence;
mod excerpt;
mod failures;
mod figures;
mod grid;
mod learning;
mod summary;
mod trace_note;

pub use counterexamples::counterexample;
pub use detail::Detail;
pub use details::{known_source, reading, rule_details, rules_source};
pub use excerpt::Excerpt;
pub use grid::Grid;
pub use learning::{brief_fit, learning_details};
pub use summary::{UNCHECKED, mark, tallies};
pub use trace_note::TraceNote;

pub use crate::text::one_line;
