//! Header detection and row checks that text tables and spreadsheets share.

use std::sync::Arc;

use spoor_model::spelling::counted;
use spoor_model::{Names, limits};

use crate::cells::trimmed;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::pipeline::Needs;
use crate::schema::header_score;
use crate::table::Table;

/// The header is looked for among this many rows.
pub(super) const TITLE_ROWS: usize = 50;

pub(super) struct Header {
    /// A unique name for each column.
    pub(super) names: Arc<Names>,
    /// The header's cells as written. Empty if the file has no header.
    cells: Vec<String>,
    /// The number of columns up to the last named column.
    named: usize,
}

/// A row that may be the header.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) index: usize,
    /// How many of the three roles (case, activity and time) the row names.
    pub(super) score: usize,
    /// The number of cells that are not blank.
    pub(super) filled: usize,
}

/// Fills a table with the rows under a header.
pub(super) struct Rows<'a> {
    pub(super) table: Table,
    header: &'a Header,
    /// The columns whose cells are needed.
    kept: Vec<u32>,
    has_short_row: bool,
}

impl Header {
    /// A blank or repeated name gets its column number, but a data frame's index column stays
    /// blank.
    pub(super) fn new(cells: Vec<String>) -> Result<Self> {
        if cells.len() > limits::COLUMNS
            || cells.iter().any(|it| it.len() > limits::COLUMN_NAME_BYTES)
        {
            return Err(Error::too_many_columns());
        }
        let mut names = Names::default();
        for (number, cell) in (1..).zip(&cells) {
            let is_index = matches!(&**cell, "Unnamed: 0" | "__index_level_0__")
                || cell.is_empty() && number == 1;
            let mut name = match &**cell {
                _ if is_index && names.find("").is_none() => String::new(),
                "" => format!("column {number}"),
                _ => cell.clone(),
            };
            while names.find(&name).is_some() {
                name = format!("{name} ({number})");
            }
            names.intern(&name);
        }
        let named = cells.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Ok(Self { names: Arc::new(names), cells, named })
    }

    /// Numbers the columns of a table without a header, given its first `rows`.
    pub(super) fn numbered(rows: &[Vec<String>]) -> Result<Self> {
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let header = Self::new((1..=width).map(|number| format!("c{number}")).collect())?;
        Ok(Self { cells: Vec::new(), named: 0, ..header })
    }

    /// Picks the row that looks most like a header among a file's first `rows`.
    pub(super) fn find(rows: &[Vec<String>], options: &Options) -> Option<Candidate> {
        let candidate = |(index, row): (usize, &Vec<String>)| {
            let filled = row.iter().filter(|cell| !cell.is_empty()).count();
            Candidate {
                index,
                score: header_score(row.iter().map(String::as_str), options),
                filled,
            }
        };
        let all: Vec<_> =
            rows.iter().enumerate().map(candidate).filter(|it| it.filled > 0).collect();
        // One matching name proves little, as an activity can be called "task".
        let named = all.iter().rev().max_by_key(|it| it.score).filter(|it| it.score >= 2);
        let mut widths: Vec<_> = all.iter().map(|it| it.filled).collect();
        widths.sort_unstable();
        let usual = *widths.get(widths.len() / 2)?;
        named
            .or_else(|| all.iter().find(|it| it.filled >= usual || it.score > 0 && it.filled > 1))
            .copied()
    }

    pub(super) fn rows(&self, needs: Needs<'_>) -> Rows<'_> {
        let kept =
            (0..).zip(self.names.iter()).filter(|(_, name)| needs(name)).map(|it| it.0).collect();
        Rows {
            table: Table::with_columns(Arc::clone(&self.names)),
            header: self,
            kept,
            has_short_row: false,
        }
    }
}

impl Rows<'_> {
    /// Adds a row of `count` cells.
    #[inline(always)]
    pub(super) fn add<'c>(&mut self, line: u32, count: usize, cell: impl Fn(usize) -> &'c str) {
        let first = trimmed(cell(0));
        let is_usual = count == self.header.names.len()
            && !first.is_empty()
            && self.header.cells.first().is_none_or(|name| {
                name.as_bytes().first() != first.as_bytes().first() || name != first
            });
        if is_usual || self.is_row(line, (0..count).map(&cell).collect()) {
            self.table.start_row(line);
            for &column in self.kept.iter().take_while(|&&column| (column as usize) < count) {
                self.table.push(column, cell(column as usize));
            }
        }
    }

    /// Decides whether to keep a row that is blank, too long, too short or a repeat of the header.
    #[cold]
    fn is_row(&mut self, line: u32, cells: Vec<&str>) -> bool {
        let (values, width) = (cells.iter().map(|cell| trimmed(cell)), self.header.names.len());
        let mismatch = |hint: &str| {
            let others =
                if self.header.cells.is_empty() { "the first rows have" } else { "the header has" };
            let message =
                format!("this row has {}, and {others} {width}", counted(cells.len(), "cell"));
            Error::new(message).hint(hint).at(line)
        };
        let is_short = cells.len() < self.header.named;
        if values.clone().all(str::is_empty) {
            return false;
        } else if width > 1 && values.clone().eq(&self.header.cells) {
            self.table
                .warnings
                .push(Error::new("this row repeats the header, and is left out").at(line));
            return false;
        } else if values.skip(width).any(|value| !value.is_empty())
            || is_short && !self.has_short_row && self.table.unfinished == Some(line)
        {
            self.table.bad_rows.push(mismatch("put a cell that holds the separator in quotes"));
            return false;
        } else if is_short && !std::mem::replace(&mut self.has_short_row, true) {
            self.table.warnings.push(mismatch("in such rows the last cells are taken to be blank"));
        }
        true
    }
}
