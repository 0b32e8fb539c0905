//! One item in the details of a result.

use spoor_model::spelling::counted;

use super::{Grid, TraceNote};
use crate::Histogram;

#[derive(Clone, Debug)]
pub enum Detail {
    /// A sentence, which is safe to print.
    Note(String),
    /// Spoor source, such as a formula, with a note about it.
    Code {
        code: String,
        note: String,
    },
    Trace(TraceNote),
    Table(Grid),
    Histogram(Histogram),
}

/// The most traces or rules that a list shows.
pub(super) const LISTED: usize = 10;

pub(super) fn more(count: usize, noun: &str) -> Option<Detail> {
    (count > LISTED)
        .then(|| Detail::Note(format!("and {}", counted(count - LISTED, &format!("more {noun}")))))
}
