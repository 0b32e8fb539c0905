//! What a number was taken from, so that a claim about it can name its evidence.

use std::sync::Arc;

use super::list::List;
use crate::{Changes, Key, Rule, Traces};

#[derive(Clone, Debug)]
pub(crate) enum Basis {
    /// The number counts traces, or those of them that satisfy a rule.
    Traces(Members, Option<Arc<Rule>>),
    List(List),
    Changes(Arc<Changes>),
    /// The number is predicted for the case with this index.
    Prediction(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Members {
    All(Arc<Traces>),
    /// Those that a row of a table measures.
    Row(List),
}

/// What a larger basis does to the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    /// It raises it, and the number is on the scale of the list's values, as a median is.
    Places,
    Raises,
    Lowers,
}

impl Basis {
    pub(crate) fn traces(traces: Traces, rule: Option<Rule>) -> Self {
        Self::Traces(Members::All(traces.into()), rule.map(Arc::new))
    }

    pub(crate) fn row(row: &List, rule: Option<Arc<Rule>>) -> Self {
        Self::Traces(Members::Row(row.clone()), rule)
    }
}

impl Members {
    pub(crate) fn key(&self) -> Key {
        match self {
            Self::All(traces) => traces.key,
            Self::Row(row) => row.key(),
        }
    }

    pub(crate) fn traces(&self) -> Traces {
        match self {
            Self::All(traces) => Traces::clone(traces),
            Self::Row(row) => {
                let all = &row.source.traces;
                all.derive(row.key(), all.set.select(row.iter().map(|it| it.trace())))
            }
        }
    }
}

impl Effect {
    /// Its effect on the result of arithmetic, which `rises` with the number or falls.
    pub(super) fn through(self, rises: bool) -> Self {
        if (self != Self::Lowers) == rises { Self::Raises } else { Self::Lowers }
    }
}
