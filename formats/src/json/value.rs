//! JSON values that are parsed one level at a time. Numbers keep their digits, every value knows
//! its line, and no tree is built.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use spoor_model::limits;

use crate::error::{Error, Result, shown};
use crate::open::breaks;

pub(crate) type Members<'a> = Vec<(Cow<'a, str>, Value<'a>)>;

pub(crate) struct Document<'a> {
    text: &'a str,
    /// A cache of the last offset whose line was looked up, and that line.
    place: Cell<(usize, u32)>,
}

/// A well-formed value in a [`Document`].
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    raw: &'a RawValue,
    document: &'a Document<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Object,
    Array,
    String,
    Null,
    /// A number, `true` or `false`.
    Plain,
}

/// A string, which is copied only if it has escapes.
#[derive(Deserialize)]
pub(crate) struct Text<'a>(#[serde(borrow)] pub(crate) Cow<'a, str>);

impl<'a> Document<'a> {
    pub(crate) fn new(text: &'a str, line: u32) -> Self {
        Self { text, place: Cell::new((0, line)) }
    }

    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    pub(super) fn value(&'a self, raw: &'a RawValue) -> Value<'a> {
        Value { raw, document: self }
    }

    pub(crate) fn whole(&'a self) -> Result<Value<'a>> {
        Ok(self
            .value(serde_json::from_str(self.text).map_err(|error| self.error(self.text, &error))?))
    }

    /// Parses `part`, a slice of the text, as an object into `members`. `part` may be malformed.
    #[inline]
    pub(crate) fn members(&'a self, part: &'a str, members: &mut Members<'a>) -> Result<()> {
        let mut parser = serde_json::Deserializer::from_str(part);
        members.clear();
        let outcome = parser
            .deserialize_map(MemberVisitor(self, members, limits::COLUMNS))
            .and_then(|()| parser.end());
        outcome.map_err(|error| self.error(part, &error))
    }

    /// The line where `part`, a slice of the text, starts.
    fn line(&self, part: &str) -> u32 {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        let (known, line) = self.place.get();
        let between = breaks(&self.text.as_bytes()[known.min(offset)..known.max(offset)]);
        let line = if offset < known {
            line.saturating_sub(between)
        } else {
            line.saturating_add(between)
        };
        self.place.set((offset, line));
        line
    }

    /// Converts an error from parsing `part`.
    fn error(&self, part: &str, error: &serde_json::Error) -> Error {
        malformed(error, part, self.line(part), 0)
    }
}

/// Converts an error from parsing `part`, which starts `column` bytes into `line`.
pub(super) fn malformed(error: &serde_json::Error, part: &str, line: u32, column: usize) -> Error {
    let text = error.to_string();
    let reason = text.rsplit_once(" at line ").map_or(text.as_str(), |(reason, _)| reason);
    let column = error.column() + if error.line() == 1 { column } else { 0 };
    let message = match error.classify() {
        serde_json::error::Category::Data => format!("{reason:.200}"),
        serde_json::error::Category::Eof => "this JSON value is cut short".into(),
        _ => {
            let line = part.split('\n').nth(error.line().saturating_sub(1));
            let rest = line.and_then(|line| line.get(error.column().saturating_sub(1)..));
            let found: String = rest.unwrap_or_default().trim_end().chars().take(12).collect();
            format!("this is not JSON: {reason} at column {column}, near {}", shown(&found))
        }
    };
    Error::new(message).at(line.saturating_add(error.line().saturating_sub(1) as u32))
}

impl Kind {
    fn of(text: &str) -> Self {
        match text.as_bytes().first() {
            Some(b'{') => Self::Object,
            Some(b'[') => Self::Array,
            Some(b'"') => Self::String,
            Some(b'n') => Self::Null,
            _ => Self::Plain,
        }
    }

    fn name(self) -> &'static str {
        ["an object", "an array", "a string", "null", "a number or truth value"][self as usize]
    }
}

impl<'a> Value<'a> {
    #[inline]
    pub(crate) fn kind(self) -> Kind {
        Kind::of(self.raw.get())
    }

    pub(crate) fn as_written(self) -> &'a str {
        self.raw.get()
    }

    /// The kind of the first element, if this is a non-empty array.
    pub(crate) fn first_kind(self) -> Option<Kind> {
        let inside = self.raw.get().strip_prefix('[')?.trim_ascii_start();
        (!inside.starts_with(']')).then(|| Kind::of(inside))
    }

    pub(crate) fn line(self) -> u32 {
        self.document.line(self.raw.get())
    }

    /// The value as text: a string's content, an empty text for null, or else the compact JSON.
    #[inline]
    pub(crate) fn text(self) -> Cow<'a, str> {
        let raw = self.raw.get();
        match self.kind() {
            // JavaScript can write half a surrogate pair. That is not valid text, so the escape is
            // kept.
            Kind::String if raw.contains('\\') => {
                self.parse().map_or(raw[1..raw.len() - 1].into(), |Text(text)| text)
            }
            Kind::String => raw[1..raw.len() - 1].into(),
            Kind::Null => "".into(),
            Kind::Plain => raw.into(),
            Kind::Object | Kind::Array => compact(raw).into(),
        }
    }

    pub(crate) fn parse<T: Deserialize<'a>>(self) -> Result<T> {
        serde_json::from_str(self.raw.get())
            .map_err(|error| self.document.error(self.raw.get(), &error))
    }

    /// An object's keys and values, in order.
    pub(crate) fn members(self) -> Result<Members<'a>> {
        if self.kind() != Kind::Object {
            return Err(self.unexpected("an object"));
        }
        let mut members = Vec::with_capacity(8);
        self.document.members(self.raw.get(), &mut members).map(|()| members)
    }

    /// Calls `each` with every key and value of an object, which may have any number of them.
    pub(crate) fn each_member(
        self,
        mut each: impl FnMut(Cow<'a, str>, Self) -> Result<()>,
    ) -> Result<()> {
        let (mut members, document) = (Vec::new(), self.document);
        let outcome = serde_json::Deserializer::from_str(self.raw.get())
            .deserialize_map(MemberVisitor(document, &mut members, usize::MAX));
        outcome.map_err(|error| document.error(self.raw.get(), &error))?;
        members.into_iter().try_for_each(|(key, value)| each(key, value))
    }

    /// The error for a value of the wrong kind.
    pub(crate) fn unexpected(self, wanted: &str) -> Error {
        Error::new(format!("expected {wanted}, not {}", self.kind().name())).at(self.line())
    }

    /// The first element, if this is a non-empty array.
    pub(crate) fn first(self) -> Option<Self> {
        let inside = self.raw.get().strip_prefix('[')?;
        let raw = serde_json::Deserializer::from_str(inside).into_iter().next()?.ok()?;
        Some(self.document.value(raw))
    }

    /// Calls `each` with every element of an array. Null has none.
    pub(crate) fn each_element(self, each: impl FnMut(Self) -> Result<()>) -> Result<()> {
        match self.kind() {
            Kind::Null => return Ok(()),
            Kind::Array => {}
            _ => return Err(self.unexpected("an array")),
        }
        let mut failure = None;
        let visitor = Elements { document: self.document, each, failure: &mut failure };
        let outcome = serde_json::Deserializer::from_str(self.raw.get()).deserialize_seq(visitor);
        outcome
            .map_err(|error| failure.unwrap_or_else(|| self.document.error(self.raw.get(), &error)))
    }
}

/// Removes the whitespace between the tokens of well-formed JSON.
fn compact(json: &str) -> String {
    let (mut in_string, mut is_escaped) = (false, false);
    let kept = json.chars().filter(|&c| {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        in_string || !c.is_ascii_whitespace()
    });
    kept.collect()
}

/// Collects an object's members, up to the number in the third field.
struct MemberVisitor<'a, 'm>(&'a Document<'a>, &'m mut Members<'a>, usize);

impl<'a> Visitor<'a> for MemberVisitor<'a, '_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let Self(document, members, most) = self;
        while let Some((Text(key), raw)) = map.next_entry()? {
            if members.len() == most {
                return Err(A::Error::custom(format!(
                    "this object is past the limit of {} keys",
                    limits::COLUMNS
                )));
            }
            members.push((key, document.value(raw)));
        }
        Ok(())
    }
}

struct Elements<'a, 'f, F> {
    document: &'a Document<'a>,
    each: F,
    failure: &'f mut Option<Error>,
}

impl<'a, F: FnMut(Value<'a>) -> Result<()>> Visitor<'a> for Elements<'a, '_, F> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut elements: A) -> Result<(), A::Error> {
        while let Some(raw) = elements.next_element()? {
            if let Err(error) = (self.each)(self.document.value(raw)) {
                *self.failure = Some(error);
                return Err(A::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
