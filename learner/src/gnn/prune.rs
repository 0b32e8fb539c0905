//! Prunes the parts of a formula that cost more bits than they save. Nothing is ever added.

use super::circuit::{Circuit, FALSE, Id, TRUE, Term};

/// The cost of a node rises through these fractions of its full cost. Starting at the full cost
/// would drop a large formula entirely.
const PRICES: [f64; 6] = [1e-6, 0.003, 0.02, 0.1, 0.35, 1.0];
/// Up to this size, each use of a shared part is pruned on its own.
const TREE_SIZE: f64 = 80.0;

/// Returns the pruned formula. Pruning ends early if `stopped`, given the circuit's work so far,
/// returns true.
pub(super) fn prune(
    circuit: &mut Circuit<'_>,
    mut root: Id,
    separating: bool,
    stopped: impl Fn(u64) -> bool,
) -> Id {
    let base = circuit.len();
    for share in PRICES {
        let cost = |circuit: &Circuit<'_>, id| {
            circuit.fit(id).penalised_cost(share * circuit.size(id), separating)
        };
        root = copy(circuit, root, base);
        let (mut parts, mut least) = (circuit.parts(root), cost(circuit, root));
        // Cycles through the parts until a whole cycle changes nothing.
        let (mut place, mut unchanged) = (0, 0);
        while unchanged < parts.len() && !stopped(circuit.work) {
            place %= parts.len();
            let (part, kept, mut best) = (parts[place], circuit.len(), None);
            for simpler in [FALSE, TRUE].into_iter().chain(circuit.term(part).operands()) {
                let trial = replace(circuit, &parts[place..], simpler);
                let cost = cost(circuit, trial);
                if cost < least {
                    (least, best) = (cost, Some(simpler));
                }
                circuit.truncate(kept);
            }
            (place, unchanged) = (place + 1, unchanged + 1);
            if let Some(simpler) = best {
                root = replace(circuit, &parts[place - 1..], simpler);
                root = copy(circuit, root, base);
                (parts, place, unchanged) = (circuit.parts(root), place - 1, 0);
                least = cost(circuit, root);
            }
        }
    }
    root
}

/// Rebuilds the root (the last of `parts`) with `simpler` in place of the first of `parts`.
fn replace(circuit: &mut Circuit<'_>, parts: &[Id], simpler: Id) -> Id {
    let mut renamed = vec![simpler];
    for &part in &parts[1..] {
        let old = circuit.term(part);
        let new = old.map(|id| parts.binary_search(&id).map_or(id, |place| renamed[place]));
        renamed.push(if new == old { part } else { circuit.add(new) });
    }
    circuit.work += 100 + 10 * parts.len() as u64;
    renamed[parts.len() - 1]
}

/// Moves the formula's terms down to `base`, and frees the other terms above that. A small formula
/// is expanded into a tree.
fn copy(circuit: &mut Circuit<'_>, root: Id, base: usize) -> Id {
    let parts = circuit.parts(root);
    let place = |id| parts.partition_point(|&part| part < id);
    let terms: Vec<_> = parts.iter().map(|&part| circuit.term(part).map(place)).collect();
    let is_small = circuit.size(root) <= TREE_SIZE;
    circuit.truncate(base);
    if is_small {
        return tree(circuit, &terms, terms.len() - 1);
    }
    let mut ids: Vec<Id> = Vec::new();
    for term in terms {
        ids.push(circuit.add(term.map(|place| ids[place])));
    }
    ids[ids.len() - 1]
}

/// Adds the term at `place` as a tree, with no sharing. The recursion is no deeper than
/// [`TREE_SIZE`].
fn tree(circuit: &mut Circuit<'_>, terms: &[Term], place: usize) -> Id {
    let term = terms[place].map(|operand| tree(circuit, terms, operand));
    circuit.add(term)
}
