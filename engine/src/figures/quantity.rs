//! A number, with its unit and what it is made of.

use std::cmp::Ordering;
use std::sync::Arc;

use spoor_dsl::{Number, Unit};
use spoor_model::measure::Datum;
use spoor_model::spelling::counted;
use spoor_model::{Arithmetic, Decimal, Literal, limits};

use super::basis::{Basis, Effect};
use super::list::{List, Style};
use crate::Fault;

/// The sources that one number keeps track of.
const BASES: usize = 4;

#[derive(Clone, Debug)]
pub struct Quantity {
    /// NaN in a row of a table that has no value.
    pub value: f64,
    pub style: Style,
    /// What it is made of: `3 of 4 traces`.
    pub note: Option<String>,
    /// The same by name, for programs.
    pub parts: Vec<(&'static str, f64)>,
    /// For a statistic of a list, which it is: `median`, `p90`.
    pub name: Option<Arc<str>>,
    /// All its digits, if they are known.
    pub(crate) exact: Option<Literal>,
    /// If it comes from a simulation, the ends between which the true value lies with 99% confidence.
    pub(crate) interval: Option<(f64, f64)>,
    pub(crate) basis: Vec<(Basis, Effect)>,
}

impl Quantity {
    pub(crate) fn plain(value: f64) -> Self {
        let (parts, exact, interval, basis) = Default::default();
        Self { value, style: Style::Plain, note: None, parts, name: None, exact, interval, basis }
    }

    /// The number of a row that has none.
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

    /// `noun` is what is counted.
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

    /// Stops if this is a share of no `things`.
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

    /// Whether it was written down or calculated from such numbers, and not measured.
    pub(crate) fn is_constant(&self) -> bool {
        self.basis.is_empty() && self.exact.is_some() && self.interval.is_none()
    }

    /// The names of the parts that `numbers` have. One without a value may have none.
    pub(crate) fn part_names<'a>(
        numbers: impl Iterator<Item = &'a Self>,
    ) -> impl Iterator<Item = &'static str> {
        let first = numbers.map(|number| &number.parts).find(|parts| !parts.is_empty());
        first.into_iter().flatten().map(|part| part.0)
    }

    pub fn part(&self, name: &str) -> Option<f64> {
        self.parts.iter().find(|part| part.0 == name).map(|part| part.1)
    }

    /// The list among whose values it lies, as a percentile does.
    pub fn list(&self) -> Option<&List> {
        if let [(Basis::List(list), Effect::Places)] = &self.basis[..] { Some(list) } else { None }
    }

    /// If it was predicted for a case, and not calculated further, the index of that case.
    pub(crate) fn case(&self) -> Option<usize> {
        if let [(Basis::Prediction(case), Effect::Places)] = self.basis[..] {
            Some(case)
        } else {
            None
        }
    }

    /// What an attribute is compared with, unless the number is infinite.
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

    /// The result has no value if an operand has none, or if it divides by zero.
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
        // A rate is too high or too low for what is counted, and not for what it is counted among.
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

    /// The least and the greatest that the true value may be.
    pub(super) fn ends(&self) -> [f64; 2] {
        self.interval.map_or([self.value; 2], Into::into)
    }

    /// Where the true value of `self op other` lies, if either has an error.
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
