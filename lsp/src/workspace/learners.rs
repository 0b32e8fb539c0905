//! Learners on a log that grows.
//!
//! Every new line changes their input, so they would never end if they started afresh each time.
//! Instead each goes on with the lines that it has. Its result then stands in for that of the longer
//! log, while it learns again.

use std::collections::HashMap;

use spoor_dsl::StatementId;
use spoor_engine::{Finished, Job, Key};

use super::jobs::{Jobs, Phase};

/// The learners that a run asks for, and those of the run before it.
#[derive(Default)]
pub(super) struct Learners {
    /// By statement and [`Job::number`].
    all: HashMap<(StatementId, usize), Learner>,
    earlier: Vec<Learner>,
    /// Whether a log has grown since the text was last changed.
    is_growing: bool,
}

#[derive(Clone)]
struct Learner {
    asked: Key,
    /// The job that was started for it, perhaps on a shorter log.
    job: Key,
    /// Its last result, marked so that the engine does not cache it.
    last: Option<Finished>,
}

impl Learners {
    /// For the next run of the same text. It may not ask for those that are cached, so all are kept.
    pub(super) fn rerun(&self, has_grown: bool) -> Self {
        let is_growing = self.is_growing || has_grown;
        Self { all: self.all.clone(), is_growing, ..self.after_edit() }
    }

    /// For a run of another text, where a learner is known only by what is asked of it.
    pub(super) fn after_edit(&self) -> Self {
        Self { earlier: self.all.values().cloned().collect(), ..Self::default() }
    }

    /// Queues `job`, unless an earlier one stands in for it. Gives the key of the job to wait for,
    /// and the result to show until then.
    pub(super) fn assign(&mut self, job: Job, jobs: &mut Jobs) -> (Key, Option<Finished>) {
        let (place, asked) = ((job.statement, job.number), job.key);
        let in_its_place = self.all.get(&place).filter(|_| self.is_growing);
        let is_same = |it: &&Learner| it.asked == asked && jobs.phase(it.job).is_some();
        let before = in_its_place.or_else(|| self.earlier.iter().find(is_same));
        let mut learner = before.cloned().unwrap_or(Learner { asked, job: asked, last: None });
        // One that the user has stopped stays so, or it could not be stopped at all.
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
