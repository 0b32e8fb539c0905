//! What following a log gives.

use spoor_model::{Names, Time, Values};

use crate::error::{Error, Warning};

/// The next thing that there is to know about a log.
#[derive(Debug)]
pub enum Update {
    /// There may be none, if all the time went on text that has no rows.
    Rows(Rows),
    /// A line that cannot be read. It comes after the rows around it.
    BadLine(Error),
    /// Something that happened to the files, or a warning about what they hold.
    Notice(Warning),
    /// No more rows will come for this stream.
    StreamEnded(u32),
    /// All that has been written so far has been returned.
    Quiet,
    /// Nothing more will come. Every stream has ended before this.
    Ended,
}

/// Some rows of one file, in the file's order.
#[derive(Debug, Default)]
pub struct Rows {
    /// Files that are joined share a stream, and so their cases and a clock. It keeps its number
    /// across restarts.
    pub stream: u32,
    /// As users should see it.
    pub file: String,
    /// Whether the times are dates, or the stream is a single trace.
    pub has_one_clock: bool,
    /// The earliest time that the stream's other files with unread data have reached, if there are
    /// any. It is [`Time::NONE`] while one of them has given no time yet.
    pub horizon: Option<Time>,
    /// By row.
    pub lines: Vec<u64>,
    /// By row, or empty if none of these rows has a time.
    pub times: Vec<Time>,
    /// By row, an index of `case_names`. A row that is no step may have `u32::MAX`.
    pub cases: Vec<u32>,
    pub case_names: Names,
    /// By row, an index of `symbol_names`, or `u32::MAX` for a row that is no step.
    pub symbols: Vec<u32>,
    /// The propositions of each symbol, as they are written.
    pub symbol_names: Vec<Vec<String>>,
    /// Whether propositions that differ only in letter case are one.
    pub ignores_case: bool,
    /// Every attribute that these rows have.
    pub columns: Vec<Column>,
}

/// An attribute of some [`Rows`].
#[derive(Debug)]
pub struct Column {
    pub name: String,
    pub is_of_trace: bool,
    /// By row, if it is among the attributes to decode.
    pub values: Option<Values>,
}
