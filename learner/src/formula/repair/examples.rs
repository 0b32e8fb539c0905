//! The traces that a repair is judged on, gathered from several sets.

use spoor_model::rng::Rng;
use spoor_model::{Formula, TraceSet};

use super::requirements::Label;
use crate::formula::data::{Data, Reads};
use crate::formula::options::DEFAULT_MEMORY;
use crate::formula::projection::Projection;

/// Traces, and the verdict that a formula should give each of them.
#[derive(Clone)]
pub struct Expectation {
    pub traces: TraceSet,
    pub verdict: bool,
}

pub(super) struct Examples {
    pub data: Data,
    /// The label of each trace in `data`.
    pub labels: Vec<Label>,
}

impl Examples {
    /// Collects all the `targets`, and the `protected` traces that `formula` classifies correctly.
    pub(super) fn new(
        formula: &Formula,
        targets: &[Expectation],
        protected: &[Expectation],
    ) -> Self {
        let right_part = |Expectation { traces, verdict }: &Expectation| {
            let verdicts = traces.verdicts(formula).unwrap_or_default();
            let right = (0..verdicts.len()).filter(|&trace| verdicts[trace] == *verdict);
            (Expectation { traces: traces.select(right), verdict: *verdict }, true)
        };
        let targets = targets.iter().map(|it| (it.clone(), false));
        let mut sets: Vec<_> = targets.chain(protected.iter().map(right_part)).collect();
        // The data has its positive traces first.
        sets.sort_by_key(|(it, _)| !it.verdict);
        let labels = sets.iter().enumerate().flat_map(|(set, &(ref it, is_protected))| {
            std::iter::repeat_n(Label { set, verdict: it.verdict, is_protected }, it.traces.len())
        });
        let [positives, negatives] = [true, false].map(|verdict| {
            let class = sets.iter().filter(|(it, _)| it.verdict == verdict);
            concatenate(&class.map(|(it, _)| &it.traces).collect::<Vec<_>>(), formula)
        });
        let classes = [&positives, &negatives];
        let data = Data::new(classes, Reads::default(), Some(formula), DEFAULT_MEMORY);
        Self { data, labels: labels.collect() }
    }

    /// The traces in a random order that alternates between the sets, so that a sample covers every
    /// set.
    pub(super) fn shuffled(&self, rng: &mut Rng) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.labels.len());
        rng.shuffle(&mut order);
        let mut taken = vec![0; self.labels.last().map_or(0, |label| label.set + 1)];
        let mut turns = vec![0; order.len()];
        for &trace in &order {
            turns[trace] = taken[self.labels[trace].set];
            taken[self.labels[trace].set] += 1;
        }
        order.sort_by_key(|&trace| turns[trace]);
        order
    }
}

/// Concatenates the `sets`, and keeps at least the data that `formula` reads.
fn concatenate(sets: &[&TraceSet], formula: &Formula) -> TraceSet {
    match sets {
        [] => TraceSet::default(),
        &[only] => only.clone(),
        _ => {
            let (first, second) = sets.split_at(sets.len() / 2);
            let [first, second] = [first, second].map(|half| concatenate(half, formula));
            Projection::new(&[], false, Some(formula)).apply([&first, &second])
        }
    }
}
