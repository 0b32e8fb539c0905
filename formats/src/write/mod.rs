//! Writes trace sets and tables of results, and says what a format cannot hold.

mod csv;
mod csv_rows;
mod fields;
mod losses;
mod sheet;
mod sheet_csv;
mod sheet_parquet;
mod trace;
mod xes;

use std::io::{BufWriter, Write};

use spoor_model::{TraceSet, limits};

use crate::error::{Error, Result, Warning};
use crate::format::Format;
use losses::Losses;
pub use sheet::{Sheet, SheetFormat};

const BUFFER_BYTES: usize = 1 << 16;

/// Writes `traces` in one of [`Format::WRITABLE`]. The warnings say what the format cannot hold.
///
/// # Errors
/// If the format cannot be written, or `out` fails.
pub fn write(traces: &TraceSet, format: Format, out: impl Write) -> Result<Vec<Warning>, Error> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let mut losses = Losses::default();
    match format {
        Format::Csv => csv::write(traces, &mut out, &mut losses)?,
        Format::Xes => xes::write(traces, &mut out, &mut losses)?,
        Format::Trace => trace::write(traces, &mut out, &mut losses)?,
        Format::Spoor => {
            writeln!(out, "traces log {{")?;
            let mut bytes = "traces log {\n}\n".len();
            for line in traces.iter().map(|trace| format!("  {}\n", trace.to_line())) {
                out.write_all(line.as_bytes())?;
                bytes += line.len();
            }
            if bytes > limits::SPEC_BYTES {
                let limit = limits::SPEC_BYTES >> 20;
                let message = format!("the file is past the limit of {limit} MiB for a spec");
                losses.0.push(Error::new(message).hint("write CSV, and `load` that"));
            }
            writeln!(out, "}}")?;
        }
        _ => {
            let names: Vec<_> = Format::WRITABLE.iter().map(|format| format.name()).collect();
            return Err(Error::new(format!("{format} cannot be written"))
                .hint(format!("choose one of {}", names.join(", "))));
        }
    }
    out.flush()?;
    Ok(losses.0)
}

/// Writes `sheet`. The warnings say which cells had to be changed.
///
/// # Errors
/// If `out` fails.
pub fn write_sheet(
    sheet: &Sheet<'_>,
    format: SheetFormat,
    out: impl Write,
) -> Result<Vec<Warning>, Error> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let mut losses = Losses::default();
    match format {
        SheetFormat::Csv => sheet_csv::write(sheet, &mut out, &mut losses)?,
        SheetFormat::Parquet => sheet_parquet::write(sheet, &mut out)?,
    }
    out.flush()?;
    Ok(losses.0)
}
