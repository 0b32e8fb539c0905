//! Follows an export of spans: takes in its lines, and gives out each trace once it is whole.

use std::time::{Duration, Instant};

use spoor_model::{Nanos, limits};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::findings::Findings;
use super::held::{Entry, Now, Trace, root_wait};
use super::place::{Origin, Place};
use super::position::{ExportState, Pending, SeriesState};
use super::span_rows::{is_same_key, rows_of};
use super::step::Lines;
use super::update::Rows;
use crate::error::{Error, Result, shown};
use crate::notes::Notes;
use crate::open::utf8;
use crate::options::SpanSteps;
use crate::readers::spans::{Item, RECORDS_LEFT_OUT, Tracer};

/// How long a trace is held after its latest span has ended, unless another wait is set.
const WAIT: Duration = Duration::from_secs(10);

/// Traces are given out together until they have this many bytes.
const BATCH_BYTES: usize = 4 << 20;

pub(super) struct Export {
    pub(super) state: ExportState,
    pub(super) wait: Duration,
    /// When a span or a log record was last read.
    heard: Instant,
}

impl Export {
    pub(super) fn new(state: ExportState) -> Self {
        Self { state, wait: WAIT, heard: Instant::now() }
    }

    pub(super) fn holds_spans(&self) -> bool {
        !self.state.held.is_empty()
    }

    /// Holds what belongs to a trace. It gives the rows of the log records that belong to none.
    pub(super) fn take_in(
        &mut self,
        lines: Lines,
        series: &mut SeriesState,
        findings: &mut Findings,
    ) -> Result<Rows> {
        let Lines { tracer, bytes, path, first } = lines;
        let (mut loose, mut loose_bytes, mut latest) = (Vec::new(), 0, None);
        for (line, text) in (first..).zip(bytes.split(|&byte| byte == b'\n')) {
            let place = Place::of_line(&path, line);
            let room =
                limits::FOLLOWED_SPAN_BYTES.saturating_sub(self.state.held.bytes() + loose_bytes);
            for item in items(tracer, text, place, room, findings)? {
                (latest, self.heard) = (latest.max(item.end()), Instant::now());
                if item.is_span() {
                    self.note_span(place, findings)?;
                }
                if self.leaves_out(&item, findings) {
                    continue;
                }
                let end = item.end().or(latest).or(series.span_time);
                let entry = Entry { item, origin: Origin::new(&path, line), stream: series.stream };
                if entry.item.trace().is_empty() || !splits_by_trace(findings) {
                    loose_bytes += entry.item.bytes();
                    loose.push(entry);
                } else {
                    self.hold(entry, end, place, findings);
                }
            }
        }
        series.span_time = latest.or(series.span_time);
        self.state.latest = self.state.latest.max(latest);
        loose.retain(|entry| !self.leaves_out(&entry.item, findings));
        self.state.has_given_records |= !loose.is_empty();
        rows_of(loose, series, findings)
    }

    /// Some traces that are whole, now that the files with more to read have `reached` this time.
    pub(super) fn due_at(
        &mut self,
        reached: Option<Nanos>,
        findings: &mut Findings,
    ) -> Result<Option<Rows>> {
        self.give_out(Now::At(reached, Duration::ZERO), findings)
    }

    /// The same, now that all there is has been read.
    pub(super) fn due_in_silence(&mut self, findings: &mut Findings) -> Result<Option<Rows>> {
        let rows = self.give_out(Now::At(self.state.latest, self.heard.elapsed()), findings)?;
        // Once it has had its effect it is forgotten, so that one wrong time does no lasting harm.
        self.state.latest = self.state.latest.filter(|_| rows.is_some());
        Ok(rows)
    }

    /// The same at the end of the log. When no traces are left, it ends their stream.
    pub(super) fn due_at_end(&mut self, findings: &mut Findings) -> Result<Option<Rows>> {
        let rows = self.give_out(Now::End, findings)?;
        if let Some(series) = self.state.series.take_if(|_| rows.is_none()) {
            findings.shared.pending.push_back(Pending::StreamEnded(series.stream));
        }
        Ok(rows)
    }

    fn note_span(&mut self, place: Place<'_>, findings: &mut Findings) -> Result<()> {
        if !splits_by_trace(findings) {
            let error = Error::new("spans can be followed only by their trace id, as a span is written after those within it")
                .hint("leave out the `case` option, or check the file with `spoor run`");
            return Err(place.locate(error.at(1)));
        }
        let is_first = !std::mem::replace(&mut self.state.has_spans, true);
        if is_first && self.state.has_given_records && findings.options.spans != SpanSteps::All {
            let warning =
                Error::new("this log has spans too, so its log records are left out from here on")
                    .hint("set the `spans` option to `all` to keep them");
            findings.warn(place.locate(warning.at(1)));
        }
        Ok(())
    }

    /// Beside spans, log records are read only if the options ask for them.
    fn leaves_out(&self, item: &Item, findings: &mut Findings) -> bool {
        let is_left_out =
            !item.is_span() && self.state.has_spans && findings.options.spans != SpanSteps::All;
        if is_left_out {
            findings.notes.detail("log records", RECORDS_LEFT_OUT);
        }
        is_left_out
    }

    fn hold(
        &mut self,
        entry: Entry,
        end: Option<Nanos>,
        place: Place<'_>,
        findings: &mut Findings,
    ) {
        let trace = entry.item.trace();
        let key = xxh3_64_with_seed(trace.as_bytes(), group(&entry, findings).into());
        if !self.state.held.was_taken(key) {
            return self.state.held.add(key, entry, end);
        }
        let what = if entry.item.is_span() { "span" } else { "log record" };
        let (name, trace) = (shown(entry.item.name()), shown(&trace));
        let error = Error::new(format!(
            "the {what} {name} comes after its trace {trace} was checked, and is left out"
        ));
        let hint = "give a longer `--lateness`, so that a trace waits for all its spans";
        findings.bad_line(place.locate(error.hint(hint).at(1)));
    }

    fn give_out(&mut self, now: Now, findings: &mut Findings) -> Result<Option<Rows>> {
        let (mut entries, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES {
            // Files that are apart may use one id for two traces.
            let first = |entries: &[Entry]| entries.first().map(|entry| group(entry, findings));
            let fits = |it: &Trace| entries.is_empty() || first(&entries) == first(&it.entries);
            let Some(trace) = self.state.held.take_due(now, self.wait, fits) else { break };
            if !trace.has_root
                && !matches!(now, Now::End)
                && let Some(entry) = trace.entries.iter().find(|it| it.item.is_span())
            {
                findings.warn(no_root(entry, self.wait));
            }
            bytes += trace.bytes;
            entries.extend(trace.entries);
        }
        if entries.is_empty() {
            return Ok(None);
        }
        entries.retain(|entry| !self.leaves_out(&entry.item, findings));
        self.state.has_given_records |= !self.state.has_spans;
        // Siblings that start together are in the order of their files.
        entries.sort_by_key(|entry| entry.stream);
        let new = || SeriesState { stream: findings.new_stream(), ..SeriesState::default() };
        let rows = rows_of(entries, self.state.series.get_or_insert_with(new), findings)?;
        Ok(Some(Rows { are_whole: true, has_one_clock: false, ..rows }))
    }
}

/// The sound items of the line at `place`. A broken line has none.
///
/// # Errors
/// If they take more than `room` bytes.
fn items(
    tracer: Tracer,
    line: &[u8],
    place: Place<'_>,
    room: usize,
    findings: &mut Findings,
) -> Result<Vec<Item>> {
    let (mut items, mut bytes, mut notes) = (Vec::new(), 0, Notes::default());
    if line.trim_ascii().is_empty() {
        return Ok(items);
    }
    let outcome = utf8(line, 1).and_then(|text| {
        tracer.read_line(text, &mut notes, |item| {
            bytes += item.bytes();
            items.push(item);
            if bytes > room { Err(too_many_spans()) } else { Ok(()) }
        })
    });
    notes.warnings.into_iter().for_each(|warning| findings.warn(place.locate(warning)));
    match outcome.map_err(|error| place.locate(error.at(1))) {
        Err(error) if bytes > room => return Err(error),
        Err(error) => {
            findings.bad_line(error);
            items.clear();
        }
        Ok(()) => {}
    }
    items.retain(|item| {
        let checked = item.check(findings.options.spans);
        checked.map_err(|error| findings.bad_line(place.locate(error.at(1)))).is_ok()
    });
    Ok(items)
}

fn splits_by_trace(findings: &Findings) -> bool {
    findings.options.case.iter().all(|key| is_same_key(key, "traceId"))
}

/// Entries with one trace id are of one trace if they are in the same group.
fn group(entry: &Entry, findings: &Findings) -> u32 {
    if findings.options.joins_files == Some(false) { entry.stream } else { 0 }
}

fn no_root(entry: &Entry, wait: Duration) -> Error {
    let warning = Error::new(format!(
        "a trace whose root span has not come within {} minutes is checked without it",
        root_wait(wait).as_secs() / 60
    ))
    .hint(format!(
        "the first is {}; its root may be in another log, or take longer than `--lateness` allows",
        shown(&entry.item.trace())
    ));
    entry.origin.place().locate(warning.at(1))
}

fn too_many_spans() -> Error {
    let limit = limits::FOLLOWED_SPAN_BYTES >> 20;
    Error::new(format!("the spans of unfinished traces are past the limit of {limit} MiB"))
        .hint("give a shorter `--lateness`, and see that the log has the root span of each trace")
}
