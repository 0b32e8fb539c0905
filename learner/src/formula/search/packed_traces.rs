//! The traces that a search works on, packed into truth tables with one bit per step.

use spoor_model::{Layout, Packed, TraceSet, Unary};

use super::term::{Language, Token, starts};
use crate::formula::atoms::is_plain;
use crate::formula::data::Data;
use crate::formula::matcher::Matcher;
use crate::labels::Counts;

/// Some labelled traces, with the truth table of each literal on them.
pub(super) struct PackedTraces {
    pub layout: Layout,
    /// The truth tables of the language's literals, concatenated.
    pub literals: Vec<u64>,
    /// Masks of the first steps of the positive traces, and of the negative traces.
    pub firsts: [Vec<u64>; 2],
    pub counts: Counts,
    /// The bit positions of those first steps, positives first.
    first_bits: Vec<u32>,
    /// The work spent evaluating the atoms that are not events.
    atom_work: u64,
}

impl PackedTraces {
    pub(super) fn new(data: &Data, language: &Language, chosen: &[usize]) -> Self {
        let labels: Vec<_> = chosen.iter().map(|&trace| data.is_positive(trace)).collect();
        Self::of(&data.traces.select(chosen.iter().copied()), &labels, language)
    }

    pub(super) fn of(traces: &TraceSet, labels: &[bool], language: &Language) -> Self {
        let layout = Layout::new(traces.iter().map(|trace| trace.len()));
        let literals = literal_tables(traces, &layout, language);
        let mut first_bits = Vec::with_capacity(labels.len());
        let firsts = [true, false].map(|label| {
            let mut firsts = vec![0; layout.words()];
            for slot in (0..labels.len()).filter(|&slot| labels[slot] == label) {
                layout.set(&mut firsts, slot, 0);
                first_bits.push(layout.bit(slot, 0) as u32);
            }
            firsts
        });
        let positives = labels.iter().filter(|&&label| label).count();
        let counts = Counts { positives, negatives: labels.len() - positives };
        let atom_work = language.step_work() * traces.step_count() as u64;
        Self { layout, literals, firsts, counts, first_bits, atom_work }
    }

    pub(super) fn words(&self) -> usize {
        self.layout.words()
    }

    pub(super) fn table_bytes(&self) -> usize {
        8 * self.words()
    }

    pub(super) fn literal(&self, literal: u32) -> &[u64] {
        &self.literals[literal as usize * self.words()..][..self.words()]
    }

    /// The work that building the sample took.
    pub(super) fn packing_work(&self) -> u64 {
        (5000 + 1000 * self.words() + 5 * self.literals.len()) as u64 + self.atom_work
    }

    /// The work of applying one operator to whole tables.
    pub(super) fn operator_work(&self) -> u64 {
        (15 + self.words() + (self.words() - self.layout.short_words())) as u64
    }

    /// The work of [`Self::verdicts_of`] on a term of this size.
    pub(super) fn term_work(&self, size: usize) -> u64 {
        size as u64 * self.operator_work() + 2 * self.counts.sum() as u64 + 200
    }

    /// The truth tables of all the term's subformulae, concatenated.
    pub(super) fn evaluate(&self, term: &[Token]) -> Vec<u64> {
        let (words, starts) = (self.words(), starts(term));
        let mut tables = vec![0; term.len() * words];
        for (at, token) in term.iter().enumerate() {
            let (done, rest) = tables.split_at_mut(at * words);
            let (table, out) = (|at: usize| &done[at * words..][..words], &mut rest[..words]);
            match *token {
                Token::Literal(literal) => out.copy_from_slice(self.literal(literal)),
                Token::Unary(op) => self.layout.unary(op, table(at - 1), out),
                Token::Binary(op) => {
                    self.layout.binary(op, table(starts[at - 1] - 1), table(at - 1), out)
                }
            }
        }
        tables
    }

    /// How many words of [`Self::verdicts`] hold the positives, and how many words it has in all.
    pub(super) fn verdict_words(&self) -> (usize, usize) {
        let positives = self.counts.positives.div_ceil(64);
        (positives, positives + self.counts.negatives.div_ceil(64))
    }

    /// The verdicts of a truth table, one bit per trace: the positives, and then the negatives from
    /// a new word.
    pub(super) fn verdicts(&self, table: &[u64]) -> Vec<u64> {
        let (positives, negatives) = self.first_bits.split_at(self.counts.positives);
        let word = |bits: &[u32]| {
            bits.iter().fold(0, |word, &bit| word << 1 | table[bit as usize / 64] >> (bit % 64) & 1)
        };
        positives.chunks(64).chain(negatives.chunks(64)).map(word).collect()
    }

    pub(super) fn verdicts_of(&self, term: &[Token]) -> Vec<u64> {
        self.verdicts(&self.evaluate(term)[(term.len() - 1) * self.words()..])
    }

    pub(super) fn accepted(&self, verdicts: &[u64]) -> Counts {
        let (positives, negatives) = verdicts.split_at(self.verdict_words().0);
        let count = |words: &[u64]| words.iter().map(|word| word.count_ones() as usize).sum();
        Counts { positives: count(positives), negatives: count(negatives) }
    }
}

/// The truth tables of the language's literals, concatenated.
fn literal_tables(traces: &TraceSet, layout: &Layout, language: &Language) -> Vec<u64> {
    let words = layout.words();
    let mut tables = vec![0; language.literals.len() * words];
    let matcher = Matcher::new(traces, language.atoms());
    for trace in traces.iter() {
        matcher.run(trace, |atom, step| {
            layout.set(&mut tables[2 * atom * words..], trace.index(), step);
        });
    }
    let mut others = language.atoms().enumerate().filter(|(_, atom)| !is_plain(atom)).peekable();
    if let Some(packed) = others.peek().map(|_| Packed::new(traces)) {
        for (index, atom) in others {
            let table = packed.table(atom).expect("it was evaluated on all the traces");
            tables[2 * index * words..][..words].copy_from_slice(&table);
        }
    }
    let (pairs, last) = tables.split_at_mut(2 * language.atoms * words);
    for pair in pairs.chunks_mut(2 * words.max(1)) {
        let (atom, negation) = pair.split_at_mut(words);
        layout.unary(Unary::Not, atom, negation);
    }
    if !last.is_empty() {
        layout.unary(Unary::Not, layout.inner(), last);
    }
    tables
}

#[cfg(test)]
mod tests {
    use spoor_model::Node;
    use spoor_model::rng::Rng;
    use spoor_model::testing::{random_rich_formula, random_traces};

    use super::*;
    use crate::formula::score::FormulaCode;
    use crate::formula::{Operators, atoms};

    #[test]
    fn the_tables_of_literals_are_those_of_the_evaluator() {
        let (names, mut comparisons) = (["a", "b", "c"], 0);
        for seed in 0..100 {
            let mut rng = Rng::new(seed);
            let traces = random_traces(&mut rng, &names, 20, &[0, 1, 5, 64, 130]);
            let mut atoms = atoms::of(&random_rich_formula(&mut rng, &["a", "b", "unknown"], 4));
            atoms.retain(|atom| traces.verdicts(atom).is_ok());
            comparisons +=
                atoms.iter().filter(|it| !matches!(it[it.root()], Node::Proposition(_))).count();
            let language = Language::new(&atoms, Operators::unrestricted(), FormulaCode::new(1));
            let (sample, packed) =
                (PackedTraces::of(&traces, &[true; 20], &language), Packed::new(&traces));
            for (id, literal) in (0..).zip(&language.literals) {
                assert_eq!(
                    sample.literal(id),
                    packed.table(literal).unwrap(),
                    "seed {seed}: {literal}"
                );
            }
        }
        assert!(comparisons >= 20, "only {comparisons} atoms other than events were tried");
    }
}
