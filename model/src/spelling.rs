//! How names, strings and durations are written, so that whatever Spoor prints reads back the same.

use std::borrow::Cow;
use std::fmt::Write;

use crate::Nanos;

/// Words that are never a name.
pub const RESERVED: &[&str] = &[
    "traces",
    "automaton",
    "formula",
    "rules",
    "assert",
    "show",
    "import",
    "satisfies",
    "violates",
    "implies",
    "equivalent",
    "where",
    "without",
    "when",
    "after",
    "ends",
    "true",
    "false",
    "last",
    "X",
    "N",
    "F",
    "G",
    "U",
    "R",
    "W",
    "WX",
    "_",
];

/// Month names in English, in lower case.
pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

pub const SECOND: Nanos = 1_000_000_000;
const MINUTE: u128 = 60 * SECOND as u128;

/// The units of time, largest first.
pub const UNITS: [(&str, Nanos); 8] = [
    ("w", 604_800 * SECOND),
    ("d", 86_400 * SECOND),
    ("h", 3_600 * SECOND),
    ("m", 60 * SECOND),
    ("s", SECOND),
    ("ms", 1_000_000),
    ("us", 1_000),
    ("ns", 1),
];

pub fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

pub fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `text` can be written without quotes.
pub fn is_plain(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name) && !RESERVED.contains(&text)
}

/// `text` as a name, in quotes if it needs them.
pub fn name(text: &str) -> Cow<'_, str> {
    if is_plain(text) { text.into() } else { quoted(text).into() }
}

/// The prefix of a column that describes a whole trace, as in pm4py's tables.
pub const TRACE_PREFIX: &str = "case:";

/// The attribute that a column of this name holds, and whether it describes a whole trace.
pub fn attribute_in(column: &str) -> (&str, bool) {
    // FlexFringe names attribute columns `attr/flags:name` and `tattr/flags:name`.
    match column.split_once(':') {
        Some((_, name)) if column.starts_with(TRACE_PREFIX) => (name, true),
        Some((role, name)) if role.starts_with("attr/") => (name, false),
        Some((role, name)) if role.starts_with("tattr/") => (name, true),
        _ => (column, false),
    }
}

/// `text` as a quoted string. Characters that could move a terminal's cursor or reorder a line are
/// escaped.
pub fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            _ => push_visible(&mut out, c),
        }
    }
    out + "\""
}

/// `text` on one line and safe for a terminal, without quotes.
pub fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    text.chars().for_each(|c| push_visible(&mut out, c));
    out
}

/// Whether `c` would act on a terminal, or break or reorder a line, instead of showing.
/// U+FFFE and U+FFFF count too, because XML cannot hold them.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
}

fn push_visible(out: &mut String, c: char) {
    match c {
        '\n' => out.push_str("\\n"),
        '\t' => out.push_str("\\t"),
        _ if is_control(c) => _ = write!(out, "\\u{:04x}", u32::from(c)),
        _ => out.push(c),
    }
}

/// A step's propositions: `req`, `{req, busy}` or `{}`.
pub fn step<S: AsRef<str>>(propositions: impl IntoIterator<Item = S>) -> String {
    let names: Vec<String> =
        propositions.into_iter().map(|text| name(text.as_ref()).into_owned()).collect();
    match names.as_slice() {
        [only] => only.clone(),
        _ => format!("{{{}}}", names.join(", ")),
    }
}

/// A duration as a spec writes it, exactly: `90m`, `1.25s`.
pub fn duration(nanos: Nanos) -> String {
    if nanos == 0 {
        return "0s".into();
    }
    // Weeks are read but not written: people think of 28d, not 4w.
    let whole = UNITS[1..]
        .iter()
        .find(|(_, unit)| nanos % unit == 0 && (*unit >= SECOND || nanos < SECOND));
    match whole {
        Some((suffix, unit)) => format!("{}{suffix}", nanos / unit),
        None => format!(
            "{}.{}s",
            nanos / SECOND,
            format!("{:09}", nanos % SECOND).trim_end_matches('0')
        ),
    }
}

/// A readable duration in at most three units: `250ms`, `1.5s`, `14d 1m 27s`. The result is rounded
/// and cannot be parsed back. Use [`duration`] for source text.
pub fn spoken_duration(nanos: Nanos) -> String {
    in_units(nanos < 0, rounded_for_speech(nanos.unsigned_abs()))
}

/// Like [`spoken_duration`], but adds digits until rounding no longer changes how the value
/// compares with any of the `limits`. With a limit of `14d`, a slightly longer time is `14d 300ms`.
pub fn spoken_duration_beside(nanos: Nanos, limits: &[Nanos]) -> String {
    let size = nanos.unsigned_abs();
    let usual = rounded_for_speech(size);
    let finer = (0..=9).rev().map(|digits| rounded(size, 10u128.pow(digits)));
    let keeps_sides = |&shown: &u128| {
        let same_sign = limits.iter().filter(|&&limit| (limit < 0) == (nanos < 0));
        same_sign.map(|limit| limit.unsigned_abs()).all(|it| shown.cmp(&it) == size.cmp(&it))
    };
    let mut candidates =
        [usual].into_iter().chain(finer.filter(|it| it.abs_diff(size) < usual.abs_diff(size)));
    in_units(nanos < 0, candidates.find(keeps_sides).unwrap_or(size))
}

/// Like [`spoken_duration`], but not rounded: `1h 30m`, `14d 1m 26.777s`.
pub fn exact_spoken_duration(nanos: Nanos) -> String {
    in_units(nanos < 0, nanos.unsigned_abs())
}

/// A mean or another estimate, in at most two units: `1.25s`, `1h 30m`, `3d 4h`.
pub fn rough_duration(seconds: f64) -> String {
    if !seconds.is_finite() {
        return seconds.to_string();
    }
    let size = (seconds.abs() * SECOND as f64).round() as Nanos;
    let days_to_seconds = &UNITS[1..5];
    let units = days_to_seconds.windows(2).find(|pair| size >= pair[0].1);
    let size = units.map_or(size as u128, |pair| rounded(size as u128, pair[1].1 as u128));
    in_units(seconds < 0.0, rounded_for_speech(size))
}

fn rounded(nanos: u128, unit: u128) -> u128 {
    (nanos + unit / 2) / unit * unit
}

/// Below a minute, rounds to three significant digits. Otherwise rounds to whole seconds, or to
/// whole minutes if seconds would need four units.
fn rounded_for_speech(nanos: u128) -> u128 {
    if nanos < MINUTE {
        return rounded(nanos, 10u128.pow(nanos.max(1).ilog10().saturating_sub(2)));
    }
    let seconds = rounded(nanos, SECOND as u128);
    if unit_parts(seconds).len() <= 3 { seconds } else { rounded(nanos, MINUTE) }
}

fn in_units(is_negative: bool, nanos: u128) -> String {
    let sign = if is_negative { "-" } else { "" };
    if nanos == 0 { "0s".into() } else { format!("{sign}{}", unit_parts(nanos).join(" ")) }
}

/// Splits `nanos` into its non-zero units. The first unit below a minute takes the remainder as a
/// decimal fraction.
fn unit_parts(mut nanos: u128) -> Vec<String> {
    let mut parts = Vec::new();
    for (suffix, unit) in UNITS[1..].iter().map(|&(suffix, unit)| (suffix, unit as u128)) {
        if nanos < unit {
            continue;
        }
        let (whole, rest) = (nanos / unit, nanos % unit);
        if unit < MINUTE && rest > 0 {
            let digits = format!("{rest:0width$}", width = unit.ilog10() as usize);
            parts.push(format!("{whole}.{}{suffix}", digits.trim_end_matches('0')));
            break;
        }
        parts.push(format!("{whole}{suffix}"));
        nanos = rest;
    }
    parts
}

/// Rounds a number to `digits` significant digits, but never rounds away digits before the point.
pub fn rough_number(value: f64, digits: i32) -> String {
    if value == 0.0 || !value.is_finite() {
        return value.to_string();
    }
    let decimals = (digits - 1 - libm::log10(value.abs()).floor() as i32).max(0) as usize;
    let text = format!("{value:.decimals$}");
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// A share as a percentage. Only 0 and 1 are shown as 0% and 100%.
pub fn percent(share: f64) -> String {
    let shown =
        if share > 0.0 && share < 1.0 { (share * 100.0).clamp(0.1, 99.9) } else { share * 100.0 };
    format!("{}%", format!("{shown:.1}").trim_end_matches(".0"))
}

/// `1 trace`, `2 traces`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The shortest text that reads back as `value`.
pub(crate) fn exact_number(value: f64) -> String {
    if value == 0.0 || (1e-4..1e15).contains(&value) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// Formats `seconds` in the largest unit that is exact with at most three decimals, or else in
/// seconds.
pub(crate) fn exact_seconds(seconds: f64) -> String {
    let in_unit = |&(suffix, nanos): &(&str, Nanos)| {
        let unit = (nanos / SECOND) as f64;
        let amount = (seconds / unit * 1e3).round() / 1e3;
        (amount >= 1.0 && amount * unit == seconds)
            .then(|| format!("{}{suffix}", exact_number(amount)))
    };
    let mut long_units = UNITS[1..].iter().filter(|(_, nanos)| *nanos > SECOND);
    long_units.find_map(in_unit).unwrap_or_else(|| format!("{}s", exact_number(seconds)))
}
