//! The single edits to a formula's operators and names that a repair is made of. Each edit has a
//! cost, in nodes.

use spoor_model::{Arena, Binary, Formula, Node, NodeId, Relation, TraceSet, Unary};

/// The most subformulae that are edited. Those nearest to the root come first.
const OCCURRENCES: usize = 200;
/// The most propositions that edits can introduce.
const PROPOSITIONS: usize = 40;

pub(super) struct EditGenerator {
    propositions: Vec<Node>,
}

/// An occurrence of a subformula, which may be shared by several parents.
struct Occurrence {
    node: NodeId,
    /// The index of its parent's occurrence, and which of the parent's operands it is.
    parent: Option<(usize, usize)>,
}

impl EditGenerator {
    /// The formula misclassifies the first `wrong` traces of `sample`. Edits prefer the
    /// propositions that distinguish those traces.
    pub(super) fn new(sample: &TraceSet, wrong: usize) -> Self {
        let [all, failing] = [sample, &sample.select(0..wrong)].map(TraceSet::proposition_counts);
        let mut ids: Vec<_> = (0..all.len()).filter(|&id| all[id].1 > 0).collect();
        let lead =
            |id: usize| (failing[id].1 * sample.len()).abs_diff(all[id].1 * wrong) + failing[id].1;
        ids.sort_by_key(|&id| std::cmp::Reverse(lead(id)));
        let propositions = ids
            .iter()
            .take(PROPOSITIONS)
            .map(|&id| Node::Proposition(sample.proposition(id as u32).into()));
        Self { propositions: propositions.collect() }
    }

    /// Calls `visit` with each edit of `formula` and its cost, until `visit` returns false.
    pub(super) fn edit(&self, formula: &Formula, mut visit: impl FnMut(Formula, f64) -> bool) {
        let mut occurrences = vec![Occurrence { node: formula.root(), parent: None }];
        for at in 0..OCCURRENCES {
            let Some(&Occurrence { node, .. }) = occurrences.get(at) else { return };
            occurrences.extend(
                formula[node]
                    .operands()
                    .enumerate()
                    .map(|(side, node)| Occurrence { node, parent: Some((at, side)) }),
            );
            let mut arena = Arena::new();
            // Importing into an empty arena keeps the ids.
            arena.import(formula);
            for (mut new, cost) in self.replacements(&mut arena, node) {
                let mut occurrence = &occurrences[at];
                while let Some((parent, side)) = occurrence.parent {
                    occurrence = &occurrences[parent];
                    let mut sides = 0..;
                    new = arena.add(
                        formula[occurrence.node]
                            .map(|old| if sides.next() == Some(side) { new } else { old }),
                    );
                }
                if !visit(arena.extract(new), cost) {
                    return;
                }
            }
        }
    }

    fn replacements(&self, arena: &mut Arena, old: NodeId) -> Vec<(NodeId, f64)> {
        let node = arena[old].clone();
        let mut edits: Vec<_> =
            self.variants(&node).into_iter().map(|(node, cost)| (arena.add(node), cost)).collect();
        let size = |arena: &Arena, id| arena.extract(id).size() as f64;
        edits.extend(
            node.operands()
                .map(|kept| (kept, (size(arena, old) - size(arena, kept)).clamp(1.0, 4.0))),
        );
        edits.extend(Unary::LTL.map(|op| (arena.unary(op, old), 1.25)));

        for proposition in &self.propositions {
            let atom = arena.add(proposition.clone());
            for (literal, cost) in [(atom, 2.0), (arena.unary(Unary::Not, atom), 2.1)] {
                let wrapped = [Unary::Next, Unary::Eventually, Unary::Always]
                    .map(|op| (arena.unary(op, literal), cost + 1.0));
                for (other, cost) in [(literal, cost)].into_iter().chain(wrapped) {
                    edits.extend(
                        [Binary::And, Binary::Or].map(|op| (arena.binary(op, old, other), cost)),
                    );
                }
                for op in [Binary::Until, Binary::WeakUntil] {
                    edits.extend(
                        [(old, literal), (literal, old)]
                            .map(|(a, b)| (arena.binary(op, a, b), cost + 0.25)),
                    );
                }
            }
        }
        edits
    }

    /// `node` with another operator, name or relation, or without its bound.
    fn variants(&self, node: &Node) -> Vec<(Node, f64)> {
        let mut variants = Vec::new();
        match *node {
            Node::Unary(op, a) => {
                let kin = if Unary::PAST.contains(&op) { &Unary::PAST[..] } else { &Unary::LTL };
                variants.extend(kin.iter().map(|&op| (Node::Unary(op, a), 1.0)))
            }
            Node::Binary(op, a, b) => {
                variants.extend(Binary::LTL.map(|op| (Node::Binary(op, a, b), 1.0)));
                variants.push((Node::Binary(op, b, a), 1.0));
            }
            Node::UnaryWithin(op, _, a) => variants.push((Node::Unary(op, a), 1.0)),
            Node::BinaryWithin(op, _, a, b) => variants.push((Node::Binary(op, a, b), 1.0)),
            Node::Comparison(ref test) => {
                let related = |relation| spoor_model::Comparison { relation, ..(**test).clone() };
                variants.extend(
                    Relation::ALL.map(|relation| (Node::Comparison(related(relation).into()), 1.0)),
                );
            }
            _ => variants.extend(self.propositions.iter().map(|other| (other.clone(), 1.0))),
        }
        variants
    }
}
