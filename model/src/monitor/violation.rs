//! What a monitor reports, and what it needs at hand to do so.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::event::Place;
use super::memory::Tools;
use crate::time::Nanos;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Violation {
    /// Rules are numbered from 0, in the order in which they were added.
    pub rule: usize,
    pub trace: String,
    /// Those of the step that matters.
    pub place: Place,
    pub time: Nanos,
    /// One line, which is safe to print.
    pub reason: String,
    /// Whether it took the end of the log, or of what `before` leaves of a trace, to decide it.
    pub is_at_end: bool,
}

/// Writes a time as its log would. `None` if the log has no times.
pub type TimeSpeller = dyn Fn(Nanos) -> Option<String>;

/// How much a monitor holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Load {
    /// The traces that it remembers. A trace that `by` has split counts as its parts.
    pub cases: usize,
    pub owed: usize,
}

pub(super) struct Context<'a> {
    pub(super) tools: Tools<'a>,
    /// The time without an event after which a case ends.
    pub(super) idle: Option<Nanos>,
    pub(super) spell_time: &'a TimeSpeller,
    pub(super) violations: &'a mut Vec<Violation>,
    pub(super) late_attributes: &'a mut BTreeSet<usize>,
    /// By how much the current event is earlier than the one before it in its case, if it is.
    pub(super) setback: Option<Nanos>,
}

impl std::iter::Sum for Load {
    fn sum<I: Iterator<Item = Self>>(loads: I) -> Self {
        loads.fold(Self::default(), |sum, it| Self {
            cases: sum.cases + it.cases,
            owed: sum.owed + it.owed,
        })
    }
}
