//! Cuts a growing text into whole records, and parses them. A bad record costs no other.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spoor_model::limits;

use super::findings::Findings;
use super::fingerprint::{END_BYTES, Fingerprint, START_BYTES};
use super::parser::{Choice, Failure, Head, Layout, Parser, refuse_binary};
use super::place::Place;
use super::position::{Offset, Progress};
use super::source::{Flow, Source};
use super::step::{Lines, Parsed, Step};
use super::text::{BLOCK, Text};
use crate::error::{Error, Result};
use crate::open::{Chunk, breaks, last_line_end, utf8};
use crate::readers::csv::{FIELDS_CHANGE, unclosed_quote};
use crate::schema::not_found;

/// While a file has no more lines than this, each new one can change how it is read.
const FEW_LINES: u64 = 32;

/// After this many bytes, none can.
const SAMPLE_BYTES: usize = 128 << 10;

/// Bytes that are parsed at a time after a bad record, so that many of them take no longer each.
const CAUTIOUS_BYTES: usize = 1 << 10;

/// How long an open quote can hold back lines that look like rows.
const QUOTE_WAIT: Duration = Duration::from_millis(250);

/// How long lines wait for their format to be clear before the user is told why.
const HEAD_WAIT: Duration = Duration::from_secs(1);

/// Parsers count lines in 32 bits, so those of later chunks are counted from here.
const LAST_FIRST_LINE: u64 = 1 << 30;

pub(super) struct Reader {
    text: Text,
    pub(super) path: PathBuf,
    choice: Option<Choice>,
    /// The text since the head's start that has been consumed, while that is short.
    sample: Option<Vec<u8>>,
    /// The keys that an option names, and that no line has had.
    unseen: Vec<(&'static str, String)>,
    /// The most bytes to parse next.
    window: usize,
    /// Whether the text that there is is of no use without more, and since when it has whole lines.
    needs_more: bool,
    stuck_since: Option<Instant>,
    /// Why there is no choice, and the length of the head that showed so.
    failure: Option<(Error, usize)>,
    /// Why no more will be fetched.
    end: Option<Flow>,
}

impl Reader {
    /// Goes to where `progress` stands. None if the text is not the one that was read up to there.
    /// `choice` is that of an earlier reader. Without it, the same is chosen again.
    pub(super) fn new(
        source: Box<dyn Source>,
        path: &Path,
        progress: &Progress,
        choice: Option<Choice>,
        findings: &mut Findings,
    ) -> Result<Option<Self>> {
        let mut text = Text::new(source, findings.options.encoding);
        let Progress { next, before, head, head_bytes, .. } = *progress;
        let checked = next.bytes.saturating_sub(before.length as u64);
        let consumed = next.bytes.saturating_sub(head.bytes);
        let (mut sample, mut bytes) = (None, Vec::new());
        let sampled = Some(consumed as usize).filter(|_| consumed <= SAMPLE_BYTES as u64);
        let head_bytes = if choice.is_some() { 0 } else { head_bytes };
        if next.bytes > 0 {
            // Its encoding and its line ends show at its start.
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
        let head = Head { bytes: &bytes, path, header: progress.header.as_deref() };
        let chosen = (head_bytes > 0).then(|| head.choose(findings)).transpose();
        Ok(Some(Self {
            text,
            path: path.into(),
            choice: chosen.map_err(|failure| failure.error)?.or(choice),
            sample,
            unseen: Vec::new(),
            window: BLOCK,
            needs_more: false,
            stuck_since: None,
            failure: None,
            end: None,
        }))
    }

    /// Takes the next records, of about `most` bytes. If the file `is_final`, nothing more will be
    /// written to it, so its last line needs no end.
    pub(super) fn step(
        &mut self,
        progress: &mut Progress,
        most: usize,
        is_final: bool,
        findings: &mut Findings,
    ) -> Result<Step<'_>> {
        let window = self.window.min(most);
        let mut flow = Flow::More;
        if self.end.is_none() && (self.needs_more || self.text.rest().len() < window) {
            flow = self.text.fetch(most)?;
            self.end = match flow {
                Flow::Waiting if is_final => Some(Flow::Ended),
                Flow::Ended | Flow::Truncated => Some(flow),
                _ => None,
            };
        }
        if self.skip_junk(progress, findings) {
            return Ok(Step::Busy);
        } else if self.text.rest().is_empty() && self.end.is_some() {
            return self.stop(findings);
        }
        let length = match self.choose(progress, window, findings)? {
            true => self.whole_records(window),
            false => None,
        };
        let Some(length) = length else { return self.without_records(progress, flow, findings) };
        self.window = (2 * self.window).min(BLOCK);
        if let Some(Choice::Spans(tracer)) = self.choice {
            let (bytes, first) = (self.text.rest()[..length].to_vec(), progress.next.lines + 1);
            self.consume(length, progress);
            return Ok(Step::Spans(Lines { tracer, bytes, path: self.path.clone(), first }));
        }
        self.parse(progress, length, findings)
    }

    pub(super) fn into_choice(self) -> Option<Choice> {
        self.choice
    }

    pub(super) fn wait(&mut self, longest: Duration) {
        self.text.wait(longest);
    }

    fn layout(&self) -> Option<&Layout> {
        self.choice.as_ref()?.layout()
    }

    /// Passes over what is not to be parsed. False if there is none.
    fn skip_junk(&mut self, progress: &mut Progress, findings: &mut Findings) -> bool {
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
            // A writer that keeps its place in a file that was emptied leaves a hole there.
            _ if self.choice.is_none() && rest.starts_with(&[0; 4]) => {
                rest.iter().take_while(|&&byte| byte == 0).count()
            }
            _ if line_end.unwrap_or(rest.len()) > limits::FOLLOWED_LINE_BYTES => {
                let limit = limits::FOLLOWED_LINE_BYTES >> 20;
                let message = format!("this line is longer than the limit of {limit} MiB");
                self.bad_line(Error::new(message), progress, findings);
                progress.is_skipping = true;
                return true;
            }
            Some(end) if progress.next.lines - progress.head.lines < title as u64 => end,
            None if self.end == Some(Flow::Truncated) => {
                let error = Error::new("the file was truncated in the middle of this line");
                self.bad_line(error, progress, findings);
                // It is not counted as read, in case a copy of the file has all of it.
                self.text.consume(rest.len());
                return true;
            }
            _ => return false,
        };
        self.consume(length, progress);
        if self.choice.is_none() {
            self.restart_head(progress);
        }
        true
    }

    /// Chooses how to read the file, or does so again if that rests on little. False if it cannot.
    fn choose(
        &mut self,
        progress: &mut Progress,
        window: usize,
        findings: &mut Findings,
    ) -> Result<bool> {
        let Some(sample) = &self.sample else { return Ok(true) };
        let rest = self.text.rest();
        let length = match self.choice {
            None => self.whole_lines(BLOCK),
            Some(_) => self.whole_lines(window.max(SAMPLE_BYTES)),
        };
        let (length, total) = (length.unwrap_or(0), sample.len() + length.unwrap_or(0));
        let has_few = progress.next.lines - progress.head.lines < FEW_LINES;
        let is_due = match (&self.choice, &self.failure) {
            (Some(_), _) => total > progress.head_bytes * if has_few { 1 } else { 2 },
            (None, Some((_, tried))) => total > *tried,
            (None, None) if length == 0 => {
                return refuse_binary(rest, &findings.options).map(|()| false);
            }
            (None, None) => true,
        };
        if is_due && let Err(failure) = self.choose_by(length, progress, findings) {
            match self.choice {
                None if failure.is_final => return Err(failure.error),
                None => self.failure = Some((failure.error, total)),
                Some(_) => {}
            }
        }
        Ok(self.choice.is_some())
    }

    /// Chooses by the sample and the next `length` bytes.
    fn choose_by(
        &mut self,
        length: usize,
        progress: &mut Progress,
        findings: &mut Findings,
    ) -> Result<(), Failure> {
        let bytes =
            [self.sample.as_deref().unwrap_or_default(), &self.text.rest()[..length]].concat();
        let head =
            Head { bytes: &ended(&bytes), path: &self.path, header: progress.header.as_deref() };
        let choice = head.choose(findings)?;
        self.unseen = choice.layout().map(|it| it.schema.unseen.clone()).unwrap_or_default();
        (self.choice, self.failure, progress.head_bytes) = (Some(choice), None, bytes.len());
        Ok(())
    }

    fn whole_lines(&self, window: usize) -> Option<usize> {
        self.cut(window, last_line_end)
    }

    fn whole_records(&self, window: usize) -> Option<usize> {
        let choice = self.choice.as_ref()?;
        self.cut(window, |bytes| choice.last_end(bytes))
    }

    /// Where the last record within `window` ends, or a later one if the first is longer.
    fn cut(&self, mut window: usize, last_end: impl Fn(&[u8]) -> Option<usize>) -> Option<usize> {
        let rest = self.text.rest();
        loop {
            match last_end(&rest[..rest.len().min(window)]) {
                None if window < rest.len() => window *= 2,
                None if self.end == Some(Flow::Ended) => {
                    return last_end(&ended(rest)).map(|_| rest.len());
                }
                end => return end,
            }
        }
    }

    /// Waits for the rest of a record or of a head, unless there is reason to give up on it.
    fn without_records(
        &mut self,
        progress: &mut Progress,
        flow: Flow,
        findings: &mut Findings,
    ) -> Result<Step<'_>> {
        let has_line = first_line_end(self.text.rest()).is_some() || self.end.is_some();
        // The wait counts from the first whole line.
        self.stuck_since = self.stuck_since.or(has_line.then(Instant::now));
        let waited = self.stuck_since.map_or(Duration::ZERO, |since| since.elapsed());
        self.needs_more = true;
        let step = match self.choice {
            _ if !has_line => Step::Waiting { is_timed: false },
            // More may have come while the caller was busy.
            Some(_) => self.in_open_quote(
                if flow == Flow::More { Duration::ZERO } else { waited },
                progress,
                findings,
            ),
            None => self.in_unclear_head(waited, progress, findings)?,
        };
        Ok(if flow == Flow::More { Step::Busy } else { step })
    }

    /// A quote has passed the end of its line. It is a cell of several lines, or a mistake.
    fn in_open_quote(
        &mut self,
        waited: Duration,
        progress: &mut Progress,
        findings: &mut Findings,
    ) -> Step<'static> {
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
            self.bad_line(unclosed_quote(), progress, findings);
            self.consume(length, progress);
            return Step::Busy;
        }
        Step::Waiting { is_timed }
    }

    /// The lines so far do not show how to read the file.
    fn in_unclear_head(
        &mut self,
        waited: Duration,
        progress: &mut Progress,
        findings: &mut Findings,
    ) -> Result<Step<'static>> {
        let rest = self.text.rest();
        if let Some((error, _)) = self.failure.as_ref().filter(|_| !rest.trim_ascii().is_empty()) {
            // A wrong encoding is the likelier cause.
            let error = utf8(&rest[..first_line_end(rest).unwrap_or(0)], 1)
                .err()
                .unwrap_or_else(|| error.clone());
            let error = Place::Chunk { path: &self.path, shift: progress.head.lines }.locate(error);
            let worded =
                |start| Error { message: format!("{start}: {}", error.message), ..error.clone() };
            let lines = breaks(rest) as usize;
            let is_long = lines >= limits::FOLLOWED_HEAD_LINES
                || rest.len() > 2 * limits::FOLLOWED_LINE_BYTES;
            if is_long || self.end.is_some() && findings.until_end {
                return Err(error);
            } else if self.end.is_none() {
                if lines > 1 && waited > HEAD_WAIT {
                    findings.warn(worded("waiting for more lines"));
                }
                return Ok(Step::Waiting { is_timed: lines > 1 && waited <= HEAD_WAIT });
            }
            findings.bad_line(worded("this file is left out"));
        }
        self.consume(rest.len(), progress);
        self.restart_head(progress);
        Ok(Step::Busy)
    }

    /// Parses the next `length` bytes, or those of them that come before a record that is broken.
    fn parse(
        &mut self,
        progress: &mut Progress,
        mut length: usize,
        findings: &mut Findings,
    ) -> Result<Step<'_>> {
        let line = (progress.next.lines - progress.head.lines + 1).min(LAST_FIRST_LINE) as u32;
        let (shift, mut may_choose) =
            (progress.next.lines + 1 - u64::from(line), self.sample.is_some());
        let (table, separators) = loop {
            let (Some(Choice::Table(layout)), bytes) = (&self.choice, &self.text.rest()[..length])
            else {
                return Ok(Step::Busy);
            };
            if progress.next.lines - progress.head.lines < layout.parser.title_lines() as u64 {
                return Ok(Step::Busy);
            }
            let chunk = Chunk { bytes: ended(bytes), line, unfinished: None };
            let needs = |column: &str| findings.selection.needs(column, &layout.schema);
            let error = match layout.parser.table(chunk, &needs) {
                Ok((table, _)) if std::mem::take(&mut may_choose) && layout.has_missed(&table) => {
                    _ = self.choose_by(length, progress, findings);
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
                return Ok(Step::Busy);
            }
            let mut end = start + lines.next().unwrap_or(0);
            // Bad bytes spoil all the lines of their record. A bad quote spoils only its own.
            while error.message == Error::not_utf8().message
                && layout.parser.last_end(&bytes[..end]).is_none()
                && end < length
            {
                end += lines.next().unwrap_or(length - end);
            }
            findings.bad_line(Place::Chunk { path: &self.path, shift }.locate(error));
            self.consume(end, progress);
            return Ok(Step::Busy);
        };
        self.consume(length, progress);
        self.unseen.retain(|(_, name)| table.names().find(name).is_none());
        if progress.next.lines >= limits::FOLLOWED_HEAD_LINES as u64 {
            self.unseen_error().into_iter().for_each(|error| findings.warn(error));
        }
        let Some(Layout { schema, header, .. }) = self.layout() else { return Ok(Step::Busy) };
        let (header, place) = (header.as_deref(), Place::Chunk { path: &self.path, shift });
        Ok(Step::Rows(Box::new(Parsed { table, schema, header, separators, place })))
    }

    fn stop(&self, findings: &Findings) -> Result<Step<'_>> {
        let error = self.unseen_error().filter(|_| findings.until_end);
        error.map_or(Ok(Step::Stopped(self.end.unwrap_or(Flow::Ended))), Err)
    }

    fn unseen_error(&self) -> Option<Error> {
        let ((option, name), layout) = self.unseen.first().zip(self.layout())?;
        Some(not_found(option, name, layout.columns.iter()).in_file(&self.path))
    }

    /// Reports the next line.
    fn bad_line(&self, error: Error, progress: &Progress, findings: &mut Findings) {
        findings.bad_line(
            Place::Chunk { path: &self.path, shift: progress.next.lines }.locate(error.at(1)),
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

    /// Reads what comes next as a file of its own.
    fn restart_head(&mut self, progress: &mut Progress) {
        (progress.head, progress.head_bytes) = (progress.next, 0);
        (self.choice, self.failure, self.sample, self.window) =
            (None, None, Some(Vec::new()), BLOCK);
    }
}

fn first_line_end(bytes: &[u8]) -> Option<usize> {
    memchr::memchr(b'\n', bytes).map(|end| end + 1)
}

/// `bytes` with a line break at their end.
fn ended(bytes: &[u8]) -> Vec<u8> {
    [bytes, if bytes.ends_with(b"\n") { b"" } else { b"\n" }].concat()
}
