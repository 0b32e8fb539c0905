//! The part of a rule that waits for an event, and can take a bound.

use spoor_model::{Arena, Binary, Bound, Direction, Formula, Measure, Node, NodeId, Unary};

/// A conjunct of a rule that is `G(request -> F answer)`, or implies that by its shape. With a
/// named step, it may also look back.
pub(super) struct Response<'a> {
    formula: &'a Formula,
    part: NodeId,
    /// The implication under the `G`.
    body: NodeId,
    /// The answer, with the test of its id if it has one.
    goal: NodeId,
    pub(super) request: &'a str,
    pub(super) answer: &'a str,
    pub(super) direction: Direction,
    /// Whether this part requires nothing but the response, so that the bounded form can replace
    /// it.
    is_plain: bool,
}

impl<'a> Response<'a> {
    pub(super) fn find(formula: &'a Formula) -> Option<Self> {
        let parts = formula.chain(Binary::And, formula.root());
        parts.into_iter().find_map(|part| Self::at(formula, part))
    }

    fn at(formula: &'a Formula, part: NodeId) -> Option<Self> {
        let Node::Unary(Unary::Always, body) = formula[part] else { return None };
        let (request, promise, goal, answer) = match formula[body] {
            Node::Binary(Binary::Implies, request, promise) => {
                let mut goal = promise;
                while let Node::Unary(Unary::Next | Unary::Eventually, later)
                | Node::Binary(Binary::Until, _, later) = formula[goal]
                {
                    goal = later;
                }
                (request, promise, goal, goal)
            }
            Node::Named(_, Binary::Implies, request, promise) => {
                let Node::Unary(_, goal) = formula[promise] else { return None };
                (request, promise, goal, formula.chain(Binary::And, goal)[0])
            }
            _ => return None,
        };
        let event = |id: NodeId| match &formula[id] {
            Node::Proposition(name) => Some(&**name),
            _ => None,
        };
        let direction = formula[promise].direction()?;
        let is_plain = formula[promise] == Node::Unary(search(direction), goal);
        let (request, answer) = (event(request)?, event(answer)?);
        Some(Self { formula, part, body, goal, request, answer, direction, is_plain })
    }

    /// `G(request -> F[..within] answer)`
    pub(super) fn clause(&self, within: i64) -> Formula {
        // A fresh arena numbers the nodes as the formula does.
        let mut arena = Arena::new();
        arena.import(self.formula);
        let bound = Bound { measure: Measure::Time, low: 0, high: Some(within) };
        let in_time = arena.add(Node::UnaryWithin(search(self.direction), bound, self.goal));
        let mut body = self.formula[self.body].clone();
        if let Node::Binary(.., promise) | Node::Named(.., promise) = &mut body {
            *promise = in_time;
        }
        let body = arena.add(body);
        let root = arena.unary(Unary::Always, body);
        arena.extract(root)
    }

    /// The whole rule with a [`Self::clause`] added, or put in place of the unbounded part.
    pub(super) fn bounded(&self, clause: &Formula) -> Formula {
        let ids = self.formula.chain(Binary::And, self.formula.root());
        let mut parts: Vec<_> = ids.iter().map(|&id| self.formula.subformula(id)).collect();
        match ids.iter().position(|&id| id == self.part && self.is_plain) {
            Some(index) => parts[index] = clause.clone(),
            None => parts.push(clause.clone()),
        }
        Formula::all(&parts)
    }
}

fn search(direction: Direction) -> Unary {
    if direction == Direction::Past { Unary::Once } else { Unary::Eventually }
}
