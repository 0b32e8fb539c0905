//! Formulae and their terms as shared nodes. Nothing here recurses on a formula's depth.

mod arena;
mod arithmetic;
mod bound;
mod comparison;
mod node;
mod operator;
mod print;
mod scope;
mod term;

use std::ops::Index;
use std::sync::Arc;

pub use arena::Arena;
pub use arithmetic::Arithmetic;
pub use bound::{Bound, Measure};
pub use comparison::{Comparison, Literal, Relation};
use hashbrown::HashMap;
pub use node::Node;
pub use operator::{Binary, Direction, Logic, Unary};
pub(crate) use scope::NamedStep;
pub use scope::{Scopes, fresh_name};
pub use term::{DatePart, Fold, Predicate, Role, Term};

/// A node's index in its [`Formula`] or [`Arena`]. Operands come before their users.
pub type NodeId = u32;

/// An immutable formula, cheap to clone. Two formulae are equal when their syntax trees are.
///
/// A formula displays in Spoor's syntax. To build a large formula, use an [`Arena`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Formula {
    /// Each distinct subformula once, in left-to-right post-order.
    nodes: Arc<[Node]>,
}

impl Formula {
    pub fn constant(truth: bool) -> Self {
        Self { nodes: [if truth { Node::True } else { Node::False }].into() }
    }

    /// Holds at a trace's last step.
    pub fn last() -> Self {
        Self { nodes: [Node::Last].into() }
    }

    pub fn proposition(name: &str) -> Self {
        Self { nodes: [Node::Proposition(name.into())].into() }
    }

    pub fn comparison(comparison: Comparison) -> Self {
        Self { nodes: [Node::Comparison(comparison.into())].into() }
    }

    #[must_use]
    pub fn unary(&self, op: Unary) -> Self {
        Self { nodes: self.nodes.iter().cloned().chain([Node::Unary(op, self.root())]).collect() }
    }

    #[must_use]
    pub fn binary(&self, op: Binary, right: &Self) -> Self {
        let mut arena = Arena::new();
        let (left, right) = (arena.import(self), arena.import(right));
        let root = arena.binary(op, left, right);
        arena.extract(root)
    }

    /// The conjunction of `formulae`, or `true` if there are none.
    pub fn all<'a>(formulae: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut arena = Arena::new();
        let parts: Vec<_> = formulae.into_iter().map(|formula| arena.import(formula)).collect();
        let root = parts.into_iter().reduce(|left, right| arena.binary(Binary::And, left, right));
        root.map_or_else(|| Self::constant(true), |root| arena.extract(root))
    }

    /// The distinct subformulae. Operands come first and the whole formula last.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn root(&self) -> NodeId {
        self.nodes.len() as NodeId - 1
    }

    /// A heading for this formula: the bare name if it is an attribute, or else its source text.
    #[doc(hidden)]
    pub fn label(&self) -> String {
        match &self[self.root()] {
            Node::Term(Term::Attribute { name, .. }) => name.to_string(),
            _ => self.to_string(),
        }
    }

    #[must_use]
    pub fn subformula(&self, id: NodeId) -> Self {
        Self::reachable(&self.nodes, id)
    }

    /// The number of nodes in the syntax tree. A negated proposition or comparison counts as one
    /// node.
    pub fn size(&self) -> u64 {
        let mut sizes: Vec<u64> = Vec::with_capacity(self.nodes.len());
        for node in self.nodes() {
            sizes.push(match *node {
                Node::Unary(Unary::Not, a)
                    if matches!(self[a], Node::Proposition(_) | Node::Comparison(_)) =>
                {
                    1
                }
                _ => {
                    node.operands().fold(1, |size: u64, id| size.saturating_add(sizes[id as usize]))
                }
            });
        }
        sizes[self.root() as usize]
    }

    /// The distinct propositions, from left to right.
    pub fn propositions(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Proposition(name) => Some(&**name),
            _ => None,
        })
    }

    /// The attributes that the formula reads, from left to right. A name may be repeated.
    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(Node::attribute)
    }

    /// Whether the formula has terms or named steps, other than an attribute compared with a
    /// literal.
    pub fn has_terms(&self) -> bool {
        self.nodes.iter().any(Node::is_about_terms)
    }

    /// Whether the formula can be evaluated on its own: it is not a term, and it binds every step
    /// name that it uses.
    pub fn is_closed(&self) -> bool {
        !matches!(self[self.root()], Node::Term(_))
            && Scopes::of(&self.nodes).is_closed(self.root())
    }

    /// The distinct operands of the chain of `op` that starts at `id`, from left to right.
    pub fn chain(&self, op: Binary, id: NodeId) -> Vec<NodeId> {
        let (mut parts, mut pending) = (Vec::new(), vec![id]);
        let mut seen = hashbrown::HashSet::new();
        while let Some(id) = pending.pop() {
            match self[id] {
                _ if !seen.insert(id) => {}
                Node::Binary(found, left, right) if found == op => pending.extend([right, left]),
                _ => parts.push(id),
            }
        }
        parts
    }

    pub(crate) fn reachable(nodes: &[Node], root: NodeId) -> Self {
        Self { nodes: reachable(nodes, &[root]).0.into() }
    }
}

/// Copies the nodes reachable from `roots` in left-to-right post-order. Also returns the new id of
/// each root.
fn reachable(nodes: &[Node], roots: &[NodeId]) -> (Vec<Node>, Vec<NodeId>) {
    let mut copied: HashMap<NodeId, NodeId> = HashMap::new();
    let (mut copy, mut pending) = (Vec::new(), Vec::new());
    for &root in roots {
        pending.extend((!copied.contains_key(&root)).then_some(root));
        while let Some(&id) = pending.last() {
            let node = &nodes[id as usize];
            if let Some(operand) = node.operands().find(|operand| !copied.contains_key(operand)) {
                pending.push(operand);
            } else {
                copy.push(node.map(|operand| copied[&operand]));
                copied.insert(id, copy.len() as NodeId - 1);
                pending.pop();
            }
        }
    }
    (copy, roots.iter().map(|root| copied[root]).collect())
}

impl Index<NodeId> for Formula {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}
