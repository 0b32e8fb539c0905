//! Infers from the order of rows when times roll over: at midnight, at New Year, or when the clocks
//! go back.

use hashbrown::HashMap;
use spoor_model::Nanos;

/// How far a row can be out of order without implying that the clocks went back.
const JITTER: Nanos = 60_000_000_000;

/// A row's case and its time.
pub(super) type Row = (u32, Nanos);

/// How the rows of a file are ordered in time.
#[derive(Clone, Copy)]
struct Trend {
    /// 1 for oldest first, and -1 for newest first.
    direction: Nanos,
    /// Whether only the rows of each case are in order, and not all rows.
    is_by_case: bool,
}

/// For each row, how many times a clock with this `period` has rolled over since the earliest row.
/// All counts are 0 if the rows are unordered.
pub(super) fn rollovers(rows: &[Row], period: Nanos) -> Vec<i32> {
    let (jitter, forgiven) = slack(period);
    let likeliest = |step: Nanos| match step {
        _ if step < -period / 2 => step + period,
        _ if step > period - jitter => step - period,
        _ => step,
    };
    let mut rollovers = vec![0; rows.len()];
    let Some(trend) = trend(rows, forgiven, |from, to| likeliest(rows[to].1 - rows[from].1)) else {
        return rollovers;
    };
    for (from, to) in steps(rows, trend.is_by_case) {
        let step = trend.direction * (rows[to].1 - rows[from].1);
        rollovers[to] = rollovers[from] + trend.direction as i32 * rollovers_in(step, period);
    }
    let first = rollovers.iter().copied().min().unwrap_or(0);
    rollovers.iter().map(|lap| lap - first).collect()
}

/// How many times a clock rolls over in a `step` from one row to the next. It is -1 for a late row
/// from before the last rollover.
pub(super) fn rollovers_in(step: Nanos, period: Nanos) -> i32 {
    let (jitter, forgiven) = slack(period);
    i32::from(step < -forgiven) - i32::from(step > period - jitter)
}

/// Lines from several threads are slightly out of order. This returns the tolerance for that across
/// a rollover, and the tolerance elsewhere.
fn slack(period: Nanos) -> (Nanos, Nanos) {
    (period / 1_440, period / 12)
}

/// Whether a time in a repeated hour must be its `late` instant in order to follow `before`.
pub(super) fn is_second_pass(before: Nanos, [early, late]: [Nanos; 2]) -> bool {
    early < before - JITTER && late >= before - JITTER
}

/// Moves the rows after the clocks went back to their later instant. Each row starts with its
/// earlier instant, and `later` has the alternatives. Returns false if the row order shows no such
/// moment.
pub(super) fn unfold(rows: &mut [Row], later: &HashMap<usize, Nanos>) -> bool {
    let outside =
        |from: usize, to: usize| match later.contains_key(&from) && later.contains_key(&to) {
            true => 0,
            false => rows[to].1 - rows[from].1,
        };
    let Some(trend) = trend(rows, JITTER, outside) else { return false };
    let mut steps: Vec<_> = steps(rows, trend.is_by_case).collect();
    if trend.direction < 0 {
        steps = steps.into_iter().rev().map(|(from, to)| (to, from)).collect();
    }
    let mut is_shown = false;
    for (from, to) in steps {
        if let Some(&late) =
            later.get(&to).filter(|&&late| is_second_pass(rows[from].1, [rows[to].1, late]))
        {
            (rows[to].1, is_shown) = (late, true);
        }
    }
    is_shown
}

/// Detects the order of the rows. `step` gives the time between two rows. A step against the trend
/// is tolerated up to a length of `forgiven`.
fn trend(rows: &[Row], forgiven: Nanos, step: impl Fn(usize, usize) -> Nanos) -> Option<Trend> {
    [false, true].into_iter().find_map(|is_by_case| {
        let all = || steps(rows, is_by_case).map(|(from, to)| step(from, to));
        let direction = if all().map(Nanos::signum).sum::<Nanos>() < 0 { -1 } else { 1 };
        let against = all().filter(|step| direction * step < -forgiven).count();
        let allowed = if is_by_case { all().count() / 4 } else { 0 };
        (against <= allowed).then_some(Trend { direction, is_by_case })
    })
}

/// Pairs the index of each row's predecessor, in the file or in its case, with the row's own.
fn steps(rows: &[Row], is_by_case: bool) -> impl Iterator<Item = (usize, usize)> {
    let mut last = HashMap::new();
    rows.iter().enumerate().filter_map(move |(index, &(case, _))| {
        let before = if is_by_case { last.insert(case, index) } else { index.checked_sub(1) };
        Some((before?, index))
    })
}
