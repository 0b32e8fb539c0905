//! Conditions on attributes.

use std::cmp::Ordering;
use std::fmt;

use super::arithmetic::Arithmetic;
use crate::number::{Amount, Decimal};
use crate::spelling;
use crate::value::Value;

/// A test such as `amount > 200`. It reads the step's value, or else the trace's value, and is
/// false if there is neither.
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
    /// A bare number. The attribute's unit is ignored: `12 kg` is 12, and `250ms` is 250.
    Number(Decimal),
    /// A duration. In the attribute, a plain number is read as seconds, and `250ms` as 0.25.
    Seconds(Decimal),
    /// A percentage, as a fraction. In the attribute, a plain number is read as a fraction, and
    /// `85%` as 0.85.
    Share(Decimal),
    /// Compares by code point.
    Text(String),
    /// Reads `true` and `false` in any letter case.
    Truth(bool),
}

impl Comparison {
    /// The attribute's name, followed by the literal if that is text.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&*self.attribute].into_iter().chain(self.literal.text())
    }

    /// Whether an attribute with this value passes. For values in a trace set, use
    /// [`crate::Column::accepts`], which also refuses to compare values in mixed units with a bare
    /// number.
    #[inline]
    pub fn accepts<'v>(&self, value: impl Into<Value<'v>>) -> bool {
        self.literal.order_of(value.into()).is_some_and(|order| self.relation.accepts(order))
    }
}

impl Relation {
    pub const ALL: [Self; 6] =
        [Self::Less, Self::AtMost, Self::Equal, Self::Unequal, Self::AtLeast, Self::Greater];

    /// Whether the relation holds, given the `order` of the left side relative to the right side.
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

    /// The equivalent relation for swapped operands: `<` becomes `>`.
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

    /// The negation of this relation: `<` becomes `>=`.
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

    /// The literal's number, whatever its unit.
    #[inline]
    pub fn number(&self) -> Option<&Decimal> {
        match self {
            Self::Number(number) | Self::Seconds(number) | Self::Share(number) => Some(number),
            Self::Text(_) | Self::Truth(_) => None,
        }
    }

    /// Applies `op` to two numeric literals. Returns `None` for a division by zero. The result is a
    /// duration if either operand is, unless the divisor is a duration. Adding to or subtracting
    /// from a percentage gives a percentage.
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

    /// Whether this literal is a bare number while `value` has a unit.
    #[inline]
    pub(crate) fn ignores_unit_of(&self, value: Value<'_>) -> bool {
        matches!((self, value), (Self::Number(_), Value::Text(text)) if Amount::split(text.trim()).is_some())
    }

    /// The order of `value` relative to this literal, if the two can be compared.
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
