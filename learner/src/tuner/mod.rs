//! Fits the constants of a formula.

mod scale;

pub(crate) use scale::{Scale, nanos, seconds};
