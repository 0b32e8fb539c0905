//! Parses the times in a table, each value independently of the others.

use jiff::tz::TimeZone;
use spoor_model::number::is_missing;
use spoor_model::spelling::{self, SECOND};
use spoor_model::{Calendar, Nanos, Time};

use super::number::{Scale, scaled};
use super::times::{Example, Kind, Times, Unresolved};
use super::written::{self, Day, Written, Zone};
use super::{pattern, zones};
use crate::calendar::{DAY, INSTANTS, civil, in_zone, seconds};
use crate::error::{Error, Result, shown};
use crate::options::{DateOrder, Options};
use crate::table::{Instants, Meaning, Table};

/// Which columns hold the times, and how they are written.
#[derive(Clone)]
pub(crate) struct TimeParser {
    pub(crate) columns: Vec<String>,
    /// The unit of the times, if they are numbers.
    scale: Option<Scale>,
    /// How many digits a time of day such as `90500` has, with the zeros that a spreadsheet drops.
    clock_digits: usize,
    /// Whether the first rows had no times, so that the format must be detected later.
    is_open: bool,
}

struct Reader<'a> {
    clock: &'a TimeParser,
    options: &'a Options,
    pattern: Option<&'a str>,
    lines: &'a [u32],
    times: Times,
    /// A cache of the last day that was parsed, and its start.
    last_day: (Day, Option<Nanos>),
}

impl TimeParser {
    pub(crate) fn new(columns: Vec<String>, sample: &Table, options: &Options) -> Self {
        let format = options.time_format.as_deref();
        let texts = sample.texts(&columns, " ");
        let mut texts =
            texts.iter().map(|(_, text)| text).filter(|text| !is_missing(text)).peekable();
        let is_open = texts.peek().is_none();
        let by_value = |text: &str| match written::any(text) {
            Some(_) => Some(None),
            None => Scale::of(&columns[0], text).map(Some),
        };
        let scale = match format {
            Some(format) => Scale::given(format),
            None => texts.clone().find_map(by_value).flatten(),
        };
        let longest = texts.filter_map(digit_clock).map(|(_, digits)| digits.len()).max();
        let clock_digits = match (format, longest) {
            _ if columns.len() < 2 => 0,
            (Some(format), _) if format.ends_with(" %H%M%S") => 6,
            (Some(format), _) => 4 * usize::from(format.ends_with(" %H%M")),
            (None, Some(..=4)) => 4,
            (None, Some(7..)) => 9,
            (None, _) => 6,
        };
        Self { columns, scale, clock_digits, is_open }
    }

    /// Returns the time of each row, and the errors of the rows whose time cannot be read.
    pub(crate) fn read(&self, table: &Table, options: &Options) -> (Times, Vec<(u32, Error)>) {
        let late = self.is_open.then(|| Self::new(self.columns.clone(), table, options));
        let mut reader = Reader {
            clock: late.as_ref().unwrap_or(self),
            options,
            pattern: options.time_format.as_deref().filter(|format| format.contains('%')),
            lines: &table.lines,
            times: Times { times: vec![Time::NONE; table.len()], ..Times::default() },
            last_day: (Day::Absent, Some(0)),
        };
        let mut faults = Vec::new();
        let typed = table.instants(&self.columns).filter(|it| match it.meaning {
            Meaning::Count => reader.clock.scale.is_some(),
            meaning => meaning != Meaning::TimeOfDay,
        });
        match typed {
            Some(instants) => reader.typed(&instants, &mut faults),
            None => table.each_text(&self.columns, " ", |row, text| {
                if let Err(error) = reader.text(row, text) {
                    faults.push((row, error));
                }
            }),
        }
        (reader.times, faults)
    }
}

impl Reader<'_> {
    fn typed(&mut self, instants: &Instants, faults: &mut Vec<(u32, Error)>) {
        let (scale, kinds): (_, &[Kind]) = match instants.meaning {
            Meaning::Count => (self.clock.scale, &[Kind::Number]),
            Meaning::Length => (None, &[]),
            Meaning::Utc => (None, &[Kind::Dated, Kind::Absolute]),
            _ => (None, &[Kind::Dated, Kind::Local]),
        };
        let is_local = matches!(instants.meaning, Meaning::Local | Meaning::Date);
        let zone = self.options.zone.as_ref().filter(|_| is_local || scale == Some(Scale::Excel));
        // This is the fast path, which nearly every typed column takes.
        if scale.is_none() && zone.is_none() {
            let times = &mut self.times.times;
            instants.each(|row, time| match INSTANTS.contains(&time) {
                true => times[row as usize] = Time::new(time),
                false => faults.push((row, out_of_range(&seconds(time)))),
            });
        } else {
            instants.each(|row, count| {
                let time = scale.map_or(Some(count), |scale| scale.read(|unit| Some(count * unit)));
                if time.and_then(|time| self.set(row, time, zone, "")).is_none() {
                    faults.push((row, out_of_range(&count.to_string())));
                }
            });
        }
        if let Some(row) = self.times.times.iter().position(|&time| time != Time::NONE) {
            self.times.examples.scale = scale;
            kinds.iter().for_each(|&kind| self.mark(kind, row as u32, ""));
        }
    }

    #[inline(always)]
    fn text(&mut self, row: u32, text: &str) -> Result<()> {
        match written::iso(text.as_bytes()) {
            Some(written) if self.options.time_format.is_none() && self.clock.scale.is_none() => {
                self.mark(Kind::Unambiguous, row, text);
                self.dated(row, text, written).ok_or_else(|| unreadable(text))
            }
            _ => self.any_text(row, text),
        }
    }

    #[inline(never)]
    fn any_text(&mut self, row: u32, text: &str) -> Result<()> {
        if let Some(scale) = self.clock.scale
            && let Some(time) = scale.read(|unit| scaled(text, unit))
        {
            self.times.examples.scale = Some(scale);
            self.mark(Kind::Number, row, text);
            let zone = self.options.zone.as_ref().filter(|_| scale == Scale::Excel);
            return self.set(row, time, zone, text).ok_or_else(|| out_of_range(text));
        } else if is_missing(text) {
            return Ok(());
        } else if self.clock.scale.is_some() {
            return Err(unreadable(text));
        }
        let width = self.clock.clock_digits;
        let padded = match digit_clock(text).filter(|_| width > 0) {
            Some((_, digits)) if digits.len() > width => return Err(unreadable(text)),
            Some((date, digits)) => &format!("{date} {digits:0>width$}"),
            None => text,
        };
        let mut written = match self.pattern {
            Some(pattern) => pattern::read(pattern, padded)?,
            None => written::any(padded).ok_or_else(|| unreadable(text))?,
        };
        written.day = self.in_order(row, text, written.day)?;
        if !matches!(written.zone, Zone::Abbreviation(name) if zones::is_ambiguous(name)) {
            self.mark(Kind::Unambiguous, row, text);
        }
        if let Zone::Abbreviation(name) = written.zone {
            written.zone = self.offset(row, text, name, &written)?;
        }
        let kind = match written.day {
            Day::Known { .. } => {
                return self.dated(row, text, written).ok_or_else(|| unreadable(text));
            }
            day @ Day::Yearless { .. } if day.start().is_none() => return Err(unreadable(text)),
            Day::Yearless { .. } | Day::Either { year: None, .. } => Kind::Yearless,
            Day::Absent => Kind::Dateless,
            Day::Either { .. } | Day::Short { .. } => Kind::Dated,
        };
        self.mark(kind, row, text);
        let (time, is_local) = self.without_offset(row, text, &written);
        self.leave_unresolved(row, time, Unresolved { day: written.day, is_local });
        Ok(())
    }

    /// Reads a time whose day is known.
    #[inline(always)]
    fn dated(&mut self, row: u32, text: &str, written: Written<'_>) -> Option<()> {
        if self.last_day.0 != written.day {
            self.last_day = (written.day, written.day.start());
            self.mark(Kind::Dated, row, text);
        }
        let start = self.last_day.1?;
        let (time, is_local) = self.without_offset(row, text, &written);
        self.set(row, start + time, self.options.zone.as_ref().filter(|_| is_local), text)
    }

    /// Returns the time since midnight, and whether it is local. A time with an offset becomes UTC.
    #[inline(always)]
    fn without_offset(&mut self, row: u32, text: &str, written: &Written<'_>) -> (Nanos, bool) {
        let Zone::Offset(seconds) = written.zone else {
            self.mark(Kind::Local, row, text);
            return (written.time.into(), true);
        };
        self.mark(Kind::Absolute, row, text);
        ((written.time - i64::from(seconds) * 1_000_000_000).into(), false)
    }

    /// Sets a row's time. If there is a `zone`, `time` is a local time in that zone.
    #[inline(always)]
    fn set(&mut self, row: u32, time: Nanos, zone: Option<&TimeZone>, text: &str) -> Option<()> {
        if let Some(zone) = zone {
            return self.set_local(row, time, zone, text);
        }
        self.times.times[row as usize] = Time::new(INSTANTS.contains(&time).then_some(time)?);
        Some(())
    }

    #[inline(never)]
    fn set_local(&mut self, row: u32, local: Nanos, zone: &TimeZone, text: &str) -> Option<()> {
        match in_zone(local, zone)? {
            [early, late] if early == late => self.set(row, early, None, text),
            _ => self.leave_repeated(row, local, text),
        }
    }

    #[cold]
    fn leave_repeated(&mut self, row: u32, local: Nanos, text: &str) -> Option<()> {
        let date = civil(local)?;
        let day = Day::Known { year: date.year(), month: date.month(), day: date.day() };
        self.mark(Kind::Repeated, row, text);
        self.leave_unresolved(row, local.rem_euclid(DAY), Unresolved { day, is_local: true });
        Some(())
    }

    fn leave_unresolved(&mut self, row: u32, time: Nanos, unresolved: Unresolved) {
        self.times.times[row as usize] = Time::new(time);
        self.times.unresolved.resize(row as usize, None);
        self.times.unresolved.push(Some(unresolved));
    }

    /// Applies the `date_order` option, or else notes which orders the date allows.
    fn in_order(&mut self, row: u32, text: &str, day: Day) -> Result<Day> {
        if !day.needs_order() {
            return Ok(day);
        }
        let readings = DateOrder::ALL.map(|order| day.in_order(order));
        let first = readings.iter().flatten().next().ok_or_else(|| unreadable(text))?;
        if let Some(order) = self.options.date_order {
            return readings[order as usize].ok_or_else(|| against_order(text, order));
        }
        if readings.iter().flatten().any(|other| other != first) {
            self.mark(Kind::Undecided, row, text);
        }
        for (mark, _) in
            self.times.examples.against_order.iter_mut().zip(readings).filter(|it| it.1.is_none())
        {
            set_example(mark, self.lines, row, text);
        }
        Ok(day)
    }

    /// Resolves a zone's abbreviation to an offset.
    fn offset(
        &mut self,
        row: u32,
        text: &str,
        name: &str,
        written: &Written<'_>,
    ) -> Result<Zone<'static>> {
        let zone = self.options.zone.as_ref();
        if zone.is_none() && zones::is_ambiguous(name) {
            self.mark(Kind::AmbiguousZone, row, text);
        }
        // Without a full date, the abbreviation is looked up on a winter day and on a summer day.
        let start = written.day.start().filter(|_| matches!(written.day, Day::Known { .. }));
        let days = start.map_or([19_737 * DAY, 19_919 * DAY], |start| [start; 2]);
        let found =
            days.iter().find_map(|day| zones::offset(name, day + Nanos::from(written.time), zone));
        found.map(|offset| Zone::Offset((offset / SECOND) as i32)).ok_or_else(|| {
            Error::new(format!("cannot tell which zone {} is in", shown(text)))
                .hint("name it with the `zone` option, such as \"Asia/Shanghai\" or \"+08:00\"")
        })
    }

    #[inline(always)]
    fn mark(&mut self, kind: Kind, row: u32, text: &str) {
        set_example(&mut self.times.examples.by_kind[kind as usize], self.lines, row, text);
    }
}

#[inline(always)]
fn set_example(mark: &mut Example, lines: &[u32], row: u32, text: &str) {
    #[cold]
    fn new(text: &str, line: u32) -> Example {
        Some(Box::new((text.into(), Error::new("").at(line))))
    }
    if mark.is_none() {
        *mark = new(text, lines[row as usize]);
    }
}

/// Splits `text` into a date and a time of day, if the time of day is only digits.
fn digit_clock(text: &str) -> Option<(&str, &str)> {
    let (date, clock) = text.rsplit_once(' ')?;
    (clock.bytes().all(|byte| byte.is_ascii_digit()) && is_date(date) && !date.contains(':'))
        .then_some((date, clock))
}

/// Whether `text` is a date with a year, with or without a time.
pub(crate) fn is_date(text: &str) -> bool {
    written::any(text).is_some_and(|written| match written.day {
        Day::Absent | Day::Yearless { .. } | Day::Either { year: None, .. } => false,
        day => DateOrder::ALL.iter().any(|&order| day.in_order(order).is_some()),
    })
}

/// Whether `text` is a time of day and nothing more.
pub(crate) fn is_time_of_day(text: &str) -> bool {
    written::any(text).is_some_and(|written| written.day == Day::Absent)
}

/// Parses `text` as an instant, if it has a full date. Without an offset it is in UTC.
pub(crate) fn instant(text: &str) -> Option<Nanos> {
    let written = written::any(text).filter(|it| matches!(it.day, Day::Known { .. }))?;
    let offset = if let Zone::Offset(seconds) = written.zone { seconds } else { 0 };
    Some(written.day.start()? + Nanos::from(written.time) - Nanos::from(offset) * SECOND)
}

/// The calendar that reads a log's attributes as dates, in the same way as the log's times. `shown`
/// lists the date orders that were detected in those times.
pub(crate) fn calendar(options: &Options, shown: &[DateOrder]) -> Calendar {
    let zone = options.zone.clone().unwrap_or(TimeZone::UTC);
    let order = options.date_order.or(if let &[order] = shown { Some(order) } else { None });
    Calendar::new(zone.clone(), move |text| {
        let written = written::any(text)?;
        let day = match written.day {
            Day::Known { .. } => written.day,
            Day::Either { year: Some(_), .. } => written.day.in_order(order?)?,
            _ => return None,
        };
        let local = day.start()? + Nanos::from(written.time);
        match written.zone {
            Zone::Offset(seconds) => Some(local - Nanos::from(seconds) * SECOND),
            Zone::Abbreviation(name) => Some(local - zones::offset(name, local, Some(&zone))?),
            Zone::Local => Some(in_zone(local, &zone)?[0]),
        }
    })
}

pub(super) fn against_order(text: &str, order: DateOrder) -> Error {
    Error::new(format!(
        "the date {} cannot be read {} first, as the others are",
        shown(text),
        order.word()
    ))
    .hint("write all dates one way and check the `date_order` option")
}

#[cold]
fn out_of_range(text: &str) -> Error {
    Error::new(format!("the time {} is not in the years 1 to 9999", shown(text)))
        .hint("give the unit of all times with the `time_format` option")
}

#[cold]
fn unreadable(text: &str) -> Error {
    let example = spelling::quoted("%d.%m.%Y %H:%M");
    Error::new(format!("cannot read the time {}", shown(text))).hint(format!(
        "write all times one way and give the `time_format` option, such as {example}"
    ))
}
