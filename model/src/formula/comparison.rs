//! Conditions on attributes.

use std::cmp::Ordering;
use std::fmt;

use super::arithmetic::Arithmetic;
use crate::number::{Amount, Decimal};
use crate::spelling;
use crate::value::Value;

/// `amount > 200`. It reads the step's value, or else its trace's, and is false if there is none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    pub attribute: String,
    pub relation: Relation,
    pub literal: Literal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// What an attribute is compared with. Values of another kind never match.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// Reads a number as it is written: `12 kg` is 12, and `250ms` is 250.
    Number(Decimal),
    /// A length of time. Reads a plain number as seconds, and `250ms` as 0.25.
    Seconds(Decimal),
    /// A percentage, as a share. Reads a plain number as a share, and `85%` as 0.85.
    Share(Decimal),
    /// Compares by code point.
    Text(String),
    /// Reads `true` and `false` in any letter case.
    Truth(bool),
}

impl Comparison {
    /// Its attribute, and then its literal if that is a text.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&*self.attribute].into_iter().chain(self.literal.text())
    }

    /// Whether an attribute with this value passes. In a trace set, [`crate::Column`] has the
    /// last word, as values in different units are not compared with a plain number.
    #[inline]
    pub fn accepts<'v>(&self, value: impl Into<Value<'v>>) -> bool {
        self.literal.order_of(value.into()).is_some_and(|order| self.relation.accepts(order))
    }
}

impl Relation {
    pub const ALL: [Self; 6] =
        [Self::Less, Self::AtMost, Self::Equal, Self::Unequal, Self::AtLeast, Self::Greater];

    /// Whether it holds when the left side is in this `order` to the right side.
    #[inline]
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }

    /// The relation that says the same with its sides swapped.
    #[must_use]
    pub fn flipped(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Equal | Self::Unequal => self,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
        }
    }

    /// The relation that holds between two values just if this one does not.
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::AtLeast => ">=",
            Self::Greater => ">",
        }
    }
}

impl Literal {
    /// A plain number, with the fewest digits that give this float.
    ///
    /// # Panics
    /// If it is infinite or NaN.
    pub fn from_f64(number: f64) -> Self {
        Self::Number(Decimal::from_f64(number).expect("the number is finite"))
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Its number, whatever the unit.
    #[inline]
    pub fn number(&self) -> Option<&Decimal> {
        match self {
            Self::Number(number) | Self::Seconds(number) | Self::Share(number) => Some(number),
            Self::Text(_) | Self::Truth(_) => None,
        }
    }

    /// The result of arithmetic on two numbers, unless that divides by zero. Lengths of time give a
    /// length of time, but for their ratio, and so do percentages under `+` and `-`.
    pub fn combined(&self, op: Arithmetic, other: &Self) -> Option<Self> {
        let number = op.apply(&self.number()?.into(), &other.number()?.into())?.to_decimal();
        let is_time = |literal: &Self| matches!(literal, Self::Seconds(_));
        Some(match (self, op, other) {
            (_, Arithmetic::Divide, Self::Seconds(_)) => Self::Number(number),
            _ if is_time(self) || is_time(other) => Self::Seconds(number),
            (Self::Share(_), Arithmetic::Add | Arithmetic::Subtract, _) => Self::Share(number),
            _ => Self::Number(number),
        })
    }

    /// Whether it is a bare number, and `value` has a unit.
    #[inline]
    pub(crate) fn ignores_unit_of(&self, value: Value<'_>) -> bool {
        matches!((self, value), (Self::Number(_), Value::Text(text)) if Amount::split(text.trim()).is_some())
    }

    /// Where `value` stands relative to it, if the two can be compared.
    #[inline]
    pub(crate) fn order_of(&self, value: Value<'_>) -> Option<Ordering> {
        match (value, self.number().and_then(Decimal::fixed)) {
            (Value::Number(value), Some(number)) => Some(value.order(number)),
            _ => self.order_of_text(&value.text()),
        }
    }

    fn order_of_text(&self, value: &str) -> Option<Ordering> {
        let number = match self {
            Self::Text(text) => return Some(value.cmp(text)),
            Self::Truth(truth) => {
                return Some(value.trim().to_ascii_lowercase().parse::<bool>().ok()?.cmp(truth));
            }
            Self::Number(number) | Self::Seconds(number) | Self::Share(number) => number,
        };
        number.order_of(value.trim()).or_else(|| {
            let amount = Amount::split(value.trim())?;
            let (factor, exponent) = match self {
                Self::Seconds(_) => (amount.time_unit()?, -9),
                Self::Share(_) => (amount.unit == "%").then_some((1, -2))?,
                _ => return number.order_of(&amount.number()),
            };
            Some(Decimal::parse(&amount.number())?.scaled(factor, exponent).cmp(number))
        })
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{number}"),
            Self::Seconds(seconds) => match seconds.scaled(1, 9).to_string().parse() {
                Ok(nanos @ 0..) => out.write_str(&spelling::duration(nanos)),
                _ => write!(out, "{seconds}s"),
            },
            Self::Share(share) => write!(out, "{}%", share.scaled(100, 0)),
            Self::Text(text) => out.write_str(&spelling::quoted(text)),
            Self::Truth(truth) => write!(out, "{truth}"),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} {} {}",
            spelling::name(&self.attribute),
            self.relation.symbol(),
            self.literal
        )
    }
}
