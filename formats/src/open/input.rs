//! Buffers a file's text: decodes it, counts its lines and enforces the size limits.

use std::borrow::Cow;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::bytes::Regex;
use spoor_model::{Budget, limits};

use super::file::{OpenFile, changed};
use crate::error::{Error, Result};

/// How many bytes are read at a time. It is fixed, so that results are the same on every machine.
pub(crate) const BLOCK: usize = 1 << 19;

pub(crate) struct Input<'a> {
    source: Box<dyn Read + 'a>,
    /// The file, unless the text comes from a stream or a container.
    file: Option<&'a OpenFile>,
    /// The offset where the text starts in the file, if the text is not transcoded.
    start: Option<u64>,
    budget: Budget,
    buffer: Vec<u8>,
    consumed: usize,
    /// The number of the line at `buffer[counted]`.
    line: u32,
    counted: usize,
    total_bytes: u64,
    /// Bytes fetched since a record last ended.
    record_bytes: usize,
    is_finished: bool,
    /// Whether a lone carriage return ends the first line, as in Excel's "CSV (Macintosh)".
    returns_end_lines: bool,
}

/// Whole records, which can be decoded apart from the rest of their file.
#[derive(Default)]
pub(crate) struct Chunk {
    /// The text, which ends in a line break.
    pub(crate) bytes: Vec<u8>,
    /// The number of its first line.
    pub(crate) line: u32,
    /// The number of the last line, if that line may still be being written.
    pub(crate) unfinished: Option<u32>,
}

/// The state of an [`Input`] between two chunks. The chunks before it stay the same as the file
/// grows.
#[derive(Clone)]
pub(crate) struct ResumePoint {
    /// How many of the file's bytes had been fetched.
    pub(crate) offset: u64,
    /// The fetched bytes that were not yet part of a chunk.
    rest: Vec<u8>,
    line: u32,
}

impl<'a> Input<'a> {
    /// A byte-order mark overrules `encoding`.
    pub(crate) fn new(
        source: impl Read + 'a,
        encoding: Option<&'static Encoding>,
        file: Option<&'a OpenFile>,
        budget: Budget,
    ) -> Result<Self> {
        let encoding = encoding.filter(|&encoding| encoding != UTF_8);
        let source = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .bom_override(true)
            .build(source);
        let mut input = Self {
            source: Box::new(source),
            file,
            start: file.filter(|_| encoding.is_none()).and_then(OpenFile::utf8_mark),
            budget,
            buffer: Vec::new(),
            consumed: 0,
            line: 1,
            counted: 0,
            total_bytes: 0,
            record_bytes: 0,
            is_finished: false,
            returns_end_lines: false,
        };
        input.grow()?;
        let from_first_end = input.buffer.iter().skip_while(|byte| !b"\r\n".contains(byte));
        input.returns_end_lines = input.buffer.contains(&b'\r')
            && from_first_end.copied().find(|&byte| byte != b'\r') != Some(b'\n');
        input.mend_line_ends(0);
        Ok(input)
    }

    /// What has been fetched and not yet consumed. Formats and headers are detected from this.
    #[inline]
    pub(crate) fn rest(&self) -> &[u8] {
        &self.buffer[self.consumed..]
    }

    /// Whether [`Self::rest`] is all that is left.
    pub(crate) fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Whether a truncated last record may still be being written.
    pub(crate) fn may_be_growing(&self) -> bool {
        self.file.is_some_and(|file| file.is_recent() || file.has_grown())
    }

    /// About how many chunks the file has, if its size is known.
    pub(crate) fn blocks(&self) -> Option<f64> {
        Some(self.file?.length() as f64 / BLOCK as f64)
    }

    /// The line of the next byte.
    pub(crate) fn line(&mut self) -> u32 {
        self.line = self.line.saturating_add(breaks(&self.buffer[self.counted..self.consumed]));
        self.counted = self.consumed;
        self.line
    }

    /// Readers call this after each record. It resets the count that limits a record's length.
    #[inline]
    pub(crate) fn end_record(&mut self) {
        self.record_bytes = 0;
    }

    /// At least doubles [`Self::rest`], so that a long record is scanned only a few times. Returns
    /// false at the end of the input.
    pub(crate) fn grow(&mut self) -> Result<bool> {
        if self.budget.is_cancelled() {
            return Err(Error::cancelled());
        } else if self.is_finished {
            return Ok(false);
        } else if self.total_bytes > limits::DATA_BYTES {
            return Err(Error::too_large());
        } else if self.record_bytes > limits::RECORD_BYTES {
            let limit = limits::RECORD_BYTES >> 20;
            let message =
                format!("a line, row, tag or JSON value is longer than the limit of {limit} MiB");
            return Err(Error::new(message).at(self.line()).hint(
                "look for a quote that is never closed; write a large JSON log as a list, or with an event a line",
            ));
        }
        self.drop_consumed();
        let before = self.buffer.len();
        let wanted = before.min(limits::RECORD_BYTES - self.record_bytes).max(BLOCK);
        self.buffer.reserve(wanted);
        let count = self.source.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)?;
        self.is_finished = count < wanted;
        self.total_bytes += count as u64;
        self.record_bytes += count;
        self.mend_line_ends(before);
        Ok(count > 0)
    }

    /// Reads about one block of whole records. `last_end` finds the end of the last whole record in
    /// some text.
    pub(crate) fn chunk(
        &mut self,
        last_end: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<Chunk>> {
        if self.rest().len() < BLOCK / 2 {
            self.grow()?;
        }
        self.drop_consumed();
        let mut end = last_end(&self.buffer);
        while end.is_none() && self.grow()? {
            end = last_end(&self.buffer);
        }
        let mut unfinished = None;
        let rest = self.buffer.split_off(end.unwrap_or(0));
        let mut bytes = std::mem::replace(&mut self.buffer, rest);
        if self.is_finished && !self.buffer.is_empty() {
            // In a growing file, the text after the last whole record is an unfinished record.
            if !self.file.is_some_and(OpenFile::has_grown) {
                bytes.append(&mut self.buffer);
                if bytes.last() != Some(&b'\n') {
                    let last = self.line.saturating_add(breaks(&bytes));
                    unfinished = self.may_be_growing().then_some(last);
                    bytes.push(b'\n');
                }
            }
            self.buffer.clear();
        }
        let line = self.line;
        self.line = line.saturating_add(breaks(&bytes));
        self.end_record();
        Ok((!bytes.is_empty()).then_some(Chunk { bytes, line, unfinished }))
    }

    /// The point after the last chunk. `None` if the input cannot seek or has reached its end.
    pub(crate) fn resume_point(&self) -> Option<ResumePoint> {
        let offset = self.start.filter(|_| !self.is_finished)? + self.total_bytes;
        Some(ResumePoint { offset, rest: self.buffer.clone(), line: self.line })
    }

    /// Resumes from a point in an earlier read of the same file.
    pub(crate) fn resume_at(
        &mut self,
        ResumePoint { offset, rest, line }: ResumePoint,
    ) -> Result<()> {
        let (file, start) = self.file.zip(self.start).ok_or_else(changed)?;
        let mut source = file.reader();
        source.seek(SeekFrom::Start(offset))?;
        (self.source, self.total_bytes) = (Box::new(source), offset - start);
        (self.buffer, self.consumed, self.counted, self.line) = (rest, 0, 0, line);
        self.end_record();
        Ok(())
    }

    /// Calls `each` with the number and the text of every line that is not blank.
    pub(crate) fn each_line(
        &mut self,
        mut each: impl FnMut(u32, &str) -> Result<()>,
    ) -> Result<()> {
        while let Some(chunk) = self.chunk(last_line_end)? {
            chunk
                .lines()?
                .try_for_each(|(line, text)| each(line, text).map_err(|it| it.at(line)))?;
        }
        Ok(())
    }

    fn drop_consumed(&mut self) {
        self.line();
        self.buffer.drain(..self.consumed);
        (self.consumed, self.counted) = (0, 0);
    }

    fn mend_line_ends(&mut self, from: usize) {
        if self.returns_end_lines {
            self.buffer[from..]
                .iter_mut()
                .filter(|byte| **byte == b'\r')
                .for_each(|it| *it = b'\n');
        }
    }
}

impl Chunk {
    /// Removes terminal colour codes, which the logs of CI jobs often have.
    pub(crate) fn uncoloured(self) -> Self {
        match uncoloured(&self.bytes) {
            Cow::Owned(bytes) => Self { bytes, ..self },
            Cow::Borrowed(_) => self,
        }
    }

    pub(crate) fn text(&self) -> Result<&str> {
        utf8(&self.bytes, self.line)
    }

    /// The number and the text of each line that is not blank.
    pub(crate) fn lines(&self) -> Result<impl Iterator<Item = (u32, &str)>> {
        Ok(self.lines_of(self.text()?))
    }

    /// Like [`Self::lines`], for a caller that already has [`Self::text`].
    #[inline]
    pub(crate) fn lines_of<'t>(&self, text: &'t str) -> impl Iterator<Item = (u32, &'t str)> {
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).zip(0u32..);
        let lines = ends.map(move |(end, index)| {
            let line = &text[std::mem::replace(&mut start, end + 1)..end];
            (self.line.saturating_add(index), line.strip_suffix('\r').unwrap_or(line))
        });
        lines.filter(|(_, text)| !text.trim_ascii_start().is_empty())
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Input<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.rest().is_empty() {
            self.grow().map_err(io::Error::other)?;
        }
        Ok(self.rest())
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.consumed += count;
    }
}

pub(crate) fn uncoloured(text: &[u8]) -> Cow<'_, [u8]> {
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1B\[[0-9;]*[mK]").expect("the expression is valid"));
    CODE.replace_all(text, b"")
}

/// The `last_end` function of [`Input::chunk`] for formats with one record per line.
pub(crate) fn last_line_end(text: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', text).map(|last| last + 1)
}

/// Validates `bytes` as UTF-8. `line` is the number of their first line, for the error.
pub(crate) fn utf8(bytes: &[u8], line: u32) -> Result<&str> {
    str::from_utf8(bytes).map_err(|error| {
        Error::not_utf8().at(line.saturating_add(breaks(&bytes[..error.valid_up_to()])))
    })
}

/// The number of line breaks in `text`.
pub(crate) fn breaks(text: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', text).count() as u32
}

/// The encoding that an XML declaration names. UTF-16 is ignored, as the declaration was readable
/// as ASCII.
pub(super) fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    match quick_xml::Reader::from_reader(start).read_event() {
        Ok(quick_xml::events::Event::Decl(declaration)) => {
            Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
                .filter(|encoding| encoding.is_ascii_compatible())
        }
        _ => None,
    }
}
