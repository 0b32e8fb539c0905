//! Evaluates terms at any step of each trace of a set.

use super::error::EvalError;
use super::program::Program;
use super::scalar::{Coercion, Scalar};
use super::sweep::Terms;
use crate::formula::{Arena, Formula};
use crate::traces::{Shard, Trace, TraceSet};

/// Iterates over the traces of one shard, in order.
pub(crate) struct Cursor<'a> {
    shard: &'a Shard,
    traces: Box<dyn Iterator<Item = (usize, Trace<'a>)> + 'a>,
    terms: Terms<'a>,
}

impl TraceSet {
    /// Calls `visit` with a cursor for each shard, in order. The cursors evaluate `terms`.
    pub(crate) fn read_terms(
        &self,
        terms: &[Formula],
        coercion: Coercion,
        mut visit: impl FnMut(&mut Cursor<'_>) -> Result<(), EvalError>,
    ) -> Result<(), EvalError> {
        let mut arena = Arena::new();
        let roots: Vec<_> = terms.iter().map(|term| arena.import(term)).collect();
        let program = Program::new(self, arena.nodes(), self.step_count(), None)?;
        self.shards().iter().try_for_each(|shard| {
            let tables = program.run(shard, |_, _| {})?;
            let terms = program.compiler(&tables).terms(&roots, coercion)?;
            visit(&mut Cursor { shard, traces: Box::new(shard.traces(self)), terms })
        })
    }
}

impl<'a> Cursor<'a> {
    pub(crate) fn next_trace(&mut self) -> Result<Option<Trace<'a>>, EvalError> {
        let Some((slot, trace)) = self.traces.next() else { return Ok(None) };
        self.terms.enter(trace, self.shard.layout.bit(slot, 0))?;
        Ok(Some(trace))
    }

    /// The value of each term at a step of the current trace. Ascending steps are fastest.
    pub(crate) fn at(&mut self, step: usize) -> impl Iterator<Item = Option<Scalar<'a>>> {
        self.terms.at(step)
    }
}
