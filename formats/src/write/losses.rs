//! Collects warnings about what a format cannot hold.

use spoor_model::spelling::counted;
use spoor_model::{Trace, TraceSet};

use super::fields::with_instants;
use crate::error::{Error, Warning};

#[derive(Default)]
pub(super) struct Losses(pub(super) Vec<Warning>);

impl Losses {
    /// Adds the warning `what` with the number of traces that pass `test`, if any do.
    pub(super) fn note(&mut self, traces: &TraceSet, what: &str, test: impl Fn(Trace<'_>) -> bool) {
        self.note_count(traces.iter().filter(|&trace| test(trace)).count(), "trace", what);
    }

    pub(super) fn note_count(&mut self, count: usize, noun: &str, what: &str) {
        if count > 0 {
            self.0.push(Error::new(format!("{what} ({})", counted(count, noun))));
        }
    }

    /// Notes the losses that CSV and XES share, as both have one name and one instant per event.
    pub(super) fn note_events(&mut self, traces: &TraceSet) {
        self.note(traces, "a step has one activity, so several propositions are joined with + and none is written {}", |trace| {
            trace.steps().any(|step| step.propositions().len() != 1)
        });
        self.note(
            traces,
            "the time before the first step and after the last is left out",
            |trace| {
                trace.end_gap().is_some()
                    || trace
                        .steps()
                        .next()
                        .is_some_and(|first| first.gap().is_some_and(|gap| gap > 0))
            },
        );
        self.note(traces, "times after a gap of unknown length are left out", |trace| {
            with_instants(trace, false)
                .any(|(step, instant)| instant.is_none() && step.gap().is_some())
        });
    }
}
