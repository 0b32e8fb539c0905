//! A number, with its unit and the data that it was computed from.

use std::cmp::Ordering;
use std::sync::Arc;

use spoor_dsl::{Number, Unit};
use spoor_model::measure::Datum;
use spoor_model::spelling::counted;
use spoor_model::{Arithmetic, Decimal, Literal, limits};

use super::basis::{Basis, Effect};
use super::list::{List, Style};
use crate::Fault;

/// The maximum number of bases that one number records.
const BASES: usize = 4;

#[derive(Clone, Debug)]
pub struct Quantity {
    /// NaN if the number belongs to a table row that has no value.
    pub value: f64,
    pub style: Style,
    /// How the number was computed, in words: `3 of 4 traces`.
    pub note: Option<String>,
    /// The numbers behind this number, by name, for machine-readable output.
    pub parts: Vec<(&'static str, f64)>,
    /// If the number is a statistic of a list, the statistic's name: `median`, `p90`.
    pub name: Option<Arc<str>>,
    /// The exact decimal value, if it is known.
    pub(crate) exact: Option<Literal>,
    /// The 99% confidence interval, if the number comes from a simulation.
    pub(crate) interval: Option<(f64, f64)>,
    pub(crate) basis: Vec<(Basis, Effect)>,
}

impl Quantity {
    pub(crate) fn plain(value: f64) -> Self {
        let (parts, exact, interval, basis) = Default::default();
        Self { value, style: Style::Plain, note: None, parts, name: None, exact, interval, basis }
    }

    /// The placeholder for a row that has no value.
    pub(super) fn none() -> Self {
        Self::plain(f64::NAN)
    }

    pub(crate) fn written(number: Number, exact: Option<Literal>) -> Self {
        let style = match number.unit {
            Unit::Plain => Style::Plain,
            Unit::Percent => Style::Percent,
            Unit::Time(_) => Style::Seconds,
        };
        Self { style, exact, ..Self::plain(number.value) }
    }

    pub(super) fn measured(datum: &Datum, style: Style) -> Self {
        match datum {
            Datum::Number(number) => style.literal(number.to_decimal()).into(),
            other => Self { style, ..Self::plain(other.to_f64()) },
        }
    }

    /// The share `part / total`. The `noun` names what is counted.
    pub(crate) fn share(part: usize, total: usize, noun: &str) -> Self {
        Self {
            style: Style::Percent,
            note: Some(format!("{part} of {}", counted(total, noun))),
            parts: vec![("count", part as f64), ("total", total as f64)],
            ..Self::plain(part as f64 / total as f64)
        }
    }

    pub(crate) fn share_of_traces(satisfied: usize, total: usize, vacuous: usize) -> Self {
        let mut share = Self::share(satisfied, total, "trace");
        share.parts.push(("vacuous", vacuous as f64));
        if let Some(note) = share.note.as_mut().filter(|_| vacuous > 0) {
            *note += &format!(", {vacuous} of them vacuous");
        }
        share
    }

    /// Fails if this share has no value, because there were no `things` to count.
    pub(crate) fn or_no_share(self, things: &str) -> Result<Self, Fault> {
        if self.has_value() {
            return Ok(self);
        }
        Err(Fault::new(format!("there are no {things} to take a share of"))
            .hint(format!("check the formula that picks the {things}")))
    }

    pub(crate) fn resting_on(self, basis: Basis, effect: Effect) -> Self {
        Self { basis: vec![(basis, effect)], ..self }
    }

    pub fn has_value(&self) -> bool {
        !self.value.is_nan()
    }

    /// Whether the number is a literal or is calculated from literals, and so is not measured.
    pub(crate) fn is_constant(&self) -> bool {
        self.basis.is_empty() && self.exact.is_some() && self.interval.is_none()
    }

    /// The names of the parts of `numbers`. They come from the first number that has parts, because
    /// a number without a value may have no parts.
    pub(crate) fn part_names<'a>(
        numbers: impl Iterator<Item = &'a Self>,
    ) -> impl Iterator<Item = &'static str> {
        let first = numbers.map(|number| &number.parts).find(|parts| !parts.is_empty());
        first.into_iter().flatten().map(|part| part.0)
    }

    pub fn part(&self, name: &str) -> Option<f64> {
        self.parts.iter().find(|part| part.0 == name).map(|part| part.1)
    }

    /// The list that the number comes from, if the number is on the scale of its values, as a
    /// percentile is.
    pub fn list(&self) -> Option<&List> {
        if let [(Basis::List(list), Effect::SameScale)] = &self.basis[..] {
            Some(list)
        } else {
            None
        }
    }

    /// If the number is a prediction for a case, with no arithmetic applied, the index of that
    /// case.
    pub(crate) fn case(&self) -> Option<usize> {
        if let [(Basis::Prediction(case), Effect::SameScale)] = self.basis[..] {
            Some(case)
        } else {
            None
        }
    }

    /// The number as a literal that an attribute can be compared with, or `None` if it is not
    /// finite.
    pub(crate) fn literal(&self) -> Option<Literal> {
        self.exact
            .clone()
            .or_else(|| Decimal::from_f64(self.value).map(|it| self.style.literal(it)))
    }

    pub(crate) fn order(&self, other: &Self) -> Option<Ordering> {
        match (&self.exact, &other.exact) {
            (Some(ours), Some(theirs)) => ours.number().partial_cmp(&theirs.number()),
            _ => self.value.partial_cmp(&other.value),
        }
    }

    /// Computes `self op other`. The result has no value if an operand has no value, or on division
    /// by zero.
    pub(super) fn combined(&self, op: Arithmetic, other: &Self) -> Result<Self, Fault> {
        if self.value.is_infinite() || other.value.is_infinite() {
            let is_of_list = self.list().or(other.list()).is_some();
            return Err(Fault::new("this calculates with an infinite number").maybe_hint(
                is_of_list
                    .then_some("to leave out the delays that never end, add `unanswered: skip`"),
            ));
        }
        let operands = self.literal().zip(other.literal());
        let Some(result) = operands.and_then(|(a, b)| a.combined(op, &b)) else {
            return Ok(Self::none());
        };
        if result.to_string().len() > limits::NUMBER_DIGITS {
            let limit = limits::NUMBER_DIGITS;
            return Err(Fault::new(format!("the result is past the limit of {limit} digits")));
        }
        let (ours, theirs) = (self.value >= 0.0, other.value >= 0.0);
        let rises = match op {
            Arithmetic::Add => [true, true],
            Arithmetic::Subtract => [true, false],
            Arithmetic::Multiply => [theirs, ours],
            Arithmetic::Divide => [theirs, !ours],
        };
        // The evidence for a rate comes from its numerator, and not from its denominator.
        let count = if op == Arithmetic::Divide && !self.is_constant() { 1 } else { 2 };
        let basis =
            [self, other].into_iter().zip(rises).take(count).flat_map(|(operand, rises)| {
                operand
                    .basis
                    .iter()
                    .map(move |(basis, effect)| (basis.clone(), effect.through(rises)))
            });
        let interval = self.combined_interval(op, other);
        Ok(Self { basis: basis.take(BASES).collect(), interval, ..result.into() })
    }

    /// The lower and upper bounds of the true value.
    pub(super) fn ends(&self) -> [f64; 2] {
        self.interval.map_or([self.value; 2], Into::into)
    }

    /// The confidence interval of `self op other`, if either operand has an interval.
    fn combined_interval(&self, op: Arithmetic, other: &Self) -> Option<(f64, f64)> {
        self.interval.or(other.interval)?;
        let [low, high] = other.ends();
        if op == Arithmetic::Divide && (low..=high).contains(&0.0) {
            return Some((f64::NEG_INFINITY, f64::INFINITY));
        }
        let apply = |a: f64, b: f64| match op {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide => a / b,
        };
        let corners = self.ends().into_iter().flat_map(|a| [apply(a, low), apply(a, high)]);
        Some((
            corners.clone().fold(f64::INFINITY, f64::min),
            corners.fold(f64::NEG_INFINITY, f64::max),
        ))
    }
}

impl Style {
    fn literal(self, number: Decimal) -> Literal {
        match self {
            Self::Plain => Literal::Number(number),
            Self::Percent => Literal::Share(number),
            Self::Seconds => Literal::Seconds(number),
        }
    }
}

impl From<Literal> for Quantity {
    fn from(exact: Literal) -> Self {
        let style = match exact {
            Literal::Seconds(_) => Style::Seconds,
            Literal::Share(_) => Style::Percent,
            _ => Style::Plain,
        };
        let value = exact.number().map_or(f64::NAN, Decimal::to_f64);
        Self { style, exact: Some(exact), ..Self::plain(value) }
    }
}
