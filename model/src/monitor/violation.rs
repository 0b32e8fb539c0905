//! A monitor's reports, and the context that it needs to produce them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::event::Location;
use super::memory::EvalContext;
use crate::time::Nanos;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Violation {
    /// Rules are numbered from 0, in the order in which they were added.
    pub rule: usize,
    pub trace: String,
    /// The place of the step that causes the violation. `time` is that step's time.
    pub place: Location,
    pub time: Nanos,
    /// One line, which is safe to print.
    pub reason: String,
    /// Whether the violation was decided only by the end of the log, or by `before` cutting the
    /// trace short.
    pub is_at_end: bool,
}

/// Formats a time as its log would. Returns `None` if the log has no times.
pub type TimeSpeller = dyn Fn(Nanos) -> Option<String>;

/// The amount of state that a monitor holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Load {
    /// The number of traces in memory. A trace that `by` has split counts once for each part.
    pub cases: usize,
    pub owed: usize,
}

pub(super) struct Context<'a> {
    pub(super) eval_context: EvalContext<'a>,
    /// The time without an event after which a case ends.
    pub(super) idle: Option<Nanos>,
    pub(super) spell_time: &'a TimeSpeller,
    pub(super) violations: &'a mut Vec<Violation>,
    pub(super) late_attributes: &'a mut BTreeSet<usize>,
    /// If the current event is earlier than the previous event of its case, the difference.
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
