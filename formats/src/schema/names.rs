//! The usual column names for each role, best first, in lower case and without punctuation.

use crate::cells::{is_among, plain};
use crate::options::Options;

pub(super) const CASE: &str = "caseconceptname caseid case casekey casename casenumber caseno casenr \
    caseidentifier traceid trace tracename sessionid session runid run processinstanceid \
    processinstance visitid";

/// The keys that name a trace with nested events, besides [`CASE`].
pub(super) const TRACE_NAME: &str = "conceptname id name";

pub(super) const ACTIVITY: &str = "conceptname ocelactivity activity activityname activityen \
    activitylabel symb etype event eventname eventtype action task taskname operation activityid \
    symbol type name step";

/// A click stream's activity. It is not in [`ACTIVITY`], as a JSON response has a `page` but is not
/// an event.
pub(super) const PAGE: &str = "page pagename pagepath screen screenname";

/// A logger's message, and its severity.
pub(super) const MESSAGE: &str = "message msg";
pub(super) const LEVEL: &str = "level levelname severity loglevel";

pub(super) const TIME: &str = "timetimestamp oceltimestamp completetimestamp timestamp eventtime \
    eventtimestamp datetime time ts completetime endtimestamp endtime starttimestamp starttime \
    timestampms timems tsms timestampus timeus timestampns timens timestamputc timeutc timeunixnano \
    times date eventdate";

pub(super) const DATE: &str = "date eventdate startdate day";
pub(super) const LIFECYCLE: &str = "lifecycletransition lifecycle";

/// Celonis's column that breaks ties in time.
pub(super) const SORTING: &str = "sorting";

// The remaining lists match single words within a name.
pub(super) const TIME_WORDS: &str = "at ts epoch unix hour hora heure tm";
pub(super) const PLAINLY_TIME: &str = "timestamp datetime date epoch unix zeitstempel";
pub(super) const LENGTH: &str = "duration elapsed wait waiting response dauer";
pub(super) const START: &str = "start begin";
pub(super) const END: &str = "end complete completion finish stop";

/// The words of a name such as `StartTimeUnixNano` or `start_time`, in lower case.
pub(super) fn words(name: &str) -> impl Iterator<Item = String> + use<> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        spaced.extend((c.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
        last = c;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect::<Vec<_>>().into_iter()
}

pub(crate) fn is_activity(name: &str, options: &Options) -> bool {
    is_wanted(&plain(name), &options.activity, ACTIVITY)
}

pub(crate) fn is_case(name: &str) -> bool {
    is_among(&plain(name), CASE)
}

pub(crate) fn is_time(name: &str) -> bool {
    is_among(&plain(name), TIME)
}

/// Whether a column with this name could get a role automatically.
pub(crate) fn has_role(name: &str) -> bool {
    let roles = [CASE, ACTIVITY, MESSAGE, TIME, DATE, LIFECYCLE, SORTING, "events"];
    roles.iter().any(|known| is_among(&plain(name), known))
}

/// How many of the three roles (case, activity and time) these cells name.
pub(crate) fn header_score<'a>(cells: impl Iterator<Item = &'a str>, options: &Options) -> usize {
    let names: Vec<_> = cells.map(plain).collect();
    let case = if names.iter().any(|name| name == "symb") { "id" } else { CASE };
    let activity = if options.events.is_some() { MESSAGE } else { ACTIVITY };
    [(&options.case, case), (&options.activity, activity), (&options.time, TIME)]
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
