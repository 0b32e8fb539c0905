//! Jaeger's traces, as its query service gives them and its page downloads them. Times are in
//! microseconds.

use hashbrown::HashMap;

use super::model::{Attributes, STATUSES, Span, Spans, counted, kind, word};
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
        let tag = |name: &str| {
            attributes.0.iter().find(|tag| tag.0 == name).map_or(String::new(), |it| it.1.clone())
        };
        let (span_kind, code) = (
            tag("span.kind"),
            if tag("error") == "true" { "error".into() } else { tag("otel.status_code") },
        );
        let own = process_tags(&span.object("process")?)?;
        attributes.0.extend_from_slice(&processes.get(&span.text("processID")).unwrap_or(&own).0);
        let (mut parent, mut events) = (span.text("parentSpanID"), Vec::new());
        span.each("references", |to, _| {
            if parent.is_empty() || to.text("refType") == "CHILD_OF" {
                parent = to.text("spanID");
            }
            Ok(())
        })?;
        span.each("logs", |event, line| {
            let attributes = tags(&event, "fields")?;
            let name = ["event", "message"]
                .iter()
                .find_map(|name| attributes.0.iter().find(|it| it.0 == *name));
            let (name, start) = (
                name.map_or("log", |it| &it.1).to_owned().into(),
                counted(&event, "timestamp", 1_000),
            );
            events.push(Span { line, name, start, attributes, ..Span::default() });
            Ok(())
        })?;
        let start = counted(&span, "startTime", 1_000);
        let span = Span {
            line,
            trace: span.get("traceID").map_or_else(|| trace.text("traceID"), |id| id.text()),
            id: span.text("spanID"),
            parent,
            name: span.text("operationName"),
            start,
            end: start.zip(counted(&span, "duration", 1_000)).map(|(start, length)| start + length),
            kind: kind(span_kind.into()),
            status: word(&code, &STATUSES).unwrap_or_default(),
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
    let mut all = Attributes::default();
    owner.each(list, |tag, _| Ok(all.push(&tag.text("key"), &tag.text("value")))).map(|()| all)
}
