//! A sheet as Parquet.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch,
};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::sheet::{Column, Sheet};

/// How many rows are in memory at once.
const BATCH: usize = 8192;

pub(super) fn write(sheet: &Sheet<'_>, mut out: impl Write) -> io::Result<()> {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    // Without Arrow's metadata, a column of text reads back as ordinary strings.
    let options =
        ArrowWriterOptions::new().with_properties(properties).with_skip_arrow_metadata(true);
    // The writer needs an output that is `Send`, so it writes to a buffer.
    let mut writer =
        ArrowWriter::try_new_with_options(Vec::new(), batch(sheet, 0..0)?.schema(), options)?;
    for start in (0..sheet.rows).step_by(BATCH) {
        writer.write(&batch(sheet, start..sheet.rows.min(start + BATCH))?)?;
        out.write_all(&std::mem::take(writer.inner_mut()))?;
    }
    out.write_all(&writer.into_inner()?)
}

fn batch(sheet: &Sheet<'_>, rows: Range<usize>) -> io::Result<RecordBatch> {
    let is_nullable = true;
    let columns =
        sheet.columns.iter().map(|(name, column)| (name, array(column, rows.clone()), is_nullable));
    RecordBatch::try_from_iter_with_nullable(columns).map_err(io::Error::other)
}

fn array(column: &Column<'_>, rows: Range<usize>) -> ArrayRef {
    match column {
        Column::Text(cell) => Arc::new(LargeStringArray::from_iter(rows.map(cell))),
        Column::Integer(cell) => Arc::new(Int64Array::from_iter(rows.map(cell))),
        Column::Number(cell) => Arc::new(Float64Array::from_iter(rows.map(cell))),
        Column::Truth(cell) => Arc::new(BooleanArray::from_iter(rows.map(cell))),
    }
}
