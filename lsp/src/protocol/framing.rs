//! Cuts a stream of bytes into messages, each with a `Content-Length` header, and writes them.
//!
//! After an error, the reader skips to the next `Content-Length` header. It can find that header
//! even inside a message whose length was wrong, because no line of valid JSON ends like the
//! header.

use std::io::{self, BufRead, Read, Write};

use spoor_model::limits::MESSAGE_BYTES;

/// How many bytes at the end of a line are searched for a header.
const LINE_BYTES: usize = 1024;

/// Yields the body of each message, or the reason why the message could not be read.
pub(super) struct Reader<R> {
    input: R,
    /// The start of the next line, if that has been read already.
    unread: Vec<u8>,
    /// Whether an error has been reported and the next message has not been found yet.
    is_skipping: bool,
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Vec<u8>, String>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.headers()? {
            Ok(length) => self.body(length).map(Ok),
            Err(fault) => {
                self.is_skipping = true;
                Some(Err(fault))
            }
        }
    }
}

impl<R: BufRead> Reader<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, unread: Vec::new(), is_skipping: false }
    }

    /// Reads the headers of a message, and returns the length of its body.
    fn headers(&mut self) -> Option<Result<usize, String>> {
        let (mut length, mut has_headers, mut is_utf8) = (None, false, true);
        loop {
            let line = self.line()?;
            if let Some((before, value)) = line.rsplit_once("content-length:") {
                if !before.is_empty() && !self.is_skipping {
                    self.unread = format!("{line}\n").into();
                    return Some(Err("there is text before the `Content-Length` header".into()));
                }
                (length, self.is_skipping) = (Some(parse_length(value)), false);
            } else if self.is_skipping || (line.is_empty() && !has_headers) {
                continue;
            } else if line.is_empty() {
                break;
            } else if let Some(value) = line.strip_prefix("content-type:") {
                is_utf8 = names_utf8(value);
            } else if !is_header(&line) {
                return Some(Err("expected a header such as `Content-Length: 52`".into()));
            }
            has_headers = true;
        }
        Some(match length {
            None => Err("the message has no `Content-Length` header".into()),
            Some(_) if !is_utf8 => Err("the message's charset must be UTF-8".into()),
            Some(length) => length,
        })
    }

    /// Reads `length` bytes, or fewer if the next message starts before that.
    fn body(&mut self, length: usize) -> Option<Vec<u8>> {
        let (mut input, mut body) = (self.input.by_ref().take(length as u64), Vec::new());
        while input.read_until(b'\n', &mut body).ok()? > 0 && !ends_with_length(&body) {}
        // Every message is a JSON object. This body does not end like an object, so its last line
        // may belong to the next message.
        if !body.trim_ascii_end().ends_with(b"}") {
            (self.unread, self.is_skipping) = (last_line(&body).into(), true);
        }
        Some(body)
    }

    /// The next line, trimmed and in lower case. Of a long line, only the end is kept.
    fn line(&mut self) -> Option<String> {
        let mut line = std::mem::take(&mut self.unread);
        while !line.ends_with(b"\n") {
            line.drain(..line.len().saturating_sub(LINE_BYTES));
            let mut input = self.input.by_ref().take(LINE_BYTES as u64);
            input.read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        }
        Some(normalize(&line))
    }
}

pub(super) fn write(output: &mut impl Write, body: &[u8]) -> io::Result<()> {
    write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
    output.write_all(body)?;
    output.flush()
}

fn parse_length(value: &str) -> Result<usize, String> {
    if !is_number(value) {
        return Err("the `Content-Length` header must be a number of bytes".into());
    }
    let length = value.trim().parse().ok().filter(|&length| length <= MESSAGE_BYTES);
    length.ok_or_else(|| format!("the message is over the limit of {} MiB", MESSAGE_BYTES >> 20))
}

fn names_utf8(content_type: &str) -> bool {
    let charset = content_type.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    charset.is_none_or(|charset| matches!(charset.trim_matches('"'), "utf-8" | "utf8"))
}

fn is_header(line: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    line.split_once(':').is_some_and(|(name, _)| is_name(name))
}

fn is_number(value: &str) -> bool {
    !value.trim().is_empty() && value.trim().chars().all(|c| c.is_ascii_digit())
}

fn ends_with_length(bytes: &[u8]) -> bool {
    let line = normalize(last_line(bytes));
    line.rsplit_once("content-length:").is_some_and(|(_, value)| is_number(value))
}

/// The end of the last line, with its line break if it has one.
fn last_line(bytes: &[u8]) -> &[u8] {
    let end = &bytes[bytes.len().saturating_sub(LINE_BYTES)..];
    end.split_inclusive(|&byte| byte == b'\n').next_back().unwrap_or_default()
}

fn normalize(line: &[u8]) -> String {
    String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase()
}
