//! Zipkin's spans, in version 2 of its JSON. Times are in microseconds.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::gather::Spans;
use super::span::{Attributes, Span, kind, time_in};
use crate::builder::LogBuilder;
use crate::error::Result;
use crate::json::{Kind, Object};
use crate::open::Input;
use crate::readers::head::{Fit, Head};

const SERVICE: &str = "service.name";

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let has = |name: &str| head.object.0.iter().any(|(key, _)| key == name);
    let is_timed = head.object.has("timestamp", Kind::Plain) && has("duration");
    Fit::sure_if(has("traceId") && has("id") && (is_timed || has("localEndpoint")))
}

pub(crate) fn read(input: &mut Input<'_>, spans: &mut Spans, log: &mut LogBuilder) -> Result<()> {
    let mut all = Vec::new();
    Spans::each_object(input, log, false, |object, line, log| {
        all.push(span(&object, line)?);
        log.hold(600)
    })?;
    add_all(all, spans, log)
}

/// Adds the spans. A span without a timestamp is merged into the span with the same id and service.
pub(super) fn add_all(
    all: Vec<Span<'static>>,
    spans: &mut Spans,
    log: &mut LogBuilder,
) -> Result<()> {
    let key = |span: &Span<'static>| {
        let service = span.attributes.get(SERVICE).map(String::from);
        (span.trace.clone(), span.id.clone(), service)
    };
    let (mut whole, additions): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|span| span.start.is_some());
    if !additions.is_empty() {
        let index: HashMap<_, _> = whole.iter().map(key).zip(0..).collect();
        for addition in additions {
            match index.get(&key(&addition)) {
                Some(&at) => merge(&mut whole[at], addition),
                None => whole.push(addition),
            }
        }
    }
    whole.into_iter().try_for_each(|span| spans.add(span, log))
}

pub(super) fn span(span: &Object<'_>, line: u32) -> Result<Span<'static>> {
    let text = |object: &Object<'_>, name| Cow::from(object.text(name).into_owned());
    let (tags, mut attributes) = (span.object("tags")?, Attributes::default());
    attributes.extend(&tags)?;
    attributes.push(SERVICE, &span.object("localEndpoint")?.text("serviceName"));
    attributes.push("peer.service", &span.object("remoteEndpoint")?.text("serviceName"));
    let events = span.list("annotations", |note, line| {
        let time = time_in(&note, "timestamp", 1_000);
        Ok(Span::event(line, text(&note, "value"), time, Attributes::default()))
    })?;
    let start = time_in(span, "timestamp", 1_000);
    Ok(Span {
        line,
        trace: text(span, "traceId"),
        id: text(span, "id"),
        parent: text(span, "parentId"),
        name: text(span, "name"),
        start,
        end: start.zip(time_in(span, "duration", 1_000)).map(|(start, length)| start + length),
        kind: kind(text(span, "kind")),
        status: if tags.get("error").is_some() { "error" } else { "unset" }.into(),
        attributes,
        events,
        is_shared: span.text("shared") == "true",
    })
}

fn merge<'a>(span: &mut Span<'a>, addition: Span<'a>) {
    if span.name.is_empty() {
        span.name = addition.name;
    }
    if addition.status == "error" {
        span.status = addition.status;
    }
    span.attributes.0.extend(addition.attributes.0);
    span.events.extend(addition.events);
}
