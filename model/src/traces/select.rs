//! New trace sets from parts of an old one.

use std::sync::Arc;

use super::rows::Texts;
use super::{Head, Heads, Steps, Trace, TraceSet};
use crate::formula::Formula;
use crate::time::{Nanos, Time};

/// Makes new traces from some of the steps of old ones. The steps keep their times and places.
#[derive(Default)]
pub(crate) struct Regrouping {
    steps: Steps,
    heads: Vec<Head>,
    names: Texts,
    /// For the current trace, running totals of the known gaps and of the number of unknown gaps.
    /// Entry `i` covers the first `i` steps.
    clock: Vec<(Nanos, u32)>,
}

impl TraceSet {
    /// The traces at these indices, in this order. Their steps are shared, not copied.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        // Collecting the small indices first lets the larger heads be allocated at their exact
        // size.
        let heads = Vec::from_iter(indices).into_iter().map(|index| self.heads.all[index]);
        Self { heads: Heads::new(heads.collect()), ..self.clone() }
    }

    /// The traces with this label.
    pub fn labelled(&self, label: bool) -> Self {
        self.select(self.iter().filter(|trace| trace.label() == Some(label)).map(Trace::index))
    }

    /// The positive traces, the negative ones, and then those without a label.
    #[must_use]
    pub fn positives_first(&self) -> Self {
        self.sorted_by(|head| head.label.map_or(2, |label| u32::from(!label)))
    }

    /// The same traces in the order in which they were read, whatever their labels.
    #[must_use]
    pub fn in_file_order(&self) -> Self {
        self.sorted_by(|head| head.row)
    }

    fn sorted_by(&self, rank: fn(&Head) -> u32) -> Self {
        if self.heads.all.is_sorted_by_key(rank) {
            return self.clone();
        }
        let mut heads = self.heads.all.clone();
        heads.sort_by_key(rank);
        Self { heads: Heads::new(heads), ..self.clone() }
    }

    /// The same traces, each with its index as its [`Trace::number`].
    #[doc(hidden)]
    #[must_use]
    pub fn renumbered(self) -> Self {
        if self.iter().all(|trace| trace.number() == trace.index()) {
            return self;
        }
        let heads = (0..).zip(&self.heads.all).map(|(number, &head)| Head { number, ..head });
        Self { heads: Heads::new(heads.collect()), ..self }
    }

    /// The same traces, with only the attributes whose names satisfy `keeps`.
    #[must_use]
    pub fn with_attributes(&self, keeps: impl Fn(&str) -> bool) -> Self {
        let attributes = Arc::new(self.attributes.filter(keeps));
        Self { attributes, prepared: Arc::default(), ..self.clone() }
    }

    /// The same traces, with only the attributes that `formulae` read.
    #[must_use]
    pub fn with_attributes_of<'f>(&self, formulae: impl IntoIterator<Item = &'f Formula>) -> Self {
        let names = formulae.into_iter().flat_map(Formula::attributes);
        let read: hashbrown::HashSet<_> =
            names.filter_map(|name| Some(self.column(name)?.name())).collect();
        self.with_attributes(|name| read.contains(name))
    }
}

impl Regrouping {
    /// Sets the trace that the following calls take their steps from.
    pub(crate) fn start(&mut self, trace: Trace<'_>) {
        let mut now = (0, 0);
        self.clock.clear();
        self.clock.push(now);
        self.clock.extend(trace.steps().map(|step| {
            now = step.gap().map_or((now.0, now.1 + 1), |gap| (now.0 + gap, now.1));
            now
        }));
    }

    /// Adds a trace with the steps of `trace` at these ascending indices. It keeps its name unless
    /// a new `name` is given.
    pub(crate) fn add(
        &mut self,
        trace: Trace<'_>,
        indices: impl Iterator<Item = usize>,
        name: Option<&str>,
    ) {
        let between = |from: usize, to: usize| {
            let (from, to) = (self.clock[from], self.clock[to]);
            (from.1 == to.1).then_some(to.0 - from.0)
        };
        let (start, mut origin, mut passed) = (self.steps.symbols.len(), trace.origin(), 0);
        for index in indices {
            if passed == 0 {
                origin = origin.zip(between(1, index + 1)).map(|(origin, wait)| origin + wait);
            }
            let step = trace.step(index);
            self.steps.push(step.symbol(), between(passed, index + 1), step.row());
            passed = index + 1;
        }
        let rest = between(passed, trace.len());
        self.heads.push(Head {
            start: start as u32,
            end: self.steps.symbols.len() as u32,
            part: name.map_or(trace.head.part, |name| self.names.push(name) + 1),
            origin: origin.into(),
            has_ended: trace.head.has_ended && rest.is_some(),
            silence: Time::new(rest.unwrap_or(0) + trace.silence()),
            ..*trace.head
        });
    }

    /// Adds the prefix of `trace` before step `end`. Nothing from that step on is kept, not even
    /// its time.
    pub(crate) fn add_start(&mut self, trace: Trace<'_>, end: usize) {
        self.add(trace, 0..end, None);
        if let Some(head) = self.heads.last_mut().filter(|_| end < trace.len()) {
            (head.has_ended, head.silence) = (false, Time::NONE);
        }
    }

    /// Builds the new set from traces of `set`. Either all of them have a new name, or none has.
    pub(crate) fn finish(self, set: &TraceSet) -> TraceSet {
        let is_renamed = self.names.len() > 0;
        TraceSet {
            steps: Arc::new(self.steps),
            heads: Heads::new(self.heads),
            part_names: if is_renamed { Arc::new(self.names) } else { set.part_names.clone() },
            prepared: Arc::default(),
            ..set.clone()
        }
    }
}
