//! Enumerates formulae by size, keeping one for each distinct truth table: the smallest, and among
//! those the one with the fewest bits.

use std::ops::Range;

use super::context::{Fillers, Head};
use super::packed_traces::PackedTraces;
use super::tables::Tables;
use super::term::{Language, Term, Token, commutes};
use crate::formula::meter::{Deadline, Meter};

/// A table with fewer words is read in place, without a copy of its head.
const LONG_TABLE: usize = 4 * size_of::<Head>() / size_of::<u64>();

pub(super) struct Bank {
    pub tables: Tables,
    heads: Vec<Head>,
    entries: Vec<BankEntry>,
    /// For each size, the ids of the formulae. Size 0 is empty.
    levels: Vec<Vec<u32>>,
}

#[derive(Clone, Copy)]
struct BankEntry {
    token: Token,
    operands: [u32; 2],
    /// The highest position, in the order that the literals were given, of any literal that it
    /// uses.
    rank: u32,
    bits: f32,
}

impl Bank {
    /// Makes a bank of these literals. If it has to grow from fewer literals, it keeps the first
    /// ones.
    pub(super) fn new(
        sample: &PackedTraces,
        language: &Language,
        literals: impl Iterator<Item = u32>,
    ) -> Self {
        let levels = vec![Vec::new(), Vec::new()];
        let mut bank = Self {
            tables: Tables::new(sample.words()),
            heads: Vec::new(),
            entries: Vec::new(),
            levels,
        };
        for (rank, literal) in (0..).zip(literals) {
            let token = Token::Literal(literal);
            let bits = language.bits(&[token]) as f32;
            bank.add(sample.literal(literal), BankEntry { token, operands: [0; 2], rank, bits });
        }
        bank
    }

    /// The size of the bank's largest formulae.
    pub(super) fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    pub(super) fn level(&self, size: usize) -> Fillers<'_> {
        let ids = self.levels.get(size).map_or(&[][..], Vec::as_slice);
        Fillers { tables: &self.tables.flat, heads: &self.heads, ids }
    }

    /// Whether no larger formula can have a new table.
    pub(super) fn is_saturated(&self) -> bool {
        self.levels[self.levels.len() / 2..].iter().all(Vec::is_empty)
    }

    pub(super) fn term(&self, id: u32) -> Term {
        let (mut term, mut pending) = (Vec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            let BankEntry { token, operands, .. } = self.entries[id as usize];
            term.push(token);
            match token {
                Token::Literal(_) => {}
                Token::Unary(_) => pending.push(operands[0]),
                Token::Binary(_) => pending.extend(operands),
            }
        }
        term.reverse();
        term
    }

    /// The number of formulae that [`Self::grow`] would try.
    pub(super) fn candidates(&self, language: &Language, width: u32) -> usize {
        let counts: Vec<_> = self.narrowed(width).iter().map(Vec::len).collect();
        let pairs: usize =
            (1..self.depth()).map(|left| counts[left] * counts[self.depth() - left]).sum();
        let binary = language
            .operators
            .binary
            .iter()
            .map(|&op| if commutes(op) { pairs / 2 } else { pairs });
        counts[self.depth()] * language.operators.unary.len() + binary.sum::<usize>()
    }

    pub(super) fn candidate_work(sample: &PackedTraces) -> u64 {
        50 + 4 * sample.operator_work()
    }

    /// The bytes that the bank and its sample would use with `more` formulae.
    pub(super) fn bytes_with(&self, sample: &PackedTraces, more: usize) -> usize {
        let head = if sample.words() >= LONG_TABLE { size_of::<Head>() } else { 0 };
        let own = (self.entries.len() + more).saturating_mul(sample.table_bytes() + head + 64);
        own.saturating_add(8 * sample.literals.len())
    }

    /// Adds the formulae of the next size, built from the first `width` literals. Returns whether
    /// it finished.
    pub(super) fn grow(
        &mut self,
        sample: &PackedTraces,
        language: &Language,
        width: u32,
        meter: &mut Meter<'_>,
        deadline: Deadline,
    ) -> bool {
        let candidates = self.candidates(language, width);
        let heads = if sample.words() >= LONG_TABLE { candidates } else { 0 };
        if !self.tables.try_reserve(candidates)
            || self.heads.try_reserve_exact(heads).is_err()
            || self.entries.try_reserve(candidates).is_err()
        {
            return false;
        }
        let (levels, depth) = (self.narrowed(width), self.depth());
        self.levels.push(Vec::new());
        let (mut out, mut checked) = (vec![0; sample.words()], meter.work);
        let mut try_all = |token: Token, left: u32, rights: &[u32], span: Range<usize>| {
            let own_bits = language.bits(&[token]) as f32;
            for &right in &rights[span] {
                let operands = match token {
                    Token::Unary(op) => {
                        sample.layout.unary(op, &self.tables[right], &mut out);
                        [right; 2]
                    }
                    Token::Binary(op) => {
                        sample.layout.binary(op, &self.tables[left], &self.tables[right], &mut out);
                        [left, right]
                    }
                    Token::Literal(_) => unreachable!("literals are the first level"),
                };
                let [a, b] = operands.map(|id| self.entries[id as usize]);
                let bits =
                    own_bits + a.bits + if let Token::Binary(_) = token { b.bits } else { 0.0 };
                self.add(&out, BankEntry { token, operands, rank: a.rank.max(b.rank), bits });
                meter.work += Self::candidate_work(sample);
                if meter.work > checked + 500_000 {
                    checked = meter.work;
                    if meter.is_past(deadline) {
                        return false;
                    }
                }
            }
            true
        };
        let operators = &language.operators;
        let top = &levels[depth];
        operators.unary.iter().all(|&op| try_all(Token::Unary(op), 0, top, 0..top.len()))
            && operators.binary.iter().all(|&op| {
                (1..depth).all(|size| {
                    let rights = &levels[depth - size];
                    levels[size].iter().all(|&left| {
                        let from = if commutes(op) {
                            rights.partition_point(|&right| right <= left)
                        } else {
                            0
                        };
                        try_all(Token::Binary(op), left, rights, from..rights.len())
                    })
                })
            })
    }

    fn narrowed(&self, width: u32) -> Vec<Vec<u32>> {
        let narrowed = |ids: &Vec<u32>| {
            ids.iter().copied().filter(|&id| self.entries[id as usize].rank < width).collect()
        };
        self.levels.iter().map(narrowed).collect()
    }

    #[inline]
    fn add(&mut self, table: &[u64], entry: BankEntry) {
        let ((id, is_new), depth) = (self.tables.insert(table), self.depth());
        if is_new {
            self.entries.push(entry);
            if table.len() >= LONG_TABLE {
                self.heads.extend(table.as_chunks().0.first_chunk());
            }
            self.levels[depth].push(id);
        } else if self.levels[depth].first().is_some_and(|&first| id >= first)
            && entry.bits < self.entries[id as usize].bits
        {
            self.entries[id as usize] = entry;
        }
    }
}
