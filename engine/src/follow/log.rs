//! The state of one followed log, including its monitor and its sample.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};
use spoor_formats::live::{Position, Rows, Tail, Update};
use spoor_formats::{Log, Topic as Question};
use spoor_model::Nanos;
use spoor_model::monitor::{Event, Load, Monitor, Stream};

use super::message::{Outbox, Topic};
use super::sample::RowSample;
use super::times::TimeStyle;
use crate::fault::Fault;

pub(super) struct LiveLog {
    pub(super) tail: Tail,
    pub(super) monitor: Monitor,
    pub(super) progress: Progress,
    /// The sample as a `Log`, for the audit. `times` is the format of its times.
    pub(super) sample_log: Log,
    pub(super) times: TimeStyle,
    /// The events and text values that the log's rules name.
    pub(super) named: HashSet<String>,
    pub(super) needs_times: bool,
    /// Whether the sample has changed since it was last audited.
    pub(super) is_unaudited: bool,
    /// Whether the log must be audited before more rows are checked, because it is new or its
    /// number of open questions has changed.
    pub(super) needs_audit_now: bool,
    pub(super) has_ended: bool,
    /// Whether the user has been warned that the log's cases share no clock.
    pub(super) lacks_clock: bool,
    /// The latest event. Its allocation is reused, unless a rule still holds the event.
    pub(super) event: Rc<Event>,
    /// The number of the log's open questions.
    questions: usize,
}

/// The results of reading a log so far. This is part of the saved state.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    pub(super) streams: BTreeMap<u32, OpenStream>,
    pub(super) sample: RowSample,
    /// The indices of the case attributes that some row has omitted. `came_late` has the case
    /// attributes that first appeared after a case's first row.
    pub(super) left_out: BTreeSet<usize>,
    pub(super) came_late: BTreeSet<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct OpenStream {
    pub(super) cases: Stream,
    /// The time of the stream's latest row that had a time.
    pub(super) time: Option<Nanos>,
    /// When the stream's latest rows arrived.
    #[serde(skip)]
    pub(super) last_received: Option<Instant>,
}

/// A log's path and its options for reading.
pub(super) struct LogSource {
    /// `None` for standard input.
    pub(super) path: Option<PathBuf>,
    pub(super) options: spoor_formats::Options,
}

/// The result of polling a log.
pub(super) enum Polled {
    /// New rows. The sample has seen them, but the monitor has not.
    Rows(Box<Rows>),
    /// The stream with this number has ended. `None` means that the whole log has ended.
    End(Option<u32>),
    Quiet,
    Other,
}

impl LiveLog {
    pub(super) fn open(
        source: &LogSource,
        until_end: bool,
        saved: Option<(Position, Progress)>,
    ) -> Result<Self, Fault> {
        let (position, progress) = saved.unzip();
        let tail = Tail::new(source.path.as_deref(), &source.options, until_end, position)?;
        let mut progress: Progress = progress.unwrap_or_default();
        progress.streams.values_mut().for_each(|stream| stream.cases.reset_alarms());
        let sample_log = tail.describe(progress.sample.traces());
        // Give the monitor the sample now, because dates in rules are read in the log's time zone.
        let mut monitor = Monitor::default();
        monitor.signature.set_sample(sample_log.traces.clone());
        Ok(Self {
            times: TimeStyle::of(&sample_log),
            tail,
            monitor,
            progress,
            sample_log,
            named: HashSet::new(),
            needs_times: false,
            is_unaudited: false,
            needs_audit_now: true,
            has_ended: false,
            questions: 0,
            lacks_clock: false,
            event: Rc::default(),
        })
    }

    /// Passes the current sample to the monitor, and marks the log for another audit.
    pub(super) fn refresh_sample(&mut self) {
        self.sample_log = self.tail.describe(self.progress.sample.traces());
        self.times = TimeStyle::of(&self.sample_log);
        let (signature, times) = (&mut self.monitor.signature, self.times.clone());
        signature.set_sample(self.sample_log.traces.clone());
        self.monitor.spell_time = Box::new(move |time| times.for_people(time));
        self.is_unaudited = true;
    }

    pub(super) fn poll(&mut self, timeout: Duration, outbox: &mut Outbox) -> Result<Polled, Fault> {
        match self.tail.poll(timeout)? {
            Update::Rows(rows) if rows.lines.is_empty() => {}
            Update::Rows(rows) => {
                let questions = self.tail.questions().len();
                self.needs_audit_now |=
                    std::mem::replace(&mut self.questions, questions) != questions;
                if self.progress.sample.observe(&rows, &self.named) || self.needs_audit_now {
                    self.refresh_sample();
                }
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

    /// Fails if `--idle` or `--lateness` is set, but the log has no usable times.
    pub(super) fn require_times(&self) -> Result<(), Fault> {
        let flag = match (self.monitor.idle, self.monitor.lateness) {
            (Some(_), _) => "--idle",
            (None, 1..) => "--lateness",
            (None, _) => return Ok(()),
        };
        match self.sample_log.questions().find(|it| it.topic == Question::Times) {
            Some(question) => Err(question.error.into()),
            None if self.times.has_times() || self.sample_log.traces.is_empty() => Ok(()),
            None => Err(Fault::new(format!(
                "`{flag}` is a length of time in the log, but its events have no times"
            ))
            .hint("name the column of times with the `time` option of `load`")),
        }
    }

    /// Notifies the monitor that all available lines have been read. With `wall_clock`, the real
    /// time since the last rows also counts towards deadlines.
    pub(super) fn wait(&mut self, wall_clock: bool) {
        for stream in self.progress.streams.values_mut() {
            let silence = stream.last_received.get_or_insert_with(Instant::now).elapsed();
            self.monitor.wait(&mut stream.cases, silence.as_nanos() as Nanos, wall_clock);
        }
    }

    /// Checks the events that are still buffered in case earlier events arrive.
    pub(super) fn flush(&mut self) {
        for stream in self.progress.streams.values_mut() {
            self.monitor.wait(&mut stream.cases, self.monitor.lateness, false);
        }
    }

    /// Ends the cases of the stream `only`, or of all streams if that is `None`.
    pub(super) fn end(&mut self, only: Option<u32>) {
        self.progress.streams.retain(|&number, stream| {
            let ends = only.is_none_or(|only| only == number);
            if ends {
                self.monitor.end(&mut stream.cases);
            }
            !ends
        });
    }

    /// For each rule, how many cases and pending obligations the monitor holds.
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
}
