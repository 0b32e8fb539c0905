//! One piece of what there is to say about a result.

use spoor_model::spelling::counted;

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

/// Entries of a list of traces or rules that are spelled out.
pub(super) const LISTED: usize = 10;

pub(super) fn more(count: usize, noun: &str) -> Option<Detail> {
    (count > LISTED)
        .then(|| Detail::Note(format!("and {}", counted(count - LISTED, &format!("more {noun}")))))
}
