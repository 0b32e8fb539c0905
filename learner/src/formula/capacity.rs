//! How many events, attributes and steps fit in the memory cap and the budget.
//!
//! An atom's truth table has one bit per step. The tables over all the traces get at most a quarter
//! of the memory. The prover and a round each get half of the rest, and the tables of a sample's
//! literals take at most a quarter of either half. Nothing here depends on the machine or on the
//! number of threads.

use spoor_model::{Budget, TraceSet};

/// The first sample has this many steps, if the data and the budget have them.
pub(super) const FIRST_STEPS: usize = 40_000;
/// The work of copying one value of an attribute.
const COPY_WORK: u64 = 100;

/// This many events are kept, however little room there is.
const FEWEST_ATOMS: usize = 16;
/// A smaller budget is planned for as if it were this large, so that small data is always used
/// whole.
const LEAST_WORK: u64 = 200_000_000;
/// The bytes that a literal takes, not counting its tables.
const LITERAL_BYTES: usize = 500;
/// One unit of work packs and ranks this many steps of one literal.
const STEPS_A_UNIT: u64 = 3;

/// The most propositions whose tables on this many steps fit in their part of `memory`.
pub(super) fn propositions(memory: usize, steps: usize) -> usize {
    (memory / 4 / steps.div_ceil(8).max(1)).max(FEWEST_ATOMS)
}

/// The part of `memory` left after the tables of all the propositions of `traces`.
pub(super) fn spare_memory(memory: usize, traces: &TraceSet) -> usize {
    memory - (traces.propositions().len() * traces.step_count() / 8).min(memory / 4)
}

/// The most steps in a sample for which the tables of this many literals fit in `memory`.
pub(super) fn steps_in_memory(memory: usize, literals: usize) -> usize {
    memory / (literals + LITERAL_BYTES)
}

/// The largest sample, in steps, that a quarter of `work` can pack. `step_work` is the work per
/// step of the atoms that are not events.
pub(super) fn steps_in_budget(work: u64, literals: usize, step_work: u64) -> usize {
    (work / 4 / (literals as u64 / STEPS_A_UNIT + step_work).max(1)) as usize
}

/// The number of attribute values in `traces`.
pub(super) fn attribute_values(traces: &TraceSet) -> usize {
    if traces.attribute_names().len() == 0 {
        return 0;
    }
    let on_steps = traces.iter().flat_map(|trace| trace.steps()).map(|it| it.attributes().count());
    on_steps.chain(traces.iter().map(|trace| trace.attributes().count())).sum()
}

/// The work to plan for.
pub(super) fn work(budget: &Budget) -> u64 {
    budget.total().max(LEAST_WORK)
}

/// The memory and work available for a search on two classes of traces.
pub(super) struct Capacity {
    memory: usize,
    pub work: u64,
    /// The most steps that the first sample can have, as it takes whole traces of both classes.
    sample_steps: usize,
}

impl Capacity {
    pub(super) fn new(classes: [&TraceSet; 2], memory: usize, budget: &Budget) -> Self {
        let longest = |set: &TraceSet| set.iter().map(|trace| trace.len()).max().unwrap_or(0);
        let steps = classes.iter().map(|set| set.step_count()).sum::<usize>().max(1);
        let sample_steps = steps.min(FIRST_STEPS + classes.map(longest).iter().sum::<usize>());
        Self { memory, work: work(budget), sample_steps }
    }

    pub(super) fn atoms_in_memory(&self) -> usize {
        (self.memory / 2 / (self.sample_steps + 8 * LITERAL_BYTES)).max(FEWEST_ATOMS)
    }

    /// The most atoms for which the first sample takes a quarter of the budget to pack.
    pub(super) fn atoms_in_budget(&self) -> usize {
        ((self.work / 8 * STEPS_A_UNIT / self.sample_steps as u64) as usize).max(FEWEST_ATOMS)
    }

    /// The most values of attributes that a fifth of the budget can copy.
    pub(super) fn copied_values(&self) -> usize {
        (self.work / 5 / COPY_WORK) as usize
    }
}
