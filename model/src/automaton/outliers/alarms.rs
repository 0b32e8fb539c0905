//! Orders traces by their surprise, and finds the threshold for a rate of false alarms.

use std::cmp::Ordering;

use crate::TraceSet;
use crate::automaton::{Automaton, On, Reader};

/// If fresh traces are expected to take `on _` this often, they almost surely take it at least
/// once.
const EXPECTED_NOVELTIES: f64 = 10.0;

/// A threshold comes from automata that differ slightly from the automaton used for ranking. This
/// margin keeps that difference from pushing a whole group of identical traces over the threshold.
const MARGIN: f64 = 0.02;

/// How badly a trace fits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surprise {
    /// The number of distinct events in the trace that were never seen, or that occur where they
    /// are impossible. An impossible end counts as one event.
    pub impossible: usize,
    /// Roughly the negative log-probability that the rest of the trace fits this badly. It is
    /// negative for a trace that is less surprising than usual.
    pub rest: f64,
}

impl Surprise {
    /// Orders by the number of impossible events, and then by `rest`.
    pub fn order(&self, other: &Self) -> Ordering {
        self.impossible.cmp(&other.impossible).then(self.rest.total_cmp(&other.rest))
    }

    /// Whether the trace is more surprising than a typical trace.
    pub fn is_unusual(self) -> bool {
        self.total() > 0.0
    }

    /// Whether the trace raises an alarm.
    pub(super) fn exceeds(self, threshold: Self) -> bool {
        self.is_unusual()
            && self.order(&Self { rest: threshold.rest + MARGIN, ..threshold }).is_gt()
    }

    /// The surprise as one number, which is infinite for a trace with an impossible event.
    pub fn total(self) -> f64 {
        if self.impossible > 0 { f64::INFINITY } else { self.rest }
    }

    /// The surprise that a fresh trace exceeds with a probability of at most `rate`, if it comes
    /// from the same distribution as the `normal` traces. This is split conformal prediction: the
    /// fresh trace is equally likely to take any rank among them. Returns `None` for fewer than
    /// [`Self::needed`] traces.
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
    /// Whether `traces` were almost surely in the automaton's training data. The learner adds an
    /// edge for each step that it saw, so only fresh traces take `on _`.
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
