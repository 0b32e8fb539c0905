//! The trace that a sweep is evaluating, and the values of its named steps.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::budget::Budget;
use crate::eval::scalar::Scalar;
use crate::formula::{Bound, Direction, Measure};
use crate::time::Nanos;
use crate::traces::Trace;

/// The units of work between two checks of the budget.
const LOOK_EVERY: u64 = 1 << 16;
/// The work that a [`Meter::work_limited`] allows.
const SPARE_WORK: u64 = 1 << 22;
const WORK_PER_STEP: u64 = 32;

/// The index of a slot that holds one attribute of one named step.
pub(super) type Register = usize;

/// Identifies a trace together with the values of some registers. A cached result is valid while
/// its version is unchanged.
pub(super) type Version = u64;

/// Cancellation and progress, shared by the threads of one evaluation.
pub(crate) struct Meter {
    /// The budget's total work is the number of steps to sweep.
    budget: Budget,
    swept: AtomicU64,
    /// The work after which one sweep of one shard gives up.
    most_work: u64,
}

impl Meter {
    /// A meter for sweeping this many `steps` in all.
    pub(crate) fn new(budget: &Budget, steps: usize) -> Self {
        Self {
            budget: budget.clone().with_work(steps as u64),
            swept: 0.into(),
            most_work: u64::MAX,
        }
    }

    /// A meter for an optional query on this many `steps`. The query is cancelled if it takes much
    /// more than linear time.
    pub(crate) fn work_limited(steps: usize) -> Self {
        let most_work = SPARE_WORK + WORK_PER_STEP * steps as u64;
        Self { most_work, ..Self::new(&Budget::default(), steps) }
    }
}

pub(super) struct Frame<'a> {
    pub(super) trace: Trace<'a>,
    /// The bit position of the trace's first step in a table.
    pub(super) first_bit: usize,
    /// The time from the first step to each step. It is filled only if the tree needs times.
    pub(super) clock: Vec<Nanos>,
    /// The version of the trace, regardless of the registers.
    pub(super) trace_version: Version,
    registers: Vec<(Option<Scalar<'a>>, Version)>,
    latest: Version,
    meter: Option<&'a Meter>,
    work: u64,
    /// Steps that are done, and not reported yet.
    pub(super) swept: f64,
    pub(super) is_cancelled: bool,
}

impl<'a> Frame<'a> {
    pub(super) fn new(trace: Trace<'a>, registers: usize, meter: Option<&'a Meter>) -> Self {
        Self {
            trace,
            first_bit: 0,
            clock: Vec::new(),
            trace_version: 0,
            registers: vec![(None, 0); registers],
            latest: 0,
            meter,
            work: 0,
            swept: 0.0,
            is_cancelled: false,
        }
    }

    pub(super) fn enter(&mut self, trace: Trace<'a>, first_bit: usize) {
        self.latest += 1;
        (self.trace, self.first_bit, self.trace_version) = (trace, first_bit, self.latest);
    }

    /// The number of steps. The empty trace counts as one step.
    #[inline]
    pub(super) fn end(&self) -> usize {
        self.trace.len().max(1)
    }

    #[inline]
    pub(super) fn bit(&self, table: &[u64], step: usize) -> bool {
        let bit = self.first_bit - step;
        table[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline]
    pub(super) fn get(&self, register: Register) -> Option<Scalar<'a>> {
        self.registers[register].0.clone()
    }

    /// Sets a register. An unchanged value keeps its version, so cached results stay valid for the
    /// next step with that value.
    #[inline]
    pub(super) fn set(&mut self, register: Register, value: Option<Scalar<'a>>) {
        let is_same = match (&self.registers[register].0, &value) {
            (Some(old), Some(new)) => old.is_identical(new),
            (old, new) => old.is_none() && new.is_none(),
        };
        if !is_same {
            self.latest += 1;
            self.registers[register] = (value, self.latest);
        }
    }

    #[inline]
    pub(super) fn version(&self, registers: &[Register]) -> Version {
        registers.iter().fold(self.trace_version, |most, &it| most.max(self.registers[it].1))
    }

    /// Counts one unit of work, and returns whether to continue.
    #[inline]
    pub(super) fn tick(&mut self) -> bool {
        self.work += 1;
        if self.work.is_multiple_of(LOOK_EVERY) {
            self.report();
        }
        !self.is_cancelled
    }

    #[cold]
    pub(super) fn report(&mut self) {
        let Some(Meter { budget, swept, most_work }) = self.meter else { return };
        let new = self.swept as u64;
        self.swept -= new as f64;
        budget.report(swept.fetch_add(new, Ordering::Relaxed) + new, None);
        self.is_cancelled = budget.is_cancelled() || self.work > *most_work;
    }

    #[inline]
    pub(super) fn distance(&self, measure: Measure, one: usize, other: usize) -> Nanos {
        match measure {
            Measure::Steps => one.abs_diff(other) as Nanos,
            Measure::Time => (self.clock[one] - self.clock[other]).abs(),
        }
    }

    /// The steps whose distance from `step` is in the bound.
    #[inline]
    pub(super) fn window(
        &self,
        step: usize,
        direction: Direction,
        bound: Option<Bound>,
    ) -> Range<usize> {
        let is_past = direction == Direction::Past;
        let room = if is_past { step + 1 } else { self.end() - step };
        let up_to = |measure, most: Nanos| {
            let other = |moves: usize| if is_past { step - moves } else { step + moves };
            gallop(room, |moves| self.distance(measure, step, other(moves)) <= most)
        };
        let (near, far) = bound.map_or((0, room), |Bound { measure, low, high }| {
            let far = high.map_or(room, |high| up_to(measure, high.into()));
            (up_to(measure, Nanos::from(low) - 1), far)
        });
        if is_past { step + 1 - far..step + 1 - near } else { step + near..step + far }
    }
}

/// Galloping search: counts the numbers below `end` that satisfy `is_near`, which must be true on a
/// prefix of them. It is fast when that prefix is short.
fn gallop(end: usize, is_near: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut stride) = (0, 1);
    while low + stride <= end && is_near(low + stride - 1) {
        (low, stride) = (low + stride, 2 * stride);
    }
    while stride > 1 {
        stride /= 2;
        if low + stride <= end && is_near(low + stride - 1) {
            low += stride;
        }
    }
    low
}
