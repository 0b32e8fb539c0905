//! Orders traces by their surprise, and finds the threshold for a rate of false alarms.

use std::cmp::Ordering;

use crate::TraceSet;
use crate::automaton::{Automaton, On, Reader};

/// Fresh traces all but surely take `on _` at least once if they are expected to this often.
const EXPECTED_NOVELTIES: f64 = 10.0;

/// A threshold comes from automata that differ slightly from the one that ranks. Traces that are all
/// alike must not pass it together for that reason.
const MARGIN: f64 = 0.02;

/// How badly a trace fits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surprise {
    /// The number of different events in it that were never seen, or that come where they are
    /// impossible. An impossible end counts as one.
    pub impossible: usize,
    /// About minus the logarithm of the chance that the rest of it fits so badly. It is negative
    /// for a trace that surprises less than usual.
    pub rest: f64,
}

impl Surprise {
    /// Impossible events count first, and the rest of the trace settles ties.
    pub fn order(&self, other: &Self) -> Ordering {
        self.impossible.cmp(&other.impossible).then(self.rest.total_cmp(&other.rest))
    }

    /// Whether the trace surprises more than a usual one does.
    pub fn is_unusual(self) -> bool {
        self.total() > 0.0
    }

    /// Whether the trace raises an alarm.
    pub(super) fn exceeds(self, threshold: Self) -> bool {
        self.is_unusual()
            && self.order(&Self { rest: threshold.rest + MARGIN, ..threshold }).is_gt()
    }

    /// As one number, which is infinite for a trace with an impossible event.
    pub fn total(self) -> f64 {
        if self.impossible > 0 { f64::INFINITY } else { self.rest }
    }

    /// The surprise that a fresh trace exceeds with a chance of at most `rate`, if it comes about
    /// as the `normal` ones did. This is split conformal prediction: the fresh trace is as likely
    /// to take any rank among them. It is `None` for fewer than [`Self::needed`] traces.
    pub fn threshold(mut normal: Vec<Self>, rate: f64) -> Option<Self> {
        if normal.len() < Self::needed(rate) {
            return None;
        }
        let ranks = (rate * (normal.len() + 1) as f64) as usize;
        let index = ranks.max(1).min(normal.len()).checked_sub(1)?;
        Some(*normal.select_nth_unstable_by(index, |a, b| b.order(a)).1)
    }

    /// The fewest normal traces that give a threshold for this `rate`.
    pub fn needed(rate: f64) -> usize {
        (rate.recip().ceil() as usize).saturating_sub(1)
    }
}

impl Automaton {
    /// Whether `traces` all but surely are among those that it was learned from. The learner gives
    /// each step that it saw an edge, so only fresh traces take `on _`.
    pub fn was_learned_from(&self, traces: &TraceSet) -> bool {
        let (reader, edges) = (Reader::new(self, traces), &self.declaration().edges);
        let mut expected = 0.0;
        let has_no_novelty = traces.iter().all(|trace| {
            let mut is_listed = true;
            let walked = reader.run(trace, |_, step, _| {
                expected += self.0.states[step.from].other.map_or(0.0, |it| it.probability);
                is_listed &= !matches!(edges[step.edge].on, On::Other { .. });
            });
            walked.is_ok() && is_listed
        });
        self.ground().is_some() && has_no_novelty && expected >= EXPECTED_NOVELTIES
    }
}
