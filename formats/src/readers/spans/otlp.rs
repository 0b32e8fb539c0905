//! OpenTelemetry's spans and log records, in OTLP's JSON encoding.

use std::borrow::Cow;

use super::gather::Spans;
use super::span::{Attributes, STATUSES, Signal, Span, kind, time_in, word};
use crate::builder::LogBuilder;
use crate::error::{Error, Result};
use crate::json::{Kind, Object, Value};
use crate::notes::Notes;
use crate::open::Input;
use crate::readers::head::{Fit, Head};

/// The keys of an export's lists of resources, scopes and items. Tempo writes `batches`.
const SIGNALS: [(&str, [&str; 2], &str); 3] = [
    ("resourceSpans", ["scopeSpans", "instrumentationLibrarySpans"], "spans"),
    ("batches", ["scopeSpans", "instrumentationLibrarySpans"], "spans"),
    ("resourceLogs", ["scopeLogs", "instrumentationLibraryLogs"], "logRecords"),
];

const VALUES: [&str; 7] = [
    "stringValue",
    "intValue",
    "doubleValue",
    "boolValue",
    "bytesValue",
    "arrayValue",
    "kvlistValue",
];

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let is_metrics = head.object.has("resourceMetrics", Kind::Array);
    Fit::sure_if(is_metrics || is_export(&head.object) || wrapped(&head.object).is_some())
}

pub(crate) fn read(input: &mut Input<'_>, spans: &mut Spans, log: &mut LogBuilder) -> Result<()> {
    Spans::each_object(input, log, false, |export, line, log| {
        let export = unwrapped(export, line, &mut log.notes);
        each_item(&export, |signal, span| spans.add_signal(signal, span, log))
    })
}

/// Returns the export that `outer` is or wraps, and warns if there is none.
pub(super) fn unwrapped<'v>(outer: Object<'v>, line: u32, notes: &mut Notes) -> Object<'v> {
    let export = wrapped(&outer).unwrap_or(outer);
    if !is_export(&export) && !export.0.is_empty() {
        notes.warn(Error::new("this export holds no spans or logs, and is left out").at(line));
    }
    export
}

/// Calls `each` with every span and log record of an export.
pub(super) fn each_item(
    export: &Object<'_>,
    mut each: impl FnMut(Signal, Span<'_>) -> Result<()>,
) -> Result<()> {
    SIGNALS.iter().try_for_each(|&(resources, scopes, items)| {
        export.each(resources, |resource, _| {
            let shared = attributes(&resource.object("resource")?, &Attributes::default())?;
            let mut scope = |scope: Object<'_>, _| {
                scope.each(items, |item, line| match items {
                    "spans" => each(Signal::Span, span(&item, line, &shared)?),
                    _ => each(Signal::Record, record(&item, line, &shared)?),
                })
            };
            scopes.iter().try_for_each(|name| resource.each(name, &mut scope))
        })
    })
}

fn is_export(object: &Object<'_>) -> bool {
    SIGNALS.iter().any(|(name, ..)| object.has(name, Kind::Array))
}

/// The query APIs of Jaeger and Tempo wrap the export in an object.
fn wrapped<'v>(outer: &Object<'v>) -> Option<Object<'v>> {
    ["result", "trace"].iter().find_map(|name| outer.object(name).ok().filter(is_export))
}

fn span<'v>(span: &Object<'v>, line: u32, shared: &Attributes) -> Result<Span<'v>> {
    let events = span.list("events", |event, line| {
        let time = time(&event, "timeUnixNano");
        Ok(Span::event(line, event.text("name"), time, attributes(&event, shared)?))
    })?;
    Ok(Span {
        line,
        trace: span.text("traceId"),
        id: span.text("spanId"),
        parent: span.text("parentSpanId"),
        name: span.text("name"),
        start: time(span, "startTimeUnixNano"),
        end: time(span, "endTimeUnixNano"),
        kind: kind(span.text("kind")),
        status: word(&span.object("status")?.text("code"), &STATUSES).unwrap_or_default().into(),
        attributes: attributes(span, shared)?,
        events,
        is_shared: false,
    })
}

/// A log record is named by its event name, or else by its body, which is also its `message`.
fn record<'v>(record: &Object<'v>, line: u32, shared: &Attributes) -> Result<Span<'v>> {
    let (body, mut attributes) = (record.object("body")?, attributes(record, shared)?);
    let message = any_value(&body)?;
    attributes.push("severity", &record.text("severityText"));
    attributes.push("message", &message);
    pairs(&body.object("kvlistValue")?, "values", "body.", &mut attributes)?;
    Ok(Span {
        line,
        trace: record.text("traceId"),
        parent: record.text("spanId"),
        name: record
            .get("eventName")
            .map(Value::text)
            .filter(|name| !name.is_empty())
            .unwrap_or(message),
        start: time(record, "timeUnixNano").or(time(record, "observedTimeUnixNano")),
        attributes,
        ..Span::default()
    })
}

/// Protobuf writes 0 for a time that is not set.
fn time(object: &Object<'_>, name: &str) -> Option<spoor_model::Nanos> {
    time_in(object, name, 1).filter(|&time| time > 0)
}

/// The attributes of `owner`, followed by the `shared` attributes.
fn attributes(owner: &Object<'_>, shared: &Attributes) -> Result<Attributes> {
    let mut all = Attributes::default();
    pairs(owner, "attributes", "", &mut all)?;
    all.0.extend_from_slice(&shared.0);
    Ok(all)
}

/// Adds the key-value pairs in the list `field`. Nested keys are joined to their parent's with a
/// dot.
fn pairs(owner: &Object<'_>, field: &str, prefix: &str, all: &mut Attributes) -> Result<()> {
    owner.each(field, |pair, _| {
        let (name, any) = (format!("{prefix}{}", pair.text("key")), pair.object("value")?);
        match any.get("kvlistValue") {
            Some(list) if prefix.matches('.').count() < 16 => {
                pairs(&Object::new(list)?, "values", &(name + "."), all)
            }
            _ => any_value(&any).map(|value| all.push(&name, &value)),
        }
    })
}

/// The one field of an `AnyValue`. An array's elements are joined with commas.
fn any_value<'v>(any: &Object<'v>) -> Result<Cow<'v, str>> {
    let only = |any: &Object<'v>| {
        VALUES.iter().find_map(|name| any.get(name)).map_or("".into(), Value::text)
    };
    let Some(array) = any.get("arrayValue") else { return Ok(only(any)) };
    let elements = Object::new(array)?.list("values", |element, _| Ok(only(&element)))?;
    Ok(elements.join(",").into())
}
