//! Reads a finished Parquet file some rows at a time.

use std::path::{Path, PathBuf};

use super::findings::Findings;
use super::place::Place;
use super::position::Progress;
use super::source::Flow;
use super::step::{Parsed, Step};
use crate::error::Result;
use crate::format::Format;
use crate::notes::Notes;
use crate::open::partitions;
use crate::readers::parquet::{FIRST_ROWS, File};
use crate::schema::{Schema, Shape};

/// A cell counts for this many bytes of text.
const CELL_BYTES: usize = 4;

pub(super) struct RowGroups {
    file: File,
    path: PathBuf,
    schema: Schema,
    /// The number of columns that are decoded.
    width: usize,
}

impl RowGroups {
    pub(super) fn new(path: &Path, findings: &mut Findings) -> Result<Self> {
        let (bytes, mut notes) = (Box::new(std::fs::File::open(path)?), Notes::default());
        let file = File::open(bytes, &partitions(path, &findings.root), &mut notes)?;
        let (first, shape) = (
            file.rows_from(0, FIRST_ROWS, &|_| true)?,
            Shape { has_header: true, ..Shape::default() },
        );
        let (schema, first) =
            Schema::choose(first, shape, &findings.options, findings.is_collection, &mut notes)?;
        findings.shared.convention.observe(&first, &schema, &mut notes);
        findings.note_choice(Format::Parquet, notes, path);
        let width = first.names().iter().filter(|it| findings.selection.needs(it, &schema)).count();
        Ok(Self { file, path: path.into(), schema, width })
    }

    /// Takes the next rows, as many as `most` bytes of text would hold. Each counts as a line.
    pub(super) fn step(
        &self,
        progress: &mut Progress,
        most: usize,
        findings: &Findings,
    ) -> Result<Step<'_>> {
        let (count, shift) = (most / (CELL_BYTES * self.width.max(1)), progress.next.lines);
        let needs = |column: &str| findings.selection.needs(column, &self.schema);
        let table = self.file.rows_from(shift, count.max(FIRST_ROWS), &needs)?;
        if table.len() == 0 {
            return Ok(Step::Stopped(Flow::Ended));
        }
        progress.next.lines += table.len() as u64;
        let (schema, place) = (&self.schema, Place::Chunk { path: &self.path, shift });
        Ok(Step::Rows(Box::new(Parsed { table, schema, header: None, separators: 0, place })))
    }
}
