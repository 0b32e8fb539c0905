//! One piece of what there is to say about a result.

use super::{Grid, TraceNote};
use crate::Histogram;

#[derive(Clone, Debug)]
pub enum Detail {
    /// A sentence, which is safe to print.
    Note(String),
    /// Text in the language, such as a formula, with what is known of it.
    Code {
        code: String,
        note: String,
    },
    Trace(TraceNote),
    Table(Grid),
    Histogram(Histogram),
}
