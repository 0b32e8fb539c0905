//! The updates that following a log produces.

use spoor_model::{Names, Time, Values, ValuesBuilder};

use crate::error::{Error, Warning};

/// The next piece of news about a followed log.
#[derive(Debug)]
pub enum Update {
    /// New rows. The batch may be empty if the time was spent on text without rows.
    Rows(Rows),
    /// A line that cannot be read. It comes after the rows around it.
    BadLine(Error),
    /// Something that happened to the files, or a warning about what they hold.
    Notice(Warning),
    /// No more rows will come for this stream.
    StreamEnded(u32),
    /// Everything written so far has been returned, except spans whose trace is incomplete.
    Quiet,
    /// Nothing more will come. Every stream has ended before this.
    Ended,
}

/// A batch of rows from one file, in file order. Spans and OTLP log records are in time order.
#[derive(Debug, Default)]
pub struct Rows {
    /// Joined files share a stream, and so share their cases and a clock. A stream keeps its number
    /// across restarts. Complete span traces from all files have one separate stream.
    pub stream: u32,
    /// The file's path, for display.
    pub file: String,
    /// Each row's file, if some rows are not from `file`. See [`Self::file_of`].
    pub files: Box<[String]>,
    /// Whether the cases are complete, with no more rows to come. Each case then has its own clock,
    /// and its rows are in time order.
    pub are_complete: bool,
    /// Whether the times are dates, or the stream is a single trace.
    pub has_one_clock: bool,
    /// The earliest time reached by the stream's other files that have unread data, if any do. It
    /// is [`Time::NONE`] while one of those files has had no time yet.
    pub horizon: Option<Time>,
    /// The line number of each row.
    pub lines: Vec<u64>,
    /// The time of each row, or empty if no row has a time.
    pub times: Vec<Time>,
    /// Each row's index into `case_names`. A row that is not a step may have `u32::MAX`.
    pub cases: Vec<u32>,
    pub case_names: Names,
    /// Each row's index into `symbol_names`, or `u32::MAX` for a row that is not a step.
    pub symbols: Vec<u32>,
    /// The propositions of each symbol, as they are written.
    pub symbol_names: Vec<Vec<String>>,
    /// Whether propositions that differ only in letter case count as the same.
    pub ignores_case: bool,
    /// Every attribute that these rows have.
    pub columns: Vec<Column>,
}

/// An attribute of some [`Rows`].
#[derive(Debug)]
pub struct Column {
    pub name: String,
    pub is_of_trace: bool,
    /// The values by row, if the attribute was selected for decoding.
    pub values: Option<Values>,
}

impl Rows {
    /// The file that a row's line is in. The spans of one trace may be in several.
    pub fn file_of(&self, row: usize) -> &str {
        self.files.get(row).unwrap_or(&self.file)
    }

    /// Sorts the rows by time, and then by rank.
    pub(super) fn sort(&mut self, ranks: &[i64]) {
        fn reordered<T: Clone>(column: &[T], order: &[usize]) -> Vec<T> {
            order.iter().filter_map(|&row| column.get(row).cloned()).collect()
        }
        let mut order: Vec<_> = (0..self.lines.len()).collect();
        order.sort_by_key(|&row| (self.times.get(row), ranks.get(row)));
        self.files = reordered(&self.files, &order).into();
        self.lines = reordered(&self.lines, &order);
        self.times = reordered(&self.times, &order);
        self.cases = reordered(&self.cases, &order);
        self.symbols = reordered(&self.symbols, &order);
        for values in self.columns.iter_mut().filter_map(|column| column.values.as_mut()) {
            let mut sorted = ValuesBuilder::with_capacity(values.filled());
            for (row, &old) in (0..).zip(&order) {
                values.get(old as u32).into_iter().for_each(|value| sorted.push(row, value));
            }
            *values = sorted.build();
        }
    }
}
