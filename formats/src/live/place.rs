//! Where in a log's files the rows of a table are.

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// What the line numbers of a table stand for.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    /// Lines of one file, once `shift` is added to them.
    Chunk { path: &'a Path, shift: u64 },
    /// These, counted from 1.
    Scattered(&'a [Origin]),
}

/// A line of some file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Origin {
    path: OsString,
    line: u64,
}

impl<'a> Place<'a> {
    /// That of a table whose line 1 is this `line`.
    pub(super) fn of_line(path: &'a Path, line: u64) -> Self {
        Self::Chunk { path, shift: line.saturating_sub(1) }
    }

    /// The file and the line that a table's `line` stands for.
    pub(super) fn find(self, line: u32) -> (&'a Path, u64) {
        match self {
            Self::Chunk { path, shift } => (path, shift + u64::from(line)),
            Self::Scattered(origins) => match origins.get(line.saturating_sub(1) as usize) {
                Some(origin) => (Path::new(&origin.path), origin.line),
                None => (Path::new(""), 0),
            },
        }
    }

    /// `error`, whose line is one of the table's, at its place in the files.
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

    pub(super) fn place(&self) -> Place<'_> {
        Place::Scattered(std::slice::from_ref(self))
    }
}
