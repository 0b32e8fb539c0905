//! Finds the time in a line of raw text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::number::is_epoch;
use super::{written, zones};

/// How many lines are examined to choose a layout.
const SAMPLE: usize = 500;

/// How logs write times. `C` is a time of day, `Z` a zone, `M` a month's name and `W` a weekday.
const LAYOUTS: [(&str, Style); 11] = [
    (r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:T|[ ,_-]+)<C><Z>?", Style::Written),
    (r"\d{8}[-T _](?:<C>|\d{6}(?:[.,]\d+)?)<Z>?", Style::Written),
    (r"<W>,? <M> +\d\d? <C><Z>? \d{4}", Style::Written),
    (r"<M> +\d\d?(?:,? \d{4})?,?(?: @)? <C><Z>?", Style::Written),
    (r"(?:\d\d?[ /-]<M>[ /-]\d{2,4}|\d{4}-<M>-\d\d)[ :]<C><Z>?", Style::Written),
    (r"\d\d?[-/.]\d\d?(?:[-/.]\d{2,4})?,? +<C><Z>?", Style::Written),
    (r"\d{6} +(?:<C>|\d{6})", Style::Written),
    (r"[IWEF]\d{4} <C>", Style::Glog),
    (r"1\d{9}(?:\d{3}){0,3}(?:\.\d+)?", Style::Epoch),
    (r"^\[ *\d+\.\d{6}\]", Style::Uptime),
    (r"<C><Z>?", Style::Written),
];

static COMPILED: LazyLock<Vec<TimeFinder>> = LazyLock::new(|| {
    let zone = format!(
        r"(?:Z\b| ?[+-][01]\d:?[0-5]\d\b|[+-]\d\d\b| (?:{})\b(?:[+-]\d\d?:?\d*)?)",
        zones::names().filter(|name| name.len() > 2).collect::<Vec<_>>().join("|")
    );
    let compile = |&(layout, style): &(&str, Style)| {
        let pattern = layout
            .replace("<C>", r"(?:\d\d?:\d\d?(?::\d\d?(?:[.,:]\d+)?)?|\d\d\.\d\d\.\d\d(?:\.\d+)?)(?: ?(?i:[ap]m)\b)?")
            .replace("<Z>", &zone)
            .replace("<M>", "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*")
            .replace("<W>", "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*");
        TimeFinder {
            regex: Regex::new(&format!("(?-u){pattern}")).expect("the layouts are valid"),
            style,
        }
    };
    LAYOUTS.iter().map(compile).collect()
});

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Written,
    /// `I0502 10:00:00`, as Google's loggers and Kubernetes write it.
    Glog,
    Epoch,
    /// `[  12.345678]`, the seconds since a machine started.
    Uptime,
}

/// The layout of the times in one log.
#[derive(Clone)]
pub(crate) struct TimeFinder {
    regex: Regex,
    style: Style,
}

impl TimeFinder {
    /// Picks the layout that matches earliest in the line, among those that match nearly the most
    /// `lines`.
    pub(crate) fn choose<'a>(lines: impl Iterator<Item = &'a str>) -> Option<&'static Self> {
        let lines: Vec<_> = lines.take(SAMPLE).collect();
        let survey = |finder: &'static Self| {
            let mut places: Vec<_> = lines.iter().filter_map(|line| finder.find(line)).collect();
            places.sort_unstable_by_key(|place| place.start);
            Some((finder, places.len(), places.get(places.len() / 2)?.clone()))
        };
        let found: Vec<_> = COMPILED.iter().filter_map(survey).collect();
        let most = found.iter().map(|it| it.1).max()?;
        // A time that is in few lines, and not at their start, is part of a message.
        let usual = found.into_iter().filter(|(_, count, place)| {
            4 * count >= 3 * most && (2 * count > lines.len() || place.start <= 1)
        });
        usual.min_by_key(|(_, _, place)| (place.start, std::cmp::Reverse(place.end))).map(|it| it.0)
    }

    /// The name for the column of these times. For uptimes, the name gives the unit.
    pub(crate) fn column(&self) -> &'static str {
        if self.style == Style::Uptime { "time_s" } else { "time" }
    }

    /// Where the time is in `line`.
    pub(crate) fn find(&self, line: &str) -> Option<Range<usize>> {
        let stands_alone = |place: &Range<usize>| {
            let (before, after) = (&line[..place.start], &line[place.end..]);
            (before.is_empty()
                || before.ends_with([' ', '\t', '[', '(', '<', '>', '"', '=', '|', ',', ';']))
                && !after.starts_with(|c: char| c.is_ascii_digit())
        };
        let is_time = |place: &Range<usize>| match (self.style, &line[place.clone()]) {
            (Style::Written, text) => {
                written::iso(text.as_bytes()).or_else(|| written::any(text)).is_some()
            }
            (Style::Epoch, text) => is_epoch(text),
            _ => true,
        };
        self.regex.find_iter(line).map(|found| found.range()).filter(stands_alone).find(is_time)
    }

    /// Extracts the time in `line`, in a form that a [`TimeParser`](super::TimeParser) reads.
    pub(crate) fn time<'a>(&self, line: &'a str) -> Option<Cow<'a, str>> {
        const MONTHS: &str = "JanFebMarAprMayJunJulAugSepOctNovDec";
        let text = &line[self.find(line)?];
        Some(match self.style {
            Style::Written | Style::Epoch => text.into(),
            Style::Uptime => text.trim_matches(['[', ']', ' ']).into(),
            Style::Glog => {
                let month = 3 * text[1..3].parse::<usize>().ok()?.checked_sub(1)?;
                format!("{} {}", MONTHS.get(month..month + 3)?, &text[3..]).into()
            }
        })
    }
}
