//! Maps the line numbers of a table to files and lines in the log.

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// How a table's line numbers map to the log's files.
#[derive(Clone, Copy)]
pub(super) enum LineMap<'a> {
    /// All lines are in one file, at their number plus `shift`.
    Chunk { path: &'a Path, shift: u64 },
    /// Line `n` of the table comes from entry `n - 1`.
    Scattered(&'a [Origin]),
}

/// A file and a line in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Origin {
    path: OsString,
    line: u64,
}

impl<'a> LineMap<'a> {
    /// The map for a table whose line 1 is `line` of the file.
    pub(super) fn of_line(path: &'a Path, line: u64) -> Self {
        Self::Chunk { path, shift: line.saturating_sub(1) }
    }

    /// The file and the line that the table's `line` comes from.
    pub(super) fn find(self, line: u32) -> (&'a Path, u64) {
        match self {
            Self::Chunk { path, shift } => (path, shift + u64::from(line)),
            Self::Scattered(origins) => match origins.get(line.saturating_sub(1) as usize) {
                Some(origin) => (Path::new(&origin.path), origin.line),
                None => (Path::new(""), 0),
            },
        }
    }

    /// Replaces the table's line in `error` with the real file and line.
    pub(super) fn locate(self, error: Error) -> Error {
        let (path, line) = self.find(error.line.unwrap_or(1));
        let error = Error { path: Some(path.into()), ..error };
        match error.line.map(|_| line) {
            Some(line) if line > u32::MAX.into() => {
                Error { line: None, message: format!("line {line}: {}", error.message), ..error }
            }
            line => Error { line: line.map(|line| line as u32), ..error },
        }
    }
}

impl Origin {
    pub(super) fn new(path: &Path, line: u64) -> Self {
        Self { path: path.into(), line }
    }

    pub(super) fn place(&self) -> LineMap<'_> {
        LineMap::Scattered(std::slice::from_ref(self))
    }
}
