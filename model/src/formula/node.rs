//! The operators of LTLf.

use std::sync::Arc;

use super::{Bound, Comparison, Measure};

/// A node's index in its [`super::Formula`] or [`super::Arena`]. Operands come before their users.
pub type NodeId = u32;

/// One operator with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    True,
    False,
    /// Holds at a trace's last step.
    Last,
    Proposition(Arc<str>),
    Comparison(Arc<Comparison>),
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    /// `F[l..h] a`
    EventuallyWithin(Bound, NodeId),
    /// `G[l..h] a`
    AlwaysWithin(Bound, NodeId),
    /// `a U[l..h] b`
    UntilWithin(Bound, NodeId, NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unary {
    Not,
    /// Strong next: false at the last step.
    Next,
    /// Weak next: true at the last step.
    WeakNext,
    Eventually,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Binary {
    And,
    Or,
    Implies,
    Iff,
    Until,
    Release,
    WeakUntil,
}

impl Node {
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        let (first, second) = match *self {
            Self::Unary(_, a) | Self::EventuallyWithin(_, a) | Self::AlwaysWithin(_, a) => {
                (Some(a), None)
            }
            Self::Binary(_, a, b) | Self::UntilWithin(_, a, b) => (Some(a), Some(b)),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// The same operator on other operands.
    #[must_use]
    pub fn map(&self, mut replace: impl FnMut(NodeId) -> NodeId) -> Self {
        match *self {
            Self::Unary(op, a) => Self::Unary(op, replace(a)),
            Self::Binary(op, a, b) => Self::Binary(op, replace(a), replace(b)),
            Self::EventuallyWithin(bound, a) => Self::EventuallyWithin(bound, replace(a)),
            Self::AlwaysWithin(bound, a) => Self::AlwaysWithin(bound, replace(a)),
            Self::UntilWithin(bound, a, b) => Self::UntilWithin(bound, replace(a), replace(b)),
            _ => self.clone(),
        }
    }

    /// Whether the operator reads its operands at other steps.
    pub fn is_temporal(&self) -> bool {
        match *self {
            Self::Unary(op, _) => op != Unary::Not,
            Self::Binary(op, ..) => {
                matches!(op, Binary::Until | Binary::Release | Binary::WeakUntil)
            }
            _ => self.bound().is_some(),
        }
    }

    /// Whether it has a bound in time.
    pub fn needs_times(&self) -> bool {
        self.bound().is_some_and(|bound| bound.measure == Measure::Time)
    }

    pub fn bound(&self) -> Option<Bound> {
        match *self {
            Self::EventuallyWithin(bound, _)
            | Self::AlwaysWithin(bound, _)
            | Self::UntilWithin(bound, ..) => Some(bound),
            _ => None,
        }
    }
}

impl Unary {
    pub const ALL: [Self; 5] =
        [Self::Not, Self::Next, Self::WeakNext, Self::Eventually, Self::Always];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Not => "!",
            Self::Next => "X",
            Self::WeakNext => "N",
            Self::Eventually => "F",
            Self::Always => "G",
        }
    }
}

impl Binary {
    pub const ALL: [Self; 7] = [
        Self::And,
        Self::Or,
        Self::Implies,
        Self::Iff,
        Self::Until,
        Self::Release,
        Self::WeakUntil,
    ];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::And => "&",
            Self::Or => "|",
            Self::Implies => "->",
            Self::Iff => "<->",
            Self::Until => "U",
            Self::Release => "R",
            Self::WeakUntil => "W",
        }
    }

    /// A higher level binds tighter. Unary operators bind tighter than all of these.
    pub fn level(self) -> u8 {
        match self {
            Self::Iff => 1,
            Self::Implies => 2,
            Self::Or => 3,
            Self::And => 4,
            Self::Until | Self::Release | Self::WeakUntil => 5,
        }
    }
}
