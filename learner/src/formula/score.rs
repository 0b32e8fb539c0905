//! Description length: the bits to write a formula, and the bits to write the labels given it.

use spoor_model::{Binary, Formula, Node, Unary};

use super::Confusion;

/// What a comparison costs beyond a proposition, for its value.
const VALUE_BITS: f64 = 3.0;

/// A number of traces of each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Counts {
    pub positives: usize,
    pub negatives: usize,
}

impl Counts {
    pub(super) fn sum(self) -> usize {
        self.positives + self.negatives
    }
}

/// The code for the labels of some traces, given which of them a formula accepts.
pub(super) struct LabelCode {
    pub all: Counts,
    /// With a known rate of noise, the bits for a right and for a wrong label.
    known: Option<(f64, f64)>,
    /// The bits to state one rate.
    rate_bits: f64,
    /// `n log n` for small `n`.
    cache: Vec<f64>,
}

impl LabelCode {
    pub(super) fn new(all: Counts, noise: Option<f64>) -> Self {
        let known = noise.filter(|&rate| rate > 0.0);
        Self {
            all,
            known: known.map(|rate| (-libm::log2(1.0 - rate), -libm::log2(rate))),
            rate_bits: libm::log2(all.sum().max(1) as f64) / 2.0,
            cache: Vec::new(),
        }
    }

    /// The same code, made quick for the inner loops.
    pub(super) fn cached(self) -> Self {
        Self { cache: (0..=self.all.sum()).map(n_log_n).collect(), ..self }
    }

    /// The bits for the labels. The rate of wrong labels is one for all traces, or one for the
    /// accepted and one for the rejected, whichever is shorter. A rare class needs the latter.
    #[inline(always)]
    pub(super) fn bits(&self, accepted: Counts) -> f64 {
        let wrong = self.errors(accepted);
        let right = self.all.sum() - wrong;
        if let Some((right_bits, wrong_bits)) = self.known {
            return right as f64 * right_bits + wrong as f64 * wrong_bits;
        }
        let two_rates = self.split_bits(accepted, self.all) + self.rate_bits;
        let one_rate = if wrong < right { self.entropy(wrong, right) } else { f64::INFINITY };
        if one_rate < two_rates { one_rate } else { two_rates }
    }

    pub(super) fn bits_of(&self, confusion: Confusion) -> f64 {
        self.bits(Counts {
            positives: confusion.true_positives,
            negatives: confusion.false_positives,
        })
    }

    #[inline(always)]
    pub(super) fn errors(&self, accepted: Counts) -> usize {
        self.all.positives - accepted.positives + accepted.negatives
    }

    /// The bits for the labels of `among`, accepted and rejected traces apart. That cannot tell a
    /// formula from its negation, so only the one that favours the positives gains anything.
    #[inline(always)]
    pub(super) fn split_bits(&self, accepted: Counts, among: Counts) -> f64 {
        if accepted.positives * among.negatives <= accepted.negatives * among.positives {
            return self.plain_bits(among);
        }
        self.plain_bits(accepted)
            + self
                .entropy(among.positives - accepted.positives, among.negatives - accepted.negatives)
    }

    /// The bits for the labels given which traces are among `some`, whichever class that favours.
    pub(super) fn apart_bits(&self, some: Counts) -> f64 {
        let Counts { positives, negatives } = self.all;
        self.plain_bits(some) + self.entropy(positives - some.positives, negatives - some.negatives)
    }

    /// The bits for the labels of these traces with no formula.
    #[inline(always)]
    pub(super) fn plain_bits(&self, traces: Counts) -> f64 {
        self.entropy(traces.positives, traces.negatives)
    }

    #[inline(always)]
    fn entropy(&self, these: usize, others: usize) -> f64 {
        let term = |n: usize| self.cache.get(n).copied().unwrap_or_else(|| n_log_n(n));
        term(these + others) - (term(these) + term(others))
    }
}

#[cold]
fn n_log_n(n: usize) -> f64 {
    n as f64 * libm::log2(n.max(1) as f64)
}

/// The code for formulae. It favours the operators that people read most easily.
#[derive(Clone, Copy)]
pub(super) struct FormulaCode {
    /// The bits to pick one proposition or comparison.
    atom_bits: f64,
}

impl FormulaCode {
    pub(super) fn new(atoms: usize) -> Self {
        Self { atom_bits: libm::log2(atoms.max(2) as f64) }
    }

    pub(super) fn unary(op: Unary) -> f64 {
        match op {
            Unary::Next | Unary::Yesterday => 2.25,
            Unary::Eventually | Unary::Always | Unary::Once | Unary::Historically => 2.75,
            Unary::Not | Unary::WeakNext => 3.25,
        }
    }

    pub(super) fn binary(op: Binary) -> f64 {
        match op {
            Binary::And | Binary::Or | Binary::Implies => 2.25,
            Binary::Until | Binary::Since => 3.25,
            Binary::Release | Binary::WeakUntil | Binary::Iff => 3.75,
        }
    }

    pub(super) fn bits(self, formula: &Formula) -> f64 {
        let mut bits: Vec<f64> = Vec::with_capacity(formula.nodes().len());
        for node in formula.nodes() {
            let own = match *node {
                Node::True | Node::False | Node::Last => 3.75,
                Node::Proposition(_) => 1.75 + self.atom_bits,
                Node::Comparison(_) => 1.75 + self.atom_bits + VALUE_BITS,
                Node::Unary(Unary::Not, a) if formula[a].operands().next().is_none() => 0.25,
                Node::Unary(op, _) => Self::unary(op),
                Node::Binary(op, ..) => Self::binary(op),
                Node::Named(_, op, ..) => Self::binary(op),
                Node::Predicate(_) | Node::Term(_) => 1.75 + self.atom_bits,
                Node::UnaryWithin(..) | Node::BinaryWithin(..) => {
                    Self::binary(Binary::Until) + VALUE_BITS
                }
            };
            bits.push(node.operands().fold(own, |sum, id| sum + bits[id as usize]));
        }
        bits[formula.root() as usize]
    }
}
