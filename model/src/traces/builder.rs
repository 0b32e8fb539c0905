//! Builds a trace set, one step and one trace at a time.

use std::sync::Arc;

use super::{
    AttributeId, Columns, Events, Head, Nanos, PropositionId, Source, SymbolId, TraceSet, UNKNOWN,
    Vocabulary,
};

/// Push a trace's steps, end the trace, repeat, then build. Keep under [`crate::limits::STEPS`].
#[derive(Debug, Default)]
pub struct TraceSetBuilder {
    vocabulary: Vocabulary,
    columns: Columns,
    /// By proposition, the symbol that holds just it.
    singletons: Vec<Option<SymbolId>>,
    members: Vec<PropositionId>,
}

/// What is known of a trace besides its steps and attributes.
#[derive(Clone, Copy, Debug, Default)]
pub struct TraceInfo<'a> {
    pub name: Option<&'a str>,
    pub label: Option<bool>,
    /// Where it starts in the current [`Source`].
    pub place: u32,
    /// The instant of its first step.
    pub origin: Option<Nanos>,
    /// The time from its last step to its end.
    pub end_gap: Option<Nanos>,
}

impl TraceSetBuilder {
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets where the traces that end from now on come from.
    pub fn source(&mut self, source: Source) {
        self.vocabulary.sources.push(source);
    }

    /// Makes one proposition of the names that differ only in letter case. It keeps its first spelling.
    pub fn ignore_case(&mut self) {
        let Vocabulary { propositions, any_case, .. } = &mut self.vocabulary;
        any_case
            .get_or_insert_with(|| propositions.iter().map(str::to_lowercase).zip(0..).collect());
    }

    /// Makes a proposition known, even if no step will hold it.
    pub fn proposition(&mut self, name: &str) -> PropositionId {
        self.vocabulary.intern_proposition(name)
    }

    /// The symbol of a step where just this event holds.
    #[inline]
    pub fn event(&mut self, name: &str) -> SymbolId {
        let id = self.proposition(name);
        if self.singletons.len() <= id as usize {
            self.singletons.resize(id as usize + 1, None);
        }
        *self.singletons[id as usize].get_or_insert_with(|| self.vocabulary.symbols.intern(&[id]))
    }

    /// The symbol of a step where these propositions hold, given in any order.
    pub fn symbol(&mut self, propositions: &[PropositionId]) -> SymbolId {
        self.members.clear();
        self.members.extend_from_slice(propositions);
        self.members.sort_unstable();
        self.members.dedup();
        self.vocabulary.symbols.intern(&self.members)
    }

    /// Like [`Self::symbol`], by name.
    pub fn symbol_of<S: AsRef<str>>(&mut self, names: impl IntoIterator<Item = S>) -> SymbolId {
        let ids: Vec<_> = names.into_iter().map(|name| self.proposition(name.as_ref())).collect();
        self.symbol(&ids)
    }

    pub fn attribute(&mut self, name: &str, value: &str) -> AttributeId {
        self.vocabulary.attributes.intern(name, value)
    }

    /// An attribute name's number, for [`Self::attribute_value`].
    #[doc(hidden)]
    pub fn attribute_key(&mut self, name: &str) -> u32 {
        self.vocabulary.attributes.keys.intern(name)
    }

    #[doc(hidden)]
    pub fn attribute_name(&self, key: u32) -> &str {
        self.vocabulary.attributes.keys.get(key)
    }

    #[doc(hidden)]
    #[inline]
    pub fn attribute_value(&mut self, key: u32, value: &str) -> AttributeId {
        self.vocabulary.attributes.intern_value(key, value)
    }

    /// Adds a step to the open trace. `gap` is the time since the step before; a negative one counts as 0.
    #[inline]
    pub fn step(
        &mut self,
        symbol: SymbolId,
        gap: Option<Nanos>,
        place: u32,
        attributes: &[AttributeId],
    ) {
        self.columns.push_step(symbol, gap, place, attributes);
    }

    /// Ends the open trace, which may have no steps.
    pub fn end_trace(&mut self, info: TraceInfo<'_>, attributes: &[AttributeId]) {
        let head = Head {
            end: 0,
            number: self.vocabulary.trace_names.push(info.name.unwrap_or("")),
            source: (self.vocabulary.sources.len() as u32).checked_sub(1),
            place: info.place,
            label: info.label,
            origin: info.origin,
            end_gap: info.end_gap.map_or(UNKNOWN, |gap| gap.max(0)),
            silence: info.end_gap.unwrap_or(0).max(0),
        };
        self.columns.push_trace(head, attributes);
    }

    /// Adds whole traces, each given as its number of `events`, its description and its attributes.
    /// `now` is the latest instant of their log, if they share a clock.
    #[doc(hidden)]
    pub fn append<'a>(
        &mut self,
        mut events: Events,
        now: Option<Nanos>,
        traces: impl IntoIterator<Item = (usize, TraceInfo<'a>, &'a [AttributeId])>,
    ) {
        fn join<T: Copy>(column: &mut Vec<T>, first: usize, blank: T, more: Vec<T>) {
            if first == 0 {
                *column = more;
            } else if !more.is_empty() {
                column.resize(first, blank);
                column.extend(more);
            }
        }
        let first = self.step_count();
        let mut end = 0;
        for (length, info, attributes) in traces {
            let last = events.last_time(end..end + length);
            let origin = events.make_gaps(end..end + length);
            end += length;
            self.end_trace(TraceInfo { origin, ..info }, attributes);
            let head = self.columns.heads.last_mut().expect("just ended");
            head.end = (first + end) as u32;
            head.silence = now.zip(last).map_or(0, |(now, last)| now.saturating_sub(last));
        }
        let known = events.times.iter().rposition(|&gap| gap != UNKNOWN);
        events.times.truncate(known.map_or(0, |last| last + 1));
        join(&mut self.columns.symbols, first, 0, events.symbols);
        join(&mut self.columns.gaps, first, UNKNOWN, events.times);
        join(&mut self.columns.places, first, 0, events.places);
        self.columns.step_attributes.append(first, events.attributes);
    }

    /// The number of steps so far.
    pub fn step_count(&self) -> usize {
        self.columns.symbols.len()
    }

    /// Copies in every trace of `set`, as `relabel` labels it.
    pub fn extend(&mut self, set: &TraceSet, relabel: impl Fn(Option<bool>) -> Option<bool>) {
        if set.ignores_case() && self.vocabulary.propositions.len() == 0 {
            self.ignore_case();
        }
        let propositions: Vec<_> = set.propositions().map(|name| self.proposition(name)).collect();
        let mut symbols = vec![None; set.symbol_count()];
        let mut attributes = Vec::new();
        let first_source = self.vocabulary.sources.len() as u32;
        self.vocabulary.sources.extend_from_slice(&set.vocabulary.sources);
        for trace in set.iter() {
            for step in trace.steps() {
                let symbol = *symbols[step.symbol() as usize].get_or_insert_with(|| {
                    self.symbol(
                        &set.symbol(step.symbol())
                            .iter()
                            .map(|&id| propositions[id as usize])
                            .collect::<Vec<_>>(),
                    )
                });
                attributes.clear();
                attributes
                    .extend(step.attributes().map(|(name, value)| self.attribute(name, value)));
                self.step(symbol, step.gap(), step.place(), &attributes);
            }
            attributes.clear();
            attributes.extend(trace.attributes().map(|(name, value)| self.attribute(name, value)));
            let head = Head {
                number: self.vocabulary.trace_names.push(trace.name().unwrap_or("")),
                source: trace.head.source.map(|id| first_source + id),
                label: relabel(trace.label()),
                ..*trace.head
            };
            self.columns.push_trace(head, &attributes);
        }
    }

    pub fn build(self) -> TraceSet {
        TraceSet { vocabulary: Arc::new(self.vocabulary), columns: Arc::new(self.columns) }
    }
}
