//! Work that may be slow. The engine hands it to its caller, who runs it now or in the background.

use spoor_dsl::StatementId;
use spoor_model::Budget;

use crate::Key;
use crate::cache::Shared;
use crate::watched::Watched;

/// Decides when slow work runs.
pub trait Scheduler {
    /// The job's result, or `None` if it is not there yet. What needs it then waits for a later run.
    fn schedule(&mut self, job: Job) -> Option<Finished>;

    /// Logs as an earlier run saw them. If one has only grown since, this run does not notice, and
    /// so asks for the same jobs.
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
    /// The same in every run that needs the same result.
    pub key: Key,
    pub kind: JobKind,
    /// `reading log.csv`, `learning why`
    pub title: String,
    /// The statement that asked for it.
    pub statement: StatementId,
    /// How many jobs of its kind that statement needed before it, be they cached or not.
    pub number: usize,
    pub(crate) work: Box<dyn FnOnce(Budget) -> Shared + Send>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JobKind {
    /// Reads data. When cancelled, its result is an error.
    Read,
    /// A learner or the miner, on threads of its own. When cancelled, its result is the best so far.
    Learn,
    /// Usually instant, and bounded by the limits.
    Compute,
}

/// A job's result, to give back to the engine.
#[derive(Clone)]
pub struct Finished {
    pub(crate) value: Shared,
    /// A cancelled job's result is used, but never cached.
    pub complete: bool,
}

impl Job {
    /// `budget` carries cancellation and progress; the job's own options set its limit.
    pub fn run(self, budget: Budget) -> Finished {
        let value = (self.work)(budget.clone());
        Finished { value, complete: !budget.is_cancelled() }
    }
}
