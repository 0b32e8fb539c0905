//! Borrowed views of one trace and one step.

use std::fmt;

use super::{AttributeId, Head, Nanos, Source, SymbolId, TraceSet, UNKNOWN};
use crate::{Decimal, Formula, spelling};

/// One trace of a [`TraceSet`]. It displays as it is written in a spec, without its name.
#[derive(Clone, Copy)]
pub struct Trace<'a> {
    set: &'a TraceSet,
    index: usize,
    start: usize,
    pub(super) head: &'a Head,
}

/// One step of a [`Trace`]. It displays as its propositions.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    set: &'a TraceSet,
    row: usize,
}

impl<'a> Trace<'a> {
    #[inline]
    pub(super) fn new(set: &'a TraceSet, index: usize) -> Self {
        let heads = &set.columns.heads;
        let start = if index == 0 { 0 } else { heads[index - 1].end as usize };
        Self { set, index, start, head: &heads[index] }
    }

    pub fn set(self) -> &'a TraceSet {
        self.set
    }

    /// Its index in its set.
    pub fn index(self) -> usize {
        self.index
    }

    /// Its index in the set as first read, which selecting does not change.
    pub fn number(self) -> usize {
        self.head.number as usize
    }

    pub fn name(self) -> Option<&'a str> {
        Some(self.set.vocabulary.trace_names.get(self.head.number)).filter(|name| !name.is_empty())
    }

    /// Its name, or else `#3` for the third trace as first read. Safe to print.
    pub fn title(self) -> String {
        self.name().map_or_else(|| format!("#{}", self.number() + 1), spelling::visible)
    }

    pub fn label(self) -> Option<bool> {
        self.head.label
    }

    pub fn source(self) -> Option<&'a Source> {
        self.head.source.map(|id| &self.set.vocabulary.sources[id as usize])
    }

    /// Where it starts in its [`Source`].
    pub fn place(self) -> u32 {
        self.head.place
    }

    /// The instant of its first step.
    pub fn origin(self) -> Option<Nanos> {
        self.head.origin
    }

    /// The time from its last step to its end.
    pub fn end_gap(self) -> Option<Nanos> {
        Some(self.head.end_gap).filter(|&gap| gap != UNKNOWN)
    }

    /// The time that is known to have passed since its last step: up to its end, or up to the
    /// latest date in its log.
    pub fn silence(self) -> Nanos {
        self.head.silence
    }

    /// The number of steps.
    #[inline]
    pub fn len(self) -> usize {
        self.head.end as usize - self.start
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn symbols(self) -> &'a [SymbolId] {
        &self.set.columns.symbols[self.start..self.head.end as usize]
    }

    /// # Panics
    /// If there is no such step.
    #[inline]
    pub fn step(self, index: usize) -> Step<'a> {
        assert!(index < self.len(), "no step {index} in a trace of {}", self.len());
        Step { set: self.set, row: self.start + index }
    }

    #[inline]
    pub fn steps(self) -> impl ExactSizeIterator<Item = Step<'a>> + DoubleEndedIterator + Clone {
        (self.start..self.head.end as usize).map(move |row| Step { set: self.set, row })
    }

    /// The time from each step to the next, or else the index of the first step that comes after
    /// an unknown time.
    pub(crate) fn inner_gaps(self) -> Result<&'a [Nanos], usize> {
        let column = &self.set.columns.gaps;
        let stored = column.get(self.start + 1..column.len().min(self.head.end as usize));
        let gaps = stored.unwrap_or_default();
        if gaps.len() + 1 >= self.len() && !gaps.contains(&UNKNOWN) {
            return Ok(gaps);
        }
        Err(1 + gaps.iter().take_while(|&&gap| gap != UNKNOWN).count())
    }

    /// The propositions of `formula` that hold at a step, as the formula spells them.
    pub(crate) fn held_at(self, step: usize, formula: &Formula) -> Vec<&str> {
        let held = self.set.symbol(self.step(step).symbol());
        let holds =
            |name: &&str| self.set.find_proposition(name).is_some_and(|id| held.contains(&id));
        formula.propositions().filter(holds).collect()
    }

    pub fn attribute_ids(self) -> &'a [AttributeId] {
        self.set.columns.trace_attributes.get(self.index)
    }

    /// The names and values of the attributes of the trace as a whole.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.attribute_ids().iter().map(move |&id| self.set.attribute(id))
    }

    /// The whole trace as a line of a spec: label, name, attributes and steps.
    pub fn to_line(self) -> String {
        self.to_line_with(&|_| true)
    }

    /// That line, with only the attributes whose names it `keeps`.
    #[doc(hidden)]
    pub fn to_line_with(self, keeps: &dyn Fn(&str) -> bool) -> String {
        let label = self.label().map_or("", |label| if label { "+ " } else { "- " });
        let attributes = spell_attributes(self.attributes().filter(|(name, _)| keeps(name)));
        let mut line = match self.name() {
            None if attributes.is_empty() => label.to_owned(),
            None => format!("{label}{}{attributes}: ", spelling::name(&self.title())),
            Some(name) => format!("{label}{}{attributes}: ", spelling::name(name)),
        };
        // Writing to a string cannot fail.
        _ = self.write_steps(&mut line, keeps);
        line
    }

    fn write_steps(self, out: &mut dyn fmt::Write, keeps: &dyn Fn(&str) -> bool) -> fmt::Result {
        let after = |gap: Option<Nanos>| {
            gap.map_or_else(String::new, |gap| format!(" after {}", spelling::duration(gap)))
        };
        let mut separator = "";
        for step in self.steps() {
            write!(
                out,
                "{separator}{step}{}{}",
                spell_attributes(step.attributes().filter(|(name, _)| keeps(name))),
                after(step.gap())
            )?;
            separator = "; ";
        }
        if self.is_empty() || self.end_gap().is_some() {
            write!(out, "{separator}ends{}", after(self.end_gap()))?;
        }
        Ok(())
    }
}

impl<'a> Step<'a> {
    #[inline]
    pub fn symbol(self) -> SymbolId {
        self.set.columns.symbols[self.row]
    }

    pub fn propositions(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.set.symbol(self.symbol()).iter().map(move |&id| self.set.proposition(id))
    }

    /// The time since the step before, or for a first step since the trace began.
    #[inline]
    pub fn gap(self) -> Option<Nanos> {
        self.set.columns.gaps.get(self.row).copied().filter(|&gap| gap != UNKNOWN)
    }

    /// Where it is in its trace's [`Source`].
    pub fn place(self) -> u32 {
        self.set.columns.places.get(self.row).copied().unwrap_or(0)
    }

    #[inline]
    pub fn attribute_ids(self) -> &'a [AttributeId] {
        self.set.columns.step_attributes.get(self.row)
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.attribute_ids().iter().map(move |&id| self.set.attribute(id))
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&spelling::step(self.propositions()))
    }
}

impl fmt::Display for Trace<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_steps(out, &|_| true)
    }
}

fn spell_attributes<'a>(attributes: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let spell_value = |value: &str| {
        let is_number = Decimal::parse(value).is_some_and(|number| number.to_string() == value);
        if is_number { value.to_owned() } else { spelling::quoted(value) }
    };
    let pairs: Vec<_> = attributes
        .map(|(key, value)| format!("{}: {}", spelling::name(key), spell_value(value)))
        .collect();
    if pairs.is_empty() { String::new() } else { format!("({})", pairs.join(", ")) }
}
