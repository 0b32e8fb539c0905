//! Joins tests on later steps with "and" and "or", using whichever operators are allowed.

use spoor_model::{Arena, Binary, Formula, Node, NodeId, Unary};

use crate::formula::Operators;

pub(super) struct Builder<'a> {
    pub operators: &'a Operators,
    /// The allowed operator that advances by one step, if any.
    pub next: Option<Unary>,
    pub arena: Arena,
}

/// A formula that is evaluated `step` steps from now.
#[derive(Clone, Copy)]
pub(super) struct Part {
    step: usize,
    node: NodeId,
}

impl<'a> Builder<'a> {
    /// Returns `None` unless the operators can express both "and" and "or".
    pub(super) fn new(operators: &'a Operators) -> Option<Self> {
        let [and, or, implies] =
            [Binary::And, Binary::Or, Binary::Implies].map(|op| operators.binary.contains(&op));
        let next =
            [Unary::Next, Unary::WeakNext].into_iter().find(|op| operators.unary.contains(op));
        let is_complete =
            and && or || (and || or || implies) && operators.unary.contains(&Unary::Not);
        is_complete.then(|| Self { operators, next, arena: Arena::new() })
    }

    pub(super) fn fresh(&self) -> Self {
        Self { arena: Arena::new(), ..*self }
    }

    pub(super) fn part(&mut self, step: usize, formula: &Formula) -> Part {
        Part { step, node: self.arena.import(formula) }
    }

    /// Joins two parts with `op`. The next operators that both need are written only once.
    pub(super) fn join(&mut self, op: Binary, left: Part, right: Part) -> Part {
        let step = left.step.min(right.step);
        let (left, right) = (self.seen_from(step, left), self.seen_from(step, right));
        Part { step, node: self.connect(op, left, right) }
    }

    pub(super) fn formula(&mut self, part: Part) -> Formula {
        let root = self.seen_from(0, part);
        self.arena.extract(root)
    }

    /// `left op right`, where `op` is "and" or "or".
    pub(super) fn connect(&mut self, op: Binary, left: NodeId, right: NodeId) -> NodeId {
        let has = |op| self.operators.binary.contains(&op);
        if has(op) {
            return self.arena.binary(op, left, right);
        }
        let dual = if op == Binary::And { Binary::Or } else { Binary::And };
        let (not_left, not_right) = (self.negate(left), self.negate(right));
        let negation = match op {
            _ if has(dual) => self.arena.binary(dual, not_left, not_right),
            Binary::And => self.arena.binary(Binary::Implies, left, not_right),
            _ => return self.arena.binary(Binary::Implies, not_left, right),
        };
        self.negate(negation)
    }

    fn negate(&mut self, node: NodeId) -> NodeId {
        match self.arena[node] {
            Node::Unary(Unary::Not, operand) => operand,
            _ => self.arena.unary(Unary::Not, node),
        }
    }

    fn seen_from(&mut self, step: usize, part: Part) -> NodeId {
        let next = self.next.unwrap_or(Unary::Next);
        (step..part.step).fold(part.node, |node, _| self.arena.unary(next, node))
    }
}
