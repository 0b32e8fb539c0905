//! Times that are plain numbers: counts of some unit since 1970, Excel's days, or just an order.

use std::ops::{Range, RangeInclusive};

use spoor_model::spelling::{SECOND, UNITS};
use spoor_model::{Events, Nanos};

use super::{DAY, in_zone};
use crate::error::{Error, Topic};
use crate::reading::Reading;

/// Excel's numbers for the first days of 1970 and 2100.
const EXCEL_DAYS: RangeInclusive<Nanos> = 25_569..=73_051;

/// Endings of a column's name that give its unit.
const SUFFIXES: [(&str, Nanos); 4] = [
    ("_ns nano nanos nanoseconds (ns) [ns]", 1),
    ("_us micros microseconds (us) [us]", 1_000),
    ("_ms millis milliseconds (ms) [ms]", 1_000_000),
    ("_s _sec _secs seconds (s) [s]", SECOND),
];

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Open,
    /// By an option or the column's name.
    Named(Nanos),
    Excel,
    /// By the first value, which lies in [`EPOCH_TIMES`] in just one unit.
    Epoch(Nanos),
    /// Nothing says, so the values only give an order.
    Unknown {
        line: u32,
        looks_like_excel: bool,
    },
}

pub(super) struct Numbers {
    scale: Scale,
    are_expected: bool,
    has_values: bool,
}

impl Numbers {
    pub(super) fn new(column: &str, format: Option<&str>) -> Self {
        let column = column.replace("Ms", "_ms").to_lowercase();
        let ends = |suffixes: &str| suffixes.split(' ').any(|suffix| column.ends_with(suffix));
        let by_name = SUFFIXES.iter().find(|(suffixes, _)| ends(suffixes)).map(|&(_, unit)| unit);
        let scale = match format {
            Some("excel") => Scale::Excel,
            _ => format.and_then(unit).or(by_name).map_or(Scale::Open, Scale::Named),
        };
        Self { scale, are_expected: format.is_some(), has_values: false }
    }

    /// Whether a value such as 20240301 is a number here, not a date.
    pub(super) fn are_expected(&self) -> bool {
        self.are_expected || self.has_values
    }

    pub(super) fn read(&mut self, text: &str, line: u32) -> Option<Nanos> {
        let time = match self.scale {
            Scale::Named(unit) => scaled(text, unit)?,
            Scale::Excel => scaled(text, SECOND)?,
            Scale::Epoch(unit) => scaled(text, unit).filter(|&time| time >= EARLIEST_EPOCH)?,
            Scale::Unknown { .. } => rank(text)?,
            Scale::Open => {
                let fits =
                    |&unit: &Nanos| scaled(text, unit).is_some_and(|it| EPOCH_TIMES.contains(&it));
                let looks_like_excel = EXCEL_DAYS.contains(&scaled(text, 1)?);
                let unit = [1, 1_000, 1_000_000, SECOND].into_iter().find(fits);
                self.scale = unit.map_or(Scale::Unknown { line, looks_like_excel }, Scale::Epoch);
                return self.read(text, line);
            }
        };
        if self.scale == Scale::Excel {
            from_excel(time)?;
        }
        self.has_values = true;
        Some(time)
    }

    /// Turns Excel's days into instants. False if the unit of the times is not known.
    pub(super) fn finish(self, times: &mut [Nanos], reading: &mut Reading<'_>) -> bool {
        let unit = match self.scale {
            _ if !self.has_values => return true,
            Scale::Named(unit) | Scale::Epoch(unit) => Some(unit),
            Scale::Unknown { line, looks_like_excel } => {
                let example =
                    if looks_like_excel { "`excel` for Excel's days" } else { "`s` or `ms`" };
                let hint =
                    format!("give their unit with the `time_format` option, such as {example}");
                let error = Error::new(
                    "this needs lengths of time, but the times are numbers of an unknown unit",
                );
                reading.ask(Topic::Times, error.hint(hint).at(line));
                reading.detail("time format", "unknown unit, so only an order");
                return false;
            }
            Scale::Excel | Scale::Open => None,
        };
        let name = UNITS.iter().find(|(_, nanos)| Some(*nanos) == unit);
        reading.detail("time format", name.map_or("excel", |(name, _)| name));
        if unit.is_none() {
            for time in times.iter_mut().filter(|time| **time != Events::NO_TIME) {
                let local = from_excel(*time).unwrap_or(*time);
                *time = reading
                    .options
                    .zone
                    .as_ref()
                    .and_then(|zone| in_zone(local, zone))
                    .unwrap_or(local);
            }
        }
        true
    }
}

/// The years 1980 to 2099. A number that falls there in some unit is taken as a time since 1970.
pub(super) const EPOCH_TIMES: Range<Nanos> = 315_532_800 * SECOND..4_102_444_800 * SECOND;

/// March 1973. An earlier time in such a column is in another unit, or a stand-in such as 0.
const EARLIEST_EPOCH: Nanos = 100_000_000 * SECOND;

/// An integer that sorts as the number `text` does, if that is under 4·10^18 in size.
fn rank(text: &str) -> Option<Nanos> {
    // Small numbers keep nine decimals, and larger ones follow on from them with none.
    const SMALL: Nanos = 1 << 32;
    let whole = scaled(text, 1)?;
    match whole.checked_abs()? < SMALL {
        true => scaled(text, SECOND),
        false => whole.checked_add(whole.signum() * SMALL * SECOND),
    }
}

/// From billionths of a day. Excel prints as few as five decimals, so this rounds to the second.
fn from_excel(days: Nanos) -> Option<Nanos> {
    let nanos = days.checked_sub(EXCEL_DAYS.start() * SECOND)?.checked_mul(DAY / SECOND)?;
    let rounded = |unit: Nanos| nanos.checked_add(unit / 2)?.div_euclid(unit).checked_mul(unit);
    // The place of the last digit says how exact the value is.
    let has_many_digits = days % 100 != 0;
    rounded(if has_many_digits { 1_000_000 } else { SECOND })
}

/// The length of a unit such as `ms`.
pub(crate) fn unit(name: &str) -> Option<Nanos> {
    UNITS.iter().find(|(known, _)| *known == name).map(|&(_, nanos)| nanos)
}

/// The number `text` times `unit`. It is exact, as nanoseconds since 1970 do not fit a float.
pub(crate) fn scaled(text: &str, unit: Nanos) -> Option<Nanos> {
    if let Ok(whole) = text.parse::<Nanos>() {
        return whole.checked_mul(unit);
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
    let value = value.checked_mul(unit.into())?;
    let shift = i32::from(exponent) - kept as i32;
    let value = match 10i128.checked_pow(shift.unsigned_abs()) {
        power if shift >= 0 => value.checked_mul(power?)?,
        Some(power) => value.checked_add(power / 2)? / power,
        None => 0,
    };
    (sign * value).try_into().ok()
}
