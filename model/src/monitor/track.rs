//! The state of one trace in each of the [stages](Stage) of a rule.

use std::collections::VecDeque;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::agenda::Agenda;
use super::evaluator::Evaluator;
use super::event::Event;
use super::memory::Memory;
use super::reason::explain;
use super::residual::{NEVER, Outcome};
use super::rule::{Check, OnFailure, Part, Rule};
use super::stage::{Filter, Stage};
use super::step::{Bindings, Step};
use super::table::{Follower, Table};
use super::violation::{Context, Load, TimeSpeller, Violation};
use crate::time::Nanos;

/// The variants mirror those of [`Stage`].
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Track {
    Check(Check),
    Where(Box<Selected>),
    Filter(Box<Filtered>),
    Split(Box<(Memory, Table<Track>)>),
    /// A selection has excluded the trace, or has cut it short.
    Over,
}

/// A trace after `where`.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Selected {
    condition: Check,
    /// The violations that count only if the condition turns out to hold.
    held: Vec<Violation>,
    inner: Track,
}

/// A trace after `without` or `before`.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Filtered {
    memory: Memory,
    /// The steps from the first undecided step on, each with its index and whether it passes the
    /// test.
    waiting: VecDeque<(u64, Rc<Event>, Option<bool>)>,
    undecided: Agenda,
    /// The violations that the trace has if it is left with no steps.
    if_empty: Vec<Violation>,
    has_steps: bool,
    inner: Track,
}

impl Follower for Track {
    type Plan = Stage;

    #[inline]
    fn new(stage: &Stage) -> Self {
        match stage {
            Stage::Check(_) => Self::Check(Check::default()),
            Stage::Where(_, inner) => Self::Where(
                Selected { condition: Check::default(), held: Vec::new(), inner: Self::new(inner) }
                    .into(),
            ),
            Stage::Filter(Filter { inner, .. }) => {
                let (memory, waiting, undecided, if_empty) = Default::default();
                Self::Filter(
                    Filtered {
                        memory,
                        waiting,
                        undecided,
                        if_empty,
                        has_steps: false,
                        inner: Self::new(inner),
                    }
                    .into(),
                )
            }
            Stage::Split(_) => Self::Split(Box::default()),
        }
    }

    #[inline]
    fn step(&mut self, stage: &Stage, context: &mut Context<'_>, event: &Rc<Event>) {
        let is_over = match (&mut *self, stage) {
            (Self::Check(check), Stage::Check(rule)) => {
                let report = reporter(rule, context.spell_time, context.violations);
                return check.step(rule, &mut context.eval_context, event, report);
            }
            (Self::Where(selected), Stage::Where(condition, inner)) => {
                selected.condition.step(condition, &mut context.eval_context, event, ignore);
                selected.forward(context, |track, context| track.step(inner, context, event))
            }
            (Self::Filter(filtered), Stage::Filter(filter)) => {
                filtered.step(filter, context, event)
            }
            (Self::Split(state), Stage::Split(split)) if !event.is_blank() => {
                let (memory, parts) = &mut **state;
                let key = memory.step(
                    &split.plan,
                    &mut context.eval_context,
                    event,
                    |evaluator, step| evaluator.key(&split.keys, step, &Bindings::NONE),
                );
                return key
                    .into_iter()
                    .for_each(|key| parts.step(&split.parts, context, key, event));
            }
            _ => false,
        };
        if is_over {
            *self = Self::Over;
        }
    }

    fn pause(&mut self, stage: &Stage, context: &mut Context<'_>, clock: Option<Nanos>) {
        let is_over = match (&mut *self, stage) {
            (Self::Check(check), Stage::Check(rule)) => {
                let report = reporter(rule, context.spell_time, context.violations);
                return check.pause(rule, &mut context.eval_context, clock, report);
            }
            (Self::Where(selected), Stage::Where(condition, inner)) => {
                selected.condition.pause(condition, &mut context.eval_context, clock, ignore);
                selected.forward(context, |track, context| track.pause(inner, context, clock))
            }
            (Self::Filter(filtered), Stage::Filter(filter)) => {
                filtered.pause(filter, context, clock)
            }
            (Self::Split(state), Stage::Split(split)) => {
                state.0.pause(&split.plan, &mut context.eval_context, clock, |_| ());
                return state.1.pause(&split.parts, context, clock);
            }
            _ => false,
        };
        if is_over {
            *self = Self::Over;
        }
    }

    #[inline]
    fn alarm(&self, stage: &Stage) -> Nanos {
        match (self, stage) {
            (Self::Check(check), Stage::Check(rule)) => check.alarm(rule),
            (Self::Where(it), Stage::Where(condition, inner)) => {
                it.condition.alarm(condition).min(it.inner.alarm(inner))
            }
            (Self::Filter(it), Stage::Filter(Filter { plan, inner, .. })) => {
                // While a step is waiting, the clock of the inner stage does not advance.
                let behind = if it.waiting.is_empty() { it.inner.alarm(inner) } else { NEVER };
                it.memory.expiry(plan).min(it.undecided.deadline(plan)).min(behind)
            }
            (Self::Split(state), Stage::Split(split)) => {
                state.0.expiry(&split.plan).min(state.1.alarm())
            }
            _ => NEVER,
        }
    }

    #[inline]
    fn is_new(&self, stage: &Stage) -> bool {
        match (self, stage) {
            (Self::Check(check), Stage::Check(rule)) => check.is_new(rule),
            (Self::Where(it), Stage::Where(condition, inner)) => {
                it.condition.is_new(condition) && it.held.is_empty() && it.inner.is_new(inner)
            }
            (Self::Filter(it), Stage::Filter(filter)) => {
                it.memory.is_empty()
                    && it.waiting.is_empty()
                    && it.if_empty.is_empty()
                    && it.inner.is_new(&filter.inner)
            }
            (Self::Split(state), _) => state.0.is_empty() && state.1.is_empty(),
            _ => false,
        }
    }

    fn load(&self) -> Load {
        let adding = |load: Load, more: usize| Load { owed: load.owed + more, ..load };
        match self {
            Self::Check(check) => Load { cases: 1, owed: check.owed() },
            Self::Where(it) => adding(it.inner.load(), it.held.len()),
            Self::Filter(it) => adding(it.inner.load(), it.waiting.len()),
            Self::Split(state) => state.1.load(),
            Self::Over => Load { cases: 1, owed: 0 },
        }
    }

    fn reset_alarms(&mut self) {
        match self {
            Self::Where(it) => it.inner.reset_alarms(),
            Self::Filter(it) => it.inner.reset_alarms(),
            Self::Split(state) => state.1.reset_alarms(),
            Self::Check(_) | Self::Over => {}
        }
    }
}

impl Selected {
    /// Runs `act` on the inner stage, and holds back its violations until the trace is known to be
    /// selected. Returns whether the trace is excluded.
    fn forward(
        &mut self,
        context: &mut Context<'_>,
        act: impl FnOnce(&mut Track, &mut Context<'_>),
    ) -> bool {
        let first_new = context.violations.len();
        match self.condition.verdict {
            Some(false) => return true,
            Some(true) => {
                context.violations.append(&mut self.held);
                act(&mut self.inner, context);
            }
            None => {
                act(&mut self.inner, context);
                self.held.extend(context.violations.drain(first_new..));
            }
        }
        false
    }
}

impl Filtered {
    /// Processes a step, and returns whether the trace has been cut short.
    fn step(&mut self, filter: &Filter, context: &mut Context<'_>, event: &Rc<Event>) -> bool {
        if event.is_blank() {
            self.has_steps = true;
            self.inner.step(&filter.inner, context, event);
            return false;
        } else if !self.memory.has_steps() {
            let (mut empty, first_new) = (Track::new(&filter.inner), context.violations.len());
            empty.step(&filter.inner, context, &event.blank().into());
            empty.pause(&filter.inner, context, None);
            self.if_empty = context.violations.split_off(first_new);
        }
        let Self { memory, waiting, undecided, .. } = self;
        memory.step(&filter.plan, &mut context.eval_context, event, |evaluator, step| {
            progress(undecided, waiting, evaluator);
            let outcome = evaluator.test(filter.test, step, &Bindings::NONE);
            waiting.push_back((step.position.index, Rc::clone(event), outcome.known()));
            if let Outcome::Open(residual) = outcome {
                undecided.add(evaluator, 0, step, residual, false);
            }
        });
        self.release(filter, context)
    }

    fn pause(&mut self, filter: &Filter, context: &mut Context<'_>, clock: Option<Nanos>) -> bool {
        let Self { memory, waiting, undecided, .. } = self;
        memory.pause(&filter.plan, &mut context.eval_context, clock, |it| {
            progress(undecided, waiting, it)
        });
        let is_cut = self.release(filter, context);
        match clock {
            _ if is_cut || !self.waiting.is_empty() => {}
            Some(_) => self.inner.pause(&filter.inner, context, clock),
            None => self.end(filter, context),
        }
        is_cut
    }

    /// Forwards the steps that are known to be kept, and returns whether the trace has been cut
    /// short.
    fn release(&mut self, filter: &Filter, context: &mut Context<'_>) -> bool {
        while let Some((_, event, passes)) = self.waiting.front() {
            if self.inner.alarm(&filter.inner) <= event.time {
                self.inner.pause(&filter.inner, context, Some(event.time));
            }
            match passes {
                None => break,
                Some(true) if filter.cuts => {
                    self.end(filter, context);
                    return true;
                }
                Some(true) => {}
                Some(false) => {
                    self.has_steps = true;
                    self.inner.step(&filter.inner, context, event);
                }
            }
            self.waiting.pop_front();
        }
        false
    }

    fn end(&mut self, filter: &Filter, context: &mut Context<'_>) {
        match self.has_steps {
            true => self.inner.pause(&filter.inner, context, None),
            false => context.violations.append(&mut self.if_empty),
        }
    }
}

fn progress(
    undecided: &mut Agenda,
    waiting: &mut VecDeque<(u64, Rc<Event>, Option<bool>)>,
    evaluator: &mut Evaluator<'_>,
) {
    let first = waiting.front().map_or(0, |it| it.0);
    undecided.progress(evaluator, false, |_, _, step, passes| {
        waiting[(step.position.index - first) as usize].2 = Some(passes)
    });
}

#[inline]
fn reporter<'a>(
    rule: &'a Rule,
    spell_time: &'a TimeSpeller,
    violations: &'a mut Vec<Violation>,
) -> impl OnFailure + 'a {
    move |evaluator: &mut Evaluator<'_>, part: &Part, step: &Step| {
        violations.push(explain(evaluator, &rule.formula, part, step, spell_time))
    }
}

fn ignore(_: &mut Evaluator<'_>, _: &Part, _: &Step) {}
