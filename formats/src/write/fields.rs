//! The fields of an event that CSV and XES write alike.

use spoor_model::{Nanos, Step, Trace, TraceSet, spelling};

use crate::calendar::{INSTANTS, rfc3339};
use crate::cells::{plain, trimmed};

/// The activity name of each symbol.
pub(super) fn activities(traces: &TraceSet) -> Vec<String> {
    let name = |symbol| match traces.symbol(symbol) {
        [] => "{}".into(),
        &[id] if trimmed(traces.proposition(id)).is_empty() => {
            spelling::quoted(traces.proposition(id))
        }
        ids => ids.iter().map(|&id| traces.proposition(id)).collect::<Vec<_>>().join("+"),
    };
    (0..traces.symbol_count() as u32).map(name).collect()
}

/// Whether `traces` have gaps but no dates, as sampled traces do.
pub(super) fn is_undated(traces: &TraceSet) -> bool {
    traces.is_timed() && traces.iter().all(|trace| trace.origin().is_none())
}

/// Each step with its instant. A trace that has gaps but no origin starts in 1970. So does a trace
/// of one step, which has no gap to show, if its set [`is_undated`].
pub(super) fn with_instants(
    trace: Trace<'_>,
    is_undated: bool,
) -> impl Iterator<Item = (Step<'_>, Option<Nanos>)> {
    let has_gap = trace.steps().take(2).any(|step| step.gap().is_some());
    let first_gap = || trace.step(0).gap().unwrap_or(0);
    let origin =
        trace.origin().or_else(|| (has_gap || is_undated && trace.len() == 1).then(first_gap));
    trace.steps().enumerate().scan(origin, |now, (index, step)| {
        if index > 0 {
            *now = now.zip(step.gap()).map(|(now, gap)| now + gap);
        }
        Some((step, now.filter(|now| INSTANTS.contains(now))))
    })
}

pub(super) fn timestamp(instant: Option<Nanos>) -> Option<String> {
    instant.and_then(rfc3339)
}

pub(super) fn name(trace: Trace<'_>) -> String {
    let name = trace.name().map(trimmed).filter(|name| !name.is_empty());
    name.map_or_else(|| format!("#{}", trace.number() + 1), str::to_owned)
}

pub(super) fn label(trace: Trace<'_>) -> Option<&'static str> {
    trace.label().map(|is_positive| if is_positive { "positive" } else { "negative" })
}

/// An attribute's name, with an `attribute:` prefix if the format reserves the name.
pub(super) fn free_name(name: &str, taken: &[&str]) -> String {
    if taken.iter().any(|taken| plain(taken) == plain(name)) {
        format!("attribute:{name}")
    } else {
        name.to_owned()
    }
}
