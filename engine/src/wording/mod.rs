//! Results in words. The terminal, the editor and the report all print these.

mod caveats;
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
mod predictions;
mod rates;
mod rules;
mod summary;
mod trace_note;

pub use counterexamples::counterexample;
pub use detail::Detail;
pub use details::{reading, rule_details};
pub use excerpt::Excerpt;
pub use grid::Grid;
pub use learning::{alternative_details, fit_details, learning_details};
pub use rates::brief_fit;
pub use rules::{known_source, rules_source};
pub use summary::{UNCHECKED, mark, passes_or_failures, tallies};
pub use trace_note::TraceNote;

pub use crate::text::one_line;
