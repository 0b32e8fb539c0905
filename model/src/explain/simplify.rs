//! Rewrites a formula to an equivalent formula that takes fewer words to describe.

use crate::Binary::{And, Implies};
use crate::Unary::{Always, Eventually, Historically, Next, Not, Once, WeakNext};
use crate::{Arena, Formula, Literal, Node, NodeId, Predicate, Term, Unary};

/// The most nodes in a formula that is rewritten. Only a small part of a larger formula is
/// described anyway.
const LARGEST: usize = 256;

pub(super) fn simplified(formula: &Formula) -> Formula {
    if formula.nodes().len() > LARGEST {
        return formula.clone();
    }
    let (mut arena, mut ids) = (Arena::new(), Vec::new());
    for node in formula.nodes() {
        let id = match node.map(|operand| ids[operand as usize]) {
            Node::Unary(op, a) => apply(&mut arena, op, a),
            other => arena.add(other),
        };
        ids.push(id);
    }
    arena.extract(ids[formula.root() as usize])
}

/// Applies `op` to an operand that is already simplified.
fn apply(arena: &mut Arena, op: Unary, id: NodeId) -> NodeId {
    match (op, arena.nodes()[id as usize].clone()) {
        (Not, Node::Unary(Not, a)) => a,
        (Not, Node::True) => arena.add(Node::False),
        (Not, Node::False) => arena.add(Node::True),
        (Not, Node::Predicate(Predicate::Compare(relation, a, b)))
            if is_always_number(arena, a) && is_always_number(arena, b) =>
        {
            arena.add(Node::Predicate(Predicate::Compare(relation.opposite(), a, b)))
        }
        (Not, Node::Unary(Always, a)) => nested(arena, Eventually, Not, a),
        (Not, Node::Unary(Next, a)) => nested(arena, WeakNext, Not, a),
        (Not, Node::Unary(WeakNext, a)) => nested(arena, Next, Not, a),
        (Not, Node::UnaryWithin(inner, bound, a)) => {
            let (dual, a) = (inner.dual().expect("F, G, O and H have duals"), apply(arena, Not, a));
            arena.add(Node::UnaryWithin(dual, bound, a))
        }
        (Not, Node::Binary(Implies, a, b)) => {
            let b = apply(arena, Not, b);
            arena.binary(And, a, b)
        }
        (Not, Node::Named(name, Implies, a, b)) => {
            let b = apply(arena, Not, b);
            arena.add(Node::Named(name, And, a, b))
        }
        (Eventually | Always | Once | Historically, Node::Unary(inner, _)) if inner == op => id,
        (Eventually, Node::Unary(Next, a)) => nested(arena, Next, op, a),
        (Always, Node::Unary(WeakNext, a)) => nested(arena, WeakNext, op, a),
        _ => arena.unary(op, id),
    }
}

fn nested(arena: &mut Arena, outer: Unary, inner: Unary, id: NodeId) -> NodeId {
    let id = apply(arena, inner, id);
    apply(arena, outer, id)
}

/// Whether a term is a number at every step. Where a term has no number, a comparison and its
/// opposite are both false.
fn is_always_number(arena: &Arena, id: NodeId) -> bool {
    match &arena.nodes()[id as usize] {
        Node::Term(Term::Literal(literal)) => matches!(**literal, Literal::Number(_)),
        node => matches!(node, Node::Term(Term::Count { .. })),
    }
}

#[cfg(test)]
mod tests {
    use super::simplified;
    use crate::Unary::Not;
    use crate::rng::Rng;
    use crate::testing::{
        random_rich_formula, random_rule, random_traces, random_valued_traces, truth_by_definition,
        with_past,
    };

    #[test]
    fn the_meaning_stays() {
        let (mut rng, names, mut changed) = (Rng::new(1), ["a", "b"], 0);
        let plain = random_traces(&mut rng, &names, 12, &[0, 1, 2, 3, 7]);
        let valued = random_valued_traces(&mut rng, 6, &[0, 1, 2, 5]);
        for _ in 0..1000 {
            let formula = random_rich_formula(&mut rng, &names, 4).unary(Not);
            let rule = random_rule(&mut rng, 3).unary(Not);
            for (formula, traces) in [(with_past(&mut rng, &formula), &plain), (rule, &valued)] {
                let simple = simplified(&formula);
                changed += usize::from(simple != formula);
                for trace in traces.iter() {
                    let [old, new] = [&formula, &simple].map(|it| truth_by_definition(it, trace));
                    assert_eq!(old, new, "{formula} and {simple} on {trace}");
                }
            }
        }
        assert!(changed > 500, "{changed}");
    }
}
