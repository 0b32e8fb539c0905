//! Changes in attributes: in their presence, their numbers, and the shares of their values.

mod comparison;
mod kind;

use std::collections::BTreeMap;

use comparison::AttributeChanges;
use hashbrown::HashMap;
use rayon::prelude::*;
use spoor_model::number::is_missing;
use spoor_model::{Value, Values, ValuesBuilder};

use super::change::{Change, LeftOut};
use super::family::TestFamily;
use super::logs::{Logs, Side};

pub(super) struct Attributes {
    compared: Vec<AttributeChanges>,
    pub(super) left_out: Vec<(String, LeftOut)>,
}

pub(super) fn compare(logs: &Logs<'_>, family: &mut TestFamily) -> Attributes {
    let mut columns = BTreeMap::<String, [Values; 2]>::new();
    for (side, all) in logs.each(gather).into_iter().enumerate() {
        for (name, values) in all {
            columns.entry(name).or_default()[side] = values;
        }
    }
    let test = |(name, values): (String, [Values; 2])| {
        let mut family = TestFamily::default();
        let outcome = match kind::kind(&name, &values, logs) {
            Ok(kind) => Ok(AttributeChanges::compare(&name, &values, &kind, logs, &mut family)),
            Err(reason) => Err((name, reason)),
        };
        (family, outcome)
    };
    let columns = Vec::from_iter(columns).into_par_iter().filter(|_| !logs.budget.is_cancelled());
    let (families, outcomes): (Vec<_>, Vec<_>) = columns.map(test).unzip();
    *family = families.into_iter().sum();
    let (left_out, compared) = outcomes.into_par_iter().partition_map(rayon::iter::Either::from);
    Attributes { compared, left_out }
}

/// Each attribute's values by step. A trace's own value counts as that of its first step, so it
/// does not matter whether a file has it on the trace or on every row.
fn gather(side: &Side<'_>) -> Vec<(String, Values)> {
    if side.set.attribute_names().len() == 0 {
        return Vec::new();
    }
    let mut columns = HashMap::<&str, ValuesBuilder>::new();
    let mut add = |step: usize, (name, value)| {
        if !matches!(value, Value::Text(text) if is_missing(text)) {
            columns.entry(name).or_default().push(step as u32, value);
        }
    };
    for (trace, steps) in side.traces() {
        for (index, step) in steps.clone().zip(trace.steps()) {
            step.attributes().for_each(|it| add(index, it));
            if index == steps.start {
                trace.attributes().for_each(|it| add(index, it));
            }
        }
    }
    columns.into_iter().map(|(name, values)| (name.into(), values.build())).collect()
}

impl Attributes {
    /// The changes with a p-value within `threshold`.
    pub(super) fn select(&self, threshold: f64, has_changed: &[bool]) -> Vec<Change> {
        self.compared.iter().flat_map(|it| it.select(threshold, has_changed)).collect()
    }
}
