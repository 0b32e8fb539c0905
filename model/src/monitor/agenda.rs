//! The pending obligations of one rule on one trace.
//!
//! While there are few obligations, each step progresses all of them. When there are many, they are
//! indexed by what they wait for, so that a step visits only the obligations that it can change.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use serde::{Deserialize, Serialize};
use slab::Slab;
use smallvec::SmallVec;

use super::evaluator::Evaluator;
use super::plan::{Plan, ValueId};
use super::residual::{Chain, NEVER, Outcome, Residual, Shape, Tail};
use super::step::{Bindings, Step};
use crate::formula::Measure;
use crate::time::Nanos;

/// Up to this many obligations need no index.
const FEW: usize = 8;
/// To find a duplicate, an obligation is compared with at most this many others that wait for the
/// same thing.
const COMPARED: usize = 32;
/// Rounding can make the ranks of two equal numbers differ by this much.
const ROUNDING: i64 = 16;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Agenda {
    obligations: Slab<Obligation>,
    #[serde(skip)]
    index: Option<Box<Index>>,
}

/// A part of a rule that was evaluated at one step and is not decided yet.
#[derive(Debug, Serialize, Deserialize)]
struct Obligation {
    part: usize,
    step: Step,
    /// The earlier steps whose identical obligations were merged into this obligation.
    others: Vec<Step>,
    /// `None` only while the obligation is being progressed.
    residual: Option<Residual>,
}

#[derive(Debug, Default)]
struct Index {
    /// Each wake-up condition, with its obligation's key in the slab.
    waiting: BTreeSet<(Wakeup, usize)>,
    /// The wake-up conditions of each obligation, indexed by its key.
    wakeups: Vec<Vec<Wakeup>>,
    hasher: DefaultHashBuilder,
}

/// A condition under which an obligation can change, and so has to be progressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Wakeup {
    /// The clock reaches this time.
    Time(Nanos),
    /// The step with this index, or a later step, arrives.
    Step(u64),
    /// A step arrives that may match a search. The fields are the hash of the search and its key,
    /// and the least [`rank`] that the step needs.
    Match(u64, i64),
}

impl Agenda {
    pub(super) fn owed(&self) -> usize {
        self.obligations.iter().map(|(_, it)| 1 + it.others.len()).sum()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.obligations.is_empty()
    }

    /// The earliest time at which the clock alone changes an obligation.
    #[inline]
    pub(super) fn deadline(&self, plan: &Plan) -> Nanos {
        match self.index.as_ref().map(|index| index.waiting.first()) {
            Some(Some(&(Wakeup::Time(time), _))) => time,
            Some(_) => NEVER,
            None => {
                let residuals = self.obligations.iter().filter_map(|it| it.1.residual.as_ref());
                residuals.map(|it| it.deadline(plan)).min().unwrap_or(NEVER)
            }
        }
    }

    /// Adds an obligation. With `fails_once`, the rule has at most one violation, so obligations
    /// can be merged whatever their steps.
    pub(super) fn add(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        part: usize,
        step: &Step,
        residual: Residual,
        fails_once: bool,
    ) {
        let key = self.obligations.vacant_key();
        if let Some(index) = &mut self.index {
            index.set(key, index.wakeups(evaluator, step, &residual));
        } else if self.obligations.capacity() == 0 {
            self.obligations.reserve_exact(1);
        }
        let step = evaluator.keep(step);
        self.obligations.insert(Obligation {
            part,
            step,
            others: Vec::new(),
            residual: Some(residual),
        });
        self.merge(evaluator.plan, key, fails_once);
    }

    /// Progresses the obligations, oldest first, by the step or the time that has just passed.
    /// Calls `settle` with the part, the step and the truth value of each obligation that is
    /// decided. With `fails_once`, stops at the first failure and returns true.
    #[inline]
    pub(super) fn progress(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        fails_once: bool,
        mut settle: impl FnMut(&mut Evaluator<'_>, usize, &Step, bool),
    ) -> bool {
        if self.is_empty() {
            return false;
        }
        let woken = self.woken(evaluator);
        for &key in &woken {
            let obligation = &mut self.obligations[key];
            let residual = obligation.residual.take().expect("each is worked on once");
            let outermost = residual.chain().map(|chain| chain.test);
            evaluator.decided.clear();
            let holds = match evaluator.progress(residual) {
                Outcome::Known(holds) => holds,
                Outcome::Open(residual) => {
                    if let Some(index) = &mut self.index {
                        index.set(key, index.wakeups(evaluator, &obligation.step, &residual));
                    }
                    obligation.residual = Some(residual);
                    continue;
                }
            };
            let Obligation { part, step, mut others, .. } = self.remove(key);
            others.sort_unstable_by_key(|it| it.position.index);
            for step in others.iter().chain([&step]) {
                let decisions =
                    evaluator.decided.iter_mut().filter(|it| Some(it.test) == outermost);
                decisions
                    .filter(|_| !others.is_empty())
                    .for_each(|it| it.start = step.position.index);
                settle(evaluator, part, step, holds);
            }
            if fails_once && !holds {
                return true;
            }
        }
        if self.is_empty() {
            *self = Self::default();
        }
        woken.into_iter().rev().for_each(|key| self.merge(evaluator.plan, key, fails_once));
        false
    }

    fn remove(&mut self, key: usize) -> Obligation {
        self.index.iter_mut().for_each(|index| index.set(key, Vec::new()));
        self.obligations.remove(key)
    }

    /// Merges the obligation at `key` with an equivalent obligation, if there is one.
    #[inline]
    fn merge(&mut self, plan: &Plan, key: usize, fails_once: bool) {
        // If violations are reported separately, only untils that are still waiting are merged,
        // because the reason found for the later step also explains each earlier step.
        let residual = |key| {
            let Obligation { step, residual, .. } = self.obligations.get(key)?;
            let starts_there = |it: &Chain| {
                it.start.index == step.position.index && matches!(it.tail, Tail::Waiting { .. })
            };
            residual.as_ref().filter(|it| fails_once || it.chain().is_some_and(starts_there))
        };
        let Some(own) = residual(key).filter(|_| self.obligations.len() > 1) else { return };
        let is_same = |&other: &usize| {
            other != key && residual(other).is_some_and(|it| it.is_same(own, plan))
        };
        let same =
            match self.index.as_ref().and_then(|it| Some((it, *it.wakeups[key].iter().min()?))) {
                Some((index, wakeup)) => index.between(wakeup, wakeup).take(COMPARED).find(is_same),
                None => self.obligations.iter().map(|it| it.0).take(COMPARED).find(is_same),
            };
        let Some(mut keys) = same.map(|other| [key, other]) else { return };
        keys.sort_unstable_by_key(|&key| self.obligations[key].step.position.index);
        if fails_once {
            return drop(self.remove(keys[1]));
        }
        let Obligation { step, mut others, .. } = self.remove(keys[0]);
        let kept = &mut self.obligations[keys[1]].others;
        if kept.len() < others.len() {
            std::mem::swap(kept, &mut others);
        }
        kept.extend(others.into_iter().chain([step]));
    }

    /// The keys of the obligations that may have changed.
    #[inline]
    fn woken(&mut self, evaluator: &mut Evaluator<'_>) -> SmallVec<[usize; FEW]> {
        if self.index.is_none() && self.obligations.len() > FEW {
            let index = self.index.insert(Box::default());
            for (key, Obligation { step, residual, .. }) in &self.obligations {
                residual.iter().for_each(|it| index.set(key, index.wakeups(evaluator, step, it)));
            }
        }
        let mut keys = SmallVec::new();
        match (&self.index, evaluator.next) {
            (Some(index), Some(next)) => {
                keys.extend(index.between(Wakeup::Time(Nanos::MIN), Wakeup::Time(next.time)));
                if let Some(now) = evaluator.now {
                    keys.extend(index.between(Wakeup::Step(0), Wakeup::Step(now.position.index)));
                    index.offers(evaluator, now, |hash, rank| {
                        keys.extend(
                            index.between(Wakeup::Match(hash, i64::MIN), Wakeup::Match(hash, rank)),
                        )
                    });
                }
            }
            _ => keys.extend(self.obligations.iter().map(|it| it.0)),
        }
        if keys.len() > 1 {
            keys.sort_unstable_by_key(|&key| (self.obligations[key].step.position.index, key));
            keys.dedup();
        }
        keys
    }
}

impl Index {
    fn set(&mut self, key: usize, wakeups: Vec<Wakeup>) {
        self.wakeups.resize_with(self.wakeups.len().max(key + 1), Vec::new);
        if self.wakeups[key] != wakeups {
            self.wakeups[key].iter().for_each(|&wakeup| _ = self.waiting.remove(&(wakeup, key)));
            self.waiting.extend(wakeups.iter().map(|&wakeup| (wakeup, key)));
            self.wakeups[key] = wakeups;
        }
    }

    fn between(&self, first: Wakeup, last: Wakeup) -> impl Iterator<Item = usize> {
        self.waiting.range((first, 0)..=(last, usize::MAX)).map(|it| it.1)
    }

    /// The wake-up conditions of `residual`.
    fn wakeups(
        &self,
        evaluator: &mut Evaluator<'_>,
        step: &Step,
        residual: &Residual,
    ) -> Vec<Wakeup> {
        let (plan, mut wakeups) = (evaluator.plan, Vec::new());
        wakeups
            .extend(Some(residual.deadline(plan)).filter(|&time| time < NEVER).map(Wakeup::Time));
        residual.walk(&mut |shape| match shape {
            Shape::Chain(chain @ Chain { tail: Tail::Waiting { named, .. }, .. }) => {
                if let Some((Measure::Steps, end)) = chain.end(plan) {
                    wakeups.push(Wakeup::Step(end as u64));
                }
                for (side, search) in plan.until(chain.test).searches().enumerate() {
                    let Some(key) = evaluator.key(&search.named_keys, step, named) else {
                        continue;
                    };
                    let least = search
                        .order
                        .and_then(|it| rank(evaluator, it.named, it.is_reversed, step, named));
                    wakeups.push(Wakeup::Match(
                        self.hasher.hash_one((chain.test, side, key)),
                        least.unwrap_or(i64::MIN),
                    ));
                }
            }
            Shape::Retry { .. } => wakeups.push(Wakeup::Step(0)),
            Shape::Chain(_) | Shape::Iff(_) => {}
        });
        wakeups
    }

    /// Calls `wake` with the hash and the rank of each search that `step` may match.
    fn offers(&self, evaluator: &mut Evaluator<'_>, step: &Step, mut wake: impl FnMut(u64, i64)) {
        let plan = evaluator.plan;
        for &test in &plan.retention.awaited {
            for (side, search) in plan.until(test).searches().enumerate() {
                let Some(key) = evaluator.offer(search, step) else { continue };
                let rank = search.order.and_then(|it| {
                    rank(evaluator, it.of_step, it.is_reversed, step, &Bindings::NONE)
                });
                wake(
                    self.hasher.hash_one((test, side, key)),
                    rank.map_or(i64::MAX, |it| it.saturating_add(ROUNDING)),
                );
            }
        }
    }
}

/// Maps a term's number to an integer that sorts the same way, or in reverse, up to [`ROUNDING`].
/// Returns `None` if the term is not a number.
fn rank(
    evaluator: &mut Evaluator<'_>,
    term: ValueId,
    is_reversed: bool,
    step: &Step,
    named: &Bindings,
) -> Option<i64> {
    let number = evaluator.value(term, step, named).ok()??.number()?.to_f64();
    let size = number.abs().to_bits() as i64;
    Some(if (number < 0.0) == is_reversed { size } else { -size })
}
