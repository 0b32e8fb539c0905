//! Tracks the work done so far against the budget.

use spoor_model::{Budget, Formula, Stop};

/// One unit of work is about a nanosecond on one core.
pub(super) struct Meter<'a> {
    pub budget: &'a Budget,
    pub work: u64,
}

/// The end of a stage: a share of the budget, or an amount of work if that comes first.
#[derive(Clone, Copy)]
pub(super) struct Deadline {
    share: f64,
    work: u64,
}

impl Deadline {
    pub(super) const END: Self = Self { share: 1.0, work: u64::MAX };
    /// A deadline that passes only when the budget is overdue.
    pub(super) const NEVER: Self = Self { share: f64::INFINITY, work: u64::MAX };
}

impl<'a> Meter<'a> {
    pub(super) fn new(budget: &'a Budget) -> Self {
        Self { budget, work: 0 }
    }

    pub(super) fn stop(&self) -> Option<Stop> {
        self.budget.stop(self.work)
    }

    /// The reason to report when the budget is nearly spent.
    pub(super) fn limit(&self) -> Stop {
        self.budget.stop(u64::MAX).unwrap_or(Stop::Timeout)
    }

    pub(super) fn is_past(&self, deadline: Deadline) -> bool {
        self.would_pass(deadline, 0)
    }

    /// Whether `uncharged` more work would pass `deadline`. Parallel jobs use this, as they cannot
    /// charge the meter until all are done.
    pub(super) fn would_pass(&self, deadline: Deadline, uncharged: u64) -> bool {
        let work = self.work + uncharged;
        let is_over = match deadline.share.is_finite() {
            true => self.budget.is_cancelled() || self.budget.spent(work) >= deadline.share,
            false => self.budget.is_overdue(),
        };
        is_over || work >= deadline.work
    }

    /// The work that remains before `deadline`.
    pub(super) fn left(&self, deadline: Deadline) -> u64 {
        let share = deadline.share - self.budget.spent(self.work);
        ((share * self.budget.total() as f64) as u64).min(deadline.work.saturating_sub(self.work))
    }

    /// The point at this `fraction` of the way from now to `deadline`.
    pub(super) fn part(&self, deadline: Deadline, fraction: f64) -> Deadline {
        let spent = self.budget.spent(self.work).min(deadline.share);
        Deadline { share: spent + fraction * (deadline.share - spent), ..deadline }
    }

    /// The point after this much more work, or `deadline` if that comes first.
    pub(super) fn after(&self, deadline: Deadline, work: u64) -> Deadline {
        Deadline { work: deadline.work.min(self.work.saturating_add(work)), ..deadline }
    }

    pub(super) fn report(&self, best: Option<(Formula, f64)>) {
        self.budget.report(self.work, best);
    }
}
