//! The time and the memory that building a formula may take.

use spoor_model::{Formula, Node};

use crate::formula::data::Data;
use crate::formula::meter::{Deadline, Meter};
use crate::work;

/// The approximate bytes that one node of the formula takes while it is built, evaluated and kept.
const NODE_BYTES: usize = 300;
/// The approximate number of steps that one thread of the evaluator works on at a time.
const SHARD_STEPS: usize = 1 << 16;
/// This many bytes are allowed, however little memory there is.
const LEAST_MEMORY: usize = 1 << 20;

pub(in crate::formula) struct Limits {
    pub(super) deadline: Deadline,
    memory: usize,
    /// Whether something was refused for lack of memory.
    pub is_memory_reached: bool,
}

impl Limits {
    pub(in crate::formula) fn new(deadline: Deadline, memory: usize) -> Self {
        Self { deadline, memory: memory.max(LEAST_MEMORY), is_memory_reached: false }
    }

    pub(super) fn allow_bytes(&mut self, bytes: usize) -> bool {
        self.is_memory_reached |= bytes > self.memory;
        bytes <= self.memory
    }

    /// Whether there is the memory to hold this many nodes, and the time to evaluate them.
    pub(super) fn allow_nodes(&mut self, nodes: usize, data: &Data, meter: &Meter<'_>) -> bool {
        let work = work::operators(nodes, &data.traces)
            + (data.reads.named().len().min(1) * nodes * data.traces.step_count()) as u64;
        self.allow_bytes(nodes * NODE_BYTES)
            && !meter.would_pass(self.deadline, work)
            && meter.budget.has_time_for(work)
    }

    /// Like [`Self::allow_nodes`], but it also counts the tables that evaluating `formula` holds.
    pub(super) fn allow(&mut self, formula: &Formula, data: &Data, meter: &Meter<'_>) -> bool {
        let longest = data.traces.iter().map(|trace| trace.len()).max().unwrap_or(0);
        // The answer must not depend on the number of threads, so this assumes two.
        let steps = data.traces.step_count().min(2 * (SHARD_STEPS + longest));
        self.allow_bytes(live_tables(formula) * steps / 8)
            && self.allow_nodes(formula.nodes().len(), data, meter)
    }
}

/// The most tables that are needed at once, if each is dropped after its last use.
fn live_tables(formula: &Formula) -> usize {
    // For each node, the number of its users that have not been evaluated yet.
    let mut users = vec![0usize; formula.nodes().len()];
    formula.nodes().iter().flat_map(Node::operands).for_each(|id| users[id as usize] += 1);
    let (mut live, mut most) = (0, 0);
    for node in formula.nodes() {
        live += 1;
        most = most.max(live);
        for id in node.operands() {
            users[id as usize] -= 1;
            live -= usize::from(users[id as usize] == 0);
        }
    }
    most
}
