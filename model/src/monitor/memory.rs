//! The state that one plan keeps about one trace's past, and how each step updates it.

use std::collections::VecDeque;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::evaluator::{Decision, Evaluator};
use super::event::{Event, Signature};
use super::plan::{Lookback, Plan};
use super::residual::NEVER;
use super::step::{Bindings, Position, Step};
use super::summary::Summary;
use crate::formula::{Bound, Measure};
use crate::time::Nanos;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// The index of the next step, and the time of the previous step.
    next: Position,
    summaries: Vec<Summary>,
    history: VecDeque<Step>,
    /// The earliest step at which a predicate has to be evaluated again.
    retried: Option<Box<Position>>,
    /// Whether all time windows have been emptied since the last step.
    has_expired: bool,
}

/// What evaluation needs besides a trace's memory.
pub(super) struct EvalContext<'a> {
    pub(super) signature: &'a Signature,
    pub(super) decided: &'a mut Vec<Decision>,
}

impl Memory {
    /// Processes the trace's next step, and calls `visit` to evaluate tests at that step.
    #[inline]
    pub(super) fn step<T>(
        &mut self,
        plan: &Plan,
        eval_context: &mut EvalContext<'_>,
        event: &Rc<Event>,
        visit: impl FnOnce(&mut Evaluator<'_>, &Step) -> T,
    ) -> T {
        // A late event takes the time of the previous step, so that time never goes backwards.
        let time = if self.next.index == 0 { event.time } else { event.time.max(self.next.time) };
        let step = Step {
            event: Rc::clone(event),
            position: Position { time, ..self.next },
            answers: Box::default(),
        };
        let (next, retention) = (Position { index: self.next.index + 1, time }, &plan.retention);
        let mut evaluator = self.evaluator(plan, eval_context, Some(&step), Some(next));
        let lookbacks = || retention.summaries.iter().map(|&id| &plan.lookbacks[id]).enumerate();
        for (index, lookback) in lookbacks().filter(|it| !it.1.is_strict) {
            evaluator.summarise(index, lookback, &step);
        }
        let result = visit(&mut evaluator, &step);
        let is_kept = retention.guards.iter().any(|guard| evaluator.passes(guard, &step));
        let kept = is_kept.then(|| evaluator.keep(&step));
        // Strict lookbacks must not see this step yet, so each is updated before the lookbacks that
        // it reads.
        for (index, lookback) in lookbacks().rev().filter(|it| it.1.is_strict) {
            evaluator.summarise(index, lookback, &step);
        }
        self.retried = evaluator.retried.map(Box::new);
        (self.next, self.has_expired) = (next, false);
        self.history.extend(kept);
        self.expire(plan, next, false);
        result
    }

    /// Advances time to `clock`, or ends the trace if `clock` is `None`, and calls `visit` to
    /// evaluate tests.
    pub(super) fn pause<T>(
        &mut self,
        plan: &Plan,
        eval_context: &mut EvalContext<'_>,
        clock: Option<Nanos>,
        visit: impl FnOnce(&mut Evaluator<'_>) -> T,
    ) -> T {
        let next = clock.map(|clock| Position { time: clock.max(self.next.time), ..self.next });
        let result = visit(&mut self.evaluator(plan, eval_context, None, next));
        if let Some(next) = next.filter(|it| it.time >= self.expiry(plan)) {
            self.expire(plan, next, true);
            self.has_expired = true;
        }
        result
    }

    pub(super) fn has_steps(&self) -> bool {
        self.next.index > 0
    }

    /// The time at which every time window will be empty.
    #[inline]
    pub(super) fn expiry(&self, plan: &Plan) -> Nanos {
        let horizon = plan.retention.horizon.filter(|_| !self.has_expired && !self.is_empty());
        horizon.map_or(NEVER, |horizon| self.next.time + horizon + 1)
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.history.is_empty() && self.summaries.iter().all(Summary::is_empty)
    }

    #[inline]
    fn evaluator<'a>(
        &'a mut self,
        plan: &'a Plan,
        eval_context: &'a mut EvalContext<'_>,
        now: Option<&'a Step>,
        next: Option<Position>,
    ) -> Evaluator<'a> {
        let (Self { summaries, history, .. }, EvalContext { signature, decided }) =
            (self, eval_context);
        decided.clear();
        Evaluator { plan, signature, summaries, history, now, next, decided, retried: None }
    }

    /// Drops what no step at `next` or later can see.
    #[inline]
    fn expire(&mut self, plan: &Plan, next: Position, is_thorough: bool) {
        for (summary, &id) in self.summaries.iter_mut().zip(&plan.retention.summaries) {
            if plan.lookbacks[id].bound.is_some() {
                summary.expire(&plan.lookbacks[id], next, is_thorough);
            }
        }
        if !self.history.is_empty() {
            let from = self.retried.as_deref().copied().unwrap_or(next);
            let needed = plan.retention.reaches.iter().map(|reach| self.first_seen(from, reach));
            self.history.drain(..needed.min().unwrap_or(0));
        }
    }

    /// The index of the first retained step that nested lookbacks can reach `from` a position.
    /// `reach` has their bounds, outermost first.
    fn first_seen(&self, mut from: Position, reach: &[Option<Bound>]) -> usize {
        let mut first = self.history.partition_point(|it| it.position.index < from.index);
        for bound in reach {
            let Some(Bound { measure, high: Some(high), .. }) = *bound else { return 0 };
            match measure {
                Measure::Steps => from.index = from.index.saturating_sub(high as u64),
                Measure::Time => from.time -= Nanos::from(high),
            }
            let edge = from.measured(measure);
            first =
                first.min(self.history.partition_point(|it| it.position.measured(measure) < edge));
            if let Some(Step { position, .. }) = self.history.get(first) {
                from = Position {
                    index: from.index.min(position.index),
                    time: from.time.min(position.time),
                };
            }
        }
        first
    }
}

impl Evaluator<'_> {
    /// Adds the current step to the summary of `lookback`.
    #[inline]
    fn summarise(&mut self, index: usize, lookback: &Lookback, step: &Step) {
        if self.summaries.get(index).is_some_and(|it| !it.is_empty())
            && let Some(key) = lookback.lapse.as_ref().and_then(|lapse| self.offer(lapse, step))
        {
            self.summaries[index].forget(&key);
        }
        if let Some(key) = self.offer(&lookback.at, step)
            && let Ok(Some(value)) = self.contribution(lookback, step, &Bindings::NONE)
        {
            if self.summaries.is_empty() {
                *self.summaries =
                    self.plan.retention.summaries.iter().map(|_| Summary::Empty).collect();
            }
            self.summaries[index].add(lookback, key, step.mark(), value);
        }
    }
}
