//! CSV with an event a row, under the column names of XES and pm4py.

use std::borrow::Cow;
use std::io::{self, Write};

use hashbrown::{HashMap, HashSet};
use spoor_model::TraceSet;
use spoor_model::spelling::TRACE_PREFIX;

use super::csv_rows::CsvRows;
use super::fields::{activities, free_name, is_undated, label, name, timestamp, with_instants};
use super::losses::Losses;

const CASE: &str = "case:concept:name";
const ACTIVITY: &str = "concept:name";
const TIME: &str = "time:timestamp";
const LABEL: &str = "case:label";

pub(super) fn write<'a>(
    traces: &'a TraceSet,
    out: impl Write,
    losses: &mut Losses,
) -> io::Result<()> {
    losses.note_events(traces);
    losses.note(traces, "a trace without steps has no row, and is left out", |trace| {
        trace.is_empty()
    });
    let undated = is_undated(traces);
    // Even a blank time column stops a reader from mistaking an attribute for the time.
    let is_timed = traces.attribute_names().len() > 0
        || traces.iter().any(|trace| {
            with_instants(trace, undated).next().is_some_and(|(_, time)| time.is_some())
        });
    let is_labelled = traces.iter().any(|trace| trace.label().is_some());
    let mut header = vec![CASE.to_owned(), ACTIVITY.to_owned()];
    header.extend(is_timed.then(|| TIME.to_owned()));
    header.extend(is_labelled.then(|| LABEL.to_owned()));
    let mut columns = HashMap::new();
    let mut add = |name: &'a str, prefix: &'static str| {
        columns.entry((prefix, name)).or_insert_with(|| {
            let taken: &[&str] = match prefix {
                "" if name.starts_with(TRACE_PREFIX) => &[name],
                "" => &[ACTIVITY, TIME],
                _ => &[ACTIVITY, "label"][..1 + usize::from(is_labelled)],
            };
            header.push(format!("{prefix}{}", free_name(name, taken)));
            header.len() - 1
        });
    };
    for trace in traces.iter() {
        trace.attributes().for_each(|(name, _)| add(name, TRACE_PREFIX));
        trace.steps().flat_map(|step| step.attributes()).for_each(|(name, _)| add(name, ""));
    }

    let mut out = CsvRows::new(out);
    out.row(header.iter().map(String::as_str))?;
    let activities = activities(traces);
    let mut names = HashSet::new();
    let mut renamed = 0;
    for trace in traces.iter() {
        let mut name = name(trace);
        while !names.insert(name.clone()) {
            name = format!("{name}#{}", trace.index() + 1);
            renamed += 1;
        }
        for (step, instant) in with_instants(trace, undated) {
            let mut cells = vec![Cow::from(&name), Cow::from(&activities[step.symbol() as usize])];
            cells.extend(is_timed.then(|| timestamp(instant).unwrap_or_default().into()));
            cells.extend(label(trace).map(Cow::from));
            cells.resize(header.len(), "".into());
            trace
                .attributes()
                .for_each(|(name, it)| cells[columns[&(TRACE_PREFIX, name)]] = it.text());
            step.attributes().for_each(|(name, it)| cells[columns[&("", name)]] = it.text());
            out.row(cells.iter().map(AsRef::as_ref))?;
        }
    }
    losses.note_count(renamed, "trace", "a name that an earlier trace has gets a number");
    out.finish(losses)
}
