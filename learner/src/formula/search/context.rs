//! Evaluates a *context* (a formula with a hole) on many truth tables. Most search time is spent
//! here.
//!
//! Each table is propagated from the hole to the root one block at a time, in registers, so a poor
//! candidate is rejected after only a few traces.

use std::array::from_fn;

use multiversion::multiversion;
use spoor_model::{Block, BlockLogic, Logic};

use super::packed_traces::PackedTraces;
use super::term::Hole;
use crate::labels::{Counts, LabelCode};

const BLOCK: usize = size_of::<Block>() / size_of::<u64>();

/// The work of one operator on one block, and of reading a block's verdicts.
const STEP_WORK: u64 = 4;
const READ_WORK: u64 = 8;

/// How many standard deviations worse than its pro-rata limit a candidate may be before it is
/// dropped.
const PATIENCE: f64 = 2.5;

/// One operator on the way from the root to the hole.
#[derive(Clone, Copy)]
pub(super) struct PathStep<'a> {
    pub hole: Hole,
    /// The table of the other operand. A unary operator takes any table and ignores it.
    pub side: &'a [u64],
}

/// The tables to try in the hole: those with these ids, among the concatenated `tables`.
#[derive(Clone, Copy)]
pub(super) struct Fillers<'a> {
    pub tables: &'a [u64],
    /// A copy of each table's [`Head`]. It may be empty.
    pub heads: &'a [Head],
    pub ids: &'a [u32],
}

/// The first blocks of a table. Most candidates are rejected within these, and storing them
/// contiguously causes far fewer cache misses than jumping between long tables.
pub(super) type Head = [Block; 4];

/// The points at which [`race`] looks at a candidate's score so far.
pub(super) struct Checkpoints {
    pub code: LabelCode,
    /// For each checkpoint: the number of blocks up to it, the traces that start in those blocks,
    /// and the bits to encode their labels without a formula.
    points: Vec<(usize, Counts, f64)>,
}

impl Checkpoints {
    pub(super) fn new(sample: &PackedTraces, code: LabelCode) -> Self {
        let (blocks, mut points) = (sample.words() / BLOCK, Vec::new());
        let (mut done, mut seen) = (0, Counts::default());
        while done < blocks {
            let end = (done + 1 + done / 2).min(blocks);
            let [positives, negatives] = sample.firsts.each_ref().map(|firsts| {
                firsts[done * BLOCK..end * BLOCK]
                    .iter()
                    .map(|word| word.count_ones() as usize)
                    .sum::<usize>()
            });
            seen = Counts {
                positives: seen.positives + positives,
                negatives: seen.negatives + negatives,
            };
            points.push((end, seen, code.plain_bits(seen)));
            done = end;
        }
        Self { code, points }
    }

    /// For each checkpoint, the bits above which a candidate is unlikely to finish within `limit`.
    fn pace(&self, limit: f64) -> Vec<f64> {
        let plain = self.code.plain_bits(self.code.all).max(1.0);
        // Approximates the variance of the code length, for labels from nearly clean to nearly
        // random.
        let variance = 2.0 * limit.max(1.0) * libm::log2(plain / limit.max(1.0)).max(0.0);
        let bits = |&(_, _, so_far): &(usize, Counts, f64)| {
            let share = (so_far / plain).min(1.0);
            limit.min(share * limit + PATIENCE * (share * (1.0 - share) * variance).sqrt() + 1.0)
        };
        self.points.iter().map(bits).collect()
    }
}

/// The fillers with which the context classifies every trace correctly.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub(super) fn exact_fillers(
    sample: &PackedTraces,
    steps: &[PathStep<'_>],
    fillers: Fillers<'_>,
    work: &mut u64,
) -> Vec<u32> {
    let mut path = Path::new(sample, steps);
    let (mut passed, mut blocks) = (Vec::new(), 0);
    'fillers: for &id in fillers.ids {
        let table = path.table(fillers, id);
        for (at, block) in table.iter().enumerate() {
            blocks += 1;
            let holds = path.root(at, *block);
            let (positives, negatives) = (&path.positives[at], &path.negatives[at]);
            let wrong: Block = from_fn(|i| positives[i] & !holds[i] | negatives[i] & holds[i]);
            if wrong.iter().fold(0, |any, word| any | word) != 0 {
                continue 'fillers;
            }
        }
        passed.push(id);
    }
    *work += path.work(blocks);
    passed
}

/// The fillers with which the labels take fewer than `limit` bits, each with its bits. A filler
/// that does very badly on the first traces may be missed.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
pub(super) fn race(
    sample: &PackedTraces,
    checkpoints: &Checkpoints,
    steps: &[PathStep<'_>],
    fillers: Fillers<'_>,
    limit: f64,
    work: &mut u64,
) -> Vec<(u32, f64)> {
    let (mut path, pace) = (Path::new(sample, steps), checkpoints.pace(limit));
    let (mut passed, mut blocks) = (Vec::new(), 0);
    'fillers: for &id in fillers.ids {
        let table = path.table(fillers, id);
        let head = fillers.heads.get(id as usize).map_or(table, Head::as_slice);
        let (mut at, mut accepted) = (0, Counts::default());
        for (&(end, seen, _), &allowed) in checkpoints.points.iter().zip(&pace) {
            blocks += end - at + 1;
            let mut sums = [0; BLOCK];
            while at < end {
                let holds = path.root(at, *head.get(at).unwrap_or(&table[at]));
                sums = add_counts(sums, holds, &path.positives[at], &path.negatives[at]);
                at += 1;
            }
            let sum: u64 = sums.iter().sum();
            accepted.positives += (sum >> 32) as usize;
            accepted.negatives += sum as u32 as usize;
            if checkpoints.code.split_bits(accepted, seen) > allowed {
                continue 'fillers;
            }
        }
        let bits = checkpoints.code.bits(accepted);
        if bits < limit {
            passed.push((id, bits));
        }
    }
    *work += path.work(blocks) + 200;
    passed
}

/// Adds the number of set bits under `upper` to the high half of each sum, and under `lower` to the
/// low half.
#[inline(always)]
fn add_counts(sums: Block, words: Block, upper: &Block, lower: &Block) -> Block {
    let count = |word: u64| u64::from(word.count_ones());
    from_fn(|i| sums[i] + (count(words[i] & upper[i]) << 32) + count(words[i] & lower[i]))
}

/// A context and its sample, cut into blocks.
struct Path<'a> {
    /// From the hole up: each operator, its other operand, and the carry from the previous block.
    steps: Vec<(Hole, &'a [Block], bool)>,
    short_blocks: usize,
    alive: &'a [Block],
    inner: &'a [Block],
    positives: &'a [Block],
    negatives: &'a [Block],
}

impl<'a> Path<'a> {
    #[inline(always)]
    fn new(sample: &'a PackedTraces, steps: &[PathStep<'a>]) -> Self {
        let blocks = |table: &'a [u64]| &table.as_chunks().0[..sample.words() / BLOCK];
        Self {
            steps: steps.iter().rev().map(|step| (step.hole, blocks(step.side), false)).collect(),
            short_blocks: sample.layout.short_words() / BLOCK,
            alive: blocks(sample.layout.alive()),
            inner: blocks(sample.layout.inner()),
            positives: blocks(&sample.firsts[0]),
            negatives: blocks(&sample.firsts[1]),
        }
    }

    #[inline(always)]
    fn table<'t>(&self, fillers: Fillers<'t>, id: u32) -> &'t [Block] {
        &fillers.tables.as_chunks().0[id as usize * self.alive.len()..][..self.alive.len()]
    }

    /// Computes the root's block `at` from the hole's. Blocks must come in order. Bits that belong
    /// to no step are arbitrary.
    #[inline(always)]
    fn root(&mut self, at: usize, mut block: Block) -> Block {
        let (alive, inner) = (&self.alive[at], &self.inner[at]);
        if at < self.short_blocks {
            for (hole, side, _) in &self.steps {
                block = fill(
                    BlockLogic::<false> { alive, inner, carry: &mut false },
                    *hole,
                    block,
                    side[at],
                );
            }
        } else {
            for (hole, side, carry) in &mut self.steps {
                block = fill(BlockLogic::<true> { alive, inner, carry }, *hole, block, side[at]);
            }
        }
        block
    }

    fn work(&self, blocks: usize) -> u64 {
        let step = if self.short_blocks < self.alive.len() { 3 * STEP_WORK } else { STEP_WORK };
        60 + blocks as u64 * (READ_WORK + step * self.steps.len() as u64)
    }
}

/// Applies an operator to one block, with `a` in its hole. The search has no past operators, which
/// would need the blocks in reverse order.
#[inline(always)]
fn fill(mut logic: impl Logic<Truth = Block>, hole: Hole, a: Block, side: Block) -> Block {
    match hole {
        Hole::Under(op) => op.apply(&mut logic, a),
        Hole::Left(op) => op.apply(&mut logic, a, side),
        Hole::Right(op) => op.apply(&mut logic, side, a),
    }
}
