//! Chrome's trace events, which many profilers write too. Times are in microseconds. A file is one
//! trace, and a span's parent is the span that encloses it on its thread.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::gather::Spans;
use super::span::{Attributes, Span, time_in};
use crate::builder::LogBuilder;
use crate::error::Result;
use crate::json::{Kind, Object};
use crate::open::Input;
use crate::readers::head::{Fit, Head};

#[derive(Default)]
struct Events {
    /// Each span with its track: its thread, or the id of its asynchronous operation.
    spans: Vec<(String, Span<'static>)>,
    /// For each track, the spans that have begun and not ended.
    open: HashMap<String, Vec<usize>>,
}

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let object = &head.object;
    let is_event = object.text("ph").len() == 1 && object.get("pid").or(object.get("ts")).is_some();
    Fit::sure_if(
        object.has("traceEvents", Kind::Array) || is_event && object.has("ph", Kind::String),
    )
}

pub(crate) fn read(input: &mut Input<'_>, spans: &mut Spans, log: &mut LogBuilder) -> Result<()> {
    let mut events = Events::default();
    // The format allows the list's `]` to be missing, so that a program can stop at any time.
    Spans::each_object(input, log, true, |object, line, log| match object.get("traceEvents") {
        Some(_) => object.each("traceEvents", |event, line| events.add(&event, line, log)),
        None => events.add(&object, line, log),
    })?;
    events.nest();
    events.spans.into_iter().try_for_each(|(_, span)| spans.add_in_any_trace(span, log))
}

impl Events {
    /// Adds an event. Metadata, counters, flows and samples are not steps, and are ignored.
    fn add(&mut self, event: &Object<'_>, line: u32, log: &mut LogBuilder) -> Result<()> {
        let (phase, time) = (event.text("ph"), time_in(event, "ts", 1_000));
        let track = match &*phase {
            "b" | "e" | "n" | "S" | "F" => {
                ["cat", "id", "id2"].map(|name| event.text(name)).join(" ")
            }
            _ => ["pid", "tid"].map(|name| event.text(name)).join("/"),
        };
        let mut attributes = Attributes::default();
        if event.has("args", Kind::Object) {
            attributes.extend(&event.object("args")?)?;
        }
        let end = match &*phase {
            "X" => time.zip(time_in(event, "dur", 1_000)).map(|(start, length)| start + length),
            "i" | "I" | "n" | "R" => time,
            "B" | "b" | "S" => {
                self.open.entry_ref(&track).or_default().push(self.spans.len());
                None
            }
            "E" | "e" | "F" => {
                if let Some(index) = self.open.get_mut(&track).and_then(Vec::pop) {
                    self.spans[index].1.end = time;
                    self.spans[index].1.attributes.0.extend(attributes.0);
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        attributes
            .0
            .splice(..0, ["pid", "tid", "cat"].map(|name| (name.into(), event.text(name).into())));
        let (id, name) =
            ((self.spans.len() + 1).to_string().into(), event.text("name").into_owned().into());
        self.spans.push((
            track,
            Span { line, id, name, start: time, end, attributes, ..Span::default() },
        ));
        log.hold(600)
    }

    fn nest(&mut self) {
        let Self { spans, .. } = self;
        let end = |span: &Span<'_>| span.end.unwrap_or(i128::MAX);
        let mut order: Vec<_> = (0..spans.len()).collect();
        order.sort_by_key(|&index| {
            (&spans[index].0, spans[index].1.start, Reverse(end(&spans[index].1)))
        });
        let mut around: Vec<usize> = Vec::new();
        for index in order {
            let (track, span) = &spans[index];
            let is_outside = |other: &mut usize| {
                let (other_track, other) = &spans[*other];
                other_track != track || end(other) < end(span) || Some(end(other)) <= span.start
            };
            while around.pop_if(is_outside).is_some() {}
            spans[index].1.parent =
                around.last().map_or("".into(), |&parent| spans[parent].1.id.clone());
            around.push(index);
        }
    }
}
