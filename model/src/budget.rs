//! The budget of a long computation, with its cancellation flag and progress reports.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Formula;

/// After a timeout, work gets a grace period to assemble its answer. The period is a tenth of the
/// timeout, clamped to these bounds.
const SHORTEST_GRACE: Duration = Duration::from_millis(100);
const LONGEST_GRACE: Duration = Duration::from_secs(1);

/// How much a learner may do. Clones share their cancellation.
///
/// The default limit is an amount of work. A learner counts the operations that it did and never
/// reads a clock, so the answer is the same on any machine. One unit is about a nanosecond.
#[derive(Clone)]
pub struct Budget {
    limit: Limit,
    cancelled: Arc<AtomicBool>,
    observer: Option<Arc<Observer>>,
}

type Observer = dyn Fn(&Progress) + Send + Sync;

#[derive(Clone, Copy)]
enum Limit {
    Work(u64),
    Time { started: Instant, allowed: Duration },
}

/// Why a long computation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// Nothing was left that could improve the answer.
    Finished,
    /// The budget of work ran out.
    Budget,
    /// The wall time ran out.
    Timeout,
    /// The memory limit ruled out every remaining candidate.
    Memory,
    Cancelled,
}

/// A progress report from a running computation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The share of the budget that is spent, from 0 to 1.
    pub spent: f64,
    /// The best formula so far, with its accuracy.
    pub best: Option<(Formula, f64)>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { limit: Limit::Work(2_000_000_000), cancelled: Arc::default(), observer: None }
    }
}

impl Budget {
    /// Allows this many units of work.
    #[must_use]
    pub fn with_work(self, units: u64) -> Self {
        Self { limit: Limit::Work(units), ..self }
    }

    /// Replaces the work limit with a wall-time limit, counted from now.
    #[must_use]
    pub fn with_timeout(self, allowed: Duration) -> Self {
        Self { limit: Limit::Time { started: Instant::now(), allowed }, ..self }
    }

    /// Calls `observer` with each progress report, on the thread that does the work.
    #[must_use]
    pub fn with_observer(self, observer: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// The same budget without the observer, for a subtask whose progress should not be reported.
    pub(crate) fn unobserved(&self) -> Self {
        Self { observer: None, ..self.clone() }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// The units of work allowed, counting a nanosecond of wall time as one unit. For planning
    /// only.
    pub fn total(&self) -> u64 {
        match self.limit {
            Limit::Work(units) => units,
            Limit::Time { allowed, .. } => u64::try_from(allowed.as_nanos()).unwrap_or(u64::MAX),
        }
    }

    /// The share of the budget that is spent after `work` units. The share can exceed 1.
    pub fn spent(&self, work: u64) -> f64 {
        match self.limit {
            Limit::Work(units) => work as f64 / units.max(1) as f64,
            Limit::Time { started, allowed } => {
                started.elapsed().as_secs_f64() / allowed.as_secs_f64().max(1e-9)
            }
        }
    }

    /// The reason to stop after `work` units, or `None` if work may continue.
    pub fn stop(&self, work: u64) -> Option<Stop> {
        match self.limit {
            _ if self.is_cancelled() => Some(Stop::Cancelled),
            _ if self.spent(work) < 1.0 => None,
            Limit::Work(_) => Some(Stop::Budget),
            Limit::Time { .. } => Some(Stop::Timeout),
        }
    }

    /// Whether `work` more units fit before the timeout and its short grace period are over.
    /// Without a timeout, this is true unless the budget is cancelled.
    pub fn has_time_for(&self, work: u64) -> bool {
        match self.limit {
            _ if self.is_cancelled() => false,
            Limit::Work(_) => true,
            Limit::Time { started, allowed } => {
                let grace = (allowed / 10).clamp(SHORTEST_GRACE, LONGEST_GRACE);
                started.elapsed() + Duration::from_nanos(work) < allowed.saturating_add(grace)
            }
        }
    }

    /// Whether even assembling the answer has to stop: the budget is cancelled, or the grace period
    /// after its timeout is over.
    pub fn is_overdue(&self) -> bool {
        !self.has_time_for(0)
    }

    pub fn report(&self, work: u64, best: Option<(Formula, f64)>) {
        if let Some(observer) = &self.observer {
            observer(&Progress { spent: self.spent(work).min(1.0), best });
        }
    }
}

impl Stop {
    /// The word that JSON output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Budget => "budget",
            Self::Timeout => "timeout",
            Self::Memory => "memory",
            Self::Cancelled => "cancelled",
        }
    }
}
