//! Formulae in the form that a monitor runs: tests, terms, and what they keep of the past.

use std::sync::Arc;

use hashbrown::HashMap;
use regex::Regex;

use super::event::Slot;
use crate::eval::{Reading, Scalar};
use crate::formula::{
    Arithmetic, Bound, Comparison, DatePart, Fold, Literal, Measure, NodeId, Relation,
};
use crate::time::Nanos;

pub(super) type TestId = u32;
pub(super) type ValueId = usize;
pub(super) type LookbackId = usize;
/// Stands for the name that an `as` gives.
pub(super) type NameId = u32;

pub(super) const NEIGHBOUR: Bound = Bound { measure: Measure::Steps, low: 1, high: Some(1) };

#[derive(Default)]
pub(super) struct Plan {
    pub(super) tests: Vec<(Test, Traits)>,
    pub(super) values: Vec<(Value, Traits)>,
    pub(super) lookbacks: Vec<Lookback>,
    /// By node of the source, for explanations.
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
    Compare(Relation, Reading, [ValueId; 2]),
    /// Compares with a text or a truth value.
    Is(ValueId, Relation, Literal),
    Has(ValueId),
    Matches(ValueId, Regex),
    /// Names this step, and then tests.
    Name(NameId, Signed),
    Until(Until),
    Since(LookbackId),
}

pub(super) enum Value {
    Constant(Scalar<'static>),
    /// At the step of that name, or else at this one.
    Attribute(Option<NameId>, Slot, Reading),
    Arithmetic(Arithmetic, [ValueId; 2]),
    Lookback(LookbackId),
    Time,
    Calendar(DatePart, Reading, ValueId),
    Activity(Reading),
    Case(Reading),
}

#[derive(Clone, Default)]
pub(super) struct Traits {
    /// The named steps that it reads and does not name itself. With none, it is *closed*.
    pub(super) free: Vec<NameId>,
    pub(super) looks_ahead: bool,
    /// The tests and terms in it, counted as a tree.
    pub(super) size: usize,
}

/// Every operator that looks ahead. `X a` is `F[1..1] a`.
pub(super) struct Until {
    pub(super) bound: Option<Bound>,
    pub(super) goal: Search,
    /// For a step at which the left side does not hold.
    pub(super) lapse: Option<Search>,
}

/// Every operator and term that looks back.
#[derive(Clone)]
pub(super) struct Lookback {
    pub(super) kind: Kind,
    pub(super) at: Search,
    /// For a step that makes all before it count for nothing.
    pub(super) lapse: Option<Search>,
    pub(super) value: Option<ValueId>,
    pub(super) bound: Option<Bound>,
    /// Whether it starts at the step before, as `Y` and `previous` do.
    pub(super) is_strict: bool,
    /// Its index among the [`Retention::summaries`], if it is one.
    pub(super) summary: Option<usize>,
    pub(super) node: NodeId,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// The latest step that fits, with its value.
    Latest,
    /// The time since that step.
    Since,
    /// The time since the first step.
    Elapsed,
    /// A fold, or without one, `count`.
    Total(Option<Fold>),
}

/// A test that is looked for along a trace, with what tells quickly that a step cannot pass it.
#[derive(Clone)]
pub(super) struct Search {
    pub(super) test: Signed,
    /// Its conjuncts that are closed, and that are decided as soon as a step comes.
    pub(super) guard: Vec<Signed>,
    /// For each of its conjuncts like `fd == o.fd`, the side that reads the step, and the other.
    pub(super) step_keys: Vec<ValueId>,
    pub(super) named_keys: Vec<ValueId>,
    /// Whether it has no other conjuncts.
    pub(super) is_exact: bool,
    /// One of those others, if it is like `seq >= s.seq`.
    pub(super) order: Option<Order>,
}

/// A term at a step has to be at least one at named steps, or if it `is_reversed`, at most that.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub(super) of_step: ValueId,
    pub(super) named: ValueId,
    pub(super) is_reversed: bool,
}

/// What has to be kept of a trace's past.
#[derive(Default)]
pub(super) struct Retention {
    /// The lookbacks that keep a summary in place of steps, each after those that it reads.
    pub(super) summaries: Vec<LookbackId>,
    /// The others go through the earlier steps. A step is kept if it passes one of these guards.
    pub(super) guards: Vec<Vec<Signed>>,
    /// The bounds of each chain of such lookbacks within each other, from the outside in.
    pub(super) reaches: Vec<Vec<Option<Bound>>>,
    /// The time after which a silent trace has nothing left in any window of time.
    pub(super) horizon: Option<Nanos>,
    /// The [`Test::Until`]s, whose obligations wait for later steps.
    pub(super) awaited: Vec<TestId>,
    /// The lookback that can take the most memory, if time alone does not free it.
    pub(super) growth: Option<(Growth, NodeId)>,
}

/// What memory grows with, beyond what is owed. The worst is the greatest.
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

    /// Whether it is closed and never has to wait.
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

    /// Whether it keeps a record for each value of a key.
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
