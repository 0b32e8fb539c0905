//! The span type that every tracer's reader produces.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use spoor_model::Nanos;

use crate::error::{Error, Result};
use crate::json::{Object, flatten};
use crate::options::SpanSteps;

/// A span, a span event or a log record. Missing fields are blank.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Span<'a> {
    pub(super) line: u32,
    pub(super) trace: Cow<'a, str>,
    pub(super) id: Cow<'a, str>,
    pub(super) parent: Cow<'a, str>,
    pub(super) name: Cow<'a, str>,
    pub(super) start: Option<Nanos>,
    pub(super) end: Option<Nanos>,
    pub(super) kind: Cow<'a, str>,
    pub(super) status: Cow<'a, str>,
    pub(super) attributes: Attributes,
    pub(super) events: Vec<Span<'a>>,
    /// Whether this is the server half of a Zipkin span that shares its id with the client half.
    pub(super) is_shared: bool,
}

/// Whether a top-level [`Span`] is a span or a log record.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Signal {
    Span,
    /// A log record, whose `parent` is the span that it was written in.
    Record,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

    pub(super) fn into_owned(self) -> Span<'static> {
        let owned = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        Span {
            line: self.line,
            trace: owned(self.trace),
            id: owned(self.id),
            parent: owned(self.parent),
            name: owned(self.name),
            start: self.start,
            end: self.end,
            kind: owned(self.kind),
            status: owned(self.status),
            attributes: self.attributes,
            events: self.events.into_iter().map(Span::into_owned).collect(),
            is_shared: self.is_shared,
        }
    }

    /// About how much memory the span takes, if it owns its strings.
    pub(super) fn bytes(&self) -> usize {
        /// The overhead of a string, besides its characters.
        const TEXT: usize = 40;
        let own = [&self.trace, &self.id, &self.parent, &self.name, &self.kind, &self.status];
        let pairs = self.attributes.0.iter().flat_map(|(name, value)| [name.len(), value.len()]);
        let texts = own.iter().map(|text| text.len()).chain(pairs).map(|length| length + TEXT);
        size_of::<Self>() + texts.chain(self.events.iter().map(Self::bytes)).sum::<usize>()
    }

    /// The start, the end or both, whichever become steps, each with its time.
    pub(super) fn edges(
        &self,
        wanted: SpanSteps,
    ) -> impl ExactSizeIterator<Item = (&'static str, Option<Nanos>)> + use<> {
        let (skipped, count) = match wanted {
            SpanSteps::Start => (0, 1),
            SpanSteps::End => (1, 1),
            SpanSteps::Both | SpanSteps::All => (0, 2),
        };
        [("start", self.start), ("end", self.end)].into_iter().skip(skipped).take(count)
    }

    pub(super) fn check_trace(&self) -> Result<()> {
        match normal_id(&self.trace).is_empty() {
            true => Err(Error::new("this span has no valid traceId").at(self.line)),
            false => Ok(()),
        }
    }

    pub(super) fn check_times(&self, wanted: SpanSteps) -> Result<()> {
        match self.edges(wanted).find(|(_, time)| time.is_none()) {
            Some((edge, _)) => {
                Err(Error::new(format!("this span has no {edge} time")).at(self.line))
            }
            None => Ok(()),
        }
    }

    /// The time of an event or a log record.
    pub(super) fn moment(&self) -> Result<Nanos> {
        self.start.ok_or_else(|| Error::new("this event has no time").at(self.line))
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

/// Reads attributes from the list `name`. Each element has a `key`, and `value` extracts its value.
pub(super) fn keyed<'v>(
    owner: &Object<'v>,
    name: &str,
    value: impl Fn(&Object<'v>) -> Result<Cow<'v, str>>,
) -> Result<Attributes> {
    owner.list(name, |pair, _| Ok((pair.text("key").into(), value(&pair)?.into()))).map(Attributes)
}

/// Parses the member `name` as a time in this `unit`.
pub(super) fn time_in(object: &Object<'_>, name: &str, unit: Nanos) -> Option<Nanos> {
    crate::time::scaled(&object.text(name), unit).filter(|&time| i64::try_from(time).is_ok())
}

/// Parses an enum that is written as its number or as a name such as `SPAN_KIND_SERVER`.
pub(super) fn word(text: &str, words: &[&'static str]) -> Option<&'static str> {
    match text.parse::<usize>() {
        _ if text.is_empty() => words.first().copied(),
        Ok(number) => words.get(number).copied(),
        Err(_) => words.iter().copied().find(|word| text.to_ascii_lowercase().ends_with(word)),
    }
}

pub(super) const STATUSES: [&str; 3] = ["unset", "ok", "error"];

/// Normalises a span's kind. An unknown kind is kept as it is written.
pub(super) fn kind(text: Cow<'_, str>) -> Cow<'_, str> {
    const KINDS: [&str; 6] =
        ["unspecified", "internal", "server", "client", "producer", "consumer"];
    word(&text, &KINDS).map_or(text, Cow::Borrowed)
}

/// Normalises an id. Hexadecimal is lower-cased and loses any `0x`, and all zeros mean no id.
/// Base64, which generic encoders write, is case-sensitive and is left unchanged.
pub(super) fn normal_id(id: &str) -> Cow<'_, str> {
    match id.strip_prefix("0x").unwrap_or(id) {
        digits if digits.bytes().all(|byte| byte == b'0') => "".into(),
        digits if digits.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            digits.to_ascii_lowercase().into()
        }
        _ => id.into(),
    }
}
