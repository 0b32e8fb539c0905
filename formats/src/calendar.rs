//! Converts between calendar dates and nanoseconds since 1970.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use spoor_model::Nanos;
use spoor_model::spelling::SECOND;

pub(crate) const HOUR: Nanos = 3_600 * SECOND;
pub(crate) const DAY: Nanos = 24 * HOUR;

/// The years 1 to 9999, with room for any offset.
pub(crate) const INSTANTS: Range<Nanos> = -719_163 * DAY..2_932_897 * DAY + 18 * HOUR;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// The start of a day, if there is such a day.
pub(crate) fn midnight(year: i16, month: i8, day: i8) -> Option<Nanos> {
    Some(Date::new(year, month, day).ok()?.duration_since(EPOCH.date()).as_nanos())
}

/// The date and time in UTC at `time`.
pub(crate) fn civil(time: Nanos) -> Option<DateTime> {
    let whole = i64::try_from(time / SECOND).ok()?;
    EPOCH.checked_add(SignedDuration::new(whole, (time % SECOND) as i32)).ok()
}

/// Formats an instant as RFC 3339. The last hours of 9999 in western zones are past that year in
/// UTC, so they are written with an offset.
pub(crate) fn rfc3339(time: Nanos) -> Option<String> {
    let late = || Some(format!("{}-18:00", civil(time - 18 * HOUR)?));
    civil(time).map(|it| format!("{it}Z")).or_else(late).filter(|_| INSTANTS.contains(&time))
}

/// Formats a duration as a number of seconds, without rounding.
pub(crate) fn seconds(length: Nanos) -> String {
    let (sign, size) = (if length < 0 { "-" } else { "" }, length.abs());
    let text = format!("{sign}{}.{:09}", size / SECOND, size % SECOND);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

/// The first and last instant at which the local time in `zone` is `local`. They differ in the hour
/// that repeats when the clocks go back.
pub(crate) fn in_zone(local: Nanos, zone: &TimeZone) -> Option<[Nanos; 2]> {
    let offsets = match zone.to_ambiguous_timestamp(civil(local)?).offset() {
        AmbiguousOffset::Unambiguous { offset } => [offset; 2],
        AmbiguousOffset::Gap { before, .. } => [before; 2],
        AmbiguousOffset::Fold { before, after } => [before, after],
    };
    Some(offsets.map(|offset: Offset| local - Nanos::from(offset.seconds()) * SECOND))
}
