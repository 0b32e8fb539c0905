//! Short fixed-point numbers, which cover most of the numbers in a log.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Powers of ten, by exponent.
const POWERS: [i64; Fixed::SCALES] = {
    let (mut powers, mut exponent) = ([1; Fixed::SCALES], 1);
    while exponent < Fixed::SCALES {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// A fixed-point number of up to 17 digits. It prints as it was written, so `12.50` and `12.5` are
/// not equal. Use [`Self::order`] to compare values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fixed {
    pub(crate) digits: i64,
    /// How many of the digits come after the point.
    pub(crate) scale: u8,
}

impl Fixed {
    const SCALES: usize = 19;
    const LIMIT: u64 = 100_000_000_000_000_000;

    /// `digits` divided by ten to the power of `scale`, if that is short enough.
    #[inline]
    pub fn new(digits: i64, scale: u8) -> Option<Self> {
        (digits.unsigned_abs() < Self::LIMIT && usize::from(scale) < Self::SCALES)
            .then_some(Self { digits, scale })
    }

    /// The number that prints as `text`. There is none for `007`, `+1`, `.5` or `1e3`.
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        let (sign, bytes) = match text.as_bytes() {
            [b'-', rest @ ..] => (-1, rest),
            all => (1, all),
        };
        if matches!(bytes, [] | [b'.', ..] | [.., b'.'] | [b'0', b'0'..=b'9', ..]) {
            return None;
        }
        let (mut digits, mut scale) = (0u64, 0);
        for (at, &byte) in bytes.iter().enumerate() {
            match byte {
                b'0'..=b'9' if digits < Self::LIMIT => {
                    digits = digits * 10 + u64::from(byte - b'0')
                }
                b'.' if scale == 0 => scale = bytes.len() - at - 1,
                _ => return None,
            }
        }
        Self::new(sign * digits as i64, scale.try_into().ok()?).filter(|_| digits > 0 || sign > 0)
    }

    /// The number with the fewest digits that rounds to `value`, if 15 are enough.
    #[inline]
    pub fn from_f64(value: f64) -> Option<Self> {
        let with_scale = |scale: usize| {
            let power = POWERS[scale] as f64;
            let digits = (value * power + 0.5f64.copysign(value)) as i64;
            (digits.unsigned_abs() < POWERS[15] as u64 && digits as f64 / power == value)
                .then_some(digits)
        };
        // Money has two decimals, so most values need only one division and no branch on their
        // digits.
        if let Some(cents) = with_scale(2) {
            let scale = u8::from(cents % 10 != 0) + u8::from(cents % 100 != 0);
            return Some(Self {
                digits: [cents / 100, cents / 10, cents][usize::from(scale)],
                scale,
            });
        }
        (3..15).find_map(|scale| Some(Self { digits: with_scale(scale)?, scale: scale as u8 }))
    }

    pub fn digits(self) -> i64 {
        self.digits
    }

    pub fn scale(self) -> u8 {
        self.scale
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        match self.digits.unsigned_abs() >> f64::MANTISSA_DIGITS {
            0 => self.digits as f64 / POWERS[usize::from(self.scale)] as f64,
            _ => self.to_string().parse().expect("digits are a float"),
        }
    }

    /// Compares the two numbers by value.
    #[inline]
    pub fn order(self, other: Self) -> Ordering {
        let times =
            |digits: i64, scale: u8| i128::from(digits) * i128::from(POWERS[scale as usize]);
        times(self.digits, other.scale).cmp(&times(other.digits, self.scale))
    }
}

impl fmt::Display for Fixed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scale, sign) = (usize::from(self.scale), if self.digits < 0 { "-" } else { "" });
        let (size, power) = (self.digits.abs(), POWERS[scale]);
        match scale {
            0 => write!(out, "{}", self.digits),
            _ => write!(out, "{sign}{}.{:0scale$}", size / power, size % power),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Fixed;
    use crate::number::Decimal;
    use crate::rng::Rng;

    #[test]
    fn it_prints_as_written_and_compares_as_a_decimal() {
        let (mut rng, mut numbers) = (Rng::new(1), Vec::new());
        for _ in 0..50_000 {
            let length = rng.pick(&[1, 2, 4, 8, 17, 19, 22]);
            let text: String = (0..length)
                .map(|_| rng.pick(&['-', '.', '0', '0', '1', '5', '7', '9', '9']))
                .collect();
            numbers.extend(Fixed::parse(&text).inspect(|it| assert_eq!(it.to_string(), text)));
        }
        assert!(numbers.len() > 10_000);
        let exact = |number: Fixed| Decimal::parse(&number.to_string()).unwrap();
        for pair in numbers.windows(2) {
            assert_eq!(pair[0].order(pair[1]), exact(pair[0]).cmp(&exact(pair[1])));
            let float = pair[0].to_f64();
            assert_eq!(float, exact(pair[0]).to_f64());
            assert!(Fixed::from_f64(float).is_none_or(|it| it.to_string() == float.to_string()));
        }
    }
}
