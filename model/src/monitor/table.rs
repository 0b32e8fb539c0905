//! The open cases of a log, or the open parts of a trace. A case that is back in its initial state
//! is dropped.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::rc::Rc;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use serde::{Deserialize, Serialize};

use super::event::{Event, OwnedValue};
use super::residual::NEVER;
use super::step::Key;
use super::violation::{Context, Load};
use crate::spelling::exact_spoken_duration;
use crate::time::Nanos;

/// Stale timers that are tolerated, in addition to one for each case.
const SPARE_TIMERS: usize = 256;

/// The state that a table keeps for each case.
pub(super) trait Follower {
    type Plan;

    fn new(plan: &Self::Plan) -> Self;

    fn step(&mut self, plan: &Self::Plan, context: &mut Context<'_>, event: &Rc<Event>);

    /// Advances time to `clock`, or ends the trace if `clock` is `None`.
    fn pause(&mut self, plan: &Self::Plan, context: &mut Context<'_>, clock: Option<Nanos>);

    /// The earliest time at which the clock alone changes this state.
    fn alarm(&self, plan: &Self::Plan) -> Nanos;

    /// Whether this state is equivalent to the state before the first step, and so can be dropped.
    fn is_new(&self, plan: &Self::Plan) -> bool;

    fn load(&self) -> Load;

    /// Makes every nested case wake up when the clock next advances.
    fn reset_alarms(&mut self);
}

/// The plan that a table's cases run, and how those cases are named.
pub(super) struct TableSpec<Plan> {
    pub(super) plan: Plan,
    /// The prefix of each key value in a name: `/fd=`. The table of a log's cases has none.
    pub(super) labels: Vec<String>,
    /// The attributes that the plan reads, if this is the table of a log's cases.
    pub(super) attributes: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Table<F> {
    cases: HashMap<Key, Box<Case<F>>>,
    timers: BinaryHeap<Timer>,
    opened: u64,
}

#[derive(Debug, Serialize, Deserialize)]
struct Case<F> {
    follower: F,
    /// The number of cases that were opened before this case.
    number: u64,
    /// The time of the case's latest event.
    latest: Nanos,
    /// The time of the case's timer. The timer may be too early, but never too late.
    alarm: Nanos,
    /// The case's trace attributes, remembered because its later rows may omit them.
    values: Vec<(usize, Option<OwnedValue>)>,
}

/// Timers are ordered in reverse, so that a max-heap yields the earliest first.
#[derive(Debug, Serialize, Deserialize)]
struct Timer {
    time: Nanos,
    number: u64,
    key: Key,
}

impl<F> Default for Table<F> {
    fn default() -> Self {
        Self { cases: HashMap::new(), timers: BinaryHeap::new(), opened: 0 }
    }
}

impl<F: Follower> Table<F> {
    #[inline]
    pub(super) fn step(
        &mut self,
        spec: &TableSpec<F::Plan>,
        context: &mut Context<'_>,
        key: Key,
        event: &Rc<Event>,
    ) {
        let (first_new, number) = (context.violations.len(), self.opened);
        let new = || Case {
            follower: F::new(&spec.plan),
            number,
            latest: event.time,
            alarm: NEVER,
            values: Vec::new(),
        };
        let mut entry = match self.cases.entry(key) {
            Entry::Occupied(mut entry) => {
                let case = entry.get_mut();
                // If each trace has its own clock, its timers fire only when its own events arrive.
                if case.alarm <= event.time && case.wake(spec, context, event.time) {
                    **case = Case { number: case.number, ..new() };
                }
                case.step(spec, context, event);
                spec.name(entry.key(), context, first_new);
                if entry.get().is_new(spec) {
                    return drop(entry.remove());
                }
                entry
            }
            Entry::Vacant(entry) => {
                let mut case = new();
                case.step(spec, context, event);
                spec.name(entry.key(), context, first_new);
                if case.is_new(spec) {
                    return;
                }
                self.opened += 1;
                entry.insert_entry(case.into())
            }
        };
        if let Some((time, number)) = entry.get_mut().set_alarm(spec, context) {
            self.timers.push(Timer { time, number, key: entry.key().clone() });
            self.drop_old_timers();
        }
    }

    /// Advances time to `clock`, or ends every case if `clock` is `None`.
    #[inline]
    pub(super) fn pause(
        &mut self,
        spec: &TableSpec<F::Plan>,
        context: &mut Context<'_>,
        clock: Option<Nanos>,
    ) {
        let Some(clock) = clock else { return self.end(spec, context) };
        while self.alarm() <= clock {
            self.fire_timer(spec, context, clock);
        }
    }

    #[inline]
    pub(super) fn alarm(&self) -> Nanos {
        self.timers.peek().map_or(NEVER, |timer| timer.time)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cases.is_empty()
    }

    pub(super) fn load(&self) -> Load {
        self.cases.values().map(|case| case.follower.load()).sum()
    }

    /// Makes every case wake up when the clock next advances, because the idle timeout may have
    /// changed.
    pub(super) fn reset_alarms(&mut self) {
        for case in self.cases.values_mut() {
            case.alarm = Nanos::MIN;
            case.follower.reset_alarms();
        }
        self.rebuild_timers();
    }

    /// Wakes the case of the earliest timer.
    fn fire_timer(&mut self, spec: &TableSpec<F::Plan>, context: &mut Context<'_>, clock: Nanos) {
        let Some(timer) = self.timers.pop() else { return };
        let is_current =
            |case: &&mut Box<Case<F>>| (case.alarm, case.number) == (timer.time, timer.number);
        let Some(case) = self.cases.get_mut(&timer.key).filter(is_current) else { return };
        let first_new = context.violations.len();
        let has_ended = case.wake(spec, context, clock);
        spec.name(&timer.key, context, first_new);
        if has_ended || case.is_new(spec) {
            self.cases.remove(&timer.key);
        } else if let Some((time, _)) = case.set_alarm(spec, context) {
            self.timers.push(Timer { time, ..timer });
        }
    }

    fn end(&mut self, spec: &TableSpec<F::Plan>, context: &mut Context<'_>) {
        let mut cases = Vec::from_iter(std::mem::take(self).cases);
        cases.sort_unstable_by_key(|(_, case)| case.number);
        for (key, mut case) in cases {
            let first_new = context.violations.len();
            case.follower.pause(&spec.plan, context, None);
            spec.name(&key, context, first_new);
        }
    }

    /// Removes stale timers once there are too many. A dropped case leaves its timer in the heap.
    #[inline]
    fn drop_old_timers(&mut self) {
        if self.timers.len() > 2 * self.cases.len() + SPARE_TIMERS {
            self.cases.shrink_to(2 * self.cases.len() + SPARE_TIMERS);
            self.rebuild_timers();
        }
    }

    fn rebuild_timers(&mut self) {
        let set = self.cases.iter().filter(|(_, case)| case.alarm < NEVER);
        self.timers = set
            .map(|(key, it)| Timer { time: it.alarm, number: it.number, key: key.clone() })
            .collect();
    }
}

impl<F: Follower> Case<F> {
    #[inline]
    fn step(&mut self, spec: &TableSpec<F::Plan>, context: &mut Context<'_>, event: &Rc<Event>) {
        if event.time < self.latest {
            context.setback = Some(self.latest - event.time);
        }
        self.latest = self.latest.max(event.time);
        let mut event = Cow::Borrowed(event);
        for &slot in context
            .eval_context
            .signature
            .remembered
            .iter()
            .filter(|it| spec.attributes.contains(it))
        {
            let given = event.trace_values.get(slot).and_then(Option::as_ref);
            match (self.values.iter().find(|it| it.0 == slot), given) {
                (None, _) => self.values.push((slot, given.cloned())),
                (Some((_, None)), Some(_)) => _ = context.late_attributes.insert(slot),
                (Some((_, None)), None) => {}
                (Some((_, first)), _) => {
                    let values = &mut Rc::make_mut(event.to_mut()).trace_values;
                    values.resize(values.len().max(slot + 1), None);
                    values[slot].clone_from(first);
                }
            }
        }
        self.follower.step(&spec.plan, context, &event);
    }

    /// Advances the case to `clock`, and returns whether the idle timeout has ended it.
    fn wake(&mut self, spec: &TableSpec<F::Plan>, context: &mut Context<'_>, clock: Nanos) -> bool {
        let end = self.idle_end(context);
        self.follower.pause(&spec.plan, context, Some(clock.min(end)));
        if clock >= end {
            let first_new = context.violations.len();
            self.follower.pause(&spec.plan, context, None);
            for violation in context.violations[first_new..].iter_mut().filter(|it| it.is_at_end) {
                let idle = exact_spoken_duration(context.idle.unwrap_or(0));
                violation.reason += &format!(" (the case ended after {idle} without an event)");
                violation.is_at_end = false;
            }
        }
        self.alarm = NEVER;
        clock >= end
    }

    /// If the case needs an earlier timer than it has, returns the new time and the case's number.
    #[inline]
    fn set_alarm(
        &mut self,
        spec: &TableSpec<F::Plan>,
        context: &Context<'_>,
    ) -> Option<(Nanos, u64)> {
        let alarm = self.follower.alarm(&spec.plan).min(self.idle_end(context));
        (alarm < self.alarm).then(|| {
            self.alarm = alarm;
            (alarm, self.number)
        })
    }

    #[inline]
    fn idle_end(&self, context: &Context<'_>) -> Nanos {
        context.idle.map_or(NEVER, |idle| self.latest + idle + 1)
    }

    #[inline]
    fn is_new(&self, spec: &TableSpec<F::Plan>) -> bool {
        self.values.is_empty() && self.follower.is_new(&spec.plan)
    }
}

impl<Plan> TableSpec<Plan> {
    /// Prefixes the trace name of each violation from `first` on with the name of the case that has
    /// this key.
    #[inline]
    fn name(&self, key: &Key, context: &mut Context<'_>, first: usize) {
        for violation in &mut context.violations[first..] {
            let label = |index: usize| self.labels.get(index).map_or("", String::as_str);
            let parts =
                key.0.iter().enumerate().map(|(index, value)| format!("{}{value}", label(index)));
            violation.trace.insert_str(0, &parts.collect::<String>());
        }
    }
}

impl Ord for Timer {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.time, other.number).cmp(&(self.time, self.number))
    }
}

impl PartialOrd for Timer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Timer {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Timer {}
