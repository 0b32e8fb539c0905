//! Reads a finished Parquet file in batches of rows.

use std::path::{Path, PathBuf};

use super::context::Context;
use super::line_map::LineMap;
use super::output::{Parsed, ReaderOutput};
use super::position::Progress;
use super::source::ReadStatus;
use crate::error::Result;
use crate::format::Format;
use crate::notes::Notes;
use crate::open::partitions;
use crate::readers::parquet::{FIRST_ROWS, File};
use crate::schema::{Schema, Shape};

/// A cell counts as this many bytes of text.
const CELL_BYTES: usize = 4;

pub(super) struct RowGroups {
    file: File,
    path: PathBuf,
    schema: Schema,
    /// The number of columns that are decoded.
    width: usize,
}

impl RowGroups {
    pub(super) fn new(path: &Path, context: &mut Context) -> Result<Self> {
        let (bytes, mut notes) = (Box::new(std::fs::File::open(path)?), Notes::default());
        let file = File::open(bytes, &partitions(path, &context.root), &mut notes)?;
        let (first, shape) = (
            file.rows_from(0, FIRST_ROWS, &|_| true)?,
            Shape { has_header: true, ..Shape::default() },
        );
        let (schema, first) =
            Schema::choose(first, shape, &context.options, context.is_collection, &mut notes)?;
        context.shared.convention.observe(&first, &schema, &mut notes);
        context.note_plan(Format::Parquet, notes, path);
        let width = first.names().iter().filter(|it| context.selection.needs(it, &schema)).count();
        Ok(Self { file, path: path.into(), schema, width })
    }

    /// Reads the next rows, about as many as `most` bytes of text would hold. Each row counts as a
    /// line.
    pub(super) fn step(
        &self,
        progress: &mut Progress,
        most: usize,
        context: &Context,
    ) -> Result<ReaderOutput<'_>> {
        let (count, shift) = (most / (CELL_BYTES * self.width.max(1)), progress.next.lines);
        let needs = |column: &str| context.selection.needs(column, &self.schema);
        let table = self.file.rows_from(shift, count.max(FIRST_ROWS), &needs)?;
        if table.len() == 0 {
            return Ok(ReaderOutput::Stopped(ReadStatus::Ended));
        }
        progress.next.lines += table.len() as u64;
        let (schema, place) = (&self.schema, LineMap::Chunk { path: &self.path, shift });
        Ok(ReaderOutput::Rows(Box::new(Parsed {
            table,
            schema,
            header: None,
            separators: 0,
            place,
        })))
    }
}
