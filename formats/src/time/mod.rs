//! A column of times. What one value leaves open, such as day or month first, the column settles.

mod number;
mod written;

use jiff::civil::{Date, Time};
use jiff::fmt::strtime;
use jiff::tz::{Offset, TimeZone};
use spoor_model::spelling::{self, SECOND};
use spoor_model::{Events, Nanos};

use crate::Options;
use crate::error::{Error, Result, shown};
use crate::reading::Reading;
use number::{EPOCH_TIMES, Numbers};
pub(crate) use number::{scaled, unit};
use written::{Day, Written};

const DAY: Nanos = 86_400 * SECOND;

/// Stands in for a missing year. It has a 29 February.
const SOME_YEAR: i16 = 2000;

/// What spreadsheets and data frames write in a cell without a time.
const BLANKS: [&str; 8] = ["", "NA", "N/A", "NaT", "NaN", "null", "None", "-"];

/// What a column of times says.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Timing {
    /// Instants, so all cases share a clock.
    Dates,
    /// Times of day, or times since a start, which may be each case's own.
    Offsets,
    /// Numbers of an unknown unit.
    OrderOnly,
}

pub(crate) struct Clock<'a> {
    options: &'a Options,
    numbers: Numbers,
    has_dates: bool,
    day_first: Option<bool>,
    /// Rows that were read day first while the order was open, with their other reading.
    doubtful: Vec<(u32, Nanos)>,
    first_doubt: Option<Error>,
    /// The last date that was met, and its midnight.
    midnight: (Day, Option<Nanos>),
    /// The first lines with no time at all, no date, no year, no offset, and an offset.
    blank: Option<u32>,
    dateless: Option<u32>,
    yearless: Option<u32>,
    local: Option<u32>,
    absolute: Option<u32>,
}

impl<'a> Clock<'a> {
    pub(crate) fn new(column: &str, options: &'a Options) -> Self {
        Self {
            options,
            numbers: Numbers::new(column, options.time_format.as_deref()),
            has_dates: false,
            day_first: options.day_first,
            doubtful: Vec::new(),
            first_doubt: None,
            midnight: (Day::Absent, Some(0)),
            blank: None,
            dateless: None,
            yearless: None,
            local: None,
            absolute: None,
        }
    }

    /// The instant of the event `row`, or [`Events::NO_TIME`]. [`Self::finish`] may correct it.
    #[inline(always)]
    pub(crate) fn read(&mut self, text: &str, row: usize, line: u32) -> Result<Nanos> {
        match written::iso(text.as_bytes()) {
            Some(written) if self.has_dates && self.options.time_format.is_none() => {
                self.instant(&written, written.day, line).ok_or_else(|| unreadable(text))
            }
            _ => self.read_any(text, row, line),
        }
    }

    #[inline(never)]
    fn read_any(&mut self, text: &str, row: usize, line: u32) -> Result<Nanos> {
        if BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text)) {
            self.blank.get_or_insert(line);
            return Ok(Events::NO_TIME);
        }
        let written = match self.options.time_format.as_deref() {
            Some(pattern) if pattern.contains('%') => Some(by_pattern(pattern, text)?),
            _ if self.numbers.are_expected() => None,
            _ => written::any(text),
        };
        let Some(written) = written else {
            let number = if self.has_dates { None } else { self.numbers.read(text, line) };
            return number.filter(|&time| time != Events::NO_TIME).ok_or_else(|| unreadable(text));
        };
        let time = match written.day {
            Day::Either { year, first, second } => {
                let [by_day, by_month] = [(second, first), (first, second)].map(|(month, day)| {
                    self.instant(&written, Day::Known { year, month, day }, line)
                });
                self.choose(by_day, by_month, text, row, line)?
            }
            day => self.instant(&written, day, line).ok_or_else(|| unreadable(text))?,
        };
        self.has_dates = true;
        Ok(time)
    }

    fn choose(
        &mut self,
        by_day: Option<Nanos>,
        by_month: Option<Nanos>,
        text: &str,
        row: usize,
        line: u32,
    ) -> Result<Nanos> {
        match (self.day_first, by_day, by_month) {
            (_, None, None) => Err(unreadable(text)),
            (Some(true), Some(time), _) | (Some(false), _, Some(time)) => Ok(time),
            (Some(day_first), ..) => {
                let (wanted, found) = if day_first { ("day", "month") } else { ("month", "day") };
                let text = shown(text);
                Err(Error::new(format!(
                    "{text} has the {found} first, but the dates are read {wanted} first"
                ))
                .hint("write all dates one way and check the `date_order` option"))
            }
            (None, Some(time), None) | (None, None, Some(time)) => {
                self.day_first = Some(by_day.is_some());
                Ok(time)
            }
            (None, Some(time), Some(other)) => {
                if time != other {
                    self.doubtful.push((row as u32, other));
                    self.first_doubt.get_or_insert_with(|| {
                        Error::new(format!(
                            "cannot tell whether {} has the day or the month first",
                            shown(text)
                        ))
                        .hint("set the `date_order` option to `day_first` or `month_first`")
                        .at(line)
                    });
                }
                Ok(time)
            }
        }
    }

    #[inline(always)]
    fn instant(&mut self, written: &Written, day: Day, line: u32) -> Option<Nanos> {
        if self.midnight.0 != day || day == Day::Absent {
            self.midnight = (day, self.midnight_of(day, line));
        }
        let local = self.midnight.1?.checked_add(written.time)?;
        let time = match written.offset {
            Some(seconds) => {
                self.absolute.get_or_insert(line);
                local.checked_sub(Nanos::from(seconds) * SECOND)
            }
            None => {
                self.local.get_or_insert(line);
                self.options.zone.as_ref().map_or(Some(local), |zone| in_zone(local, zone))
            }
        };
        time.filter(|&time| time != Events::NO_TIME)
    }

    #[cold]
    fn midnight_of(&mut self, day: Day, line: u32) -> Option<Nanos> {
        let date = match day {
            Day::Known { year, month, day } => Date::new(year, month, day),
            Day::Yearless { month, day } => {
                self.yearless.get_or_insert(line);
                Date::new(SOME_YEAR, month, day)
            }
            Day::Absent => {
                self.dateless.get_or_insert(line);
                return Some(0);
            }
            Day::Either { .. } => return None,
        };
        let since = date.ok()?.duration_since(Date::constant(1970, 1, 1));
        since.as_secs().checked_mul(SECOND)
    }

    /// Corrects `times` by what the whole column showed, and says how it was read.
    pub(crate) fn finish(self, times: &mut [Nanos], reading: &mut Reading<'_>) -> Result<Timing> {
        match (self.day_first, self.first_doubt) {
            (None, Some(doubt)) => return Err(doubt),
            (None, None) => {}
            (Some(true), _) => reading.detail("dates", "day first"),
            (Some(false), _) => {
                reading.detail("dates", "month first");
                self.doubtful.iter().for_each(|&(row, time)| times[row as usize] = time);
            }
        }
        let has_unit = self.numbers.finish(times, reading);
        // Times without dates start in 1970, and so do those that Spoor itself has converted.
        let known = times.iter().filter(|&&time| time != Events::NO_TIME);
        let is_dated = match self.has_dates {
            true => known.max().is_some_and(|latest| !(0..EPOCH_TIMES.start).contains(latest)),
            false => known.min().is_some_and(|earliest| *earliest >= EPOCH_TIMES.start),
        };
        if self.local.is_some() {
            let zone = self.options.zone.as_ref().map_or("UTC".into(), |zone| {
                match zone.to_fixed_offset() {
                    Ok(offset) => zone.iana_name().map_or(offset.to_string(), str::to_owned),
                    Err(_) => zone.iana_name().unwrap_or("as given").to_owned(),
                }
            });
            reading.detail("zone", zone);
        }
        let mixed = self.local.filter(|_| self.absolute.is_some() && self.options.zone.is_none());
        let doubts = [
            (
                self.blank.filter(|_| !times.is_empty()),
                "some events have no time; each stays after the event before it",
                "a time bound cannot be checked on their traces",
            ),
            (
                self.dateless,
                "times have no date, so a trace that passes midnight is put out of order",
                "name the date's column too in the `time` option, or set it to `none`",
            ),
            (
                self.yearless,
                "dates have no year, so they are read as those of one leap year",
                "if the log passes New Year, set the `time` option to `none`",
            ),
            (
                mixed,
                "some times have an offset and some, which are read as UTC, have none",
                "name their zone with the `zone` option",
            ),
        ];
        for (line, message, hint) in doubts {
            if let Some(line) = line {
                reading.warn(Error::new(message).hint(hint).at(line));
            }
        }
        Ok(match (has_unit, is_dated) {
            (false, _) => Timing::OrderOnly,
            (true, true) => Timing::Dates,
            (true, false) => Timing::Offsets,
        })
    }
}

/// Whether `text` is a date with a year, with or without a time.
pub(crate) fn is_date(text: &str) -> bool {
    written::any(text)
        .is_some_and(|written| matches!(written.day, Day::Known { .. } | Day::Either { .. }))
}

/// Whether `text` is a time of day and nothing more.
pub(crate) fn is_time_of_day(text: &str) -> bool {
    written::any(text).is_some_and(|written| written.day == Day::Absent)
}

/// An instant as RFC 3339 writes it, in UTC.
pub(crate) fn timestamp(time: Nanos) -> jiff::Timestamp {
    jiff::Timestamp::UNIX_EPOCH + jiff::SignedDuration::from_nanos(time)
}

/// The instant when the clocks of `zone` showed `local`; of two such, the earlier.
fn in_zone(local: Nanos, zone: &TimeZone) -> Option<Nanos> {
    let shown = Offset::UTC.to_datetime(timestamp(local));
    zone.to_timestamp(shown).ok()?.as_nanosecond().try_into().ok()
}

fn by_pattern(pattern: &str, text: &str) -> Result<Written> {
    let refuse = || {
        Error::new(format!("the time {} does not fit the pattern {}", shown(text), shown(pattern)))
            .hint("check the `time_format` option")
    };
    let parts = strtime::parse(pattern, text).map_err(|_| refuse())?;
    let (date, time, offset) = match parts
        .to_timestamp()
        .or_else(|_| parts.to_zoned_datetime().map(|zoned| zoned.timestamp()))
    {
        Ok(instant) => {
            let utc = Offset::UTC.to_datetime(instant);
            (Some(utc.date()), utc.time(), Some(0))
        }
        Err(_) => {
            let time = parts.to_time().map_err(|_| refuse())?;
            (parts.to_date().ok(), time, parts.offset().map(Offset::seconds))
        }
    };
    let day = match (date, parts.year(), parts.month(), parts.day()) {
        (Some(date), ..) => Day::Known { year: date.year(), month: date.month(), day: date.day() },
        (None, None, Some(month), Some(day)) => Day::Yearless { month, day },
        (None, None, None, None) => Day::Absent,
        _ => return Err(refuse()),
    };
    Ok(Written { day, time: time.duration_since(Time::midnight()).as_nanos() as Nanos, offset })
}

#[cold]
fn unreadable(text: &str) -> Error {
    let hint = match written::any(text).map(|written| written.day) {
        Some(Day::Known { year, .. } | Day::Either { year, .. })
            if !(1678..2262).contains(&year) =>
        {
            "times must lie in the years 1678 to 2261".into()
        }
        _ => format!(
            "write all times one way and give the `time_format` option, such as {}",
            spelling::quoted("%d.%m.%Y %H:%M")
        ),
    };
    Error::new(format!("cannot read the time {}", shown(text))).hint(hint)
}
