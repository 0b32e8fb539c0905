//! What differs between two trace sets beyond chance.

use std::sync::Arc;

use spoor_formats::Topic;
use spoor_learner::changes::{self, Change, Example};
use spoor_model::{Budget, TraceSet};

use crate::fault::Fault;
use crate::traces::Traces;

/// It is cheap to clone, and derefs to the learner's result.
#[derive(Clone, Debug)]
pub struct Changes {
    result: Arc<changes::Changes>,
    now: TraceSet,
    against: TraceSet,
}

/// What is different in `now`. Of `budget`, only its cancellation counts.
pub fn changes(now: &Traces, against: &Traces, budget: Budget) -> Result<Changes, Fault> {
    for traces in [now, against] {
        traces.require_answers(|topic| *topic == Topic::Times)?;
        let names: Vec<_> = traces.set.attribute_names().collect();
        // `require_values` would decode them too, but could not be cancelled.
        if let Some(log) = &traces.origin.log {
            log.decode(names.iter().copied(), &budget)?;
        }
        traces.require_values(&names, true)?;
    }
    let result = Arc::new(changes::changes(&now.set, &against.set, &budget)?);
    Ok(Changes { result, now: now.set.clone(), against: against.set.clone() })
}

impl Changes {
    /// The set that has the example of `change`, and where in it that is.
    pub(crate) fn locate(&self, change: &Change) -> (&TraceSet, Example) {
        let example = change.difference.example;
        (if example.is_now { &self.now } else { &self.against }, example)
    }
}

impl std::ops::Deref for Changes {
    type Target = changes::Changes;

    fn deref(&self) -> &Self::Target {
        &self.result
    }
}
