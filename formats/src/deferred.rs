//! The columns that were left in a log's files, and are decoded when they are first used.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use spoor_model::{Budget, Deferred, Names, Values};

use crate::decimal::NumberFormat;
use crate::decode::Selection;
use crate::error::{Error, Result};
use crate::load::{Checkpoint, Loaded, Loader};
use crate::open::Files;
use crate::options::Options;

/// The checkpoint of the last pass for deferred columns. All reads of a growing log share it.
pub(crate) type SharedCheckpoint = Arc<Mutex<Option<Checkpoint>>>;

pub(crate) struct DeferredColumns {
    files: Files,
    checkpoint: Option<SharedCheckpoint>,
    options: Arc<Options>,
    convention: NumberFormat,
    pub(crate) names: Names,
    columns: Vec<OnceLock<Decoded>>,
    /// Held while the files are read, so that two threads do not read them for the same column.
    reading: Mutex<()>,
}

#[derive(Debug, Default)]
pub(crate) struct Decoded {
    values: Values,
    /// The question to ask if the column's numbers are ambiguous.
    pub(crate) question: Option<Error>,
    /// The error, if the column could not be read when it was used. The column is then empty.
    failure: Option<Error>,
}

impl DeferredColumns {
    pub(crate) fn new(
        files: Files,
        checkpoint: Option<SharedCheckpoint>,
        options: Arc<Options>,
        convention: NumberFormat,
        names: Names,
    ) -> Self {
        let columns = names.iter().map(|_| OnceLock::new()).collect();
        Self { files, checkpoint, options, convention, names, columns, reading: Mutex::default() }
    }

    pub(crate) fn get(&self, column: usize) -> Option<&Decoded> {
        self.columns[column].get()
    }

    /// Decodes, in one pass, all of these columns that are not decoded yet.
    pub(crate) fn decode(&self, columns: &[usize], budget: &Budget) -> Result<()> {
        let missing =
            || Vec::from_iter(columns.iter().copied().filter(|&it| self.get(it).is_none()));
        if !missing().is_empty() {
            let _reading = self.reading.lock().unwrap_or_else(PoisonError::into_inner);
            Some(missing())
                .filter(|it| !it.is_empty())
                .map_or(Ok(()), |it| self.read(&it, budget))?;
        }
        columns.iter().find_map(|&column| self.get(column)?.failure.clone()).map_or(Ok(()), Err)
    }

    fn read(&self, columns: &[usize], budget: &Budget) -> Result<()> {
        let mut names: Vec<_> = columns.iter().map(|&it| self.names.get(it as u32)).collect();
        // A checkpoint left by a later read of the log is past our files' end, so it is not
        // touched.
        let mut checkpoint = (self.checkpoint.as_ref())
            .map(|shared| shared.lock().unwrap_or_else(PoisonError::into_inner))
            .filter(|it| it.as_ref().is_none_or(|it| it.bytes_left(&self.files).is_some()));
        // Columns that were used before will be used again, so the checkpoint covers them all.
        if let Some(checkpoint) = &mut checkpoint
            && let Some(earlier) = checkpoint.as_ref().map(Checkpoint::selection)
        {
            let has_all = names.iter().all(|name| earlier.has(name));
            names.extend(self.names.iter().filter(|name| earlier.has(name)));
            checkpoint.take_if(|_| !has_all);
        }
        let selection = Selection { is_attributes_only: true, ..Selection::of(&names) };
        let Loaded { mut log, .. } = Loader::new(Arc::clone(&self.options), selection, budget)
            .files(&self.files, checkpoint.as_deref_mut())?;
        for name in names {
            let column = self.names.find(name).expect("the name is from there") as usize;
            if self.get(column).is_some() {
                continue;
            }
            let (values, question) =
                self.convention.normalise(log.columns.remove(name).unwrap_or_default().of_steps);
            let question =
                question.map(|(row, error)| error.at_place(log.traces.place_of_row(row)));
            self.columns[column].get_or_init(|| Decoded { values, question, failure: None });
        }
        Ok(())
    }
}

impl fmt::Debug for DeferredColumns {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("DeferredColumns").field("files", &self.files).finish_non_exhaustive()
    }
}

impl Deferred for DeferredColumns {
    fn prepare(&self, columns: &[usize]) {
        if let Err(error) = self.decode(columns, &Budget::default()) {
            let failed = || Decoded { failure: Some(error.clone()), ..Decoded::default() };
            columns.iter().for_each(|&column| _ = self.columns[column].get_or_init(failed));
        }
    }

    fn values(&self, column: usize) -> &Values {
        if self.get(column).is_none() {
            self.prepare(&[column]);
        }
        &self.columns[column].get_or_init(Decoded::default).values
    }
}
