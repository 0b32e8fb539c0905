//! Finds the deadline that a failing trace missed, and by how much.

use std::cell::Cell;

use spoor_model::Binary::{And, Implies, Or, Until};
use spoor_model::Unary::{Always, Eventually, Next, WeakNext};
use spoor_model::explain::Row;
use spoor_model::spelling::{counted, spoken_duration};
use spoor_model::{Bound, Formula, Measure, Nanos, Node, NodeId, Trace};

/// The most subformulae that one search visits. Shared subformulae could otherwise make it
/// exponential.
const VISITS: usize = 100;

/// A missed deadline. Its distances are in nanoseconds or in steps, as `measure` says.
#[derive(Clone, Copy)]
pub(crate) struct MissedDeadline {
    pub(crate) measure: Measure,
    /// The step from which the deadline is measured. `allowed` is the distance from it to the
    /// deadline.
    pub(super) start: usize,
    pub(super) allowed: Nanos,
    /// The last step before the deadline passed.
    pub(super) last_in_time: usize,
    /// The step that came too late, or `None` if it never came.
    pub(crate) late: Option<usize>,
    /// The distance from the deadline to the late step, or else to the end of the log.
    pub(crate) overrun: Nanos,
}

impl MissedDeadline {
    /// `1h 5m late`, or `never came`.
    pub(crate) fn lateness(&self) -> String {
        self.late.map_or("never came".into(), |_| format!("{} late", self.spell_overrun()))
    }

    pub(crate) fn spell_overrun(&self) -> String {
        match self.measure {
            Measure::Time => spoken_duration(self.overrun),
            Measure::Steps => counted(self.overrun as usize, "step"),
        }
    }
}

/// Whether any trace could miss a deadline of `formula`.
pub(crate) fn has_deadline(formula: &Formula) -> bool {
    formula.nodes().iter().any(|node| goal(node).is_some())
}

/// For an operator with a deadline, the operand that must hold in time, and the bound.
fn goal(node: &Node) -> Option<(NodeId, Bound)> {
    let bound = node.bound().filter(|bound| bound.high.is_some())?;
    match node.in_ltl() {
        Node::Unary(Eventually, goal) | Node::Binary(Until, _, goal) => Some((goal, bound)),
        _ => None,
    }
}

/// Finds the first missed deadline that makes `trace` fail, which its explanation is also about.
pub(super) fn find(formula: &Formula, trace: Trace<'_>, rows: &[Row]) -> Option<MissedDeadline> {
    Search { formula, trace, rows, visits: VISITS.into() }.blame(formula.root(), 0)
}

struct Search<'a> {
    formula: &'a Formula,
    trace: Trace<'a>,
    rows: &'a [Row],
    visits: Cell<usize>,
}

impl Search<'_> {
    fn holds(&self, node: NodeId) -> Option<&[bool]> {
        Some(&self.rows.iter().find(|row| row.node == node)?.holds)
    }

    /// Follows a subformula that is false at `step` down to a deadline.
    fn blame(&self, id: NodeId, step: usize) -> Option<MissedDeadline> {
        self.visits.set(self.visits.get().checked_sub(1)?);
        let node = &self.formula[id];
        if *self.holds(id)?.get(step)? {
            return None;
        } else if let Some((goal, bound)) = goal(node) {
            let is_met = self.holds(goal)?;
            return match node.looks_back() {
                true => self.since_goal(is_met, bound, step),
                false => self.until_goal(is_met, bound, step),
            };
        }
        match node.in_ltl() {
            _ if node.looks_back() => None,
            Node::Unary(Always, a) => {
                let holds = self.holds(a)?;
                let measure = node.bound().map_or(Measure::Steps, |bound| bound.measure);
                let low = node.bound().map_or(0, |bound| bound.low.into());
                let mut watched = self.distances(step, measure).filter(|it| it.1 >= low);
                self.blame(a, watched.find(|it| !holds[it.0])?.0)
            }
            Node::Unary(Next | WeakNext, a) => self.blame(a, step + 1),
            Node::Binary(Implies, _, b) => self.blame(b, step),
            Node::Binary(And, a, b) => self.blame(if self.holds(a)?[step] { b } else { a }, step),
            // Either side would have satisfied the formula, so the smaller overrun is reported.
            Node::Binary(Or, a, b) => {
                let misses = [a, b].into_iter().filter_map(|side| self.blame(side, step));
                misses.min_by_key(|miss| (miss.late.is_none(), miss.overrun))
            }
            _ => None,
        }
    }

    /// Finds the miss of `F[..d] goal` at `start`, if the goal came after the deadline or never.
    fn until_goal(&self, is_met: &[bool], bound: Bound, start: usize) -> Option<MissedDeadline> {
        let (measure, allowed) = (bound.measure, bound.high?.into());
        let distances = || self.distances(start, measure);
        let goals = || distances().filter(|it| is_met[it.0]);
        let (late, distance) = match goals().find(|it| it.1 >= bound.low.into()) {
            Some((step, distance)) => (Some(step), distance),
            // The goal came, but too early.
            None if goals().next().is_some() => return None,
            None if measure == Measure::Time => {
                (None, distances().last()?.1 + self.trace.silence())
            }
            None => (None, distances().last()?.1 + 1),
        };
        let last_in_time = distances().take_while(|it| it.1 <= allowed).last()?.0;
        let overrun = distance - allowed;
        (overrun > 0).then_some(MissedDeadline {
            measure,
            start,
            allowed,
            last_in_time,
            late,
            overrun,
        })
    }

    /// Finds the miss of `O[..d] goal` at `step`, if that step came too long after the latest goal.
    fn since_goal(&self, is_met: &[bool], bound: Bound, step: usize) -> Option<MissedDeadline> {
        let start = is_met[..=step].iter().rposition(|&is_met| is_met)?;
        let only_step: Vec<_> = (0..is_met.len()).map(|it| it == step).collect();
        self.until_goal(&only_step, bound, start)
    }

    /// The steps from `start` on, each with its distance from there.
    fn distances(&self, start: usize, measure: Measure) -> impl Iterator<Item = (usize, Nanos)> {
        (start..self.trace.len()).scan(0, move |distance, step| {
            *distance += match measure {
                _ if step == start => 0,
                Measure::Steps => 1,
                Measure::Time => self.trace.step(step).gap()?,
            };
            Some((step, *distance))
        })
    }
}
