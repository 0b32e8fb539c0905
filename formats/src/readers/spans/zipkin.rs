//! Zipkin's spans, in version 2 of its JSON. Times are in microseconds.

use super::gather::Spans;
use super::span::{Attributes, Span, counted, kind};
use crate::builder::LogBuilder;
use crate::error::Result;
use crate::json::Kind;
use crate::open::Input;
use crate::readers::head::{Fit, Head};

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let has = |name: &str| head.object.0.iter().any(|(key, _)| key == name);
    let is_timed = head.object.has("timestamp", Kind::Plain) && has("duration");
    Fit::sure_if(has("traceId") && has("id") && (is_timed || has("localEndpoint")))
}

pub(crate) fn read(input: &mut Input<'_>, spans: &mut Spans, log: &mut LogBuilder) -> Result<()> {
    Spans::each_object(input, log, false, |span, line, log| {
        let (tags, mut attributes) = (span.object("tags")?, Attributes::default());
        attributes.extend(&tags)?;
        attributes.push("service.name", &span.object("localEndpoint")?.text("serviceName"));
        attributes.push("peer.service", &span.object("remoteEndpoint")?.text("serviceName"));
        let events = span.list("annotations", |note, line| {
            let time = counted(&note, "timestamp", 1_000);
            Ok(Span::event(line, note.text("value"), time, Attributes::default()))
        })?;
        let start = counted(&span, "timestamp", 1_000);
        let span = Span {
            line,
            trace: span.text("traceId"),
            id: span.text("id"),
            parent: span.text("parentId"),
            name: span.text("name"),
            start,
            end: start.zip(counted(&span, "duration", 1_000)).map(|(start, length)| start + length),
            kind: kind(span.text("kind")),
            status: if tags.get("error").is_some() { "error" } else { "unset" },
            attributes,
            events,
            is_shared: span.text("shared") == "true",
        };
        spans.add(span, log)
    })
}
