//! Writes CSV rows, and escapes cells that a spreadsheet would run as a formula.

use std::io::{self, Write};

use super::losses::Losses;
use crate::cells::is_formula;

pub(super) struct CsvRows<W: Write> {
    writer: csv::Writer<W>,
    /// The number of cells that were escaped with an apostrophe.
    guarded: usize,
}

impl<W: Write> CsvRows<W> {
    pub(super) fn new(out: W) -> Self {
        Self { writer: csv::Writer::from_writer(out), guarded: 0 }
    }

    pub(super) fn row<'a>(&mut self, cells: impl IntoIterator<Item = &'a str>) -> io::Result<()> {
        cells.into_iter().try_for_each(|cell| self.cell(cell))?;
        self.end_row()
    }

    pub(super) fn cell(&mut self, text: &str) -> io::Result<()> {
        if !is_formula(text) {
            return self.writer.write_field(text).map_err(as_io);
        }
        self.guarded += 1;
        self.writer.write_field(format!("'{text}")).map_err(as_io)
    }

    pub(super) fn end_row(&mut self) -> io::Result<()> {
        self.writer.write_record(None::<&[u8]>).map_err(as_io)
    }

    pub(super) fn finish(mut self, losses: &mut Losses) -> io::Result<()> {
        let what = "text that a spreadsheet would run as a formula gets a ' before it";
        losses.note_count(self.guarded, "cell", what);
        self.writer.flush()
    }
}

fn as_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
