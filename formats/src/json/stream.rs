//! Finds the values of a JSON file. A list is read an element at a time, so it can be of any length.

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

/// Fetches the first value that is no list, and says where it is in [`Input::rest`].
pub(crate) fn first_value(input: &mut Input<'_>) -> Result<Option<Range<usize>>> {
    let is_before = |byte: &&u8| byte.is_ascii_whitespace() || matches!(byte, b'[' | 0x1E);
    let start = input.rest().iter().take_while(is_before).count();
    Ok(fetch_value(input, start)?.ok().map(|length| start..start + length))
}

/// Calls `each` with every value, or with the error of a line that is none. A list of objects or
/// lists stands for its elements, and lacks its end only if it `may_stay_open`. The warning is about
/// a last value that is still being written.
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

/// RFC 7464 puts a record separator before each value, and joined files have a byte-order mark each.
#[inline]
pub(crate) fn without_mark(line: &str) -> &str {
    if line.starts_with('{') {
        line
    } else {
        line.trim_start_matches(['\u{1E}', '\u{FEFF}', ' ', '\t'])
    }
}

/// Whether the second line starts a new value. Then one broken line spoils no other.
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

/// Fetches the value at `start` of [`Input::rest`], and gives its length or what is wrong with it.
fn fetch_value(input: &mut Input<'_>, start: usize) -> Result<Result<usize, serde_json::Error>> {
    loop {
        // A number that is cut off would look malformed, or be another number.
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

/// Values that span lines.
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

    /// Reads a list's elements. It gives an error of its own if the file ends within the list.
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

    /// Reads a value. It gives an error of its own if the file ends within the value.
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

    /// Passes any blank space, and gives the byte after it.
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
