//! Event logs in JSON. Each value is an event, or a trace with its events nested in it.

mod layout;
pub(crate) mod lines;

use spoor_model::spelling::TRACE_PREFIX;

use crate::error::{Error, Result};
use crate::json::{
    Document, Kind, Members, Value, each_value, first_value, flatten, has_a_value_a_line,
    opens_json,
};
use crate::open::{Input, last_line_end, utf8};
use crate::options::Options;
use crate::pipeline::Pipeline;
use crate::readers::head::{Fit, Head};
use crate::schema::{Shape, is_activity};
use crate::table::{RowKind, Table};

/// Keys that hold a trace's events, and keys that hold a log's traces.
const EVENTS: [&str; 6] = ["events", "steps", "trace", "activities", "actions", "sequence"];
const TRACES: [&str; 4] = ["traces", "cases", "sessions", "runs"];

/// Reads values one after another, for a file that does not simply have one event per line.
struct Reader<'p> {
    pipeline: &'p mut Pipeline,
    table: Table,
    /// Whether events are nested in traces. The first value decides this.
    is_nested: Option<bool>,
    traces: u32,
}

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    Fit::sure_if(opens_json(head.text.as_bytes()))
}

pub(crate) fn read(input: &mut Input<'_>, pipeline: &mut Pipeline) -> Result<()> {
    pipeline.shape = Shape::keyed(&pipeline.log.options);
    if has_a_value_a_line(input) && starts_with_event(input, &pipeline.log.options)? {
        return pipeline.submit_chunks(input, last_line_end, lines::table);
    }
    let mut reader = Reader { pipeline, table: Table::default(), is_nested: None, traces: 0 };
    let outcome = each_value(input, false, |value| match value {
        Ok(value) => reader.item(value, true),
        Err(error) => reader.bad_row(error),
    });
    reader.table.warnings.extend(outcome?);
    reader.pipeline.take(&mut reader.table)
}

/// Whether the first value is a single event, and not a list or a trace.
pub(crate) fn starts_with_event(input: &mut Input<'_>, options: &Options) -> Result<bool> {
    let Some(range) = first_value(input)?.filter(|it| !input.rest()[..it.start].contains(&b'['))
    else {
        return Ok(false);
    };
    let document = Document::new(utf8(&input.rest()[range], 1)?, 1);
    let members = document.whole()?.members();
    Ok(members.is_ok_and(|it| list_in(&it, options).is_none() && !lists_activities(&it, options)))
}

impl Reader<'_> {
    /// Reads an event, a trace, or (if `may_wrap` is set) an object around a list of traces.
    fn item(&mut self, value: Value<'_>, may_wrap: bool) -> Result<()> {
        let mut members = match value.kind() {
            Kind::Object => value.members()?,
            Kind::Array if self.is_nested != Some(false) => {
                return self.trace(value, &Vec::new(), value);
            }
            _ => return self.bad_row(value.unexpected("an object")),
        };
        if self.is_nested == Some(false) {
            return self.row(RowKind::Event, value, &members);
        }
        let options = &self.pipeline.log.options;
        match list_in(&members, options).map(|index| members.remove(index)) {
            Some((key, list)) if may_wrap && (is_one_of(&key, &TRACES) || holds_traces(list)) => {
                list.each_element(|element| self.item(element, false))
            }
            Some((_, list)) => self.trace(value, &members, list),
            None if self.is_nested == Some(true) => {
                self.bad_row(Error::new("this trace has no list of events").at(value.line()))
            }
            None if lists_activities(&members, options) => {
                Err(Error::new("this object has a list where an event has its activity")
                    .hint("write an object for each event, or a trace's list under `events`"))
            }
            None => {
                self.is_nested = Some(false);
                self.row(RowKind::Event, value, &members)
            }
        }
    }

    fn trace(&mut self, trace: Value<'_>, members: &Members<'_>, events: Value<'_>) -> Result<()> {
        (self.is_nested, self.pipeline.shape.is_nested) = (Some(true), true);
        self.traces += 1;
        self.row(RowKind::Trace, trace, members)?;
        events.each_element(|event| match event.kind() {
            Kind::Object => self.row(RowKind::Event, event, &event.members()?),
            Kind::String | Kind::Plain => {
                self.row(RowKind::Event, event, &vec![("activity".into(), event)])
            }
            _ => self.bad_row(event.unexpected("an event")),
        })
    }

    fn row(&mut self, kind: RowKind, value: Value<'_>, members: &Members<'_>) -> Result<()> {
        self.table.start_row_in(self.traces, kind, value.line());
        let prefix = if kind == RowKind::Trace { TRACE_PREFIX } else { "" };
        flatten(prefix, members, &mut |name, value| self.table.set(name, &value.text()))?;
        self.pipeline.take_if_full(&mut self.table)
    }

    fn bad_row(&mut self, error: Error) -> Result<()> {
        self.pipeline.log.notes.bad_row(error)
    }
}

fn is_one_of(key: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(key))
}

/// Finds the member that lists events or traces. An event can have lists too, but it is recognised
/// by its activity.
fn list_in(members: &Members<'_>, options: &Options) -> Option<usize> {
    let named = |known: &[&str]| {
        members.iter().position(|(key, value)| value.kind() == Kind::Array && is_one_of(key, known))
    };
    let is_event = || {
        members.iter().any(|(key, value)| {
            key != "name" && value.kind() != Kind::Array && is_activity(key, options)
        })
    };
    named(&EVENTS[..1]).or_else(|| {
        let mut lists = members
            .iter()
            .enumerate()
            .filter(|(_, (_, value))| value.first_kind() == Some(Kind::Object));
        let only = lists.next().filter(|_| lists.next().is_none()).map(|(index, _)| index);
        named(&EVENTS).or_else(|| named(&TRACES)).or(only).filter(|_| !is_event())
    })
}

/// Whether the object is a column-oriented table, as data frames write it.
fn lists_activities(members: &Members<'_>, options: &Options) -> bool {
    let mut named = members.iter().filter(|(key, _)| is_activity(key, options)).peekable();
    named.peek().is_some() && named.all(|(_, value)| value.kind() == Kind::Array)
}

/// Whether the first element of `list` has events of its own.
fn holds_traces(list: Value<'_>) -> bool {
    let members = list.first().and_then(|first| first.members().ok()).unwrap_or_default();
    members.iter().any(|(key, value)| value.kind() == Kind::Array && is_one_of(key, &EVENTS[..1]))
}
