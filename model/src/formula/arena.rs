//! The arena in which formulae are built. Equal subformulae share one id.

use std::ops::Index;

use hashbrown::HashMap;

use super::{Binary, Comparison, Formula, Node, NodeId, Predicate, Term, Unary};

/// Shared nodes, from which [`Formula`]s are extracted.
#[derive(Clone, Debug, Default)]
pub struct Arena {
    nodes: Vec<Node>,
    ids: HashMap<Node, NodeId>,
}

impl Arena {
    pub fn new() -> Self {
        Self::default()
    }

    /// # Panics
    /// If an operand is not in this arena.
    pub fn add(&mut self, node: Node) -> NodeId {
        assert!(
            node.operands().all(|id| (id as usize) < self.nodes.len()),
            "an operand is from another arena"
        );
        let node = self.as_comparison(&node).map_or(node, |test| Node::Comparison(test.into()));
        *self.ids.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() as NodeId - 1
        })
    }

    /// If `node` compares an attribute with a literal, in either order, returns the canonical
    /// [`Comparison`] for it.
    fn as_comparison(&self, node: &Node) -> Option<Comparison> {
        let &Node::Predicate(Predicate::Compare(relation, a, b)) = node else { return None };
        let sides = [(a, relation, b), (b, relation.flipped(), a)];
        sides.into_iter().find_map(|(a, relation, b)| match (&self[a], &self[b]) {
            (Node::Term(Term::Attribute { step: None, name }), Node::Term(Term::Literal(it))) => {
                Some(Comparison { attribute: (**name).into(), relation, literal: (**it).clone() })
            }
            _ => None,
        })
    }

    pub fn proposition(&mut self, name: &str) -> NodeId {
        self.add(Node::Proposition(name.into()))
    }

    pub fn unary(&mut self, op: Unary, operand: NodeId) -> NodeId {
        self.add(Node::Unary(op, operand))
    }

    pub fn binary(&mut self, op: Binary, left: NodeId, right: NodeId) -> NodeId {
        self.add(Node::Binary(op, left, right))
    }

    pub fn import(&mut self, formula: &Formula) -> NodeId {
        self.substitute(formula, |_| None)
    }

    /// Imports `formula`. Where `replace` returns an id for a node, that id is used instead.
    pub fn substitute(
        &mut self,
        formula: &Formula,
        mut replace: impl FnMut(&Node) -> Option<NodeId>,
    ) -> NodeId {
        let mut ids: Vec<NodeId> = Vec::with_capacity(formula.nodes().len());
        for node in formula.nodes() {
            let id = replace(node)
                .unwrap_or_else(|| self.add(node.map(|operand| ids[operand as usize])));
            ids.push(id);
        }
        ids[formula.root() as usize]
    }

    pub fn extract(&self, root: NodeId) -> Formula {
        Formula::reachable(&self.nodes, root)
    }

    /// The nodes reachable from `roots`, operands first, and the new id of each root.
    pub fn extract_all(&self, roots: &[NodeId]) -> (Vec<Node>, Vec<NodeId>) {
        super::reachable(&self.nodes, roots)
    }

    /// All nodes, operands first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }
}

impl Index<NodeId> for Arena {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}
