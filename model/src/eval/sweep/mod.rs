//! Terms and named steps, which are evaluated a step at a time.
//!
//! A predicate or an `as` is compiled into a small tree, whose leaves are the tables of the
//! subformulae that read no named step. The tree caches its results: a fold keeps its window, and a
//! search keeps the range of steps that has no match. The caches stay valid while the named steps
//! have the same values, so the steps to be named are processed in groups of equal value. An index
//! lets a search jump to the steps with an equal, greater or smaller value.

mod compile;
mod frame;
mod history;
mod peaks;
mod search;
mod tree;

use std::ops::Range;

pub(super) use compile::Compiler;
pub(super) use frame::Meter;
use frame::{Frame, Register, Version};
use regex::Regex;

use super::clock::read_clock;
use super::error::EvalError;
use super::scalar::{Coercion, Reader, Scalar};
use super::total::Total;
use crate::formula::{Arithmetic, Bound, DatePart, Direction, Fold, Literal, Measure, Relation};
use crate::traces::{Shard, Trace, TraceSet};

/// Up to this many steps, a linear scan is faster than an index or a sort.
const FEW_STEPS: usize = 48;

/// A table, and the bit that a step has to have in it.
type Mask<'a> = (&'a [u64], bool);

/// The registers to fill when a step is named, each with its attribute.
type Reads<'a> = Vec<(Register, Reader<'a>)>;

/// A formula, with its negations pushed down as far as they go.
#[derive(Clone)]
enum Test<'a> {
    /// Holds where the table has this bit.
    Table(&'a [u64], bool),
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Iff(Box<[Self; 2]>),
    Compare(Relation, Coercion, Box<[Value<'a>; 2]>),
    /// Compares a term with a text or Boolean literal.
    Is(Value<'a>, Relation, &'a Literal),
    Has(Value<'a>),
    Matches(Value<'a>, Regex),
    Next(Direction, Box<Self>),
    Until(Box<Until<'a>>),
    /// Names the current step: reads its attributes into registers, and then runs the inner test.
    Name(Reads<'a>, Box<Self>),
}

/// A term.
#[derive(Clone)]
enum Value<'a> {
    Constant(Option<Scalar<'a>>),
    Attribute(Reader<'a>),
    Register(Register),
    Arithmetic(Arithmetic, Box<[Self; 2]>),
    Latest(Box<Latest<'a>>),
    Running(Box<Running<'a>>),
    /// A term that is evaluated out of step order, with a cache of its values so far and the
    /// version of the trace that the cache is for.
    Stored(Box<Self>, Vec<Option<Scalar<'a>>>, Version),
    Elapsed,
    Time,
    Calendar(DatePart, Coercion, Box<Self>),
    Activity(Coercion),
    Case(Coercion),
}

#[derive(Clone)]
struct Until<'a> {
    direction: Direction,
    bound: Option<Bound>,
    /// Searches for a step at which the left side does not hold.
    lapse: Option<Search<'a>>,
    goal: Search<'a>,
}

/// Finds the nearest step at which a test holds.
#[derive(Clone)]
struct Search<'a> {
    test: Test<'a>,
    finder: search::Finder<'a>,
    /// The registers that the test reads and does not fill itself.
    registers: Vec<Register>,
    /// A range of steps at which the test is known to be false, valid for `version`.
    clear: Range<usize>,
    version: Version,
}

/// How much of a trace a term has processed.
#[derive(Clone, Default)]
struct Progress {
    registers: Vec<Register>,
    version: Version,
    /// The first step that has not been processed.
    next: usize,
}

/// The state of `previous`, or of `since` if `value` is `None`.
#[derive(Clone)]
struct Latest<'a> {
    at: Search<'a>,
    value: Option<Value<'a>>,
    progress: Progress,
    found: Option<(usize, Option<Scalar<'a>>)>,
}

/// The state of a fold, or of `count` if `fold` is `None`.
#[derive(Clone)]
struct Running<'a> {
    at: Search<'a>,
    fold: Option<(Fold, Value<'a>)>,
    within: Option<Bound>,
    progress: Progress,
    total: Total<usize>,
}

/// A predicate or an `as`, ready to run.
pub(super) struct Sweep<'a> {
    test: Test<'a>,
    /// For `a as s`, the table of `a`, and the verdict where `a` does not hold.
    guard: Option<(&'a [u64], bool)>,
    /// The attributes by whose values the steps to be named are grouped.
    keys: Vec<Reader<'a>>,
    needs: Needs<'a>,
}

/// Some terms, ready to run.
pub(super) struct Terms<'a> {
    values: Vec<Value<'a>>,
    needs: Needs<'a>,
    frame: Option<Frame<'a>>,
}

/// What a tree needs of a [`Frame`].
#[derive(Clone, Copy, Default)]
struct Needs<'a> {
    registers: usize,
    times: bool,
    dates: bool,
    meter: Option<&'a Meter>,
}

impl<'a> Needs<'a> {
    fn enter<'f>(
        self,
        frame: &'f mut Option<Frame<'a>>,
        trace: Trace<'a>,
        first_bit: usize,
    ) -> Result<&'f mut Frame<'a>, EvalError> {
        let frame = frame.get_or_insert_with(|| Frame::new(trace, self.registers, self.meter));
        frame.enter(trace, first_bit);
        if self.dates && trace.origin().is_none() && !trace.is_empty() {
            return Err(EvalError::MissingDate { trace: trace.title() });
        }
        if self.times {
            read_clock(trace, Measure::Time, &mut frame.clock)?;
        }
        Ok(frame)
    }
}

impl<'a> Sweep<'a> {
    /// Marks the steps at which the formula holds, in the `wanted` traces of `shard`.
    pub(super) fn run(
        mut self,
        set: &'a TraceSet,
        shard: &Shard,
        wanted: impl Fn(Trace<'_>) -> bool,
        out: &mut [u64],
    ) -> Result<(), EvalError> {
        let (mut frame, mut steps) = (None, Vec::new());
        for (slot, trace) in shard.traces(set).filter(|&(_, trace)| wanted(trace)) {
            let frame = self.needs.enter(&mut frame, trace, shard.layout.bit(slot, 0))?;
            steps.clear();
            for step in 0..frame.end() {
                match self.guard {
                    Some((guard, true)) if !frame.bit(guard, step) => {
                        shard.layout.set(out, slot, step)
                    }
                    Some((guard, false)) if !frame.bit(guard, step) => {}
                    _ => steps.push(step as u64),
                }
            }
            if trace.len() > FEW_STEPS && !self.keys.is_empty() {
                for entry in &mut steps {
                    let values = self.keys.iter().map(|key| key.at(trace, *entry as usize));
                    *entry |= search::key(values);
                }
                steps.sort_unstable();
            }
            let share = frame.end() as f64 / steps.len().max(1) as f64;
            for step in steps.iter().map(|&entry| entry as u32 as usize) {
                if self.test.holds(frame, step) {
                    shard.layout.set(out, slot, step);
                }
                frame.swept += share;
                if !frame.tick() {
                    return Err(EvalError::Cancelled);
                }
            }
        }
        frame.iter_mut().for_each(Frame::report);
        Ok(())
    }
}

impl<'a> Terms<'a> {
    /// Moves to `trace`, whose first step is at `first_bit` in a table.
    pub(super) fn enter(&mut self, trace: Trace<'a>, first_bit: usize) -> Result<(), EvalError> {
        self.needs.enter(&mut self.frame, trace, first_bit).map(|_| ())
    }

    /// The value of each term at a step of the current trace.
    pub(super) fn at(&mut self, step: usize) -> impl Iterator<Item = Option<Scalar<'a>>> {
        let frame = self.frame.as_mut().expect("a trace was entered");
        self.values.iter_mut().map(move |value| value.at(frame, step))
    }

    /// If the first term is `previous` or `since`, the step that its latest value came from.
    pub(super) fn source(&self) -> Option<usize> {
        let Value::Latest(latest) = self.values.first()? else { return None };
        Some(latest.found.as_ref()?.0)
    }
}
