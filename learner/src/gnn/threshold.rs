//! The default read-out, which interprets each row as the threshold function that it computes.
//!
//! If the earlier rows are 0 or 1, then whether a row's sum exceeds a threshold (its *level*) is a
//! Boolean function of those rows at this step and the next. A row's weight on its own next value
//! is never negative, so the row is exactly `hold U goal`: `goal` says that the sum exceeds the
//! level without that weight, and `hold` that it does so with it.

use spoor_model::{Binary, Unary};

use super::circuit::{Circuit, FALSE, Id, TRUE, Term};
use super::network::{Entry, Network};

/// How many of a row's largest weights are read. The smaller ones are replaced by their mean
/// effect.
const HEAVIEST: usize = 6;

/// A formula and its negation.
#[derive(Clone, Copy)]
pub(super) struct Signed {
    pub holds: Id,
    pub fails: Id,
}

/// A term that adds `weight` to a row's sum where `formula` holds, which is at this `share` of
/// steps.
struct Vote {
    weight: f32,
    formula: Signed,
    share: f32,
}

/// Reads every row, inputs included. A free row holds where its sum is above its level.
pub(super) fn read(network: &Network, circuit: &mut Circuit<'_>, levels: &[f32]) -> Vec<Signed> {
    let mut rows: Vec<_> = (0..network.inputs)
        .map(|input| signed(circuit, [], |[]| Term::Input(input, true)))
        .collect();
    for (row, level) in network.free_rows().zip(levels) {
        let mut need = level - network[(row, Entry::Bias)];
        let mut votes = Vec::new();
        for entry in Network::entries(row) {
            let weight = network[(row, entry)];
            let Signed { holds, fails } = match entry {
                _ if weight == 0.0 => continue,
                Entry::Now(j) => rows[j],
                Entry::Next(j) if j < row => {
                    signed(circuit, [rows[j]], |[j]| Term::Unary(Unary::Next, j))
                }
                _ => continue,
            };
            // A negative weight on a formula equals a positive weight on its negation, minus a
            // constant.
            let (holds, fails) = if weight < 0.0 { (fails, holds) } else { (holds, fails) };
            need -= weight.min(0.0);
            let (weight, share) = (weight.abs(), circuit.sample.share(circuit.table(holds)));
            if share == 0.0 || share == 1.0 {
                need -= weight * share;
            } else {
                votes.push(Vote { weight, formula: Signed { holds, fails }, share });
            }
        }
        votes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let (votes, light) = votes.split_at(HEAVIEST.min(votes.len()));
        need -= light.iter().map(|vote| vote.weight * vote.share).sum::<f32>();

        let own = network[(row, Entry::Next(row))].max(0.0);
        let goal = exceeds(circuit, votes, need, f32::INFINITY);
        let hold = exceeds(circuit, votes, need - own, own);
        let mut both = circuit.table(hold.holds).iter().zip(circuit.table(goal.holds));
        rows.push(if both.all(|(hold, goal)| hold & !goal == 0) {
            goal
        } else {
            signed(circuit, [hold, goal], |[hold, goal]| Term::Binary(Binary::Until, hold, goal))
        });
    }
    rows
}

/// The formula for where the votes add up to more than `need`. A set of votes that exceeds `need`
/// by more than `margin` is left out, as the goal covers it. The recursion is no deeper than
/// [`HEAVIEST`].
fn exceeds(circuit: &mut Circuit<'_>, votes: &[Vote], need: f32, margin: f32) -> Signed {
    if need < 0.0 {
        return constant(need + margin >= 0.0);
    }
    let reachable = votes.iter().map(|vote| vote.weight).sum::<f32>() > need;
    let (true, [first, rest @ ..]) = (reachable, votes) else { return constant(false) };
    let with = exceeds(circuit, rest, need - first.weight, margin);
    let without = exceeds(circuit, rest, need, margin);
    if circuit.table(with.holds) == circuit.table(without.holds) {
        return without;
    }
    let with = signed(circuit, [first.formula, with], |[a, b]| Term::Binary(Binary::And, a, b));
    signed(circuit, [with, without], |[a, b]| Term::Binary(Binary::Or, a, b))
}

fn constant(truth: bool) -> Signed {
    if truth { Signed { holds: TRUE, fails: FALSE } } else { Signed { holds: FALSE, fails: TRUE } }
}

fn signed<const N: usize>(
    circuit: &mut Circuit<'_>,
    operands: [Signed; N],
    term: impl Fn([Id; N]) -> Term,
) -> Signed {
    Signed {
        holds: circuit.add(term(operands.map(|operand| operand.holds))),
        fails: circuit.add(term(operands.map(|operand| operand.fails)).dual()),
    }
}
