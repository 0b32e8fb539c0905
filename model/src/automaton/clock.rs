//! Finds the resolution of a log's timestamps.

use crate::spelling::SECOND;
use crate::{Nanos, Trace, TraceSet};

/// The tick of the clock that timed `traces`: the longest day, hour, minute or decimal part of a
/// second that divides every gap.
///
/// If there are only a few distinct gaps, they may be timers on a finer clock. The tick must then
/// also divide the times between the traces' starts. If those are few too, the tick is at most a
/// second.
pub fn resolution(traces: &TraceSet) -> Nanos {
    const HOUR: Nanos = 3_600 * SECOND;
    let gaps = traces.iter().flat_map(|it| it.steps().map(|step| step.gap()).chain([it.end_gap()]));
    let gaps = gaps.flatten().filter(|&gap| gap > 0);
    let starts = traces.iter().filter_map(Trace::origin);
    let first = starts.clone().next().unwrap_or(0);
    let needs_starts = !is_varied(gaps.clone());
    let starts = starts.filter(|_| needs_starts).map(|start| (start - first).abs());
    let gaps = gaps.chain(starts.filter(|&gap| gap > 0));

    let mut tick = if is_varied(gaps.clone()) { 24 * HOUR } else { SECOND };
    // Across a change to or from summer time, two dates are an hour off a whole number of days
    // apart.
    let is_days = |gap| gap > HOUR && [0, HOUR, 23 * HOUR].contains(&(gap % (24 * HOUR)));
    if gaps.clone().all(is_days) {
        return tick;
    }
    for gap in gaps {
        while gap % tick != 0 {
            tick /= match tick / SECOND {
                86_400 => 24,
                3_600 | 60 => 60,
                _ => 10,
            };
        }
    }
    tick
}

/// Whether there are enough distinct `gaps` to take their common divisor as the clock's tick.
fn is_varied(mut gaps: impl Iterator<Item = Nanos>) -> bool {
    let mut seen = hashbrown::HashSet::new();
    gaps.any(|gap| seen.insert(gap) && seen.len() >= 6)
}
