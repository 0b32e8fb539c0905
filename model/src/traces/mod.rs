//! Trace sets: columns of ids and values, with views of one trace and one step.

mod attributes;
mod builder;
mod column;
mod names;
mod rows;
mod select;
mod shard;
mod source_map;
mod steps;
mod values;
mod view;
mod vocabulary;

use std::sync::{Arc, OnceLock};

use attributes::Attributes;
pub use attributes::{Deferred, StepValues};
pub use builder::{AttributeId, TraceInfo, TraceSetBuilder};
pub use column::Column;
pub(crate) use column::Test;
use hashbrown::HashMap;
pub use names::Names;
use rows::Texts;
pub use rows::copy_with_room;
pub(crate) use select::Regrouping;
pub(crate) use shard::Shard;
pub use source_map::Source;
pub use steps::Steps;
pub use values::{Values, ValuesBuilder};
pub use view::{Step, Trace};
use vocabulary::Vocabulary;

use crate::calendar::Calendar;
use crate::formula::Formula;
use crate::time::Time;

/// A proposition's index in [`TraceSet::propositions`].
pub type PropositionId = u32;
/// A distinct set of propositions; see [`TraceSet::symbol`].
pub type SymbolId = u32;

/// An ordered set of finite traces. It is immutable and cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct TraceSet {
    vocabulary: Arc<Vocabulary>,
    attributes: Arc<Attributes>,
    /// The step columns. They may also hold the steps of traces outside this set.
    steps: Arc<Steps>,
    heads: Arc<Heads>,
    /// The names of the traces that were made by splitting other traces.
    part_names: Arc<Texts>,
    calendar: Calendar,
    /// Cached results of costly subformulae, each with one bit for every entry of `steps`.
    pub(crate) prepared: Arc<HashMap<Formula, Arc<[u64]>>>,
}

#[derive(Debug, Default)]
struct Heads {
    all: Vec<Head>,
    step_count: usize,
    /// The traces packed for the evaluator, built on first use.
    shards: OnceLock<Vec<Shard>>,
}

/// What is known of a trace as a whole.
#[derive(Clone, Copy, Debug)]
struct Head {
    /// The index of the trace's first step in [`Steps`]. `end` is one past its last step.
    start: u32,
    end: u32,
    /// The row that holds the trace's name and attributes.
    row: u32,
    /// If the trace was split from the trace in `row`, its index in `part_names` plus one.
    /// Otherwise 0.
    part: u32,
    /// The trace's index in the set as first read.
    number: u32,
    source: u32,
    place: u32,
    label: Option<bool>,
    origin: Time,
    /// The time that is known to have passed since the last step. `has_ended` says whether the
    /// trace ended at that time.
    silence: Time,
    has_ended: bool,
}

impl Heads {
    fn new(all: Vec<Head>) -> Arc<Self> {
        let step_count = all.iter().map(|head| (head.end - head.start) as usize).sum();
        Arc::new(Self { all, step_count, shards: OnceLock::new() })
    }
}

impl TraceSet {
    /// Builds traces with one event at each step and no times.
    pub fn from_events<S: AsRef<str>>(
        traces: impl IntoIterator<Item = impl IntoIterator<Item = S>>,
    ) -> Self {
        Self::from_steps(traces.into_iter().map(|trace| trace.into_iter().map(|event| [event])))
    }

    /// Builds traces with any number of propositions at each step and no times.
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
        self.heads.all.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of steps in all traces.
    pub fn step_count(&self) -> usize {
        self.heads.step_count
    }

    /// # Panics
    /// If there is no such trace.
    pub fn trace(&self, index: usize) -> Trace<'_> {
        Trace::new(self, index)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Trace<'_>> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|index| self.trace(index))
    }

    /// The known propositions, in order of id. A selection keeps all the propositions of the
    /// original set.
    pub fn propositions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.vocabulary.propositions.iter()
    }

    pub fn proposition(&self, id: PropositionId) -> &str {
        self.vocabulary.propositions.get(id)
    }

    /// The proposition with this name. Letter case is ignored if the set was built to ignore it.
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

    /// The names of all known step and trace attributes. An attribute may have no values.
    pub fn attribute_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.attributes.names.iter()
    }

    /// The set's time zone, and the format of the dates in its attributes.
    #[doc(hidden)]
    pub fn calendar(&self) -> &Calendar {
        &self.calendar
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_calendar(self, calendar: Calendar) -> Self {
        Self { calendar, prepared: Arc::default(), ..self }
    }

    pub(crate) fn shards(&self) -> &[Shard] {
        self.heads.shards.get_or_init(|| Shard::split(self))
    }

    /// The length of the step columns, which may include steps of traces outside this set. See
    /// [`Trace::offset`].
    pub(crate) fn stored_steps(&self) -> usize {
        self.steps.symbols.len()
    }

    /// Whether any step or end has a known time.
    pub fn is_timed(&self) -> bool {
        let has_gap = |trace: Trace<'_>| trace.steps().any(|step| step.gap().is_some());
        !self.steps.gaps.is_empty() && self.iter().any(has_gap)
            || self.heads.all.iter().any(|head| head.has_ended)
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
