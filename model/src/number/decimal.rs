//! Decimal numbers that keep all their digits.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use bigdecimal::BigDecimal;

use super::Fixed;
use crate::limits;

/// The largest exponent that is parsed. It covers the range of `f64`.
const EXPONENT: u32 = 400;

/// An exact number, such as an id of nineteen digits.
#[derive(Clone, Debug)]
pub struct Decimal {
    exact: BigDecimal,
    /// The nearest float, which is enough to decide nearly every comparison.
    rounded: f64,
    /// The same number, if it fits in a [`Fixed`].
    fixed: Option<Fixed>,
}

impl Decimal {
    /// Reads digits with an optional sign, point and exponent.
    pub fn parse(text: &str) -> Option<Self> {
        let rounded = Self::approximate(text)?;
        Some(Self::with_float(text.parse().ok()?, rounded))
    }

    /// The float that is nearest to the result of [`Self::parse`]. This is much faster than parsing
    /// exactly.
    pub fn approximate(text: &str) -> Option<f64> {
        let rounded: f64 = text.parse().ok()?;
        let is_in_range = match text.split_once(['e', 'E']) {
            Some((_, exponent)) => {
                rounded.is_finite() && exponent.parse::<i32>().ok()?.unsigned_abs() <= EXPONENT
            }
            // A long integer also rounds to infinity and is accepted, but `inf` and `NaN` are not.
            None => rounded.is_finite() || text.ends_with(|c: char| c.is_ascii_digit()),
        };
        (is_in_range && text.len() <= limits::NUMBER_DIGITS).then_some(rounded)
    }

    /// The number with the fewest digits that rounds to `value`, unless that is infinite or NaN.
    pub fn from_f64(value: f64) -> Option<Self> {
        Self::parse(&format!("{value:e}"))
    }

    pub fn to_f64(&self) -> f64 {
        self.rounded
    }

    /// The order of the number in `text` relative to this number.
    pub(crate) fn order_of(&self, text: &str) -> Option<Ordering> {
        match Self::approximate(text)?.partial_cmp(&self.rounded)? {
            Ordering::Equal => Some(Self::parse(text)?.cmp(self)),
            order => Some(order),
        }
    }

    /// This number times `factor` times ten to the power of `exponent`.
    #[must_use]
    pub fn scaled(&self, factor: i128, exponent: i64) -> Self {
        Self::new(&self.exact * BigDecimal::new(factor.into(), -exponent))
    }

    pub(crate) fn plus(&self, amount: i64) -> Self {
        Self::new(&self.exact + BigDecimal::from(amount))
    }

    pub(crate) fn midpoint(&self, other: &Self) -> Self {
        Self::new((&self.exact + &other.exact).half())
    }

    pub(super) fn exact(&self) -> &BigDecimal {
        &self.exact
    }

    pub(super) fn new(exact: BigDecimal) -> Self {
        let rounded = exact.to_plain_string().parse().expect("digits are a float");
        Self::with_float(exact, rounded)
    }

    fn with_float(exact: BigDecimal, rounded: f64) -> Self {
        let exact = exact.normalized();
        let is_short = exact.digits() < 20 && exact.fractional_digit_count().abs() < 20;
        let fixed = is_short.then(|| Fixed::parse(&exact.to_plain_string())).flatten();
        Self { exact, rounded, fixed }
    }

    #[inline]
    pub(crate) fn fixed(&self) -> Option<Fixed> {
        self.fixed
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Self) -> bool {
        self.exact == other.exact
    }
}

impl Eq for Decimal {}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        self.exact.cmp(&other.exact)
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Decimal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // The number is normalised, so equal values have equal parts.
        self.exact.as_bigint_and_scale().hash(state);
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.exact.to_plain_string())
    }
}
