//! Converts a log's rows to events, and feeds them to its monitor.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use spoor_formats::live::Rows;
use spoor_model::monitor::{Clock, OwnedValue};
use spoor_model::spelling::{SECOND, duration, name, spoken_duration};
use spoor_model::{Nanos, Values};

use super::log::LiveLog;
use super::message::{IDLE_HINT, Outbox, Topic};
use crate::fault::Fault;

/// An event that is later than this probably has a wrong time, and was not just delayed.
const LIKELY_DELAY: Nanos = 3_600 * SECOND;

impl LiveLog {
    pub(super) fn check(&mut self, rows: &Rows, outbox: &mut Outbox) {
        let [own, of_traces] = [false, true].map(|is_of_trace| self.columns(rows, is_of_trace));
        self.warn_of_separate_clocks(rows, outbox);
        self.track_omitted_attributes(rows, &of_traces, outbox);
        // A file that has not given a time yet holds back the events of all other files.
        let horizon = rows.horizon.map(|time| time.get().unwrap_or(Nanos::MIN / 2));
        let clock = if rows.has_one_clock { Clock::Shared { horizon } } else { Clock::OfEachCase };
        let symbols =
            Vec::from_iter(rows.symbol_names.iter().map(|it| self.monitor.symbol(it, clock)));
        let stream = self.progress.streams.entry(rows.stream).or_default();
        stream.last_received = Some(Instant::now());
        for (row, &line) in rows.lines.iter().enumerate() {
            let place = || Some((PathBuf::from(rows.file_of(row)), line.try_into().ok()));
            let time = rows.times.get(row).and_then(|time| time.get());
            let Some(symbol) = symbols.get(rows.symbols[row] as usize) else {
                time.into_iter().for_each(|time| self.monitor.tick(&mut stream.cases, time, clock));
                continue;
            };
            stream.time =
                time.or(stream.time).or_else(|| rows.times.iter().find_map(|time| time.get()));
            if time.is_none() && self.needs_times && rows.has_one_clock {
                let fate = if stream.time.is_some() {
                    "is taken to come with the one before it"
                } else {
                    "is left out"
                };
                outbox.bad_line(|| Fault {
                    place: place(),
                    ..Fault::new(format!("this event has no time, and {fate}"))
                });
                if stream.time.is_none() {
                    continue;
                }
            }
            let event = Rc::make_mut(&mut self.event);
            (event.symbol, event.time) = (Some(Rc::clone(symbol)), stream.time.unwrap_or(0));
            if symbol.matters() {
                if *event.place.file != rows.file_of(row) {
                    event.place.file = rows.file_of(row).to_owned().into();
                }
                (event.case, event.place.line) =
                    (rows.case_names.get(rows.cases[row]).into(), line);
                for (values, columns) in
                    [(&mut event.values, &own), (&mut event.trace_values, &of_traces)]
                {
                    values.clear();
                    values.extend(
                        columns.iter().map(|it| Some(OwnedValue::from((*it)?.get(row as u32)?))),
                    );
                }
            }
            outbox.totals.events += 1;
            if let Some(late) = self.monitor.push(&mut stream.cases, &self.event, clock) {
                outbox.late(|| Fault {
                    place: place(),
                    ..lateness(late, self.monitor.lateness, rows.has_one_clock)
                });
            }
        }
        if rows.are_complete {
            self.monitor.end(&mut stream.cases);
        }
        self.is_unaudited |= !self.monitor.late_attributes.is_subset(&self.progress.came_late);
        self.progress.came_late.append(&mut self.monitor.late_attributes);
    }

    /// For each of the monitor's attributes, its values in `rows`. The list is empty if no
    /// attribute has values.
    fn columns<'r>(&self, rows: &'r Rows, is_of_trace: bool) -> Vec<Option<&'r Values>> {
        let signature = &self.monitor.signature;
        let values = |name| {
            let wanted =
                signature.sample().column(name).filter(|it| is_of_trace || it.reads_steps())?;
            let column = rows
                .columns
                .iter()
                .find(|it| it.is_of_trace == is_of_trace && it.name == wanted.name());
            column?.values.as_ref()
        };
        let columns: Vec<_> = signature.attributes().map(values).collect();
        if columns.iter().any(Option::is_some) { columns } else { Vec::new() }
    }

    /// Warns once if the settings or rules need a clock that all cases share, but each case has its
    /// own clock.
    fn warn_of_separate_clocks(&mut self, rows: &Rows, outbox: &mut Outbox) {
        let is_needed =
            self.monitor.idle.is_some() || self.monitor.lateness > 0 || self.needs_times;
        if is_needed
            && !(rows.has_one_clock || rows.are_complete)
            && self.times.has_times()
            && !std::mem::replace(&mut self.lacks_clock, true)
        {
            let text = Fault::new(
                "the times have no dates, so only a case's own events pass its time",
            )
            .hint(
                "a case that falls silent misses no deadline and is never idle, until the log ends",
            );
            outbox.notice(Topic::Log, None, text.in_file(rows.file.as_ref()));
        }
    }

    /// Makes the monitor remember each case attribute that some row has omitted. During the log's
    /// first rows it remembers all case attributes, because it is too early to know which are
    /// omitted.
    fn track_omitted_attributes(
        &mut self,
        rows: &Rows,
        of_traces: &[Option<&Values>],
        outbox: &mut Outbox,
    ) {
        let (signature, progress) = (&self.monitor.signature, &mut self.progress);
        let mut remembered = Vec::new();
        for (slot, attribute) in signature.attributes().enumerate() {
            let values = of_traces.get(slot).copied().flatten();
            if values.is_none()
                && !signature.sample().column(attribute).is_some_and(|it| it.is_on_traces())
            {
                continue;
            }
            let mut steps = (0..).zip(&rows.symbols).filter(|it| *it.1 != u32::MAX);
            let has_blank = steps.any(|(row, _)| values.and_then(|it| it.get(row)).is_none());
            if has_blank && progress.left_out.insert(slot) && self.monitor.idle.is_none() {
                let text = format!(
                    "some rows leave out their case's `{}`, so each case is remembered without end",
                    name(attribute)
                );
                outbox.notice(Topic::Memory, None, Fault::new(text).hint(IDLE_HINT));
            }
            remembered.extend(
                (progress.left_out.contains(&slot) || progress.sample.has_every_row())
                    .then_some(slot),
            );
        }
        self.monitor.signature.remembered = remembered;
    }
}

/// The notice for an event that exceeds the `allowed` lateness by `late`.
fn lateness(late: Nanos, allowed: Nanos, has_one_clock: bool) -> Fault {
    let far = spoken_duration(late + allowed);
    let message =
        format!("this event comes after a line that is {far} later, and is checked out of order");
    Fault::new(message).hint(match has_one_clock && late < LIKELY_DELAY {
        true => {
            format!("wait for such events with `--lateness {}` or more", duration(late + allowed))
        }
        false => "look for a line with a wrong time; `spoor run` takes a log in any order".into(),
    })
}
