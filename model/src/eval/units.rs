//! What a term measures, as far as its shape shows.

use crate::formula::{Arithmetic, DatePart, Literal, Node, NodeId, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A value as the data has it, which may be a number or a text.
    Data,
    Number,
    Seconds,
    Instant,
}

impl Unit {
    /// By node. A formula counts as [`Self::Data`].
    pub fn of_each(nodes: &[Node]) -> Vec<Self> {
        let mut units: Vec<Self> = Vec::with_capacity(nodes.len());
        for node in nodes {
            let of = |id: NodeId| units[id as usize];
            units.push(if let Node::Term(term) = node { Self::of(term, of) } else { Self::Data });
        }
        units
    }

    fn of(term: &Term, of: impl Fn(NodeId) -> Self) -> Self {
        match *term {
            Term::Literal(ref literal) => match **literal {
                Literal::Seconds(_) => Self::Seconds,
                Literal::Number(_) | Literal::Share(_) => Self::Number,
                Literal::Text(_) | Literal::Truth(_) => Self::Data,
            },
            Term::Attribute { .. }
            | Term::Activity
            | Term::Case
            | Term::Calendar(DatePart::Month | DatePart::Day, _) => Self::Data,
            Term::Previous { value, .. } => of(value),
            Term::Fold { value, .. } if of(value) != Self::Data => of(value),
            Term::Fold { .. } | Term::Count { .. } | Term::Calendar(..) => Self::Number,
            Term::Since(_) | Term::Elapsed => Self::Seconds,
            Term::Time | Term::Date(_) => Self::Instant,
            Term::Arithmetic(op, a, b) => match (of(a), op, of(b)) {
                (_, Arithmetic::Subtract, Self::Instant)
                | (Self::Instant, Arithmetic::Subtract, Self::Data) => Self::Seconds,
                (Self::Instant, ..) | (.., Self::Instant) => Self::Instant,
                (_, Arithmetic::Divide, Self::Seconds) => Self::Number,
                (Self::Seconds, ..) | (.., Self::Seconds) => Self::Seconds,
                _ => Self::Number,
            },
        }
    }
}
