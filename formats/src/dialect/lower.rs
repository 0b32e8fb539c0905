//! Rewrites a formula with the operators that a tool has.

use spoor_model::{Arena, Binary, Direction, Formula, Measure, Node, NodeId, Unary};

use super::past::at_last_step;
use super::tool::Dialect;
use crate::error::Error;

/// Returns the rewritten formula, and which of the tool's grammars it uses.
pub(super) fn lower(dialect: Dialect, formula: &Formula) -> Result<(Formula, Direction), Error> {
    // Terms are skipped. They precede their comparison, which is a better example for the error.
    for (id, node) in (0..).zip(formula.nodes()).filter(|it| !matches!(it.1, Node::Term(_))) {
        if let Some(feature) = missing_feature(dialect, node) {
            let part = formula.brief(id, 60);
            return Err(Error::new(format!("{dialect} has no {feature}, which `{part}` needs"))
                .hint("leave out the dialect to get Spoor's own syntax"));
        }
    }
    if !formula.is_closed() {
        return Err(Error::new(format!("{dialect} has no terms")));
    }
    if formula.nodes().iter().any(Node::looks_back) {
        return Ok((at_last_step(formula)?, Direction::Past));
    }
    let mut arena = Arena::new();
    let mut ids: Vec<NodeId> = Vec::new();
    for node in formula.nodes() {
        let node = node.map(|operand| ids[operand as usize]);
        ids.push(rewrite(dialect, &mut arena, node));
    }
    Ok((arena.extract(ids[formula.root() as usize]), Direction::Future))
}

fn missing_feature(dialect: Dialect, node: &Node) -> Option<&'static str> {
    match (node, node.bound()) {
        (Node::Comparison(_) | Node::Predicate(_), _) => Some("comparisons"),
        (Node::Named(..), _) => Some("named steps"),
        _ if node.looks_back() && dialect != Dialect::Ltlf2dfa => Some("past operators"),
        (_, None) => None,
        (_, Some(bound)) if bound.measure == Measure::Time => Some("time bounds"),
        _ if dialect != Dialect::Spot => Some("bounds"),
        (Node::BinaryWithin(..), _) => Some("bounds on `U`"),
        _ => None,
    }
}

fn rewrite(dialect: Dialect, arena: &mut Arena, node: Node) -> NodeId {
    use Dialect::{Ltlf2dfa, Scarlet, Spot};
    match (dialect, node) {
        (Spot | Scarlet, Node::Last) => {
            let never = arena.add(Node::False);
            rewrite(dialect, arena, Node::Unary(Unary::WeakNext, never))
        }
        (Ltlf2dfa, Node::Binary(Binary::WeakUntil, a, b)) => {
            let either = arena.binary(Binary::Or, a, b);
            arena.binary(Binary::Release, b, either)
        }
        (Scarlet, Node::Binary(Binary::WeakUntil, a, b)) => {
            let (until, always) =
                (arena.binary(Binary::Until, a, b), arena.unary(Unary::Always, a));
            arena.binary(Binary::Or, until, always)
        }
        (Scarlet, Node::Unary(Unary::WeakNext, a)) => {
            let not_a = negate(arena, a);
            let dual = arena.unary(Unary::Next, not_a);
            negate(arena, dual)
        }
        (Scarlet, Node::Binary(Binary::Release, a, b)) => {
            let (not_a, not_b) = (negate(arena, a), negate(arena, b));
            let dual = arena.binary(Binary::Until, not_a, not_b);
            negate(arena, dual)
        }
        (Scarlet, Node::Binary(Binary::Iff, a, b)) => {
            let [forth, back] = [(a, b), (b, a)].map(|(a, b)| arena.binary(Binary::Implies, a, b));
            arena.binary(Binary::And, forth, back)
        }
        (_, node) => arena.add(node),
    }
}

fn negate(arena: &mut Arena, id: NodeId) -> NodeId {
    match arena[id] {
        Node::Unary(Unary::Not, inner) => inner,
        Node::False => arena.add(Node::True),
        _ => arena.unary(Unary::Not, id),
    }
}
