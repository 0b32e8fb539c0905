//! A table of results, to a file or to standard output.

use spoor_engine::Fault;
use spoor_formats::{Sheet, SheetFormat};

use super::file::OutputFile;
use super::stdout::Stdout;
use crate::terminal;

/// Writes `sheet` to the file, or to `out` if there is none, and warns of any cell that it changed.
pub(crate) fn write_sheet(
    sheet: &Sheet<'_>,
    format: SheetFormat,
    file: Option<&OutputFile>,
    out: &mut Stdout,
) -> Result<(), Fault> {
    let warnings = match file {
        Some(file) => file.write(|file| Ok(spoor_formats::write_sheet(sheet, format, file)?))?,
        None => spoor_formats::write_sheet(sheet, format, out)?,
    };
    warnings.into_iter().for_each(|warning| terminal::warning(&warning.into()));
    Ok(())
}
