//! What a term measures.

use crate::formula::{Arithmetic, DatePart, Formula, Literal, Node, NodeId, Term};
use crate::number::Amount;
use crate::traces::{Column, TraceSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A value as the data has it, which may be a number or a text.
    Data,
    Number,
    Seconds,
    Instant,
    /// Inferred only from the data, never from the term alone.
    Percentage,
}

impl Unit {
    /// The unit of each node, inferred without looking at the data. A formula counts as
    /// [`Self::Data`].
    pub fn of_each(nodes: &[Node]) -> Vec<Self> {
        Self::of_each_in(nodes, None)
    }

    /// The unit of `term`, using the units that its attributes have in `set`.
    pub fn of_term(term: &Formula, set: &TraceSet) -> Self {
        Self::of_each_in(term.nodes(), Some(set))[term.root() as usize]
    }

    fn of_each_in(nodes: &[Node], set: Option<&TraceSet>) -> Vec<Self> {
        let mut units: Vec<Self> = Vec::with_capacity(nodes.len());
        for node in nodes {
            let of = |id: NodeId| units[id as usize];
            units.push(match node {
                Node::Term(Term::Attribute { name, .. }) => {
                    set.and_then(|set| set.column(name)).map_or(Self::Data, Self::of_column)
                }
                Node::Term(term) => Self::of(term, of),
                _ => Self::Data,
            });
        }
        units
    }

    /// The unit of a column, inferred from its [sample](Column::sample).
    pub fn of_column(column: Column<'_>) -> Self {
        let Some(text) = column.sample() else { return Self::Data };
        match Amount::split(text) {
            Some(amount) if amount.time_unit().is_some() => Self::Seconds,
            Some(amount) if amount.unit == "%" => Self::Percentage,
            _ if !column.has_numbers() && column.set().calendar().instant(text).is_some() => {
                Self::Instant
            }
            _ => Self::Data,
        }
    }

    /// Whether a comparison of these terms ignores the units in the data. It does so when one side
    /// is a bare number, and neither side is known to be a time.
    pub fn are_ignored(nodes: &[Node], units: &[Self], sides: [NodeId; 2]) -> bool {
        let is_bare = |&id: &NodeId| match &nodes[id as usize] {
            Node::Term(Term::Literal(literal)) => matches!(**literal, Literal::Number(_)),
            _ => false,
        };
        let is_plain = |&id: &NodeId| matches!(units[id as usize], Self::Data | Self::Number);
        sides.iter().any(is_bare) && sides.iter().all(is_plain)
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
