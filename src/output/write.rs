//! Writes to a command's output file, or to standard output if it has none.

use std::io::Write;

use spoor_formats::{Error, Sheet, SheetFormat};

use super::file::OutputFile;
use super::stdout::Stdout;
use crate::failure::Result;
use crate::terminal;

pub(crate) fn write_text(text: &str, file: Option<&OutputFile>, out: &mut Stdout) -> Result<()> {
    match file {
        Some(file) => file.save(text)?,
        None => out.write_all(text.as_bytes())?,
    }
    Ok(())
}

pub(crate) fn write_sheet(
    sheet: &Sheet<'_>,
    format: SheetFormat,
    file: Option<&OutputFile>,
    out: &mut Stdout,
) -> Result<()> {
    write_data(file, out, |to| spoor_formats::write_sheet(sheet, format, to))
}

/// Lets `fill` write the data, and prints its warnings about what it changed or left out.
pub(crate) fn write_data(
    file: Option<&OutputFile>,
    out: &mut Stdout,
    fill: impl FnOnce(&mut dyn Write) -> std::result::Result<Vec<Error>, Error>,
) -> Result<()> {
    let fill = |to: &mut dyn Write| Ok(fill(to)?);
    let warnings = match file {
        Some(file) => file.write(fill)?,
        None => fill(out)?,
    };
    warnings.into_iter().for_each(|warning| terminal::warning(&warning.into()));
    Ok(())
}
