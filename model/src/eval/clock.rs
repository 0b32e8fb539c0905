//! How far apart the steps of a trace are.

use super::error::EvalError;
use crate::formula::Measure;
use crate::time::{Nanos, Time};
use crate::traces::Trace;

/// Fills `clock` with each step's distance from the first.
pub(crate) fn read_clock(
    trace: Trace<'_>,
    measure: Measure,
    clock: &mut Vec<Nanos>,
) -> Result<(), EvalError> {
    let mut now = 0;
    clock.clear();
    clock.push(now);
    match measure {
        Measure::Steps => clock.extend(1..trace.len() as Nanos),
        Measure::Time => clock.extend(gaps(trace)?.iter().map(|gap| {
            now += gap.get().unwrap_or(0);
            now
        })),
    }
    Ok(())
}

/// The time from each step to the next.
pub(crate) fn gaps(trace: Trace<'_>) -> Result<&[Time], EvalError> {
    trace.inner_gaps().map_err(|step| EvalError::MissingTime { trace: trace.title(), step })
}
