//! A sheet as CSV.

use std::fmt::{Debug, Write as _};
use std::io::{self, Write};

use super::csv_rows::CsvRows;
use super::losses::Losses;
use super::sheet::{Column, Sheet};

pub(super) fn write(sheet: &Sheet<'_>, out: impl Write, losses: &mut Losses) -> io::Result<()> {
    let (mut out, mut buffer) = (CsvRows::new(out), String::new());
    out.row(sheet.columns.iter().map(|(name, _)| name.as_str()))?;
    for row in 0..sheet.rows {
        for (_, column) in &sheet.columns {
            match column {
                Column::Text(cell) => out.cell(&cell(row).unwrap_or_default()),
                Column::Integer(cell) => out.cell(spell(cell(row), &mut buffer)),
                Column::Number(cell) => out.cell(spell(cell(row), &mut buffer)),
                Column::Truth(cell) => out.cell(spell(cell(row), &mut buffer)),
            }?;
        }
        out.end_row()?;
    }
    out.finish(losses)
}

/// `Debug` writes `2.0`, `1e-300` and `inf`, which pandas reads as numbers of one type.
fn spell(value: Option<impl Debug>, buffer: &mut String) -> &str {
    buffer.clear();
    if let Some(value) = value {
        _ = write!(buffer, "{value:?}");
    }
    buffer
}
