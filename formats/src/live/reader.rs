//! Splits a growing text into whole records, and parses them. A bad record does not affect others.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spoor_model::limits;

use super::context::Context;
use super::fingerprint::{END_BYTES, Fingerprint, START_BYTES};
use super::line_map::LineMap;
use super::output::{Lines, Parsed, ReaderOutput};
use super::parser::{DetectionError, FirstLines, Layout, Parser, ReadPlan, refuse_binary};
use super::position::{Offset, Progress};
use super::source::{ReadStatus, Source};
use super::text::{BLOCK, Text};
use crate::error::{Error, ErrorKind, Result};
use crate::open::{Chunk, breaks, last_line_end, utf8};
use crate::readers::csv::{FIELDS_CHANGE, unclosed_quote};
use crate::schema::not_found;

/// While a file has fewer lines than this, its format is detected again after each new line.
const FEW_LINES: u64 = 32;

/// After this many bytes, the format is no longer detected again.
const SAMPLE_BYTES: usize = 128 << 10;

/// How many bytes are parsed at a time after a bad record, so that each bad record costs little.
const CAUTIOUS_BYTES: usize = 1 << 10;

/// How long an open quote can hold back lines that look like rows.
const QUOTE_WAIT: Duration = Duration::from_millis(250);

/// How long the format may stay undetected before the user gets a warning that says why.
const HEAD_WAIT: Duration = Duration::from_secs(1);

/// Parsers count lines in 32 bits, so a chunk's first line number is capped at this.
const LAST_FIRST_LINE: u64 = 1 << 30;

pub(super) struct Reader {
    text: Text,
    pub(super) path: PathBuf,
    plan: Option<ReadPlan>,
    /// The text consumed since [`Progress::head`]. It is dropped once it exceeds [`SAMPLE_BYTES`].
    sample: Option<Vec<u8>>,
    /// The keys that an option names, and that no line has had.
    unseen: Vec<(&'static str, String)>,
    /// The most bytes to parse next.
    window: usize,
    /// Whether the buffered text is unusable without more, and since when it has had a whole line.
    needs_more: bool,
    stuck_since: Option<Instant>,
    /// Why detection failed, and how many bytes it examined.
    failure: Option<(Error, usize)>,
    /// Why no more text will be fetched.
    end: Option<ReadStatus>,
}

impl Reader {
    /// Resumes at `progress`. Returns `None` if the text is no longer what was read up to there.
    /// `plan` comes from an earlier reader. Without it, detection is repeated on the same lines.
    pub(super) fn new(
        source: Box<dyn Source>,
        path: &Path,
        progress: &Progress,
        plan: Option<ReadPlan>,
        context: &mut Context,
    ) -> Result<Option<Self>> {
        let mut text = Text::new(source, context.options.encoding);
        let Progress { next, before, head, head_bytes, .. } = *progress;
        let checked = next.bytes.saturating_sub(before.length as u64);
        let consumed = next.bytes.saturating_sub(head.bytes);
        let (mut sample, mut bytes) = (None, Vec::new());
        let sampled = Some(consumed as usize).filter(|_| consumed <= SAMPLE_BYTES as u64);
        let head_bytes = if plan.is_some() { 0 } else { head_bytes };
        if next.bytes > 0 {
            // The encoding and the line endings are detected from the file's start.
            text.fetch(START_BYTES)?;
        }
        if head_bytes > 0 || sampled.is_some() {
            text.skip_to(head.bytes.min(checked))?;
            let start = head.bytes.saturating_sub(checked) as usize;
            text.fetch_at_least(start + head_bytes.max(sampled.unwrap_or(0)))?;
            let rest = text.rest().get(start..).unwrap_or_default();
            sample = sampled.and_then(|count| rest.get(..count)).map(<[u8]>::to_vec);
            bytes = ended(&rest[..rest.len().min(head_bytes)]);
        }
        text.skip_to(checked)?;
        text.fetch_at_least(before.length)?;
        if !before.starts(text.rest()) {
            return Ok(None);
        }
        text.consume(before.length);
        let head = FirstLines { bytes: &bytes, path, header: progress.header.as_deref() };
        let chosen = (head_bytes > 0).then(|| head.choose(context)).transpose();
        Ok(Some(Self {
            text,
            path: path.into(),
            plan: chosen.map_err(|failure| failure.error)?.or(plan),
            sample,
            unseen: Vec::new(),
            window: BLOCK,
            needs_more: false,
            stuck_since: None,
            failure: None,
            end: None,
        }))
    }

    /// Reads the next records, of about `most` bytes. If `is_final` is set, nothing more will be
    /// written to the file, so its last line needs no line break.
    pub(super) fn step(
        &mut self,
        progress: &mut Progress,
        most: usize,
        is_final: bool,
        context: &mut Context,
    ) -> Result<ReaderOutput<'_>> {
        let window = self.window.min(most);
        let mut status = ReadStatus::More;
        if self.end.is_none() && (self.needs_more || self.text.rest().len() < window) {
            status = self.text.fetch(most)?;
            self.end = match status {
                ReadStatus::Waiting if is_final => Some(ReadStatus::Ended),
                ReadStatus::Ended | ReadStatus::Truncated => Some(status),
                _ => None,
            };
        }
        if self.skip_junk(progress, context) {
            return Ok(ReaderOutput::Busy);
        } else if self.text.rest().is_empty() && self.end.is_some() {
            return self.stop(context);
        }
        let length = match self.choose(progress, window, context)? {
            true => self.whole_records(window),
            false => None,
        };
        let Some(length) = length else { return self.without_records(progress, status, context) };
        self.window = (2 * self.window).min(BLOCK);
        if let Some(ReadPlan::Spans(tracer)) = self.plan {
            let (bytes, first) = (self.text.rest()[..length].to_vec(), progress.next.lines + 1);
            self.consume(length, progress);
            return Ok(ReaderOutput::Spans(Lines {
                tracer,
                bytes,
                path: self.path.clone(),
                first,
            }));
        }
        self.parse(progress, length, context)
    }

    pub(super) fn into_plan(self) -> Option<ReadPlan> {
        self.plan
    }

    pub(super) fn wait(&mut self, longest: Duration) {
        self.text.wait(longest);
    }

    fn layout(&self) -> Option<&Layout> {
        self.plan.as_ref()?.layout()
    }

    /// Skips text that must not be parsed. Returns false if there is none.
    fn skip_junk(&mut self, progress: &mut Progress, context: &mut Context) -> bool {
        let rest = self.text.rest();
        let line_end = first_line_end(rest);
        let title = self.layout().map_or(0, |layout| layout.parser.title_lines());
        let length = match line_end {
            _ if rest.is_empty() => return false,
            _ if progress.is_skipping => {
                progress.is_skipping = line_end.is_none();
                self.sample = None;
                line_end.unwrap_or(rest.len())
            }
            // A writer that keeps its offset in a truncated file leaves a hole of NULs.
            _ if self.plan.is_none() && rest.starts_with(&[0; 4]) => {
                rest.iter().take_while(|&&byte| byte == 0).count()
            }
            _ if line_end.unwrap_or(rest.len()) > limits::FOLLOWED_LINE_BYTES => {
                let limit = limits::FOLLOWED_LINE_BYTES >> 20;
                let message = format!("this line is longer than the limit of {limit} MiB");
                self.bad_line(Error::new(message), progress, context);
                progress.is_skipping = true;
                return true;
            }
            Some(end) if progress.next.lines - progress.head.lines < title as u64 => end,
            None if self.end == Some(ReadStatus::Truncated) => {
                let error = Error::new("the file was truncated in the middle of this line");
                self.bad_line(error, progress, context);
                // The partial line is not counted as read, in case a copy of the file has all of
                // it.
                self.text.consume(rest.len());
                return true;
            }
            _ => return false,
        };
        self.consume(length, progress);
        if self.plan.is_none() {
            self.restart_head(progress);
        }
        true
    }

    /// Detects how to read the file, or does so again if the sample was small. Returns false if
    /// there is still no plan.
    fn choose(
        &mut self,
        progress: &mut Progress,
        window: usize,
        context: &mut Context,
    ) -> Result<bool> {
        let Some(sample) = &self.sample else { return Ok(true) };
        let rest = self.text.rest();
        let length = match self.plan {
            None => self.whole_lines(BLOCK),
            Some(_) => self.whole_lines(window.max(SAMPLE_BYTES)),
        };
        let (length, total) = (length.unwrap_or(0), sample.len() + length.unwrap_or(0));
        let has_few = progress.next.lines - progress.head.lines < FEW_LINES;
        let is_due = match (&self.plan, &self.failure) {
            (Some(_), _) => total > progress.head_bytes * if has_few { 1 } else { 2 },
            (None, Some((_, tried))) => total > *tried,
            (None, None) if length == 0 => {
                return refuse_binary(rest, &context.options).map(|()| false);
            }
            (None, None) => true,
        };
        if is_due && let Err(failure) = self.choose_by(length, progress, context) {
            match self.plan {
                None if failure.is_final => return Err(failure.error),
                None => self.failure = Some((failure.error, total)),
                Some(_) => {}
            }
        }
        Ok(self.plan.is_some())
    }

    /// Detects how to read the file from the sample and the next `length` bytes.
    fn choose_by(
        &mut self,
        length: usize,
        progress: &mut Progress,
        context: &mut Context,
    ) -> Result<(), DetectionError> {
        let bytes =
            [self.sample.as_deref().unwrap_or_default(), &self.text.rest()[..length]].concat();
        let head = FirstLines {
            bytes: &ended(&bytes),
            path: &self.path,
            header: progress.header.as_deref(),
        };
        let plan = head.choose(context)?;
        self.unseen = plan.layout().map(|it| it.schema.unseen.clone()).unwrap_or_default();
        (self.plan, self.failure, progress.head_bytes) = (Some(plan), None, bytes.len());
        Ok(())
    }

    fn whole_lines(&self, window: usize) -> Option<usize> {
        self.cut(window, last_line_end)
    }

    fn whole_records(&self, window: usize) -> Option<usize> {
        let plan = self.plan.as_ref()?;
        self.cut(window, |bytes| plan.last_end(bytes))
    }

    /// Finds the end of the last record within `window`, which grows if the first record is longer.
    fn cut(&self, mut window: usize, last_end: impl Fn(&[u8]) -> Option<usize>) -> Option<usize> {
        let rest = self.text.rest();
        loop {
            match last_end(&rest[..rest.len().min(window)]) {
                None if window < rest.len() => window *= 2,
                None if self.end == Some(ReadStatus::Ended) => {
                    return last_end(&ended(rest)).map(|_| rest.len());
                }
                end => return end,
            }
        }
    }

    /// Waits for the rest of a record, or for enough lines to detect the format, or else gives up.
    fn without_records(
        &mut self,
        progress: &mut Progress,
        status: ReadStatus,
        context: &mut Context,
    ) -> Result<ReaderOutput<'_>> {
        let has_line = first_line_end(self.text.rest()).is_some() || self.end.is_some();
        // The wait counts from the first whole line.
        self.stuck_since = self.stuck_since.or(has_line.then(Instant::now));
        let waited = self.stuck_since.map_or(Duration::ZERO, |since| since.elapsed());
        self.needs_more = true;
        let step = match self.plan {
            _ if !has_line => ReaderOutput::Waiting { is_timed: false },
            // More text may have arrived while the caller was busy.
            Some(_) => self.in_open_quote(
                if status == ReadStatus::More { Duration::ZERO } else { waited },
                progress,
                context,
            ),
            None => self.in_unclear_head(waited, progress, context)?,
        };
        Ok(if status == ReadStatus::More { ReaderOutput::Busy } else { step })
    }

    /// Handles a quote that is still open at its line's end: a multi-line cell, or a mistake.
    fn in_open_quote(
        &mut self,
        waited: Duration,
        progress: &mut Progress,
        context: &mut Context,
    ) -> ReaderOutput<'static> {
        let rest = self.text.rest();
        let length = first_line_end(rest).unwrap_or(rest.len());
        let is_timed = match self.layout() {
            Some(Layout { parser: Parser::Csv(parser), .. }) => {
                String::from_utf8_lossy(&rest[length..])
                    .split_inclusive('\n')
                    .any(|it| parser.is_row(it))
            }
            _ => false,
        };
        let is_hopeless = self.end.is_some() || rest.len() > limits::FOLLOWED_QUOTE_BYTES;
        if is_hopeless || is_timed && waited > QUOTE_WAIT {
            self.bad_line(unclosed_quote(), progress, context);
            self.consume(length, progress);
            return ReaderOutput::Busy;
        }
        ReaderOutput::Waiting { is_timed }
    }

    /// Handles a file whose lines so far do not show how to read it.
    fn in_unclear_head(
        &mut self,
        waited: Duration,
        progress: &mut Progress,
        context: &mut Context,
    ) -> Result<ReaderOutput<'static>> {
        let rest = self.text.rest();
        if let Some((error, _)) = self.failure.as_ref().filter(|_| !rest.trim_ascii().is_empty()) {
            // A wrong encoding is the likelier cause.
            let error = utf8(&rest[..first_line_end(rest).unwrap_or(0)], 1)
                .err()
                .unwrap_or_else(|| error.clone());
            let error =
                LineMap::Chunk { path: &self.path, shift: progress.head.lines }.locate(error);
            let worded =
                |start| Error { message: format!("{start}: {}", error.message), ..error.clone() };
            let lines = breaks(rest) as usize;
            let is_long = lines >= limits::FOLLOWED_HEAD_LINES
                || rest.len() > 2 * limits::FOLLOWED_LINE_BYTES;
            if is_long || self.end.is_some() && context.until_end {
                return Err(error);
            } else if self.end.is_none() {
                if lines > 1 && waited > HEAD_WAIT {
                    context.warn(worded("waiting for more lines"));
                }
                return Ok(ReaderOutput::Waiting { is_timed: lines > 1 && waited <= HEAD_WAIT });
            }
            context.bad_line(worded("this file is left out"));
        }
        self.consume(rest.len(), progress);
        self.restart_head(progress);
        Ok(ReaderOutput::Busy)
    }

    /// Parses the next `length` bytes, or only up to the first malformed record.
    fn parse(
        &mut self,
        progress: &mut Progress,
        mut length: usize,
        context: &mut Context,
    ) -> Result<ReaderOutput<'_>> {
        let line = (progress.next.lines - progress.head.lines + 1).min(LAST_FIRST_LINE) as u32;
        let (shift, mut may_choose) =
            (progress.next.lines + 1 - u64::from(line), self.sample.is_some());
        let (table, separators) = loop {
            let (Some(ReadPlan::Table(layout)), bytes) = (&self.plan, &self.text.rest()[..length])
            else {
                return Ok(ReaderOutput::Busy);
            };
            if progress.next.lines - progress.head.lines < layout.parser.title_lines() as u64 {
                return Ok(ReaderOutput::Busy);
            }
            let chunk = Chunk { bytes: ended(bytes), line, unfinished: None };
            let needs = |column: &str| context.selection.needs(column, &layout.schema);
            let error = match layout.parser.table(chunk, &needs) {
                Ok((table, _)) if std::mem::take(&mut may_choose) && layout.has_missed(&table) => {
                    _ = self.choose_by(length, progress, context);
                    continue;
                }
                Ok(parsed) => break parsed,
                Err(error) => error,
            };
            let Some(index) = error.line.and_then(|it| it.checked_sub(line)) else {
                return Err(error);
            };
            let mut lines = bytes.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::len);
            let start: usize = lines.by_ref().take(index as usize).sum();
            self.window = CAUTIOUS_BYTES;
            if let Some(end) = layout.parser.last_end(&bytes[..start]) {
                length = end;
                continue;
            } else if error.message == FIELDS_CHANGE && progress.next.bytes > progress.head.bytes {
                self.restart_head(progress);
                return Ok(ReaderOutput::Busy);
            }
            let mut end = start + lines.next().unwrap_or(0);
            // Invalid UTF-8 drops all the lines of its record. A bad quote drops only its own line.
            while error.kind == ErrorKind::NotUtf8
                && layout.parser.last_end(&bytes[..end]).is_none()
                && end < length
            {
                end += lines.next().unwrap_or(length - end);
            }
            context.bad_line(LineMap::Chunk { path: &self.path, shift }.locate(error));
            self.consume(end, progress);
            return Ok(ReaderOutput::Busy);
        };
        self.consume(length, progress);
        self.unseen.retain(|(_, name)| table.names().find(name).is_none());
        if progress.next.lines >= limits::FOLLOWED_HEAD_LINES as u64 {
            self.unseen_error().into_iter().for_each(|error| context.warn(error));
        }
        let Some(Layout { schema, header, .. }) = self.layout() else {
            return Ok(ReaderOutput::Busy);
        };
        let (header, place) = (header.as_deref(), LineMap::Chunk { path: &self.path, shift });
        Ok(ReaderOutput::Rows(Box::new(Parsed { table, schema, header, separators, place })))
    }

    fn stop(&self, context: &Context) -> Result<ReaderOutput<'_>> {
        let error = self.unseen_error().filter(|_| context.until_end);
        error.map_or(Ok(ReaderOutput::Stopped(self.end.unwrap_or(ReadStatus::Ended))), Err)
    }

    fn unseen_error(&self) -> Option<Error> {
        let ((option, name), layout) = self.unseen.first().zip(self.layout())?;
        Some(not_found(option, name, layout.columns.iter()).in_file(&self.path))
    }

    /// Reports the next line as bad.
    fn bad_line(&self, error: Error, progress: &Progress, context: &mut Context) {
        context.bad_line(
            LineMap::Chunk { path: &self.path, shift: progress.next.lines }.locate(error.at(1)),
        );
    }

    fn consume(&mut self, length: usize, progress: &mut Progress) {
        let (bytes, Offset { bytes: offset, lines }) = (&self.text.rest()[..length], progress.next);
        progress.next =
            Offset { bytes: offset + length as u64, lines: lines + u64::from(breaks(bytes)) };
        progress.before = Fingerprint::of(&bytes[length.saturating_sub(END_BYTES)..]);
        self.sample.take_if(|sample| sample.len() + length > SAMPLE_BYTES);
        self.sample.iter_mut().for_each(|sample| sample.extend(bytes));
        self.text.consume(length);
        (self.needs_more, self.stuck_since) = (false, None);
    }

    /// Restarts format detection, as if a new file began here.
    fn restart_head(&mut self, progress: &mut Progress) {
        (progress.head, progress.head_bytes) = (progress.next, 0);
        (self.plan, self.failure, self.sample, self.window) = (None, None, Some(Vec::new()), BLOCK);
    }
}

fn first_line_end(bytes: &[u8]) -> Option<usize> {
    memchr::memchr(b'\n', bytes).map(|end| end + 1)
}

/// Copies `bytes`, and adds a final line break if there is none.
fn ended(bytes: &[u8]) -> Vec<u8> {
    [bytes, if bytes.ends_with(b"\n") { b"" } else { b"\n" }].concat()
}
