//! A window on a file's text: decoded, counted in lines and held to the limits.

use std::borrow::Cow;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::bytes::Regex;
use spoor_model::{Budget, limits};

use super::file::{OpenFile, changed};
use crate::error::{Error, Result};

/// Bytes read at a time. It is the same on every machine, so that results are.
pub(crate) const BLOCK: usize = 1 << 19;

pub(crate) struct Input<'a> {
    source: Box<dyn Read + 'a>,
    /// Unless the text comes from a stream or out of a container.
    file: Option<&'a OpenFile>,
    /// Where the text starts in that file, if it stands there byte for byte.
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
    /// They end in a line break.
    pub(crate) bytes: Vec<u8>,
    /// The number of its first line.
    pub(crate) line: u32,
    /// The number of its last line, if a writer may still be in the middle of that.
    pub(crate) unfinished: Option<u32>,
}

/// An [`Input`] between two chunks. However its file grows, the chunks before it stay the same.
#[derive(Clone)]
pub(crate) struct Place {
    /// How many of the file's bytes had been fetched.
    pub(crate) offset: u64,
    /// Those of them that were in no chunk yet.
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

    /// What has been fetched and not yet consumed. At first, formats and headers are told from it.
    #[inline]
    pub(crate) fn rest(&self) -> &[u8] {
        &self.buffer[self.consumed..]
    }

    /// Whether [`Self::rest`] is all that is left.
    pub(crate) fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Whether a record that is cut short at the end may be one that is still being written.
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

    /// Readers call this after each record, so that one without an end is refused.
    #[inline]
    pub(crate) fn end_record(&mut self) {
        self.record_bytes = 0;
    }

    /// At least doubles [`Self::rest`], so that a long record is looked at only a few times.
    /// False if there is no more.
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

    /// The next block or so of records. `last_end` finds where the last whole one in some text ends.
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
            // What follows the last whole record of a growing file is half of the next one.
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

    /// Where it is after a chunk, if it can go there again and has not met the file's end.
    pub(crate) fn place(&self) -> Option<Place> {
        let offset = self.start.filter(|_| !self.is_finished)? + self.total_bytes;
        Some(Place { offset, rest: self.buffer.clone(), line: self.line })
    }

    /// Goes on from a place in an earlier reading of the same file.
    pub(crate) fn go_to(&mut self, Place { offset, rest, line }: Place) -> Result<()> {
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
    /// Without a terminal's colour codes, as the logs of CI jobs have them.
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

    /// The same, given its [`Self::text`].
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

/// For [`Input::chunk`], where a record is a line.
pub(crate) fn last_line_end(text: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', text).map(|last| last + 1)
}

/// `bytes`, which start at `line`, as text.
pub(crate) fn utf8(bytes: &[u8], line: u32) -> Result<&str> {
    str::from_utf8(bytes).map_err(|error| {
        Error::not_utf8().at(line.saturating_add(breaks(&bytes[..error.valid_up_to()])))
    })
}

/// The number of line breaks in `text`.
pub(crate) fn breaks(text: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', text).count() as u32
}

/// The encoding that an XML declaration names. One that can be read as ASCII is not UTF-16.
pub(super) fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    match quick_xml::Reader::from_reader(start).read_event() {
        Ok(quick_xml::events::Event::Decl(declaration)) => {
            Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
                .filter(|encoding| encoding.is_ascii_compatible())
        }
        _ => None,
    }
}
