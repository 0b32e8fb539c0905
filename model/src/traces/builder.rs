//! Builds a trace set: a step and a trace at a time, or whole columns at once.

use std::sync::Arc;

use super::attributes::{Attribute, Attributes, StepValues};
use super::names::Names;
use super::source_map::Source;
use super::values::{Cell, Values, ValuesBuilder};
use super::{Head, Heads, PropositionId, Steps, SymbolId, TraceSet, Vocabulary};
use crate::time::{Nanos, Time};
use crate::value::Value;

/// Push a trace's steps, end the trace, repeat, then build. Keep under [`crate::limits::STEPS`].
#[derive(Clone, Debug, Default)]
pub struct TraceSetBuilder {
    vocabulary: Vocabulary,
    steps: Steps,
    heads: Vec<Head>,
    source: Option<u32>,
    attribute_names: Names,
    /// For each attribute, the values of the steps and the values of the traces.
    values: Vec<[ValuesBuilder; 2]>,
    /// For each proposition, the symbol that holds only that proposition.
    singletons: Vec<Option<SymbolId>>,
    members: Vec<PropositionId>,
}

/// What is known of a trace besides its steps and attributes.
#[derive(Clone, Copy, Debug, Default)]
pub struct TraceInfo<'a> {
    pub name: Option<&'a str>,
    pub label: Option<bool>,
    /// Where the trace starts in the current [`Source`].
    pub place: u32,
    /// The instant of the trace's first step.
    pub origin: Option<Nanos>,
    /// The time from the trace's last step to its end.
    pub end_gap: Option<Nanos>,
    /// The time that is known to have passed since the last step, if the trace has not ended.
    pub silence: Nanos,
}

/// An attribute name and value, interned in one [`TraceSetBuilder`].
#[derive(Clone, Copy, Debug)]
pub struct AttributeId {
    key: u32,
    /// The value's cell in the step column and in the trace column.
    cells: [Cell; 2],
}

impl TraceSetBuilder {
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the source of the steps and traces that follow. Returns the source's number.
    pub fn source(&mut self, source: Source) -> u32 {
        *self.source.insert(self.vocabulary.source_map.start(source))
    }

    /// Merges names that differ only in letter case into one proposition, which keeps its first
    /// spelling.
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

    pub fn attribute<'v>(&mut self, name: &str, value: impl Into<Value<'v>>) -> AttributeId {
        let (key, value) = (self.attribute_key(name), value.into());
        AttributeId { key, cells: self.values[key as usize].each_mut().map(|it| it.cell(value)) }
    }

    /// [`Self::attribute`] for each of these names and values.
    pub fn attributes<'v>(
        &mut self,
        pairs: impl IntoIterator<Item = (&'v str, Value<'v>)>,
    ) -> Vec<AttributeId> {
        pairs.into_iter().map(|(name, value)| self.attribute(name, value)).collect()
    }

    /// Adds a step to the open trace. `gap` is the time since the previous step, and a negative gap
    /// counts as 0. If an attribute has two values, the first is kept.
    #[inline]
    pub fn step(
        &mut self,
        symbol: SymbolId,
        gap: Option<Nanos>,
        place: u32,
        attributes: &[AttributeId],
    ) {
        let row = self.row_count();
        self.vocabulary.source_map.push(place);
        self.steps.push(symbol, gap, row);
        self.set_values(0, row, attributes);
    }

    /// Ends the open trace, which may have no steps.
    pub fn end_trace(&mut self, info: TraceInfo<'_>, attributes: &[AttributeId]) {
        self.set_values(1, self.heads.len() as u32, attributes);
        self.push_head(self.step_count() as u32, self.source, info);
    }

    /// The number of steps so far.
    pub fn step_count(&self) -> usize {
        self.steps.symbols.len()
    }

    pub fn build(self) -> TraceSet {
        self.build_with(|_, of_steps, of_traces| (StepValues::Ready(of_steps), of_traces))
    }

    fn set_values(&mut self, level: usize, row: u32, attributes: &[AttributeId]) {
        for id in attributes {
            self.values[id.key as usize][level].push_cell(row, id.cells[level]);
        }
    }

    fn push_head(&mut self, end: u32, source: Option<u32>, info: TraceInfo<'_>) {
        let row = self.vocabulary.trace_names.push(info.name.unwrap_or(""));
        let end_gap = info.end_gap.map(|gap| gap.max(0));
        self.heads.push(Head {
            start: self.heads.last().map_or(0, |head| head.end),
            end,
            row,
            part: 0,
            number: row,
            source: source.unwrap_or(u32::MAX),
            place: info.place,
            label: info.label,
            has_ended: end_gap.is_some(),
            origin: info.origin.into(),
            silence: Time::new(end_gap.unwrap_or(info.silence.max(0))),
        });
    }
}

/// Methods for log readers, which add rows in file order and turn them into steps afterwards.
#[doc(hidden)]
impl TraceSetBuilder {
    /// The number of rows so far. Each pushed step adds one row.
    pub fn row_count(&self) -> u32 {
        self.vocabulary.source_map.rows()
    }

    pub fn trace_count(&self) -> u32 {
        self.heads.len() as u32
    }

    pub fn source_numbered(&self, number: u32) -> Option<&Source> {
        self.vocabulary.source_map.source(number)
    }

    pub fn place_of_row(&self, row: u32) -> (Option<&Source>, u32) {
        (self.vocabulary.source_map.source_of(row), self.vocabulary.source_map.place(row))
    }

    pub fn place_of_trace(&self, index: u32) -> (Option<&Source>, u32) {
        let head = &self.heads[index as usize];
        (self.source_numbered(head.source), head.place)
    }

    /// Adds a row at each of these places in the current source.
    pub fn add_rows(&mut self, places: impl Iterator<Item = u32>) {
        places.for_each(|place| self.vocabulary.source_map.push(place));
    }

    /// Registers an attribute and returns its number.
    pub fn attribute_key(&mut self, name: &str) -> u32 {
        let key = self.attribute_names.intern(name);
        self.values.resize_with(self.attribute_names.len(), Default::default);
        key
    }

    /// Adds whole traces, each given as its number of `steps`, its source and its description.
    pub fn append<'a>(
        &mut self,
        steps: Steps,
        traces: impl ExactSizeIterator<Item = (u32, u32, TraceInfo<'a>)>,
    ) {
        let mut end = self.step_count() as u32;
        self.steps.append(steps);
        self.heads.reserve(traces.len());
        self.vocabulary.trace_names.reserve(traces.len());
        for (length, source, info) in traces {
            end += length;
            self.push_head(end, Some(source), info);
        }
    }

    /// Builds the set. `complete` receives each attribute's name, step values and trace values, and
    /// returns the values to store.
    pub fn build_with(
        self,
        mut complete: impl FnMut(&str, Values, Values) -> (StepValues, Values),
    ) -> TraceSet {
        let attribute = |(name, [of_steps, of_traces]): (&str, [ValuesBuilder; 2])| {
            let (of_steps, of_traces) = complete(name, of_steps.build(), of_traces.build());
            Attribute::new(of_traces, of_steps)
        };
        let all = self.attribute_names.iter().zip(self.values).map(attribute).collect();
        TraceSet {
            vocabulary: Arc::new(self.vocabulary),
            attributes: Arc::new(Attributes::new(self.attribute_names, all)),
            steps: Arc::new(self.steps),
            heads: Heads::new(self.heads),
            ..TraceSet::default()
        }
    }
}
