//! The value of a term, and how the data's values are read as one.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::calendar::Calendar;
use crate::eval::units::Unit;
use crate::number::{Amount, Exact, is_missing};
use crate::traces::{Column, Trace};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar<'a> {
    Number(Exact),
    Text(Cow<'a, str>),
}

/// Which of the data's texts are numbers. The place of a term decides that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Plain decimals only, so `007` is not `7`. For values that are tested for equality.
    Verbatim,
    /// Also `007`, `1e3`, and `12 kg` in a column of kilograms. For a comparison with a bare number.
    AsWritten,
    /// Also `250ms` in seconds, `85%` as a share, and a date in seconds since 1970.
    Measured,
}

/// One attribute, ready to be read at any step.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    column: Option<Column<'a>>,
    reading: Reading,
    /// Whether it has numbers or dates, so that a mark for a missing one is no value.
    is_measured: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(column: Option<Column<'a>>, reading: Reading) -> Self {
        let is_measured =
            column.is_some_and(|it| it.has_numbers() || Unit::of_column(it) == Unit::Instant);
        Self { column, reading, is_measured }
    }

    pub(super) fn is_same(self, other: Self) -> bool {
        let key = |it: Self| (it.column.map(|it| (it.name(), it.reads_steps())), it.reading);
        key(self) == key(other)
    }

    #[inline]
    pub(super) fn at(self, trace: Trace<'_>, step: usize) -> Option<Scalar<'a>> {
        let column = self.column?;
        match column.at(trace, step)? {
            Value::Number(number) => Some(Scalar::Number(number.into())),
            // Plain names and ids are the usual texts, and need no second look.
            Value::Text(text) if self.reading == Reading::Verbatim && !self.is_measured => {
                Some(Scalar::Text(text.into()))
            }
            Value::Text(text) if self.is_measured && is_missing(text) => None,
            Value::Text(text) => {
                Some(Scalar::read(text.into(), self.reading, Some(column), column.set().calendar()))
            }
        }
    }
}

impl Column<'_> {
    /// Whether a term can compute with one of its values: a number, a length of time or a date.
    pub fn is_measurable(self, value: Value<'_>) -> bool {
        let read = Scalar::read(value.text(), Reading::Measured, Some(self), self.set().calendar());
        read.number().is_some()
    }
}

impl<'a> Scalar<'a> {
    /// `column` is the attribute that has `text`, if one does.
    pub(super) fn read(
        text: Cow<'a, str>,
        reading: Reading,
        column: Option<Column<'_>>,
        calendar: &Calendar,
    ) -> Self {
        let trimmed = text.trim();
        let as_written = || Exact::parse(&column?.amount(trimmed)?.number());
        let number = match reading {
            Reading::Verbatim => is_plain_decimal(&text).then(|| Exact::parse(&text)).flatten(),
            Reading::AsWritten => Exact::parse(trimmed).or_else(as_written),
            Reading::Measured => (Exact::parse(trimmed).or_else(|| in_base_unit(trimmed)))
                .or_else(as_written)
                .or_else(|| calendar.instant(trimmed).map(Exact::seconds)),
        };
        number.map_or(Self::Text(text), Self::Number)
    }

    pub(crate) fn into_owned(self) -> Scalar<'static> {
        match self {
            Self::Number(number) => Scalar::Number(number),
            Self::Text(text) => Scalar::Text(text.into_owned().into()),
        }
    }

    pub(super) fn number(self) -> Option<Exact> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub(crate) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Number(number) => number.to_string().into(),
            Self::Text(text) => Cow::Borrowed(text),
        }
    }

    /// A number and a text have no order.
    #[inline]
    pub(super) fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Some(a.cmp(b)),
            (Self::Text(a), Self::Text(b)) => Some(a.cmp(b)),
            _ => None,
        }
    }

    /// Whether no formula can tell the two apart.
    #[inline]
    pub(super) fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.is_identical(b),
            _ => self == other,
        }
    }
}

/// A length of time in seconds, or a percentage as a share.
fn in_base_unit(text: &str) -> Option<Exact> {
    let amount = Amount::split(text)?;
    let percent = || (amount.unit == "%").then(|| Exact::new(1, 2));
    Some(
        amount
            .time_unit()
            .map(Exact::seconds)
            .or_else(percent)?
            .times(&Exact::parse(&amount.number())?),
    )
}

fn is_plain_decimal(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0'))
}
