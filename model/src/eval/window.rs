//! Bounded operators, each in one sweep of a trace, whatever the bound.

use std::borrow::Cow;

use super::clock::{gaps, read_clock};
use super::error::EvalError;
use crate::formula::{Binary, Bound, Direction, Logic, Measure, Unary};
use crate::traces::{Shard, TraceSet};

/// The [`Logic`] on whole tables, for an operator with a bound.
pub(super) struct Windowed<'a> {
    pub(super) set: &'a TraceSet,
    pub(super) shard: &'a Shard,
    pub(super) bound: Bound,
}

type Table<'a> = Result<Cow<'a, [u64]>, EvalError>;

impl<'a> Logic for Windowed<'a> {
    type Truth = Table<'a>;

    fn truth(&mut self) -> Table<'a> {
        Ok(self.shard.layout.alive().into())
    }

    fn not(&mut self, a: Table<'a>) -> Table<'a> {
        Ok(self.unary(Unary::Not, &a?).into())
    }

    fn and(&mut self, a: Table<'a>, b: Table<'a>) -> Table<'a> {
        Ok(self.binary(Binary::And, &a?, &b?).into())
    }

    fn iff(&mut self, a: Table<'a>, b: Table<'a>) -> Table<'a> {
        Ok(self.binary(Binary::Iff, &a?, &b?).into())
    }

    fn next(&mut self, direction: Direction, a: Table<'a>) -> Table<'a> {
        let op = if direction == Direction::Past { Unary::Yesterday } else { Unary::Next };
        Ok(self.unary(op, &a?).into())
    }

    fn until(&mut self, direction: Direction, hold: Table<'a>, goal: Table<'a>) -> Table<'a> {
        let table = match (self.bound.contains(0), direction) {
            (true, _) => self.until_from_now(direction, &hold?, &goal?),
            (false, Direction::Future) => self.until_after_delay::<false>(&hold?, &goal?),
            (false, Direction::Past) => self.until_after_delay::<true>(&hold?, &goal?),
        };
        table.map(Cow::Owned)
    }
}

impl Windowed<'_> {
    fn unary(&self, op: Unary, a: &[u64]) -> Vec<u64> {
        let mut out = vec![0; self.shard.layout.words()];
        self.shard.layout.unary(op, a, &mut out);
        out
    }

    fn binary(&self, op: Binary, a: &[u64], b: &[u64]) -> Vec<u64> {
        let mut out = vec![0; self.shard.layout.words()];
        self.shard.layout.binary(op, a, b, &mut out);
        out
    }

    /// Handles a window that starts at the current step, where only the nearest goal matters.
    fn until_from_now(
        &self,
        direction: Direction,
        hold: &[u64],
        goal: &[u64],
    ) -> Result<Vec<u64>, EvalError> {
        let op = if direction == Direction::Past { Binary::Since } else { Binary::Until };
        let (layout, mut table) = (&self.shard.layout, self.binary(op, hold, goal));
        let (deadline, out) = (self.bound.high.map_or(u64::MAX, i64::unsigned_abs), &mut table);
        for (slot, trace) in self.shard.traces(self.set).filter(|(_, trace)| trace.len() > 1) {
            let (last, first) = (layout.bit(slot, trace.len() - 1), layout.bit(slot, 0));
            let (backward, forward) = (last + 1..first + 1, (last..first).rev());
            let times = || Ok::<_, EvalError>(gaps(trace)?.iter().map(|gap| gap.saturated()));
            match (direction, self.bound.measure) {
                (Direction::Future, Measure::Steps) => {
                    clear_late(backward.map(|bit| (bit, 1)), deadline, goal, out)
                }
                (Direction::Future, Measure::Time) => {
                    clear_late(backward.zip(times()?.rev()), deadline, goal, out)
                }
                (Direction::Past, Measure::Steps) => {
                    clear_late(forward.map(|bit| (bit, 1)), deadline, goal, out)
                }
                (Direction::Past, Measure::Time) => {
                    clear_late(forward.zip(times()?), deadline, goal, out)
                }
            }
        }
        Ok(table)
    }

    /// Handles a window with a positive lower bound. The window's start moves back with the current
    /// step. For the `PAST`, each trace is read in reverse.
    fn until_after_delay<const PAST: bool>(
        &self,
        hold: &[u64],
        goal: &[u64],
    ) -> Result<Vec<u64>, EvalError> {
        let (layout, bound) = (&self.shard.layout, self.bound);
        let (mut out, mut clock) = (vec![0; layout.words()], Vec::new());
        for (slot, trace) in self.shard.traces(self.set) {
            read_clock(trace, bound.measure, &mut clock)?;
            let step = |index: usize| if PAST { clock.len() - 1 - index } else { index };
            let time = |index: usize| if PAST { -clock[step(index)] } else { clock[index] };
            // The window opens at `opens`; `hold` lasts up to `reach`; `first_goal` is not before
            // the window.
            let (mut opens, mut reach, mut first_goal) = (clock.len(), clock.len(), None);
            for now in (0..clock.len()).rev() {
                if !layout.get(hold, slot, step(now)) {
                    reach = now;
                }
                while opens > now && time(opens - 1) - time(now) >= bound.low.into() {
                    opens -= 1;
                    if layout.get(goal, slot, step(opens)) {
                        first_goal = Some(opens);
                    }
                }
                let in_time =
                    |at: usize| bound.high.is_none_or(|high| time(at) - time(now) <= high.into());
                if first_goal.is_some_and(|at| at <= reach && in_time(at)) {
                    layout.set(&mut out, slot, step(now));
                }
            }
        }
        Ok(out)
    }
}

/// Clears the steps whose nearest goal is beyond the deadline. `steps` runs against the operator's
/// direction, and gives each step's bit and its distance from the previous item. The loop has no
/// branch that depends on the data.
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
