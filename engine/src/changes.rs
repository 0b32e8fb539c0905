//! Finds the statistically significant differences between two trace sets.

use std::sync::Arc;

use spoor_formats::Topic;
use spoor_learner::changes::{self, Example};
use spoor_model::{Budget, TraceSet};

use crate::fault::Fault;
use crate::traces::Traces;

/// The learner's result and the two sets that it compared. It is cheap to clone, and derefs to the
/// result.
#[derive(Clone, Debug)]
pub struct Changes {
    result: Arc<changes::Changes>,
    now: TraceSet,
    against: TraceSet,
}

/// Finds how `now` differs from `against`. The `budget` is used only for cancellation.
pub fn changes(now: &Traces, against: &Traces, budget: Budget) -> Result<Changes, Fault> {
    for traces in [now, against] {
        traces.require_answers(|topic| *topic == Topic::Times)?;
        let names: Vec<_> = traces.set.attribute_names().collect();
        // Decode the columns here, because the decoding in `require_values` cannot be cancelled.
        if let Some(log) = &traces.origin.log {
            log.decode(names.iter().copied(), &budget)?;
        }
        traces.require_values(&names, true)?;
    }
    let unmatched = unmatched(against).zip(unmatched(now)).map(Into::into);
    let result =
        Arc::new(changes::changes_with_unmatched(&now.set, &against.set, unmatched, &budget)?);
    Ok(Changes { result, now: now.set.clone(), against: against.set.clone() })
}

/// The number of lines in the set's log that match no pattern. Such lines belong to no trace, so
/// this is `None` if the set is only a part of the log.
fn unmatched(traces: &Traces) -> Option<usize> {
    let log = traces.origin.log.as_ref()?;
    log.other_lines.filter(|_| traces.set.step_count() == log.traces.step_count())
}

impl Changes {
    /// The set that `example` comes from.
    pub(crate) fn set_of(&self, example: Example) -> &TraceSet {
        if example.is_now { &self.now } else { &self.against }
    }
}

impl std::ops::Deref for Changes {
    type Target = changes::Changes;

    fn deref(&self) -> &Self::Target {
        &self.result
    }
}
