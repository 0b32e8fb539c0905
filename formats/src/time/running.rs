//! Resolves times incrementally, from the rows seen so far. The rows are assumed to be oldest
//! first.

use serde::{Deserialize, Serialize};
use spoor_model::{Nanos, Time};

use super::number::EPOCH_TIMES;
use super::resolve::{
    first_pass_warning, has_offset_changes, is_same_order, no_such_day, readings,
};
use super::rollover::{is_second_pass, rollovers_in};
use super::times::{Kind, Times, Unresolved};
use super::written::{Day, SOME_YEAR};
use crate::calendar::{DAY, HOUR, in_zone, midnight};
use crate::error::{Error, Result};
use crate::notes::Notes;
use crate::options::{DateOrder, Options};

/// The most days that are remembered while the order of day and month is undecided.
const UNDECIDED_DAYS: usize = 1_000;

/// The most consecutive times that are rejected for their form, before the new form is accepted.
const LEAD: usize = 100;

/// The state that resolves the times of one followed log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RunningTimes {
    /// The form of most times, and the size of its majority. A time of another form is an error.
    form: (Form, usize),
    /// The order that dates are read in, as an index of [`DateOrder::ALL`].
    order: Option<u8>,
    /// The days seen so far. This is emptied once they prove the order.
    undecided: Vec<Day>,
    /// The last time within its day or year, and how many midnights or New Years came before it.
    lap: Option<(Nanos, i32)>,
    /// The first and the latest date without a year, each as its rollover count, month and day.
    yearless: Option<[(i32, i8, i8); 2]>,
    has_leap_day: bool,
    /// The time of the last row that had a time.
    last: Option<Nanos>,
    /// The later instant of a time in a repeated hour, and whether a row has shown the hour's
    /// second pass.
    repeated: Option<(Nanos, bool)>,
    has_offsets: bool,
    has_no_lengths: bool,
}

/// How complete a time is, from the most complete to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
enum Form {
    #[default]
    Whole,
    Yearless,
    Dateless,
}

impl RunningTimes {
    /// Resolves every time in `column` to an instant. Returns the rows for which that fails.
    pub(crate) fn resolve(
        &mut self,
        column: &mut Times,
        options: &Options,
        notes: &mut Notes,
    ) -> Result<Vec<(usize, Error)>> {
        let mut faults = Vec::new();
        let Some(first) = column.times.iter().find_map(|time| time.get()) else {
            return Ok(faults);
        };
        if column.unresolved.is_empty() && self.form.0 == Form::Whole {
            self.form.1 = LEAD.min(self.form.1 + column.times.len());
            self.last = column.times.iter().rev().find_map(|time| time.get());
        } else {
            self.date_order(column, options, notes)?;
            for row in 0..column.times.len() {
                let Some(time) = column.times[row].get() else { continue };
                match self.instant(time, column.unresolved.get(row).copied().flatten(), options) {
                    Ok(time) => (column.times[row], self.last) = (Time::new(time), Some(time)),
                    Err(error) => faults.push((row, error)),
                }
            }
            faults.iter().for_each(|&(row, _)| column.clear(row));
            self.note_year(column, options, notes);
        }
        let has_passed = |&mut (late, _): &mut (Nanos, bool)| self.last > Some(late + HOUR);
        if let Some((late, false)) = self.repeated.take_if(has_passed) {
            notes.warn(first_pass_warning(late));
        }
        let is_written = column.examples.has(Kind::Dated) || column.examples.has(Kind::Yearless);
        self.has_offsets = match is_written {
            true => self.last.is_some_and(|last| (0..EPOCH_TIMES.start).contains(&last)),
            false => self.has_offsets || first < EPOCH_TIMES.start,
        };
        self.has_no_lengths |= !column.note_zones_and_units(options, notes);
        Ok(faults)
    }

    /// Whether the times are instants, so that all cases share a clock.
    pub(crate) fn are_dates(&self) -> bool {
        self.last.is_some() && !self.has_offsets && !self.has_no_lengths
    }

    /// The time of the last row that had a time.
    pub(crate) fn last(&self) -> Option<Nanos> {
        self.last
    }

    /// The order of day and month, if the dates have proved it.
    pub(crate) fn proven_order(&self) -> Option<DateOrder> {
        self.order().filter(|_| self.undecided.is_empty())
    }

    fn order(&self) -> Option<DateOrder> {
        DateOrder::ALL.get(usize::from(self.order?)).copied()
    }

    fn date_order(&mut self, column: &Times, options: &Options, notes: &mut Notes) -> Result<()> {
        if self.proven_order().is_some() {
            return Ok(());
        }
        let (before, earlier) = (self.order(), self.undecided.len());
        let mut days: Vec<_> =
            column.unresolved.iter().flatten().map(|unresolved| unresolved.day).collect();
        days.retain(|day| day.needs_order());
        let is_all = days.len() == column.times.iter().filter(|&&it| it != Time::NONE).count();
        days.dedup();
        let mut orders: Vec<_> = readings(&self.undecided).iter().map(|it| it.0).collect();
        for day in days {
            let fits = |order: &DateOrder| day.in_order(*order).is_some();
            let has_room = self.undecided.len() < UNDECIDED_DAYS || !orders.iter().all(fits);
            // A date that fits none of the remaining orders is reported later, as a bad row.
            if orders.iter().any(fits) && has_room && !self.undecided.contains(&day) {
                orders.retain(fits);
                self.undecided.push(day);
            }
        }
        let (days, all) = (&self.undecided, readings(&self.undecided));
        let Some(((order, first), others)) = all.split_first().filter(|_| days.len() > earlier)
        else {
            return Ok(());
        };
        let has_changed =
            |old| days[..earlier].iter().any(|it| it.in_order(old) != it.in_order(*order));
        if let Some(old) = before.filter(|&old| has_changed(old)) {
            let (old, new) = (old.word(), order.word());
            let message =
                format!("the dates turn out to have the {new} first, but were read {old} first");
            return Err(
                Error::new(message).hint(format!("set the `date_order` option to `{new}_first`"))
            );
        }
        self.order = Some(*order as u8);
        notes.details.retain(|(name, _)| name != "dates");
        if others.iter().all(|(_, other)| other == first) {
            notes.detail("dates", format!("{} first", order.word()));
        } else if let Some(question) = column.order_question(&all) {
            if !is_all || !others.iter().all(|(_, other)| is_same_order(first, other)) {
                return Err(question);
            }
            notes.detail("dates", "in an unknown order of day, month and year");
            self.ask(question, days.len() > 1 || has_offset_changes(options), notes);
        }
        if others.is_empty() {
            (self.undecided, self.has_no_lengths) = (Vec::new(), false);
            let is_answered = |hint: &String| hint.contains("`date_order`");
            notes.questions.retain(|it| !it.error.hint.as_ref().is_some_and(is_answered));
        }
        Ok(())
    }

    /// Resolves one time. If it is `unresolved`, `time` counts from the start of its day.
    fn instant(
        &mut self,
        time: Nanos,
        unresolved: Option<Unresolved>,
        options: &Options,
    ) -> Result<Nanos> {
        let Some(Unresolved { mut day, is_local }) = unresolved else {
            return self.check_form(Form::Whole).map(|()| time);
        };
        if let Some(order) = self.order() {
            day = day.in_order(order).ok_or_else(|| {
                Error::new(format!(
                    "this date cannot be read {} first, as the others are",
                    order.word()
                ))
                .hint("write all dates one way and check the `date_order` option")
            })?;
        }
        let time = day.start().unwrap_or(0) + time;
        let local = match day {
            Day::Absent => {
                self.check_form(Form::Dateless)?;
                return Ok(time + Nanos::from(self.count_rollovers(time, DAY)) * DAY);
            }
            Day::Yearless { month, day: of_month } => {
                self.check_form(Form::Yearless)?;
                let date = (self.count_rollovers(time, 366 * DAY), month, of_month);
                time - day.start().unwrap_or(0) + self.start_of(date, options)?
            }
            _ => self.check_form(Form::Whole).map(|()| time)?,
        };
        let zone = options.zone.as_ref().filter(|_| is_local);
        let both @ [early, late] = zone.and_then(|it| in_zone(local, it)).unwrap_or([local; 2]);
        if early == late {
            return Ok(early);
        }
        let is_late = self.last.is_some_and(|last| is_second_pass(last, both));
        self.repeated = Some((late, is_late || self.repeated.is_some_and(|it| it.1)));
        Ok(if is_late { late } else { early })
    }

    fn check_form(&mut self, form: Form) -> Result<()> {
        let (usual, lead) = self.form;
        // One odd time at the start, as in a banner, must not cause later times to be rejected.
        if form == usual || lead == 0 || lead == 1 && form < usual {
            self.lap = self.lap.filter(|_| form == usual);
            self.form = (form, LEAD.min(lead + 1));
            return Ok(());
        }
        self.form.1 -= 1;
        let difference = match (usual, form) {
            (_, Form::Dateless) => "has no date, but those before it have one",
            (Form::Dateless, _) => "has a date, but those before it have none",
            (_, Form::Yearless) => "has no year, but those before it have one",
            _ => "has a year, but those before it have none",
        };
        Err(Error::new(format!("this time {difference}")).hint("write all times one way"))
    }

    /// Advances a clock with this `period` to `time`, and returns how often it has rolled over.
    fn count_rollovers(&mut self, time: Nanos, period: Nanos) -> i32 {
        let next =
            |(before, lap): (Nanos, i32)| lap.saturating_add(rollovers_in(time - before, period));
        self.lap.insert((time, self.lap.map_or(0, next))).1
    }

    /// The start of a day that is given by its count of year rollovers, its month and its day.
    fn start_of(&mut self, date: (i32, i8, i8), options: &Options) -> Result<Nanos> {
        let (lap, month, day) = date;
        let year = options.year.unwrap_or(SOME_YEAR).saturating_add(lap.clamp(-1, 9_999) as i16);
        let start = midnight(year, month, day).ok_or_else(|| no_such_day(year, month, day))?;
        let [_, latest] = self.yearless.get_or_insert([date; 2]);
        *latest = date.max(*latest);
        self.has_leap_day |= (month, day) == (2, 29);
        Ok(start)
    }

    fn note_year(&mut self, column: &Times, options: &Options, notes: &mut Notes) {
        let Some([first, last]) = self.yearless else { return };
        notes.detail("year", options.year.map_or("not known".into(), |it| format!("from {it}")));
        let passes_february = |lap| first < (lap, 2, 29) && last > (lap, 2, 29);
        let may_miss_leap_day = !self.has_leap_day && (0..=last.0.min(1)).any(passes_february);
        if let Some(question) = column.year_question(may_miss_leap_day)
            && options.year.is_none()
        {
            self.ask(question, may_miss_leap_day || has_offset_changes(options), notes);
        }
    }

    fn ask(&mut self, question: Error, changes_lengths: bool, notes: &mut Notes) {
        self.has_no_lengths |= changes_lengths;
        notes.ask_about_dates(question, changes_lengths);
    }
}
