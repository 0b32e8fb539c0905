//! The parts of a formula that the searches take whole.
//!
//! The searches combine atoms with the operators of LTLf. Whatever is not such an operator is an
//! atom: an event, a comparison, an operator that has a bound or looks back, or a named step.

use spoor_model::{Comparison, Formula, Node, Predicate, Term};

pub(super) fn is_atom(node: &Node) -> bool {
    matches!(node, Node::Proposition(_)) || !node.is_ltl()
}

/// Whether it speaks of nothing but the order of events.
pub(super) fn is_plain(formula: &Formula) -> bool {
    formula.nodes().iter().all(Node::is_ltl)
}

/// The distinct atoms of `formula` that are not inside another, from the left.
pub(super) fn of(formula: &Formula) -> Vec<Formula> {
    let mut is_reached = vec![false; formula.nodes().len()];
    is_reached[formula.root() as usize] = true;
    for (id, node) in formula.nodes().iter().enumerate().rev() {
        if is_reached[id] && !is_atom(node) {
            node.operands().for_each(|operand| is_reached[operand as usize] = true);
        }
    }
    let reached = (0..=formula.root()).filter(|&id| is_reached[id as usize]);
    reached.filter(|&id| is_atom(&formula[id])).map(|id| formula.subformula(id)).collect()
}

/// The events and the attributes that it reads.
pub(super) fn subjects(formula: &Formula) -> impl Iterator<Item = &str> {
    formula.attributes().chain(formula.propositions())
}

/// Adds the atoms of `formula` that are no events, and that `atoms` lacks.
pub(super) fn add_others(formula: &Formula, atoms: &mut Vec<Formula>) {
    for atom in of(formula) {
        if !is_plain(&atom) && !atoms.contains(&atom) {
            atoms.push(atom);
        }
    }
}

/// The comparison of an attribute with the opposite relation.
pub(super) fn opposite(atom: &Formula) -> Option<Formula> {
    let [Node::Comparison(test)] = atom.nodes() else { return None };
    Some(Formula::comparison(Comparison { relation: test.relation.opposite(), ..(**test).clone() }))
}

/// `amount > 5` for `sum(amount) > 5` and the like, which may be what such a test stands in for.
pub(super) fn without_fold(atom: &Formula) -> Option<Formula> {
    let &Node::Predicate(Predicate::Compare(relation, fold, limit)) = &atom[atom.root()] else {
        return None;
    };
    let &Node::Term(Term::Fold { value, .. }) = &atom[fold] else { return None };
    let Node::Term(Term::Literal(literal)) = &atom[limit] else { return None };
    let attribute = atom[value].attribute()?.into();
    Some(Formula::comparison(Comparison { attribute, relation, literal: (**literal).clone() }))
}
