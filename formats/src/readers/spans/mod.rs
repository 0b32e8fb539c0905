//! Spans from any tracer. Every reader adds them to one [`Spans`], which links them to their
//! parents.

pub(crate) mod chrome;
pub(crate) mod console;
mod gather;
mod item;
pub(crate) mod jaeger;
pub(crate) mod otlp;
mod span;
mod tree;
pub(crate) mod zipkin;

pub(crate) use gather::{RECORDS_LEFT_OUT, Spans};
pub(crate) use item::{Item, Tracer, table_of};
