//! Which columns hold the case, the activity and the label.

use spoor_model::spelling::TRACE_PREFIX;

use super::columns::Columns;
use super::names;
use crate::cells::{is_among, plain, truth};
use crate::error::Result;

/// The most columns that are joined automatically.
const JOINED: usize = 16;

/// How events are assigned to traces.
pub(crate) enum Cases {
    Columns(Vec<String>),
    /// The file marks the bounds of its traces, and these columns name the traces.
    Marked(Vec<String>),
    File,
}

pub(crate) enum Activity {
    Columns(Vec<String>),
    /// Every true column is an event. A numeric column counts only if it is listed here.
    Signals(Vec<String>),
}

impl Cases {
    pub(crate) fn columns(&self) -> &[String] {
        match self {
            Self::Columns(names) | Self::Marked(names) => names,
            Self::File => &[],
        }
    }
}

impl Activity {
    pub(super) fn columns(&self) -> &[String] {
        if let Self::Columns(names) = self { names } else { &[] }
    }
}

pub(super) fn activity(columns: &Columns<'_>) -> Result<Activity> {
    let given = columns.options.activity.as_slice();
    if columns.is_none(given) {
        let is_bit = |value: &str| is_among(value, "0 1 0.0 1.0") || truth(value).is_some();
        let bits = columns.all().filter(|name| columns.values(name).all(is_bit));
        return Ok(Activity::Signals(bits.map(String::from).collect()));
    } else if !columns.are_known() {
        return Ok(Activity::Columns(Vec::new()));
    } else if !given.is_empty() {
        return columns.find_all("activity", given).map(Activity::Columns);
    }
    let symbols = with_flexfringe_role(columns, "symb");
    if !symbols.is_empty() && columns.shape.activity.is_none() {
        return Ok(Activity::Columns(symbols));
    }
    // In a logger's records, which have a level and a message, `name` is the logger's name.
    let is_logger = |name: &&str| {
        plain(name) == "name"
            && [names::LEVEL, names::MESSAGE].iter().all(|it| columns.best(it).is_some())
    };
    let usual =
        || columns.best(names::ACTIVITY).filter(|it| !is_logger(it)).or(columns.best(names::PAGE));
    let more = match columns.best(names::MESSAGE) {
        Some(_) => ", or sort the messages into kinds with the `events` option",
        None if columns.all().any(|name| columns.holds(name, |it| truth(it).is_some())) => {
            ", or set it to `none` if each true column is an event"
        }
        None => "",
    };
    let found =
        columns.shape.activity.or_else(usual).map(|name| Activity::Columns(vec![name.into()]));
    found.ok_or_else(|| columns.missing("activity", "names the events", more))
}

pub(super) fn cases(columns: &Columns<'_>, may_be_one_trace: bool) -> Result<Cases> {
    let (given, shape) = (columns.options.case.as_slice(), columns.shape);
    let is_of_traces = |name: &str| name.starts_with(TRACE_PREFIX);
    let listed = |name: Option<&str>| Vec::from_iter(name.map(String::from));
    if columns.is_none(given) {
        return Ok(Cases::File);
    } else if !given.is_empty() {
        let found = columns.find_all("case", given)?;
        let are_of_traces = shape.is_nested && found.iter().all(|name| is_of_traces(name));
        return Ok(if are_of_traces { Cases::Marked(found) } else { Cases::Columns(found) });
    } else if let Some(name) = shape.case {
        let is_marked = shape.is_nested && is_of_traces(name);
        return Ok(if is_marked { Cases::Marked } else { Cases::Columns }(listed(Some(name))));
    }
    let usual = columns.best(names::CASE);
    if shape.is_nested {
        let of_traces = |known: &str| {
            let is_named = |name: &str, wanted| {
                name.strip_prefix(TRACE_PREFIX).is_some_and(|it| plain(it) == wanted)
            };
            known.split(' ').find_map(|wanted| columns.all().find(|name| is_named(name, wanted)))
        };
        return Ok(match (of_traces(names::CASE), usual) {
            // The document only wraps a flat list of events.
            (None, Some(name)) if !is_of_traces(name) => Cases::Columns(listed(usual)),
            (name, _) => Cases::Marked(listed(name.or_else(|| of_traces(names::TRACE_NAME)))),
        });
    }
    let ids = with_flexfringe_role(columns, "id");
    match usual {
        _ if !ids.is_empty() && !with_flexfringe_role(columns, "symb").is_empty() => {
            Ok(Cases::Columns(ids))
        }
        Some(_) => Ok(Cases::Columns(listed(usual))),
        None if may_be_one_trace || shape.may_be_one_trace => Ok(Cases::File),
        None if !columns.are_known() => Ok(Cases::Columns(Vec::new())),
        None => {
            let none = ", or set it to `none` if the file is one trace";
            Err(columns.missing("case", "says which case an event belongs to", none))
        }
    }
}

pub(super) fn label(columns: &Columns<'_>) -> Result<Option<String>> {
    let options = columns.options;
    Ok(match options.label.as_slice() {
        given if columns.is_none(given) => None,
        given @ [_, ..] => columns.find_all("label", given)?.pop(),
        [] => {
            let of_flexfringe =
                with_flexfringe_role(columns, "symb").first().and(columns.exact("type"));
            let has_labels =
                |name: &&str| columns.values(name).all(|it| options.is_positive(it).is_ok());
            columns.best("caselabel").or(of_flexfringe).filter(has_labels).map(String::from)
        }
    })
}

/// FlexFringe names a column `role` or `role:name`.
fn with_flexfringe_role(columns: &Columns<'_>, role: &str) -> Vec<String> {
    let found = columns.all().filter(|name| name.split(':').next() == Some(role));
    found.take(JOINED).map(String::from).collect()
}
