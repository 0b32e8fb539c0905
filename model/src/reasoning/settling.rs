//! Finds the step from which each subformula's truth value is *settled*, so that no further steps
//! can change it. Each node is judged from its operands alone.
//!
//! Unlike the machine, this analysis reads real times. It is sound but incomplete: it may settle a
//! certain value such as `F(a & !a)` late or never, but no longer trace can change a value that it
//! calls settled.

use crate::eval::read_clock;
use crate::time::{Nanos, saturated};
use crate::{Bound, Direction, EvalError, Formula, Logic, Measure, Node, NodeId, Scopes, Trace};

/// Marks a value that is not settled, because a longer trace might still change it.
pub(super) const OPEN: u32 = u32::MAX >> 1;

const UNBOUNDED: Bound = Bound { measure: Measure::Steps, low: 0, high: None };

/// For each node and step of one trace, the step from which the node's truth value there is
/// certain.
pub(super) struct Settling {
    scopes: Scopes,
    steps: usize,
    /// Columns, end to end. A cell holds the settling step, shifted left, and the truth value in
    /// its lowest bit.
    cells: Vec<u32>,
    by_node: Vec<Column>,
    times: Vec<Nanos>,
    silence: Nanos,
    /// The bound of the current node. `is_blind` says whether its truth values are unavailable, as
    /// it is a term or reads a named step.
    bound: Bound,
    is_blind: bool,
    /// The prefix maxima of an operator's two operands.
    latest: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    start: usize,
    is_negated: bool,
}

/// Gives an operand's truth value at a step, and the step that settles it.
type Operand<'a> = &'a dyn Fn(usize) -> (bool, u32);

impl Column {
    /// The column of `true`.
    const FIRST: Self = Self { start: 0, is_negated: false };

    fn at(self, cells: &[u32], step: usize) -> (bool, u32) {
        let cell = cells[self.start + step];
        ((cell & 1 == 1) != self.is_negated, cell >> 1)
    }
}

impl Settling {
    pub(super) fn new(formula: &Formula) -> Self {
        let (cells, by_node, times, latest) = Default::default();
        let (scopes, bound) = (Scopes::of(formula.nodes()), UNBOUNDED);
        Self { scopes, steps: 0, cells, by_node, times, silence: 0, bound, is_blind: false, latest }
    }

    pub(super) fn at(&self, node: NodeId, step: usize) -> u32 {
        self.by_node[node as usize].at(&self.cells, step).1
    }

    /// The time from `step` to the last step. The formula must have a time bound.
    pub(super) fn time_since(&self, step: usize) -> i64 {
        saturated(self.times[self.steps - 1] - self.times[step])
    }

    /// Analyses a non-empty `trace`. `holds` gives the truth value of a closed subformula at a
    /// step.
    pub(super) fn read(
        &mut self,
        formula: &Formula,
        trace: Trace<'_>,
        holds: impl Fn(NodeId, usize) -> bool,
    ) -> Result<(), EvalError> {
        (self.steps, self.silence) = (trace.len(), trace.silence());
        self.cells.clear();
        self.by_node.clear();
        self.push(|_, step| (true, step as u32));
        if formula.nodes().iter().any(Node::needs_times) {
            read_clock(trace, Measure::Time, &mut self.times)?;
        }
        for (id, node) in (0..).zip(formula.nodes()) {
            self.bound = node.bound().unwrap_or(UNBOUNDED);
            self.is_blind = !self.scopes.is_closed(id) || matches!(node, Node::Term(_));
            let (mut operands, fresh) = (node.operands(), self.cells.len());
            let [a, b] = [(); 2]
                .map(|()| operands.next().map_or(Column::FIRST, |id| self.by_node[id as usize]));
            let mut operands = [a, b].into_iter();
            let mut column = (node.apply(self, |_| operands.next().unwrap_or(b)))
                .unwrap_or_else(|| self.of_data(node, a, b));
            if column.start >= fresh && !self.is_blind {
                let cells = self.cells[column.start..].iter_mut().enumerate();
                cells.for_each(|(step, cell)| *cell = *cell & !1 | u32::from(holds(id, step)));
                column.is_negated = false;
            }
            self.by_node.push(column);
        }
        Ok(())
    }

    /// The column of a node that reads the data. A step's own values are settled as soon as it
    /// arrives.
    fn of_data(&mut self, node: &Node, a: Column, b: Column) -> Column {
        let is_guarded = matches!(node, Node::Named(..)) && !self.is_blind;
        if node.looks_back() {
            return self.until(Direction::Past, a, b);
        }
        self.push(|cells, step| match a.at(cells, step) {
            (false, settled) if is_guarded => (false, settled),
            (_, settled) => (false, settled.max(b.at(cells, step).1)),
        })
    }

    fn push(&mut self, mut cell: impl FnMut(&[u32], usize) -> (bool, u32)) -> Column {
        let start = self.cells.len();
        for step in 0..self.steps {
            let (truth, settled) = cell(&self.cells, step);
            self.cells.push(settled << 1 | u32::from(truth));
        }
        Column { start, is_negated: false }
    }
}

/// Only `and` computes truth values, because within one operator's definition no other primitive's
/// result is used as an operand.
impl Logic for Settling {
    type Truth = Column;

    fn truth(&mut self) -> Column {
        Column::FIRST
    }

    fn not(&mut self, a: Column) -> Column {
        Column { is_negated: !a.is_negated, ..a }
    }

    fn and(&mut self, a: Column, b: Column) -> Column {
        match self.is_blind {
            true => self.iff(a, b),
            false => self.push(|cells, step| both(a.at(cells, step), b.at(cells, step))),
        }
    }

    fn iff(&mut self, a: Column, b: Column) -> Column {
        self.push(|cells, step| (false, a.at(cells, step).1.max(b.at(cells, step).1)))
    }

    fn next(&mut self, direction: Direction, a: Column) -> Column {
        let last = self.steps - 1;
        self.push(|cells, step| match direction {
            Direction::Future if step == last => (false, OPEN),
            Direction::Future => a.at(cells, step + 1),
            Direction::Past if step == 0 => (false, 0),
            Direction::Past => (false, a.at(cells, step - 1).1.max(step as u32)),
        })
    }

    fn until(&mut self, direction: Direction, hold: Column, goal: Column) -> Column {
        if direction == Direction::Past {
            let mut latest = 0;
            return self.push(|cells, step| {
                latest = latest.max(hold.at(cells, step).1).max(goal.at(cells, step).1);
                (false, latest)
            });
        }
        let (column, is_blind) = (self.push(|_, _| (false, 0)), self.is_blind);
        let (cells, out) = self.cells.split_at_mut(column.start);
        // If the truth values are unavailable, assume the worst case: the until waits until its
        // window closes.
        let hold = |step| (is_blind || hold.at(cells, step).0, hold.at(cells, step).1);
        let goal = |step| (!is_blind && goal.at(cells, step).0, goal.at(cells, step).1);
        let clock = Clock { bound: self.bound, times: &self.times, silence: self.silence };
        until(&clock, &hold, &goal, &mut self.latest, out);
        out.iter_mut().for_each(|cell| *cell <<= 1);
        column
    }
}

/// A conjunction is settled by its earliest false side, or else when both sides are settled.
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
    // For each step, when each operand is settled at all earlier steps.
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
