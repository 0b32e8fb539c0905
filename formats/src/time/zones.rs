//! Zones that are written as an abbreviation.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use spoor_model::Nanos;
use spoor_model::spelling::SECOND;

use crate::calendar::in_zone;

/// The zones of RFC 2822 and other usual ones, in minutes ahead of UTC.
const ZONES: [(&str, i32); 31] = [
    ("UTC", 0),
    ("GMT", 0),
    ("UT", 0),
    ("Z", 0),
    ("WET", 0),
    ("WEST", 60),
    ("BST", 60),
    ("CET", 60),
    ("CEST", 120),
    ("EET", 120),
    ("EEST", 180),
    ("MSK", 180),
    ("IST", 330),
    ("HKT", 480),
    ("SGT", 480),
    ("JST", 540),
    ("KST", 540),
    ("AEST", 600),
    ("AEDT", 660),
    ("NZST", 720),
    ("NZDT", 780),
    ("EST", -300),
    ("EDT", -240),
    ("CST", -360),
    ("CDT", -300),
    ("MST", -420),
    ("MDT", -360),
    ("PST", -480),
    ("PDT", -420),
    ("AKST", -540),
    ("AKDT", -480),
];

/// Abbreviations that name different zones on several continents.
const AMBIGUOUS: [&str; 3] = ["CST", "CDT", "IST"];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    ZONES.iter().map(|zone| zone.0)
}

/// The abbreviation's usual offset from UTC.
pub(super) fn usual_offset(name: &str) -> Option<Nanos> {
    let (_, minutes) = ZONES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(Nanos::from(*minutes) * 60 * SECOND)
}

pub(super) fn is_ambiguous(name: &str) -> bool {
    AMBIGUOUS.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// The offset of the abbreviation `name` at about the `local` time, given the user's `zone`.
pub(super) fn offset(name: &str, local: Nanos, zone: Option<&TimeZone>) -> Option<Nanos> {
    let Some(zone) = zone else { return usual_offset(name) };
    let is_called_so = |time: &Nanos| {
        let info = Timestamp::from_nanosecond(*time).map(|time| zone.to_offset_info(time));
        info.is_ok_and(|info| info.abbreviation().eq_ignore_ascii_case(name))
    };
    let readings = in_zone(local, zone)?;
    let unambiguous = || usual_offset(name).filter(|_| !is_ambiguous(name));
    let fixed = || zone.to_fixed_offset().ok().map(|_| local - readings[0]);
    readings
        .into_iter()
        .find(is_called_so)
        .map(|time| local - time)
        .or_else(unambiguous)
        .or_else(fixed)
}
