//! A batch of a log's rows, stored by column. Every event reader produces these tables.

mod arrays;

use std::sync::Arc;

pub(crate) use arrays::{Instants, Meaning};
use arrow_array::ArrayRef;
use spoor_model::{Names, Value, Values, ValuesBuilder, limits};

use crate::cells::{composed, trimmed};
use crate::error::{Error, Result, Warning};

/// The code of a row that has no case, activity or other coded value.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Table {
    names: Arc<Names>,
    columns: Vec<Column>,
    /// The line number of each row.
    pub(crate) lines: Vec<u32>,
    /// The kind of each row. Rows past the end of this list are events.
    kinds: Vec<RowKind>,
    /// The number of each row's trace in the file, if the file marks its traces.
    pub(crate) traces: Vec<u32>,
    /// The errors of the records that could not be parsed into rows.
    pub(crate) bad_rows: Vec<Error>,
    pub(crate) warnings: Vec<Warning>,
    /// The number of lines of raw text that are not events.
    pub(crate) other_lines: usize,
    /// The line that may still be being written.
    pub(crate) unfinished: Option<u32>,
    bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RowKind {
    Event,
    /// The row describes a trace, in columns whose names start with `case:`.
    Trace,
    /// The row is not an event, but its time advances the log's clock.
    Clock,
}

enum Column {
    Text(TextColumn),
    Typed(ArrayRef),
}

/// A sparse column of text. The cells that are not blank are concatenated in one string.
#[derive(Default)]
pub(crate) struct TextColumn {
    text: String,
    /// Each cell's row, and where its text ends.
    cells: Vec<(u32, u32)>,
}

/// A dictionary-encoded column: its distinct texts, and each row's index or [`NONE`].
#[derive(Default)]
pub(crate) struct Coded {
    pub(crate) texts: Names,
    pub(crate) codes: Vec<u32>,
}

impl TextColumn {
    /// Rows must be pushed in order. Of two texts for one row, the first that is not blank wins.
    #[inline(always)]
    pub(crate) fn push(&mut self, row: u32, text: &str) {
        let text = trimmed(text);
        if !text.is_empty() && self.cells.last().is_none_or(|&(last, _)| last != row) {
            self.text.push_str(text);
            self.cells.push((row, self.text.len() as u32));
        }
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &str)> + Clone {
        let mut start = 0;
        self.cells.iter().map(move |&(row, end)| {
            (row, &self.text[std::mem::replace(&mut start, end as usize)..end as usize])
        })
    }

    /// The text of a row, which is empty for a blank cell.
    pub(crate) fn get(&self, row: u32) -> &str {
        let Ok(index) = self.cells.binary_search_by_key(&row, |cell| cell.0) else { return "" };
        let start = index.checked_sub(1).map_or(0, |before| self.cells[before].1);
        &self.text[start as usize..self.cells[index].1 as usize]
    }
}

impl Table {
    /// An empty table for a chunk whose last line may be `unfinished`.
    pub(crate) fn new(unfinished: Option<u32>) -> Self {
        Self { unfinished, ..Self::default() }
    }

    pub(crate) fn with_columns(names: Arc<Names>) -> Self {
        let columns = names.iter().map(|_| Column::Text(TextColumn::default())).collect();
        Self { names, columns, ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether the table is large enough that a row-by-row reader should submit it.
    pub(crate) fn is_full(&self) -> bool {
        self.bytes + 8 * self.len() + 256 * self.bad_rows.len() >= 1 << 20
    }

    pub(crate) fn names(&self) -> &Names {
        &self.names
    }

    #[inline]
    pub(crate) fn kind(&self, row: usize) -> RowKind {
        self.kinds.get(row).copied().unwrap_or(RowKind::Event)
    }

    pub(crate) fn has_events(&self) -> bool {
        (0..self.len()).any(|row| self.kind(row) == RowKind::Event)
    }

    pub(crate) fn last_is_event(&self) -> bool {
        self.len() > self.kinds.len()
    }

    /// Moves all rows into a new table. This table keeps its columns if `keeps_columns` is set.
    pub(crate) fn take(&mut self, keeps_columns: bool) -> Self {
        let names = if keeps_columns { Arc::clone(&self.names) } else { Arc::default() };
        std::mem::replace(self, Self::with_columns(names))
    }

    pub(crate) fn set_kind(&mut self, row: usize, kind: RowKind) {
        if kind != self.kind(row) {
            self.kinds.resize(self.kinds.len().max(row + 1), RowKind::Event);
            self.kinds[row] = kind;
        }
    }

    /// The number of the column `name`, which is added if it is new.
    #[inline]
    pub(crate) fn column(&mut self, name: &str) -> Result<u32> {
        self.names.find(name).map_or_else(|| self.add_column(name), Ok)
    }

    /// Like [`Self::column`], but `None` unless the schema `needs` the column. `known` caches that.
    #[inline]
    pub(crate) fn needed_column(
        &mut self,
        name: &str,
        known: &mut Vec<bool>,
        needs: &dyn Fn(&str) -> bool,
    ) -> Result<Option<u32>> {
        let column = self.column(name)?;
        if column as usize == known.len() {
            known.push(needs(name));
        }
        Ok(known[column as usize].then_some(column))
    }

    fn add_column(&mut self, name: &str) -> Result<u32> {
        if self.columns.len() >= limits::COLUMNS || name.len() > limits::COLUMN_NAME_BYTES {
            return Err(Error::too_many_columns());
        }
        self.columns.push(Column::Text(TextColumn::default()));
        Ok(Arc::make_mut(&mut self.names).intern(name))
    }

    /// Starts a row, which is an event unless it is given another kind.
    #[inline]
    pub(crate) fn start_row(&mut self, line: u32) {
        self.lines.push(line);
    }

    /// Starts a row of the trace with this number.
    pub(crate) fn start_row_in(&mut self, trace: u32, kind: RowKind, line: u32) {
        self.set_kind(self.len(), kind);
        self.traces.push(trace);
        self.start_row(line);
    }

    /// Sets a cell of the last row.
    #[inline(always)]
    pub(crate) fn push(&mut self, column: u32, text: &str) {
        if let Column::Text(cells) = &mut self.columns[column as usize] {
            cells.push(self.lines.len() as u32 - 1, text);
            self.bytes += text.len() + 8;
        }
    }

    /// Like [`Self::push`], by column name. It returns an error if the row grows past the size
    /// limit.
    #[inline]
    pub(crate) fn set(&mut self, name: &str, text: &str) -> Result<()> {
        let column = self.column(name)?;
        self.push(column, text);
        if self.bytes > 2 * limits::RECORD_BYTES {
            let limit = limits::RECORD_BYTES >> 20;
            return Err(Error::new(format!("one event or trace is past the limit of {limit} MiB")));
        }
        Ok(())
    }

    /// Sets a whole column, replacing any column of that name.
    pub(crate) fn set_texts(&mut self, name: &str, texts: TextColumn) -> Result<()> {
        let column = self.column(name)?;
        self.columns[column as usize] = Column::Text(texts);
        Ok(())
    }

    /// Like [`Self::set_texts`], with a value for every row.
    pub(crate) fn set_array(&mut self, name: &str, array: ArrayRef) -> Result<()> {
        let column = self.column(name)?;
        self.columns[column as usize] = Column::Typed(array);
        Ok(())
    }

    /// Builds a table from `rows`, which must be sorted and may have repeats.
    pub(crate) fn repeat_rows(mut self, rows: &[u32]) -> Self {
        let pick =
            |all: &[u32]| rows.iter().filter_map(|&row| all.get(row as usize).copied()).collect();
        let repeat = |name| {
            let (old, mut new) = (self.texts(&[name], ""), TextColumn::default());
            for (row, text) in old.iter() {
                let first = rows.partition_point(|&other| other < row);
                let copies = rows[first..].iter().take_while(|&&other| other == row);
                (first as u32..).zip(copies).for_each(|(row, _)| new.push(row, text));
            }
            Column::Text(new)
        };
        self.columns = self.names.iter().map(repeat).collect();
        self.kinds = rows.iter().map(|&row| self.kind(row as usize)).collect();
        Self { lines: pick(&self.lines), traces: pick(&self.traces), ..self }
    }

    /// Calls `each` with every row that has a value in these columns, and with the value as text.
    /// The values of several columns are joined with `joint`.
    #[inline]
    pub(crate) fn each_text(
        &self,
        names: &[impl AsRef<str>],
        joint: &str,
        mut each: impl FnMut(u32, &str),
    ) {
        let joined;
        let column = match (names, self.only(names)) {
            (_, Some(Column::Text(column))) => column,
            (_, Some(Column::Typed(array))) => return arrays::each_text(array, &mut each),
            ([] | [_], None) => return,
            (_, None) => {
                joined = self.joined(names, joint);
                &joined
            }
        };
        column.iter().for_each(|(row, text)| each(row, text));
    }

    /// Collects the output of [`Self::each_text`] into a column.
    pub(crate) fn texts(&self, names: &[impl AsRef<str>], joint: &str) -> TextColumn {
        let mut column = TextColumn::default();
        self.each_text(names, joint, |row, text| column.push(row, text));
        column
    }

    fn joined(&self, names: &[impl AsRef<str>], joint: &str) -> TextColumn {
        let parts: Vec<_> = names.iter().map(|name| self.texts(&[name.as_ref()], "")).collect();
        let mut cells: Vec<_> = parts.iter().map(|part| part.iter().peekable()).collect();
        let (mut column, mut text) = (TextColumn::default(), String::new());
        for row in 0..self.len() as u32 {
            text.clear();
            for (_, part) in cells.iter_mut().filter_map(|cells| cells.next_if(|it| it.0 == row)) {
                text.extend([if text.is_empty() { "" } else { joint }, part]);
            }
            column.push(row, &text);
        }
        column
    }

    /// Dictionary-encodes the values of these columns, joined with `+`.
    pub(crate) fn coded(&self, names: &[impl AsRef<str>]) -> Coded {
        let mut texts = Names::default();
        if let Some(Column::Typed(array)) = self.only(names)
            && let Some(codes) = arrays::codes(array, |text| texts.intern(text), NONE)
        {
            return Coded { texts, codes };
        }
        let mut codes = vec![NONE; self.len()];
        self.each_text(names, "+", |row, text| codes[row as usize] = texts.intern(text));
        Coded { texts, codes }
    }

    /// Decodes a column into attribute values.
    pub(crate) fn values(&self, name: &str) -> Values {
        let count = match self.only(&[name]) {
            Some(Column::Text(column)) => column.cells.len(),
            _ => self.len(),
        };
        let mut values = ValuesBuilder::with_capacity(count);
        if !matches!(self.only(&[name]), Some(Column::Typed(array)) if arrays::values(array, &mut values))
        {
            self.each_text(&[name], "", |row, text| match Value::from(text) {
                Value::Text(text) => values.push(row, Value::Text(&composed(text))),
                number => values.push(row, number),
            });
        }
        values.build()
    }

    /// The column's times, if `names` is a single column of a time type or of 64-bit integers.
    pub(crate) fn instants(&self, names: &[impl AsRef<str>]) -> Option<Instants> {
        if let Column::Typed(array) = self.only(names)? { Instants::of(array) } else { None }
    }

    fn only(&self, names: &[impl AsRef<str>]) -> Option<&Column> {
        let [name] = names else { return None };
        Some(&self.columns[self.names.find(name.as_ref())? as usize])
    }
}

impl<'a> FromIterator<(u32, &'a str)> for TextColumn {
    fn from_iter<I: IntoIterator<Item = (u32, &'a str)>>(cells: I) -> Self {
        let mut column = Self::default();
        cells.into_iter().for_each(|(row, text)| column.push(row, text));
        column
    }
}
