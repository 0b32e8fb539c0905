//! The result of an assertion.

use std::sync::Arc;

use crate::{Check, Evidence, Reasoned, Truth};

#[derive(Clone, Debug)]
pub enum Assertion {
    Traces(Arc<Check>),
    Reasoned(Reasoned),
    /// If it does not hold, with what speaks against it.
    Truth(Truth, Vec<Evidence>),
}

impl Assertion {
    pub fn passed(&self) -> bool {
        match self {
            Self::Traces(check) => check.passing == check.traces.set.len(),
            Self::Reasoned(reasoned) => reasoned.witness.is_none(),
            Self::Truth(truth, _) => truth.holds,
        }
    }
}
