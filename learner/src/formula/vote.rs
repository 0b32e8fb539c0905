//! Chooses among nearly tied formulae by a weighted vote.
//!
//! Under heavy noise, many formulae explain the labels about equally well, and which has the
//! shortest description is largely luck. The formula that agrees most with the others does better
//! on new traces.

use spoor_model::Formula;

use super::data::Data;
use super::finalists::Finalist;

/// The maximum number of voters. A voter may be at most [`BEHIND`] bits worse than the best.
const VOTERS: usize = 30;
const BEHIND: f64 = 16.0;
/// A vote's weight halves for every this many bits that its formula is behind the best.
const HALVING: f64 = 2.0;
/// For each bit that a candidate is behind, it must agree with this much larger a share of the
/// votes.
const HANDICAP: f64 = 0.0002;
/// The approximate number of steps on which verdicts are compared.
const STEPS: usize = 100_000;

/// The index of the winner in `ranked`, which is sorted by description length.
pub(super) fn winner(ranked: &[&Finalist], data: &Data) -> usize {
    let behind = |at: usize| ranked[at].bits - ranked[0].bits;
    let close = (0..ranked.len().min(4 * VOTERS)).take_while(|&at| behind(at) <= BEHIND);
    let formulae: Vec<Formula> = close.map(|at| ranked[at].formula.clone()).collect();
    let stride = data.traces.step_count().div_ceil(STEPS).max(1);
    let traces = data.traces.select((0..data.traces.len()).step_by(stride));
    let verdicts = traces.verdicts_of_each(&formulae).expect("they were evaluated before");

    let is_first = |&at: &usize| !verdicts[..at].contains(&verdicts[at]);
    let voters: Vec<_> = (0..verdicts.len()).filter(is_first).take(VOTERS).collect();
    let (mut accepting, mut total) = (vec![0.0; traces.len()], 0.0);
    for &voter in &voters {
        let weight = libm::exp2(-behind(voter) / HALVING);
        total += weight;
        for (sum, &holds) in accepting.iter_mut().zip(&verdicts[voter]) {
            *sum += if holds { weight } else { 0.0 };
        }
    }
    let loss = |at: usize| {
        let against = |(&sum, &holds): (&f64, &bool)| if holds { total - sum } else { sum };
        let dissent: f64 = accepting.iter().zip(&verdicts[at]).map(against).sum();
        dissent / (total * traces.len() as f64) + HANDICAP * behind(at)
    };
    let candidates =
        voters.into_iter().filter(|&at| ranked[at].is_significant == ranked[0].is_significant);
    candidates.min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap_or(0)
}
