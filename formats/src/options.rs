//! How to read a file. [`settings`](crate::settings) sets these by name.

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use regex::{Regex, RegexSet};

use crate::cells::is_among;
use crate::error::{Error, Result, shown};

/// How to read a file. Whatever is not set is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) format: Option<&'static str>,
    pub(crate) case: Vec<String>,
    pub(crate) activity: Vec<String>,
    pub(crate) events: Option<LineKinds>,
    pub(crate) ignore_case: bool,
    pub(crate) time: Vec<String>,
    pub(crate) time_format: Option<String>,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) year: Option<i16>,
    pub(crate) zone: Option<TimeZone>,
    pub(crate) encoding: Option<&'static Encoding>,
    pub(crate) separator: Option<u8>,
    pub(crate) has_header: Option<bool>,
    pub(crate) sheet: Option<String>,
    pub(crate) decimal: Option<char>,
    pub(crate) label: Option<String>,
    pub(crate) positive: Vec<String>,
    pub(crate) lifecycle: Lifecycle,
    pub(crate) joins_files: Option<bool>,
    pub(crate) pattern: Vec<Regex>,
    pub(crate) trace_separator: Option<Regex>,
    pub(crate) step_separator: Option<Regex>,
    pub(crate) skip_bad_rows: bool,
    pub(crate) spans: SpanSteps,
    pub(crate) cut: bool,
    pub(crate) entry: Option<usize>,
    /// The attributes to decode at once. All of them, by default.
    pub(crate) needed: Option<Vec<String>>,
}

/// The `events` option.
#[derive(Clone, Debug)]
pub(crate) struct LineKinds {
    /// The name and the pattern of each kind of line.
    pub(crate) patterns: Vec<(String, Regex)>,
    /// All the patterns in one set, to find the first match in one pass.
    pub(crate) set: RegexSet,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DateOrder {
    Day,
    Month,
    Year,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Lifecycle {
    #[default]
    All,
    Only(&'static str),
    Join,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum SpanSteps {
    #[default]
    Start,
    End,
    Both,
    /// The start, the end and the span's own events.
    All,
}

/// The separators that have a name. All but the last are tried when none is given.
pub(crate) const SEPARATORS: [(&str, u8); 5] =
    [("comma", b','), ("semicolon", b';'), ("tab", b'\t'), ("pipe", b'|'), ("space", b' ')];

impl DateOrder {
    pub(crate) const ALL: [Self; 3] = [Self::Day, Self::Month, Self::Year];

    /// The name of the field that comes first.
    pub(crate) fn word(self) -> &'static str {
        ["day", "month", "year"][self as usize]
    }
}

impl Options {
    /// Decodes only these attributes while a large table is read. Any other attribute is decoded
    /// from the file on first use. Call [`Log::decode`](crate::Log::decode) first to get any error.
    pub fn decode_only(&mut self, attributes: impl IntoIterator<Item = String>) {
        self.needed = Some(attributes.into_iter().collect());
    }

    /// Whether a label is positive, by the `positive` option or else by its usual meaning.
    pub(crate) fn is_positive(&self, label: &str) -> Result<bool> {
        let among = |words| is_among(label, words);
        match self.positive.as_slice() {
            [] if among("1 1.0 + true yes y positive pos pass passed ok good success") => Ok(true),
            [] if among("0 0.0 -1 - false no n negative neg fail failed bad failure") => Ok(false),
            [] => Err(Error::new(format!(
                "cannot tell whether the label {} is positive",
                shown(label)
            ))
            .hint("list the positive labels with the `positive` option, or set the `label` option to `none`")),
            positive => Ok(positive.iter().any(|word| word.eq_ignore_ascii_case(label))),
        }
    }
}
