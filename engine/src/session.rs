//! One run's access to the cache and the scheduler.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use hashbrown::HashMap;
use spoor_dsl::syntax::ExprId;
use spoor_dsl::{Diagnostic, FileId, StatementId};
use spoor_model::Budget;

use crate::cache::Shared;
use crate::needed::Needed;
use crate::{Engine, Fault, Job, JobKind, Key, Scheduler, Traces, Watched};

pub(crate) struct Session<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) scheduler: &'a mut dyn Scheduler,
    /// The statement that is being evaluated.
    pub(crate) statement: StatementId,
    /// The results that this run has used. Holding them keeps them in the cache.
    pub(crate) held: Vec<Shared>,
    pub(crate) watched: Vec<Watched>,
    /// Traces with a rule's terms precomputed, keyed by a hash of the traces and the rule.
    pub(crate) prepared: HashMap<Key, Traces>,
    /// The attributes that the spec names. The first `load` computes this.
    pub(crate) needed: Option<Needed>,
    /// Traces that replace the results of some `load` calls.
    pub(crate) given: HashMap<(StatementId, ExprId), Traces>,
    /// How many jobs of each kind each statement has needed.
    job_counts: HashMap<(StatementId, JobKind), usize>,
}

/// Why an evaluation gave no value.
#[derive(Clone)]
pub(crate) enum Halt {
    /// An error that still needs a source position, which the caller adds.
    Fault(Fault),
    /// Errors that already have source positions.
    Errors(Vec<Diagnostic>),
    Waiting(Key),
}

impl<E: Into<Fault>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Fault(error.into())
    }
}

impl Halt {
    /// For work outside any statement, whose jobs finish at once.
    pub(crate) fn into_fault(self) -> Fault {
        if let Self::Fault(fault) = self { fault } else { Fault::bug() }
    }
}

/// Describes a [`Job`].
pub(crate) struct Task {
    pub(crate) kind: JobKind,
    pub(crate) title: String,
    pub(crate) key: Key,
    /// Results with the same slot replace each other among the cache's recent results. For example,
    /// all versions of a file share a slot.
    pub(crate) slot: Key,
}

impl Task {
    pub(crate) fn new(kind: JobKind, title: impl Into<String>, key: Key) -> Self {
        Self { kind, title: title.into(), key, slot: key }
    }
}

impl<'a> Session<'a> {
    pub(crate) fn new(engine: &'a Engine, scheduler: &'a mut dyn Scheduler) -> Self {
        let statement = StatementId { file: FileId::ROOT, index: 0 };
        Self {
            engine,
            scheduler,
            statement,
            held: Vec::new(),
            watched: Vec::new(),
            prepared: HashMap::new(),
            needed: None,
            given: HashMap::new(),
            job_counts: HashMap::new(),
        }
    }

    /// Returns the cached value for `key`, or else computes it now. Use this for quick work.
    pub(crate) fn memo<T: Any + Send + Sync>(
        &mut self,
        key: Key,
        compute: impl FnOnce() -> T,
    ) -> Arc<T> {
        let value = self.engine.cache.get(key).unwrap_or_else(|| {
            let value = Arc::new(compute());
            self.engine.cache.insert(key, &value);
            value
        });
        self.held.push(value.clone());
        value
    }

    /// The value that [`Self::memo`] has cached under `key`, if any.
    pub(crate) fn cached<T: Any + Send + Sync>(&mut self, key: Key) -> Option<Arc<T>> {
        let value = self.engine.cache.get::<T>(key)?;
        self.held.push(value.clone());
        Some(value)
    }

    /// Returns the cached result of the task, or else hands `work` to the scheduler. Use this for
    /// slow work.
    pub(crate) fn job<T: Any + Clone + Send + Sync>(
        &mut self,
        Task { kind, title, key, slot }: Task,
        work: impl FnOnce(Budget) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Halt> {
        let cache = &self.engine.cache;
        let count = self.job_counts.entry((self.statement, kind)).or_default();
        let number = std::mem::replace(count, *count + 1);
        let (result, complete): (Arc<Result<T, Fault>>, _) = match cache.get(key) {
            Some(result) => (result, true),
            None => {
                let job = Job {
                    key,
                    kind,
                    title,
                    statement: self.statement,
                    number,
                    work: Box::new(|budget| Arc::new(catch_panic(|| work(budget)))),
                };
                let finished = self.scheduler.schedule(job).ok_or(Halt::Waiting(key))?;
                let result = finished
                    .value
                    .downcast()
                    .map_err(|_| Fault::new("the scheduler answered with another job's result"))?;
                (result, finished.complete)
            }
        };
        if complete {
            cache.insert(key, &result);
            self.held.push(result.clone());
            if kind != JobKind::Compute {
                cache.keep(slot, kind == JobKind::Read, result.clone());
            }
        }
        Ok(Result::clone(&result)?)
    }
}

/// Catches a panic in `work`, so that only this statement fails.
fn catch_panic<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Fault::bug()))
}
