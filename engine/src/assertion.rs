//! The result of an assertion.

use std::sync::Arc;

use crate::{Check, Evidence, Reasoned, Truth};

#[derive(Clone, Debug)]
pub enum Assertion {
    Traces(Arc<Check>),
    Reasoned(Reasoned),
    /// A claim about numbers, and the evidence against it if it is false.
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
