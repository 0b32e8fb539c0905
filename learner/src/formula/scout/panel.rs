//! Some labelled traces on which quantities are tried, scope by scope.

use super::cut::{self, Cut, Extremes};
use super::scope::Scope;
use crate::labels::{Counts, LabelCode};
use crate::quantities::{Columns, Quantity};

/// The work of measuring one step, of reading it in a scope, and of finding a cut, per trace.
const MEASURE_WORK: u64 = 6;
const READ_WORK: u64 = 2;
const CUT_WORK: u64 = 30;

pub(super) struct Panel<'a> {
    columns: &'a Columns,
    traces: &'a [usize],
    pub code: LabelCode,
    scopes: &'a [Scope<'a>],
    /// The steps of each scope.
    steps: Vec<ScopeSteps>,
    step_count: usize,
}

/// The steps of one scope, numbered across the traces of a panel.
#[derive(Default)]
struct ScopeSteps {
    steps: Vec<u32>,
    /// For each trace that has such steps, their number and the trace's label.
    traces: Vec<(u32, bool)>,
}

impl<'a> Panel<'a> {
    /// Makes a panel of `traces`. `labels` has a label for every trace of the `columns`.
    pub(super) fn new(
        columns: &'a Columns,
        labels: &[bool],
        traces: &'a [usize],
        scopes: &'a [Scope<'a>],
    ) -> Self {
        let mut steps: Vec<_> = scopes.iter().map(|_| ScopeSteps::default()).collect();
        let (mut counts, mut start) = (Counts::default(), 0);
        for &trace in traces {
            for (scope, ScopeSteps { steps, traces }) in scopes.iter().zip(&mut steps) {
                let before = steps.len();
                steps.extend(scope.steps(columns, trace).map(|step| (start + step) as u32));
                let count = (steps.len() - before) as u32;
                traces.extend((count > 0).then_some((count, labels[trace])));
            }
            counts.add(labels[trace], 1);
            start += columns.steps(trace).len();
        }
        let code = LabelCode::new(counts, None).cached();
        Self { columns, traces, code, scopes, steps, step_count: start }
    }

    /// The work that building the panel took.
    pub(super) fn building_work(&self) -> u64 {
        ((self.step_count + 8 * self.traces.len()) * self.scopes.len()) as u64
    }

    /// The indices of the scopes that suit `quantity`.
    pub(super) fn scopes_for(&self, quantity: &Quantity) -> Vec<usize> {
        (0..self.scopes.len()).filter(|&at| self.scopes[at].suits(quantity, self.columns)).collect()
    }

    /// The work of [`Self::cuts`].
    pub(super) fn work(&self, scopes: &[usize]) -> u64 {
        let work = |&at: &usize| {
            let ScopeSteps { steps, traces } = &self.steps[at];
            READ_WORK * steps.len() as u64 + CUT_WORK * traces.len() as u64 + 100
        };
        MEASURE_WORK * self.step_count as u64 + scopes.iter().map(work).sum::<u64>()
    }

    /// The best cut on `quantity` in each of these scopes that has one.
    pub(super) fn cuts(&self, quantity: &Quantity, scopes: &[usize]) -> Vec<(usize, Cut)> {
        let mut values = vec![0.0; self.step_count];
        let mut rest = values.as_mut_slice();
        for &trace in self.traces {
            let own = rest.split_off_mut(..self.columns.steps(trace).len());
            quantity.measure(self.columns, trace, own.expect("each step has a place"));
        }
        let (mut extremes, mut keys) = (Vec::new(), Vec::new());
        let cut = |&scope: &usize| {
            let mut steps = self.steps[scope].steps.iter().map(|&step| values[step as usize]);
            let of_trace = |&(count, label): &(u32, bool)| {
                Extremes::of(steps.by_ref().take(count as usize), label)
            };
            extremes.clear();
            extremes.extend(self.steps[scope].traces.iter().map(of_trace));
            Some((scope, cut::best(quantity, &extremes, &self.code, &mut keys)?))
        };
        scopes.iter().filter_map(cut).collect()
    }
}
