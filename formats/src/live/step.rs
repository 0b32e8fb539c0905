//! What the reader of a file gives each time that it is asked.

use std::path::Path;

use super::source::Flow;
use crate::error::Error;
use crate::schema::Schema;
use crate::table::Table;

pub(super) enum Step<'a> {
    Rows(Box<Parsed<'a>>),
    /// It got on, but without rows.
    Busy,
    /// It needs more text. It may get on without if it is asked again later, as `is_timed` says.
    Waiting {
        is_timed: bool,
    },
    /// It has given all that it has, and the file has ended or been truncated.
    Stopped(Flow),
}

pub(super) struct Parsed<'a> {
    pub(super) table: Table,
    pub(super) schema: &'a Schema,
    pub(super) header: Option<&'a str>,
    /// The lines that end a trace.
    pub(super) separators: u32,
    pub(super) place: Place<'a>,
}

/// Where a chunk is.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) path: &'a Path,
    /// What to add to its line numbers.
    pub(super) shift: u64,
}

impl Place<'_> {
    /// `error`, whose line is one of the chunk's, at its place in the file.
    pub(super) fn locate(self, error: Error) -> Error {
        let error = Error { path: Some(self.path.into()), ..error };
        match error.line.map(|line| self.shift + u64::from(line)) {
            Some(line) if line > u32::MAX.into() => {
                Error { line: None, message: format!("line {line}: {}", error.message), ..error }
            }
            line => Error { line: line.map(|line| line as u32), ..error },
        }
    }
}
