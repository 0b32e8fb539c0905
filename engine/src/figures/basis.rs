//! Records what a number was computed from, so that a failed claim about it can give evidence.

use std::sync::Arc;

use super::list::List;
use crate::{Changes, Key, Rule, Traces};

#[derive(Clone, Debug)]
pub(crate) enum Basis {
    /// The number counts these traces, or only the traces that satisfy the rule.
    Traces(Members, Option<Arc<Rule>>),
    List(List),
    Changes(Arc<Changes>),
    /// The number is predicted for the case with this index.
    Prediction(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Members {
    All(Arc<Traces>),
    /// The traces that one row of a table measures.
    Row(List),
}

/// How the number changes when its basis increases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    /// The number rises, and is on the same scale as the list's values, as a median is.
    SameScale,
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
    /// The basis's effect on the result of arithmetic on the number. If `rises`, that result rises
    /// with the number, and otherwise it falls.
    pub(super) fn through(self, rises: bool) -> Self {
        if (self != Self::Lowers) == rises { Self::Raises } else { Self::Lowers }
    }
}
