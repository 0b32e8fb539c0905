//! A monitor's input: events, with the propositions and attributes that its rules read.

use std::rc::Rc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::eval::{Coercion, Profile};
use crate::number::Fixed;
use crate::time::Nanos;
use crate::traces::{Names, TraceSet};
use crate::value::Value;

/// The index of a proposition or an attribute in a [`Signature`].
pub(super) type Slot = usize;

/// One row of a log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Event {
    pub case: CompactString,
    /// `None` for the blank step that represents an empty trace.
    pub symbol: Option<Rc<Symbol>>,
    pub time: Nanos,
    pub place: Location,
    /// The step's own value for each attribute of the [`Signature`]. `trace_values` has its trace's
    /// values. Either list may omit missing values at its end.
    pub values: Vec<Option<OwnedValue>>,
    pub trace_values: Vec<Option<OwnedValue>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub file: Rc<String>,
    pub line: u64,
}

/// The propositions of a step.
#[derive(Debug, Serialize, Deserialize)]
pub struct Symbol {
    pub(super) names: Vec<String>,
    /// For each proposition of the [`Signature`], whether it holds.
    holds: Vec<bool>,
    /// The rules that this symbol can affect. `None` means all rules.
    #[serde(skip)]
    pub(super) rules: Option<Vec<usize>>,
}

/// A [`Value`] that owns its text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum OwnedValue {
    Number(Fixed),
    Text(CompactString),
}

/// The propositions and attributes that a monitor's rules read, and what is known of their values
/// so far.
#[derive(Debug, Default)]
pub struct Signature {
    pub(super) propositions: Names,
    pub(super) attributes: Names,
    /// One profile for each attribute.
    profiles: Vec<Profile>,
    /// A sample of the log's rows, with a value of each kind that the log has had so far.
    pub(super) sample: TraceSet,
    /// The trace attributes that a row may omit, and that therefore have to be remembered for each
    /// case.
    pub remembered: Vec<usize>,
}

impl Event {
    #[inline]
    pub(super) fn holds(&self, proposition: Slot) -> bool {
        self.symbol.as_ref().is_some_and(|it| it.holds(proposition))
    }

    #[inline]
    pub(super) fn value(&self, attribute: Slot) -> Option<Value<'_>> {
        let [own, of_trace] = [&self.values, &self.trace_values].map(|it| it.get(attribute));
        own.and_then(Option::as_ref).or(of_trace.and_then(Option::as_ref)).map(OwnedValue::value)
    }

    pub(super) fn is_blank(&self) -> bool {
        self.symbol.is_none()
    }

    /// The blank step that represents this event's trace if a selection removes all its steps.
    pub(super) fn blank(&self) -> Self {
        Self { symbol: None, values: Vec::new(), ..self.clone() }
    }
}

impl Symbol {
    #[inline]
    pub(super) fn holds(&self, proposition: Slot) -> bool {
        self.holds.get(proposition) == Some(&true)
    }

    /// Whether any rule needs more from an event with this symbol than its time.
    #[inline]
    pub fn matters(&self) -> bool {
        self.rules.as_ref().is_none_or(|rules| !rules.is_empty())
    }
}

impl OwnedValue {
    #[inline]
    fn value(&self) -> Value<'_> {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::Text(text),
        }
    }
}

impl From<Value<'_>> for OwnedValue {
    #[inline]
    fn from(value: Value<'_>) -> Self {
        match value {
            Value::Number(number) => Self::Number(number),
            Value::Text(text) => Self::Text(text.into()),
        }
    }
}

impl Signature {
    /// The attributes, as the rules spell them, in the order of [`Event::values`].
    pub fn attributes(&self) -> impl ExactSizeIterator<Item = &str> {
        self.attributes.iter()
    }

    pub fn sample(&self) -> &TraceSet {
        &self.sample
    }

    /// From now on, parses values with the time zone and the units of `sample`.
    pub fn set_sample(&mut self, sample: TraceSet) {
        let profile = |name| Profile::of(sample.column(name), Coercion::Measured);
        self.profiles = self.attributes.iter().map(profile).collect();
        self.sample = sample;
    }

    /// The symbol of a step with these propositions.
    pub(super) fn symbol(&self, names: &[String]) -> Symbol {
        let sample = &self.sample;
        let is_same = |one: &str, other: &str| {
            one == other || sample.ignores_case() && one.to_lowercase() == other.to_lowercase()
        };
        let holds = self.propositions.iter().map(|it| names.iter().any(|name| is_same(it, name)));
        let first_spelling = |name: &String| {
            sample.find_proposition(name).map_or(name.as_str(), |id| sample.proposition(id)).into()
        };
        Symbol {
            holds: holds.collect(),
            names: names.iter().map(first_spelling).collect(),
            rules: None,
        }
    }

    #[inline]
    pub(super) fn profile(&self, attribute: Slot) -> Profile {
        self.profiles.get(attribute).copied().unwrap_or_default()
    }
}
