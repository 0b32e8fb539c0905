//! Finds the values of a JSON file. A list is read one element at a time, so it can be of any
//! length.

use std::io::BufRead;
use std::ops::Range;

use serde_json::value::RawValue;

use super::value::{Document, Kind, Value, malformed};
use crate::error::{Error, Result, Warning};
use crate::open::{Input, last_line_end, utf8};

/// Whether `text` starts as JSON does, and not as a line such as `[INFO] …`.
pub(crate) fn opens_json(text: &[u8]) -> bool {
    match text.trim_ascii_start() {
        [0x1E, ..] => true,
        [b'{' | b'[', rest @ ..] => {
            rest.trim_ascii_start().first().is_none_or(|byte| b"{}[]\"".contains(byte))
        }
        _ => false,
    }
}

/// Buffers the first value that is not a list, and returns its range in [`Input::rest`].
pub(crate) fn first_value(input: &mut Input<'_>) -> Result<Option<Range<usize>>> {
    let is_before = |byte: &&u8| byte.is_ascii_whitespace() || matches!(byte, b'[' | 0x1E);
    let start = input.rest().iter().take_while(is_before).count();
    Ok(fetch_value(input, start)?.ok().map(|length| start..start + length))
}

/// Calls `each` with every value, or with the error of a malformed line. A list of objects or lists
/// is replaced by its elements. Its `]` may be missing only if `may_stay_open` is set. Returns a
/// warning if the last value is still being written.
pub(crate) fn each_value(
    input: &mut Input<'_>,
    may_stay_open: bool,
    mut each: impl FnMut(Result<Value<'_>>) -> Result<()>,
) -> Result<Option<Warning>> {
    let mut visit = |value: Result<Value<'_>>| {
        let line = value.as_ref().map_or(0, |value| value.line());
        each(value).map_err(|error| error.at(line))
    };
    if !has_a_value_a_line(input) {
        return Stream { input, column: 0, may_stay_open }.each(&mut |value| visit(Ok(value)));
    }
    while let Some(chunk) = input.chunk(last_line_end)? {
        for (line, text) in chunk.lines()? {
            match Document::new(without_mark(text), line).whole() {
                Ok(list) if matches!(list.first_kind(), Some(Kind::Object | Kind::Array)) => {
                    list.each_element(|value| visit(Ok(value)))?;
                }
                Err(error) if chunk.unfinished == Some(line) => {
                    return Ok(Some(error.into_unfinished()));
                }
                value => visit(value)?,
            }
        }
    }
    Ok(None)
}

/// Strips what may precede a value: RFC 7464's record separator, or the byte-order mark of a
/// concatenated file.
#[inline]
pub(crate) fn without_mark(line: &str) -> &str {
    if line.starts_with('{') {
        line
    } else {
        line.trim_start_matches(['\u{1E}', '\u{FEFF}', ' ', '\t'])
    }
}

/// Whether the second line starts a new value. If so, a broken line does not affect other lines.
pub(crate) fn has_a_value_a_line(input: &Input<'_>) -> bool {
    let mut lines =
        input.rest().split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    match (lines.next().map(<[u8]>::trim_ascii), lines.next()) {
        (Some([0x1E, ..]), _) => true,
        (Some([b'{', .., last]), Some([b'{', ..])) => !b"[,:".contains(last),
        (Some(first), Some(_)) => serde_json::from_slice::<&RawValue>(first).is_ok(),
        _ => false,
    }
}

/// Buffers the value at offset `start` of [`Input::rest`], and returns its length or its error.
fn fetch_value(input: &mut Input<'_>, start: usize) -> Result<Result<usize, serde_json::Error>> {
    loop {
        // A number at the buffer's end may be truncated, and would be malformed or have another
        // value.
        let rest = &input.rest()[start..];
        let is_number = |byte: &u8| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E');
        let cut = if input.is_finished() {
            0
        } else {
            rest.iter().rev().take_while(|it| is_number(it)).count()
        };
        let mut parser = serde_json::Deserializer::from_slice(&rest[..rest.len() - cut]);
        let outcome = <&RawValue as serde::Deserialize>::deserialize(&mut parser);
        let outcome =
            outcome.map(|raw| raw.get().as_ptr().addr() - rest.as_ptr().addr() + raw.get().len());
        if !outcome.as_ref().is_err_and(serde_json::Error::is_eof) || input.is_finished() {
            return Ok(outcome);
        }
        input.grow()?;
    }
}

/// Reads values that may span several lines.
struct Stream<'i, 'a> {
    input: &'i mut Input<'a>,
    /// The bytes of the current line that have been consumed.
    column: usize,
    may_stay_open: bool,
}

impl Stream<'_, '_> {
    fn each(mut self, each: &mut dyn FnMut(Value<'_>) -> Result<()>) -> Result<Option<Warning>> {
        let mut is_first = true;
        while let Some(first) = self.peek()? {
            let second = self.input.rest()[1..].trim_ascii_start().first();
            let outcome = match first == b'[' && matches!(second, Some(b'{' | b'[' | b']') | None) {
                true => self.list(each)?,
                false => self.value(each)?,
            };
            match outcome {
                Some(error) if first == b'{' && !is_first && self.input.may_be_growing() => {
                    return Ok(Some(error.into_unfinished()));
                }
                Some(error) if self.may_stay_open && first == b'[' => {
                    return Ok(Some(error.into_unfinished()));
                }
                Some(error) => return Err(error),
                None => is_first = false,
            }
        }
        Ok(None)
    }

    /// Reads a list's elements. Returns `Ok(Some(error))` if the file ends inside the list.
    fn list(&mut self, each: &mut dyn FnMut(Value<'_>) -> Result<()>) -> Result<Option<Error>> {
        let (mut before, mut line) = (b'[', self.input.line());
        self.advance(1);
        loop {
            match (before, self.peek()?) {
                (_, None) => {
                    let error =
                        Error::new("this JSON list is cut short: its `]` is missing").at(line);
                    return Ok(Some(error).filter(|_| !self.may_stay_open));
                }
                (_, Some(b']')) if before != b',' || self.may_stay_open => {
                    self.advance(1);
                    return Ok(None);
                }
                (b'[' | b',', _) => {
                    if let Some(error) = self.value(each)? {
                        return Ok(Some(error));
                    }
                    (before, line) = (0, self.input.line());
                }
                (_, Some(b',')) => {
                    before = b',';
                    self.advance(1);
                }
                _ => {
                    let message = format!(
                        "this is not JSON: expected `,` or `]` at column {}",
                        self.column + 1
                    );
                    return Err(Error::new(message).at(self.input.line()));
                }
            }
        }
    }

    /// Reads a value. Returns `Ok(Some(error))` if the file ends inside the value.
    fn value(&mut self, each: &mut dyn FnMut(Value<'_>) -> Result<()>) -> Result<Option<Error>> {
        let (fetched, line) = (fetch_value(self.input, 0)?, self.input.line());
        let length = match fetched {
            Ok(length) => length,
            Err(error) => {
                let rest = self.input.rest();
                let lines = rest.split_inclusive(|&byte| byte == b'\n').take(error.line());
                let part = &rest[..lines.map(<[u8]>::len).sum()];
                let part = if error.is_eof() { "" } else { utf8(part, line)? };
                let worded = malformed(&error, part, line, self.column);
                return if error.is_eof() { Ok(Some(worded)) } else { Err(worded) };
            }
        };
        let text = utf8(&self.input.rest()[..length], line)?;
        each(Document::new(text, line).whole()?)?;
        self.advance(length);
        self.input.end_record();
        Ok(None)
    }

    /// Skips whitespace, and returns the next byte without consuming it.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            self.advance(self.input.rest().len() - self.input.rest().trim_ascii_start().len());
            if !self.input.rest().is_empty() || !self.input.grow()? {
                return Ok(self.input.rest().first().copied());
            }
        }
    }

    fn advance(&mut self, length: usize) {
        let passed = &self.input.rest()[..length];
        self.column =
            memchr::memrchr(b'\n', passed).map_or(self.column + length, |last| length - last - 1);
        self.input.consume(length);
    }
}
