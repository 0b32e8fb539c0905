//! The traces and steps that make a number too high or too low.

use std::sync::Arc;

use spoor_model::measure::{Measurement, RowKey};

use crate::figures::{Basis, Effect};
use crate::session::Session;
use crate::{Changes, Key, List, Quantity, RuleCheck, Traces, Truth};

/// The rows of one comparison whose evidence is named.
const ROWS: usize = 3;

#[derive(Clone, Debug)]
pub struct Evidence {
    /// The row of a table that it is about: its key, and that in words.
    pub row: Option<(RowKey, String)>,
    pub witnesses: Witnesses,
}

#[derive(Clone, Debug)]
pub enum Witnesses {
    /// The traces on the wrong side of a share.
    Verdicts(Arc<RuleCheck>),
    /// Traces of which there are too many.
    Traces(Arc<Traces>),
    /// Changes of which there are too many.
    Changes(Arc<Changes>),
    /// The greatest or the least values of a list.
    Extremes { list: List, are_greatest: bool, limit: Option<Arc<Quantity>> },
}

/// What speaks against a claim, if it does not hold.
pub(crate) fn against(session: &mut Session<'_>, truth: &Truth) -> Vec<Evidence> {
    let mut found = Vec::new();
    for comparison in truth.comparisons.iter().filter(|it| it.decides && !truth.holds) {
        for (key, row) in comparison.worst(ROWS) {
            let is_left_high = comparison.is_left_high(row);
            let title = (!key.is_empty()).then(|| (key.clone(), comparison.table.title(key)));
            // Where both sides are measured, the left is taken to be what the claim is about.
            let (number, other, is_high) = match row.left.is_constant() {
                false => (&row.left, &row.right, is_left_high),
                true => (&row.right, &row.left, !is_left_high),
            };
            for (basis, effect) in &number.basis {
                let limit = (*effect == Effect::Places).then(|| other.clone().into());
                let is_high = is_high != (*effect == Effect::Lowers);
                let witnesses = Witnesses::of(session, basis, is_high, limit);
                found.extend(witnesses.map(|witnesses| Evidence { row: title.clone(), witnesses }));
            }
        }
    }
    found
}

impl Witnesses {
    /// Those that make a `basis` too high, or else too low.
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

    /// Those of a list that are on the wrong side of its limit, or else all, from the least.
    pub(crate) fn measurements(&self) -> &[Measurement] {
        let Self::Extremes { list, are_greatest, limit } = self else { return &[] };
        // A share of steps is of ones and zeros.
        let limit = limit.as_ref().map(|it| it.value).or(list.is_of_truths().then_some(0.5));
        let side = |limit: f64, takes_equal: bool| {
            let is_before = |it: &Measurement| match it.value.to_f64() {
                value if value == limit => takes_equal != *are_greatest,
                value => value < limit,
            };
            let (before, after) = list.split_at(list.partition_point(is_before));
            if *are_greatest { after } else { before }
        };
        // Values that equal the limit are to blame only if none is past it.
        let past = limit.map(|limit| {
            Some(side(limit, false))
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| side(limit, true))
        });
        past.unwrap_or(list)
    }
}
