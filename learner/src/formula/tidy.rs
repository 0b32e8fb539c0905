//! Formulae as people would write them.

use spoor_model::reasoning::Reasoner;
use spoor_model::{Arena, Binary, Formula, Node, NodeId, Unary};

use super::Operators;

/// Formulae with more distinct subformulae than this are left as they are.
const LARGEST: usize = 500;

/// An equivalent formula that is no larger, in its usual form as far as the operators allow.
pub(super) fn tidy(formula: &Formula, operators: &Operators) -> Formula {
    let formula = arrange(formula);
    let can_differ = operators.unrestricted
        || operators.unary.contains(&Unary::Not)
        || operators.binary.contains(&Binary::Implies);
    if !can_differ || formula.nodes().len() > LARGEST {
        return formula;
    }
    Some(Reasoner::quick().simplify(&formula))
        .filter(|simple| operators.allow(simple))
        .unwrap_or(formula)
}

/// `formula` with each chain of `&` or `|` grouped to the left, its smaller operands first.
pub(super) fn arrange(formula: &Formula) -> Formula {
    if formula.nodes().len() > LARGEST {
        return formula.clone();
    }
    let mut arena = Arena::new();
    // For each node, its copy and its size.
    let mut copies: Vec<(NodeId, u64)> = Vec::new();
    for (id, node) in (0..).zip(formula.nodes()) {
        let copy = match *node {
            Node::Binary(op @ (Binary::And | Binary::Or), ..) => {
                let mut parts: Vec<_> =
                    formula.chain(op, id).iter().map(|&part| copies[part as usize]).collect();
                parts.sort_by_key(|&(_, size)| size);
                let join = |a: (NodeId, u64), b: (NodeId, u64)| {
                    (arena.binary(op, a.0, b.0), a.1.saturating_add(b.1))
                };
                parts.into_iter().reduce(join).expect("a chain has operands")
            }
            Node::Unary(Unary::Not, a) if formula[a].operands().next().is_none() => {
                (arena.unary(Unary::Not, copies[a as usize].0), 1)
            }
            _ => {
                let size = node
                    .operands()
                    .fold(1, |size: u64, id| size.saturating_add(copies[id as usize].1));
                (arena.add(node.map(|id| copies[id as usize].0)), size)
            }
        };
        copies.push(copy);
    }
    arena.extract(copies[formula.root() as usize].0)
}
