//! A span, as each tracer's reader gives it.

use std::borrow::Cow;

use spoor_model::Nanos;

use crate::error::Result;
use crate::json::{Object, flatten};

/// A span, or one of its events, or a log record. What it lacks is blank.
#[derive(Default)]
pub(super) struct Span<'a> {
    pub(super) line: u32,
    pub(super) trace: Cow<'a, str>,
    pub(super) id: Cow<'a, str>,
    pub(super) parent: Cow<'a, str>,
    pub(super) name: Cow<'a, str>,
    pub(super) start: Option<Nanos>,
    pub(super) end: Option<Nanos>,
    pub(super) kind: Cow<'a, str>,
    pub(super) status: &'a str,
    pub(super) attributes: Attributes,
    pub(super) events: Vec<Span<'a>>,
    /// Whether it is the server's half of the span with its id, as Zipkin has it.
    pub(super) is_shared: bool,
}

#[derive(Clone, Default)]
pub(super) struct Attributes(pub(super) Vec<(String, String)>);

impl<'a> Span<'a> {
    /// An event within a span.
    pub(super) fn event(
        line: u32,
        name: Cow<'a, str>,
        time: Option<Nanos>,
        attributes: Attributes,
    ) -> Self {
        Self { line, name, start: time, attributes, ..Self::default() }
    }
}

impl Attributes {
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn push(&mut self, name: &str, value: &str) {
        self.0.push((name.into(), value.into()));
    }

    /// Adds the members of an object.
    pub(super) fn extend(&mut self, object: &Object<'_>) -> Result<()> {
        flatten("", &object.0, &mut |name, value| {
            self.push(name, &value.text());
            Ok(())
        })
    }
}

/// The objects in the list `name`, each with a `key` and with a value that `value` finds in it.
pub(super) fn keyed<'v>(
    owner: &Object<'v>,
    name: &str,
    value: impl Fn(&Object<'v>) -> Result<Cow<'v, str>>,
) -> Result<Attributes> {
    owner.list(name, |pair, _| Ok((pair.text("key").into(), value(&pair)?.into()))).map(Attributes)
}

/// The time in the member `name`, which counts this `unit`.
pub(super) fn counted(object: &Object<'_>, name: &str, unit: Nanos) -> Option<Nanos> {
    crate::time::scaled(&object.text(name), unit).filter(|&time| i64::try_from(time).is_ok())
}

/// An enum's value, given as its number or as a name such as `SPAN_KIND_SERVER`.
pub(super) fn word(text: &str, words: &[&'static str]) -> Option<&'static str> {
    match text.parse::<usize>() {
        _ if text.is_empty() => words.first().copied(),
        Ok(number) => words.get(number).copied(),
        Err(_) => words.iter().copied().find(|word| text.to_ascii_lowercase().ends_with(word)),
    }
}

pub(super) const STATUSES: [&str; 3] = ["unset", "ok", "error"];

/// A span's kind. One that a later version adds is kept as it is written.
pub(super) fn kind(text: Cow<'_, str>) -> Cow<'_, str> {
    const KINDS: [&str; 6] =
        ["unspecified", "internal", "server", "client", "producer", "consumer"];
    word(&text, &KINDS).map_or(text, Cow::Borrowed)
}
