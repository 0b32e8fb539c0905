//! A monitor's steps, the bindings of step names, and the keys that are computed from steps.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::event::{Event, Location};
use super::plan::NameId;
use crate::eval::Scalar;
use crate::formula::{Bound, Measure};
use crate::number::Exact;
use crate::time::Nanos;

/// Where a step is in its trace.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Position {
    pub(super) index: u64,
    pub(super) time: Nanos,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Step {
    pub(super) event: Rc<Event>,
    pub(super) position: Position,
    /// The answer of each summary at this step. This is filled in when the step is retained.
    pub(super) answers: Box<[Answer]>,
}

/// What a summary remembers of a step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Mark {
    pub(super) position: Position,
    pub(super) place: Location,
}

/// The result of a lookback: the step that it found, and its value. Either may be absent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Answer {
    pub(super) found: Option<Mark>,
    pub(super) value: Option<Scalar<'static>>,
}

/// The named steps in scope, innermost first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Bindings(Option<Rc<(NameId, Rc<Event>, Bindings)>>);

/// The values of some terms, used to look up records, obligations or parts of a trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Key(pub(super) SmallVec<[KeyPart; 1]>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum KeyPart {
    Number(Exact),
    Text(CompactString),
}

impl Position {
    #[inline]
    pub(super) fn measured(self, measure: Measure) -> Nanos {
        match measure {
            Measure::Steps => self.index.into(),
            Measure::Time => self.time,
        }
    }

    /// Whether the distance from `earlier` exceeds the upper end of `bound`.
    #[inline]
    pub(super) fn is_past(self, earlier: Self, bound: Option<Bound>) -> bool {
        bound.is_some_and(|it| it.high.is_some_and(|high| self.distance(earlier, it) > high.into()))
    }

    /// Whether the distance from `earlier` has reached the lower end of `bound`.
    #[inline]
    pub(super) fn has_reached(self, earlier: Self, bound: Option<Bound>) -> bool {
        bound.is_none_or(|it| self.distance(earlier, it) >= it.low.into())
    }

    #[inline]
    pub(super) fn distance(self, earlier: Self, bound: Bound) -> Nanos {
        self.measured(bound.measure) - earlier.measured(bound.measure)
    }
}

impl Step {
    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark { position: self.position, place: self.event.place.clone() }
    }
}

impl Bindings {
    pub(super) const NONE: Self = Self(None);

    #[inline]
    pub(super) fn with(&self, name: NameId, event: &Rc<Event>) -> Self {
        Self(Some(Rc::new((name, Rc::clone(event), self.clone()))))
    }

    #[inline]
    pub(super) fn get(&self, name: NameId) -> Option<&Rc<Event>> {
        let (first, event, rest) = &**self.0.as_ref()?;
        if *first == name { Some(event) } else { rest.get(name) }
    }

    /// Whether the two are the same bindings, compared by pointer.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }
}

/// All keys of one table have the same length, so the length is not hashed.
impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        for part in &self.0 {
            match part {
                KeyPart::Number(number) => number.hash(state),
                KeyPart::Text(text) => state.write(text.as_bytes()),
            }
        }
    }
}

impl From<Scalar<'_>> for KeyPart {
    #[inline]
    fn from(value: Scalar<'_>) -> Self {
        match value {
            Scalar::Number(number) => Self::Number(number),
            Scalar::Text(text) => Self::Text(text.into()),
        }
    }
}

impl std::fmt::Display for KeyPart {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}
