//! Times that are plain numbers: counts of some unit since 1970, Excel's days, or just an order.

use std::ops::Range;

use spoor_model::Nanos;
use spoor_model::spelling::{SECOND, UNITS};

use super::written;
use crate::calendar::DAY;

/// Excel's numbers for the first days of 1970 and 2100.
const EXCEL_DAYS: Range<Nanos> = 25_569..73_051;

/// The years 1980 to 2099. A number that falls there in some unit is taken as a time since 1970.
pub(super) const EPOCH_TIMES: Range<Nanos> = 315_532_800 * SECOND..4_102_444_800 * SECOND;

/// March 1973. An earlier time in such a column is in another unit, or is a placeholder such as 0.
const EARLIEST_EPOCH: Nanos = 100_000_000 * SECOND;

/// The 100 ns ticks of .NET and Windows, each with its epoch.
const TICKS: [(&str, Nanos); 2] = [("ticks", -719_162 * DAY), ("filetime", -134_774 * DAY)];

/// Suffixes of a column's name that give its unit.
const SUFFIXES: [(&str, Nanos); 4] = [
    ("_ns nano nanos nanoseconds (ns) [ns]", 1),
    ("_us micros microseconds (us) [us]", 1_000),
    ("_ms millis milliseconds (ms) [ms]", 1_000_000),
    ("_s _sec _secs seconds (s) [s]", SECOND),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    /// The unit is given by an option or by the column's name.
    Named(Nanos),
    /// The unit is inferred from the first value, which lies in [`EPOCH_TIMES`] in just one unit.
    Epoch(Nanos),
    /// Ticks of 100 ns, with their name and their epoch.
    Ticks(&'static str, Nanos),
    Excel,
    /// The unit is unknown, so the values only give an order. The text suggests a `time_format`.
    Unknown(&'static str),
}

impl Scale {
    /// The scale that the `time_format` option names.
    pub(super) fn given(format: &str) -> Option<Self> {
        let ticks = || TICKS.iter().find(|it| it.0 == format).map(|it| Self::Ticks(it.0, it.1));
        (format == "excel").then_some(Self::Excel).or_else(ticks).or(unit(format).map(Self::Named))
    }

    /// Infers the scale from a column's name, or else from its `first` value. `None` if that value
    /// is not a number.
    pub(super) fn of(column: &str, first: &str) -> Option<Self> {
        let (whole, column) = (scaled(first, 1)?, column.replace("Ms", "_ms").to_lowercase());
        let ends = |suffixes: &str| suffixes.split(' ').any(|suffix| column.ends_with(suffix));
        if let Some(&(_, unit)) = SUFFIXES.iter().find(|(suffixes, _)| ends(suffixes)) {
            return Some(Self::Named(unit));
        }
        let is_recent = |time: Option<Nanos>| time.is_some_and(|it| EPOCH_TIMES.contains(&it));
        let as_ticks = |start: Nanos| is_recent(whole.checked_mul(100).map(|it| it + start));
        // Ten digits from 2033 on are more likely a date with its hour.
        let is_date = |prefix, suffix| written::any(&format!("{prefix}{first}{suffix}")).is_some();
        let unit =
            [1, 1_000, 1_000_000, SECOND].into_iter().find(|&it| is_recent(scaled(first, it)));
        Some(match unit {
            _ if as_ticks(TICKS[0].1) => Self::Unknown("`ticks` for .NET's ticks, or `ns`"),
            _ if as_ticks(TICKS[1].1) => Self::Unknown("`filetime` for the file times of Windows"),
            _ if EXCEL_DAYS.contains(&whole) => Self::Unknown("`excel` for Excel's days"),
            Some(SECOND) if whole >= 2_000_000_000 && (is_date("", "00") || is_date("20", "")) => {
                Self::Unknown("`s`, or a pattern such as \"%Y%m%d%H\"")
            }
            Some(unit) => Self::Epoch(unit),
            None => Self::Unknown("`s` or `ms`"),
        })
    }

    /// Converts a number to an instant. `number(unit)` must return the number multiplied by `unit`.
    #[inline]
    pub(super) fn read(self, number: impl Fn(Nanos) -> Option<Nanos>) -> Option<Nanos> {
        match self {
            Self::Named(unit) => number(unit),
            Self::Epoch(unit) => number(unit).filter(|&time| time >= EARLIEST_EPOCH),
            Self::Ticks(_, start) => number(100)?.checked_add(start),
            Self::Excel => from_excel(number(SECOND)?),
            // Small numbers keep nine decimals. Larger numbers keep none, and are shifted to stay
            // in order.
            Self::Unknown(_) => match i64::try_from(number(1)?).ok().map(Nanos::from)? {
                whole if whole.abs() < 1 << 32 => number(SECOND),
                whole => Some(whole + whole.signum() * (SECOND << 32)),
            },
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Named(unit) | Self::Epoch(unit) => {
                UNITS.iter().find(|it| it.1 == unit).map_or("", |it| it.0)
            }
            Self::Ticks(name, _) => name,
            Self::Excel => "excel",
            Self::Unknown(_) => "unknown unit, so only an order",
        }
    }
}

/// Converts billionths of a day. Excel prints as few as five decimals, so such a value is rounded
/// to the second, and a more exact value to the millisecond.
fn from_excel(days: Nanos) -> Option<Nanos> {
    let nanos = days.checked_sub(EXCEL_DAYS.start * SECOND)?.checked_mul(DAY / SECOND)?;
    let rounded = |unit: Nanos| nanos.checked_add(unit / 2)?.div_euclid(unit).checked_mul(unit);
    // The number of decimals shows how exact the value is.
    let has_many_digits = days % 100 != 0;
    rounded(if has_many_digits { 1_000_000 } else { SECOND })
}

/// The length of a unit such as `ms`.
pub(crate) fn unit(name: &str) -> Option<Nanos> {
    UNITS.iter().find(|(known, _)| *known == name).map(|&(_, nanos)| nanos)
}

/// Whether the `time_format` option takes this word.
pub(crate) fn is_unit(name: &str) -> bool {
    Scale::given(name).is_some()
}

/// Whether `text` is a recent time since 1970, in some unit.
pub(crate) fn is_epoch(text: &str) -> bool {
    matches!(Scale::of("", text), Some(Scale::Epoch(_)))
}

/// The number `text` times `unit`. It is exact, as nanoseconds since 1970 do not fit a float.
pub(crate) fn scaled(text: &str, unit: Nanos) -> Option<Nanos> {
    if let Ok(whole) = text.parse::<i64>() {
        return Some(Nanos::from(whole) * unit);
    }
    let (digits, exponent) = match text.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, exponent.parse::<i16>().ok()?),
        None => (text, 0),
    };
    let (whole, fraction) = digits.split_once(['.', ',']).unwrap_or((digits, ""));
    let sign = if whole.starts_with('-') { -1 } else { 1 };
    let whole = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let mut all = whole.bytes().chain(fraction.bytes());
    if whole.len() + fraction.len() == 0 || !all.clone().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let kept = fraction.len().min(22usize.saturating_sub(whole.len()));
    let value = all.by_ref().take(whole.len() + kept).try_fold(0i128, |value, digit| {
        value.checked_mul(10)?.checked_add(i128::from(digit - b'0'))
    })?;
    let value = value.checked_mul(unit)?;
    let shift = i32::from(exponent) - kept as i32;
    let value = match 10i128.checked_pow(shift.unsigned_abs()) {
        power if shift >= 0 => value.checked_mul(power?)?,
        Some(power) => value.checked_add(power / 2)? / power,
        None => 0,
    };
    Some(sign * value)
}
