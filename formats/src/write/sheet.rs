//! A table of results, for a spreadsheet or a data frame.

use std::borrow::Cow;

/// A table of results, with named and typed columns.
///
/// A column is a function from the index of a row to its cell, so a sheet holds no cells itself.
/// `None` is an empty cell. A column with the name of an earlier one gets a `_` after it.
///
/// ```
/// use spoor_formats::{Sheet, SheetFormat, write_sheet};
///
/// let waits = [("first", Some(1.5)), ("second", None), ("=1+1", Some(f64::INFINITY))];
/// let sheet = Sheet::new(waits.len())
///     .text("case", |row| Some(waits[row].0))
///     .number("seconds", |row| waits[row].1);
///
/// let mut csv = Vec::new();
/// write_sheet(&sheet, SheetFormat::Csv, &mut csv)?;
/// assert_eq!(csv, b"case,seconds\nfirst,1.5\nsecond,\n'=1+1,inf\n");
/// # Ok::<(), spoor_formats::Error>(())
/// ```
#[must_use]
pub struct Sheet<'a> {
    pub(super) rows: usize,
    pub(super) columns: Vec<(String, Column<'a>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SheetFormat {
    Csv,
    Parquet,
}

pub(super) enum Column<'a> {
    Text(Cells<'a, Cow<'a, str>>),
    Integer(Cells<'a, i64>),
    Number(Cells<'a, f64>),
    Truth(Cells<'a, bool>),
}

type Cells<'a, T> = Box<dyn Fn(usize) -> Option<T> + 'a>;

impl<'a> Sheet<'a> {
    /// A sheet with this many rows, and no columns yet.
    pub fn new(rows: usize) -> Self {
        Self { rows, columns: Vec::new() }
    }

    pub fn text<T: Into<Cow<'a, str>>>(
        self,
        name: &str,
        cell: impl Fn(usize) -> Option<T> + 'a,
    ) -> Self {
        self.with(name, Column::Text(Box::new(move |row| cell(row).map(Into::into))))
    }

    pub fn integer(self, name: &str, cell: impl Fn(usize) -> Option<i64> + 'a) -> Self {
        self.with(name, Column::Integer(Box::new(cell)))
    }

    /// A number may be infinite. NaN is an empty cell.
    pub fn number(self, name: &str, cell: impl Fn(usize) -> Option<f64> + 'a) -> Self {
        self.with(name, Column::Number(Box::new(move |row| cell(row).filter(|it| !it.is_nan()))))
    }

    pub fn truth(self, name: &str, cell: impl Fn(usize) -> Option<bool> + 'a) -> Self {
        self.with(name, Column::Truth(Box::new(cell)))
    }

    fn with(mut self, name: &str, column: Column<'a>) -> Self {
        // pandas cannot read a Parquet file in which two columns have one name.
        let mut name = name.to_owned();
        while self.columns.iter().any(|(other, _)| *other == name) {
            name.push('_');
        }
        self.columns.push((name, column));
        self
    }
}
