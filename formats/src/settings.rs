//! Sets reading options by name, as the language and the command line do.

use encoding_rs::Encoding;
use regex::{Regex, RegexSet};

use crate::error::{Error, Result, nearest, shown};
use crate::format::{Format, READABLE};
use crate::options::{DateOrder, Lifecycle, LineKinds, Options, SEPARATORS, SpanSteps};
use crate::time;

/// An entry of [`OPTIONS`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OptionInfo {
    pub name: &'static str,
    /// One line of documentation.
    pub doc: &'static str,
    /// The values that the option takes. Empty if it takes any text.
    pub words: &'static [&'static str],
    /// Whether the option takes several values.
    pub list: bool,
    /// Whether each value has a name, and is given as `name=value`.
    pub named: bool,
}

const fn one(name: &'static str, words: &'static [&'static str], doc: &'static str) -> OptionInfo {
    OptionInfo { name, doc, words, list: false, named: false }
}

const fn several(name: &'static str, doc: &'static str) -> OptionInfo {
    OptionInfo { name, doc, words: &[], list: true, named: false }
}

/// Every option that [`Options::set`] takes.
pub const OPTIONS: &[OptionInfo] = &[
    one("format", READABLE, "The file's format; by default told from its content"),
    several(
        "case",
        "The columns that say which trace an event is in; `none` makes each file one trace",
    ),
    several(
        "activity",
        "The columns that name an event, or an XES classifier; with `none`, each true column is an event",
    ),
    OptionInfo {
        named: true,
        ..several("events", "The kinds of line in a raw log, each a name and a regular expression")
    },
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
        "A pattern such as `%d.%m.%Y %H:%M`, or for numbers `s`, `ms`, `us`, `ns`, `m`, `h`, `d`, `excel`, `ticks` or `filetime`",
    ),
    one(
        "date_order",
        &["day_first", "month_first", "year_first"],
        "How to read a date such as 01/02/24",
    ),
    one("year", &[], "The year of the earliest line, for dates that have none"),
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
    one(
        "header",
        &["true", "false"],
        "Whether a table names its columns; if not, they are `c1`, `c2` and so on",
    ),
    one("sheet", &[], "Which sheet of a workbook to read"),
    one("files", &["join", "apart"], "Whether a case id that is in several files is one case"),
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
        "Make a span a step at its start, its end or both; `all` adds the span's own events",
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
                self.format = Some(format.ok_or_else(refuse)?.name());
            }
            ("case", _) => self.case = values.to_vec(),
            ("activity", _) => self.activity = values.to_vec(),
            ("ignore_case", "true" | "false") => self.ignore_case = value == "true",
            ("time", _) => self.time = values.to_vec(),
            ("events", _) => self.events = Some(line_kinds(values)?),
            ("time_format", _) if value.contains('%') || time::is_unit(value) => {
                time::check_pattern(value)?;
                self.time_format = Some(value.into());
            }
            ("date_order", "day_first") => self.date_order = Some(DateOrder::Day),
            ("date_order", "month_first") => self.date_order = Some(DateOrder::Month),
            ("date_order", "year_first") => self.date_order = Some(DateOrder::Year),
            ("year", _) => {
                let year = value.parse().ok().filter(|year| (1_000..=9_999).contains(year));
                self.year = Some(year.ok_or_else(refuse)?);
            }
            ("header", "true" | "false") => self.has_header = Some(value == "true"),
            ("sheet", _) => self.sheet = Some(value.into()),
            ("files", "join" | "apart") => self.joins_files = Some(value == "join"),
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
            ("spans", "start") => self.spans = SpanSteps::Start,
            ("spans", "end") => self.spans = SpanSteps::End,
            ("spans", "both") => self.spans = SpanSteps::Both,
            ("spans", "all") => self.spans = SpanSteps::All,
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

fn line_kinds(values: &[String]) -> Result<LineKinds> {
    let kind = |value: &String| match value.split_once('=') {
        Some((name, pattern)) if !name.trim().is_empty() => {
            Ok((name.trim().into(), regex("events", pattern)?))
        }
        _ => Err(Error::new(format!("the `events` option needs a name for {}", shown(value)))
            .hint("give each as `name=expression`")),
    };
    let patterns: Vec<(_, Regex)> = values.iter().map(kind).collect::<Result<_>>()?;
    let set = RegexSet::new(patterns.iter().map(|(_, regex)| regex.as_str()))
        .map_err(|_| Error::new("the expressions of the `events` option are too large together"))?;
    Ok(LineKinds { patterns, set })
}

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
        // The library's message has several lines, and the last line gives the reason.
        let drawn = error.to_string();
        let reason = drawn.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::new(format!("the `{name}` option is not a regular expression: {reason}"))
    })
}
