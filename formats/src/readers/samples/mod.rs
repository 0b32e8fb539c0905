//! Readers of the samples that other learners take. They list whole traces, in order.

pub(crate) mod abbadingo;
mod guards;
pub(crate) mod json;
pub(crate) mod scarlet;
pub(crate) mod texada;
