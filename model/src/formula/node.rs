//! The nodes that formulae and terms are made of.

use std::sync::Arc;

use super::NodeId;
use super::bound::{Bound, Measure};
use super::comparison::Comparison;
use super::operator::{Binary, Direction, Logic, Unary};
use super::term::{Predicate, Role, Term};

/// One operator with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    True,
    False,
    /// Holds at a trace's last step.
    Last,
    Proposition(Arc<str>),
    /// The simplest [`Predicate::Compare`], of an attribute with a literal, as one node.
    Comparison(Arc<Comparison>),
    Predicate(Predicate),
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    /// `F[l..h] a`, or another operator that [takes a bound](Unary::takes_bound).
    UnaryWithin(Unary, Bound, NodeId),
    /// `a U[l..h] b` or `a S[l..h] b`
    BinaryWithin(Binary, Bound, NodeId, NodeId),
    /// `a as name & b` or `a as name -> b`. The operator keeps its meaning, and `b` can use `name`
    /// to refer to the current step.
    Named(Arc<str>, Binary, NodeId, NodeId),
    /// A term, which has a value instead of a truth value.
    Term(Term),
}

impl Node {
    pub fn unary(op: Unary, bound: Option<Bound>, a: NodeId) -> Self {
        bound.map_or(Self::Unary(op, a), |bound| Self::UnaryWithin(op, bound, a))
    }

    pub fn binary(op: Binary, bound: Option<Bound>, a: NodeId, b: NodeId) -> Self {
        bound.map_or(Self::Binary(op, a, b), |bound| Self::BinaryWithin(op, bound, a, b))
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        let [first, second] = match *self {
            Self::Unary(_, a) | Self::UnaryWithin(_, _, a) | Self::Predicate(Predicate::Has(a)) => {
                [Some(a), None]
            }
            Self::Binary(_, a, b)
            | Self::BinaryWithin(_, _, a, b)
            | Self::Named(_, _, a, b)
            | Self::Predicate(Predicate::Compare(_, a, b) | Predicate::Matches(a, b)) => {
                [Some(a), Some(b)]
            }
            Self::Term(ref term) => term.operands(),
            Self::True | Self::False | Self::Last | Self::Proposition(_) | Self::Comparison(_) => {
                [None, None]
            }
        };
        first.into_iter().chain(second)
    }

    /// The same operator, with each operand replaced.
    #[must_use]
    pub fn map(&self, mut replace: impl FnMut(NodeId) -> NodeId) -> Self {
        self.map_by_role(|operand, _| replace(operand))
    }

    /// Like [`Self::map`], but also passes each operand's [`Role`] to `replace`.
    #[must_use]
    pub fn map_by_role(&self, mut replace: impl FnMut(NodeId, Role) -> NodeId) -> Self {
        let mut formula = |operand| replace(operand, Role::Formula);
        match *self {
            Self::Unary(op, a) => Self::Unary(op, formula(a)),
            Self::Binary(op, a, b) => Self::Binary(op, formula(a), formula(b)),
            Self::UnaryWithin(op, bound, a) => Self::UnaryWithin(op, bound, formula(a)),
            Self::BinaryWithin(op, bound, a, b) => {
                Self::BinaryWithin(op, bound, formula(a), formula(b))
            }
            Self::Named(ref name, op, a, b) => {
                Self::Named(name.clone(), op, formula(a), formula(b))
            }
            Self::Predicate(predicate) => Self::Predicate(predicate.map(replace)),
            Self::Term(ref term) => Self::Term(term.map(replace)),
            Self::True | Self::False | Self::Last | Self::Proposition(_) | Self::Comparison(_) => {
                self.clone()
            }
        }
    }

    /// Evaluates an operator or a constant in `logic`, given the value of each `operand`. The
    /// `logic` has to apply any bound itself. Returns `None` for a node that reads the data or
    /// names a step.
    pub fn apply<L: Logic>(
        &self,
        logic: &mut L,
        mut operand: impl FnMut(NodeId) -> L::Truth,
    ) -> Option<L::Truth> {
        Some(match *self {
            Self::True => logic.truth(),
            Self::False | Self::Last => {
                let truth = logic.truth();
                let denied =
                    if *self == Self::Last { Unary::Next.apply(logic, truth) } else { truth };
                logic.not(denied)
            }
            Self::Unary(op, a) | Self::UnaryWithin(op, _, a) => op.apply(logic, operand(a)),
            Self::Binary(op, a, b) | Self::BinaryWithin(op, _, a, b) => {
                op.apply(logic, operand(a), operand(b))
            }
            Self::Proposition(_)
            | Self::Comparison(_)
            | Self::Predicate(_)
            | Self::Named(..)
            | Self::Term(_) => return None,
        })
    }

    /// The corresponding plain LTLf operator: future instead of past, with no bound and no step
    /// name.
    #[must_use]
    pub fn in_ltl(&self) -> Self {
        match *self {
            Self::Unary(op, a) | Self::UnaryWithin(op, _, a) => Self::Unary(op.forward(), a),
            Self::Binary(op, a, b) | Self::BinaryWithin(op, _, a, b) | Self::Named(_, op, a, b) => {
                Self::Binary(op.forward(), a, b)
            }
            _ => self.clone(),
        }
    }

    /// Whether the node is a constant, a proposition or an unbounded LTLf operator.
    pub fn is_ltl(&self) -> bool {
        match self {
            Self::True | Self::False | Self::Last | Self::Proposition(_) => true,
            Self::Unary(..) | Self::Binary(..) => !self.looks_back(),
            _ => false,
        }
    }

    /// Whether the node is a term, a predicate on terms or a named step.
    pub fn is_about_terms(&self) -> bool {
        matches!(self, Self::Predicate(_) | Self::Named(..) | Self::Term(_))
    }

    /// The node's direction in time, or `None` if it reads only the current step.
    pub fn direction(&self) -> Option<Direction> {
        match self {
            Self::Unary(op, _) | Self::UnaryWithin(op, ..) => op.direction(),
            Self::Binary(op, ..) | Self::BinaryWithin(op, ..) => op.direction(),
            Self::Term(term) => term.looks_back().then_some(Direction::Past),
            _ => None,
        }
    }

    pub fn looks_back(&self) -> bool {
        self.direction() == Some(Direction::Past)
    }

    pub fn is_temporal(&self) -> bool {
        self.direction().is_some()
    }

    /// Whether the node reads the times of steps.
    pub fn needs_times(&self) -> bool {
        matches!(self, Self::Term(Term::Since(_) | Term::Elapsed | Term::Time))
            || self.bound().is_some_and(|bound| bound.measure == Measure::Time)
    }

    pub fn bound(&self) -> Option<Bound> {
        match *self {
            Self::UnaryWithin(_, bound, _) | Self::BinaryWithin(_, bound, ..) => Some(bound),
            Self::Term(Term::Count { within, .. } | Term::Fold { within, .. }) => within,
            _ => None,
        }
    }

    /// The same node with its bound replaced. A node without a bound is unchanged.
    #[must_use]
    pub fn with_bound(mut self, new: Bound) -> Self {
        if let Self::UnaryWithin(_, bound, _)
        | Self::BinaryWithin(_, bound, ..)
        | Self::Term(
            Term::Count { within: Some(bound), .. } | Term::Fold { within: Some(bound), .. },
        ) = &mut self
        {
            *bound = new;
        }
        self
    }

    /// The node's text, if it is a text literal.
    pub fn text(&self) -> Option<&str> {
        let Self::Term(Term::Literal(literal)) = self else { return None };
        literal.text()
    }

    /// The attribute that this node reads directly, not counting its operands.
    pub fn attribute(&self) -> Option<&str> {
        match self {
            Self::Comparison(test) => Some(&test.attribute),
            Self::Term(Term::Attribute { name, .. }) => Some(name),
            _ => None,
        }
    }
}
