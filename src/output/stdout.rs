//! Standard output.

use std::io::{self, BufWriter, Write};

use anstream::AutoStream;

use crate::ci_log;

/// Standard output. After a broken pipe it discards output, so the exit status is still correct.
///
/// [`Write`] passes data on byte for byte. Text for people goes through [`Self::styled`].
pub(crate) struct Stdout {
    stream: BufWriter<io::Stdout>,
    is_closed: bool,
}

impl Stdout {
    pub(crate) fn new() -> Self {
        Self { stream: BufWriter::new(io::stdout()), is_closed: false }
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Prints styled text, and strips the styles if colour is off. CI commands in it are escaped.
    pub(crate) fn styled(&mut self, text: &str) -> io::Result<()> {
        self.flush()?;
        let result = AutoStream::auto(io::stdout()).write_all(ci_log::escape(text).as_bytes());
        self.unless_closed(result, ())
    }

    pub(crate) fn json(&mut self, value: &serde_json::Value) -> io::Result<()> {
        writeln!(self, "{}", ci_log::escape(&value.to_string()))
    }

    fn unless_closed<T>(&mut self, result: io::Result<T>, otherwise: T) -> io::Result<T> {
        self.is_closed |=
            result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
        if self.is_closed { Ok(otherwise) } else { result }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = if self.is_closed { Ok(0) } else { self.stream.write(bytes) };
        self.unless_closed(result, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.stream.flush();
        self.unless_closed(result, ())
    }
}
