//! Grows patterns such as `F(a & X(b & ...))` and `F(a & X F(b & ...))` by beam search, one literal
//! at a time.
//!
//! A pattern grows at its front, so each step is one operation on the truth table of the rest. A
//! suffix of the true pattern holds on both classes until it is nearly complete. But it leaves more
//! steps (*room*) before it in the traces that contain the whole pattern, so half of the beam is
//! chosen by that measure.

use multiversion::multiversion;
use spoor_model::{Binary, Unary};

use super::reach::whole_traces;
use super::site::Scorer;
use super::tables::Tables;
use super::term::{Hole, Term, Token};
use crate::labels::Counts;

const LONGEST: usize = 24;
/// Growth ends after more than this many steps in a row that save no bits and lose some of the
/// wanted traces.
const PATIENCE: usize = 2;

/// The ways to put one literal before the rest: the operators in between, innermost first.
const NEXT: &[Unary] = &[Unary::Next];
const LATER: &[Unary] = &[Unary::Eventually, Unary::Next];
const SAME_OR_LATER: &[Unary] = &[Unary::Eventually];
const SAME: &[Unary] = &[];

/// Each family of links has its own beam, or the most permissive would crowd out the others.
pub(super) const FAMILIES: [&[&[Unary]]; 3] =
    [&[NEXT], &[LATER], &[NEXT, LATER, SAME_OR_LATER, SAME]];

/// One beam search.
pub(super) struct BeamSearch<'a> {
    pub scorer: &'a Scorer<'a>,
    /// The first steps of the traces that should have the pattern, and of those that should not.
    pub firsts: [&'a [u64]; 2],
    pub links: &'a [&'a [Unary]],
    /// The literals to build from.
    pub literals: &'a [u32],
    pub width: usize,
}

struct Extension {
    /// The index of what comes after the literal.
    rest: usize,
    literal: u32,
    bits: f64,
    /// How much more room the pattern leaves in the wanted traces than in the others, if it holds
    /// on nearly all wanted traces.
    room: Option<f64>,
}

impl BeamSearch<'_> {
    /// The work of one step of growth, for each pattern in the beam.
    pub(super) fn step_work(&self) -> u64 {
        (self.links.len() * self.literals.len()) as u64
            * (60 + 3 * self.scorer.sample.operator_work())
    }

    /// Runs the search, and returns every pattern that was in the beam, each under `F`.
    pub(super) fn run(&self, work: &mut u64, is_out_of_time: impl Fn(u64) -> bool) -> Vec<Term> {
        let sample = &self.scorer.sample;
        let steps = self.firsts.map(|firsts| whole_traces(&sample.layout, firsts));
        let masks = [self.firsts[0], self.firsts[1], &steps[0], &steps[1]];
        let totals = count_under(sample.layout.alive(), masks);
        let mut rests = vec![(Term::new(), sample.layout.alive().to_vec())];
        let (mut patterns, mut seen) = (Vec::new(), Tables::new(sample.words()));
        let (mut fewest, mut idle) = (f64::INFINITY, 0);
        for _ in 0..LONGEST {
            let mut extensions = Vec::new();
            for (rest, (_, table)) in rests.iter().enumerate() {
                *work += self.step_work() / self.links.len() as u64;
                if is_out_of_time(*work) {
                    return patterns;
                }
                self.extend(rest, table, masks, totals, &mut extensions);
            }
            let best =
                extensions.iter().fold(fewest, |fewest, extension| fewest.min(extension.bits));
            let is_alive = best < fewest
                || fewest > 0.0 && extensions.iter().any(|extension| extension.room.is_some());
            (fewest, idle) = (best, if is_alive { 0 } else { idle + 1 });
            if idle > PATIENCE {
                break;
            }
            let beam = self.select(extensions, &rests, &mut seen);
            patterns.extend(
                beam.iter().map(|(term, _)| Hole::Under(Unary::Eventually).fill(term, &[])),
            );
            rests = beam
                .iter()
                .flat_map(|pattern| self.links.iter().map(|link| self.link(pattern, link)))
                .collect();
        }
        patterns
    }

    fn extend(
        &self,
        rest: usize,
        table: &[u64],
        masks: [&[u64]; 4],
        totals: [usize; 4],
        out: &mut Vec<Extension>,
    ) {
        let sample = &self.scorer.sample;
        let all = Counts { positives: totals[0], negatives: totals[1] };
        let (mut pattern, mut somewhere) = (table.to_vec(), table.to_vec());
        for &literal in self.literals {
            sample.layout.binary(Binary::And, sample.literal(literal), table, &mut pattern);
            sample.layout.unary(Unary::Eventually, &pattern, &mut somewhere);
            let [positives, negatives, wanted_room, other_room] = count_under(&somewhere, masks);
            if positives > all.positives / 20 {
                let bits =
                    self.scorer.checkpoints.code.split_bits(Counts { positives, negatives }, all);
                let missed = 1.0 - positives as f64 / all.positives as f64;
                let lead = wanted_room as f64 / totals[2] as f64
                    - other_room as f64 / totals[3].max(1) as f64;
                out.push(Extension {
                    rest,
                    literal,
                    bits,
                    room: (missed < 0.15).then_some(lead - missed),
                });
            }
        }
    }

    /// The next beam: the best extensions with new tables, by each of the two measures.
    fn select(
        &self,
        mut extensions: Vec<Extension>,
        rests: &[(Term, Vec<u64>)],
        seen: &mut Tables,
    ) -> Vec<(Term, Vec<u64>)> {
        let (sample, mut beam) = (&self.scorer.sample, Vec::new());
        let mut take = |extensions: &[Extension]| {
            let new = extensions.iter().filter_map(|extension| {
                let ((rest, table), literal) =
                    (&rests[extension.rest], [Token::Literal(extension.literal)]);
                let mut pattern = table.clone();
                sample.layout.binary(
                    Binary::And,
                    sample.literal(extension.literal),
                    table,
                    &mut pattern,
                );
                let term = if rest.is_empty() {
                    literal.to_vec()
                } else {
                    Hole::Right(Binary::And).fill(rest, &literal)
                };
                seen.insert(&pattern).1.then_some((term, pattern))
            });
            beam.extend(new.take(self.width.div_ceil(2)));
        };
        extensions.sort_by(|a, b| a.bits.total_cmp(&b.bits));
        take(&extensions);
        extensions.retain(|extension| extension.room.is_some());
        extensions.sort_by(|a, b| b.room.partial_cmp(&a.room).unwrap_or(std::cmp::Ordering::Equal));
        take(&extensions);
        beam
    }

    fn link(&self, pattern: &(Term, Vec<u64>), link: &[Unary]) -> (Term, Vec<u64>) {
        link.iter().fold(pattern.clone(), |(term, table), &op| {
            let mut out = table.clone();
            self.scorer.sample.layout.unary(op, &table, &mut out);
            (Hole::Under(op).fill(&term, &[]), out)
        })
    }
}

/// Counts the set bits that `table` shares with each mask.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn count_under(table: &[u64], masks: [&[u64]; 4]) -> [usize; 4] {
    let mut counts = [0; 4];
    for (count, mask) in counts.iter_mut().zip(masks) {
        for (word, mask) in table.iter().zip(mask) {
            *count += (word & mask).count_ones() as usize;
        }
    }
    counts
}
