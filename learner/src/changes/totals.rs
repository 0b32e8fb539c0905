//! Tests on totals, for changes that per-unit tests cannot show: a burst within a few stretches,
//! and lines that are in no trace. These tests are not exact, so they require a large change.

use super::change::{Change, Difference, Example, Figure, Subject};
use super::family::TestFamily;
use super::logs::Logs;
use super::unit_values::UnitValues;

/// The odds of a total have to change by this factor.
const CLEAR_RATIO: f64 = 2.0;
/// A burst has at least this many occurrences in one stretch, and this many times as many as any
/// stretch of the other log.
const LEAST_BURST: f64 = 10.0;
const BURST_RATIO: f64 = 4.0;
/// Each run of a burst's occurrences that would fill this share of a stretch is one observation.
const BURST_CLUMP: f64 = 0.25;
/// This many unmatched lines count as one observation, since a stack trace has many lines.
const LINE_CLUMP: f64 = 20.0;

/// The side that has a burst, given the `counts` in each unit.
pub(super) fn side_with_burst(logs: &Logs<'_>, counts: &[UnitValues; 2]) -> Option<usize> {
    logs.stretch?;
    let peaks = counts.each_ref().map(|sample| sample.quantile(1.0));
    (0..2).find(|&side| peaks[side] >= LEAST_BURST.max(BURST_RATIO * peaks[1 - side]))
}

/// The change that a burst makes to the share of `counts` among all `occasions`.
pub(super) fn of_burst(
    logs: &Logs<'_>,
    counts: &[UnitValues; 2],
    occasions: [usize; 2],
    family: &mut TestFamily,
) -> Option<Difference> {
    let side = side_with_burst(logs, counts)?;
    let hits = counts.each_ref().map(|sample| sample.sum() as usize);
    let clump = (BURST_CLUMP * logs.stretch? as f64).max(1.0);
    let difference = compare(occasions, hits, side, clump, family)?;
    let peak = counts[side].quantile(1.0);
    let entry = counts[side].entries.iter().find(|entry| entry.value == peak)?;
    let (trace, step) = logs.sides[side].locate(entry.step as usize);
    Some(Difference { example: Some(Example { is_now: side == 1, trace, step }), ..difference })
}

/// A rise in the share of `lines` that matched no pattern.
pub(super) fn of_unmatched(
    logs: &Logs<'_>,
    lines: [usize; 2],
    family: &mut TestFamily,
) -> Option<Change> {
    family.compared += 1;
    let all = [0, 1].map(|side| lines[side] + logs.sides[side].set.step_count());
    let difference = compare(all, lines, 1, LINE_CLUMP, family)?;
    Some(Change::new(Subject::Unmatched, difference))
}

/// Returns the difference, if the side numbered `higher` has clearly higher odds.
fn compare(
    sizes: [usize; 2],
    hits: [usize; 2],
    higher: usize,
    clump: f64,
    family: &mut TestFamily,
) -> Option<Difference> {
    let shares = [0, 1].map(|side| hits[side] as f64 / sizes[side] as f64);
    let odds = shares.map(|share| share / (1.0 - share));
    let [before, now] = shares;
    (odds[higher] > CLEAR_RATIO * odds[1 - higher]).then(|| Difference {
        figure: Figure::Steps,
        before,
        now,
        effect: (now - before).abs(),
        p_value: family.test_totals(sizes, hits, clump),
        example: None,
    })
}

/// Of two descriptions of one change, returns the one with the lower p-value.
pub(super) fn more_significant(
    first: Option<Difference>,
    second: Option<Difference>,
) -> Option<Difference> {
    first.into_iter().chain(second).min_by(|a, b| a.p_value.total_cmp(&b.p_value))
}
