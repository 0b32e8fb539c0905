//! Finds the traces and steps that make a number too high or too low.

use std::sync::Arc;

use spoor_model::measure::{Measurement, RowKey};

use crate::figures::{Basis, Effect};
use crate::session::Session;
use crate::{Changes, Key, List, Quantity, RuleCheck, Traces, Truth};

/// The maximum number of rows of one comparison for which evidence is given.
const ROWS: usize = 3;

#[derive(Clone, Debug)]
pub struct Evidence {
    /// The key and the title of the table row that the evidence is about.
    pub row: Option<(RowKey, String)>,
    pub witnesses: Witnesses,
}

#[derive(Clone, Debug)]
pub enum Witnesses {
    /// The traces whose verdicts make a share too high or too low.
    Verdicts(Arc<RuleCheck>),
    /// The traces that make a count too high.
    Traces(Arc<Traces>),
    /// The changes that make a count too high.
    Changes(Arc<Changes>),
    /// The greatest or the least values of a list.
    Extremes { list: List, are_greatest: bool, limit: Option<Arc<Quantity>> },
}

/// Collects the evidence against a false claim. A true claim has no evidence.
pub(crate) fn against(session: &mut Session<'_>, truth: &Truth) -> Vec<Evidence> {
    let mut found = Vec::new();
    for comparison in truth.comparisons.iter().filter(|it| it.decides && !truth.holds) {
        for (key, row) in comparison.worst(ROWS) {
            let is_left_high = comparison.is_left_high(row);
            let title = (!key.is_empty()).then(|| (key.clone(), comparison.table.title(key)));
            // If both sides are measured, assume that the claim is about the left side.
            let (number, other, is_high) = match row.left.is_constant() {
                false => (&row.left, &row.right, is_left_high),
                true => (&row.right, &row.left, !is_left_high),
            };
            for (basis, effect) in &number.basis {
                let limit = (*effect == Effect::SameScale).then(|| other.clone().into());
                let is_high = is_high != (*effect == Effect::Lowers);
                let witnesses = Witnesses::of(session, basis, is_high, limit);
                found.extend(witnesses.map(|witnesses| Evidence { row: title.clone(), witnesses }));
            }
        }
    }
    found
}

impl Witnesses {
    /// Finds the witnesses that make `basis` too high if `is_high`, and too low otherwise.
    fn of(
        session: &mut Session<'_>,
        basis: &Basis,
        is_high: bool,
        limit: Option<Arc<Quantity>>,
    ) -> Option<Self> {
        let found = match basis {
            Basis::Traces(members, Some(rule)) => {
                let key = Key::of((members.key(), rule.identity(), is_high));
                // A share counts pending traces as failing, also in an ongoing set.
                let traces = || Traces { ongoing: false, ..members.traces() };
                let check =
                    session.memo(key, || RuleCheck::new(rule, &traces(), !is_high).map(Arc::new));
                Self::Verdicts(Result::clone(&check).ok()?)
            }
            Basis::Traces(members, None) if is_high => {
                Self::Traces(session.memo(members.key(), || members.traces()))
            }
            Basis::Changes(changes) if is_high => Self::Changes(Arc::clone(changes)),
            Basis::Traces(_, None) | Basis::Changes(_) | Basis::Prediction(_) => return None,
            Basis::List(list) => {
                Self::Extremes { list: list.clone(), are_greatest: is_high, limit }
            }
        };
        (found.count() > 0).then_some(found)
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Verdicts(check) => check.failing,
            Self::Traces(traces) => traces.set.len(),
            Self::Changes(changes) => changes.found.len(),
            Self::Extremes { .. } => self.measurements().len(),
        }
    }

    /// For `Extremes`, the list's values on the wrong side of the limit, in ascending order.
    /// Without a limit, this is the whole list.
    pub(crate) fn measurements(&self) -> &[Measurement] {
        let Self::Extremes { list, are_greatest, limit } = self else { return &[] };
        // The list behind a share of steps has only ones and zeros, so 0.5 separates them.
        let limit = limit.as_ref().map(|it| it.value).or(list.is_of_truths().then_some(0.5));
        let side = |limit: f64, takes_equal: bool| {
            let is_before = |it: &Measurement| match it.value.to_f64() {
                value if value == limit => takes_equal != *are_greatest,
                value => value < limit,
            };
            let (before, after) = list.split_at(list.partition_point(is_before));
            if *are_greatest { after } else { before }
        };
        // Values that equal the limit count as evidence only if no value is past the limit.
        let past = limit.map(|limit| {
            Some(side(limit, false))
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| side(limit, true))
        });
        past.unwrap_or(list)
    }
}
