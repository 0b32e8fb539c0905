//! Where results go: standard output, or a file that is replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::AutoStream;
use spoor_engine::{Fault, describe};
use spoor_model::Budget;

use crate::failure::Result;
use crate::terminal;

/// Standard output. Once its reader has gone it drops what it gets, so the exit status stays true.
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

    /// Prints text with styles in it, and drops those unless they are wanted.
    pub(crate) fn styled(&mut self, text: &str) -> io::Result<()> {
        self.flush()?;
        let result = AutoStream::auto(io::stdout()).write_all(text.as_bytes());
        self.unless_closed(result, ())
    }

    pub(crate) fn json(&mut self, value: &serde_json::Value) -> io::Result<()> {
        writeln!(self, "{value}")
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

pub(crate) fn save(path: &Path, text: &str) -> Result<()> {
    write_file(path, |file| {
        file.write_all(text.as_bytes()).map_err(|error| Fault::new(describe(&error)))
    })
}

/// Has `fill` write a new file beside `path`, and then moves that into place.
pub(crate) fn write_file<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> std::result::Result<T, Fault>,
) -> Result<T> {
    let failed = |cause: String| Fault::new(format!("cannot write it: {cause}")).in_file(path);
    let io_failed = |error: io::Error| failed(describe(&error));
    let fill = |file: &File, budget| {
        let mut writer = BufWriter::new(Cancellable(file, budget));
        let value = fill(&mut writer)
            .map_err(|fault| Fault { hint: fault.hint, ..failed(fault.message) })?;
        writer.flush().map(|()| value).map_err(io_failed)
    };
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Ok(fill(&File::create(path).map_err(io_failed)?, Budget::default())?);
    }
    // A link keeps pointing at the file that it named.
    let target =
        fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(io_failed)?;
    Ok(terminal::interruptible(|budget| {
        let create = |path: &Path| File::create_new(path);
        let draft = tempfile::Builder::new()
            .make_in(target.parent().unwrap_or(&target), create)
            .map_err(io_failed)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions()).map_err(io_failed)?;
        }
        let value = fill(draft.as_file(), budget)?;
        draft.as_file().sync_all().map_err(io_failed)?;
        draft.persist(&target).map(|_| value).map_err(|error| io_failed(error.error))
    })?)
}

/// Turns Ctrl-C into an error, so that the draft is removed.
struct Cancellable<'a>(&'a File, Budget);

impl Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.is_cancelled() {
            Err(io::Error::other("interrupted"))
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
