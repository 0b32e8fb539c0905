//! Residuals: what remains of a test after the steps so far have been evaluated.
//!
//! A residual is never nested deeper than its formula. An until that has been progressed through
//! many steps is one flat [`Chain`], from which duplicate links are dropped.

use serde::{Deserialize, Serialize};

use super::plan::{Plan, TestId};
use super::step::{Bindings, Position, Step};
use crate::formula::Measure;
use crate::time::Nanos;

/// A new link is compared with this many links at each end of its chain.
const COMPARED: usize = 12;

/// A time that no clock reaches.
pub(super) const NEVER: Nanos = Nanos::MAX;

pub(super) enum Outcome {
    Known(bool),
    Open(Residual),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Residual {
    pub(super) shape: Box<Shape>,
    pub(super) is_negated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Shape {
    Chain(Chain),
    Iff([Residual; 2]),
    /// A predicate whose terms look ahead. It is evaluated again at each step, and at its deadline.
    Retry {
        test: TestId,
        step: Step,
        named: Bindings,
        deadline: Nanos,
    },
}

/// `a | (b & (c | … tail))`, for a conjunction, an until or a since.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Chain {
    pub(super) test: TestId,
    /// The step at which the test is evaluated.
    pub(super) start: Position,
    pub(super) links: Vec<Link>,
    pub(super) tail: Tail,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Link {
    /// The truth value that short-circuits the rest of the chain: true for `|`, and false for `&`.
    pub(super) decides: bool,
    pub(super) residual: Residual,
    /// For an until, the step at which this link is evaluated.
    pub(super) step: Option<Box<Step>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Tail {
    Known(bool),
    /// The until continues at the next step. Its window `is_open` once its lower bound is reached.
    Waiting {
        named: Bindings,
        is_open: bool,
    },
}

impl Outcome {
    #[inline]
    pub(super) fn negated_if(self, negates: bool) -> Self {
        match self {
            Self::Known(truth) => Self::Known(truth != negates),
            Self::Open(it) => Self::Open(Residual { is_negated: it.is_negated != negates, ..it }),
        }
    }

    pub(super) fn of(shape: Shape) -> Self {
        Self::Open(Residual { shape: shape.into(), is_negated: false })
    }

    pub(super) fn iff(self, other: Self) -> Self {
        match (self, other) {
            (Self::Known(truth), rest) | (rest, Self::Known(truth)) => rest.negated_if(!truth),
            (Self::Open(a), Self::Open(b)) => Self::of(Shape::Iff([a, b])),
        }
    }

    #[inline]
    pub(super) fn known(&self) -> Option<bool> {
        if let Self::Known(truth) = *self { Some(truth) } else { None }
    }
}

impl Chain {
    #[inline]
    pub(super) fn new(test: TestId, start: Position, tail: Tail) -> Self {
        Self { test, start, links: Vec::new(), tail }
    }

    /// Adds a link, unless an earlier link has the same residual, possibly negated. In that case,
    /// returns the truth value that the new link must have whenever evaluation reaches it.
    pub(super) fn link(&mut self, link: Link, plan: &Plan) -> Option<bool> {
        let (first, rest) = self.links.split_at(self.links.len().min(COMPARED));
        let mut near = first.iter().chain(rest.iter().rev().take(COMPARED));
        let same = near.find(|it| it.residual.shape.is_same(&link.residual.shape, plan));
        let truth =
            same.map(|it| it.decides == (it.residual.is_negated != link.residual.is_negated));
        if truth.is_none() {
            self.links.push(link);
        }
        truth
    }

    /// The chain's truth value, if no link or later step can change it.
    #[inline]
    pub(super) fn settle(&mut self) -> Option<bool> {
        let Tail::Known(truth) = self.tail else { return None };
        while self.links.pop_if(|link| link.decides == truth).is_some() {}
        self.links.is_empty().then_some(truth)
    }

    #[inline]
    pub(super) fn finish(mut self) -> Outcome {
        self.settle().map_or_else(|| Outcome::of(Shape::Chain(self)), Outcome::Known)
    }

    /// The last position in the window, if the chain is waiting and has an upper bound.
    #[inline]
    pub(super) fn end(&self, plan: &Plan) -> Option<(Measure, Nanos)> {
        let Tail::Waiting { .. } = self.tail else { return None };
        let bound = plan.until(self.test).bound?;
        Some((bound.measure, self.start.measured(bound.measure) + Nanos::from(bound.high?)))
    }

    fn has_same_tail(&self, other: &Self, plan: &Plan) -> bool {
        match (&self.tail, &other.tail) {
            (Tail::Known(ours), Tail::Known(theirs)) => ours == theirs,
            (Tail::Waiting { named, is_open }, Tail::Waiting { named: theirs, is_open: too }) => {
                let has_same_window = || {
                    plan.until(self.test).bound.is_none_or(|bound| {
                        *is_open && *too && bound.high.is_none()
                            || self.start.distance(other.start, bound) == 0
                    })
                };
                self.test == other.test && named.is_same(theirs) && has_same_window()
            }
            _ => false,
        }
    }
}

impl Residual {
    /// Whether the two residuals are certain to have the same truth value on every continuation.
    pub(super) fn is_same(&self, other: &Self, plan: &Plan) -> bool {
        self.is_negated == other.is_negated && self.shape.is_same(&other.shape, plan)
    }

    pub(super) fn chain(&self) -> Option<&Chain> {
        if let Shape::Chain(chain) = &*self.shape { Some(chain) } else { None }
    }

    /// Calls `visit` with the residual's shape and every shape nested in it.
    pub(super) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Shape)) {
        visit(&self.shape);
        match &*self.shape {
            Shape::Chain(chain) => chain.links.iter().for_each(|link| link.residual.walk(visit)),
            Shape::Iff(sides) => sides.iter().for_each(|side| side.walk(visit)),
            Shape::Retry { .. } => {}
        }
    }

    /// The earliest time at which the clock alone changes the residual.
    #[inline]
    pub(super) fn deadline(&self, plan: &Plan) -> Nanos {
        let mut earliest = NEVER;
        self.walk(&mut |shape| match shape {
            Shape::Chain(chain) => {
                if let Some((Measure::Time, end)) = chain.end(plan) {
                    earliest = earliest.min(end + 1);
                }
            }
            Shape::Retry { deadline, .. } => earliest = earliest.min(*deadline),
            Shape::Iff(_) => {}
        });
        earliest
    }
}

impl Shape {
    fn is_same(&self, other: &Self, plan: &Plan) -> bool {
        match (self, other) {
            (Self::Chain(ours), Self::Chain(theirs)) => {
                let are_same = |(a, b): (&Link, &Link)| {
                    a.decides == b.decides && a.residual.is_same(&b.residual, plan)
                };
                ours.links.len() == theirs.links.len()
                    && ours.has_same_tail(theirs, plan)
                    && ours.links.iter().zip(&theirs.links).all(are_same)
            }
            (Self::Iff(ours), Self::Iff(theirs)) => {
                ours.iter().zip(theirs).all(|(a, b)| a.is_same(b, plan))
            }
            _ => false,
        }
    }
}
