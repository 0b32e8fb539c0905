//! Searches all formulae of one size top-down, from the root to the subformulae in the bank.
//!
//! All operators but `<->` are monotone in each operand. So a context can be pruned unless it
//! classifies every trace correctly with the *ideal* table in its hole: true all along the positive
//! traces and false along the negative ones, or the reverse under a negation. That test prunes most
//! contexts, and filters both operands of a binary operator before any pair is formed.

use std::sync::Arc;

use spoor_model::{Binary, Unary};

use super::bank::Bank;
use super::context::{Fillers, PathStep, exact_fillers};
use super::packed_traces::PackedTraces;
use super::reach;
use super::tables::Tables;
use super::term::{Hole, Language, Term};

/// A task tries at most this many pairs of operands itself, and otherwise splits them into new
/// tasks. The limit is lower if a table has more than [`LONG_TABLE`] words, so that no task
/// overruns a timeout by much.
const PAIRS_IN_A_TASK: usize = 20_000;
const LONG_TABLE: usize = 1024;
/// The approximate bytes that a queued task takes.
pub(super) const TASK_BYTES: usize = 100;

/// A part of the search: all ways to fill one context's hole with a formula of a given size.
#[derive(Clone)]
pub(super) struct Task {
    /// From the root down, each operator with the bank's id of its other operand.
    path: Vec<(Hole, u32)>,
    /// The size that is left for the hole.
    size: usize,
    /// The only formulae in the bank that can fill the hole, if they are known.
    among: Option<Arc<[u32]>>,
}

#[derive(Default)]
pub(super) struct TaskResult {
    /// A formula that separates the sample.
    pub found: Option<Term>,
    pub tasks: Vec<Task>,
    pub work: u64,
}

/// The state of the top-down search. It assumes that no separating formula is smaller than the size
/// being searched.
pub(super) struct TopDownSearch {
    pub sample: PackedTraces,
    pub bank: Bank,
    /// The ideal table, then its negation.
    ideals: Vec<u64>,
}

impl Task {
    pub(super) fn root(size: usize) -> Self {
        Self { path: Vec::new(), size, among: None }
    }

    fn under(&self, hole: Hole, side: u32, size: usize, among: Option<Arc<[u32]>>) -> Self {
        Self { path: [&self.path[..], &[(hole, side)]].concat(), size, among }
    }
}

impl TopDownSearch {
    pub(super) fn new(sample: PackedTraces, language: &Language) -> Self {
        let literals = 0..language.literals.len() as u32;
        let plain_first = literals.clone().step_by(2).chain(literals.skip(1).step_by(2));
        let ideals =
            sample.firsts.iter().flat_map(|firsts| reach::whole_traces(&sample.layout, firsts));
        Self { ideals: ideals.collect(), bank: Bank::new(&sample, language, plain_first), sample }
    }

    /// An upper bound on the bytes needed to run `task`, including the tasks that it creates.
    pub(super) fn bytes_to_run(&self, language: &Language, task: &Task) -> usize {
        if task.size <= self.bank.depth() {
            return 0;
        }
        let sides: usize =
            (1..=(task.size - 1) / 2).map(|size| self.bank.level(size).ids.len()).sum();
        sides * (self.sample.table_bytes() + language.binary_holes().count() * TASK_BYTES)
    }

    pub(super) fn run(&self, language: &Language, task: &Task) -> TaskResult {
        let mut outcome = TaskResult { work: 200, ..TaskResult::default() };
        if task.size <= self.bank.depth() {
            self.finish(task, &mut outcome);
            return outcome;
        }
        let steps = self.steps(task);
        let mut reach: Vec<_> =
            self.sample.firsts[0].iter().zip(&self.sample.firsts[1]).map(|(a, b)| a | b).collect();
        steps.iter().for_each(|&step| reach::narrow(&self.sample.layout, step, &mut reach));
        outcome.work += steps.len() as u64 * 3 * self.sample.operator_work();

        let above = task.path.last().map(|&(hole, _)| hole);
        let unary = language.operators.unary.iter().map(|&op| Hole::Under(op));
        for hole in unary.chain(language.binary_holes()) {
            if above.is_some_and(|above| is_redundant(above, hole)) || outcome.found.is_some() {
                continue;
            }
            if let Hole::Under(_) = hole {
                let below = task.under(hole, 0, task.size - 1, None);
                let steps = self.steps(&below);
                let is_viable = ideal(&steps).is_none_or(|id| {
                    let fillers = Fillers { tables: &self.ideals, heads: &[], ids: &[id] };
                    !exact_fillers(&self.sample, &steps, fillers, &mut outcome.work).is_empty()
                });
                outcome.tasks.extend(is_viable.then_some(below));
            } else {
                self.split(task, &steps, &reach, hole, &mut outcome);
            }
        }
        outcome
    }

    /// Tries a binary operator next, with its larger operand in `hole`.
    fn split(
        &self,
        task: &Task,
        steps: &[PathStep<'_>],
        reach: &[u64],
        hole: Hole,
        outcome: &mut TaskResult,
    ) {
        // Operands that agree at every step where they are read are interchangeable.
        let mut seen = Tables::new(self.sample.words());
        match hole {
            Hole::Right(Binary::And | Binary::Implies | Binary::Iff) => drop(seen.insert(reach)),
            Hole::Right(Binary::Or | Binary::Until | Binary::WeakUntil) => {
                seen.insert(&vec![0; reach.len()]);
            }
            _ => {}
        }
        let mut read = reach.to_vec();
        for side_size in 1..=(task.size - 1) / 2 {
            let size = task.size - 1 - side_size;
            if side_size == size && matches!(hole, Hole::Left(_)) {
                continue;
            }
            let mut sides = self.viable(steps, hole.opposite(), side_size, &mut outcome.work);
            outcome.work += sides.len() as u64 * 4 * self.sample.operator_work();
            sides.retain(|&side| {
                let side = &self.bank.tables[side];
                read.copy_from_slice(reach);
                reach::span(&self.sample.layout, PathStep { hole, side }, &mut read);
                read.iter_mut().zip(side).for_each(|(read, side)| *read &= side);
                seen.insert(&read).1
            });
            let among = (size <= self.bank.depth() && sides.len() > 1)
                .then(|| Arc::<[u32]>::from(self.viable(steps, hole, size, &mut outcome.work)));
            let pairs = among.as_ref().map_or(usize::MAX, |among| among.len() * sides.len());
            for side in sides.into_iter().filter(|_| pairs > 0) {
                let below = task.under(hole, side, size, among.clone());
                if pairs > PAIRS_IN_A_TASK / self.sample.words().div_ceil(LONG_TABLE) {
                    outcome.tasks.push(below);
                } else if outcome.found.is_none() {
                    self.finish(&below, outcome);
                }
            }
        }
    }

    /// The formulae of this size that could work in `hole`, if the other operand were ideal.
    fn viable(&self, steps: &[PathStep<'_>], hole: Hole, size: usize, work: &mut u64) -> Vec<u32> {
        let with = |hole, side| [steps, &[PathStep { hole, side }]].concat();
        let level = self.bank.level(size);
        match ideal(&with(hole.opposite(), &[])) {
            Some(id) => {
                let side = &self.ideals[id as usize * self.sample.words()..];
                exact_fillers(&self.sample, &with(hole, side), level, work)
            }
            None => level.ids.to_vec(),
        }
    }

    /// Fills the hole from the bank.
    fn finish(&self, task: &Task, outcome: &mut TaskResult) {
        let level = self.bank.level(task.size);
        let fillers = Fillers { ids: task.among.as_deref().unwrap_or(level.ids), ..level };
        let passed = exact_fillers(&self.sample, &self.steps(task), fillers, &mut outcome.work);
        outcome.found = passed.first().map(|&id| {
            let fill =
                |term: Term, &(hole, side): &(Hole, u32)| hole.fill(&term, &self.bank.term(side));
            task.path.iter().rev().fold(self.bank.term(id), fill)
        });
    }

    fn steps(&self, task: &Task) -> Vec<PathStep<'_>> {
        task.path
            .iter()
            .map(|&(hole, side)| PathStep { hole, side: &self.bank.tables[side] })
            .collect()
    }
}

/// Which of the two ideal tables is best for the hole, if the context is monotone.
fn ideal(steps: &[PathStep<'_>]) -> Option<u32> {
    steps.iter().try_fold(0, |ideal, step| match step.hole {
        Hole::Under(Unary::Not) | Hole::Left(Binary::Implies) => Some(ideal ^ 1),
        Hole::Left(Binary::Iff) | Hole::Right(Binary::Iff) => None,
        _ => Some(ideal),
    })
}

/// Whether `below` directly under `above` can be skipped, because it is equivalent to a smaller
/// formula or to one of the same size that is not skipped.
fn is_redundant(above: Hole, below: Hole) -> bool {
    use Unary::{Always, Eventually, Next, Not, WeakNext};
    let Hole::Under(above) = above else { return false };
    matches!(
        (above, below),
        (Not, Hole::Under(Not))
            | (Eventually, Hole::Under(Eventually | Next))
            | (Eventually, Hole::Left(Binary::Until) | Hole::Right(Binary::Until))
            | (Always, Hole::Under(Always | WeakNext | Eventually))
            | (Always, Hole::Left(Binary::Release) | Hole::Right(Binary::Release))
    )
}
