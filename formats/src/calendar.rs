//! Instants as nanoseconds since 1970, to and from the calendar.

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

/// What a clock in UTC shows at `time`.
pub(crate) fn civil(time: Nanos) -> Option<DateTime> {
    let whole = i64::try_from(time / SECOND).ok()?;
    EPOCH.checked_add(SignedDuration::new(whole, (time % SECOND) as i32)).ok()
}

/// An instant as RFC 3339 writes it. The last hours of 9999 in the west are past that year in UTC.
pub(crate) fn rfc3339(time: Nanos) -> Option<String> {
    let late = || Some(format!("{}-18:00", civil(time - 18 * HOUR)?));
    civil(time).map(|it| format!("{it}Z")).or_else(late).filter(|_| INSTANTS.contains(&time))
}

/// A length of time as a number of seconds, with all its digits.
pub(crate) fn seconds(length: Nanos) -> String {
    let (sign, size) = (if length < 0 { "-" } else { "" }, length.abs());
    let text = format!("{sign}{}.{:09}", size / SECOND, size % SECOND);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

/// When the clocks of `zone` first and last showed `local`. The two differ in an hour that repeats.
pub(crate) fn in_zone(local: Nanos, zone: &TimeZone) -> Option<[Nanos; 2]> {
    let offsets = match zone.to_ambiguous_timestamp(civil(local)?).offset() {
        AmbiguousOffset::Unambiguous { offset } => [offset; 2],
        AmbiguousOffset::Gap { before, .. } => [before; 2],
        AmbiguousOffset::Fold { before, after } => [before, after],
    };
    Some(offsets.map(|offset: Offset| local - Nanos::from(offset.seconds()) * SECOND))
}
