//! Finds the deadline that a failing trace missed, and by how much.

use std::collections::{HashMap, HashSet};

use spoor_model::Binary::{And, Implies, Or, Until};
use spoor_model::Unary::{Always, Eventually, Next, WeakNext};
use spoor_model::explain;
use spoor_model::spelling::{counted, spoken_duration};
use spoor_model::{Bound, Formula, Measure, Nanos, Node, NodeId, Trace};

/// The most truth values that one search keeps, at a byte each. Beyond that, it leaves out the
/// innermost subformulae.
const TRUTHS: usize = 1 << 28;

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

/// For an operator with a deadline, the operand that must hold in time, and the bound.
fn goal(node: &Node) -> Option<(NodeId, Bound)> {
    let bound = node.bound().filter(|bound| bound.high.is_some())?;
    match node.in_ltl() {
        Node::Unary(Eventually, goal) | Node::Binary(Until, _, goal) => Some((goal, bound)),
        _ => None,
    }
}

/// Finds the first missed deadline that makes `trace` fail, which its explanation is also about.
pub(crate) fn missed_deadline(formula: &Formula, trace: Trace<'_>) -> Option<MissedDeadline> {
    formula.nodes().iter().find_map(goal)?;
    let rows = explain::timeline(formula, trace, TRUTHS / trace.len().max(1)).ok()?;
    let truths = rows.into_iter().map(|row| (row.node, row.holds)).collect();
    let misses = Search { formula, trace, truths }.misses();
    // Meeting any one of these deadlines would have been enough, so the nearest miss is reported.
    // A time and a number of steps are compared by how many steps came after each deadline.
    let nearest = |measure| {
        let misses = misses.iter().filter(|miss| miss.measure == measure);
        misses.min_by_key(|miss| (miss.late.is_none(), miss.overrun)).copied()
    };
    let steps_over = |miss: &MissedDeadline| miss.late.unwrap_or(trace.len()) - miss.last_in_time;
    let nearest = [Measure::Time, Measure::Steps].into_iter().filter_map(nearest);
    nearest.min_by_key(|miss| (miss.late.is_none(), steps_over(miss)))
}

/// A subformula at a step.
type Fact = (NodeId, usize);

struct Search<'a> {
    formula: &'a Formula,
    trace: Trace<'a>,
    truths: HashMap<NodeId, Vec<bool>>,
}

impl Search<'_> {
    fn holds(&self, node: NodeId) -> Option<&[bool]> {
        self.truths.get(&node).map(Vec::as_slice)
    }

    /// Follows the false formula down to its missed deadlines. Each side of an `|` can have one.
    fn misses(&self) -> Vec<MissedDeadline> {
        let (mut misses, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = vec![(self.formula.root(), 0)];
        while let Some(fact @ (id, step)) = pending.pop() {
            if self.holds(id).and_then(|holds| holds.get(step)) == Some(&false) && seen.insert(fact)
            {
                misses.extend(self.miss(fact));
                pending.extend(self.causes(fact).into_iter().flatten());
            }
        }
        misses
    }

    /// The miss of a false subformula, if it has a deadline of its own.
    fn miss(&self, (id, step): Fact) -> Option<MissedDeadline> {
        let node = &self.formula[id];
        let (goal, bound) = goal(node)?;
        match node.looks_back() {
            true => self.since_goal(self.holds(goal)?, bound, step),
            false => self.until_goal(self.holds(goal)?, bound, step),
        }
    }

    /// The operands that make a subformula false, from right to left.
    fn causes(&self, (id, step): Fact) -> Option<Vec<Fact>> {
        let node = &self.formula[id];
        Some(match node.in_ltl() {
            _ if node.looks_back() => return None,
            Node::Unary(Always, a) => {
                let holds = self.holds(a)?;
                let measure = node.bound().map_or(Measure::Steps, |bound| bound.measure);
                let low = node.bound().map_or(0, |bound| bound.low.into());
                let mut watched = self.distances(step, measure).filter(|it| it.1 >= low);
                vec![(a, watched.find(|it| !holds[it.0])?.0)]
            }
            Node::Unary(Next | WeakNext, a) => vec![(a, step + 1)],
            Node::Binary(Implies, _, b) => vec![(b, step)],
            Node::Binary(And, a, b) => vec![(if self.holds(a)?[step] { b } else { a }, step)],
            Node::Binary(Or, a, b) => vec![(b, step), (a, step)],
            _ => return None,
        })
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
