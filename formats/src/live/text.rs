//! Buffers the text of a source, and converts it to UTF-8.

use std::time::Duration;

use encoding_rs::{Decoder, Encoding, UTF_8};

use super::source::{ReadStatus, Source};
use crate::error::Result;

/// The most bytes that are read or parsed at a time, unless one record is longer.
pub(super) const BLOCK: usize = 512 << 10;

pub(super) struct Text {
    source: Box<dyn Source>,
    decoding: Decoding,
    buffer: Vec<u8>,
    consumed: usize,
    /// The offset of the next byte in the whole text.
    offset: u64,
    /// Whether a lone carriage return ends the first line, once that is known.
    returns_end_lines: Option<bool>,
}

enum Decoding {
    /// Undecided: the bytes so far may start a byte-order mark, which would override this encoding.
    Open(Option<&'static Encoding>, Vec<u8>),
    /// UTF-8, with the length of the byte-order mark. Each line is validated when it is parsed.
    Utf8(u64),
    Other(Decoder),
}

impl Text {
    pub(super) fn new(source: Box<dyn Source>, encoding: Option<&'static Encoding>) -> Self {
        let decoding = Decoding::Open(encoding, Vec::new());
        Self {
            source,
            decoding,
            buffer: Vec::new(),
            consumed: 0,
            offset: 0,
            returns_end_lines: None,
        }
    }

    /// What has been fetched and not yet consumed.
    pub(super) fn rest(&self) -> &[u8] {
        &self.buffer[self.consumed..]
    }

    pub(super) fn consume(&mut self, count: usize) {
        self.consumed += count;
        self.offset += count as u64;
    }

    /// Adds about `most` bytes to [`Self::rest`], if they are there.
    pub(super) fn fetch(&mut self, most: usize) -> Result<ReadStatus> {
        self.buffer.drain(..std::mem::take(&mut self.consumed));
        let before = self.buffer.len();
        let status = self.source.read(&mut self.buffer, most)?;
        if !matches!(self.decoding, Decoding::Utf8(_)) {
            let bytes = self.buffer.split_off(before);
            self.decode(bytes);
        }
        self.mend_line_ends(before);
        if status != ReadStatus::More {
            // Shrink the buffer, so that an idle file takes little memory.
            self.buffer.shrink_to(2 * self.buffer.len() + (16 << 10));
        }
        Ok(status)
    }

    /// Fetches until [`Self::rest`] has `count` bytes, or there are no more.
    pub(super) fn fetch_at_least(&mut self, count: usize) -> Result<()> {
        while self.rest().len() < count
            && self.fetch(count - self.rest().len())? == ReadStatus::More
        {}
        Ok(())
    }

    /// Skips to `offset`, or to the end if the text is shorter.
    pub(super) fn skip_to(&mut self, offset: u64) -> Result<()> {
        loop {
            self.consume(offset.saturating_sub(self.offset).min(self.rest().len() as u64) as usize);
            if let Decoding::Utf8(mark) = self.decoding
                && self.offset < offset
                && self.source.seek(mark + offset)
            {
                self.offset = offset;
            }
            if self.offset >= offset || self.fetch(BLOCK)? != ReadStatus::More {
                return Ok(());
            }
        }
    }

    pub(super) fn wait(&mut self, longest: Duration) {
        self.source.wait(longest);
    }

    fn decode(&mut self, mut bytes: Vec<u8>) {
        if let Decoding::Open(given, start) = &mut self.decoding {
            start.append(&mut bytes);
            if matches!(start[..], [] | [0xEF | 0xFE | 0xFF] | [0xEF, 0xBB]) {
                return;
            }
            let (encoding, mark) = Encoding::for_bom(start).unwrap_or((given.unwrap_or(UTF_8), 0));
            bytes = start.split_off(mark);
            self.decoding = match encoding == UTF_8 {
                true => Decoding::Utf8(mark as u64),
                false => Decoding::Other(encoding.new_decoder_without_bom_handling()),
            };
        }
        let Decoding::Other(decoder) = &mut self.decoding else { return self.buffer.extend(bytes) };
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        _ = decoder.decode_to_string(&bytes, &mut text, false);
        self.buffer.extend(text.as_bytes());
    }

    fn mend_line_ends(&mut self, mut from: usize) {
        if self.returns_end_lines.is_none()
            && let Some(end) = memchr::memchr2(b'\r', b'\n', &self.buffer)
        {
            let after = self.buffer[end..].iter().find(|&&byte| byte != b'\r');
            (self.returns_end_lines, from) = (after.map(|&byte| byte != b'\n'), 0);
        }
        if self.returns_end_lines == Some(true) {
            self.buffer[from..].iter_mut().filter(|it| **it == b'\r').for_each(|it| *it = b'\n');
        }
    }
}
