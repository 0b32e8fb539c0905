//! One attribute of a trace set, as comparisons read it.

use super::attributes::Attributes;
use super::{AttributeId, Trace, TraceSet};
use crate::number::{Amount, Decimal};
use crate::{Comparison, Literal, spelling};

/// The attribute that a name in a formula stands for; see [`TraceSet::column`].
#[derive(Clone, Copy)]
pub struct Column<'a> {
    set: &'a TraceSet,
    attributes: &'a Attributes,
    key: u32,
    /// Whether it was named as `case:x`, which leaves out the steps' own `x`.
    is_of_trace: bool,
}

impl TraceSet {
    /// The attribute called `name`. It is also found by the name of its column in the file, such as
    /// `case:channel`, and in another letter case if only one attribute fits.
    pub fn column(&self, name: &str) -> Option<Column<'_>> {
        let attributes = &self.vocabulary.attributes;
        let find = |(name, is_of_trace): (&str, bool)| {
            attributes.find_key(name).map(|key| Column { set: self, attributes, key, is_of_trace })
        };
        let (prefix, rest) = name.split_at(name.find(':').unwrap_or(0));
        let by_column = || find(spelling::attribute_in(&(prefix.to_ascii_lowercase() + rest)));
        find((name, false)).or_else(by_column)
    }
}

impl<'a> Column<'a> {
    /// Its name as the data spells it.
    pub fn name(self) -> &'a str {
        self.attributes.keys.get(self.key)
    }

    /// Whether a step's own values count, besides its trace's.
    pub fn reads_steps(self) -> bool {
        !self.is_of_trace
    }

    /// The value that `id` stands for, if it is one of this attribute.
    #[inline]
    pub fn value(self, id: AttributeId) -> Option<&'a str> {
        self.attributes.value_of(self.key, id)
    }

    /// The distinct values that the set's steps and traces have. This takes a pass over the set.
    pub fn values(self) -> impl Iterator<Item = &'a str> {
        let (columns, mut is_held) = (&self.set.columns, vec![false; self.attributes.len()]);
        let of_steps = if self.reads_steps() { columns.step_attributes.items() } else { &[] };
        for &id in of_steps.iter().chain(columns.trace_attributes.items()) {
            is_held[id as usize] = true;
        }
        (0..).zip(is_held).filter(|&(_, is_held)| is_held).filter_map(move |(id, _)| self.value(id))
    }

    /// The values that a comparison sees at a step: the step's own, and then its trace's.
    pub fn values_at(self, trace: Trace<'a>, step: usize) -> impl Iterator<Item = &'a str> {
        let own = (self.reads_steps() && step < trace.len()).then(|| trace.step(step));
        let ids = own.into_iter().flat_map(|step| step.attribute_ids());
        ids.chain(trace.attribute_ids()).filter_map(move |&id| self.value(id))
    }

    /// The number in one of its values. A unit counts only if the other values have no other.
    pub fn number(self, value: &str) -> Option<Decimal> {
        Decimal::parse(value.trim()).or_else(|| Decimal::parse(&self.amount(value)?.number()))
    }

    /// [`Self::number`] as a finite float.
    pub fn float(self, value: &str) -> Option<f64> {
        let with_unit = || Decimal::approximate(&self.amount(value)?.number());
        Decimal::approximate(value.trim()).or_else(with_unit).filter(|number| number.is_finite())
    }

    /// Whether one of its values is of the kind that `literal` can be compared with.
    pub fn is_comparable(self, literal: &Literal, value: &str) -> bool {
        literal.order_of(value).is_some() && !self.hides_unit(literal, value)
    }

    /// Whether one of its values passes `test`.
    pub fn accepts(self, test: &Comparison, value: &str) -> bool {
        test.accepts(value) && !self.hides_unit(&test.literal, value)
    }

    /// Whether `test` holds at a step.
    pub fn holds(self, test: &Comparison, trace: Trace<'a>, step: usize) -> bool {
        self.values_at(trace, step).any(|value| self.accepts(test, value))
    }

    /// Whether a comparison with `literal` would pass over a unit that matters, as in `2 kg` and `3 t`.
    fn hides_unit(self, literal: &Literal, value: &str) -> bool {
        matches!(literal, Literal::Number(_))
            && Amount::split(value.trim()).is_some()
            && !self.attributes.has_one_unit(self.key)
    }

    fn amount(self, value: &str) -> Option<Amount<'_>> {
        Amount::split(value.trim()).filter(|_| self.attributes.has_one_unit(self.key))
    }
}
