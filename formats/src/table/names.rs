//! The names that tools and people give to columns, best first, in lower case and without marks.

use std::borrow::Cow;

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::Options;
use crate::error::{Error, Warning, shown};

pub(super) const CASE: &str = "caseconceptname caseid case casekey casename casenumber caseno casenr \
    caseidentifier traceid trace tracename sessionid session runid run processinstanceid \
    processinstance visitid";

/// What names a trace whose events are nested in it, besides [`CASE`].
pub(super) const TRACE_NAME: &str = "conceptname id name";

pub(super) const ACTIVITY: &str = "conceptname activity activityname activityen activitylabel symb \
    etype event eventname eventtype action task taskname operation activityid symbol type name step";

/// A click stream's activity. Not in [`ACTIVITY`], as a JSON reply has a `page` and is no event.
pub(super) const PAGE: &str = "page pagename pagepath screen screenname";

pub(super) const XES_TIME: &str = "timetimestamp";

pub(super) const TIME: &str = "timetimestamp completetimestamp timestamp eventtime eventtimestamp \
    datetime time ts completetime endtimestamp endtime starttimestamp starttime timestampms \
    timems tsms timestampus timeus timestampns timens timestamputc timeutc timeunixnano times date \
    eventdate";

pub(super) const DATE: &str = "date eventdate startdate day";
pub(super) const LIFECYCLE: &str = "lifecycletransition lifecycle";

/// Celonis's column that breaks ties in time.
pub(super) const SORTING: &str = "sorting";

pub(crate) fn plain(name: &str) -> String {
    composed(name).chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `text` as a keyboard types it: with accents joined to their letters, and plain spaces.
#[inline(never)]
pub(super) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    text.nfc().map(|c| if c == '\u{A0}' { ' ' } else { c }).collect::<String>().into()
}

/// Warns of the first two activities that are likely to be one, typed in two ways.
pub(crate) fn lookalikes<'a>(activities: impl Iterator<Item = &'a str>) -> Option<Warning> {
    let mut seen = HashMap::new();
    let mut pairs = activities.filter(|name| name.len() > 1).filter_map(|name| {
        let letters = name.trim_end_matches('.').nfkc().filter(|c| !c.is_whitespace());
        Some((seen.insert(letters.flat_map(char::to_lowercase).collect::<String>(), name)?, name))
    });
    let (one, other) = pairs.next()?;
    let message = format!("{} and {} look alike, but are two events", shown(one), shown(other));
    Some(Error::new(message).hint(match one.to_lowercase() == other.to_lowercase() {
        true => "if they are one, set the `ignore_case` option to `true`",
        false => "if they are one, spell it one way in the file",
    }))
}

pub(super) fn is_among(plain: &str, known: &str) -> bool {
    known.split(' ').any(|name| name == plain)
}

pub(crate) fn is_activity(name: &str, options: &Options) -> bool {
    is_wanted(&plain(name), &options.activity, ACTIVITY)
}

/// How many of the case, the activity and the time these cells name.
pub(crate) fn header_score<'a>(cells: impl Iterator<Item = &'a str>, options: &Options) -> usize {
    let names: Vec<_> = cells.map(plain).collect();
    let case = if names.iter().any(|name| name == "symb") { "id" } else { CASE };
    [(&options.case, case), (&options.activity, ACTIVITY), (&options.time, TIME)]
        .iter()
        .filter(|(given, known)| names.iter().any(|name| is_wanted(name, given, known)))
        .count()
}

fn is_wanted(name: &str, given: &[String], known: &str) -> bool {
    if given.is_empty() {
        is_among(name, known)
    } else {
        given.iter().any(|given| plain(given) == name)
    }
}
