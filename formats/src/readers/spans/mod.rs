//! Spans, from any tracer. Each reader gives them to one [`Spans`], which knows their parents.

pub(crate) mod chrome;
pub(crate) mod console;
pub(crate) mod jaeger;
mod model;
pub(crate) mod otlp;
mod tree;
pub(crate) mod zipkin;

pub(crate) use model::Spans;
