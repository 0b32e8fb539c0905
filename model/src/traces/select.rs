//! New trace sets from parts of an old one.

use std::sync::Arc;

use super::{Columns, Head, Nanos, Trace, TraceSet, UNKNOWN};
use crate::{Formula, MissingTime};

impl TraceSet {
    /// The traces at these indices, in this order.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut columns = Columns::default();
        for trace in indices.into_iter().map(|index| self.trace(index)) {
            copy_steps(trace, |_| true, &mut columns);
        }
        self.with_columns(columns)
    }

    /// The traces with this label.
    pub fn labelled(&self, label: bool) -> Self {
        self.select(self.iter().filter(|trace| trace.label() == Some(label)).map(Trace::index))
    }

    /// The traces that satisfy `formula`.
    pub fn satisfying(&self, formula: &Formula) -> Result<Self, MissingTime> {
        let verdicts = self.verdicts(formula)?;
        Ok(self.select((0..self.len()).filter(|&index| verdicts[index])))
    }

    /// Every trace, without the steps where `formula` holds. The other steps keep their times.
    pub fn without(&self, formula: &Formula) -> Result<Self, MissingTime> {
        let mut columns = Columns::default();
        self.for_each_truth(formula, |trace, holds| {
            copy_steps(trace, |step| !holds(step), &mut columns)
        })?;
        Ok(self.with_columns(columns))
    }

    fn with_columns(&self, columns: Columns) -> Self {
        Self { vocabulary: Arc::clone(&self.vocabulary), columns: Arc::new(columns) }
    }
}

fn copy_steps(trace: Trace<'_>, keep: impl Fn(usize) -> bool, columns: &mut Columns) {
    let add = |a: Option<Nanos>, b: Option<Nanos>| Some(a?.saturating_add(b?));
    let (mut origin, mut kept_any) = (trace.origin(), false);
    let mut since_kept = Some(0);
    for (index, step) in trace.steps().enumerate() {
        since_kept = add(since_kept, step.gap());
        if !kept_any && index > 0 {
            origin = add(origin, step.gap());
        }
        if keep(index) {
            columns.push_step(step.symbol(), since_kept, step.place(), step.attribute_ids());
            (since_kept, kept_any) = (Some(0), true);
        }
    }
    let end_gap = add(since_kept, trace.end_gap()).unwrap_or(UNKNOWN);
    let silence = since_kept.unwrap_or(0).saturating_add(trace.silence());
    columns.push_trace(Head { origin, end_gap, silence, ..*trace.head }, trace.attribute_ids());
}
