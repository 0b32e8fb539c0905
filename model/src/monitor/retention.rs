//! Works out what a plan has to keep of a trace's past.
//!
//! A closed lookback keeps a small summary. So does a lookback that reads named steps only through
//! equalities, with one record for each value. Any other lookback scans earlier steps, so the steps
//! in its window that can match are retained.

use hashbrown::HashSet;

use super::plan::{Growth, LookbackId, Plan, Retention, Search, Signed, Test, Value, ValueId};
use crate::formula::{Bound, Measure};
use crate::time::Nanos;

struct Walk<'a> {
    plan: &'a Plan,
    retention: Retention,
    /// The bounds of the enclosing lookbacks that scan earlier steps.
    reach: Vec<Option<Bound>>,
    /// Whether the current node can be evaluated at a step that is no longer the latest.
    is_earlier: bool,
    summarised: HashSet<LookbackId>,
}

/// Fills in `plan.retention`, given that `tests` and `values` are evaluated at each step as it
/// arrives.
pub(super) fn analyse(plan: &mut Plan, tests: &[Signed], values: &[ValueId]) {
    let (retention, reach, summarised) = Default::default();
    let mut walk = Walk { plan, retention, reach, is_earlier: false, summarised };
    walk.parts((tests.into(), values.into()));
    plan.retention = walk.retention;
    for (index, &id) in plan.retention.summaries.iter().enumerate() {
        plan.lookbacks[id].summary = Some(index);
    }
}

impl Walk<'_> {
    fn parts(&mut self, (tests, values): (Vec<Signed>, Vec<ValueId>)) {
        let plan = self.plan;
        for Signed { id, .. } in tests {
            let (test, traits) = &plan.tests[id as usize];
            let was_earlier = self.is_earlier;
            match test {
                &Test::Since(lookback) => {
                    self.lookback(lookback);
                    continue;
                }
                Test::Until(until) => {
                    add_new(&mut self.retention.awaited, id);
                    until.searches().filter(|_| was_earlier).for_each(|it| self.keep_steps_for(it));
                }
                // A predicate whose terms look ahead is evaluated again as later steps arrive.
                Test::Compare(..) | Test::Is(..) | Test::Has(_) | Test::Matches(..) => {
                    self.is_earlier |= traits.looks_ahead
                }
                Test::All(_)
                | Test::Iff(_)
                | Test::Name(..)
                | Test::Proposition(_)
                | Test::Comparison(..) => {}
            }
            self.parts(plan.parts_of_test(test));
            self.is_earlier = was_earlier;
        }
        for id in values {
            match &plan.values[id].0 {
                &Value::Lookback(lookback) => self.lookback(lookback),
                value => self.parts(plan.parts_of_value(value)),
            }
        }
    }

    fn lookback(&mut self, id: LookbackId) {
        let (plan, lookback) = (self.plan, &self.plan.lookbacks[id]);
        let fits = |it: &Search| {
            it.is_exact && (it.named_keys.is_empty() || it.named_keys == lookback.at.named_keys)
        };
        let has_summary = lookback.searches().all(fits)
            && lookback.value.is_none_or(|it| plan.values[it].1.is_immediate())
            // Only a closed lookback has its answers stored with each retained step.
            && !(lookback.is_keyed() && self.is_earlier);
        if has_summary && !self.summarised.insert(id) {
            return;
        }
        let outer = (self.reach.clone(), self.is_earlier);
        if has_summary {
            (self.reach, self.is_earlier) = (Vec::new(), false);
            let growth = if lookback.is_keyed() { Growth::Values } else { Growth::Cases };
            self.note(id, &[lookback.bound], growth);
        } else {
            lookback.searches().for_each(|it| self.keep_steps_for(it));
            self.reach.push(lookback.bound);
            self.is_earlier = true;
            add_new(&mut self.retention.reaches, self.reach.clone());
            self.note(id, &self.reach.clone(), Growth::Steps);
        }
        self.parts(plan.parts_of_lookback(id));
        (self.reach, self.is_earlier) = outer;
        self.retention.summaries.extend(has_summary.then_some(id));
    }

    /// Records how far back a lookback with this `reach` remembers. If it is unbounded, memory
    /// grows as `endless` says.
    fn note(&mut self, id: LookbackId, reach: &[Option<Bound>], endless: Growth) {
        let (mut time, mut growth) = (None, None);
        for bound in reach {
            match bound.and_then(|it| Some((it.measure, it.high?))) {
                Some((Measure::Time, high)) => *time.get_or_insert(0) += Nanos::from(high),
                Some((Measure::Steps, _)) => growth = growth.max(Some(Growth::Cases)),
                None => growth = Some(endless),
            }
        }
        let retention = &mut self.retention;
        retention.horizon = retention.horizon.max(time);
        if growth > retention.growth.map(|it| it.0) {
            retention.growth = growth.zip(Some(self.plan.lookbacks[id].node));
        }
    }

    fn keep_steps_for(&mut self, search: &Search) {
        add_new(&mut self.retention.guards, search.guard.clone());
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
