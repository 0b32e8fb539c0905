//! Follows an export of spans: buffers the spans, and emits each trace once it is complete.

use std::time::{Duration, Instant};

use spoor_model::{Nanos, limits};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::context::Context;
use super::line_map::{LineMap, Origin};
use super::output::Lines;
use super::position::{ExportState, Pending, SeriesState};
use super::span_buffer::{BufferedItem, BufferedTrace, Watermark, root_wait};
use super::span_rows::{is_same_key, rows_of};
use super::update::Rows;
use crate::error::{Error, Result, shown};
use crate::notes::Notes;
use crate::open::utf8;
use crate::options::SpanSteps;
use crate::readers::spans::{Item, RECORDS_LEFT_OUT, Tracer};

/// The default time for which a trace is buffered after its latest span has ended.
const WAIT: Duration = Duration::from_secs(10);

/// Traces are emitted in batches of about this many bytes.
const BATCH_BYTES: usize = 4 << 20;

pub(super) struct SpanExport {
    pub(super) state: ExportState,
    pub(super) wait: Duration,
    /// When a span or a log record was last read.
    heard: Instant,
}

impl SpanExport {
    pub(super) fn new(state: ExportState) -> Self {
        Self { state, wait: WAIT, heard: Instant::now() }
    }

    pub(super) fn holds_spans(&self) -> bool {
        !self.state.held.is_empty()
    }

    /// Buffers the items that belong to a trace. Returns the rows of log records without a trace.
    pub(super) fn buffer(
        &mut self,
        lines: Lines,
        series: &mut SeriesState,
        context: &mut Context,
    ) -> Result<Rows> {
        let Lines { tracer, bytes, path, first } = lines;
        let (mut loose, mut loose_bytes, mut latest) = (Vec::new(), 0, None);
        for (line, text) in (first..).zip(bytes.split(|&byte| byte == b'\n')) {
            let place = LineMap::of_line(&path, line);
            let room =
                limits::FOLLOWED_SPAN_BYTES.saturating_sub(self.state.held.bytes() + loose_bytes);
            for item in items(tracer, text, place, room, context)? {
                (latest, self.heard) = (latest.max(item.end()), Instant::now());
                if item.is_span() {
                    self.note_span(place, context)?;
                }
                if self.leaves_out(&item, context) {
                    continue;
                }
                let end = item.end().or(latest).or(series.span_time);
                let entry =
                    BufferedItem { item, origin: Origin::new(&path, line), stream: series.stream };
                if entry.item.trace().is_empty() || !splits_by_trace(context) {
                    loose_bytes += entry.item.bytes();
                    loose.push(entry);
                } else {
                    self.hold(entry, end, place, context);
                }
            }
        }
        series.span_time = latest.or(series.span_time);
        self.state.latest = self.state.latest.max(latest);
        loose.retain(|entry| !self.leaves_out(&entry.item, context));
        self.state.has_given_records |= !loose.is_empty();
        rows_of(loose, series, context)
    }

    /// Emits a batch of the traces that are complete, given that all files with unread data have
    /// `reached` this time.
    pub(super) fn due_at(
        &mut self,
        reached: Option<Nanos>,
        context: &mut Context,
    ) -> Result<Option<Rows>> {
        self.emit(Watermark::At(reached, Duration::ZERO), context)
    }

    /// Like [`Self::due_at`], for when all available data has been read.
    pub(super) fn due_in_silence(&mut self, context: &mut Context) -> Result<Option<Rows>> {
        let rows = self.emit(Watermark::At(self.state.latest, self.heard.elapsed()), context)?;
        // `latest` is cleared once it releases no more traces, so one wrong time does no lasting
        // harm.
        self.state.latest = self.state.latest.filter(|_| rows.is_some());
        Ok(rows)
    }

    /// Like [`Self::due_at`], for the end of the log. When no traces are left, it ends their
    /// stream.
    pub(super) fn due_at_end(&mut self, context: &mut Context) -> Result<Option<Rows>> {
        let rows = self.emit(Watermark::End, context)?;
        if let Some(series) = self.state.series.take_if(|_| rows.is_none()) {
            context.shared.pending.push_back(Pending::StreamEnded(series.stream));
        }
        Ok(rows)
    }

    fn note_span(&mut self, place: LineMap<'_>, context: &mut Context) -> Result<()> {
        if !splits_by_trace(context) {
            let error = Error::new("spans can be followed only by their trace id, as a span is written after those within it")
                .hint("leave out the `case` option, or check the file with `spoor run`");
            return Err(place.locate(error.at(1)));
        }
        let is_first = !std::mem::replace(&mut self.state.has_spans, true);
        if is_first && self.state.has_given_records && context.options.spans != SpanSteps::All {
            let warning =
                Error::new("this log has spans too, so its log records are left out from here on")
                    .hint("set the `spans` option to `all` to keep them");
            context.warn(place.locate(warning.at(1)));
        }
        Ok(())
    }

    /// Whether to drop `item`. A log with spans keeps its log records only if the options say so.
    fn leaves_out(&self, item: &Item, context: &mut Context) -> bool {
        let is_left_out =
            !item.is_span() && self.state.has_spans && context.options.spans != SpanSteps::All;
        if is_left_out {
            context.notes.detail("log records", RECORDS_LEFT_OUT);
        }
        is_left_out
    }

    fn hold(
        &mut self,
        entry: BufferedItem,
        end: Option<Nanos>,
        place: LineMap<'_>,
        context: &mut Context,
    ) {
        let trace = entry.item.trace();
        let key = xxh3_64_with_seed(trace.as_bytes(), group(&entry, context).into());
        if !self.state.held.was_taken(key) {
            return self.state.held.add(key, entry, end);
        }
        let what = if entry.item.is_span() { "span" } else { "log record" };
        let (name, trace) = (shown(entry.item.name()), shown(&trace));
        let error = Error::new(format!(
            "the {what} {name} comes after its trace {trace} was checked, and is left out"
        ));
        let hint = "give a longer `--lateness`, so that a trace waits for all its spans";
        context.bad_line(place.locate(error.hint(hint).at(1)));
    }

    fn emit(&mut self, watermark: Watermark, context: &mut Context) -> Result<Option<Rows>> {
        let (mut entries, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES {
            // With `files: apart`, two files may use the same id for different traces.
            let first =
                |entries: &[BufferedItem]| entries.first().map(|entry| group(entry, context));
            let fits =
                |it: &BufferedTrace| entries.is_empty() || first(&entries) == first(&it.entries);
            let Some(trace) = self.state.held.take_due(watermark, self.wait, fits) else { break };
            if !trace.has_root
                && !matches!(watermark, Watermark::End)
                && let Some(entry) = trace.entries.iter().find(|it| it.item.is_span())
            {
                context.warn(no_root(entry, self.wait));
            }
            bytes += trace.bytes;
            entries.extend(trace.entries);
        }
        if entries.is_empty() {
            return Ok(None);
        }
        entries.retain(|entry| !self.leaves_out(&entry.item, context));
        self.state.has_given_records |= !self.state.has_spans;
        // Sibling spans that start at the same time keep the order of their files.
        entries.sort_by_key(|entry| entry.stream);
        let new = || SeriesState { stream: context.new_stream(), ..SeriesState::default() };
        let rows = rows_of(entries, self.state.series.get_or_insert_with(new), context)?;
        Ok(Some(Rows { are_complete: true, has_one_clock: false, ..rows }))
    }
}

/// Parses the valid items of the line at `place`. A malformed line has none.
///
/// # Errors
/// If the items take more than `room` bytes.
fn items(
    tracer: Tracer,
    line: &[u8],
    place: LineMap<'_>,
    room: usize,
    context: &mut Context,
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
    notes.warnings.into_iter().for_each(|warning| context.warn(place.locate(warning)));
    match outcome.map_err(|error| place.locate(error.at(1))) {
        Err(error) if bytes > room => return Err(error),
        Err(error) => {
            context.bad_line(error);
            items.clear();
        }
        Ok(()) => {}
    }
    items.retain(|item| {
        let checked = item.check(context.options.spans);
        checked.map_err(|error| context.bad_line(place.locate(error.at(1)))).is_ok()
    });
    Ok(items)
}

fn splits_by_trace(context: &Context) -> bool {
    context.options.case.iter().all(|key| is_same_key(key, "traceId"))
}

/// The scope of a trace id: entries belong to one trace if they have the same id and group.
fn group(entry: &BufferedItem, context: &Context) -> u32 {
    if context.options.joins_files == Some(false) { entry.stream } else { 0 }
}

fn no_root(entry: &BufferedItem, wait: Duration) -> Error {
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
