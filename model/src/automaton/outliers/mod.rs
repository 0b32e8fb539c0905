//! Finds the traces that fit an automaton worst.
//!
//! | File | Job |
//! |---|---|
//! | `scorer.rs` | Walks a trace and adds up its surprises |
//! | `symbols.rs`, `waits.rs`, `miscounts.rs` | The surprise of a symbol, a wait and event counts |
//! | `rhythm.rs`, `busy.rs` | A log's quiet hours, and the length of waits without those hours |
//! | `alarms.rs` | The order of surprises, and the threshold for a rate of false alarms |
//! | `outlier.rs` | The result, and its sentence |

mod alarms;
mod busy;
mod miscounts;
mod outlier;
mod rhythm;
mod scorer;
mod symbols;
mod waits;

pub use alarms::Surprise;
pub use miscounts::Miscount;
pub use outlier::{Cause, Outlier};

use rayon::prelude::*;

use super::Automaton;
use crate::TraceSet;
use scorer::TraceScorer;
use waits::LogTiming;

impl Automaton {
    /// The `count` traces that fit worst, the worst first. Ties keep their order.
    pub fn outliers(&self, traces: &TraceSet, count: usize) -> Vec<Outlier> {
        Ranker::new(traces, None).worst(self, count, None)
    }
}

/// A trace set to be ranked, with the timing patterns of its log.
pub struct Ranker<'a> {
    traces: &'a TraceSet,
    timing: LogTiming<'a>,
    is_ongoing: bool,
}

impl<'a> Ranker<'a> {
    /// `normal` traces of the same process supply its quiet hours and its tied timestamps, in case
    /// `traces` are too few to show them.
    pub fn new(traces: &'a TraceSet, normal: Option<&'a TraceSet>) -> Self {
        Self { traces, timing: LogTiming::new(traces, normal), is_ongoing: false }
    }

    /// Ongoing traces may be cut off in mid-run, so neither an end nor a missing event is a
    /// surprise.
    #[must_use]
    pub fn ongoing(self, is_ongoing: bool) -> Self {
        Self { is_ongoing, ..self }
    }

    /// The number of quiet hours in a week, during which waiting is discounted. It is 0 if the log
    /// has no weekly rhythm.
    pub fn quiet_hours(&self) -> usize {
        self.timing.quiet_hours()
    }

    /// At most `count` traces, the worst first, and only those that are `above` a threshold.
    pub fn worst(
        &self,
        automaton: &Automaton,
        count: usize,
        above: Option<Surprise>,
    ) -> Vec<Outlier> {
        let scorer = TraceScorer::new(automaton, self.traces, &self.timing, self.is_ongoing);
        let mut ranked: Vec<_> = measure(&scorer, self.traces).into_iter().enumerate().collect();
        ranked.retain(|(_, surprise)| above.is_none_or(|it| surprise.exceeds(it)));
        ranked.sort_by(|a, b| b.1.order(&a.1));
        ranked.truncate(count);
        ranked.par_iter().map(|&(index, _)| scorer.describe(self.traces.trace(index))).collect()
    }

    /// The surprises of `others`, measured in the same way as for the ranked traces. The surprises
    /// of normal traces give a [threshold](Surprise::threshold).
    pub fn surprises(&self, automaton: &Automaton, others: &TraceSet) -> Vec<Surprise> {
        measure(&TraceScorer::new(automaton, others, &self.timing, self.is_ongoing), others)
    }
}

fn measure(scorer: &TraceScorer<'_>, traces: &TraceSet) -> Vec<Surprise> {
    (0..traces.len()).into_par_iter().map(|index| scorer.surprise(traces.trace(index))).collect()
}
