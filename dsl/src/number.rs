//! Numbers and their units.

use std::str::FromStr;

use spoor_model::spelling::{SECOND, UNITS};
use spoor_model::{Bound, Decimal, Literal, Measure, Nanos, limits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// A percentage is stored as a fraction, and a duration in seconds.
    pub value: f64,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Plain,
    Percent,
    /// A duration, with its exact nanoseconds if they are in range.
    Time(Option<Nanos>),
}

/// One end of a bound.
pub type Distance = (Measure, i64);

/// The bound with these ends, or the reason why they are invalid.
pub fn bound_between(low: Option<Distance>, high: Option<Distance>) -> Result<Bound, &'static str> {
    match (low, high) {
        (Some((one, _)), Some((other, _))) if one != other => {
            Err("a bound counts either steps or time: give both ends a unit, or neither")
        }
        (Some((_, low)), Some((_, high))) if low > high => {
            Err("this bound is empty: it starts after it ends")
        }
        _ => Ok(Bound {
            measure: low.or(high).map_or(Measure::Steps, |(measure, _)| measure),
            low: low.map_or(0, |(_, low)| low),
            high: high.map(|(_, high)| high),
        }),
    }
}

impl Number {
    pub fn plain(value: f64) -> Self {
        Self { value, unit: Unit::Plain }
    }

    /// The number as a count, if it is a non-negative integer without a unit.
    pub fn count(self) -> Option<u64> {
        (self.unit == Unit::Plain && self.value >= 0.0 && self.value.fract() == 0.0)
            .then_some(self.value as u64)
    }

    /// The number as a duration, or the reason why it is not a valid duration.
    pub fn nanos(self) -> Result<Nanos, &'static str> {
        match self.unit {
            _ if self.value < 0.0 => Err("a duration cannot be negative"),
            Unit::Time(nanos) => nanos.ok_or("a duration is limited to 292 years"),
            _ => Err("a duration needs a unit: ns, us, ms, s, m, h, d or w"),
        }
    }

    /// The number as one end of a bound, or the reason why it is not a valid end.
    pub fn distance(self) -> Result<Distance, &'static str> {
        match (self.unit, self.count()) {
            (Unit::Time(_), _) => {
                let nanos = self.nanos()?.try_into().or(Err("a bound is at most 292 years"))?;
                Ok((Measure::Time, nanos))
            }
            (_, Some(steps)) => Ok((Measure::Steps, i64::try_from(steps).unwrap_or(i64::MAX))),
            _ => Err("a bound is a whole number of steps, or a duration such as 1.5h"),
        }
    }

    /// The number that `text` spells, with its unit and all its digits.
    pub fn exact(text: &str) -> Option<Literal> {
        let unit = text.trim_start_matches(|c: char| c == '-' || c.is_whitespace());
        let (digits, unit) = unit.split_at(Self::digits_length(unit));
        let number = Decimal::parse(digits)?.scaled(if text.starts_with('-') { -1 } else { 1 }, 0);
        Some(match unit {
            "" => Literal::Number(number),
            "%" => Literal::Share(number.scaled(1, -2)),
            _ => Literal::Seconds(number.scaled(UNITS.iter().find(|it| it.0 == unit)?.1, -9)),
        })
    }

    /// The length in bytes of the digits, fraction and exponent at the start of `text`.
    pub(crate) fn digits_length(text: &str) -> usize {
        let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
        let mut end = digits(0);
        if text[end..].starts_with('.') && digits(end + 1) > 0 {
            end += 1 + digits(end + 1);
        }
        if end > 0 && text[end..].starts_with(['e', 'E']) {
            let start = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
            if digits(start) > 0 {
                end = start + digits(start);
            }
        }
        end
    }
}

impl FromStr for Number {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (sign, unsigned) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
        let (digits, suffix) = unsigned.split_at(Self::digits_length(unsigned));
        let value: f64 = digits.parse().map_err(|_| format!("`{text}` is not a number"))?;
        let (value, unit) = match (suffix, UNITS.iter().find(|(name, _)| *name == suffix)) {
            ("", _) => (value, Unit::Plain),
            // Parsing instead of dividing by 100 makes 0.7% exactly 0.007.
            ("%", _) => (format!("{digits}e-2").parse().unwrap_or(value / 100.0), Unit::Percent),
            (_, Some(&(_, unit))) => {
                let seconds = if unit >= SECOND {
                    value * (unit / SECOND) as f64
                } else {
                    value / (SECOND / unit) as f64
                };
                (
                    seconds,
                    Unit::Time(exact_nanos(digits, unit).or_else(|| rounded_nanos(value, unit))),
                )
            }
            _ => return Err(format!("`{suffix}` is not a unit")),
        };
        // A plain integer may be too long for a float, since comparisons read its digits.
        if Decimal::approximate(digits).is_some() && (value.is_finite() || unit == Unit::Plain) {
            Ok(Self { value: sign * value, unit })
        } else {
            Err("this number is too large or too small".into())
        }
    }
}

fn exact_nanos(digits: &str, unit: Nanos) -> Option<Nanos> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let scale = 10i128.checked_pow(u32::try_from(fraction.len()).ok()?)?;
    let fraction: i128 = if fraction.is_empty() { 0 } else { fraction.parse().ok()? };
    let scaled =
        whole.parse::<i128>().ok()?.checked_mul(scale)?.checked_add(fraction)?.checked_mul(unit)?;
    Some(scaled.checked_add(scale / 2)? / scale).filter(|&nanos| nanos <= limits::NANOS)
}

fn rounded_nanos(value: f64, unit: Nanos) -> Option<Nanos> {
    let nanos = (value * unit as f64).round();
    (nanos <= limits::NANOS as f64).then_some(nanos as Nanos)
}
