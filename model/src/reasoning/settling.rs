//! When each subformula's truth is settled, judged from its own operands alone.
//!
//! This reads real times, which the machine cannot. It may settle late, or never, what is in fact
//! certain, such as `F(a & !a)`; but what it calls settled, no longer trace can change.

use crate::eval::read_clock;
use crate::time::{Nanos, saturated};
use crate::{Binary, Bound, Formula, Measure, MissingTime, Node, NodeId, Trace, Unary};

/// Stands for the step of what a longer trace might still change.
pub(super) const OPEN: u32 = u32::MAX;

const UNBOUNDED: Bound = Bound { measure: Measure::Steps, low: 0, high: None };

/// For one trace at a time, by node and step: the step from which the node's truth there is certain.
#[derive(Default)]
pub(super) struct Settling {
    steps: usize,
    settled: Vec<u32>,
    times: Vec<i128>,
    /// The prefix maxima of an operator's two operands.
    latest: Vec<(u32, u32)>,
}

/// An operand at a step: its truth, and the step that settles it.
type Operand<'a> = &'a dyn Fn(usize) -> (bool, u32);

impl Settling {
    pub(super) fn at(&self, node: NodeId, step: usize) -> u32 {
        self.settled[node as usize * self.steps + step]
    }

    /// The time from `step` to the last step. The formula has a time bound.
    pub(super) fn time_since(&self, step: usize) -> i64 {
        saturated(self.times[self.steps - 1] - self.times[step])
    }

    /// `trace` is not empty, and `holds` gives the truth of a node at a step.
    pub(super) fn read(
        &mut self,
        formula: &Formula,
        trace: Trace<'_>,
        holds: impl Fn(NodeId, usize) -> bool,
    ) -> Result<(), MissingTime> {
        let steps = trace.len();
        self.steps = steps;
        self.settled.clear();
        self.settled.resize(formula.nodes().len() * steps, OPEN);
        if formula.nodes().iter().any(Node::needs_times) {
            read_clock(trace, Measure::Time, &mut self.times)?;
        }
        for (id, node) in (0..).zip(formula.nodes()) {
            let (earlier, rest) = self.settled.split_at_mut(id as usize * steps);
            let out = &mut rest[..steps];
            let is = |node: NodeId, step: usize| {
                (holds(node, step), earlier[node as usize * steps + step])
            };
            let not = |node, step| (!holds(node, step), is(node, step).1);
            let always = |step: usize| (true, step as u32);
            let mut until = |bound: Bound, hold: Operand<'_>, goal: Operand<'_>| {
                let clock = Clock { bound, times: &self.times, silence: trace.silence() };
                until(&clock, hold, goal, &mut self.latest, out);
            };
            match *node {
                Node::Unary(Unary::Eventually, a) => until(UNBOUNDED, &always, &|i| is(a, i)),
                Node::Unary(Unary::Always, a) => until(UNBOUNDED, &always, &|i| not(a, i)),
                Node::EventuallyWithin(bound, a) => until(bound, &always, &|i| is(a, i)),
                Node::AlwaysWithin(bound, a) => until(bound, &always, &|i| not(a, i)),
                Node::UntilWithin(bound, a, b) => until(bound, &|i| is(a, i), &|i| is(b, i)),
                Node::Binary(Binary::Until, a, b) => until(UNBOUNDED, &|i| is(a, i), &|i| is(b, i)),
                Node::Binary(Binary::Release, a, b) => {
                    until(UNBOUNDED, &|i| not(a, i), &|i| not(b, i))
                }
                Node::Binary(Binary::WeakUntil, a, b) => {
                    until(UNBOUNDED, &|i| not(b, i), &|i| both(not(a, i), not(b, i)));
                }
                _ => out.iter_mut().enumerate().for_each(|(i, out)| {
                    *out = match *node {
                        Node::Last | Node::Unary(Unary::Next | Unary::WeakNext, _)
                            if i + 1 == steps =>
                        {
                            OPEN
                        }
                        Node::Last => i as u32 + 1,
                        Node::Unary(Unary::Not, a) => is(a, i).1,
                        Node::Unary(_, a) => is(a, i + 1).1,
                        Node::Binary(Binary::And, a, b) => both(is(a, i), is(b, i)).1,
                        Node::Binary(Binary::Or, a, b) => both(not(a, i), not(b, i)).1,
                        Node::Binary(Binary::Implies, a, b) => both(is(a, i), not(b, i)).1,
                        Node::Binary(_, a, b) => is(a, i).1.max(is(b, i).1),
                        _ => i as u32,
                    }
                }),
            }
        }
        Ok(())
    }
}

/// A conjunction is settled by its first false side, or else by both.
fn both((a, a_at): (bool, u32), (b, b_at): (bool, u32)) -> (bool, u32) {
    match (a, b) {
        (true, true) => (true, a_at.max(b_at)),
        (false, false) => (false, a_at.min(b_at)),
        _ => (false, if a { b_at } else { a_at }),
    }
}

struct Clock<'a> {
    bound: Bound,
    times: &'a [i128],
    /// The time after the last step in which no step came.
    silence: Nanos,
}

impl Clock<'_> {
    fn distance(&self, from: usize, to: usize) -> i128 {
        match self.bound.measure {
            Measure::Steps => (to - from) as i128,
            Measure::Time => self.times[to] - self.times[from],
        }
    }

    /// Whether no step after `to` can be in the window of `from`.
    fn has_closed(&self, from: usize, to: usize, is_last: bool) -> bool {
        let least_gap = match self.bound.measure {
            Measure::Steps => 1,
            Measure::Time => {
                if is_last {
                    self.silence
                } else {
                    0
                }
            }
        };
        self.bound.high.is_some_and(|high| self.distance(from, to) + least_gap > i128::from(high))
    }
}

/// Settles `hold U[bound] goal` in one backward sweep.
fn until(
    clock: &Clock<'_>,
    hold: Operand<'_>,
    goal: Operand<'_>,
    latest: &mut Vec<(u32, u32)>,
    out: &mut [u32],
) {
    let steps = out.len();
    // By step, when each operand is settled at all the steps before it.
    latest.clear();
    latest.push((0, 0));
    for i in 0..steps {
        latest.push((latest[i].0.max(hold(i).1), latest[i].1.max(goal(i).1)));
    }
    let (mut opens, mut closes, mut breaks, mut first_goal) = (steps, steps, steps, steps);
    for now in (0..steps).rev() {
        if !hold(now).0 {
            breaks = now;
        }
        while opens > now && clock.distance(now, opens - 1) >= i128::from(clock.bound.low) {
            opens -= 1;
            first_goal = if goal(opens).0 { opens } else { first_goal };
        }
        while closes > now && clock.has_closed(now, closes - 1, closes == steps) {
            closes -= 1;
        }
        let in_time = |step| {
            clock.bound.high.is_none_or(|high| clock.distance(now, step) <= i128::from(high))
        };
        out[now] = if first_goal < steps && first_goal <= breaks && in_time(first_goal) {
            goal(first_goal).1.max(latest[first_goal].0)
        } else if breaks < closes {
            hold(breaks).1.max(latest[breaks + 1].1)
        } else if closes < steps {
            (closes as u32).max(latest[closes + usize::from(in_time(closes))].1)
        } else {
            OPEN
        };
    }
}
