//! Parquet tables with one event per row. Each row group, or part of a large row group, is decoded
//! separately with the Arrow reader.

mod guards;
mod types;

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use guards::{CheckedFile, CheckedPages};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelection};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::reader::Length;
use parquet::file::serialized_reader::SerializedPageReader;
use types::Types;

use super::header::Header;
use crate::error::{Error, Result, shown};
use crate::notes::Notes;
use crate::open::Seekable;
use crate::panics::catch_panic;
use crate::pipeline::{Needs, Pipeline};
use crate::table::Table;

/// How many rows the schema is inferred from.
pub(crate) const FIRST_ROWS: usize = 1 << 10;

/// Limits on the rows and the cells that are decoded at a time.
const ROWS: usize = 1 << 17;
const CELLS: usize = 1 << 22;

/// Memory is reserved for at most this many rows per byte of the file, whatever it declares.
const MOST_ROWS_A_BYTE: f64 = 4.0;

pub(crate) struct File {
    bytes: CheckedFile,
    metadata: ParquetMetaData,
    types: Types,
    /// The indices of the columns that are not lists, and their names.
    leaves: Vec<usize>,
    header: Header,
    partitions: Vec<(String, String)>,
}

/// One row group of a file.
struct Group<'a>(&'a File, &'a RowGroupMetaData);

/// The pages of one column in a [`Group`].
struct Pages(Option<Box<dyn PageReader>>);

pub(crate) fn read(file: Box<dyn Seekable>, pipeline: &mut Pipeline) -> Result<()> {
    let file = Arc::new(File::open(file, &pipeline.partitions, &mut pipeline.log.notes)?);
    pipeline.shape.has_header = true;
    let (file_rows, bytes) = (file.metadata.file_metadata().num_rows() as f64, file.bytes.len());
    let mut first_line = 1u32;
    for (index, group) in file.metadata.row_groups().iter().enumerate() {
        let count = row_count(group)?;
        let mut start = 0;
        while start < count && !file.leaves.is_empty() {
            let needed = file.header.names.iter().filter(|name| pipeline.needs(name)).count();
            let most = if first_line == 1 {
                FIRST_ROWS
            } else {
                (CELLS / needed.max(1)).clamp(FIRST_ROWS, ROWS)
            };
            let (file, rows) = (Arc::clone(&file), start..count.min(start + most));
            let next_line = first_line.saturating_add(rows.len() as u32);
            start = rows.end;
            pipeline.submit(move |needs| guarded(|| file.table(index, rows, first_line, needs)))?;
            if first_line == 1 {
                let all = file_rows.min(MOST_ROWS_A_BYTE * bytes as f64);
                pipeline.reserve(all / f64::from(next_line - 1));
            }
            first_line = next_line;
        }
    }
    match first_line {
        1 => pipeline.take(&mut Table::with_columns(Arc::clone(&file.header.names))),
        _ => Ok(()),
    }
}

impl File {
    /// `partitions` are columns that have one value throughout the file.
    pub(crate) fn open(
        file: Box<dyn Seekable>,
        partitions: &[(String, String)],
        notes: &mut Notes,
    ) -> Result<Self> {
        guarded(|| Self::parse(file, partitions.to_vec(), notes))
    }

    /// Reads up to `most` rows from row `first`, and numbers their lines from 1. The table is empty
    /// only at the end of the file.
    pub(crate) fn rows_from(&self, mut first: u64, most: usize, needs: Needs<'_>) -> Result<Table> {
        for (index, group) in self.metadata.row_groups().iter().enumerate() {
            let count = row_count(group)? as u64;
            if first < count && !self.leaves.is_empty() {
                let rows = first as usize..count.min(first + most as u64) as usize;
                return guarded(|| self.table(index, rows, 1, needs));
            }
            first = first.saturating_sub(count);
        }
        Ok(Table::with_columns(Arc::clone(&self.header.names)))
    }

    fn parse(
        file: Box<dyn Seekable>,
        mut partitions: Vec<(String, String)>,
        notes: &mut Notes,
    ) -> Result<Self> {
        let bytes = CheckedFile::new(file)?;
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&bytes).map_err(refused)?;
        let (mut leaves, mut names) = (Vec::new(), Vec::new());
        for (index, column) in metadata.file_metadata().schema_descr().columns().iter().enumerate()
        {
            if column.max_rep_level() == 0 {
                leaves.push(index);
                names.push(column.path().string());
            } else {
                let message = format!(
                    "the column {} holds lists, and is left out",
                    shown(&column.path().string())
                );
                notes.warn(Error::new(message));
            }
        }
        partitions.retain(|(name, _)| !names.contains(name));
        let types = Types::of(&metadata).map_err(refused)?;
        Ok(Self { bytes, metadata, types, leaves, header: Header::new(names)?, partitions })
    }

    fn table(
        &self,
        group: usize,
        rows: Range<usize>,
        first_line: u32,
        needs: Needs<'_>,
    ) -> Result<Table> {
        let mut columns: Vec<_> =
            self.leaves.iter().copied().zip(self.header.names.iter()).collect();
        let first = columns[0];
        columns.retain(|(_, name)| needs(name));
        // At least one column is read, to verify that the group has the rows that it declares.
        if columns.is_empty() {
            columns.push(first);
        }
        let (Types { schema, fields }, group) =
            (&self.types, Group(self, self.metadata.row_group(group)));
        let mask = ProjectionMask::leaves(schema, columns.iter().map(|column| column.0));
        let levels = parquet_to_arrow_field_levels(schema, mask, Some(fields)).map_err(refused)?;
        let selection = RowSelection::from_consecutive_ranges([rows.clone()].into_iter(), rows.end);
        let reader = ParquetRecordBatchReader::try_new_with_row_groups(
            &levels,
            &group,
            rows.len(),
            Some(selection),
        );
        let batch = reader
            .map_err(refused)?
            .next()
            .transpose()
            .map_err(|error| damaged(&error.to_string()))?;
        let batch = batch
            .filter(|it| it.num_rows() == rows.len())
            .ok_or_else(|| damaged("it lacks rows that it announces"))?;

        let mut table = Table::with_columns(Arc::clone(&self.header.names));
        table.lines = (0..rows.len() as u32).map(|row| first_line.saturating_add(row)).collect();
        for (array, (leaf, name)) in types::leaves(batch.columns()).into_iter().zip(columns) {
            table.set_array(
                name,
                types::spelt(array, &self.metadata.file_metadata().schema_descr().column(leaf)),
            )?;
        }
        for (name, value) in &self.partitions {
            let count = if needs(name) { rows.len() } else { 0 };
            table.set_array(name, Arc::new(StringArray::new_repeated(value, count)) as ArrayRef)?;
        }
        Ok(table)
    }
}

impl RowGroups for Group<'_> {
    fn num_rows(&self) -> usize {
        self.1.num_rows() as usize
    }

    fn column_chunks(&self, column: usize) -> parquet::errors::Result<Box<dyn PageIterator>> {
        let (file, chunk) = (Arc::new(self.0.bytes.clone()), self.1.column(column));
        let pages = Box::new(SerializedPageReader::new(file, chunk, self.num_rows(), None)?);
        let has_levels = chunk.column_descr().max_def_level() > 0;
        Ok(Box::new(Pages(Some(Box::new(CheckedPages { pages, has_levels })))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new([self.1].into_iter())
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.0.metadata
    }
}

impl Iterator for Pages {
    type Item = parquet::errors::Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for Pages {}

fn row_count(group: &RowGroupMetaData) -> Result<usize> {
    usize::try_from(group.num_rows()).map_err(|_| damaged("it has a negative number of rows"))
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_panic(work).unwrap_or_else(|| Err(damaged("a page cannot be decoded")))
}

fn refused(error: ParquetError) -> Error {
    match error.to_string() {
        reason if reason.contains("Disabled feature") || matches!(error, ParquetError::NYI(_)) => {
            Error::new(format!("this Parquet file uses what Spoor cannot read: {reason:.200}"))
                .hint("write it with snappy, gzip, zstd, lz4 or brotli")
        }
        reason => damaged(&reason),
    }
}

fn damaged(reason: &str) -> Error {
    let reason = reason.rsplit("error: ").next().unwrap_or(reason);
    Error::new(format!("this Parquet file is damaged: {reason:.200}"))
}
