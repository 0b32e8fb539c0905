//! Jobs are work that may be slow. The engine hands each job to its caller, which runs it at once
//! or in the background.

use spoor_dsl::StatementId;
use spoor_model::Budget;

use crate::Key;
use crate::cache::Shared;
use crate::watched::Watched;

/// Decides when slow work runs.
pub trait Scheduler {
    /// Returns the job's result, or `None` if it is not ready. The statements that need the result
    /// then wait for a later run.
    fn schedule(&mut self, job: Job) -> Option<Finished>;

    /// Logs as an earlier run saw them. If such a log has only grown since then, this run ignores
    /// the change, and so asks for the same jobs.
    fn pinned(&self) -> &[Watched] {
        &[]
    }
}

/// Runs every job at once, on the calling thread.
#[derive(Default)]
pub struct Inline(pub Budget);

impl Scheduler for Inline {
    fn schedule(&mut self, job: Job) -> Option<Finished> {
        Some(job.run(self.0.clone()))
    }
}

pub struct Job {
    /// Identifies the result. Every run that needs the same result uses the same key.
    pub key: Key,
    pub kind: JobKind,
    /// A title for progress reports, such as `reading log.csv` or `learning why`.
    pub title: String,
    /// The statement that needs the job.
    pub statement: StatementId,
    /// How many jobs of the same kind the statement needed before this job, including cached jobs.
    pub number: usize,
    pub(crate) work: Box<dyn FnOnce(Budget) -> Shared + Send>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JobKind {
    /// Reads data. If the job is cancelled, its result is an error.
    Read,
    /// Runs a learner or the miner, on its own threads. If the job is cancelled, it returns the
    /// best result so far.
    Learn,
    /// Any other computation. It is usually instant, and Spoor's limits bound its cost.
    Compute,
}

/// A job's result, to give back to the engine.
#[derive(Clone)]
pub struct Finished {
    pub(crate) value: Shared,
    /// False if the job was cancelled. Its result is then used, but never cached.
    pub complete: bool,
}

impl Job {
    /// Runs the job. The `budget` provides cancellation and progress reports; the limit on the work
    /// comes from the job's own options.
    pub fn run(self, budget: Budget) -> Finished {
        let value = (self.work)(budget.clone());
        Finished { value, complete: !budget.is_cancelled() }
    }
}
