//! The paper's table of gates: the four kinds of row that compute an operator exactly.

use spoor_model::{Binary, Node, NodeId, Unary};

use super::network::Entry;

/// An operator on earlier rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    Not(usize),
    Next(usize),
    And(usize, usize),
    Until(usize, usize),
}

impl Gate {
    /// The weights that make `row` compute this gate. The row's other weights are 0.
    pub(super) fn weights(self, row: usize) -> Vec<(Entry, f32)> {
        use Entry::{Bias, Next, Now};
        match self {
            Self::Not(j) => vec![(Now(j), -1.0), (Bias, 1.0)],
            Self::Next(j) => vec![(Next(j), 1.0)],
            Self::And(j, k) => vec![(Now(j), 1.0), (Now(k), 1.0), (Bias, -1.0)],
            Self::Until(j, k) => vec![(Now(j), 1.0), (Now(k), 2.0), (Next(row), 1.0), (Bias, -1.0)],
        }
    }

    /// The same operator on other rows.
    pub(super) fn map(self, place: impl Fn(usize) -> usize) -> Self {
        match self {
            Self::Not(j) => Self::Not(place(j)),
            Self::Next(j) => Self::Next(place(j)),
            Self::And(j, k) => Self::And(place(j), place(k)),
            Self::Until(j, k) => Self::Until(place(j), place(k)),
        }
    }

    /// The operator, with rows in place of node ids.
    pub(super) fn node(self) -> Node {
        match self {
            Self::Not(j) => Node::Unary(Unary::Not, j as NodeId),
            Self::Next(j) => Node::Unary(Unary::Next, j as NodeId),
            Self::And(j, k) => Node::Binary(Binary::And, j as NodeId, k as NodeId),
            Self::Until(j, k) => Node::Binary(Binary::Until, j as NodeId, k as NodeId),
        }
    }
}
