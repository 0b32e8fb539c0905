//! Features that can be measured at each step of a trace: a value, a wait, a count, a sum, or how
//! the step relates to another.
//!
//! The learners measure thousands of [`Quantity`]s to find the few that are worth a formula. The
//! evaluator would be too slow for that, so they are computed here, in floats, on [`Columns`]. They
//! only suggest formulae: every verdict and figure that users see comes from the evaluator.

mod columns;
mod links;
mod measure;
mod quantity;
#[cfg(test)]
mod tests;
mod to_formula;

pub(crate) use columns::{Columns, Mark, is_of_traces};
pub(crate) use links::{Link, links};
pub(crate) use quantity::Quantity;
pub(crate) use to_formula::Side;
