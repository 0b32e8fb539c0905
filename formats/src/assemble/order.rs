//! Groups rows by case, and puts each case in order of time.

use rayon::prelude::*;
use spoor_model::{Steps, Time};

use crate::table::NONE;

/// Cases or steps that a thread takes at a time.
const SHARE: usize = 1 << 14;

/// A log's rows, in the file's order. One without a symbol is no step.
pub(super) struct Rows {
    pub(super) case_of: Vec<u32>,
    pub(super) symbols: Vec<u32>,
    /// Empty if there are none.
    pub(super) times: Vec<Time>,
    /// It may stop early.
    pub(super) ranks: Vec<i64>,
}

pub(super) struct Sorted {
    pub(super) steps: Steps,
    /// By case, the time of its first and last step. Empty if times are not kept.
    pub(super) ends: Vec<[Time; 2]>,
    /// The number of cases whose rows were out of order.
    pub(super) reordered: usize,
    pub(super) is_newest_first: bool,
}

/// `lengths` has each case's number of steps. The columns move one at a time, so that a log is
/// never held twice.
pub(super) fn steps(rows: Rows, lengths: &[u32], keeps_times: bool) -> Sorted {
    let Rows { case_of, symbols, times, ranks } = rows;
    let mut order = group(&case_of, &symbols, lengths);
    let (mut reordered, mut is_newest_first) = (0, false);
    let is_in_time = times.par_chunks(SHARE).all(<[Time]>::is_sorted)
        && times.chunks(SHARE).flat_map(|it| [it[0], it[it.len() - 1]]).is_sorted();
    if !is_in_time || !ranks.is_empty() {
        let mut rest = order.as_mut_slice();
        let mut cases: Vec<_> =
            lengths.iter().filter_map(|&it| rest.split_off_mut(..it as usize)).collect();
        is_newest_first = !times.is_empty() && runs_backwards(&cases, &times);
        let each = cases.par_iter_mut().with_min_len(SHARE / 16);
        reordered = each.map(|rows| usize::from(sort(rows, &times, &ranks, is_newest_first))).sum();
    }

    let mut by_step = case_of;
    by_step.truncate(order.len());
    by_step
        .par_iter_mut()
        .zip(&order)
        .with_min_len(SHARE)
        .for_each(|(to, &row)| *to = symbols[row as usize]);
    drop(symbols);
    let (gaps, ends) = match keeps_times && !times.is_empty() {
        true => gaps(&order, &times, lengths),
        false => Default::default(),
    };
    Sorted {
        steps: Steps { symbols: by_step, gaps, rows: order },
        ends,
        reordered,
        is_newest_first,
    }
}

/// The steps' rows, case by case and else as in the file: a counting sort.
fn group(case_of: &[u32], symbols: &[u32], lengths: &[u32]) -> Vec<u32> {
    let mut total = 0;
    let mut start = |length: &u32| {
        total += length;
        total - length
    };
    let mut next: Vec<_> = lengths.iter().map(&mut start).collect();
    let mut order = vec![0; total as usize];
    for (row, (&case, _)) in (0..).zip(case_of.iter().zip(symbols)).filter(|it| *it.1.1 != NONE) {
        order[next[case as usize] as usize] = row;
        next[case as usize] += 1;
    }
    order
}

/// Whether the times within cases go back from row to row, with hardly an exception.
fn runs_backwards(cases: &[&mut [u32]], times: &[Time]) -> bool {
    let steps = cases.par_iter().with_min_len(SHARE / 16).flat_map_iter(|rows| rows.windows(2));
    let votes = steps.map(|pair| match [pair[0], pair[1]].map(|row| times[row as usize]) {
        [Time::NONE, _] | [_, Time::NONE] => 0,
        [from, to] => i64::from(to < from) - 20 * i64::from(to > from),
    });
    votes.sum::<i64>() > 0
}

/// Sorts one case's rows. False if they were in order.
fn sort(rows: &mut [u32], times: &[Time], ranks: &[i64], is_newest_first: bool) -> bool {
    if is_newest_first {
        rows.reverse();
    }
    // An event without a time takes that of the one before it, and so stays behind it.
    let keys = rows.iter().scan(Time::NONE, |last, &row| {
        *last =
            times.get(row as usize).copied().filter(|&time| time != Time::NONE).unwrap_or(*last);
        Some((*last, ranks.get(row as usize).copied().unwrap_or(0)))
    });
    if keys.clone().is_sorted() {
        return false;
    }
    let mut keyed: Vec<_> = keys.zip(rows.iter().copied()).collect();
    keyed.sort_by_key(|&(key, _)| key);
    rows.iter_mut().zip(keyed).for_each(|(row, (_, sorted))| *row = sorted);
    true
}

/// The time from each step to the one before, and the first and last time of each case.
fn gaps(order: &[u32], times: &[Time], lengths: &[u32]) -> (Vec<Time>, Vec<[Time; 2]>) {
    let time = |step: usize| order.get(step).map_or(Time::NONE, |&row| times[row as usize]);
    let gap = |step: usize| time(step).since(time(step.wrapping_sub(1)));
    let mut gaps: Vec<_> = (0..order.len()).into_par_iter().with_min_len(SHARE).map(gap).collect();
    let mut end = 0;
    let ends = lengths.iter().map(|&length| {
        end += length as usize;
        if length == 0 {
            return [Time::NONE; 2];
        }
        gaps[end - length as usize] = Time::NONE;
        [time(end - length as usize), time(end - 1)]
    });
    let ends = ends.collect();
    (gaps, ends)
}
