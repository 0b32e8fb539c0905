//! A range of traces packed together, with the tables of their propositions and comparisons.

use std::ops::Range;
use std::sync::OnceLock;

use super::{PropositionId, Test, Trace, TraceSet};
use crate::layout::Layout;

/// Steps in a shard: few enough that a formula's tables stay in the processor's cache.
const SHARD_STEPS: usize = 1 << 16;
/// Propositions whose tables are made in one pass over the steps.
const GROUP: usize = 32;
/// The number of symbols whose table offsets are precomputed for that pass.
const SYMBOLS: usize = 64;

#[derive(Debug)]
pub(crate) struct Shard {
    traces: Range<usize>,
    pub(crate) layout: Layout,
    groups: Vec<OnceLock<Vec<u64>>>,
}

impl Shard {
    pub(crate) fn new(set: &TraceSet, traces: Range<usize>) -> Self {
        let layout = Layout::new(traces.clone().map(|index| set.trace(index).len()));
        Self {
            traces,
            layout,
            groups: vec![OnceLock::new(); set.propositions().len().div_ceil(GROUP)],
        }
    }

    pub(crate) fn split(set: &TraceSet) -> Vec<Self> {
        let (mut shards, mut start, mut steps) = (Vec::new(), 0, 0);
        for trace in set.iter() {
            steps += trace.len().max(1);
            let end = trace.index() + 1;
            if steps >= SHARD_STEPS || end == set.len() {
                shards.push(Self::new(set, start..end));
                (start, steps) = (end, 0);
            }
        }
        shards
    }

    pub(crate) fn len(&self) -> usize {
        self.traces.len()
    }

    /// The shard's traces, each with its index in the layout.
    pub(crate) fn traces<'a>(
        &self,
        set: &'a TraceSet,
    ) -> impl Iterator<Item = (usize, Trace<'a>)> + use<'a> {
        self.traces.clone().map(|index| set.trace(index)).enumerate()
    }

    pub(crate) fn proposition(&self, set: &TraceSet, id: PropositionId) -> &[u64] {
        let (words, group) = (self.layout.words(), id as usize / GROUP);
        let tables = self.groups[group].get_or_init(|| {
            let members = GROUP.min(set.propositions().len() - group * GROUP);
            let mut tables = vec![0; members * words];
            // Most steps have exactly one event, so those symbols get a direct lookup.
            let single = |symbol| match *set.symbol(symbol) {
                [id] if id as usize / GROUP == group => Some(id as usize % GROUP * words),
                _ => None,
            };
            let starts: Vec<_> = (0..set.symbol_count().min(SYMBOLS) as u32).map(single).collect();
            for (slot, trace) in self.traces(set) {
                let bits = (0..=self.layout.bit(slot, 0)).rev();
                for (bit, &symbol) in bits.zip(trace.symbols()) {
                    let mut mark = |start: usize| tables[start + bit / 64] |= 1 << (bit % 64);
                    if let Some(&Some(start)) = starts.get(symbol as usize) {
                        mark(start);
                        continue;
                    }
                    let ids = set.symbol(symbol).iter().filter(|&&id| id as usize / GROUP == group);
                    ids.for_each(|&id| mark(id as usize % GROUP * words));
                }
            }
            tables
        });
        &tables[id as usize % GROUP * words..][..words]
    }

    /// Marks the steps whose bit is set in `bits`, which has one for each stored step of the set.
    pub(crate) fn unpack(&self, set: &TraceSet, bits: &[u64], out: &mut [u64]) {
        out.fill(0);
        for (slot, trace) in self.traces(set) {
            let first = self.layout.bit(slot, 0);
            for (step, at) in (trace.offset()..).take(trace.len()).enumerate() {
                out[(first - step) / 64] |=
                    (bits[at / 64] >> (at % 64) & 1) << ((first - step) % 64);
            }
        }
    }

    /// The reverse of [`Self::unpack`].
    pub(crate) fn pack(&self, set: &TraceSet, table: &[u64], bits: &mut [u64]) {
        for (slot, trace) in self.traces(set) {
            for (step, at) in (trace.offset()..).take(trace.len()).enumerate() {
                bits[at / 64] |= u64::from(self.layout.get(table, slot, step)) << (at % 64);
            }
        }
    }

    /// Marks the steps at which `test` holds.
    pub(crate) fn comparison(&self, set: &TraceSet, test: &Test<'_>, out: &mut [u64]) {
        out.fill(0);
        for (slot, trace) in self.traces(set) {
            let (first, for_trace) = (self.layout.bit(slot, 0), test.holds_for(trace));
            if trace.is_empty() && for_trace {
                self.layout.set(out, slot, 0);
            }
            let mut word = 0;
            for (index, step) in trace.steps().enumerate() {
                let bit = first - index;
                word |= u64::from(test.holds_at(step).unwrap_or(for_trace)) << (bit % 64);
                if bit % 64 == 0 || index + 1 == trace.len() {
                    out[bit / 64] |= std::mem::take(&mut word);
                }
            }
        }
    }
}
