//! Translates to LTLf2DFA's past grammar, whose formulae are evaluated at the last step and cannot
//! look ahead.

use spoor_model::{Arena, Binary, Direction, Formula, Node, NodeId, Unary};

use crate::error::Error;

/// A formula that only looks back, and holds at the last step if `formula` holds at the first.
pub(super) fn at_last_step(formula: &Formula) -> Result<Formula, Error> {
    let mut arena = Arena::new();
    // For each node, `copies` has a copy if the node never looks ahead. `turned` has a formula that
    // holds at the last step if the node holds at the first.
    let (mut copies, mut turned) = (Vec::new(), Vec::new());
    for node in formula.nodes() {
        let looks_ahead = *node == Node::Last || node.direction() == Some(Direction::Future);
        let copy = if looks_ahead { None } else { with_operands(&mut arena, node, &copies) };
        turned.push(match (copy, node) {
            (Some(copy), _) => {
                let first = first_step(&mut arena);
                let at_first = arena.binary(Binary::And, first, copy);
                Some(arena.unary(Unary::Once, at_first))
            }
            (None, &Node::Unary(Unary::Eventually, a)) => match copies[a as usize] {
                Some(copy) => Some(arena.unary(Unary::Once, copy)),
                None => beside_last(&mut arena, formula, a, &copies),
            },
            (None, &Node::Unary(Unary::Always, a)) => match formula[a] {
                Node::Binary(Binary::Implies, when, b) if formula[when] == Node::Last => {
                    copies[b as usize]
                }
                _ => copies[a as usize].map(|copy| arena.unary(Unary::Historically, copy)),
            },
            (None, _) if looks_ahead || node.is_temporal() => None,
            (None, _) => with_operands(&mut arena, node, &turned),
        });
        copies.push(copy);
    }
    turned[formula.root() as usize].map(|root| arena.extract(root)).ok_or_else(|| {
        let whole = formula.brief(formula.root(), 60);
        Error::new(format!("LTLf2DFA cannot mix past and future operators, as `{whole}` does")).hint(
            "it can take `G` or `F` around a formula that only looks back; leave out the dialect to get Spoor's own syntax",
        )
    })
}

/// Builds `!Y true`, which holds only at the first step.
pub(super) fn first_step(arena: &mut Arena) -> NodeId {
    let any = arena.add(Node::True);
    let has_earlier = arena.unary(Unary::Yesterday, any);
    arena.unary(Unary::Not, has_earlier)
}

/// Adds `node` with each operand replaced by its entry in `ids`. `None` if an entry is missing.
fn with_operands(arena: &mut Arena, node: &Node, ids: &[Option<NodeId>]) -> Option<NodeId> {
    let mut is_whole = true;
    let node = node.map(|operand| {
        is_whole &= ids[operand as usize].is_some();
        ids[operand as usize].unwrap_or_default()
    });
    is_whole.then(|| arena.add(node))
}

/// Given `last & a`, returns the copy of `a`. `last` may be anywhere in the conjunction.
fn beside_last(
    arena: &mut Arena,
    formula: &Formula,
    id: NodeId,
    copies: &[Option<NodeId>],
) -> Option<NodeId> {
    let others = formula.chain(Binary::And, id).into_iter().filter(|&it| formula[it] != Node::Last);
    let others: Vec<_> = others.map(|it| copies[it as usize]).collect::<Option<_>>()?;
    let all = others.into_iter().reduce(|a, b| arena.binary(Binary::And, a, b));
    Some(all.unwrap_or_else(|| arena.add(Node::True)))
}
