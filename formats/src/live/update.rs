//! What following a log gives.

use spoor_model::{Names, Time, Values, ValuesBuilder};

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
    /// All that has been written so far has been returned, but for spans that wait for their trace.
    Quiet,
    /// Nothing more will come. Every stream has ended before this.
    Ended,
}

/// Some rows of one file, in the file's order. Those of spans and of OTLP's log records are in order
/// of time.
#[derive(Debug, Default)]
pub struct Rows {
    /// Files that are joined share a stream, and so their cases and a clock. It keeps its number
    /// across restarts. Whole traces of spans have a stream of their own, whichever files they are from.
    pub stream: u32,
    /// As users should see it.
    pub file: String,
    /// By row, if some rows are from another file than that. See [`Self::file_of`].
    pub files: Box<[String]>,
    /// Whether these rows are all that their cases have. Then the cases have a clock each, and the
    /// rows of each are in order of time.
    pub are_whole: bool,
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

impl Rows {
    /// The file that a row's line is in. The spans of one trace may be in several.
    pub fn file_of(&self, row: usize) -> &str {
        self.files.get(row).unwrap_or(&self.file)
    }

    /// Puts the rows in order of time, and then of rank.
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
