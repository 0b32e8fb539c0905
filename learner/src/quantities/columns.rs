//! Traces as flat columns with one entry per step.

use std::ops::Range;

use hashbrown::HashMap;
use spoor_model::{
    Column, Comparison, Decimal, Formula, Literal, Relation, Trace, TraceSet, Unit, Value,
};

use crate::tuner::Scale;

/// The steps of some traces, concatenated. An empty trace has one step at which nothing holds.
pub(crate) struct Columns {
    /// Where each trace starts, and then where the last one ends.
    starts: Vec<usize>,
    /// For each step, the nanoseconds since its trace's first step. Empty if times are not read.
    pub times: Vec<i64>,
    pub marks: Vec<Mark>,
    pub attributes: Vec<Attribute>,
    /// For each code, the value's text and its number (or NaN). Code 0 means no value. All
    /// attributes share the codes.
    values: Vec<(String, f64)>,
}

/// A condition on one step, such as an event.
pub(crate) struct Mark {
    pub formula: Formula,
    pub holds: Vec<bool>,
}

pub(crate) struct Attribute {
    pub name: String,
    /// Whether the attribute is [constant in each trace](is_of_traces). If so, `codes` has one
    /// entry per trace, and otherwise one per step.
    pub is_of_trace: bool,
    pub codes: Vec<u32>,
    /// The kind of number that the attribute holds, if most of its values are numbers.
    pub scale: Option<Scale>,
    /// The codes of the attribute's distinct values, sorted.
    pub distinct: Vec<u32>,
}

/// Gives each distinct value a code.
#[derive(Default)]
struct Codes<'a> {
    known: HashMap<Value<'a>, u32>,
    values: Vec<(String, f64)>,
}

impl Columns {
    /// Builds the columns, with one mark for each of the `events`, in order. Times are read only if
    /// `is_timed`, and all gaps must then be known.
    pub(crate) fn new(
        traces: &TraceSet,
        events: &[&str],
        attributes: &[String],
        is_timed: bool,
    ) -> Self {
        let mut starts = vec![0];
        starts.extend(traces.iter().scan(0, |end, trace| {
            *end += trace.len().max(1);
            Some(*end)
        }));
        let mut codes = Codes::default();
        codes.values.push((String::new(), f64::NAN));
        let columns = attributes.iter().filter_map(|name| traces.column(name));
        let attributes = columns.map(|column| codes.attribute(traces, column)).collect();
        let times = if is_timed { times(traces) } else { Vec::new() };
        let marks = event_marks(traces, events, &starts);
        Self { starts, times, marks, attributes, values: codes.values }
    }

    /// The number of traces.
    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn step_count(&self) -> usize {
        self.starts[self.len()]
    }

    pub(crate) fn steps(&self, trace: usize) -> Range<usize> {
        self.starts[trace]..self.starts[trace + 1]
    }

    pub(crate) fn is_timed(&self) -> bool {
        !self.times.is_empty()
    }

    /// The code of an attribute's value at a step of this trace.
    #[inline]
    pub(crate) fn code(&self, attribute: usize, trace: usize, step: usize) -> u32 {
        let attribute = &self.attributes[attribute];
        attribute.codes[if attribute.is_of_trace { trace } else { step }]
    }

    pub(crate) fn code_count(&self) -> usize {
        self.values.len()
    }

    /// The numeric value of a code, or NaN.
    #[inline]
    pub(crate) fn number(&self, code: u32) -> f64 {
        self.values[code as usize].1
    }

    /// The formula that compares an attribute with the value of `code`, such as
    /// `attribute == value`.
    pub(crate) fn comparison(&self, attribute: usize, relation: Relation, code: u32) -> Formula {
        let (Attribute { name, distinct, .. }, (text, number)) =
            (&self.attributes[attribute], &self.values[code as usize]);
        // Compared as a number, version 1.1 would also match version 1.10.
        let is_alone = distinct.iter().all(|&other| other == code || self.number(other) != *number);
        let literal = match (Value::from(text), Decimal::parse(text)) {
            (Value::Number(_), Some(number)) if is_alone => Literal::Number(number),
            _ => text.parse().map_or_else(|_| Literal::Text(text.clone()), Literal::Truth),
        };
        Formula::comparison(Comparison { attribute: name.clone(), relation, literal })
    }

    /// The marks that hold at some step that has this attribute. Empty for a trace attribute.
    pub(crate) fn carriers(&self, attribute: usize) -> Vec<usize> {
        let Attribute { is_of_trace, codes, .. } = &self.attributes[attribute];
        let carries = |mark: &Mark| mark.holds.iter().zip(codes).any(|(&at, &code)| at && code > 0);
        (0..self.marks.len()).filter(|&at| !is_of_trace && carries(&self.marks[at])).collect()
    }
}

impl<'a> Codes<'a> {
    fn attribute(&mut self, traces: &TraceSet, column: Column<'a>) -> Attribute {
        let (is_of_trace, is_time) =
            (is_of_traces(traces, column), Unit::of_column(column) == Unit::Seconds);
        let mut codes = Vec::new();
        for trace in traces.iter() {
            let steps = if is_of_trace { 1 } else { trace.len().max(1) };
            let values = (0..steps).map(|step| column.at(trace, step));
            codes.extend(values.map(|value| value.map_or(0, |it| self.code(column, it, is_time))));
        }
        let mut distinct: Vec<_> = codes.iter().copied().filter(|&code| code > 0).collect();
        let numbers = distinct.iter().filter(|&&code| !self.values[code as usize].1.is_nan());
        let scale = (2 * numbers.count() > distinct.len()).then_some(if is_time {
            Scale::Time
        } else {
            Scale::Number
        });
        distinct.sort_unstable();
        distinct.dedup();
        Attribute { name: column.name().into(), is_of_trace, codes, scale, distinct }
    }

    fn code(&mut self, column: Column<'a>, value: Value<'a>, is_time: bool) -> u32 {
        *self.known.entry(value).or_insert_with(|| {
            let number = if is_time { column.measured(value) } else { column.float(value) };
            self.values.push((value.to_string(), number.unwrap_or(f64::NAN)));
            self.values.len() as u32 - 1
        })
    }
}

/// Whether an attribute never changes within a trace: only whole traces have it, or a table repeats
/// it on each of their rows.
pub(crate) fn is_of_traces(traces: &TraceSet, column: Column<'_>) -> bool {
    let is_constant = |trace: Trace<'_>| {
        let first = column.at(trace, 0);
        (1..trace.len()).all(|step| column.at(trace, step) == first)
    };
    !column.is_on_steps() || traces.iter().all(is_constant)
}

fn times(traces: &TraceSet) -> Vec<i64> {
    let mut times = Vec::new();
    for trace in traces.iter() {
        times.push(0);
        times.extend(trace.steps().skip(1).scan(0_i64, |now, step| {
            *now = now.saturating_add(step.gap().unwrap_or(0).try_into().unwrap_or(i64::MAX));
            Some(*now)
        }));
    }
    times
}

fn event_marks(traces: &TraceSet, events: &[&str], starts: &[usize]) -> Vec<Mark> {
    let mut by_id = vec![None; traces.propositions().len()];
    let mut marks = Vec::new();
    for name in events {
        traces
            .find_proposition(name)
            .into_iter()
            .for_each(|id| by_id[id as usize] = Some(marks.len()));
        let holds = vec![false; starts[traces.len()]];
        marks.push(Mark { formula: Formula::proposition(name), holds });
    }
    for (trace, &start) in traces.iter().zip(starts) {
        for (step, &symbol) in (start..).zip(trace.symbols()) {
            for mark in traces.symbol(symbol).iter().filter_map(|&id| by_id[id as usize]) {
                marks[mark].holds[step] = true;
            }
        }
    }
    marks
}
