//! What a file's reader returns from each call.

use std::path::PathBuf;

use super::line_map::LineMap;
use super::source::ReadStatus;
use crate::readers::spans::Tracer;
use crate::schema::Schema;
use crate::table::Table;

pub(super) enum ReaderOutput<'a> {
    Rows(Box<Parsed<'a>>),
    Spans(Lines),
    /// The reader made progress, but produced no rows.
    Busy,
    /// The reader needs more text. If `is_timed` is set, it may also continue after a timeout.
    Waiting {
        is_timed: bool,
    },
    /// The reader has returned everything, and the file has ended or been truncated.
    Stopped(ReadStatus),
}

pub(super) struct Parsed<'a> {
    pub(super) table: Table,
    pub(super) schema: &'a Schema,
    pub(super) header: Option<&'a str>,
    /// The number of trace separator lines.
    pub(super) separators: u32,
    pub(super) place: LineMap<'a>,
}

/// Whole lines of an export of spans.
pub(super) struct Lines {
    pub(super) tracer: Tracer,
    pub(super) bytes: Vec<u8>,
    pub(super) path: PathBuf,
    /// The number of the first line.
    pub(super) first: u64,
}
