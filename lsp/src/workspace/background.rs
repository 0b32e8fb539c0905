//! The scheduler that queues the jobs of one run in the background, and records which jobs the run
//! needs.

use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use spoor_engine::{Finished, Job, JobKind, Key, Scheduler, Watched};

use super::Workspace;
use super::jobs::Wanted;
use super::learners::Learners;
use super::state::State;

/// How long one check waits in total for the jobs that it starts, other than learners. Most jobs
/// finish almost at once, and would flicker if they were shown as running.
const GRACE: Duration = Duration::from_millis(50);

pub(super) struct Background<'a> {
    workspace: &'a Arc<Workspace>,
    /// What is left of [`GRACE`].
    grace: Duration,
    pinned: &'a [Watched],
    pub(super) learners: Learners,
    pub(super) wanted: Vec<Wanted>,
    /// The jobs that had no result yet.
    pub(super) missed: Vec<(Key, JobKind)>,
}

impl<'a> Background<'a> {
    pub(super) fn new(
        workspace: &'a Arc<Workspace>,
        pinned: &'a [Watched],
        learners: Learners,
    ) -> Self {
        Self { workspace, grace: GRACE, pinned, learners, wanted: Vec::new(), missed: Vec::new() }
    }
}

impl Scheduler for Background<'_> {
    fn schedule(&mut self, job: Job) -> Option<Finished> {
        let Job { key: asked, kind, statement, .. } = job;
        let (workspace, mut state) = (self.workspace, self.workspace.lock());
        let (mut key, mut meanwhile) = (asked, None);
        if kind == JobKind::Learn {
            (key, meanwhile) = self.learners.assign(job, &mut state.jobs);
        } else if state.jobs.add(job) {
            state.jobs.start_due(workspace);
            let (started, is_running) =
                (Instant::now(), |it: &mut State| it.jobs.result(key).is_none());
            let waited = workspace.changed.wait_timeout_while(state, self.grace, is_running);
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            self.grace = self.grace.saturating_sub(started.elapsed());
        }
        let result = state.jobs.result(key);
        let is_repeat = result.is_none() && meanwhile.is_some();
        self.wanted.push(Wanted { asked, job: key, statement, is_repeat });
        self.missed.extend(result.is_none().then_some((key, kind)));
        result.filter(|_| key == asked).cloned().or(meanwhile)
    }

    fn pinned(&self) -> &[Watched] {
        self.pinned
    }
}
