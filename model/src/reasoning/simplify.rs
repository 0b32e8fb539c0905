//! Shrinks a formula one subformula at a time, keeping only changes that are proven equivalent.

use super::Reasoner;
use super::machine::Machine;
use super::undecided::Decided;
use super::usual::usual_form;
use crate::rng::Rng;
use crate::{Arena, Binary, Formula, Node, NodeId, TraceInfo, TraceSet, TraceSetBuilder, Unary};

/// The number of random traces used to reject most candidates, at a fraction of a proof's cost.
const SAMPLES: usize = 64;

impl Reasoner {
    /// An equivalent formula that is no larger, in its conventional form. If a limit is reached,
    /// returns the smallest found so far. A formula with terms is only put in its conventional
    /// form.
    pub fn simplify(&self, f: &Formula) -> Formula {
        let (mut best, mut machine) = (usual_form(f), Machine::new(self));
        if best.has_terms() {
            return best;
        }
        let samples = self.samples(&best);
        while let Ok(Some(smaller)) = machine.shrink(&best, &samples) {
            best = usual_form(&smaller);
        }
        best
    }

    fn samples(&self, f: &Formula) -> TraceSet {
        let (names, mut rng) = (f.propositions().collect::<Vec<_>>(), Rng::new(0));
        let mut builder = TraceSetBuilder::new();
        for _ in 0..SAMPLES {
            for _ in 0..=rng.below(6) {
                let count = if self.one_event_per_step { 1 } else { rng.below(5) };
                let symbol = builder
                    .symbol_of((0..count).filter_map(|_| names.get(rng.below(names.len() + 1))));
                builder.step(symbol, Some(0), 0, &[]);
            }
            builder.end_trace(TraceInfo::default(), &[]);
        }
        builder.build()
    }
}

impl Machine {
    /// A smaller equivalent of `f` that differs from it in one subformula.
    fn shrink(&mut self, f: &Formula, samples: &TraceSet) -> Decided<Option<Formula>> {
        let cost = 64 + 12 * f.nodes().len();
        self.diagrams.spend(cost)?;
        let (size, verdicts) = (f.size(), samples.verdicts(f));
        for target in (0..=f.root()).rev() {
            let mut arena = Arena::new();
            arena.import(f);
            for replacement in replacements(&mut arena, target) {
                self.diagrams.spend(cost)?;
                let candidate =
                    arena.substitute(f, |node| (*node == f[target]).then_some(replacement));
                let candidate = arena.extract(candidate);
                if candidate.size() < size && samples.verdicts(&candidate) == verdicts {
                    let (old, new) = (self.conjuncts(f)?, self.conjuncts(&candidate)?);
                    if self.refutations(&new, &old)?.is_empty()
                        && self.refutations(&old, &new)?.is_empty()
                    {
                        return Ok(Some(candidate));
                    }
                }
            }
        }
        Ok(None)
    }
}

/// Candidate replacements for `target`, roughly smallest first.
fn replacements(arena: &mut Arena, target: NodeId) -> Vec<NodeId> {
    let operands: Vec<NodeId> = arena[target].operands().collect();
    if operands.is_empty() {
        return Vec::new();
    }
    let inner: Vec<NodeId> = operands.iter().flat_map(|&id| arena[id].operands()).collect();
    let mut all = [Node::True, Node::False, Node::Last].map(|node| arena.add(node)).to_vec();
    all.extend(inner.iter().chain(&operands));
    for &operand in &operands {
        all.extend(
            [Unary::Not, Unary::Eventually, Unary::Always].map(|op| arena.unary(op, operand)),
        );
    }
    // `a U b | G a` and `(a -> b) & (b -> a)` have an operator of their own.
    for &operand in &operands {
        match arena[operand] {
            Node::Binary(Binary::Until, a, b) => all.push(arena.binary(Binary::WeakUntil, a, b)),
            Node::Binary(Binary::WeakUntil, a, b) => all.push(arena.binary(Binary::Until, a, b)),
            Node::Binary(Binary::Implies | Binary::And, a, b) => {
                all.push(arena.binary(Binary::Iff, a, b))
            }
            _ => {}
        }
    }
    all
}
