//! The options of reading, which the language and the command line set by the same names.

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use regex::Regex;

use crate::Format;
use crate::error::{Error, Result, nearest, shown};
use crate::format::NAMES;

/// How to read a file. Whatever is not set is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) format: Option<Format>,
    pub(crate) case: Vec<String>,
    pub(crate) activity: Vec<String>,
    pub(crate) ignore_case: bool,
    pub(crate) time: Vec<String>,
    pub(crate) time_format: Option<String>,
    pub(crate) day_first: Option<bool>,
    pub(crate) zone: Option<TimeZone>,
    pub(crate) encoding: Option<&'static Encoding>,
    pub(crate) separator: Option<u8>,
    pub(crate) decimal: Option<char>,
    pub(crate) label: Option<String>,
    pub(crate) positive: Vec<String>,
    pub(crate) lifecycle: Lifecycle,
    pub(crate) pattern: Vec<Regex>,
    pub(crate) trace_separator: Option<Regex>,
    pub(crate) step_separator: Option<Regex>,
    pub(crate) skip_bad_rows: bool,
    pub(crate) spans: Spans,
    pub(crate) cut: bool,
    pub(crate) entry: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Lifecycle {
    #[default]
    All,
    Only(&'static str),
    Join,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Spans {
    #[default]
    Start,
    End,
    Both,
    /// Both, and the span's own events.
    All,
}

/// An entry of [`OPTIONS`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OptionInfo {
    pub name: &'static str,
    /// One line of documentation.
    pub doc: &'static str,
    /// The words that it takes. Empty if it takes any text.
    pub words: &'static [&'static str],
    /// Whether it takes several values.
    pub list: bool,
}

const fn one(name: &'static str, words: &'static [&'static str], doc: &'static str) -> OptionInfo {
    OptionInfo { name, doc, words, list: false }
}

const fn several(name: &'static str, doc: &'static str) -> OptionInfo {
    OptionInfo { name, doc, words: &[], list: true }
}

/// Every option that [`Options::set`] takes.
pub const OPTIONS: &[OptionInfo] = &[
    one(
        "format",
        NAMES.split_at(NAMES.len() - 1).0,
        "The file's format; by default told from its content",
    ),
    several(
        "case",
        "The columns that say which trace an event is in; `none` makes each file one trace",
    ),
    several("activity", "The columns that name an event, or an XES classifier"),
    one(
        "ignore_case",
        &["true", "false"],
        "Make one event of spellings that differ only in letter case",
    ),
    several(
        "time",
        "The columns that hold an event's time; `none` keeps the file's order, without times",
    ),
    one(
        "time_format",
        &[],
        "A pattern such as `%d.%m.%Y %H:%M`, or for numbers `s`, `ms`, `us`, `ns`, `m`, `h`, `d` or `excel`",
    ),
    one("date_order", &["day_first", "month_first"], "How to read a date such as 01/02/2024"),
    one(
        "zone",
        &[],
        "The zone of times without an offset, such as `Europe/Paris` or `+01:00`; by default UTC",
    ),
    one(
        "encoding",
        &[],
        "The text's encoding, such as `windows-1252`; by default UTF-8, or what a byte-order mark says",
    ),
    one(
        "separator",
        &[],
        "The character between the cells of a row, or `tab`, `space`, `comma`, `semicolon` or `pipe`",
    ),
    one("decimal", &["point", "comma"], "The decimal mark in numbers"),
    one("label", &[], "The column or attribute that says whether a trace is positive or negative"),
    several("positive", "The labels that count as positive; all others are negative"),
    one(
        "lifecycle",
        &["all", "complete", "start", "join"],
        "Keep all events, only those of one lifecycle transition, or join the transition to the name",
    ),
    several(
        "pattern",
        "Regular expressions for lines of text, with named groups such as `activity`, `case` and `time`",
    ),
    one("trace_separator", &[], "A regular expression for the lines of text that end a trace"),
    one(
        "step_separator",
        &[],
        "A regular expression for the lines that end a step of several events in a Texada log",
    ),
    one(
        "bad_rows",
        &["error", "skip"],
        "Stop at a row that cannot be read, or skip it with a warning",
    ),
    one(
        "spans",
        &["start", "end", "both", "all"],
        "Make an OpenTelemetry span a step at its start, its end or both; `all` adds the span's own events",
    ),
    one(
        "cut",
        &["true", "false"],
        "Cut an infinite trace after one round of its loop instead of refusing it",
    ),
    one("entry", &[], "Which sample to read from a JSON file that holds several, counted from 1"),
];

impl Options {
    /// Sets the option `name`, one of [`OPTIONS`].
    ///
    /// # Errors
    /// If there is no such option, or it does not take these values.
    pub fn set(&mut self, name: &str, values: &[String]) -> Result<(), Error> {
        let info = find(name)?;
        let value = match values {
            [] => return Err(Error::new(format!("the `{name}` option needs a value"))),
            [_, _, ..] if !info.list => {
                return Err(Error::new(format!("the `{name}` option takes one value")));
            }
            [first, ..] => first.as_str(),
        };
        let refuse = || {
            let error = Error::new(format!("the `{name}` option does not take {}", shown(value)));
            match info.words {
                [] => error.hint(info.doc),
                words => error.hint(format!("it takes {}", words.join(", "))),
            }
        };
        match (name, value) {
            ("format", _) => {
                let format = Format::from_name(value).filter(|&format| format != Format::Spoor);
                self.format = Some(format.ok_or_else(refuse)?);
            }
            ("case", _) => self.case = values.to_vec(),
            ("activity", _) => self.activity = values.to_vec(),
            ("ignore_case", "true" | "false") => self.ignore_case = value == "true",
            ("time", _) => self.time = values.to_vec(),
            ("time_format", _) if value.contains('%') || crate::time::unit(value).is_some() => {
                self.time_format = Some(value.into());
            }
            ("time_format", "excel") => self.time_format = Some(value.into()),
            ("date_order", "day_first") => self.day_first = Some(true),
            ("date_order", "month_first") => self.day_first = Some(false),
            ("zone", _) => {
                let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(value);
                self.zone = Some(zone.map_err(|_| refuse())?);
            }
            ("encoding", _) => {
                let label = value.replace("latin-", "latin");
                let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
                let encoding = find(&label).or_else(|| find(&label.replace('_', "-")));
                self.encoding = Some(encoding.ok_or_else(refuse)?);
            }
            ("separator", _) => self.separator = Some(separator(value).ok_or_else(refuse)?),
            ("decimal", "point" | ".") => self.decimal = Some('.'),
            ("decimal", "comma" | ",") => self.decimal = Some(','),
            ("label", _) => self.label = Some(value.into()),
            ("positive", _) => self.positive = values.to_vec(),
            ("lifecycle", "all") => self.lifecycle = Lifecycle::All,
            ("lifecycle", "complete") => self.lifecycle = Lifecycle::Only("complete"),
            ("lifecycle", "start") => self.lifecycle = Lifecycle::Only("start"),
            ("lifecycle", "join") => self.lifecycle = Lifecycle::Join,
            ("pattern", _) => {
                self.pattern =
                    values.iter().map(|text| regex(name, text)).collect::<Result<_>>()?;
            }
            ("trace_separator", _) => self.trace_separator = Some(regex(name, value)?),
            ("step_separator", _) => self.step_separator = Some(regex(name, value)?),
            ("bad_rows", "error" | "skip") => self.skip_bad_rows = value == "skip",
            ("spans", "start") => self.spans = Spans::Start,
            ("spans", "end") => self.spans = Spans::End,
            ("spans", "both") => self.spans = Spans::Both,
            ("spans", "all") => self.spans = Spans::All,
            ("cut", "true" | "false") => self.cut = value == "true",
            ("entry", _) => {
                self.entry =
                    Some(value.parse().ok().filter(|&entry| entry > 0).ok_or_else(refuse)?);
            }
            _ => return Err(refuse()),
        }
        Ok(())
    }
}

fn find(name: &str) -> Result<&'static OptionInfo> {
    OPTIONS.iter().find(|info| info.name == name).ok_or_else(|| {
        let names = OPTIONS.iter().map(|info| info.name);
        let hint = match nearest(name, names.clone()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the options are {}", names.collect::<Vec<_>>().join(", ")),
        };
        Error::new(format!("there is no option {}", shown(name))).hint(hint)
    })
}

/// The separators that have a name. All but the last are tried when none is given.
pub(crate) const SEPARATORS: [(&str, u8); 5] =
    [("comma", b','), ("semicolon", b';'), ("tab", b'\t'), ("pipe", b'|'), ("space", b' ')];

fn separator(value: &str) -> Option<u8> {
    match value.as_bytes() {
        b"\\t" => Some(b'\t'),
        [b'"' | b'\n' | b'\r'] => None,
        &[byte] => Some(byte),
        _ => SEPARATORS.iter().find(|(name, _)| *name == value).map(|&(_, byte)| byte),
    }
}

fn regex(name: &str, text: &str) -> Result<Regex> {
    Regex::new(text).map_err(|error| {
        // The library draws the pattern over several lines and gives the reason on the last.
        let drawn = error.to_string();
        let reason = drawn.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::new(format!("the `{name}` option is not a regular expression: {reason}"))
    })
}
