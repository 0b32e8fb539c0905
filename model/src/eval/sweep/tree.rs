//! Evaluates the tests and terms of a tree at one step.

use std::borrow::Cow;

use super::frame::{Frame, Register};
use super::{Test, Until, Value};
use crate::eval::scalar::Scalar;
use crate::formula::Direction;
use crate::number::Exact;

impl<'a> Test<'a> {
    pub(super) fn holds(&mut self, frame: &mut Frame<'a>, step: usize) -> bool {
        match self {
            Self::Table(table, truth) => frame.bit(table, step) == *truth,
            Self::All(parts) => parts.iter_mut().all(|part| part.holds_inline(frame, step)),
            Self::Any(parts) => parts.iter_mut().any(|part| part.holds_inline(frame, step)),
            Self::Not(test) => !test.holds(frame, step),
            Self::Iff(sides) => sides[0].holds(frame, step) == sides[1].holds(frame, step),
            Self::Compare(relation, coercion, sides) => {
                let (Some(a), Some(b)) = (sides[0].at(frame, step), sides[1].at(frame, step))
                else {
                    return false;
                };
                a.compares(*relation, &b, *coercion)
            }
            Self::Is(value, relation, literal) => {
                value.at(frame, step).is_some_and(|value| value.compares_with(*relation, literal))
            }
            Self::Has(value) => value.at(frame, step).is_some(),
            Self::Matches(value, pattern) => {
                value.at(frame, step).is_some_and(|value| pattern.is_match(&value.text()))
            }
            Self::Next(Direction::Future, test) => {
                step + 1 < frame.end() && test.holds(frame, step + 1)
            }
            Self::Next(Direction::Past, test) => step > 0 && test.holds(frame, step - 1),
            Self::Until(until) => until.holds(frame, step),
            Self::Name(reads, test) => {
                reads.iter().for_each(|&(to, from)| frame.set(to, from.at(frame.trace, step)));
                test.holds(frame, step)
            }
        }
    }

    /// Like [`Self::holds`], but checks a table inline, because a table rules out most steps.
    #[inline(always)]
    pub(super) fn holds_inline(&mut self, frame: &mut Frame<'a>, step: usize) -> bool {
        match self {
            Self::Table(table, truth) => frame.bit(table, step) == *truth,
            _ => self.holds(frame, step),
        }
    }

    pub(super) fn negated(self) -> Self {
        let each = |parts: Vec<Self>| parts.into_iter().map(Self::negated).collect();
        match self {
            Self::Table(table, truth) => Self::Table(table, !truth),
            Self::All(parts) => Self::Any(each(parts)),
            Self::Any(parts) => Self::All(each(parts)),
            Self::Not(test) => *test,
            Self::Name(reads, test) => Self::Name(reads, test.negated().into()),
            other => Self::Not(other.into()),
        }
    }

    /// The registers that the test reads and does not fill itself.
    pub(super) fn registers(&self) -> Vec<Register> {
        match self {
            Self::Table(..) => Vec::new(),
            Self::All(parts) | Self::Any(parts) => union(parts.iter().map(Self::registers)),
            Self::Iff(sides) => union(sides.iter().map(Self::registers)),
            Self::Not(test) | Self::Next(_, test) => test.registers(),
            Self::Compare(.., sides) => union(sides.iter().map(Value::registers)),
            Self::Is(value, ..) | Self::Has(value) | Self::Matches(value, _) => value.registers(),
            Self::Until(until) => {
                union(until.lapse.iter().chain([&until.goal]).map(|it| it.registers.clone()))
            }
            Self::Name(reads, test) => {
                let mut registers = test.registers();
                registers.retain(|&register| reads.iter().all(|it| it.0 != register));
                registers
            }
        }
    }
}

impl<'a> Until<'a> {
    fn holds(&mut self, frame: &mut Frame<'a>, step: usize) -> bool {
        let (direction, is_past) = (self.direction, self.direction == Direction::Past);
        let mut window = frame.window(step, direction, self.bound);
        let Some(lapse) = &mut self.lapse else {
            return self.goal.nearest(frame, direction, window).is_some();
        };
        // The search that can skip steps runs first, and narrows the range of the other search.
        if lapse.can_skip() {
            let way = if is_past { window.start..step + 1 } else { step..window.end };
            match lapse.nearest(frame, direction, way) {
                Some(end) if is_past => window.start = end,
                Some(end) => window.end = end + 1,
                None => {}
            }
            return self.goal.nearest(frame, direction, window).is_some();
        }
        self.goal.nearest(frame, direction, window).is_some_and(|goal| {
            let way = if is_past { goal + 1..step + 1 } else { step..goal };
            lapse.nearest(frame, direction, way).is_none()
        })
    }
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub(super) fn at(&mut self, frame: &mut Frame<'a>, step: usize) -> Option<Scalar<'a>> {
        match self {
            Self::Attribute(reader) => reader.at(frame.trace, step),
            Self::Register(register) => frame.get(*register),
            _ => self.computed_at(frame, step),
        }
    }

    fn computed_at(&mut self, frame: &mut Frame<'a>, step: usize) -> Option<Scalar<'a>> {
        let (trace, calendar) = (frame.trace, frame.trace.set().calendar());
        let text =
            |text: Cow<'a, str>, coercion| Some(Scalar::read(text, coercion, false, calendar));
        let number = match self {
            Self::Attribute(_) | Self::Register(_) => unreachable!("`at` reads these"),
            Self::Constant(value) => return value.clone(),
            Self::Arithmetic(op, sides) => {
                // Both sides are evaluated at every step, so that neither has to catch up later.
                let (a, b) = (sides[0].at(frame, step), sides[1].at(frame, step));
                op.apply(&a?.number()?, &b?.number()?)?
            }
            Self::Latest(latest) => return latest.at(frame, step),
            Self::Running(running) => running.at(frame, step)?,
            Self::Stored(value, known, version) => {
                if std::mem::replace(version, frame.trace_version) != frame.trace_version {
                    known.clear();
                }
                known.extend((known.len()..=step).map(|step| value.at(frame, step)));
                return known[step].clone();
            }
            Self::Elapsed => Exact::seconds(frame.clock[step]),
            Self::Time => {
                Exact::seconds(trace.origin().filter(|_| !trace.is_empty())? + frame.clock[step])
            }
            Self::Calendar(part, coercion, value) => {
                return value.at(frame, step)?.date_part(*part, *coercion, calendar);
            }
            Self::Activity(coercion) => {
                let &[event] = trace.set().symbol(*trace.symbols().get(step)?) else { return None };
                return text(trace.set().proposition(event).into(), *coercion);
            }
            Self::Case(coercion) => {
                return text(
                    trace.name().map_or_else(|| trace.title().into(), Cow::from),
                    *coercion,
                );
            }
        };
        Some(Scalar::Number(number))
    }

    pub(super) fn registers(&self) -> Vec<Register> {
        match self {
            Self::Register(register) => vec![*register],
            Self::Arithmetic(_, sides) => union(sides.iter().map(Self::registers)),
            Self::Calendar(.., value) => value.registers(),
            Self::Latest(latest) => latest.progress.registers.clone(),
            Self::Running(running) => running.progress.registers.clone(),
            Self::Constant(_)
            | Self::Attribute(_)
            | Self::Stored(..)
            | Self::Elapsed
            | Self::Time
            | Self::Activity(_)
            | Self::Case(_) => Vec::new(),
        }
    }

    /// Whether the term has the same value at every step, as long as these `registers` do not
    /// change.
    pub(super) fn is_fixed_by(&self, registers: &[Register]) -> bool {
        match self {
            Self::Constant(_) => true,
            Self::Register(register) => registers.contains(register),
            Self::Arithmetic(_, sides) => sides.iter().all(|side| side.is_fixed_by(registers)),
            Self::Calendar(.., value) => value.is_fixed_by(registers),
            _ => false,
        }
    }
}

pub(super) fn union(lists: impl Iterator<Item = Vec<Register>>) -> Vec<Register> {
    let mut all: Vec<_> = lists.flatten().collect();
    all.sort_unstable();
    all.dedup();
    all
}
