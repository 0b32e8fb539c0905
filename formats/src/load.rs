//! One pass over the files of a log, each with the reader of its format.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spoor_model::Budget;

use crate::builder::LogBuilder;
use crate::decode::Selection;
use crate::error::{Error, Result};
use crate::format::{Format, Reader};
use crate::open::{
    BLOCK, Binary, Content, DataFile, Files, OpenFile, Opener, ProgressMeter, Source, partitions,
    stem,
};
use crate::options::Options;
use crate::pipeline::Pipeline;
use crate::readers::spans::Spans;
use crate::schema::Shape;

/// A pass with at most this many bytes left after its checkpoint cannot be cancelled. It finishes
/// quickly, and cancelling it would lose the checkpoint.
const SHORT_PASS: u64 = 32 << 20;

/// A group of files that are joined, and so share their cases.
#[derive(Clone, PartialEq)]
enum FileGroup {
    Everything,
    Rotated(PathBuf),
    Dataset,
    Export,
}

pub(crate) struct Loader {
    pipeline: Pipeline,
    /// The format of the first file.
    format: Option<Format>,
    /// The group that the previous file belongs to, and the spans read from that group so far.
    group: Option<FileGroup>,
    spans: Option<Spans>,
    /// Whether a checkpoint is wanted in the file that is being read.
    may_save_copy: bool,
}

/// The state of a pass shortly before the end of the last file. When that file has grown, the next
/// pass can resume from here.
pub(crate) struct Checkpoint {
    pipeline: Box<Pipeline>,
    format: Option<Format>,
    group: Option<FileGroup>,
}

/// The result of a pass.
pub(crate) struct Loaded {
    pub(crate) log: LogBuilder,
    pub(crate) format: Format,
}

impl Checkpoint {
    pub(crate) fn selection(&self) -> &Selection {
        &self.pipeline.selection
    }

    /// How many bytes `files` have after the checkpoint. `None` if they end before it.
    pub(crate) fn bytes_left(&self, files: &Files) -> Option<u64> {
        files.last_length().checked_sub(self.pipeline.resumes_at.as_ref().map_or(0, |it| it.offset))
    }
}

impl Loader {
    pub(crate) fn new(options: Arc<Options>, selection: Selection, budget: &Budget) -> Self {
        let pipeline = Pipeline::new(LogBuilder::new(options, budget.clone()), selection);
        Self { pipeline, format: None, group: None, spans: None, may_save_copy: false }
    }

    /// Reads all the files. If there is a `checkpoint` slot, the pass resumes from the checkpoint
    /// in it, and stores a new checkpoint there.
    pub(crate) fn files(
        mut self,
        files: &Files,
        checkpoint: Option<&mut Option<Checkpoint>>,
    ) -> Result<Loaded> {
        let (Files { root, all }, log) = (files, &mut self.pipeline.log);
        let size =
            all.iter().filter_map(|file| file.path.metadata().ok()).map(|data| data.len()).sum();
        let meter = ProgressMeter::new(&log.budget, size);
        log.in_collection = all.len() > 1 || all[0].path != *root;
        if log.in_collection {
            log.notes.detail("files", all.len().to_string());
        }
        let read = |loader: &mut Self, file: &DataFile| {
            loader.pipeline.partitions = partitions(&file.path, root);
            loader.file(file, &meter).map_err(|error| error.in_file(&file.path))
        };
        let Some(checkpoint) = checkpoint else {
            all.iter().try_for_each(|file| read(&mut self, file))?;
            return self.finish();
        };
        match checkpoint.take() {
            Some(checkpoint) => self.resume(checkpoint, files),
            None => all[..all.len() - 1].iter().try_for_each(|file| read(&mut self, file))?,
        }
        let (format, group) = (self.format, self.group.clone());
        // A last file of only one chunk is reread whole each time, but the files before it need not
        // be.
        if all.len() > 1 && files.last_length() < BLOCK as u64 && self.spans.is_none() {
            self.pipeline.save_copy(None);
        }
        self.may_save_copy = true;
        let outcome = read(&mut self, files.last());
        *checkpoint =
            self.pipeline.copy.take().map(|pipeline| Checkpoint { pipeline, format, group });
        outcome.and_then(|()| self.finish())
    }

    fn resume(&mut self, checkpoint: Checkpoint, files: &Files) {
        let is_short = checkpoint.bytes_left(files).is_some_and(|bytes| bytes <= SHORT_PASS);
        let budget = if is_short { Budget::default() } else { self.pipeline.log.budget.clone() };
        let Checkpoint { pipeline, format, group } = checkpoint;
        (self.pipeline, self.format, self.group) = (*pipeline, format, group);
        self.pipeline.log.budget = budget;
    }

    pub(crate) fn stream(mut self, reader: impl std::io::Read, name: &Path) -> Result<Loaded> {
        self.open(Source::Stream(Box::new(reader)), name, None)?;
        self.finish()
    }

    fn file(&mut self, file: &DataFile, meter: &Arc<ProgressMeter>) -> Result<()> {
        let (handle, rotated) = (File::open(&file.path)?, file.rotated.as_deref());
        if !handle.metadata()?.is_file() {
            return self.open(Source::Stream(Box::new(handle)), &file.path, rotated);
        }
        let open = OpenFile::new(handle, file.extent.get().cloned(), Arc::clone(meter))?;
        file.extent.get_or_init(|| Arc::clone(&open.extent));
        let outcome = self.open(Source::File(&open), &file.path, rotated);
        // A change to the file is reported first, as it would explain a half-written row.
        open.check_unchanged().and(outcome)
    }

    fn open(&mut self, source: Source<'_>, path: &Path, rotated: Option<&Path>) -> Result<()> {
        let (options, budget) =
            (Arc::clone(&self.pipeline.log.options), self.pipeline.log.budget.clone());
        let mut visit = |content: Content<'_>, path: &Path, is_part: bool| {
            self.pipeline.log.in_collection |= is_part;
            self.content(content, path, rotated)
        };
        Opener { options: &options, budget: &budget, visit: &mut visit }.open(source, path)
    }

    fn content(
        &mut self,
        mut content: Content<'_>,
        path: &Path,
        rotated: Option<&Path>,
    ) -> Result<()> {
        let format = match &mut content {
            Content::Binary(binary, _) => Format::of_binary(*binary),
            // A log that has just been rotated has nothing in it yet.
            Content::Text(input) if rotated.is_some() && input.rest().is_empty() => return Ok(()),
            Content::Text(input) => Format::of_text(input, path, &self.pipeline.log.options)?,
        };
        let reader = format.reader()?;
        if self.pipeline.resumes_at.is_none() {
            self.start_file(format, reader, path, rotated)?;
        }
        let pipeline = &mut self.pipeline;
        pipeline.saves_copy = self.may_save_copy
            && matches!(format, Format::Csv | Format::Json | Format::Logfmt | Format::Text);
        match (reader, content) {
            (Reader::Tracer(read), Content::Text(mut input)) => {
                let spans = self.spans.get_or_insert_default();
                spans.start_file(path.into());
                read(&mut input, spans, &mut pipeline.log)?;
            }
            (Reader::Sample(read), Content::Text(mut input)) => {
                read(&mut input, &mut pipeline.log)?
            }
            (Reader::Rows(read) | Reader::Records(read), Content::Text(mut input)) => {
                let outcome = read(&mut input, pipeline);
                pipeline.end_file(outcome)?;
            }
            (Reader::File(_, read), Content::Binary(_, file)) => {
                let outcome = read(file, pipeline);
                pipeline.end_file(outcome)?;
            }
            _ => {
                return Err(Error::new(format!("this file does not start as {format} does"))
                    .hint("copy or download it again"));
            }
        }
        self.format = self.format.or(Format::from_name(self.pipeline.log.format));
        Ok(())
    }

    /// Finishes the previous files, unless this file is joined to them.
    fn start_file(
        &mut self,
        format: Format,
        reader: Reader,
        path: &Path,
        rotated: Option<&Path>,
    ) -> Result<()> {
        let group = match (self.pipeline.log.options.joins_files, reader) {
            (Some(false), _) | (_, Reader::Sample(_)) => None,
            (Some(true), _) => Some(FileGroup::Everything),
            (None, Reader::File(Binary::Parquet, _)) => Some(FileGroup::Dataset),
            // Chrome's spans have no trace id, and each file is a separate run.
            (None, Reader::Tracer(_)) if format != Format::Chrome => Some(FileGroup::Export),
            (None, _) => rotated.map(|log| FileGroup::Rotated(log.into())),
        };
        if !matches!(reader, Reader::Tracer(_)) {
            self.end_spans()?;
        }
        if group.is_none() || group != self.group {
            self.end_group()?;
            self.pipeline.name = stem(rotated.unwrap_or(path));
        }
        // A format that cannot be reread one column at a time is decoded whole.
        let is_deferrable = matches!(reader, Reader::Rows(_) | Reader::File(Binary::Parquet, _));
        if self.format.is_none() && !is_deferrable && !self.pipeline.selection.is_attributes_only {
            self.pipeline.selection = Arc::default();
        }
        self.pipeline.joins_cases_only = group == Some(FileGroup::Dataset);
        (self.group, self.pipeline.shape, self.pipeline.log.format) =
            (group, Shape::default(), format.name());
        self.pipeline.log.start_file(path);
        Ok(())
    }

    /// Converts the spans read so far to rows, now that their parents are known.
    fn end_spans(&mut self) -> Result<()> {
        let Some(spans) = self.spans.take() else { return Ok(()) };
        let pipeline = &mut self.pipeline;
        for (path, tables) in spans.finish(&mut pipeline.log)? {
            pipeline.log.start_file(&path);
            pipeline.shape = Spans::shape(&pipeline.log);
            let outcome = tables.into_iter().try_for_each(|mut table| pipeline.take(&mut table));
            pipeline.end_file(outcome).map_err(|error| error.in_file(&path))?;
        }
        Ok(())
    }

    fn end_group(&mut self) -> Result<()> {
        self.end_spans()?;
        self.pipeline.end_joined().map_err(|error| error.in_file(&self.pipeline.log.notes.path))
    }

    fn finish(mut self) -> Result<Loaded> {
        self.end_group()?;
        let format = self.format.ok_or_else(|| Error::new("the files are empty"))?;
        let Pipeline { mut log, other_lines, .. } = self.pipeline;
        log.notes.other_lines = other_lines;
        if other_lines > 0 {
            log.notes.detail("other lines", other_lines.to_string());
        }
        Ok(Loaded { log, format })
    }
}
