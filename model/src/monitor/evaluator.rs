//! The view that a plan has of one trace at one moment. `evaluate` and `progress` add its methods.

use std::collections::VecDeque;

use super::event::Signature;
use super::plan::{Plan, TestId};
use super::step::{Position, Step};
use super::summary::Summary;

pub(super) struct Evaluator<'a> {
    pub(super) plan: &'a Plan,
    pub(super) signature: &'a Signature,
    /// One entry for each summary of the plan. Empty until a summary first gets a step.
    pub(super) summaries: &'a mut Vec<Summary>,
    /// The retained earlier steps.
    pub(super) history: &'a VecDeque<Step>,
    /// The step that has just arrived, or `None` if only time has passed.
    pub(super) now: Option<&'a Step>,
    /// The earliest position that the next step can have. `None` if the trace has ended.
    pub(super) next: Option<Position>,
    /// The untils that have just been decided, for an explanation.
    pub(super) decided: &'a mut Vec<Decision>,
    /// The earliest step at which a predicate has to be evaluated again.
    pub(super) retried: Option<Position>,
}

/// Records that an until, evaluated at the step `start`, has been decided.
pub(super) struct Decision {
    pub(super) test: TestId,
    pub(super) start: u64,
    /// The deciding step, or `None` if the window or the trace ended.
    pub(super) step: Option<Step>,
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(super) fn is_now(&self, step: &Step) -> bool {
        self.now.is_some_and(|now| now.position.index == step.position.index)
    }

    /// The steps from the one at `index` on, as far as they are kept.
    #[inline]
    pub(super) fn steps_from(&self, index: u64) -> impl Iterator<Item = &'a Step> + use<'a> {
        let first = self.history.partition_point(|it| it.position.index < index);
        self.history.range(first..).chain(self.now)
    }
}
