//! How many propositions, comparisons and steps the memory cap and the budget have room for.
//!
//! An atom's table has one bit a step. The tables on all the traces get a quarter of the memory at
//! most. The rest goes in halves to the prover and to a round, and the tables of a sample's literals
//! take at most a quarter of either half. Nothing here depends on the machine or on the threads.

use spoor_model::{Budget, TraceSet};

/// The first sample has this many steps, if the data and the budget have them.
pub(super) const FIRST_STEPS: usize = 40_000;
/// The work of testing one value of an attribute against all the comparisons on it.
pub(super) const VALUE_WORK: u64 = 100;
/// The work and the bytes, for one value, of choosing the comparisons to start with.
pub(super) const GUESS_WORK: u64 = 300;
const GUESS_BYTES: usize = 400;

/// This many atoms are kept, and this many values looked at, however little room there is.
const FEWEST_ATOMS: usize = 16;
const FEWEST_VALUES: usize = 10_000;
/// Up to this many attributes may take five times the usual share of the work.
const FEW_ATTRIBUTES: usize = 32;
/// A smaller budget is planned for as if it were this large, so that small data is always used whole.
const LEAST_WORK: u64 = 200_000_000;
/// The bytes that a literal takes beside its tables.
const LITERAL_BYTES: usize = 500;
/// One unit of work packs and ranks this many steps of one literal.
const STEPS_A_UNIT: u64 = 3;

/// The most propositions whose tables on this many steps fit in their part of `memory`.
pub(super) fn propositions(memory: usize, steps: usize) -> usize {
    (memory / 4 / steps.div_ceil(8).max(1)).max(FEWEST_ATOMS)
}

/// What is left of `memory` beside the tables of all the propositions of `traces`.
pub(super) fn spare_memory(memory: usize, traces: &TraceSet) -> usize {
    memory - (traces.propositions().len() * traces.step_count() / 8).min(memory / 4)
}

/// The most steps in a sample for which the tables of this many literals fit in `memory`.
pub(super) fn steps_in_memory(memory: usize, literals: usize) -> usize {
    memory / (literals + LITERAL_BYTES)
}

/// The most steps of `traces` in a sample that takes a quarter of `work` to pack.
pub(super) fn steps_in_budget(work: u64, literals: usize, traces: &TraceSet) -> usize {
    let values = VALUE_WORK * attribute_values(traces) as u64 / traces.step_count().max(1) as u64;
    (work / 4 / (literals as u64 / STEPS_A_UNIT + values).max(1)) as usize
}

/// How many values of attributes `traces` have. One of a whole trace also counts at every eighth
/// step, since its result is copied to all the steps.
pub(super) fn attribute_values(traces: &TraceSet) -> usize {
    if traces.attribute_names().len() == 0 {
        return 0;
    }
    let on_steps = traces.iter().flat_map(|trace| trace.steps()).map(|it| it.attributes().count());
    let on_traces = traces.iter().map(|trace| trace.attributes().count() * (1 + trace.len() / 8));
    on_steps.chain(on_traces).sum()
}

/// The room for a search on two classes of traces.
pub(super) struct Capacity {
    memory: usize,
    work: u64,
    steps: usize,
    /// The most steps that the first sample can have, as it takes whole traces of both classes.
    sample_steps: usize,
}

impl Capacity {
    pub(super) fn new(classes: [&TraceSet; 2], memory: usize, budget: &Budget) -> Self {
        let longest = |set: &TraceSet| set.iter().map(|trace| trace.len()).max().unwrap_or(0);
        let steps = classes.iter().map(|set| set.step_count()).sum::<usize>().max(1);
        let sample_steps = steps.min(FIRST_STEPS + classes.map(longest).iter().sum::<usize>());
        Self { memory, work: budget.total().max(LEAST_WORK), steps, sample_steps }
    }

    pub(super) fn atoms_in_memory(&self) -> usize {
        (self.memory / 2 / (self.sample_steps + 8 * LITERAL_BYTES)).max(FEWEST_ATOMS)
    }

    /// The most atoms for which the first sample takes a quarter of the budget to pack.
    pub(super) fn atoms_in_budget(&self) -> usize {
        ((self.work / 8 * STEPS_A_UNIT / self.sample_steps as u64) as usize).max(FEWEST_ATOMS)
    }

    /// How many of `attributes`, with this many `values` in all, a sample can test in a tenth of the
    /// budget.
    pub(super) fn attributes(&self, attributes: usize, values: usize) -> usize {
        let in_sample = values as f64 * self.sample_steps as f64 / self.steps as f64;
        let share = self.work as f64 / 10.0 / (VALUE_WORK as f64 * in_sample.max(1.0));
        let affordable = |times: f64| (times * share * attributes as f64) as usize;
        affordable(1.0).max(affordable(5.0).clamp(1, FEW_ATTRIBUTES))
    }

    /// The most values of attributes from which the first comparisons are chosen.
    pub(super) fn guessed_values(&self) -> usize {
        ((self.work / 6 / GUESS_WORK) as usize).min(self.memory / GUESS_BYTES).max(FEWEST_VALUES)
    }
}
