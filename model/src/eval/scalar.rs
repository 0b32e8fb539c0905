//! The values of terms: how they are parsed from the data, and how they are compared.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::error::EvalError;
use super::units::Unit;
use crate::calendar::Calendar;
use crate::formula::{DatePart, Literal, Node, NodeId, Relation, Term};
use crate::number::{Amount, Exact, is_missing};
use crate::spelling;
use crate::time::Nanos;
use crate::traces::{Column, Trace};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Scalar<'a> {
    Number(Exact),
    Text(Cow<'a, str>),
}

/// Which text values are coerced to numbers. This depends on where a term is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Coercion {
    /// Plain decimals only, so `007` is not `7`. For values that are tested for equality.
    Verbatim,
    /// Also `007`, `1e3`, and `12 kg` in a column of kilograms. For a comparison with a bare
    /// number.
    AsWritten,
    /// Also `250ms` in seconds, `85%` as a share, and a date in seconds since 1970.
    Measured,
}

/// How two terms are compared.
pub(crate) enum Compared<'a> {
    /// One side is a text or Boolean literal. The other is read [verbatim](Coercion::Verbatim).
    With(NodeId, Relation, &'a Literal),
    Terms(Coercion),
}

/// Facts about all of an attribute's values that affect how each value is read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Profile {
    /// Whether the attribute has numbers or dates. If so, a marker such as `NA` is read as no
    /// value.
    is_measured: bool,
    /// Whether the attribute's numbers all have the same unit, which can then be ignored.
    pub(crate) has_one_unit: bool,
}

/// One attribute, ready to be read at any step.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    column: Option<Column<'a>>,
    coercion: Coercion,
    profile: Profile,
}

impl Profile {
    /// Computes only the facts that `coercion` needs.
    pub(crate) fn of(column: Option<Column<'_>>, coercion: Coercion) -> Self {
        column.map_or_else(Self::default, |column| Self {
            is_measured: column.has_numbers() || Unit::of_column(column) == Unit::Instant,
            has_one_unit: coercion != Coercion::Verbatim && column.has_one_unit(),
        })
    }

    #[inline]
    pub(crate) fn read<'a>(
        self,
        value: Value<'a>,
        coercion: Coercion,
        calendar: &Calendar,
    ) -> Option<Scalar<'a>> {
        match value {
            Value::Number(number) => Some(Scalar::Number(number.into())),
            // Most texts are plain names and ids, which need no parsing.
            Value::Text(text) if coercion == Coercion::Verbatim && !self.is_measured => {
                Some(Scalar::Text(text.into()))
            }
            Value::Text(text) if self.is_measured && is_missing(text) => None,
            Value::Text(text) => {
                Some(Scalar::read(text.into(), coercion, self.has_one_unit, calendar))
            }
        }
    }
}

impl Coercion {
    /// The coercion to use for the operands of arithmetic and of folds.
    pub(crate) fn numeric(self) -> Self {
        if self == Self::Verbatim { Self::Measured } else { self }
    }
}

impl<'a> Compared<'a> {
    pub(crate) fn of(
        nodes: &'a [Node],
        units: &[Unit],
        relation: Relation,
        sides: [NodeId; 2],
    ) -> Self {
        let [a, b] = sides;
        for (term, relation, other) in [(a, relation, b), (b, relation.flipped(), a)] {
            if let Node::Term(Term::Literal(literal)) = &nodes[other as usize]
                && literal.number().is_none()
            {
                return Self::With(term, relation, literal);
            }
        }
        Self::Terms(match sides.map(|id| units[id as usize]) {
            [Unit::Data, Unit::Data] if relation.is_equality() => Coercion::Verbatim,
            _ if Unit::are_ignored(nodes, units, sides) => Coercion::AsWritten,
            _ => Coercion::Measured,
        })
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(column: Option<Column<'a>>, coercion: Coercion) -> Self {
        Self { column, coercion, profile: Profile::of(column, coercion) }
    }

    pub(super) fn is_same(self, other: Self) -> bool {
        let key = |it: Self| (it.column.map(|it| (it.name(), it.reads_steps())), it.coercion);
        key(self) == key(other)
    }

    #[inline]
    pub(super) fn at(self, trace: Trace<'_>, step: usize) -> Option<Scalar<'a>> {
        let column = self.column?;
        self.profile.read(column.at(trace, step)?, self.coercion, column.set().calendar())
    }
}

impl Column<'_> {
    /// `value` as the number that a term would compute with. Durations and dates are in seconds.
    pub fn measured(self, value: Value<'_>) -> Option<f64> {
        let (text, calendar) = (value.text(), self.set().calendar());
        let read = Scalar::read(text, Coercion::Measured, self.has_one_unit(), calendar);
        Some(read.number()?.to_decimal().to_f64())
    }
}

impl<'a> Scalar<'a> {
    /// Parses `text`. A unit is ignored only if the text's attribute `has_one_unit`.
    pub(crate) fn read(
        text: Cow<'a, str>,
        coercion: Coercion,
        has_one_unit: bool,
        calendar: &Calendar,
    ) -> Self {
        let trimmed = text.trim();
        let as_written =
            || Exact::parse(&Amount::split(trimmed).filter(|_| has_one_unit)?.number());
        let number = match coercion {
            Coercion::Verbatim => is_plain_decimal(&text).then(|| Exact::parse(&text)).flatten(),
            Coercion::AsWritten => Exact::parse(trimmed).or_else(as_written),
            Coercion::Measured => (Exact::parse(trimmed).or_else(|| in_base_unit(trimmed)))
                .or_else(as_written)
                .or_else(|| calendar.instant(trimmed).map(Exact::seconds)),
        };
        number.map_or(Self::Text(text), Self::Number)
    }

    pub(crate) fn of_literal(literal: &'a Literal) -> Self {
        match (literal, literal.number()) {
            (_, Some(number)) => Self::Number(number.into()),
            (Literal::Text(text), _) => Self::Text(text.into()),
            _ => Self::Text(literal.to_string().into()),
        }
    }

    /// The instant that `date(text)` denotes.
    pub(crate) fn of_date(text: &str, calendar: &Calendar) -> Result<Self, EvalError> {
        let instant =
            calendar.instant(text).ok_or_else(|| EvalError::BadDate(spelling::quoted(text)))?;
        Ok(Self::Number(Exact::seconds(instant)))
    }

    /// Treats this value as an instant, and extracts a part of its date.
    pub(crate) fn date_part(
        self,
        part: DatePart,
        coercion: Coercion,
        calendar: &Calendar,
    ) -> Option<Self> {
        let civil = calendar.civil(self.number()?.nanos()?)?;
        let text = |text: String| Self::read(text.into(), coercion, false, calendar);
        let whole = |number: i8| Self::Number(Exact::new(number.into(), 0));
        Some(match part {
            DatePart::Month => text(format!("{:04}-{:02}", civil.year(), civil.month())),
            DatePart::Day => text(civil.date().to_string()),
            DatePart::Weekday => whole(civil.weekday().to_monday_one_offset()),
            DatePart::Hour => whole(civil.hour()),
        })
    }

    /// Whether `self relation other` holds. Both values were read with `coercion`.
    #[inline]
    pub(crate) fn compares(&self, relation: Relation, other: &Self, coercion: Coercion) -> bool {
        let are_unlike = (relation, coercion) == (Relation::Unequal, Coercion::Verbatim);
        self.order(other).map_or(are_unlike, |order| relation.accepts(order))
    }

    /// Like [`Self::compares`], for a text or Boolean literal.
    pub(crate) fn compares_with(&self, relation: Relation, literal: &Literal) -> bool {
        literal.order_of(Value::Text(&self.text())).is_some_and(|order| relation.accepts(order))
    }

    /// Formats the value for an explanation. A duration keeps enough digits to distinguish it from
    /// its `limit`.
    pub(crate) fn spell(&self, unit: Unit, limit: Option<Nanos>, calendar: &Calendar) -> String {
        let in_unit = |number: &Exact| match unit {
            Unit::Seconds => number.nanos().map(|nanos| match limit {
                Some(limit) => spelling::spoken_duration_beside(nanos, &[limit]),
                None => spelling::exact_spoken_duration(nanos),
            }),
            Unit::Instant => Some(format!("{:#}", calendar.civil(number.nanos()?)?)),
            Unit::Percentage => Some(Literal::Share(number.to_decimal()).to_string()),
            Unit::Data | Unit::Number => None,
        };
        let spelt = if let Self::Number(number) = self { in_unit(number) } else { None };
        spelt.unwrap_or_else(|| self.text().into())
    }

    pub(crate) fn into_owned(self) -> Scalar<'static> {
        match self {
            Self::Number(number) => Scalar::Number(number),
            Self::Text(text) => Scalar::Text(text.into_owned().into()),
        }
    }

    pub(crate) fn number(self) -> Option<Exact> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub(crate) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Number(number) => number.to_string().into(),
            Self::Text(text) => Cow::Borrowed(text),
        }
    }

    /// Returns `None` if one value is a number and the other is text.
    #[inline]
    pub(super) fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Some(a.cmp(b)),
            (Self::Text(a), Self::Text(b)) => Some(a.cmp(b)),
            _ => None,
        }
    }

    /// Whether the two values are indistinguishable to every formula.
    #[inline]
    pub(super) fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.is_identical(b),
            _ => self == other,
        }
    }
}

/// Converts a duration to seconds, or a percentage to a fraction.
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
