//! Bounded operators, each in one backward sweep of a trace, whatever the bound.

use super::{MissingTime, Shard};
use crate::time::{Nanos, Time};
use crate::{Binary, Bound, Measure, Trace, TraceSet};

impl Shard {
    /// Writes the table of `hold U[bound] goal`.
    pub(super) fn until_within(
        &self,
        set: &TraceSet,
        bound: Bound,
        hold: &[u64],
        goal: &[u64],
        out: &mut [u64],
    ) -> Result<(), MissingTime> {
        if !bound.contains(0) {
            return self.until_later(set, bound, hold, goal, out);
        }
        // The window opens at once, so only the nearest goal matters.
        self.layout.binary(Binary::Until, hold, goal, out);
        let deadline = bound.high.map_or(u64::MAX, i64::unsigned_abs);
        for (slot, trace) in self.traces(set).filter(|(_, trace)| trace.len() > 1) {
            let bits = self.layout.bit(slot, trace.len() - 2)..self.layout.bit(slot, 0) + 1;
            match bound.measure {
                Measure::Steps => clear_late(bits.map(|bit| (bit, 1)), deadline, goal, out),
                Measure::Time => {
                    let gaps = gaps(trace)?.iter().rev().map(|gap| gap.saturated());
                    clear_late(bits.zip(gaps), deadline, goal, out)
                }
            }
        }
        Ok(())
    }

    /// For a window that opens after a while: its start moves back along with the step.
    fn until_later(
        &self,
        set: &TraceSet,
        bound: Bound,
        hold: &[u64],
        goal: &[u64],
        out: &mut [u64],
    ) -> Result<(), MissingTime> {
        let layout = &self.layout;
        let mut clock = Vec::new();
        out.fill(0);
        for (slot, trace) in self.traces(set) {
            read_clock(trace, bound.measure, &mut clock)?;
            // The window opens at `opens`; `hold` lasts up to `reach`; `first_goal` is not before the window.
            let (mut opens, mut reach, mut first_goal) = (clock.len(), clock.len(), None);
            for now in (0..clock.len()).rev() {
                if !layout.get(hold, slot, now) {
                    reach = now;
                }
                while opens > now && clock[opens - 1] - clock[now] >= bound.low.into() {
                    opens -= 1;
                    if layout.get(goal, slot, opens) {
                        first_goal = Some(opens);
                    }
                }
                let in_time = |step: usize| {
                    bound.high.is_none_or(|high| clock[step] - clock[now] <= high.into())
                };
                if first_goal.is_some_and(|step| step <= reach && in_time(step)) {
                    layout.set(out, slot, now);
                }
            }
        }
        Ok(())
    }
}

/// Clears the steps whose nearest goal is past the deadline. They come back to front, each as its
/// bit and the distance to the step after it. The loop has no branch that depends on the data.
fn clear_late(
    steps: impl Iterator<Item = (usize, i64)>,
    deadline: u64,
    goal: &[u64],
    out: &mut [u64],
) {
    let mut distance = 0u64;
    for (bit, gap) in steps {
        let unless_goal = (goal[bit / 64] >> (bit % 64) & 1).wrapping_sub(1);
        distance = distance.saturating_add(gap as u64) & unless_goal;
        out[bit / 64] &= !(u64::from(distance > deadline) << (bit % 64));
    }
}

/// Fills `clock` with each step's distance from the first.
pub(crate) fn read_clock(
    trace: Trace<'_>,
    measure: Measure,
    clock: &mut Vec<Nanos>,
) -> Result<(), MissingTime> {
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

fn gaps(trace: Trace<'_>) -> Result<&[Time], MissingTime> {
    trace.inner_gaps().map_err(|step| MissingTime { trace: trace.title(), step })
}
