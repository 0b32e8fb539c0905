//! One open spec, with its current results and its pending results.

use std::sync::Arc;

use spoor_engine::{Key, Run};

use super::jobs::Wanted;
use super::learners::Learners;
use super::snapshot::Snapshot;

pub(super) struct Document {
    pub(super) snapshot: Arc<Snapshot>,
    /// The results that are shown. They are kept during the next check, so that their values stay
    /// cached.
    pub(super) latest: Option<Arc<CheckResult>>,
    /// A check of logs that have grown since `latest`. It is not shown while it waits for data.
    pending: Option<Arc<CheckResult>>,
    /// Whether a log has grown, so that the next check should read the new lines.
    has_grown: bool,
    /// Whether the editor must be asked to refresh, as it will not request the next results by
    /// itself.
    pub(super) needs_refresh: bool,
}

/// The result of one check.
pub(super) struct CheckResult {
    pub(super) snapshot: Arc<Snapshot>,
    pub(super) run: Arc<Run>,
    pub(super) wanted: Vec<Wanted>,
    pub(super) learners: Learners,
    /// Whether the run is waiting for any job other than a learner.
    pub(super) waits_for_data: bool,
}

/// The inputs of one check.
pub(super) struct CheckPlan {
    pub(super) snapshot: Arc<Snapshot>,
    pub(super) before: Option<Arc<CheckResult>>,
    /// Whether the check reads the new lines of the logs. Otherwise it uses the same lines as
    /// `before`, so that it finds the jobs that `before` started.
    pub(super) reads_new_lines: bool,
}

impl Document {
    pub(super) fn new(snapshot: Arc<Snapshot>) -> Self {
        Self { snapshot, latest: None, pending: None, has_grown: false, needs_refresh: false }
    }

    /// The check that is shown, if it is for the current text and inputs.
    pub(super) fn checked(&self) -> Option<&CheckResult> {
        self.latest.as_deref().filter(|it| self.is_current(it))
    }

    pub(super) fn run(&self) -> Option<&Arc<Run>> {
        self.checked().map(|it| &it.run)
    }

    /// Whether the results that are shown come from the most recent check.
    pub(super) fn is_up_to_date(&self) -> bool {
        self.checked().is_some() && self.pending.is_none()
    }

    /// The jobs that the document's current and pending runs need.
    pub(super) fn jobs(&self) -> impl Iterator<Item = Key> {
        self.latest.iter().chain(&self.pending).flat_map(|it| &it.wanted).map(|it| it.job)
    }

    /// Records that a log has grown. Returns false if the new lines must wait, because the results
    /// for the earlier lines are not ready.
    pub(super) fn note_growth(&mut self) -> bool {
        self.has_grown = self.is_settled();
        self.has_grown
    }

    pub(super) fn plan(&mut self) -> CheckPlan {
        let reads_new_lines = std::mem::take(&mut self.has_grown) && self.is_settled();
        let pending = self.pending.as_ref().filter(|it| self.is_current(it));
        let before = pending.or(self.latest.as_ref()).cloned();
        CheckPlan { snapshot: Arc::clone(&self.snapshot), before, reads_new_lines }
    }

    /// Stores the result of a [`CheckPlan`], and returns the results that it replaces.
    pub(super) fn store(
        &mut self,
        checked: CheckResult,
        reads_new_lines: bool,
    ) -> [Option<Arc<CheckResult>>; 2] {
        let is_same_text = |it: &Arc<CheckResult>| Arc::ptr_eq(&it.snapshot, &checked.snapshot);
        if checked.waits_for_data
            && (reads_new_lines || self.pending.as_ref().is_some_and(is_same_text))
        {
            [self.pending.replace(Arc::new(checked)), None]
        } else {
            [self.pending.take(), self.latest.replace(Arc::new(checked))]
        }
    }

    fn is_settled(&self) -> bool {
        self.pending.is_none() && self.checked().is_some_and(|it| !it.waits_for_data)
    }

    fn is_current(&self, checked: &CheckResult) -> bool {
        Arc::ptr_eq(&checked.snapshot, &self.snapshot)
    }
}
