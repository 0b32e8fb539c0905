//! Trace sets: columns of interned ids, with views of one trace and one step.

mod attributes;
mod builder;
mod column;
mod events;
mod rows;
mod select;
mod view;
mod vocabulary;

use std::sync::{Arc, OnceLock};

pub use builder::{TraceInfo, TraceSetBuilder};
pub use column::Column;
pub use events::Events;
pub use rows::Names;
use rows::Rows;
pub use view::{Step, Trace};
use vocabulary::Vocabulary;

use crate::eval::Shard;

/// A duration in nanoseconds, or an instant in nanoseconds since 1970.
pub type Nanos = i64;
/// A proposition's index in [`TraceSet::propositions`].
pub type PropositionId = u32;
/// A distinct set of propositions; see [`TraceSet::symbol`].
pub type SymbolId = u32;
/// A distinct pair of an attribute's name and a value; see [`TraceSet::attribute`].
pub type AttributeId = u32;

/// Stands in the column of gaps where the time is not known.
const UNKNOWN: Nanos = -1;

/// An ordered set of finite traces. It is immutable and cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct TraceSet {
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(crate) columns: Arc<Columns>,
}

/// Where a trace was written down.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A data file. Places are lines, from 1, or 0 where the format has none.
    File(std::path::PathBuf),
    /// A trace set in a spec. A step's place is its index in the trace as written.
    Declaration {
        /// The set's name.
        name: String,
        /// A hash of its traces, which tells it from a set of the same name in another file.
        digest: u128,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Columns {
    heads: Vec<Head>,
    trace_attributes: Rows<AttributeId>,
    // One entry a step. `gaps` and `places` stop after their last known value.
    symbols: Vec<SymbolId>,
    gaps: Vec<Nanos>,
    places: Vec<u32>,
    step_attributes: Rows<AttributeId>,
    /// The evaluator's packing, made on first use.
    pub(crate) shards: OnceLock<Vec<Shard>>,
}

/// What is known of a trace as a whole.
#[derive(Clone, Copy, Debug)]
struct Head {
    /// One past its last step in the columns.
    end: u32,
    /// Its index in the set as first read, which also indexes the trace names.
    number: u32,
    source: Option<u32>,
    place: u32,
    label: Option<bool>,
    origin: Option<Nanos>,
    end_gap: Nanos,
    /// The time that is known to have passed since its last step.
    silence: Nanos,
}

impl TraceSet {
    /// Traces with one event a step and no times.
    pub fn from_events<S: AsRef<str>>(
        traces: impl IntoIterator<Item = impl IntoIterator<Item = S>>,
    ) -> Self {
        Self::from_steps(traces.into_iter().map(|trace| trace.into_iter().map(|event| [event])))
    }

    /// Traces with any number of propositions a step and no times.
    pub fn from_steps<S: AsRef<str>>(
        traces: impl IntoIterator<Item = impl IntoIterator<Item = impl IntoIterator<Item = S>>>,
    ) -> Self {
        let mut builder = TraceSetBuilder::new();
        for trace in traces {
            for step in trace {
                let symbol = builder.symbol_of(step);
                builder.step(symbol, None, 0, &[]);
            }
            builder.end_trace(TraceInfo::default(), &[]);
        }
        builder.build()
    }

    /// The number of traces.
    pub fn len(&self) -> usize {
        self.columns.heads.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of steps in all traces.
    pub fn step_count(&self) -> usize {
        self.columns.symbols.len()
    }

    /// # Panics
    /// If there is no such trace.
    pub fn trace(&self, index: usize) -> Trace<'_> {
        Trace::new(self, index)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Trace<'_>> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|index| self.trace(index))
    }

    /// The known propositions, by id. Those of a set that this one was selected from stay known.
    pub fn propositions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.vocabulary.propositions.iter()
    }

    pub fn proposition(&self, id: PropositionId) -> &str {
        self.vocabulary.propositions.get(id)
    }

    /// The proposition of this name, in any letter case if the set was built to ignore that.
    pub fn find_proposition(&self, name: &str) -> Option<PropositionId> {
        self.vocabulary.find_proposition(name)
    }

    /// Whether names that differ only in letter case are one proposition.
    pub fn ignores_case(&self) -> bool {
        self.vocabulary.any_case.is_some()
    }

    /// Symbols are numbered from 0 up to this count.
    pub fn symbol_count(&self) -> usize {
        self.vocabulary.symbols.len()
    }

    /// The propositions of a symbol, in order of id.
    #[inline]
    pub fn symbol(&self, id: SymbolId) -> &[PropositionId] {
        self.vocabulary.symbols.get(id)
    }

    /// The known names of attributes, of steps and of traces.
    pub fn attribute_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.vocabulary.attributes.keys.iter()
    }

    /// An attribute's name and value.
    pub fn attribute(&self, id: AttributeId) -> (&str, &str) {
        self.vocabulary.attributes.get(id)
    }

    /// Whether any step or end has a known time.
    pub fn is_timed(&self) -> bool {
        !self.columns.gaps.is_empty()
            || self.columns.heads.iter().any(|head| head.end_gap != UNKNOWN)
    }

    /// Whether the time between every two steps of a trace is known, as a time bound needs.
    pub fn has_all_times(&self) -> bool {
        self.iter().all(|trace| trace.inner_gaps().is_ok())
    }

    /// For each proposition, the number of steps and the number of traces where it holds.
    pub fn proposition_counts(&self) -> Vec<(usize, usize)> {
        let mut counts = vec![(0, 0); self.propositions().len()];
        let mut last_seen = vec![usize::MAX; counts.len()];
        for trace in self.iter() {
            for &id in trace.symbols().iter().flat_map(|&symbol| self.symbol(symbol)) {
                let (steps, traces) = &mut counts[id as usize];
                *steps += 1;
                *traces += usize::from(
                    std::mem::replace(&mut last_seen[id as usize], trace.index()) != trace.index(),
                );
            }
        }
        counts
    }
}

impl Columns {
    #[inline]
    fn push_step(
        &mut self,
        symbol: SymbolId,
        gap: Option<Nanos>,
        place: u32,
        attributes: &[AttributeId],
    ) {
        let row = self.symbols.len();
        self.symbols.push(symbol);
        if let Some(gap) = gap {
            self.gaps.resize(row, UNKNOWN);
            self.gaps.push(gap.max(0));
        }
        if place != 0 {
            self.places.resize(row, 0);
            self.places.push(place);
        }
        self.step_attributes.set(row, attributes);
    }

    /// Closes a trace over the steps pushed since the last one.
    fn push_trace(&mut self, head: Head, attributes: &[AttributeId]) {
        self.trace_attributes.set(self.heads.len(), attributes);
        self.heads.push(Head { end: self.symbols.len() as u32, ..head });
    }
}
