//! Groups rows by case, and sorts each case by time. The columns are rearranged in place, so that a
//! log is never in memory twice.

use std::collections::VecDeque;

use rayon::prelude::*;
use spoor_model::{Steps, Time};

use crate::table::NONE;

/// How many rows a thread processes at a time.
const SHARE: usize = 1 << 14;

/// How many steps are gathered at a time.
const BLOCK: usize = 8 * SHARE;

/// A log's rows, in file order. A row without a symbol is not a step.
pub(super) struct Rows {
    pub(super) case_of: Vec<u32>,
    pub(super) symbols: Vec<u32>,
    /// Empty if the log has no times.
    pub(super) times: Vec<Time>,
    /// May be shorter than the other columns. A missing rank is 0.
    pub(super) ranks: Vec<i64>,
}

/// A case's number of steps, and the row of its last step.
#[derive(Clone, Copy, Default)]
pub(super) struct CaseExtent {
    pub(super) length: u32,
    pub(super) last_row: u32,
}

pub(super) struct Sorted {
    pub(super) steps: Steps,
    /// The times of each case's first and last step. Empty if times are not kept.
    pub(super) ends: Vec<[Time; 2]>,
    /// The number of cases whose rows were out of order.
    pub(super) reordered: usize,
    pub(super) is_newest_first: bool,
}

/// A run of rows that holds all the rows of some cases, and no others. Each segment is rearranged
/// separately, and often fits the CPU cache. If some case is always open, the whole log is one
/// segment.
struct Segment<'a> {
    cases: &'a [CaseExtent],
    first_case: u32,
    first_row: u32,
    rows: usize,
}

pub(super) fn steps(rows: Rows, cases: &[CaseExtent], keeps_times: bool) -> Sorted {
    let Rows { case_of: mut order, mut symbols, mut times, ranks } = rows;
    let segments = segments(cases, order.len());
    let total = cases.iter().map(|case| case.length as usize).sum();
    parts(&mut order, &segments).for_each(|(part, segment)| segment.group(part, &symbols));
    order.truncate(total);

    let (mut reordered, mut is_newest_first) = (0, false);
    let is_in_time = times.par_chunks(SHARE).all(<[Time]>::is_sorted)
        && times.chunks(SHARE).flat_map(|it| [it[0], it[it.len() - 1]]).is_sorted();
    if !is_in_time || !ranks.is_empty() {
        let mut rest = order.as_mut_slice();
        let mut cases: Vec<_> =
            cases.iter().filter_map(|it| rest.split_off_mut(..it.length as usize)).collect();
        is_newest_first = ranks.is_empty() && runs_backwards(&cases, &times);
        let each = cases.par_iter_mut().with_min_len(SHARE / 16);
        reordered = each.map(|rows| usize::from(sort(rows, &times, &ranks, is_newest_first))).sum();
    }

    parts(&mut symbols, &segments).for_each(|(part, segment)| segment.gather(part, &order));
    let mut ends = Vec::new();
    if keeps_times && !times.is_empty() {
        ends = vec![[Time::NONE; 2]; cases.len()];
        let mut rest = ends.as_mut_slice();
        let ends: Vec<_> =
            segments.iter().filter_map(|it| rest.split_off_mut(..it.cases.len())).collect();
        parts(&mut times, &segments).zip(ends).for_each(|((part, segment), ends)| {
            segment.gather(part, &order);
            segment.make_gaps(part, ends);
        });
    }
    let gaps = fitted(times, if ends.is_empty() { 0 } else { total });
    let steps = Steps { symbols: fitted(symbols, total), gaps, rows: fitted(order, total) };
    Sorted { steps, ends, reordered, is_newest_first }
}

fn fitted<T>(mut column: Vec<T>, length: usize) -> Vec<T> {
    column.truncate(length);
    column.shrink_to_fit();
    column
}

fn segments(cases: &[CaseExtent], rows: usize) -> Vec<Segment<'_>> {
    let (mut segments, mut first_case, mut first_row, mut steps, mut reach) =
        (Vec::new(), 0, 0, 0, 0);
    for (end, case) in (1..).zip(cases) {
        (steps, reach) = (steps + case.length, reach.max(case.last_row + 1));
        if steps == reach && (steps - first_row) as usize >= SHARE {
            let (cases, rows) = (&cases[first_case..end], (steps - first_row) as usize);
            segments.push(Segment { cases, first_case: first_case as u32, first_row, rows });
            (first_case, first_row) = (end, steps);
        }
    }
    let (cases, rows) = (&cases[first_case..], rows - first_row as usize);
    segments.push(Segment { cases, first_case: first_case as u32, first_row, rows });
    segments
}

/// Pairs each segment with its slice of `column`.
fn parts<'c, 's, T: Send>(
    mut column: &'c mut [T],
    segments: &'s [Segment<'s>],
) -> impl IndexedParallelIterator<Item = (&'c mut [T], &'s Segment<'s>)> {
    let parts: Vec<_> = segments.iter().filter_map(|it| column.split_off_mut(..it.rows)).collect();
    parts.into_par_iter().zip(segments)
}

impl Segment<'_> {
    /// A stable counting sort by case. It overwrites `case_of` with the row of each step.
    fn group(&self, case_of: &mut [u32], symbols: &[u32]) {
        let mut total = 0;
        let start = |case: &CaseExtent| {
            total += case.length;
            total - case.length
        };
        let mut next: Vec<_> = self.cases.iter().map(start).collect();
        let rows =
            (self.first_row..).zip(case_of.to_vec()).zip(&symbols[self.first_row as usize..]);
        for ((row, case), _) in rows.filter(|(_, symbol)| **symbol != NONE) {
            let next = &mut next[(case - self.first_case) as usize];
            case_of[*next as usize] = row;
            *next += 1;
        }
    }

    /// Permutes a column from row order to step order.
    fn gather<T: Copy + Send + Sync>(&self, column: &mut [T], order: &[u32]) {
        let order = &order[self.first_row as usize..];
        if column.len() > BLOCK {
            return self.gather_by_block(column, order);
        }
        let by_row = column.to_vec();
        for (step, row) in column.iter_mut().zip(order) {
            *step = by_row[(row - self.first_row) as usize];
        }
    }

    /// Like `gather`, but buffers each block of steps only until no later step needs the rows that
    /// it overwrites. Memory thus grows only with the cases that are open at once.
    fn gather_by_block<T: Copy + Send + Sync>(&self, column: &mut [T], order: &[u32]) {
        let blocks = order[..column.len().min(order.len())].chunks(BLOCK);
        // For each block, find the first row that a later block needs.
        let least = |least: &mut u32, rows: &[u32]| {
            Some(std::mem::replace(least, rows.iter().fold(*least, |least, &row| least.min(row))))
        };
        let needed: Vec<_> = blocks.clone().rev().scan(u32::MAX, least).collect();
        let (mut waiting, mut written) = (VecDeque::<Vec<T>>::new(), 0);
        for (rows, needed) in blocks.zip(needed.into_iter().rev()) {
            let value = |row: &u32| column[(row - self.first_row) as usize];
            waiting.push_back(rows.par_iter().with_min_len(2 * SHARE).map(value).collect());
            let free = (needed - self.first_row) as usize;
            while waiting.front().is_some_and(|block| written + block.len() <= free) {
                let block = waiting.pop_front().unwrap_or_default();
                column[written..][..block.len()].copy_from_slice(&block);
                written += block.len();
            }
        }
    }

    /// Replaces each step's time with the time since the previous step.
    fn make_gaps(&self, mut times: &mut [Time], ends: &mut [[Time; 2]]) {
        for (case, ends) in self.cases.iter().zip(ends) {
            let (times, mut before) =
                (times.split_off_mut(..case.length as usize).unwrap_or_default(), Time::NONE);
            ends[0] = times.first().copied().unwrap_or(Time::NONE);
            times
                .iter_mut()
                .for_each(|time| *time = time.since(std::mem::replace(&mut before, *time)));
            ends[1] = before;
        }
    }
}

/// Whether times decrease from row to row within cases, with very few exceptions.
fn runs_backwards(cases: &[&mut [u32]], times: &[Time]) -> bool {
    let steps = cases.par_iter().with_min_len(SHARE / 16).flat_map_iter(|rows| rows.windows(2));
    let votes = steps.map(|pair| match [pair[0], pair[1]].map(|row| times[row as usize]) {
        [Time::NONE, _] | [_, Time::NONE] => 0,
        [from, to] => i64::from(to < from) - 20 * i64::from(to > from),
    });
    votes.sum::<i64>() > 0
}

/// Sorts one case's rows. Returns false if they were already in order.
fn sort(rows: &mut [u32], times: &[Time], ranks: &[i64], is_newest_first: bool) -> bool {
    if is_newest_first {
        rows.reverse();
    }
    // An event without a time sorts with the previous event's time, and so stays after it.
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
