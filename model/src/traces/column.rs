//! One attribute of a trace set, as comparisons read it.

use std::cmp::Ordering::{Equal, Greater, Less};

use hashbrown::HashSet;

use super::attributes::{Attribute, Level};
use super::values::{Cell, Values};
use super::{Step, Trace, TraceSet};
use crate::formula::{Comparison, Literal};
use crate::number::{Amount, Decimal, Fixed, is_missing};
use crate::spelling;
use crate::value::Value;

/// The attribute that a name in a formula refers to. See [`TraceSet::column`].
#[derive(Clone, Copy)]
pub struct Column<'a> {
    set: &'a TraceSet,
    name: &'a str,
    attribute: &'a Attribute,
    /// Whether the name was `case:x`, which ignores the steps' own values of `x`.
    is_of_trace: bool,
}

/// A comparison that is prepared for evaluation at many steps.
pub(crate) struct Test<'a> {
    column: Column<'a>,
    comparison: &'a Comparison,
    of_steps: Option<&'a Values>,
    /// For each distinct text of the step column, whether it passes. Empty if texts are tested on
    /// demand.
    passes: Vec<bool>,
    /// The literal as a [`Fixed`], if it fits, and whether a smaller, equal or greater value
    /// passes.
    number: Option<(Fixed, [bool; 3])>,
}

impl TraceSet {
    /// The attribute called `name`. It is also found by the name of its column in the file, such as
    /// `case:channel`, and in another letter case if only one attribute matches.
    pub fn column(&self, name: &str) -> Option<Column<'_>> {
        let find = |(name, is_of_trace): (&str, bool)| {
            let (name, attribute) = self.attributes.find(name)?;
            Some(Column { set: self, name, attribute, is_of_trace })
        };
        let (prefix, rest) = name.split_at(name.find(':').unwrap_or(0));
        let by_column = || find(spelling::attribute_in(&(prefix.to_ascii_lowercase() + rest)));
        find((name, false)).or_else(by_column)
    }
}

impl<'a> Column<'a> {
    /// The attribute's name as the data spells it.
    pub fn name(self) -> &'a str {
        self.name
    }

    pub(crate) fn set(self) -> &'a TraceSet {
        self.set
    }

    /// Whether a step's own value is read, in preference to its trace's value.
    pub fn reads_steps(self) -> bool {
        !self.is_of_trace
    }

    /// The value that a comparison sees at a step: the step's own, or else its trace's.
    #[inline]
    pub fn at(self, trace: Trace<'_>, step: usize) -> Option<Value<'a>> {
        let own = (step < trace.len()).then(|| self.of_step(trace.step(step)));
        own.flatten().or_else(|| self.of_trace(trace))
    }

    #[inline]
    pub fn of_step(self, step: Step<'_>) -> Option<Value<'a>> {
        self.of_steps()?.get(step.row())
    }

    #[inline]
    pub fn of_trace(self, trace: Trace<'_>) -> Option<Value<'a>> {
        self.attribute.of_traces.get(trace.head.row)
    }

    /// Whether some step of the set has a value of its own.
    pub fn is_on_steps(self) -> bool {
        self.step_cells().next().is_some()
    }

    /// Whether some trace of the set has a value as a whole.
    pub fn is_on_traces(self) -> bool {
        self.set.iter().any(|trace| self.of_trace(trace).is_some())
    }

    /// Whether any value is a number, in this set or in the set that it was selected from.
    #[inline]
    pub fn has_numbers(self) -> bool {
        self.attribute.has_numbers()
    }

    /// Whether the attribute has numbers and also text values. How a text is read then depends on
    /// the other values: on their unit, or on their being numbers.
    pub(crate) fn is_mixed(self) -> bool {
        let has_texts = |level| self.attribute.values(level).texts().len() > 0;
        self.has_numbers() && (has_texts(Level::Step) || has_texts(Level::Trace))
    }

    /// The first [`Value::Text`] that is not a missing-value marker, in this set or in the set that
    /// it was selected from.
    pub fn sample(self) -> Option<&'a str> {
        let levels = self.of_steps().into_iter().chain([&self.attribute.of_traces]);
        levels.flat_map(Values::texts).find(|text| !is_missing(text)).map(str::trim)
    }

    /// Every value on the set's traces and steps, with repeats.
    pub fn occurrences(self) -> impl Iterator<Item = Value<'a>> {
        let of_traces = self.set.iter().filter_map(move |trace| self.of_trace(trace));
        of_traces.chain(self.step_cells().filter_map(|(values, cell)| values.value(cell)))
    }

    /// The distinct values that the set has: the texts, and then the numbers.
    pub fn values(self) -> impl Iterator<Item = Value<'a>> {
        let mut seen = HashSet::new();
        let is_new =
            move |value: &Value<'a>| matches!(*value, Value::Number(it) if seen.insert(it));
        self.texts().map(Value::Text).chain(self.occurrences().filter(is_new))
    }

    /// The distinct values that are not a [`Value::Number`]. This is fast if there are none.
    pub fn texts(self) -> impl Iterator<Item = &'a str> {
        let mut is_met = vec![false; self.of_steps().map_or(0, |values| values.texts().len())];
        let cells = self.step_cells().take(if is_met.is_empty() { 0 } else { usize::MAX });
        let of_steps = cells.filter_map(move |(values, cell)| {
            (!std::mem::replace(&mut is_met[cell.text_index()?], true))
                .then(|| values.value(cell))?
        });
        let mut seen = HashSet::new();
        let of_traces = self.set.iter().filter_map(move |trace| self.of_trace(trace));
        of_traces.chain(of_steps).filter_map(move |value| match value {
            Value::Text(text) if seen.insert(text) => Some(text),
            _ => None,
        })
    }

    /// The number in `value`. A value with a unit is read only if the whole column has that one
    /// unit.
    pub fn number(self, value: Value<'_>) -> Option<Decimal> {
        let text = value.text();
        Decimal::parse(text.trim()).or_else(|| Decimal::parse(&self.amount(&text)?.number()))
    }

    /// [`Self::number`] as a finite float.
    pub fn float(self, value: Value<'_>) -> Option<f64> {
        let text = match value {
            Value::Number(number) => return Some(number.to_f64()),
            Value::Text(text) => text,
        };
        let with_unit = || Decimal::approximate(&self.amount(text)?.number());
        Decimal::approximate(text.trim()).or_else(with_unit).filter(|number| number.is_finite())
    }

    /// Whether `value`, from this column, can be compared with `literal`.
    pub fn is_comparable(self, literal: &Literal, value: Value<'_>) -> bool {
        literal.order_of(value).is_some() && !self.hides_unit(literal, value)
    }

    /// Whether `value`, from this column, passes `test`.
    #[inline]
    pub fn accepts(self, test: &Comparison, value: Value<'_>) -> bool {
        test.accepts(value) && !self.hides_unit(&test.literal, value)
    }

    /// Whether `test` holds at a step.
    pub fn holds(self, test: &Comparison, trace: Trace<'_>, step: usize) -> bool {
        self.at(trace, step).is_some_and(|value| self.accepts(test, value))
    }

    /// Prepares `comparison` for about this many `steps`.
    pub(crate) fn test(self, comparison: &'a Comparison, steps: usize) -> Test<'a> {
        let of_steps = self.of_steps();
        // A few steps of a large log are cheaper to test one by one.
        let texts = of_steps.filter(|it| it.texts().len() <= 4 * steps).into_iter();
        let passes =
            texts.flat_map(Values::texts).map(|text| self.accepts(comparison, Value::Text(text)));
        let orders = [Less, Equal, Greater].map(|order| comparison.relation.accepts(order));
        let number = comparison.literal.number().and_then(Decimal::fixed).zip(Some(orders));
        Test { column: self, comparison, of_steps, passes: passes.collect(), number }
    }

    #[inline]
    fn of_steps(self) -> Option<&'a Values> {
        self.reads_steps().then(|| self.attribute.values(Level::Step))
    }

    fn step_cells(self) -> impl Iterator<Item = (&'a Values, Cell)> {
        self.of_steps().filter(|values| values.filled() > 0).into_iter().flat_map(move |values| {
            let steps = self.set.iter().flat_map(Trace::steps);
            steps.filter_map(move |step| Some((values, values.cell(step.row())?)))
        })
    }

    /// Whether comparing with `literal` would ignore a unit that matters, as with `2 kg` and `3 t`.
    #[inline]
    fn hides_unit(self, literal: &Literal, value: Value<'_>) -> bool {
        literal.ignores_unit_of(value) && !self.has_one_unit()
    }

    /// Whether the column's numbers all have the same currency or unit.
    pub(crate) fn has_one_unit(self) -> bool {
        self.attribute.has_one_unit()
    }

    /// `text` as a number with a unit, if the whole column has that one unit.
    fn amount(self, text: &str) -> Option<Amount<'_>> {
        Amount::split(text.trim()).filter(|_| self.has_one_unit())
    }
}

impl Test<'_> {
    /// Whether the trace's value passes. This applies at steps with no value of their own.
    pub(crate) fn holds_for(&self, trace: Trace<'_>) -> bool {
        self.column.of_trace(trace).is_some_and(|value| self.column.accepts(self.comparison, value))
    }

    /// Whether the step's own value passes, if it has one.
    #[inline(always)]
    pub(crate) fn holds_at(&self, step: Step<'_>) -> Option<bool> {
        let cell = self.of_steps?.cell(step.row())?;
        match (cell.as_number(), &self.number) {
            // A lookup avoids a branch on the order, which the processor could not predict.
            (Some(value), Some((number, passes))) => {
                Some(passes[(value.order(*number) as isize + 1) as usize])
            }
            _ => cell
                .text_index()
                .and_then(|index| self.passes.get(index).copied())
                .or_else(|| self.accepts(cell)),
        }
    }

    #[inline(never)]
    fn accepts(&self, cell: Cell) -> Option<bool> {
        Some(self.column.accepts(self.comparison, self.of_steps?.value(cell)?))
    }
}
