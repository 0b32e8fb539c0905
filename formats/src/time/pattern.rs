//! Times that the user describes with a strftime pattern.

use jiff::civil::Time;
use jiff::fmt::strtime::{self, Meridiem};
use jiff::tz::Offset;

use super::written::{Day, Written, Zone};
use crate::calendar::HOUR;
use crate::error::{Error, Result, shown};

/// Refuses a pattern that would read the afternoon as the morning.
pub(crate) fn check_pattern(pattern: &str) -> Result<()> {
    let has = |letters: &str| {
        pattern.split('%').skip(1).any(|it| {
            it.trim_start_matches(['-', '_', '0', '^', '#']).starts_with(|c| letters.contains(c))
        })
    };
    if has("Il") && !has("pP") {
        return Err(Error::new("the `time_format` option has a 12-hour clock, but no AM or PM")
            .hint("add `%p`, or write `%H` for a 24-hour clock"));
    }
    Ok(())
}

pub(super) fn read(pattern: &str, text: &str) -> Result<Written<'static>> {
    let refuse = || {
        Error::new(format!("the time {} does not fit the pattern {}", shown(text), shown(pattern)))
            .hint("check the `time_format` option")
    };
    // In Python and C, `%z` also reads an offset with a colon, and `Z`.
    let parts = strtime::parse(pattern, text)
        .or_else(|_| strtime::parse(pattern.replace("%z", "%:z"), text.replace('Z', "+00:00")))
        .map_err(|_| refuse())?;
    let zoned = || parts.to_zoned_datetime().map(|zoned| zoned.timestamp());
    let (date, time, offset) = match parts.to_timestamp().or_else(|_| zoned()) {
        Ok(instant) if parts.meridiem().is_none() || parts.offset().is_none() => {
            let utc = Offset::UTC.to_datetime(instant);
            (Some(utc.date()), utc.time(), Some(Offset::UTC))
        }
        _ => (parts.to_date().ok(), parts.to_time().map_err(|_| refuse())?, parts.offset()),
    };
    let day = match (date, parts.year(), parts.month(), parts.day()) {
        (Some(date), ..) => Day::Known { year: date.year(), month: date.month(), day: date.day() },
        (None, None, Some(month), Some(day)) => Day::Yearless { month, day },
        (None, None, None, None) => Day::Absent,
        _ => return Err(refuse()),
    };
    let mut time = time.duration_since(Time::midnight()).as_nanos();
    // People write `%H` when they mean `%I`, so AM or PM is applied in either case.
    if let Some(half) = parts.meridiem().filter(|_| parts.iana_time_zone().is_none()) {
        time = time % (12 * HOUR) + if half == Meridiem::PM { 12 * HOUR } else { 0 };
    }
    let zone = offset.map_or(Zone::Local, |offset| Zone::Offset(offset.seconds()));
    Ok(Written { day, time: time as i64, zone })
}
