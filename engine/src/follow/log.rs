//! One log that is followed: its rows become events for its monitor.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};
use spoor_formats::live::{Position, Rows, Tail, Update};
use spoor_formats::{Log, Topic as Question};
use spoor_model::monitor::{Clock, Datum, Event, Load, Monitor, Stream};
use spoor_model::spelling::{duration, name, spoken_duration};
use spoor_model::{Nanos, Values};

use super::message::{IDLE_HINT, Outbox, Topic};
use super::sample::Sample;
use super::times::TimeStyle;
use crate::fault::Fault;

pub(super) struct LiveLog {
    pub(super) tail: Tail,
    pub(super) monitor: Monitor,
    pub(super) progress: Progress,
    /// The sample, as the audit takes it, and how its times are written.
    pub(super) described: Log,
    pub(super) times: TimeStyle,
    /// The events and the texts that its rules name.
    pub(super) named: HashSet<String>,
    pub(super) needs_times: bool,
    /// Whether the sample has changed since it was last audited.
    pub(super) is_unaudited: bool,
    /// Whether it must be audited before any more rows are checked, as it is new or has raised a question.
    pub(super) has_news: bool,
    pub(super) has_ended: bool,
    /// The number of its open questions, and whether it is known to lack a clock that a setting needs.
    questions: usize,
    lacks_clock: bool,
    event: Rc<Event>,
}

/// What has been made of a log so far.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    pub(super) streams: BTreeMap<u32, OpenStream>,
    pub(super) sample: Sample,
    pub(super) remembers_trace_values: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct OpenStream {
    pub(super) cases: Stream,
    /// That of its last row that had one.
    time: Option<Nanos>,
    /// When its last rows came.
    #[serde(skip)]
    heard: Option<Instant>,
}

/// Where a log is, and how it is read.
pub(super) struct Source {
    /// `None` for standard input.
    pub(super) path: Option<PathBuf>,
    pub(super) options: spoor_formats::Options,
}

/// What a log has given when it was asked.
pub(super) enum Polled {
    /// The sample has seen them, but not yet the monitor.
    Rows(Box<Rows>),
    /// The stream with this number has ended, or else the whole log.
    End(Option<u32>),
    Quiet,
    Other,
}

impl LiveLog {
    pub(super) fn open(
        source: &Source,
        until_end: bool,
        saved: Option<(Position, Progress)>,
    ) -> Result<Self, Fault> {
        let (position, progress) = saved.unzip();
        let tail = Tail::new(source.path.as_deref(), &source.options, until_end, position)?;
        let mut progress: Progress = progress.unwrap_or_default();
        progress.streams.values_mut().for_each(|stream| stream.cases.reset_alarms());
        let described = tail.describe(progress.sample.traces());
        let mut log = Self {
            times: TimeStyle::of(&described),
            tail,
            monitor: Monitor::default(),
            progress,
            described,
            named: HashSet::new(),
            needs_times: false,
            is_unaudited: false,
            has_news: true,
            has_ended: false,
            questions: 0,
            lacks_clock: false,
            event: Rc::default(),
        };
        log.describe();
        Ok(log)
    }

    /// Has the monitor and the audit go by the sample as it is now.
    pub(super) fn describe(&mut self) {
        self.described = self.tail.describe(self.progress.sample.traces());
        self.times = TimeStyle::of(&self.described);
        let (signature, times) = (&mut self.monitor.signature, self.times.clone());
        signature.set_sample(self.described.traces.clone());
        signature.remembers_trace_values = self.progress.remembers_trace_values;
        self.monitor.spell_time = Box::new(move |time| times.for_people(time));
        self.is_unaudited = true;
    }

    pub(super) fn poll(
        &mut self,
        patience: Duration,
        outbox: &mut Outbox,
    ) -> Result<Polled, Fault> {
        match self.tail.poll(patience)? {
            Update::Rows(rows) if rows.lines.is_empty() => {}
            Update::Rows(rows) => {
                let questions = self.tail.questions().len();
                self.has_news |= std::mem::replace(&mut self.questions, questions) != questions;
                if self.progress.sample.observe(&rows, &self.named) || self.has_news {
                    self.describe();
                }
                self.note_clock(&rows, outbox);
                self.note_blanks(&rows, outbox);
                return Ok(Polled::Rows(rows.into()));
            }
            Update::BadLine(error) => outbox.bad_line(|| error.into()),
            Update::Notice(warning) => outbox.notice(Topic::Log, None, warning.into()),
            Update::StreamEnded(stream) => return Ok(Polled::End(Some(stream))),
            Update::Quiet => return Ok(Polled::Quiet),
            Update::Ended => return Ok(Polled::End(None)),
        }
        Ok(Polled::Other)
    }

    /// Stops if a setting needs lengths of time that the log does not give.
    pub(super) fn require_times(&self) -> Result<(), Fault> {
        let flag = match (self.monitor.idle, self.monitor.lateness) {
            (Some(_), _) => "--idle",
            (None, 1..) => "--lateness",
            (None, _) => return Ok(()),
        };
        match self.described.questions().find(|it| it.topic == Question::Times) {
            Some(question) => Err(question.error.into()),
            None if self.times.has_times() || self.described.traces.is_empty() => Ok(()),
            None => Err(Fault::new(format!(
                "`{flag}` is a length of time in the log, but its events have no times"
            ))
            .hint("name the column of times with the `time` option of `load`")),
        }
    }

    pub(super) fn check(&mut self, rows: &Rows, outbox: &mut Outbox) {
        let [own, of_traces] = [false, true].map(|is_of_trace| self.columns(rows, is_of_trace));
        // A file that has given no time yet holds all others back.
        let horizon = rows.horizon.map(|time| time.get().unwrap_or(Nanos::MIN / 2));
        let clock = if rows.has_one_clock { Clock::Shared { horizon } } else { Clock::OfEachCase };
        let symbols =
            Vec::from_iter(rows.symbol_names.iter().map(|it| self.monitor.symbol(it, clock)));
        let stream = self.progress.streams.entry(rows.stream).or_default();
        stream.heard = Some(Instant::now());
        if *self.event.place.file != rows.file {
            Rc::make_mut(&mut self.event).place.file = rows.file.clone().into();
        }
        for (row, &line) in rows.lines.iter().enumerate() {
            let Some(symbol) = symbols.get(rows.symbols[row] as usize) else { continue };
            let place = || Some((PathBuf::from(&rows.file), line.try_into().ok()));
            let time = rows.times.get(row).and_then(|time| time.get());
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
                (event.case, event.place.line) =
                    (rows.case_names.get(rows.cases[row]).into(), line);
                for (values, columns) in
                    [(&mut event.values, &own), (&mut event.trace_values, &of_traces)]
                {
                    values.clear();
                    values.extend(
                        columns.iter().map(|it| Some(Datum::from((*it)?.get(row as u32)?))),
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
    }

    /// Says that all that is written has been read. With `wall_clock`, the silence since then counts.
    pub(super) fn wait(&mut self, wall_clock: bool) {
        for stream in self.progress.streams.values_mut() {
            let silence = stream.heard.get_or_insert_with(Instant::now).elapsed();
            self.monitor
                .wait(&mut stream.cases, if wall_clock { silence.as_nanos() as Nanos } else { 0 });
        }
    }

    /// Ends the cases of one stream, or of all.
    pub(super) fn end(&mut self, only: Option<u32>) {
        self.progress.streams.retain(|&number, stream| {
            let ends = only.is_none_or(|only| only == number);
            if ends {
                self.monitor.end(&mut stream.cases);
            }
            !ends
        });
    }

    /// By rule, how much it holds.
    pub(super) fn loads(&self) -> Vec<Load> {
        let mut loads = Vec::new();
        for stream in self.progress.streams.values() {
            for (rule, load) in stream.cases.loads().enumerate() {
                loads.resize(loads.len().max(rule + 1), Load::default());
                loads[rule] = [loads[rule], load].into_iter().sum();
            }
        }
        loads
    }

    /// By attribute of the monitor, its values in `rows`. Empty if there are none.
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

    /// Says so, once, if settings need one clock for all cases, and each case has its own.
    fn note_clock(&mut self, rows: &Rows, outbox: &mut Outbox) {
        let is_needed =
            self.monitor.idle.is_some() || self.monitor.lateness > 0 || self.needs_times;
        if is_needed
            && !rows.has_one_clock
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

    /// Has cases remember their attributes, once a row is seen to leave one out.
    fn note_blanks(&mut self, rows: &Rows, outbox: &mut Outbox) {
        let signature = &self.monitor.signature;
        let steps = || (0..).zip(&rows.symbols).filter(|it| *it.1 != u32::MAX).map(|it| it.0);
        let columns = self.columns(rows, true);
        let has_blanks = |&(slot, name): &(usize, &str)| {
            signature.sample().column(name).is_some_and(|it| it.is_on_traces())
                && steps().any(|row| columns.get(slot).and_then(|it| (*it)?.get(row)).is_none())
        };
        let mut attributes =
            signature.attributes().enumerate().filter(|_| !signature.remembers_trace_values);
        let Some((_, attribute)) = attributes.find(has_blanks) else { return };
        let text = format!(
            "some rows leave out their case's `{}`, so each case is remembered without end",
            name(attribute)
        );
        if self.monitor.idle.is_none() {
            outbox.notice(Topic::Memory, None, Fault::new(text).hint(IDLE_HINT));
        }
        drop(attributes);
        self.progress.remembers_trace_values = true;
        self.describe();
    }
}

/// What is said of an event that comes this `late`, beyond the `allowed` time.
fn lateness(late: Nanos, allowed: Nanos, has_one_clock: bool) -> Fault {
    let message = format!(
        "this event comes after one that is {} later, and is checked out of order",
        spoken_duration(late + allowed)
    );
    Fault::new(message).hint(match has_one_clock {
        true => {
            let enough = duration(late + allowed);
            format!("wait for such events with `--lateness {enough}` or more; `spoor run` takes a log in any order")
        }
        false => "`spoor run` takes a log in any order".into(),
    })
}
