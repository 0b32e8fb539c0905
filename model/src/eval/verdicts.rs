//! Computes a trace set's verdicts, in parallel.

use std::sync::Arc;

use rayon::prelude::*;

use super::error::EvalError;
use super::program::Program;
use super::sweep::Meter;
use crate::budget::Budget;
use crate::formula::{Arena, Formula, Node, NodeId};
use crate::traces::{Shard, Trace, TraceSet};

/// Under this many word operations, waking other threads costs more than it saves.
const PARALLEL_WORDS: usize = 1 << 19;
/// A sweep takes about as long as this many operators.
const SWEEP_COST: usize = 500;

/// Subformulae that were evaluated on one trace set, each with a bit for every step.
#[derive(Clone, Debug)]
pub struct Prepared(Vec<(Formula, Arc<[u64]>)>);

impl TraceSet {
    /// For each trace, whether it satisfies `formula`. The empty trace is read as one step where no
    /// proposition holds, and a proposition that the set does not know holds nowhere.
    pub fn verdicts(&self, formula: &Formula) -> Result<Vec<bool>, EvalError> {
        Ok(self.verdicts_of_each(std::slice::from_ref(formula))?.swap_remove(0))
    }

    /// [`Self::verdicts`] for several formulae. What they have in common is evaluated once.
    pub fn verdicts_of_each(&self, formulae: &[Formula]) -> Result<Vec<Vec<bool>>, EvalError> {
        let mut arena = Arena::new();
        let roots: Vec<_> = formulae.iter().map(|formula| arena.import(formula)).collect();
        self.verdicts_at(arena.nodes(), &roots)
    }

    /// [`Self::verdicts`] for the formulae at `roots` among `nodes`, which are all evaluated.
    pub fn verdicts_at(
        &self,
        nodes: &[Node],
        roots: &[NodeId],
    ) -> Result<Vec<Vec<bool>>, EvalError> {
        let program = Program::new(self, nodes, self.step_count(), None)?;
        let mut verdicts = vec![vec![false; self.len()]; roots.len()];
        let mut wanted_by = vec![Vec::new(); nodes.len()];
        for (formula, &root) in roots.iter().enumerate() {
            program.require_table(root)?;
            wanted_by[root as usize].push(formula);
        }

        // Each shard writes its own slice of every formula's verdicts.
        let mut jobs: Vec<(&Shard, Vec<&mut [bool]>)> =
            self.shards().iter().map(|shard| (shard, Vec::new())).collect();
        for all in &mut verdicts {
            let mut rest = all.as_mut_slice();
            for (shard, stretches) in &mut jobs {
                stretches.extend(rest.split_off_mut(..shard.len()));
            }
        }
        let cost = nodes.len() + SWEEP_COST * program.sweeps().count();
        self.run_all(jobs, cost, |(shard, mut stretches)| {
            let write = |node, table: &[u64]| {
                for &formula in &wanted_by[node as usize] {
                    let verdicts = stretches[formula].iter_mut().zip(shard.layout.verdicts(table));
                    verdicts.for_each(|(out, holds)| *out = holds);
                }
            };
            program.run(shard, write).map(|_| ())
        })?;
        Ok(verdicts)
    }

    /// Evaluates the predicates and named steps among `nodes` in advance, for
    /// [`Self::with_prepared`]. They are the only parts of a formula that can be slow, so this
    /// reports progress and can be cancelled.
    pub fn prepare(&self, nodes: &[Node], budget: &Budget) -> Result<Prepared, EvalError> {
        let mut program = Program::new(self, nodes, self.step_count(), None)?;
        let sweeps: Vec<_> = program.sweeps().collect();
        program.meter = Some(Meter::new(budget, sweeps.len() * self.step_count()));
        let shards = if sweeps.is_empty() { &[] } else { self.shards() };
        let tables = self.run_all(shards.iter().collect(), SWEEP_COST * sweeps.len(), |shard| {
            let mut tables = Vec::new();
            program.run(shard, |node, table| {
                tables.extend(sweeps.binary_search(&node).is_ok().then(|| table.to_vec()))
            })?;
            Ok(tables)
        })?;
        let mut prepared = Prepared(program.prepared().collect());
        for (index, &id) in sweeps.iter().enumerate() {
            let mut bits = vec![0; self.stored_steps().div_ceil(64)];
            shards
                .iter()
                .zip(&tables)
                .for_each(|(shard, it)| shard.pack(self, &it[index], &mut bits));
            prepared.0.push((Formula::reachable(nodes, id), bits.into()));
        }
        Ok(prepared)
    }

    /// The same traces, with the `prepared` results cached. Verdicts and explanations are then
    /// fast, also on selections from the returned set.
    #[must_use]
    pub fn with_prepared(&self, prepared: &Prepared) -> Self {
        let mut set = self.clone();
        Arc::make_mut(&mut set.prepared).extend(prepared.0.iter().cloned());
        set
    }

    /// Calls `visit` with each trace in order, and a function that says whether `formula` holds at
    /// a step.
    #[doc(hidden)]
    pub fn for_each_truth(
        &self,
        formula: &Formula,
        mut visit: impl FnMut(Trace<'_>, &dyn Fn(usize) -> bool),
    ) -> Result<(), EvalError> {
        let program = Program::new(self, formula.nodes(), self.step_count(), None)?;
        program.require_table(formula.root())?;
        for shard in self.shards() {
            program.run(shard, |node, table| {
                if node == formula.root() {
                    shard.traces(self).for_each(|(slot, trace)| {
                        visit(trace, &|step| shard.layout.get(table, slot, step))
                    });
                }
            })?;
        }
        Ok(())
    }

    /// Runs a job for each shard. `cost` is roughly the number of operators that each job
    /// evaluates.
    fn run_all<Job: Send, T: Send>(
        &self,
        jobs: Vec<Job>,
        cost: usize,
        run: impl Fn(Job) -> Result<T, EvalError> + Sync + Send,
    ) -> Result<Vec<T>, EvalError> {
        if self.step_count() / 64 * cost < PARALLEL_WORDS {
            return jobs.into_iter().map(run).collect();
        }
        // Collecting in order first gives the earliest error, whatever the number of threads.
        jobs.into_par_iter().map(run).collect::<Vec<_>>().into_iter().collect()
    }
}
