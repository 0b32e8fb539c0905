//! Reads XES, IEEE 1849, as a stream. Entities other than XML's own five are refused, never
//! expanded.

use std::borrow::Cow;
use std::io::BufRead;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use spoor_model::limits;
use spoor_model::spelling::TRACE_PREFIX;

use super::head::{Fit, Head};
use crate::cells::trimmed;
use crate::error::{Error, Result, shown};
use crate::open::{Input, breaks};
use crate::pipeline::Pipeline;
use crate::table::{RowKind, Table};

/// The root elements of other XML formats that may be mistaken for XES, and what they are.
const OTHER_ROOTS: [(&str, &str); 6] = [
    ("WorkflowLog", "an MXML log"),
    ("pnml", "a Petri net in PNML"),
    ("definitions", "a BPMN model"),
    ("Events", "a Windows event log in XML"),
    ("testsuites", "a JUnit report"),
    ("Workbook", "an Excel workbook in XML"),
];

/// The element that the reader is in.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Log,
    Trace,
    Event,
    /// Globals, statistics, and whatever is nested in an attribute.
    Other,
    /// A misplaced event or trace, which has been reported.
    Skipped,
}

struct Parser<'p> {
    pipeline: &'p mut Pipeline,
    table: Table,
    open: Vec<Element>,
    has_log: bool,
    /// Whether the log's events are in traces. The first trace or event decides this.
    has_traces: Option<bool>,
    /// The number and the line of the open trace, and whether the last row describes it.
    trace: (u32, u32),
    is_in_trace_row: bool,
    /// How many attributes the open event or trace has so far.
    attributes: usize,
}

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let name = head.text.strip_prefix('<');
    Fit::sure_if(name.is_some_and(|name| name.starts_with(|c: char| !c.is_ascii_digit())))
}

pub(crate) fn read(input: &mut Input<'_>, pipeline: &mut Pipeline) -> Result<()> {
    let shape = &mut pipeline.shape;
    (shape.is_nested, shape.case, shape.time) =
        (true, Some("case:concept:name"), Some("time:timestamp"));
    let mut parser = Parser {
        pipeline,
        table: Table::default(),
        open: Vec::new(),
        has_log: false,
        has_traces: None,
        trace: (0, 0),
        is_in_trace_row: false,
        attributes: 0,
    };
    let mut reader = Reader::from_reader(input);
    reader.config_mut().trim_text_start = true;
    let mut buffer = Vec::new();
    // After text the library has read ahead, so the input may be read directly only after a tag.
    let mut is_after_tag = false;
    loop {
        if is_after_tag && parser.open.last() == Some(&Element::Event) {
            let input = reader.get_mut();
            parser.plain_attributes(input).map_err(|error| error.at(input.line()))?;
        }
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let input = reader.get_mut();
        input.end_record();
        is_after_tag = matches!(event, Ok(Event::Start(_) | Event::Empty(_) | Event::End(_)));
        let outcome = match event {
            Ok(Event::Start(tag)) => parser.start(&tag, input),
            Ok(Event::Empty(tag)) => parser.start(&tag, input).and_then(|()| parser.end()),
            Ok(Event::End(_)) => parser.end(),
            Ok(Event::Text(text))
                if matches!(
                    parser.open.last(),
                    Some(Element::Log | Element::Trace | Element::Event)
                ) && !trimmed(&text).is_empty() =>
            {
                let message = format!("the text {} is in no tag", shown(trimmed(&text)));
                let line = input.line().saturating_sub(breaks(text.as_bytes()));
                parser.pipeline.log.notes.bad_row(Error::new(message).at(line))
            }
            Ok(Event::DocType(text))
                if text.trim().get(..4).is_some_and(|name| name.eq_ignore_ascii_case("html")) =>
            {
                Err(not_a_log("html"))
            }
            Ok(Event::Eof) if parser.has_log && parser.open.is_empty() => {
                return parser.pipeline.take(&mut parser.table);
            }
            Ok(Event::Eof) if parser.has_log => {
                Err(Error::new("the file is cut short: </log> is missing")
                    .hint("copy or download it again"))
            }
            Ok(Event::Eof) => Err(Error::new("this is not an XES log: it has no <log> element")),
            Ok(_) => Ok(()),
            Err(error) => Err(malformed(error)),
        };
        outcome.map_err(|error| error.at(input.line()))?;
    }
}

impl Parser<'_> {
    fn start(&mut self, tag: &BytesStart<'_>, input: &mut Input<'_>) -> Result<()> {
        let name = tag.local_name().into_inner();
        let mut line = || input.line().saturating_sub(breaks(tag.as_bytes()));
        let element = match (self.open.last(), name) {
            (None, "log") => {
                self.has_log = true;
                Element::Log
            }
            (None, _) => return Err(not_a_log(name)),
            (Some(Element::Log), "trace") if *self.has_traces.get_or_insert(true) => {
                self.trace = (self.trace.0 + 1, line());
                self.start_row(RowKind::Trace, self.trace.1);
                Element::Trace
            }
            // The standard lets a log be a flat list of events.
            (Some(Element::Log), "event") if !*self.has_traces.get_or_insert(false) => {
                (self.pipeline.shape.is_nested, self.pipeline.shape.case) = (false, None);
                self.start_row(RowKind::Event, line());
                Element::Event
            }
            (Some(Element::Log), "trace") => {
                return Err(Error::new("this trace comes after events that are in no trace"));
            }
            (Some(Element::Trace), "event") => {
                self.start_row(RowKind::Event, line());
                Element::Event
            }
            (Some(Element::Log), "object-types" | "objects" | "events") => {
                return Err(Error::new("this is an OCEL log in XML, which Spoor does not read")
                    .hint("export it as JSON"));
            }
            (Some(Element::Skipped), _) => Element::Skipped,
            (_, "event" | "trace") => {
                let parent = if name == "event" { "trace" } else { "log" };
                self.pipeline.log.notes.bad_row(
                    Error::new(format!("this {name} is not directly in a <{parent}>")).at(line()),
                )?;
                Element::Skipped
            }
            (Some(Element::Log), "classifier") => {
                if let [Some(name), Some(keys)] = attributes(tag, ["name", "keys"])? {
                    self.pipeline.shape.classifiers.push((name.into(), classifier_keys(&keys)));
                    self.pipeline.log.hold(tag.len() * 16)?;
                }
                Element::Other
            }
            (Some(&element @ (Element::Event | Element::Trace)), _) => {
                self.attribute(tag, element)?;
                Element::Other
            }
            _ => Element::Other,
        };
        self.open.push(element);
        if self.open.len() > limits::NESTING {
            return Err(Error::new(format!(
                "elements are nested past the limit of {}",
                limits::NESTING
            )));
        }
        Ok(())
    }

    /// Adds an attribute. Its type, which the element's name gives, is not trusted and so is
    /// ignored. Lists and containers have no value, and are skipped.
    fn attribute(&mut self, tag: &BytesStart<'_>, element: Element) -> Result<()> {
        let [Some(key), Some(value)] = attributes(tag, ["key", "value"])? else { return Ok(()) };
        if element == Element::Event {
            return self.set(&key, &value);
        } else if !self.is_in_trace_row {
            self.start_row(RowKind::Trace, self.trace.1);
        }
        self.set(&format!("{TRACE_PREFIX}{key}"), &value)
    }

    fn start_row(&mut self, kind: RowKind, line: u32) {
        (self.is_in_trace_row, self.attributes) = (kind == RowKind::Trace, 0);
        self.table.start_row_in(self.trace.0, kind, line);
    }

    #[inline]
    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        self.attributes += 1;
        if self.attributes > limits::COLUMNS {
            let limit = limits::COLUMNS;
            return Err(Error::new(format!(
                "one event or trace is past the limit of {limit} attributes"
            )));
        }
        self.table.set(key, value)
    }

    /// A fast path that reads an event's attributes directly from the input while they have the
    /// usual form. They make up most of a log. The XML library handles whatever comes next.
    fn plain_attributes(&mut self, input: &mut Input<'_>) -> Result<()> {
        while let Some((key, value, length)) = plain_attribute(input.fill_buf()?) {
            self.set(key, value)?;
            input.consume(length);
        }
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        match self.open.pop() {
            Some(Element::Event | Element::Trace) => self.pipeline.take_if_full(&mut self.table),
            _ => Ok(()),
        }
    }
}

/// The key, value and length of a leading `<string key="k" value="v"/>` that needs no unescaping.
#[inline]
fn plain_attribute(bytes: &[u8]) -> Option<(&str, &str, usize)> {
    fn up_to_quote(bytes: &[u8]) -> Option<(&str, &[u8])> {
        let (text, rest) =
            bytes.split_at(bytes.iter().position(|byte| matches!(byte, b'"' | b'&' | ..b' '))?);
        Some((str::from_utf8(text).ok()?, rest))
    }
    let tag = bytes.trim_ascii_start().strip_prefix(b"<")?;
    let rest = ["string", "date", "int", "float", "boolean"]
        .iter()
        .find_map(|name| tag.strip_prefix(name.as_bytes()))?;
    let (key, rest) = up_to_quote(rest.strip_prefix(b" key=\"")?)?;
    let (value, rest) = up_to_quote(rest.strip_prefix(b"\" value=\"")?)?;
    let rest = rest.strip_prefix(b"\"")?.trim_ascii_start().strip_prefix(b"/>")?;
    Some((key, value, bytes.len() - rest.len()))
}

/// The values of two XML attributes.
#[inline]
fn attributes<'t>(tag: &'t BytesStart<'_>, names: [&str; 2]) -> Result<[Option<Cow<'t, str>>; 2]> {
    let mut values = [None, None];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| malformed(error.into()))?;
        if let Some(index) = names.iter().position(|&name| name == attribute.key.into_inner()) {
            values[index] =
                Some(attribute.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?);
        }
    }
    Ok(values)
}

/// Splits a classifier's keys at spaces. A key that contains spaces is in single quotes.
fn classifier_keys(keys: &str) -> Vec<String> {
    let parts = keys.split('\'').enumerate();
    let keys =
        parts.flat_map(
            |(index, part)| {
                if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
            },
        );
    keys.map(str::to_owned).collect()
}

fn not_a_log(root: &str) -> Error {
    if root.eq_ignore_ascii_case("html") {
        Error::new("this is an HTML page, not an XES log")
            .hint("a download may have saved the page instead of the file")
    } else if let Some((_, what)) = OTHER_ROOTS.iter().find(|(name, _)| *name == root) {
        Error::new(format!("this file is {what}, which Spoor does not read"))
            .hint("export the events as XES or CSV")
    } else {
        Error::new(format!(
            "this is not an XES log: its root element is {}, not \"log\"",
            shown(root)
        ))
    }
}

#[cold]
fn malformed(error: quick_xml::Error) -> Error {
    match error {
        quick_xml::Error::Io(error) => Error::from(&*error),
        quick_xml::Error::Encoding(_) => Error::not_utf8(),
        quick_xml::Error::Escape(_) => {
            Error::new("this value has a bare & or an entity that XML does not predefine")
                .hint("write & as &amp; and spell out other entities, which are never expanded")
        }
        _ => {
            let reason =
                std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            Error::new(format!("this is not well-formed XML: {reason:.200}"))
        }
    }
}
