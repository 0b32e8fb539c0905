//! New trace sets from parts of an old one.

use std::sync::Arc;

use super::{Head, Heads, Steps, Trace, TraceSet};
use crate::time::{Nanos, Time};
use crate::{Formula, MissingTime};

impl TraceSet {
    /// The traces at these indices, in this order. Their steps are shared, not copied.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        // The indices are small beside the heads, which can then be given just the room they need.
        let heads = Vec::from_iter(indices).into_iter().map(|index| self.heads.all[index]);
        Self { heads: Heads::new(heads.collect()), ..self.clone() }
    }

    /// The traces with this label.
    pub fn labelled(&self, label: bool) -> Self {
        self.select(self.iter().filter(|trace| trace.label() == Some(label)).map(Trace::index))
    }

    /// The positive traces, the negative ones, and then those without a label.
    #[must_use]
    pub fn positives_first(&self) -> Self {
        let rank = |head: &Head| head.label.map_or(2, |label| u8::from(!label));
        if self.heads.all.is_sorted_by_key(rank) {
            return self.clone();
        }
        let mut heads = self.heads.all.clone();
        heads.sort_by_key(rank);
        Self { heads: Heads::new(heads), ..self.clone() }
    }

    /// The same traces, each with its index as its [`Trace::number`].
    #[doc(hidden)]
    #[must_use]
    pub fn renumbered(self) -> Self {
        if self.iter().all(|trace| trace.number() == trace.index()) {
            return self;
        }
        let heads = (0..).zip(&self.heads.all).map(|(number, &head)| Head { number, ..head });
        Self { heads: Heads::new(heads.collect()), ..self }
    }

    /// The same traces, with only the attributes whose names it `keeps`.
    #[must_use]
    pub fn with_attributes(&self, keeps: impl Fn(&str) -> bool) -> Self {
        Self { attributes: Arc::new(self.attributes.filter(keeps)), ..self.clone() }
    }

    /// The same traces, with only the attributes that `formulae` compare.
    #[must_use]
    pub fn with_attributes_of<'f>(&self, formulae: impl IntoIterator<Item = &'f Formula>) -> Self {
        let tests = formulae.into_iter().flat_map(Formula::comparisons);
        let read: hashbrown::HashSet<_> =
            tests.filter_map(|test| Some(self.column(&test.attribute)?.name())).collect();
        self.with_attributes(|name| read.contains(name))
    }

    /// The traces that satisfy `formula`.
    pub fn satisfying(&self, formula: &Formula) -> Result<Self, MissingTime> {
        let verdicts = self.verdicts(formula)?;
        Ok(self.select((0..self.len()).filter(|&index| verdicts[index])))
    }

    /// Every trace, without the steps where `formula` holds. The other steps keep their times.
    pub fn without(&self, formula: &Formula) -> Result<Self, MissingTime> {
        let (mut steps, mut heads) = (Steps::default(), Vec::new());
        self.for_each_truth(formula, |trace, holds| {
            heads.push(copy_steps(trace, |step| !holds(step), &mut steps));
        })?;
        Ok(Self { steps: Arc::new(steps), heads: Heads::new(heads), ..self.clone() })
    }
}

fn copy_steps(trace: Trace<'_>, keep: impl Fn(usize) -> bool, steps: &mut Steps) -> Head {
    let add = |a: Option<Nanos>, b: Option<Nanos>| Some(a? + b?);
    let (start, mut origin, mut since_kept) = (steps.symbols.len(), trace.origin(), Some(0));
    for (index, step) in trace.steps().enumerate() {
        since_kept = add(since_kept, step.gap());
        if steps.symbols.len() == start && index > 0 {
            origin = add(origin, step.gap());
        }
        if keep(index) {
            steps.push(step.symbol(), since_kept, step.row());
            since_kept = Some(0);
        }
    }
    Head {
        start: start as u32,
        end: steps.symbols.len() as u32,
        origin: origin.into(),
        has_ended: trace.head.has_ended && since_kept.is_some(),
        silence: Time::new(since_kept.unwrap_or(0) + trace.silence()),
        ..*trace.head
    }
}
