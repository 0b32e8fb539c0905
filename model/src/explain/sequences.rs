//! Sentences about events that follow one another: "pay occurs, and later pack and ship in that
//! order".

use super::phrases::{Parts, listed, times};
use crate::NodeId;
use crate::Unary::{Next, Not};

/// The longest sequence of events that is described in words.
const LONGEST: usize = 8;

/// The distance between an event of a sequence and the previous event.
#[derive(Clone, Copy, PartialEq)]
struct Gap {
    steps: usize,
    or_more: bool,
}

impl Parts<'_> {
    /// Describes `a & X F(b & X c)`, alone or under `F`. Under `F` or `!F`, a sequence that repeats
    /// one event is described as a count of occurrences.
    pub(super) fn sequence(&self, id: NodeId, at_start: bool) -> Option<String> {
        let denied = self.under(&[Not], id);
        let anywhere = self.present(denied.unwrap_or(id));
        let (mut rest, mut events, mut gaps) = (anywhere.unwrap_or(id), Vec::new(), Vec::new());
        while !self.is_local(rest) {
            let (event, mut steps);
            ((event, rest), steps) = (self.split(rest)?, 0);
            while let Some(next) = self.under(&[Next], rest) {
                (rest, steps) = (next, steps + 1);
            }
            let gap = Gap { steps, or_more: self.present(rest).is_some() };
            // Without `F` around it, `a & F b` is two separate claims, not a sequence.
            (steps > 0 || gap.or_more && anywhere.is_some()).then_some(())?;
            rest = self.present(rest).unwrap_or(rest);
            events.push(event);
            gaps.push(gap);
        }
        let first = *events.first()?;
        events.push(rest);
        let repeats = anywhere.is_some()
            && events.iter().all(|&event| event == first)
            && gaps.iter().all(|&gap| gap == Gap { steps: 1, or_more: true });
        let subject = self.object(first);
        match denied {
            None if repeats => Some(format!("{subject} occurs at least {}", times(events.len()))),
            Some(_) if repeats => Some(format!("{subject} occurs at most {}", times(gaps.len()))),
            None if events.len() <= LONGEST => {
                let start = match anywhere {
                    Some(_) => format!("{subject} occurs"),
                    None => self.is_simple(first).then(|| self.read_simple(first, at_start))?,
                };
                Some(start + &self.sequel(&gaps, &events[1..]))
            }
            _ => None,
        }
    }

    /// Describes the rest of a sequence. Consecutive events with equal gaps are listed together.
    fn sequel(&self, gaps: &[Gap], events: &[NodeId]) -> String {
        let mut events = events.iter().map(|&event| self.object(event));
        let run = |gaps: &[Gap]| {
            let (when, order) = match (gaps[0].steps, gaps[0].or_more) {
                (0, _) => ("then or later".into(), " in that order"),
                (1, true) => ("later".into(), " in that order"),
                (1, false) => ("directly after it".into(), " in a row"),
                (steps, true) => (format!("{steps} or more steps later"), " at such gaps"),
                (steps, false) => (format!("{steps} steps later"), " at such gaps"),
            };
            let events = listed(events.by_ref().take(gaps.len()).collect(), "and");
            format!(", and {when} {events}{}", if gaps.len() > 1 { order } else { "" })
        };
        gaps.chunk_by(Gap::eq).map(run).collect()
    }
}
