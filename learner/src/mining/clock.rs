//! Decides when mining must stop, and reports its progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use spoor_model::{Budget, Stop};

use super::options::SHORT_LIST;

/// A view of a [`Budget`] that ignores its limit on work, and remembers whether any work was
/// refused.
#[derive(Clone)]
pub(super) struct Clock<'a> {
    budget: &'a Budget,
    has_refused: Arc<AtomicBool>,
    /// The share of a timeout at which counting stops, or `None` for the work that comes after it.
    counting_share: Option<f64>,
}

impl<'a> Clock<'a> {
    pub(super) fn new(budget: &'a Budget, counting_share: f64) -> Self {
        Self { budget, has_refused: Arc::default(), counting_share: Some(counting_share) }
    }

    /// The clock for turning the counts into a list. It allows work until the budget is overdue,
    /// and reports no progress.
    pub(super) fn finishing(&self) -> Self {
        Self { counting_share: None, ..self.clone() }
    }

    pub(super) fn allows_work(&self) -> bool {
        self.allows_until(self.counting_share)
    }

    /// Whether there is time to work on a rule after `listed` others. Only the first [`SHORT_LIST`]
    /// rules may use the grace period after a timeout.
    pub(super) fn allows_rule(&self, listed: usize) -> bool {
        self.allows_until((listed >= SHORT_LIST).then_some(1.0))
    }

    /// Whether there is time to start optional work.
    pub(super) fn allows_more(&self) -> bool {
        self.allows_until(Some(1.0))
    }

    fn allows_until(&self, share: Option<f64>) -> bool {
        let allows = match share {
            Some(share) => !self.budget.is_cancelled() && self.budget.spent(0) < share,
            None => !self.budget.is_overdue(),
        };
        if !allows {
            self.has_refused.store(true, Ordering::Relaxed);
        }
        allows
    }

    /// Reports that this share of the counting is done.
    pub(super) fn report(&self, done: f64) {
        if self.counting_share.is_some() {
            self.budget.report((done * self.budget.total() as f64) as u64, None);
        }
    }

    pub(super) fn stop(&self) -> Stop {
        if self.budget.is_cancelled() {
            Stop::Cancelled
        } else if self.has_refused.load(Ordering::Relaxed) {
            Stop::Timeout
        } else {
            Stop::Finished
        }
    }
}
