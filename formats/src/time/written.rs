//! Parses the many ways of writing a date and a time of day.

use serde::{Deserialize, Serialize};
use spoor_model::spelling::MONTHS;

use super::zones;
use crate::calendar::midnight;
use crate::options::DateOrder;

const SECOND: i64 = 1_000_000_000;

/// The placeholder for a missing year. It is a leap year, so 29 February is valid.
pub(super) const SOME_YEAR: i16 = 2000;

/// A time as it is written. Its date may not exist.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Written<'a> {
    pub(super) day: Day,
    /// Nanoseconds since midnight.
    pub(super) time: i64,
    pub(super) zone: Zone<'a>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Zone<'a> {
    #[default]
    Local,
    /// Seconds ahead of UTC.
    Offset(i32),
    /// Such as `CET`.
    Abbreviation(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Day {
    Known {
        year: i16,
        month: i8,
        day: i8,
    },
    /// The day and the month in either order.
    Either {
        year: Option<i16>,
        first: i8,
        second: i8,
    },
    /// Three numbers of two digits, so the year could be first. With slashes or dots it is usually
    /// last.
    Short {
        numbers: [i8; 3],
        is_year_usually_last: bool,
    },
    Yearless {
        month: i8,
        day: i8,
    },
    Absent,
}

impl Day {
    pub(super) fn needs_order(self) -> bool {
        matches!(self, Self::Either { .. } | Self::Short { .. })
    }

    /// Reads the day in `order`. Returns `None` if there is no such day.
    pub(super) fn in_order(self, order: DateOrder) -> Option<Self> {
        let (year, month, day) = match (self, order) {
            (Self::Either { year, first, second }, DateOrder::Day) => (year, second, first),
            (Self::Either { year, first, second }, DateOrder::Month) => (year, first, second),
            (Self::Either { .. }, DateOrder::Year) => return None,
            (Self::Short { numbers: [a, b, c], .. }, _) => {
                let (year, month, day) = [(c, b, a), (c, a, b), (a, b, c)][order as usize];
                (Some(short_year(year.into())), month, day)
            }
            _ => return Some(self),
        };
        midnight(year.unwrap_or(SOME_YEAR), month, day)?;
        Some(year.map_or(Self::Yearless { month, day }, |year| Self::Known { year, month, day }))
    }

    /// The start of the day. A missing year is [`SOME_YEAR`], and a missing date is 1970-01-01.
    pub(super) fn start(self) -> Option<spoor_model::Nanos> {
        match self {
            Self::Known { year, month, day } => midnight(year, month, day),
            Self::Yearless { month, day } => midnight(SOME_YEAR, month, day),
            Self::Absent => Some(0),
            Self::Either { .. } | Self::Short { .. } => None,
        }
    }
}

/// Expands a two-digit year as POSIX does.
fn short_year(digits: i16) -> i16 {
    digits + if digits < 69 { 2000 } else { 1900 }
}

/// Words that add nothing to a date.
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const FILLERS: [&str; 8] = ["t", "at", "of", "st", "nd", "rd", "th", "uhr"];

/// The field separators of Chinese, Japanese and Korean dates, and special spaces.
const MARKS: [char; 10] =
    ['年', '月', '日', '년', '월', '일', '\u{A0}', '\u{202F}', '\u{2009}', '\u{200E}'];

/// Parses only the form `2024-03-01T09:00:00`, with any fraction and offset. Large logs use this
/// form, and its fixed positions make it several times as fast as [`any`].
#[inline(always)]
pub(super) fn iso(text: &[u8]) -> Option<Written<'static>> {
    let &[c1 @ b'0'..=b'9', c2 @ b'0'..=b'9', ref rest @ ..] = text else { return None };
    let (date, [b'T' | b' ', rest @ ..]) = rest.split_first_chunk()? else { return None };
    let (clock, rest) = rest.split_first_chunk()?;
    let [year, month, day] = pairs(date, b'-').or_else(|| pairs(date, b'/'))?;
    let century = i16::from((c1 - b'0') * 10 + (c2 - b'0'));
    let day =
        Day::Known { year: century * 100 + i16::from(year), month: month as i8, day: day as i8 };
    let [hour, minute, second] = pairs(clock, b':')?;
    let mut cursor = Cursor(rest);
    let time = time_of_day(hour.into(), minute.into(), second.into())? + cursor.fraction();
    let zone = match cursor.0 {
        [] => Zone::Local,
        b"Z" => Zone::Offset(0),
        _ => Zone::Offset(cursor.offset().filter(|_| cursor.0.is_empty())?),
    };
    Some(Written { day, time, zone })
}

/// Parses the three numbers of `12:34:56`, with `mark` for the colons, on all eight bytes at once.
#[inline(always)]
fn pairs(text: &[u8; 8], mark: u8) -> Option<[u8; 3]> {
    let zeros = [b'0', b'0', mark, b'0', b'0', mark, b'0', b'0'];
    let digits = u64::from_le_bytes(*text) ^ u64::from_le_bytes(zeros);
    // A byte that is not a digit, or not the mark, gets a bit in its high nibble.
    let raised = digits.wrapping_add(u64::from_le_bytes([6, 6, 15, 6, 6, 15, 6, 6]));
    ((digits | raised) & 0xF0F0_F0F0_F0F0_F0F0 == 0).then(|| {
        let numbers = (digits * 10 + (digits >> 8)).to_le_bytes();
        [numbers[0], numbers[3], numbers[6]]
    })
}

/// Reads a date, a time of day or both, in numbers or with English names. Every word must be known.
pub(super) fn any(text: &str) -> Option<Written<'_>> {
    let mut parts = Parts::default();
    let mut cursor = Cursor(text.as_bytes());
    while let Some(&byte) = cursor.0.first() {
        let rest = &text[text.len() - cursor.0.len()..];
        match byte {
            b'0'..=b'9' => parts.number(&mut cursor)?,
            b'+' | b'-' if parts.takes_offset(rest) => parts.zone = Zone::Offset(cursor.offset()?),
            // A zone's name after its offset: `[Europe/Paris]`, `(Central European Time)`.
            b'[' | b'(' if parts.zone != Zone::Local && rest.ends_with([']', ')']) => break,
            b'-' if parts.count == 0 && parts.month.is_none() => return None,
            _ if byte.is_ascii_alphabetic() => cursor.0 = &cursor.0[parts.word(rest)?..],
            b' ' | b'-' | b'/' | b'.' | b',' | b':' | b'_' | b'@' | b'[' | b']' => {
                parts.may_start_with_year |= byte == b'-';
                cursor.0 = &cursor.0[1..];
            }
            _ => cursor.0 = rest.strip_prefix(MARKS)?.as_bytes(),
        }
    }
    let day = parts.day()?;
    let time = if day == Day::Absent { parts.time? } else { parts.time.unwrap_or(0) };
    Some(Written { day, time, zone: parts.zone })
}

#[derive(Default)]
struct Parts<'a> {
    /// The date's numbers, each with its count of digits.
    numbers: [(u32, usize); 3],
    count: usize,
    month: Option<i8>,
    may_start_with_year: bool,
    time: Option<i64>,
    zone: Zone<'a>,
}

impl<'a> Parts<'a> {
    /// Whether a sign starts an offset here, instead of separating the fields of a trailing date.
    fn takes_offset(&self, rest: &str) -> bool {
        let is_in_date = matches!(self.count, 1 | 2) && (self.month.is_none() || rest.len() < 5);
        self.time.is_some() && (!is_in_date || rest.starts_with('+'))
    }

    fn number(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        let length = cursor.digits();
        let has_date = self.count + usize::from(self.month.is_some()) == 3;
        let is_before_clock = matches!(cursor.0.get(length), Some(b' ' | b'T' | b'-' | b'_'));
        // A date that was exported with a time of midnight can be followed by its real time of day.
        let takes_clock = matches!(self.time, None | Some(0));
        if takes_clock && (has_date || length <= 2 && cursor.0.get(length) == Some(&b':')) {
            self.time = Some(cursor.time()?);
        } else if self.count == 0 && matches!(length, 8 | 12 | 14 | 17) {
            self.numbers = [(cursor.number(4)?, 4), (cursor.number(2)?, 2), (cursor.number(2)?, 2)];
            self.count = 3;
            let [(year, _), (month, _), (day, _)] = self.numbers;
            // Allowing other years would mistake too many plain numbers for dates. 9999 means "no
            // end".
            (matches!(year, 1900..2200 | 9999)
                && (1..=12).contains(&month)
                && (1..=31).contains(&day))
            .then_some(())?;
        } else if self.count == 0 && length == 6 && is_before_clock {
            self.numbers = [(cursor.number(2)?, 2), (cursor.number(2)?, 2), (cursor.number(2)?, 2)];
            (self.count, self.may_start_with_year) = (3, true);
        } else if length <= 4 {
            *self.numbers.get_mut(self.count)? = (cursor.number(length)?, length);
            self.count += 1;
        } else {
            return None;
        }
        Some(())
    }

    /// Consumes the word that `text` starts with, and returns its length.
    fn word(&mut self, text: &'a str) -> Option<usize> {
        let is_dotted = text.get(1..4).is_some_and(|rest| rest.eq_ignore_ascii_case(".m."));
        let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
        let word = &text[..if is_dotted { 4 } else { letters }];
        let is = |known: &str| word.eq_ignore_ascii_case(known);
        let starts = |known: &&str| letters >= 3 && known.get(..letters).is_some_and(is);
        let is_capitals =
            matches!(letters, 3..=5) && word.bytes().all(|it| it.is_ascii_uppercase());
        if let Some(half) = ["am", "pm", "a.m.", "p.m."].into_iter().position(is) {
            const HALF_DAY: i64 = 12 * 3_600 * SECOND;
            let time = self.time.filter(|&time| time < HALF_DAY + 3_600 * SECOND)?;
            self.time = Some(time % HALF_DAY + half as i64 % 2 * HALF_DAY);
        } else if let Some(month) = MONTHS.iter().position(starts) {
            self.month.replace(month as i8 + 1).is_none().then_some(())?;
        } else if FILLERS.into_iter().any(is) || WEEKDAYS.iter().any(starts) {
        } else if zones::usual_offset(word).is_none() && !(is_capitals && self.time.is_some()) {
            return None;
        } else if self.zone == Zone::Local {
            self.zone = Zone::Abbreviation(word);
        }
        Some(word.len())
    }

    fn day(&self) -> Option<Day> {
        let small = |(value, digits): (u32, usize)| (digits <= 2).then_some(value as i8);
        let year = |(value, digits): (u32, usize)| match digits {
            4 => Some(value as i16),
            2 => Some(short_year(value as i16)),
            _ => None,
        };
        Some(match (self.month, &self.numbers[..self.count]) {
            (None, []) => Day::Absent,
            (None, &[y @ (_, 4), m, d]) => {
                Day::Known { year: year(y)?, month: small(m)?, day: small(d)? }
            }
            (None, &[a @ (_, 2), b, c @ (_, 2)]) => Day::Short {
                numbers: [small(a)?, small(b)?, small(c)?],
                is_year_usually_last: !self.may_start_with_year,
            },
            (None, &[a, b, y]) => {
                Day::Either { year: Some(year(y)?), first: small(a)?, second: small(b)? }
            }
            (None, &[a, b]) if self.time.is_some() => {
                Day::Either { year: None, first: small(a)?, second: small(b)? }
            }
            (Some(month), &[y @ (_, 4), d] | &[d, y]) => {
                Day::Known { year: year(y)?, month, day: small(d)? }
            }
            (Some(month), &[d]) => Day::Yearless { month, day: small(d)? },
            _ => return None,
        })
    }
}

/// A cursor over the remaining text.
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    #[inline]
    fn digits(&self) -> usize {
        self.0.iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    #[inline]
    fn number(&mut self, length: usize) -> Option<u32> {
        let (digits, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        digits.iter().try_fold(0, |value, &byte| Some(value * 10 + char::from(byte).to_digit(10)?))
    }

    /// Skips one of `marks` if a digit follows it.
    #[inline]
    fn mark(&mut self, marks: &[u8]) -> bool {
        match self.0 {
            [mark, b'0'..=b'9', ..] if marks.contains(mark) => self.0 = &self.0[1..],
            _ => return false,
        }
        true
    }

    /// Parses `9:00`, `09.00.00`, `090000` or `090000250`, with any fraction of a second.
    fn time(&mut self) -> Option<i64> {
        let is_compact = matches!(self.digits(), 4 | 6 | 9);
        let mut fields = [0; 3];
        let mut count = 0;
        while count < 3
            && (count == 0 || if is_compact { self.digits() > 0 } else { self.mark(b":.") })
        {
            let length = if is_compact { 2 } else { self.digits() };
            fields[count] = self.number(Some(length).filter(|&length| length <= 2)?)?;
            count += 1;
        }
        let has_half = self.0.trim_ascii_start().first().is_some_and(|byte| b"apAP".contains(byte));
        (count > 1 || has_half).then_some(())?;
        let fraction = match self.digits() {
            _ if count < 3 => 0,
            3 if is_compact => i64::from(self.number(3)?) * 1_000_000,
            _ => self.fraction(),
        };
        Some(time_of_day(fields[0], fields[1], fields[2])? + fraction)
    }

    /// Parses a fraction of a second. Up to three digits after a colon are milliseconds: `:85` is
    /// `.085`.
    #[inline(always)]
    fn fraction(&mut self) -> i64 {
        let is_after_colon = self.0.first() == Some(&b':');
        if !self.mark(b".,:") {
            return 0;
        } else if is_after_colon && self.digits() <= 3 {
            return self.number(self.digits()).map_or(0, i64::from) * 1_000_000;
        }
        let mut nanos = 0;
        let mut place = SECOND;
        // Nearly all fractions have a multiple of three digits.
        while let [a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', rest @ ..] = self.0
            && place >= 1_000
        {
            place /= 1_000;
            let [a, b, c] = [a, b, c].map(|digit| i64::from(digit - b'0'));
            nanos += (a * 100 + b * 10 + c) * place;
            self.0 = rest;
        }
        while let [digit @ b'0'..=b'9', rest @ ..] = self.0 {
            place /= 10;
            nanos += i64::from(digit - b'0') * place;
            self.0 = rest;
        }
        nanos
    }

    /// Parses `+01:00`, `-0700` or `+1`.
    #[inline]
    fn offset(&mut self) -> Option<i32> {
        let sign = if self.0.first() == Some(&b'-') { -1 } else { 1 };
        self.mark(b"+-").then_some(())?;
        let hours = self.number(self.digits().min(2))?;
        let minutes = if self.mark(b":") || self.digits() > 0 { self.number(2)? } else { 0 };
        (hours <= 18 && minutes < 60 && self.digits() == 0)
            .then(|| sign * (hours * 3_600 + minutes * 60) as i32)
    }
}

/// Nanoseconds since midnight. A leap second, and 24:00, overflow into the next minute or day.
#[inline]
fn time_of_day(hour: u32, minute: u32, second: u32) -> Option<i64> {
    let seconds = hour * 3_600 + minute * 60 + second;
    (minute < 60 && second <= 60 && seconds <= 86_400).then(|| i64::from(seconds) * SECOND)
}
