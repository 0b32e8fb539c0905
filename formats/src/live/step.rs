//! What the reader of a file gives each time that it is asked.

use std::path::PathBuf;

use super::place::Place;
use super::source::Flow;
use crate::readers::spans::Tracer;
use crate::schema::Schema;
use crate::table::Table;

pub(super) enum Step<'a> {
    Rows(Box<Parsed<'a>>),
    Spans(Lines),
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

/// Whole lines of an export of spans.
pub(super) struct Lines {
    pub(super) tracer: Tracer,
    pub(super) bytes: Vec<u8>,
    pub(super) path: PathBuf,
    /// The number of the first.
    pub(super) first: u64,
}
