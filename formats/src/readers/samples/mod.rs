//! Readers of the sample files that other learners use. A sample lists whole traces, in order.

pub(crate) mod abbadingo;
mod guards;
pub(crate) mod json;
pub(crate) mod scarlet;
pub(crate) mod texada;
