//! Learners on a log that grows.
//!
//! Every new line changes a learner's input, so a learner that restarted each time would never
//! finish. Instead, it continues with the lines that it has. Its result is then shown while it
//! learns again on the longer log.

use std::collections::HashMap;

use spoor_dsl::StatementId;
use spoor_engine::{Finished, Job, Key};

use super::jobs::{Jobs, Phase};

/// The learners of the current run and of the previous run.
#[derive(Default)]
pub(super) struct Learners {
    /// The learners, keyed by statement and [`Job::number`].
    all: HashMap<(StatementId, usize), Learner>,
    earlier: Vec<Learner>,
    /// Whether a log has grown since the text was last changed.
    is_growing: bool,
}

#[derive(Clone)]
struct Learner {
    asked: Key,
    /// The job that was started for this learner, perhaps on a shorter log.
    job: Key,
    /// The learner's last result, marked as incomplete so that the engine does not cache it.
    last: Option<Finished>,
}

impl Learners {
    /// The state for the next run of the same text. All learners are kept, as that run may not ask
    /// for learners whose results are cached.
    pub(super) fn rerun(&self, has_grown: bool) -> Self {
        let is_growing = self.is_growing || has_grown;
        Self { all: self.all.clone(), is_growing, ..self.after_edit() }
    }

    /// The state for a run after an edit, where a learner is identified only by the key that was
    /// asked for.
    pub(super) fn after_edit(&self) -> Self {
        Self { earlier: self.all.values().cloned().collect(), ..Self::default() }
    }

    /// Queues `job`, unless an earlier job is used instead. Returns the key of the job to wait for,
    /// and the result to show until then.
    pub(super) fn assign(&mut self, job: Job, jobs: &mut Jobs) -> (Key, Option<Finished>) {
        let (place, asked) = ((job.statement, job.number), job.key);
        let in_its_place = self.all.get(&place).filter(|_| self.is_growing);
        let is_same = |it: &&Learner| it.asked == asked && jobs.phase(it.job).is_some();
        let before = in_its_place.or_else(|| self.earlier.iter().find(is_same));
        let mut learner = before.cloned().unwrap_or(Learner { asked, job: asked, last: None });
        // A learner that the user has stopped stays stopped, or else each new line would restart
        // it.
        let goes_on = jobs.phase(learner.job).is_some_and(|phase| phase != Phase::Done);
        learner.take_result(jobs);
        learner.asked = asked;
        if !goes_on {
            learner.job = asked;
            jobs.add(job);
            learner.take_result(jobs);
        }
        let answer = (learner.job, learner.last.clone());
        self.all.insert(place, learner);
        answer
    }
}

impl Learner {
    fn take_result(&mut self, jobs: &Jobs) {
        if let Some(result) = jobs.result(self.job) {
            self.last.insert(result.clone()).complete = false;
        }
    }
}
