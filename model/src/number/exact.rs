//! Exact decimal arithmetic, with no allocation for numbers of up to 18 digits.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};
use serde::{Deserialize, Serialize};

use super::decimal::Decimal;
use super::fixed::Fixed;
use crate::time::Nanos;

const LARGEST_SCALE: u32 = 18;
/// The significant digits kept of an inexact quotient. Digits before the point are always kept.
const QUOTIENT_DIGITS: u32 = 17;

/// A decimal number. Equality compares values, so `35` equals `35.0`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Exact {
    /// `digits` divided by ten to the power of `scale`.
    Small { digits: i64, scale: u8 },
    /// A number that does not fit in [`Self::Small`]. It is normalised, with no trailing zeros.
    Large(Arc<BigDecimal>),
}

impl Exact {
    pub(crate) const ZERO: Self = Self::Small { digits: 0, scale: 0 };

    /// Reads digits with an optional sign, point and exponent.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Fixed::parse(text).map(Self::from).or_else(|| Some(Self::from(&Decimal::parse(text)?)))
    }

    /// `digits` divided by ten to the power of `scale`.
    #[inline]
    pub(crate) fn new(digits: i128, scale: u32) -> Self {
        match digits.try_into() {
            Ok(digits) if scale <= LARGEST_SCALE => Self::Small { digits, scale: scale as u8 },
            _ => BigDecimal::new(digits.into(), scale.into()).into(),
        }
    }

    #[inline]
    pub(crate) fn seconds(nanos: Nanos) -> Self {
        Self::new(nanos, 9)
    }

    /// Adds up the numbers. This stays fast even when the sum does not fit in [`Self::Small`].
    pub(crate) fn sum<'a>(numbers: impl Iterator<Item = &'a Self>) -> Self {
        let (mut by_scale, mut rest) = ([0; LARGEST_SCALE as usize + 1], Self::ZERO);
        for number in numbers {
            match number.parts() {
                Some((digits, scale)) => by_scale[scale as usize] += digits,
                None => rest = rest.plus(number),
            }
        }
        let parts = (0..).zip(by_scale).filter(|&(_, digits)| digits != 0);
        parts.fold(rest, |sum, (scale, digits)| sum.plus(&Self::new(digits, scale)))
    }

    #[inline]
    pub(crate) fn plus(&self, other: &Self) -> Self {
        match self.aligned(other) {
            Some((a, b, scale)) => Self::new(a + b, scale),
            None => (self.large() + other.large()).into(),
        }
    }

    #[inline]
    pub(crate) fn minus(&self, other: &Self) -> Self {
        match self.aligned(other) {
            Some((a, b, scale)) => Self::new(a - b, scale),
            None => (self.large() - other.large()).into(),
        }
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        match self.parts().zip(other.parts()) {
            Some(((a, ours), (b, theirs))) => Self::new(a * b, ours + theirs),
            None => (self.large() * other.large()).into(),
        }
    }

    /// `None` for a division by zero.
    pub(crate) fn over(&self, other: &Self) -> Option<Self> {
        let length = |digits: i128| digits.unsigned_abs().checked_ilog10().map_or(0, |it| it + 1);
        let Some(((a, ours), (b, theirs))) = self.parts().zip(other.parts()) else {
            let (a, b) = (self.large(), Some(other.large()).filter(|b| !b.is_zero())?);
            let quotient = &a / &b;
            let whole_digits = quotient.digits() as i64 - quotient.fractional_digit_count();
            let scale = (i64::from(QUOTIENT_DIGITS) - whole_digits).max(0);
            return Some(match &quotient * b == a {
                true => quotient.into(),
                false => quotient.with_scale_round(scale, RoundingMode::HalfUp).into(),
            });
        };
        let shift = 37 - length(a);
        let dividend = a * 10i128.pow(shift);
        let (mut digits, mut scale) = (dividend.checked_div(b)?, ours + shift - theirs);
        if digits * b != dividend {
            let excess = length(digits).saturating_sub(QUOTIENT_DIGITS).min(scale);
            let unit = 10i128.pow(excess);
            (digits, scale) = ((digits + digits.signum() * (unit / 2)) / unit, scale - excess);
        }
        for zeros in [32, 16, 8, 4, 2, 1] {
            if scale >= zeros && digits % 10i128.pow(zeros) == 0 {
                (digits, scale) = (digits / 10i128.pow(zeros), scale - zeros);
            }
        }
        Some(Self::new(digits, scale))
    }

    /// Converts this number of seconds to whole nanoseconds.
    pub(crate) fn nanos(&self) -> Option<i128> {
        match self.parts() {
            Some((digits, scale)) => Some(digits * 1_000_000_000 / 10i128.pow(scale)),
            None => (self.large() * BigDecimal::from(1_000_000_000)).to_i128(),
        }
    }

    /// An approximation as a float, accurate to within a few rounding errors.
    #[inline]
    pub(crate) fn to_f64(&self) -> f64 {
        match *self {
            Self::Small { digits, scale } => digits as f64 / 10i64.pow(scale.into()) as f64,
            Self::Large(_) => self.to_decimal().to_f64(),
        }
    }

    pub fn to_decimal(&self) -> Decimal {
        Decimal::new(self.large())
    }

    /// Whether the two numbers are equal and also written the same, unlike `35` and `35.0`.
    #[inline]
    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        self.parts().map_or_else(|| self == other, |parts| Some(parts) == other.parts())
    }

    #[inline]
    fn parts(&self) -> Option<(i128, u32)> {
        match *self {
            Self::Small { digits, scale } => Some((digits.into(), scale.into())),
            Self::Large(_) => None,
        }
    }

    /// The digits of both at one scale, and that scale.
    #[inline]
    fn aligned(&self, other: &Self) -> Option<(i128, i128, u32)> {
        let ((a, ours), (b, theirs)) = self.parts().zip(other.parts())?;
        Some(match ours.cmp(&theirs) {
            Ordering::Equal => (a, b, ours),
            Ordering::Less => (a * i128::from(10i64.pow(theirs - ours)), b, theirs),
            Ordering::Greater => (a, b * i128::from(10i64.pow(ours - theirs)), ours),
        })
    }

    fn large(&self) -> BigDecimal {
        match self {
            &Self::Small { digits, scale } => BigDecimal::new(digits.into(), scale.into()),
            Self::Large(number) => BigDecimal::clone(number),
        }
    }
}

impl From<Fixed> for Exact {
    #[inline]
    fn from(Fixed { digits, scale }: Fixed) -> Self {
        Self::Small { digits, scale }
    }
}

impl From<&Decimal> for Exact {
    fn from(number: &Decimal) -> Self {
        number.exact().clone().into()
    }
}

impl From<BigDecimal> for Exact {
    #[cold]
    fn from(number: BigDecimal) -> Self {
        let number = number.normalized();
        let scale = number.fractional_digit_count();
        let digits = (scale.unsigned_abs() <= LARGEST_SCALE.into())
            .then(|| number.with_scale(scale.max(0)).as_bigint_and_scale().0.to_i64());
        match digits.flatten() {
            Some(digits) => Self::Small { digits, scale: scale.max(0) as u8 },
            None => Self::Large(number.into()),
        }
    }
}

impl Ord for Exact {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.aligned(other).map_or_else(|| self.large().cmp(&other.large()), |it| it.0.cmp(&it.1))
    }
}

impl PartialOrd for Exact {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Exact {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Exact {}

impl Hash for Exact {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            &Self::Small { mut digits, mut scale } => {
                while scale > 0 && digits % 10 == 0 {
                    (digits, scale) = (digits / 10, scale - 1);
                }
                (digits, scale).hash(state);
            }
            Self::Large(number) => number.as_bigint_and_scale().hash(state),
        }
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = self.parts().and_then(|it| Fixed::new(it.0 as i64, it.1 as u8));
        match short {
            Some(number) => number.fmt(out),
            None => out.write_str(&self.large().to_plain_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{BuildHasher, RandomState};

    use super::*;
    use crate::rng::Rng;

    #[test]
    fn it_computes_as_long_decimals_do() {
        let (mut rng, hasher) = (Rng::new(1), RandomState::new());
        let mut draw = || {
            let mut digits = |counts: &[usize]| -> String {
                (0..rng.pick(counts)).map(|_| rng.pick(&['0', '0', '1', '3', '5', '9'])).collect()
            };
            let text =
                format!("{}.{}0", digits(&[1, 2, 9, 18, 19, 30]), digits(&[0, 1, 8, 17, 20]));
            let text = format!("{}{text}", rng.pick(&["", "-"]));
            (Exact::parse(&text).unwrap(), text.parse::<BigDecimal>().unwrap())
        };
        for ((a, long_a), (b, long_b)) in (0..3_000).map(|_| (draw(), draw())) {
            assert_eq!(a.cmp(&b), long_a.cmp(&long_b));
            assert_eq!(a.plus(&b).large(), &long_a + &long_b);
            assert_eq!(a.times(&b).large(), &long_a * &long_b);
            assert_eq!(hasher.hash_one(a.minus(&b).plus(&b)), hasher.hash_one(&a));
            let Some(quotient) = a.over(&b) else {
                assert!(long_b.is_zero());
                continue;
            };
            assert_eq!(a.times(&b).over(&b).unwrap(), a, "{a} * {b} / {b}");
            let error = (quotient.large() * &long_b - &long_a).abs();
            assert!(error * BigDecimal::from(10u64.pow(16)) <= long_a.abs(), "{a} / {b}");
        }
    }
}
