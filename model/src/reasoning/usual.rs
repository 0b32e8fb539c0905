//! Rewrites a formula the way people would write it, with negations placed where they cost least.

use crate::Binary::{And, Iff, Implies, Or};
use crate::Unary::Not;
use crate::{Arena, Formula, Node, NodeId};

/// An equivalent formula that is no larger, such as `G(a -> F b)` for `!F(a & G !b)`.
pub(super) fn usual_form(formula: &Formula) -> Formula {
    let mut forms = Forms::default();
    // For each node, its best form and the best form of its negation.
    let mut best: Vec<(NodeId, NodeId)> = Vec::with_capacity(formula.nodes().len());
    for node in formula.nodes() {
        let (is, not) = (|id: NodeId| best[id as usize].0, |id: NodeId| best[id as usize].1);
        let both = if let Node::Unary(Not, a) = *node {
            (not(a), is(a))
        } else {
            let (mut same, opposite) = alternatives(node, is, not);
            same.insert(0, node.map(is));
            forms.choose(same, opposite)
        };
        best.push(both);
    }
    forms.arena.extract(best[formula.root() as usize].0)
}

/// Other ways to write `node`, and ways to write its negation, that do not start with `!`.
fn alternatives(
    node: &Node,
    is: impl Fn(NodeId) -> NodeId,
    not: impl Fn(NodeId) -> NodeId,
) -> (Vec<Node>, Vec<Node>) {
    let either = |a, not_a, b, not_b| {
        vec![
            Node::Binary(Or, a, b),
            Node::Binary(Implies, not_a, b),
            Node::Binary(Implies, not_b, a),
        ]
    };
    let opposite = |node| (Vec::new(), vec![node]);
    match *node {
        Node::True => opposite(Node::False),
        Node::False => opposite(Node::True),
        Node::Unary(op, a) | Node::UnaryWithin(op, _, a) => (
            Vec::new(),
            op.dual().map(|op| Node::unary(op, node.bound(), not(a))).into_iter().collect(),
        ),
        Node::Binary(And, a, b) => (Vec::new(), either(not(a), is(a), not(b), is(b))),
        Node::Binary(Or, a, b) => {
            (either(is(a), not(a), is(b), not(b)), vec![Node::Binary(And, not(a), not(b))])
        }
        Node::Binary(Implies, a, b) => {
            (either(not(a), is(a), is(b), not(b)), vec![Node::Binary(And, is(a), not(b))])
        }
        Node::Binary(Iff, a, b) => (
            vec![Node::Binary(Iff, not(a), not(b))],
            vec![Node::Binary(Iff, is(a), not(b)), Node::Binary(Iff, not(a), is(b))],
        ),
        Node::Binary(op, a, b) => {
            (Vec::new(), op.dual().map(|op| Node::Binary(op, not(a), not(b))).into_iter().collect())
        }
        Node::Named(ref name, op, a, b) => {
            let op = if op == And { Implies } else { And };
            opposite(Node::Named(name.clone(), op, is(a), not(b)))
        }
        _ => (Vec::new(), Vec::new()),
    }
}

#[derive(Default)]
struct Forms {
    arena: Arena,
    /// For each node: its size, its number of negations, and its number of implications with a
    /// temporal condition.
    costs: Vec<[u64; 3]>,
    is_local: Vec<bool>,
}

impl Forms {
    /// The cheapest form of a node and of its negation. A form from one list can also be negated to
    /// serve for the other.
    fn choose(&mut self, same: Vec<Node>, opposite: Vec<Node>) -> (NodeId, NodeId) {
        let [same, opposite] = [same, opposite]
            .map(|nodes| nodes.into_iter().map(|node| self.add(node)).collect::<Vec<_>>());
        let mut cheapest = |direct: &[NodeId], negated: &[NodeId]| {
            let negations: Vec<_> =
                negated.iter().map(|&id| self.add(Node::Unary(Not, id))).collect();
            let all = direct.iter().copied().chain(negations);
            all.min_by_key(|&id| self.costs[id as usize]).expect("a node is a form of itself")
        };
        (cheapest(&same, &opposite), cheapest(&opposite, &same))
    }

    fn add(&mut self, node: Node) -> NodeId {
        let own = match node {
            Node::Unary(Not, a) => [
                u64::from(!matches!(self.arena[a], Node::Proposition(_) | Node::Comparison(_))),
                1,
                0,
            ],
            // A condition that is itself an implication is harder to read than a few negations.
            Node::Binary(Implies, a, _) if matches!(self.arena[a], Node::Binary(Implies, ..)) => {
                [1, 3, 1]
            }
            Node::Binary(Implies, a, _) => [1, 0, u64::from(!self.is_local[a as usize])],
            _ => [1, 0, 0],
        };
        let add = |sum: [u64; 3], id: NodeId| {
            [0, 1, 2].map(|i| sum[i].saturating_add(self.costs[id as usize][i]))
        };
        let cost = node.operands().fold(own, add);
        let is_local = !node.is_temporal() && node.operands().all(|id| self.is_local[id as usize]);
        let id = self.arena.add(node);
        if id as usize == self.costs.len() {
            self.costs.push(cost);
            self.is_local.push(is_local);
        }
        id
    }
}
