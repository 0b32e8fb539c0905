//! LTLf2DFA's grammar for the past, whose formulae are read at the last step and cannot look ahead.

use spoor_model::{Arena, Binary, Direction, Formula, Node, NodeId, Unary};

use crate::error::Error;

/// A formula that only looks back, and holds at the last step if `formula` holds at the first.
pub(super) fn at_last_step(formula: &Formula) -> Result<Formula, Error> {
    let mut arena = Arena::new();
    // By node: a copy if it never looks ahead, and what says at the last step that it held at the first.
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

/// `!Y true`
pub(super) fn first_step(arena: &mut Arena) -> NodeId {
    let any = arena.add(Node::True);
    let has_earlier = arena.unary(Unary::Yesterday, any);
    arena.unary(Unary::Not, has_earlier)
}

/// `node` on the entries of its operands in `ids`, if each has one.
fn with_operands(arena: &mut Arena, node: &Node, ids: &[Option<NodeId>]) -> Option<NodeId> {
    let mut is_whole = true;
    let node = node.map(|operand| {
        is_whole &= ids[operand as usize].is_some();
        ids[operand as usize].unwrap_or_default()
    });
    is_whole.then(|| arena.add(node))
}

/// The copy of `a` for `last & a`, wherever `last` is in the chain.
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
