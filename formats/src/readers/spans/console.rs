//! Spans as OpenTelemetry's console exporters for Python and Go print them.

use spoor_model::Nanos;

use super::gather::Spans;
use super::span::{Attributes, STATUSES, Span, keyed, kind, word};
use crate::builder::LogBuilder;
use crate::error::Result;
use crate::json::{Kind, Object};
use crate::open::Input;
use crate::readers::head::{Fit, Head};
use crate::time::instant;

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let has_ids = context(&head.object).is_ok_and(|ids| ids.get("spanId").is_some());
    Fit::sure_if(has_ids && head.object.has("startTime", Kind::String))
}

pub(crate) fn read(input: &mut Input<'_>, spans: &mut Spans, log: &mut LogBuilder) -> Result<()> {
    Spans::each_object(input, log, false, |span, line, log| {
        let (ids, status) = (context(&span)?, span.object("status")?);
        let mut all = attributes(&span, "attributes")?;
        all.0.extend(match span.object("resource") {
            Ok(resource) if resource.get("attributes").is_some() => {
                attributes(&resource, "attributes")?.0
            }
            _ => attributes(&span, "resource")?.0,
        });
        let events = span.list("events", |event, line| {
            let time = time(&event, "timestamp").or(time(&event, "time"));
            Ok(Span::event(line, event.text("name"), time, attributes(&event, "attributes")?))
        })?;
        let span = Span {
            line,
            trace: ids.text("traceId"),
            id: ids.text("spanId"),
            parent: span
                .get("parentId")
                .map_or(span.object("parent")?.text("spanId"), |id| id.text()),
            name: span.text("name"),
            start: time(&span, "startTime"),
            end: time(&span, "endTime"),
            kind: kind(span.text("kind") + span.text("spanKind")),
            status: word(&(status.text("statusCode") + status.text("code")), &STATUSES)
                .unwrap_or_default()
                .into(),
            attributes: all,
            events,
            is_shared: false,
        };
        spans.add(span, log)
    })
}

fn context<'v>(span: &Object<'v>) -> Result<Object<'v>> {
    span.object(if span.get("spanContext").is_some() { "spanContext" } else { "context" })
}

/// Go writes the year 1 for a time that is not set.
fn time(object: &Object<'_>, name: &str) -> Option<Nanos> {
    instant(&object.text(name)).filter(|&time| i64::try_from(time).is_ok())
}

/// Python writes an object, and Go a list of keys with typed values.
fn attributes(owner: &Object<'_>, name: &str) -> Result<Attributes> {
    if owner.has(name, Kind::Array) {
        return keyed(owner, name, |pair| Ok(pair.object("value")?.text("value")));
    }
    let mut all = Attributes::default();
    if owner.has(name, Kind::Object) {
        all.extend(&owner.object(name)?)?;
    }
    Ok(all)
}
