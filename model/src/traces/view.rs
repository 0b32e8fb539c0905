//! Borrowed views of one trace and one step.

use std::fmt;

use super::attributes::Level;
use super::source_map::Source;
use super::{Head, SymbolId, TraceSet};
use crate::time::{Nanos, Time};
use crate::value::Value;
use crate::{Decimal, Formula, spelling};

/// One trace of a [`TraceSet`]. It displays as it is written in a spec, without its name.
#[derive(Clone, Copy)]
pub struct Trace<'a> {
    set: &'a TraceSet,
    index: usize,
    pub(super) head: &'a Head,
}

/// One step of a [`Trace`]. It displays as its propositions.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    set: &'a TraceSet,
    /// The index in the set's [`Steps`](super::Steps).
    index: usize,
}

impl<'a> Trace<'a> {
    #[inline]
    pub(super) fn new(set: &'a TraceSet, index: usize) -> Self {
        Self { set, index, head: &set.heads.all[index] }
    }

    pub fn set(self) -> &'a TraceSet {
        self.set
    }

    /// The trace's index in its set.
    pub fn index(self) -> usize {
        self.index
    }

    /// The trace's index in the set as first read, which selecting does not change.
    pub fn number(self) -> usize {
        self.head.number as usize
    }

    pub fn name(self) -> Option<&'a str> {
        let name = match self.head.part {
            0 => self.set.vocabulary.trace_names.get(self.head.row),
            part => self.set.part_names.get(part - 1),
        };
        Some(name).filter(|name| !name.is_empty())
    }

    /// If this trace was split from a named trace, the name of that original trace.
    #[doc(hidden)]
    pub fn whole_name(self) -> Option<&'a str> {
        let name = (self.head.part > 0).then(|| self.set.vocabulary.trace_names.get(self.head.row));
        name.filter(|name| !name.is_empty())
    }

    /// The trace's name, or else `#3` for the third trace as first read. Safe to print.
    pub fn title(self) -> String {
        self.name().map_or_else(|| format!("#{}", self.number() + 1), spelling::visible)
    }

    pub fn label(self) -> Option<bool> {
        self.head.label
    }

    pub fn source(self) -> Option<&'a Source> {
        self.set.vocabulary.source_map.source(self.head.source)
    }

    /// Where the trace starts in its [`Source`].
    pub fn place(self) -> u32 {
        self.head.place
    }

    /// The instant of the first step.
    pub fn origin(self) -> Option<Nanos> {
        self.head.origin.get()
    }

    /// The time from the last step to the end of the trace.
    pub fn end_gap(self) -> Option<Nanos> {
        self.head.has_ended.then(|| self.silence())
    }

    /// The time that is known to have passed since the last step: up to the end of the trace, or up
    /// to the latest date in its log.
    pub fn silence(self) -> Nanos {
        self.head.silence.get().unwrap_or(0)
    }

    /// The known time before the first step plus the known time after the last step. This is zero
    /// for a trace that was split from another.
    pub(crate) fn time_outside_steps(self) -> Nanos {
        let lead = self.steps().next().and_then(Step::gap);
        lead.into_iter().chain(self.end_gap()).filter(|_| self.head.part == 0).sum()
    }

    /// The number of steps.
    #[inline]
    pub fn len(self) -> usize {
        self.range().len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn symbols(self) -> &'a [SymbolId] {
        &self.set.steps.symbols[self.range()]
    }

    /// # Panics
    /// If there is no such step.
    #[inline]
    pub fn step(self, index: usize) -> Step<'a> {
        assert!(index < self.len(), "no step {index} in a trace of {}", self.len());
        Step { set: self.set, index: self.range().start + index }
    }

    #[inline]
    pub fn steps(self) -> impl ExactSizeIterator<Item = Step<'a>> + DoubleEndedIterator + Clone {
        self.range().map(move |index| Step { set: self.set, index })
    }

    /// The index of the trace's first step among the set's [`TraceSet::stored_steps`].
    pub(crate) fn offset(self) -> usize {
        self.range().start
    }

    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.head.start as usize..self.head.end as usize
    }

    /// The time from each step to the next, or else the index of the first step that comes after
    /// an unknown time.
    pub(crate) fn inner_gaps(self) -> Result<&'a [Time], usize> {
        let column = &self.set.steps.gaps;
        let stored = column.get(self.range().start + 1..column.len().min(self.range().end));
        let gaps = stored.unwrap_or_default();
        if gaps.len() + 1 >= self.len() && !gaps.contains(&Time::NONE) {
            return Ok(gaps);
        }
        Err(1 + gaps.iter().take_while(|&&gap| gap != Time::NONE).count())
    }

    /// The propositions of `formula` that hold at a step, as the formula spells them.
    pub(crate) fn held_at(self, step: usize, formula: &Formula) -> Vec<&str> {
        let held = self.set.symbol(self.step(step).symbol());
        let holds =
            |name: &&str| self.set.find_proposition(name).is_some_and(|id| held.contains(&id));
        formula.propositions().filter(holds).collect()
    }

    /// The names and values of the attributes of the trace as a whole.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        self.set.attributes.of(Level::Trace, self.head.row)
    }

    /// The whole trace as a line of a spec: label, name, attributes and steps.
    pub fn to_line(self) -> String {
        let label = self.label().map_or("", |label| if label { "+ " } else { "- " });
        let attributes = spell_attributes(self.attributes());
        match self.name() {
            None if attributes.is_empty() => format!("{label}{self}"),
            None => format!("{label}{}{attributes}: {self}", spelling::name(&self.title())),
            Some(name) => format!("{label}{}{attributes}: {self}", spelling::name(name)),
        }
    }
}

impl<'a> Step<'a> {
    #[inline]
    pub fn symbol(self) -> SymbolId {
        self.set.steps.symbols[self.index]
    }

    pub fn propositions(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.set.symbol(self.symbol()).iter().map(move |&id| self.set.proposition(id))
    }

    /// The time since the step before, or for a first step since the trace began.
    #[inline]
    pub fn gap(self) -> Option<Nanos> {
        self.set.steps.gaps.get(self.index)?.get()
    }

    /// Where the step came from. A trace's steps can be in several files.
    pub fn source(self) -> Option<&'a Source> {
        self.set.vocabulary.source_map.source_of(self.row())
    }

    /// Where the step is in its [`Source`].
    pub fn place(self) -> u32 {
        self.set.vocabulary.source_map.place(self.row())
    }

    /// The names and values of the step's own attributes. This decodes every column of a log. To
    /// read only a few, use [`TraceSet::column`] or [`TraceSet::with_attributes`].
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        self.set.attributes.of(Level::Step, self.row())
    }

    #[inline]
    pub(super) fn row(self) -> u32 {
        self.set.steps.rows[self.index]
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&spelling::step(self.propositions()))
    }
}

impl fmt::Display for Trace<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let after = |gap: Option<Nanos>| {
            gap.map_or_else(String::new, |gap| format!(" after {}", spelling::duration(gap)))
        };
        let mut separator = "";
        for step in self.steps() {
            let attributes = spell_attributes(step.attributes());
            write!(out, "{separator}{step}{attributes}{}", after(step.gap()))?;
            separator = "; ";
        }
        if self.is_empty() || self.end_gap().is_some() {
            write!(out, "{separator}ends{}", after(self.end_gap()))?;
        }
        Ok(())
    }
}

fn spell_attributes<'a>(attributes: impl Iterator<Item = (&'a str, Value<'a>)>) -> String {
    let spell_value = |value: &str| {
        let is_number = Decimal::parse(value).is_some_and(|number| number.to_string() == value);
        if is_number { value.to_owned() } else { spelling::quoted(value) }
    };
    let pairs: Vec<_> = attributes
        .map(|(key, value)| format!("{}: {}", spelling::name(key), spell_value(&value.text())))
        .collect();
    if pairs.is_empty() { String::new() } else { format!("({})", pairs.join(", ")) }
}
