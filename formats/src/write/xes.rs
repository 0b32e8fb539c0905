//! XES, IEEE 1849-2016.

use std::borrow::Cow;
use std::io::{self, Write};

use hashbrown::HashMap;
use spoor_model::TraceSet;

use super::fields::{activities, free_name, is_undated, label, name, timestamp, with_instants};
use super::losses::Losses;

const NAME: &str = "concept:name";
const TIME: &str = "time:timestamp";

/// The standard extensions whose keys logs use, by name and prefix.
const EXTENSIONS: [(&str, &str); 5] = [
    ("Concept", "concept"),
    ("Time", "time"),
    ("Lifecycle", "lifecycle"),
    ("Organizational", "org"),
    ("Cost", "cost"),
];

pub(super) fn write(traces: &TraceSet, out: impl Write, losses: &mut Losses) -> io::Result<()> {
    losses.note_events(traces);
    let mut xml = Xml { out, replaced: 0 };
    writeln!(xml.out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        xml.out,
        r#"<log xes.version="1849.2016" xes.features="" xmlns="http://www.xes-standard.org/">"#
    )?;
    for (index, (name, prefix)) in EXTENSIONS.into_iter().enumerate() {
        if index < 2 || traces.attribute_names().any(|key| key.split(':').next() == Some(prefix)) {
            writeln!(
                xml.out,
                r#"  <extension name="{name}" prefix="{prefix}" uri="http://www.xes-standard.org/{prefix}.xesext"/>"#
            )?;
        }
    }
    let activities = activities(traces);
    let keys = |taken: &[&str]| -> HashMap<&str, String> {
        traces.attribute_names().map(|name| (name, free_name(name, taken))).collect()
    };
    let event_keys = keys(&[NAME, TIME]);
    let is_labelled = traces.iter().any(|trace| trace.label().is_some());
    let undated = is_undated(traces);
    let trace_keys = keys(&[NAME, "label"][..1 + usize::from(is_labelled)]);
    for trace in traces.iter() {
        writeln!(xml.out, "  <trace>")?;
        xml.attribute(4, "string", NAME, &name(trace))?;
        if let Some(label) = label(trace) {
            xml.attribute(4, "string", "label", label)?;
        }
        for (name, value) in trace.attributes() {
            let value = &value.text();
            xml.attribute(4, type_of(name, value), &trace_keys[name], value)?;
        }
        for (step, instant) in with_instants(trace, undated) {
            writeln!(xml.out, "    <event>")?;
            xml.attribute(6, "string", NAME, &activities[step.symbol() as usize])?;
            if let Some(time) = timestamp(instant) {
                xml.attribute(6, "date", TIME, &time)?;
            }
            for (name, value) in step.attributes() {
                let value = &value.text();
                xml.attribute(6, type_of(name, value), &event_keys[name], value)?;
            }
            writeln!(xml.out, "    </event>")?;
        }
        writeln!(xml.out, "  </trace>")?;
    }
    losses.note_count(
        xml.replaced,
        "character",
        "XML cannot hold control characters, so they are replaced",
    );
    writeln!(xml.out, "</log>")
}

/// The element for a value. The standard's own keys, such as `org:resource`, are strings.
fn type_of(name: &str, value: &str) -> &'static str {
    let digits = value.strip_prefix('-').unwrap_or(value).as_bytes();
    let is_number = matches!(digits, [b'0'] | [b'0', b'.', ..] | [b'1'..=b'9', ..]);
    match value {
        _ if ["concept:", "lifecycle:", "org:"].iter().any(|prefix| name.starts_with(prefix)) => {
            "string"
        }
        "true" | "false" => "boolean",
        _ if is_number && value.parse::<i64>().is_ok() => "int",
        _ if is_number && value.contains('.') && value.parse::<f64>().is_ok() => "float",
        _ if digits.get(10) == Some(&b'T')
            && digits.get(16) == Some(&b':')
            && !value.contains('[')
            && value.parse::<jiff::Timestamp>().is_ok() =>
        {
            "date"
        }
        _ => "string",
    }
}

struct Xml<W> {
    out: W,
    replaced: usize,
}

impl<W: Write> Xml<W> {
    fn attribute(
        &mut self,
        indent: usize,
        element: &str,
        key: &str,
        value: &str,
    ) -> io::Result<()> {
        let (key, value) = (self.escaped(key), self.escaped(value));
        writeln!(self.out, r#"{:indent$}<{element} key="{key}" value="{value}"/>"#, "")
    }

    fn escaped<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b"<>&'\"".contains(&byte)) {
            return text.into();
        }
        let mut escaped = String::with_capacity(text.len());
        for c in quick_xml::escape::escape(text).chars() {
            match c {
                // A parser would turn these into spaces.
                '\t' | '\n' | '\r' => escaped.push_str(&format!("&#{};", u32::from(c))),
                '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => {
                    self.replaced += 1;
                    escaped.push(char::REPLACEMENT_CHARACTER);
                }
                _ => escaped.push(c),
            }
        }
        escaped.into()
    }
}
