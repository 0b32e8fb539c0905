//! The trace sets that formulae and terms pick from another: `where`, `without`, `before` and `by`.

use std::fmt::Write;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::error::EvalError;
use super::scalar::{Coercion, Scalar};
use crate::formula::Formula;
use crate::traces::{Regrouping, TraceSet};

impl TraceSet {
    /// The traces that satisfy `formula`.
    pub fn satisfying(&self, formula: &Formula) -> Result<Self, EvalError> {
        let verdicts = self.verdicts(formula)?;
        Ok(self.select((0..self.len()).filter(|&index| verdicts[index])))
    }

    /// Every trace, without the steps where `formula` holds. The other steps keep their times.
    pub fn without(&self, formula: &Formula) -> Result<Self, EvalError> {
        let mut kept = Regrouping::default();
        self.for_each_truth(formula, |trace, holds| {
            kept.start(trace);
            kept.add(trace, (0..trace.len()).filter(|&step| !holds(step)), None);
        })?;
        Ok(kept.finish(self))
    }

    /// Each trace up to, and without, its first step where `formula` holds.
    pub fn before(&self, formula: &Formula) -> Result<Self, EvalError> {
        let mut kept = Regrouping::default();
        self.for_each_truth(formula, |trace, holds| {
            kept.start(trace);
            kept.add_start(trace, (0..trace.len()).take_while(|&step| !holds(step)).count());
        })?;
        Ok(kept.finish(self))
    }

    /// Splits each trace into one part for each value of the terms `keys`, in order of first
    /// appearance. A part is named like `run-7/fd=3`. A step at which a key has no value is in no
    /// part.
    pub fn split_by(&self, keys: &[Formula]) -> Result<Self, EvalError> {
        let labels: Vec<_> = keys.iter().map(Formula::label).collect();
        let (mut parts, mut name) = (Regrouping::default(), String::new());
        self.read_terms(keys, Coercion::Verbatim, |cursor| {
            let mut groups = Groups::default();
            while let Some(trace) = cursor.next_trace()? {
                groups.clear();
                (0..trace.len()).for_each(|step| groups.add(step, cursor.at(step), keys.len()));
                parts.start(trace);
                let title = trace.name().map_or_else(|| trace.title(), Into::into);
                for (group, values) in groups.values.chunks(keys.len().max(1)).enumerate() {
                    name.clone_from(&title);
                    for (label, value) in labels.iter().zip(values) {
                        _ = write!(name, "/{label}={}", value.text());
                    }
                    parts.add(trace, groups.steps(group), Some(&name));
                }
            }
            Ok(())
        })?;
        Ok(parts.finish(self).renumbered())
    }
}

/// The steps of one trace, grouped by the values of some keys.
#[derive(Default)]
struct Groups<'a> {
    /// The key values of each group, end to end.
    values: Vec<Scalar<'a>>,
    /// For each group, its first step and its last step.
    ends: Vec<(u32, u32)>,
    /// For each step, the next step of the same group, or 0 if there is none.
    next: Vec<u32>,
    index: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<'a> Groups<'a> {
    fn clear(&mut self) {
        // The table is replaced because, after one long trace, clearing it for each short trace
        // would be slow.
        self.index = HashTable::new();
        self.values.clear();
        self.ends.clear();
        self.next.clear();
    }

    fn add(&mut self, step: usize, key: impl Iterator<Item = Option<Scalar<'a>>>, width: usize) {
        let Self { values, ends, next, index, hasher } = self;
        let (start, step) = (values.len(), step as u32);
        next.push(0);
        values.extend(key.flatten());
        if values.len() < start + width {
            return values.truncate(start);
        }
        let of = |group: &u32| &values[*group as usize * width..][..width];
        let hash = hasher.hash_one(&values[start..]);
        if let Some(&group) = index.find(hash, |group| of(group) == &values[start..]) {
            next[std::mem::replace(&mut ends[group as usize].1, step) as usize] = step;
            values.truncate(start);
        } else {
            index.insert_unique(hash, ends.len() as u32, |group| hasher.hash_one(of(group)));
            ends.push((step, step));
        }
    }

    fn steps(&self, group: usize) -> impl Iterator<Item = usize> {
        let next = |&step: &usize| Some(self.next[step] as usize).filter(|&next| next > 0);
        std::iter::successors(Some(self.ends[group].0 as usize), next)
    }
}
