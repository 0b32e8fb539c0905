//! The columns that were left in a log's files, and are decoded when they are first used.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use spoor_model::{Budget, Deferred, Names, Values};

use crate::decimal::Convention;
use crate::decode::Selection;
use crate::error::{Error, Result};
use crate::load::{Files, Loaded, Loader};
use crate::options::Options;

#[derive(Debug)]
pub(crate) struct DeferredColumns {
    files: Files,
    options: Arc<Options>,
    convention: Convention,
    pub(crate) names: Names,
    columns: Vec<OnceLock<Decoded>>,
    /// Held while the files are read, so that two threads do not read them for the same column.
    reading: Mutex<()>,
}

#[derive(Debug, Default)]
pub(crate) struct Decoded {
    values: Values,
    /// What its numbers leave open.
    pub(crate) question: Option<Error>,
    /// Why it could not be read when it was used. It then has no values.
    failure: Option<Error>,
}

impl DeferredColumns {
    pub(crate) fn new(
        files: Files,
        options: Arc<Options>,
        convention: Convention,
        names: Names,
    ) -> Self {
        let columns = names.iter().map(|_| OnceLock::new()).collect();
        Self { files, options, convention, names, columns, reading: Mutex::default() }
    }

    pub(crate) fn get(&self, column: usize) -> Option<&Decoded> {
        self.columns[column].get()
    }

    /// Decodes those of these columns that are not yet, in one pass.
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
        let names: Vec<_> = columns.iter().map(|&column| self.names.get(column as u32)).collect();
        let selection = Selection { is_attributes_only: true, ..Selection::of(&names) };
        let Loaded { mut log, .. } =
            Loader::new(Arc::clone(&self.options), selection, budget).files(&self.files)?;
        for (&column, name) in columns.iter().zip(names) {
            let (values, question) =
                self.convention.settle(log.columns.remove(name).unwrap_or_default().of_steps);
            let question =
                question.map(|(row, error)| error.at_place(log.traces.place_of_row(row)));
            self.columns[column].get_or_init(|| Decoded { values, question, failure: None });
        }
        Ok(())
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
