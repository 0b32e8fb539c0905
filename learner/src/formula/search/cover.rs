//! Boolean set cover, which combines whole formulae with `&` and `|`, using only their verdicts.
//!
//! A verdict takes one bit per trace, so the parts can come from a library far larger than
//! rewriting could try.

use std::ops::Range;

use multiversion::multiversion;

use super::context::PathStep;
use super::packed_traces::PackedTraces;
use super::pool::Scored;
use super::site::Site;
use super::tables::Tables;
use super::term::{Hole, LARGEST, Term};
use crate::labels::{Counts, LabelCode};

/// The approximate bytes that a term takes, not counting its verdicts.
const TERM_BYTES: usize = 300;
/// The library has room for this many terms, however little memory there is.
const FEWEST_TERMS: usize = 256;

/// The smallest known term for each of many vectors of verdicts.
pub(super) struct Library {
    verdicts: Tables,
    terms: Vec<Term>,
    /// The maximum number of terms.
    capacity: usize,
}

/// A place to insert a part, with the root's truth tables for when the part is false and when it is
/// true.
pub(super) struct InsertionPoint {
    /// The operator that joins the part to the site's subformula, or `None` to replace the
    /// subformula.
    join: Option<Hole>,
    pub outcomes: [Vec<u64>; 2],
}

impl Library {
    pub(super) fn new(sample: &PackedTraces, memory: usize) -> Self {
        let words = sample.verdict_words().1;
        let capacity = (memory / (8 * words + TERM_BYTES)).max(FEWEST_TERMS);
        Self { verdicts: Tables::new(words), terms: Vec::new(), capacity }
    }

    pub(super) fn len(&self) -> usize {
        self.terms.len()
    }

    pub(super) fn add(&mut self, Scored { term, verdicts, .. }: &Scored) {
        if self.len() >= self.capacity {
            return;
        }
        match self.verdicts.insert(verdicts) {
            (_, true) => self.terms.push(term.clone()),
            (id, false) if term.len() < self.terms[id as usize].len() => {
                self.terms[id as usize].clone_from(term)
            }
            _ => {}
        }
    }
}

/// The places for a part at a site that has only Boolean operators above it.
pub(super) fn insertion_points(site: &mut Site<'_>) -> Vec<InsertionPoint> {
    let (parent, scorer) = (site.parent, site.scorer);
    let joins = scorer.language.binary_holes().filter(|hole| hole.is_boolean()).map(Some);
    let constants = [&vec![0; scorer.sample.words()], scorer.sample.layout.alive()];
    let point = |join: Option<Hole>| {
        let mut steps = parent.context(site.node);
        steps.extend(join.map(|hole| PathStep { hole, side: parent.table(site.node) }));
        InsertionPoint { join, outcomes: constants.map(|constant| site.through(&steps, constant)) }
    };
    joins.chain([None]).map(point).collect()
}

/// Tries every part of the library in each of the site's insertion points.
pub(super) fn cover(site: &mut Site<'_>, library: &Library) {
    let (sample, here) = (&site.scorer.sample, site.parent.part(site.node));
    for InsertionPoint { join, outcomes } in insertion_points(site) {
        let outcomes = outcomes.map(|table| sample.verdicts(&table));
        if outcomes[0] == outcomes[1] || site.is_out_of_time() {
            continue;
        }
        let added = join.map_or(0, |_| here.len() + 1);
        let limits: Vec<_> = (0..=LARGEST).map(|size| site.limit(size + added)).collect();
        let mut passed = scan(
            library,
            &outcomes,
            sample.verdict_words().0,
            &site.scorer.checkpoints.code,
            &limits,
        );
        site.work +=
            (library.len() * (14 + outcomes[0].len()) + 4 * sample.counts.sum() + 2000) as u64;

        let size = |id: u32| library.terms[id as usize].len();
        passed.sort_by_key(|&(id, _)| size(id));
        let mut fewest = f64::INFINITY;
        for same_size in passed.chunk_by(|a, b| size(a.0) == size(b.0)) {
            // A part is of interest only if it does better than all smaller ones.
            let better: Vec<_> =
                same_size.iter().copied().filter(|&(_, bits)| bits < fewest).collect();
            fewest = better.iter().fold(fewest, |fewest, &(_, bits)| fewest.min(bits));
            site.keep(better, |id| {
                let part = &library.terms[id as usize];
                join.map_or_else(|| part.clone(), |hole| hole.fill(part, here))
            });
        }
    }
}

/// The parts with which the labels take fewer bits than the limit for the part's size, each with
/// its bits.
#[multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+avx512vpopcntdq+popcnt",
    "x86_64+popcnt"
))]
fn scan(
    library: &Library,
    outcomes: &[Vec<u64>; 2],
    positive_words: usize,
    code: &LabelCode,
    limits: &[f64],
) -> Vec<(u32, f64)> {
    let [without, with] = outcomes;
    let mut passed = Vec::new();
    for (id, part) in library.verdicts.flat.chunks_exact(with.len()).enumerate() {
        let limit = limits.get(library.terms[id].len()).copied().unwrap_or(0.0);
        if limit <= 0.0 {
            continue;
        }
        let count = |words: Range<usize>| {
            let outcomes = with[words.clone()].iter().zip(&without[words.clone()]);
            let holds =
                |(part, (with, without)): (&u64, (&u64, &u64))| part & with | !part & without;
            part[words].iter().zip(outcomes).map(|words| holds(words).count_ones() as usize).sum()
        };
        let (positives, negatives) = (count(0..positive_words), count(positive_words..with.len()));
        let bits = code.bits(Counts { positives, negatives });
        if bits < limit {
            passed.push((id as u32, bits));
        }
    }
    passed
}
