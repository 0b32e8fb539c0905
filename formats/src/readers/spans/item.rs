//! Owned spans and log records, parsed one line at a time, which can be buffered and made into rows
//! later.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use spoor_model::{Nanos, limits};

use super::gather::Spans;
use super::span::{Signal, Span, normal_id};
use super::{otlp, zipkin};
use crate::builder::LogBuilder;
use crate::error::{Error, Result};
use crate::json::{Document, Kind, Object, Value, without_mark};
use crate::notes::Notes;
use crate::options::SpanSteps;
use crate::table::Table;

/// The formats that can be read a line at a time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Tracer {
    Otlp,
    Zipkin,
}

/// A span or a log record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Item {
    tracer: Tracer,
    signal: Signal,
    span: Span<'static>,
}

impl Tracer {
    /// Calls `each` with every item of one line, which counts as line 1.
    pub(crate) fn read_line(
        self,
        text: &str,
        notes: &mut Notes,
        mut each: impl FnMut(Item) -> Result<()>,
    ) -> Result<()> {
        let mut add =
            |signal, span: Span<'_>| each(Item { tracer: self, signal, span: span.into_owned() });
        let mut read = |value: Value<'_>| match self {
            Self::Otlp => {
                otlp::each_item(&otlp::unwrapped(Object::new(value)?, 1, notes), &mut add)
            }
            Self::Zipkin => add(Signal::Span, zipkin::span(&Object::new(value)?, 1)?),
        };
        let document = Document::new(without_mark(text), 1);
        match document.whole()? {
            // Zipkin's query API returns a list for each trace.
            list if list.kind() == Kind::Array => list.each_element(|value| match value.kind() {
                Kind::Array => value.each_element(&mut read),
                _ => read(value),
            }),
            value => read(value),
        }
    }
}

impl Item {
    /// The trace id, or an empty text if there is none.
    pub(crate) fn trace(&self) -> Cow<'_, str> {
        normal_id(&self.span.trace)
    }

    pub(crate) fn name(&self) -> &str {
        &self.span.name
    }

    pub(crate) fn is_span(&self) -> bool {
        self.signal == Signal::Span
    }

    pub(crate) fn is_root(&self) -> bool {
        self.is_span() && !self.is_addition() && normal_id(&self.span.parent).is_empty()
    }

    /// The end time, or the start time if there is no end.
    pub(crate) fn end(&self) -> Option<Nanos> {
        self.span.end.max(self.span.start)
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        self.span.bytes()
    }

    /// Returns an error if the item cannot become a step.
    pub(crate) fn check(&self, wanted: SpanSteps) -> Result<()> {
        let all = std::iter::once(&self.span).chain(&self.span.events);
        let mut names = all.flat_map(|span| &span.attributes.0).map(|(name, _)| name);
        if names.any(|name| name.len() > limits::COLUMN_NAME_BYTES) {
            return Err(Error::too_many_columns());
        }
        match self.signal {
            Signal::Record => self.span.moment().map(drop),
            Signal::Span if self.is_addition() => self.span.check_trace(),
            Signal::Span => self.span.check_trace().and(self.span.check_times(wanted)),
        }
    }

    /// Whether the item only adds data to a span that is written elsewhere.
    fn is_addition(&self) -> bool {
        self.tracer == Tracer::Zipkin && self.span.start.is_none()
    }
}

/// Converts `items` to rows. Each row's line is the number of its item, counted from 1.
pub(crate) fn table_of(items: Vec<Item>, log: &mut LogBuilder) -> Result<Table> {
    let (mut spans, mut of_zipkin) = (Spans::in_one_table(), Vec::new());
    for (number, Item { tracer, signal, mut span }) in (1..).zip(items) {
        span.line = number;
        span.events.iter_mut().for_each(|event| event.line = number);
        match tracer {
            Tracer::Otlp => spans.add_signal(signal, span, log)?,
            Tracer::Zipkin => of_zipkin.push(span),
        }
    }
    zipkin::add_all(of_zipkin, &mut spans, log)?;
    Ok(spans.finish(log)?.into_iter().flat_map(|(_, tables)| tables).next().unwrap_or_default())
}
