//! Follows a verdict down to the subformula and the step that cause it.

use super::phrases::Parts;
use super::timeline::nearest_root;
use crate::Binary::{And, Implies, Or, Release, Until, WeakUntil};
use crate::Unary::{Always, Eventually, Next, Not, WeakNext};
use crate::eval::read_clock;
use crate::time::{Nanos, saturated};
use crate::{Bound, Formula, MissingTime, Node, NodeId, Packed, Trace};

/// Words of tables that are kept. Past them, an explanation stops short of the deepest subformulae.
const KEPT_WORDS: usize = 1 << 24;

/// The truth of a formula's parts at each step of one trace.
pub(super) struct Evidence<'a> {
    pub(super) parts: Parts<'a>,
    pub(super) trace: Trace<'a>,
    packed: Packed<'a>,
    tables: Vec<Vec<u64>>,
}

/// A subformula at a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fact {
    pub(super) node: NodeId,
    pub(super) step: usize,
}

/// The fact that a verdict comes down to.
#[derive(Clone, Copy)]
pub(super) struct Cause {
    pub(super) fact: Fact,
    /// The condition of the nearest implication that made the fact matter.
    pub(super) trigger: Option<Fact>,
    /// The nearest temporal operator that looked at the fact's step, under the trigger.
    pub(super) watcher: Option<Fact>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(formula: &'a Formula, trace: Trace<'a>) -> Result<Self, MissingTime> {
        let packed = Packed::one(trace);
        let kept = nearest_root(formula, (KEPT_WORDS / packed.layout().words()).max(1));
        let tables = packed.tables_where(formula, |node| kept.contains(&node))?;
        Ok(Self { parts: Parts::new(formula), trace, packed, tables })
    }

    pub(super) fn holds(&self, node: NodeId, step: usize) -> bool {
        self.packed.layout().get(&self.tables[node as usize], 0, step)
    }

    pub(super) fn knows(&self, node: NodeId) -> bool {
        !self.tables[node as usize].is_empty()
    }

    pub(super) fn knows_operands(&self, node: NodeId) -> bool {
        self.parts.formula[node].operands().all(|operand| self.knows(operand))
    }

    pub(super) fn end(&self) -> usize {
        self.trace.len().max(1)
    }

    /// The first step from `from` on where `node` has this truth.
    pub(super) fn first(&self, node: NodeId, truth: bool, from: usize) -> Option<usize> {
        (from..self.end()).find(|&step| self.holds(node, step) == truth)
    }

    /// The steps from `from` on, each with its distance as `bound` measures it.
    pub(super) fn distances(
        &self,
        bound: Bound,
        from: usize,
    ) -> impl Iterator<Item = (usize, Nanos)> + use<> {
        let mut clock = Vec::new();
        read_clock(self.trace, bound.measure, &mut clock)
            .expect("the evaluator has read the times");
        (from..clock.len()).map(move |step| (step, clock[step] - clock[from]))
    }

    /// Goes down for as long as one operand at one step accounts for the truth of its operator.
    pub(super) fn follow(&self, mut cause: Cause) -> Cause {
        while self.knows_operands(cause.fact.node)
            && let Some(deeper) = self.deeper(cause)
        {
            cause = deeper;
        }
        cause
    }

    fn deeper(&self, cause: Cause) -> Option<Cause> {
        let Fact { node, step } = cause.fact;
        let holds = self.holds(node, step);
        let same_step = |node| Some(Cause { fact: Fact { node, step }, ..cause });
        let watched = |node, at: Option<usize>| {
            Some(Cause { fact: Fact { node, step: at? }, watcher: Some(cause.fact), ..cause })
        };
        let in_window = |bound: Bound, a, truth| {
            let mut steps = self.distances(bound, step);
            steps
                .find(|&(at, far)| bound.contains(saturated(far)) && self.holds(a, at) == truth)
                .map(|it| it.0)
        };
        if let Some((condition, owed)) = self.parts.implication(node).filter(|_| !holds) {
            let trigger = Some(Fact { node: condition, step });
            return Some(Cause { fact: Fact { node: owed, step }, trigger, watcher: None });
        }
        match self.parts.formula[node] {
            Node::Unary(Not, a) => same_step(a),
            Node::Binary(op @ (And | Or), a, b) if holds == (op == Or) => {
                same_step(if self.holds(a, step) == holds { a } else { b })
            }
            Node::Binary(Implies, a, b) => same_step(if self.holds(a, step) { b } else { a }),
            Node::Unary(Next | WeakNext, a) => {
                watched(a, Some(step + 1).filter(|&at| at < self.end()))
            }
            Node::Unary(Eventually, a) if !holds => self.best_try(a, step),
            Node::Unary(Eventually, a) => watched(a, self.first(a, true, step)),
            Node::Unary(Always, a) => watched(a, self.first(a, false, step)),
            Node::EventuallyWithin(bound, a) => watched(a, in_window(bound, a, true)),
            Node::AlwaysWithin(bound, a) => watched(a, in_window(bound, a, false)),
            Node::Binary(Until | WeakUntil, _, b) if holds => watched(b, self.first(b, true, step)),
            Node::UntilWithin(bound, _, b) if holds => watched(b, in_window(bound, b, true)),
            Node::Binary(Until | WeakUntil, a, _) => watched(a, self.first(a, false, step)),
            Node::UntilWithin(bound, a, b) => {
                in_window(bound, b, true).and_then(|_| watched(a, self.first(a, false, step)))
            }
            Node::Binary(Release, _, b) if !holds => watched(b, self.first(b, false, step)),
            Node::Binary(Release, a, _) => watched(a, self.first(a, true, step)),
            _ => None,
        }
    }

    /// For a `goal` of the shape `a & rest` that never holds: `rest` at the `a` that speaks for all.
    /// That is the only one, or the first if `rest` asks for something at any later step.
    fn best_try(&self, goal: NodeId, from: usize) -> Option<Cause> {
        let parts = &self.parts;
        let (a, rest) = parts.sides(And, goal).filter(|_| self.knows_operands(goal))?;
        let step =
            self.first(a, true, from).filter(|_| parts.is_local(a) && !parts.is_local(rest))?;
        let is_patient =
            parts.under(&[Next, Eventually], rest).or(parts.under(&[Eventually], rest));
        let trigger = Some(Fact { node: a, step });
        (is_patient.is_some() || self.first(a, true, step + 1).is_none()).then_some(Cause {
            fact: Fact { node: rest, step },
            trigger,
            watcher: None,
        })
    }
}
