//! One open spec: the results that are shown, and those that are on their way.

use std::sync::Arc;

use spoor_engine::{Key, Run};

use super::jobs::Wanted;
use super::learners::Learners;
use super::snapshot::Snapshot;

pub(super) struct Document {
    pub(super) snapshot: Arc<Snapshot>,
    /// Kept while the next is made, because it keeps its values cached.
    pub(super) latest: Option<Arc<Checked>>,
    /// A run on logs that have grown since. It is not shown while it waits for them.
    coming: Option<Arc<Checked>>,
    /// Whether the next check is to start such a run.
    has_grown: bool,
    /// The editor will not ask for the next results by itself.
    pub(super) owes_refresh: bool,
}

/// What one check gave.
pub(super) struct Checked {
    pub(super) snapshot: Arc<Snapshot>,
    pub(super) run: Arc<Run>,
    pub(super) wanted: Vec<Wanted>,
    pub(super) learners: Learners,
    /// Whether it waits for anything but learners.
    pub(super) waits_for_data: bool,
}

/// What one check starts from.
pub(super) struct Plan {
    pub(super) snapshot: Arc<Snapshot>,
    pub(super) before: Option<Arc<Checked>>,
    /// Whether it takes in the new lines of the logs. Otherwise it keeps to those that `before` had,
    /// so that it finds the jobs that that started.
    pub(super) reads_on: bool,
}

impl Document {
    pub(super) fn new(snapshot: Arc<Snapshot>) -> Self {
        Self { snapshot, latest: None, coming: None, has_grown: false, owes_refresh: false }
    }

    /// The last check that is shown, if it is of the present text and inputs.
    pub(super) fn checked(&self) -> Option<&Checked> {
        self.latest.as_deref().filter(|it| self.is_of_now(it))
    }

    pub(super) fn run(&self) -> Option<&Arc<Run>> {
        self.checked().map(|it| &it.run)
    }

    /// Whether what is shown is from the very last check.
    pub(super) fn is_up_to_date(&self) -> bool {
        self.checked().is_some() && self.coming.is_none()
    }

    /// The jobs that its runs need.
    pub(super) fn jobs(&self) -> impl Iterator<Item = Key> {
        self.latest.iter().chain(&self.coming).flat_map(|it| &it.wanted).map(|it| it.job)
    }

    /// False if the new lines have to wait, as the results for those before them are not in yet.
    pub(super) fn note_growth(&mut self) -> bool {
        self.has_grown = self.is_settled();
        self.has_grown
    }

    pub(super) fn plan(&mut self) -> Plan {
        let reads_on = std::mem::take(&mut self.has_grown) && self.is_settled();
        let coming = self.coming.as_ref().filter(|it| self.is_of_now(it));
        let before = coming.or(self.latest.as_ref()).cloned();
        Plan { snapshot: Arc::clone(&self.snapshot), before, reads_on }
    }

    /// Takes the outcome of a [`Plan`], and gives the checks that it replaces.
    pub(super) fn store(&mut self, checked: Checked, reads_on: bool) -> [Option<Arc<Checked>>; 2] {
        let is_same_text = |it: &Arc<Checked>| Arc::ptr_eq(&it.snapshot, &checked.snapshot);
        if checked.waits_for_data && (reads_on || self.coming.as_ref().is_some_and(is_same_text)) {
            [self.coming.replace(Arc::new(checked)), None]
        } else {
            [self.coming.take(), self.latest.replace(Arc::new(checked))]
        }
    }

    fn is_settled(&self) -> bool {
        self.coming.is_none() && self.checked().is_some_and(|it| !it.waits_for_data)
    }

    fn is_of_now(&self, checked: &Checked) -> bool {
        Arc::ptr_eq(&checked.snapshot, &self.snapshot)
    }
}
