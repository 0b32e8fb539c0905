//! A number with a currency or a unit beside it: `-$80.00`, `12 kg`, `85%`.

use std::borrow::Cow;

use crate::Nanos;
use crate::spelling::{SECOND, UNITS};

/// Suffixes that multiply a number, and so are not units: `2k` is not 2.
const MULTIPLIERS: [&str; 11] =
    ["k", "K", "M", "MM", "mn", "bn", "Mio", "Mio.", "thousand", "million", "billion"];

/// Other names for the units of time in [`UNITS`].
const TIME_WORDS: [(&str, Nanos); 7] = [
    ("µs μs usec", 1_000),
    ("msec millis", 1_000_000),
    ("sec secs second seconds", SECOND),
    ("min mins minute minutes", 60 * SECOND),
    ("hr hrs hour hours", 3_600 * SECOND),
    ("day days", 86_400 * SECOND),
    ("week weeks", 604_800 * SECOND),
];

const UNIT_BYTES: usize = 16;

/// A value split into the text before its first digit, the digits, and the text after its last
/// digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount<'a> {
    pub before: &'a str,
    /// The text as written, which may have group separators or not be a valid number.
    pub digits: &'a str,
    pub after: &'a str,
    /// The currency or the unit. It is never empty.
    pub unit: &'a str,
    is_negative: bool,
}

impl<'a> Amount<'a> {
    /// `None` unless `text` has a currency before its digits, or a currency or unit after them.
    pub fn split(text: &'a str) -> Option<Self> {
        let first = text.find(|c: char| c.is_ascii_digit())?;
        let start = first - usize::from(text[..first].ends_with('.'));
        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        let (before, digits, after) = (&text[..start], &text[start..end], &text[end..]);
        // Accountants write a negative amount in brackets.
        let bracketed = before.strip_prefix('(').zip(after.strip_suffix(')'));
        let (left, right) = bracketed.unwrap_or((before, after));
        let signs = ['-', '−', '+'];
        let unsigned = left.strip_prefix(signs).or(left.strip_suffix(signs)).unwrap_or(left);
        let unit = match (unsigned.trim(), right.trim()) {
            // A currency code must be followed by a space, as `ABC123` is more likely a name.
            (unit, "") if is_sign(unit) || is_code(unit) && unsigned.ends_with(' ') => unit,
            ("", unit) if is_currency(unit) || bracketed.is_none() && is_unit(unit) => unit,
            _ => return None,
        };
        let is_negative = bracketed.is_some() || left.contains(['-', '−']);
        Some(Self { before, digits, after, unit, is_negative })
    }

    /// The digits with their sign.
    pub fn number(self) -> Cow<'a, str> {
        if self.is_negative { format!("-{}", self.digits).into() } else { self.digits.into() }
    }

    pub fn is_money(self) -> bool {
        is_currency(self.unit)
    }

    /// The unit in nanoseconds, if it is a unit of time.
    pub fn time_unit(self) -> Option<Nanos> {
        let mut units = UNITS.iter().chain(&TIME_WORDS);
        units.find(|(names, _)| names.split(' ').any(|name| name == self.unit)).map(|unit| unit.1)
    }
}

fn is_currency(text: &str) -> bool {
    is_sign(text) || is_code(text)
}

/// `$`, `€` or `R$`
fn is_sign(text: &str) -> bool {
    let sign = |c| matches!(c, '$' | '¢'..='¥' | '฿' | '\u{20A0}'..='\u{20CF}' | '＄' | '￠' | '￡' | '￥');
    let country = text.strip_suffix(sign);
    country.is_some_and(|country| country.len() <= 3 && is_capitals(country))
}

/// `USD`
fn is_code(text: &str) -> bool {
    text.len() == 3 && is_capitals(text)
}

fn is_capitals(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// `kg`, `%`, `°C` or `km/h`
fn is_unit(text: &str) -> bool {
    let starts = |c: char| c.is_alphabetic() || matches!(c, '%' | '‰' | '°');
    text.len() <= UNIT_BYTES
        && text.starts_with(starts)
        && text.chars().all(|c| starts(c) || matches!(c, '/' | '.' | '²' | '³'))
        && !MULTIPLIERS.contains(&text)
}
