//! Terms, which may have a value at each step, and the predicates that turn terms into formulae.

use std::sync::Arc;

use super::NodeId;
use super::arithmetic::Arithmetic;
use super::bound::Bound;
use super::comparison::{Literal, Relation};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Literal(Arc<Literal>),
    /// An attribute of the named `step`, or of the current step if `step` is `None`.
    Attribute {
        step: Option<Arc<str>>,
        name: Arc<str>,
    },
    Arithmetic(Arithmetic, NodeId, NodeId),
    /// `value` at the latest earlier step where it is defined and `at` holds.
    Previous {
        value: NodeId,
        at: NodeId,
    },
    /// The number of steps so far where `at` holds.
    Count {
        at: NodeId,
        within: Option<Bound>,
    },
    /// An aggregate over the steps so far where `at` holds and `value` is a number.
    Fold {
        fold: Fold,
        value: NodeId,
        at: NodeId,
        within: Option<Bound>,
    },
    /// The seconds since the latest step, this one included, where the formula holds.
    Since(NodeId),
    /// The seconds since the first step.
    Elapsed,
    /// The step's instant, in seconds since 1970.
    Time,
    /// The instant that a text literal denotes.
    Date(NodeId),
    Calendar(DatePart, NodeId),
    Activity,
    Case,
}

/// A formula about the values of terms. It is false where one of the terms has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Compare(Relation, NodeId, NodeId),
    Has(NodeId),
    /// The second operand is a text literal that holds a regular expression.
    Matches(NodeId, NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Sum,
    Min,
    Max,
    Mean,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DatePart {
    /// `"2014-06"`
    Month,
    /// `"2014-06-01"`
    Day,
    /// 1 for Monday.
    Weekday,
    Hour,
}

/// What kind of operand a node expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Formula,
    Term,
    /// The right side of a comparison: a term in which a string is a text literal, not a name.
    Compared,
    Pattern,
    Date,
}

impl Term {
    /// The same term with each operand replaced, from left to right.
    #[must_use]
    pub(super) fn map(&self, mut replace: impl FnMut(NodeId, Role) -> NodeId) -> Self {
        match *self {
            Self::Arithmetic(op, a, b) => {
                Self::Arithmetic(op, replace(a, Role::Term), replace(b, Role::Term))
            }
            Self::Previous { value, at } => {
                Self::Previous { value: replace(value, Role::Term), at: replace(at, Role::Formula) }
            }
            Self::Count { at, within } => Self::Count { at: replace(at, Role::Formula), within },
            Self::Fold { fold, value, at, within } => {
                let value = replace(value, Role::Term);
                Self::Fold { fold, value, at: replace(at, Role::Formula), within }
            }
            Self::Since(at) => Self::Since(replace(at, Role::Formula)),
            Self::Date(text) => Self::Date(replace(text, Role::Date)),
            Self::Calendar(part, a) => Self::Calendar(part, replace(a, Role::Term)),
            Self::Literal(_)
            | Self::Attribute { .. }
            | Self::Elapsed
            | Self::Time
            | Self::Activity
            | Self::Case => self.clone(),
        }
    }

    pub(super) fn operands(&self) -> [Option<NodeId>; 2] {
        match *self {
            Self::Arithmetic(_, a, b)
            | Self::Previous { value: a, at: b }
            | Self::Fold { value: a, at: b, .. } => [Some(a), Some(b)],
            Self::Count { at: a, .. } | Self::Since(a) | Self::Date(a) | Self::Calendar(_, a) => {
                [Some(a), None]
            }
            Self::Literal(_)
            | Self::Attribute { .. }
            | Self::Elapsed
            | Self::Time
            | Self::Activity
            | Self::Case => [None, None],
        }
    }

    /// Whether the term reads earlier steps.
    pub fn looks_back(&self) -> bool {
        matches!(
            self,
            Self::Previous { .. }
                | Self::Count { .. }
                | Self::Fold { .. }
                | Self::Since(_)
                | Self::Elapsed
        )
    }
}

impl Predicate {
    #[must_use]
    pub(super) fn map(self, mut replace: impl FnMut(NodeId, Role) -> NodeId) -> Self {
        match self {
            Self::Compare(relation, a, b) => {
                Self::Compare(relation, replace(a, Role::Term), replace(b, Role::Compared))
            }
            Self::Has(a) => Self::Has(replace(a, Role::Term)),
            Self::Matches(a, b) => Self::Matches(replace(a, Role::Term), replace(b, Role::Pattern)),
        }
    }
}

impl Fold {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Min => "min",
            Self::Max => "max",
            Self::Mean => "mean",
        }
    }
}

impl DatePart {
    pub fn name(self) -> &'static str {
        match self {
            Self::Month => "month",
            Self::Day => "day",
            Self::Weekday => "weekday",
            Self::Hour => "hour",
        }
    }
}
