//! Object-centric event logs, OCEL 1.0 and 2.0. The `case` option names a type of object. Each
//! object of that type is a case, with the events that refer to it.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashMap;
use spoor_model::Nanos;
use spoor_model::spelling::TRACE_PREFIX;

use super::csv::{self, Layout};
use super::head::{Fit, Head};
use crate::cells::plain;
use crate::error::{Error, Result, listed, shown};
use crate::json::{Kind, Object, Value, each_value, flatten, opens_json};
use crate::open::Input;
use crate::options::Options;
use crate::pipeline::Pipeline;
use crate::table::{Table, TextColumn};
use crate::time::instant;

/// What the name of a table's column of objects starts with.
const PREFIXES: [&str; 2] = ["ocel:type:", "ot:"];

const ACTIVITY: &str = "ocel:activity";
const TIME: &str = "ocel:timestamp";

/// An object: its type, and its attributes, each with the time from which it has that value.
struct Thing<'v> {
    kind: Cow<'v, str>,
    attributes: Vec<(String, Option<Nanos>, Value<'v>)>,
}

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let Head { object, options, .. } = head;
    let is_second = object.has("objects", Kind::Array)
        && ["objectTypes", "eventTypes"].iter().any(|it| object.get(it).is_some());
    let has_objects = || {
        let columns = Layout::find(head.text, options).cells;
        let types: Vec<_> = columns.iter().filter_map(|name| object_type(name)).collect();
        // With another column as its case, it is a table like any other.
        let is_other = options
            .case
            .iter()
            .any(|case| case == "none" || columns.contains(case) && object_type(case).is_none());
        !types.is_empty() && !is_other
    };
    Fit::sure_if(
        is_second || object.get("ocel:events").is_some() || object.0.is_empty() && has_objects(),
    )
}

pub(crate) fn read(input: &mut Input<'_>, pipeline: &mut Pipeline) -> Result<()> {
    if !opens_json(input.rest()) {
        return read_table(input, pipeline);
    }
    let mut table = Table::default();
    (pipeline.shape.activity, pipeline.shape.time) = (Some(ACTIVITY), Some(TIME));
    each_value(input, false, |value| read_document(&Object::new(value?)?, &mut table, pipeline))?;
    pipeline.take(&mut table)
}

fn object_type(column: &str) -> Option<&str> {
    PREFIXES.iter().find_map(|prefix| column.strip_prefix(prefix))
}

/// The one of `types` that the `case` option names.
fn chosen_type<'t>(types: impl Iterator<Item = &'t str>, options: &Options) -> Result<&'t str> {
    let mut types: Vec<_> = types.collect();
    types.sort_unstable();
    types.dedup();
    let hint = format!("set the `case` option to one of {}", listed(&types));
    let [given] = &options.case[..] else {
        return Err(
            Error::new("this is an OCEL log, whose cases are the objects of one type").hint(hint)
        );
    };
    let given = object_type(given).unwrap_or(given);
    let found =
        types.iter().find(|&&it| it == given).or(types.iter().find(|it| plain(it) == plain(given)));
    found.copied().ok_or_else(|| {
        Error::new(format!("the log has no objects of the type {}", shown(given))).hint(hint)
    })
}

fn read_document(log: &Object<'_>, table: &mut Table, pipeline: &mut Pipeline) -> Result<()> {
    let things = things(log)?;
    let options = Arc::clone(&pipeline.log.options);
    let kind = chosen_type(things.values().map(|thing| &*thing.kind), &options)?;
    let mut add =
        |line, activity: &str, time: &str, mut ids: Vec<Cow<'_, str>>, own: &Object<'_>| {
            let mut seen = hashbrown::HashSet::new();
            ids.retain(|id| seen.insert(id.clone()));
            for (id, thing) in ids
                .iter()
                .filter_map(|id| things.get_key_value(&**id))
                .filter(|it| it.1.kind == kind)
            {
                table.start_row(line);
                [(&*options.case[0], &**id), (ACTIVITY, activity), (TIME, time)]
                    .iter()
                    .try_for_each(|it| table.set(it.0, it.1))?;
                flatten("", &own.0, &mut |name, value| table.set(name, &value.text()))?;
                thing.describe(instant(time), table)?;
                pipeline.take_if_full(table)?;
            }
            Ok(())
        };
    if let Some(events) = log.get("ocel:events") {
        events.each_member(|_, event| {
            let (line, event, mut ids) = (event.line(), Object::new(event)?, Vec::new());
            event
                .get("ocel:omap")
                .map(|list| list.each_element(|id| Ok(ids.push(id.text()))))
                .transpose()?;
            add(line, &event.text(ACTIVITY), &event.text(TIME), ids, &event.object("ocel:vmap")?)
        })?;
    }
    log.each("events", |event, line| {
        let (mut ids, mut own) = (Vec::new(), Object::default());
        event.each("relationships", |to, _| Ok(ids.push(to.text("objectId"))))?;
        event.each("attributes", |it, _| {
            Ok(own.0.extend(it.get("value").map(|value| (it.text("name"), value))))
        })?;
        add(line, &event.text("type"), &event.text("time"), ids, &own)
    })
}

/// The objects, by id.
fn things<'v>(log: &Object<'v>) -> Result<HashMap<Cow<'v, str>, Thing<'v>>> {
    let mut things = HashMap::new();
    if let Some(objects) = log.get("ocel:objects") {
        objects.each_member(|id, object| {
            let object = Object::new(object)?;
            let attributes = object
                .object("ocel:ovmap")?
                .0
                .into_iter()
                .map(|(name, value)| (name.into(), None, value));
            things.insert(
                id,
                Thing { kind: object.text("ocel:type"), attributes: attributes.collect() },
            );
            Ok(())
        })?;
    }
    log.each("objects", |object, _| {
        let mut attributes = Vec::new();
        object.each("attributes", |it, _| {
            attributes.extend(
                it.get("value")
                    .map(|value| (it.text("name").into(), instant(&it.text("time")), value)),
            );
            Ok(())
        })?;
        attributes.sort_by(|a: &(String, _, _), b| (&a.0, a.1).cmp(&(&b.0, b.1)));
        things.insert(object.text("id"), Thing { kind: object.text("type"), attributes });
        Ok(())
    })?;
    Ok(things)
}

impl Thing<'_> {
    /// An attribute's first value is its case's. One that it has changed to by `now` is the step's.
    fn describe(&self, now: Option<Nanos>, table: &mut Table) -> Result<()> {
        for values in self.attributes.chunk_by(|a, b| a.0 == b.0) {
            let (name, _, first) = &values[0];
            table.set(&format!("{TRACE_PREFIX}{name}"), &first.text())?;
            if let Some((.., changed)) = values[1..partition(values, now)].last() {
                table.set(name, &changed.text())?;
            }
        }
        Ok(())
    }
}

/// How many of an attribute's values it has had by `now`. The first counts from the start.
fn partition(values: &[(String, Option<Nanos>, Value<'_>)], now: Option<Nanos>) -> usize {
    values.partition_point(|value| value.1 <= now).max(1)
}

fn read_table(input: &mut Input<'_>, pipeline: &mut Pipeline) -> Result<()> {
    let options = &pipeline.log.options;
    let columns = Layout::find(&String::from_utf8_lossy(input.rest()), options).cells;
    let kind = chosen_type(columns.iter().filter_map(|name| object_type(name)), options)?;
    let column =
        columns.iter().find(|name| object_type(name) == Some(kind)).cloned().unwrap_or_default();
    let case = options.case[0].clone();
    csv::read_with(input, pipeline, move |parser, chunk, _| {
        let table = parser.table(chunk, &|_| true)?;
        let (mut rows, mut ids) = (Vec::new(), TextColumn::default());
        let (cells, activities) = (table.texts(&[&column], ""), table.texts(&["activity"], ""));
        // In OCEL 2.0, rows without an activity, or with `o2o`, only describe objects.
        let is_event = |row: u32| {
            column.starts_with(PREFIXES[0]) || !matches!(activities.get(row), "" | "o2o")
        };
        for (row, cell) in cells.iter().filter(|&(row, _)| is_event(row)) {
            let mut seen = hashbrown::HashSet::new();
            for id in object_ids(cell, &column)
                .into_iter()
                .filter(|&id| !id.is_empty() && seen.insert(id))
            {
                ids.push(rows.len() as u32, id);
                rows.push(row);
            }
        }
        let mut table = table.repeat_rows(&rows);
        table.set_texts(&case, ids)?;
        Ok(table)
    })
}

/// The ids in a cell such as `['i1', 'i2']`, or in OCEL 2.0 `i1#packed/i2{"weight": 2}`.
fn object_ids<'c>(cell: &'c str, column: &str) -> Vec<&'c str> {
    let (separator, inside) =
        match cell.strip_prefix(['[', '{']).and_then(|it| it.strip_suffix([']', '}'])) {
            Some(inside) => (',', inside),
            None if column.starts_with(PREFIXES[0]) => {
                return Vec::from_iter((!spoor_model::number::is_missing(cell)).then_some(cell));
            }
            None => ('/', cell),
        };
    let mut closer = None;
    let parts = inside.split(|c| {
        closer = match (closer, c) {
            (None, '\'' | '"') if separator == ',' => Some(c),
            (None, '{') => Some('}'),
            _ => closer.filter(|&closer| closer != c),
        };
        c == separator && closer.is_none()
    });
    let id = |part: &'c str| match separator {
        ',' => part.trim().trim_matches(['\'', '"']),
        _ => part.split(['#', '{']).next().unwrap_or(part).trim(),
    };
    parts.map(id).collect()
}
