//! The evaluator: every operator is word arithmetic on packed tables.

mod kernels;
mod layout;
mod program;
mod shard;
mod window;

pub use layout::Layout;
use program::Program;
use rayon::prelude::*;
pub(crate) use shard::Shard;
pub(crate) use window::read_clock;

use crate::{Arena, Formula, Node, NodeId, PropositionId, Trace, TraceSet};

/// Under this many word operations, waking other threads costs more than it saves.
const PARALLEL_WORDS: usize = 1 << 19;

/// A time bound met a gap of unknown length.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a time bound needs times, but step {} of trace {trace} has none", step + 1)]
#[non_exhaustive]
pub struct MissingTime {
    /// The trace's [`Trace::title`].
    pub trace: String,
    /// The step's index, from 0.
    pub step: usize,
}

impl TraceSet {
    /// For each trace, whether it satisfies `formula`. The empty trace is read as one step where no
    /// proposition holds, and a proposition that the set does not know holds nowhere.
    pub fn verdicts(&self, formula: &Formula) -> Result<Vec<bool>, MissingTime> {
        Ok(self.verdicts_of_each(std::slice::from_ref(formula))?.swap_remove(0))
    }

    /// [`Self::verdicts`] for several formulae. What they have in common is evaluated once.
    pub fn verdicts_of_each(&self, formulae: &[Formula]) -> Result<Vec<Vec<bool>>, MissingTime> {
        let mut arena = Arena::new();
        let roots: Vec<_> = formulae.iter().map(|formula| arena.import(formula)).collect();
        self.verdicts_at(arena.nodes(), &roots)
    }

    /// [`Self::verdicts`] for the formulae at `roots` among `nodes`, which are all evaluated.
    pub fn verdicts_at(
        &self,
        nodes: &[Node],
        roots: &[NodeId],
    ) -> Result<Vec<Vec<bool>>, MissingTime> {
        let mut verdicts = vec![vec![false; self.len()]; roots.len()];
        let mut wanted_by = vec![Vec::new(); nodes.len()];
        roots
            .iter()
            .enumerate()
            .for_each(|(formula, &root)| wanted_by[root as usize].push(formula));

        // Each shard writes its own stretch of every formula's verdicts.
        let mut jobs: Vec<(&Shard, Vec<&mut [bool]>)> =
            self.shards().iter().map(|shard| (shard, Vec::new())).collect();
        for all in &mut verdicts {
            let mut rest = all.as_mut_slice();
            for (shard, stretches) in &mut jobs {
                stretches.extend(rest.split_off_mut(..shard.len()));
            }
        }
        let program = Program::new(self, nodes, self.step_count());
        let run = |(shard, mut stretches): (&Shard, Vec<&mut [bool]>)| {
            program.run(shard, |node, table| {
                for &formula in &wanted_by[node as usize] {
                    stretches[formula]
                        .iter_mut()
                        .zip(shard.layout.verdicts(table))
                        .for_each(|(out, holds)| *out = holds);
                }
            })
        };
        if self.step_count() / 64 * nodes.len() < PARALLEL_WORDS {
            jobs.into_iter().try_for_each(run)?;
        } else {
            // Collected in order first, so that the error is the earliest one on any number of threads.
            jobs.into_par_iter()
                .map(run)
                .collect::<Vec<_>>()
                .into_iter()
                .collect::<Result<(), _>>()?;
        }
        Ok(verdicts)
    }

    /// Shows `visit` each trace in order, with a function from a step to whether `formula` holds there.
    #[doc(hidden)]
    pub fn for_each_truth(
        &self,
        formula: &Formula,
        mut visit: impl FnMut(Trace<'_>, &dyn Fn(usize) -> bool),
    ) -> Result<(), MissingTime> {
        let program = Program::new(self, formula.nodes(), self.step_count());
        self.shards().iter().try_for_each(|shard| {
            program.run(shard, |node, table| {
                if node == formula.root() {
                    shard.traces(self).for_each(|(slot, trace)| {
                        visit(trace, &|step| shard.layout.get(table, slot, step))
                    });
                }
            })
        })
    }

    fn shards(&self) -> &[Shard] {
        self.heads.shards.get_or_init(|| Shard::split(self))
    }
}

/// Some traces of a set in one [`Layout`], for code that works on tables.
pub struct Packed<'a> {
    set: &'a TraceSet,
    shard: Shard,
}

impl<'a> Packed<'a> {
    pub fn new(set: &'a TraceSet) -> Self {
        Self { set, shard: Shard::new(set, 0..set.len()) }
    }

    /// Just this trace, as trace 0 of the layout.
    pub fn one(trace: Trace<'a>) -> Self {
        Self { set: trace.set(), shard: Shard::new(trace.set(), trace.index()..trace.index() + 1) }
    }

    /// These traces, numbered from 0 in the layout.
    pub fn range(set: &'a TraceSet, traces: std::ops::Range<usize>) -> Self {
        Self { set, shard: Shard::new(set, traces) }
    }

    /// Writes the table of an operator, given the `table` of each of its operands.
    pub fn apply<'t>(
        &self,
        operator: &Node,
        table: impl Fn(NodeId) -> &'t [u64],
        out: &mut [u64],
    ) -> Result<(), MissingTime> {
        program::apply(self.set, &self.shard, operator, table, out)
    }

    pub fn layout(&self) -> &Layout {
        &self.shard.layout
    }

    pub fn proposition(&self, id: PropositionId) -> &[u64] {
        self.shard.proposition(self.set, id)
    }

    pub fn table(&self, formula: &Formula) -> Result<Vec<u64>, MissingTime> {
        let mut root = Vec::new();
        self.program(formula).run(&self.shard, |node, table| {
            if node == formula.root() {
                root = table.to_vec();
            }
        })?;
        Ok(root)
    }

    /// The table of each of the formula's nodes.
    pub fn tables(&self, formula: &Formula) -> Result<Vec<Vec<u64>>, MissingTime> {
        self.tables_where(formula, |_| true)
    }

    /// Like [`Self::tables`], with an empty table for each node that is not `wanted`.
    pub(crate) fn tables_where(
        &self,
        formula: &Formula,
        wanted: impl Fn(NodeId) -> bool,
    ) -> Result<Vec<Vec<u64>>, MissingTime> {
        let mut tables = Vec::new();
        self.program(formula).run(&self.shard, |node, table| {
            tables.push(if wanted(node) { table.to_vec() } else { Vec::new() })
        })?;
        Ok(tables)
    }

    fn program(&self, formula: &'a Formula) -> Program<'a> {
        Program::new(self.set, formula.nodes(), 64 * self.layout().words())
    }
}
