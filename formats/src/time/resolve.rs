//! Resolves ambiguous times from the evidence of their whole column. If that is not enough, the
//! user is asked.

use hashbrown::HashMap;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use spoor_model::{Nanos, Time};

use super::number::{EPOCH_TIMES, Scale};
use super::parser::against_order;
use super::rollover::{Row, rollovers, unfold};
use super::times::{Kind, Times, Unresolved};
use super::written::{Day, SOME_YEAR};
use crate::calendar::{DAY, civil, in_zone, midnight};
use crate::error::{Error, Result, Topic, shown};
use crate::notes::Notes;
use crate::options::{DateOrder, Options};

const YEAR_HINT: &str = "give the year of the earliest line with the `year` option";

/// A date order, and the start of each of some days when read in that order.
pub(super) type DateReading = (DateOrder, Vec<Nanos>);

/// What kind of times a column holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Timing {
    /// Instants, so all cases share a clock. The value is the latest instant.
    Dates(Nanos),
    /// Times of day, or times since a start, which may be each case's own.
    Offsets,
    /// The times only give an order, and durations are unknown.
    OrderOnly,
}

struct Resolver<'a> {
    column: &'a mut Times,
    case_of: &'a [u32],
    options: &'a Options,
    notes: &'a mut Notes,
    has_lengths: bool,
}

impl Times {
    /// Resolves every time to an instant, and notes how that was done. `case_of` has each row's
    /// case.
    pub(crate) fn resolve(
        &mut self,
        case_of: &[u32],
        options: &Options,
        notes: &mut Notes,
    ) -> Result<Timing> {
        if !self.times.is_empty() {
            self.times.resize(case_of.len(), Time::NONE);
        }
        let mut resolver = Resolver { column: self, case_of, options, notes, has_lengths: true };
        resolver.refuse_mixtures()?;
        resolver.date_order()?;
        resolver.days();
        resolver.years()?;
        resolver.instants();
        resolver.zones();
        resolver.numbers();
        let has_lengths = resolver.has_lengths;
        self.unresolved = Vec::new();
        let known = self.times.iter().filter(|&&time| time != Time::NONE);
        let latest = self
            .times
            .par_chunks(1 << 16)
            .filter_map(|it| it.iter().copied().max())
            .max()
            .and_then(Time::get);
        // Times without dates start in 1970, also after Spoor has written them out as dates.
        let is_dated = |&latest: &Nanos| match self.examples.has(Kind::Dated)
            || self.examples.has(Kind::Yearless)
        {
            true => !(0..EPOCH_TIMES.start).contains(&latest),
            false => known.min() >= Some(&Time::new(EPOCH_TIMES.start)),
        };
        Ok(match has_lengths {
            true => latest.filter(is_dated).map_or(Timing::Offsets, Timing::Dates),
            false => Timing::OrderOnly,
        })
    }

    /// Notes how zones and numbers were read, and records any questions about them. Returns false
    /// if durations are unknown.
    pub(super) fn note_zones_and_units(&mut self, options: &Options, notes: &mut Notes) -> bool {
        let mut resolver =
            Resolver { column: self, case_of: &[], options, notes, has_lengths: true };
        resolver.zones();
        resolver.numbers();
        resolver.has_lengths
    }

    /// An error about the first value of a kind, if there is one.
    fn about(&self, kind: Kind, message: impl Fn(&str) -> String, hint: &str) -> Option<Error> {
        let (text, place) = self.examples.first(kind)?;
        Some(Error::new(message(&shown(text))).hint(hint).placed_as(place))
    }

    pub(super) fn order_question(&self, readings: &[DateReading]) -> Option<Error> {
        let words: Vec<_> = readings.iter().map(|it| it.0.word()).collect();
        let message = |text: &str| {
            format!("cannot tell whether {text} has the {} first", words.join(" or the "))
        };
        let hint = format!("set the `date_order` option to `{}_first`", words.join("_first` or `"));
        self.about(Kind::Undecided, message, &hint)
    }

    pub(super) fn year_question(&self, may_miss_leap_day: bool) -> Option<Error> {
        let message = |text: &str| match may_miss_leap_day {
            true => format!("{text} has no year, so February could have 28 days or 29"),
            false => format!("{text} has no year"),
        };
        self.about(Kind::Yearless, message, YEAR_HINT)
    }
}

impl Resolver<'_> {
    fn ask(&mut self, error: Option<Error>, changes_lengths: bool) {
        let Some(error) = error else { return };
        self.has_lengths &= !changes_lengths;
        self.notes.ask_about_dates(error, changes_lengths);
    }

    fn refuse_mixtures(&self) -> Result<()> {
        let has = |kind| self.column.examples.has(kind);
        let (kind, lacks) = match () {
            _ if has(Kind::Dateless) && (has(Kind::Dated) || has(Kind::Yearless)) => {
                (Kind::Dateless, "has no date, but other times have one")
            }
            _ if has(Kind::Yearless) && has(Kind::Dated) => {
                (Kind::Yearless, "has no year, but other times have one")
            }
            _ if has(Kind::AmbiguousZone) && has(Kind::Unambiguous) => {
                return self.ambiguous_zone().map_or(Ok(()), Err);
            }
            _ => return Ok(()),
        };
        let message = |text: &str| format!("the time {text} {lacks}");
        self.column.about(kind, message, "write all times one way").map_or(Ok(()), Err)
    }

    fn ambiguous_zone(&self) -> Option<Error> {
        let message = |text: &str| format!("several zones have the abbreviation in {text}");
        let hint = "name the zone with the `zone` option, such as \"America/Chicago\"";
        self.column.about(Kind::AmbiguousZone, message, hint)
    }

    fn unresolved(&self) -> impl Iterator<Item = (usize, Unresolved)> + Clone {
        self.column
            .unresolved
            .iter()
            .enumerate()
            .filter_map(|(row, unresolved)| Some((row, (*unresolved)?)))
    }

    fn date_order(&mut self) -> Result<()> {
        if let Some(order) =
            self.options.date_order.filter(|_| self.column.examples.scale.is_none())
        {
            self.notes.detail("dates", format!("{} first", order.word()));
        }
        let mut days: Vec<_> =
            self.unresolved().map(|it| it.1.day).filter(|day| day.needs_order()).collect();
        let is_all = days.len() == self.column.times.iter().filter(|&&it| it != Time::NONE).count();
        days.dedup();
        if days.is_empty() {
            return Ok(());
        }
        let against = &self.column.examples.against_order;
        let readings = readings(&days);
        let Some(((order, first), others)) = readings.split_first() else {
            let refuted = DateOrder::ALL
                .into_iter()
                .zip(against)
                .filter_map(|it| Some((it.0, it.1.as_ref()?)));
            let last = refuted.max_by_key(|(_, mark)| (&mark.1.path, mark.1.line));
            return Err(last
                .map_or(Error::new("the dates are not all written one way"), |(order, mark)| {
                    against_order(&mark.0, order).placed_as(&mark.1)
                }));
        };
        if others.is_empty() && !self.notes.date_orders.contains(order) {
            self.notes.date_orders.push(*order);
        }
        if others.iter().all(|(_, other)| other == first) {
            self.notes.detail("dates", format!("{} first", order.word()));
        } else {
            let question = self.column.order_question(&readings);
            if !is_all || !others.iter().all(|(_, other)| is_same_order(first, other)) {
                return question.map_or(Ok(()), Err);
            }
            // Even with a single day, durations depend on the date if the zone's offset can change.
            self.ask(
                question,
                days.iter().any(|&day| day != days[0]) || has_offset_changes(self.options),
            );
            self.notes.detail("dates", "in an unknown order of day, month and year");
        }
        for unresolved in self.column.unresolved.iter_mut().flatten() {
            unresolved.day = unresolved.day.in_order(*order).unwrap_or(unresolved.day);
        }
        Ok(())
    }

    /// Selects the rows whose day passes `is_of_kind`. Returns their indices, and each row's case
    /// and time within its day or year.
    fn rows(&self, is_of_kind: impl Fn(Day) -> bool) -> (Vec<usize>, Vec<Row>) {
        let row = |(row, unresolved): (usize, Unresolved)| {
            Some((
                row,
                (self.case_of[row], unresolved.day.start()? + self.column.times[row].get()?),
            ))
        };
        self.unresolved()
            .filter(|(_, unresolved)| is_of_kind(unresolved.day))
            .filter_map(row)
            .unzip()
    }

    /// Assigns days to times without a date, by counting the midnights between rows.
    fn days(&mut self) {
        let (indices, rows) = self.rows(|day| day == Day::Absent);
        for ((&index, (_, time)), lap) in indices.iter().zip(&rows).zip(rollovers(&rows, DAY)) {
            self.column.times[index] = Time::new(time + Nanos::from(lap) * DAY);
            self.column.unresolved[index] = None;
        }
        if !rows.is_empty() {
            self.notes.detail("dates", "none, so days are counted by the order of the rows");
        }
    }

    /// Assigns years to dates without a year, by counting the New Years between rows.
    fn years(&mut self) -> Result<()> {
        let (indices, rows) = self.rows(|day| matches!(day, Day::Yearless { .. }));
        let mut dates = Vec::new();
        for (&index, lap) in indices.iter().zip(rollovers(&rows, 366 * DAY)) {
            if let Some(Unresolved { day: Day::Yearless { month, day }, .. }) =
                self.column.unresolved[index]
            {
                dates.push((lap.min(9_999) as i16, month, day));
            }
        }
        let (Some(&first), Some(&last)) = (dates.iter().min(), dates.iter().max()) else {
            return Ok(());
        };
        let leap = dates.iter().find(|date| (date.1, date.2) == (2, 29)).map(|date| date.0);
        let first_year = self.options.year.unwrap_or(SOME_YEAR - leap.unwrap_or(0));
        for (&index, &(lap, month, day)) in indices.iter().zip(&dates) {
            let year = first_year + lap;
            if midnight(year, month, day).is_none() {
                return Err(no_such_day(year, month, day));
            }
            self.column.unresolved[index]
                .iter_mut()
                .for_each(|it| it.day = Day::Known { year, month, day });
        }
        if self.options.year.is_none() {
            let passes_february = |lap| first < (lap, 2, 29) && last > (lap, 2, 29);
            let may_miss_leap_day = leap.is_none() && (0..=last.0).any(passes_february);
            let question = self.column.year_question(may_miss_leap_day);
            self.ask(question, may_miss_leap_day || has_offset_changes(self.options));
        }
        let year = self.options.year.map_or("not known".into(), |year| format!("from {year}"));
        self.notes.detail("year", year);
        Ok(())
    }

    /// Combines each day and time of day into an instant, in the log's zone.
    fn instants(&mut self) {
        let Times { times, unresolved, .. } = &mut *self.column;
        let mut later = HashMap::new();
        for (row, (time, unresolved)) in times.iter_mut().zip(unresolved).enumerate() {
            let Some(Unresolved { day, is_local }) = *unresolved else { continue };
            let Some(local) = day.start().zip(time.get()).map(|it| it.0 + it.1) else { continue };
            let zone = self.options.zone.as_ref().filter(|_| is_local);
            let [early, late] = zone.and_then(|zone| in_zone(local, zone)).unwrap_or([local; 2]);
            *time = Time::new(early);
            later.extend((late != early).then_some((row, late)));
        }
        let Some(&example) = later.values().min() else { return };
        let known = times.iter().enumerate().filter_map(|(row, time)| Some((row, time.get()?)));
        let (indices, mut rows): (Vec<_>, Vec<_>) =
            known.map(|(row, time)| (row, (self.case_of[row], time))).unzip();
        let by_index = |(row, late)| Some((indices.binary_search(&row).ok()?, late));
        if unfold(&mut rows, &later.into_iter().filter_map(by_index).collect()) {
            indices.iter().zip(rows).for_each(|(&row, (_, time))| times[row] = Time::new(time));
            return self.notes.detail("repeated hour", "told apart by the order of the rows");
        }
        let mut warning = first_pass_warning(example);
        if let Some((_, place)) = self.column.examples.first(Kind::Repeated) {
            warning = warning.placed_as(place);
        }
        self.notes.warn(warning);
    }

    fn zones(&mut self) {
        self.ask(self.ambiguous_zone(), false);
        if !self.column.examples.has(Kind::Local) {
            return;
        }
        self.notes.detail("zone", self.options.zone.as_ref().map_or("UTC".into(), zone_name));
        if self.column.examples.has(Kind::Absolute) && self.options.zone.is_none() {
            let message = |_: &str| {
                "some times have an offset and some, which are read as UTC, have none".into()
            };
            let warning =
                self.column.about(Kind::Local, message, "name their zone with the `zone` option");
            warning.into_iter().for_each(|warning| self.notes.warn(warning));
        }
    }

    fn numbers(&mut self) {
        let Some(scale) = self.column.examples.scale else { return };
        self.notes.detail("time format", scale.name());
        if let Scale::Unknown(examples) = scale {
            let message = |_: &str| {
                "this needs lengths of time, but the times are numbers of an unknown unit".into()
            };
            let hint = format!("give their unit with the `time_format` option, such as {examples}");
            let question = self.column.about(Kind::Number, message, &hint);
            question.into_iter().for_each(|error| self.notes.ask(Topic::Times, error));
            self.has_lengths = false;
        }
    }
}

/// Every order in which all these `days` can be read.
pub(super) fn readings(days: &[Day]) -> Vec<DateReading> {
    let read = |order: DateOrder| {
        let starts = days.iter().map(|day| day.in_order(order)?.start());
        Some((order, starts.collect::<Option<Vec<_>>>()?))
    };
    let mut readings: Vec<_> = DateOrder::ALL.into_iter().filter_map(read).collect();
    let is_usual = |day: &Day| matches!(day, Day::Short { is_year_usually_last: true, .. });
    if let [others @ .., (DateOrder::Year, starts)] = &readings[..]
        && days.iter().all(is_usual)
        && others.iter().any(|(_, other)| is_likelier(other, starts))
    {
        readings.pop();
    }
    readings
}

pub(super) fn no_such_day(year: i16, month: i8, day: i8) -> Error {
    let date = format!("{year}-{month:02}-{day:02}");
    Error::new(format!("the log has the date {date}, but there is no such day")).hint(YEAR_HINT)
}

/// The warning for a repeated hour whose two passes the rows do not distinguish. `time` is in it.
pub(super) fn first_pass_warning(time: Nanos) -> Error {
    let date = civil(time).map_or(String::new(), |time| time.date().to_string());
    let message = format!(
        "the clocks went back on {date}, and times in that hour are read as its first pass"
    );
    Error::new(message).hint("write the times with their offset")
}

/// Whether the dates are closer together in reading `one` than in `other`, and no less in order.
fn is_likelier(one: &[Nanos], other: &[Nanos]) -> bool {
    let span = |days: &[Nanos]| days.iter().max().zip(days.iter().min()).map(|it| it.0 - it.1);
    let is_in_order = |days: &[Nanos]| days.is_sorted() || days.iter().rev().is_sorted();
    span(one) < span(other) && (is_in_order(one) || !is_in_order(other) || other.len() < 4)
}

/// Whether two readings of some dates sort them the same way.
pub(super) fn is_same_order(one: &[Nanos], other: &[Nanos]) -> bool {
    let mut pairs: Vec<_> = one.iter().zip(other).collect();
    pairs.sort_unstable();
    pairs.is_sorted_by_key(|pair| pair.1)
}

/// Whether the `zone` option names a zone whose offset changes.
pub(super) fn has_offset_changes(options: &Options) -> bool {
    let changes = |zone: &TimeZone| {
        let since = jiff::Timestamp::constant(946_684_800, 0);
        zone.following(since).next().is_some()
    };
    options.zone.as_ref().is_some_and(changes)
}

fn zone_name(zone: &TimeZone) -> String {
    let offset = || zone.to_fixed_offset().map_or("as given".into(), |offset| offset.to_string());
    zone.iana_name().map_or_else(offset, str::to_owned)
}
