//! Runs a file's rows through the stages of reading. The first rows determine the schema, the rest
//! are decoded in parallel, and all are assembled in file order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use rayon::{ThreadPool, ThreadPoolBuilder};
use spoor_model::{Names, Values, limits};

use crate::assemble::{self, Assembler};
use crate::builder::LogBuilder;
use crate::decode::{Batch, Selection, decode};
use crate::error::{Error, Result};
use crate::open::{Chunk, Input, ResumePoint};
use crate::schema::{Cases, Schema, Shape, not_found};
use crate::table::Table;

/// How many rows may be buffered in wait for a first event before the schema must be chosen.
const WAITING_ROWS: usize = 5_000_000;

/// Says whether a reader must parse the cells of a column.
pub(crate) type Needs<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Clone)]
pub(crate) struct Pipeline {
    pub(crate) log: LogBuilder,
    /// A reader sets this before it submits its first rows.
    pub(crate) shape: Shape,
    /// Columns that have one value throughout the file.
    pub(crate) partitions: Vec<(String, String)>,
    /// The name of the trace that the joined files form if they have no cases.
    pub(crate) name: String,
    /// Whether a file without cases is a separate trace, even if it is joined to the previous file.
    pub(crate) joins_cases_only: bool,
    pub(crate) selection: Arc<Selection>,
    pub(crate) other_lines: usize,
    /// How many trace separator lines the raw text has had so far.
    pub(crate) separators: u32,
    /// Where to resume in the file, if this pipeline is a checkpoint from an earlier read.
    pub(crate) resumes_at: Option<ResumePoint>,
    /// Whether to save a copy of the pipeline before the file's last chunk, and the saved copy.
    pub(crate) saves_copy: bool,
    pub(crate) copy: Option<Box<Self>>,
    schema: Option<Arc<Schema>>,
    /// The keys in [`Schema::unseen`] that are still unseen, and the keys of the first rows.
    unseen: (Vec<(&'static str, String)>, Names),
    /// How many rows the schema was inferred from.
    first_rows: u32,
    assembler: Option<Assembler>,
    /// The case ids of the files before the current group of joined files.
    ids: Names,
    workers: Workers,
}

#[derive(Default)]
struct Workers {
    /// The batches that are being decoded, in order.
    pending: VecDeque<Receiver<Result<Batch>>>,
    /// A private pool, since a thread of the global pool may be waiting for a column to be decoded.
    pool: Option<ThreadPool>,
}

/// A pipeline is copied only while no batch is pending, and the copy starts its own threads.
impl Clone for Workers {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Pipeline {
    pub(crate) fn new(log: LogBuilder, selection: Selection) -> Self {
        Self {
            log,
            shape: Shape::default(),
            partitions: Vec::new(),
            name: String::new(),
            joins_cases_only: false,
            selection: Arc::new(selection),
            other_lines: 0,
            separators: 0,
            resumes_at: None,
            saves_copy: false,
            copy: None,
            schema: None,
            unseen: Default::default(),
            first_rows: 0,
            assembler: None,
            ids: Names::default(),
            workers: Workers::default(),
        }
    }

    /// Submits the file's next rows. `parse` produces them, and may run on any thread.
    pub(crate) fn submit(
        &mut self,
        parse: impl FnOnce(Needs<'_>) -> Result<Table> + Send + 'static,
    ) -> Result<()> {
        let Some(schema) = self.schema.clone() else { return self.start(parse(&|_| true)?) };
        let (selection, (sender, receiver)) = (Arc::clone(&self.selection), sync_channel(1));
        let pool = self.workers.pool()?;
        pool.spawn(move || {
            let table = parse(&|column| selection.needs(column, &schema));
            _ = sender.send(
                table.and_then(|table| Ok(decode(schema.reshape(table)?, &schema, &selection))),
            );
        });
        // This is enough batches to keep every thread busy, and few enough to take little memory.
        let room = pool.current_num_threads() + 1;
        self.workers.pending.push_back(receiver);
        self.drain(room)
    }

    /// Reserves memory for about `times` times as many rows as the file's first batch had.
    pub(crate) fn reserve(&mut self, times: f64) {
        let rows = (f64::from(self.first_rows) * times).min(limits::STEPS as f64) as usize;
        self.assembler.iter_mut().for_each(|assembler| assembler.reserve(rows));
        let is_dense = |values: &&mut Values| 2 * values.filled() > self.first_rows as usize;
        let columns = self.log.columns.values_mut().map(|column| &mut column.of_steps);
        columns.filter(is_dense).for_each(|values| values.reserve(rows));
    }

    /// Submits the rest of `input`, one chunk at a time. `last_end` finds the end of the last whole
    /// record in some text. `parse` parses a chunk, and may run on any thread.
    pub(crate) fn submit_chunks(
        &mut self,
        input: &mut Input<'_>,
        last_end: impl Fn(&[u8]) -> Option<usize>,
        parse: impl Fn(&Chunk, Needs<'_>) -> Result<Table> + Send + Sync + 'static,
    ) -> Result<()> {
        let parse = Arc::new(parse);
        while let Some(chunk) = self.next_chunk(input, &last_end)? {
            let (parse, is_first) = (Arc::clone(&parse), self.schema.is_none());
            self.submit(move |needs| parse(&chunk, needs))?;
            if let Some(blocks) = input.blocks().filter(|&blocks| is_first && blocks > 1.0) {
                self.reserve(1.25 * blocks);
            }
        }
        Ok(())
    }

    /// Calls [`Input::chunk`], for a reader that keeps no state between chunks. A later read of the
    /// file can therefore resume between any two chunks.
    pub(crate) fn next_chunk(
        &mut self,
        input: &mut Input<'_>,
        last_end: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<Chunk>> {
        self.resumes_at.take().map_or(Ok(()), |point| input.resume_at(point))?;
        let before =
            (self.saves_copy && self.schema.is_some()).then(|| input.resume_point()).flatten();
        let chunk = input.chunk(last_end)?;
        // The last chunk will change when the file grows, so the copy is made without it.
        if before.is_some() && input.is_finished() {
            self.drain(0)?;
            self.save_copy(before);
        }
        Ok(chunk)
    }

    /// Saves a copy of the pipeline that resumes at `resumes_at`, if there is enough memory.
    pub(crate) fn save_copy(&mut self, resumes_at: Option<ResumePoint>) {
        self.copy = None;
        if self.log.has_room_for(2) {
            // The original is saved rather than the clone, since its columns have room to grow.
            let clone = self.clone();
            let original = std::mem::replace(self, clone);
            self.copy =
                Some(Box::new(Self { resumes_at, workers: Workers::default(), ..original }));
        }
    }

    /// Whether the cells of this column are needed in the next rows.
    pub(crate) fn needs(&self, column: &str) -> bool {
        self.schema.as_ref().is_none_or(|schema| self.selection.needs(column, schema))
    }

    /// Submits the rows of `table` if it is full. This is for readers that add one row at a time.
    pub(crate) fn take_if_full(&mut self, table: &mut Table) -> Result<()> {
        let has_sample = || table.last_is_event() || table.len() > WAITING_ROWS;
        if table.is_full() && (self.schema.is_some() || has_sample()) {
            self.take(table)
        } else {
            Ok(())
        }
    }

    /// Submits the rows of `table`, which keeps its columns.
    pub(crate) fn take(&mut self, table: &mut Table) -> Result<()> {
        let rows = table.take(self.shape.has_header);
        self.submit(|_| Ok(rows))
    }

    /// Waits for the file's last batches. Their errors are reported before the reader's `outcome`.
    pub(crate) fn end_file(&mut self, outcome: Result<()>) -> Result<()> {
        self.drain(0).and(outcome)?;
        if self.schema.is_none() {
            self.start(Table::default())?;
        }
        self.schema = None;
        match std::mem::take(&mut self.unseen) {
            (unseen, keys) if !unseen.is_empty() => {
                Err(not_found(unseen[0].0, &unseen[0].1, keys.iter()))
            }
            _ => Ok(()),
        }
    }

    /// Builds traces from the files that were read since the last call.
    pub(crate) fn end_joined(&mut self) -> Result<()> {
        let is_question = self.log.in_collection && self.log.options.joins_files.is_none();
        let ids = is_question.then_some(&mut self.ids);
        self.assembler.take().map_or(Ok(()), |assembler| assembler.finish(ids, &mut self.log))
    }

    fn start(&mut self, first: Table) -> Result<()> {
        let log = &mut self.log;
        let (schema, table) = Schema::choose(
            first,
            self.shape.clone(),
            &log.options,
            log.in_collection,
            &mut log.notes,
        )?;
        log.convention.observe(&table, &schema, &mut log.notes);
        if self.joins_cases_only && matches!(schema.cases, Cases::File) {
            self.name = crate::open::stem(&log.notes.path);
            self.end_joined()?;
        }
        let log = &mut self.log;
        if !self.selection.is_attributes_only {
            self.unseen = (schema.unseen.clone(), table.names().clone());
            let new = || Assembler::new(self.name.clone(), log);
            self.assembler.get_or_insert_with(new).start_file(&schema, log)?;
        }
        self.first_rows = table.len() as u32;
        let batch = decode(table, &schema, &self.selection);
        self.schema = Some(Arc::new(schema));
        self.add(batch)
    }

    /// Assembles batches until only `room` are pending.
    fn drain(&mut self, room: usize) -> Result<()> {
        while self.workers.pending.len() > room
            && let Some(receiver) = self.workers.pending.pop_front()
        {
            let failed = || {
                Error::new("Spoor failed on this file")
                    .hint("that is a bug in Spoor; please report it")
            };
            let batch = receiver.recv().unwrap_or_else(|_| Err(failed()));
            batch
                .and_then(|batch| self.add(batch))
                .inspect_err(|_| self.workers.pending.clear())?;
        }
        Ok(())
    }

    fn add(&mut self, mut batch: Batch) -> Result<()> {
        self.log.check_cancelled()?;
        let (Some(assembler), Some(schema)) = (&mut self.assembler, &self.schema) else {
            return assemble::add_rows(&batch, &mut self.log);
        };
        let notes = &mut self.log.notes;
        batch.bad_rows.drain(..).try_for_each(|error| notes.bad_row(error))?;
        batch.warnings.drain(..).for_each(|warning| notes.warn(warning));
        self.other_lines += batch.other_lines;
        self.unseen.0.retain(|(_, name)| !batch.seen.contains(name));
        assembler.add(batch, schema, &mut self.log)
    }
}

impl Workers {
    fn pool(&mut self) -> Result<&ThreadPool> {
        // A thread that panics never sends its batch, and `drain` reports that.
        let builder =
            ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).panic_handler(drop);
        let pool = self.pool.take().map_or_else(|| builder.build(), Ok);
        Ok(self
            .pool
            .insert(pool.map_err(|error| Error::new(format!("cannot start threads: {error}")))?))
    }
}
