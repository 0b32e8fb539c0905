//! The compiled form of formulae that a monitor runs: tests, terms, and what they keep of the past.

use std::sync::Arc;

use hashbrown::HashMap;
use regex::Regex;

use super::event::Slot;
use crate::eval::{Coercion, Scalar};
use crate::formula::{
    Arithmetic, Bound, Comparison, DatePart, Fold, Literal, Measure, NodeId, Relation,
};
use crate::time::Nanos;

pub(super) type TestId = u32;
pub(super) type ValueId = usize;
pub(super) type LookbackId = usize;
/// Identifies a step name that an `as` binds.
pub(super) type NameId = u32;

pub(super) const NEIGHBOUR: Bound = Bound { measure: Measure::Steps, low: 1, high: Some(1) };

#[derive(Default)]
pub(super) struct Plan {
    pub(super) tests: Vec<(Test, Traits)>,
    pub(super) values: Vec<(Value, Traits)>,
    pub(super) lookbacks: Vec<Lookback>,
    /// Maps each node of the source formula to its test, for explanations.
    pub(super) test_of: HashMap<NodeId, Signed>,
    pub(super) value_of: HashMap<NodeId, ValueId>,
    pub(super) names: Vec<Arc<str>>,
    pub(super) retention: Retention,
}

/// A test or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Signed {
    pub(super) id: TestId,
    pub(super) is_negated: bool,
}

pub(super) enum Test {
    All(Vec<Signed>),
    Iff([Signed; 2]),
    Proposition(Slot),
    Comparison(Slot, Arc<Comparison>),
    Compare(Relation, Coercion, [ValueId; 2]),
    /// Compares a term with a text or Boolean literal.
    Is(ValueId, Relation, Literal),
    Has(ValueId),
    Matches(ValueId, Regex),
    /// Names the current step, and then runs the inner test.
    Name(NameId, Signed),
    Until(Until),
    Since(LookbackId),
}

pub(super) enum Value {
    Constant(Scalar<'static>),
    /// An attribute of the named step, or of the current step if there is no name.
    Attribute(Option<NameId>, Slot, Coercion),
    Arithmetic(Arithmetic, [ValueId; 2]),
    Lookback(LookbackId),
    Time,
    Calendar(DatePart, Coercion, ValueId),
    Activity(Coercion),
    Case(Coercion),
}

#[derive(Clone, Default)]
pub(super) struct Traits {
    /// The step names that the test or term uses but does not bind. It is *closed* if there are
    /// none.
    pub(super) free: Vec<NameId>,
    pub(super) looks_ahead: bool,
    /// The number of tests and terms, counted as a tree.
    pub(super) size: usize,
}

/// The common form of all future operators. For example, `X a` is `F[1..1] a`.
pub(super) struct Until {
    pub(super) bound: Option<Bound>,
    pub(super) goal: Search,
    /// Searches for a step at which the left side does not hold.
    pub(super) lapse: Option<Search>,
}

/// The common form of all past operators, and of terms that read earlier steps.
#[derive(Clone)]
pub(super) struct Lookback {
    pub(super) kind: Kind,
    pub(super) at: Search,
    /// Searches for a step that cancels all earlier matches, as when the left side of `S` fails.
    pub(super) lapse: Option<Search>,
    pub(super) value: Option<ValueId>,
    pub(super) bound: Option<Bound>,
    /// Whether the lookback starts at the previous step, as `Y` and `previous` do.
    pub(super) is_strict: bool,
    /// The lookback's index in [`Retention::summaries`], if it has a summary.
    pub(super) summary: Option<usize>,
    pub(super) node: NodeId,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// The latest matching step, with its value.
    Latest,
    /// The time since the latest matching step.
    Since,
    /// The time since the first step.
    Elapsed,
    /// A fold, or `count` if the fold is `None`.
    Total(Option<Fold>),
}

/// A test to search for along a trace, split into parts that rule out a step quickly.
#[derive(Clone)]
pub(super) struct Search {
    pub(super) test: Signed,
    /// The conjuncts that are closed, and that are decided as soon as a step arrives.
    pub(super) guard: Vec<Signed>,
    /// For each conjunct like `fd == o.fd`, the side that reads the current step. `named_keys` has
    /// the other side.
    pub(super) step_keys: Vec<ValueId>,
    pub(super) named_keys: Vec<ValueId>,
    /// Whether the guard and the keys cover every conjunct.
    pub(super) is_exact: bool,
    /// One of the remaining conjuncts, if it is like `seq >= s.seq`.
    pub(super) order: Option<Order>,
}

/// A condition that the term `of_step` is at least the term `named`, or at most that term if
/// `is_reversed`.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub(super) of_step: ValueId,
    pub(super) named: ValueId,
    pub(super) is_reversed: bool,
}

/// What has to be kept of a trace's past.
#[derive(Default)]
pub(super) struct Retention {
    /// The lookbacks that keep a summary instead of steps. Each comes after the lookbacks that it
    /// reads.
    pub(super) summaries: Vec<LookbackId>,
    /// The other lookbacks scan earlier steps. A step is retained if it passes one of these guards.
    pub(super) guards: Vec<Vec<Signed>>,
    /// The bounds of each chain of nested scanning lookbacks, outermost first.
    pub(super) reaches: Vec<Vec<Option<Bound>>>,
    /// The time without events after which all of a trace's time windows are empty.
    pub(super) horizon: Option<Nanos>,
    /// The [`Test::Until`]s, whose obligations wait for later steps.
    pub(super) awaited: Vec<TestId>,
    /// The lookback that can take the most memory, among those that time alone does not free.
    pub(super) growth: Option<(Growth, NodeId)>,
}

/// What memory grows with, apart from pending obligations. Later variants are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Growth {
    Cases,
    Values,
    /// The steps at which a rule fires.
    Firings,
    Steps,
}

impl std::ops::Not for Signed {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

impl Traits {
    pub(super) fn is_closed(&self) -> bool {
        self.free.is_empty()
    }

    /// Whether the test or term is closed and never has to wait for later steps.
    pub(super) fn is_immediate(&self) -> bool {
        self.is_closed() && !self.looks_ahead
    }
}

impl Until {
    pub(super) fn searches(&self) -> impl Iterator<Item = &Search> {
        [&self.goal].into_iter().chain(&self.lapse)
    }
}

impl Lookback {
    pub(super) fn searches(&self) -> impl Iterator<Item = &Search> {
        [&self.at].into_iter().chain(&self.lapse)
    }

    /// Whether the lookback keeps a record for each value of a key.
    pub(super) fn is_keyed(&self) -> bool {
        !self.at.step_keys.is_empty()
    }
}

impl Plan {
    #[inline]
    pub(super) fn test(&self, id: TestId) -> &Test {
        &self.tests[id as usize].0
    }

    #[inline]
    pub(super) fn traits(&self, id: TestId) -> &Traits {
        &self.tests[id as usize].1
    }

    #[inline]
    pub(super) fn until(&self, id: TestId) -> &Until {
        let Test::Until(until) = self.test(id) else {
            unreachable!("only an until waits for steps")
        };
        until
    }

    pub(super) fn name(&self, name: &str) -> Option<NameId> {
        self.names.iter().position(|it| **it == *name).map(|index| index as NameId)
    }

    /// The tests and the terms that a test is made of.
    pub(super) fn parts_of_test(&self, test: &Test) -> (Vec<Signed>, Vec<ValueId>) {
        match *test {
            Test::All(ref parts) => (parts.clone(), Vec::new()),
            Test::Iff(sides) => (sides.into(), Vec::new()),
            Test::Name(_, test) => (vec![test], Vec::new()),
            Test::Proposition(_) | Test::Comparison(..) => Default::default(),
            Test::Compare(.., sides) => (Vec::new(), sides.into()),
            Test::Is(value, ..) | Test::Has(value) | Test::Matches(value, _) => {
                (Vec::new(), vec![value])
            }
            Test::Until(ref until) => (until.searches().map(|it| it.test).collect(), Vec::new()),
            Test::Since(lookback) => self.parts_of_lookback(lookback),
        }
    }

    pub(super) fn parts_of_value(&self, value: &Value) -> (Vec<Signed>, Vec<ValueId>) {
        match *value {
            Value::Arithmetic(_, sides) => (Vec::new(), sides.into()),
            Value::Calendar(.., value) => (Vec::new(), vec![value]),
            Value::Lookback(lookback) => self.parts_of_lookback(lookback),
            Value::Constant(_)
            | Value::Attribute(..)
            | Value::Time
            | Value::Activity(_)
            | Value::Case(_) => Default::default(),
        }
    }

    pub(super) fn parts_of_lookback(&self, id: LookbackId) -> (Vec<Signed>, Vec<ValueId>) {
        let lookback = &self.lookbacks[id];
        (lookback.searches().map(|it| it.test).collect(), lookback.value.into_iter().collect())
    }
}
