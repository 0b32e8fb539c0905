//! Atoms: the parts of a formula that the searches treat as indivisible.
//!
//! The searches combine atoms with the operators of LTLf. Anything else is an atom: an event, a
//! comparison, a bounded or past operator, or a named step.

use spoor_model::{Comparison, Formula, Node, Predicate, Term};

pub(super) fn is_atom(node: &Node) -> bool {
    matches!(node, Node::Proposition(_)) || !node.is_ltl()
}

/// Whether the formula is plain LTLf, which reads only the order of events.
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

/// The events and the attributes that the formula reads.
pub(super) fn subjects(formula: &Formula) -> impl Iterator<Item = &str> {
    formula.attributes().chain(formula.propositions())
}

/// Adds to `atoms` the atoms of `formula` that are not events and are not there yet.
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

/// Turns a test such as `sum(amount) > 5` into `amount > 5`, which may be the real rule behind it.
pub(super) fn without_fold(atom: &Formula) -> Option<Formula> {
    let &Node::Predicate(Predicate::Compare(relation, fold, limit)) = &atom[atom.root()] else {
        return None;
    };
    let &Node::Term(Term::Fold { value, .. }) = &atom[fold] else { return None };
    let Node::Term(Term::Literal(literal)) = &atom[limit] else { return None };
    let attribute = atom[value].attribute()?.into();
    Some(Formula::comparison(Comparison { attribute, relation, literal: (**literal).clone() }))
}
