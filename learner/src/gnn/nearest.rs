//! The paper's read-out, which interprets each row as the gates whose weights are nearest to its
//! own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashSet;
use spoor_model::{Arena, Formula, NodeId};

use super::gate::Gate;
use super::network::{Entry, Network};

/// The best interpretations of every row.
pub(super) struct Interpretations {
    pub arena: Arena,
    /// For each row, its interpretations, most similar first. A row that resembles no gate has
    /// none.
    pub rows: Vec<Vec<Interpretation>>,
}

#[derive(Clone, Copy)]
pub(super) struct Interpretation {
    pub node: NodeId,
    /// The gate's similarity times the similarities of its operands' interpretations.
    pub similarity: f64,
    /// The gate, and which interpretation of each operand it uses. `None` for an input.
    pub parts: Option<(Gate, [usize; 2])>,
}

impl Interpretations {
    /// For each row, the interpretation used by the last row's interpretation of this `rank`. An
    /// unused row gets its best.
    pub(super) fn chosen(&self, rank: usize) -> Vec<Option<Interpretation>> {
        let mut ranks = vec![0; self.rows.len()];
        ranks[self.rows.len() - 1] = rank;
        for row in (0..self.rows.len()).rev() {
            let parts =
                self.rows[row].get(ranks[row]).and_then(|interpretation| interpretation.parts);
            for (operand, pick) in
                parts.into_iter().flat_map(|(gate, picks)| gate.node().operands().zip(picks))
            {
                ranks[operand as usize] = ranks[operand as usize].max(pick);
            }
        }
        self.rows
            .iter()
            .zip(ranks)
            .map(|(interpretations, rank)| interpretations.get(rank).copied())
            .collect()
    }
}

/// Interprets each row, keeping its `most` best interpretations.
pub(super) fn read(network: &Network, inputs: &[Formula], most: usize) -> Interpretations {
    let mut arena = Arena::new();
    let input =
        |input| vec![Interpretation { node: arena.import(input), similarity: 1.0, parts: None }];
    let mut rows: Vec<_> = inputs.iter().map(input).collect();
    for row in network.free_rows() {
        let gates: Vec<_> = plausible_gates(network, row).collect();
        // Each operand's interpretations are sorted, so the next best candidate is always adjacent
        // to one already taken.
        let candidate = |index: usize, picks: [usize; 2]| {
            let (gate, mut total): (Gate, f64) = gates[index];
            for (operand, pick) in gate.node().operands().zip(picks) {
                total *= rows[operand as usize].get(pick)?.similarity;
            }
            // The bits of positive floats sort in the same order as the floats.
            Some((total.to_bits(), Reverse((index, picks))))
        };
        let mut queue: BinaryHeap<_> =
            (0..gates.len()).filter_map(|index| candidate(index, [0, 0])).collect();
        let (mut best, mut seen) = (Vec::new(), HashSet::new());
        while best.len() < most
            && let Some((total, Reverse((index, picks @ [left, right])))) = queue.pop()
        {
            let (gate, mut pick) = (gates[index].0, picks.into_iter());
            let node = arena
                .add(gate.node().map(|j| rows[j as usize][pick.next().unwrap_or_default()].node));
            if seen.insert(node) {
                let similarity = f64::from_bits(total);
                best.push(Interpretation { node, similarity, parts: Some((gate, picks)) });
            }
            if right == 0 {
                queue.extend(candidate(index, [left + 1, 0]));
            }
            if gate.node().operands().count() == 2 {
                queue.extend(candidate(index, [left, right + 1]));
            }
        }
        rows.push(best);
    }
    Interpretations { arena, rows }
}

/// The gates whose weights in `C` and `A` have the same signs as the row's, with their
/// similarities.
fn plausible_gates(network: &Network, row: usize) -> impl Iterator<Item = (Gate, f64)> {
    let pairs = (0..row).flat_map(move |j| (0..row).map(move |k| (j, k)));
    let gates = ((0..row).map(Gate::Not).chain((0..row).map(Gate::Next)))
        .chain(pairs.clone().filter(|(j, k)| j < k).map(|(j, k)| Gate::And(j, k)))
        .chain(pairs.filter(|(j, k)| j != k).map(|(j, k)| Gate::Until(j, k)));
    gates.filter_map(move |gate| {
        let mut squares = 0.0;
        for (entry, exact) in gate.weights(row) {
            let weight = network[(row, entry)];
            if entry != Entry::Bias && weight * exact <= 0.0 {
                return None;
            }
            squares += f64::from(weight - exact) * f64::from(weight - exact);
        }
        Some((gate, 1.0 / (1.0 + squares.sqrt())))
    })
}
