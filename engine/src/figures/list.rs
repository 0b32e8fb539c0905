//! A list of measurements, with the question that it answers.

use std::ops::Deref;
use std::sync::Arc;

use spoor_model::measure::{self, Datum, Question};
use spoor_model::{Formula, TraceSet, Unit};

use crate::{Fault, Key, Traces};

/// How a number is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Percent,
    Seconds,
}

/// A list that derefs to its measurements, which are in ascending order.
#[derive(Clone, Debug)]
pub struct List {
    pub(super) measurements: measure::List,
    pub source: Arc<Source>,
    /// The list's index among the rows of its table.
    pub(super) row: usize,
}

/// What the lists of one table have in common.
#[derive(Debug)]
pub struct Source {
    pub traces: Traces,
    pub question: Question,
    pub style: Style,
    /// Whether the values were converted from a unit that is written in the data.
    pub(super) is_converted: bool,
    key: Key,
}

impl List {
    /// A hash that identifies the list's content.
    pub(crate) fn key(&self) -> Key {
        Key::of((self.source.key, self.row))
    }

    /// Whether the list has a one or a zero for each step, from which a share is computed.
    pub(crate) fn is_of_truths(&self) -> bool {
        matches!(self.source.question, Question::Truths { .. })
    }

    /// The number of delays that never end.
    pub fn unanswered(&self) -> usize {
        self.partition_point(|it| it.value <= Datum::Infinite) - self.numbers().len()
    }

    /// An example of a value that is not a number, if the list has any.
    pub fn text(&self) -> Option<&str> {
        if let Datum::Text(text) = &self.last()?.value { Some(text) } else { None }
    }
}

impl Deref for List {
    type Target = measure::List;

    fn deref(&self) -> &measure::List {
        &self.measurements
    }
}

impl Source {
    pub(super) fn new(key: Key, traces: Traces, question: Question) -> Self {
        let (unit, is_converted) = match &question {
            Question::Values { term, .. } => {
                let by_shape = Unit::of_each(term.nodes())[term.root() as usize];
                match Unit::of_term(term, &traces.set) {
                    Unit::Data if is_length_of_span(term, &traces.set) => (Unit::Seconds, false),
                    unit => (unit, unit != by_shape),
                }
            }
            Question::Durations | Question::Delays { .. } => (Unit::Seconds, false),
            Question::Traces | Question::Truths { .. } => (Unit::Number, false),
        };
        let style = match unit {
            Unit::Seconds => Style::Seconds,
            Unit::Percentage => Style::Percent,
            Unit::Data | Unit::Number | Unit::Instant => Style::Plain,
        };
        Self { traces, question, style, is_converted: is_converted && style != Style::Plain, key }
    }

    /// The word for one measurement in messages.
    pub fn noun(&self) -> &'static str {
        match self.question {
            Question::Traces => "trace",
            Question::Durations => "duration",
            Question::Values { .. } => "value",
            Question::Truths { .. } => "step",
            Question::Delays { .. } => "delay",
        }
    }

    /// The error for a statistic of an empty list.
    pub(crate) fn emptiness(&self) -> Fault {
        let hint = match &self.question {
            _ if self.traces.set.is_empty() => {
                "there are no traces; check the filter that made this set"
            }
            Question::Delays { skips_unanswered: true, .. } => {
                "no step with `from` has a later one with `to`"
            }
            Question::Delays { .. } => "`from` holds at no step",
            _ => "no step that it looks at has such a value",
        };
        Fault::new(format!("there are no {}s in this list", self.noun())).hint(hint)
    }
}

/// Whether `term` is `duration` or `self_time` in a log of tracing spans. Those attributes are in
/// seconds.
fn is_length_of_span(term: &Formula, set: &TraceSet) -> bool {
    matches!(term[term.root()].attribute(), Some("duration" | "self_time"))
        && ["span_id", "self_time", "depth"].iter().all(|name| set.column(name).is_some())
}
