//! Jaeger's traces, from its query service or downloaded from its UI. Times are in microseconds.

use hashbrown::HashMap;

use super::gather::Spans;
use super::span::{Attributes, STATUSES, Span, keyed, kind, time_in, word};
use crate::builder::LogBuilder;
use crate::error::Result;
use crate::json::{Kind, Object};
use crate::open::Input;
use crate::readers::head::{Fit, Head};

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let is_trace = |trace: &Object<'_>| trace.first_in("spans").get("operationName").is_some();
    Fit::sure_if(is_trace(&head.object) || is_trace(&head.object.first_in("data")))
}

pub(crate) fn read(input: &mut Input<'_>, spans: &mut Spans, log: &mut LogBuilder) -> Result<()> {
    Spans::each_object(input, log, false, |object, _, log| match object.has("spans", Kind::Array) {
        true => trace(&object, spans, log),
        false => object.each("data", |each, _| trace(&each, spans, log)),
    })
}

fn trace(trace: &Object<'_>, spans: &mut Spans, log: &mut LogBuilder) -> Result<()> {
    let mut processes = HashMap::new();
    for (id, process) in trace.object("processes")?.0 {
        processes.insert(id, process_tags(&Object::new(process)?)?);
    }
    trace.each("spans", |span, line| {
        let mut attributes = tags(&span, "tags")?;
        let span_kind = attributes.get("span.kind").unwrap_or_default().to_owned();
        let status = match attributes.get("error") {
            Some("true") => Some("error"),
            _ => word(attributes.get("otel.status_code").unwrap_or_default(), &STATUSES),
        };
        let own = process_tags(&span.object("process")?)?;
        attributes.0.extend_from_slice(&processes.get(&span.text("processID")).unwrap_or(&own).0);
        let mut parent = span.text("parentSpanID");
        span.each("references", |to, _| {
            if parent.is_empty() || to.text("refType") == "CHILD_OF" {
                parent = to.text("spanID");
            }
            Ok(())
        })?;
        let events = span.list("logs", |event, line| {
            let fields = tags(&event, "fields")?;
            let name = fields.get("event").or(fields.get("message")).unwrap_or("log").to_owned();
            Ok(Span::event(line, name.into(), time_in(&event, "timestamp", 1_000), fields))
        })?;
        let start = time_in(&span, "startTime", 1_000);
        let span = Span {
            line,
            trace: span.get("traceID").map_or_else(|| trace.text("traceID"), |id| id.text()),
            id: span.text("spanID"),
            parent,
            name: span.text("operationName"),
            start,
            end: start.zip(time_in(&span, "duration", 1_000)).map(|(start, length)| start + length),
            kind: kind(span_kind.into()),
            status: status.unwrap_or_default().into(),
            attributes,
            events,
            is_shared: false,
        };
        spans.add(span, log)
    })
}

fn process_tags(process: &Object<'_>) -> Result<Attributes> {
    let mut all = tags(process, "tags")?;
    all.push("service.name", &process.text("serviceName"));
    Ok(all)
}

fn tags(owner: &Object<'_>, list: &str) -> Result<Attributes> {
    keyed(owner, list, |tag| Ok(tag.text("value")))
}
